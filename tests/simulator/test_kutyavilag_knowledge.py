"""Who knows what in Kutyavilág: no secret reaches a seat's view, and a resampled world keeps what the seat knows."""

import pytest

from .positions import Kutyavilag

SHORT = {"hand_size": 2, "plays_per_round": 1}


def who_can_tell(games, turns=()):
    """The seats whose views of two games differ after any decision. "{}" in a turn is each game's own secret."""
    seats = set()

    def compare():
        first, second = games.values()
        seats.update(seat for seat in range(1, first.setup.players + 1) if first.seen_by(seat) != second.seen_by(seat))

    compare()
    for name in (name for turn in turns for name in turn.split(" > ")):
        for secret, game in games.items():
            game.choose(name.format(secret))
        compare()
    return sorted(seats)


def two_games(*hands, pile=None, secrets=("1a", "3k"), **position):
    return {
        secret: Kutyavilag(*(hand.format(secret) for hand in hands), pile=pile and pile.format(secret), **position)
        for secret in secrets
    }


def always_holds(game, knower, holder, card):
    return all(card in world.hand(holder) for world in game.worlds(knower))


def rows_imagined(game, knower, owner):
    return {tuple(world.row(owner)) for world in game.worlds(knower)}


def test_a_hand_is_known_only_to_its_owner():
    assert who_can_tell(two_games("1b, 1c", "2g, {}", "2h", secrets=("1a", "cat")), ["1b > up", "2g > up"]) == [2]


def test_which_dog_is_laid_face_down_is_a_secret_and_a_face_up_one_is_not():
    hands = ("1a, 3k, 1a, 3k", "2g, 2h", "2i")
    assert who_can_tell(two_games(*hands), ["{} > down", "2g > up", "2i > up", "1a"]) == [1]
    assert who_can_tell(two_games(*hands), ["{} > up"]) == [1, 2, 3]


def test_a_face_down_dog_does_not_give_away_its_breed_bonus_or_itself_when_leashed():
    games = two_games("1a, {}, leash, 1c", "", "")
    for secret, game in games.items():
        game.play("1a", f"{secret} > down", "leash > 1:1a#2" if secret == "1a" else "leash > 1:3k")
    assert who_can_tell(games) == [1]


@pytest.mark.parametrize(("peek", "knowers"), [(False, [1]), (True, [1, 2])])
def test_a_whistled_face_down_dog_is_seen_only_with_peek_whistled(peek, knowers):
    games = two_games("{}, 1b", "whistle", "2g", rules={"peek_whistled": peek})
    assert who_can_tell(games, ["{} > down", "whistle > 1:{}", "2g > up"]) == knowers


@pytest.mark.parametrize(("peek", "knowers"), [(False, [1]), (True, [1, 2, 3])])
def test_a_dog_whistled_twice_stays_a_secret(peek, knowers):
    games = two_games("{}", "whistle", "whistle", "2g", rules={"peek_whistled": peek})
    assert who_can_tell(games, ["{} > down", "whistle > 1:{}", "whistle > 2:{}"]) == knowers


def test_what_a_howl_draws_is_a_secret():
    games = two_games("howl", "2g, 2h", "2i", pile="{0}, {0}, {0}")
    assert who_can_tell(games, ["howl", "2g > up"]) == [1]


def test_what_is_drawn_after_a_reshuffle_is_a_secret():
    games = dict(enumerate(Kutyavilag("howl", "2g", "2h", pile="", rules={"howl_draw": 6}).copies(2)))
    assert who_can_tell(games, ["howl"]) == [1]


def test_what_a_refill_draws_is_a_secret():
    games = two_games("1b", "2g, 2g, 2g", "2h, 2h, 2h", pile="{0}, {0}", rules=SHORT | {"rewards.ball": 0})
    assert who_can_tell(games, ["1b > up", "2g > up", "2h > up", "keep", "keep", "keep"]) == [1]


def test_what_a_redraw_discards_and_draws_is_a_secret():
    games = two_games("1b, {0}, {0}", "2g, 2g, 2g", "2h, 2h, 2h", pile="{0}, cat", rules=SHORT)
    assert who_can_tell(games, ["1b > up", "2g > up", "2h > up", "redraw", "keep", "keep"]) == [1]


