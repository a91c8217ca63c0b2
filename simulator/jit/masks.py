"""A set of cards or moves, numbered 0 to 191, that lives in three machine words.

In a kernel a mask behaves like a sorted Python set: `a | b`, `a & b`, `a - b`, `len(a)`, `move in a`, `if a:`,
`for move in a` and `a[n]`.
"""

import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol

import numpy as np
from numba.core import cgutils, types
from numba.core.imputils import RefType, iternext_impl
from numba.extending import intrinsic, lower_builtin, make_attribute_wrapper, models, overload, register_model

from simulator.jit.compiling import INLINED, kernel
from simulator.jit.linking import ForLinking
from simulator.jit.machine import WORD, checking, count_bits, either, lowest_bit, nth_bit, rarely

WIDTH = 192
MAX_MOVES = WIDTH - 1


class Mask(Protocol):
    """A set of cards or moves inside a kernel. As the type of a field, room to store one."""

    def __or__(self, other: "Mask") -> "Mask": ...
    def __and__(self, other: "Mask") -> "Mask": ...
    def __sub__(self, other: "Mask") -> "Mask": ...
    def __len__(self) -> int: ...
    def __contains__(self, member: int) -> bool: ...
    def __getitem__(self, n: int) -> int: ...
    def __iter__(self) -> Iterator[int]: ...


class _IteratorType(types.SimpleIteratorType):
    def __init__(self) -> None:
        super().__init__("iter(mask)", types.int64)


class _MaskType(types.SimpleIterableType):
    def __init__(self) -> None:
        super().__init__("mask", _IteratorType())


MASK = _MaskType()
_WORDS = ("low", "middle", "high")


@register_model(_MaskType)
class _MaskModel(models.StructModel):
    def __init__(self, manager: Any, type_: Any) -> None:
        super().__init__(manager, type_, [(word, types.int64) for word in _WORDS])


@register_model(_IteratorType)
class _IteratorModel(models.StructModel):
    def __init__(self, manager: Any, type_: Any) -> None:
        super().__init__(manager, type_, [(word, types.EphemeralPointer(types.int64)) for word in (*_WORDS, "base")])


for _word in _WORDS:
    make_attribute_wrapper(_MaskType, _word, _word)


@intrinsic
def _mask(typing: Any, low: Any, middle: Any, high: Any) -> Any:
    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return cgutils.make_anonymous_struct(builder, args)

    return MASK(types.int64, types.int64, types.int64), emit


@lower_builtin("getiter", _MaskType)
def _iterate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    words = [*(builder.extract_value(args[0], i) for i in range(3)), WORD(0)]
    return cgutils.make_anonymous_struct(builder, [cgutils.alloca_once_value(builder, word) for word in words])


@lower_builtin("iternext", _IteratorType)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, sig: Any, args: Any, result: Any) -> None:
    low, middle, high, base = (builder.extract_value(args[0], i) for i in range(4))
    for _ in range(2):  # when the low word runs out, the next one slides down
        rest = builder.or_(builder.load(middle), builder.load(high))
        with cgutils.if_unlikely(builder, builder.icmp_signed("!=", rest, WORD(0))):  # noqa: SIM117
            with builder.if_then(builder.icmp_signed("==", builder.load(low), WORD(0))):
                builder.store(builder.load(middle), low)
                builder.store(builder.load(high), middle)
                builder.store(WORD(0), high)
                builder.store(builder.add(builder.load(base), WORD(64)), base)
    word = builder.load(low)
    result.set_valid(builder.icmp_signed("!=", word, WORD(0)))
    result.yield_(builder.add(builder.load(base), builder.cttz(word, cgutils.false_bit)))
    builder.store(builder.and_(word, builder.sub(word, WORD(1))), low)


