"""What is added to users' code as it is compiled: each failure notes its line, and nothing goes on for ever."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import llvmlite.binding
from llvmlite import ir
from numba.core import cgutils, lowering, registry, types
from numba.core import ir as numba_ir

from simulator.files.modules import user_files

MAX_LAPS = 50_000_000  # of one loop in one call
MAX_STACK_BYTES = 800_000  # for a function that calls itself
_SYMBOL, _SLOT = "pakli_failed_at", "pakli_stack_top"
_WORD = ir.IntType(64)
_failure = threading.local()
watched: ContextVar[bool] = ContextVar("watched", default=False)  # whether the code being compiled keeps a journal


class EndlessLoop(Exception):
    pass


class EndlessRecursion(Exception):
    pass


@ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64)
def _failed_at(tag: int, line: int) -> None:
    """Each of the user's functions that an exception passes through calls this. The innermost is the one to blame."""
    vars(_failure).setdefault("place", (tag, line))


llvmlite.binding.add_symbol(_SYMBOL, ctypes.cast(_failed_at, ctypes.c_void_p).value)
_slot = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_tss_alloc", ctypes.pythonapi))()  # a word for each thread
ctypes.pythonapi.PyThread_tss_create(ctypes.c_void_p(_slot))
llvmlite.binding.add_symbol(_SLOT, _slot)


def take_failed_line() -> tuple[str, int] | None:
    """The user's file and line where compiled code last failed in this thread. It is then forgotten."""
    tag, line = vars(_failure).pop("place", (None, 0))
    return next(((path, line) for path, file in reversed(user_files.items()) if file.tag == tag), None)


def _does(instruction: Any, operation: str) -> bool:
    return isinstance(instruction, numba_ir.Assign) and getattr(instruction.value, "op", None) == operation


def _iterator(instruction: Any, operation: str) -> Any:
    """The variable that holds the iterator which an instruction makes ("getiter") or advances ("iternext"), if any."""
    if _does(instruction, operation):
        return instruction.target if operation == "getiter" else instruction.value.value
    return None


def _repeats_while(lower: Any, instruction: Any) -> bool:
    """Every loop has a jump to a block that is numbered no higher than its own. A `for` jumps to its iterator."""
    if not isinstance(instruction, numba_ir.Jump | numba_ir.Branch):
        return False
    own = next(label for label, block in lower.blocks.items() if block.terminator is instruction)
    earlier = [lower.blocks[label] for label in instruction.get_targets() if label <= own]
    return any(not any(block.find_exprs("iternext")) for block in earlier)


def _range_in(lower: Any, variable: Any) -> Any:
    if variable is None or not isinstance(kind := lower.typeof(variable.name), types.RangeIteratorType):
        return None
    return lower.context.make_helper(lower.builder, kind, lower.loadvar(variable.name))


def _limit_ranges(lower: Any, instruction: Any, most: int) -> None:
    """A vast range is cut short as it begins, and fails if it runs out early. Unlike counting, that costs no lap."""
    builder = lower.builder
    if (made := _range_in(lower, _iterator(instruction, "getiter"))) is not None:
        laps = builder.load(made.count)
        builder.store(
            builder.select(builder.icmp_signed(">", laps, laps.type(most)), laps.type(most), laps), made.count
        )
    if (used := _range_in(lower, _iterator(instruction, "iternext"))) is not None:
        pair = instruction.target.name
        goes_on = lower.context.pair_second(builder, lower.loadvar(pair), lower.typeof(pair))
        with builder.if_then(builder.not_(goes_on)):
            here, rising = builder.load(used.iter), builder.icmp_signed(">", used.step, used.step.type(0))
            short = builder.select(
                rising, builder.icmp_signed("<", here, used.stop), builder.icmp_signed(">", here, used.stop)
            )
            with cgutils.if_unlikely(builder, short):
                lower.call_conv.return_user_exc(builder, EndlessLoop, ())


def _count_lap(lower: Any, most: int) -> None:
    builder = lower.builder
    with builder.goto_entry_block():
        laps = builder.alloca(_WORD)
        builder.store(_WORD(0), laps)
    count = builder.add(builder.load(laps), _WORD(1))
    builder.store(count, laps)
    with cgutils.if_unlikely(builder, builder.icmp_unsigned(">", count, _WORD(most))):
        lower.call_conv.return_user_exc(builder, EndlessLoop, ())


def _is_recursive_call(lower: Any, instruction: Any) -> bool:
    return _does(instruction, "call") and isinstance(lower.typeof(instruction.value.func.name), types.RecursiveCall)


def _limit_stack(lower: Any) -> None:
    """Each thread remembers the shallowest place on its stack at which a function has called itself."""
    builder, pointer = lower.builder, cgutils.voidptr_t
    get = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_WORD, [pointer]), "PyThread_tss_get")
    put = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(ir.IntType(32), [pointer, _WORD]), "PyThread_tss_set"
    )
    slot = builder.module.globals.get(_SLOT) or ir.GlobalVariable(builder.module, pointer.pointee, _SLOT)
    here, top = builder.ptrtoint(cgutils.alloca_once(builder, _WORD), _WORD), builder.call(get, [slot])
    with cgutils.if_unlikely(builder, builder.icmp_unsigned(">", here, top)):
        builder.call(put, [slot, here])
    with cgutils.if_unlikely(builder, builder.icmp_signed(">", builder.sub(top, here), _WORD(MAX_STACK_BYTES))):
        lower.call_conv.return_user_exc(builder, EndlessRecursion, ())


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
def guarding(most_laps: int) -> Iterator[None]:
    """For one compilation. The notes lie on the paths of failures alone, so they cost nothing until one comes."""
    plain = lowering.Lower.lower_inst

    def guarded(lower: Any, instruction: Any) -> None:
        file = user_files.get(instruction.loc.filename)
        if file is None or isinstance(instruction, numba_ir.Return):
            plain(lower, instruction)
            return
        blocks, first = lower.builder.function.blocks, lower.builder.block
        known = len(blocks)
        if _repeats_while(lower, instruction):
            _count_lap(lower, most_laps)
        if _is_recursive_call(lower, instruction):
            _limit_stack(lower)
        plain(lower, instruction)
        _limit_ranges(lower, instruction, most_laps)
        for block in [first, *blocks[known:]]:
            if isinstance(block.terminator, ir.Ret):
                _note_line(block, file.tag, instruction.loc.line)

    lowering.Lower.lower_inst, registry.CPUDispatcher._numba_type_ = guarded, property(_twin_type)
    try:
        yield
    finally:
        lowering.Lower.lower_inst = plain
        del registry.CPUDispatcher._numba_type_
