"""Hashes, and writing a file whole or not at all."""

import errno
import functools
import hashlib
import io
import os
import time
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

PATIENCE_SECONDS = 5


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:20]


def digest_of_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]


@functools.cache
def program_digest(*packages: str) -> str:
    """A hash of the code and strategy files in some of Pakli's own packages."""
    root = Path(__file__).parents[2]
    files = sorted(p for package in packages for p in (root / package).rglob("*") if p.suffix in (".py", ".toml"))
    return digest([(p.relative_to(root).as_posix(), p.read_text(encoding="utf-8")) for p in files])


def insisting(action: Callable[[], object]) -> None:
    """Windows cannot replace or remove a file that a virus scanner or a backup has open, so wait that out."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            action()
            return
        except PermissionError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.05)


def write_atomically(path: Path, data: bytes) -> None:
    """Leave either the old file or the whole new one, whenever the process is stopped."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        draft.write_bytes(data)
        insisting(lambda: draft.replace(path))
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def append(path: Path, data: bytes) -> None:
    """Add to the end of a file, which is made if need be. A write that fails leaves no part of itself."""

    def write() -> None:
        with path.open("ab", buffering=0) as file:
            end = file.tell()
            if file.write(data) < len(data):
                file.truncate(end)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))

    insisting(write)


def write_sealed(path: Path, data: bytes) -> None:
    """Write a file that ends with a hash of its name and contents."""
    write_atomically(path, data + _seal(path, data))


def read_sealed(path: Path) -> bytes | None:
    """None if the file is missing, or is not exactly what was written under that name."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    data, seal = stored[:-32], stored[-32:]
    return data if seal == _seal(path, data) else None


def _seal(path: Path, data: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + data).digest()


def packed(arrays: Mapping[str, Any], small: bool = False) -> bytes:
    """Plain arrays as an .npz file."""
    import numpy as np

    data = io.BytesIO()
    (np.savez_compressed if small else np.savez)(data, **arrays)
    return data.getvalue()


def unpacked(data: bytes) -> dict[str, Any]:
    import numpy as np

    with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
        return dict(arrays)
