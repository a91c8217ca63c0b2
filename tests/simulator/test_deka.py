"""How Deka is played, a rule at a time."""

from collections import Counter

import pytest

from simulator.contract.setup import Setup
from simulator.engine.seating import Agent, Seating
from simulator.games.deka import GAME

from .positions import Deka

COLOURS = ["blue", "orange", "green", "yellow", "purple", "black", "red"]
GREYS = ["ask", "die", "plus2", "plus3"]
GRID = {"number_colours": "grid"}
ONES = {"die_sides": 1}  # the die can only show 1
REDS = "red 7, red 7"
NINE = ["green 3"] * 5 + ["yellow 4"] * 4


def tiny(**kinds):
    """Rules for a deck with one card of each number, and these."""
    return {"hand_size": 1, "deck": {"number": 1, "star": 0, "plus1": 0, **dict.fromkeys(GREYS, 0), **kinds}}


def test_a_played_card_goes_on_top_and_turns_alternate():
    game = Deka("blue 1, blue 1, red 7", "blue 1, red 7", top="blue star").play("blue 1")
    assert (game.top, game.middle, game.hand_sizes, game.seat) == ("blue 1", ["blue star"], [2, 2], 2)
    assert game.play("blue 1").seat == 1


def test_a_card_fits_if_it_is_grey_or_has_the_top_cards_colour():
    game = Deka(["blue 1", "blue star", "blue plus1", "red 7", *GREYS], REDS, top="blue 1")
    assert game.choices == sorted(["blue 1", "blue star", "blue plus1", *GREYS])


@pytest.mark.parametrize("top", GREYS)
def test_everything_fits_on_a_grey_card(top):
    game = Deka("blue 1, die, green plus1, red star", REDS, top=top)
    assert game.choices == game.hand(1)


def test_black_is_an_ordinary_colour():
    assert Deka("black 6, blue 1", REDS, top="blue 1").choices == ["blue 1"]
    assert Deka("black 6, blue 1", REDS, top="black star").choices == ["black 6"]


@pytest.mark.parametrize("match_number", [False, True])
@pytest.mark.parametrize("kind", ["star", "plus1"])
def test_symbols_never_match_each_other(kind, match_number):
    assert Deka(f"red {kind}", REDS, top=f"blue {kind}", rules={"match_number": match_number}).choices == ["draw"]


@pytest.mark.parametrize(("match_number", "fits"), [(False, ["blue 5"]), (True, ["blue 5", "red 3"])])
def test_numbers_match_only_with_match_number(match_number, fits):
    game = Deka("blue 5, red 3, red 4", "red 7", top="blue 3", rules=GRID | {"match_number": match_number})
    assert game.choices == fits


def test_a_card_that_fits_must_be_played():
    assert Deka("blue 1, red 7", REDS, top="blue 1").choices == ["blue 1"]


def test_without_must_play_drawing_is_one_more_choice():
    game = Deka("blue 1, red 7", REDS, top="blue 1", pile="ask", rules={"must_play": False})
    assert game.choices == ["blue 1", "draw"]
    assert game.play("draw").hand(1) == ["ask", "blue 1", "red 7"]
    assert (game.seat, game.choices) == (2, ["draw"])


def test_drawing_is_the_whole_turn_even_if_the_card_fits():
    game = Deka("red 7", REDS, top="blue 1", pile="blue 1").play("draw")
    assert (game.hand(1), game.seat, game.turns, game.count("drawing_turns")) == (["blue 1", "red 7"], 2, 1, 1)


@pytest.mark.parametrize("must_play", [True, False])
def test_with_play_drawn_a_card_that_fits_must_be_played_in_the_same_turn(must_play):
    hand = "red 7" if must_play else "blue 1"
    game = Deka(hand, REDS, top="blue 1", pile="ask", rules={"play_drawn": True, "must_play": must_play}).play("draw")
    assert (game.seat, game.choices) == (1, ["ask"])
    game.play("ask > green")
    assert (game.hand(1), game.top, game.request, game.seat, game.turns) == ([hand], "ask", "green", 2, 1)


