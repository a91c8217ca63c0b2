"""Hooks the guards into numba while users' code is compiled, and makes each failure note its line."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from unittest import mock

import llvmlite.binding
from llvmlite import ir
from numba.core import base, cgutils, lowering, registry, typeinfer, types
from numba.core import ir as numba_ir

from simulator.files.modules import user_files
from simulator.jit.guards.arithmetic import checked_cast, checking_numbers, resolve_widened
from simulator.jit.guards.loops import limiting_loops

_SYMBOL = "pakli_failed_at"
_WORD = ir.IntType(64)
_failure = threading.local()
watched: ContextVar[bool] = ContextVar("watched", default=False)  # whether the code being compiled keeps a journal


@ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64)
def _failed_at(tag: int, line: int) -> None:
    """Each of the user's functions that an exception passes through calls this. The innermost is the one to blame."""
    vars(_failure).setdefault("place", (tag, line))


llvmlite.binding.add_symbol(_SYMBOL, ctypes.cast(_failed_at, ctypes.c_void_p).value)


def take_failed_line() -> tuple[str, int] | None:
    """The user's file and line where compiled code last failed in this thread. It is then forgotten."""
    tag, line = vars(_failure).pop("place", (None, 0))
    return next(((path, line) for path, file in reversed(user_files.items()) if file.tag == tag), None)


@contextmanager
def watching(wanted: bool) -> Iterator[None]:
    before = watched.set(wanted)
    try:
        yield
    finally:
        watched.reset(before)


def checked_twin(dispatcher: Any) -> Any:
    """A copy for code with index checks to call, since the original may hold code without them, or have it on disk.

    Code that keeps a journal has a copy of its own.
    """
    name = "_watched_twin" if watched.get() else "_twin"
    if name not in vars(dispatcher):
        options = {**dispatcher.targetoptions, "boundscheck": True}
        twin = type(dispatcher)(dispatcher.py_func, dispatcher.locals, options)
        vars(dispatcher)[name] = vars(twin)[name] = twin
        if not dispatcher._can_compile:  # it was declared with its signatures
            for signature in dispatcher.nopython_signatures:
                twin.compile(signature)
            twin.disable_compile()
    return vars(dispatcher)[name]


def _twin_type(dispatcher: Any) -> Any:
    """Users' own `@njit` functions get a twin, as kernels do."""
    own = dispatcher.py_func.__code__.co_filename in user_files
    return types.Dispatcher(checked_twin(dispatcher) if own else dispatcher)


def _note_line(block: Any, tag: int, line: int) -> None:
    note = cgutils.get_or_insert_function(block.module, ir.FunctionType(ir.VoidType(), [_WORD, _WORD]), _SYMBOL)
    note.attributes.add("cold")
    builder = ir.IRBuilder(block)
    builder.position_before(block.terminator)
    builder.call(note, [_WORD(tag), _WORD(line)])


@contextmanager
def guarding(max_iterations: int) -> Iterator[None]:
    """For one compilation. The notes lie on the paths of failures alone, so they cost nothing until one comes."""
    plain = lowering.Lower.lower_inst

    def guarded(lower: Any, instruction: Any) -> None:
        file = user_files.get(instruction.loc.filename)
        if file is None or isinstance(instruction, numba_ir.Return):
            plain(lower, instruction)
            return
        blocks, first = lower.builder.function.blocks, lower.builder.block
        known = len(blocks)
        with limiting_loops(lower, instruction, max_iterations), checking_numbers(lower, instruction):
            plain(lower, instruction)
        for block in [first, *blocks[known:]]:
            if isinstance(block.terminator, ir.Ret):
                _note_line(block, file.tag, instruction.loc.line)

    with (
        mock.patch.object(lowering.Lower, "lower_inst", guarded),
        mock.patch.object(registry.CPUDispatcher, "_numba_type_", property(_twin_type)),
        mock.patch.object(base.BaseContext, "cast", checked_cast),
        mock.patch.object(typeinfer.TypeInferer, "resolve_call", resolve_widened),
    ):
        yield
