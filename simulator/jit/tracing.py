"""Makes compiled code note which line of a user's file it is at, so that a check can name the line of a failure."""

import ctypes
from typing import Any

import llvmlite.binding
from llvmlite import ir
from numba.core import lowering

from simulator.jit import compiling

_SYMBOL = "pakli_line"
line = ctypes.c_int64(0)


def trace_lines(file: str) -> None:
    """From now on in this process. It slows the code, so only a checking process calls it."""
    llvmlite.binding.add_symbol(_SYMBOL, ctypes.addressof(line))
    compiling.build_tags.append(_SYMBOL)
    lower = lowering.Lower.lower_inst

    def lower_and_note(self: Any, instruction: Any) -> None:
        if instruction.loc.filename == file and type(instruction).__name__ != "Del":
            word, module = ir.IntType(64), self.builder.module
            cell = module.globals.get(_SYMBOL) or ir.GlobalVariable(module, word, _SYMBOL)
            self.builder.store_atomic(word(instruction.loc.line), cell, "monotonic", 8)
        lower(self, instruction)

    lowering.Lower.lower_inst = lower_and_note
