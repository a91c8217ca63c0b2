"""Schedules trainings as short tasks, with a checkpoint after each, and stores the trained networks."""

import queue
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from experiments.planning.courses import Course, Lesson
from experiments.running.checkpoints import BlobStore
from experiments.running.executors import POLL_SECONDS, Executor
from simulator.files.cache import recall, remember
from simulator.files.errors import Interrupted


class NetworkStore:
    """The networks that a run plays with, which its folder keeps. Any that the cache has need no training."""

    def __init__(self, folder: Path | None = None) -> None:
        self._blobs = BlobStore(folder)

    def find(self, course: Course) -> bytes | None:
        network = self._blobs[course.name]
        if not network and (key := course.cache_key) and (network := recall("trained", key)):
            self._blobs[course.name] = network
        return network

    def save(self, course: Course, network: bytes) -> None:
        self._blobs[course.name] = network
        if key := course.cache_key:
            remember("trained", key, network)

    def __getitem__(self, course: Course) -> bytes:
        if network := self.find(course):
            return network
        raise Interrupted(f"the trained player {course.name} was removed or damaged while the run went on.")


def next_training_task(course: Course, networks: NetworkStore, checkpoints: BlobStore) -> Lesson:
    return Lesson(course, checkpoints[course.name] or b"", tuple(networks[earlier] for earlier in course.earlier))


def run_training(
    courses: Sequence[Course],
    executor: Executor,
    networks: NetworkStore,
    checkpoints: BlobStore,
    before_saving: Callable[[], None],
) -> Iterator[float]:
    """Yields the share of a course that each task adds. A course has one task in flight at a time, so their order
    and which worker runs them change nothing."""
    waiting, shares = deque(courses), dict[str, float]()
    in_flight: dict[Future[Any], Course] = {}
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
            continue
        course, step = in_flight.pop(future), executor.collect(future).value
        before_saving()
        if step.share < 1:
            checkpoints[course.name] = step.data
            waiting.insert(min(len(waiting), executor.workers), course)  # a few take turns, so that they end together
        else:
            networks.save(course, step.data)
            checkpoints.discard(course.name)
        yield step.share - shares.get(course.name, 0)
        shares[course.name] = step.share
