"""The compile options and the compile cache. No other file chooses either.

numba's own cache misses edits to a kernel in another file. Here an entry point is stored whole, in one file named by
a hash of everything that went into it, so an edit is always a miss and two processes can fill the cache at once.
"""

import contextlib
import hashlib
import pickle
import sys
import threading
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import compiler, errors, registry, serialize, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys
from numba.extending import overload

from simulator.files.disk import cache_folder, digest, program_digest, write_atomically
from simulator.files.errors import PakliError
from simulator.jit.compile_errors import explain_compile_error

F = TypeVar("F", bound=Callable[..., Any])

# `_nrt` off: kernels allocate nothing, and so pay for no reference counts.
_OPTIONS = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
INLINED = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}

build_tags: list[str] = []  # whatever else changes how this process compiles
on_compile: ContextVar[Callable[[], None]] = ContextVar("on_compile", default=lambda: None)


class Kernel(registry.CPUDispatcher):
    """A function for compiled code to call. Whole numbers arrive as int64, so it is compiled once, not per width."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        plain = [types.int64 if isinstance(arg, types.Integer) else types.unliteral(arg) for arg in args]
        return super().get_call_template(tuple(plain), kws)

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


def guarded_kernel(function: F) -> F:
    """A kernel that checks every index and may allocate, for code that no invariant suite has seen."""
    return cast(F, Kernel(function, targetoptions={**INLINED, "boundscheck": True, "_nrt": True}))


@dataclass(frozen=True)
class Entry:
    """Compiled code that Python can call (with exactly the declared types), or a kernel by its address."""

    call: Callable[..., Any]
    address: int
    keep_alive: Any


_entries: dict[str, Entry] = {}
_lock = threading.RLock()


def entry(function: Any, arguments: tuple[Any, ...], *key: object, from_python: bool = True) -> Entry:
    """Compile a function that returns an integer, or load it. `key` covers whatever is not Pakli's own source."""
    context = registry.cpu_target.target_context
    build = (sys.version, numba.__version__, np.__version__, context.codegen().magic_tuple(), numba.config.BOUNDSCHECK)
    name = f"{function.__name__}_{digest(program_digest('simulator', 'strategies'), build, build_tags, key)}"
    with _lock, global_compiler_lock:
        if name not in _entries:
            result = _load(name, context) or _compile(name, function, arguments, from_python)
            address = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
            _entries[name] = Entry(result.entry_point, address, result)
    return _entries[name]


def _load(name: str, context: Any) -> Any:
    try:
        stored = (cache_folder() / "compiled" / name).read_bytes()
    except OSError:
        return None
    if hashlib.sha256(stored[32:]).digest() != stored[:32]:
        return None
    rtsys.initialize(context)
    return compiler.CompileResult._rebuild(context, *pickle.loads(stored[32:]))


def _compile(name: str, function: Any, arguments: tuple[Any, ...], from_python: bool) -> Any:
    on_compile.get()()
    function.__qualname__ = name  # the symbol must differ from that of the same function built for another game
    options = {**_OPTIONS, "nogil": True, "no_cpython_wrapper": not from_python}
    dispatcher = registry.CPUDispatcher(function, targetoptions=options)
    try:
        dispatcher.compile(types.int64(*arguments))
    except (errors.NumbaError, errors.UnsupportedBytecodeError, NotImplementedError, RuntimeError) as error:
        raise PakliError(explain_compile_error(error)) from error
    (result,) = dispatcher.overloads.values()
    if not result.library.has_dynamic_globals:
        payload = serialize.dumps(result._reduce())
        with contextlib.suppress(OSError):  # without a cache every start is cold, but right
            write_atomically(cache_folder() / "compiled" / name, hashlib.sha256(payload).digest() + payload)
    return result


def fingerprint(*values: Any) -> str:
    """A hash of functions and of all that they freeze when compiled: constants and helpers, from whatever file."""
    seen: set[int] = set()

    def of_code(code: CodeType) -> tuple[list[Any], list[str]]:
        parts: list[Any] = [code.co_code, code.co_names]
        names = list(code.co_names)
        for constant in code.co_consts:
            inner = of_code(constant) if isinstance(constant, CodeType) else (of(constant, []), [])
            parts.append(inner[0])
            names += inner[1]
        return parts, names

    def of(value: Any, names: list[str]) -> Any:
        value = getattr(value, "py_func", value)
        if isinstance(value, np.ndarray):
            return value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).hexdigest()
        if isinstance(value, tuple | list):
            return [of(item, names) for item in value]
        if isinstance(value, frozenset):
            return sorted(map(repr, value))
        if isinstance(value, ModuleType):
            inside = [(n, vars(value)[n]) for n in names if n in vars(value)]
            return [of(item, [other for other in names if other != n]) for n, item in inside]
        if not isinstance(value, FunctionType):
            return repr(value) if isinstance(value, int | float | str | np.generic) else type(value).__name__
        if id(value) in seen:
            return value.__name__
        seen.add(id(value))
        parts, names = of_code(value.__code__)
        frozen = [value.__globals__[n] for n in names if n in value.__globals__]
        return parts, of([*frozen, *(c.cell_contents for c in value.__closure__ or ()), value.__defaults__], names)

    return digest(of(values, []))
