"""Sees courses through, lesson by lesson, and keeps the networks that come of them."""

import queue
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from experiments.planning.courses import Course, Lesson
from experiments.running.crews import WAKE_SECONDS, Crew
from experiments.running.store import Shelf
from simulator.files.cache import recall, remember
from simulator.files.errors import Interrupted


class Library:
    """The networks that a run plays with, which its folder keeps. Any that the cache has need no training."""

    def __init__(self, folder: Path | None = None) -> None:
        self._shelf = Shelf(folder)

    def find(self, course: Course) -> bytes | None:
        network = self._shelf[course.name]
        if not network and (key := course.cache_key) and (network := recall("trained", key)):
            self._shelf[course.name] = network
        return network

    def keep(self, course: Course, network: bytes) -> None:
        self._shelf[course.name] = network
        if key := course.cache_key:
            remember("trained", key, network)

    def __getitem__(self, course: Course) -> bytes:
        if network := self.find(course):
            return network
        raise Interrupted(f"the trained player {course.name} was removed or damaged while the run went on.")


def lesson_of(course: Course, library: Library, progress: Shelf) -> Lesson:
    return Lesson(course, progress[course.name] or b"", tuple(library[earlier] for earlier in course.earlier))


def teach(
    courses: Sequence[Course], crew: Crew, library: Library, progress: Shelf, before_saving: Callable[[], None]
) -> Iterator[float]:
    """Yields the share of a course that each lesson adds. A course has one lesson out at a time, so their order and
    who teaches them change nothing."""
    waiting, shares = deque(courses), dict[str, float]()
    out: dict[Future[Any], Course] = {}
    done: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()
    while waiting or out:
        while waiting and len(out) < crew.size:
            future = crew.submit(lesson_of(waiting[0], library, progress))
            out[future] = waiting.popleft()
            future.add_done_callback(done.put)
        crew.check()
        try:
            future = done.get(timeout=WAKE_SECONDS)
        except queue.Empty:
            continue
        course, learnt = out.pop(future), crew.collect(future).result
        before_saving()
        if learnt.share < 1:
            progress[course.name] = learnt.data
            waiting.insert(min(len(waiting), crew.size), course)  # a few take turns, so that they end together
        else:
            library.keep(course, learnt.data)
            progress.discard(course.name)
        yield learnt.share - shares.get(course.name, 0)
        shares[course.name] = learnt.share
