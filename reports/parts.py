"""What a report is made of. These are plain values, which know nothing of a run or its folder."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple

from reports.stakes import Stake
from reports.words import amount, as_fine, span

CARDS = " cards"  # what a finding is `about`, if that is no metric
ROUGH = 0.1  # the width of an interval past which a heat map, which cannot draw it, marks the figure
BEFORE = "now"  # the series that another is set against
WORTH_TELLING, ASKED_FOR = 30, 170  # the least weight of a finding that is not folded away, and of an answer


@dataclass(frozen=True)
class Point:
    label: str
    value: float
    low: float
    high: float
    series: str = ""
    across: float = 0  # in a scatter

    @classmethod
    def of(cls, label: object, row: Any, column: str = "value", series: str = "") -> "Point":
        return cls(str(label), getattr(row, column), row.low, row.high, series)

    def text(self, unit: str, signed: bool = False, is_fine: bool = False) -> str:
        if is_fine and self.high > self.low:
            return as_fine(self.value, self.low, self.high, unit, signed, bare=True)
        return amount(self.value, unit, self.high - self.low, signed, bare=True)

    def interval(self, unit: str, signed: bool = False) -> str:
        return span(self.low, self.high, unit, signed)


@dataclass(frozen=True)
class Chart:
    """`form` is bars, lines, histogram, heat or scatter. In a heat map a point's `series` is its row, and its label its
    column. A scatter names the points that have a `series`, and has a dashed `line` between two places.

    A dashed line is drawn at `reference` and a tint over `band`. `key` says what either means.
    """

    name: str
    points: Sequence[Point]
    unit: str
    axis: str
    sample: str
    _: KW_ONLY
    form: str = "bars"
    other_axis: str = ""
    row_axis: str = ""
    reference: float | None = None
    band: tuple[float, float] | None = None
    line: Sequence[tuple[float, float]] = ()
    key: str = ""
    signed: bool = False
    whole: bool = False  # whether rates are drawn out of 100%

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(point.label for point in self.points))

    @property
    def told(self) -> list[Point]:
        """The points to list where there is no picture."""
        return [point for point in self.points if point.series or self.form != "scatter"]

    def square(self, point: Point) -> str:
        return ("~" if self.unit == "rate" and point.high - point.low > ROUGH else "") + point.text(self.unit)

    @property
    def columns(self) -> list[str]:
        return self.series if set(self.labels) == set(self.series) else self.labels

    @property
    def leading(self) -> str:
        return next((series for series in self.series if series != BEFORE), BEFORE)

    @property
    def series(self) -> list[str]:
        return list(dict.fromkeys(point.series for point in self.points))


def result_chart(stake: Stake, name: str, points: Sequence[Point], games: str, fair: float | None = None) -> Chart:
    key = "the average" if stake.best else "a fair share"
    return Chart(name, points, stake.unit, stake.axis, games, reference=fair, key="" if fair is None else key)


def gain_chart(stake: Stake, name: str, points: Sequence[Point], games: str, of: str = "") -> Chart:
    return Chart(name, points, stake.gain_unit, f"{stake.gain_axis} {of}".strip(), games, signed=True)


class Deal(NamedTuple):
    variant: str
    lineup: str
    number: int
    rotation: int


@dataclass(frozen=True)
class NextStep:
    """`text` has its command line. It may try `changes`, which `name` has in words and `parts` one by one, look for a
    mend of a `metric`, or tell a `deal`."""

    text: str = ""
    _: KW_ONLY
    changes: Mapping[str, str] = field(default_factory=dict, hash=False)
    name: str = ""
    parts: Mapping[str, str] = field(default_factory=dict, hash=False)
    metric: str = ""
    deal: Deal | None = None

    def __bool__(self) -> bool:
        return bool(self.text)


NO_STEP = NextStep()


@dataclass(frozen=True)
class Finding:
    """A sentence with no full stop, and its chart. The heavier it is, the higher it stands.

    The first of its `notes` stands with it. The others are a click away, with the `evidence` for any figure that the
    chart lacks. One that is `about` a metric may rest on a guess, and if it is a problem it gets a `step` to take.
    """

    text: str
    chart: Chart | None = None
    weight: float = 0
    _: KW_ONLY
    notes: Sequence[str] = ()
    evidence: str = ""
    about: str = ""
    is_problem: bool = False
    alarm: bool = False
    step: NextStep = NO_STEP


@dataclass(frozen=True)
class Column:
    """A dashed line is drawn at `reference`."""

    title: str
    measure: str
    unit: str
    signed: bool = False
    reference: float | None = None


@dataclass(frozen=True)
class ScorecardCell:
    """`mark` is one of MARKS, "changed" for neither better nor worse, or empty. `flips` is for other line-ups."""

    point: Point | None = None
    mark: str = ""
    note: str = ""
    flips: bool = False


MARKS = {"better": "✓", "worse": "✗", "unsure": "?"}


@dataclass(frozen=True)
class Row:
    name: str
    cells: Sequence[ScorecardCell]
    tag: str = ""
    note: str = ""
    is_named: bool = False  # in the answer


@dataclass(frozen=True)
class Scorecard:
    """A table with a bar in each cell: variants against aspects, or cards against measures."""

    columns: Sequence[Column]
    rows: Sequence[Row]
    note: str = ""

    def points(self, column: int) -> list[Point]:
        return [point for row in self.rows if (point := row.cells[column].point)]


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""


@dataclass
class Section:
    """`opening` has the pictures for the first screen, should the answer be among its findings. `health` is its part in
    the picture of the game as it stands. All that is no finding worth telling is folded away."""

    name: str
    title: str
    findings: list[Finding] = field(default_factory=list)
    opening: list[Finding] = field(default_factory=list)
    health: Finding | None = None
    paragraphs: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)


def both_ends(rows: list[Any], most: int) -> list[Any]:
    """The first and the last of ranked rows, if a chart has no room for all."""
    return rows if len(rows) <= most else rows[: most // 2] + rows[-most // 2 :]