def test_what_is_discarded_from_a_kept_hand_is_a_secret():
    games = two_games("1b, 1a, 3k, cat", "2g, 2g, 2g", "2h, 2h, 2h", rules=SHORT)
    assert who_can_tell(games, ["1b > up", "2g > up", "2h > up", "keep", "{}", "keep", "keep"]) == [1]


def test_a_sniffed_card_is_known_only_to_the_two_involved():
    games = two_games("sniff, 1a, 1b", "{}", "2g, 2h")
    assert who_can_tell(games, ["sniff > 2", "2g > up", "1a > up"]) == [1, 2]  # in one game 1a is like the stolen card


def test_a_victim_cannot_tell_whether_the_stolen_card_was_the_one_laid_face_down():
    games = two_games("sniff, 3k", "1a", "2g, 2h")
    assert who_can_tell(games, ["sniff > 2", "2g > up", "{} > down"]) == [1]


def test_the_next_reward_is_hidden_until_it_is_turned_up():
    game = Kutyavilag("1a", "3k").play("1a", "3k")
    assert {world.keep_all().reward for world in game.worlds(1, 60)} == {1, 2, 3}


@pytest.mark.parametrize("attack", ["bark > 1:{}", "cat"])
def test_a_face_down_dog_is_shown_when_it_is_discarded_from_a_row(attack):
    games = two_games("{}", attack.split()[0], "2g")
    assert who_can_tell(games, ["{} > down", attack]) == [1, 2, 3]
    assert all(world.discards == games["3k"].discards for world in games["3k"].worlds(3))


def test_face_down_dogs_and_leashes_are_shown_when_the_round_is_scored():
    game = Kutyavilag("3k, leash", "1a").play("3k > down", "1a", "leash > 1:3k")
    assert all(world.discards == ["1a", "3k", "leash"] for world in game.worlds(2))


def test_a_resampled_world_keeps_all_that_is_public_and_the_seats_own_hand():
    game = Kutyavilag("1a, leash, 1b", "3k, 2g, cat", "2h, 2i", points=[1, 2, 3], reward="ball")
    game.play("1a", "3k > down", "2h", "leash > 1:1a")
    worlds = game.worlds(1)
    for world in worlds:
        assert world.seen_by(1) == game.seen_by(1)
        assert (world.hand(1), world.hand_sizes, world.points, world.reward) == (["1b"], [1, 2, 1], [1, 2, 3], 2)
        assert (world.row(1), world.row(3), world.rewards_left) == (["1a leashed"], ["2h"], game.rewards_left)
    assert len({tuple(world.hand(2)) for world in worlds}) > 10
    dogs = rows_imagined(game, 1, 2)
    assert len(dogs) > 5
    assert all(dog[0] in "123" and dog.endswith(" down") for (dog,) in dogs)


def test_a_resampled_world_does_not_depend_on_the_secrets():
    first, second = (game.play(f"{dog} > down") for dog, game in two_games("{0}, {0}", "2g").items())
    for one, other in zip(first.worlds(2), second.worlds(2), strict=True):
        assert (one.row(1), one.hand(1), one.pile) == (other.row(1), other.hand(1), other.pile)


def test_you_know_your_face_down_dog_wherever_it_is_whistled():
    game = Kutyavilag("3k, whistle, 1a", "whistle", "whistle").play("3k > down")
    assert rows_imagined(game, 1, 1) == {("3k down",)}
    for owner, turn in (2, "whistle > 1:3k"), (3, "whistle > 2:3k"), (1, "whistle > 3:3k"):
        game.play(turn)
        assert rows_imagined(game, 1, owner) == {("3k down",)}
        assert len(rows_imagined(game, 2, owner)) > 1


def test_with_peek_whistled_you_still_know_a_dog_that_is_whistled_on():
    game = Kutyavilag("3k", "whistle", "whistle", "1a", rules={"peek_whistled": True})
    game.play("3k > down", "whistle > 1:3k", "whistle > 2:3k")
    assert [len(rows_imagined(game, seat, 3)) == 1 for seat in (1, 2, 3, 4)] == [True, True, True, False]


