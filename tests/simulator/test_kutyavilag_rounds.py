"""Kutyavilág from round to round: scoring, ties, the end of the game, and getting ready for the next round."""

import pytest

from .positions import Kutyavilag

NO_ACTIONS = dict.fromkeys(["leash", "sniff", "bark", "whistle", "howl", "cat"], 0)
BOWLS = {"rewards.ball": 0, "rewards.bone": 0}
ONE_BOWL = BOWLS | {"rewards.bowl": 1}


def lay_all(game):
    """Everyone lays their dogs face up until the round is over."""
    rounds = game.rounds
    while game.rounds == rounds:
        game.play(game.choices[0])
    return game


def played(*hands, **position):
    return lay_all(Kutyavilag(*hands, **position))


def next_round(game, *hands):
    return lay_all(game.keep_all().deal(*hands))


def tied_at_the_target(*seats, **rules):
    """Four players, of whom these have just shared a round that took them all to the target."""
    hands = ["3k" if seat in seats else f"{'1a' if seat == 1 else '1b'}" for seat in (1, 2, 3, 4)]
    return played(*hands, points=[9 * (seat in seats) for seat in (1, 2, 3, 4)], rules={"ties": "share", **rules})


@pytest.mark.parametrize(
    ("pack", "score"),
    [
        ("1a, 1b, 2g, 3k", 7),
        ("1a, 1a, 3k", 6),
        ("1a, 1a, 2g, 2g", 8),
        ("2g, 2g, 2g", 9),
        ("2g, 2g, 2g, 2g", 11),
    ],
)
def test_a_pack_scores_its_paws_and_a_bonus_for_each_breed(pack, score):
    assert played(pack, "").scores == [score, 0]


@pytest.mark.parametrize(("pair", "triple"), [(0, 20), (20, 0), (5, 7)])
def test_a_pair_and_a_triple_each_get_only_their_own_bonus(pair, triple):
    game = played(["1a"] * 2, ["1b"] * 3, ["1c"] * 4, rules={"pair_bonus": pair, "triple_bonus": triple})
    assert game.scores == [2 + pair, 3 + triple, 4 + triple]


def test_the_highest_possible_pack_is_scored_in_full():
    rules = {"breeds": [[3, 3]] * 4, "pair_bonus": 20, "plays_per_round": 8}
    game = played(["3a", "3b", "3c", "3d"] * 2, "", rules=rules)
    assert (game.scores, game.points) == ([104, 0], [1, 0])


def test_a_breed_counts_across_paw_values_but_not_across_rows():
    assert played("1a, 3a", "2a, 2b", rules={"breeds": [[1, 2, 3], [2]]}).scores == [5, 4]


def test_face_down_and_leashed_dogs_score_with_their_breed():
    game = Kutyavilag("2g, 2g, 2g, leash", "").play("2g", "2g > down", "2g", "leash > 1:2g")
    assert game.scores == [9, 0]


@pytest.mark.parametrize("face", ["up", "down"])
def test_a_whistled_dog_takes_its_share_of_the_bonus_along(face):
    game = Kutyavilag("2g, 2g, 2g", "2g, 1a, whistle").play(f"2g > {face}", "2g", "2g", "1a", "2g", "whistle > 1:2g")
    assert game.scores == [5, 6]


@pytest.mark.parametrize(("reward", "points"), [("bowl", 1), ("ball", 2), ("bone", 3)])
def test_the_best_pack_takes_the_reward(reward, points):
    assert played("1a", "3k", "2g", reward=reward).points == [0, points, 0]


