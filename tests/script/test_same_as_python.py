import random

import pytest

from simulator.files.errors import PakliError
from simulator.script.game import UNCOMPILED
from simulator.script.trials.sittings import Sitting, compare_with_python
from tests.script.generator import random_script
from tests.script.support import played, setup_of, text_of


def assert_same(setup, seed):
    """Lockstep compares the positions. A slip must come in both or in neither. Returns how many steps were made."""
    both, moves = played(setup, seed)
    alone = Sitting(setup, seed)
    assert list(alone.at_random(random.Random(seed))) == moves
    assert bool(alone.own["failure"]) == bool(both.own["failure"])
    if both.own["failure"]:
        problem, line = both.script.trouble(both.states[0])
        if both.own["failure"] != UNCOMPILED:
            assert "two billion" in problem or "256 items" in problem
        else:
            assert "Traceback" in problem and line == both.script.trouble(alone.states[0])[1]
    return len(moves)


@pytest.mark.parametrize("seed", range(10))
def test_a_random_script_plays_the_same_compiled_and_uncompiled(seed):
    setup = setup_of(random_script(seed))
    assert sum(assert_same(setup.changed({"players": 2 + game % 3}), game) for game in range(12))


def test_a_script_that_python_plays_differently_is_caught():
    body = """
        print(GRID.pop() if GRID else None)
        self.total = len(GRID)
    """
    with pytest.raises(PakliError, match="compiled and uncompiled play part ways"):
        compare_with_python(setup_of(text_of(body)), 1, 1)
