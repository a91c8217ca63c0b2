"""Cuts jobs into chunks, has a crew play them, and merges what comes back.

A chunk's size follows the measured speed. That cannot change a result, since tallies merge in any order.
"""

import copy
import functools
import itertools
import math
import operator
import queue
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import Any, Protocol

import joblib

from experiments.planning.courses import Course
from experiments.planning.jobs import Job, Stretch
from experiments.running.crews import WAKE_SECONDS, Chunk, Crew, Processes, Threads, patiently
from experiments.running.ledger import Ledger
from experiments.running.store import Store
from experiments.running.teaching import Library, lesson_of, teach
from experiments.statistics.cells import Cell
from simulator.contract.setup import Setup
from simulator.engine.narration import GameFault
from simulator.engine.tally import Tally
from simulator.files.errors import Interrupted, PakliError

CHUNK_SECONDS = 0.15
SAVE_SECONDS = 1.0
IN_PLAY, IN_WINDOW = 2, 32  # chunks for each worker: handed out, and held back until a slower one before them is in


class Watcher(Protocol):
    """Is told how a run is going."""

    def say(self, text: str) -> None: ...
    def compiling(self) -> None: ...
    def stage(self, label: str, total: float, of_games: bool = True) -> None: ...
    def advance(self, amount: float) -> None: ...


class Silent:
    def say(self, text: str) -> None: ...
    def compiling(self) -> None: ...
    def stage(self, label: str, total: float, of_games: bool = True) -> None: ...
    def advance(self, amount: float) -> None: ...


