"""How fast the engine and the commands are, and whether Crazy Eights agrees with OpenSpiel's."""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyspiel

import pakli
from tests.benchmarks.measuring import job_for, played, race, say

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
EIGHTS = str(EXAMPLES / "crazy_eights.py")
SPIEL = pyspiel.load_game("crazy_eights", {"players": 2})
BOTS = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(2)]


def turns(job):
    return lambda: job.play(job.deals).blocks["turns"].sum()


def spiel_games(games=1000):
    for seed in range(games):
        pyspiel.evaluate_bots(SPIEL.new_initial_state(), BOTS, seed)
    return games


def spiel_sample(games=100_000):
    """Per game: its decisions, and whether the first and the second to move went out."""
    for seed in range(games):
        state = SPIEL.new_initial_state()
        returns = pyspiel.evaluate_bots(state, BOTS, seed)
        movers = [step.player for step in state.full_history() if step.player >= 0]
        yield len(movers), returns[movers[0]] == 0, returns[1 - movers[0]] == 0


def agreement():
    theirs, cell = list(zip(*spiel_sample(), strict=True)), played(job_for(EIGHTS, "random", 2_000_000))
    ours = [cell.mean(cell["turns"] + cell["events"][:, 0]), cell.side(0), cell.side(1)]
    for name, values, estimate in zip(("decisions", "first goes out", "second goes out"), theirs, ours, strict=True):
        mean, error = statistics.fmean(values), statistics.stdev(map(float, values)) / math.sqrt(len(values))
        apart = abs(estimate.value - mean) / math.hypot(error, estimate.errors.item())
        note = f"Pakli {estimate.value:.4f}, OpenSpiel {mean:.4f} (standard error {error:.4f})"
        say(f"Crazy Eights, {name}: standard errors apart", apart, note, at_most=3.5)
    return statistics.fmean(theirs[0])


def speeds(decisions):
    for game, games, target in (("deka", 100_000, 24), ("kutyavilag", 5000, 12)):
        random = turns(job_for(game, "random", games))
        say(
            f"{game}: random turns/s over OpenSpiel's decisions/s",
            *race(random, lambda: spiel_games() * decisions),
            target,
        )
        say(f"{game}: expert turns/s over random's", *race(turns(job_for(game, "expert", games // 2)), random), 0.3334)
        expert, search = job_for(game, "expert", games // 2), job_for(game, "search,expert", games // 200)
        ratio, _ = race(lambda job=expert: job.play(job.deals).games, lambda job=search: job.play(job.deals).games, 5)
        say(f"{game}: cost of a game with one search seat, in expert games", ratio)
    eights = job_for(EIGHTS, "random", 30_000)
    say("Crazy Eights: games/s over OpenSpiel's", *race(lambda: eights.play(eights.deals).games, spiel_games), 15)
    numpy_turns = turns(job_for("kutyavilag", f"{EXAMPLES / 'players.py'}:biggest_numpy", 4096))
    ratio, note = race(numpy_turns, turns(job_for("kutyavilag", "random", 5000)), 7)
    say("kutyavilag: NumPy plug-in, million turns/s", float(note.split()[-1][:-3]), f"{ratio:.2f} of random's", 1.5)


def index_checks():
    """A user's game against the same file compiled as the built-in games are."""
    with tempfile.TemporaryDirectory() as folder:
        deka, kutyavilag = (
            str(pakli.new(name, Path(folder, f"{name}.py"), code=True)) for name in ("deka", "kutyavilag")
        )
        pirates = str(EXAMPLES / "pirates.py")
        cases = [(pirates, "random", 100_000), (EIGHTS, "random", 30_000), (deka, "random", 100_000)]
        cases += [(deka, "expert", 50_000), (kutyavilag, "random", 5000), (kutyavilag, "expert", 2000)]
        for game, lineup, games in cases:
            ratio, note = race(turns(job_for(game, lineup, games)), turns(job_for(game, lineup, games, checked=False)))
            say(f"{Path(game).name}, {lineup}: % of speed lost to index checks", 100 * (1 - ratio), note, at_most=15)


def scaling():
    job = job_for("deka", "random", 5_000_000)

    def on(jobs):
        return lambda: played(job, jobs).games

    say("deka: two jobs over one", *race(on(2), on(1), 11), 1.8)


def command(folder, *arguments):
    """Seconds and peak memory of a whole `pakli run`, with the cache in this folder."""
    began, environment = time.perf_counter(), os.environ | {"PAKLI_CACHE": str(folder / "cache")}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    child = subprocess.Popen([sys.executable, "-m", "pakli", "run", *arguments], cwd=folder, env=environment, **quiet)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - began, usage.ru_maxrss


def whole_commands():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for game in ("deka", "kutyavilag"):
            (folder / f"{game}.toml").write_text(f"game = {json.dumps(game)}\ngames = 10000\nlineups = ['expert']\n")
            say(f"{game}: small cold run with its report, seconds", command(folder, f"{game}.toml")[0], at_most=30)
            say(f"{game}: small warm run with its report, seconds", command(folder, f"{game}.toml")[0], at_most=4)
        few, many = (command(folder, "deka.toml", "--lineup=random", f"--games={n}")[1] for n in ("10M", "100M"))
        say("deka: peak memory of 100M games over 10M", many / few, at_most=1.1)
        for size in (2, 20):
            sweep = f"[sweep]\ntarget = {list(range(6, 6 + size))}\ndeck.die = {list(range(10))}\n"
            (folder / f"sweep{size}.toml").write_text(f'game = "deka"\ngames = 10000\nlineups = ["expert"]\n{sweep}')
        few, many = (command(folder, f"sweep{size}.toml")[1] for size in (2, 20))
        say("deka: peak memory of a sweep of 200 variants over 20", many / few, at_most=1.25)


def main():
    speeds(agreement())
    index_checks()
    scaling()
    whole_commands()
