"""Scripts against the tuned games and against OpenSpiel, and the players that need no line written for them."""

import functools
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
from unittest import mock

import numpy as np
import pyspiel

from tests.benchmarks.learning import interval, run
from tests.benchmarks.measuring import job_for, played, race, say
from tests.script import outside
from tests.script.support import BUNDLED
from tests.support import EXAMPLES, ROOT, row

FIRST_GAME = """
import sys, time
from tests.benchmarks.measuring import job_for
job_for("deka", "random", 1)
began = time.perf_counter()
job_for(sys.argv[1], "random", 1)
print(time.perf_counter() - began)
"""


def games(job):
    return lambda: job.play(job.deals).games


def compile_seconds(game):
    """With an empty cache, in a process whose compiler another game has warmed up."""
    with tempfile.TemporaryDirectory() as cache:
        command, environment = [sys.executable, "-c", FIRST_GAME, game], os.environ | {"PAKLI_CACHE": cache}
        return float(subprocess.check_output(command, cwd=ROOT, env=environment))


def against_tuned():
    for name, count, target in (("kutyavilag", 3000, 0.4), ("deka", 30_000, None)):
        script, tuned = (games(job_for(game, "random", count)) for game in (str(BUNDLED / f"{name}.py"), name))
        say(f"{name}: the script's random games/s over the tuned game's", *race(script, tuned), target)
    times = [[compile_seconds(game) for game in (str(BUNDLED / "kutyavilag.py"), "kutyavilag")] for _ in range(3)]
    note = f"{statistics.median(script for script, _ in times):.1f} s"
    ratio = statistics.median(script / tuned for script, tuned in times)
    say("kutyavilag: the script's time to compile over the tuned game's", ratio, note, at_most=2)


def spiel_games(game, count=2000):
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(game.num_players())]
    for seed in range(count):
        pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)
    return count


def watched(game, luck):
    """A random game's returns, and each decision as its seat, its action and how many actions were legal."""
    state, made = game.new_initial_state(), []
    while not state.is_terminal():
        if state.is_chance_node():  # in both games, all outcomes are equally likely
            state.apply_action(luck.choice(state.legal_actions()))
            continue
        seats = range(game.num_players()) if state.is_simultaneous_node() else [state.current_player()]
        now = [(seat, luck.choice(legal := state.legal_actions(seat)), len(legal)) for seat in seats]
        made += now
        state.apply_actions([action for _, action, _ in now]) if len(now) > 1 else state.apply_action(now[0][1])
    return state.returns(), made


def their_goofspiel(points, made):
    choices = sum(legal > 1 for *_, legal in made)
    return choices, points[0] > points[1], points[0] != points[1], points[0], abs(points[0] - points[1])


def their_euchre(points, made):
    """An action below 24 is a card. The last of the others is the maker's word on going alone."""
    last = max(place for place, (_, action, _) in enumerate(made) if action >= 24)
    choices, makers = sum(legal > 1 for *_, legal in made), points[made[last][0]]
    return choices, len(made) - last - 1, points[0] > 0, points[0], abs(2 * makers), makers < 0, makers > 1


def against_openspiel():
    for ours, theirs, options in (
        (outside.goofspiel, their_goofspiel, {"returns_type": "total_points"}),
        (outside.euchre, their_euchre, {}),
    ):
        name, luck = ours.__name__, random.Random(1)
        rival, path = pyspiel.load_game(name, options), str(EXAMPLES / f"{name}.py")
        sample = np.array([theirs(*watched(rival, luck)) for _ in range(200_000)], float).T
        for (what, found), values in zip(ours(played(job_for(path, "random", 2_000_000))).items(), sample, strict=True):
            mean, error = values.mean(), values.std() / math.sqrt(len(values))
            note = f"Pakli {found.value:.4f}, OpenSpiel {mean:.4f} (standard error {error:.4f})"
            say(f"{name}, {what}: standard errors apart", outside.apart(found, mean, error), note, at_most=3.5)
        own = games(job_for(path, "random", 30_000))
        say(f"{name}: games/s over OpenSpiel's", *race(own, functools.partial(spiel_games, rival)), 8)


def strength():
    paths = [EXAMPLES / f"{name}.py" for name in ("auction", "goofspiel", "euchre")]
    for path in [*paths, BUNDLED / "deka.py", BUNDLED / "kutyavilag.py"]:
        for name, count in (("search", 2000), ("learned", 50_000)):
            tables = run(str(path), [name, "random"], count, strategies={"learned": {"effort": 0.1}})
            own, others = (row(tables["strategies"], strategy=player) for player in (name, "random"))
            note = f"{100 * own.win_rate:.1f}% ({interval(own)}), where fair is {100 * own.fair:.1f}%"
            say(f"{path.stem}: the least lead of {name} over random, points", 100 * (own.low - others.high), note, 1)


def main():
    against_tuned()
    against_openspiel()
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, PAKLI_CACHE=cache):
        strength()