def test_with_play_drawn_a_card_that_does_not_fit_is_kept():
    game = Deka("red 7", REDS, top="blue 1", pile="green 3", rules={"play_drawn": True}).play("draw")
    assert (game.hand(1), game.seat) == (["green 3", "red 7"], 2)


@pytest.mark.parametrize(("drawn", "seat"), [("green 3", 1), ("blue 1", 2)])
def test_with_play_drawn_a_request_still_binds_the_drawn_card(drawn, seat):
    game = Deka("red 7", REDS, top="ask", request="green", pile=drawn, rules={"play_drawn": True})
    assert game.play("draw").seat == seat


def test_with_play_drawn_a_card_drawn_by_an_effect_is_kept():
    game = Deka("blue plus1", REDS, top="blue 1", pile="blue 1", rules={"play_drawn": True}).play("blue plus1")
    assert (game.hand(1), game.seat) == (["blue 1"], 2)


def test_with_play_drawn_a_tenth_card_that_has_to_be_played_does_not_win():
    game = Deka(NINE, REDS, top="blue 1", pile="blue 1", rules={"play_drawn": True}).play("draw", "blue 1")
    assert (game.result, game.hand_sizes) == (None, [9, 2])


def test_a_star_takes_a_uniformly_random_card_from_the_opponent():
    start = Deka("blue star, blue 1", "green 3, red 7, red 7, red 7", top="blue 1")
    games = [game.play("blue star") for game in start.copies(400)]
    assert all(game.hand_sizes == [2, 3] and game.pile == start.pile for game in games)
    assert 65 < sum("green 3" in game.hand(1) for game in games) < 135


@pytest.mark.parametrize(("turn", "drawn"), [("blue plus1", 1), ("plus2", 2), ("plus3 > red", 3), ("ask > red", 0)])
def test_plus_cards_make_their_own_player_draw(turn, drawn):
    game = Deka([turn.split(" > ")[0], "red 7"], REDS, top="blue 1", pile=["green 3"] * 5).play(turn)
    assert (game.hand(1), game.hand(2), game.seat) == (["green 3"] * drawn + ["red 7"], ["red 7"] * 2, 2)


@pytest.mark.parametrize(("card", "held"), [("ask", 1), ("plus3", 4)])
def test_a_colour_is_always_requested_as_a_second_decision_after_any_drawing(card, held):
    game = Deka([card, "red 7"], REDS, top="blue 1").play(card)
    assert (game.seat, game.choices, game.hand_sizes) == (1, sorted(COLOURS), [held, 2])
    assert (game.play("green").request, game.seat, game.turns) == ("green", 2, 1)


def test_a_request_lets_only_its_colour_and_grey_cards_be_played():
    game = Deka("ask, red 7", "blue 1, green 3, green star, plus2", top="blue 1").play("ask > green")
    assert game.choices == ["green 3", "green star", "plus2"]


@pytest.mark.parametrize("lasts", ["one_turn", "until_played"])
def test_any_played_card_ends_a_request(lasts):
    game = Deka("ask, red 7", "plus2, blue 1", top="blue 1", rules={"request_lasts": lasts})
    game.play("ask > green", "plus2")
    assert (game.request, game.choices) == (None, ["red 7"])


def test_a_request_binds_only_the_opponents_next_turn():
    game = Deka("ask, green 3, red 7", "blue 1", top="blue 1").play("ask > green", "draw")
    assert (game.request, game.choices) == (None, ["green 3", "red 7"])


def test_a_request_until_played_binds_both_players():
    game = Deka("ask, red 7", "blue 1", top="blue 1", pile=["red 7"] * 3, rules={"request_lasts": "until_played"})
    game.play("ask > green", "draw")
    assert game.choices == ["draw"]
    assert (game.play("draw").choices, game.request) == (["draw"], "green")


@pytest.mark.parametrize("sides", [1, 6, 7])
def test_the_die_shows_each_of_its_sides_equally_often(sides):
    start = Deka("die, ask", "ask", top="blue 1", rules={"die_sides": sides})
    rolls = Counter(game.play("die").rolled for game in start.copies(60 * sides))
    assert set(rolls) == set(range(1, sides + 1))
    assert all(30 < count < 90 for count in rolls.values())


