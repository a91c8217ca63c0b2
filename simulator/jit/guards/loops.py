"""Stops users' code that would go on for ever: in a loop, or by calling itself."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import llvmlite.binding
from llvmlite import ir
from numba.core import cgutils, types
from numba.core import ir as numba_ir

MAX_ITERATIONS = 50_000_000  # of one loop in one call
MAX_STACK_BYTES = 800_000  # for a function that calls itself
_SLOT = "pakli_stack_top"
_WORD = ir.IntType(64)
_slot = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_tss_alloc", ctypes.pythonapi))()  # a word for each thread
ctypes.pythonapi.PyThread_tss_create(ctypes.c_void_p(_slot))
llvmlite.binding.add_symbol(_SLOT, _slot)


class EndlessLoop(Exception):
    pass


class EndlessRecursion(Exception):
    pass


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
        iterations = builder.load(made.count)
        builder.store(
            builder.select(
                builder.icmp_signed(">", iterations, iterations.type(most)), iterations.type(most), iterations
            ),
            made.count,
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


def _count_iteration(lower: Any, most: int) -> None:
    builder = lower.builder
    with builder.goto_entry_block():
        iterations = builder.alloca(_WORD)
        builder.store(_WORD(0), iterations)
    count = builder.add(builder.load(iterations), _WORD(1))
    builder.store(count, iterations)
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
def limiting_loops(lower: Any, instruction: Any, max_iterations: int) -> Iterator[None]:
    """Around the lowering of one instruction."""
    if _repeats_while(lower, instruction):
        _count_iteration(lower, max_iterations)
    if _is_recursive_call(lower, instruction):
        _limit_stack(lower)
    yield
    _limit_ranges(lower, instruction, max_iterations)
