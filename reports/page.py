"""The files of a report: one self-contained HTML page, its figures, and a summary in Markdown."""

import base64
import os
import re
from collections.abc import Sequence
from pathlib import Path

from experiments.stored.folder import CHANGES, FIGURES, PAGE, SUMMARY
from reports.answers.scorecard import Scorecard
from reports.answers.terms import Glossary
from reports.contents import Contents
from reports.parts import Chart, Table
from reports.printing import TEMPLATES, changes_page
from reports.words import figure
from simulator.files.disk import write_atomically
from simulator.files.names import command_line


def _anchor(name: str) -> str:
    """A chart's name may hold a user's text. This keeps it distinct, and safe in a link and as a file name."""
    return re.sub(r"[^a-z0-9_-]", lambda match: f"{ord(match[0]):x}", name)[:120]


def _rules(contents: Contents) -> list[Table]:
    manifest = contents.run.manifest
    rules = [
        (
            rule.rule,
            rule.value + f" (default {rule.default})" * (rule.value != rule.default),
            rule.source,
            rule.meaning or "",
        )
        for rule in manifest.game.rules
    ]
    rules += [(key, value, "house", "") for key, value in manifest.game.edits.items()]
    note = "Printed: the rule text says so. Assumed: the text leaves it open. House: an option for designers."
    changes = [
        (name, ", ".join(f"{k} = {v}" for k, v in own.items())) for name, own in manifest.variants.items() if own
    ]
    tables = [Table("The baseline rules", ["Rule", "Value", "Source", "Meaning"], rules, note=note)]
    return tables + [Table("What each variant changes", ["Variant", "Changes"], changes)] * bool(changes)


def _text(words: str) -> str:
    return re.sub(r"([\\`*_\[\]<>&$#|~])", r"\\\1", " ".join(words.split()))


def _scorecard(card: Scorecard) -> list[str]:
    rows = [["Variant", *(f"{aspect.title}: {aspect.measure}" for aspect in card.aspects)]]
    for name, cells in card.rows.items():
        rows.append([name, *(f"{x.value} {f'({x.interval})' * bool(x.interval)} {x.mark}" for x in cells)])
    head, *body = (f"| {' | '.join(map(_text, row))} |" for row in rows)
    return ["", head, "| --- " * len(rows[0]) + "|", *body, "", _text(card.note)]


def markdown(contents: Contents) -> str:
    explained = Glossary(contents.run)
    lines = [f"**{_text(contents.title)}**", "", f"{_text(contents.subtitle)}. {contents.warning}".strip(), ""]
    for number, own in enumerate(contents.findings, 1):
        small = f"{own.evidence} {explained(own.text, own.evidence)}"
        lines.append(f"{number}. {_text(own.text)} *{_text(small)}* {_text(own.mend)}".rstrip())
    if card := contents.scorecard:
        lines += _scorecard(card)
        lines[-1] += f" {_text(explained(card.note, *(aspect.measure for aspect in card.aspects)))}".rstrip()
    for note in [*contents.cautions, *contents.run.manifest.notes]:
        lines += ["", f"Note: {_text(note)}"]
    command = " ".join(contents.run.manifest.command.splitlines())
    return "\n".join([*lines, "", "Simulated with Pakli:", "", f"    {command}", ""])


def _in_words(chart: Chart) -> str:
    """A chart for those who cannot see it."""
    shown = [] if chart.form == "bars" else chart.points[:16]
    names = [(p.series, p.label) if chart.form == "heat" else (p.label, p.series) for p in shown]
    values = [
        f"{', '.join(filter(None, name))}: {figure(point, chart.unit, signed=chart.signed)}"
        for name, point in zip(names, shown, strict=True)
    ]
    rest = "; the rest is in the tables" if len(chart.points) > len(shown) else ""
    return f"{chart.title}. {chart.axis}{': ' if values else ''}{'; '.join(values)}{rest}."


def _pictures(contents: Contents, charts: Sequence[Chart]) -> dict[str, bytes]:
    """matplotlib refuses to load if MPLBACKEND names a backend that it lacks, and Pakli uses none."""
    backend = os.environ.pop("MPLBACKEND", None)
    try:
        from reports.charts import draw
    finally:
        if backend is not None:
            os.environ["MPLBACKEND"] = backend
    return {chart.name: draw(chart, contents.title) for chart in charts}


def write_report(contents: Contents, folder: Path, with_charts: bool = True) -> Path:
    """Each file is replaced whole or not at all. Without charts, which take a while, their figures stand as text."""
    charts = [chart for section in contents.sections for chart in section.charts]
    pictures = _pictures(contents, charts) if with_charts else {}
    TEMPLATES.filters |= {"anchor": _anchor, "in_words": _in_words}
    html = TEMPLATES.get_template("page.html").render(
        contents=contents,
        manifest=contents.run.manifest,
        images={name: base64.b64encode(png).decode() for name, png in pictures.items()},
        draw_command="" if with_charts else command_line("pakli", "report", contents.run.folder),
        rules=_rules(contents),
        explained=Glossary(contents.run),
    )
    for name, png in pictures.items():
        write_atomically(folder / FIGURES / f"{_anchor(name)}.png", png)
    if contents.run.rows("changes"):
        write_atomically(folder / CHANGES, changes_page(contents.run, contents.title))
    write_atomically(folder / SUMMARY, markdown(contents).encode(errors="replace"))
    write_atomically(folder / PAGE, html.encode(errors="replace"))
    return folder / PAGE
