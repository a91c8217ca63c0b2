"""An output stream that may be closed at the other end, as by `| head`, without harm to the program."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO


class Outlet:
    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream or io.StringIO()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._while_heard():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._while_heard():
            self._stream.flush()

    @contextmanager
    def _while_heard(self) -> Iterator[None]:
        try:
            yield
        except OSError:  # from now on, and when Python flushes it at exit, the text goes nowhere
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())
