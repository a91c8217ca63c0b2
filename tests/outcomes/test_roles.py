"""Roles that seats take, and the study that plays them against each other."""

import itertools
from collections import Counter

import numpy as np
import pytest

import pakli
from experiments.planning.casts import covers, different, schedule
from experiments.studies.decks.matchups import circles
from tests.outcomes.exact import CIRCLE, holds
from tests.support import row, run, write

NAMES = ["rock", "paper", "<b>scissors"]


def chance(one, other, heft=0):
    """That a role beats another, from either seat."""

    def first_wins(first, second):
        lead = (
            1
            + 2 * ((first - second) % 3 == 1)
            - 2 * ((second - first) % 3 == 1)
            + heft * ((first == 0) - (second == 0))
        )
        return np.mean([lead + a > b for a, b in itertools.product(range(6), repeat=2)])

    return (first_wins(one, other) + 1 - first_wins(other, one)) / 2


def circle(games=60_000, report=False, **config):
    return run({"game": CIRCLE, "games": games, "studies": ["matchups"], **config}, report=report)


def test_a_planted_circle_is_found_with_its_true_figures():
    result = circle(report=True)
    for one, other in itertools.permutations(range(3), 2):
        match = row(result.matchups, role=NAMES[one], other=NAMES[other])
        assert holds(match, chance(one, other)) and match.games == 20_000
        assert match.verdict == ("beats" if (one - other) % 3 == 1 else "loses")
    assert set(zip(result.circles.role, result.circles.beats, strict=True)) == {
        (NAMES[n], NAMES[n - 1]) for n in range(3)
    }
    assert set(result.roles.verdict) == {"unclear"} and not result.roles.dominant.any()
    assert row(result.seats, seat=1).low > 0.55  # and yet no role is credited with the seat's edge
    assert "in a circle: rock beats <b>scissors, which beats paper, which beats rock." in repr(result)
    assert "<b>" not in (result.path / "report.html").read_text()


def test_a_strong_role_dominates_and_its_own_card_is_not_credited_with_that():
    result = circle(rules={"heft": 3})
    assert list(result.roles[result.roles.dominant].role) == ["rock"] and "circles" not in result.tables
    truth = (chance(0, 1, 3) + chance(0, 2, 3)) / 2
    assert holds(row(result.roles, role="rock"), truth) and holds(row(result.metrics, metric="role_rock"), truth)
    assert holds(pebble := row(result.cards, card="pebble"), 0) and pebble.high - pebble.low < 0.02
    games = result.games()
    assert (games.role_1 != games.role_2).all() and games.role_1.value_counts().min() > 19_500
    assert f"Seat 1 is {games.role_1[7]}." in pakli.replay(result, 7)


def test_roles_are_goals_and_a_word():
    tune = {"search": {"heft": {"min": 0, "max": 4}}, "goals": {"role_*": {"min": 0.47, "max": 0.53}}}
    write("mine.toml", "[[prefer]]\nwhen = \"role == 'rock' and card == 'leaf'\"\nscore = 1")
    config = {"game": CIRCLE, "games": 20_000, "rules": {"heft": 2}, "tune": tune, "lineups": ["mine.toml"]}
    result = run(config, pakli.tune)
    assert row(result.tuning, role="proposal", metric="role_paper").rules == "heft=0"
    assert not result.manifest["warnings"]


def test_too_few_games_sample_the_match_ups_and_say_so():
    assert "so it sampled 2 of them evenly" in repr(circle(games=4))


def test_a_game_without_roles_has_no_match_ups():
    with pytest.raises(pakli.PakliError, match="matchups: Deka has no roles"):
        run({"game": "deka", "studies": ["matchups"]})


@pytest.mark.parametrize(
    ("roles", "players", "deals"), [(3, 2, 3000), (5, 3, 2000), (6, 4, 90), (2, 4, 600), (4, 1, 400)]
)
def test_enough_deals_play_every_match_up_equally_often(roles, players, deals):
    casts = schedule(roles, players, deals, 1)[:, :players].tolist()
    counts = Counter(frozenset(cast) for cast in casts)
    assert covers(roles, players, deals) and len(set(counts.values())) == 1
    assert counts.keys() == set(map(frozenset, itertools.combinations(range(roles), min(roles, players))))


def test_a_sample_of_match_ups_gives_each_role_as_many_games():
    casts = schedule(30, 5, 3000, 1)
    assert not covers(30, 5, 3000) and different(casts, 5) > 2990
    assert set(np.bincount(casts[:, :5].ravel())) == {500} and all(len(set(cast)) == 5 for cast in casts[:, :5])


def test_a_circle_of_any_length_is_told_once():
    assert list(circles({0: [1], 1: [2], 2: [3], 3: [0], 4: [0, 1]})) == [[0, 1, 2, 3]]
    assert list(circles({0: [1, 2], 1: [2], 2: []})) == []
