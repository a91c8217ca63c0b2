"""Cuts jobs into chunks, plays them in parallel and merges what comes back.

A chunk's size follows the measured speed. That cannot change a result, since tallies merge in any order.
"""

import functools
import operator
import time
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from typing import Any

import joblib

from experiments.planning.jobs import Job, play_chunk
from experiments.running.store import Store
from experiments.statistics.metrics import Cell
from simulator.engine.tally import Tally
from simulator.files.errors import PakliError

CHUNK_SECONDS = 0.15
SAVE_SECONDS = 1.0


class Watcher:
    """Is told how a run is going. This one ignores it."""

    def say(self, text: str) -> None: ...
    def compiling(self) -> None: ...
    def stage(self, label: str, games: int) -> None: ...
    def advance(self, games: int) -> None: ...


class Runner:
    """`remote` is the number of workers of a cluster that joblib has been pointed at, if any."""

    def __init__(self, store: Store | None = None, jobs: int | None = None, watcher: Any = None, remote: int = 0):
        self.store, self.watcher, self.remote = store or Store(), watcher or Watcher(), remote
        self.workers = remote or jobs or joblib.cpu_count()
        self.games: dict[str, int] = {}  # of each job that was asked for

    def tally(self, jobs: Job | Sequence[Job]) -> Tally:
        """All that has been played of a job, or of the stages of one."""
        return functools.reduce(operator.add, (self.store[job] for job in ([jobs] if isinstance(jobs, Job) else jobs)))

    def play(self, jobs: Sequence[Job], label: str = "Playing") -> None:
        """Finish these jobs. Whatever stops it, the chunks that are done are kept."""
        unique = {job.key: job for job in jobs}.values()
        self.games |= {job.key: self.store[job].games for job in unique}
        todo = [job for job in unique if self.games[job.key] < len(job.deals) * job.rotations]
        if not todo:
            return
        if not self.remote:
            for job in {(job.swap_rate, *(s.name for s in job.seats)): job for job in todo}.values():
                job.play(range(0))  # compiles here, once, before any worker needs it
        left = [job.deals[self.games[job.key] // job.rotations :] for job in todo]
        self.watcher.stage(label, sum(len(deals) * job.rotations for job, deals in zip(todo, left, strict=True)))
        backend = "dask" if self.remote else "threading" if all(job.compiled for job in todo) else "loky"
        paces: dict[int, float] = {}
        parallel = joblib.Parallel(self.workers, None if self.remote else backend, "generator", batch_size=1)
        results = parallel(self._chunks(todo, left, paces))
        try:
            self._merge(todo, results, paces)
        except BrokenExecutor:
            raise PakliError("a worker process died, perhaps for lack of memory.") from None
        finally:
            with warnings.catch_warnings(action="ignore"):  # joblib remarks on the chunks that a stop leaves behind
                results.close()

    def _chunks(self, todo: list[Job], left: list[range], paces: dict[int, float]) -> Iterator[Any]:
        for number, (job, deals) in enumerate(zip(todo, left, strict=True)):
            blind = 1.0 if any(strategy.search for strategy in job.seats) else 256.0 / job.rotations
            most = -(-len(deals) // self.workers) if len(todo) < 2 * self.workers else len(deals)
            while deals:
                blind *= 2 ** (1 / self.workers)  # until a first chunk has been timed
                size = max(1, int(min(CHUNK_SECONDS / paces[number] if number in paces else blind, blind, most)))
                if number == len(todo) - 1:  # the last chunks shrink, so that the workers finish together
                    size = min(size, max(len(deals) // (2 * self.workers), size // 16, 1))
                blind = min(blind * (4 if number in paces else 1), 1e9)
                yield joblib.delayed(play_chunk)(number, job, deals[:size])
                deals = deals[size:]

    def _merge(self, todo: list[Job], results: Iterator[tuple[int, Tally, float]], paces: dict[int, float]) -> None:
        job, total, saved = None, None, time.monotonic()
        try:
            for number, tally, seconds in results:  # in order, so what is done is always the first deals of a job
                paces[number] = max(seconds, 1e-6) / tally.deals
                if job is not todo[number]:
                    job, total = None, self.store[todo[number]]
                assert total is not None
                job, total = todo[number], total + tally
                self.games[job.key] = total.games
                if total.deals == len(job.deals) or time.monotonic() > saved + SAVE_SECONDS:
                    self.store[job], saved = total, time.monotonic()
                self.watcher.advance(tally.games)
        except BaseException:
            if job is not None and total is not None:
                self.store[job] = total
            raise


def cell_of(runner: Runner, jobs: Job | Sequence[Job]) -> Cell:
    seats = (jobs if isinstance(jobs, Job) else jobs[0]).seats
    return Cell(runner.tally(jobs), [strategy.name for strategy in seats])
