"""A program with all its files, laid out as they lie: for a run folder's inputs/, and for workers."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from simulator.files.disk import write_atomically
from simulator.files.errors import PakliError
from simulator.files.programs import Program
from simulator.files.sources import read_source


def write_files(folder: Path, files: Mapping[str, bytes], workdirs: Iterable[str | None]) -> None:
    """A working folder must be there to run in, even if it holds no file."""
    for name, data in files.items():
        write_atomically(folder / name, data)
    for workdir in workdirs:
        (folder / (workdir or "")).mkdir(parents=True, exist_ok=True)


@dataclass(frozen=True)
class Bundle:
    """Paths are relative to `origin`, the deepest folder that held them all."""

    name: str
    origin: str
    main: str
    files: Mapping[str, bytes]
    roots: Sequence[str]
    workdir: str | None

    @classmethod
    def of(cls, program: Program) -> "Bundle":
        files = dict(program.files)
        folders = [*(path.parent for path in files), *program.modules.roots, program.workdir or program.folder]
        origin = Path(os.path.commonpath([folder for folder in folders if folder.anchor == program.folder.anchor]))

        def relative(path: Path) -> str:
            if path.anchor != origin.anchor:
                return PurePosixPath("other-drive", *path.parts[1:]).as_posix()
            return path.relative_to(origin).as_posix()

        contents = {relative(path): data for path, data in files.items()}
        workdir = relative(program.workdir) if program.workdir else None
        return cls(
            program.name,
            str(origin),
            relative(program.path),
            contents,
            [*map(relative, program.modules.roots)],
            workdir,
        )

    def _lies_in(self, folder: Path) -> bool:
        try:
            same_text = read_source(folder / self.main, self.name).text.encode() == self.files[self.main]
            return same_text and all((folder / n).read_bytes() == d for n, d in self.files.items() if n != self.main)
        except (OSError, PakliError):
            return False

    def run(self) -> Program:
        """On a worker: run it where it lay if the same files are there, and otherwise in a folder of its own."""
        folder = Path(self.origin)
        if not (folder.is_absolute() and self._lies_in(folder)):
            folder = Path(tempfile.mkdtemp(prefix="pakli-")).resolve()
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
            write_files(folder, self.files, [self.workdir])
        workdir = None if self.workdir is None else folder / self.workdir
        program = Program(self.name, folder / self.main, [folder / root for root in self.roots], workdir)
        program.adopt({folder / name: data for name, data in self.files.items()}, workdir)
        return program
