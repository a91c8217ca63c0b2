"""What a report is made from and of: a stored run, and sections with findings, charts and tables."""

import functools
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pandas as pd

from experiments.stored.manifest import RANDOM_SKILL, LineupFacts, Manifest, Subject, Symptom
from experiments.stored.tables import BASELINE, MOST_UNFINISHED, UNFINISHED_METRIC, columns_of
from reports.stakes import Stake
from reports.words import count
from simulator.files.names import command_line

MOST_SERIES = 6
CARDS = " cards"  # what a finding is `about`, if that is no metric
T = TypeVar("T")


@dataclass(frozen=True)
class Run:
    manifest: Manifest
    tables: Mapping[str, pd.DataFrame]
    folder: str
    _kept: dict[Any, Any] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def of(cls, manifest: Manifest, tables: Mapping[str, pd.DataFrame], folder: str) -> "Run":
        run = cls(manifest, tables, folder)
        if manifest.metrics:
            return run
        metrics = {row.metric for row in run.rows("metrics", variant=BASELINE)}
        mixed = {lineup.label for lineup in manifest.lineups if lineup.mixed}
        rivals = {row.strategy for row in run.rows("strategies", variant=BASELINE) if row.lineup in mixed}
        return cls(manifest.with_subjects(metrics, rivals), tables, folder)

    def subject(self, metric: str) -> Subject | None:
        facts = self.manifest.metrics.get(metric)
        return facts.role if facts else None

    def kind(self, metric: str) -> str:
        """The kind of card that a metric is about, if any."""
        facts = self.manifest.metrics.get(metric)
        return facts.kind if facts else ""

    def role(self, metric: str) -> str:
        return self.manifest.metrics[metric].of_role

    def rows(self, table: str, **equal: Any) -> list[Any]:
        """The rows of a table with these values. A table that the run lacks has none, and an undeclared one raises."""
        if unknown := equal.keys() - columns_of(table).keys():
            raise KeyError(f"'{table}' has no columns {sorted(unknown)}")
        if table not in self.tables:
            return []
        if (index := (table, *equal)) not in self._kept:  # a sweep asks for the rows of each of hundreds of variants
            self._kept[index] = defaultdict(list)
            for row in self.tables[table].itertuples(index=False):
                self._kept[index][tuple(getattr(row, column) for column in equal)].append(row)
        return list(self._kept[index].get(tuple(equal.values()), ()))

    def kept(self, work_out: Callable[["Run"], T]) -> T:
        """Something that several parts of the report need."""
        if work_out not in self._kept:
            self._kept[work_out] = work_out(self)
        return self._kept[work_out]

    def compared(self, variant: str, metric: str) -> list[Any]:
        """A variant's comparisons in one metric, the leading line-up's first."""
        rows = self.rows("comparisons", variant=variant, metric=metric)
        return sorted(rows, key=lambda row: self.lineups.index(row.lineup))

    def first_metric(self, subject: Subject) -> str:
        """The name of the baseline's first metric on a subject, if it has one."""
        return next((name for name in self.manifest.metrics if self.subject(name) == subject and self.metric(name)), "")

    @property
    def mend(self) -> str:
        """The metric for whose sake the rules were varied, if any."""
        return str(self.manifest.config.get("mend") or "")

    @property
    def compares(self) -> bool:
        """Whether any variants are the run's question, and not a side dish to its studies."""
        asked = self.mend or self.manifest.command.startswith("pakli compare")
        return bool(asked or not self.manifest.config.get("studies"))

    @functools.cached_property
    def _outdone(self) -> set[str]:
        """The tables against which a challenger clearly did better than against another."""
        gains = self.rows("challenge")
        return {row.lineup for row in gains if row.low > min(other.high for other in gains)}

    @functools.cached_property
    def leading(self) -> LineupFacts:
        """The line-up that findings speak of: the strongest table that was played, unless a mixed one comes first."""
        first, played = self.manifest.lineups[0], {row.lineup for row in self.rows("seats", variant=BASELINE)}
        tables = [x for x in self.manifest.lineups if x.label in played - self._outdone]
        return first if first.mixed else max(tables, key=lambda lineup: lineup.skill, default=first)

    @property
    def lineups(self) -> list[str]:
        """The leading one first."""
        return list(dict.fromkeys(lineup.label for lineup in (self.leading, *self.manifest.lineups)))

    @property
    def weaker(self) -> list[str]:
        """The tables that are weaker than the leading one, the strongest first. None if a mixed line-up leads."""
        tables, own = sorted(self.manifest.lineups, key=lambda lineup: -lineup.skill), self.leading
        return [x.label for x in tables if x.skill and own.skill and (x.skill < own.skill or x.label in self._outdone)]

    def headline(self, table: str, **equal: Any) -> list[Any]:
        """The rows of the baseline under the leading line-up."""
        return self.rows(table, variant=BASELINE, lineup=self.lineups[0], **equal)

    def metric(self, name: str) -> Any:
        return next(iter(self.headline("metrics", metric=name)), None)

    @property
    def stake(self) -> Stake:
        return Stake(self.manifest.game.best_score, self.manifest.game.standing_unit)

    @property
    def against_game(self) -> bool:
        """Whether the baseline is a co-operative game or a solitaire."""
        return len(self.manifest.game.sides.get(BASELINE, ())) == 1

    @property
    def other_counts(self) -> list[str]:
        """Against the game itself, the variants that change only the number of players."""
        counts = [name for name, changes in self.manifest.variants.items() if changes.keys() == {"players"}]
        sides = self.manifest.game.sides
        return [
            name for name in counts if self.against_game and len(sides[name]) == 1 and sides[name] != sides[BASELINE]
        ]

    @functools.cached_property
    def holder(self) -> str:
        """What a strategy holds, and fairness is told by."""
        sides = self.manifest.game.sides.get(BASELINE, [])
        return "side" if self.rows("sides", variant=BASELINE) or any(len(seats) > 1 for seats in sides) else "seat"

    @functools.cached_property
    def main(self) -> str:
        """The metric that says most of who wins: the gap between seats or sides, or else the table's result."""
        names = (name for name in self.manifest.metrics if self.subject(name) in (Subject.SEAT_GAP, Subject.TABLE))
        return next((name for name in names if self.metric(name)), "")

    def strategies(self, **equal: Any) -> list[Any]:
        """Each one's result in a line-up."""
        return self.rows("strategy_scores" if self.stake.best else "strategies", **equal)

    @property
    def only_random(self) -> bool:
        return all(lineup.skill == RANDOM_SKILL for lineup in self.manifest.lineups)

    @property
    def no_results(self) -> bool:
        return not (self.stake.best or any(row.win_rate for row in self.headline("seats")))

    def grave(self, variant: str) -> list[Any]:
        """The symptoms that leave little meaning to a variant's figures under the leading line-up."""
        rows = self.rows("symptoms", variant=variant, lineup=self.lineups[0])
        return [row for row in rows if row.symptom not in (Symptom.NO_ENDING, Symptom.NO_DECISION)]

    def replay(self, row: Any) -> str:
        """The command that tells a row's deal."""
        flags = [] if row.variant == BASELINE else ["--variant", row.variant]
        flags += ["--lineup", row.lineup] if row.lineup != self.manifest.lineups[0].label else []
        flags += ["--rotation", row.rotation] if row.rotation else []
        return command_line("pakli", "replay", self.folder, "--deal", row.deal, *flags)

    def stalls(self, variant: str) -> bool:
        """So many of a variant's games are unfinished or drawn that its other figures flatter it."""
        if any(row.symptom == Symptom.DRAWN for row in self.grave(variant)):
            return True
        own = self.rows("endings", variant=variant, lineup=self.lineups[0], ending="unfinished")
        readings = self.rows("assumptions", variant=variant, metric=UNFINISHED_METRIC)
        return any(share >= MOST_UNFINISHED for share in [row.share for row in own] + [row.value for row in readings])

    def by_headline(self, title: str) -> str:
        """A chart's title, saying which line-up it speaks of if the chart shows several."""
        return title if len(self.lineups) == 1 else f"{title} ({self.lineups[0]} play)"

    def card(self, kind: str) -> str:
        """A card's name, with its name in the game's own language."""
        own = self.manifest.game.kinds.get(kind)
        return f"{kind} ({own})" if own and own != kind else kind


