"""The modules of a user's program, and the lines in them that errors point to.

They have their own names, but are in `sys.modules` only while the program's code runs. So two games may each have a
`cards.py`, and an edit is never hidden by a module or a .pyc file from before.
"""

import builtins
import functools
import importlib.util
import linecache
import os
import sys
import threading
import traceback
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from simulator.files.disk import digest
from simulator.files.errors import PakliError
from simulator.files.origins import is_own_module, own_search_path

_active: "ContextVar[Modules | None]" = ContextVar("active", default=None)
_swapping = threading.Lock()
_first_seen: "weakref.WeakKeyDictionary[ModuleType, bytes]" = weakref.WeakKeyDictionary()  # of callers' modules' files


class UserFile(NamedTuple):
    """A Python file's name for messages, and a number for its text by which compiled code refers to it."""

    label: str
    tag: int


user_files: dict[str, UserFile] = {}  # by path


def place_of(path: str, line: int | None) -> str:
    return f"{user_files[path].label}, line {line}"


def quote_line(path: str, line: int, problem: str) -> str:
    """A problem, between the place and the text of the line that has it."""
    return f"{place_of(path, line)}: {problem}\n  {linecache.getline(path, line).strip()}"


def explain(error: BaseException, file: str = "") -> str:
    """An exception from users' Python, with the line that raised it. `file` is blamed if no line is."""
    if isinstance(error, SyntaxError) and error.filename in user_files:
        return f"{place_of(error.filename, error.lineno)}: {error.msg}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in user_files]
    place = place_of(frames[-1].filename, frames[-1].lineno) if frames else file
    problem = str(error) if isinstance(error, PakliError) else f"{type(error).__name__}: {error}"
    return f"{place}: {problem}" if place else problem


@contextmanager
def _switched(modules: "Modules | None") -> Iterator[None]:
    token = _active.set(modules)
    try:
        yield
    finally:
        _active.reset(token)


class Modules:
    """`on_file` is told of each module's contents, and `on_open` of each file that their code is about to open.

    `roots` are the folders imported from, and `borrowed` the modules that the calling program had imported itself.
    """

    def __init__(
        self,
        name: str,
        roots: Sequence[Path],
        on_file: Callable[[Path, bytes], None],
        on_open: Callable[[str, bool], None],
    ) -> None:
        self.name, self.roots, self.on_file, self.on_open = name, list(dict.fromkeys(roots)), on_file, on_open
        self.tags: dict[Path, int] = {}
        self.borrowed: list[str] = []
        self._own: dict[str, bool] = {}
        self._names: set[str] = set()
        self._loaded: dict[str, ModuleType] = {}
        self._displaced: dict[str, ModuleType] = {}
        self._users = 0
        _install_hooks()
        importlib.invalidate_caches()

    @contextmanager
    def importable(self) -> Iterator[None]:
        """For its own code, and for the compiler, which looks a function's module up by name."""
        with _swapping:
            self._users += 1
            if self._users == 1:
                for top in {name.partition(".")[0] for name in self._names}:
                    self._displace(top)
                sys.modules.update(self._loaded)
        try:
            yield
        finally:
            with _swapping:
                self._users -= 1
                if self._users == 0:
                    self._loaded |= {name: sys.modules.pop(name) for name in self._names if name in sys.modules}
                    sys.modules.update(self._displaced)
                    self._displaced = {}

    @contextmanager
    def watched(self) -> Iterator[None]:
        with self.importable(), _switched(self):
            yield

    def _displace(self, top: str) -> dict[str, ModuleType]:
        """Take the caller's modules of this name out of the way."""
        names = [name for name in list(sys.modules) if name.partition(".")[0] == top] if top in sys.modules else []
        found = {name: sys.modules.pop(name) for name in names}
        theirs = {name: m for name, m in found.items() if not isinstance(getattr(m, "__loader__", None), _Loader)}
        self._displaced |= theirs
        return theirs

    def run(self, module: ModuleType, path: Path, text: str, label: str = "") -> None:
        """Run a module's text. Its import statements then come here."""
        home = self.roots[0]
        if not label:
            label = str(Path(self.name).parent / path.relative_to(home) if path.is_relative_to(home) else path)
        self.tags[path] = int(digest(text)[:15], 16)
        user_files[str(path)] = UserFile(label, self.tags[path])
        linecache.cache[str(path)] = (len(text), None, text.splitlines(keepends=True), str(path))
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
        exec(compile(text, str(path), "exec", dont_inherit=True), vars(module))

    def _is_own(self, top: str) -> bool:
        if top not in self._own or not (self._own[top] or top in sys.modules):  # a failed import may be tried again
            with _switched(None):
                self._own[top] = is_own_module(top, self._search_path())
        return self._own[top]

    def _search_path(self) -> list[str]:
        return [*map(str, self.roots), *own_search_path()]

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
    ) -> ModuleType:
        top = name.partition(".")[0]
        if not level and not self._is_own(top):
            with _switched(None):  # what a library imports and reads as it starts is its own affair
                return builtins.__import__(name, globals, locals, fromlist)
        with self.watched():
            if not level and top not in self._names and (theirs := self._displace(top)):
                builtins.__import__(name, globals, locals, fromlist)  # afresh, to learn what it depends on
                self._borrow(top, theirs)
            return builtins.__import__(name, globals, locals, fromlist, level)

    def _borrow(self, top: str, theirs: Mapping[str, ModuleType]) -> None:
        """The caller may have set values in its own import of the same file. Then that is used, until it is edited."""
        files = {name: getattr(module, "__file__", None) for name, module in theirs.items()}
        fresh = getattr(sys.modules[top], "__file__", None)
        if not (fresh and files[top] and os.path.samefile(fresh, str(files[top]))):
            return
        with _switched(None):
            texts = {name: Path(file).read_bytes() for name, file in files.items() if file and os.path.isfile(file)}
        if all(_first_seen.setdefault(theirs[name], text) == text for name, text in texts.items()):
            sys.modules.update(theirs)
            self._names.update(theirs)
            self.borrowed.append(top)

    def find(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        if not self._is_own(name.partition(".")[0]):
            return None
        spec = PathFinder.find_spec(name, self._search_path() if path is None else path)
        if spec is None:
            return None
        self._names.add(name)
        if spec.submodule_search_locations is not None:  # or else a plain folder would be looked for on sys.path
            spec.submodule_search_locations = list(spec.submodule_search_locations)
        if path is None:
            root = Path((spec.submodule_search_locations or [str(spec.origin)])[0]).parent
            self.roots = list(dict.fromkeys([*self.roots, root]))
        if spec.origin:
            with _switched(None):
                data = Path(spec.origin).read_bytes()
            self.on_file(Path(spec.origin), data)
            if isinstance(spec.loader, SourceFileLoader):
                spec.loader = _Loader(name, spec.origin, self, data)
        return spec


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, modules: Modules, data: bytes) -> None:
        super().__init__(name, path)
        self._modules, self._data = modules, data

    def exec_module(self, module: ModuleType) -> None:
        self._modules.run(module, Path(self.path), importlib.util.decode_source(self._data))


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        modules = _active.get()
        return modules.find(name, path) if modules else None


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and (modules := _active.get()) and not isinstance(arguments[0], int):
        with _switched(None):
            modules.on_open(os.fsdecode(arguments[0]), bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)))


@functools.cache
def _install_hooks() -> None:
    """They stay for the life of the process, so one that runs no user's file goes without."""
    sys.meta_path.insert(0, _Finder())
    sys.addaudithook(_audit)
