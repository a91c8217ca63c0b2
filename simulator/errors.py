"""Errors that a user can mend, and forgiving look-up of the names that users type."""

import difflib
import unicodedata
from collections.abc import Iterable, Iterator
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


def fold(name: str) -> str:
    """A name without its case, accents or choice of separator."""
    letters = unicodedata.normalize("NFKD", name.strip().casefold())
    return "".join(c for c in letters if not unicodedata.combining(c)).replace("-", "_").replace(" ", "_")


def find(name: object, known: Iterable[str], what: str) -> str:
    """The known name that was meant, or an error that offers the nearest one."""
    names = list(known)
    if name in names:
        return str(name)
    folded = {fold(candidate): candidate for candidate in names}
    typed = fold(str(name))
    if typed in folded:
        return folded[typed]
    near = [key for key in folded if key.endswith(f".{typed}")] or difflib.get_close_matches(typed, folded, 1, 0.5)
    hint = f" Did you mean '{folded[near[0]]}'?" if near else ""
    choices = f" Choose from: {', '.join(names)}." if names else " There are none to choose from."
    raise PakliError(f"unknown {what} '{name}'.{hint}{choices if len(names) <= 20 or not near else ''}")
