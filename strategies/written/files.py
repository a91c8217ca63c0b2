"""Strategy files: their shape, and reading and writing them."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import tomlkit
from pydantic import Field

from simulator.contract.game import Game
from simulator.engine.model import MAX_PARAMETERS
from simulator.engine.tally import MAX_ENTRIES
from simulator.files.documents import Real, Shape, parse_toml, reading, validate
from simulator.files.errors import PakliError, within
from simulator.files.names import find, fold
from simulator.files.sources import Source, read_source
from simulator.files.values import as_list, real_number, show
from strategies.written.expressions import MOVE, Code, translate_condition, translate_score, vocabulary

PLAY = "play"
Expression = Annotated[str, reading(show)]


class Preference(Shape):
    decision: str = PLAY
    when: Expression = "true"
    score: Expression


class StrategyFile(Shape):
    about: str = ""
    based_on: str = ""
    mistakes: Real = Field(default=0.0, ge=0, le=1)
    parameters: dict[str, Real] = Field(default={}, max_length=MAX_PARAMETERS - 1)
    prefer: Annotated[list[Preference], reading(as_list)] = Field(default=[], max_length=MAX_ENTRIES)

    def with_parameters(self, changes: Mapping[str, Any]) -> "StrategyFile":
        values = {"mistakes": self.mistakes, **self.parameters}
        for key, value in changes.items():
            name = find(key, values, "parameter")
            with within(name):
                values[name] = real_number(value)
        return validate(StrategyFile, {**dict(self), "mistakes": values.pop("mistakes"), "parameters": values})

    def to_toml(self) -> str:
        head = tomlkit.dumps(self.model_dump(exclude_defaults=True, exclude={"prefer"}))
        return head + "".join(
            f"\n[[prefer]]\n{tomlkit.dumps(p.model_dump(exclude_defaults=True))}" for p in self.prefer
        )


def built_in(game: Game) -> dict[str, Path]:
    """A game gets the strategies of the built-in game whose name it has. A script has other words, and gets none."""
    folders = [folder for folder in (Path(__file__).parents[1] / "builtin").iterdir() if folder.name == game.name]
    return {path.stem: path for folder in folders if not game.script for path in sorted(folder.glob("*.toml"))}


def decisions(game: Game) -> list[str]:
    """What an entry can be about: playing a card with its option, or just one of the game's other decisions."""
    own = [decision.name for decision in game.decisions if game.script or not decision.plays_card]
    return list(dict.fromkeys([PLAY, *own]))


class Term(NamedTuple):
    """An entry as code. `place` counts from 0."""

    place: int
    decision: str
    conditions: tuple[Code, ...]
    score: Code


def translated(strategy: StrategyFile, game: Game, kinds: Collection[str] | None = None) -> list[Term]:
    """`kinds` are those that it may name. Without them any name will do, as for a file that has been checked."""
    entries, names = [], list(strategy.parameters)
    for number, entry in enumerate(strategy.prefer, 1):
        with within(f"prefer, entry {number}"):
            decision = find(entry.decision, decisions(game), "decision")
            with within("when"):
                conditions = translate_condition(entry.when, game, names, kinds)
            with within("score"):
                score = translate_score(entry.score, game, names, kinds)
        entries.append(Term(number - 1, decision, conditions, score))
    return entries


def read_strategy(source: Source, game: Game, new_kinds: Collection[str] = ()) -> tuple[StrategyFile, int]:
    """A checked strategy, with all that it takes from the one it is based on, and how many entries that is."""
    data = parse_toml(source)
    with within(source.name):
        own = validate(StrategyFile, data)
        if not (own.prefer or own.based_on or own.mistakes):
            raise PakliError("it prefers nothing. Add a [[prefer]] entry with a score, or name the strategy random.")
        taken = vocabulary(game, (MOVE,))  # a parameter may be called move, and then that is what the name means
        for name in own.parameters:
            if fold(name) in (*taken, "mistakes", "based_on", "true", "false") or not name.isidentifier():
                raise PakliError(f"parameters: '{name}' is taken, or is not a single word. Choose another name.")
        base = StrategyFile()
        if own.based_on:
            with within("based_on"):
                path = built_in(game)[find(own.based_on, built_in(game), "built-in strategy file")]
            base, _ = read_strategy(read_source(path, path.name), game)
        parameters = base.parameters | own.parameters
        translated(own.model_copy(update={"parameters": parameters}), game, dict.fromkeys([*game.kinds, *new_kinds]))
        mistakes = (own if "mistakes" in own.model_fields_set else base).mistakes
        whole = {"about": own.about, "mistakes": mistakes, "parameters": parameters, "prefer": base.prefer + own.prefer}
        strategy = validate(StrategyFile, whole)
        used = "".join(code.text for entry in translated(strategy, game) for code in (*entry.conditions, entry.score))
        for number, name in enumerate(parameters, 1):
            if f"parameters[{number}]" not in used:
                hint = f" Those of {own.based_on} are: {', '.join(base.parameters)}." if base.parameters else ""
                raise PakliError(f"parameters: no entry uses '{name}'. Use it or remove it.{hint}")
        return strategy, len(base.prefer)
