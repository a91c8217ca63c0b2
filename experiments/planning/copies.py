"""Where the files that a run read go under its inputs/. A program's files keep their places around it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from experiments.planning.inputs import Inputs
from experiments.stored.manifest import ProgramFacts
from simulator.files.bundles import Bundle, write_files


@dataclass(frozen=True)
class Copies:
    """`names` gives the copy of each file that the config names, and `contents` all that is to be written."""

    names: dict[str, str]
    programs: dict[str, ProgramFacts]
    contents: dict[str, bytes]

    def write(self, folder: Path) -> None:
        write_files(folder, self.contents, [facts.workdir for facts in self.programs.values()])


def copies_of(inputs: Inputs) -> Copies:
    copies = Copies({}, {}, {})

    def fit(files: Mapping[str, bytes]) -> bool:
        """Whether they can join the rest, on a disk that ignores letter case too."""
        taken = {name.lower(): data for name, data in copies.contents.items()}
        return all(taken.get(name.lower(), data) == data for name, data in files.items())

    for name, program in inputs.programs.items():
        bundle, prefix = Bundle.of(program), ""
        while not fit(files := {prefix + file: data for file, data in bundle.files.items()}):
            prefix += "other/"
        copies.contents.update(files)
        copies.names[name] = prefix + bundle.main
        workdir = None if bundle.workdir is None else prefix + bundle.workdir
        copies.programs[name] = ProgramFacts(roots=[prefix + root for root in bundle.roots], workdir=workdir)
    for name, data in ({name: x.text.encode() for name, x in inputs.sources.items()} | inputs.sheet_files).items():
        file = re.sub(r"[^\w.-]", "_", re.split(r"[/\\]", name)[-1])[-80:]
        while file.lower() in map(str.lower, copies.contents):
            file = f"_{file}"
        copies.names[name], copies.contents[file] = file, data
    return copies
