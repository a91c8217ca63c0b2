"""Stops users' code where the machine's arithmetic would give another number than Python's."""

import math
import operator
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba.core import base, cgutils, typeinfer, types, utils
from numba.core import ir as numba_ir

from simulator.files.modules import user_files

_OVERFLOWING = {operator.add: "add", operator.sub: "sub", operator.mul: "mul"}
_DIVIDING = {operator.floordiv, operator.truediv, operator.mod, divmod}
_SHIFTING = {operator.lshift, operator.rshift}
_ROUNDING = {int, round, math.floor, math.ceil}
_BITWISE = {operator.and_, operator.or_, operator.xor, operator.invert}
_ARITHMETIC = {*_OVERFLOWING, *_DIVIDING, operator.pow, operator.neg, abs}
_PLAIN_FORM = {
    in_place: utils.BINOPS_TO_OPERATORS[sign[:-1]] for sign, in_place in utils.INPLACE_BINOPS_TO_OPERATORS.items()
} | {pow: operator.pow}
_FILL, _BITS = (types.Array, "fill"), "simulator.jit.masks.bits"
_TOO_LARGE = "a number went beyond 64 bits. Keep it smaller or, if it is meant to wrap round, write (...) & -1"
_cast, _resolve_call = base.BaseContext.cast, typeinfer.TypeInferer.resolve_call
_checked_builders: list[Any] = []  # one for each instruction in hand: lowering one may compile another function


class BadNumber(Exception):
    pass


def _stop_if(context: Any, builder: Any, condition: Any, problem: str) -> None:
    with cgutils.if_unlikely(builder, condition):
        context.call_conv.return_user_exc(builder, BadNumber, (problem,))


def _operation(lower: Any, value: Any) -> tuple[Any, list[Any]]:
    """The function that an expression applies (or a kernel's name), and its operands. `a += b` counts as `a + b`."""
    match getattr(value, "op", None):
        case "binop" | "inplace_binop":
            return _PLAIN_FORM.get(value.fn, value.fn), [value.lhs, value.rhs]
        case "unary":
            return value.fn, [value.value]
        case "call":
            callee = lower.typeof(value.func.name)
            if isinstance(callee, types.Dispatcher):
                return f"{callee.dispatcher.py_func.__module__}.{callee.dispatcher.py_func.__name__}", list(value.args)
            function = getattr(callee, "typing_key", None)
            return _PLAIN_FORM.get(function, function), list(value.args)
    return None, []


def _used_as_bits(lower: Any, name: str, seen: set[str]) -> bool:
    """Whether a variable only ever ends up in `&`, `|`, `^`, `~` or `bits()`. Bit tricks and hashes may wrap round."""
    seen.add(name)
    for block in lower.blocks.values():
        for use in block.body:
            if not isinstance(use, numba_ir.Assign):
                if any(variable.name == name for variable in use.list_vars()):
                    return False
                continue
            is_copy = isinstance(use.value, numba_ir.Var)
            read = use.value.list_vars() if isinstance(use.value, numba_ir.Expr) else [use.value] if is_copy else []
            if all(variable.name != name for variable in read):
                continue
            function, _ = _operation(lower, use.value)
            if function in _BITWISE or function == _BITS:
                continue
            if not (is_copy or function in {*_OVERFLOWING, *_SHIFTING, operator.neg}):
                return False
            if use.target.name not in seen and not _used_as_bits(lower, use.target.name, seen):
                return False
    return True


def _overflows(builder: Any, function: Any, kind: Any, a: Any, b: Any) -> Any:
    if function is operator.lshift:  # a one in the sign's place is a member of a set of bits
        shifted = builder.shl(a, b)
        lost = [builder.icmp_signed("!=", back(shifted, b), a) for back in (builder.lshr, builder.ashr)]
        return builder.and_(*lost)
    if function is operator.pow:
        real = ir.DoubleType()
        convert = builder.sitofp if kind.signed else builder.uitofp
        power = builder.call(builder.module.declare_intrinsic("llvm.pow", [real]), [convert(a, real), convert(b, real)])
        size = builder.call(builder.module.declare_intrinsic("llvm.fabs", [real]), [power])
        return builder.fcmp_ordered(">=", size, real(float(kind.maxval + 1)))
    with_flag = getattr(builder, f"{'s' if kind.signed else 'u'}{_OVERFLOWING[function]}_with_overflow")
    return builder.extract_value(with_flag(a, b), 1)


