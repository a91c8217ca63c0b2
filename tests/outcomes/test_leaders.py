"""The leader curve against a race whose curve can be worked out exactly."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import pakli
from experiments.statistics.cells import Cell
from experiments.statistics.leaders import runaway, settled
from tests.support import plan_of, row, run, told, write

RACE = """\
from pakli.script import Player, Rule, Script


class Runner(Player):
    steps = 0


class Race(Script):
    jump = Rule(0, "extra steps for whoever wins the first toss")

    def play(self):
        for toss in range(21):
            self.seats[0].play("go", [0])
            winner = self.pick(self.seats)
            winner.steps += 1 + self.jump * (toss == 0)
            self.end_round(winner)
        self.count("settled")

    def score(self, player):
        return player.steps
"""


def exact(tosses):
    """The chance that whoever leads after so many fair tosses leads after 21."""
    heads = np.arange(tosses + 1)
    return stats.binom.pmf(heads, tosses, 0.5) @ stats.binom.sf(
        10 - np.maximum(heads, tosses - heads), 21 - tosses, 0.5
    )


def test_the_curve_and_its_metrics_are_the_true_ones_and_give_way_to_an_event():
    result = run(write("race.py", RACE), pakli.compare, variants=["jump=30"], games=200_000)
    curve = result.leaders[result.leaders.variant == "baseline"]
    assert list(curve.chance) == pytest.approx([exact(int(21 * stage)) for stage in curve.stage], abs=0.004)
    assert row(result.metrics, variant="baseline", metric="runaway").value == pytest.approx(exact(5) - 0.5, abs=0.004)
    assert row(result.metrics, variant="jump=30", metric="game_settled").value > 0.99
    assert row(result.metrics, variant="jump=30", metric="settled").value == 1
    assert row(result.comparisons, metric="runaway").verdict == "higher"
    assert '"Jump 30" hurts: less suspense' in repr(result) and "formality" in told(result)


def test_their_intervals_cover():
    write("race.py", RACE)
    plan = plan_of("race.py")
    job = plan.job(plan.baseline, plan.lineups[0])
    truth, *cells = (
        Cell(replace(job, seed=seed).play(range(500 if seed else 2_000_000)), job.setup, job.lineup)
        for seed in range(201)
    )
    for metric in (runaway, settled):
        covered = [low <= metric(truth).value <= high for low, high in (metric(own).interval() for own in cells)]
        assert 180 <= sum(covered) < 200


def test_they_can_be_tuned():
    tune = {"search": {"jump": {"min": 0, "max": 12}}, "goals": {"runaway": {"min": 0.3}, "game_settled": {"max": 0.9}}}
    result = run({"game": write("race.py", RACE), "games": 5000, "tune": tune}, pakli.tune)
    assert row(result.tuning, role="proposal", metric="runaway").all_met


def test_who_has_just_moved_does_not_count_as_the_leader():
    curve = run({"game": "deka", "games": 20_000, "rules": {"must_play": False}}).leaders.chance
    assert curve.diff().min() > -0.01
