"""A kernel only ever runs as part of an entry. So it is optimised and turned into machine code there, and only there.

numba would do both for each kernel too, and again for each of its callers, which is a fifth of all compiling.
"""

from typing import Any

from numba.core import codegen, compiler


def calls_by_address(library: Any) -> bool:
    """As kernels do that call each other in a circle. Such code must be loaded in the usual way, and not stored."""
    return any(own.name.startswith(codegen.RuntimeLinker.PREFIX) for own in library._final_module.global_variables)


class _NotLoaded:
    """Stands in for numba's engine, which holds no code of the kernel's."""

    def set_env(self, name: str, environment: Any) -> None:
        pass


class _Part(codegen.JITCodeLibrary):
    _loaded = False

    @property
    def codegen(self) -> Any:
        return self._codegen if self._loaded or not self._finalized else _NotLoaded()

    def _optimize_final_module(self) -> None:
        self._loaded = calls_by_address(self)
        if self._loaded:
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        if self._loaded:
            super()._finalize_final_module()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return int(super().get_pointer_to_function(name)) if self._loaded else 0


class _Whole(codegen.JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """One pass over raw kernels leaves the games some 4% slower."""
        super()._optimize_final_module()
        super()._optimize_final_module()


class ForRunning(compiler.Compiler):
    def __init__(self, typing: Any, target: Any, library: Any, *rest: Any) -> None:
        super().__init__(typing, target, _Whole(target.codegen(), "entry"), *rest)
        self.state.library.enable_object_caching()


class ForLinking(compiler.Compiler):
    def __init__(self, typing: Any, target: Any, library: Any, *rest: Any) -> None:
        super().__init__(typing, target, _Part(target.codegen(), "kernel"), *rest)


def complete(entry: Any) -> None:
    """Give the kernels in a compiled entry what they need to call into Python, as `print` does."""
    for environment in entry._find_referenced_environments():
        entry.library.codegen.set_env(environment.env_name, environment)
