"""A set of cards or moves that lives in machine words: three for a kernel game's 0 to 191, and ten for a script's.

In a kernel a mask behaves like a sorted Python set: `a | b`, `a & b`, `a - b`, `len(a)`, `move in a`, `if a:`,
`for move in a` and `a[n]`. The result of an operator is as wide as its left side.
"""

import functools
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Protocol

import numpy as np
from numba.core import cgutils, types
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, overload, register_model

from simulator.jit.compiling import INLINED, kernel
from simulator.jit.linking import ForLinking
from simulator.jit.machine import WORD, checking, count_bits, either, lowest_bit, nth_bit, rarely

WIDTH, WIDE = 192, 640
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
    def __init__(self, words: int) -> None:
        self.words = words
        super().__init__(f"iter(mask of {words} words)", types.int64)


class _MaskType(types.SimpleIterableType):
    def __init__(self, words: int) -> None:
        self.words = words
        super().__init__("mask" if words == WIDTH // 64 else "wide mask", _IteratorType(words))


MASK, WIDE_MASK = _MaskType(WIDTH // 64), _MaskType(WIDE // 64)


def _members(count: int, kind: Any) -> list[tuple[str, Any]]:
    return [(f"word{n}", kind) for n in range(count)]


@register_model(_MaskType)
def _mask_model(manager: Any, kind: Any) -> Any:
    return models.StructModel(manager, kind, _members(kind.words, types.int64))


@register_model(_IteratorType)
def _iterator_model(manager: Any, kind: Any) -> Any:
    """After its words comes the number of the first one's lowest bit."""
    return models.StructModel(manager, kind, _members(kind.words + 1, types.EphemeralPointer(types.int64)))


def _words(builder: Any, mask: Any) -> list[Any]:
    return [builder.extract_value(mask, n) for n in range(len(mask.type.elements))]


def _joined(builder: Any, words: Sequence[Any], count: int) -> Any:
    return cgutils.make_anonymous_struct(builder, [*words, *[WORD(0)] * count][:count])


def _any(builder: Any, words: Sequence[Any]) -> Any:
    return builder.icmp_signed("!=", functools.reduce(builder.or_, words), WORD(0))


def _alone(builder: Any, member: Any, count: int) -> list[Any]:
    bit, word = builder.shl(WORD(1), builder.and_(member, WORD(63))), builder.ashr(member, WORD(6))
    return [builder.select(builder.icmp_signed("==", word, WORD(n)), bit, WORD(0)) for n in range(count)]


@lower_builtin("getiter", _MaskType)
def _iterate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    words = [*_words(builder, args[0]), WORD(0)]
    return cgutils.make_anonymous_struct(builder, [cgutils.alloca_once_value(builder, word) for word in words])


@lower_builtin("iternext", _IteratorType)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, sig: Any, args: Any, result: Any) -> None:
    """When the low word runs out, the next one slides down."""
    (low, *rest, base), (test, spent, slide, ready) = _words(builder, args[0]), map(builder.append_basic_block, "abcd")
    builder.branch(test)
    builder.position_at_end(test)
    builder.cbranch(_any(builder, [builder.load(low)]), ready, spent)
    builder.position_at_end(spent)
    builder.cbranch(_any(builder, [builder.load(word) for word in rest]), slide, ready).set_weights([1, 99])
    builder.position_at_end(slide)
    for word, later in zip((low, *rest), (*map(builder.load, rest), WORD(0)), strict=True):
        builder.store(later, word)
    builder.store(builder.add(builder.load(base), WORD(64)), base)
    builder.branch(test)
    builder.position_at_end(ready)
    result.set_valid(_any(builder, [word := builder.load(low)]))
    result.yield_(builder.add(builder.load(base), builder.cttz(word, cgutils.false_bit)))
    builder.store(builder.and_(word, builder.sub(word, WORD(1))), low)


def _means(*operations: Any, operands: tuple[type, ...], result: Any = None) -> Callable[[Any], None]:
    """The function is given a builder and the operands: a mask as its words. Without a `result` it gives such words."""

    def register(function: Any) -> None:
        class Typing(AbstractTemplate):
            def generic(self, args: Any, kws: Any) -> Any:
                if len(args) != len(operands) or not all(map(isinstance, args, operands)):
                    return None
                return (result or args[0])(*(types.int64 if isinstance(x, types.Integer) else x for x in args))

        def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
            count = sig.args[0].words
            given = [x if x.type == WORD else [*_words(builder, x), *[WORD(0)] * count][:count] for x in args]
            return function(builder, *given) if result else _joined(builder, function(builder, *given), count)

        for operation in operations:
            infer_global(operation)(Typing)
            lower_builtin(operation, *operands)(emit)

    return register


_ONE, _TWO = (_MaskType,), (_MaskType, _MaskType)
_means(operator.or_, operator.ior, operands=_TWO)(lambda builder, a, b: list(map(builder.or_, a, b)))
_means(operator.and_, operator.iand, operands=_TWO)(lambda builder, a, b: list(map(builder.and_, a, b)))
_means(operator.sub, operator.isub, operands=_TWO)(
    lambda builder, a, b: list(map(builder.and_, a, map(builder.not_, b)))
)
_means(len, operands=_ONE, result=types.int64)(lambda builder, a: functools.reduce(builder.add, map(builder.ctpop, a)))
_means(bool, operands=_ONE, result=types.boolean)(_any)
_means(operator.not_, operands=_ONE, result=types.boolean)(lambda builder, a: builder.not_(_any(builder, a)))


@_means(operator.contains, operands=(_MaskType, types.Integer), result=types.boolean)
def _contains(builder: Any, words: Any, member: Any) -> Any:
    return _any(builder, list(map(builder.and_, words, _alone(builder, member, len(words)))))


@intrinsic
def _mask(typing: Any, low: Any, middle: Any, high: Any) -> Any:
    return MASK(*[types.int64] * 3), lambda context, builder, sig, args: _joined(builder, args, MASK.words)


@intrinsic
def _word(typing: Any, mask: Any, place: Any) -> Any:
    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        found, *later = _words(builder, args[0])
        for n, word in enumerate(later, 1):
            found = builder.select(builder.icmp_signed("==", args[1], WORD(n)), word, found)
        return found

    return types.int64(mask, types.int64), emit


@intrinsic
def _kept(typing: Any, mask: Any, pattern: Any) -> Any:
    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return _joined(builder, [builder.and_(word, args[1]) for word in _words(builder, args[0])], mask.words)

    return mask(mask, types.int64), emit


@intrinsic
def low_word(typing: Any, mask: Any) -> Any:
    """The members below 64. Where there can be no others, this lets the compiler drop the work on them."""
    return mask(mask), lambda context, builder, sig, args: _joined(builder, _words(builder, args[0])[:1], mask.words)


@intrinsic
def only_like(typing: Any, mask: Any, member: Any) -> Any:
    """The mask with one member that is as wide as another."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return _joined(builder, _alone(builder, args[1], mask.words), mask.words)

    return mask(mask, types.int64), emit


@intrinsic
def mask_at(typing: Any, like: Any, address: Any) -> Any:
    """The mask that lies at an address, and is as wide as another."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return builder.load(builder.inttoptr(args[1], args[0].type.as_pointer()), align=8)

    return like(like, types.int64), emit


@intrinsic
def no_moves(typing: Any) -> Any:
    """The empty wide mask."""
    return WIDE_MASK(), lambda context, builder, sig, args: _joined(builder, [], WIDE_MASK.words)


def _nth(mask: Any, place: Any) -> int:
    n, word = place + either(place < 0, len(mask), 0), 0
    if checking() and rarely(not 0 <= n < len(mask)):
        raise IndexError("the mask has no such member")
    if not rarely(bool(mask - low_word(mask))):
        return nth_bit(_word(mask, 0), n)
    while n >= count_bits(_word(mask, word)) and word < WIDE // 64:
        n, word = n - count_bits(_word(mask, word)), word + 1
    return 64 * word + nth_bit(_word(mask, word), n)


_OPTIONS = {key: value for key, value in INLINED.items() if key != "nopython"} | {"pipeline_class": ForLinking}


@overload(operator.getitem, jit_options=_OPTIONS, strict=False)
def _getitem(mask: Any, place: Any) -> Any:
    return _nth if isinstance(mask, _MaskType) and isinstance(place, types.Integer) else None


@kernel
def lowest(mask: Any) -> int:
    """The same as `mask[0]`, a little faster."""
    if not rarely(_word(mask, 0) == 0):
        return lowest_bit(_word(mask, 0))
    for member in mask:
        return member
    if checking():
        raise IndexError("the mask has no such member")
    return WIDTH


@kernel
def only(member: int) -> Mask:
    """The mask with one member. `only(-1)` is empty."""
    return only_like(_mask(0, 0, 0), member)


@kernel
def bits(word: int) -> Mask:
    """The mask of a whole number's set bits: `bits(0b101)` holds 0 and 2, and `bits(0)` is empty."""
    return _mask(word, 0, 0)


@kernel
def when(condition: bool, mask: Any) -> Mask:
    """The mask if the condition holds, or else the empty one. Faster than an `if` on a matter of chance."""
    return _kept(mask, either(bool(condition), -1, 0))


@kernel
def load(field: Any) -> Mask:
    """The mask kept in a field of type `Mask`."""
    return _mask(field[0], field[1], field[2])


@kernel
def store(field: Any, mask: Any) -> None:
    """Keep a mask in a field of type `Mask`."""
    field[0], field[1], field[2] = _word(mask, 0), _word(mask, 1), _word(mask, 2)


def stored(members: Iterable[int], width: int = WIDTH) -> np.ndarray:
    """From Python: the value for a field of type `Mask`."""
    flags = np.zeros(width, bool)
    flags[list(members)] = True
    return np.packbits(flags, bitorder="little").view("<i8")
