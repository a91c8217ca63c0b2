"""A user's Python file, run afresh from its text, with a record of every module and data file that it reads.

Its modules are imported as parts of a package of its own. So they are found beside it from any folder, two games may
each have a `cards.py`, and an edit is never hidden by a module or a .pyc file from before.
"""

import builtins
import contextlib
import functools
import importlib.util
import linecache
import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, ClassVar, NamedTuple, TypeVar

from simulator.files.disk import digest, digest_of_bytes
from simulator.files.errors import PakliError
from simulator.files.origins import is_own_data, is_own_module, own_search_path
from simulator.files.sources import read_source

T = TypeVar("T")

running: "ContextVar[Program | None]" = ContextVar("running", default=None)
_moving = threading.RLock()  # the working folder belongs to the whole process


@contextmanager
def _unwatched() -> Iterator[None]:
    token = running.set(None)
    try:
        yield
    finally:
        running.reset(token)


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


class Program:
    """`files` holds the contents of all that it has read so far, by path, and `roots` the folders it imports from.

    `workdir` is where it is run, once it has been seen to read a file by a relative path.
    """

    def __init__(self, name: str, path: Path, roots: Iterable[Path] = (), workdir: Path | None = None) -> None:
        self.name, self.path, self.source = name, path.resolve(), read_source(path, name)
        self.folder, self.workdir = self.path.parent, workdir
        self.roots = list(dict.fromkeys([self.folder, *(root.resolve() for root in roots)]))
        self.files = {self.path: self.source.text.encode()}
        self.package = f"pakli_user_{digest(self.source.text)}"
        self._stamps: dict[Path, tuple[int, int]] = {}
        self._written: set[Path] = set()
        self._modules: dict[str, ModuleType] = {}
        self._own: dict[str, bool] = {}
        _install_hooks()
        importlib.invalidate_caches()
        try:
            self.module = self.call(self._run)
        except (Exception, SystemExit) as error:
            raise PakliError(explain(error, name)) from error

    def __repr__(self) -> str:
        return f"Program({self.name!r}, {self.package})"

    @property
    def code_digest(self) -> str:
        return digest(sorted(user_files[str(path)].tag for path in self.files if str(path) in user_files))

    @property
    def contents_digest(self) -> str:
        """The same wherever the files lie."""
        return digest(sorted(map(digest_of_bytes, self.files.values())))

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Call its code. A file that is not in the working folder is looked for once more, beside the program."""
        try:
            return self._call_in(self.workdir, function, arguments)
        except FileNotFoundError as error:
            if self.workdir or os.path.isabs(error.filename or ""):
                raise
        return self._call_in(self.folder, function, arguments)

    def _call_in(self, folder: Path | None, function: Callable[..., T], arguments: Sequence[Any]) -> T:
        with contextlib.ExitStack() as stack:
            if folder:
                stack.enter_context(_moving)
                stack.enter_context(contextlib.chdir(folder))
            stack.callback(running.reset, running.set(self))
            return function(*arguments)

    def _run(self) -> ModuleType:
        self._modules, self._own = {self.package: ModuleType(self.package)}, {}
        self._modules[self.package].__path__ = []
        main = self._modules[f"{self.package}.__main__"] = ModuleType(f"{self.package}.__main__")
        main.__file__, main.__package__ = str(self.path), self.package
        self._take_over_package()
        exec(self.compiled(main, self.path, self.source.text), vars(main))
        return main

    def _take_over_package(self) -> None:
        """An earlier reading of the same text, perhaps with other helpers, may hold the package's name."""
        if sys.modules.get(self.package) is not self._modules[self.package]:
            for name in [name for name in list(sys.modules) if name.startswith(self.package)]:
                del sys.modules[name]
            sys.modules.update(self._modules)
            _Finder.programs[self.package] = self

    def compiled(self, module: ModuleType, path: Path, text: str) -> CodeType:
        """The code of one of its modules, whose imports then come here."""
        self._modules[module.__name__] = module
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
        near = path.is_relative_to(self.folder)
        label = str(Path(self.name).parent / path.relative_to(self.folder)) if near else str(path)
        user_files[str(path)] = UserFile(self.name if path == self.path else label, int(digest(text)[:15], 16))
        linecache.cache[str(path)] = (len(text), None, text.splitlines(keepends=True), str(path))
        return compile(text, str(path), "exec", dont_inherit=True)

    @property
    def search_path(self) -> list[str]:
        return [*map(str, self.roots), *own_search_path()]

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
    ) -> ModuleType:
        top = name.partition(".")[0]
        if not level and not self._is_own(top):
            with _unwatched():  # what a library reads as it starts is its own affair
                return builtins.__import__(name, globals, locals, fromlist)
        self._take_over_package()
        if level:
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{self.package}.{name}", fromlist=fromlist or ["__name__"])
        return module if fromlist else sys.modules[f"{self.package}.{top}"]

    def _is_own(self, top: str) -> bool:
        if top not in self._own or not (self._own[top] or top in sys.modules):  # a failed import may be tried again
            with _unwatched():
                self._own[top] = is_own_module(top, self.search_path)
        return self._own[top]

    def adopt(self, files: Mapping[Path, bytes], workdir: Path | None) -> None:
        """Take in files that it has read, here or in another process. Each must stay as it first was."""
        self.workdir = self.workdir or workdir
        for path, data in files.items():
            if self.files.setdefault(path, data) != data:
                raise PakliError(f"{path} was changed during the run. Put it back as it was, or start a new run.")

    def opened(self, file: str, writing: bool) -> None:
        """Note a file that its code is about to open."""
        path = Path(os.path.abspath(file))  # a link keeps its own name
        if writing:
            self._written.add(path)
        if path in self._written or str(path) in user_files or not is_own_data(path, self.folder):
            return
        if not os.path.isabs(file):
            self.workdir = self.workdir or Path.cwd()
        facts = path.stat()
        if self._stamps.get(path) != (facts.st_mtime_ns, facts.st_size):
            self.adopt({path: path.read_bytes()}, None)
            self._stamps[path] = (facts.st_mtime_ns, facts.st_size)


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        program, path = _Finder.programs[self.name.partition(".")[0]], Path(self.path)
        with _unwatched():
            data = path.read_bytes()
        if path != program.path:
            program.adopt({path: data}, None)
        exec(program.compiled(module, path, importlib.util.decode_source(data)), vars(module))


class _Finder:
    programs: ClassVar[dict[str, Program]] = {}

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        package, _, inner = name.partition(".")
        if not inner or package not in self.programs:
            return None
        program, top_level = self.programs[package], "." not in inner
        spec = PathFinder.find_spec(name, program.search_path if top_level else path)
        if spec and spec.submodule_search_locations is not None:
            spec.submodule_search_locations = list(spec.submodule_search_locations)
        if spec and top_level:
            root = Path((spec.submodule_search_locations or [str(spec.origin)])[0]).parent
            program.roots = list(dict.fromkeys([*program.roots, root]))
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, str(spec.origin))
        return spec


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or (program := running.get()) is None or isinstance(arguments[0], int):
        return
    with _unwatched():
        program.opened(os.fsdecode(arguments[0]), bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)))


@functools.cache
def _install_hooks() -> None:
    """They stay for the life of the process, so one that runs no user's file goes without."""
    sys.meta_path.insert(0, _Finder())
    sys.addaudithook(_audit)
