"""Where a run keeps the tally of each job so far: on disk, so that nothing is lost and memory stays flat."""

import io
import shutil
import zipfile
from pathlib import Path

import numpy as np

from experiments.planning.inputs import load_game
from experiments.planning.jobs import Job
from simulator.engine.tally import Tally
from simulator.files.disk import write_atomically


class Store:
    """A job's tally always covers its first `tally.deals` deals. Without a folder, tallies stay in memory."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self._kept: dict[str, Tally] = {}

    def __getitem__(self, job: Job) -> Tally:
        if job.key in self._kept:
            return self._kept[job.key]
        if self.folder:
            try:
                with np.load(io.BytesIO((self.folder / f"{job.key}.npz").read_bytes())) as arrays:
                    return Tally(arrays["blocks"], arrays["lengths"], arrays["examples"])
            except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
                pass  # missing or damaged: those deals are played again
        return Tally.empty(load_game(job.game))

    def __setitem__(self, job: Job, tally: Tally) -> None:
        if self.folder:
            data = io.BytesIO()
            np.savez(data, blocks=tally.blocks, lengths=tally.lengths, examples=tally.examples)
            write_atomically(self.folder / f"{job.key}.npz", data.getvalue())
        else:
            self._kept[job.key] = tally

    def clear(self) -> None:
        self._kept.clear()
        if self.folder:
            shutil.rmtree(self.folder, ignore_errors=True)
