"""What an edit to a script costs, and how the time to compile grows with its length."""

import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import textwrap
import time
from pathlib import Path

from tests.benchmarks.measuring import say
from tests.support import EXAMPLES, PAKLI, ROOT

AUCTION = (EXAMPLES / "auction.py").read_text("utf-8")
DEAL = "            self.deck.deal(1, self.prize)\n"
FIRST_GAME = """
import sys, time
from tests.benchmarks.measuring import job_for
job_for("docs/examples/goofspiel.py", "random", 1)
began = time.perf_counter()
job_for(sys.argv[1], "random", 1)
print(time.perf_counter() - began)
"""
EFFECT = """
def effect_{n}(self, player, card):
    if card.power == {n} % 7 and player.hand:
        player.choose("extra", player.hand).move(self.deck)
        self.deck.shuffle()
    if len([other for other in player.hand if other.power > {n} % 5]) > 1 and len(self.deck) > 9:
        self.deck.deal(1, player.hand)
    for rival in player.others:
        self.tally += sum(other.points for other in rival.hand) % {n}
"""


def edited(number):
    """The tutorial with a rule, a zone and an event that no other number gives it."""
    declared = f"    toll_{number} = Rule({number})\n    bank_{number} = Zone()\n\n    def play("
    used = f"            self.count('toll_{number}', self.toll_{number} + len(self.bank_{number}) + {number})\n"
    assert DEAL in AUCTION
    return AUCTION.replace("    def play(", declared).replace(DEAL, DEAL + used)


def with_effects(count):
    """The tutorial with so many effects, which it carries out from four places."""
    effects = "".join(EFFECT.format(n=n) for n in range(1, count + 1))
    calls = "".join(
        f"    if self.tally % {count} == {n}:\n        self.effect_{n + 1}(player, card)\n" for n in range(count)
    )
    methods = textwrap.indent(f"tally = 0\n{effects}\ndef act(self, player, card):\n{calls}\n", "    ")
    used = "".join(f"            self.act(self.seats[{n % 2}], self.prize.top)\n" for n in range(4))
    return AUCTION.replace("    def play(", f"{methods}    def play(").replace(DEAL, DEAL + used)


def an_edit(folder, environment):
    def seconds(text):
        (folder / "auction.py").write_text(text, "utf-8")
        command = [*PAKLI, "run", "auction.py", "--lineup=random", "--lineup=search,random", "--games=300"]
        began = time.perf_counter()
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        return time.perf_counter() - began

    seconds(AUCTION)
    pairs = [(seconds(edited(number)), seconds(edited(number))) for number in range(1, 6)]
    note = f"{statistics.median(new for new, _ in pairs):.1f} s"
    ratio = statistics.median(new / same for new, same in pairs)
    say("auction: a run after a new rule, zone and event over a rerun", ratio, note, at_most=1.6)


def growth(folder, environment):
    names = (folder / f"long{n}.py" for n in itertools.count())

    def seconds(text):
        (path := next(names)).write_text(text, "utf-8")
        return float(subprocess.check_output([sys.executable, "-c", FIRST_GAME, path], cwd=ROOT, env=environment))

    short, long = (len(with_effects(count).splitlines()) for count in (25, 300))
    pairs = [(seconds(with_effects(300 + n)), seconds(with_effects(25 + n))) for n in range(3)]
    note = f"{long:,} lines in {statistics.median(slow for slow, _ in pairs):.1f} s, against {short}"
    ratio = statistics.median(slow / quick for slow, quick in pairs)
    say("a script ten times as long: its time to compile over the other's", ratio, note, at_most=12)


def main():
    with tempfile.TemporaryDirectory() as name:
        environment = os.environ | {"PAKLI_CACHE": str(Path(name, "cache"))}
        an_edit(Path(name), environment)
        growth(Path(name), environment)
