"""What cannot be compiled, and what goes wrong in play: each is told with its own line, and a mend."""

import re

import pytest

from simulator.files.errors import PakliError
from simulator.script.trials.playouts import Playout
from tests.script.support import HEAD, setup_of, text_of
from tests.support import line_of

# The line to blame ends with "# here", or is the last.
REFUSED = {
    "x = len(first.hand) / 2": "Divide with //",
    "x = 0.5 * first.points": "whole numbers",
    "x = self.deck.top.valeu": "Did you mean 'value'",
    "x = self.deck.top.colour == 'gren'": "Did you mean 'green'",
    "x = self.deck.top.kind in ('red 1', 'red 9')": "can never be 'red 9'",
    "x = self.deck.top == 'red 1'": "Use its name",
    "x = totl": "'totl' is not defined",
    "first.coins = 1": "give it a first value in a Player class",
    "self.mode = 'red'": "cannot be set in play",
    "self.total = [1]": "cannot hold a list",
    "x = 1\nx = first": "now a number and now a player",
    "x = {first: 1}": "a dict cannot be made in play",
    "x = [[1], [2]]": "cannot hold lists",
    "x = f'{first.seat}'": "cannot be put together",
    "x = str(1)": r"str\(\) cannot be used in play",
    "x = RANDOM.choice([1, 2])": r"self\.roll\(\)",
    "x = [1]\ny = x  # here\nx.append(2)": r"Make a copy: list\(...\)",
    "x = [1]\nfor n in x:  # here\n    x.remove(n)": "alters the list that it goes through",
    "for c in {card.colour for card in first.hand}:  # here\n    pass": "a set has no order",
    "for player in self.players:  # here\n    pass": "use self.seats",
    "self.seats.remove(first)": r"name = list\(...\)",
    "self.deck.top.move(first)": "Name one of the player's zones",
    "self.deck.deal(first.hand)": r"deal\(count, to, face_down=...\)",
    "self.deck.shuffle": r"Add \(\) to call shuffle",
    "x = self.deck.top()": r"Take away the \(\)",
    "first.choose(first.hand, 'card')": "starts with its name",
    "first.choose('mixed', [1])\nfirst.choose('mixed', first.hand)": "options of two sorts",
    "first.choose('twice', [1])\nfirst.play('twice', [1])": "Give this choice another name",
    "first.choose('zone', [first.hand, first.row])": "Offer names",
    "try:  # here\n    pass\nexcept KeyError:\n    pass": "Test first, with if",
    "def loop(n):\n    return loop(n - 1)\nloop(3)": "Make it a method",
    "self.finish(first)": "name comes first",
    "x = first.role": "has no roles",
    "x = 3_000_000_000": "beyond two billion",
    "x = self.past  # here\nx.append(1)": "would share one list",
    "x = [0, 0]\nfor c, n in zip(self.deck, x):  # here\n    c.move(self.middle)\n    x[1] += 1": "alters the list",
    "x = list(zip([1], (c.value for c in self.deck)))": "bit by bit",
    "x = self.pick({1, 8})": "a set has no order",
    "x = [1]\nx.extend({1, 8})": "a set has no order",
    "x = [1]\ny = x + (x := [2])": "Set it on its own line",
    "x = [1]\ny, z = x, x": "one list twice",
    "x = [1]\ncount = x.count": "cannot be kept for later",
    "print(f'{self.roll()}')": "may only look",
    "x = bool(RANDOM._inst)": "is or holds a Random",
    "for _ in range(3):\n    self.total += _": "Give this a name",
}
SLIPS = {
    "x = self.middle.top": "the zone is empty",
    "x = first.hand.top": "has no order",
    "self.deck.deal(99, first.hand)": "too few cards",
    "first.choose('none', self.middle)": "has no option",
    "first.choose('theirs', second.hand)": "cannot see",
    "first.decide('blind', about=self.deck.top)": "cannot see",
    "first.choose('large', [101])": "from 0 to 100",
    "x = 2\nwhile True:\n    x *= x  # here\n    if x == 0:\n        break": "beyond two billion",
    "while len(first.hand):  # here\n    pass": "never ends",
    "x = 1 // first.points": "divided by zero",
    "x = [1, 2][len(first.hand)]": "no item at that place",
    "x = max(card.value for card in self.middle)": "add default=",
    "x = first if self.middle else None\nx.points = 1": "is None",
    "for card in self.middle:\n    x = 1\nself.total = x": "'x' has no value yet",
    "x = list(range(300))": "at most 256 items",
    "for _ in range(2):\n    self.count('many', 2_000_000_000)": "beyond two billion",
    "assert not first.hand, 'the hand is not empty'": "the hand is not empty",
}


