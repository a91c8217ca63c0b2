"""Who plays the chunks on this machine: threads for compiled code, and processes for Python, which needs them."""

import ast
import atexit
import contextvars
import functools
import itertools
import os
import pickle
import queue
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol, TypeVar, cast

import psutil

from experiments.planning.jobs import Work
from experiments.running.parcels import Parcel, Post, read_since
from simulator.engine.moves import Halted
from simulator.engine.seating import Seating
from simulator.files.errors import Interrupted

T = TypeVar("T")
WAKE_SECONDS = 0.1  # a wait without end cannot be interrupted on Windows
_THREAD_NAME = "pakli player"
_STOPS = (signal.SIGINT, signal.SIGTERM)


def _one_at_a_time(function: Callable[..., T]) -> Callable[..., T]:
    lock = threading.RLock()

    @functools.wraps(function)
    def locked(*arguments: Any, **keywords: Any) -> T:
        with lock:
            return function(*arguments, **keywords)

    return locked


# Until 3.11.8, a parse fails if another thread begins one meanwhile. Scripts and strategy files are parsed on players'
# threads, but so is the header of every array that NumPy loads, so a lock around our own calls would not do.
if sys.version_info < (3, 11, 8):
    ast.parse = _one_at_a_time(ast.parse)


@dataclass(frozen=True)
class Chunk:
    """What comes of some work. `read` has the files and the working folder of each of its programs that read more."""

    result: Any
    seconds: float
    read: Mapping[int, tuple[dict[Path, bytes], Path | None]] = field(default_factory=dict)


class Crew(Protocol):
    """`size` is how many chunks it can play at once."""

    size: int

    def submit(self, work: Work) -> "Future[Any]": ...

    def collect(self, future: "Future[Any]") -> Chunk:
        """The result of a future that is done. It is asked for once."""

    def check(self) -> None:
        """Called while waiting. Raises Interrupted if the wait is in vain."""

    def close(self) -> None:
        """Stop all play at once."""


def fulfil(future: "Future[T]", function: Callable[[], T]) -> None:
    try:
        future.set_result(function())
    except BaseException as error:
        future.set_exception(error)


def patiently(function: Callable[[], T]) -> T:
    """Call a function on another thread, so that this one hears Ctrl-C even while that one is in compiled code."""
    future: Future[T] = Future()
    thread = threading.Thread(target=contextvars.copy_context().run, args=(fulfil, future, function), daemon=True)
    thread.start()
    while thread.is_alive():
        thread.join(WAKE_SECONDS)
    return future.result()


def _timed(work: Work, watch: Callable[[Seating], None] = lambda seating: None) -> Chunk:
    began = [time.perf_counter()]

    def ready(seating: Seating) -> None:
        watch(seating)
        began.append(time.perf_counter())  # compiling and seating are no part of the pace

    result = work.do(ready)
    return Chunk(result, time.perf_counter() - began[-1])


@atexit.register
def _wait_for_chunks() -> None:
    """Python frees compiled code as it exits, which would crash a thread that is still finishing its last chunk."""
    deadline = time.monotonic() + 10
    for thread in threading.enumerate():
        if thread.name == _THREAD_NAME:
            thread.join(max(0, deadline - time.monotonic()))


class Threads:
    """They are daemons, unlike those of Python's own pool, so a game that is slow to halt keeps nobody waiting."""

    def __init__(self, size: int) -> None:
        self.size, self._closed = size, False
        self._tasks: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._seatings: dict[int, Seating] = {}  # by thread
        for _ in range(size):
            context = contextvars.copy_context()
            threading.Thread(target=context.run, args=(self._work,), name=_THREAD_NAME, daemon=True).start()

    def _work(self) -> None:
        while task := self._tasks.get():
            task()

    def _watch(self, seating: Seating) -> None:
        self._seatings[threading.get_ident()] = seating
        if self._closed:
            raise Halted

    def submit(self, work: Work) -> "Future[Chunk]":
        future: Future[Chunk] = Future()
        self._tasks.put(lambda: fulfil(future, lambda: _timed(work, self._watch)))
        return future

    def collect(self, future: "Future[Chunk]") -> Chunk:
        return future.result()

    def check(self) -> None:
        pass

    def close(self) -> None:
        self._closed = True
        for seating in list(self._seatings.values()):
            seating.halt()
        for _ in range(self.size):
            self._tasks.put(None)


def _start_worker(parent: int, folder: str) -> None:
    """A worker leaves stopping to its parent, and does not outlive it."""
    for stop in _STOPS:
        signal.signal(stop, signal.SIG_IGN)

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(WAKE_SECONDS)
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _deaf_children() -> Iterator[None]:
    """Processes started in the block hear no Ctrl-C while they load, which would fill the screen with tracebacks."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def play_parcel(parcel: Parcel, programs: Sequence[bytes | Path]) -> Chunk:
    """What a worker in another process runs."""
    chunk = _timed(parcel.open(programs))
    return replace(chunk, read={number: news for number, key in enumerate(parcel.keys) if (news := read_since(key))})


def _play_to_file(file: Path, parcel: Parcel, programs: Sequence[Path]) -> Path:
    """The pool would wait for ever for the rest of a long answer from a worker that died while giving it."""
    file.write_bytes(pickle.dumps(play_parcel(parcel, programs)))
    return file


class Processes:
    def __init__(self, size: int) -> None:
        from joblib.externals import loky

        self.size = size
        self._folder = tempfile.TemporaryDirectory(prefix="pakli-", ignore_cleanup_errors=True)
        self._pool = loky.ProcessPoolExecutor(
            size, initializer=_start_worker, initargs=(os.getpid(), self._folder.name)
        )
        self._post, self._numbers = Post(self._leave), itertools.count()

    def _leave(self, key: str, data: bytes) -> Path:
        path = Path(self._folder.name, key)
        path.write_bytes(data)
        return path

    def submit(self, work: Work) -> "Future[Path]":
        (parcel, programs), file = self._post.pack(work), Path(self._folder.name, str(next(self._numbers)))
        with self._alive(), _deaf_children():
            return cast("Future[Path]", self._pool.submit(_play_to_file, file, parcel, programs))

    def collect(self, future: "Future[Path]") -> Chunk:
        with self._alive():
            file = future.result()
        chunk: Chunk = pickle.loads(file.read_bytes())
        with suppress(OSError):
            file.unlink()
        return chunk

    @contextmanager
    def _alive(self) -> Iterator[None]:
        try:
            yield
        except BrokenExecutor:
            raise Interrupted("a worker process died, perhaps for lack of memory.") from None

    def check(self) -> None:
        pass

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)  # this too relies on psutil, and would hang with neither it nor pgrep
        self._folder.cleanup()
