"""What each trait does, in both games, and what the built-in players make of it."""

import pytest

from experiments.planning.inputs import Inputs
from simulator.contract.setup import Setup
from simulator.engine.seating import Seating
from simulator.files.errors import PakliError
from simulator.games import deka, kutyavilag
from strategies.catalogue import Catalogue

from .positions import Deka, Kutyavilag

REDS = "red 7, red 7"


def new(like, **traits):
    return {"card": {"new": {"like": like, **traits}}}


def blank(**traits):
    return new("ask", **{"requests": False, **traits})


def experts(game, rules):
    setup = Setup(game.GAME, rules)
    return {"rules": setup, "seating": Seating(setup, [Catalogue(game.GAME, Inputs())["expert"].player(game.GAME)] * 2)}


def test_a_colour_decides_what_a_card_fits():
    rules = {"card.plus2.colour": "red", "card.red_7.colour": "grey"}
    assert Deka("plus2, red 7", "die", top="blue 1", rules=rules).choices == ["red 7"]
    assert Deka("plus2, blue 1", "die", top="red star", rules=rules).choices == ["plus2"]


def test_any_card_with_a_number_is_shed_matched_and_can_start():
    rules = {"card.red_star.number": 1, "die_sides": 1, "match_number": True}
    game = Deka("die, green 3", "red star, blue 1, red 7", top="green 3", rules=rules).play("die")
    assert (game.hand(2), game.top) == (["red 7"], "red star")
    assert Deka("red star, red 7", REDS, top="blue 1", rules=rules).choices == ["red star"]
    assert Deka.dealt({"card.number.number": 0, "card.ask.number": 4}).top == "ask"


@pytest.mark.parametrize(("steals", "sizes"), [(2, [3, 1]), (5, [4, 0])])
def test_steals_takes_so_many_or_all_there_are(steals, sizes):
    game = Deka("new, blue 1", ["red 7"] * 3, top="blue 1", rules=blank(steals=steals)).play("new")
    assert (game.hand_sizes, game.result) == (sizes, ("emptied", 1) if steals == 5 else None)


def test_a_swap_comes_after_the_theft_and_before_the_draws():
    rules = blank(steals=1, swaps=True, draws=1)
    game = Deka("new, blue 1, blue 1", REDS, top="blue 1", pile="die", rules=rules).play("new")
    assert (game.hand(1), game.hand(2)) == (["die", "red 7"], ["blue 1", "blue 1", "red 7"])


def test_the_die_is_rolled_before_the_draws():
    rules = blank(rolls=True, draws=1) | {"die_sides": 1}
    game = Deka("new, blue 1, red 7", "blue 1, red 7", top="red 7", pile="blue 1", rules=rules).play("new")
    assert (game.hand(1), game.hand(2)) == (["blue 1", "red 7"], ["red 7"])


def test_the_opponent_draws_after_the_player_and_can_win_by_it():
    rules = blank(draws=1, opponent_draws=8)
    game = Deka("new, blue 1", REDS, top="blue 1", pile="die", rules=rules).play("new")
    assert (game.hand(1), game.hand_sizes, game.result) == (["blue 1", "die"], [2, 10], ("target", 2))


def test_a_request_binds_whoever_has_the_next_turn():
    for again, seat in ((False, 2), (True, 1)):
        game = Deka(
            "new, blue 1, red 7", "blue 1, red 7", top="blue 1", rules=new("blue 1", requests=True, again=again)
        )
        assert (game.play("new > red").seat, game.choices) == (seat, ["red 7"])


def test_another_turn_comes_only_after_the_check_for_a_result():
    game = Deka("new, blue 1", REDS, top="blue 1", rules=blank(again=True)).play("new")
    assert (game.seat, game.play("blue 1").turns, game.result) == (1, 2, ("emptied", 2))
    assert Deka("new", REDS, top="blue 1", rules=blank(again=True)).play("new").result == ("emptied", 2)


def test_a_last_card_has_no_effect_where_it_loses():
    game = Deka("new", REDS, top="blue 1", rules=blank(swaps=True, draws=2) | {"last_card": "loses"}).play("new")
    assert (game.hand_sizes, game.result) == ([0, 2], ("emptied", 2))


@pytest.mark.parametrize(
    ("traits", "theirs", "chosen"),
    [
        ({"draws": 4}, 2, "new"),
        ({"draws": 4, "opponent_draws": 3}, 7, "blue 1"),
        ({"swaps": True}, 7, "new"),
        ({"swaps": True, "draws": 1}, 1, "blue 1"),
        ({"steals": 3}, 3, "new"),
    ],
)
def test_dekas_expert_judges_a_new_card_by_its_traits(traits, theirs, chosen):
    mine = ["new", "blue 1", "blue 1", "green 3", "green 3"]
    assert Deka(mine, ["red 7"] * theirs, top="blue 1", **experts(deka, blank(**traits))).decide() == chosen