@pytest.mark.parametrize(
    ("ties", "hands", "points"),
    [
        ("drop_out", ["3k", "3l", "1a", "2g"], [0, 0, 0, 2]),
        ("drop_out", ["3k", "3l", "2g", "2h", "1a", ""], [0, 0, 0, 0, 2, 0]),
        ("drop_out", ["3k", "3k", "3l", ""], [0, 0, 0, 2]),
        ("drop_out", ["3k", "3l", "1a", "1b"], [0, 0, 0, 0]),
        ("drop_out", ["3k", "3l"], [0, 0]),
        ("nobody", ["3k", "3l", "2g"], [0, 0, 0]),
        ("nobody", ["1a", "1b", "2g"], [0, 0, 2]),
        ("share", ["3k", "2g", "3l"], [2, 0, 2]),
        ("share", ["1a", "1b", "2g"], [0, 0, 2]),
        ("share", ["cat", ""], [2, 2]),
    ],
)
def test_ties_decides_who_wins_a_round(ties, hands, points):
    assert played(*hands, reward="ball", rules={"ties": ties}).points == points


@pytest.mark.parametrize(("unclaimed", "points"), [("discard", 1), ("carry", 3)])
def test_an_unclaimed_reward_is_lost_or_added_to_the_next(unclaimed, points):
    game = played("1a", "1b", rules=BOWLS | {"unclaimed_reward": unclaimed})
    next_round(game, "1a", "1b")
    assert next_round(game, "1a", "3k").points == [0, points]
    assert game.keep_all().reward == 1


def test_each_reward_is_turned_up_once_and_the_last_is_played_for():
    game = played("3k", "", rules={"rewards": {"bowl": 2, "ball": 1, "bone": 1}})
    for _ in range(3):
        assert game.result is None
        next_round(game, "3k", "")
    assert (game.result, game.points, game.rounds) == (("rewards_out", 1), [7, 0], 4)


@pytest.mark.parametrize(("points", "result"), [(6, None), (7, ("target", 2)), (9, ("target", 2))])
def test_the_target_or_more_ends_the_game(points, result):
    assert played("1a", "3k", points=[9, points], reward="bone").result == result


def test_a_head_start_counts_towards_the_target():
    assert played("3k", "1a", rules={"target": 3, "head_start": 2}).result == ("target", 1)


def test_reaching_the_target_on_the_last_reward_is_a_win_by_target():
    assert played("3k", "1a", points=[9, 0], rules=ONE_BOWL).result == ("target", 1)


def test_when_the_rewards_run_out_the_most_points_win():
    assert played("3k", "1a", points=[0, 2], rules=ONE_BOWL).result == ("rewards_out", 2)
    assert played("1a", "1b", points=[0, 2], rules=ONE_BOWL).result == ("rewards_out", 2)


def test_of_two_who_pass_the_target_together_the_one_with_more_wins():
    assert played("3k", "3l", points=[8, 9], reward="bone", rules={"ties": "share"}).result == ("target", 2)


def test_those_who_share_the_most_points_play_a_deciding_round_for_no_reward():
    game = played("1a", "3k", "2g", points=[0, 1, 2], rules=ONE_BOWL).keep_all()
    assert (game.result, game.deciders, game.reward) == (None, [2, 3], 0)
    next_round(game, "3l", "1a", "2g")
    assert (game.result, game.points, game.rounds, game.turns) == (("decider", 3), [0, 2, 2], 2, 5)


def test_a_deciding_round_leaves_the_remaining_rewards_alone():
    game = tied_at_the_target(2, 4)
    left = game.rewards_left
    next_round(game, "", "2g", "", "1c")
    assert (game.result, game.points, game.rewards_left) == (("decider", 2), [0, 10, 0, 10], left)


def test_a_carried_reward_is_not_at_stake_in_a_deciding_round():
    game = next_round(played("1a", "1b", rules=ONE_BOWL | {"unclaimed_reward": "carry"}), "3k", "1a")
    assert (game.result, game.points) == (("decider", 1), [0, 0])


@pytest.mark.parametrize("ties", ["nobody", "share"])
def test_a_deciding_round_without_a_sole_winner_is_repeated_by_the_same_players(ties):
    game = played("3k", "", "", "", points=[0, 1, 1, 0], rules=ONE_BOWL | {"ties": ties})
    next_round(game, "2g", "2h", "1a", "")
    assert (game.result, game.deciders) == (None, [1, 2, 3])
    assert next_round(game, "1a", "1b", "2g", "").result == ("decider", 3)


