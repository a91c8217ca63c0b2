"""Scripts from a few lines of text, played without the engine, which takes far longer to compile."""

import random
import textwrap
from pathlib import Path

from experiments.planning.inputs import load_game
from simulator.contract.setup import Setup
from simulator.files.programs import Program
from simulator.script.trials.lockstep import Lockstep
from simulator.script.trials.playouts import Playout
from tests.support import ROOT, write

BUNDLED = ROOT / "experiments" / "bundled" / "scripts"
HEAD = """\
from pakli.script import Card, Player, Rule, Script, Trait, Zone

COLOURS = ("red", "green", "blue")
WORTH = {"red": 1, "green": 5, "blue": -2}
GRID = [[1, 2], [3, 4, 5], [6]]
EMPTY, ODD = [], {1, 3, 5}
TABLE = {colour: {"cost": n, "steps": [n, 2 * n]} for n, colour in enumerate(COLOURS)}


class Tile(Card):
    value = Trait(0, "its number")
    colour = Trait("red", "its colour", choices=COLOURS)
    marked, tapped, label, guard = 0, False, None, None


class Seat(Player):
    hand = Zone(seen_by="owner")
    row = Zone()
    points = 0


class Trial(Script):
    players = Rule(3, "players", low=2, high=4)
    mode = Rule("green", "a text", choices=COLOURS)
    cards = [Tile(f"{colour} {n}", 2, value=n, colour=colour) for colour in COLOURS for n in range(1, 5)]
    deck, bag, middle = Zone(seen_by="nobody"), Zone(seen_by="nobody", ordered=False), Zone()
    total, word, who, which = 0, "red", None, None
    maybe, place, past = None, None, []

    def score(self, player):
        return player.points

    def play(self):
        first, second = self.seats[0], self.seats[1]
        for player in self.seats:
            self.deck.deal(4, player.hand)
"""
LAST = 'first.play("last", range(2))\n'


def text_of(body, methods=""):
    """`body` goes on with play(), and `methods` follow it."""
    body, methods = (textwrap.dedent(part).strip("\n") + "\n" for part in (body, methods))
    return HEAD + textwrap.indent(body + LAST, " " * 8) + "\n" + textwrap.indent(methods, " " * 4)


def setup_of(text, name="trial.py", **rules):
    return Setup(load_game(Program(name, Path(write(name, text)))), rules)


def played(setup, seed=1):
    """A random game, compiled and in Python side by side."""
    playout = Playout(setup, seed, Lockstep(setup))
    moves = list(playout.at_random(random.Random(seed)))
    return playout, moves


def paused(body, seed=1, methods=""):
    """At its first choice, with the mover's view filled in."""
    playout = Playout(setup := setup_of(text_of(body, methods)), seed, Lockstep(setup))
    assert playout.step(), playout.script.trouble(playout.setup, playout.states[0])
    playout.call("show_view")
    return playout
