"""Tells a user's own modules and data from those of Python, of installed libraries and of the system."""

import functools
import os
import site
import sys
import sysconfig
from collections.abc import Sequence
from importlib.machinery import PathFinder
from pathlib import Path

from simulator.files.errors import PakliError

_PAKLI = Path(__file__).resolve().parents[2]
_PRIVATE = ("simulator", "strategies", "experiments", "reports")
_SYSTEM = [Path(folder) for folder in ("/proc", "/sys", "/dev", "/etc", "/usr/share", "/usr/lib", "/System")]


@functools.cache
def _libraries(search_path: tuple[str, ...]) -> list[Path]:
    """The folders of Python itself and of installed packages."""
    folders = {sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")}
    folders |= {*site.getsitepackages(), os.path.join(sys.base_prefix, "DLLs")}
    folders |= {entry for entry in search_path if entry and any(Path(entry).glob("*.dist-info"))}
    return [Path(folder).resolve() for folder in folders]


@functools.cache
def _linked(search_path: tuple[str, ...]) -> set[str]:
    """The folders that editable installs have put on the search path."""
    links = (link for folder in _libraries(search_path) for link in folder.glob("*.pth"))
    return {line.strip() for link in links for line in link.read_text(errors="replace").splitlines()}


def _is_installed(path: Path) -> bool:
    folders = [*_libraries(tuple(sys.path)), *(_PAKLI / package for package in ("pakli", *_PRIVATE))]
    return any(path.is_relative_to(folder) for folder in folders)


def own_search_path() -> list[str]:
    """The entries of `sys.path` that the user put there."""
    linked = _linked(tuple(sys.path))
    folders = [Path(entry).resolve() for entry in sys.path if not (entry and entry in linked)]
    return [str(folder) for folder in folders if not _is_installed(folder)]


def is_own_module(name: str, folders: Sequence[str]) -> bool:
    """Whether a top-level name means a module in these folders. A library of that name comes first."""
    if name in sys.stdlib_module_names or name == "pakli":
        return False
    spec = PathFinder.find_spec(name, folders)
    if spec is None or (spec.origin and _is_installed(Path(spec.origin))):
        return False
    elsewhere = [entry for entry in sys.path if str(Path(entry).resolve()) not in folders]
    if spec.origin is None and any(getattr(PathFinder.find_spec(name, [e]), "origin", None) for e in elsewhere):
        return False  # a plain folder that only shares a package's name
    if name in _PRIVATE:
        raise PakliError(f"{spec.origin} has the name of one of Pakli's own packages, '{name}'. Rename it.")
    return not PathFinder.find_spec(name, list(map(str, _libraries(tuple(sys.path)))))


def is_own_data(path: Path, home: Path) -> bool:
    """For a file that code in `home` has opened. Hidden files are settings, caches or secrets, and never copied."""
    if _is_installed(path.resolve()) or path.suffix == ".pyc":
        return False
    if not path.is_relative_to(home) and any(path.is_relative_to(folder) for folder in _SYSTEM):
        return False
    apart = (step for step in (path, *path.parents) if not home.is_relative_to(step))
    return not any(step.name.startswith(".") for step in apart) and path.is_file()