def _means(*operations: Any, operands: tuple[type, ...] = (_MaskType, _MaskType)) -> Callable[[Any], None]:
    def register(function: Any) -> None:
        def unary(a):  # type: ignore[no-untyped-def]
            return function if isinstance(a, operands[0]) else None

        def binary(a, b):  # type: ignore[no-untyped-def]
            return function if isinstance(a, operands[0]) and isinstance(b, operands[1]) else None

        options = {key: value for key, value in INLINED.items() if key != "nopython"} | {"pipeline_class": ForLinking}
        for operation in operations:
            overload(operation, jit_options=options, strict=False)(binary if len(operands) == 2 else unary)

    return register


@_means(operator.or_, operator.ior)
def _union(a: Any, b: Any) -> Mask:
    return _mask(a.low | b.low, a.middle | b.middle, a.high | b.high)


@_means(operator.and_, operator.iand)
def _intersection(a: Any, b: Any) -> Mask:
    return _mask(a.low & b.low, a.middle & b.middle, a.high & b.high)


@_means(operator.sub, operator.isub)
def _difference(a: Any, b: Any) -> Mask:
    return _mask(a.low & ~b.low, a.middle & ~b.middle, a.high & ~b.high)


@_means(len, operands=(_MaskType,))
def _length(a: Any) -> int:
    return count_bits(a.low) + count_bits(a.middle) + count_bits(a.high)


@_means(bool, operands=(_MaskType,))
def _any(a: Any) -> bool:
    return (a.low | a.middle | a.high) != 0


@_means(operator.not_, operands=(_MaskType,))
def _none(a: Any) -> bool:
    return (a.low | a.middle | a.high) == 0


@_means(operator.contains, operands=(_MaskType, types.Integer))
def _contains(a: Any, b: Any) -> bool:
    return bool(a & only(b))


@_means(operator.getitem, operands=(_MaskType, types.Integer))
def _nth(a: Any, b: Any) -> int:
    n = b + either(b < 0, len(a), 0)
    if checking() and rarely(not 0 <= n < len(a)):
        raise IndexError("the mask has no such member")
    if not rarely((a.middle | a.high) != 0) or n < count_bits(a.low):
        return nth_bit(a.low, n)
    n -= count_bits(a.low)
    if n < count_bits(a.middle):
        return 64 + nth_bit(a.middle, n)
    return 128 + nth_bit(a.high, n - count_bits(a.middle))


@kernel
def lowest(mask: Any) -> int:
    """The same as `mask[0]`, a little faster."""
    if not rarely(mask.low == 0):
        return lowest_bit(mask.low)
    if checking() and rarely(not mask):
        raise IndexError("the mask has no such member")
    return 64 + lowest_bit(mask.middle) if mask.middle else 128 + lowest_bit(mask.high)


@kernel
def low_word(mask: Any) -> Mask:
    """The members below 64. Where there can be no others, this lets the compiler drop the work on them."""
    return _mask(mask.low, 0, 0)


@kernel
def only(member: int) -> Mask:
    """The mask with one member. `only(-1)` is empty."""
    bit, word = 1 << (member & 63), member >> 6
    return _mask(bit * (word == 0), bit * (word == 1), bit * (word == 2))


@kernel
def bits(word: int) -> Mask:
    """The mask of a whole number's set bits: `bits(0b101)` holds 0 and 2, and `bits(0)` is empty."""
    return _mask(word, 0, 0)


@kernel
def when(condition: bool, mask: Any) -> Mask:
    """The mask if the condition holds, or else the empty one. Faster than an `if` on a matter of chance."""
    keep = either(bool(condition), -1, 0)
    return _mask(mask.low & keep, mask.middle & keep, mask.high & keep)


@kernel
def load(field: Any) -> Mask:
    """The mask kept in a field of type `Mask`."""
    return _mask(field[0], field[1], field[2])


@kernel
def store(field: Any, mask: Any) -> None:
    """Keep a mask in a field of type `Mask`."""
    field[0], field[1], field[2] = mask.low, mask.middle, mask.high


def stored(members: Iterable[int]) -> np.ndarray:
    """From Python: the value for a field of type `Mask`."""
    flags = np.zeros(WIDTH, bool)
    flags[list(members)] = True
    return np.packbits(flags, bitorder="little").view("<i8")
