"""Users' files as text that can be hashed, stored and sent to workers, and the folder for compiled code."""

import codecs
import functools
import linecache
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from simulator.files.disk import digest
from simulator.files.errors import PakliError

MAX_FILE_BYTES = 1_000_000
user_files: set[str] = set()  # the names of the Python files that `import_source` has run


@dataclass(frozen=True)
class Source:
    name: str
    text: str


def read_source(path: Path, name: str) -> Source:
    """Read a text file however an editor saved it."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise PakliError(f"cannot read {path}: {reason}. Check the name and the folder.") from None
    if len(data) > MAX_FILE_BYTES:
        raise PakliError(f"{name} is over the limit of {MAX_FILE_BYTES:,} bytes. Is it the right file?")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif b"\0" in data[:2]:
        encodings = ["utf-16-le" if data[0] else "utf-16-be"]
    else:
        encodings = ["utf-8-sig", "cp1250"]  # Notepad's "ANSI" on a Hungarian Windows
    for encoding in encodings:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return Source(name, text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a"))
    raise PakliError(f"{name} is not a text file that Pakli can read. Save it as UTF-8.")


@functools.cache
def import_source(source: Source) -> ModuleType:
    """Run a user's Python file. Each text gets its own module name, so an edit never meets old compiled code."""
    module = ModuleType(f"pakli_user_{digest(source)}")
    module.__file__ = source.name
    sys.modules[module.__name__] = module
    user_files.add(source.name)
    linecache.cache[source.name] = (len(source.text), None, source.text.splitlines(keepends=True), source.name)
    try:
        exec(compile(source.text, source.name, "exec"), module.__dict__)
    except Exception as error:
        raise PakliError(explain(error, source.name)) from error
    return module


def explain(error: BaseException, file: str) -> str:
    """An exception in a user's file, with the line that raised it."""
    if isinstance(error, SyntaxError):
        return f"{file}, line {error.lineno}: {error.msg}"
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    kind = "" if isinstance(error, PakliError) else f"{type(error).__name__}: "
    return f"{file}{f', line {lines[-1]}' if lines else ''}: {kind}{error}"
