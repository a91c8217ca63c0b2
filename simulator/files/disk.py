"""Hashes, the cache folder, and writing a file whole or not at all."""

import functools
import hashlib
import os
import uuid
from pathlib import Path

import platformdirs


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:20]


@functools.cache
def program_digest(*packages: str) -> str:
    """A hash of the code and strategy files in some of Pakli's own packages."""
    root = Path(__file__).parents[2]
    files = sorted(p for package in packages for p in (root / package).rglob("*") if p.suffix in (".py", ".toml"))
    return digest([(p.relative_to(root).as_posix(), p.read_text(encoding="utf-8")) for p in files])


def cache_folder() -> Path:
    return Path(os.environ.get("PAKLI_CACHE") or platformdirs.user_cache_dir("pakli"))


def write_atomically(path: Path, data: bytes) -> None:
    """Leave either the old file or the whole new one, whenever the process is stopped."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
