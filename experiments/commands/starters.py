"""Things to start from: a commented config, a game as one file, and a batch for an outside agent."""

import ast
import inspect
import json
import keyword
import os
import re
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from experiments.commands.checking import Checks
from experiments.commands.listings import game_named
from experiments.planning.config import Config
from experiments.planning.inputs import GAMES, Inputs, load_game
from experiments.planning.variants import other_counts
from experiments.running.runner import NullListener
from experiments.stored.folder import plain_name
from simulator.contract.game import Game
from simulator.contract.rules import Rule
from simulator.contract.setup import Setup
from simulator.drivers.outside import Games
from simulator.files.documents import validate
from simulator.files.errors import PakliError, within
from simulator.files.names import find, match
from strategies.catalogue import Catalogue

SCRIPTS = Path(__file__).parents[1] / "bundled" / "scripts"
EXAMPLES = sorted(path.stem for path in SCRIPTS.glob("*.csv"))


def _setting(rule: Rule, value: object) -> str:
    return f"{rule.name} = {json.dumps('none' if value is None else value, ensure_ascii=False)}"


def starter_config(game: Game, reference: str) -> str:
    catalogue = Catalogue(game, Inputs())
    studies = ["cards", "tournament", "assumptions", "challenge", *(["matchups"] if game.roles else [])]
    lines = [
        "# Run this with: pakli run THIS_FILE. To use a line that starts with #, take the # away.",
        f"title = {json.dumps(f'My {game.title} experiment', ensure_ascii=False)}",
        f"game = {json.dumps(reference, ensure_ascii=False)}",
        "games = 100_000  # for each variant and line-up",
        "seed = 1",
        "",
        f"# Who plays: {', '.join(catalogue.names)}, or your own file.",
        "# learned first teaches itself the game, which can take a minute or two. Studies use the first line-up.",
        f'# lineups = ["learned", "{catalogue.default}"]',
        f"# studies = {json.dumps(studies)}",
        "",
        "# [strategies.learned]",
        "# effort = 0.1  # a quicker, weaker training for a first look",
        "",
        "# The baseline. These are the defaults.",
        "[rules]",
    ]
    for rule in game.rules:
        lines += [f"# {_setting(rule, rule.default):<30}# {rule.meaning} ({rule.range}; {rule.source})"]
    if game.kinds:
        lines += ["# Cards are set as card.NAME.TRAIT, or all at once in a sheet: see pakli rules and pakli cards."]
    for rule in [rule for rule in game.rules if len(rule.plausible) > 1][:1]:
        lines += ["", "# Each variant is compared with the baseline on the same deals.", "# [variants.my-idea]"]
        lines += [f"# {_setting(rule, rule.plausible[1])}"]
    if counts := other_counts(game, {}):
        lines += ["", "# How often the table wins with each other number of players.", "[sweep]", f"players = {counts}"]
    return "\n".join([*lines, ""])


def game_copy(name: str) -> str:
    """A built-in game's modules as one file that imports only `pakli.kit`."""
    folder = Path(inspect.getfile(load_game(find(name, GAMES, "built-in game")).deal.py_func)).parent
    imports: dict[str, set[str]] = {}
    plain: set[str] = set()
    bodies: dict[str, str] = {}

    def add(module: str) -> None:
        text = (folder / f"{module}.py").read_text(encoding="utf-8")
        tree, end = ast.parse(text), 0
        for node in tree.body:
            if isinstance(node, ast.ImportFrom) and node.module:
                if not node.level:
                    imports.setdefault(node.module.replace("simulator.", "pakli."), set()).update(
                        a.name for a in node.names
                    )
                elif node.module not in bodies:
                    add(node.module)
            elif isinstance(node, ast.Import):
                plain.add(ast.unparse(node))
            else:
                continue
            end = node.end_lineno or end
        heading = textwrap.indent(ast.get_docstring(tree) or "", "# ", lambda line: True).replace("# \n", "#\n")
        bodies[module] = f"{heading}\n\n" + "\n".join(text.split("\n")[end:]).strip("\n")

    add("__init__")
    head = [f'"""A copy of the built-in game {folder.name}, to change as you like."""\n', *sorted(plain)]
    for module, names in sorted(imports.items()):
        listed = textwrap.indent(textwrap.fill(", ".join(sorted(names)), 116), "    ")
        head.append(f"from {module} import (\n{listed}\n)")
    return "\n\n\n".join(["\n".join(head), *bodies.values()]) + "\n"


def write_new(path: Path, data: bytes) -> None:
    try:
        with path.open("xb") as file:
            file.write(data)
    except FileExistsError:
        raise PakliError(
            f"{path} already exists, and Pakli never overwrites. Choose another name with --out."
        ) from None


def write_starter(name: str | Path, out: Path | None, code: bool) -> Path:
    origin, game = game_named(name)
    out = out or Path(f"my_{plain_name(game.name)}.py" if code else f"my-{plain_name(game.name)}.toml")
    reference = origin if isinstance(origin, str) else Path(os.path.relpath(name, out.parent)).as_posix()
    text = game_copy(str(name)) if code else starter_config(game, reference)
    write_new(out, text.encode())
    return out


def is_example(name: str) -> bool:
    """One that is a script with a sheet."""
    return bool(match(name, EXAMPLES))


def write_script(name: str, out: Path | None) -> Path:
    """A built-in game or an example as a script, or an empty game under any other name."""
    own = match(name, [*GAMES, *EXAMPLES])
    stem = plain_name(own or name.removesuffix(".py")).replace("-", "_")
    text = (SCRIPTS / f"{own or 'empty'}.py").read_text(encoding="utf-8")
    title, out = stem.title().replace("_", ""), out or Path(f"my_{stem}.py" if own else f"{stem}.py")
    if title.isidentifier() and not re.search(rf"\b{title}\b", text) and not keyword.iskeyword(title):
        text = text.replace("MyGame", title)
    if own in EXAMPLES:
        if out.suffix.lower() != ".py":
            raise PakliError(f"{own} is a script, with a sheet beside it. End the name after --out with .py.")
        sheet = out.with_suffix(".csv")
        text = text.replace(f"{own}.csv", json.dumps(sheet.name, ensure_ascii=False)[1:-1])
        if not out.exists():
            write_new(sheet, (SCRIPTS / f"{own}.csv").read_bytes())
    write_new(out, text.encode())
    return out


def start_games(name: str | Path, games: int, rules: Mapping[str, Any], seed: int) -> Games:
    config = validate(Config, {"game": str(name), "games": games, "seed": seed})
    origin, game = game_named(name)
    with within("rules"):
        setup = Setup(game, rules)
    Checks(origin, NullListener()).of([setup])
    return Games(setup, config.games, config.seed)