def test_knowing_a_place_in_one_round_says_nothing_about_the_next():
    game = Kutyavilag("3k", "whistle").play("3k > down", "whistle > 1:3k").keep_all()
    game.deal("1a, 1b", "2g").play("1a", "2g > down")
    assert len(rows_imagined(game, 1, 2)) > 1


def test_in_a_resampled_world_an_opponent_knows_the_dog_that_they_laid():
    for world in Kutyavilag("3k", "1a").play("3k > down").worlds(2, 3):
        assert rows_imagined(world, 1, 1) == {tuple(world.row(1))}


def test_only_the_victim_remembers_that_the_thief_holds_a_sniffed_card():
    game = Kutyavilag("sniff, 1a, 1b", "3k", "2g, 2h").play("sniff > 2", "2g", "1a")
    assert always_holds(game, 2, 1, "3k")
    assert not always_holds(game, 3, 1, "3k")


def test_a_sniffed_sniff_is_remembered():
    assert always_holds(Kutyavilag("sniff", "sniff", "2g").play("sniff > 2"), 2, 1, "sniff")


def test_each_victim_remembers_their_own_card():
    game = Kutyavilag("sniff, sniff", "3k", "2g, 3l").play("sniff > 2", "2g", "sniff > 3")
    known = [always_holds(game, seat, 1, card) for seat in (2, 3) for card in ("3k", "3l")]
    assert known == [True, False, False, True]


@pytest.mark.parametrize(
    ("stolen", "turns"),
    [
        ("3k", ["2g", "3k"]),
        ("cat", ["2g", "cat"]),
        ("3k", ["2g", "1a > down"]),
        ("3k", ["sniff > 1"]),
    ],
)
def test_a_sniffed_card_is_forgotten_once_one_like_it_is_played_or_any_is_lost_unseen(stolen, turns):
    game = Kutyavilag(["sniff", stolen, "1a"], [stolen], "2g, sniff").play("sniff > 2", *turns)
    assert stolen in game.hand(1)
    assert not always_holds(game, 2, 1, stolen)


def test_a_new_sniff_does_not_bring_back_what_was_forgotten():
    game = Kutyavilag("sniff, sniff, 1a", "3k", "2g, 2g, 2g, 2g").play(
        "sniff > 2", "2g", "1a > down", "2g", "sniff > 3"
    )
    assert (always_holds(game, 2, 1, "3k"), always_holds(game, 3, 1, "2g")) == (False, True)


@pytest.mark.parametrize(
    ("hand", "turns", "remembered"),
    [("sniff", ["keep"], True), ("sniff", ["redraw"], False), ("sniff, 1a, 1b", ["keep", "1a"], False)],
)
def test_a_sniffed_card_is_remembered_into_the_next_round_unless_the_thief_discards(hand, turns, remembered):
    game = Kutyavilag(hand, "3k", rules=SHORT).play("sniff > 2", *turns)
    assert always_holds(game, 2, 1, "3k") == remembered


@pytest.mark.parametrize(("turns", "gone"), [(["redraw"], ["3k", "3l", "cat"]), (["keep", "3k"], ["3k"])])
def test_only_you_know_what_you_discarded_from_your_hand(turns, gone):
    game = Kutyavilag("1a, 3k, 3l, cat", "1b", rules=SHORT).play("1a", "1b", *turns)
    assert all(world.discards == ["1a", "1b", *gone] for world in game.worlds(1))
    guesses = [world.discards for world in game.worlds(2)]
    assert all(len(guess) == 2 + len(gone) and {"1a", "1b"} <= set(guess) for guess in guesses)
    assert not all("3k" in guess for guess in guesses)


def test_a_reshuffle_wipes_out_what_was_known_of_the_discards():
    rules = SHORT | {"breeds": [[1] * 5, [3], [2]], "howl_draw": 1}
    game = Kutyavilag("3b, 2c, howl, 1a", "1a, 1a, 1a", pile="", rules=rules).play("3b", "1a", "keep", "2c", "keep")
    game.play("howl")
    assert game.count("reshuffles") == 1
    assert all(world.discards == ["howl"] for world in game.worlds(1))
    assert any({"3b", "2c"} & set(world.hand(2)) for world in game.worlds(1, 100))
