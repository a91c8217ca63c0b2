"""What lowering knows of a value: its type, and where it is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from simulator.script.compiler.ir import Operand
from simulator.script.compiler.types import BOOL, INT, TEXT, WORDS, Type


class Value:
    """As text, it is what an error calls it."""

    called = "a function, which needs () to be called"

    def __str__(self) -> str:
        return self.called


@dataclass(frozen=True)
class Constant(Value):
    """Any Python object that is the same in every game."""

    value: Any

    def __str__(self) -> str:
        name = type(self.value).__name__
        return self.called if callable(self.value) else WORDS.get({"str": TEXT}.get(name, name), f"a {name}")


@dataclass(frozen=True)
class Scalar(Value):
    """What fits in one number."""

    type: Type
    operand: Operand

    def __str__(self) -> str:
        return str(self.type)


@dataclass(frozen=True)
class TupleValue(Value):
    called = "a tuple"

    items: tuple[Value, ...]


@dataclass(frozen=True)
class Indexable(Value):
    """Items that can be had by place. `sources` are the lists and zones that it reads as it goes."""

    called = "a list"

    size: Callable[[], Operand]
    item: Callable[[Operand], Value]
    sources: tuple[Any, ...] = ()


Body = Callable[[Value], Any]
CountingBody = Callable[[Value, Operand], Any]  # is given an item, and how many items like it that stands for


@dataclass(frozen=True)
class Generator(Value):
    """`each` lowers a loop, and calls its argument once to lower the body. `indexed` has the same items, if nothing is
    worked out to get them. `counted` is a loop in any order, which may take a pile of like cards at a time. It is told
    whether the body may stop it early."""

    called = "a generator: put it in square brackets"

    each: Callable[[Body], None]
    indexed: Indexable | None = None
    counted: Callable[[CountingBody, bool], None] | None = None


@dataclass(frozen=True)
class Builtin(Value):
    """A function that the compiler carries out itself. It is given a key for the call, and the arguments."""

    name: str
    lower: Callable[..., Value]


@dataclass(frozen=True)
class EffectValue(Builtin):
    """A card's effect. `start` gives a number, which is 0 if it has no steps, and `amount` a verb's total."""

    called = "an effect, as in card.on_play(player), `if card.on_play:` or card.on_play.VERB"

    start: Callable[[], Value]
    amount: Callable[[str], Value]


UNTYPED = Scalar(Type(), 0)  # of no type yet, so it can be put anywhere
NO_VALUE = Constant(None)
MEMORY = Constant(type("Memory", (), {})())  # what the runtime calls `t`


def number(operand: Operand) -> Value:
    return Constant(operand) if isinstance(operand, int) else Scalar(Type(INT), operand)


def truth_value(operand: Operand) -> Value:
    return Constant(bool(operand)) if isinstance(operand, int) else Scalar(Type(BOOL), operand)
