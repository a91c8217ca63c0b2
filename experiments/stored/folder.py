"""The run folder: claiming one, replacing its results in one step, and reading them back."""

import functools
import itertools
import json
import re
import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from experiments.stored.manifest import FORMAT, Identity, Manifest, TableFacts
from experiments.stored.tables import COLUMNS, Tables, frame_of
from simulator.files.disk import digest, insisting, write_atomically
from simulator.files.errors import PakliError
from simulator.files.names import command_line, fold

if TYPE_CHECKING:
    import pandas as pd

MANIFEST, IDENTITY, CHECKS, LOCK = "manifest.json", "identity.json", "checks.json", ".lock"
INPUTS, PLAYERS, PROGRESS = "inputs", "players", "progress"
PAGE, CHANGES, SUMMARY, FIGURES = "report.html", "changes.html", "summary.md", "figures"
RUNS = Path("runs")
_STAGED = Path(PROGRESS, "staged")


class Damaged(PakliError):
    def __init__(self, path: Path, problem: str, mend: str = "Restore it from a copy, or run it again.") -> None:
        super().__init__(f"the run folder {path} is damaged: {problem}. {mend}")


def plain_name(text: str) -> str:
    """Any text as part of a file name."""
    return re.sub(r"[^a-z0-9]+", "-", fold(text)).strip("-")[:40] or "run"


def new_folder(name: str) -> Path:
    stem = f"{plain_name(name)}-{time.strftime('%Y%m%d-%H%M%S')}"
    for number in itertools.count(1):
        path = RUNS / (stem if number == 1 else f"{stem}-{number}")
        if path.parent.exists() and not path.parent.is_dir():
            raise PakliError(f"'{RUNS}' is a file here, so runs cannot go in it. Choose a folder with --out.")
        try:
            path.mkdir(parents=True)
        except FileExistsError:
            continue
        break
    return path


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other processes out. The system lets go of the lock when its holder dies."""
    import filelock

    path.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(path / LOCK, timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise PakliError(f"another Pakli process is working in {path}. Wait for it, or stop it first.") from None
    try:
        yield
    finally:
        lock.release()


def is_run(path: Path) -> bool:
    return (path / MANIFEST).is_file() or (path / IDENTITY).is_file()


def is_empty(path: Path) -> bool:
    return not path.exists() or (path.is_dir() and all(item.name == LOCK for item in path.iterdir()))


def check_empty(path: Path) -> None:
    if not is_empty(path):
        problem = f"{path} already holds something, and Pakli never overwrites."
        if is_run(path) and not is_finished(path):
            raise PakliError(
                f"{problem} Add --resume to carry that run on unchanged, or choose a new folder with --out."
            )
        raise PakliError(f"{problem} Choose a new folder with --out.")


def resume_command(kind: str, path: str | Path) -> str:
    return command_line("pakli", kind, f"./{path}" if str(path).startswith("-") else path, "--resume")


def is_finished(path: Path) -> bool:
    """Progress is cleared last of all, so a run that has some may still lack its report."""
    try:
        return read_manifest(path).complete and not (path / PROGRESS).exists()
    except PakliError:
        return False


def _current(path: Path, name: str) -> Path:
    """Where a file is. Once the staged manifest is written, staged files count, even if a crash left them there."""
    staged = path / _STAGED
    return staged / name if (staged / MANIFEST).exists() and (staged / name).exists() else path / name


def read_json(path: Path, name: str) -> Any:
    """None if it cannot be read."""
    try:
        return json.loads(_current(path, name).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError):
        return None


def read_manifest(path: Path) -> Manifest:
    if not is_run(path):
        raise PakliError(f"{path} is not a run folder: it has no {MANIFEST}. Name a folder that pakli run made.")
    data = read_json(path, MANIFEST)
    version = data.get("format") if isinstance(data, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise PakliError(
            f"{path} has format {version}, from a newer Pakli; this one reads up to {FORMAT}. Upgrade Pakli."
        )
    try:
        return Manifest.model_validate(data)
    except ValidationError as error:
        key = ".".join(map(str, error.errors()[0]["loc"]))
        problem = f"{MANIFEST} lacks a proper '{key}'" if key else f"{MANIFEST} cannot be read"
    if read_identity(path):
        flags = command_line("--out", path, "--resume")
        raise Damaged(path, problem, f"To rebuild it, give the command that started the run again, with: {flags}")
    raise Damaged(path, problem)


def read_identity(path: Path) -> Identity | None:
    try:
        return Identity.model_validate(read_json(path, IDENTITY))
    except ValidationError:
        return None


def write_model(file: Path, model: Manifest | Identity) -> None:
    write_atomically(file, json.dumps(model.model_dump(), indent=1, ensure_ascii=False).encode(errors="replace"))


def update_manifest(path: Path, **changes: Any) -> None:
    before = read_manifest(path)
    if (after := before.model_copy(update=changes)) != before:
        write_model(_current(path, MANIFEST), after)


def _table_digest(text: str) -> str:
    return digest(text.encode(errors="replace").decode().splitlines())


def publish(path: Path, manifest: Manifest, tables: Tables, files: Mapping[str, str]) -> None:
    """Replace a run's results. Whenever this is stopped, the folder reads as wholly the old ones or wholly the new."""
    staged, texts = path / _STAGED, tables.as_csv()
    _move_staged(path)
    for name, text in {**{f"tables/{name}.csv": text for name, text in texts.items()}, **files}.items():
        write_atomically(staged / name, text.encode(errors="replace"))
    facts = {
        name: TableFacts(
            text_columns=[column for column, kind in COLUMNS[name].items() if kind is str], digest=_table_digest(text)
        )
        for name, text in texts.items()
    }
    for stale in [path / PAGE, path / CHANGES, path / SUMMARY, *(path / FIGURES).glob("*.png")]:
        insisting(functools.partial(stale.unlink, missing_ok=True))
    write_model(staged / MANIFEST, manifest.model_copy(update={"tables": facts}))
    _move_staged(path)


