"""Random play against figures from outside the engine."""

import functools
import itertools
import json
import math
from pathlib import Path

import numpy as np
import pytest

from tests.support import EXAMPLES, cell

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())  # from independent programs
SPIEL_DECISIONS, SPIEL_SD, SPIEL_OUT = 86.003, 12.32, (0.06759, 0.06815)


def assert_close(found, games, expected, their_games, spread=None):
    spread = math.sqrt(expected * (1 - expected)) if spread is None else spread
    assert abs(found - expected) <= 4 * spread * math.sqrt(1 / games + 1 / their_games) + 3 / games * (expected > 0)


@pytest.mark.parametrize("known", REFERENCE, ids=lambda known: f"{known['game']} {known['rules']}")
def test_random_play_matches_the_reference(known):
    games = max(known["games"] // 4, min(known["games"], 300_000) * any("card." in rule for rule in known["rules"]))
    played = cell(known["game"], games=games, rules=known["rules"])
    for field, name in (("wins", "seat_wins"), ("endings", "endings")):
        shares = known[name].values() if name == "endings" else known[name]
        for count, share in zip(played[field][0], shares, strict=False):
            assert_close(count / games, games, share, known["games"])
    for unit in {"turns", "rounds"} & known.keys():
        assert_close(played[unit][0] / games, games, known[unit], known["games"], known[f"{unit}_sd"])


def test_random_deka_has_3_6_choices_in_21_turns():
    assert cell("deka", games=50_000)["choices"][0] / 50_000 == pytest.approx(3.6, abs=0.07)


def test_crazy_eights_matches_openspiel():
    """The figures are from 100,000 games of OpenSpiel 2.0.2. `make bench` measures them afresh."""
    played = cell(EXAMPLES / "crazy_eights.py", games=200_000)
    assert_close((played["turns"][0] + played["events"][0, 0]) / 200_000, 200_000, SPIEL_DECISIONS, 100_000, SPIEL_SD)
    for seat, share in enumerate(SPIEL_OUT):
        assert_close(played["wins"][0, seat] / 200_000, 200_000, share, 100_000)


TINY = frozenset([*range(1, 8), "plus2", "ask", "die"])  # number n has colour n
TARGET, MAX_TURNS = 3, 6


def after_draws(hand, other, middle, top, count):
    """Each equally likely (hand, middle) after drawing, with its chance."""
    pile = TINY - hand - other - middle - {top}
    pile, middle = (pile, middle) if pile or not count else (middle, frozenset())
    if not count or not pile:
        return [(1, hand, middle)]
    return [(p / len(pile), *rest) for c in pile for p, *rest in after_draws(hand | {c}, other, middle, top, count - 1)]


def after_roll(hand, other, middle, top, number):
    if number in hand:
        return [(1, hand - {number}, middle | {top}, number)]
    return [(*drawn, top) for drawn in after_draws(hand, other, middle, top, 1)]


def effects(mine, theirs, middle, card):
    if card == "ask":
        return [(1 / 7, mine, theirs, middle, card, colour) for colour in range(1, 8)]
    if card == "die":
        return [
            (p * q / 6, me, them, pile, top, None)
            for number in range(1, 7)
            for p, me, *between in after_roll(mine, theirs, middle, card, number)
            for q, them, pile, top in after_roll(theirs, me, *between, number)
        ]
    return [
        (p, me, theirs, m, card, None) for p, me, m in after_draws(mine, theirs, middle, card, 2 * (card == "plus2"))
    ]


@functools.cache
def exact(mine, theirs, middle, top, request, turn):
    """The chances that the mover and the other seat win, and the turns still to come."""
    fits = [c for c in mine if isinstance(c, str) or c == (request or top) or (not request and isinstance(top, str))]
    outcomes = [(p / len(fits), *rest) for c in fits for p, *rest in effects(mine - {c}, theirs, middle | {top}, c)]
    outcomes = outcomes or [(p, me, theirs, m, top, None) for p, me, m in after_draws(mine, theirs, middle, top, 1)]
    total = np.array([0.0, 0.0, 1.0])
    for p, me, them, *rest in outcomes:
        if max(len(me), len(them)) >= TARGET:
            total[0 if len(me) >= TARGET else 1] += p
        elif not (me and them):
            total[:2] += p * np.array([bool(me), bool(them)])
        elif turn < MAX_TURNS:
            total += p * exact(them, me, *rest, turn + 1)[[1, 0, 2]]
    return total


def test_simulation_matches_exact_enumeration_on_a_tiny_deka_deck():
    deals = []
    for first, second in itertools.permutations(TINY, 2):
        tops = [top for top in range(1, 8) if top not in (first, second)]
        deals.append(
            np.mean([exact(frozenset([first]), frozenset([second]), frozenset(), t, None, 1) for t in tops], 0)
        )
    deck = {"number": 1, "star": 0, "plus1": 0, "plus2": 1, "plus3": 0, "die": 1, "ask": 1}
    rules = {"deck": deck, "hand_size": 1, "target": TARGET, "max_turns": MAX_TURNS}
    played, (first, second, turns) = cell("deka", games=1_000_000, rules=rules), np.mean(deals, 0)
    assert_close(played["wins"][0, 0] / 1e6, 1e6, first, math.inf)
    assert_close(played["wins"][0, 1] / 1e6, 1e6, second, math.inf)
    assert_close(played["turns"][0] / 1e6, 1e6, turns, math.inf, spread=2)
