"""A Dask cluster as a crew. Users' files travel with the work, so workers need only Pakli installed."""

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
from experiments.planning.jobs import Work
from experiments.running.crews import Chunk, fulfil
from experiments.running.parcels import Post
from simulator.files.disk import program_digest
from simulator.files.errors import Interrupted, PakliError

TIMEOUT_SECONDS = 10  # for a scheduler to answer, and for its first worker
PATIENCE_SECONDS = 60  # for a cluster that has lost every worker, or has gone quiet, in mid-run


def _errand() -> Callable[..., Any]:
    """What a worker runs. As a local function it is sent whole, so it runs under any version of Pakli, or none."""

    def errand(wanted: tuple[str, str], packages: tuple[str, ...], work: bytes = b"", *programs: bytes) -> Any:
        """Gives the chunk, or else the worker's version if that is not the wanted one."""
        import contextlib
        import importlib
        import pickle

        version = code = ""
        with contextlib.suppress(Exception):
            version = importlib.import_module("simulator").__version__
            code = importlib.import_module("simulator.files.disk").program_digest(*packages)
        if (version, code) != wanted:
            return version, code
        if not work:
            return None
        return importlib.import_module("experiments.running.crews").play_parcel(pickle.loads(work), programs)

    return errand


def _attempt(function: Callable[[], Any], seconds: float) -> Any:
    """A call's result, or None if it fails or takes longer. Dask's own timeouts do not cover a silent peer."""
    future: Future[Any] = Future()
    threading.Thread(target=fulfil, args=(future, function), daemon=True).start()
    with suppress(Exception):
        return future.result(seconds)


def _connect(distributed: Any, address: str) -> Any:
    connect = functools.partial(distributed.Client, address, timeout=TIMEOUT_SECONDS, set_as_default=False)
    if (client := _attempt(connect, TIMEOUT_SECONDS + 1)) is None:
        raise PakliError(f"no Dask scheduler answers at {address}. Check the address, and that it runs.")
    return client


class Cluster:
    def __init__(self, address: str, say: Callable[[str], None]) -> None:
        try:
            import distributed
        except ImportError:
            raise PakliError('--scheduler needs Dask. In a copy of Pakli, run: pip install ".[dask]"') from None
        for logger in ("distributed", "distributed.client"):  # they would add tracebacks to what is said here
            logging.getLogger(logger).setLevel(logging.CRITICAL)
        self.address, self.size, self._say, self._dask = address, 1, say, distributed
        self._version, self._errand = (simulator.__version__, program_digest(*PLAYING_PACKAGES)), _errand()
        self._client = _connect(distributed, address)
        self._out: set[Any] = set()  # Dask cancels a task whose future nobody holds
        # A task, and not scattered data, so that the scheduler can make it again when its worker dies.
        self._post = Post(lambda key, data: self._client.submit(bytes, data, key=f"pakli-program-{key}"))
        self._asked = self._staffed = time.monotonic()
        self._deserted = False
        try:
            self._meet_workers()
        except BaseException:
            self.close()
            raise

    def _meet_workers(self) -> None:
        with self._connected():
            try:
                self._client.wait_for_workers(1, timeout=TIMEOUT_SECONDS)
            except TimeoutError:
                address = self.address
                raise PakliError(
                    f"the scheduler at {address} has no workers. Start one: dask worker {address}"
                ) from None
            answers = self._client.run(self._errand, self._version, PLAYING_PACKAGES, on_error="ignore")
            self.size = max(1, self._threads())
        for worker, version in answers.items():
            if version:
                raise self._refusal(f"the worker at {worker}", *version)

    def _refusal(self, worker: str, version: str, code: str) -> Interrupted:
        theirs = f"Pakli {version} (code {code[:8] or 'unknown'})" if version else "no working Pakli"
        return Interrupted(
            f"{worker} has {theirs}, and this is Pakli {self._version[0]} (code {self._version[1][:8]}). "
            "Install the same version on every worker."
        )

    def _threads(self) -> int:
        return int(sum(self._client.nthreads(callback_timeout=PATIENCE_SECONDS).values()))

    @contextmanager
    def _connected(self) -> Iterator[None]:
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
            raise self._lost() from error

    def _lost(self) -> Interrupted:
        return Interrupted(f"the scheduler at {self.address} no longer answers.")

    def submit(self, work: Work) -> "Future[Any]":
        with self._connected():
            parcel, programs = self._post.pack(work)
            sent = pickle.dumps(parcel)
            task = self._client.submit(self._errand, self._version, PLAYING_PACKAGES, sent, *programs, pure=False)
        future: Future[Any] = Future()

        def fetch(task: Any) -> None:
            fulfil(future, task.result)
            self._out.discard(task)

        self._out.add(task)
        # Fetching waits for ever if the worker has died meanwhile, so it is kept off Dask's one callback thread.
        task.add_done_callback(lambda task: threading.Thread(target=fetch, args=(task,), daemon=True).start())
        return future

    def collect(self, future: "Future[Any]") -> Chunk:
        with self._connected():
            answer = future.result()
        if not isinstance(answer, Chunk):
            raise self._refusal("a worker that joined the cluster", *answer)
        return answer

    def check(self) -> None:
        """Also follows the cluster's size."""
        if self._client.status != "running":
            raise self._lost()
        if time.monotonic() < self._asked + 1:
            return
        with self._connected():
            threads, self._asked = self._threads(), time.monotonic()
        if threads:
            self.size, self._staffed = threads, self._asked
        elif not self._deserted:
            self._staffed = self._asked
            self._say(f"The cluster has no workers left. Waiting up to {PATIENCE_SECONDS} seconds for one.")
        elif self._asked > self._staffed + PATIENCE_SECONDS:
            raise Interrupted(
                f"the cluster at {self.address} has lost all its workers. They may lack memory, or a plug-in may "
                "crash them: see the workers' logs."
            )
        self._deserted = not threads

    def close(self) -> None:
        """The scheduler drops the tasks of a client that has gone. One that is lost is not waited for."""
        _attempt(self._client.close, 0.3)
