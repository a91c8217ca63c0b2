"""Running on a Dask cluster. Jobs carry their own game and strategy text, so workers need only Pakli installed."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import joblib

import simulator
from simulator.files.disk import program_digest
from simulator.files.errors import PakliError

TIMEOUT_SECONDS = 10
# Evaluated on each worker. As text it runs there whatever version of Pakli, or none, is installed.
_WHO_ARE_YOU = (
    "(__import__('simulator').__version__,"
    " __import__('simulator.files.disk').files.disk.program_digest('simulator', 'strategies', 'experiments'))"
)


def check_workers(answers: dict[str, Any]) -> None:
    mine = (simulator.__version__, program_digest("simulator", "strategies", "experiments"))
    for worker, answer in answers.items():
        if answer != mine:
            theirs = f"Pakli {answer[0]} (code {answer[1][:8]})" if isinstance(answer, tuple) else "no working Pakli"
            raise PakliError(
                f"the worker at {worker} has {theirs}, and this is Pakli {mine[0]} (code {mine[1][:8]}). "
                "Install the same version on every worker."
            )


def _connect(distributed: Any, address: str) -> Any:
    """Dask's own timeout does not cover a port that accepts and then says nothing, so a thread does the waiting."""
    clients = []

    def connect() -> None:
        with suppress(Exception):
            clients.append(distributed.Client(address, timeout=TIMEOUT_SECONDS, set_as_default=False))

    thread = threading.Thread(target=connect, daemon=True)
    thread.start()
    thread.join(TIMEOUT_SECONDS + 1)
    if not clients:
        raise PakliError(f"no Dask scheduler answers at {address}. Check the address, and that it runs.")
    return clients[0]


@contextmanager
def cluster(address: str | None) -> Iterator[int]:
    """Point joblib at a scheduler, and give its number of worker threads. Without an address, give 0."""
    if not address:
        yield 0
        return
    try:
        import distributed
    except ImportError:
        raise PakliError('--scheduler needs Dask. In a copy of Pakli, run: pip install ".[dask]"') from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    client = _connect(distributed, address)
    with client, client.as_current():
        try:
            client.wait_for_workers(1, timeout=TIMEOUT_SECONDS)
        except TimeoutError:
            raise PakliError(f"the scheduler at {address} has no workers. Start one: dask worker {address}") from None
        check_workers(client.run(eval, _WHO_ARE_YOU, {}, on_error="return"))
        try:
            with joblib.parallel_config(backend="dask", client=client):
                yield max(2, sum(client.nthreads().values()))
        except (distributed.KilledWorker, distributed.CancelledError, distributed.comm.CommClosedError) as error:
            raise PakliError(f"the cluster at {address} failed: {error}") from error
