"""Draws a chart as a PNG, to paste where a page cannot go."""

import io
import itertools
import logging
import os
import textwrap
import warnings
from collections.abc import Iterator
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from reports.drawing.markup import Scale, across, spread, tint
from reports.parts import Chart, Point
from reports.words import capital, tick

WIDTH, DPI = 5.8, 150  # inches: narrow enough to be read on a phone
# The Okabe-Ito colours, which colour-blind readers can tell apart. Each also has a marker of its own.
STYLES = list(zip(["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#000000", "#E69F00"], "osD^vP", strict=True))
_DASHED = {"color": "#444444", "linestyle": "--", "linewidth": 1}
_LOOK: Any = {
    "text.parse_math": False,  # a title with two dollar signs is not a formula
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
}
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # it warns of a font that has no bold


def _wrap(text: str, width: int, lines: int = 3) -> str:
    return "\n".join(textwrap.wrap(text, width, max_lines=lines, placeholder="…"))


def _families(text: str) -> Iterator[str]:
    """The usual font, and any of the machine's that has letters which that lacks. Last Resort has only boxes."""
    lacking = set(map(ord, filter(str.isalpha, text)))
    for font in sorted(font_manager.fontManager.ttflist, key=lambda x: (x.name != "DejaVu Sans", x.name, x.fname)):
        is_real = lacking and not font.name.startswith("Last Resort") and os.path.exists(font.fname)
        if is_real and (found := lacking & font_manager.get_font(font.fname).get_charmap().keys()):
            lacking -= found
            yield font.name


def _scale(axis: Any, unit: str, label: str) -> None:
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda x, _: tick(x, unit))
    axis.set_label_text(_wrap(label, 44))
    axis.grid(True, color="#e6e6e6")


def _series(chart: Chart) -> Iterator[tuple[list[Point], float, np.ndarray, dict[str, Any]]]:
    """Each one's points, its place beside the others, its intervals and its look."""
    for number, (name, (colour, marker)) in enumerate(zip(chart.series, itertools.cycle(STYLES))):
        points = [point for point in chart.points if point.series == name]
        errors = np.array([(x.value - x.low, x.high - x.value) for x in points]).T.clip(0)
        yield points, (number + 0.5) / len(chart.series) - 0.5, errors, {"color": colour, "marker": marker, "ms": 4}


def _dots(axes: Any, chart: Chart) -> float:
    labels = chart.labels
    for points, aside, errors, look in _series(chart):
        rows = [labels.index(point.label) + 0.7 * aside for point in points]
        axes.errorbar([point.value for point in points], rows, xerr=errors, linestyle="", **look)
    if chart.band:
        scale = Scale.of(chart.points, chart.unit, *chart.band)
        axes.axvspan(*np.clip(chart.band, scale.low, scale.high), color="#dfe9d8", zorder=0)
    if chart.reference is not None or chart.signed:
        axes.axvline(chart.reference or 0, **_DASHED)
    axes.set_yticks(range(len(labels)), [_wrap(label, 24, 2) for label in labels])
    axes.set_ylim(len(labels) - 0.5, -0.5)
    _scale(axes.xaxis, chart.unit, chart.axis)
    return 0.9 + len(labels) * max(0.38, 0.12 * len(chart.series))


def _plot(axes: Any, chart: Chart) -> float:
    step, is_lines = across(chart)[1], chart.form == "lines"
    for points, aside, errors, look in _series(chart):
        places, values = np.array([float(x.label) for x in points]), [x.value for x in points]
        if is_lines:
            axes.errorbar(places, values, errors, **look)
        else:
            axes.bar(places + 0.9 * step * aside, values, 0.9 * step / len(chart.series), color=look["color"])
    if chart.reference is not None:
        (axes.axhline if is_lines else axes.axvline)(chart.reference, **_DASHED)
    _scale(axes.xaxis, "number", chart.other_axis)
    _scale(axes.yaxis, chart.unit, chart.axis)
    return 3


def _scatter(axes: Any, chart: Chart) -> float:
    x, _, placed = spread(chart)
    for series, (colour, marker) in zip(
        chart.series, [("#999999", "o"), STYLES[1], STYLES[0]][bool(chart.series[0]) :], strict=False
    ):
        points, places, heights = zip(*(own for own in placed if own[0].series == series), strict=True)
        errors = np.array([(own.value - own.low, own.high - own.value) for own in points]).T.clip(0)
        axes.errorbar(places, [own.value for own in points], errors, color=colour, marker=marker, ms=4, linestyle="")
        for point, at, height in zip(points if series else (), places, heights, strict=False):
            side = "right" if x.share(at) > 0.6 else "left"
            axes.text(at, height, f"  {_wrap(point.label, 24, 1)}  ", color=colour, size=8, ha=side, va="center")
    axes.plot(*zip(*chart.line, strict=True), **_DASHED)
    _scale(axes.xaxis, "number", chart.other_axis)
    _scale(axes.yaxis, chart.unit, chart.axis)
    return 3.6


def _heat(axes: Any, chart: Chart) -> float:
    rows, columns = chart.series, chart.columns
    depths = np.full((len(rows), len(columns)), np.nan)
    for point in chart.points:
        row, column = rows.index(point.series), columns.index(point.label)
        depths[row, column] = tint(chart, point)
        axes.text(column, row, chart.square(point), ha="center", va="center", size=min(9, 80 / len(columns)))
    axes.imshow(depths, cmap="RdBu", vmin=-2, vmax=2, aspect="auto")
    axes.set_xticks(range(len(columns)), [_wrap(x, 14, 1) for x in columns], rotation=90 * (len("".join(columns)) > 30))
    axes.set_yticks(range(len(rows)), [_wrap(x, 14, 1) for x in rows])
    axes.set(xlabel=chart.other_axis, ylabel=chart.row_axis, title=_wrap(chart.axis, 44))
    return 1.8 + 0.25 * min(len(rows), 60)


def draw(chart: Chart, title: str, source: str) -> bytes:
    notes = [chart.sample, *(["Lines are 95% intervals"] if chart.form in ("bars", "lines", "scatter") else [])]
    notes += [f"{'Green' if chart.band else 'Dashed'}: {chart.key}"] if chart.key else []
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()  # whatever a user's matplotlibrc or notebook has set
        matplotlib.rcParams.update(_LOOK | {"font.family": list(_families(f"{chart}{title}{source}"))})
        warnings.filterwarnings("ignore", "Glyph .* missing")
        canvas = Figure(layout="constrained", dpi=DPI)
        axes, has_key = canvas.subplots(), chart.form != "heat" and len(chart.series) > 1
        height = {"bars": _dots, "heat": _heat, "scatter": _scatter}.get(chart.form, _plot)(axes, chart)
        if has_key:
            names = [_wrap(name or "others", 18, 2) for name in chart.series]
            axes.legend(axes.containers, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=8)
        canvas.suptitle(_wrap(capital(title), 54, 4), x=0.015, ha="left", size=12, weight="bold")
        footer = f"{_wrap('. '.join(notes) + '.', 88, 2)}\n{_wrap(source, 88, 1)}"
        canvas.supxlabel(footer, x=0.015, ha="left", size=8, color="#555555")
        canvas.set_size_inches(WIDTH, height + 1.2)
        canvas.savefig(image := io.BytesIO(), format="png", metadata={"Software": None})
    return image.getvalue()
