"""All that the server can ask for."""

import threading
from collections.abc import Sequence
from pathlib import Path

from pakli.studio.messages import (
    Answer,
    Changes,
    Edited,
    Export,
    Openable,
    Project,
    Question,
    SaveResult,
    Scene,
    Try,
    Turn,
)
from pakli.studio.worker import answers, exports, forms, playing, saving, targets
from pakli.studio.worker.calls import Call
from pakli.studio.worker.workspace import Workspace
from reports.parts import Deal
from simulator.files.errors import PakliError

MOST_GAMES = 8  # that people have open


class Service:
    """Calls overlap. Each keeps the workspace that it began with."""

    _workspace: Workspace

    def __init__(self, scratch: Path) -> None:
        self._scratch, self._games, self._playing = scratch, dict[str, playing.PersonsGame](), threading.Lock()

    def offered(self, call: Call) -> dict[str, list[Openable]]:
        return targets.offered()

    def settled(self, call: Call, target: Openable) -> Openable:
        return targets.settled(target)

    def load(self, call: Call, target: Openable) -> Project:
        project = (workspace := Workspace(target, self._scratch)).project()
        call.advance(0)  # one that was cancelled must not replace a later one
        self._workspace = workspace
        return project

    def edited(self, call: Call, changes: Changes, edits: Changes) -> Edited:
        return forms.edited(self._workspace, changes, edits)

    def answer(self, call: Call, question: Question) -> Answer:
        return answers.answer(self._workspace, question, call)

    def mends(self, call: Call, question: Question, metric: str) -> list[Changes]:
        return answers.mends(self._workspace, question, metric, call)

    def export(self, call: Call, question: Question, what: Export) -> list[Path]:
        return exports.export(self._workspace, question, what, call)

    def save(self, call: Call, changes: Changes) -> SaveResult:
        return saving.save(self._workspace, changes)

    def rebased(self, call: Call, tries: Sequence[Try], undo: Changes) -> list[Try]:
        return saving.rebased(self._workspace, tries, undo)

    def scenes(self, call: Call, question: Question, deal: Deal) -> list[Scene]:
        own = self._workspace
        with self._playing:
            return playing.scenes(own.plan(own.config(question)), deal, own.networks)

    def deal(self, call: Call, name: str, question: Question, seat: int) -> Turn:
        own = self._workspace
        with self._playing:
            for old in {name, *list(self._games)[: 1 - MOST_GAMES]} & self._games.keys():
                self._games.pop(old).close()
            self._games[name] = playing.PersonsGame(own.plan(own.config(question)), own.networks, seat)
            return self._games[name].turn()

    def _game(self, name: str) -> playing.PersonsGame:
        if name not in self._games:
            raise PakliError("this game was put away. Deal a new one.")
        return self._games[name]

    def move(self, call: Call, name: str, place: int) -> Turn:
        with self._playing:
            return self._game(name).move(place)

    def hint(self, call: Call, name: str) -> tuple[int, str]:
        with self._playing:
            return self._game(name).hint()
