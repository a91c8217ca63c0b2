"""What the compiler knows of a value: its sort, and where it is."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from simulator.script.machine.routines import Operand

NOTHING, BOOL, INT, TEXT, TUPLE, LIST, SET = "nothing", "bool", "int", "text", "tuple", "list", "set"
_WORDS = {NOTHING: "None", "NoneType": "None", BOOL: "True or False", INT: "a number", TEXT: "text"}


class Refusal(Exception):
    """Why some code cannot be compiled, and what to write instead."""


@dataclass(frozen=True)
class Sort:
    """`kind` is one of the above, or a card, player or zone. `names` are all the texts that it can be."""

    kind: str = NOTHING
    optional: bool = False
    names: tuple[str, ...] = ()
    parts: tuple["Sort", ...] = ()

    def __str__(self) -> str:
        return f"a tuple of {len(self.parts)}" if self.kind == TUPLE else _WORDS.get(self.kind, f"a {self.kind}")

    @property
    def width(self) -> int:
        """How many numbers hold it."""
        return sum(part.width for part in self.parts) if self.kind == TUPLE else 1

    def join(self, other: "Sort", holder: str) -> "Sort":
        if self == other:
            return self
        optional, kinds = self.optional or other.optional, {self.kind, other.kind} - {NOTHING}
        if optional and kinds & {TUPLE, LIST, SET}:
            raise Refusal(
                f"{holder} would be now None and now a {min(kinds)}. Start from an empty list, or from zeros."
            )
        if NOTHING in (self.kind, other.kind):
            return replace(other if self.kind == NOTHING else self, optional=optional)
        if kinds == {BOOL, INT}:
            return Sort(INT, optional)
        if len(kinds) > 1 or len(self.parts) != len(other.parts):
            raise Refusal(f"{holder} would be now {self} and now {other}. Keep to one sort, or use two names.")
        parts = tuple(a.join(b, holder) for a, b in zip(self.parts, other.parts, strict=True))
        return Sort(self.kind, optional, tuple(dict.fromkeys(self.names + other.names)), parts)


class Value:
    """As text, it is what a refusal calls it."""

    called = "a function, which needs () to be called"

    def __str__(self) -> str:
        return self.called


@dataclass(frozen=True)
class Known(Value):
    """Any Python object that is the same in every game."""

    value: Any

    def __str__(self) -> str:
        name = type(self.value).__name__
        return self.called if callable(self.value) else _WORDS.get({"str": TEXT}.get(name, name), f"a {name}")


@dataclass(frozen=True)
class Single(Value):
    """What fits in one number."""

    sort: Sort
    operand: Operand

    def __str__(self) -> str:
        return str(self.sort)


@dataclass(frozen=True)
class Row(Value):
    called = "a tuple"

    items: tuple[Value, ...]


@dataclass(frozen=True)
class Series(Value):
    """Items that can be had by place. `sources` are the lists and zones that it reads as it goes."""

    called = "a list"

    size: Callable[[], Operand]
    item: Callable[[Operand], Value]
    sources: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Stream(Value):
    """A generator. `each` compiles a loop, and calls its argument once to compile the body. The `series`
    has the same items, if nothing is worked out to get them."""

    called = "a generator: put it in square brackets"

    each: Callable[[Callable[[Value], None]], None]
    series: Series | None = None


@dataclass(frozen=True)
class Builtin(Value):
    """A function that the compiler carries out itself. It is given a key for the call, and the arguments."""

    name: str
    lower: Callable[..., Value]


BLANK = Single(Sort(), 0)  # of no sort yet, so it can be put anywhere
NO_VALUE = Known(None)


def number(operand: Operand) -> Value:
    return Known(operand) if isinstance(operand, int) else Single(Sort(INT), operand)


def truth_value(operand: Operand) -> Value:
    return Known(bool(operand)) if isinstance(operand, int) else Single(Sort(BOOL), operand)
