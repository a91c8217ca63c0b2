"""Mistakes in users' games, in the build that users get: here numba is told to check nothing."""

import re
import subprocess
import sys

import pytest

import pakli
from tests.releases.test_releases import DEKA_TURNS
from tests.support import cli, line_of, run, write

SLIPPERY = """
from pakli.kit import *

@kernel
def depth(n):
    if n == 0:
        return 0
    return 1 + depth(n - 1) % 1000

@kernel
def spoil(state, rules, seat):
    table = state.table
    if rules.slip == 1:
        table.spare[2 + seat] = 99
    elif rules.slip == 2:
        table.score[100_000_000 * (1 + seat)] = 1
    elif rules.slip == 3:
        while table.score[seat] >= 0:
            table.score[seat] = below(state.luck.dice, 3)
    elif rules.slip == 4:
        take(state, seat, 1)
    elif rules.slip == 5:
        give(state, seat + 2, 0)
    elif rules.slip == 6:
        table.score[seat] = pick(state.luck.dice, bits(0))
    elif rules.slip == 8:
        for _ in range(10**15, 0, -3):
            if below(state.luck.dice, 3) == 3:
                break
    elif rules.slip == 9:
        while True:
            for other in range(2):
                table.score[other] = below(state.luck.dice, 3)
            if table.score[0] == 3:
                break
    elif rules.slip == 10:
        table.score[seat] = depth(-1)
    elif rules.slip == 11:
        table.score[seat] += 2**31
    elif rules.slip == 12:
        table.score[seat] = 100 // (rules.slip - 12)
    elif rules.slip == 13:
        table.score[seat] = below(state.luck.dice, table.hand_sizes[seat])

@kernel
def apply(state, rules, move):
    table, seat = state.table, state.table.seat
    table.score[seat] += below(state.luck.dice, 2) if rules.slip != 7 or table.spare[0] else 0
    if below(state.luck.dice, 2_000_000) == 7:
        spoil(state, rules, seat)
    if table.score[seat] >= 2:
        finish(state, 0, seat)
    table.seat = 1 - seat

@kernel
def deal(state, rules):
    state.table.spare[1] = depth(3)
    for _ in range(10**15):  # a vast range is no fault, so long as it is left
        state.table.spare[0] = below(state.luck.dice, 300)
        if state.table.spare[0] != 1:
            break

GAME = Game("slippery", rules=[Rule("slip", 0, "the mistake", low=0, high=13)], kinds={"a": "", "b": ""},
    cards=lambda rules: [Card("a", "a", 1), Card("b", "b", 1)], table={"spare": (int, 2), "score": (int, 2)},
    streams=["dice"], endings={"done": ""}, decisions=[Decision("go", "turn", ["on"])], deal=deal,
    legal=lambda view: only(2), apply=apply, standing=lambda state, rules, seat: state.table.score[seat])
"""


@pytest.fixture(autouse=True)
def unchecked(monkeypatch):
    monkeypatch.setenv("NUMBA_BOUNDSCHECK", "0")


@pytest.mark.parametrize(
    ("slip", "code", "problem"),
    [
        (1, "table.spare[2 + seat] = 99", "index is out of bounds"),
        (2, "table.score[100_000_000 * (1 + seat)] = 1", "index is out of bounds"),
        (3, "while table.score[seat] >= 0:", "never ends"),
        (4, "take(state, seat, 1)", "does not hold it"),
        (5, "give(state, seat + 2, 0)", "index is out of bounds"),
        (6, "table.score[seat] = pick(state.luck.dice, bits(0))", "no such member"),
        (8, "for _ in range(10**15, 0, -3):", "never ends"),
        (9, "while True:", "never ends"),
        (10, "return 1 + depth(n - 1) % 1000", "calls itself without end"),
        (11, "table.score[seat] += 2**31", "does not fit its field, .* as np.int64"),
        (12, "table.score[seat] = 100 // (rules.slip - 12)", "a number is divided by zero"),
        (13, "table.score[seat] = below(state.luck.dice, table.hand_sizes[seat])", "an empty range first"),
    ],
)
def test_a_rare_slip_stops_the_run_with_its_line_and_deal(slip, code, problem):
    done = cli("run", write("my.py", SLIPPERY), "--games=10M", f"--set=slip={slip}", "--no-report")
    assert done.returncode == 2
    line = line_of(SLIPPERY, code)
    found = re.search(rf"Error: my.py, line {line}: .*{problem}.\n  {re.escape(code)}\nDeal (\d+)", done.stderr)
    assert int(found[1]) > 10_000
    assert "--resume" not in done.stderr  # it would only stop there again


