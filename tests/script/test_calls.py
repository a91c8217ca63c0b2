"""Functions that are really called: those that call themselves, and those too large to write into their callers."""

import re

import pytest

import pakli
from simulator.files.errors import PakliError
from simulator.script.compiler.lowering import outlining
from simulator.script.trials.playouts import Playout
from tests.script.fuzz import assert_same, steps_made
from tests.script.generator import random_script
from tests.script.support import played, setup_of, text_of
from tests.support import ROOT, line_of, run, write

RECURSIVE = """
depth = Rule(0, high=200)

def ways(self, n):
    return 1 if n < 2 else self.ways(n - 1) + self.ways(n - 2)

def is_even(self, n):
    return n == 0 or self.is_odd(n - 1)

def is_odd(self, n):
    return n != 0 and self.is_even(n - 1)

def gather(self, values, n):
    if n:
        values.append(n)
        self.gather(values, n - 1)

def chain(self, player, left):
    '''Each card is kept in a local while later ones are chosen.'''
    if not left or not (card := player.choose("link", player.hand, or_else="stop")):
        return [0]
    card.move(player.row)
    later = self.chain(player.left, left - 1)
    card.move(self.middle)
    return [card.value, *later]

def dive(self, player, n):
    if n == 0:
        return int(player.decide("bottom"))
    return self.dive(player, n - 1)  # here
"""
BODY = """
    values = []
    self.gather(values, 4)
    self.total = 1000 * self.ways(12) + 100 * self.is_even(8) + 10 * self.is_even(7) + sum(values) - len(values)
    first.points = sum(place * value for place, value in enumerate(self.chain(first, 9)))
    self.dive(second, self.depth)
"""
TEXT = text_of(BODY, RECURSIVE)


def test_recursion_works_through_choices_lists_and_several_functions():
    setup = setup_of(TEXT)
    assert played(setup)[0].own["values"][0] == 233_106
    assert max(assert_same(setup, seed) for seed in range(12)) > 7


def test_recursion_goes_to_its_stated_depth_and_no_further():
    setup = setup_of(TEXT)
    assert not played(setup.changed({"depth": 99}))[0].own["failure"]
    problem = rf"line {line_of(TEXT, '# here')}: .*more than 100 deep.*\n.*# here\nDeal \d+"
    with pytest.raises(pakli.PakliError, match=problem):
        run(write("deep.py", TEXT), games=10, rules={"depth": 100})


def test_recursion_that_branches_without_end_is_stopped():
    playout = Playout(setup_of(text_of("self.total = self.ways(90) % 7", RECURSIVE.replace(" + ", " ^ "))), 1)
    assert not playout.step() and "never ends" in playout.script.trouble(playout.setup, playout.states[0])[0]


def test_more_lists_than_the_stack_holds_are_refused_with_their_count():
    names = [f"x{n}" for n in range(90)]
    lines = [*(f"{name} = [n]" for name in names), "if n:", "    self.hoard(n - 1)"]
    lines.append(f"self.total = {' + '.join(f'{name}[0]' for name in names)}")
    with pytest.raises(PakliError, match=r"may hold 9,\d+ lists at once, and the limit is 8,192.* Keep cards in zones"):
        setup_of(text_of("self.hoard(3)", "def hoard(self, n):\n    " + "\n    ".join(lines)))


SHARING = """
def keep(self, xs, n):
    best = xs
    if n == 0:
        return best
    return self.keep(xs, n - 1)

def same(self, xs, n):
    if n:
        self.same(xs, n - 1)
    return xs

def none(self, n):
    if n:
        self.none(n - 1)
    return EMPTY

def shorten(self, result, n):
    result.pop()
    if n:
        self.shorten(result, n - 1)
    return list(self.seats)

def early(self):
    if result := self.roll():
        return self.deck.top
"""


@pytest.mark.parametrize("call", ["keep(xs, 1)", "same(xs if self.roll() else [5], 1)", "none(1)"])
def test_a_list_that_a_call_may_share_cannot_be_altered(call):
    with pytest.raises(PakliError, match="two names would share one list"):
        setup_of(text_of(f"xs = [1]\nys = self.{call}\nys.append(2)", SHARING))


def test_a_name_may_be_result():
    setup = setup_of(text_of("self.total = len(self.shorten(first.others, 1)) + bool(self.early())", SHARING))
    assert played(setup)[0].own["values"][0] == 4


def test_two_names_for_a_card_agree_in_a_made_up_world_however_long_ago_it_was_named():
    body = "card, other = self.deck[0], self.deck[1]\nsame = card\nfor _ in range(60):\n    self.deck.shuffle()\n"
    setup = setup_of(text_of(f"{body}first.decide('wait')\nself.total = 1 + (card == same) + 2 * (card == other)"))
    for seed in range(60):
        playout = Playout(setup, seed)
        assert playout.step() and playout.call("resample", 0) == 0 and playout.step(0)
        assert playout.own["values"][0] == 2


@pytest.mark.parametrize(("seed", "limits"), [(100, "SMALL LARGE"), (101, "SMALL LARGE"), (102, "TINY CROWDED")])
def test_a_random_script_plays_the_same_with_no_function_written_into_its_callers(seed, limits, monkeypatch):
    for limit in limits.split():
        monkeypatch.setattr(outlining, limit, 0)
    assert steps_made(random_script(seed, 3), 6)


def test_the_code_of_a_large_function_is_there_once_however_often_it_is_called():
    effects = "".join(f"    if n == {n}:\n        first.choose('extra', first.hand).marked += {n}\n" for n in range(40))

    def size(calls):
        body = "self.act(first, self.roll(40))\n" * calls
        functions = setup_of(
            text_of(body, f"def act(self, first, n):\n{effects}    return 0")
        ).game.script.unit.functions
        return sum(len(function.log) for name, function in functions.items() if re.match("run|instance", name))

    assert size(20) < 1.2 * size(2)


def test_a_game_that_ends_inside_a_call_passes_the_check():
    assert "leduc" in pakli.check(ROOT / "tests" / "benchmarks" / "leduc.py").lower()
