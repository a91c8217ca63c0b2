"""Deka's settable rules, its deck and its deal."""

from collections import Counter

import pytest

from simulator.contract.settings import read_rules
from simulator.contract.setup import Setup
from simulator.drivers.invariants import check_invariants
from simulator.files.errors import PakliError
from simulator.games.deka import GAME

from .positions import Deka

COLOURS = ["blue", "orange", "green", "yellow", "purple", "black", "red"]
GREYS = ["plus2", "plus3", "die", "ask"]
SEVEN_CARDS = {"deck": {"number": 1, "star": 0, "plus1": 0, **dict.fromkeys(GREYS, 0)}}
LARGEST = {"deck": {"number": 20, "star": 5, "plus1": 5, **dict.fromkeys(GREYS, 10)}, "number_colours": "grid"}
RULES = {
    "target": (10, range(2, 31), "printed"),
    "hand_size": (4, range(1, 30), "printed"),
    "second_seat_extra": (0, range(29), "house"),
    "deck.number": (7, range(1, 21), "assumed"),
    "deck.star": (1, range(6), "assumed"),
    "deck.plus1": (1, range(6), "assumed"),
    **{f"deck.{kind}": (2, range(11), "assumed") for kind in GREYS},
    "number_colours": ("own", ["own", "grid"], "assumed"),
    "match_number": (False, [False, True], "house"),
    "must_play": (True, [False, True], "printed"),
    "play_drawn": (False, [False, True], "assumed"),
    "die_sides": (6, range(1, 8), "assumed"),
    "die_top": ("shed", ["shed", "die"], "assumed"),
    "request_lasts": ("one_turn", ["one_turn", "until_played"], "assumed"),
    "last_card": ("effect_first", ["effect_first", "loses"], "assumed"),
    "max_turns": (1000, range(1, 30001), "house"),
}


def deck(rules=None):
    return {card.name: card.copies for card in Setup(GAME, rules).cards if card.copies}


def test_every_rule_has_its_default_and_source():
    assert {rule.name: (rule.default, rule.source) for rule in GAME.rules} == {
        name: (default, source) for name, (default, _, source) in RULES.items()
    }


@pytest.mark.parametrize("name", RULES)
def test_a_rule_takes_its_values_and_no_others(name):
    values = RULES[name][1]
    for value in values[0], values[-1]:
        assert read_rules(GAME, {name: value}) == {name: value}
    for value in (values[0] - 1, values[-1] + 1) if isinstance(values, range) else ("sometimes",):
        with pytest.raises(PakliError, match=f"^{name}: "):
            Setup(GAME, {name: value})


@pytest.mark.parametrize("rules", [{"hand_size": 10}, {"second_seat_extra": 6}])
def test_the_target_must_be_above_every_opening_hand(rules):
    Setup(GAME, rules | {"target": 11})
    with pytest.raises(PakliError, match="above every opening hand"):
        Setup(GAME, rules)


def test_the_deck_must_hold_more_than_the_opening_hands():
    Setup(GAME, SEVEN_CARDS | {"hand_size": 3})
    with pytest.raises(PakliError, match="7 cards is too small"):
        Setup(GAME, SEVEN_CARDS | {"hand_size": 3, "second_seat_extra": 1})


def test_the_default_deck_has_71_cards_and_each_number_its_own_colour():
    numbers = {f"{colour} {number}": 7 for number, colour in enumerate(COLOURS, 1)}
    symbols = {f"{colour} {kind}": 1 for colour in COLOURS for kind in ("star", "plus1")}
    assert deck() == numbers | symbols | dict.fromkeys(GREYS, 2)
    assert sum(deck().values()) == 71


def test_coloured_cards_are_counted_per_colour_and_grey_ones_in_all():
    counts = {"number": 3, "star": 2, "plus1": 4, "plus2": 1, "plus3": 0, "die": 5, "ask": 6}
    assert Setup(GAME, {"deck": counts}).copies == counts | {"number": 21, "star": 14, "plus1": 28}


