import numpy as np
import pytest

from simulator.drivers.hooks import imagined
from simulator.drivers.invariants import faults
from simulator.drivers.step import Batch
from simulator.engine.seating import Seating
from tests.simulator.positions import Deka, Kutyavilag
from tests.support import EXAMPLES, cell, plan_of, row, run, told

GAMES = ["deka", "kutyavilag"]


def seated(game, name, **config):
    plan = plan_of(game, **config)
    return plan.baseline, Seating(plan.baseline, [plan.catalogue[name].player(plan.game)] * plan.baseline.players)


@pytest.mark.parametrize(("game", "least", "games"), [("deka", 0.68, 200_000), ("kutyavilag", 0.8, 8000)])
def test_each_step_of_the_ladder_is_clear_of_its_interval(game, least, games):
    assert cell(game, "expert,random", games).strategy("expert").interval()[0] >= least
    for stronger, weaker, share in (("casual", "random", 4), ("expert", "casual", 4), ("search", "expert", 40)):
        played = cell(game, [stronger, weaker], games // share * (1 + (game == "deka")))
        assert played.strategy(stronger).interval()[0] > 1 / played.players


@pytest.mark.parametrize(("game", "name"), [(game, name) for game in GAMES for name in plan_of(game).catalogue.ready])
def test_no_choice_changes_when_hidden_cards_are_permuted(game, name):
    setup, seating = seated(game, name, strategies={"search": {"rollouts": 8}})
    real, twin = (Batch(setup, 3, range(24), seating) for _ in range(2))
    phases = set()
    for step in range(70):
        live = ~real.states["table"]["over"]
        phases |= set(real.states["table"]["decision"][live].tolist())
        twin.states[:], twin.traces[:] = imagined(real, real.states["table"]["seat"], step), real.traces
        twin.states["luck"]["seats"] = real.states["luck"]["seats"]  # the mover's own whims, but not the coming dice
        real.play_on(1)
        twin.play_on(1)
        assert (real.traces["counts"]["move"] == twin.traces["counts"]["move"]).all()
    assert phases >= ({0, 1} if game == "deka" else {0, 1, 2, 3})


def test_resampling_varies_and_conserves_the_cards():
    setup, seating = seated("kutyavilag", "random")
    batch = Batch(setup, 1, [0] * 40, seating)
    batch.play_on(150)
    worlds = imagined(batch, np.zeros(40), 7)
    assert not list(faults(setup, worlds))
    assert len({hand.tobytes() for hand in worlds["seats"]["hand"]["counts"][:, 1]}) > 35
    assert len({hand.tobytes() for hand in worlds["seats"]["hand"]["counts"][:, 0]}) == 1


def test_the_deka_expert_takes_a_win():
    setup, seating = seated("deka", "expert", rules={"target": 5})
    assert Deka("plus3, blue 1, ask", "red 7", top="blue star", rules=setup, seating=seating).decide() == "plus3"
    assert Deka("blue star, plus2", "red 7", top="blue 1", rules=setup, seating=seating).decide() == "blue star"


def test_the_kutyavilag_expert_takes_a_win_that_it_would_not_otherwise_play():
    setup, seating = seated("kutyavilag", "expert", rules={"players": 2, "plays_per_round": 1})
    for points, expected in (([0, 9], "3l"), ([0, 0], "cat")):
        game = Kutyavilag("2g, 1a", "3l, cat", points=points, reward="bowl", rules=setup, seating=seating)
        game.play("2g > up")
        assert game.decide() == expected  # the cat would leave both packs at nothing


def test_identical_strategies_each_win_their_share_and_all_games_add_up():
    twins = {name: {"based_on": "casual"} for name in "abc"}
    config = {"game": "kutyavilag", "games": 1500, "strategies": twins, "lineups": [["a", "b", "c"]]}
    assert run(config, rules={"players": 3}).strategies.win_rate.tolist() == pytest.approx([1 / 3] * 3)
    short = run({"game": "deka", "lineups": ["expert,random"], "rules": {"hand_size": 1, "max_turns": 15}})
    shares = dict(zip(short.endings.ending, short.endings.share, strict=True))
    assert shares["unfinished"] > 0 and shares["draw"] > 0
    for table in (short.seats, short.strategies):
        assert table.win_rate.sum() + shares["draw"] + shares["unfinished"] == pytest.approx(1)


def test_the_how_to_examples_meet_in_a_tournament():
    result = run(EXAMPLES / "tournament.toml")
    assert len(result.tournament) == 25
    for name in ("whistler.toml", "greedy-whistler", "players.py:biggest"):
        assert row(result.tournament, strategy=name, field="random").verdict == "beats"
    assert row(result.tournament, strategy="players.py:biggest_numpy", field="random").win_rate > 0.2
    assert f"\n{result.ranking.strategy[0]} " in told(result)
