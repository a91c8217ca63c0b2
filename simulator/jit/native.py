"""Calls between kernels and other code: to machine code that is made from LLVM text, and to a journal in Python."""

import ctypes
import pickle
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import llvmlite.binding
import numba
from llvmlite import ir
from numba.core import cgutils, registry, types
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic

from simulator.files.cache import recall, remember
from simulator.files.disk import digest
from simulator.jit.erasure import bytes_of
from simulator.jit.guards.lowering import watched
from simulator.jit.machine import WORD

NATIVE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p, *[ctypes.c_int64] * 3)
PREFIX = "pakli_native_"  # of every name that the text exports
_libraries: dict[str, Any] = {}
_JOT, _journal = "pakli_jot", threading.local()


def addresses(text: str, functions: list[str]) -> dict[str, int]:
    """Compile the text, or load it from the cache. Each function takes two records and three whole numbers."""
    codegen = registry.cpu_target.target_context.codegen()
    name = f"native_{digest(text, numba.__version__, codegen.magic_tuple())}"
    with global_compiler_lock:
        if name not in _libraries:
            if stored := recall("compiled", name):
                library = codegen.unserialize_library(pickle.loads(stored))
            else:
                library = codegen.create_library(name)
                module = llvmlite.binding.parse_assembly(text.replace(PREFIX, f"{name}_"))
                module.triple, module.data_layout = llvmlite.binding.get_process_triple(), str(codegen.target_data)
                module.verify()
                library.add_llvm_module(module)
                library.enable_object_caching()
                library.finalize()
                remember("compiled", name, pickle.dumps(library.serialize_using_object_code()))
            _libraries[name] = library
        return {function: _libraries[name].get_pointer_to_function(f"{name}_{function}") for function in functions}


@intrinsic
def call_native(typing: Any, address: Any, first: Any, second: Any, a: Any, b: Any, c: Any) -> Any:
    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        signature = ir.FunctionType(WORD, [cgutils.voidptr_t] * 2 + [WORD] * 3)
        records = [bytes_of(builder, first, args[1])[0], bytes_of(builder, second, args[2])[0]]
        return builder.call(builder.inttoptr(args[0], signature.as_pointer()), [*records, *args[3:]])

    return types.int64(types.int64, first, second, *[types.int64] * 3), emit


@ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 4)
def _jotted(*numbers: int) -> None:
    getattr(_journal, "entries", []).append(numbers)


llvmlite.binding.add_symbol(_JOT, ctypes.cast(_jotted, ctypes.c_void_p).value)


@contextmanager
def journal() -> Iterator[list[tuple[int, int, int, int]]]:
    """A list of all that this thread jots down meanwhile."""
    _journal.entries = []
    try:
        yield _journal.entries
    finally:
        del _journal.entries


@intrinsic
def jot(typing: Any, what: Any, where: Any, card: Any, number: Any) -> Any:
    """Nothing at all, except in code that is watched. `where` is a number, or a record, which gives its address."""
    is_record = isinstance(where, types.Record)

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        if watched.get():
            write = cgutils.get_or_insert_function(builder.module, ir.FunctionType(ir.VoidType(), [WORD] * 4), _JOT)
            builder.call(write, [args[0], builder.ptrtoint(args[1], WORD) if is_record else args[1], *args[2:]])

    return types.void(types.int64, where if is_record else types.int64, types.int64, types.int64), emit
