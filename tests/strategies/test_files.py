import re
from collections import Counter

import pytest

from pakli import PakliError
from simulator.contract.setup import Setup
from simulator.engine.seating import Seating
from simulator.games.kutyavilag import GAME
from tests.simulator.positions import Kutyavilag
from tests.support import cell, plan_of, write


def choices(text, hand="1a, 2g, 3k, howl", seeds=1, **tables):
    plan = plan_of("kutyavilag", lineups=["mine.toml"], strategies=tables) if write("mine.toml", text) else None
    setup = Setup(GAME, {"players": 2})
    seating = Seating(setup, [plan.catalogue[next(iter(tables), "mine.toml")].player(GAME)] * 2)
    return Counter(Kutyavilag(hand, "1b", rules=setup, seating=seating, seed=seed).decide() for seed in range(seeds))


def test_scores_add_up_and_a_config_overrides_parameters():
    text = """
        parameters = { liking = 1 }
        prefer = [{ score = "liking * paws" },
            { when = "card in ['howl'] and not dog", score = "max(1, 5 / 2) + 1 / 0" }]
    """
    assert choices(text) == {"3k": 1}
    assert choices(text, meek={"based_on": "mine.toml", "liking": 0.5}) == {"howl": 1}


def test_a_card_is_scored_with_its_best_option_and_ties_and_mistakes_are_random():
    text = "[[prefer]]\nwhen = 'face_down and 1 <= paws < 3'\nscore = 1"
    tied = choices(text, seeds=200)
    assert set(tied) == {"1a", "2g"}
    assert min(tied.values()) > 70
    slips = choices(text, seeds=200, sloppy={"based_on": "mine.toml", "mistakes": 0.5})
    assert 25 < slips["3k"] + slips["howl"] < 75


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (
            "score = 'target_pawz'",
            "mine.toml: prefer, entry 2: score: unknown word 'target_pawz'. Did you mean 'target_paws'?",
        ),
        ("when = \"card == 'wistle'\"\nscore = 1", "Did you mean 'whistle'?"),
        ("when = 'card == whistle'\nscore = 1", "put the name in quotes"),
        ("when = 'paws = 1'\nscore = 1", "Write == to compare"),
        ("scor = 1", "Did you mean 'score'?"),
        ("decision = 'redraws'\nscore = 1", "Did you mean 'redraw'?"),
        ("score = \"__import__('os')\"", "unknown function"),
        ("score = 'paws.real'", "not allowed"),
        ("score = '9 ** 9 ** 9'", "not allowed"),
        ("score = 'card + 1'", "is a name, not a number"),
        ("score = 1\n[parameters]\nidle = 1", "no entry uses 'idle'"),
    ],
)
def test_a_mistake_names_the_file_the_entry_and_the_mend(entry, message):
    write("mine.toml", f"[[prefer]]\nscore = 'paws'\n[[prefer]]\n{entry}")
    with pytest.raises(PakliError, match=re.escape(message)):
        plan_of("kutyavilag", lineups=["mine.toml"])


HEAD = "from pakli.kit import *\nimport numpy as np\n"


@pytest.mark.parametrize(
    ("form", "body", "message"),
    [
        (
            "compiled",
            "return 100",
            r"strategy 'p.py:bad' chose move 100, which is not legal.\nDeal \d+.*\n  Seat 1 holds",
        ),
        (
            "compiled",
            "if legal: raise ValueError('oops')\n    return 0",
            r"strategy 'p.py:bad' raised ValueError: oops.\nDeal \d+",
        ),
        ("compiled", "return view.table.hand_sizes[9 + len(legal)]", "strategy 'p.py:bad' raised IndexError"),
        ("compiled", "return view.table.tpo", "p.py, line 5: cannot be compiled: there is no field 'tpo'"),
        (
            "batch",
            "return legal.argmin(1)",
            r"strategy 'p.py:bad' chose move \d+, but the legal.*\nDeal \d+.*\n  Seat 1",
        ),
        ("compiled", "return legal[1 // view.table.rounds]", r"p.py, line 5: .*divided by zero.\nDeal \d+"),
        ("batch", "return 1 / 0", r"p.py, line 5: ZeroDivisionError.*\nDeal \d+"),
        ("batch", "return luck", "not one whole number for each"),
    ],
)
def test_a_faulty_plug_in_stops_the_run_with_the_position_in_words(form, body, message):
    write("p.py", f"{HEAD}@{form}_strategy\ndef bad(view, legal, luck):\n    {body}")
    with pytest.raises(PakliError, match=message):
        cell("deka", "p.py:bad", 50)


def test_a_plug_in_cannot_change_the_game_through_its_view():
    body = "def one(view, legal, rng):\n    view.table.hand_sizes[0] = 99\n    return pick(rng, legal)"
    write("p.py", f"{HEAD}@compiled_strategy\n{body}")
    assert cell("deka", "p.py:one", 200).same_games(cell("deka", "random", 200))