def _chunks(left: Sequence[tuple[Job, range]], crew: Crew, paces: Mapping[str, float]) -> Iterator[tuple[Job, range]]:
    for job, deals in left:
        blind = 1.0 if any(strategy.search for strategy in job.strategies) else 256.0 / job.rotations
        most = math.ceil(len(deals) / crew.size) if len(left) < 2 * crew.size else len(deals)
        while deals:
            blind *= 2 ** (1 / crew.size)  # until a first chunk has been timed
            timed = CHUNK_SECONDS / paces[job.key] if job.key in paces else blind
            size = max(1, int(min(timed, blind, most)))
            if job is left[-1][0]:  # the last chunks shrink, so that the workers finish together
                size = min(size, max(len(deals) // (2 * crew.size), size // 16, 1))
            if job.key in paces:
                blind = min(4 * blind, 1e9)
            yield job, deals[:size]
            deals = deals[size:]


def _results(left: Sequence[tuple[Job, range]], crew: Crew, library: Library) -> Iterator[tuple[Job, Chunk]]:
    """In order, so that what is done is always the first deals of a job, and an error always that of the first."""
    paces: dict[str, float] = {}
    chunks = _chunks(left, crew, paces)
    window: dict[Future[Any], Job] = {}  # in the order in which they were handed out
    arrived: dict[Future[Any], Chunk | PakliError] = {}
    done: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()
    while True:
        room = min(IN_PLAY * crew.size - (len(window) - len(arrived)), IN_WINDOW * crew.size - len(window))
        for job, deals in itertools.islice(chunks, max(0, room)):
            window[future := crew.submit(Stretch(job.with_networks(library.__getitem__), deals))] = job
            future.add_done_callback(done.put)
        if not window:
            return
        crew.check()
        try:
            future = done.get(timeout=WAKE_SECONDS)
            chunk = arrived[future] = crew.collect(future)
            paces[window[future].key] = max(chunk.seconds, 1e-6) / chunk.result.deals
        except queue.Empty:
            continue
        except Interrupted:
            raise
        except PakliError as error:
            arrived[future] = error
        while (first := next(iter(window), None)) and first in arrived:
            result = arrived.pop(first)
            if isinstance(result, PakliError):
                raise result
            yield window.pop(first), result


class Runner:
    """Use it in a `with` block. `before_saving` is called whenever progress is about to be saved, and
    `check` before any rules are played."""

    def __init__(
        self,
        store: Store | None = None,
        jobs: int | None = None,
        watcher: Watcher | None = None,
        cluster: Crew | None = None,
        before_saving: Callable[[], None] = lambda: None,
        library: Library | None = None,
        debug: bool = False,
        check: Callable[[Setup], None] | None = None,
    ) -> None:
        self.library, self._debug, self._check = library or Library(), debug, None if debug else check
        self.store, self.watcher, self.ledger = store or Store(), watcher or Silent(), Ledger()
        self._size, self._cluster, self._before_saving = jobs or joblib.cpu_count(), cluster, before_saving
        self._crews: dict[type, Crew] = {}
        self._tried: set[str] = set()

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *_: object) -> None:
        while self._crews:
            self._crews.popitem()[1].close()

    def briefly(self) -> "Runner":
        """The same runner, but for games that need no intervals, and so take little room to save."""
        other = copy.copy(self)
        other.store = Store(self.store.shelf.folder, brief=True)
        return other

    def aside(self) -> "Runner":
        """The same runner, but for games that are no part of the run's count or its warnings."""
        other = copy.copy(self)
        other.ledger = Ledger()
        return other

    def unchecked(self) -> "Runner":
        """The same runner, but for rules that are only tried out, and are played again before anything is shown."""
        other = copy.copy(self)
        other._check = None
        return other

    def cell(self, jobs: Job | Sequence[Job], finish: bool = True) -> Cell:
        """A job's games, or those of the stages of one. With `finish`, any that are missing are played first."""
        stages, tallies = [jobs] if isinstance(jobs, Job) else jobs, []
        for job in stages:
            tally = self.store[job]
            if finish and tally.deals < len(job.deals):  # its file was damaged since it was played
                self.play([job])
                tally = self.store[job]
            tallies.append(tally)
        return Cell(functools.reduce(operator.add, tallies), stages[0].setup, stages[0].lineup)

    def play(self, jobs: Sequence[Job], label: str = "Playing") -> None:
        """Finish these jobs. Whatever stops it, the chunks that are done are kept."""
        left, begun = [], {}
        for job in {job.key: job for job in jobs}.values():
            tally = self.store[job]
            self.ledger.record(job, tally)
            if tally.deals < len(job.deals):
                left.append((replace(job, debug=self._debug), job.deals[tally.deals :]))
            if 0 < tally.deals < len(job.deals):
                begun[job.key] = tally
        if left:
            for job, _ in left:
                if self._check:
                    self._check(job.setup)
            self.train([course for job, _ in left for own in job.courses.values() for course in own])
            crew = self._crew_for([job for job, _ in left])
            for job, deals in left if self._debug else ():
                patiently(functools.partial(_go_to_any_slip, job.with_networks(self.library.__getitem__), deals))
            self.watcher.stage(label, sum(len(deals) * job.rotations for job, deals in left))
            self._merge(_results(left, crew, self.library), begun)

    def train(self, courses: Sequence[Course]) -> None:
        """Finish these courses, and first any that they build on."""
        missing = [course for course in {c.name: c for c in courses}.values() if not self.library.find(course)]
        if not missing:
            return
        self.train([earlier for course in missing for earlier in course.earlier])
        if not self._cluster:
            for course in {course.rival and course.rival.name: course for course in missing}.values():
                patiently(lesson_of(course, self.library, self.store.shelf).school)  # compiles here, once
        who = "challengers" if missing[0].rival else "players"
        self.watcher.stage(f"Training {len(missing)} {who}", len(missing), of_games=False)
        crew = self._cluster or self._local(Threads)
        for share in teach(missing, crew, self.library, self.store.shelf, self._before_saving):
            self.watcher.advance(share)

    def _crew_for(self, jobs: Sequence[Job]) -> Crew:
        if self._cluster:
            self._find_files(jobs)
            return self._cluster
        sorts = {(job.swap_rate, job.habits, *(strategy.name for strategy in job.strategies)): job for job in jobs}
        for job in sorts.values():  # compiles here, once, before any worker needs it
            patiently(functools.partial(job.with_networks(self.library.__getitem__).play, range(0)))
        return self._local(Threads if self._size == 1 or all(job.compiled for job in jobs) else Processes)

    def _find_files(self, jobs: Sequence[Job]) -> None:
        """A NumPy plug-in may read its data only when it is asked. A deal played on this machine shows what to send."""
        trials = {replace(job, deals=range(1)).key: job for job in jobs if not job.compiled}
        for key in trials.keys() - self._tried:
            self._tried.add(key)
            try:
                for job, chunk in _results([(trials[key], range(1))], self._local(Processes), self.library):
                    _adopt(job, chunk)
            except PakliError:  # the cluster will meet the same fault, and say so
                self._crews.pop(Processes).close()

    def _local(self, kind: type[Threads | Processes]) -> Crew:
        if kind not in self._crews:
            self._crews[kind] = kind(1 if self._cluster else self._size)
        return self._crews[kind]

    def _merge(self, results: Iterator[tuple[Job, Chunk]], begun: Mapping[str, Tally]) -> None:
        so_far: tuple[Job, Tally] | None = None  # of a job that is not yet finished and saved
        saved_at = time.monotonic()
        try:
            for job, chunk in results:
                _adopt(job, chunk)
                earlier = so_far[1] if so_far else begun.get(job.key)
                total = earlier + chunk.result if earlier else chunk.result
                so_far = job, total
                if total.deals == len(job.deals) or time.monotonic() > saved_at + SAVE_SECONDS:
                    self._save(job, total)
                    saved_at = time.monotonic()
                if total.deals == len(job.deals):
                    so_far = None
                self.watcher.advance(chunk.result.games)
        finally:
            if so_far:
                self._save(*so_far)

    def _save(self, job: Job, tally: Tally) -> None:
        self._before_saving()
        self.store[job] = tally
        self.ledger.record(job, tally)


def _go_to_any_slip(job: Job, deals: range) -> None:
    """Compiled games find it quickly, and then only that deal need be played in Python."""
    try:
        replace(job, debug=False).play(deals)
    except GameFault as fault:
        if fault.deal is not None:
            job.play(range(fault.deal, fault.deal + 1))
        raise


def _adopt(job: Job, chunk: Chunk) -> None:
    for number, read in chunk.read.items():
        job.programs[number].adopt(*read)
