"""The examples of each sort of game, and the players that need no line written for them."""

import numpy as np
import pytest

import pakli
from experiments.planning.request import Request
from experiments.studies.registry import WHOLE_CONFIG
from simulator.drivers.hooks import imagined
from simulator.drivers.step import Batch
from simulator.script.runtime.memory import OWN
from tests.support import EXAMPLES, cell, plan_of, planned, row, run, write

TOWERS, THORNS, TRICKS, CHAMPIONS = (
    str(EXAMPLES / f"{name}.py") for name in ("towers", "thorns", "tricks", "champions")
)
QUICK = {"learned": {"effort": 0.01, "trainings": 3}, "search": {"rollouts": 30}}


def test_learned_and_search_beat_random_play_in_a_co_operative_game():
    random, learned, search = (
        cell(TOWERS, name, games, strategies=QUICK).fair().interval()
        for name, games in (("random", 5000), ("learned", 5000), ("search", 300))
    )
    assert min(learned[0], search[0]) > random[1] + 0.1


def test_learned_and_search_play_for_the_lowest_score():
    for name, games in (("learned", 6000), ("search", 1500)):
        played = cell(THORNS, [name, "random"], games, strategies=QUICK)
        assert played.strategy(name).interval()[1] < played.strategy("random").interval()[0] - 1
        assert played.edge(played.strategy(name)).interval()[0] > 0


def test_studies_rank_and_train_for_the_lowest_score():
    write("duck.toml", "parameters = { care = -1 }\nprefer = [{ score = 'care * (beats.trick.height <= 0)' }]")
    train = {"strategy": "duck.toml", "trials": 40, "search": {"care": {"min": -2, "max": 2}}}  # only its sign counts
    config = {"game": THORNS, "games": 6000, "train": train}
    trained = run(config, pakli.train)
    before, after, gain = (row(trained.training, measure=name) for name in ("before", "after", "gain"))
    assert gain.low > 1 and gain.value == pytest.approx(before.value - after.value)
    rivals = ["duck.toml", "random", str(trained.path / "trained.toml")]
    result = run(
        {"game": THORNS, "games": 6000, "studies": "tournament", "tournament": {"strategies": rivals, "games": 3000}}
    )
    assert list(result.ranking.strategy) == rivals[::-1] and result.ranking.score.is_monotonic_increasing
    assert row(result.tournament, strategy="duck.toml", field="random").verdict == "loses"
    assert row(result.cards, card="cactus").verdict == "hurts"


def hands(setup, states):
    """By game, seat and card, whether the seat holds the card."""
    own, zones, size = states["hidden"][OWN], setup.game.script.teller.zones(setup), len(setup.deck)
    lies_in = np.take_along_axis(own["zone"][:, :size], own["face"][:, :size].argsort(1), 1)
    numbers = {name: number for number, name in zones.items()}
    return np.stack([lies_in == numbers[f"seat {seat + 1}'s hand"] for seat in range(setup.players)], 1)


def test_search_plays_for_its_side_and_does_not_see_its_partner():
    played = cell(TRICKS, ["search", "random"], 1500, strategies=QUICK)
    assert played.strategy("search").interval()[0] > 0.55
    plan = plan_of(TRICKS, lineups=["search"])
    batch = Batch(plan.baseline, 1, range(200), plan.job(plan.baseline, plan.lineups[0]).seating())
    real, made_up = (hands(plan.baseline, states) for states in (batch.states, imagined(batch, [0] * 200, 1)))
    kept = (real * made_up).sum(2).mean(0)
    assert kept[0] == 5 and kept[1:] == pytest.approx(np.full(3, 25 / 19), abs=0.25)


def test_tuning_sets_the_difficulty_of_a_co_operative_game():
    tune = {"search": {"goal": {"min": 5, "max": 20}}, "goals": {"win_rate": {"min": 0.5, "max": 0.7}}}
    result = run({"game": TOWERS, "games": 5000, "tune": tune}, pakli.tune, report=True)
    assert row(result.tuning, role="proposal", metric="win_rate").all_met
    assert 0.5 < row(run(result.path / "tuned.toml", seed=99).metrics, metric="win_rate").value < 0.7


def test_a_bare_co_operative_game_is_played_at_each_number_of_players():
    assert [setup.players for setup in planned(TOWERS).variants.values()] == [2, 1, 3, 4]
    partners = Request("run", TOWERS, lineups=["random+search"]).plan(WHOLE_CONFIG)
    assert [setup.players for setup in partners.variants.values()] == [2, 3, 4]
    assert len(planned(TRICKS).variants) == 1


def test_the_giant_is_too_strong():
    played = cell(CHAMPIONS, games=5000)
    assert played.role(3).interval()[0] > 0.6
