"""Intervals and verdicts must hold the luck of training. These players are barely trained, so that it is large."""

import copy
import itertools
import random
import re

import numpy as np
import pytest

from experiments.running.runner import Runner
from experiments.statistics.cells import Cell
from experiments.statistics.comparing import compare
from experiments.statistics.intervals import Estimate, Quantile
from simulator.engine.tally import BLOCKS
from tests.support import WAGERS, plan_of, row, run

POOL, EACH, PAIRS = 64, 4, 600
CONFIG = {"rules": {"sort": "pennies"}, "lineups": ["learned"]}


def options(trainings):
    return {"learned": {"effort": 0.001, "trainings": trainings}}


@pytest.fixture(scope="module")
def apart():
    """A plan, and pairs of cells with the same rules and deals whose players have no training in common."""
    plan = plan_of(WAGERS, games=12_000, strategies=options(POOL), **CONFIG)
    runs = plan.job(plan.baseline, plan.lineups[0]).training_runs["learned"]
    with Runner() as runner:
        runner.train(runs)
    plan = plan_of(WAGERS, games=12_000, strategies=options(EACH), **CONFIG)
    job, generator, pairs = plan.job(plan.baseline, plan.lineups[0]), random.Random(1), []
    for pair in range(PAIRS):
        drawn, deals = generator.sample(runs, 2 * EACH), range(12_000 * pair, 12_000 * (pair + 1))
        copies = [
            job.with_networks(lambda c, own=own: runner.networks[own[c.number]]) for own in (drawn[:EACH], drawn[EACH:])
        ]
        pairs.append([Cell(copy.play(deals), copy.setup, ["learned"]) for copy in copies])
    return plan, pairs


def false_verdicts(metric, pairs):
    return np.mean([compare(metric, a, b, 1, {metric.name: 0})["verdict"] != "unclear" for a, b in pairs])


def test_two_copies_of_one_rule_set_trained_apart_seldom_differ(apart):
    plan, pairs = apart
    for name in ("seat_1", "seat_gap"):
        assert false_verdicts(plan.metrics[name], pairs) <= 0.05, name
    blind = [[copy.copy(cell) for cell in pair] for pair in pairs]
    for cell in itertools.chain(*blind):
        cell.trainings = 0
    assert false_verdicts(plan.metrics["seat_1"], blind) > 0.15  # what the deals' luck alone would give


def test_an_interval_covers_the_mean_of_all_trainings(apart):
    rates = [cell.side(0) for pair in apart[1] for cell in pair]
    truth = np.mean([rate.value for rate in rates])
    assert 0.91 <= np.mean([low <= truth <= high for low, high in (rate.interval() for rate in rates)]) <= 0.99


def test_more_games_do_not_shrink_it_away_and_the_run_says_what_would():
    config = {"game": WAGERS, "strategies": options(EACH), **CONFIG}
    few, many = (row(run(config, games=games).seats, seat=1) for games in (100_000, 2_000_000))
    assert many.high - many.low > 0.7 * (few.high - few.low)
    result = run(config, games=10**8, precision=0.001)
    assert result.manifest["games_played"] < 10**6 and re.search(r"takes about [\d,]+ trainings", repr(result))


def test_an_unclear_comparison_asks_for_trainings_where_games_would_not_help(apart):
    plan, pairs = apart
    rows = [compare(plan.metrics["seat_1"], a, b, 1, {"seat_1": 0.002}) for a, b in pairs]
    asking = [found for found in rows if found["trainings_to_settle"]]
    assert len(asking) > PAIRS / 2
    assert all(found["games_to_settle"] is None and found["trainings_to_settle"] > EACH for found in asking)


def test_a_percentile_is_no_surer_than_its_trainings_agree():
    histograms = np.zeros((60, 4), np.int64)
    histograms[[20, 30, 40, 50], range(4)] = 10**6
    assert Quantile(histograms, 0.95, 4 * 10**6, np.zeros(1)).interval() == (29, 71)
    assert Quantile(histograms.sum(1, keepdims=True), 0.95, 4 * 10**6, np.zeros(1)).interval() == (50, 50)


def made_up_gap(generator, rates):
    """Five trainings, whose seats each stray by about half a point."""
    blocks = np.resize(generator.normal(rates, 0.005, (5, 4)), (BLOCKS, 4)) + generator.normal(0, 0.01, (BLOCKS, 4))
    means = np.vstack([blocks.mean(0), (blocks.sum(0) - blocks) / (BLOCKS - 1)])
    gaps = np.stack([means[:, a] - means[:, b] for a, b in itertools.permutations(range(4), 2)], 1)
    return Estimate(gaps[:, :, None], np.ones(BLOCKS, bool), 200_000, (0, 1), trainings=5)


@pytest.mark.parametrize("after", [[0.25] * 4, [0.15, 0.2, 0.25, 0.4]])
@pytest.mark.parametrize("before", [[0.25] * 4, [0.4, 0.2, 0.25, 0.15]])
def test_a_change_of_the_seat_gap_is_covered_and_a_large_one_is_clear_among_200_comparisons(before, after):
    generator, truth = np.random.default_rng(1), np.ptp(after) - np.ptp(before)
    changes = [made_up_gap(generator, after) - made_up_gap(generator, before) for _ in range(150)]
    assert np.mean([low <= truth <= high for low, high in (change.interval() for change in changes)]) >= 0.95
    clear = np.mean([low > 0 or high < 0 for low, high in (change.interval(0.05 / 200) for change in changes)])
    assert clear > 0.9 if truth else clear == 0
