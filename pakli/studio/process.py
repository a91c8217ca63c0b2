"""The server's end of the worker process. A call that is cancelled here is cancelled there."""

import asyncio
import itertools
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from simulator.files.errors import PakliError

UPDATE, RESULT, ERROR = range(3)
CRASHED = "the game's code ended the process that played it. Mend the file and save it, or undo the change."


class Worker:
    """It starts when it is first called, and again after a crash. `generation` counts those that have ended."""

    def __init__(self, scratch: Path) -> None:
        self._scratch, self._numbers, self.generation = scratch, itertools.count(), 0
        self._process: subprocess.Popen[bytes] | None = None
        self._calls: dict[int, tuple[asyncio.Future[Any], Callable[[Any], None]]] = {}
        self._cancelled: dict[int, float] = {}

    @property
    def stuck_since(self) -> float | None:
        """When the oldest call that is still running was cancelled."""
        return min(self._cancelled.values(), default=None)

    def _start(self) -> "subprocess.Popen[bytes]":
        """-P keeps the designer's folder off the search path, and a session of its own keeps Ctrl-C away."""
        command = [sys.executable, "-P", "-m", "pakli.studio.worker", str(self._scratch)]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        threading.Thread(target=self._listen, args=(process, asyncio.get_running_loop()), daemon=True).start()
        return process

    def _listen(self, process: Any, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(RuntimeError), process.stdout:  # the loop may have closed
            with suppress(EOFError, pickle.UnpicklingError):
                while True:
                    loop.call_soon_threadsafe(self._hear, *pickle.load(process.stdout))
            loop.call_soon_threadsafe(lambda: self.stop(CRASHED) if process is self._process else None)

    def _hear(self, number: int, sort: int, value: Any) -> None:
        if sort != UPDATE:
            self._cancelled.pop(number, None)
        if number in self._calls and not (call := self._calls[number])[0].done():
            future, on_update = call
            {UPDATE: on_update, RESULT: future.set_result, ERROR: future.set_exception}[sort](value)

    def _send(self, *message: Any) -> None:
        assert self._process and self._process.stdin
        with suppress(OSError):  # it has crashed, as the listener is about to say
            self._process.stdin.write(pickle.dumps(message))
            self._process.stdin.flush()

    async def call(self, method: str, *arguments: Any, on_update: Callable[[Any], None] = lambda _: None) -> Any:
        """One of `worker.service.Service`."""
        process = self._process = self._process or self._start()
        number, future = next(self._numbers), asyncio.get_running_loop().create_future()
        self._calls[number] = future, on_update
        self._send(number, method, arguments)
        try:
            return await future
        except asyncio.CancelledError:
            if process is self._process:
                self._cancelled[number] = time.monotonic()
                self._send(number, None, ())
            raise
        finally:
            del self._calls[number]

    def stop(self, reason: str = "the engine had to be started again. Try once more.") -> None:
        if process := self._process:
            self._process, self.generation = None, self.generation + 1
            with suppress(psutil.NoSuchProcess):
                for child in psutil.Process(process.pid).children(recursive=True):
                    child.kill()
            process.kill()
            process.wait()
        self._cancelled.clear()
        for number in list(self._calls):
            self._hear(number, ERROR, PakliError(reason))
