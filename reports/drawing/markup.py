"""The templates, and what they need to place a figure. Any page can use pictures.html with pictures.css."""

import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2

from reports.parts import MARKS, Chart, Point
from reports.words import tick

NAME_WIDTH, NAME_HEIGHT = 0.45, 0.06  # about, as shares of a scatter
LEAST_SHARE = 0.05  # that a scale spans, so that mere noise never fills a bar


@dataclass(frozen=True)
class Scale:
    low: float
    high: float

    @classmethod
    def of(cls, points: Sequence[Point], unit: str, *marks: float | None) -> "Scale":
        """It has room for the marks, and for every interval that would not squash the figures."""
        values = [point.value for point in points] + [x for x in marks if x is not None and math.isfinite(x)]
        reach = max(LEAST_SHARE if unit != "number" else 0, 2 * max(map(abs, values), default=0)) or 1
        values += [min(max(end, -reach), reach) for point in points for end in (point.low, point.high)]
        low, high = min(values, default=0), max(values, default=0)
        high += 0.2 * (high - low) * (math.inf in marks)  # to show that a band goes on
        return cls(low, max(high, low + (LEAST_SHARE if unit != "number" else 0 if high > low else 1)))

    def share(self, value: float) -> float:
        return min(1, max(0, (value - self.low) / (self.high - self.low)))

    def at(self, value: float, down: bool = False) -> str:
        return f"{100 * (1 - self.share(value) if down else self.share(value)):.1f}%"

    def between(self, one: float, other: float) -> str:
        return f"{100 * abs(self.share(one) - self.share(other)):.1f}%"

    def ticks(self, least_step: float = 0) -> list[float]:
        power = 10 ** math.floor(math.log10((self.high - self.low) / 5))
        step = max(least_step, next(n * power for n in (1, 2, 5, 10) if self.high - self.low <= 5 * n * power))
        return [n * step for n in range(math.ceil(self.low / step), math.floor(self.high / step + 1e-9) + 1)]


def across(chart: Chart) -> tuple[Scale, float]:
    """The scale of a chart whose labels are numbers, and the least step between them."""
    places = sorted(map(float, chart.labels))
    step = min((after - before for before, after in itertools.pairwise(places)), default=1)
    return Scale(places[0] - step / 2, places[-1] + step / 2), step


def spread(chart: Chart) -> tuple[Scale, Scale, list[tuple[Point, float, float]]]:
    """A scatter's two scales, and for each point its place across and the height of its name.

    Points at one place stand a little apart, and a name moves up until it is clear of the others.
    """
    places = sorted({point.across for point in chart.points})
    step = min(after - before for before, after in itertools.pairwise(places))
    x, y = Scale(places[0] - step / 2, places[-1] + step / 2), Scale.of(chart.points, chart.unit, 0)
    placed: list[tuple[Point, float, float]] = []
    for point in sorted(chart.points, key=lambda point: point.value):
        alike = [own for own in chart.points if own.across == point.across]
        at, height = point.across + 0.5 * step * ((alike.index(point) + 0.5) / len(alike) - 0.5), point.value
        near = [up for own, other, up in placed if own.series and abs(x.share(other) - x.share(at)) < NAME_WIDTH]
        placed.append((point, at, max([height, *(up + NAME_HEIGHT * (y.high - y.low) for up in near)])))
    return x, y, placed


def tint(chart: Chart, point: Point) -> float:
    """A square's depth of colour, from -1 to 1."""
    values = [own.value for own in chart.points]
    middle = min(values) if chart.reference is None else chart.reference
    widest = max(0 if chart.unit == "number" else LEAST_SHARE, max(values) - middle, middle - min(values))
    return round((point.value - middle) / (widest or 1), 2)


def anchor(name: str) -> str:
    """A chart's name may hold a user's text. This keeps it distinct, and safe in a link and as a file name."""
    return re.sub(r"[^a-z0-9_-]", lambda match: f"{ord(match[0]):x}", name)[:120]


TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=jinja2.StrictUndefined,
    trim_blocks=True, lstrip_blocks=True,
)  # fmt: skip
TEMPLATES.globals |= {"Scale": Scale, "across": across, "spread": spread, "tint": tint, "tick": tick, "MARKS": MARKS}
