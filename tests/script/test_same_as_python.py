import pytest

from simulator.files.errors import PakliError
from simulator.script.runtime import views
from simulator.script.trials.playouts import compare_with_python
from tests.script.fuzz import steps_made
from tests.script.generator import random_script
from tests.script.support import played, setup_of, text_of


@pytest.mark.parametrize("seed", range(6))
def test_a_random_script_plays_the_same_compiled_and_uncompiled(seed):
    assert steps_made(random_script(seed), 12)


def test_a_risky_script_plays_the_same_or_is_refused_with_its_line():
    made = [steps_made(random_script(seed, 0, risky=True), 3) for seed in range(24)]
    assert 4 < made.count(None) < 20


def test_constants_and_methods_that_act_as_plain_ones_compile():
    head = "import collections, enum\nSuit = enum.IntEnum('Suit', 'A B')\n"
    head += "PAIR = collections.namedtuple('P', 'x y')(3, 4)\n"
    text = head + text_of(
        "self.total = self.double(Suit.B) + PAIR[1]", "@staticmethod\ndef double(n):\n    return 2 * n"
    )
    passing_on = "    def __init__(self, *given, **traits):\n        super().__init__(*given, **traits)\n\n    marked,"
    playout, _ = played(setup_of(text.replace("    marked,", passing_on)))
    assert not playout.own["failure"] and playout.own["values"][0] == 8


def test_a_view_that_python_fills_in_differently_is_caught(monkeypatch):
    setup = setup_of(text_of("self.who = None if first.hand else first"))
    monkeypatch.setattr(views, "shown_value", lambda t, number, value, seat: value)
    with pytest.raises(PakliError, match="compiled and uncompiled play part ways"):
        compare_with_python(setup, 1, 1)


def test_a_script_that_python_plays_differently_is_caught():
    body = """
        print(GRID.pop() if GRID else None)
        self.total = len(GRID)
    """
    with pytest.raises(PakliError, match="compiled and uncompiled play part ways"):
        compare_with_python(setup_of(text_of(body)), 1, 1)
