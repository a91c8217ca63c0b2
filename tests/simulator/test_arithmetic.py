"""In users' compiled code a number is the one that Python would give, or else the code stops at that line."""

import numpy as np
import pytest

from simulator.contract.records import Pile, record
from simulator.contract.streams import STREAM
from simulator.files.programs import Program
from simulator.jit.compiling import entry
from simulator.jit.fingerprints import fingerprint
from simulator.jit.guards.loops import MAX_ITERATIONS
from simulator.jit.guards.lowering import take_failed_line
from simulator.jit.signatures import array_of, int64
from tests.support import line_of

MOST, LEAST = 2**63 - 1, -(2**63)
FIELD, WORD, ZERO = "does not fit its field", "beyond 64 bits", "divided by zero"

# A line of code, an `a` and `b` that it can work with, what it then returns, and an `a` and `b` that stop it.
CASES = [
    ("t.one = a; return t.one", (2**31 - 1, 0), 2**31 - 1, (2**31, 0), "holds -2,147,483,648 to 2,147,483,647"),
    ("t.one = a; t.one -= b; return t.one", (-1, 2**31 - 1), -(2**31), (-2, 2**31 - 1), FIELD),
    ("t['one'] = a; return t.one", (5, 0), 5, (2**32, 0), FIELD),
    ("t.one = a / b; return t.one", (2**32 - 1, 2), 2**31 - 1, (2**32, 2), FIELD),
    ("t.row[b] = a; t.row[b] *= 2; return t.row[b]", (63, 1), 126, (64, 1), "holds -128 to 127"),
    ("t.grid[1, b] = a; return t.grid[1, b]", (-(2**15), 1), -(2**15), (2**15, 1), FIELD),
    ("t.pile.cards[0] = a; return t.pile.cards[0]", (255, 0), 255, (-1, 0), "holds 0 to 255"),
    ("t.row[:] = a; return t.row[1]", (127, 0), 127, (128, 0), FIELD),
    ("t.row[0] = a; t.row += b; return t.row[0]", (100, 27), 127, (100, 28), FIELD),
    ("t.row.fill(a); return t.row[1]", (-128, 0), -128, (-129, 0), FIELD),
    ("t.row[0] = 300 if a else 3; return t.row[0]", (0, 0), 3, (1, 0), FIELD),
    ("return int(a * 1e18)", (2, 0), 2 * 10**18, (10, 0), WORD),
    ("return a + b", (MOST - 1, 1), MOST, (MOST, 1), WORD),
    ("return a - b", (LEAST + 1, 1), LEAST, (LEAST, 1), WORD),
    ("return a * b > 0", (2**31, 2**31), 1, (2**32, 2**31), WORD),
    ("return a**b", (-8, 20), 2**60, (8, 21), WORD),
    ("return pow(a, b)", (-1, -3), -1, (2, -1), "negative power"),
    ("return a << b", (1, 63), LEAST, (4, 62), WORD),
    ("return (a >> b) & 1", (LEAST, 63), 1, (1, 64), "by 0 to 63 places"),
    ("return a // b", (-7, 2), -4, (7, 0), ZERO),
    ("a %= b; return a", (-7, 2), 1, (7, 0), ZERO),
    ("return divmod(a, b)[1]", (7, 4), 3, (7, 0), ZERO),
    ("return a / (b * 0.5) > 3", (7, 4), 1, (7, 0), ZERO),
    ("return below(t.luck, a)", (1, 0), 0, (0, 0), "empty range"),
    ("return below(t.luck, a - b)", (2**31, 0), 0, (2**31, -1), "from 1 to two billion"),
    ("return lowest(only(a))", (130, 0), 130, (-1, 0), "no such member"),
    ("return pick(t.luck, only(a))", (70, 0), 70, (-1, 0), "no such member"),
    ("put_many(t.pile, 1, a); return t.pile.size", (3, 0), 3, (-1, 0), "fewer than no copies"),
    ("put_many(t.pile, NO_CARD, a); return t.pile.size", (0, 0), 0, (1, 0), "no card"),
    ("note(t, 0, a); note(t, 0, b); return t.notes.events[0]", (2**31 - 2, 1), 2**31 - 1, (2**31 - 1, 1), "billion"),
]
# These never stop: what is only used as bits may wrap round, and bytes are worked on as signed numbers.
HARMLESS = [
    ("return (a * b + 1) & -1", (2**62, 6), LEAST + 1),
    ("h = a * b; return (h ^ (h >> 31)) & 255", (2**62 + 5, 4), 20),
    ("return len(bits((1 << a) - 1))", (63, 0), 63),
    ("return a & (a - 1)", (LEAST, 0), 0),
    ("return np.uint8(a)", (257, 0), 1),
    ("put(t.pile, a); put(t.pile, b); return abs(t.pile.cards[0] - t.pile.cards[1]) // 2", (3, 9), 3),
    ("put(t.pile, a); return -t.pile.cards[0]", (3, 0), -3),
]
LINES = [case[0] for case in (*CASES, *HARMLESS)]
SOURCE = "import numpy as np\nfrom pakli.kit import *\n\ndef work(tables, case, a, b):\n    t = tables[0]\n"
SOURCE += "".join(f"    if case == {number}:\n        {line}\n" for number, line in enumerate(LINES)) + "    return 0\n"
TABLE = record(
    {"one": int, "row": (np.int8, 2), "grid": (np.int16, 2, 2), "pile": Pile, "luck": STREAM},
    {"notes": record({"events": (int, 1)})},
)


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    (file := tmp_path_factory.mktemp("sums") / "sums.py").write_text(SOURCE)
    function = Program("sums.py", file).module.work
    arguments = (array_of(TABLE), int64, int64, int64)
    call = entry(function, arguments, fingerprint(SOURCE, TABLE), max_iterations=MAX_ITERATIONS).call
    return lambda line, numbers: call(np.zeros(1, TABLE), LINES.index(line), *numbers)


@pytest.mark.parametrize(("line", "good", "result", "bad", "problem"), CASES, ids=LINES[: len(CASES)])
def test_a_line_works_up_to_its_limit_and_is_blamed_beyond_it(work, line, good, result, bad, problem):
    assert work(line, good) == result
    take_failed_line()
    with pytest.raises(Exception, match=problem):
        work(line, bad)
    assert take_failed_line()[1] == line_of(SOURCE, f" {line}\n")


@pytest.mark.parametrize(("line", "numbers", "result"), HARMLESS)
def test_bit_tricks_wrap_round_and_bytes_are_signed(work, line, numbers, result):
    assert work(line, numbers) == result
