"""Draws a chart as a PNG."""

import io
import itertools
import textwrap
import warnings
from collections.abc import Iterable
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from reports.parts import Chart, Point
from reports.words import MINUS, amount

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


def _distinct(items: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(items))


def _scale(axis: Any, chart: Chart) -> None:
    factor, suffix = (1, "") if chart.unit == "number" else (100, "%" * (chart.unit == "rate"))
    axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(
        FuncFormatter(lambda x, _: f"{round(factor * x, 9) or 0:,.12g}{suffix}".replace("-", MINUS))
    )
    axis.set_label_text(_wrap(chart.axis, 44 if axis.axis_name == "x" else 32))
    axis.grid(True)


def _errors(points: list[Point]) -> np.ndarray:
    return np.array([[p.value - p.low for p in points], [p.high - p.value for p in points]]).clip(0)


def _series(chart: Chart) -> list[tuple[str, list[Point], dict[str, Any]]]:
    names = _distinct(point.series for point in chart.points)
    return [
        (name, [p for p in chart.points if p.series == name], {"color": colour, "marker": marker, "markersize": 5})
        for name, (colour, marker) in zip(names, itertools.cycle(STYLES))
    ]


def _legend(axes: Any, names: list[str]) -> float:
    if len(names) < 2:
        return 0
    columns = 3 if max(map(len, names)) <= 14 else 2
    labels = [_wrap(name, 26, 2) for name in names]
    axes.figure.legend(axes.containers, labels, loc="lower center", ncols=columns, frameon=False)
    return 0.1 + 0.22 * -(-len(names) // columns) * (1 + any("\n" in label for label in labels))


def _dots(axes: Any, chart: Chart) -> float:
    labels, series = _distinct(point.label for point in chart.points), _series(chart)
    for number, (_, points, style) in enumerate(series):
        rows = [labels.index(p.label) + (number - (len(series) - 1) / 2) * 0.7 / len(series) for p in points]
        axes.errorbar([p.value for p in points], rows, xerr=_errors(points), linestyle="", **style)
    if chart.band:
        axes.axvspan(*chart.band, color="#dfe9d8", zorder=0)
    if chart.reference is not None:
        axes.axvline(chart.reference, color="#444444", linestyle="--", linewidth=1, zorder=1)
    wrapped = [_wrap(label.replace(",", ", ") if len(label) > 24 else label, 24) for label in labels]
    axes.set_yticks(range(len(labels)), wrapped)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    _scale(axes.xaxis, chart)
    if len(series) == 1:
        for row, point in enumerate(chart.points):
            text = amount(point.value, chart.unit, point.high - point.low, chart.signed, bare=True)
            axes.text(1.02, row, text, transform=axes.get_yaxis_transform(), va="center")
    per_row = max(0.12 + 0.17 * max(label.count("\n") + 1 for label in wrapped), 0.1 + 0.11 * len(series))
    return 0.75 + max(0.6, per_row * len(labels))


def _ticks(axis: Any, labels: list[str], most: int) -> None:
    step = -(-len(labels) // most)
    axis.set_ticks(range(0, len(labels), step), [_wrap(label, 14, 2) for label in labels[::step]])


def _lines(axes: Any, chart: Chart) -> float:
    labels, series = _distinct(point.label for point in chart.points), _series(chart)
    numeric = all(label.lstrip("-").isdigit() for label in labels)
    for _, points, style in series:
        places = [int(p.label) if numeric else labels.index(p.label) for p in points]
        order = np.argsort(places)
        points, style = [points[n] for n in order], style | {"markersize": 5 if len(labels) < 30 else 2}
        values = [p.value for p in points]
        axes.errorbar(sorted(places), values, _errors(points), linestyle="-" * numeric, **style)
    if numeric:
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    else:
        _ticks(axes.xaxis, labels, 4)
    if chart.reference is not None:
        axes.axhline(chart.reference, color="#444444", linestyle="--", linewidth=1)
    axes.set_xlabel(chart.other_axis)
    _scale(axes.yaxis, chart)
    return 3.2


def _bars(axes: Any, chart: Chart) -> float:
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
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{round(x):,}".replace("-", MINUS)))
    axes.set_xlabel(chart.other_axis)
    _scale(axes.yaxis, chart)
    return 2.8


def _heat(axes: Any, chart: Chart) -> float:
    columns, rows = _distinct(p.label for p in chart.points), _distinct(p.series for p in chart.points)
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


_FORMS = {"dots": _dots, "lines": _lines, "bars": _bars, "heat": _heat}


def draw(chart: Chart, source: str) -> bytes:
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()  # whatever a user's matplotlibrc or notebook has set
        matplotlib.rcParams.update(_LOOK)
        warnings.filterwarnings("ignore", "Glyph .* missing")
        canvas = Figure(layout="constrained", dpi=DPI)
        axes = canvas.subplots()
        height = _FORMS[chart.form](axes, chart)
        key = _legend(axes, [name for name, *_ in _series(chart)]) if chart.form != "heat" else 0
        lines = " Lines are 95% intervals." * (chart.form in ("dots", "lines"))
        title, footer = _wrap(chart.title, 54, 4), f"{_wrap(f'{chart.sample}.{lines}', 88, 2)}\n{_wrap(source, 88, 1)}"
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
