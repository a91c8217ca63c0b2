"""Where a run keeps what it has so far: on disk, so that nothing is lost and memory stays flat."""

from contextlib import suppress
from pathlib import Path

from experiments.planning.jobs import Job
from simulator.engine.tally import Tally
from simulator.files.disk import packed, read_sealed, unpacked, write_sealed


class Shelf:
    """Packed arrays by name, in a folder or else in memory. One that is missing or damaged is None."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self._kept: dict[str, bytes] = {}

    def __getitem__(self, name: str) -> bytes | None:
        return read_sealed(self.folder / f"{name}.npz") if self.folder else self._kept.get(name)

    def __setitem__(self, name: str, data: bytes) -> None:
        if self.folder:
            write_sealed(self.folder / f"{name}.npz", data)
        else:
            self._kept[name] = data

    def discard(self, name: str) -> None:
        self._kept.pop(name, None)
        if self.folder:
            with suppress(OSError):
                (self.folder / f"{name}.npz").unlink()


class Store:
    """A job's tally always covers its first `tally.deals` deals. A `brief` one is small, and gives no intervals."""

    def __init__(self, folder: Path | None = None, brief: bool = False) -> None:
        self.shelf, self._brief = Shelf(folder), brief

    def __getitem__(self, job: Job) -> Tally:
        data = self.shelf[job.key]
        return Tally(**unpacked(data)) if data else Tally.empty(job.setup)

    def __setitem__(self, job: Job, tally: Tally) -> None:
        self.shelf[job.key] = packed(vars(tally.summed() if self._brief else tally), small=self._brief)
