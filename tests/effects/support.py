"""The test bench's effects as Hypothesis makes them up, and as people might type them."""

import functools
from dataclasses import replace

from hypothesis import strategies as st

from experiments.planning.inputs import load_game
from simulator.contract.effects.syntax import MAX_STEPS, Sentence, VerbCall, steps_of
from simulator.contract.setup import Setup
from simulator.files.programs import Program
from tests.support import ROOT

HERE = ROOT / "tests" / "effects"
BENCH = HERE / "bench.py"


@functools.cache
def game_in(path):
    return load_game(Program(path.name, path))


def language():
    return game_in(BENCH).effects["on_play"]


def bench(cell, **more):
    return Setup(game_in(BENCH), {"card.anvil.on_play": cell, **more})


@st.composite
def steps(draw, is_test, without=()):
    wanted = [
        x for x in language().verbs.values() if (x.is_test == is_test or x.name == "pay") and x.name not in without
    ]
    verb = draw(st.sampled_from(wanted))
    amount = draw(st.integers(verb.amount.low, min(verb.amount.high, 12))) if verb.amount else 1
    subject = draw(st.sampled_from(verb.choices or ["Anvil", "Dire Wolf"])) if verb.subject else ""
    return VerbCall(verb, amount, subject, None if is_test else draw(st.none() | steps(True)))


@st.composite
def ways(draw, without):
    prices = [replace(step, is_price=True) for step in draw(st.lists(steps(True), max_size=1))]
    return (*prices, *draw(st.lists(steps(False, without), min_size=1, max_size=2)))


@st.composite
def sentences(draw, without, depth=0):
    tests = tuple(replace(step, is_negated=draw(st.booleans())) for step in draw(st.lists(steps(True), max_size=2)))
    otherwise = draw(st.none() | sentences(without, depth + 1)) if tests and depth < 2 else None
    return Sentence(tuple(draw(st.lists(ways(without), min_size=1, max_size=4))), draw(st.booleans()), tests, otherwise)


def effects(without=()):
    whole = st.lists(sentences(without), max_size=3).map(tuple)
    return whole.map(lambda own: next(own[:n] for n in (3, 2, 1, 0) if len(list(steps_of(own[:n]))) <= MAX_STEPS))


PIECES = ["gain", "hit", "draw", "red", "fetch", "shelved", "if", "not", "may", "or", "and", "per", "for", "each", "2"]
PIECES += ["else", "to", "pay", "hire", "unless", "-", "choose one:"]
PIECES += ["-1", "2.5", "1,000", "9" * 40, "٣", "²", ":", ";", ",", ".", "\n", '"', '""', "{count}", "a", "\0", "(s)"]
RUBBISH = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=10).map(" ".join) | st.text()
