"""Cuts jobs into chunks, has an executor play them, and merges what comes back.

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

from experiments.planning.jobs import Chunk, Job
from experiments.planning.training_runs import TrainingRun
from experiments.running.checkpoints import CheckpointStore
from experiments.running.diagnostics import Diagnostics
from experiments.running.executors import (
    POLL_SECONDS,
    Executor,
    ProcessExecutor,
    TaskResult,
    ThreadExecutor,
    call_interruptibly,
)
from experiments.running.training import NetworkStore, next_training_task, run_training
from experiments.statistics.cells import Cell
from simulator.contract.setup import Setup
from simulator.engine.narration import GameFault
from simulator.engine.tally import Tally
from simulator.files.errors import Interrupted, PakliError

CHUNK_SECONDS = 0.15
CHECKPOINT_SECONDS = 1.0
IN_FLIGHT, IN_WINDOW = 2, 32  # chunks for each worker: submitted, and held back until a slower one before them is in


class ProgressListener(Protocol):
    """Is told how a run is going. While the run waits it advances by 0, so a listener can stop it by raising."""

    def say(self, text: str) -> None: ...
    def compiling(self) -> None: ...
    def stage(self, label: str, total: float, of_games: bool = True) -> None: ...
    def advance(self, amount: float) -> None: ...


class NullListener:
    def say(self, text: str) -> None: ...
    def compiling(self) -> None: ...
    def stage(self, label: str, total: float, of_games: bool = True) -> None: ...
    def advance(self, amount: float) -> None: ...


def _chunks(
    remaining: Sequence[tuple[Job, range]], executor: Executor, seconds_per_deal: Mapping[str, float]
) -> Iterator[tuple[Job, range]]:
    for job, deals in remaining:
        guess = 1.0 if any(strategy.search for strategy in job.strategies) else 256.0 / job.rotations
        most = math.ceil(len(deals) / executor.workers) if len(remaining) < 2 * executor.workers else len(deals)
        while deals:
            guess *= 2 ** (1 / executor.workers)  # until a first chunk has been timed
            timed = CHUNK_SECONDS / seconds_per_deal[job.key] if job.key in seconds_per_deal else guess
            size = max(1, int(min(timed, guess, most)))
            if job is remaining[-1][0]:  # the last chunks shrink, so that the workers finish together
                size = min(size, max(len(deals) // (2 * executor.workers), size // 16, 1))
            if job.key in seconds_per_deal:
                guess = min(4 * guess, 1e9)
            yield job, deals[:size]
            deals = deals[size:]


def _results(
    remaining: Sequence[tuple[Job, range]], executor: Executor, networks: NetworkStore, listener: ProgressListener
) -> Iterator[tuple[Job, TaskResult]]:
    """In order, so that what is done is always the first deals of a job, and an error always that of the first."""
    seconds_per_deal: dict[str, float] = {}
    chunks = _chunks(remaining, executor, seconds_per_deal)
    read: dict[str, bytes] = {}  # for the last job, since the next often has the same players

    def ready(job: Job) -> Job:
        nonlocal read
        read = {run.name: read.get(run.name) or networks[run] for run in job.all_training_runs}
        return job.with_networks(lambda run: read[run.name])

    window: dict[Future[Any], Job] = {}  # in the order in which they were submitted
    arrived: dict[Future[Any], TaskResult | PakliError] = {}
    done: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()
    while True:
        in_flight = len(window) - len(arrived)
        room = min(IN_FLIGHT * executor.workers - in_flight, IN_WINDOW * executor.workers - len(window))
        for job, deals in itertools.islice(chunks, max(0, room)):
            window[future := executor.submit(Chunk(ready(job), deals))] = job
            future.add_done_callback(done.put)
        if not window:
            return
        executor.check_health()
        try:
            future = done.get(timeout=POLL_SECONDS)
            result = arrived[future] = executor.collect(future)
            seconds_per_deal[window[future].key] = max(result.seconds, 1e-6) / result.value.deals
        except queue.Empty:
            listener.advance(0)
            continue
        except Interrupted:
            raise
        except PakliError as error:
            arrived[future] = error
        while (first := next(iter(window), None)) and first in arrived:
            outcome = arrived.pop(first)
            if isinstance(outcome, PakliError):
                raise outcome
            yield window.pop(first), outcome


class Runner:
    """Use it in a `with` block. `before_saving` is called whenever progress is about to be saved, and
    `check` before any rules are played."""

    def __init__(
        self,
        checkpoints: CheckpointStore | None = None,
        jobs: int | None = None,
        listener: ProgressListener | None = None,
        cluster: Executor | None = None,
        before_saving: Callable[[], None] = lambda: None,
        networks: NetworkStore | None = None,
        debug: bool = False,
        check: Callable[[Setup], None] | None = None,
    ) -> None:
        self.networks, self._debug, self._check = networks or NetworkStore(), debug, None if debug else check
        self.checkpoints, self.diagnostics = checkpoints or CheckpointStore(), Diagnostics()
        self.listener = listener or NullListener()
        self._workers, self._cluster, self._before_saving = jobs or joblib.cpu_count(), cluster, before_saving
        self._executors: dict[type, Executor] = {}
        self._discovered: set[str] = set()

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *_: object) -> None:
        while self._executors:
            self._executors.popitem()[1].shutdown()

    def with_compact_checkpoints(self) -> "Runner":
        """The same runner, but for games that need no intervals, and so take little room to save."""
        other = copy.copy(self)
        other.checkpoints = CheckpointStore(self.checkpoints.blobs.folder, compact=True)
        return other

    def with_passing_checkpoints(self) -> "Runner":
        """The same runner, but for many small jobs that are quicker to play again than to save. They go with it."""
        other = copy.copy(self)
        other.checkpoints = CheckpointStore()
        return other

    def without_diagnostics(self) -> "Runner":
        """The same runner, but for games that are no part of the run's count or its warnings."""
        other = copy.copy(self)
        other.diagnostics = Diagnostics()
        return other

    def without_checks(self) -> "Runner":
        """The same runner, but for rules that are only tried out, and are played again before anything is shown."""
        other = copy.copy(self)
        other._check = None
        return other

    def cell(self, jobs: Job | Sequence[Job], finish: bool = True) -> Cell:
        """A job's games, or those of the stages of one. With `finish`, any that are missing are played first."""
        stages, tallies = [jobs] if isinstance(jobs, Job) else jobs, []
        for job in stages:
            tally = self.checkpoints[job]
            if finish and tally.deals < len(job.deals):  # its file was damaged since it was played
                self.play([job])
                tally = self.checkpoints[job]
            tallies.append(tally)
        return Cell(functools.reduce(operator.add, tallies), stages[0].setup, stages[0].lineup)

    def play(self, jobs: Sequence[Job], label: str = "Playing", deals: int | None = None) -> None:
        """Finish these jobs, or their first so many deals. Whatever stops it, the chunks that are done are kept."""
        remaining, resumed = [], {}
        for job in {job.key: job for job in jobs}.values():
            tally = self.checkpoints[job]
            self.diagnostics.record(job, tally)
            if left := job.deals[tally.deals : deals]:
                remaining.append((replace(job, debug=self._debug), left))
            if 0 < tally.deals < len(job.deals):
                resumed[job.key] = tally
        for job, _ in remaining:
            if self._check:
                self._check(job.setup)
        for needs_training in (False, True):  # a fault is found before any long wait, and on a deal that can be named
            if own := [(job, left) for job, left in remaining if bool(job.training_runs) == needs_training]:
                self._play(own, resumed, label)

    def _play(self, remaining: Sequence[tuple[Job, range]], resumed: Mapping[str, Tally], label: str) -> None:
        self.train([run for job, _ in remaining for run in job.all_training_runs])
        executor = self._executor_for([job for job, _ in remaining])
        for job, deals in remaining if self._debug else ():
            ready = job.with_networks(self.networks.__getitem__)
            call_interruptibly(functools.partial(_debug_first_fault, ready, deals))
        self.listener.stage(label, sum(len(deals) * job.rotations for job, deals in remaining))
        self._merge(_results(remaining, executor, self.networks, self.listener), resumed)

    def train(self, runs: Sequence[TrainingRun]) -> None:
        """Finish these training runs, and first any that they build on."""
        missing = [run for run in {run.name: run for run in runs}.values() if not self.networks.find(run)]
        if needed := [earlier for run in missing for earlier in run.earlier]:
            self.train(needed)
            missing = [run for run in missing if not self.networks.find(run)]  # one may have been another's start
        if not missing:
            return
        if not self._cluster:
            for run in {run.rival and run.rival.name: run for run in missing}.values():  # compiles here, once
                call_interruptibly(next_training_task(run, self.networks, self.checkpoints.blobs).compile)
        first = missing[0]
        verb = "Testing" if first.is_only_a_test else "Adapting" if first.earlier and not first.rival else "Training"
        who = "challengers" if first.rival else "players"
        self.listener.stage(f"{verb} {len(missing)} {who}", sum(run.usual_share for run in missing), of_games=False)
        executor = self._cluster or self._local_executor(ThreadExecutor)
        for work in run_training(missing, executor, self.networks, self.checkpoints.blobs, self._before_saving):
            self.listener.advance(work)

    def _executor_for(self, jobs: Sequence[Job]) -> Executor:
        if self._cluster:
            self._discover_files(jobs)
            return self._cluster
        sorts = {(job.probe, *(strategy.name for strategy in job.strategies)): job for job in jobs}
        for job in sorts.values():  # compiles here, once, before any worker needs it
            call_interruptibly(functools.partial(job.with_networks(self.networks.__getitem__).play, range(0)))
        threads_suffice = self._workers == 1 or all(job.compiled for job in jobs)
        return self._local_executor(ThreadExecutor if threads_suffice else ProcessExecutor)

    def _discover_files(self, jobs: Sequence[Job]) -> None:
        """A NumPy plug-in may read its data only when it is asked. A deal played on this machine shows what to send."""
        trials = {replace(job, deals=range(1)).key: job for job in jobs if not job.compiled}
        for key in trials.keys() - self._discovered:
            self._discovered.add(key)
            try:
                executor = self._local_executor(ProcessExecutor)
                for job, result in _results([(trials[key], range(1))], executor, self.networks, NullListener()):
                    _record_files_read(job, result)
            except PakliError:  # the cluster will meet the same fault, and say so
                self._executors.pop(ProcessExecutor).shutdown()

    def _local_executor(self, kind: type[ThreadExecutor | ProcessExecutor]) -> Executor:
        if kind not in self._executors:
            self._executors[kind] = kind(1 if self._cluster else self._workers)
        return self._executors[kind]

    def _merge(self, results: Iterator[tuple[Job, TaskResult]], resumed: Mapping[str, Tally]) -> None:
        so_far: tuple[Job, Tally] | None = None  # of a job that is not yet finished and saved
        saved_at = time.monotonic()
        try:
            for job, result in results:
                _record_files_read(job, result)
                if so_far and so_far[0] is not job:
                    self._checkpoint(*so_far)
                    so_far = None
                earlier = so_far[1] if so_far else resumed.get(job.key)
                total = earlier + result.value if earlier else result.value
                so_far = job, total
                if total.deals == len(job.deals) or time.monotonic() > saved_at + CHECKPOINT_SECONDS:
                    self._checkpoint(job, total)
                    saved_at = time.monotonic()
                if total.deals == len(job.deals):
                    so_far = None
                self.listener.advance(result.value.games)
        finally:
            if so_far:
                self._checkpoint(*so_far)

    def _checkpoint(self, job: Job, tally: Tally) -> None:
        self._before_saving()
        self.checkpoints[job] = tally
        self.diagnostics.record(job, tally)


def _debug_first_fault(job: Job, deals: range) -> None:
    """Compiled games find it quickly, and then only that deal need be played in Python."""
    try:
        replace(job, debug=False).play(deals)
    except GameFault as fault:
        if fault.deal is not None:
            job.play(range(fault.deal, fault.deal + 1))
        raise


def _record_files_read(job: Job, result: TaskResult) -> None:
    for number, read in result.files_read.items():
        job.programs[number].adopt(*read)
