"""Users' text files, however an editor saved them."""

from dataclasses import dataclass, field
from pathlib import Path

import chardet

from simulator.files.errors import PakliError

MAX_FILE_BYTES = 1_000_000
_CODE_PAGE = "cp1250"  # a Hungarian Windows's "ANSI"
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", _CODE_PAGE]


@dataclass(frozen=True)
class Source:
    """`note` says what was assumed in reading it, if anything."""

    name: str
    text: str
    note: str = field(default="", compare=False, repr=False)
    encoding: str = field(default="utf-8", compare=False, repr=False)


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
    data = data.rstrip(b"\x1a")  # DOS's end of file
    encoding = chardet.detect(
        data, max_bytes=MAX_FILE_BYTES, include_encodings=_ENCODINGS, no_match_encoding="utf-8", compat_names=False
    )["encoding"]
    try:
        if encoding is None or "\0" in (text := data.decode(encoding)):
            raise PakliError(f"{name} is not a text file that Pakli can read. Save it as UTF-8.")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise PakliError(
            f"{name}: line {line} has a byte that is not {error.encoding.upper()}. Retype it, and save as UTF-8."
        ) from None
    text, note = text.replace("\r\n", "\n").replace("\r", "\n"), ""
    if encoding == _CODE_PAGE and (word := next((word for word in text.split() if not word.isascii()), "")):
        note = (
            f"{name} is not in Unicode, so it was read as Windows-1250 (cp1250, Central European). If '{word[:40]}' "
            "looks wrong, it is in another encoding, or in UTF-8 with a damaged letter: save it as UTF-8."
        )
    return Source(name, text, note, encoding)
