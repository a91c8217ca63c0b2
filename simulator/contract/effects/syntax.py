"""An effect as a tree, and as the text that is stored: `gain 2; if ally: damage 4 or heal 1 per ship`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from simulator.contract.rules import Rule
from simulator.files.names import fold

NOTHING = "none"  # the text of an effect without steps
MAX_STEPS, MAX_WAYS = 16, 4  # verbs in one cell, and sides of one `or`
KEYWORDS = ("if", "unless", "not", "you", "may", "or", "and", "then", "per", "for", "each", NOTHING)
SMALL_NUMBERS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}


@dataclass(frozen=True)
class Verb:
    """`words` have a {placeholder} for its `amount`, which is named so, and for its `subject`.

    A subject is one of `choices`, or without those a card's name or kind. A test gives an answer, for `if` and `per`.
    """

    name: str
    words: str
    is_test: bool = False
    amount: Rule | None = None
    needs_amount: bool = False
    subject: str = ""
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Step:
    """A verb without an amount has the amount 1."""

    verb: Verb
    amount: int = 1
    subject: str = ""
    per: "Step | None" = None

    def __str__(self) -> str:
        words = fold(self.subject).split("_")
        is_plain = re.fullmatch(r"[^\W\d_]+( [^\W\d_]+)*", self.subject) and not {*KEYWORDS, *SMALL_NUMBERS} & {*words}
        subject = self.subject if is_plain or not self.subject else f'"{self.subject}"'
        amount, per = str(self.amount) if self.verb.amount else "", f"per {self.per}" if self.per else ""
        return " ".join(filter(None, (self.verb.name, amount, subject, per)))


@dataclass(frozen=True)
class Sentence:
    """The player picks one of the `ways`, or none if it `is_optional`, and all its steps are carried out."""

    ways: tuple[tuple[Step, ...], ...]
    is_optional: bool = False
    test: Step | None = None
    is_negated: bool = False

    def __str__(self) -> str:
        condition = f"if {'not ' * self.is_negated}{self.test}: " if self.test else ""
        return condition + "may " * self.is_optional + " or ".join(" and ".join(map(str, way)) for way in self.ways)

    @property
    def asks(self) -> bool:
        return self.is_optional or len(self.ways) > 1


Sentences = tuple[Sentence, ...]


def text_of(effect: Sentences) -> str:
    return "; ".join(map(str, effect)) or NOTHING


def steps_of(effect: Sentences) -> Iterator[Step]:
    """Every use of a verb, in the order in which they are written."""
    for sentence in effect:
        for step in (sentence.test, *(step for way in sentence.ways for step in way)):
            yield from filter(None, (step, step and step.per))


def with_amount(effect: Sentences, old: Step, amount: int) -> Sentences:
    """`old` is one of its very steps."""

    def changed(step: Step) -> Step:
        return replace(step, amount=amount if step is old else step.amount, per=step.per and changed(step.per))

    return tuple(
        replace(own, test=own.test and changed(own.test), ways=tuple(tuple(map(changed, way)) for way in own.ways))
        for own in effect
    )
