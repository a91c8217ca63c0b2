"""Final standings as a table, and games where the score is what counts."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pakli
from experiments.statistics.cells import Cell
from simulator.engine.bins import BINS, bin_of, middles
from tests.outcomes.exact import (
    ACE,
    CHIPS,
    DEALS,
    FIRST_ADDS,
    HIGHEST,
    SHOWDOWN,
    VALUES,
    holds,
    shown,
    side_means,
    side_wins,
)
from tests.support import KERNEL_CHIPS, cell, plan_of, row, run, told, write


def chips(games=100_000, lineups=("random",), report=False, **config):
    write("high.toml", HIGHEST)
    return run({"game": CHIPS, "games": games, "lineups": list(lineups), **config}, report=report)


@pytest.mark.parametrize(
    ("game", "stake", "ante"),
    [(CHIPS, 1, 4), (CHIPS, 10**8, 2 * 10**8), (CHIPS, 1, -(10**9)), (KERNEL_CHIPS, 10**9, 2 * 10**9)],
    ids=["small", "spread", "far from zero", "beyond a script's numbers"],
)
def test_scores_have_their_true_means_and_percentiles(game, stake, ante):
    result, truth = chips(game=game, rules={"stake": stake, "ante": ante}, report=True), shown() * stake - ante
    for seat in result.scores.itertuples():
        assert holds(seat, truth[:, seat.seat - 1].mean()) and seat.high - seat.low < 0.06 * stake
        percentiles = np.quantile(truth[:, seat.seat - 1], [0.05, 0.3, 0.95], method="inverted_cdf")
        assert [seat.p5, seat.p25, seat.p95] == pytest.approx(percentiles, rel=5e-3)
    assert holds(row(result.metrics, metric="seat_gap"), stake)
    wins, ranked = side_wins(truth - truth.min(), "none"), np.sort(truth)
    assert holds(row(result.seats, seat=1), wins[:, 0].mean())  # the scores name the winners
    losers = np.where(wins, ranked[:, :1], truth).max(1)
    assert holds(row(result.metrics, metric="margin"), (ranked[:, -1] - losers).mean())
    assert result.score_counts.winners.sum() == round(result.seats.win_rate.sum() * 100_000)
    assert result.games().score_2.mean() == pytest.approx(row(result.scores, seat=2).mean)


def test_the_spread_of_large_scores_is_exact():
    for stake, ante in [(1, -(2 * 10**9)), (10**9, 0)]:
        span = cell(KERNEL_CHIPS, games=50_000, rules={"stake": stake, "ante": ante}).span
        assert span == pytest.approx(2 * stake * shown().std(), rel=0.01)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.integers(-(10**12), 10**12) | st.integers(-3000, 3000))
def test_a_bin_gives_its_score_back_to_three_digits(score):
    place = bin_of.py_func(score)
    assert place < BINS
    assert abs(middles(np.array(place)) - score) <= 10 ** max(0, len(str(abs(score))) - 3) // 2


def test_a_tally_of_scores_does_not_grow_with_the_games():
    few, many = (cell(CHIPS, games=games, rules={"stake": 10**6}).tally for games in (1000, 200_000))
    assert few.scores.nbytes == many.scores.nbytes


def test_a_planted_card_is_recovered_in_chips_and_the_studies_speak_of_chips():
    studies = {"studies": ["cards", "tournament"], "tournament": {"games": 40_000}}
    result = chips(lineups=["high.toml", "random"], variants={"tame": {"card.ace.value": 6}}, report=True, **studies)
    has_ace, greedy = (DEALS == ACE).any(2), shown(range(4))
    slope = greedy[:, 1][has_ace[:, 1]].mean() - greedy[:, 1][~has_ace[:, 1]].mean()
    value = row(result.cards, variant="baseline", lineup="high.toml", card="ace", method="dealt")
    assert holds(value, slope * 7 / 8) and value.low > 7
    assert row(result.card_flags, card="ace", basis="dealt").flag == "dominant"
    without = np.where(has_ace, VALUES[DEALS].min(2) + FIRST_ADDS, greedy)
    assert holds(row(result.cards, card="ace", method="banned"), (greedy - without).mean())
    match = row(result.tournament, strategy="high.toml", field="random")
    assert holds(match, greedy.mean() - 4) and match.verdict == "beats" and "win_rate" not in result.tournament
    change = row(result.comparisons, lineup="high.toml", metric="value_ace")
    assert (change.verdict, change.unit) == ("lower", "number") and holds(change, -6 * 7 / 8)
    text = told(result)
    assert (
        re.search(r"dealt ace makes the score [\d.]+ chips better", text)
        and "points" not in text
        and "wins in 100" not in text
    )


def test_a_goal_is_in_chips():
    tune = {"search": {"ante": {"min": 0, "max": 8}}, "goals": {"score_seat_2": {"min": 1.2, "max": 1.8}}}
    assert (
        row(
            run({"game": CHIPS, "games": 20_000, "tune": tune}, pakli.tune).tuning,
            role="proposal",
            metric="score_seat_2",
        ).rules
        == "ante=2"
    )


def small_runs(game, lineup, **rules):
    plan = plan_of(game, lineups=[lineup], games=600, rules=rules)
    job = plan.job(plan.baseline, plan.lineups[0])
    return plan, [Cell(replace(job, seed=100 + n).play(job.deals), job.setup, job.lineup) for n in range(400)]


def test_intervals_cover_for_scores_and_sides():
    write("high.toml", HIGHEST)
    wins, means = side_wins(shown(), "pairs"), side_means(shown(), "one_against_three") - 4
    lone, flock = (side_means(shown(seats), "one_against_three") - 4 for seats in ([0], [1, 2, 3]))
    shared = [side_wins(shown([seat]), "none") for seat in range(4)]
    cases = [
        (CHIPS, "random", "none", {"score_seat_1": 0.5, "score_seat_2": -0.5}),
        (CHIPS, "random", "one_against_three", {"score_side_geese": means[:, 1].mean(), "side_gap": 1}),
        (CHIPS, "high.toml,random", "one_against_three", {"score_high.toml": (lone[:, 0] + flock[:, 1]).mean() / 2}),
        (SHOWDOWN, "random", "pairs", {"side_1": wins[:, 0].mean(), "side_gap": np.ptp(wins.mean(0))}),
        (
            SHOWDOWN,
            "high.toml,random",
            "none",
            {"win_random": np.mean([np.delete(x, n, 1) for n, x in enumerate(shared)])},
        ),
    ]
    for game, lineup, teams, truths in cases:
        plan, cells = small_runs(game, lineup, teams=teams)
        for name, truth in truths.items():
            intervals = [plan.metrics[name].of(small).interval() for small in cells]
            assert 0.915 <= np.mean([low <= truth <= high for low, high in intervals]) <= 0.995, name
