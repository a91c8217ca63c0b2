"""Notices when another program has saved one of a game's files."""

from collections.abc import Iterable
from pathlib import Path

from simulator.sheets.writing import SUFFIXES

Stamp = tuple[int, int] | None


def _stamp(path: Path) -> Stamp:
    try:
        facts = path.stat()
    except OSError:
        return None
    return facts.st_mtime_ns, facts.st_size


class FileWatcher:
    """Until a game has loaded, nobody knows which files it needs. So all that are like it in its folder count."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._is_broad = folder, True
        self._seen: dict[Path, Stamp] = {}
        self._last: dict[Path, Stamp] = {}

    def _look(self) -> dict[Path, Stamp]:
        near = self._folder.glob("*") if self._is_broad else ()
        paths = {*self._seen, *(path for path in near if path.suffix.lower() in (".py", ".toml", ".txt", *SUFFIXES))}
        return {path: _stamp(path) for path in paths}

    def before_loading(self) -> None:
        self._is_broad = True
        self._seen = self._look()

    def after_loading(self, files: Iterable[Path]) -> None:
        self._seen, self._is_broad = {path: self._seen.get(path) or _stamp(path) for path in files}, False

    def has_changed(self) -> bool:
        """Only once two looks agree, since a file may be half written."""
        before, self._last = self._last, self._look()
        return self._seen != self._last == before
