"""Work on its way to another process. Users' programs may be large, so each goes once, apart from the work."""

import io
import pickle
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from experiments.planning.jobs import Work
from simulator.files.bundles import Bundle
from simulator.files.disk import digest_of_bytes
from simulator.files.programs import Program

T = TypeVar("T")


@dataclass(frozen=True)
class Parcel:
    """Pickled work in which each program is a number. `keys` names those programs."""

    work: bytes
    keys: tuple[str, ...]

    def open(self, programs: Sequence[bytes | Path]) -> Work:
        """On a worker. Each of `programs` is a pickled bundle, or the file that holds one."""
        loaded = [_received(key, program) for key, program in zip(self.keys, programs, strict=True)]

        class Unpacker(pickle.Unpickler):
            def persistent_load(self, number: int) -> Program:
                return loaded[number]

        return cast(Work, Unpacker(io.BytesIO(self.work)).load())


_programs: dict[str, tuple[Program, Bundle]] = {}
_receiving = threading.Lock()


def _received(key: str, sent: bytes | Path) -> Program:
    with _receiving:
        if key not in _programs:
            bundle: Bundle = pickle.loads(sent.read_bytes() if isinstance(sent, Path) else sent)
            _programs[key] = bundle.run(), bundle
        return _programs[key][0]


def read_since(key: str) -> tuple[dict[Path, bytes], Path | None] | None:
    """The further files that a program has read on this worker, and where, if it lies there as it does at home."""
    program, bundle = _programs[key]
    if program.path != Path(bundle.origin, bundle.main) or len(program.files) == len(bundle.files):
        return None
    sent = {Path(bundle.origin, name) for name in bundle.files}
    return {path: data for path, data in dict(program.files).items() if path not in sent}, program.workdir


class Post(Generic[T]):
    """`send(key, data)` leaves a program where the workers can get it, and returns what they get it by."""

    def __init__(self, send: Callable[[str, bytes], T]) -> None:
        self._send = send
        self._sent: dict[tuple[Program, int], tuple[str, T]] = {}

    def _share(self, program: Program) -> tuple[str, T]:
        version = (program, len(program.files))
        if version not in self._sent:
            data = pickle.dumps(Bundle.of(program))
            key = digest_of_bytes(data)
            self._sent[version] = key, self._send(key, data)
        return self._sent[version]

    def pack(self, work: Work) -> tuple[Parcel, list[T]]:
        programs, pickled = work.programs, io.BytesIO()

        class Packer(pickle.Pickler):
            def persistent_id(self, value: Any) -> int | None:
                return programs.index(value) if isinstance(value, Program) else None

        Packer(pickled).dump(work)
        shared = [self._share(program) for program in programs]
        return Parcel(pickled.getvalue(), tuple(key for key, _ in shared)), [handle for _, handle in shared]