def test_in_a_deciding_round_tied_packs_drop_out_and_only_its_players_can_win():
    game = played("3k", "", "", "", points=[0, 1, 1, 0], rules=ONE_BOWL)
    assert next_round(game, "2g", "2h", "2i", "").result is None
    assert next_round(game, "2g", "2h", "", "").result == ("decider", 3)


def test_the_others_keep_their_hands_and_are_neither_players_nor_targets():
    rules = ONE_BOWL | {"plays_per_round": 1, "hand_size": 2}
    game = Kutyavilag("1a, 2g, 2g, 2g", "3k", "1b, 2h", "1c", points=[0, 0, 0, 1], rules=rules)
    game.play("1a", "3k", "1b", "1c")
    assert [game.seat, game.play("keep").seat, game.play("keep").seat] == [2, 4, 2]
    assert (game.decision, game.hand(1), game.hand(3), game.hand_sizes) == ("play", ["2g"] * 3, ["2h"], [3, 2, 1, 2])
    game.deal("2g", "sniff", "2h", "1d, 1d").play("sniff")
    assert game.choices == ["4"]
    assert game.play("4", "1d").result == ("decider", 4)


def test_a_game_is_unfinished_after_its_last_allowed_round():
    game = played("3k", "1a", rules={"max_rounds": 2})
    assert game.result is None
    assert (next_round(game, "3k", "1a").result, game.rounds) == (("unfinished", None), 2)


def test_a_result_in_the_last_allowed_round_counts_and_deciding_rounds_are_rounds():
    assert played("3k", "1a", rules={"max_rounds": 1, "target": 1}).result == ("target", 1)
    assert played("3k", "1a", rules=ONE_BOWL | {"max_rounds": 1}).result == ("rewards_out", 1)
    assert tied_at_the_target(1, 2, max_rounds=1).result == ("unfinished", None)
    assert next_round(tied_at_the_target(1, 2, max_rounds=2), "1c", "2g", "", "").result == ("decider", 2)


@pytest.mark.parametrize(("starter", "seats"), [("fixed", [1, 1, 1]), ("rotate", [2, 3, 1]), ("winner", [3, 3, 2])])
def test_starter_decides_who_begins_a_later_round(starter, seats):
    game = played("1a", "1b", "3k", rules=BOWLS | {"starter": starter})
    found = [game.keep_all().seat]
    found.append(next_round(game, "1c", "1d", "1e").keep_all().seat)  # nobody wins this one
    found.append(next_round(game, "1a", "3k", "1b").keep_all().seat)
    assert found == seats


def test_a_shared_round_has_no_sole_winner_to_start_the_next():
    assert played("1a", "3k", "3l", rules={"starter": "winner", "ties": "share"}).seat == 1


def test_a_later_round_goes_round_the_table_from_its_starter():
    game = played("1a", "1b", "3k", rules={"starter": "rotate", "plays_per_round": 2})
    game.keep_all().deal("1c, 1c, 1c", "1d, 1d, 1d", "1e, 1e, 1e").play("1d", "1e", "1c", "1d", "1e")
    assert (game.rounds, game.play("1c").rounds) == (1, 2)


@pytest.mark.parametrize(("starter", "seats"), [("fixed", [3, 3, 3]), ("rotate", [3, 4, 3]), ("winner", [3, 3, 3])])
def test_a_starter_who_is_not_playing_gives_way_and_rotation_counts_from_who_really_started(starter, seats):
    game = tied_at_the_target(3, 4, starter=starter)
    assert [game.seat] + [next_round(game, "", "", "1c", "1d").seat for _ in range(2)] == seats


def test_rotation_wraps_round_a_full_table():
    game = played("3k", "", "", "", "", "", rules=BOWLS | {"starter": "rotate"})
    assert [game.seat] + [next_round(game, *(f"1{breed}" for breed in "abcdef")).seat for _ in range(5)] == [
        2,
        3,
        4,
        5,
        6,
        1,
    ]


