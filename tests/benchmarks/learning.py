"""How strong, quick and steady `learned` is at its default effort. All players are trained afresh."""

import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pakli
from experiments.planning.training_runs import TrainingTask
from experiments.running.training import NetworkStore
from tests.benchmarks.measuring import job_for, played, race, say
from tests.support import plan_of, row

PIG, HOLD_AT_20 = (str(Path(__file__).with_name(name)) for name in ("pig.py", "hold-at-20.toml"))
GAMES = 50_000


def run(game, lineup, games=GAMES, **config):
    with tempfile.TemporaryDirectory() as folder:
        config = {"game": game, "lineups": [lineup], "games": games, **config}
        return pakli.run(config, out=folder, report=False, progress=False).tables


def interval(found):
    return f"{100 * found.low:.1f} to {100 * found.high:.1f}; {found.games:,} games"


def seconds(function, *arguments):
    began = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - began, result


def learned_job(game):
    plan = plan_of(game, lineups=["learned"], games=1280)
    return plan.job(plan.baseline, plan.lineups[0])


def train(job, expert):
    """On one core, with expert games timed between the lessons. Gives the cost in those, and the seconds."""
    training = playing = games = 0
    for run in job.training_runs["learned"]:
        TrainingTask(run, b"", ()).school()
        progress, share = b"", 0
        while share < 1:
            took, (progress, share) = seconds(TrainingTask(run, progress, ()).do, lambda seating: None)
            training += took
            took, tally = seconds(expert.play, expert.deals)
            playing, games = playing + took, games + tally.games
        NetworkStore().save(run, progress)
    return training / playing * games, training


def costs():
    expert, job = job_for("kutyavilag", "expert", 2560), learned_job("kutyavilag")
    cost, took = train(job, expert)
    say("kutyavilag: all trainings, in million expert games", cost / 1e6, f"{took:.0f} s on one core", at_most=6)
    job = job.with_networks(NetworkStore().__getitem__)
    job.play(range(1))
    rates = (lambda own=own: own.play(own.deals).games for own in (job, expert))
    say("kutyavilag: learned games/s over expert's", *race(*rates), 0.3334)
    for game in ("deka", PIG):
        small, took = train(learned_job(game), expert)
        say(f"{Path(game).stem}: all trainings, as a share of Kutyavilág's", small / cost, f"{took:.0f} s on one core")


def strength():
    for what, game, rival, config, target in (
        ("kutyavilag, seed 1", "kutyavilag", "expert", {"games": 100_000}, 45),
        ("kutyavilag, seed 2", "kutyavilag", "expert", {"games": 100_000, "seed": 2}, 45),
        ("deka", "deka", "expert", {"games": 1_000_000}, 50.5),
        ("deka, must_play = false", "deka", "expert", {"games": 1_000_000, "rules": {"must_play": False}}, 61),
        ("pig", PIG, HOLD_AT_20, {"games": 1_000_000}, 49),
    ):
        found = row(run(game, ["learned", rival], **config)["strategies"], strategy="learned")
        say(f"{what}: % that learned wins against {Path(rival).stem}", 100 * found.win_rate, interval(found), target)
    for game, games in (("kutyavilag", 400_000), ("deka", 4_000_000)):
        found = row(run(game, "learned", games, studies=["challenge"])["challenge"])
        say(f"{game}: points that a challenger gains against learned", 100 * found.gain, interval(found), at_most=3)


def free_leash():
    """Whether it takes up a card that a change has made worth playing."""
    plan = plan_of("kutyavilag", lineups=["learned"], games=20_000, rules={"card.leash.free": True})
    cell = played(replace(plan.job(plan.baseline, plan.lineups[0]), usage=True))
    leash = list(cell.copies).index("leash")
    share = cell.mean(cell["played"][:, leash], cell["drawn"][:, leash])
    note = "{:.1f} to {:.1f}; ".format(*(100 * end for end in share.interval())) + f"{cell.games:,} games"
    say("kutyavilag, card.leash.free: % of leashes drawn that learned plays", 100 * share.value, note, 40)


def steadiness():
    first, second, rotating = (
        row(run("kutyavilag", "learned", **config)["metrics"], metric="seat_gap")
        for config in ({}, {"seed": 2}, {"rules": {"starter": "rotate"}})
    )
    for seed, gap in enumerate((first, second), 1):
        width = 100 * (gap.high - gap.low)
        say(f"kutyavilag, seed {seed}: width of the seat gap's interval, points", width, interval(gap), at_most=9)
    shared = min(first.high, second.high) - max(first.low, second.low)
    say("kutyavilag: overlap of those two intervals, points", 100 * shared, at_least=0.01)
    say("kutyavilag, rotating starter: least seat gap, points", 100 * rotating.low, interval(rotating), at_most=2.5)


def main():
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, PAKLI_CACHE=cache):
        costs()
        strength()
        steadiness()
        free_leash()