def blamed(text, body):
    marked = "# here" if "# here" in body else body.splitlines()[-1]
    return line_of(text, marked)


@pytest.mark.parametrize("body", REFUSED)
def test_what_cannot_be_compiled_is_refused_with_its_line_and_a_mend(body):
    text = "import random as RANDOM\n" + text_of(body)
    with pytest.raises(PakliError, match=rf"^trial\.py, line {blamed(text, body)}: .*{REFUSED[body]}") as caught:
        setup_of(text)
    assert str(caught.value).endswith(text.splitlines()[blamed(text, body) - 1].strip())


def test_each_slip_in_play_has_its_line():
    """They are all in one script, as each script takes a second to compile."""
    cases = [re.sub(r"\bx\b", f"x{n}", body).replace("# here", f"# here {n};") for n, body in enumerate(SLIPS)]
    body = "".join(f"if self.case == {n}:\n    " + case.replace("\n", "\n    ") + "\n" for n, case in enumerate(cases))
    text = text_of(body, "case = Rule(0)")
    setup = setup_of(text)
    for n, (case, problem) in enumerate(zip(cases, SLIPS.values(), strict=True)):
        playout = Playout(setup.changed({"case": n}), 1)
        assert not playout.step()
        told, (_, line) = playout.script.trouble(playout.setup, playout.states[0])
        assert problem.replace("'x'", f"'x{n}'") in told
        assert line == line_of(text, f"# here {n};" if "# here" in case else case.splitlines()[-1])


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("def score(", "def scores(", r"trial\.py: Trial needs the method `def score"),
        ("return player.points", "return self.roll()", r"line \d+: score\(\) may only look"),
        ("first.play(", "first.choose(", "no choice counts as a turn"),
        ('Zone(seen_by="nobody"),', 'Zone(seen_by="owner"),', "deck is shared, so it has no owner"),
        ('seen_by="owner"', 'seen_by="owner only"', r"line \d+: unknown seen_by .* Did you mean 'owner'"),
        ('Trait("red", "its colour", choices=COLOURS)', 'Trait("red")', r"line \d+: .*list all its values"),
        ("value=n,", "valu=n,", "card 'red 1': unknown trait 'valu'"),
        ("points = 0", "points = Rule(0)", "Move it to the Script class"),
        ("low=2, high=4", "low=2", "players must be a number from 1 to 12"),
        ("class Trial(", "class Other(Player):\n    pass\nclass Trial(", "Seat and Other are each a Player"),
        ("    points = 0", "    points = 0\n    def __init__(self): ...", r"Seat has __init__.*\n  def __init__"),
        ("    marked,", "    def __eq__(self, other): ...\n    marked,", r"Tile has __eq__.* use alike\(\)"),
        ("    points = 0", "    points = 0\n    __len__ = None", r"Seat has __len__.*\n  __len__ = None"),
        ("class Seat(", "import dataclasses\n@dataclasses.dataclass\nclass Seat(", r"line \d+: Seat has __"),
        ("row = Zone()", "row = line = Zone()", "row and line are one Zone with two names"),
        ("row = Zone()", "row = type('Row', (Zone,), {})()", r"no class of your own for a Zone.*\n  row = "),
        (
            "    marked,",
            "    def __init__(self, *given, **traits):\n        super().__init__(*given, **traits)\n"
            "        self.worth = 5\n    marked,",
            "has its own 'worth'",
        ),
        ("class Seat(", "class Odd(Tile):\n    marked = 1\nclass Seat(", "is a Tile, but all play as Odd"),
        ("    def score(", "    def check(self):\n        self.total = 5\n    def score(", "is set before play"),
        (
            "        return player.points",
            "        return len(GRID)\n    def check(self):\n        GRID.append([])",
            r"GRID has been changed.*\n  return len",
        ),
    ],
)
def test_a_wrong_declaration_is_named(old, new, problem):
    text = text_of("pass")
    assert old in text
    with pytest.raises(PakliError, match=problem):
        setup_of(text.replace(old, new, 1))


def test_a_script_may_take_paklis_names_for_itself():
    text = HEAD.replace("    points = 0", "    points = left = 0").replace("    total,", "    count, total,")
    text = text.replace('= 0, "red"', '= Rule(5), 0, "red"')
    playout = Playout(
        setup_of(text + "        self.total = self.count + first.left\n        first.play('go', [1])\n"), 1
    )
    assert playout.step()
    playout.call("show_view")
    assert playout.table["values"]["total"] == 5