@pytest.mark.parametrize(("breed", "score"), [({}, 4 + 4 + 1 + 3), ({"breed": 11}, 4 + 4 + 3 + 3)])
def test_a_new_dog_scores_its_paws_and_is_a_breed_of_its_own_unless_told(breed, score):
    game = Kutyavilag("new, new, 3k", "", rules=new("dog3", paws=4, copies=2, **breed))
    assert game.play("new", "new", "3k").scores[0] == score


def test_dogs_of_one_named_breed_pair_up():
    rules = {"card": {"rex": {"like": "dog1", "breed": "Agár"}, "fifi": {"like": "dog2", "breed": "agar"}}}
    assert Kutyavilag("rex, fifi", "", rules=rules).play("rex", "fifi").scores[0] == 1 + 2 + 1


def test_a_card_with_paws_is_a_dog_and_one_without_is_none():
    rules = {"card.leash": {"paws": 2, "action": "none"}, "card.dog1 (breed 1)": {"paws": 0, "action": "bark"}}
    game = Kutyavilag("leash, 2g", "0a, 2h", rules=rules).play("leash")
    assert game.row(1) == ["leash"]
    assert (game.play("0a > 1:leash").row(1), game.discards) == ([], ["0a", "leash"])


def test_each_leash_lies_on_its_dog_and_is_discarded_as_itself():
    game = Kutyavilag("1a, new, 1b, leash", "", rules=new("howl", action="leash", draws=0))
    assert game.play("1a", "new > 1:1a", "1b").row(1) == ["1a leashed", "1b"]
    assert all(world.row(1) == game.row(1) for world in game.worlds(2, 3))
    assert game.play("leash > 1:1b").discards == ["1a", "1b", "leash", "new"]


def test_draws_come_after_the_action_even_without_a_target_and_before_the_discard():
    game = Kutyavilag("bark, 1a", "2g", pile="", rules={"card.bark.draws": 6})
    before = game.discards.count("bark")
    game.play("bark")
    assert (game.hand_sizes[0], game.discards) == (7, ["bark"])
    assert game.hand(1).count("bark") + game.pile.count("bark") == before


def test_a_free_card_keeps_the_go_and_counts_as_a_turn():
    game = Kutyavilag("sniff, 1a", "2g, 2g", rules={"card.sniff.free": True, "plays_per_round": 1}).play("sniff > 2")
    assert (game.seat, game.play("1a").seat, game.play("2g").rounds, game.turns) == (1, 2, 1, 3)


def test_a_free_card_that_empties_the_hand_ends_the_go():
    game = Kutyavilag("cat", "2g, 2h", rules={"card.cat.free": True}).play("cat")
    assert (game.seat, game.count("lost_turns")) == (2, 0)


def test_a_reward_is_worth_its_points():
    rules = {"rewards": {"bowl": 0, "ball": 0}, "reward_points.bone": 7}
    assert Kutyavilag.dealt(rules).reward == 7


@pytest.mark.parametrize(("rules", "chosen"), [({}, "2g"), ({"card.leash.free": True}, "leash")])
def test_kutyavilags_expert_leashes_a_dog_if_that_is_free(rules, chosen):
    game = Kutyavilag("1a, leash, 2g", "", **experts(kutyavilag, rules | {"players": 2}))
    assert game.play("1a").decide() == chosen


@pytest.mark.parametrize(
    ("game", "rules", "message"),
    [
        (deka, {"card.number.number": 0}, "no card with a number"),
        (
            deka,
            {"card.number.copies": 0, "card.star.copies": 0, "card.plus1.copies": 0},
            "deck of 8 cards is too small",
        ),
        (deka, {"card.plus3.draws": 10}, "card.plus3.draws: 10 is out of range. Use a value from 0 to 9"),
        (deka, {"card.plus3.copies": 61}, "from 0 to 60"),
        (deka, {"card.number.copies": 40}, "302 cards in all, and the limit is 256. Use fewer copies"),
        (kutyavilag, {"card.whistle.free": True}, "'whistle' cannot both whistle and be free"),
        (kutyavilag, {"card.dog1.draws": 1}, "a dog cannot have draws"),
        (kutyavilag, {"card.bark.paws": 1}, "a dog cannot have action"),
        (kutyavilag, {"card.dog1.breed": -1}, "Write a name, or a whole number"),
    ],
)
def test_an_impossible_card_is_refused(game, rules, message):
    with pytest.raises(PakliError, match=message):
        Setup(game.GAME, rules)
