"""Where a run keeps the tally of each job so far: on disk, so that nothing is lost and memory stays flat."""

import io
from pathlib import Path

import numpy as np

from experiments.planning.inputs import load_game
from experiments.planning.jobs import Job
from simulator.engine.tally import Tally
from simulator.files.disk import read_sealed, write_sealed


class Store:
    """A job's tally always covers its first `tally.deals` deals. Without a folder, tallies stay in memory."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self._kept: dict[str, Tally] = {}

    def __getitem__(self, job: Job) -> Tally:
        """A file that is missing or damaged counts as empty, so its deals are played again."""
        if job.key in self._kept:
            return self._kept[job.key]
        if self.folder and (data := read_sealed(self.folder / f"{job.key}.npz")):
            with np.load(io.BytesIO(data)) as arrays:
                return Tally(**arrays)
        return Tally.empty(load_game(job.game))

    def __setitem__(self, job: Job, tally: Tally) -> None:
        if self.folder:
            data = io.BytesIO()
            np.savez(data, **vars(tally))
            write_sealed(self.folder / f"{job.key}.npz", data.getvalue())
        else:
            self._kept[job.key] = tally
