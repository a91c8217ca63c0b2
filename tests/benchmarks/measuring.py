"""Each speed is a ratio to a rival timed in turns with it, so that a busy machine slows both alike."""

import statistics
import time

from experiments.planning.request import Request
from experiments.running.runner import Runner
from experiments.studies.registry import WHOLE_CONFIG
from simulator.contract.rules import settle

ROUNDS = 25
missed = []


def say(what, value, note="", at_least=None, at_most=None):
    target = f">= {at_least:g}" if at_least else f"<= {at_most:g}" if at_most else ""
    met = (not at_least or value >= at_least) and (not at_most or value <= at_most)
    missed.extend([] if met else [what])
    print(f"{what:<66}{value:>8.2f}  {target:<11}{'' if not target else 'ok' if met else 'SHORT':<6}{note}", flush=True)


def job_for(game, lineup, games, checked=True):
    plan = Request("run", {"game": game, "lineups": [lineup], "games": games}).plan(WHOLE_CONFIG)
    if not checked:
        settle(plan.game, checked=False)
    job = plan.job(plan.baseline, plan.lineups[0])
    job.play(range(1))
    return job


def played(job, jobs=None):
    with Runner(jobs=jobs) as runner:
        return runner.cell(job)


def race(work, rival, rounds=ROUNDS):
    """The median ratio of two rates, and a note with the ratio's quartiles and the first one's median rate."""

    def rate(function):
        began = time.perf_counter()
        return function() / (time.perf_counter() - began)

    pairs = [(rate(work), rate(rival)) for _ in range(rounds)]
    low, middle, high = statistics.quantiles([a / b for a, b in pairs])
    return middle, f"quartiles {low:.2f} to {high:.2f}; {statistics.median(a for a, _ in pairs) / 1e6:.3g}M/s"
