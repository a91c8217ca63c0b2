"""Machine code from LLVM text, and calls to it. Each function takes two records and three whole numbers."""

import ctypes
import pickle
from typing import Any

import llvmlite.binding
import numba
from llvmlite import ir
from numba.core import cgutils, registry, types
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic

from simulator.files.cache import recall, remember
from simulator.files.disk import digest
from simulator.jit.machine import WORD

NATIVE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p, *[ctypes.c_int64] * 3)
PREFIX = "pakli_native_"  # of every name that the text exports
_libraries: dict[str, Any] = {}


def addresses(text: str, functions: list[str]) -> dict[str, int]:
    """Compile the text, or load it from the cache."""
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
        records = [builder.bitcast(record, cgutils.voidptr_t) for record in args[1:3]]
        return builder.call(builder.inttoptr(args[0], signature.as_pointer()), [*records, *args[3:]])

    return types.int64(types.int64, first, second, *[types.int64] * 3), emit
