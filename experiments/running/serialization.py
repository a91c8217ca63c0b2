"""Tasks on their way to another process. Users' programs may be large, so each goes once, apart from the tasks."""

import io
import pickle
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from experiments.planning.jobs import Task
from simulator.files.bundles import Bundle
from simulator.files.disk import digest_of_bytes
from simulator.files.programs import Program

T = TypeVar("T")


@dataclass(frozen=True)
class SerializedTask:
    """A pickled task in which each program is a number. `keys` names those programs."""

    payload: bytes
    keys: tuple[str, ...]

    def load(self, programs: Sequence[bytes | Path]) -> Task:
        """On a worker. Each of `programs` is a pickled bundle, or the file that holds one."""
        loaded = [_load_program(key, program) for key, program in zip(self.keys, programs, strict=True)]

        class ProgramUnpickler(pickle.Unpickler):
            def persistent_load(self, number: int) -> Program:
                return loaded[number]

        return cast(Task, ProgramUnpickler(io.BytesIO(self.payload)).load())


_programs: dict[str, tuple[Program, Bundle]] = {}
_programs_lock = threading.Lock()


def _load_program(key: str, sent: bytes | Path) -> Program:
    with _programs_lock:
        if key not in _programs:
            bundle: Bundle = pickle.loads(sent.read_bytes() if isinstance(sent, Path) else sent)
            _programs[key] = bundle.run(), bundle
        return _programs[key][0]


def extra_files_read(key: str) -> tuple[dict[Path, bytes], Path | None] | None:
    """The further files that a program has read on this worker, and where, if it lies there as it does at home."""
    program, bundle = _programs[key]
    if program.path != Path(bundle.origin, bundle.main) or len(program.files) == len(bundle.files):
        return None
    sent = {Path(bundle.origin, name) for name in bundle.files}
    return {path: data for path, data in dict(program.files).items() if path not in sent}, program.workdir


class TaskSerializer(Generic[T]):
    """`upload(key, data)` puts a program where the workers can get it, and returns what they get it by."""

    def __init__(self, upload: Callable[[str, bytes], T]) -> None:
        self._upload = upload
        self._uploaded: dict[tuple[Program, int], tuple[str, T]] = {}

    def _upload_once(self, program: Program) -> tuple[str, T]:
        version = (program, len(program.files))
        if version not in self._uploaded:
            data = pickle.dumps(Bundle.of(program))
            key = digest_of_bytes(data)
            self._uploaded[version] = key, self._upload(key, data)
        return self._uploaded[version]

    def serialize(self, task: Task) -> tuple[SerializedTask, list[T]]:
        programs, pickled = task.programs, io.BytesIO()

        class ProgramPickler(pickle.Pickler):
            def persistent_id(self, value: Any) -> int | None:
                return programs.index(value) if isinstance(value, Program) else None

        ProgramPickler(pickled).dump(task)
        uploads = [self._upload_once(program) for program in programs]
        return SerializedTask(pickled.getvalue(), tuple(key for key, _ in uploads)), [handle for _, handle in uploads]
