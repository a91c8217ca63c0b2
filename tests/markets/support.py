from dataclasses import replace
from pathlib import Path

from experiments.statistics.cells import Cell
from tests.support import plan_of, write

STALL = Path(__file__).with_name("stall.py")
EQUAL = {"card.*.cost": 2, "card.*.points": 3}
FLAWS = {"card.w4.points": 9, "card.w7.points": -3, "bonus": 10}  # w4 costs 1, w7 costs 4, and the pair is w1 and w6


def greedy():
    return write("greedy.toml", "[[prefer]]\ndecision = 'buy'\nscore = '0 if declines else card.points'")


def prober(game, games, lineup=None, **config):
    """Gives a cell for a probe and a seed."""
    plan = plan_of(game, lineups=[lineup or greedy()], games=games, **config)
    job = plan.job(plan.baseline, plan.lineups[0])
    return lambda probe, seed=1: Cell(replace(job, probe=probe, seed=seed).play(job.deals), job.setup, job.lineup)
