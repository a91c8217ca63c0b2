"""The run folder: claiming one, writing its manifest and tables, and reading them back. It loads no compiled code."""

import io
import itertools
import json
import re
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simulator.files.disk import digest, write_atomically
from simulator.files.errors import PakliError
from simulator.files.names import fold
from simulator.files.sources import Source

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1
MANIFEST, CHECKS, LOCK = "manifest.json", "checks.json", ".lock"
RUNS = Path("runs")
_NEEDED = {"config": dict, "complete": bool, "inputs": dict, "tables": dict, "game": dict, "variants": dict,
           "lineups": list, "notes": list, "identity": dict, "title": str, "command": str, "version": str, "seed": int,
           "kind": str, "games_played": int}  # fmt: skip
_FORMULA = ("=", "+", "-", "@", "\t", "\r", "'")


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


def check_empty(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(item.name != LOCK for item in path.iterdir())):
        mend = "Add --resume to carry that run on, or choose" if (path / MANIFEST).exists() else "Choose"
        raise PakliError(f"{path} already holds something, and Pakli never overwrites. {mend} a new folder with --out.")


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


def input_names(sources: Iterable[str]) -> dict[str, str]:
    """A safe and distinct file name under inputs/ for each file that was read."""
    names: dict[str, str] = {}
    for source in sources:
        name = re.sub(r"[^\w.-]", "_", re.split(r"[/\\]", source)[-1])[-80:]
        while name.lower() in map(str.lower, names.values()):
            name = f"_{name}"
        names[source] = name
    return names


def write_inputs(path: Path, sources: Mapping[str, Source]) -> None:
    for name, file in input_names(sources).items():
        write_atomically(path / "inputs" / file, sources[name].text.encode())


def write_manifest(path: Path, manifest: Mapping[str, Any]) -> None:
    write_atomically(path / MANIFEST, json.dumps(manifest, indent=1, ensure_ascii=False).encode(errors="replace"))


def damaged(path: Path, problem: str) -> PakliError:
    return PakliError(f"the run folder {path} is damaged: {problem}. Restore it from a copy, or run it again.")


def read_json(path: Path, name: str) -> dict[str, Any]:
    try:
        data = json.loads((path / name).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        data = None
    if not isinstance(data, dict):
        raise damaged(path, f"{name} cannot be read")
    return data


def read_manifest(path: Path) -> dict[str, Any]:
    if not (path / MANIFEST).is_file():
        raise PakliError(f"{path} is not a run folder: it has no {MANIFEST}. Name a folder that pakli run made.")
    manifest = read_json(path, MANIFEST)
    version = manifest.get("format")
    if isinstance(version, int) and version > FORMAT:
        raise PakliError(
            f"{path} has format {version}, from a newer Pakli; this one reads up to {FORMAT}. Upgrade Pakli."
        )
    for key, kind in {"format": int, **_NEEDED}.items():
        if not isinstance(manifest.get(key), kind):
            raise damaged(path, f"{MANIFEST} lacks a proper '{key}'")
    return manifest


def write_tables(path: Path, tables: Mapping[str, list[dict[str, Any]]]) -> dict[str, Any]:
    """Write the tables that have rows, and return their entries for the manifest."""
    import pandas as pd

    entries = {}
    for name, rows in tables.items():
        if rows:
            frame = pd.DataFrame(rows)
            texts = [column for column in frame if isinstance(rows[0].get(column), str)]
            for column in texts:  # a leading apostrophe keeps a spreadsheet from running the text as a formula
                frame[column] = [f"'{text}" if text.startswith(_FORMULA) else text for text in frame[column]]
            text = frame.to_csv(index=False, float_format="%.10g", lineterminator="\n")
            write_atomically(path / "tables" / f"{name}.csv", text.encode(errors="replace"))
            entries[name] = {"text_columns": texts, "digest": _table_digest(text)}
    return entries


def _table_digest(text: str) -> str:
    return digest(text.encode(errors="replace").decode().splitlines())


def read_tables(path: Path, manifest: Mapping[str, Any]) -> "dict[str, pd.DataFrame]":
    import pandas as pd

    tables = {}
    for name, entry in manifest["tables"].items():
        try:
            text = (path / "tables" / f"{name}.csv").read_text(encoding="utf-8-sig")
            texts, intact = entry["text_columns"], _table_digest(text) == entry["digest"]
        except (OSError, ValueError, KeyError, TypeError):
            intact = False
        if not intact:
            raise damaged(path, f"tables/{name}.csv is missing or was changed")
        plain = dict.fromkeys(texts, lambda cell: cell.removeprefix("'"))
        blanks = {column: [""] for column in text.partition("\n")[0].split(",") if column not in texts}
        tables[name] = pd.read_csv(io.StringIO(text), converters=plain, keep_default_na=False, na_values=blanks)
    return tables


def take_back(path: Path) -> None:
    """Remove what a run wrote before it failed with nothing played, so that the same folder can be used again."""
    shutil.rmtree(path / "inputs", ignore_errors=True)
    (path / MANIFEST).unlink(missing_ok=True)
    with suppress(OSError):
        (path / LOCK).unlink(missing_ok=True)
        path.rmdir()
