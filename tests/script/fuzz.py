"""Plays random scripts compiled and uncompiled: `python -m tests.script.fuzz MINUTES [FIRST_SEED]`."""

import contextlib
import faulthandler
import itertools
import random
import re
import sys
import tempfile
import time
from collections import Counter

import numpy as np

from simulator.files.errors import PakliError
from simulator.script.game import UNCOMPILED
from simulator.script.trials.lockstep import quietly
from simulator.script.trials.playouts import Playout
from tests.script.generator import random_script
from tests.script.support import played, setup_of

LIMITS = ("two billion", "256 items", "too many copies")


def assert_imaginable(playout, luck):
    """A made-up world has all the cards, looks the same to the mover, and can be played on."""
    world = Playout(playout.setup, 0)
    playout.call("show_view")
    world.states.view(np.uint8)[:] = playout.states.view(np.uint8)
    assert world.call("resample", int(playout.table["seat"])) == 0
    assert not list(world.script.faults(world.setup, world.states))
    world.call("show_view")
    for name in ("cards", "unplaced"):
        assert world.table[name].tobytes() == playout.table[name].tobytes(), name
    for _ in range(5):
        if world.table["over"] or not world.step(luck.choice(world.legal)):
            break


def assert_same(setup, seed):
    """Lockstep compares positions and views. A slip must come in both or in neither. Returns the number of steps."""
    with quietly():
        both, moves = played(setup, seed)
    alone, made = Playout(setup, seed), []
    for move in alone.at_random(random.Random(seed)):
        made.append(move)
        assert_imaginable(alone, random.Random(seed))
    problem, line = both.script.trouble(both.setup, both.states[0])
    assert made == moves and bool(alone.own["failure"]) == bool(both.own["failure"]), (problem, line)
    if both.own["failure"] == UNCOMPILED:
        assert "Traceback" in problem and line == both.script.trouble(alone.setup, alone.states[0])[1], (problem, line)
    elif both.own["failure"]:
        assert any(limit in problem for limit in LIMITS), (problem, line)
    return len(moves)


def steps_made(text, games):
    """None if it is refused."""
    try:
        setup = setup_of(text)
    except PakliError as error:
        assert re.match(r"trial\.py, line \d+: ", str(error)) and "Error" not in str(error), error
        return None
    return sum(assert_same(setup.changed({"players": 2 + game % 3}), game) for game in range(games))


def main(minutes, first=0):
    faulthandler.enable()
    end, found = time.monotonic() + 60 * minutes, Counter()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for seed in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count(first)):
            print(f"seed {seed}", end="\r", flush=True)
            risky = seed % 4 > 0
            steps = steps_made(random_script(seed, seed % 2 if risky else 3, risky), 4 if risky else 9)
            assert risky or steps is not None
            found.update({"refused": 1} if steps is None else {"played": 1, "steps": steps})
    print(", ".join(f"{what}: {count:,}" for what, count in found.items()))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
