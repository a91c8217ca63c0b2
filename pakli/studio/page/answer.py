"""What is being asked, who is playing it, and the answer so far."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from nicegui import ui

from pakli.studio.messages import Answer, Project
from pakli.studio.model import LONG, Studio
from pakli.studio.page.findings import PICTURES, draw_details, draw_findings, draw_step, picture
from pakli.studio.page.screen import Screen, box, button, does, icon_button, named, text
from pakli.studio.page.table import read_deal
from pakli.studio.page.tries import title_of
from reports.parts import MARKS, Deal, Finding
from reports.words import count, listed


def _question(screen: Screen) -> None:
    studio = screen.studio

    def draw_title(shown: tuple[int, list[int]]) -> None:
        number, compared = shown
        if compared:
            text(f"Side by side: {'tries' if compared[1:] else 'try'} {listed([str(n) for n in compared])}", tag="h2")
            with box("actions"):
                for own in compared:
                    button(f"Go on with try {own}", studio.open, own)
                button("Stop comparing", studio.compare, [], icon="close").classes("plain")
            return
        text(title_of(studio.tries[number]), tag="h2")
        if not number:
            text("Change a rule or a card, and its figures appear beside these.", "small")
            return
        name = named(ui.input(placeholder="Give it a name").props("dense borderless"), "The try's name")
        name.on("change", lambda event: does(studio.rename, number, event.args)())
        screen.follow(name, lambda: studio.tries[number].name, name.set_value)
        button("Back to the game as it is", studio.open, 0, icon="restart_alt").classes("plain")

    def draw_changes(told: Mapping[str, str]) -> None:
        for key, words in told.items():
            with box("change"):
                text(words, tag="span")
                icon_button(f"Take back: {words}", "close", studio.edit, {key: None})

    screen.redrawn(lambda: (studio.tries.stored.current, studio.compared), draw_title, "question")
    screen.redrawn(lambda: studio.form.told if studio.form and not studio.compared else None, draw_changes, "changes")


def _doing(studio: Studio) -> str:
    """The stages are too unlike for a countdown, so the last wait stands in for one."""
    if not studio.status:
        return "Stopped" if studio.trouble else "Finished"
    seconds = round(time.monotonic() - studio.began)
    last = f", and the last try took {round(studio.last_wait)}" if studio.last_wait and studio.shown.tries else ""
    return f"{studio.status.text}. {count(seconds, 'second')} so far{last}." if seconds >= LONG else studio.status.text


def _players(screen: Screen) -> None:
    studio = screen.studio

    def draw_menus(project: Project) -> None:
        players = ui.select(dict(project.players), label="Players")
        games = ui.select(dict(project.games), label="Games")
        for menu, key in ((players, "players"), (games, "games")):
            menu.props("dense outlined options-dense")
            menu.on("update:model-value", does(lambda: studio.play_with(players.value, games.value)), [])
            screen.follow(menu, lambda key=key: getattr(studio.tries.stored, key), menu.set_value)  # type: ignore[misc]

    def show_share(share: float | None) -> None:
        bar.props["indeterminate"], bar.value = share is None, share or 0

    def who() -> str:
        lead = "Old answer, from before the latest change" if studio.is_old else "Played"
        return f"{lead}: {studio.answer.players}" if studio.answer else ""

    with screen.marked(box("players"), "busy", lambda: studio.status):
        with box("who"):
            screen.marked(screen.text(who, "played"), "outdated", lambda: studio.is_old)
            screen.text(lambda: _doing(studio), "small status")
        screen.redrawn(lambda: studio.project, draw_menus, "menus")
        bar = named(ui.linear_progress(show_value=False, size="3px"), "Progress")
        screen.follow(bar, lambda: studio.status.share if studio.status else 0, show_share)


def _headline(screen: Screen, headline: Finding) -> None:
    text(headline.text, "alarm" * headline.alarm, "h1")
    text("".join(headline.notes[:1]), "lead")
    draw_step(screen, headline.step, screen.studio.answered)


def _legend(marks: Sequence[tuple[str, str]]) -> None:
    for mark, words in marks:
        with box(tag="span"):
            text(MARKS.get(mark, mark), mark if mark in MARKS else "", "strong")
            text(f" {words}", tag="span")


def _cautions(lines: Sequence[str]) -> None:
    for line in lines:
        text(line, "caution")


def _deals(studio: Studio, deals: Sequence[tuple[str, Deal]]) -> None:
    text("Deals to step through", tag="h2")
    with box("actions"):
        for words, deal in deals:
            button(words, read_deal, studio, studio.answered, deal, icon="visibility")


def _of_baseline(studio: Studio) -> list[Finding]:
    """While a try is open, the baseline's headline is among them."""
    if not (own := studio.baseline):
        return []
    return [*([own.headline] if own.headline and studio.answered.tries else []), *own.findings]


def draw_answer(screen: Screen) -> None:
    studio = screen.studio

    def part(name: str, draw: Any, classes: str = "") -> None:
        screen.redrawn(lambda: getattr(studio.answer or Answer(""), name), draw, classes)

    def draw_trouble(trouble: str) -> None:
        text("This cannot be played", tag="strong")
        text(trouble, "verbatim")

    def draw_baseline(findings: list[Finding]) -> None:
        screen.text(lambda: "Findings from before your changes" if studio.answered.tries else "Findings", tag="h2")
        draw_findings(screen, findings, studio.question([]))

    _question(screen)
    screen.redrawn(lambda: studio.trouble, draw_trouble, "trouble").props("role=alert")
    screen.text(lambda: studio.notice, "notice").props("role=status")
    screen.redrawn(lambda: studio.form.notes if studio.form else None, _cautions, "notes")
    _players(screen)
    with screen.marked(box("figures"), "old", lambda: studio.is_old):
        screen.text(lambda: studio.answer.early if studio.answer else "", "lead early")
        part("headline", lambda own: _headline(screen, own), "headline")
        part("scorecard", lambda card: picture(PICTURES.scorecard(card)))
        with screen.marked(box("key"), "hidden", lambda: not (studio.answer and studio.answer.scorecard)):
            part("legend", _legend, "contents")
            picture(PICTURES.key("now"), "contents")
            screen.text(lambda: studio.answer.scorecard.note if studio.answer and studio.answer.scorecard else "")
        part("cautions", _cautions)
        part("headline", lambda own: draw_details(own, with_chart=True))
        part("charts", lambda charts: draw_findings(screen, charts, studio.answered))
        part("remarks", lambda remarks: draw_findings(screen, remarks, studio.answered))
        screen.redrawn(lambda: _of_baseline(studio), draw_baseline)
        part("deals", lambda deals: _deals(studio, deals))
