"""A run in a few lines: for a terminal or a pipe, for a forum, and for a notebook."""

import html
import io
import re

from rich.bar import Bar
from rich.console import Console, Group, RenderableType
from rich.table import Table as Grid
from rich.text import Text

from reports.answers.verdicts import HELPS, HURTS, TRADE_OFF
from reports.contents import Contents
from reports.drawing import markup
from reports.parts import MARKS, Chart, Column, Finding, Point, Scorecard, ScorecardCell
from reports.terminal import printable
from reports.words import MINUS, at_most, count

NOTEBOOK_ROWS, PIPE_WIDTH = 40, 132
_PLAIN = str.maketrans({MINUS: "-", "“": '"', "”": '"', "✓": "*", "✗": "!", "†": "~", "±": "+/-"})
_COLOURS = {"better": "green", "worse": "red"}


def _marked(cell: ScorecardCell) -> str:
    return MARKS.get(cell.mark, "") + ("†" if cell.flips else "")


class _Renderer:
    """Off a terminal, or on one that lacks the signs, there are no bars and only plain signs."""

    def __init__(self, console: Console) -> None:
        self.console, self.is_plain = console, not console.is_terminal or console.options.ascii_only

    def text(self, words: str, style: str = "") -> Text:
        return Text(printable(words.translate(_PLAIN) if self.is_plain else words), style)

    def say(self, words: str, style: str = "") -> None:
        if words:
            self.console.print(self.text(words, style), soft_wrap=not self.console.is_terminal)

    def bar(self, point: Point, scale: markup.Scale, colour: str) -> list[RenderableType]:
        ends = sorted(map(scale.share, (0, point.value)))
        return [] if self.is_plain else [Bar(1, ends[0], ends[1], color=colour)]

    def cell(self, cell: ScorecardCell, column: Column, scale: markup.Scale) -> RenderableType:
        if not cell.point:
            return ""
        colour, words = _COLOURS.get(cell.mark), cell.point.text(column.unit) + _marked(cell)
        bar = self.bar(cell.point, scale, colour or "bright_black")
        notes = [self.text(cell.note, "dim")] if cell.note else []
        return Group(self.text(words, f"bold {colour}" if colour else ""), *bar, *notes)

    def scorecard(self, card: Scorecard, shown: int) -> None:
        grid, rows = Grid(box=None, pad_edge=False, padding=(0, 1, 0, 0), expand=not self.is_plain), card.rows[:shown]
        grid.add_column(ratio=2, overflow="fold", max_width=40)
        scales, margins = [], []
        for number, column in enumerate(card.columns):
            measure = column.measure.replace(" in 100", "/100")
            heading = Text.assemble(self.text(column.title), "\n", self.text(measure, "not bold dim"))
            grid.add_column(heading, ratio=1, overflow="fold", vertical="top")
            points = [point for row in rows if (point := row.cells[number].point)]
            scales.append(markup.Scale.of(points, column.unit, 0))
            margins.append(at_most(max(max(x.high - x.value, x.value - x.low) for x in points), column.unit, True))
        for row in rows:
            tag = f" ({row.tag})" if row.tag not in ("", HELPS, HURTS, TRADE_OFF) else ""  # the marks say those
            name = Text.assemble(self.text(row.name, "bold"), self.text(tag, "dim"))
            grid.add_row(name, *map(self.cell, row.cells, card.columns, scales))
        grid.add_row(self.text("95% interval"), *(self.text(f"±{margin}") for margin in margins), style="dim")
        self.console.print(grid)

    def tile(self, tile: Finding) -> None:
        if not ((chart := tile.chart) and chart.told):
            return self.say(tile.text, "bold")
        self.console.print(self.text(tile.text, "bold"), self.text(chart.axis, "dim"), sep=". ")
        grid, scale = Grid.grid(padding=(0, 2)), markup.Scale.of(chart.points, chart.unit, 0, float(chart.whole))
        widest = max(len(_label(chart, point)) + 2 for point in chart.told)
        for width in (min(max(28, widest), 42), 7, 22, *([] if self.is_plain else [16])):
            grid.add_column(width=width, overflow="fold")
        for point in chart.told:
            figures = self.text(point.text(chart.unit, chart.signed)), self.text(point.interval(chart.unit), "dim")
            grid.add_row(self.text(f"  {_label(chart, point)}"), *figures, *self.bar(point, scale, "blue"))
        self.console.print(grid)


