"""Saving a try, and turning tries into files."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from nicegui import ui

from pakli.studio.messages import Export
from pakli.studio.model import Studio
from pakli.studio.page.screen import box, button, does, text, waiting
from pakli.studio.session import Session
from reports.words import listed
from simulator.files.errors import PakliError
from simulator.files.names import command_line

EXPORTS = {
    Export.CONFIG: "Settings for the command line (a config)",
    Export.REPORT: "A full report",
    Export.SHEET: "The cards as a spreadsheet (CSV)",
    Export.CARDS: "Cards to print",
}
SAVING = (
    "This rewrites your game's files: changed cards go into its spreadsheet, and the rest into its settings file, "
    "which is made if there is none. The game as it was stays among the tries."
)


def _dialog(title: str) -> tuple[ui.dialog, ui.card]:
    with ui.dialog(value=True) as dialog, ui.card().classes("form") as card:
        text(title, tag="h2")
    dialog.on("hide", dialog.delete)
    return dialog, card


def _short(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _links(session: Session, files: Sequence[Path]) -> None:
    text(f"Written in {Path.cwd()}:", "small")
    for path in files:
        session.exported.append(path)
        ui.link(_short(path), f"/files/{len(session.exported) - 1}/{quote(path.name)}", new_tab=True)
    for path in (own for own in files if own.suffix == ".toml"):
        text(f"For the same figures in a terminal: {command_line('pakli', 'run', _short(path))}", "small")


async def _export(session: Session, studio: Studio, what: Export) -> None:
    """Closing the dialog stops the work."""
    dialog, card = _dialog(EXPORTS[what])
    with card:
        with box("words") as body:
            work = asyncio.create_task(studio.call("export", studio.shown, what, on_update=waiting("Writing")))
        close = button("Stop", dialog.close).classes("self-end")
    dialog.on_value_change(lambda: work.cancel())
    try:
        files = await work
    except PakliError:
        dialog.close()
        raise
    close.set_text("Close")
    with body.clear():
        _links(session, files)


def draw_export(session: Session, studio: Studio) -> ui.button:
    with ui.button("Export", icon="ios_share", color=None).props("flat no-caps") as opener, ui.menu():
        for what, words in EXPORTS.items():
            ui.menu_item(words, does(_export, session, studio, what))
    return opener


def ask_to_save(studio: Studio) -> None:
    number = studio.tries.stored.current

    async def save() -> None:
        dialog.close()
        ui.notify(f"Saved in {listed([path.name for path in await studio.save(number)])}.", type="positive")

    dialog, card = _dialog(f"Save try {number} as your game?")
    with card:
        text(f"{studio.tries.current.words}.")
        text(SAVING, "small")
        with box("actions self-end"):
            button("Cancel", dialog.close)
            button("Save", save).classes("primary")