def _check_operands(lower: Any, assignment: Any) -> None:
    context, builder = lower.context, lower.builder
    function, operands = _operation(lower, assignment.value)

    def operand(place: int, kind: Any) -> Any:
        name = operands[place].name
        return context.cast(builder, lower.loadvar(name), lower.typeof(name), kind)

    if function == _FILL:  # these convert their argument out of sight, so that is done here too
        operand(0, lower.typeof(assignment.value.func.name).this.dtype)
    if function in _ROUNDING and len(operands) == 1 and isinstance(lower.typeof(operands[0].name), types.Float):
        operand(0, types.int64)
    if len(operands) != 2 or not isinstance(lower.typeof(operands[1].name), types.Number | types.Boolean):
        return
    if function in _DIVIDING:
        _stop_if(context, builder, builder.not_(operand(1, types.boolean)), "a number is divided by zero")
    if function not in {*_OVERFLOWING, *_SHIFTING, operator.pow}:
        return
    if not isinstance(kind := lower.fndesc.calltypes[assignment.value].return_type, types.Integer):
        return
    a, b = operand(0, kind), operand(1, kind)
    if function in _SHIFTING:
        too_far = builder.icmp_unsigned(">=", b, b.type(kind.bitwidth))
        _stop_if(context, builder, too_far, f"a shift must be by 0 to {kind.bitwidth - 1} places")
    if function is operator.pow and kind.signed:
        is_unit = builder.or_(*(builder.icmp_signed("==", a, a.type(unit)) for unit in (1, -1)))
        fraction = builder.and_(builder.icmp_signed("<", b, b.type(0)), builder.not_(is_unit))
        _stop_if(context, builder, fraction, "a whole number is raised to a negative power. Write 2.0 for 2")
    if function is not operator.rshift and not _used_as_bits(lower, assignment.target.name, set()):
        _stop_if(context, builder, _overflows(builder, function, kind, a, b), _TOO_LARGE)


@contextmanager
def checking_numbers(lower: Any, instruction: Any) -> Iterator[None]:
    """Around the lowering of one instruction. What a function converts is its own affair: `np.uint8(x)` may wrap."""
    _checked_builders.append(lower.builder)
    try:
        if isinstance(instruction, numba_ir.Assign):
            _check_operands(lower, instruction)
            if getattr(instruction.value, "op", None) == "call":
                _checked_builders[-1] = None
        yield
    finally:
        _checked_builders.pop()


def checked_cast(context: Any, builder: Any, value: Any, source: Any, target: Any) -> Any:
    """Every way of putting a number into a field or an array comes through here."""
    result = _cast(context, builder, value, source, target)
    if builder not in _checked_builders[-1:] or not isinstance(target, types.Integer) or source == target:
        return result
    if isinstance(source, types.Float):
        real = _cast(context, builder, value, source, types.float64)
        low, high = (real.type(float(end)) for end in (target.minval - 1, target.maxval + 1))
        outside = builder.or_(builder.fcmp_unordered("<=", real, low), builder.fcmp_unordered(">=", real, high))
    elif isinstance(source, types.Integer) and not isinstance(source, types.Literal) and target.bitwidth < 64:
        before = _cast(context, builder, value, source, types.int64)
        outside = builder.icmp_signed("!=", before, _cast(context, builder, result, target, types.int64))
    else:
        return result
    problem = "a float is beyond 64 bits, or is no number, so it cannot be made whole"
    if target.bitwidth < 64:
        problem = (
            f"a number does not fit its field, which holds {target.minval:,} to {target.maxval:,}. "
            "Keep it within that, or declare the field as np.int64"
        )
    _stop_if(context, builder, outside, problem)
    return result


def resolve_widened(inferer: Any, callee: Any, arguments: Any, keywords: Any) -> Any:
    """numba keeps unsigned bytes unsigned, so that one card of a pile less another would never be below zero."""
    function = getattr(callee, "typing_key", None)
    is_own = inferer.func_id.filename in user_files and _PLAIN_FORM.get(function, function) in _ARITHMETIC
    if is_own and all(isinstance(kind, types.Integer) and kind.bitwidth < 64 for kind in arguments):
        arguments = (types.int64,) * len(arguments)
    return _resolve_call(inferer, callee, arguments, keywords)
