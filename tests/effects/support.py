"""The test bench's effects as Hypothesis makes them up, and as people might type them."""

import functools

from hypothesis import strategies as st

from experiments.planning.inputs import load_game
from simulator.contract.effects.syntax import MAX_STEPS, Sentence, Step, steps_of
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
    verbs = [verb for verb in language().verbs.values() if verb.is_test == is_test and verb.name not in without]
    verb = draw(st.sampled_from(verbs))
    amount = draw(st.integers(verb.amount.low, min(verb.amount.high, 12))) if verb.amount else 1
    subject = draw(st.sampled_from(verb.choices or ["Anvil", "Dire Wolf"])) if verb.subject else ""
    return Step(verb, amount, subject, None if is_test else draw(st.none() | steps(True)))


@st.composite
def sentences(draw, without):
    ways = draw(st.lists(st.lists(steps(False, without), min_size=1, max_size=2).map(tuple), min_size=1, max_size=4))
    test = draw(st.none() | steps(True))
    return Sentence(tuple(ways), draw(st.booleans()), test, bool(test) and draw(st.booleans()))


def effects(without=()):
    whole = st.lists(sentences(without), max_size=3).map(tuple)
    return whole.filter(lambda effect: len(list(steps_of(effect))) <= MAX_STEPS)


PIECES = ["gain", "hit", "draw", "red", "fetch", "shelved", "if", "not", "may", "or", "and", "per", "for", "each", "2"]
PIECES += ["-1", "2.5", "1,000", "9" * 40, "٣", "²", ":", ";", ",", ".", "\n", '"', '""', "{count}", "a", "\0", "(s)"]
RUBBISH = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=10).map(" ".join) | st.text()
