"""Games at the keyboard, without starting a process for each."""

import random

import pytest

from experiments.commands import playing
from experiments.planning.request import Request
from reports.terminal import ProgressBar
from simulator.stories.story import Story
from tests.script.support import BUNDLED
from tests.support import EXAMPLES, ROOT

AUCTION, EIGHTS, KUTYAVILAG_SCRIPT = EXAMPLES / "auction.py", EXAMPLES / "crazy_eights.py", BUNDLED / "kutyavilag.py"
SEALED = ROOT / "tests" / "table" / "sealed.py"


class Person:
    """Types what it is given, and then moves at random. `at_prompt` is called with the story before each answer."""

    def __init__(self, typed=(), at_prompt=lambda person: None):
        self.typed, self.at_prompt, self.luck = list(typed), at_prompt, random.Random(1)
        self.lines, self.story = [], None

    def show(self, line):
        self.lines.append(line)

    def ask(self, prompt):
        self.at_prompt(self)
        return self.typed.pop(0) if self.typed else str(self.luck.randint(1, int(prompt.split()[3].rstrip(","))))

    def hand_over(self, seat):
        self.lines.append(f"For seat {seat}:")
        return True

    def play(self, game, lineup="", seed=1, variant=None, log=None, **rules):
        def kept(*arguments):
            self.story = Story(*arguments)
            return self.story

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("experiments.commands.matches.Story", kept)
            request = Request("play", str(game), rules, seed=seed)
            playing.play(request, lineup, variant, log, self, lambda: ProgressBar(quiet=True))
        return self.lines
