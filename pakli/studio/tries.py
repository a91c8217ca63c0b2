"""The tries of one game, in a file that is written whole at each change."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import filelock
from pydantic import BaseModel, ValidationError

from experiments.stored.tables import BASELINE
from pakli.studio.messages import Openable, Try
from simulator.files.disk import digest, write_atomically
from simulator.files.errors import PakliError, disk_errors
from simulator.files.names import check_name, match

FOLDER, FORMAT = Path("tries"), 1
MOST_LETTERS = 60
AS_IT_IS = Try(0, {})


class Stored(BaseModel):
    """`current` is the number of the try that is open."""

    format: int = FORMAT
    current: int = 0
    players: str = ""
    games: int = 0
    tries: list[Try] = []


def _file_of(target: Openable) -> Path:
    path = Path(target.name).absolute()
    elsewhere = "" if path.parent.resolve() == Path.cwd().resolve() else f"-{digest(path.resolve())[:8]}"
    return FOLDER / f"{path.name}{elsewhere}.json"


class Tries:
    """One studio at a time has them. The baseline has the number 0, and is not stored."""

    def __init__(self, target: Openable) -> None:
        self.file = _file_of(target)
        self._lock = filelock.FileLock(FOLDER / f".{self.file.stem}.lock", timeout=0)
        with disk_errors():
            FOLDER.mkdir(exist_ok=True)
            try:
                self._lock.acquire()
            except filelock.Timeout:
                raise PakliError(f"another studio has {target.name} open here. Use its page, or stop it.") from None
            try:
                self.stored = self._read() if self.file.exists() else Stored()
            except BaseException:
                self.close()
                raise

    def _read(self) -> Stored:
        if self.file.resolve().parent != FOLDER.resolve():
            raise PakliError(f"{self.file} is a link to another folder. Put the file itself there.")
        try:
            stored = Stored.model_validate_json(self.file.read_text(encoding="utf-8-sig", errors="replace"))
        except ValidationError as error:
            problem = error.errors()[0]["msg"]
            raise PakliError(f"{self.file} cannot be read ({problem}). Restore it, or move it away.") from None
        if stored.format > FORMAT:
            raise PakliError(f"{self.file} is from a newer Pakli. Upgrade Pakli.")
        return stored

    def close(self) -> None:
        self._lock.release()

    def store(self, **changes: Any) -> None:
        stored = self.stored.model_copy(update=changes)
        with disk_errors():
            write_atomically(self.file, stored.model_dump_json(indent=1).encode())
        self.stored = stored

    def __getitem__(self, number: int) -> Try:
        return next((own for own in self.stored.tries if own.number == number), AS_IT_IS)

    @property
    def current(self) -> Try:
        return self[self.stored.current]

    def add(self, new: Try, instead_of: int = 0) -> Try:
        """Or find the one that has the same changes."""
        if known := next((own for own in (AS_IT_IS, *self.stored.tries) if own.changes == new.changes), None):
            return known
        name = "" if match(new.name, [own.name for own in self.stored.tries]) else new.name
        last = max((own.number for own in self.stored.tries), default=0)
        new = replace(new, name=name, number=instead_of or last + 1)
        self.store(tries=[*(own for own in self.stored.tries if own.number != instead_of), new])
        return new

    def update(self, number: int, **changes: Any) -> None:
        self.store(tries=[replace(own, **changes) if own.number == number else own for own in self.stored.tries])

    def rename(self, number: int, name: str) -> None:
        check_name(name := " ".join(name.split()), "name")
        if len(name) > MOST_LETTERS:
            raise PakliError(f"a name has at most {MOST_LETTERS} characters. Shorten it.")
        if name and match(name, [BASELINE, *(own.name for own in self.stored.tries if own.number != number)]):
            raise PakliError(f"the name '{name}' is taken. Choose another.")
        self.update(number, name=name)
