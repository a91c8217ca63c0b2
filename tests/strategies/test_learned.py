"""What a player that teaches itself comes to do."""

import itertools
import os
import platform
import subprocess
import sys

import numpy as np
import pytest

import pakli
from experiments.running.runner import Runner
from simulator.drivers.hooks import imagined
from simulator.drivers.step import Batch
from simulator.files.disk import unpacked
from strategies.learned.features import BIAS
from strategies.learned.network import LANES, Network
from strategies.learned.observation import layout_of
from strategies.learned.training.league import Trained
from strategies.learned.training.rollouts import Environment
from tests.support import EXAMPLES, ROOT, WAGERS, cell, plan_of, players_in, row, run, table_bytes, write

LANTERNS = str(ROOT / "tests" / "lanterns.py")
QUICK = {"learned": {"effort": 0.01, "trainings": 2}}


def trained(game, lineup, games, **config):
    plan = plan_of(game, lineups=[lineup], games=games, **{"strategies": QUICK} | config)
    job = plan.job(plan.baseline, plan.lineups[0])
    with Runner() as runner:
        runner.train([run for own in job.training_runs.values() for run in own])
        return job.with_networks(runner.networks.__getitem__)


def test_it_finds_a_planted_exploit_under_the_rules_that_have_it():
    write("greedy.toml", "[[prefer]]\nscore = \"(card == 'one') + 2 * (card == 'two') + 3 * (card == 'three')\"")
    options = {"learned": {"effort": 0.01}}
    config = {"game": WAGERS, "games": 20_000, "strategies": options, "variants": {"no keys": {"keys_win": False}}}
    result = run(config | {"lineups": ["greedy.toml", "learned,greedy.toml"], "studies": ["challenge"]})
    wins = result.strategies.query("lineup == 'learned,greedy.toml' and strategy == 'learned'").set_index("variant")
    assert wins.low["baseline"] > 0.6  # over a third of the hands have two keys, and those lose on sums
    assert wins.win_rate["no keys"] == pytest.approx(wins.fair["no keys"], abs=0.02)  # there greed is the best play
    assert row(result.challenge, lineup="greedy.toml").verdict == "beaten"
    assert row(result.habits, choice="key", measure="uses").verdict == "higher"
    assert "<td>key</td><td>uses a game</td>" in pakli.report(result).read_text()


def test_it_mixes_its_moves_where_the_game_calls_for_that():
    options = {"learned": {"effort": 0.05, "trainings": 4}}
    config = {"game": WAGERS, "rules": {"sort": "pennies"}, "games": 40_000, "strategies": options}
    result = run(config | {"lineups": ["learned"], "studies": ["challenge"]})
    assert row(result.seats, seat=1).win_rate == pytest.approx(2 / 3, abs=0.02)
    assert row(result.habits, choice="heads", measure="uses").theirs == pytest.approx(2 / 3, abs=0.05)
    assert row(result.challenge).gain < 0.04  # always calling the likelier side would yield a quarter


def test_a_game_without_helpful_words_is_played_far_better_than_at_random_and_mistakes_weaken_it():
    options = {"learned": {"effort": 0.02, "trainings": 2}, "child": {"based_on": "learned", "mistakes": 0.5}}
    assert all(word.name.startswith(("target.", "card.is_mine")) for word in plan_of(LANTERNS).game.words)
    adult, child = (cell(LANTERNS, f"{s},random", 6000, strategies=options).strategy(s).value for s in options)
    assert adult > 0.6 and 0.38 < child < adult - 0.08


def test_cards_that_it_cannot_see_do_not_change_its_choice():
    job = trained("kutyavilag", "learned", 300, strategies={"learned": {"effort": 0.002, "trainings": 2}})
    real, changed = (Batch(job.setup, 1, range(300), job.seating()) for _ in range(2))
    for _ in range(30):
        real.play_on(7)
        worlds = imagined(real, real.states["table"]["seat"], 5)
        assert (worlds["seats"]["hand"]["counts"] != real.states["seats"]["hand"]["counts"]).any((1, 2)).mean() > 0.9
        worlds["luck"] = real.states["luck"]
        changed.states[:], changed.traces[:] = worlds, real.traces
        real.play_on(1)
        changed.play_on(1)
        assert (real.traces["counts"]["move"] == changed.traces["counts"]["move"]).all()


def test_a_hand_is_summed_up_even_if_only_an_input_of_the_move_reads_it():
    setup, hand = plan_of("deka").baseline, "view.table.hands[seat_after(view, 1)]"
    names, parts = np.array([BIAS, f"the card's colour in {hand}", BIAS, BIAS, BIAS]), np.array([0, 0, 1, 2, 3])
    network = Network(names, parts, 0 * parts, 0 * parts, 0 * parts + 1, np.zeros((9, LANES), np.int16), np.array(1.0))
    part = network.mount(setup)[0]["parts"][0]
    assert part["pieces"][: part["viewed"]].tolist() == [layout_of(setup.game, False).zones[hand].piece]


def test_a_small_game_stops_training_once_it_has_stopped_improving():
    job = trained(WAGERS, "learned", 10, strategies={"learned": {"trainings": 2}})
    assert all(0.01 < Trained.of(unpacked(data)).share < 0.35 for data in job.networks.values())


def test_it_never_trains_on_a_deal_that_is_measured_or_that_another_phase_has(monkeypatch):
    phases, opened = [], Environment.__init__
    monkeypatch.setattr(Environment, "__init__", lambda own, *given: (opened(own, *given), phases.append(own))[0])
    monkeypatch.setattr("experiments.running.training.recall", lambda part, name: None)
    trained(WAGERS, "learned", 10)
    spans = sorted((own.first_deal - own.games, own.first_deal) for own in phases)
    assert len(spans) >= 4 and spans[-1][1] < 0
    assert all(earlier[1] < later[0] < later[1] for earlier, later in itertools.pairwise(spans))


def test_it_builds_a_deck_better_than_a_plan_that_it_never_met():
    options = {"learned": {"effort": 0.15, "trainings": 2}}
    played = cell(EXAMPLES / "township.py", f"learned,{EXAMPLES / 'saver.toml'}", 2000, strategies=options)
    assert played.strategy("learned").value > 0.6


SAME_EVERYWHERE = f"""
import pakli
config = {{"game": {WAGERS!r}, "games": 3000, "lineups": ["learned"], "strategies": {QUICK!r}}}
pakli.run(config, out="plain", report=False, progress=False)
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it compiles for the first processors of that family")
def test_a_processor_without_wide_vectors_trains_the_same_players():
    plain = {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": "", "PAKLI_CACHE": "other", "NUMBA_BOUNDSCHECK": "0"}
    subprocess.run([sys.executable, "-c", SAME_EVERYWHERE], env=os.environ | plain, check=True)
    own = run({"game": WAGERS, "games": 3000, "lineups": ["learned"], "strategies": QUICK}).path
    assert players_in(own) == players_in("plain") and table_bytes(own) == table_bytes("plain")
