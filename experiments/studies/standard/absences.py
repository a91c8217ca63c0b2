"""Looks further for an ending, a decision or a card that a run never saw, before that is blamed on the game."""

from collections.abc import Iterator
from contextlib import suppress

from experiments.planning.lineups import Lineup
from experiments.planning.plan import Plan
from experiments.running.runner import Runner
from experiments.statistics.symptoms import came_up
from experiments.stored.manifest import Symptom
from simulator.contract.setup import Setup
from simulator.files.errors import Interrupted, PakliError

RANDOM_GAMES, GAMES_FOR_A_SWITCH, MOST_SWITCHES = 5000, 500, 40


def _switched(setup: Setup) -> Iterator[Setup]:
    """With one rule changed that may have turned a part of the game off: a switch, a choice, a zero, the players."""
    for rule in setup.game.rules:
        now, values = setup.values[rule.name], rule.values
        if rule.low is not None:
            values = (values[0], values[-1]) if rule.name == "players" else (rule.default or 1,) if now == 0 else ()
        for value in values:
            with suppress(PakliError):
                if value != now:
                    yield setup.changed({rule.name: value})


def still_absent(plan: Plan, runner: Runner, missing: set[tuple[Symptom, str]]) -> set[tuple[Symptom, str]]:
    """Less those that come up in random play, which has no habits, or under a rule that the baseline has off."""
    tries = [(plan.baseline, RANDOM_GAMES), *((setup, GAMES_FOR_A_SWITCH) for setup in _switched(plan.baseline))]
    runner = runner.without_diagnostics()
    for setup, games in tries[: 1 + MOST_SWITCHES]:
        if not missing:
            break
        job = plan.job(setup, Lineup.of(plan.catalogue["random"], games=games))
        try:
            runner.play([job], "Looking for what never came up")
            missing = missing - came_up(runner.cell(job))
        except Interrupted:
            raise
        except PakliError:  # a fault in games that nobody asked for is the check's to find
            if setup is plan.baseline:
                return set()
    return missing