@pytest.mark.parametrize(("number", "colour"), list(enumerate(COLOURS, 1)))
def test_both_players_shed_every_number_card_with_the_rolled_number(number, colour):
    hit, rules = f"{colour} {number}", {"die_sides": 7}
    game = Deka(["die", hit, hit, f"{colour} star"], [hit, "blue plus1"], top="ask", rules=rules).roll(number)
    assert (game.hand(1), game.hand(2)) == ([f"{colour} star"], ["blue plus1"])
    assert (game.top, game.middle, game.count("cards_shed")) == (hit, sorted(["ask", "die", hit, hit]), 3)


@pytest.mark.parametrize(
    ("first", "second", "after"),
    [
        ("blue 1, ask", "red 7", [["ask"], ["green 3", "red 7"]]),
        ("ask", "blue 1, red 7", [["ask", "green 3"], ["red 7"]]),
    ],
)
def test_a_player_with_nothing_to_shed_draws_one(first, second, after):
    game = Deka(f"die, {first}", second, top="ask", pile="green 3, green 3", rules=ONES).play("die")
    assert [game.hand(1), game.hand(2)] == after


@pytest.mark.parametrize("seat", [1, 2])
def test_the_roller_draws_first_and_keeps_a_drawn_card_with_the_rolled_number(seat):
    game = Deka("die", "die", top="ask", pile="blue 1", seat=seat, rules=ONES).play("die")
    assert (game.hand(seat), game.top) == (["blue 1"], "die")


def test_cards_are_shed_in_colour_order_and_the_opponents_last():
    rules = GRID | {"die_sides": 3}
    assert Deka("die, red 3, blue 3, green 3, ask", "ask", top="red 7", rules=rules).roll(3).top == "red 3"
    assert Deka("die, red 3, ask", "green 3, blue 3, ask", top="red 7", rules=rules).roll(3).top == "green 3"


@pytest.mark.parametrize(("die_top", "top", "fits"), [("shed", "blue 1", ["draw"]), ("die", "die", ["red 7"])])
def test_die_top_decides_what_the_next_player_plays_on(die_top, top, fits):
    game = Deka("die, blue 1, ask", "blue 1, red 7", top="red 7", rules=ONES | {"die_top": die_top}).play("die")
    assert (game.top, game.choices, len(game.middle)) == (top, fits, 3)


def test_an_empty_draw_pile_is_made_anew_from_all_but_the_top_card():
    game = Deka("red 7", REDS, top="blue star", pile="").play("draw")
    assert (game.top, game.middle, len(game.pile), game.hand_sizes) == ("blue star", [], 66, [2, 2])
    assert "blue star" not in game.pile + game.hand(1)
    assert game.count("reshuffles") == 1


def test_a_reshuffle_waits_until_a_card_is_needed():
    game = Deka("red 7", REDS, top="blue 1", pile="green 3").play("draw")
    assert (game.pile, len(game.middle), game.count("reshuffles")) == ([], 66, 0)


def test_a_reshuffle_in_the_middle_of_an_effect_takes_the_card_just_covered():
    game = Deka("plus3, orange 2", "yellow 4, purple 5, black 6, red 7", "blue 1", pile="green 3", rules=tiny(plus3=1))
    game.play("plus3 > red")
    assert (game.hand(1), game.top, game.pile, game.middle) == (["blue 1", "green 3", "orange 2"], "plus3", [], [])


@pytest.mark.parametrize("play_drawn", [False, True])
def test_with_both_piles_empty_nothing_is_drawn(play_drawn):
    rules = tiny() | {"play_drawn": play_drawn}
    game = Deka("orange 2, green 3", "yellow 4, purple 5, black 6, red 7", top="blue 1", rules=rules).play("draw")
    assert (game.hand_sizes, game.top, game.seat, game.turns, game.result) == ([2, 4], "blue 1", 2, 1, None)


@pytest.mark.parametrize(("target", "result"), [(10, ("target", 1)), (11, None)])
def test_holding_the_target_wins(target, result):
    assert Deka(NINE, REDS, top="blue 1", rules={"target": target}).play("draw").result == result


