"""What a run's manifest says: all that a report needs besides the tables, and all that a resume must match."""

from collections.abc import Mapping
from typing import Any

import simulator
from experiments.commands.listings import rule_rows
from experiments.planning.plan import Plan
from experiments.stored.folder import FORMAT, input_names
from simulator.files.disk import digest, program_digest
from simulator.files.errors import PakliError
from simulator.files.sources import Source
from simulator.files.values import show
from strategies.plugins import plug_in_digest

_PARTS = {
    "command": "it was started by another command",
    "game": "the game's code has changed",
    "rules": "the rules or variants have changed",
    "strategies": "the strategies or line-ups have changed",
    "seed": "the seed has changed",
    "games": "the number of games or the precision has changed",
    "options": "the studies or their options have changed",
    "program": "Pakli itself has changed",
}


def identity(plan: Plan, kind: str) -> dict[str, str]:
    config, found = plan.config, plan.catalogue.named
    options = {"studies", "cards", "tournament", "assumptions", "tune", "train"}
    code = [plug_in_digest(*strategy.plug_in) for strategy in found if strategy.plug_in]
    return {
        "command": kind,
        "game": digest(plan.origin, plan.game.key if isinstance(plan.origin, Source) else ""),
        "rules": digest([(name, setup.values) for name, setup in plan.variants.items()]),
        "strategies": digest([(x.label, x.rotate) for x in plan.lineups], sorted(map(repr, found)), sorted(code)),
        "seed": digest(config.seed),
        "games": digest([lineup.games for lineup in plan.lineups], config.games, config.precision),
        "options": digest(config.model_dump(include=options)),
        "program": program_digest("simulator", "strategies", "experiments"),
    }


def check_same_run(stored: Mapping[str, str], wanted: Mapping[str, str]) -> None:
    if reasons := [reason for part, reason in _PARTS.items() if stored.get(part) != wanted[part]]:
        raise PakliError(f"cannot resume: {' and '.join(reasons)}. Put that back as it was, or start a new run.")


def new_manifest(plan: Plan, kind: str, command: str) -> dict[str, Any]:
    game, config = plan.game, plan.config
    return {
        "format": FORMAT,
        "version": simulator.__version__,
        "kind": kind,
        "complete": False,
        "title": config.title or game.title,
        "command": command,
        "seed": config.seed,
        "games_played": 0,
        "seconds_per_turn": config.seconds_per_turn,
        "config": config.saved() | {"variants": {k: v for k, v in config.variants.items() if k in plan.variants}},
        "inputs": input_names(plan.inputs.sources),
        "identity": identity(plan, kind),
        "game": {
            "title": game.title,
            "kinds": dict(game.kinds),
            "copies": plan.baseline.copies,
            "endings": dict(game.endings),
            "events": dict(game.events),
            "standing_unit": game.standing_unit,
            "rules": [row | {"value": show(plan.baseline.values[row["rule"]])} for row in rule_rows(game)],
        },
        "variants": {name: {rule: show(v) for rule, v in changes.items()} for name, changes in plan.changes.items()},
        "sweep": {rule: list(map(show, values)) for rule, values in plan.sweep.items()},
        "lineups": [{"label": x.label, "mixed": x.mixed, "rotate": x.rotate} for x in plan.lineups],
        "notes": plan.notes,
        "tables": {},
    }