@pytest.mark.parametrize("copies", [1, 3, 7, 9, 20])
def test_in_a_grid_the_copies_of_a_number_run_through_the_colours(copies):
    wanted = Counter(f"{COLOURS[(n - 1 + i) % 7]} {n}" for n in range(1, 8) for i in range(copies))
    found = deck({"number_colours": "grid", "deck.number": copies})
    assert {name: count for name, count in found.items() if name.split()[-1].isdigit()} == wanted


def test_the_cards_have_their_hungarian_names():
    assert [GAME.kinds[kind] for kind in ("star", "die", "ask")] == ["csillag", "dobókocka", "színkérő"]


@pytest.mark.parametrize(
    ("rules", "sizes"), [({}, [4, 4]), ({"hand_size": 1}, [1, 1]), ({"hand_size": 3, "second_seat_extra": 2}, [3, 5])]
)
def test_the_deal_leaves_one_card_in_the_middle_and_seat_1_to_move(rules, sizes):
    game = Deka.dealt(rules)
    assert (game.hand_sizes, game.middle, len(game.pile)) == (sizes, [], 70 - sum(sizes))
    assert (game.seat, game.request, game.turns, game.result) == (1, None, 0, None)


def test_the_start_card_is_a_uniformly_random_number_card():
    setup = Setup(GAME)
    tops = Counter(Deka.dealt(setup, seed=seed).top for seed in range(1400))
    assert set(tops) == {f"{colour} {number}" for number, colour in enumerate(COLOURS, 1)}
    assert all(140 < count < 260 for count in tops.values())


def test_a_deal_that_leaves_no_number_card_is_dealt_again():
    setup = Setup(GAME, {"deck": SEVEN_CARDS["deck"] | {"ask": 10}, "hand_size": 8})  # one card of 17 is left over
    for seed in range(40):
        game = Deka.dealt(setup, seed=seed)
        assert (game.hand_sizes, game.pile) == ([8, 8], [])
        assert Counter([*game.hand(1), *game.hand(2), game.top]) == deck(setup.given)
        assert game.top != "ask"


def test_both_hands_are_open_and_only_the_order_of_the_draw_pile_is_hidden():
    game = Deka("blue 1, ask", "red 7, die", top="blue star", pile="green 3, plus2")
    assert game.seen_by(1) != Deka("blue 1, ask", "red 7, plus2", top="blue star", pile="green 3, die").seen_by(1)
    for world in game.worlds(1):
        assert (world.hand(2), world.pile, world.middle) == (game.hand(2), game.pile, game.middle)
    draws = {world.play("blue 1", "die").hand(2)[0] for world in game.worlds(1)}
    assert {"green 3", "plus2"} <= draws


def test_the_last_cards_of_the_largest_deck_are_played_shed_and_stolen():
    setup = Setup(GAME, LARGEST)
    assert (len(setup.cards), len(setup.deck)) == (67, 250)
    assert [card.name for card in setup.cards[-3:]] == ["yellow 5", "purple 6", "black 7"]
    game = Deka("black 7, black 7, black star", "purple 6, die, yellow 5", top="black 1", rules=setup)
    assert game.choices == ["black 7", "black star"]
    game = game.play("black 7").roll(6)
    assert (game.hand(2), game.top) == (["yellow 5"], "purple 6")
    game = Deka("black 7, black star", "purple 6, purple 6", top="black 1", rules=setup).play("black star")
    assert (game.hand(1), game.choices) == (["black 7", "purple 6"], ["draw"])


@pytest.mark.parametrize("rules", [LARGEST | {"target": 30, "max_turns": 200}, SEVEN_CARDS | {"hand_size": 3}])
def test_the_largest_and_smallest_decks_play_to_an_end(rules):
    check_invariants(Setup(GAME, rules), games=10, seed=1)
