"""Kutyavilág's settable rules, its deck and its deal."""

from collections import Counter

import pytest

from simulator.contract.settings import read_rules
from simulator.contract.setup import Setup
from simulator.drivers.invariants import check_invariants
from simulator.files.errors import PakliError
from simulator.games.kutyavilag import GAME

from .positions import Kutyavilag

ACTIONS = {"leash": 6, "sniff": 6, "bark": 6, "whistle": 4, "howl": 4, "cat": 2}
DOGS = {"dog1": 30, "dog2": 20, "dog3": 10}
REWARDS = {"bowl": 7, "ball": 5, "bone": 3}
LARGEST = {"deck": dict.fromkeys(DOGS, 60) | dict.fromkeys(ACTIONS, 12), "breed_size": 3, "breed_paws": "mixed"}
ALL_DIFFERENT = {"deck": dict.fromkeys(ACTIONS, 12), "breeds": [[3]] * 180}
RULES = {
    "players": (4, range(2, 7), "assumed"),
    "target": (10, range(1, 101), "printed"),
    "head_start": (0, range(100), "house"),
    "hand_size": (6, range(1, 13), "printed"),
    "plays_per_round": (4, range(1, 9), "printed"),
    "face_down_per_round": (1, range(9), "printed"),
    "pair_bonus": (1, range(21), "printed"),
    "triple_bonus": (3, range(21), "printed"),
    "howl_draw": (3, range(7), "printed"),
    "redraw": (True, [False, True], "printed"),
    **{f"deck.{kind}": (count, range(61), "printed") for kind, count in DOGS.items()},
    **{f"deck.{kind}": (count, range(13), "printed") for kind, count in ACTIONS.items()},
    **{f"rewards.{kind}": (count, range(21), "printed") for kind, count in REWARDS.items()},
    **{f"reward_points.{kind}": (points, range(21), "printed") for points, kind in enumerate(REWARDS, 1)},
    "breed_size": (5, range(3, 61), "assumed"),
    "breed_paws": ("same", ["same", "mixed"], "assumed"),
    "breeds": (None, [None, [[1, 2, 3]] * 60], "house"),
    "starter": ("fixed", ["fixed", "rotate", "winner"], "assumed"),
    "ties": ("drop_out", ["drop_out", "nobody", "share"], "printed"),
    "unclaimed_reward": ("discard", ["discard", "carry"], "assumed"),
    "self_bark": (False, [False, True], "assumed"),
    "peek_whistled": (False, [False, True], "assumed"),
    "max_rounds": (100, range(1, 501), "house"),
}


def breeds(rules=None):
    """Each breed as the paws of its cards."""
    found = {}
    for card in Setup(GAME, rules).cards:
        if card.kind in DOGS:
            found.setdefault(card.traits["breed"], []).extend([card.traits["paws"]] * card.copies)
    return list(found.values())


def test_every_rule_has_its_default_and_source():
    assert {rule.name: (rule.default, rule.source) for rule in GAME.rules} == {
        name: (default, source) for name, (default, _, source) in RULES.items()
    }


@pytest.mark.parametrize("name", RULES)
def test_a_rule_takes_its_values_and_no_others(name):
    values = RULES[name][1]
    for value in values:
        assert read_rules(GAME, {name: value}) == {name: value}
    for value in (values[0] - 1, values[-1] + 1) if isinstance(values, range) else ("sometimes",):
        with pytest.raises(PakliError, match=f"^{name}: "):
            Setup(GAME, {name: value})


@pytest.mark.parametrize(
    ("allowed", "refused", "message"),
    [
        ({"head_start": 9}, {"head_start": 10}, "below target"),
        ({"rewards": {"bowl": 0, "ball": 0, "bone": 1}}, {"rewards": dict.fromkeys(REWARDS, 0)}, "no reward"),
        ({"breeds": [[1, 1]], "players": 5}, {"breeds": [[1]], "players": 5}, "29 cards is too small to deal 30"),
        ({"breeds": [[1] * 180]}, {"breeds": [[1] * 180, [1]]}, "too many"),
        ({"breeds": [[3]]}, {"breeds": [[4]]}, "1, 2 or 3 paws"),
        ({"breeds": [[1]]}, {"breeds": [[0]]}, "1, 2 or 3 paws"),
        ({"breeds": [[1, 2]]}, {"breeds": [1, 2]}, "each breed as a list"),
    ],
)
def test_rules_that_cannot_be_played_are_refused(allowed, refused, message):
    Setup(GAME, allowed)
    with pytest.raises(PakliError, match=message):
        Setup(GAME, refused)


