"""Sides, a score that counts, roles and swapped cards in a kernel game, against exact answers."""

import itertools

import numpy as np
import pytest

from simulator.drivers.hooks import imagined
from simulator.drivers.step import Batch
from tests.outcomes.exact import DEALS, FIRST_ADDS, HIGHEST, SIDES, VALUES, holds, shown, side_means, side_wins
from tests.support import KERNEL_CHIPS, cell, plan_of, row, run, write

ANTE = 4
KNACKS = {"plain": VALUES, "strong": VALUES + 3, "weak": VALUES - 1, "contrary": 12 - VALUES}


def played(lineups=("random",), studies=(), **rules):
    write("high.toml", HIGHEST)
    return run({"game": KERNEL_CHIPS, "games": 100_000, "lineups": list(lineups), "rules": rules}, studies=studies)


@pytest.mark.parametrize("teams", ["pairs", "one_against_three"])
def test_a_side_has_the_mean_score_of_its_seats_and_the_best_side_wins(teams):
    result = played(["random", ["high.toml", "random"]], teams=teams)
    sides, seats = (table[table.lineup == "random"] for table in (result.sides, result.seats))
    means, wins = side_means(shown(), teams).mean(0) - ANTE, side_wins(shown(), teams)
    assert all(holds(side, truth) for side, truth in zip(sides.itertuples(), means, strict=True))
    for side, own in enumerate(SIDES[teams]):
        assert all(holds(row(seats, seat=seat + 1), (wins[:, side] & ~wins.all(1)).mean()) for seat in own)
    truth = np.mean([side_means(shown(own), teams)[:, side].mean() for side, own in enumerate(SIDES[teams])]) - ANTE
    assert holds(row(result.strategy_scores, lineup="high.toml,random", strategy="high.toml"), truth)


@pytest.mark.parametrize("named", ["first", "all"])
@pytest.mark.parametrize("teams", ["none", "pairs"])
def test_a_named_winner_wins_for_its_whole_side(teams, named):
    figures, seats = shown(), played(teams=teams, named=named).seats
    winners = figures == figures.max(1, keepdims=True) if named == "all" else np.eye(4, dtype=bool)[figures.argmax(1)]
    for own in SIDES[teams]:
        assert all(holds(row(seats, seat=seat + 1), winners[:, own].any(1).mean()) for seat in own)


def test_one_side_wins_only_if_the_game_says_so():
    for named, truth in (("nobody", 0), ("first", 1)):
        metrics = played(teams="together", named=named).metrics
        assert row(metrics, metric="win_rate").value == truth
        assert holds(row(metrics, metric="score"), shown().mean() - ANTE)


def test_each_role_has_its_true_score():
    result = played(studies=["matchups"], knacks=True)
    truths = {role: figures.mean() + FIRST_ADDS.mean() - ANTE for role, figures in KNACKS.items()}
    for role, truth in truths.items():
        assert holds(row(result.roles, role=role), truth)
        assert holds(row(result.metrics, metric=f"score_role_{role}"), truth)
    for one, other in itertools.permutations(truths, 2):
        verdict = "beats" if truths[one] > truths[other] else "loses"
        assert row(result.matchups, role=one, other=other).verdict == verdict


def test_a_swap_with_the_draw_pile_has_its_true_value():
    config = {"game": KERNEL_CHIPS, "games": 400_000, "rules": {"card.ace.copies": 2}, "studies": ["cards"]}
    cards = run(config, lineups=[write("high.toml", HIGHEST)]).cards
    kept, leaving, coming = np.array(list(itertools.permutations([*VALUES, 12], 3))).T
    gains = np.maximum(kept, coming) - np.maximum(kept, leaving)
    for kind, is_kind in (("ace", coming == 12), ("plain", coming != 12)):
        found = row(cards, card=kind, method="swapped")
        assert holds(found, gains[is_kind].mean()) and found.high - found.low < 0.2


def test_learned_and_search_find_the_best_card_for_each_role_without_any_words():
    best = np.mean([figures[DEALS[:, 0]].max(1).mean() for figures in KNACKS.values()]) + FIRST_ADDS.mean() - ANTE
    options = {"learned": {"effort": 0.01, "trainings": 2}, "search": {"rollouts": 30}}
    assert not plan_of(KERNEL_CHIPS).game.words
    for name in options:
        table = cell(KERNEL_CHIPS, name, 20_000, strategies=options, rules={"knacks": True})
        assert table.fair().value == pytest.approx(best, abs=0.05), name


def test_a_made_up_world_does_not_keep_a_partners_hand():
    batch = Batch(plan_of(KERNEL_CHIPS, rules={"teams": "pairs"}).baseline, 1, range(2000))
    real, made_up = (states["seats"]["hand"]["counts"] for states in (batch.states, imagined(batch, [0] * 2000, 1)))
    kept = (real * made_up).sum(2).mean(0)
    assert kept[0] == 2 and kept[1:] == pytest.approx(np.full(3, 4 / 6), abs=0.05)
