"""Errors that a user can mend."""

from collections.abc import Iterator
from contextlib import contextmanager


class PakliError(Exception):
    """Bad input or a stopped run. The message says where the trouble is and how to mend it."""


@contextmanager
def within(place: str) -> Iterator[None]:
    """Put a file name or key in front of any error raised in the block."""
    try:
        yield
    except PakliError as error:
        raise PakliError(f"{place}: {error}" if place else str(error)) from error.__cause__


@contextmanager
def disk_errors() -> Iterator[None]:
    """Say in a line that a file or folder cannot be used."""
    try:
        yield
    except OSError as error:
        where = error.filename or "the disk"
        raise PakliError(
            f"cannot use {where}: {error.strerror}. Check the path, the rights and the free space."
        ) from error
