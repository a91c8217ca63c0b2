"""A turn of Kutyavilág: laying a dog, and what each action does."""

from collections import Counter

import pytest

from simulator.contract.setup import Setup
from simulator.engine.seating import Agent, Seating
from simulator.games.kutyavilag import GAME

from .positions import Kutyavilag

NO_ACTIONS = dict.fromkeys(["leash", "sniff", "bark", "whistle", "howl", "cat"], 0)


@pytest.mark.parametrize("plays", [1, 4, 8])
def test_a_round_goes_round_the_table_in_seat_order(plays):
    hands = [[f"1{one}"] * 5 + [f"1{other}"] * 4 for one, other in ("ab", "cd", "ef")]
    game, order = Kutyavilag(*hands, rules={"plays_per_round": plays}), []
    while game.rounds == 0:
        order.append(game.seat)
        game.play(game.choices[0])
    assert (order, game.turns) == ([1, 2, 3] * plays, 3 * plays)


def test_a_card_must_be_played_and_identical_cards_are_one_choice():
    game = Kutyavilag("1a, 1a, 2a, 1b, bark, bark", "", rules={"breeds": [[1, 1, 2], [1]]})
    assert game.choices == ["1a", "1b", "2a", "bark"]


def test_an_empty_hand_loses_the_turn_which_is_not_counted_in_the_length():
    game = Kutyavilag("1a, 1b", "", "2g").play("1a")
    assert (game.seat, game.count("lost_turns")) == (3, 1)
    game.play("2g", "1b")
    assert (game.rounds, game.turns, game.count("lost_turns")) == (1, 3, 9)


def test_a_dog_goes_to_the_end_of_the_row_face_up_or_down():
    game = Kutyavilag("3k, 1a, 2g, 1b", "").choose("3k")
    assert (game.seat, game.choices) == (1, ["down", "up"])
    game.choose("up").play("1a > down", "2g")
    assert (game.row(1), game.hand(1), game.turns) == (["3k", "1a down", "2g"], ["1b"], 3)


@pytest.mark.parametrize("allowance", [0, 1, 2])
def test_past_the_allowance_a_dog_goes_face_up_without_asking(allowance):
    game = Kutyavilag(["1a"] * 4, "", rules={"face_down_per_round": allowance})
    game.play(*["1a > down"] * allowance).choose("1a")
    assert (game.row(1), game.decision) == (["1a down"] * allowance + ["1a"], "play")


def test_each_player_has_an_allowance_which_losing_the_dog_does_not_give_back():
    game = Kutyavilag("1a, 1b, 1c", "bark, 2g, 2h").play("1a > down", "bark > 1:1a").choose("1b").play("2g > down")
    assert (game.row(1), game.row(2)) == (["1b"], ["2g down"])


def test_the_allowance_is_new_each_round():
    game = Kutyavilag("1a", "").play("1a > down").keep_all().deal("1b, 1c", "")
    assert game.play("1b > down").row(1) == ["1b down"]


@pytest.mark.parametrize("action", ["sniff", "bark", "whistle", "leash", "cat"])
def test_an_action_without_a_target_is_wasted(action):
    game = Kutyavilag([action, "1a"], "").play(action)
    assert (game.decision, game.hand(1), game.row(1), game.discards, game.turns) == ("play", ["1a"], [], [action], 1)


@pytest.mark.parametrize(
    ("action", "targets"),
    [
        ("sniff", ["2", "4"]),
        ("bark", ["2:2g", "3:3k"]),
        ("whistle", ["2:2g", "3:3k"]),
        ("leash", ["1:1a"]),
    ],
)
def test_an_action_with_a_target_must_be_used_on_one(action, targets):
    game = Kutyavilag(["1a", action, "1b"], "2g, 2h", "3k", "cat, bark, leash")
    game.play("1a", "2g", "3k > down", "leash", action)
    assert (game.seat, game.choices) == (1, targets)


