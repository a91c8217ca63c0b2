"""One open game: its tries, and the answer to those that are shown. Every tab draws this same state."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from pakli.studio.messages import Answer, Changes, Edited, Form, Openable, Project, Question, SaveResult, Status, Try
from pakli.studio.process import Worker
from pakli.studio.tries import AS_IT_IS, Tries
from pakli.studio.watching import FileWatcher
from simulator.files.disk import digest
from simulator.files.errors import PakliError
from simulator.files.names import match

POLL_SECONDS = 0.1
PATIENCE, PATIENCE_AFTER_A_SAVE = 30, 3  # seconds for which cancelled work may go on, before its process is ended
ONE_GESTURE = 1.5  # seconds within which edits of one field make one try
LONG = 5  # seconds from which a wait is worth telling
MOST_UNDONE, MOST_COMPARED = 200, 12
SLOW = "This takes long. If your code has an endless loop, mend it and save the file."


class Studio:
    """An answer that `is_old` is no longer about what is shown. `baseline` is the last one about the game as it is.

    `typed` has the edits that are not played, because of their `faults` or of a `conflict` between them.
    """

    def __init__(self, worker: Worker, target: Openable) -> None:
        self.worker, self.target, self.tries = worker, target, Tries(target)
        self.listeners: set[Callable[[], None]] = set()
        self.project: Project | None = None
        self.form: Form | None = None
        self.answer: Answer | None = None
        self.baseline: Answer | None = None
        self.answered = self.question([])
        self.status: Status | None = None
        self.compared: list[int] = []
        self.began, self.last_wait = 0.0, 0.0  # when the work at hand began, and the seconds that a try last took
        self.is_old, self.trouble, self.notice = False, "", ""
        self.typed, self.faults, self.conflict = dict[str, Any](), dict[str, str](), ""
        self.undone, self.redone = deque[int](maxlen=MOST_UNDONE), list[int]()
        self._watcher, self._editing = FileWatcher(Path(target.name).absolute().parent), asyncio.Lock()
        self._gesture: tuple[Any, int, float] = (None, 0, 0.0)  # the keys that were last edited, their try, and when
        self._has_baseline, self._work = False, asyncio.create_task(asyncio.sleep(0))
        self._start_loading()
        self._start(self._open_current())
        self._watching = asyncio.create_task(self._watch())

    def close(self) -> None:
        for task in (self._watching, self._work, self._loading):
            task.cancel()
        self.tries.close()

    def _tell(self) -> None:
        for listener in list(self.listeners):
            listener()

    @property
    def basis(self) -> str:
        """Names all but the changes that a verdict depends on."""
        return digest(self.project and self.project.digest, self.tries.stored.players, self.tries.stored.games)

    def question(self, numbers: Sequence[int]) -> Question:
        tries = tuple(own for number in numbers if (own := self.tries[number]).changes)
        return Question(tries, self.tries.stored.players, self.tries.stored.games)

    @property
    def shown(self) -> Question:
        return self.question(self.compared or [self.tries.stored.current])

    def _start_loading(self) -> None:
        self._watcher.before_loading()
        self._generation, self._loaded_at = self.worker.generation, time.monotonic()
        self._loading = asyncio.create_task(self._load())

    async def _load(self) -> PakliError | None:
        self.status = Status(f"Reading {self.target.name}")
        try:
            project = await self.worker.call("load", self.target, on_update=self._hear)
        except PakliError as error:
            return error
        self._watcher.after_loading(project.files)
        if not self.project or self.project.digest != project.digest:
            self.baseline, self._has_baseline = None, False
        self.project = project
        for variant in project.variants:
            self.tries.add(variant)
        if self.tries.stored.players not in project.players or self.tries.stored.games not in project.games:
            self.tries.store(players="", games=0)
        return None

    async def call(self, method: str, *arguments: Any, **keywords: Any) -> Any:
        """Once the worker has the files as they are."""
        if self._generation != self.worker.generation and self._loading.done():
            self._start_loading()
        while not self._loading.done():  # a later load may take its place
            await asyncio.wait([self._loading])
        if error := self._loading.result():
            raise error
        return await self.worker.call(method, *arguments, **keywords)

    def _reload(self) -> None:
        self._loading.cancel()
        self._start_loading()
        self._start(self._open_current())

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            now, stuck = time.monotonic(), self.worker.stuck_since
            if self._watcher.has_changed():
                self._reload()
            elif stuck and now - stuck > (PATIENCE_AFTER_A_SAVE if stuck < self._loaded_at + 1 else PATIENCE):
                self._work.cancel()
                self._loading.cancel()
                self.worker.stop()
                self._reload()
            elif not self._loading.done() and now > self._loaded_at + PATIENCE and self.status != Status(SLOW):
                self._hear(Status(SLOW))

    def _start(self, work: Coroutine[Any, Any, None], outdates: bool = True) -> None:
        """In place of whatever is going on."""

        def finish(task: "asyncio.Task[None]") -> None:
            if task is self._work and not task.cancelled():
                self.status, self.trouble = None, str(task.exception() or "")
                self._tell()

        self._work.cancel()
        self.is_old, self.trouble, self.status = self.is_old or outdates, "", self.status or Status("Starting")
        self.began = time.monotonic()
        self._work = asyncio.create_task(work)
        self._work.add_done_callback(finish)
        self._tell()

    def _hear(self, status: Status) -> None:
        self.status = status
        self._tell()

    async def _ask(self, question: Question, is_shown: bool) -> Answer:
        def hear(update: Status | Answer) -> None:
            if isinstance(update, Status):
                return self._hear(update if is_shown else replace(update, text=f"On the game as it is. {update.text}"))
            if is_shown:
                self.answer, self.answered, self.is_old = update, question, False
            if update.headline and not question.tries:
                self.baseline = update
            self._tell()

        hear(answer := await self.call("answer", question, on_update=hear))
        return cast(Answer, answer)

    async def _answer(self) -> None:
        """The baseline's findings follow, if they were cut short."""
        began, answer = time.monotonic(), await self._ask(question := self.shown, is_shown=True)
        if question.tries and time.monotonic() > began + LONG:
            self.last_wait = time.monotonic() - began
        for number, tag in answer.tags.items() if len(question.tries) == 1 else ():
            self.tries.update(number, tag=tag, basis=self.basis)
        if question.tries and not self._has_baseline:
            await self._ask(self.question([]), is_shown=False)
        self._has_baseline = True

    async def _open_current(self) -> None:
        own = self.tries.current
        if not (edited := await self.call("edited", own.changes, {})).form:
            self.notice = f"Try {own.number} no longer fits the files, so it was put aside. {edited.conflict}"
            self.tries.store(current=0)
            edited = await self.call("edited", {}, {})
        self.form = edited.form
        self._tell()
        await self._answer()

    def _show(self, own: Try, form: Form) -> None:
        self.form, self.compared, self.notice = form, [], ""
        self.tries.store(current=own.number)
        self._start(self._answer())

    async def _edited(self, changes: Changes, edits: Changes) -> Edited:
        try:
            edited: Edited = await asyncio.wait_for(self.call("edited", changes, edits), PATIENCE)
        except TimeoutError:
            raise PakliError("the game's code did not come back from that. Does it have an endless loop?") from None
        return edited

    async def edit(self, edits: Changes) -> None:
        """Make a try of the open one with these values, by their keys. None takes a change back."""
        async with self._editing:
            before, waiting = self.tries.current, {key: x for key, x in self.typed.items() if key not in self.faults}
            typed = {**waiting, **edits}
            edited = await self._edited(before.changes, typed)
            self.faults, self.conflict = dict(edited.faults), edited.conflict
            self.typed = {key: value for key, value in typed.items() if key in self.faults or self.conflict}
            if not edited.form or edited.form.changes == before.changes:
                return self._tell()
            keys, number, when = self._gesture
            goes_on = (keys, number) == (set(edits), before.number) and time.monotonic() < when + ONE_GESTURE
            known = len(self.tries.stored.tries)
            own = self.tries.add(Try(0, edited.form.changes, edited.form.words), before.number if goes_on else 0)
            if own.number != before.number:
                self.undone.append(before.number)
            is_new = own.number == before.number or len(self.tries.stored.tries) > known
            self._gesture, self.redone = (set(edits), own.number if is_new else -1, time.monotonic()), []
            self._show(own, edited.form)

    async def add_card(self, name: str, like: str) -> None:
        if not name.strip() or match(name, [card.name for card in self.form.cards] if self.form else []):
            raise PakliError("give the card a name that no other card has.")
        edited = await self._edited(self.tries.current.changes, edits := {f"card.{name}.like": like})
        if problem := next(iter(edited.faults.values()), edited.conflict):
            raise PakliError(problem)
        await self.edit(edits)

    def fault(self, key: str) -> str:
        return self.faults.get(key, self.conflict) if key in self.typed else ""

    def discard(self) -> None:
        self.typed, self.faults, self.conflict, self._gesture = {}, {}, "", (None, 0, 0.0)
        self._tell()

    async def _open(self, number: int, history: deque[int] | list[int]) -> None:
        async with self._editing:
            if not (edited := await self._edited(self.tries[number].changes, {})).form:
                raise PakliError(f"try {number} no longer fits the files. {edited.conflict}")
            history.append(self.tries.stored.current)
            self.discard()
            self._show(self.tries[number], edited.form)

    async def open(self, number: int) -> None:
        self.redone = []
        await self._open(number, self.undone)

    async def undo(self) -> None:
        if self.typed:
            self.discard()
        elif self.undone or self.tries.stored.current:
            await self._open(self.undone.pop() if self.undone else 0, self.redone)

    async def redo(self) -> None:
        if self.redone:
            await self._open(self.redone.pop(), self.undone)

    def rename(self, number: int, name: str) -> None:
        self.tries.rename(number, name)
        self.discard()
        if any(own.number == number for own in self.shown.tries):
            self._start(self._answer())

    def compare(self, numbers: Sequence[int]) -> None:
        if len(numbers) > MOST_COMPARED:
            raise PakliError(f"up to {MOST_COMPARED} tries fit side by side. Tick fewer.")
        self.compared, self.notice = sorted(numbers), ""
        self._start(self._answer())

    def play_with(self, players: str, games: int) -> None:
        self.tries.store(players=players, games=games)
        self.baseline, self._has_baseline, self.last_wait = None, False, 0.0
        self._start(self._answer())

    def mend(self, metric: str) -> None:
        """Look for the small changes that do most for it, keep them as tries, and open the best."""

        def hear(status: Status) -> None:
            self._hear(replace(status, text="Looking for a mend: quick bots try a small change to each rule"))

        async def search() -> None:
            before, found = self.tries.current, list[tuple[Try, Form]]()
            for changes in await self.call("mends", self.question([before.number]), metric, on_update=hear):
                if form := (await self._edited(before.changes, changes)).form:
                    found.append((self.tries.add(Try(0, form.changes, form.words)), form))
            if found:
                self.undone.append(before.number)
                self.form, self.compared, self.is_old = found[0][1], [], True
                self.tries.store(current=found[0][0].number)
            others = f" The next best {'are' if found[2:] else 'is'} under Tries." * (len(found) > 1)
            best = f"Of the small changes that quick bots tried, this did most.{others}"
            self.notice = best if found else "Quick bots tried a small change to each rule, and none clearly helped."
            self._tell()
            await self._answer()

        self._start(search(), outdates=False)

    async def save(self, number: int) -> Sequence[Path]:
        """That try becomes the baseline. The others stay the games that they were."""
        async with self._editing:
            saved: SaveResult = await self.call("save", self.tries[number].changes)
            kept = [*self.tries.stored.tries, replace(AS_IT_IS, number=-1, name="Before saving")]
            if saved.target != self.target:
                old, self.target, self.tries = self.tries, saved.target, Tries(saved.target)
                self.tries.store(players=old.stored.players, games=old.stored.games)
                old.close()
                self.notice = f"Your changes are in the new file {saved.target.name}. Open that one from now on."
            self._work.cancel()
            self._start_loading()
            *tries, before = await self.call("rebased", kept, saved.undo)
            self.tries.store(tries=[own for own in tries if own.changes], current=0)
            self.tries.add(before)
            self.undone.clear()
            self.redone, self.compared = [], []
            self._start(self._open_current())
            return saved.files
