"""Rows of numbers that a kernel works on all at once, in the processor's vector registers.

Every operation is exact or rounds as IEEE 754 says, and sums have a fixed order, so all processors agree to the bit.
`+`, `-` and `*` work lane by lane, and take a plain number on the right. Whole numbers wrap round.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype
from numba.core import cgutils, types
from numba.extending import intrinsic, models, register_model

from simulator.jit.compiling import compiled_as, kernel

Vector = Any
_INDEX = ir.IntType(32)


class _VectorType(types.Type):
    def __init__(self, item: Any, width: int) -> None:
        self.item, self.width, self.real = item, width, isinstance(item, types.Float)
        super().__init__(f"vector({item} x {width})")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, type_: Any) -> None:
        super().__init__(manager, type_, ir.VectorType(manager.lookup(type_.item).get_value_type(), type_.width))


def _pick(builder: Any, vector: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, len(lanes))([_INDEX(lane) for lane in lanes]))


def _spread(context: Any, builder: Any, value: Any, given: Any, wanted: Any) -> Any:
    """A vector as it is, and a plain number in every lane."""
    if isinstance(given, _VectorType):
        return value
    item = context.cast(builder, value, given, wanted.item)
    return _pick(
        builder, builder.insert_element(context.get_value_type(wanted)(None), item, _INDEX(0)), [0] * wanted.width
    )


def _pointer(context: Any, builder: Any, sig: Any, args: Any, vector: Any) -> Any:
    data = context.make_array(sig.args[0])(context, builder, args[0]).data
    first = builder.gep(data, [builder.mul(args[1], args[1].type(vector.width))])
    return builder.bitcast(first, context.get_value_type(vector).as_pointer())


def row_reader(width: int) -> Any:
    """A function `read(array, n)` that gives row n of an array whose rows have this width. No index is checked."""

    @intrinsic
    def read(typing: Any, array: Any, n: Any) -> Any:
        def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
            return builder.load(_pointer(context, builder, sig, args, sig.return_type), align=1)

        return _VectorType(array.dtype, width)(array, types.int64), emit

    return read


@intrinsic
def write_row(typing: Any, array: Any, n: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, sig: Any, args: Any) -> None:
        builder.store(args[2], _pointer(context, builder, sig, args, vector), align=1)

    return (types.void(array, types.int64, vector), emit) if array.dtype == vector.item else None


def _lane_by_lane(whole: Callable[..., Any], real: Callable[..., Any]) -> Any:
    @intrinsic
    def operation(typing: Any, a: Any, b: Any) -> Any:
        def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
            return (real if a.real else whole)(builder, args[0], _spread(context, builder, args[1], sig.args[1], a))

        return a(a, b), emit

    return operation


def _overload(symbol: Any, operation: Any) -> None:
    @compiled_as(symbol)
    def choose(a: Any, b: Any) -> Any:
        return (lambda a, b: operation(a, b)) if isinstance(a, _VectorType) else None


_overload(operator.add, _lane_by_lane(ir.IRBuilder.add, ir.IRBuilder.fadd))
_overload(operator.sub, _lane_by_lane(ir.IRBuilder.sub, ir.IRBuilder.fsub))
_overload(operator.mul, _lane_by_lane(ir.IRBuilder.mul, ir.IRBuilder.fmul))


def _keeping(relation: str) -> Any:
    return _lane_by_lane(
        lambda builder, a, b: builder.select(builder.icmp_signed(relation, a, b), a, b),
        lambda builder, a, b: builder.select(builder.fcmp_ordered(relation, a, b), a, b),
    )


at_least, at_most = _keeping(">"), _keeping("<")


@intrinsic
def where_positive(typing: Any, test: Any, vector: Any) -> Any:
    """The vector, with 0 in each lane in which the whole number in `test` is not above 0."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return builder.select(builder.icmp_signed(">", args[0], args[0].type(None)), args[1], args[1].type(None))

    return vector(test, vector), emit