def test_each_place_on_the_table_is_one_choice():
    game = Kutyavilag("1a, 1b, bark", "2g, 2g, 2h").play("1a", "2g", "1b", "2g > down", "bark")
    assert game.choices == ["2:2g", "2:2g#2"]
    assert game.play("2:2g#2").row(2) == ["2g"]


def test_a_sniff_takes_a_uniformly_random_card_from_the_chosen_opponent():
    games = [game.play("sniff > 3") for game in Kutyavilag("sniff", "2g", "1a, 1a, 1a, cat").copies(400)]
    assert all(game.hand_sizes == [1, 1, 3] and game.discards == ["sniff"] for game in games)
    assert 65 < sum(game.hand(1) == ["cat"] for game in games) < 135


@pytest.mark.parametrize("face", ["up", "down"])
def test_a_bark_discards_a_dog(face):
    game = Kutyavilag("3k, 1a", "bark").play(f"3k > {face}", "bark > 1:3k")
    assert (game.row(1), game.row(2), game.discards) == ([], [], ["3k", "bark"])
    assert game.play("1a").scores == [1, 0]


@pytest.mark.parametrize(("action", "targets"), [("bark", ["1:1a", "2:2g"]), ("whistle", ["2:2g"])])
def test_self_bark_adds_your_own_dogs_to_a_barks_targets(action, targets):
    assert Kutyavilag(["1a", action], "2g", rules={"self_bark": True}).play("1a", "2g", action).choices == targets


def test_with_self_bark_your_own_dog_is_hit_if_it_is_the_only_one_and_unleashed():
    game = Kutyavilag("1a, bark, 1b", "", rules={"self_bark": True}).play("1a", "bark")
    assert game.choices == ["1:1a"]
    assert game.play("1:1a").row(1) == []
    game = Kutyavilag("1a, leash, bark, 1b", "", rules={"self_bark": True}).play("1a", "leash > 1:1a", "bark")
    assert (game.row(1), game.decision) == (["1a leashed"], "play")


def test_a_whistle_moves_a_dog_to_the_end_of_your_row():
    game = Kutyavilag("1a, whistle, 1b", "3k").play("1a", "3k", "whistle > 2:3k")
    assert (game.row(1), game.row(2), game.discards) == (["1a", "3k"], [], ["whistle"])
    assert game.play("1b").scores == [5, 0]


def test_a_whistled_dog_stays_face_down_and_does_not_use_the_allowance():
    game = Kutyavilag("3k", "whistle, 1a, 1b").play("3k > down", "whistle > 1:3k", "1a > down")
    assert game.row(2) == ["3k down", "1a down"]


def test_a_face_down_dog_can_be_whistled_once_the_allowance_is_used():
    game = Kutyavilag("1a, whistle, 1b", "3k").play("1a > down", "3k > down", "whistle > 2:3k")
    assert game.row(1) == ["1a down", "3k down"]


def test_a_whistled_dog_counts_as_its_new_owners_last():
    game = Kutyavilag("3k, 1b, cat, 1c", "1a, whistle").play("3k", "1a", "1b", "whistle > 1:3k", "cat")
    assert game.row(2) == ["1a"]


@pytest.mark.parametrize("count", [0, 3, 6])
def test_a_howl_draws_cards(count):
    game = Kutyavilag("howl", "1a", rules={"howl_draw": count}).play("howl")
    assert (game.hand_sizes, game.discards, game.seat) == ([count, 1], ["howl"], 2)


@pytest.mark.parametrize(("pile", "reshuffles"), [("3k, 3k", 1), ("3k, 3k, 3k", 0)])
def test_the_discards_are_reshuffled_only_when_a_card_is_needed(pile, reshuffles):
    game = Kutyavilag("howl", "1a", pile=pile).play("howl")
    assert (game.hand_sizes, game.count("reshuffles")) == ([3, 1], reshuffles)
    assert game.hand(1).count("3k") >= 2
    assert (len(game.pile), len(game.discards)) == ((83, 1) if reshuffles else (0, 84))