def _label(chart: Chart, point: Point) -> str:
    return f"{point.label}, {point.series}" if chart.series[1:] else point.label


def _show(contents: Contents, console: Console) -> None:
    renderer, answer, card = _Renderer(console), contents.answer, contents.scorecard
    renderer.say(contents.byline, "dim")
    renderer.say(
        f"WARNING: {answer.text}." if answer.alarm else f"{answer.text}.", "bold red" if answer.alarm else "bold"
    )
    renderer.say("".join(answer.notes[:1]))
    for tile in contents.opening:
        console.print()
        renderer.tile(tile)
    if card:
        console.print()
        renderer.scorecard(card, contents.rows_shown)
        legend = [f"{MARKS.get(mark, mark)}{words}" for mark, words in contents.legend]
        left = len(card.rows[contents.rows_shown :])
        renderer.say("  ".join([*legend, *([f"The report has {count(left, 'more change')}."] if left else [])]), "dim")
    console.print()
    for caution in contents.cautions:
        renderer.say(caution, "yellow")
    renderer.say(answer.step.text if answer.alarm or not card else "")


def plain(contents: Contents) -> str:
    file = io.StringIO()
    _show(contents, Console(file=file, width=PIPE_WIDTH, force_terminal=False, force_jupyter=False, color_system=None))
    return "\n".join(line.rstrip() for line in file.getvalue().strip().splitlines())


def show(contents: Contents) -> None:
    if (console := Console()).is_terminal:
        _show(contents, console)
    else:
        print(plain(contents))


def _escaped(words: str) -> str:
    return re.sub(r"([\\`*_\[\]<>&$#|~])", r"\\\1", " ".join(words.split()))


def _in_words(chart: Chart | None) -> str:
    if not chart or chart.form not in ("bars", "scatter"):
        return ""
    told = [f"{_label(chart, x)} {x.text(chart.unit, chart.signed)} ({x.interval(chart.unit)}); " for x in chart.told]
    return f"{chart.axis}: {''.join(told)}{chart.sample}."


def _item(finding: Finding) -> str:
    chart = finding.chart
    evidence = _escaped(f"{_in_words(chart)} {finding.evidence}".strip() or (chart.sample if chart else ""))
    words = _escaped(" ".join([f"{finding.text}.", *finding.notes]))
    return " ".join(filter(None, [words, evidence and f"*{evidence}*", _escaped(finding.step.text)]))


def markdown(contents: Contents) -> str:
    lines = [f"**{_escaped(contents.title)}**", "", _item(contents.answer), ""]
    if card := contents.scorecard:
        rows = [["", *(f"{column.title}, {column.measure}".strip(", ") for column in card.columns)]]
        for row in card.rows:
            cells = [
                f"{x.point.text(own.unit)}{_marked(x)} ({x.point.interval(own.unit)}) {x.note}" if x.point else ""
                for x, own in zip(row.cells, card.columns, strict=True)
            ]
            rows.append([f"{row.name}: {row.tag}" if row.tag else row.name, *cells])
        head, *body = (f"| {' | '.join(map(_escaped, row))} |" for row in rows)
        legend = "".join(f"{MARKS.get(mark, mark)} {words}. " for mark, words in contents.legend)
        lines += [head, "| --- " * len(rows[0]) + "|", *body, "", _escaped(legend + card.note), ""]
    findings = [finding for finding in contents.findings if finding is not contents.answer]
    lines += [f"- {_item(finding)}" for finding in (*contents.opening, *contents.health, *findings)]
    for note in dict.fromkeys([*contents.cautions, *contents.run.manifest.notes]):
        lines += ["", f"Note: {_escaped(note)}"]
    command = " ".join(contents.run.manifest.command.splitlines())
    return "\n".join([*lines, "", "Brackets give 95% intervals. Simulated with Pakli:", "", f"    {command}", ""])


def notebook(contents: Contents) -> str:
    parts = [f"<pre>{html.escape(plain(contents))}</pre>"]
    for name, frame in contents.run.tables.items():
        shown = " open" * (name in ("seats", "comparisons", "tuning", "training"))
        table = frame.to_html(index=False, max_rows=NOTEBOOK_ROWS, na_rep="")
        parts.append(
            f"<details{shown}><summary>{html.escape(name)} ({count(len(frame), 'row')})</summary>{table}</details>"
        )
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