@pytest.mark.parametrize("name", ["deck.dog1", "deck.dog2", "deck.dog3", "breed_size", "breed_paws"])
def test_breeds_cannot_be_set_with_a_rule_that_it_replaces(name):
    with pytest.raises(PakliError, match=f"breeds replaces {name}"):
        Setup(GAME, {"breeds": [[1, 2, 3]], name: RULES[name][0]})


def test_the_default_deck_has_twelve_breeds_and_no_spare_cards():
    assert Setup(GAME).copies == DOGS | ACTIONS
    assert breeds() == [[1] * 5] * 6 + [[2] * 5] * 4 + [[3] * 5] * 2


def test_each_kind_of_card_has_its_own_count():
    counts = {kind: count for count, kind in enumerate(ACTIONS | DOGS)}
    assert Setup(GAME, {"deck": counts}).copies == counts


def test_the_last_breed_of_each_paw_value_may_be_smaller():
    rules = {"deck": {"dog1": 7, "dog2": 0, "dog3": 4}, "breed_size": 3}
    assert breeds(rules) == [[1, 1, 1], [1, 1, 1], [1], [3, 3, 3], [3]]


def test_mixed_breeds_are_dealt_the_sorted_dogs_in_turn():
    rules = {"deck": {"dog1": 4, "dog2": 3, "dog3": 3}, "breed_size": 4, "breed_paws": "mixed"}
    assert breeds(rules) == [[1, 1, 2, 3], [1, 2, 3], [1, 2, 3]]


def test_listed_breeds_are_the_only_dogs():
    assert breeds({"breeds": [[1, 1, 2], [3, 3, 3]]}) == [[1, 1, 2], [3, 3, 3]]


def test_the_actions_have_their_hungarian_names():
    assert [GAME.kinds[kind] for kind in ACTIONS] == ["póráz", "szimat", "ugatás", "síp", "vonyítás", "macska"]


@pytest.mark.parametrize(("players", "size"), [(4, 6), (2, 1), (6, 12)])
def test_everyone_is_dealt_a_hand_and_seat_1_starts(players, size):
    game = Kutyavilag.dealt({"players": players, "hand_size": size, "starter": "rotate"})
    assert (game.hand_sizes, len(game.pile), game.discards) == ([size] * players, 88 - players * size, [])
    assert (game.seat, game.decision, game.points) == (1, "play", [0] * players)


def test_a_head_start_goes_to_seat_1():
    assert Kutyavilag.dealt({"head_start": 3}).points == [3, 0, 0, 0]


@pytest.mark.parametrize(("reward", "points"), [("bowl", 1), ("ball", 2), ("bone", 3)])
def test_what_each_reward_is_worth(reward, points):
    game = Kutyavilag.dealt({"rewards": dict.fromkeys(REWARDS, 0) | {reward: 2}})
    assert (game.reward, game.rewards_left[reward]) == (points, 1)


def test_the_rewards_are_shuffled():
    setup = Setup(GAME)
    first = Counter(Kutyavilag.dealt(setup, seed=seed).reward for seed in range(1500))
    assert [first[1], first[2], first[3]] == pytest.approx([700, 500, 300], abs=75)


def test_the_last_dogs_of_the_largest_deck_are_played_stolen_and_scored():
    last = "dog3 (breed 60)"
    game = Kutyavilag(["sniff", "dog1 (breed 60)", "whistle"], [last, "dog2 (breed 60)"], rules=LARGEST)
    assert (len(game.setup.cards), len(game.setup.deck), game.setup.cards[-1].name) == (186, 252, last)
    game.play("dog1 (breed 60)", "dog2 (breed 60) > down", "sniff > 2")
    assert all(last in world.hand(1) for world in game.worlds(2))
    assert game.play("whistle > 2:dog2 (breed 60)", last).scores == [9, 0]


def test_180_breeds_stay_apart():
    game = Kutyavilag([f"dog3 (breed {breed})" for breed in (52, 128, 179, 180)], "", rules=ALL_DIFFERENT)
    assert game.play(*game.hand(1)).scores == [12, 0]


@pytest.mark.parametrize(
    "rules",
    [
        LARGEST | {"players": 6, "hand_size": 12, "plays_per_round": 8, "face_down_per_round": 8, "max_rounds": 3},
        ALL_DIFFERENT | {"target": 3},
        {"breeds": [[1] * 180], "hand_size": 12, "target": 3},
        {"deck": dict.fromkeys(DOGS, 0), "breed_paws": "mixed", "max_rounds": 3},
    ],
)
def test_extreme_decks_play_to_an_end(rules):
    check_invariants(Setup(GAME, rules), games=5, seed=1)
