"""Checkpoints of a run's jobs and trainings. They are on disk, so that nothing is lost and memory stays flat."""

from contextlib import suppress
from pathlib import Path

from experiments.planning.jobs import Job
from simulator.engine.tally import Tally
from simulator.files.disk import packed, read_sealed, unpacked, write_sealed


class BlobStore:
    """Packed arrays by name, in a folder or else in memory. One that is missing or damaged is None."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self._in_memory: dict[str, bytes] = {}

    def __getitem__(self, name: str) -> bytes | None:
        return read_sealed(self.folder / f"{name}.npz") if self.folder else self._in_memory.get(name)

    def __setitem__(self, name: str, data: bytes) -> None:
        if self.folder:
            write_sealed(self.folder / f"{name}.npz", data)
        else:
            self._in_memory[name] = data

    def discard(self, name: str) -> None:
        self._in_memory.pop(name, None)
        if self.folder:
            with suppress(OSError):
                (self.folder / f"{name}.npz").unlink()


class CheckpointStore:
    """A job's tally always covers its first `tally.deals` deals. A `compact` one is small, and gives no intervals."""

    def __init__(self, folder: Path | None = None, compact: bool = False) -> None:
        self.blobs, self._compact = BlobStore(folder), compact

    def __getitem__(self, job: Job) -> Tally:
        data = self.blobs[job.key]
        return Tally(**unpacked(data)) if data else Tally.empty(job.setup)

    def __setitem__(self, job: Job, tally: Tally) -> None:
        self.blobs[job.key] = packed(vars(tally.summed() if self._compact else tally), small=self._compact)
