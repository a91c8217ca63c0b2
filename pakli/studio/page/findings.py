"""A report's findings, each with its picture, and its next step as a button."""

from collections.abc import Sequence
from typing import Any

from nicegui import ui

from pakli.studio.messages import Question
from pakli.studio.page.screen import Screen, box, button, text
from pakli.studio.page.table import read_deal
from reports.drawing.markup import TEMPLATES
from reports.parts import Finding, NextStep

MOST_APART = 4  # changes of a mend that are also offered one by one
PICTURES: Any = TEMPLATES.get_template("pictures.html").make_module({"shows_intervals": True})


def picture(markup: str, classes: str = "") -> ui.html:
    """Of the report's macros, which escape all text."""
    return ui.html(str(markup), sanitize=False).classes(classes)


def _leading_up(step: ui.button) -> None:
    """Its answer appears at the top."""
    step.classes("step").on("click", js_handler="event => event.target.closest('.answer').scrollTo(0, 0)")


def draw_step(screen: Screen, step: NextStep, question: Question) -> None:
    studio = screen.studio
    if step.changes and not question.tries:
        with box("actions"):
            _leading_up(button(f"Try the mend: {step.name}", studio.edit, step.changes, icon="build"))
            for key, words in step.parts.items() if 1 < len(step.parts) <= MOST_APART else ():
                _leading_up(button(f"Only {words}", studio.edit, {key: step.changes[key]}))
    elif step.metric:
        _leading_up(button("Look for a mend", studio.mend, step.metric, icon="search"))
    elif step.deal:
        button("Step through such a deal", read_deal, studio, question, step.deal, icon="visibility").classes("step")


def draw_details(finding: Finding, with_chart: bool = False) -> None:
    lines = [own for own in (finding.evidence, *finding.notes[1:]) if own]
    if lines or (with_chart and finding.chart):
        with box("small", "details"):
            text("Details", tag="summary")
            for line in lines:
                text(line)
            if with_chart and finding.chart:
                picture(PICTURES.chart(finding.chart))


def draw_findings(screen: Screen, findings: Sequence[Finding], question: Question) -> None:
    with box("tiles"):
        for finding in findings:
            with box("finding alarm" if finding.alarm else "finding", "article"):
                text(finding.text, tag="h3")
                text("".join(finding.notes[:1]))
                if finding.chart:
                    picture(PICTURES.chart(finding.chart))
                draw_step(screen, finding.step, question)
                draw_details(finding)
