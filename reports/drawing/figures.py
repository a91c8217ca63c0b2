"""Draws a chart as a PNG, to paste where a page cannot go."""

import io
import itertools
import textwrap
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from reports.drawing.markup import Scale
from reports.parts import Chart, Point
from reports.words import amount, capital, tick

WIDTH = 5.8  # inches: narrow enough to be read on a phone
DPI = 150
# The Okabe-Ito colours, which colour-blind readers can tell apart. Each also has a marker of its own.
STYLES = list(zip(["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#000000", "#E69F00"], "osD^vP", strict=True))
_LOOK: Any = {
    "text.parse_math": False,  # a title with two dollar signs is not a formula
    "font.size": 10.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#777777",
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
}


def _wrap(text: str, width: int, lines: int = 3) -> str:
    return "\n".join(textwrap.wrap(text, width, max_lines=lines, placeholder="…"))


def _families(text: str) -> list[str]:
    """The usual font, and any of the machine's that has letters which that lacks."""
    families, lacking = [], set(map(ord, filter(str.isalpha, text)))
    for font in sorted(font_manager.fontManager.ttflist, key=lambda x: (x.name != "DejaVu Sans", x.name, x.fname)):
        if lacking and not font.name.startswith("Last Resort"):  # which has a box for every letter
            found = lacking & font_manager.get_font(font.fname).get_charmap().keys()
            families += [font.name] if found else []
            lacking -= found
    return families


def _scale(axis: Any, chart: Chart) -> None:
    axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda x, _: tick(x, chart.unit)))
    axis.set_label_text(_wrap(chart.axis, 44 if axis.axis_name == "x" else 32))
    axis.grid(True)


def _errors(points: list[Point]) -> np.ndarray:
    return np.array([[p.value - p.low for p in points], [p.high - p.value for p in points]]).clip(0)


def _series(chart: Chart) -> list[tuple[str, list[Point], dict[str, Any]]]:
    return [
        (name, [p for p in chart.points if p.series == name], {"color": colour, "marker": marker, "markersize": 5})
        for name, (colour, marker) in zip(chart.series, itertools.cycle(STYLES))
    ]


def _legend(axes: Any, names: list[str]) -> float:
    if len(names) < 2:
        return 0
    columns = 3 if max(map(len, names)) <= 14 else 2
    labels = [_wrap(name, 26, 2) for name in names]
    axes.figure.legend(axes.containers, labels, loc="lower center", ncols=columns, frameon=False)
    return 0.1 + 0.22 * -(-len(names) // columns) * (1 + any("\n" in label for label in labels))


def _dots(axes: Any, chart: Chart) -> float:
    labels, series = chart.labels, _series(chart)
    for number, (_, points, style) in enumerate(series):
        rows = [labels.index(p.label) + (number - (len(series) - 1) / 2) * 0.7 / len(series) for p in points]
        axes.errorbar([p.value for p in points], rows, xerr=_errors(points), linestyle="", **style)
    if chart.band:
        scale = Scale.of(chart.points, chart.unit, *chart.band)
        axes.axvspan(*np.clip(chart.band, scale.low, scale.high), color="#dfe9d8", zorder=0)
    if chart.reference is not None or chart.signed:
        axes.axvline(chart.reference or 0, color="#444444", linestyle="--", linewidth=1, zorder=1)
    wrapped = [_wrap(label, 24) for label in labels]
    axes.set_yticks(range(len(labels)), wrapped)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    _scale(axes.xaxis, chart)
    if len(series) == 1:
        for row, point in enumerate(chart.points):
            axes.text(
                1.02, row, point.text(chart.unit, chart.signed), transform=axes.get_yaxis_transform(), va="center"
            )
    per_row = max(0.12 + 0.17 * max(label.count("\n") + 1 for label in wrapped), 0.1 + 0.11 * len(series))
    return 0.75 + max(0.6, per_row * len(labels))


def _ticks(axis: Any, labels: list[str], most: int) -> None:
    step = -(-len(labels) // most)
    axis.set_ticks(range(0, len(labels), step), [_wrap(label, 14, 2) for label in labels[::step]])


def _lines(axes: Any, chart: Chart) -> float:
    for _, points, style in _series(chart):
        axes.errorbar([int(p.label) for p in points], [p.value for p in points], _errors(points), **style)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    if chart.reference is not None:
        axes.axhline(chart.reference, color="#444444", linestyle="--", linewidth=1)
    axes.set_xlabel(chart.other_axis)
    _scale(axes.yaxis, chart)
    return 3.2


def _histogram(axes: Any, chart: Chart) -> float:
    places, series = sorted({float(point.label) for point in chart.points}), _series(chart)
    width = min(np.diff(places), default=1)
    for number, (_, points, style) in enumerate(series):
        own = 0.9 * width / len(series)
        middles = [float(point.label) + (number - (len(series) - 1) / 2) * own for point in points]
        axes.bar(middles, [point.value for point in points], own, color=style["color"])
    if chart.reference is not None:
        axes.axvline(chart.reference, color="#444444", linestyle="--", linewidth=1)
    axes.set_xlim(max(-width / 2 if places[0] >= 0 else -np.inf, places[0] - 2 * width), places[-1] + 2 * width)
    axes.xaxis.set_major_locator(MaxNLocator(6 if max(map(abs, places)) < 1e5 else 3, integer=True))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: tick(x, "number")))
    axes.set_xlabel(chart.other_axis)
    _scale(axes.yaxis, chart)
    return 2.8