def test_rows_are_discarded_and_hands_refilled_before_anyone_decides():
    game = Kutyavilag("1a, 3k", "2g", rules={"plays_per_round": 1}).play("1a > down", "2g")
    assert (game.row(1), game.row(2), game.discards) == ([], [], ["1a", "2g"])
    assert (game.hand_sizes, game.seat, game.choices) == ([6, 6], 1, ["keep", "redraw"])
    assert "3k" in game.hand(1)


def test_hands_are_refilled_from_the_starter_on():
    game = played("1a", "1b", "1c", pile=["3k"] * 5, rules={"starter": "rotate", "hand_size": 5})
    assert game.hand(2) == ["3k"] * 5


def test_the_discarded_rows_are_reshuffled_for_the_refill():
    rules = {"breeds": [[1], [2]], "deck": NO_ACTIONS, "hand_size": 1}
    game = played("1a", "2b", rules=rules)
    assert (sorted(game.hand(1) + game.hand(2)), game.count("reshuffles")) == (["1a", "2b"], 1)


def test_a_refill_comes_up_short_when_another_hand_holds_the_cards():
    rules = {"breeds": [[1] * 4], "deck": NO_ACTIONS, "hand_size": 2, "plays_per_round": 1}
    game = played(["1a"] * 4, "", rules=rules)
    assert game.hand_sizes == [3, 1]
    assert (game.play("keep", "1a", "keep").hand_sizes, game.decision) == ([2, 1], "play")


def test_players_keep_or_redraw_from_the_starter_on_before_the_reward_is_turned_up():
    game = played("1a", "1b", "3k", rules={"starter": "rotate"})
    for seat in 2, 3, 1:
        assert (game.seat, game.decision, sum(game.rewards_left.values())) == (seat, "redraw", 14)
        game.play("keep")
    assert (game.seat, game.decision, sum(game.rewards_left.values()), game.turns) == (2, "play", 13, 3)


@pytest.mark.parametrize("held", [2, 4])
def test_a_redraw_discards_the_whole_hand_and_draws_hand_size_cards(held):
    rules = {"hand_size": 2, "plays_per_round": 1}
    game = played(["1a"] * (held + 1), "2g, 2g, 2g", pile="3k, 3l", rules=rules)
    before = len(game.discards)
    game.play("redraw")
    assert (game.hand(1), len(game.discards) - before, game.seat, game.count("redraws")) == (["3k", "3l"], held, 2, 1)


def test_a_redraw_discards_first_so_the_same_cards_can_come_back():
    game = played("1a", "2b", rules={"breeds": [[1], [2]], "deck": NO_ACTIONS, "hand_size": 1})
    hand = game.hand(1)
    assert (game.play("redraw").hand(1), game.count("reshuffles")) == (hand, 2)


def test_a_kept_hand_is_cut_down_one_chosen_card_at_a_time_before_the_next_player_decides():
    game = Kutyavilag("1a, 2g, 2g, 3k, cat", "1b", rules={"hand_size": 2, "plays_per_round": 1}).play(
        "1a", "1b", "keep"
    )
    assert (game.seat, game.decision, game.choices) == (1, "discard", ["2g", "3k", "cat"])
    assert game.play("2g").choices == ["2g", "3k", "cat"]
    game.play("cat")
    assert (game.hand(1), game.discards) == (["2g", "3k"], ["1a", "1b", "2g", "cat"])
    assert (game.seat, game.decision, game.turns) == (2, "redraw", 2)


def test_without_redraw_hands_are_still_refilled_and_cut_down():
    rules = {"hand_size": 2, "plays_per_round": 1, "redraw": False}
    game = Kutyavilag("1a", "1b, 2g, 3k, cat", rules=rules).play("1a", "1b")
    assert (game.seat, game.decision) == (2, "discard")
    assert (game.play("cat").hand_sizes, game.seat, game.decision) == ([2, 2], 1, "play")
