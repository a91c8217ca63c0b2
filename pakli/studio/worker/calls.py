"""One call from the server: it passes on how the work is going, and stops the work once it is cancelled."""

import time
from collections.abc import Callable
from typing import Any

from pakli.studio.messages import Status

QUIET_SECONDS = 0.25
PLAINLY = {
    "Training": "The bots are learning the game from nothing, which can take minutes",
    "Adapting": "The bots are practising the changed rules",
}


class Cancelled(BaseException):
    pass


class Call:
    """A `ProgressListener`. Its `step` is told before each stage."""

    def __init__(self, send: Callable[..., None]) -> None:
        self._send, self._is_cancelled, self.step = send, False, ""
        self._label, self._total, self._done, self._told = "", 1.0, 0.0, 0.0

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
        self._label = self.step + PLAINLY.get(label.split()[0] if label.endswith(" players") else "", label)
        self._total, self._done, self._told = total, 0.0, time.monotonic()
        self.show(Status(self._label))

    def advance(self, amount: float) -> None:
        self._stop_if_cancelled()
        self._done += amount
        if self._label and (now := time.monotonic()) > self._told + QUIET_SECONDS:
            self._told = now
            self._send(Status(self._label, min(1.0, self._done / self._total)))