def test_a_win_beyond_the_target_is_checked_once_the_effect_is_over():
    game = Deka([*NINE[1:], "plus3"], REDS, top="blue 1").play("plus3")
    assert game.result is None
    assert (game.play("red").result, game.hand_sizes) == (("target", 1), [11, 2])


def test_the_die_can_hand_the_opponent_the_target_which_comes_before_an_empty_hand():
    game = Deka("die, blue 1", NINE, top="ask", rules=ONES).play("die")
    assert (game.hand_sizes, game.result) == ([0, 10], ("target", 2))


@pytest.mark.parametrize("seat", [1, 2])
def test_the_mover_wins_if_both_have_the_target(seat):
    hands = [["die", "red 7", "red 7"], ["green 3", "green 3"]]  # no game leads here: the roller already has three
    game = Deka(*hands[:: 1 if seat == 1 else -1], top="ask", seat=seat, rules=ONES | {"hand_size": 2, "target": 3})
    assert (game.play("die").result, game.hand_sizes) == (("target", seat), [3, 3])


@pytest.mark.parametrize("turn", ["blue 1", "ask > red"])
def test_a_player_with_no_cards_loses(turn):
    assert Deka(turn.split(" > ")[0], REDS, top="blue 1").play(turn).result == ("emptied", 2)


def test_taking_the_opponents_last_card_wins():
    assert Deka("blue star", "red 7", top="blue 1").play("blue star").result == ("emptied", 1)
    assert Deka("die", "blue 1", top="blue 1", rules=ONES).play("die").result == ("emptied", 1)


def test_the_die_emptying_both_hands_is_a_draw():
    assert Deka("die, blue 1", "blue 1", top="ask", rules=ONES).play("die").result == ("draw", None)


@pytest.mark.parametrize("turn", ["blue star", "blue plus1", "plus2", "plus3 > red", "die"])
def test_a_last_card_takes_effect_first_or_loses_on_the_spot(turn):
    card = turn.split(" > ")[0]
    assert Deka(card, REDS, top="blue 1").play(turn).result is None
    game = Deka(card, REDS, top="blue 1", rules={"last_card": "loses"}).play(card)
    assert (game.result, game.hand_sizes) == (("emptied", 2), [0, 2])


def test_losing_on_the_spot_spares_a_card_that_is_not_the_last():
    game = Deka("plus2, red 7", REDS, top="blue 1", rules={"last_card": "loses"}).play("plus2")
    assert (game.result, game.hand_sizes) == (None, [3, 2])


def test_a_game_is_unfinished_once_its_last_allowed_turn_is_over():
    game = Deka("red 7", "ask, red 7", top="blue 1", rules={"max_turns": 2}).play("draw", "ask")
    assert game.result is None
    assert (game.play("red").result, game.turns) == (("unfinished", None), 2)


def test_a_result_on_the_last_allowed_turn_counts():
    rules = ONES | {"max_turns": 1}
    assert Deka(NINE, REDS, top="blue 1", rules=rules).play("draw").result == ("target", 1)
    assert Deka("blue 1", REDS, top="blue 1", rules=rules).play("blue 1").result == ("emptied", 2)
    assert Deka("die, blue 1", "blue 1", top="ask", rules=rules).play("die").result == ("draw", None)


def test_the_longest_allowed_game_runs_its_full_length():
    setup = Setup(GAME, tiny() | {"max_turns": 30000})
    game = Deka.dealt(setup, Seating(setup, [Agent("random")] * 2))  # no card ever fits
    game.batch.play_on()
    assert (game.result, game.turns) == (("unfinished", None), 30000)


def test_the_random_strategy_is_uniform_at_each_decision_and_identical_cards_are_one_choice():
    setup = Setup(GAME, {"must_play": False})
    seating = Seating(setup, [Agent("random")] * 2)
    start = Deka(["ask"] + ["blue 1"] * 6, REDS, top="blue 1", rules=setup, seating=seating)
    cards = Counter(game.decide() for game in start.copies(450))
    assert all(105 < cards[choice] < 195 for choice in ("ask", "blue 1", "draw"))
    colours = Counter(game.decide() for game in start.play("ask").copies(420))
    assert all(30 < colours[colour] < 90 for colour in COLOURS)