def sample(row: Any) -> str:
    return f"{count(row.games)}, played by {row.lineup}"


def samples(rows: Sequence[Any]) -> str:
    """The sample behind each point of a chart."""
    fewest, most = min(row.games for row in rows), max(row.games for row in rows)
    lineups = {row.lineup for row in rows}
    games = count(most) if fewest == most else f"{fewest:,} to {count(most)}"
    return f"{games}, played by {rows[0].lineup}" if len(lineups) == 1 else f"{games} for each line-up"


@dataclass(frozen=True)
class Finding:
    """`evidence` gives the figure's interval and sample. The heavier a finding, the higher it stands.

    The text of a verdict starts with its `lead`, and may go on in `parts`. Its `gloss` says what the variant is.
    A finding is `about` a metric, and a problem has a `mend` to test. Its `brief` form is for a full terminal.
    """

    text: str
    evidence: str
    link: str
    weight: float
    alarm: bool = False
    lead: str = ""
    parts: Sequence[str] = ()
    gloss: str = ""
    about: str = ""
    mend: str = ""
    brief: "Finding | None" = None


@dataclass(frozen=True)
class Point:
    label: str
    value: float
    low: float
    high: float
    series: str = ""

    @classmethod
    def of(cls, label: object, row: Any, column: str = "value", series: str = "") -> "Point":
        return cls(str(label), getattr(row, column), row.low, row.high, series)


@dataclass(frozen=True)
class Chart:
    """`form` is dots, lines, bars or heat. In a heat map a point's `series` is its row, and its label its column."""

    name: str
    title: str
    reading: str
    sample: str
    form: str
    points: Sequence[Point]
    unit: str
    axis: str
    other_axis: str = ""
    row_axis: str = ""
    reference: float | None = None
    band: tuple[float, float] | None = None
    signed: bool = False


def gain_chart(stake: Stake, name: str, title: str, reading: str, games: str, points: list[Point]) -> Chart:
    return Chart(
        name, title, reading, games, "dots", points, stake.gain_unit, stake.gain_axis, reference=0, signed=True
    )


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    folded: bool = True
    note: str = ""


@dataclass
class Section:
    name: str
    title: str
    findings: list[Finding] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # also for the terminal
    cautions: list[str] = field(default_factory=list)  # also for the terminal and summary.md
    paragraphs: list[str] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
