"""The games that the studio offers. Listing them runs none of their code."""

import re
from dataclasses import replace
from pathlib import Path

from experiments.commands.starters import EXAMPLES, write_script
from experiments.planning.inputs import GAMES, load_game, open_config
from pakli.studio.messages import Openable
from simulator.files.errors import PakliError
from simulator.files.names import match
from simulator.files.sources import read_source

_SIGNS = {".py": r"^class \w+\(.*Script\):|^GAME\b", ".toml": r"(?i)^\W*game\W* ="}


def _copy_of(example: str) -> Path:
    return Path(f"my_{example}.py")


def _is_game(path: Path) -> bool:
    sign = _SIGNS.get(path.suffix.lower())
    try:
        is_own = path.is_file() and path.resolve().is_relative_to(Path.cwd().resolve())
        return bool(sign and is_own and re.search(sign, read_source(path, path.name).text, re.MULTILINE))
    except PakliError:
        return False


def offered() -> dict[str, list[Openable]]:
    """Under their headings."""
    kinds = {".py": "A game of your own", ".toml": "A config"}
    own = [Openable(x.name, x.name, kinds[x.suffix.lower()]) for x in sorted(Path().iterdir()) if _is_game(x)]
    built_in = [Openable(name, load_game(name).title, "A Hungarian family game") for name in GAMES]
    examples = [
        Openable(name, name.title(), f"Opens a copy, {_copy_of(name)}, with its sheet of cards")
        for name in EXAMPLES
        if not _copy_of(name).exists()
    ]
    return {"In this folder": own, "Built in": built_in, "Examples": examples}


def settled(target: Openable) -> Openable:
    """Under its proper name. An example is copied to the folder, so that it can be edited."""
    if not Path(target.name).is_file() and (example := match(target.name, EXAMPLES)):
        if not _copy_of(example).exists():
            write_script(example, _copy_of(example))
        return replace(target, name=str(_copy_of(example)))
    if Path(target.name).is_file():
        return target
    _, inputs, name = open_config(target.name, bare_game=True)
    if inputs.stored:
        raise PakliError(f"{target.name} is a run folder. Give the game or the config that it was made from.")
    if target.name.lower().endswith(".py"):
        inputs.read(target.name)
    return replace(target, name=name or match(target.name, GAMES) or target.name)
