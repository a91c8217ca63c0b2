"""A Dask cluster as an executor. Users' files travel with the tasks, so workers need only Pakli installed."""

import functools
import logging
import pickle
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from typing import Any

import simulator
from experiments.planning.identity import PLAYING_PACKAGES
from experiments.planning.jobs import Task
from experiments.running.executors import TaskResult, run_into_future
from experiments.running.serialization import TaskSerializer
from simulator.files.disk import program_digest
from simulator.files.errors import Interrupted, PakliError

TIMEOUT_SECONDS = 10  # for a scheduler to answer, and for its first worker
GRACE_SECONDS = 60  # for a cluster that has lost every worker, or has gone quiet, in mid-run


def _entry_point() -> Callable[..., Any]:
    """What a worker runs. As a local function it is sent whole, so it runs under any version of Pakli, or none."""

    def entry_point(wanted: tuple[str, str], packages: tuple[str, ...], task: bytes = b"", *programs: bytes) -> Any:
        """Gives the task's result, or else the worker's version if that is not the wanted one."""
        import contextlib
        import importlib
        import pickle

        version = code = ""
        with contextlib.suppress(Exception):
            version = importlib.import_module("simulator").__version__
            code = importlib.import_module("simulator.files.disk").program_digest(*packages)
        if (version, code) != wanted:
            return version, code
        if not task:
            return None
        return importlib.import_module("experiments.running.executors").run_serialized(pickle.loads(task), programs)

    return entry_point


def _call_with_timeout(function: Callable[[], Any], seconds: float) -> Any:
    """A call's result, or None if it fails or takes longer. Dask's own timeouts do not cover a silent peer."""
    future: Future[Any] = Future()
    threading.Thread(target=run_into_future, args=(future, function), daemon=True).start()
    with suppress(Exception):
        return future.result(seconds)


def _connect(distributed: Any, address: str) -> Any:
    connect = functools.partial(distributed.Client, address, timeout=TIMEOUT_SECONDS, set_as_default=False)
    if (client := _call_with_timeout(connect, TIMEOUT_SECONDS + 1)) is None:
        raise PakliError(f"no Dask scheduler answers at {address}. Check the address, and that it runs.")
    return client


class DaskExecutor:
    def __init__(self, address: str, say: Callable[[str], None]) -> None:
        try:
            import distributed
        except ImportError:
            raise PakliError('--scheduler needs Dask. In a copy of Pakli, run: pip install ".[dask]"') from None
        for logger in ("distributed", "distributed.client"):  # they would add tracebacks to what is said here
            logging.getLogger(logger).setLevel(logging.CRITICAL)
        self.address, self.workers, self._say, self._dask = address, 1, say, distributed
        self._version, self._entry_point = (simulator.__version__, program_digest(*PLAYING_PACKAGES)), _entry_point()
        self._client = _connect(distributed, address)
        self._pending: set[Any] = set()  # Dask cancels a task whose future nobody holds
        # A task, and not scattered data, so that the scheduler can make it again when its worker dies.
        self._serializer = TaskSerializer(
            lambda key, data: self._client.submit(bytes, data, key=f"pakli-program-{key}")
        )
        self._polled_at = self._had_workers_at = time.monotonic()
        self._has_no_workers = False
        try:
            self._check_workers()
        except BaseException:
            self.shutdown()
            raise

    def __enter__(self) -> "DaskExecutor":
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()

    def _check_workers(self) -> None:
        with self._translating_errors():
            try:
                self._client.wait_for_workers(1, timeout=TIMEOUT_SECONDS)
            except TimeoutError:
                address = self.address
                raise PakliError(
                    f"the scheduler at {address} has no workers. Start one: dask worker {address}"
                ) from None
            mismatches = self._client.run(self._entry_point, self._version, PLAYING_PACKAGES, on_error="ignore")
            self.workers = max(1, self._threads())
        for worker, version in mismatches.items():
            if version:
                raise self._version_mismatch(f"the worker at {worker}", *version)

    def _version_mismatch(self, worker: str, version: str, code: str) -> Interrupted:
        theirs = f"Pakli {version} (code {code[:8] or 'unknown'})" if version else "no working Pakli"
        return Interrupted(
            f"{worker} has {theirs}, and this is Pakli {self._version[0]} (code {self._version[1][:8]}). "
            "Install the same version on every worker."
        )

    def _threads(self) -> int:
        return int(sum(self._client.nthreads(callback_timeout=GRACE_SECONDS).values()))

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except PakliError:
            raise
        except self._dask.KilledWorker as error:
            raise Interrupted(
                f"the same games killed {error.allowed_failures + 1} workers of the cluster at {self.address}, "
                "one after another. They may lack memory, or a plug-in may crash them: see the workers' logs."
            ) from error
        except (Exception, CancelledError) as error:
            if self._client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise Interrupted(f"a worker of the cluster at {self.address} failed: {error!r}.") from error
            raise self._scheduler_lost() from error

    def _scheduler_lost(self) -> Interrupted:
        return Interrupted(f"the scheduler at {self.address} no longer answers.")

    def submit(self, task: Task) -> "Future[Any]":
        with self._translating_errors():
            serialized, programs = self._serializer.serialize(task)
            payload = pickle.dumps(serialized)
            remote = self._client.submit(
                self._entry_point, self._version, PLAYING_PACKAGES, payload, *programs, pure=False
            )
        future: Future[Any] = Future()

        def fetch(remote: Any) -> None:
            run_into_future(future, remote.result)
            self._pending.discard(remote)

        self._pending.add(remote)
        # Fetching waits for ever if the worker has died meanwhile, so it is kept off Dask's one callback thread.
        remote.add_done_callback(lambda remote: threading.Thread(target=fetch, args=(remote,), daemon=True).start())
        return future

    def collect(self, future: "Future[Any]") -> TaskResult:
        with self._translating_errors():
            result = future.result()
        if not isinstance(result, TaskResult):
            raise self._version_mismatch("a worker that joined the cluster", *result)
        return result

    def check_health(self) -> None:
        """Also follows the cluster's size."""
        if self._client.status != "running":
            raise self._scheduler_lost()
        if time.monotonic() < self._polled_at + 1:
            return
        with self._translating_errors():
            threads, self._polled_at = self._threads(), time.monotonic()
        if threads:
            self.workers, self._had_workers_at = threads, self._polled_at
        elif not self._has_no_workers:
            self._had_workers_at = self._polled_at
            self._say(f"The cluster has no workers left. Waiting up to {GRACE_SECONDS} seconds for one.")
        elif self._polled_at > self._had_workers_at + GRACE_SECONDS:
            raise Interrupted(
                f"the cluster at {self.address} has lost all its workers. They may lack memory, or a plug-in may "
                "crash them: see the workers' logs."
            )
        self._has_no_workers = not threads

    def shutdown(self) -> None:
        """The scheduler drops the tasks of a client that has gone. One that is lost is not waited for."""
        _call_with_timeout(self._client.close, 0.3)
