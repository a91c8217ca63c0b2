"""The manifest: all that a report needs besides the tables, and all that is needed to play the run again."""

from collections.abc import Collection
from enum import StrEnum
from typing import Any

from pydantic import BaseModel, ConfigDict

FORMAT = 1  # fields with a default here may be missing from a folder of this format
RANDOM_SKILL = 1
ANY_VALUE = "{}"


class Subject(StrEnum):
    """What a metric is about. Code asks this, and never reads it off a name, which may be a user's."""

    SEAT = "seat"
    SEAT_EDGE = "seat_edge"
    SEAT_GAP = "seat_gap"  # or that between sides
    SIDE = "side"
    TABLE = "table"
    ROLE = "role"
    ROLE_GAP = "role_gap"
    STRATEGY = "strategy"
    STRATEGY_EDGE = "strategy_edge"
    LENGTH = "length"
    PERCENTILE = "percentile"
    ENDING = "ending"
    FEEL = "feel"
    RUNAWAY = "runaway"
    SETTLED = "settled"
    DRAWS = "draws"
    EVENT = "event"
    CARD_SWING = "card_swing"
    CARD_VALUE = "card_value"
    CARD_WORTH = "card_worth"
    CARD_PLAYS = "card_plays"


class Symptom(StrEnum):
    """Of a broken game. All but the absences are grave: they leave its other figures with little meaning."""

    UNFINISHED = "unfinished"
    ALIKE = "alike"
    DRAWN = "drawn"
    ONE_SIDED = "one_sided"
    ALWAYS_WON = "always_won"
    NEVER_WON = "never_won"
    NO_ENDING = "no_ending"
    NO_DECISION = "no_decision"
    NO_CARD = "no_card"


ABSENCES = (Symptom.NO_CARD, Symptom.NO_ENDING, Symptom.NO_DECISION)


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)


class RuleFacts(_Part):
    """`says` has the game's own words for a value, or under ANY_VALUE those for any number."""

    rule: str
    default: str
    range: str
    source: str
    meaning: str | None
    value: str
    says: dict[str, str] = {}


class GameFacts(_Part):
    title: str
    kinds: dict[str, str | None]
    copies: dict[str, int]
    endings: dict[str, str | None]
    events: dict[str, str | None]
    standing_unit: str
    has_rounds: bool = False
    rules: list[RuleFacts]
    edits: dict[str, str] = {}  # the baseline's sheet and card traits
    best_score: str | None = None
    roles: dict[str, str] = {}
    decks: list[str] = []  # that players bring. Several are its roles too
    effects: list[str] = []
    played: str = "played"
    price: str = ""  # the trait
    sides: dict[str, list[list[int]]] = {}  # if it declares any or seats only one: for each variant, with seats from 1


class ChangeFacts(_Part):
    """A rule or a card's trait that some variant sets. `before` is empty if the baseline has no one value for it."""

    before: str
    meaning: str


class LineupFacts(_Part):
    """`skill` ranks the line-ups of one strategy, from RANDOM_SKILL up. It is 0 for a mixed one, or if unknown."""

    label: str
    mixed: bool
    rotate: bool
    skill: float = 0
    trainings: int = 0


class MetricFacts(_Part):
    """`event` is the game's own name for the event that it counts, and `kind` or `of_role` what it is about."""

    role: Subject
    event: str = ""
    kind: str = ""
    of_role: str = ""


class ProgramFacts(_Part):
    """The folders under inputs/ that a user's Python file imports from, and the one it reads its data in."""

    roots: list[str]
    workdir: str | None


class TableFacts(_Part):
    text_columns: list[str]
    digest: str


class Manifest(_Part):
    """`inputs` gives the copy under inputs/ of each file that the config names. `warnings` are the weightier notes.

    `changed_kinds` has, for each variant that edits cards or names a sheet, the kinds that differ from the baseline's.
    """

    format: int
    version: str
    kind: str
    complete: bool
    title: str
    command: str
    seed: int
    games_played: int
    seconds_per_turn: float
    config: dict[str, Any]
    inputs: dict[str, str]
    programs: dict[str, ProgramFacts] = {}
    identity: dict[str, str]
    game: GameFacts
    variants: dict[str, dict[str, str]]
    changed_kinds: dict[str, list[str]] = {}
    changed: dict[str, ChangeFacts] = {}
    sweep: dict[str, list[str]]
    lineups: list[LineupFacts]
    metrics: dict[str, MetricFacts] = {}
    notes: list[str]
    warnings: list[str] = []
    tables: dict[str, TableFacts]

    def with_subjects(self, metrics: Collection[str], strategies: Collection[str]) -> "Manifest":
        """Pakli 1.0 stored no subjects. Those that reports ask for follow from how it named its metrics."""
        facts = {"seat_gap": MetricFacts(role=Subject.SEAT_GAP)}
        facts |= {f"win_{name}": MetricFacts(role=Subject.STRATEGY) for name in strategies}
        facts |= {f"edge_{name}": MetricFacts(role=Subject.STRATEGY_EDGE) for name in strategies}
        for event in self.game.events:
            facts[f"event_{event}" if f"event_{event}" in metrics else event] = MetricFacts(
                role=Subject.EVENT, event=event
            )
        return self.model_copy(update={"metrics": facts})


class Identity(_Part):
    """What a resume must match. It is kept apart from the manifest, so that a damaged one can be rebuilt.

    `files` has, for each of the user's programs in turn, a hash of each file that it read, by its path from the
    program. `places` has the same by a hash of the file's full path.
    """

    parts: dict[str, str]
    files: list[dict[str, str]] = []
    places: dict[str, str] = {}
