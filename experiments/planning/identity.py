"""What a run is made of, as hashes: a resume must match them all."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from experiments.planning.config import Config
from experiments.planning.inputs import Inputs
from experiments.planning.plan import Plan
from experiments.stored.manifest import Identity
from simulator.files.disk import digest, digest_of_bytes, program_digest
from simulator.files.errors import PakliError
from simulator.files.programs import Program
from strategies.plugins import plug_in_key

PLAYING_PACKAGES = ("simulator", "strategies", "experiments")  # those whose code can change a table
_PARTS = {
    "game": "the game's code or data has changed",
    "rules": "the rules or variants have changed",
    "strategies": "the strategies or line-ups have changed",
    "seed": "the seed has changed",
    "games": "the number of games or the precision has changed",
    "options": "the studies or their options have changed",
}


def identity(plan: Plan, kind: str) -> dict[str, str]:
    config, found, origin = plan.config, plan.catalogue.named, plan.origin
    options = {"studies", *(type(config).model_fields.keys() - Config.model_fields.keys())}
    plug_ins = [strategy.plug_in for strategy in found if strategy.plug_in]
    code = [plug_in_key(program, name).digest for program, name in plug_ins]
    decks = [(setup.cards, setup.contents) for setup in plan.variants.values()]
    return {
        "command": kind,
        "game": digest(origin if isinstance(origin, str) else plan.game.key.digest),
        "rules": digest([(name, setup.values) for name, setup in plan.variants.items()], decks),
        "strategies": digest([(x.label, x.rotate) for x in plan.lineups], sorted(map(repr, found)), sorted(code)),
        "seed": digest(config.seed),
        "games": digest([lineup.games for lineup in plan.lineups], config.games, config.precision),
        "options": digest(config.model_dump(include=options)),
        "program": program_digest(*PLAYING_PACKAGES),
        **{f"sheet {n}": digest(sheet.table.records) for n, sheet in enumerate(plan.inputs.sheets.values())},
    }


def _from_home(path: Path, program: Program) -> str:
    return Path(os.path.relpath(path, program.folder) if path.anchor == program.folder.anchor else path).as_posix()


def with_files(parts: Mapping[str, str], inputs: Inputs) -> Identity:
    files, places = [], dict[str, str]()
    for program in inputs.programs.values():
        hashes = {path: digest_of_bytes(data) for path, data in dict(program.files).items()}
        files.append({_from_home(path, program): contents for path, contents in hashes.items()})
        places |= {**program.earlier, **{digest(str(path)): contents for path, contents in hashes.items()}}
    return Identity(parts=dict(parts), files=files, places=places)


def changed_files(stored: Identity, inputs: Inputs) -> Iterator[str]:
    """Those that are as they were join their program, since the part of the run that read them may not come again."""
    for program, files in zip(inputs.programs.values(), stored.files, strict=False):
        read = dict(program.files)
        wanted = {Path(os.path.normpath(program.folder / file)): contents for file, contents in files.items()}
        by_full_path = {path: stored.places[key] for path in read if (key := digest(str(path))) in stored.places}
        for path, before in (by_full_path | wanted).items():
            data = read[path] if path in read else path.read_bytes() if path.is_file() else None
            if data is None or digest_of_bytes(data) != before:
                yield (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()
            elif path in wanted:
                program.adopt({path: data}, None)
            else:
                del program.files[path]  # the original of a copy that it has
        program.earlier = stored.places


def check_same_run(stored: Identity, wanted: Mapping[str, str], inputs: Inputs) -> None:
    if (kind := stored.parts.get("command")) != wanted["command"]:
        raise PakliError(f"cannot resume: it was started by pakli {kind}. Use that command.")
    if stored.parts.get("program") != wanted["program"]:  # then the other hashes may be made another way
        raise PakliError(
            "cannot resume: Pakli itself has changed. Use the version that started it, or start a new run."
        )
    changed = [part for part in _PARTS if stored.parts.get(part) != wanted[part]]
    sheets = [name for n, name in enumerate(inputs.sheets) if stored.parts.get(f"sheet {n}") != wanted[f"sheet {n}"]]
    if files := [*changed_files(stored, inputs), *sheets]:
        reasons = [f"{file} has changed" for file in files]
    else:
        reasons = [_PARTS[part] for part in changed]
    if reasons:
        raise PakliError(f"cannot resume: {' and '.join(reasons)}. Put that back as it was, or start a new run.")