def test_a_kernel_that_a_built_in_game_compiled_unchecked_is_checked_for_a_users_game(monkeypatch):
    monkeypatch.setenv("PAKLI_CACHE", "cache")
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    write("my.py", SLIPPERY.replace("give(state, seat + 2, 0)", "put_many(state.hidden.pile, 0, 300)"))
    script = """
import json, pakli
games = pakli.run({"game": "deka", "games": 1000, "seed": 7, "lineups": "random"}, report=False).games()
print(games.turns.sum())
pakli.run("my.py", games="10M", rules={"slip": 5})
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert int(done.stdout) == DEKA_TURNS
    assert re.search(r"my.py, line \d+: .*out of bounds.\n  put_many", done.stderr)


CIRCLING = """
from simulator.jit.compiling import entry, kernel

@kernel
def even(n):
    if n == 0:
        return 1
    return odd(n - 1)

@kernel
def odd(n):
    if n == 0:
        return 0
    return even(n - 1)

@kernel
def tell(n):
    print("told", n)

entry(lambda: (tell(even(6)), 0)[1], (), "circle").call()
entry(lambda: (tell(7), 0)[1], (), "plain").call()
"""


def test_kernels_may_print_and_call_each_other_in_a_circle(monkeypatch):
    monkeypatch.setenv("PAKLI_CACHE", "cache")
    for _ in ("compiled", "loaded"):
        done = subprocess.run([sys.executable, write("circling.py", CIRCLING)], capture_output=True, text=True)
        assert done.stdout == "told 1\ntold 7\n", done.stderr


def test_the_check_warns_of_games_that_never_end():
    text = SLIPPERY.replace('"slip", 0, "the mistake", low=0, high=13', '"slip", 7, "the mistake", low=7, high=7')
    said = pakli.check(write("my.py", text))
    assert re.search(r"passed, with warnings.*Some games never end: under random play, \d+ of [\d,]+ ", said, re.S)


CARELESS = """
import numpy as np
from pakli.kit import *

@kernel
def deal(state, rules):
    draw(state, 0)
    draw(state, 1)

@kernel
def apply(state, rules, card):
    table = state.table
    table.score[table.seat] = card
    note(state, 0, np.random.randint(9))
    if table.seat == 1:
        finish(state, 0, 0)
        finish(state, 0, 1 * (table.score[1] > table.score[0]))
    table.seat = 1

@kernel
def progress(state, rules):
    return state.table.score[state.table.seat + 9] / 2

@kernel
def swapped(state, rules, seat):
    state.table.memory = 0

GAME = Game("careless", rules=[], kinds={"plain": ""}, cards=lambda rules: [Card(n, "plain", 1) for n in "abcd"],
    table={"score": (int, 2)}, endings={"done": ""}, events={"gusts": "gusts"}, deal=deal, apply=apply,
    legal=lambda view: held(view.hand), standing=lambda state, rules, seat: -state.table.score[seat],
    progress=progress, swapped=swapped, resample=lambda world, rules, seat, unseen: restock(world, rules, unseen),
    say_position=lambda setup, state: [state.table.scroe],
    say_move=lambda setup, state, move: "abc"[move + 3],
    say_result=lambda setup, before, after: [1 / 0])
"""


def test_the_check_names_every_mistake_at_once():
    with pytest.raises(pakli.PakliError) as raised:
        pakli.check(write("my.py", CARELESS))
    lines = {
        "progress": "+ 9",
        "swapped": "memory",
        "say_position": "scroe",
        "say_move": '"abc"',
        "say_result": "1 / 0",
    }
    for part, code in lines.items():
        assert f"Fault in {part}: my.py, line {line_of(CARELESS, code)}: " in str(raised.value)
    for words in ("Fault in resample", "outside chance", "finished twice in 20,000 of 20,000", "Winners usually trail"):
        assert words in str(raised.value)


def test_a_run_goes_on_past_faults_that_it_can_live_with_and_says_so():
    text = CARELESS.replace(
        "restock(world, rules, unseen),", "(restock(world, rules, unseen), redeal(world, rules))[1],"
    )
    for _ in ("checked now", "remembered"):
        result = run(write("my.py", text), games=100, report=True)
        for told in (repr(result), (result.path / "summary.md").read_text()):
            assert all(words in told for words in ("finished twice", "usually trail", "outside chance", "in progress"))
