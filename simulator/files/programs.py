"""A user's Python file, run afresh from its text, with a record of every module and data file that it reads."""

import contextlib
import os
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from simulator.files.disk import digest, digest_of_bytes
from simulator.files.errors import PakliError
from simulator.files.modules import Modules, explain
from simulator.files.origins import is_own_data
from simulator.files.sources import read_source

T = TypeVar("T")

running: "ContextVar[Program | None]" = ContextVar("running", default=None)
_moving = threading.RLock()  # the working folder belongs to the whole process


class Program:
    """`files` holds the contents of all that it has read so far, by path.

    `workdir` is where it is run, once it has been seen to read a file from the working folder. `earlier` has hashes of
    the paths and contents that an earlier part of the same run read, wherever the program lay then. `known_as` is what
    its `__file__` says, if not its path.
    """

    def __init__(
        self, name: str, path: Path, roots: Iterable[Path] = (), workdir: Path | None = None, known_as: str = ""
    ) -> None:
        self.name, self.path, self.source = name, path.resolve(), read_source(path, name)
        self.folder, self.workdir = self.path.parent, workdir
        self.files = {self.path: self.source.text.encode()}
        self.earlier: Mapping[str, str] = {}
        self._stamps: dict[Path, tuple[int, int]] = {}
        self._written: set[Path] = set()
        self._missed = False
        self.modules = Modules(name, [self.folder, *map(Path.resolve, roots)], self._imported, self._opened)

        def run() -> ModuleType:
            self.modules = Modules(name, self.modules.roots, self._imported, self._opened)  # none from a first try
            main = ModuleType(f"pakli_user_{digest(self.source.text)}")
            main.__file__, sys.modules[main.__name__] = known_as or str(self.path), main
            with self.modules.watched():
                self.modules.run(main, self.path, self.source.text, name)
            return main

        try:
            self.module = self._where_its_files_are(run)
        except (Exception, SystemExit) as error:
            raise PakliError(explain(error, name)) from error

    def __repr__(self) -> str:
        return f"Program({digest(self.source.text)})"

    @property
    def notes(self) -> list[str]:
        """What a user should know of how it was read."""
        borrowed = [
            f"{self.name} uses the module {name} as your own program has it in memory. Workers in other processes, "
            "replays and resumes read its file, and will not see values that you set in it."
            for name in self.modules.borrowed
        ]
        return [self.source.note, *borrowed] if self.source.note else borrowed

    @property
    def code_digest(self) -> str:
        return digest(sorted(self.modules.tags.values()))

    @property
    def contents_digest(self) -> str:
        """The same wherever the files lie."""
        return digest(sorted(map(digest_of_bytes, self.files.values())))

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Call some of its code."""
        with self.modules.watched():
            return self._where_its_files_are(lambda: function(*arguments))

    def _where_its_files_are(self, function: Callable[[], T]) -> T:
        """If it looks for a file that the working folder lacks, it is run once more, in the program's own folder."""
        if self.workdir:
            return self._call_in(self.workdir, function)
        try:
            result = self._call_in(None, function)
            if not self._missed:
                return result
        except Exception as error:
            not_here = isinstance(error, FileNotFoundError) and not os.path.isabs(error.filename or "")
            if self.workdir or not (not_here or self._missed):
                raise
        self.workdir = self.workdir or self.folder
        return self._call_in(self.workdir, function)

    def _call_in(self, folder: Path | None, function: Callable[[], T]) -> T:
        with contextlib.ExitStack() as stack:
            if folder:
                stack.enter_context(_moving)
                stack.enter_context(contextlib.chdir(folder))
            stack.callback(running.reset, running.set(self))
            return function()

    def adopt(self, files: Mapping[Path, bytes], workdir: Path | None) -> None:
        """Take in files that it has read, here or in another process. Each must stay as it first was."""
        self.workdir = self.workdir or workdir
        for path, data in files.items():
            if path not in self.files and (before := self.earlier.get(digest(str(path)))):
                same = before == digest_of_bytes(data)  # it is named by its full path, and a copy is kept already
            else:
                same = self.files.setdefault(path, data) == data
            if not same:
                raise PakliError(f"{path} has changed since the run began. Put it back as it was, or start a new run.")

    def _imported(self, path: Path, data: bytes) -> None:
        if path != self.path:
            self.adopt({path: data}, None)

    def _opened(self, file: str, writing: bool) -> None:
        path = Path(os.path.abspath(file))  # a link keeps its own name
        if writing:
            self._written.add(path)
        elif not path.exists():
            self._missed |= not os.path.isabs(file) and (self.folder / file).is_file()
        if path in self._written or path in self.modules.tags or not is_own_data(path, self.folder):
            return
        here = Path.cwd()
        may_be_by_file_name = here != self.folder and path.is_relative_to(self.folder)
        if not os.path.isabs(file) or (path.is_relative_to(here) and not may_be_by_file_name):
            self.workdir = self.workdir or here
        facts = path.stat()
        if self._stamps.get(path) != (facts.st_mtime_ns, facts.st_size):
            self.adopt({path: path.read_bytes()}, None)
            self._stamps[path] = (facts.st_mtime_ns, facts.st_size)
