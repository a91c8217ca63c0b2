"""Errors that a user can mend, and the ways in which a run is cut short."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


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
def noting(note: str) -> Iterator[None]:
    """Put what was assumed in reading a file after any error raised in the block, since it may be the cause."""
    try:
        yield
    except PakliError as error:
        raise PakliError(f"{error}\n{note}".rstrip()) from error.__cause__


_DISK_TROUBLE = {
    errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EROFS, errno.EACCES, errno.EPERM, errno.ENOENT,
    errno.ENOTDIR, errno.EISDIR, errno.EEXIST, errno.ENAMETOOLONG, errno.ELOOP, errno.ESTALE,
}  # fmt: skip


@contextmanager
def disk_errors() -> Iterator[None]:
    """Say in a line that a file or folder cannot be used, or what else the system refused."""
    try:
        yield
    except OSError as error:
        if error.errno not in _DISK_TROUBLE:
            raise Interrupted(f"the system reports {type(error).__name__}: {error}.") from error
        where = error.filename or "the disk"
        raise Interrupted(
            f"cannot use {where}: {error.strerror}. Check the path, the rights and the free space."
        ) from error


class Interrupted(PakliError):
    """Something outside the game cut a run short, such as a full disk or a dead worker. The run can be resumed."""


class Stopped(KeyboardInterrupt):
    """Ctrl-C ended a run. `command` carries it on, and `result` holds what was finished."""

    result: Any = None

    def __init__(self, path: Path, command: str) -> None:
        super().__init__(f"stopped early; what was finished is in {path}. To go on: {command}")
        self.path, self.command = path, command