def clear_progress(path: Path) -> None:
    _move_staged(path)
    shutil.rmtree(path / PROGRESS, ignore_errors=True)


def _move_staged(path: Path) -> None:
    staged = path / _STAGED
    if (staged / MANIFEST).exists():
        files = [file for file in staged.rglob("[!.]*") if file.is_file()]
        for file in sorted(files, key=lambda file: file.name == MANIFEST):
            target = path / file.relative_to(staged)
            target.parent.mkdir(exist_ok=True)
            insisting(functools.partial(file.replace, target))
    shutil.rmtree(staged, ignore_errors=True)


def read_tables(path: Path, manifest: Manifest) -> "dict[str, pd.DataFrame]":
    tables = {}
    for name, facts in manifest.tables.items():
        if name not in COLUMNS:
            raise PakliError(f"{path} has a table '{name}' that this Pakli does not know. Upgrade Pakli.")
        try:
            text = _current(path, f"tables/{name}.csv").read_text(encoding="utf-8-sig")
        except (OSError, ValueError):
            text = ""
        if _table_digest(text) != facts.digest:
            again = command_line("pakli", manifest.kind, path.absolute())
            mend = f"Restore it from a copy, or play it again into a new folder: {again}"
            raise Damaged(path, f"tables/{name}.csv is missing or was changed", mend)
        tables[name] = frame_of(name, text)
    return tables


def missing_folders(path: Path) -> list[Path]:
    """Those that have to be made for a path, deepest first."""
    return [folder for folder in (path, *path.parents) if not folder.exists()]


def take_back(path: Path, made: Sequence[Path]) -> None:
    """Remove what a run wrote, and the folders that were `made` for it, after it failed with nothing played."""
    for folder in (INPUTS, PLAYERS, PROGRESS):
        shutil.rmtree(path / folder, ignore_errors=True)
    with suppress(OSError):
        for name in (MANIFEST, IDENTITY, LOCK):
            (path / name).unlink(missing_ok=True)
        for empty in made:
            empty.rmdir()
