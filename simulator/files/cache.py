"""The cache folder: sealed files that are safe to lose, of which the longest unused go when it is full."""

import os
import re
from contextlib import suppress
from pathlib import Path

import platformdirs

from simulator.files.disk import read_sealed, write_sealed

MAX_BYTES = 256_000_000
_PARTS = ("compiled", "checked", "trained", "answers")


def cache_folder() -> Path | None:
    """None for a user without a home folder. Then every start is cold, but right."""
    if chosen := os.environ.get("PAKLI_CACHE"):
        return Path(chosen).absolute()
    try:
        folder = Path(platformdirs.user_cache_dir("pakli"))
    except (RuntimeError, KeyError, OSError):
        return None
    return folder if folder.is_absolute() else None


def recall(part: str, name: str) -> bytes | None:
    folder = cache_folder()
    if folder is None:
        return None
    with suppress(OSError):
        os.utime(folder / part / name)
    return read_sealed(folder / part / name)


def remember(part: str, name: str, data: bytes) -> None:
    if folder := cache_folder():
        with suppress(OSError):  # a full disk, or another process that is tidying too
            write_sealed(folder / part / name, data)
            _make_room(folder)


def _make_room(folder: Path) -> None:
    """Only files named as Pakli names them are counted and removed: PAKLI_CACHE may be a folder with other things."""
    ours = (path for part in _PARTS for path in (folder / part).glob("*") if re.search("[0-9a-f]{20}$", path.name))
    total = 0
    for path, facts in sorted(((path, path.stat()) for path in ours), key=lambda pair: -pair[1].st_mtime):
        total += facts.st_size
        if total > MAX_BYTES:
            path.unlink()
