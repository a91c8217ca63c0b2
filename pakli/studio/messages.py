"""The plain values that pass between the server and its worker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any

from reports.parts import Deal, Finding, Scorecard

Changes = Mapping[str, Any]  # by their proper keys, as JSON and TOML can hold them


@dataclass(frozen=True)
class Openable:
    """A game or config to open, as `pakli run` would be given it. Only one that `is_given` on the command line may
    name files outside the folder."""

    name: str
    title: str = ""
    about: str = ""
    is_given: bool = False


@dataclass(frozen=True)
class Try:
    """`words` says what it changes. `tag` is its verdict, which holds while the studio has the same `basis`."""

    number: int
    changes: dict[str, Any]
    words: str = ""
    name: str = ""
    tag: str = ""
    basis: str = ""


@dataclass(frozen=True)
class Question:
    """With no tries it is about the baseline. Empty `players` and no `games` are the config's own."""

    tries: tuple[Try, ...]
    players: str
    games: int


@dataclass(frozen=True)
class Project:
    """`variants` are the config's own, and `digest` names the contents of the `files`."""

    title: str
    files: Sequence[Path]
    digest: str
    variants: Sequence[Try]
    players: Mapping[str, str]
    games: Mapping[int, str]


class Control(Enum):
    SWITCH, SLIDER, MENU, TEXT = auto(), auto(), auto(), auto()


@dataclass(frozen=True)
class Setting:
    """A rule, or a column of the cards. `span` is a slider's, and `choices` has the words for each value."""

    key: str
    label: str
    meaning: str
    control: Control
    group: str = ""
    is_guess: bool = False
    span: tuple[int, int] = (0, 0)
    choices: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class CardRow:
    """`keys` has the one that each of its cells sets. A report calls it by one of its `labels`."""

    name: str
    labels: tuple[str, ...]
    keys: tuple[str, ...]
    is_new: bool


@dataclass(frozen=True)
class Form:
    """A try as the page edits it. `values` and the baseline's `before` are by key. `told` has each change in words.

    `notes` say what is odd about its rules, or may have been misread in a file.
    """

    changes: dict[str, Any]
    words: str
    told: Mapping[str, str]
    rules: Sequence[Setting]
    columns: Sequence[Setting]
    cards: Sequence[CardRow]
    values: Mapping[str, Any]
    before: Mapping[str, Any]
    sizes: str
    notes: Sequence[str]


@dataclass(frozen=True)
class Edited:
    """`faults` are values that their fields cannot take. With no `form`, the rest has a `conflict`."""

    form: Form | None
    faults: Mapping[str, str]
    conflict: str = ""


@dataclass(frozen=True)
class Status:
    text: str
    share: float | None = None


@dataclass(frozen=True)
class Answer:
    """Until it has a `headline` it has figures alone, and says how `early` they are.

    `remarks` are on the tries, and `findings` on the baseline. `worth` has a column for the baseline, and then one
    for a lone try. `tags` are by the tries' numbers.
    """

    players: str
    scorecard: Scorecard | None = None
    charts: Sequence[Finding] = ()
    worth: Sequence[Scorecard] = ()
    early: str = ""
    cautions: Sequence[str] = ()
    headline: Finding | None = None
    legend: Sequence[tuple[str, str]] = ()
    remarks: Sequence[Finding] = ()
    findings: Sequence[Finding] = ()
    deals: Sequence[tuple[str, Deal]] = ()
    tags: Mapping[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class SaveResult:
    """What to open from now on, the files that were written, and the changes that lead back."""

    target: Openable
    files: Sequence[Path]
    undo: Changes


class Export(Enum):
    CONFIG, REPORT, SHEET, CARDS = auto(), auto(), auto(), auto()


@dataclass(frozen=True)
class Upcard:
    name: str
    lines: tuple[str, ...]
    colour: str


@dataclass(frozen=True)
class Turn:
    """All that a person at the table is told. Each of the `moves` has its words, and the card that it picks."""

    seats: Sequence[str]
    news: Sequence[str]
    position: Sequence[str]
    moves: Sequence[tuple[str, Upcard | None]]
    hand: Sequence[Upcard]
    ending: str


@dataclass(frozen=True)
class Scene:
    """One move of a deal, what came of it, and the position after it."""

    lines: Sequence[str]
    position: Sequence[str]
