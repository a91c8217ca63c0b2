"""One call from the server: it passes on how the work is going, and stops the work once it is cancelled."""

import time
from collections.abc import Callable
from typing import Any

from pakli.studio.messages import Status
from simulator.jit.compiling import on_compile

QUIET_SECONDS = 0.25
ENOUGH_TO_GUESS = 0.1  # of a stage, before the time that is left is told


class Cancelled(BaseException):
    pass


class Call:
    """A `ProgressListener`. Use it in a `with` block."""

    def __init__(self, send: Callable[..., None]) -> None:
        self._send, self._is_cancelled = send, False
        self._label, self._total, self._done = "", 1.0, 0.0
        self._began = self._told = time.monotonic()

    def __enter__(self) -> "Call":
        on_compile.set(self.compiling)
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def cancel(self) -> None:
        self._is_cancelled = True

    def _stop_if_cancelled(self) -> None:
        if self._is_cancelled:
            raise Cancelled

    def show(self, update: Any) -> None:
        self._stop_if_cancelled()
        self._send(update)

    def say(self, text: str) -> None:
        self._send(Status(text.removesuffix(".")))

    def compiling(self) -> None:
        self.say("Compiling, which is kept for next time")

    def stage(self, label: str, total: float, of_games: bool = True) -> None:
        self._label, self._total, self._done, self._began = label, total, 0.0, time.monotonic()
        self.show(Status(label))

    def advance(self, amount: float) -> None:
        self._stop_if_cancelled()
        self._done += amount
        if self._label and (now := time.monotonic()) > max(self._told, self._began) + QUIET_SECONDS:
            self._told, share = now, min(1.0, self._done / self._total)
            left = (now - self._began) * (1 / share - 1) if share > ENOUGH_TO_GUESS else None
            self._send(Status(self._label, share, left))