def converter(dtype: Any) -> Any:
    """A function that gives a vector's lanes as this type: wider whole numbers, or to or from reals, towards 0."""
    item = from_dtype(np.dtype(dtype))

    @intrinsic
    def convert(typing: Any, vector: Any) -> Any:
        result = _VectorType(item, vector.width)

        def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
            cast = builder.sitofp if result.real else builder.fptosi if vector.real else builder.sext
            return cast(args[0], context.get_value_type(result))

        return result(vector), emit

    return convert


@intrinsic
def dot(typing: Any, a: Any, b: Any) -> Any:
    """The sum of the lanes' products. For whole numbers it must fit 32 bits."""

    def real(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        total, width = builder.fmul(*args), a.width
        while width := width // 2:
            total = builder.fadd(_pick(builder, total, range(width)), _pick(builder, total, range(width, 2 * width)))
        return builder.fpext(builder.extract_element(total, _INDEX(0)), ir.DoubleType())

    def whole(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        wide = ir.VectorType(_INDEX, a.width)
        products = builder.mul(*(builder.sext(x, wide) for x in args))
        return builder.sext(_call(builder, "vector.reduce.add", _INDEX, products), ir.IntType(64))

    return (types.float64(a, b), real) if a.real else (types.int64(a, b), whole)


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    """One of LLVM's own functions of vectors of whole numbers."""
    kind = args[0].type
    signature, name = ir.FunctionType(result, [arg.type for arg in args]), f"llvm.{name}.v{kind.count}{kind.element}"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


@intrinsic
def running_totals(typing: Any, vector: Any) -> Any:
    """Each lane plus all before it, for whole numbers from 0 up. A total stops at the most that a lane can hold."""
    result = _VectorType(types.Integer.from_bitwidth(vector.item.bitwidth, signed=False), vector.width)

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        totals, width, half = args[0], vector.width, 1
        while half < width:  # the upper half of each block adds the last total of the lower half
            lanes = [_INDEX((lane & -half) - 1 if lane & half else width) for lane in range(width)]
            lower = builder.shuffle_vector(totals, totals.type(None), ir.VectorType(_INDEX, width)(lanes))
            totals, half = _call(builder, "uadd.sat", totals.type, totals, lower), 2 * half
        return totals

    return result(vector), emit


def _lanes_that(relation: str) -> Any:
    @intrinsic
    def lanes(typing: Any, vector: Any, number: Any) -> Any:
        def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
            compare = builder.icmp_signed if vector.item.signed else builder.icmp_unsigned
            flags = compare(relation, args[0], _spread(context, builder, args[1], types.int64, vector))
            return builder.zext(builder.bitcast(flags, ir.IntType(vector.width)), ir.IntType(64))

        return types.int64(vector, types.int64), emit

    return lanes


# Of a vector of up to 64 whole numbers, and a number that fits a lane. They give the lanes as bits.
lanes_equal, lanes_at_most = _lanes_that("=="), _lanes_that("<=")


@intrinsic
def _as_bytes(typing: Any, word: Any) -> Any:
    """A whole number as eight lanes, its lowest byte first."""
    result = _VectorType(types.uint8, 8)
    return result(types.int64), lambda context, builder, sig, args: builder.bitcast(
        args[0], context.get_value_type(result)
    )


@intrinsic
def greatest(typing: Any, vector: Any, lanes: Any) -> Any:
    """The greatest unsigned number in these lanes, which are given as bits. 0 if there are none."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        kind = args[0].type
        flags = builder.bitcast(
            builder.trunc(args[1], ir.IntType(kind.count)), ir.VectorType(ir.IntType(1), kind.count)
        )
        most = _call(builder, "vector.reduce.umax", kind.element, builder.select(flags, args[0], kind(None)))
        return builder.zext(most, ir.IntType(64))

    return types.int64(vector, types.int64), emit


@kernel
def bytes_equal(word: int, number: int) -> int:
    """Which of a whole number's eight bytes are this number from 0 to 255, as bits."""
    return lanes_equal(_as_bytes(word), number)


@kernel
def greatest_byte(word: int, among: int) -> int:
    """The greatest of some of a whole number's eight bytes, which are given as bits. 0 if there are none."""
    return greatest(_as_bytes(word), among)
