"""How strong, quick and steady `learned` is at its default effort. All players are trained afresh."""

import os
import tempfile
import time
from pathlib import Path
from unittest import mock

import pakli
from experiments.running.runner import Runner
from experiments.running.training import NetworkStore
from tests.benchmarks.measuring import job_for, played, race, say
from tests.support import plan_of, row

HERE, GAMES = Path(__file__).parent, 50_000
ROTATING, FREE_LEASH = {"starter": "rotate"}, {"card.leash.free": True}
VARIANTS = [
    *({"ties": "share"}, {"deck.cat": 0}, {"target": 6}, {"self_bark": True}, {"starter": "winner"}),
    *({"unclaimed_reward": "carry"}, {"hand_size": 5}, {"redraw": False}, {"deck.whistle": 2}, {"pair_bonus": 2}),
]
COMPARED = ("seat_gap", "turns", "comebacks", "plays_leash", "plays_bark")


def run(game, lineup, games=GAMES, **config):
    with tempfile.TemporaryDirectory() as folder:
        config = {"game": str(game), "lineups": [lineup], "games": games, **config}
        return pakli.run(config, out=folder, report=False, progress=False).tables


def interval(found, scale=100):
    return f"{scale * found.low:.2f} to {scale * found.high:.2f}; {found.games:,} games"


def seconds(function, *arguments, **options):
    began = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - began


def named(variants):
    return {str(number): own for number, own in enumerate(variants)}


def learned_jobs(game, variants=(), **config):
    plan = plan_of(game, lineups=["learned"], games=1280, variants=named(variants), **config)
    return [plan.job(setup, plan.lineups[0]) for setup in plan.variants.values()]


def train(jobs):
    with Runner() as runner:
        runner.train([own for job in jobs for own in job.training_runs["learned"]])


def costs():
    """On all cores, against expert games that are timed before, between and after."""
    train(learned_jobs("kutyavilag", strategies={"learned": {"effort": 0.001}}))  # compiles
    expert, jobs = (
        job_for("kutyavilag", "expert", 100_000),
        learned_jobs("kutyavilag", [ROTATING, FREE_LEASH, *VARIANTS[:6]]),
    )
    steps = (played, expert), (train, jobs[:1]), (played, expert), (train, jobs), (played, expert)
    took = [seconds(*step) for step in steps]
    millions = 0.3 / sum(took[::2])  # of expert games a second
    say("kutyavilag: all trainings, in million expert games", took[1] * millions, f"{took[1]:.0f} s")
    whole = took[1] + took[3]
    say("kutyavilag with eight variants: the same", whole * millions, f"{whole:.0f} s", at_most=16)
    ready = jobs[0].with_networks(NetworkStore().__getitem__), job_for("kutyavilag", "expert", 2560)
    say("kutyavilag: learned games/s over expert's", *race(*(lambda x=x: x.play(x.deals).games for x in ready)), 0.3334)


def cards_study():
    """Kutyavilág's nine kinds, and 21 more like them."""
    models = ["leash", "sniff", "bark", "whistle", "howl", "cat"]
    config = {"rules": {"card": {f"extra{n}": {"like": models[n % 6], "copies": 1} for n in range(21)}}}
    plain = seconds(run, "kutyavilag", "learned", **config)
    study = plain + seconds(run, "kutyavilag", "learned", studies=["cards"], **config)
    say("a cards study of 30 kinds over a plain run", study / plain, f"{study:.0f} s", at_most=3)


def strength():
    for what, game, rival, config, target in (
        *((f"kutyavilag, seed {n}", "kutyavilag", "expert", {"games": 100_000, "seed": n}, 48) for n in (1, 2, 3)),
        ("deka", "deka", "expert", {"games": 1_000_000}, 52),
        ("deka, must_play = false", "deka", "expert", {"games": 1_000_000, "rules": {"must_play": False}}, 63.8),
        ("pig", HERE / "pig.py", HERE / "hold-at-20.toml", {"games": 1_000_000}, 51.7),
        ("harbour", HERE / "harbour.py", HERE / "harbour.toml", {}, 55),
        ("orchard", HERE / "orchard.py", HERE / "orchard.toml", {}, 55),
    ):
        found = row(run(game, ["learned", str(rival)], **config)["strategies"], strategy="learned")
        say(f"{what}: % that learned wins against {Path(rival).stem}", 100 * found.win_rate, interval(found), target)


def challengers():
    for game, games in (("kutyavilag", 100_000), ("deka", 1_000_000)):
        found = row(run(game, "learned", games, studies=["challenge"])["challenge"])
        say(f"{game}: points that a challenger gains", 100 * found.gain, interval(found), at_most=3)
    found = row(run(HERE / "leduc.py", "learned", 4_000_000, studies=["challenge"])["challenge"])
    say("leduc: chips that a challenger gains", found.gain, interval(found, 1), at_most=0.2)


def steadiness():
    for seed in (1, 2, 3):
        gap = row(run("kutyavilag", "learned", seed=seed)["metrics"], metric="seat_gap")
        note = f"{100 * gap.value:.1f}, {interval(gap)}"
        say(f"kutyavilag, seed {seed}: width of the seat gap's interval", 100 * (gap.high - gap.low), note, at_most=9)
    metrics = run("kutyavilag", "learned", variants=named([ROTATING, FREE_LEASH]))["metrics"]
    gap, leashes = row(metrics, variant="0", metric="seat_gap"), row(metrics, variant="1", metric="plays_leash")
    say("adapted to a rotating starter: seat gap, points", 100 * gap.value, interval(gap), at_most=4)
    say("adapted to a free leash: leashes played a game", leashes.value, interval(leashes, 1), 15)


def agreement():
    """Adapted players against ones that learnt the same rules from nothing, with other luck."""
    adapted, agreeing = run("kutyavilag", "learned", 20_000, variants=named(VARIANTS))["metrics"], 0
    for name, rules in named(VARIANTS).items():
        fresh = run("kutyavilag", "learned", 20_000, rules=rules, seed=2)["metrics"]
        pairs = {x: (row(adapted, variant=name, metric=x), row(fresh, metric=x)) for x in COMPARED}
        apart = [x for x, (one, other) in pairs.items() if one.low > other.high or other.low > one.high]
        told = ", ".join(
            f"{x} {one.value:.3g}/{other.value:.3g}{'!' * (x in apart)}" for x, (one, other) in pairs.items()
        )
        say(f"{rules}: figures whose intervals lie apart", len(apart), told)
        agreeing += not apart
    say("variants that agree in all of them", agreeing, at_least=len(VARIANTS))


def main():
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, PAKLI_CACHE=cache):
        for part in (costs, strength, challengers, steadiness, agreement, cards_study):
            part()
