"""Schedules trainings as short tasks, with a checkpoint after each, and stores the trained networks."""

import queue
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from experiments.planning.training_runs import TrainingRun, TrainingTask
from experiments.running.checkpoints import BlobStore
from experiments.running.executors import POLL_SECONDS, Executor
from simulator.files.cache import recall, remember
from simulator.files.errors import Interrupted

LAST_FEW = 4  # trainings for each worker. These all take turns, so that none is left to run alone at the end


class NetworkStore:
    """The networks that a run plays with, which its folder keeps. Any that the cache has need no training."""

    def __init__(self, folder: Path | None = None) -> None:
        self._blobs = BlobStore(folder)

    def find(self, run: TrainingRun) -> bytes | None:
        network = self._blobs[run.name]
        if not network and (key := run.cache_key) and (network := recall("trained", key)):
            self._blobs[run.name] = network
        return network

    def save(self, run: TrainingRun, network: bytes) -> None:
        self._blobs[run.name] = network
        if key := run.cache_key:
            remember("trained", key, network)

    def __getitem__(self, run: TrainingRun) -> bytes:
        if network := self.find(run):
            return network
        raise Interrupted(f"the trained player {run.name} was removed or damaged while the run went on.")


def next_training_task(run: TrainingRun, networks: NetworkStore, checkpoints: BlobStore) -> TrainingTask:
    return TrainingTask(run, checkpoints[run.name] or b"", tuple(networks[earlier] for earlier in run.earlier))


def run_training(
    runs: Sequence[TrainingRun],
    executor: Executor,
    networks: NetworkStore,
    checkpoints: BlobStore,
    before_saving: Callable[[], None],
) -> Iterator[float]:
    """Yields the work that each task adds, in usual trainings from nothing. A run has one task in flight at a time, so
    their order and which worker runs them change nothing."""
    waiting, shares = deque(runs), dict[str, float]()
    in_flight: dict[Future[Any], TrainingRun] = {}
    done: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()
    while waiting or in_flight:
        while waiting and len(in_flight) < executor.workers:
            future = executor.submit(next_training_task(waiting[0], networks, checkpoints))
            in_flight[future] = waiting.popleft()
            future.add_done_callback(done.put)
        executor.check_health()
        try:
            future = done.get(timeout=POLL_SECONDS)
        except queue.Empty:
            yield 0
            continue
        run, step = in_flight.pop(future), executor.collect(future).value
        before_saving()
        if step.share < 1:
            checkpoints[run.name] = step.data
            is_near_end = len(waiting) < LAST_FEW * executor.workers
            waiting.insert(len(waiting) if is_near_end else executor.workers, run)
        else:
            networks.save(run, step.data)
            checkpoints.discard(run.name)
        yield (step.share - shares.get(run.name, 0)) * run.usual_share
        shares[run.name] = step.share
