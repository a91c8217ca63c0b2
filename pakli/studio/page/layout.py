"""The two pages: the choice of a game, and the studio."""

from pathlib import Path

from nicegui import ui
from nicegui.events import KeyEventArguments

from pakli.studio.messages import Openable
from pakli.studio.model import Studio
from pakli.studio.page.answer import draw_answer
from pakli.studio.page.cards import draw_cards
from pakli.studio.page.files import ask_to_save, draw_export
from pakli.studio.page.rules import draw_rules
from pakli.studio.page.screen import Screen, box, button, does, icon_button, text, waiting
from pakli.studio.page.table import play
from pakli.studio.page.tries import draw_tries
from pakli.studio.session import Session
from reports.drawing.markup import TEMPLATES

ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">'
    '<rect x="4" y="6" width="16" height="22" rx="3" fill="#a9b6c6" transform="rotate(-12 12 17)"/>'
    '<rect x="12" y="4" width="16" height="22" rx="3" fill="#1d6fc0" transform="rotate(10 20 15)"/></svg>'
)
PANELS = {"Rules": draw_rules, "Cards": draw_cards, "Tries": draw_tries}


def _top() -> ui.element:
    ui.add_css(TEMPLATES.get_template("pictures.css").render())
    ui.add_css(Path(__file__).with_name("studio.css"))
    ui.colors(primary="#1d6fc0", negative="#b3380a", positive="#087a58")
    with box("top", "header") as top:
        ui.html(ICON, sanitize=False).classes("logo")
    return top


async def draw_choice(session: Session) -> None:
    async def choose(target: Openable) -> None:
        await session.open(target)
        ui.navigate.to("/")

    with _top():
        text("Pakli studio", "title", "h2")
    with box("choice", "main"):
        text("Which game would you like to work on?", tag="h1")
        text("Move a slider or edit a card, and watch what it does to thousands of games.", "lead")
        await ui.context.client.connected()
        with box() as spinner:
            waiting("Starting")
        for heading, targets in (await session.offered()).items():
            text(heading if targets else "", tag="h2")
            with box("games"):
                for target in targets:
                    with button("", choose, target).props("align=left"), box("words"):
                        text(target.title, tag="strong")
                        text(target.about, "small", "span")
        spinner.delete()


def _header(session: Session, screen: Screen) -> None:
    studio = screen.studio

    async def press(event: KeyEventArguments) -> None:
        if event.action.keydown and (event.modifiers.ctrl or event.modifiers.meta) and event.key.name in ("z", "Z"):
            await does(studio.redo if event.modifiers.shift else studio.undo)()

    ui.keyboard(press, repeating=False, ignore=["input", "textarea"])
    screen.text(lambda: studio.project.title if studio.project else studio.target.name, "title", "h2")
    button("Other games", ui.navigate.to, "/games").classes("plain small")
    with box("actions"):
        undo = icon_button("Undo", "undo", studio.undo)
        screen.enabled(undo, lambda: studio.undone or studio.typed or studio.tries.stored.current)
        screen.enabled(icon_button("Redo", "redo", studio.redo), lambda: studio.redone)
        screen.enabled(button("Play it", play, studio, icon="style"), lambda: studio.form)
        screen.enabled(draw_export(session, studio), lambda: studio.form)
        save = button("Save", ask_to_save, studio, icon="save").classes("primary")
        screen.enabled(save, lambda: studio.tries.stored.current and not studio.compared)


def _editor(screen: Screen) -> None:
    studio = screen.studio

    def draw_conflict(conflict: str) -> None:
        text(f"Your last change is not played yet. {conflict}")
        button("Drop that change", studio.discard)

    def show(name: str) -> None:
        """A panel is drawn when it is first wanted."""
        if draw := undrawn.pop(name, None):
            with panels[name]:
                draw(screen)
        for own, panel in panels.items():
            panel.set_visibility(own == name)

    with ui.tabs(on_change=lambda event: show(event.value)).props("no-caps align=left") as tabs:
        made = {name: ui.tab(name) for name in PANELS}
    screen.follow(tabs, lambda: f"Tries ({len(studio.tries.stored.tries)})", made["Tries"].set_label)
    panels, undrawn = {name: box(f"panel of-{name.lower()}") for name in PANELS}, dict(PANELS)
    screen.redrawn(lambda: studio.conflict, draw_conflict, "trouble").props("role=alert")
    tabs.set_value("Rules")


def draw_studio(session: Session, studio: Studio) -> None:
    screen, client = Screen(studio), ui.context.client

    def follow_to_another_game() -> None:
        client.run_javascript("location.reload()")

    session.listeners.add(follow_to_another_game)
    client.on_delete(lambda: session.listeners.discard(follow_to_another_game))
    with _top():
        _header(session, screen)
    with box("studio"):
        with box("editor", "aside"):
            _editor(screen)
        with box("answer", "main"):
            draw_answer(screen)