def test_a_howl_is_discarded_after_its_effect_so_it_cannot_draw_itself():
    rules = {"breeds": [[1], [2]], "deck": NO_ACTIONS | {"howl": 1, "bark": 1}, "hand_size": 1}
    game = Kutyavilag("1a, howl", "bark, 2b", rules=rules).play("1a", "bark > 1:1a", "howl")
    assert (game.hand(1), game.pile, game.discards) == (["1a", "bark"], [], ["howl"])


def test_with_both_piles_empty_nothing_is_drawn():
    rules = {"breeds": [[1]], "deck": NO_ACTIONS | {"howl": 1}, "hand_size": 1}
    game = Kutyavilag("howl", "1a", rules=rules).play("howl")
    assert (game.hand(1), game.discards, game.count("reshuffles")) == ([], ["howl"], 0)


def test_a_leash_stays_on_its_dog_until_the_round_ends():
    game = Kutyavilag("1a, 3k, leash, 1b", "").play("1a > down", "3k", "leash > 1:1a")
    assert (game.row(1), game.discards) == (["1a down leashed", "3k"], [])
    assert game.play("1b").discards == ["1a", "1b", "3k", "leash"]
    game.keep_all().deal("1a, 1b", "bark").play("1a", "bark > 1:1a")
    assert game.row(1) == []


def test_a_leashed_dog_is_no_target_for_another_leash():
    game = Kutyavilag("1a, 3k, leash, leash", "").play("1a", "3k", "leash > 1:3k", "leash")
    assert game.choices == ["1:1a"]


@pytest.mark.parametrize("attack", ["bark", "whistle", "cat"])
def test_a_leashed_dog_cannot_be_touched(attack):
    game = Kutyavilag("3k, leash, 1a", ["1b", attack]).play("3k", "1b", "leash > 1:3k", attack)
    assert (game.row(1), game.row(2), game.seat, game.discards) == (["3k leashed"], ["1b"], 1, [attack])


def test_a_cat_chases_away_each_opponents_last_unleashed_dog():
    game = Kutyavilag("1a, 1b, 1c, 1d", "2g, 2h, leash", "", "3k, 3l, cat")
    game.play("1a", "2g", "3k", "1b", "2h", "3l", "1c > down", "leash > 2:2h", "cat")
    assert [game.row(seat) for seat in (1, 2, 3, 4)] == [["1a", "1b"], ["2h leashed"], [], ["3k", "3l"]]
    assert game.discards == ["1c", "2g", "cat"]


@pytest.mark.parametrize("gap", range(1, 7))
def test_a_cat_takes_only_the_last_dog_however_many_were_lost_before_it(gap):
    rules = {"plays_per_round": 8, "breed_size": 6}
    game = Kutyavilag(["1a", *["1b"] * gap, "1c"], ["1d", *["bark"] * gap, "cat"], rules=rules)
    game.play("1a", "1d", *["1b", "bark > 1:1b"] * gap, "1c", "cat")
    assert game.scores == [1, 1]


def test_a_cat_reaches_the_eighth_dog_of_neighbouring_rows_at_a_full_table():
    hands = [["1a"] * 5 + ["1b"] * 2 + ["3k"], ["1c"] * 5 + ["1d"] * 2 + ["3l"], ["2g"] * 5 + ["2h"] * 2 + ["cat"]]
    game = Kutyavilag("1e", "", "", *hands, rules={"plays_per_round": 8}).play("1e")
    game.play(*(card for lap in zip(*hands, strict=True) for card in lap))
    assert game.scores == [0, 0, 0, 11, 11, 18]


def test_the_random_strategy_is_uniform_at_each_decision():
    setup = Setup(GAME, {"players": 3})
    seating = Seating(setup, [Agent("random")] * 3)
    start = Kutyavilag("1a, 1a, 1a, 1a, sniff", "2g", "2h, 2h, 2h", rules=setup, seating=seating)
    turns = Counter((game.decide(), game.decide()) for game in start.copies(400))
    assert all(65 < turns[turn] < 135 for turn in [("1a", "up"), ("1a", "down"), ("sniff", "2"), ("sniff", "3")])
