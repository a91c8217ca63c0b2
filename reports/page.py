"""The files of a report: one self-contained HTML page, its figures, and a summary in Markdown."""

import os
from pathlib import Path

from experiments.stored.folder import CHANGES, FIGURES, PAGE, SUMMARY
from reports.answers.guesses import guessed
from reports.contents import Contents
from reports.drawing.markup import TEMPLATES, anchor
from reports.parts import ASKED_FOR
from reports.printing import changes_page
from reports.summary import markdown
from simulator.files.disk import write_atomically


def _write_figures(contents: Contents, folder: Path) -> None:
    """matplotlib refuses to load if MPLBACKEND names a backend that it lacks, and Pakli uses none."""
    backend = os.environ.pop("MPLBACKEND", None)
    try:
        from reports.drawing.figures import draw
    finally:
        if backend is not None:
            os.environ["MPLBACKEND"] = backend
    for finding in (finding for section in contents.sections for finding in section.findings):
        if chart := finding.chart:
            write_atomically(folder / f"{anchor(chart.name)}.png", draw(chart, finding.text, contents.title))


def page(contents: Contents) -> str:
    has_guesses = bool(guessed(contents.run))
    return TEMPLATES.get_template("page.html").render(contents=contents, has_guesses=has_guesses, ASKED_FOR=ASKED_FOR)


def write_report(contents: Contents, folder: Path, with_figures: bool = True) -> Path:
    """Each file is replaced whole or not at all. The figures take a while, and the page needs none of them."""
    if with_figures:
        _write_figures(contents, folder / FIGURES)
    if contents.run.rows("changes"):
        write_atomically(folder / CHANGES, changes_page(contents.run, contents.title))
    write_atomically(folder / SUMMARY, markdown(contents).encode(errors="replace"))
    write_atomically(folder / PAGE, page(contents).encode(errors="replace"))
    return folder / PAGE
