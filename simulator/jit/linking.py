"""A kernel only ever runs as part of an entry, so only entries are turned into machine code.

That saves a tenth of all compiling. Users' kernels, which are compiled again after each edit, are also optimised only
as part of their entry. That saves a seventh more, for about 1% of their speed.
"""

from typing import Any

from numba.core import codegen, compiler, config


def calls_by_address(library: Any) -> bool:
    """As kernels do that call each other in a circle. Such code must be loaded in the usual way, and not stored."""
    return any(own.name.startswith(codegen.RuntimeLinker.PREFIX) for own in library._final_module.global_variables)


class _NotLoaded:
    """Stands in for numba's engine, which holds no code of the kernel's."""

    def set_env(self, name: str, environment: Any) -> None:
        pass


class _Unloaded(codegen.JITCodeLibrary):
    _loaded = False

    @property
    def codegen(self) -> Any:
        return self._codegen if self._loaded or not self._finalized else _NotLoaded()

    def _optimize_final_module(self) -> None:
        if not config.BOUNDSCHECK or calls_by_address(self):
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        self._loaded = calls_by_address(self)
        if self._loaded:
            super()._finalize_final_module()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return int(super().get_pointer_to_function(name)) if self._loaded else 0


class ForLinking(compiler.Compiler):
    def __init__(self, typing: Any, target: Any, library: Any, *rest: Any) -> None:
        super().__init__(typing, target, _Unloaded(target.codegen(), "kernel"), *rest)


def complete(entry: Any) -> None:
    """Give the kernels in a compiled entry what they need to call into Python, as `print` does."""
    for environment in entry._find_referenced_environments():
        entry.library.codegen.set_env(environment.env_name, environment)
