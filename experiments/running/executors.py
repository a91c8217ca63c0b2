"""Worker pools on this machine: threads for compiled code, and processes for Python, which holds the GIL."""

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

from experiments.planning.jobs import Task
from experiments.running.serialization import SerializedTask, TaskSerializer, extra_files_read
from simulator.engine.moves import Halted
from simulator.engine.seating import Seating
from simulator.files.errors import Interrupted

T = TypeVar("T")
POLL_SECONDS = 0.1  # a wait without end cannot be interrupted on Windows
_THREAD_NAME = "pakli worker"
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def _synchronized(function: Callable[..., T]) -> Callable[..., T]:
    lock = threading.RLock()

    @functools.wraps(function)
    def locked(*arguments: Any, **keywords: Any) -> T:
        with lock:
            return function(*arguments, **keywords)

    return locked


# Until 3.11.8, a parse fails if another thread begins one meanwhile. Scripts and strategy files are parsed on worker
# threads, but so is the header of every array that NumPy loads, so a lock around our own calls would not do.
if sys.version_info < (3, 11, 8):
    ast.parse = _synchronized(ast.parse)


@dataclass(frozen=True)
class TaskResult:
    """`files_read` has the files and the working folder of each of the task's programs that read further files."""

    value: Any
    seconds: float
    files_read: Mapping[int, tuple[dict[Path, bytes], Path | None]] = field(default_factory=dict)


class Executor(Protocol):
    """A worker pool. `workers` is how many tasks it can run at once."""

    workers: int

    def submit(self, task: Task) -> "Future[Any]": ...

    def collect(self, future: "Future[Any]") -> TaskResult:
        """The result of a future that is done. It is asked for once."""

    def check_health(self) -> None:
        """Called while waiting. Raises Interrupted if the wait is in vain."""

    def shutdown(self) -> None:
        """Stop every task at once."""


def run_into_future(future: "Future[T]", function: Callable[[], T]) -> None:
    try:
        future.set_result(function())
    except BaseException as error:
        future.set_exception(error)


def call_interruptibly(function: Callable[[], T]) -> T:
    """Call a function on another thread, so that this one hears Ctrl-C even while that one is in compiled code."""
    future: Future[T] = Future()
    thread = threading.Thread(
        target=contextvars.copy_context().run, args=(run_into_future, future, function), daemon=True
    )
    thread.start()
    while thread.is_alive():
        thread.join(POLL_SECONDS)
    return future.result()


def _run_timed(task: Task, watch: Callable[[Seating], None] = lambda seating: None) -> TaskResult:
    began = [time.perf_counter()]

    def ready(seating: Seating) -> None:
        watch(seating)
        began.append(time.perf_counter())  # compiling and seating are left out of the timing

    value = task.do(ready)
    return TaskResult(value, time.perf_counter() - began[-1])


@atexit.register
def _join_workers() -> None:
    """Python frees compiled code as it exits, which would crash a thread that is still finishing its last task."""
    deadline = time.monotonic() + 10
    for thread in threading.enumerate():
        if thread.name == _THREAD_NAME:
            thread.join(max(0, deadline - time.monotonic()))


class ThreadExecutor:
    """They are daemons, unlike those of Python's own pool, so a game that is slow to halt keeps nobody waiting."""

    def __init__(self, workers: int) -> None:
        self.workers, self._is_shut_down = workers, False
        self._queue: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._seatings: dict[int, Seating] = {}  # by thread
        for _ in range(workers):
            context = contextvars.copy_context()
            threading.Thread(target=context.run, args=(self._worker_loop,), name=_THREAD_NAME, daemon=True).start()

    def _worker_loop(self) -> None:
        while call := self._queue.get():
            call()

    def _register(self, seating: Seating) -> None:
        self._seatings[threading.get_ident()] = seating
        if self._is_shut_down:
            raise Halted

    def submit(self, task: Task) -> "Future[TaskResult]":
        future: Future[TaskResult] = Future()
        self._queue.put(lambda: run_into_future(future, lambda: _run_timed(task, self._register)))
        return future

    def collect(self, future: "Future[TaskResult]") -> TaskResult:
        return future.result()

    def check_health(self) -> None:
        pass

    def shutdown(self) -> None:
        self._is_shut_down = True
        for seating in list(self._seatings.values()):
            seating.halt()
        for _ in range(self.workers):
            self._queue.put(None)


def _init_worker(parent: int, folder: str) -> None:
    """A worker leaves stopping to its parent, and does not outlive it."""
    for stop in _STOP_SIGNALS:
        signal.signal(stop, signal.SIG_IGN)

    def exit_with_parent() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(POLL_SECONDS)
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()


@contextmanager
def _stop_signals_blocked() -> Iterator[None]:
    """Processes started in the block ignore Ctrl-C while they load, which would fill the screen with tracebacks."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def run_serialized(task: SerializedTask, programs: Sequence[bytes | Path]) -> TaskResult:
    """What a worker in another process runs."""
    result = _run_timed(task.load(programs))
    files_read = {number: files for number, key in enumerate(task.keys) if (files := extra_files_read(key))}
    return replace(result, files_read=files_read)


def _run_to_file(file: Path, task: SerializedTask, programs: Sequence[Path]) -> Path:
    """The pool would wait for ever for the rest of a long answer from a worker that died while giving it."""
    file.write_bytes(pickle.dumps(run_serialized(task, programs)))
    return file


class ProcessExecutor:
    def __init__(self, workers: int) -> None:
        from joblib.externals import loky

        self.workers = workers
        self._folder = tempfile.TemporaryDirectory(prefix="pakli-", ignore_cleanup_errors=True)
        self._pool = loky.ProcessPoolExecutor(
            workers, initializer=_init_worker, initargs=(os.getpid(), self._folder.name)
        )
        self._serializer, self._task_ids = TaskSerializer(self._write_program), itertools.count()

    def _write_program(self, key: str, data: bytes) -> Path:
        path = Path(self._folder.name, key)
        path.write_bytes(data)
        return path

    def submit(self, task: Task) -> "Future[Path]":
        serialized, programs = self._serializer.serialize(task)
        file = Path(self._folder.name, str(next(self._task_ids)))
        with self._reporting_dead_workers(), _stop_signals_blocked():
            return cast("Future[Path]", self._pool.submit(_run_to_file, file, serialized, programs))

    def collect(self, future: "Future[Path]") -> TaskResult:
        with self._reporting_dead_workers():
            file = future.result()
        result: TaskResult = pickle.loads(file.read_bytes())
        with suppress(OSError):
            file.unlink()
        return result

    @contextmanager
    def _reporting_dead_workers(self) -> Iterator[None]:
        try:
            yield
        except BrokenExecutor:
            raise Interrupted("a worker process died, perhaps for lack of memory.") from None

    def check_health(self) -> None:
        pass

    def shutdown(self) -> None:
        self._pool.shutdown(kill_workers=True)  # this too relies on psutil, and would hang with neither it nor pgrep
        self._folder.cleanup()
