"""One suite for every game, over the whole range of its rules."""

import random
from contextlib import suppress

import numba
import numpy as np
import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from experiments.commands.checking import talker
from experiments.commands.editing import random_edits
from experiments.commands.listings import game_named
from simulator.contract.setup import Setup
from simulator.drivers.hooks import imagined, probes
from simulator.drivers.invariants import check_invariants, check_repeatable
from simulator.drivers.step import Batch
from simulator.engine.seating import Agent
from simulator.files.errors import PakliError
from tests.support import EXAMPLES, KERNEL_CHIPS, cell

GAMES = ["deka", "kutyavilag", KERNEL_CHIPS, str(EXAMPLES / "pirates.py"), str(EXAMPLES / "crazy_eights.py")]
WITH_A_PILE = [name for name in GAMES if name != KERNEL_CHIPS]
BREEDS = st.lists(st.lists(st.integers(1, 3), min_size=1, max_size=3), min_size=1, max_size=60)


def rule_sets(game):
    values = {rule.name: BREEDS if rule.parse else st.sampled_from(rule.values) for rule in game.rules}
    return st.fixed_dictionaries({}, optional=values)


def edited(setup, generator):
    """With as many of some random card edits as the game allows."""
    for _ in range(10):
        with suppress(PakliError):
            setup = setup.changed(random_edits(setup, generator))
    return setup


@pytest.mark.parametrize("name", GAMES, ids=lambda name: name.rpartition("/")[2])
@settings(max_examples=20, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck))
@given(data=st.data(), seed=st.integers(0, 2**62))
def test_cards_are_conserved_games_repeat_and_a_move_is_always_legal(name, data, seed):
    assert numba.config.BOUNDSCHECK
    game = game_named(name)[1]
    rules = data.draw(rule_sets(game))
    if "breeds" in rules:
        rules = {key: value for key, value in rules.items() if key not in game.rule["breeds"].replaces}
    try:
        setup = Setup(game, rules)
    except PakliError:
        assume(False)
    if game.has_typed_traits and data.draw(st.booleans()):
        setup = edited(setup, random.Random(seed))
    check_invariants(setup, 4, seed, probes=probes(game).values())
    check_repeatable(setup, 4, seed, Agent("random"), both_drivers=True)
    check_invariants(setup, 2, seed, [talker(game)] * setup.players)


@pytest.mark.parametrize("name", GAMES, ids=lambda name: name.rpartition("/")[2])
def test_games_end_by_their_own_rules_and_not_because_they_were_stopped(name):
    played = cell(name, games=2000)
    assert played["endings"][0, -1] == 0
    assert played["finished_twice"][0] == 0


@pytest.mark.parametrize("name", WITH_A_PILE, ids=lambda name: name.rpartition("/")[2])
def test_changing_what_a_seat_cannot_see_never_changes_its_view(name):
    batch, generator = Batch(Setup(game_named(name)[1]), 5, range(50)), np.random.default_rng(0)
    for step in range(12):
        (view, legal, _), real = batch.observe(), batch.states
        batch.states = imagined(batch, real["table"]["seat"], step)
        assert (batch.states["hidden"]["pile"]["cards"] != real["hidden"]["pile"]["cards"]).any()
        other, other_legal, _ = batch.observe()
        assert (other_legal == legal).all()
        assert all((a.array == b.array).all() for a, b in zip(view[:3], other[:3], strict=True))
        batch.states = real
        batch.step((legal * generator.random(legal.shape)).argmax(1))


CONTEXT = {"match_number": {"number_colours": "grid"}, "max_turns": {}, "unclaimed_reward": {"ties": "nobody"}}
OTHER = {"max_turns": 10, "max_rounds": 5, "breeds": [[1, 2, 3]] * 12}


@pytest.mark.parametrize(
    ("name", "rule"), [(name, rule.name) for name in GAMES[:2] for rule in game_named(name)[1].rules]
)
def test_each_rule_changes_play(name, rule):
    declared, context = game_named(name)[1].rule[rule], CONTEXT.get(rule, {})
    other = OTHER.get(rule) or next(
        v for v in (*declared.plausible[1:], *_neighbours(declared)) if v != declared.default
    )
    lineup = "dodger" if rule == "peek_whistled" else "random"  # only a player who looks can gain by peeking
    games = 4000 if name == "deka" else 300
    before, after = (cell(name, lineup, games, rules=context | extra) for extra in ({}, {rule: other}))
    assert not after.same_games(before)


def _neighbours(rule):
    return [rule.default + 1] if type(rule.default) is int else rule.values
