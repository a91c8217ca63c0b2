"""Tries as new files beside the game: a config, a full report, sheets or cards to print. None is ever overwritten."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from experiments.commands.conduct import conduct
from experiments.commands.decks import DeckListing
from experiments.commands.starters import write_new
from experiments.planning.request import Request, RunOptions
from experiments.stored.folder import PAGE, plain_name
from pakli._result import Result
from pakli.studio.messages import Export, Question
from pakli.studio.worker.calls import Call
from pakli.studio.worker.workspace import Workspace, variant_names
from reports.page import write_report
from reports.printing import cards_page
from simulator.files.errors import PakliError
from simulator.files.names import unused


def write_beside(workspace: Workspace, name: str, suffix: str, data: bytes) -> Path:
    """Where the config is, so that the names of files in it still hold."""
    folder = workspace.inputs.base
    taken = [path.stem.lower() for path in folder.iterdir() if path.suffix.lower() == suffix]
    write_new(path := folder / f"{unused(plain_name(name), taken)}{suffix}", data)
    return path


def write_config(workspace: Workspace, name: str, data: Mapping[str, Any]) -> Path:
    return write_beside(workspace, name, ".toml", tomlkit.dumps(data).encode())


def export(workspace: Workspace, question: Question, what: Export, call: Call) -> list[Path]:
    data, stem = workspace.config(question), Path(workspace.target.name).stem
    plan = workspace.plan(data)
    names = {name: f"{stem} {x.name or f'try {x.number}'}" for name, x in variant_names(question.tries).items()}
    if what in (Export.CONFIG, Export.REPORT):
        config = write_config(workspace, "".join(names.values()) if len(names) == 1 else f"{stem} tries", data)
        if what == Export.CONFIG:
            return [config]
        request = Request("compare" if names else "run", config)
        folder = conduct(request, RunOptions(), call, lambda path, _: write_report(Result(path)._contents, path))
        return [config, folder.absolute() / PAGE]
    if not plan.baseline.cards:
        raise PakliError(f"{plan.game.title} has no cards to list.")
    written = []
    for variant, name in (names or {next(iter(plan.variants)): f"{stem} cards"}).items():
        deck = DeckListing(plan.variants[variant], [])
        file = (".csv", deck.sheet(".csv")) if what == Export.SHEET else (".html", cards_page(name, deck.faces))
        written.append(write_beside(workspace, name, *file))
    return written
