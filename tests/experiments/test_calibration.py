"""Over many small runs, 95% intervals must hold the truth about 95% of the time."""

import re
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

from experiments.running.runner import Runner
from experiments.statistics.card_values import dealt_rows
from experiments.statistics.cells import Cell
from experiments.statistics.comparing import comparable, compare, verdict
from experiments.statistics.intervals import exact_rate
from experiments.stored.tables import Tables
from experiments.studies.protocol import Outcome
from experiments.studies.standard.balance import Balance, widest_margin
from simulator.engine.tally import BLOCKS, Tally
from tests.support import cell, plan_of, run, table_bytes, write

RUNS = 400
ABOUT_95 = (0.915, 0.985)  # three standard errors either side, for 400 runs


def small_runs(lineup, games=600, first_seed=100, **rules):
    plan = plan_of("deka", lineups=[lineup], games=games, rules=rules)
    job = plan.job(plan.baseline, plan.lineups[0])
    return [Cell(replace(job, seed=first_seed + n).play(job.deals), job.setup, job.lineup) for n in range(RUNS)]


def coverage(estimates, truth):
    return np.mean([low <= truth <= high for low, high in (estimate.interval() for estimate in estimates)])


@pytest.mark.parametrize(("lineup", "own_metrics"), [("random", []), ("expert,random", ["win_expert"])])
def test_plain_and_paired_intervals_cover(lineup, own_metrics):
    plan = plan_of("deka", lineups=[lineup])
    truths = cell("deka", lineup, 1_500_000), cell("deka", lineup, 1_500_000, rules={"die_sides": 7})
    before, after = small_runs(lineup), small_runs(lineup, die_sides=7)
    for name in ["seat_1", "turns", "choices", "forced_turns", "comebacks", "margin", *own_metrics]:
        of = plan.metrics[name].of
        assert ABOUT_95[0] <= coverage(map(of, before), of(truths[0]).value) <= ABOUT_95[1], name
        differences = [of(b) - of(a) for a, b in zip(before, after, strict=True)]
        assert ABOUT_95[0] <= coverage(differences, of(truths[1]).value - of(truths[0]).value) <= 0.99, name
    for name in (
        "seat_gap",
        "turns_p95",
        "ending_emptied",
        "ending_draw",
        "value_plus3",
        "plays_die",
    ):  # these may be cautious
        of = plan.metrics[name].of
        assert coverage(map(of, before), of(truths[0]).value) >= 0.93, name
        differences = [of(b) - of(a) for a, b in zip(before, after, strict=True)]
        assert coverage(differences, of(truths[1]).value - of(truths[0]).value) >= 0.93, name
    truth = dealt_rows(truths[0], "dealt")
    rows = [pair for small in before for pair in zip(dealt_rows(small, "dealt"), truth, strict=True)]
    assert 0.935 <= np.mean([found["low"] <= real["value"] <= found["high"] for found, real in rows]) <= 0.98


def test_the_same_games_leave_no_room_for_a_change_in_the_gap():
    same = cell("kutyavilag", games=2000, rules={"starter": "rotate"}).side_gap()
    assert (same - same).interval() == pytest.approx((0, 0), abs=0.005)


def test_a_fair_game_is_seldom_called_unfair():
    generator, setup, gaps = np.random.default_rng(1), plan_of("kutyavilag").baseline, []
    for _ in range(RUNS):
        tally = Tally.empty(setup)
        tally.blocks["deals"] = tally.blocks["games"] = 10
        tally.blocks["wins"][:, :4] = generator.multinomial(10, [0.25] * 4, BLOCKS)
        gaps.append(Cell(tally, setup, ["random"]).side_gap())
    assert min(gap.value for gap in gaps) > 0
    assert coverage(gaps, 0) >= 0.93


def test_variants_with_no_true_effect_are_seldom_called_higher_or_lower():
    write("whim.toml", "mistakes = 0.5")  # plays as random does, but makes other moves on the same deals
    metrics, base = comparable(*[plan_of("deka").metrics] * 2, False), small_runs("random")
    for others in (small_runs("whim.toml"), small_runs("random", first_seed=9000)):
        runs = [[compare(m, a, b, len(metrics), {}) for m in metrics] for a, b in zip(base, others, strict=True)]
        assert np.mean([any(row["verdict"] in ("higher", "lower") for row in rows) for rows in runs]) <= 0.06


def test_intervals_cover_after_a_precision_stop(monkeypatch):
    monkeypatch.setattr(Balance, "_outcome", lambda *_: Outcome(Tables()))  # its tables would take most of the time
    monkeypatch.setattr(Balance, "_add_absences", lambda *_: None)
    plan, cells = plan_of("deka", lineups=["random"], precision=0.025), []
    for seed in range(RUNS):
        balance = Balance(replace(plan, config=plan.config.model_copy(update={"seed": seed})))
        with Runner(jobs=1) as runner:
            balance.run(runner)
            cells.append(runner.cell(balance.stages["random", "baseline"]))
    assert all(widest_margin(c) <= 0.025 and 1024 < c.games < 2500 for c in cells)
    assert ABOUT_95[0] <= coverage([c.side(0) for c in cells], 0.525386) <= ABOUT_95[1]


def test_a_precision_stop_is_the_same_for_any_jobs_and_respects_its_cap():
    config = {"game": "deka", "precision": 0.004, "games": "1M", "variants": {"long": {"target": 12}}}
    assert table_bytes(run(config, jobs=1).path) == table_bytes(run(config, jobs=3).path)
    capped = run(config, games=5000)
    assert set(capped.seats.games) == {5000}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"games": 100_000}, r"random stopped early, after 2,\d+ of its 100,000 games"),
        ({"games": 500}, "random reached its cap of 500 games"),
        ({"games": 500, "studies": ["assumptions"]}, "ignored by the assumptions study"),
    ],
)
def test_the_terminal_and_the_summary_say_what_the_precision_did(changes, words):
    result = run({"game": "deka", "lineups": "random", "precision": 0.02, **changes}, report=True)
    assert re.search(words, repr(result))
    assert re.search(words, (result.path / "summary.md").read_text())


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(0.002, 0.009, "negligible"), (0.002, 0.02, "higher"), (-0.02, -0.002, "lower"), (-0.002, 0.02, "unclear")],
)
def test_verdicts(low, high, expected):
    assert verdict(low, high, 0.01) == expected


def chance_of_at_most(hits, trials, rate):
    """The binomial sum itself, to 28 digits."""
    rate = Decimal(rate)
    term = total = (1 - rate) ** trials
    for fewer in range(hits):
        term *= (trials - fewer) * rate / ((fewer + 1) * (1 - rate))
        total += term
    return total


@pytest.mark.parametrize("trials", [2000, 10**6, 10**7, 150_000_000, 2**30, 10**10])
@pytest.mark.parametrize("alpha", [0.05, 1e-5])
def test_a_rates_interval_is_exact_at_every_size(trials, alpha):
    for hits in (1, 2, 29, 998, 999, 1000, 1001):
        low, high = exact_rate(hits / trials, trials, alpha)
        for end, most, chance in ((low, hits - 1, 1 - alpha / 2), (high, hits, alpha / 2)):
            more, less = (chance_of_at_most(most, trials, end * factor) for factor in (1 - 1e-7, 1 + 1e-7))
            assert less < chance < more
        assert exact_rate(1 - hits / trials, trials, alpha) == pytest.approx((1 - high, 1 - low), abs=2e-10)
