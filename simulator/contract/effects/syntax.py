"""An effect as a tree, and as the text that is stored: `gain 2; if ally: damage 4 or heal 1 per ship`."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from simulator.contract.rules import Rule
from simulator.files.names import fold

NOTHING = "none"  # the text of an effect without steps
MAX_STEPS, MAX_WAYS = 16, 4  # verbs in one cell, and sides of one `or`
JOINTS = ("if", "unless", "else", "otherwise", "may", "or", "and", "then", "to", "per", "for")  # each ends a step
KEYWORDS = (*JOINTS, "not", "you", NOTHING)
SMALL_NUMBERS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}


@dataclass(frozen=True)
class Verb:
    """Its `words` have a {placeholder} for its `amount`, which is named so, and one for its `subject`.

    A subject is one of `choices`, or without those a card's name or kind. A test gives an answer, and may have other
    words after "for `each`".
    """

    name: str
    words: str
    each: str = ""
    is_test: bool = False
    amount: Rule | None = None
    needs_amount: bool = False
    subject: str = ""
    choices: tuple[str, ...] = ()

    @property
    def takes_name(self) -> bool:
        return bool(self.subject) and not self.choices


def quoted(subject: str) -> str:
    """As a cell must have it."""
    is_word = {*KEYWORDS, *SMALL_NUMBERS}.intersection(fold(subject).split("_"))
    return subject if re.fullmatch(r"([^\W\d_]+( [^\W\d_]+)*)?", subject) and not is_word else f'"{subject}"'


@dataclass(frozen=True)
class VerbCall:
    """A verb without an amount has the amount 1. One that `is_price` is a test that the rest of its way hangs on."""

    verb: Verb
    amount: int = 1
    subject: str = ""
    per: "VerbCall | None" = None
    is_negated: bool = False
    is_price: bool = False

    def __str__(self) -> str:
        amount, per = str(self.amount) if self.verb.amount else "", f"per {self.per}" if self.per else ""
        return " ".join(filter(None, ("not" * self.is_negated, self.verb.name, amount, quoted(self.subject), per)))


def joined(way: Sequence[VerbCall], say: Callable[[VerbCall], str] = str) -> str:
    return "".join(say(step) + (" to " if step.is_price else " and ") for step in way[:-1]) + say(way[-1])


@dataclass(frozen=True)
class Sentence:
    """If all `tests` hold, the player picks one of the `ways`, or none if it `is_optional`, and takes its steps."""

    ways: tuple[tuple[VerbCall, ...], ...]
    is_optional: bool = False
    tests: tuple[VerbCall, ...] = ()
    otherwise: "Sentence | None" = None

    def __str__(self) -> str:
        condition, rest = f"if {joined(self.tests)}: " if self.tests else "", f"; else: {self.otherwise}"
        return condition + "may " * self.is_optional + " or ".join(map(joined, self.ways)) + rest * bool(self.otherwise)

    @property
    def asks(self) -> bool:
        return self.is_optional or len(self.ways) > 1


Sentences = tuple[Sentence, ...]


def text_of(effect: Sentences) -> str:
    return "; ".join(map(str, effect)) or NOTHING


def steps_of(effect: Sentences) -> Iterator[VerbCall]:
    """Every use of a verb, in the order in which they are written."""
    for sentence in effect:
        for step in (*sentence.tests, *(step for way in sentence.ways for step in way)):
            yield from filter(None, (step, step.per))
        yield from steps_of((sentence.otherwise,) if sentence.otherwise else ())


def mapped(effect: Sentences, change: Callable[[VerbCall], VerbCall]) -> Sentences:
    """With each of those changed."""

    def steps(own: Sequence[VerbCall]) -> tuple[VerbCall, ...]:
        return tuple(replace(change(step), per=step.per and change(step.per)) for step in own)

    def sentence(own: Sentence) -> Sentence:
        otherwise = own.otherwise and sentence(own.otherwise)
        return Sentence(tuple(map(steps, own.ways)), own.is_optional, steps(own.tests), otherwise)

    return tuple(map(sentence, effect))
