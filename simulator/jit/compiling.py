"""The compile options and the compile cache. No other file chooses either.

numba's own cache misses edits to a kernel in another file. Here an entry point is stored whole, in one file named by
a hash of everything that went into it, so an edit is always a miss and two processes can fill the cache at once.
"""

import contextlib
import functools
import itertools
import pickle
import secrets
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import bytecode, compiler, config, registry, serialize, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys
from numba.extending import overload

from simulator.files.cache import recall, remember
from simulator.files.disk import digest, program_digest
from simulator.files.errors import PakliError
from simulator.jit.compile_errors import explain_compile_error
from simulator.jit.erasure import as_argument
from simulator.jit.fingerprints import Fingerprint
from simulator.jit.guards.lowering import checked_twin, guarding, watched
from simulator.jit.linking import ForLinking, calls_by_address, complete

F = TypeVar("F", bound=Callable[..., Any])

# `_nrt` off: kernels allocate nothing, and so pay for no reference counts.
_OPTIONS = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
INLINED = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}

on_compile: ContextVar[Callable[[], None]] = ContextVar("on_compile", default=lambda: None)

# numba tells functions of one name apart by a counter. Stored code from two processes must not share a symbol.
bytecode.FunctionIdentity._unique_ids = itertools.count(secrets.randbits(48))


class Kernel(registry.CPUDispatcher):
    """A function for compiled code to call. Whole numbers arrive as int64, so it is compiled once, not per width."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs, pipeline_class=ForLinking)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        plain = [types.int64 if isinstance(arg, types.Integer) else types.unliteral(arg) for arg in args]
        return super().get_call_template(tuple(plain), kws)

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(checked_twin(self) if config.BOUNDSCHECK else self)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        raise TypeError(f"{self.py_func.__name__} is a kernel: only other kernels can call it")


def kernel(function: F) -> F:
    """Mark a function as compiled code. It is compiled when first needed, as part of its caller."""
    return cast(F, Kernel(function, targetoptions=dict(INLINED)))


def macro(function: F) -> F:
    """A kernel that is pasted into its callers, which lets it return a tuple of records."""
    return cast(F, Kernel(function, targetoptions={**INLINED, "inline": "always"}))


def compiled_as(function: Callable[..., Any]) -> Any:
    """Mark a function that is given the types of `function`'s arguments, and returns the code that kernels run."""
    return overload(function, jit_options={"forceinline": True}, strict=False)


def allocating_kernel(function: F) -> F:
    """A kernel that may make lists and arrays."""
    return cast(F, Kernel(function, targetoptions={**INLINED, "_nrt": True}))


@dataclass(frozen=True)
class Compiled:
    """Compiled code that Python can call (with exactly the declared types), or a kernel by its address."""

    call: Callable[..., Any]
    address: int
    keep_alive: Any


_entries: dict[str, Compiled] = {}


def entry(
    function: Any, arguments: tuple[Any, ...], *key: object, from_python: bool = True, max_iterations: int = 0
) -> Compiled:
    """Compile a function that returns an integer, or load it. `key` covers whatever is not Pakli's own source.

    With `max_iterations` it is users' code: indices and arithmetic are checked, and no loop goes round more often.
    """
    context = registry.cpu_target.target_context
    with global_compiler_lock, _settings(checked=max_iterations > 0):
        build = (sys.version, numba.__version__, np.__version__, context.codegen().magic_tuple(), config.BOUNDSCHECK)
        flavour = max_iterations, watched.get()
        name = f"{function.__name__}_{digest(program_digest('simulator', 'strategies'), build, flavour, key)}"
        if name not in _entries:
            if stored := recall("compiled", name):
                rtsys.initialize(context)
                result = compiler.CompileResult._rebuild(context, *pickle.loads(stored))
            else:
                with guarding(max_iterations) if max_iterations else contextlib.nullcontext():
                    result = _compile(name, function, arguments, from_python)
                tied = result.library.has_dynamic_globals or calls_by_address(result.library)
                if not (tied or any(isinstance(k, Fingerprint) and k.nonce for k in key)):
                    remember("compiled", name, serialize.dumps(result._reduce()))
            address = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
            _entries[name] = Compiled(functools.partial(_call, result.entry_point, arguments), address, result)
        return _entries[name]


def _call(function: Callable[..., Any], parameters: tuple[Any, ...], *given: Any) -> Any:
    kept: list[Any] = []
    return function(*(as_argument(kind, value, kept) for kind, value in zip(parameters, given, strict=True)))


@contextmanager
def _settings(checked: bool) -> Iterator[None]:
    """numba's environment variables can add checks to the built-in games, but take none away from users' code."""
    config.reload_config()
    before = config.BOUNDSCHECK, config.DISABLE_JIT
    config.BOUNDSCHECK, config.DISABLE_JIT = int(checked or bool(config.BOUNDSCHECK)), 0
    try:
        yield
    finally:
        config.BOUNDSCHECK, config.DISABLE_JIT = before


def _compile(name: str, function: Any, arguments: tuple[Any, ...], from_python: bool) -> Any:
    on_compile.get()()
    function.__qualname__ = name  # the symbol must differ from that of the same function built for another game
    options = {
        **_OPTIONS,
        "nogil": True,
        "no_cpython_wrapper": not from_python,
        "boundscheck": bool(config.BOUNDSCHECK),
    }
    dispatcher = registry.CPUDispatcher(function, targetoptions=options)
    try:
        dispatcher.compile(types.int64(*arguments))
    except Exception as error:  # numba raises many sorts, and they differ between its versions
        raise PakliError(explain_compile_error(error)) from error
    (result,) = dispatcher.overloads.values()
    complete(result)
    return result