def _heat(axes: Any, chart: Chart) -> float:
    columns, rows = chart.labels, chart.series
    if set(columns) == set(rows):
        columns = rows
    grid = np.full((len(rows), len(columns)), np.nan)
    for point in chart.points:
        grid[rows.index(point.series), columns.index(point.label)] = point.value
    low, high = np.nanmin(grid), np.nanmax(grid)
    if chart.reference is None:
        colours, scale = "cividis", matplotlib.colors.Normalize(low, max(high, low + 1e-3))
    else:
        middle = chart.reference
        colours, scale = "PuOr", matplotlib.colors.TwoSlopeNorm(middle, min(low, middle - 0.1), max(high, middle + 0.1))
    image = axes.imshow(grid, cmap=colours, norm=scale, aspect="auto")
    _ticks(axes.xaxis, columns, 12)
    _ticks(axes.yaxis, rows, 14)
    if sum(map(len, columns[:12])) > 30:
        axes.tick_params(axis="x", rotation=90)
    axes.set_xlabel(chart.other_axis)
    axes.set_ylabel(chart.row_axis)
    if len(columns) <= 10 and len(rows) <= 14:
        for point in chart.points:
            dark = np.dot(image.cmap(scale(point.value))[:3], (0.3, 0.59, 0.11)) < 0.5
            text = amount(point.value, chart.unit, max(point.high - point.low, 0.1 * (len(columns) > 6)), bare=True)
            text = "~" * (chart.unit == "rate" and point.high - point.low > 0.1) + text
            place = columns.index(point.label), rows.index(point.series)
            axes.text(*place, text, ha="center", va="center", fontsize=9, color="white" if dark else "black")
    else:
        _scale(axes.figure.colorbar(image).ax.yaxis, chart)
    return 1.6 + max(1.2, 0.32 * min(len(rows), 12))


_FORMS = {"bars": _dots, "lines": _lines, "histogram": _histogram, "heat": _heat}


def draw(chart: Chart, title: str, source: str) -> bytes:
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()  # whatever a user's matplotlibrc or notebook has set
        matplotlib.rcParams.update(_LOOK | {"font.family": _families(f"{chart}{title}{source}")})
        warnings.filterwarnings("ignore", "Glyph .* missing")
        canvas = Figure(layout="constrained", dpi=DPI)
        axes = canvas.subplots()
        height = _FORMS[chart.form](axes, chart)
        key = _legend(axes, chart.series) if chart.form != "heat" else 0
        notes = [chart.sample, *(["Lines are 95% intervals"] if chart.form in ("bars", "lines") else [])]
        notes += [f"{'Green' if chart.band else 'Dashed'}: {chart.key}"] if chart.key else []
        title, footer = _wrap(capital(title), 54, 4), f"{_wrap('. '.join(notes) + '.', 88, 2)}\n{_wrap(source, 88, 1)}"
        top, bottom = 0.2 + 0.21 * len(title.splitlines()), 0.06 + 0.15 * len(footer.splitlines())
        height += top + key + bottom
        canvas.set_size_inches(WIDTH, height)
        canvas.text(0.015, 1 - 0.08 / height, title, va="top", fontsize=12, fontweight="bold")
        canvas.text(0.015, 0.05 / height, footer, va="bottom", fontsize=8, color="#555555")
        layout: Any = canvas.get_layout_engine()
        layout.set(rect=(0.005, (bottom + key) / height, 0.98, 1 - (top + key + bottom) / height))
        for legend in canvas.legends:
            legend.set_bbox_to_anchor((0, bottom / height, 1, 1))
        image = io.BytesIO()
        canvas.savefig(image, format="png", metadata={"Software": None})
    return image.getvalue()
