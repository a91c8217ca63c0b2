"""Users' text files, however an editor saved them."""

import math
from dataclasses import dataclass, field
from pathlib import Path

import charset_normalizer

from simulator.files.errors import PakliError

MAX_FILE_BYTES = 1_000_000
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1250"]  # the last is a Hungarian Windows's "ANSI"


@dataclass(frozen=True)
class Source:
    """`note` says what was assumed in reading it, if anything."""

    name: str
    text: str
    note: str = field(default="", compare=False, repr=False)


def read_data(path: Path, name: str) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise PakliError(f"cannot read {path}: {reason}. Check the name and the folder.") from None
    if len(data) > MAX_FILE_BYTES:
        raise PakliError(f"{name} is over the limit of {MAX_FILE_BYTES:,} bytes. Is it the right file?")
    return data


def read_source(path: Path, name: str) -> Source:
    return decoded(read_data(path, name), name)


def decoded(data: bytes, name: str) -> Source:
    matches = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf)
    # The best come first, but a lone accent can make UTF-8 look second best, and what is valid UTF-8 is meant as such.
    match = min(matches, key=lambda match: match.encoding != "utf_8" or "\0" in str(match), default=None)
    if match is None or "\0" in (text := str(match)):
        raise PakliError(f"{name} is not a text file that Pakli can read. Save it as UTF-8.")
    note = ""
    if match.encoding == "cp1250" and not text.isascii():
        note = (
            f"{name} is not in Unicode, so it was read as Windows-1250 (cp1250, Central European). "
            "If its accents look wrong, save it as UTF-8."
        )
    return Source(name, text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a"), note)
