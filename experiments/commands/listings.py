"""A game's rules and strategies as tables."""

from pathlib import Path
from typing import Any

from experiments.planning.inputs import GameOrigin, Inputs, load_game
from simulator.contract.effects.parser import usage
from simulator.contract.game import Game
from simulator.contract.settings import LIKE_RULE
from simulator.files.values import show
from strategies.catalogue import Catalogue
from strategies.written.expressions import vocabulary
from strategies.written.files import decisions


def game_named(name: str | Path) -> tuple[GameOrigin, Game]:
    origin = Inputs().game(str(name))
    return origin, load_game(origin)


def rule_rows(game: Game) -> list[dict[str, str]]:
    return [
        {"rule": r.name, "default": show(r.default), "range": r.range, "source": r.source, "meaning": r.meaning}
        for r in game.rules
    ]


def trait_rows(game: Game) -> list[dict[str, str]]:
    traits = [*game.trait.values(), *([] if LIKE_RULE.name in game.trait else [LIKE_RULE])] if game.kinds else []
    return [{"trait": trait.name, "range": trait.range, "meaning": trait.meaning} for trait in traits]


def verb_rows(game: Game) -> list[dict[str, str]]:
    return [
        {
            "verb": usage(verb),
            "after": "if, per" * verb.is_test,
            "range": "; ".join(filter(None, [verb.amount.range if verb.amount else "", ", ".join(verb.choices)])),
            "words": verb.words,
        }
        for language in list(game.effects.values())[:1]
        for verb in language.verbs.values()
    ]


def _folded(name: str, game: Game) -> str:
    """The words for each effect and verb are listed once."""
    *start, effect, verb = ["", *name.split(".")]
    return ".".join([*start[1:], "EFFECT.VERB"]) if f"{effect}.{verb}" in game.amounts else name


def strategy_rows(game: Game) -> list[dict[str, str]]:
    catalogue, rows = Catalogue(game, Inputs()), []
    for name in catalogue.names:
        strategy = catalogue[name]
        settings: dict[str, Any] = dict(strategy.file.parameters) if strategy.file else {}
        if strategy.file and strategy.file.mistakes:
            settings["mistakes"] = strategy.file.mistakes
        if strategy.search and strategy.rollout:
            settings = strategy.search.model_dump() | {"rollout": strategy.rollout.name}
        if strategy.learned:
            settings = strategy.learned.model_dump()
        values = ", ".join(f"{key}={value}" for key, value in settings.items())
        rows.append({"kind": "strategy", "name": name, "meaning": strategy.about, "values": values})
    for name, word in {_folded(name, game): word for name, word in vocabulary(game).items()}.items():
        rows.append({"kind": "word", "name": name, "meaning": word.meaning, "values": ", ".join(word.values)})
    for name in decisions(game):
        meaning = (
            "Playing a card, with its option. The default." if name == "play" else f"The game's '{name}' decision."
        )
        rows.append({"kind": "decision", "name": name, "meaning": meaning, "values": ""})
    return rows
