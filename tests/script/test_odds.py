"""Made-up worlds and `search` against the exact odds of guessing games: a leak is above them, and a lapse below."""

import functools
import math
import random

import numpy as np
import pytest

from experiments.running.runner import Runner
from simulator.script import game as script_game
from simulator.script import words
from simulator.script.compiler import driver
from simulator.script.runtime import asking, imagining, moving
from simulator.script.runtime.memory import routine
from simulator.script.trials import leaks
from simulator.script.trials.playouts import Playout
from tests.script import guessing
from tests.script.support import setup_of
from tests.support import plan_of, write

CLASSICS = [guessing.bomb(), guessing.old_maid(), guessing.named_card()]
GAMES = [*CLASSICS, guessing.secret_choice(), *map(guessing.Game.random, range(24))]


def errors_apart(found, exact, games):
    return (found - exact) / math.sqrt(max(exact * (1 - exact), 1e-6) / games)


def answer_of(playout):
    assert playout.step(0) and playout.table["over"]
    return int(playout.own["values"][0])


def agreement(setup, games):
    """How often a world that is imagined at the last choice has the true answer, and how often that is 1."""
    luck, agreed, ones = random.Random(1), 0, 0
    for _ in range(games):
        playout = Playout(setup, luck.getrandbits(32))
        for _ in playout.at_random(luck):
            last = playout.states.tobytes()
        answers = []
        for imagined in (False, True):
            playout.states.view(np.uint8)[:] = np.frombuffer(last, np.uint8)
            playout.states["luck"]["picks"] = luck.getrandbits(63), luck.getrandbits(32)
            assert not imagined or playout.call("resample", 0) == 0
            answers.append(answer_of(playout))
        agreed, ones = agreed + (answers[0] == answers[1]), ones + (answers[0] == 1)
    return agreed / games, ones / games


def misses(games, tries):
    setup = setup_of(guessing.script_of(games))
    for case, game in enumerate(games):
        found = agreement(setup.changed({"case": case, "twins": game.twins}), tries)
        for share, exact in zip(found, (game.agreement, game.first), strict=True):
            if abs(errors_apart(share, exact, tries)) > 4.5:
                yield game.code, share, exact


def test_the_model_knows_the_odds_of_three_old_games():
    assert [game.best for game in CLASSICS] == pytest.approx([1 / 5, 1 / 2, 4 / 5])


def test_made_up_worlds_are_right_just_as_often_as_the_odds_allow():
    assert list(misses(GAMES, 1000)) == []


def test_search_wins_just_as_often_as_the_odds_allow():
    rules = {f"game {case}": {"case": case, "twins": game.twins} for case, game in enumerate(GAMES)}
    config = {"lineups": ["search"], "games": 1500, "strategies": {"search": {"rollouts": 500, "rollout": "random"}}}
    plan = plan_of(write("guessing.py", guessing.script_of(GAMES)), rules={"case": 999}, variants=rules, **config)
    with Runner(jobs=1) as runner:
        for name, game in zip(rules, GAMES, strict=True):
            won = runner.cell(plan.job(plan.variants[name], plan.lineups[0])).seat_wins(0).value
            assert abs(errors_apart(won, game.best, 1500)) < 4.5, game.code


def test_a_view_hangs_on_nothing_but_what_the_seat_has_seen(monkeypatch):
    same, compare = [], leaks._Trial.looks_the_same
    monkeypatch.setattr(leaks._Trial, "looks_the_same", lambda game: same.append(compare(game)) or True)
    setup = setup_of(guessing.script_of(GAMES))
    for case, game in enumerate(GAMES):
        leaks.look_for_leaks(setup.changed({"case": case, "twins": game.twins}), 3, case)
    assert len(same) > 500 and all(same)


@routine
def forgets_the_mix(t, zone, shuffled):
    pass


@routine
def does_nothing(t, seat):
    pass


@pytest.mark.parametrize(
    ("module", "name", "leaky"),
    [
        (moving, "note_mix", forgets_the_mix),
        (asking, "hide_places", does_nothing),
        (imagining, "_rename_all", does_nothing),
    ],
    ids=["a card keeps its back", "a hand is pointed at in its order", "a name stays with its card"],
)
def test_a_planted_leak_is_noticed(monkeypatch, module, name, leaky):
    afresh = functools.cache(driver.shared_runtime.__wrapped__)
    monkeypatch.setattr(leaky, "__module__", module.__name__)
    monkeypatch.setattr(module, name, leaky)
    for unused in ("recall", "remember"):
        monkeypatch.setattr(driver, unused, lambda *entry: None)
    for user in (driver, script_game, words):  # the runtime that all scripts share is compiled anew too
        monkeypatch.setattr(user, "shared_runtime", afresh)
    assert list(misses(CLASSICS, 1200))
