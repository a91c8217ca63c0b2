"""Several cards at once, choices in secret, lasting marks, and games without any choice."""

import random
from collections import Counter

import pytest

import pakli
from simulator.script.trials.leaks import look_for_leaks
from simulator.script.trials.playouts import Playout, compare_with_python
from tests.script.support import setup_of
from tests.support import cell, row, run, write
from tests.table.support import Person

HEAD = """\
from pakli.script import Card, Lasting, Player, Script, Trait, Zone

class Gem(Card):
    worth = Trait(0, "its worth", low=-2)
    polish, twin = Lasting(0), Lasting(None)

class Miner(Player):
    hand, bag = Zone("owner"), Zone("nobody")
    points, guess, fist = 0, None, None

class Mine(Script):
    cards = [Gem("opal", 3, worth=1), Gem("ruby", 1, worth=5), Gem("slag", 2, worth=-2)]
    deck, heap = Zone("nobody"), Zone()

    def score(self, player):
        return player.points

    def play(self):
        first, second = self.seats[0], self.seats[1]
"""
QUICK = {"learned": {"effort": 0.02, "trainings": 2}, "search": {"rollouts": 200}}


def script(*lines):
    return HEAD + "".join(f"        {line}\n" for line in lines)


def sound(text, name):
    """It plays the same in Python, and keeps its secrets."""
    compare_with_python(setup := setup_of(text, name), 20, 1)
    look_for_leaks(setup, 40, 1)
    return name


def scores(game, lineup, games=2000):
    return cell(game, {"seats": lineup, "rotate": False}, games, strategies=QUICK)


def picking(how):
    return script(
        "self.deck.deal(6, first.hand)",
        "first.begin_turn()",
        f'picked = first.choose_several("keep", first.hand, {how})',
        "for gem in picked:",
        "    first.points += gem.worth",
        "    gem.move(self.heap)",
        'self.count("kept", len(self.heap))',
        "second.points = 7",
    )


def test_exactly_so_many_different_cards_are_picked():
    game = sound(picking("exactly=2"), "exactly.py")
    played = scores(game, ["random"], 20_000)
    assert played["events"][0, 0] == 2 * 20_000
    exact = ((1 + 4 / 3) + (5 - 1 / 2) + (-2 + 4 / 3)) / 3  # copies are one option
    assert played.score(0).value == pytest.approx(exact, abs=0.1)
    assert scores(sound(picking("exactly=9"), "all.py"), ["random"], 50)["choices"][0] == 0


def test_up_to_so_many_may_be_fewer():
    played = scores(sound(picking("up_to=5"), "up_to.py"), ["learned"], 300)
    assert played.seat_wins(0).value > 0.9 and played["events"][0, 0] / 300 == pytest.approx(4, abs=0.2)


FIST = ('first.choose_secretly("fist", range(1, 5))', 'second.guess = second.play("guess", range(1, 5))')
GUESSED = 'second.points = 2 * (first.reveal("fist") == second.guess) - 1'


def test_a_choice_in_secret_reaches_no_rival_but_stays_known_to_its_player():
    game = sound(script(*FIST, 'first.guess = first.choose("recall", range(1, 5))', GUESSED), "fist.py")
    peeker = write("peeker.toml", '[[prefer]]\nscore = "number == rival.fist"')
    for player in ("search", "learned", peeker):
        assert scores(game, ["random", player]).seat_wins(1).value == pytest.approx(1 / 4, abs=0.04)
    recalled = script(*FIST, 'first.points = first.choose("recall", range(1, 5)) == first.fist')
    for player in ("search", "learned"):
        assert scores(sound(recalled, "recall.py"), [player], 300).seat_wins(0).value > 0.95


def test_a_revealed_choice_is_open():
    game = sound(script(FIST[0], 'first.reveal("fist")', FIST[1], GUESSED), "open.py")
    assert scores(game, ["random", "search"], 300).seat_wins(1).value == 1


def test_a_person_is_not_told_a_rivals_secret():
    lines = Person().play(write("fist.py", script(*FIST, GUESSED)), "random,me")
    before, after = " ".join(lines).split("Your move, seat 2:")
    assert "Seat 1 chooses in secret (fist)." in before and before.count("fist: ") == before.count(
        "1's fist: a secret"
    ) + before.count("2's fist: ")
    assert any(f"eat 1's fist: {number}" in after for number in range(1, 5))


@pytest.mark.parametrize(
    ("lines", "problem"),
    [
        ((FIST[0], "first.points = first.fist", FIST[1]), "'points'.* gives away a secret"),
        ((FIST[0], "kept = first.fist", FIST[1], "first.points = kept"), "'kept' gives away a secret"),
        (
            (
                "self.deck.deal(2, first.hand)",
                'first.choose_secretly("fist", [2 + x.worth for x in first.hand])',
                FIST[1],
            ),
            "the options of a secret gives away",
        ),
    ],
)
def test_the_check_finds_a_secret_that_shows(lines, problem):
    with pytest.raises(pakli.PakliError, match=problem):
        sound(script(*lines), "leaky.py")


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ('first.choose_secretly("palm", range(2))', "Add `palm = None` to the Player class"),
        ('first.choose_secretly("fist", self.heap)', "Lay a card face down"),
        ('first.reveal("guess")', "nobody chooses it in secret"),
        ("self.deck.top.twin = self.deck.top", "the lasting mark twin cannot hold a card"),
    ],
)
def test_slips_are_refused(line, problem):
    with pytest.raises(pakli.PakliError, match=problem):
        setup_of(script(line, FIST[1]))


POLISHED = (
    'opal = next(gem for gem in self.heap if gem.name == "opal")',
    "opal.polish += 1",
    "self.heap.move_all(second.bag)",
    "second.bag.shuffle()",
)


def polished(*lines):
    return script("self.deck.move_all(self.heap)", *POLISHED, *lines)


def test_a_lasting_mark_stays_on_its_card_and_tells_it_from_its_copies():
    text = polished("second.bag.move_all(first.hand)", 'first.points = first.play("show", first.hand).polish')
    game = sound(text, "lasting.py")
    assert scores(game, ["random"], 8000).seat_wins(0).value == pytest.approx(1 / 4, abs=0.02)
    assert [scores(game, [player], 200).seat_wins(0).value for player in ("search", "learned")] == [1, 1]
    assert "opal (polish: 1)" in pakli.replay(run(game, games=5), 0)


def test_a_lasting_mark_is_hidden_with_its_cards_face():
    game = sound(polished("first.begin_turn()", 'first.points = first.point("find", second.bag).polish'), "hidden.py")
    peeker = write("peeker.toml", '[[prefer]]\ndecision = "find"\nscore = "offer.polish"')
    for player in ("search", "learned", peeker):
        assert scores(game, [player]).seat_wins(0).value == pytest.approx(1 / 6, abs=0.035)
    assert "unseen card (polish" not in "\n".join(Person().play(game))


def test_a_made_up_world_moves_a_lasting_mark_with_its_face():

    setup = setup_of(polished("second.bag.deal(1, first.hand)", 'first.play("wait", range(2))'))
    luck, places, room = random.Random(1), Counter(), setup.game.capacity.cards
    for _ in range(1500):
        playout = Playout(setup, luck.getrandbits(32))
        own = playout.own
        assert playout.step()
        had = [(own["face"][n], own["marks"][n]) for n in range(6) if own["placed"][n] & 1]
        playout.call("resample", 0)
        (marked,) = own["marks"][:room].nonzero()[0]
        assert own["face"][marked] == 0 and had == [
            (own["face"][n], own["marks"][n]) for n in range(6) if own["placed"][n] & 1
        ]
        places[own["zone"][marked], own["place"][marked]] += 1
    assert len(places) == 6 and all(abs(count - 250) < 60 for count in places.values())


RACE = (
    "while True:",
    "    for player in self.seats:",
    "        BEGIN",
    "        if self.roll() == 6:",
    '            self.finish("six", player)',
)


def test_a_game_needs_no_choice():
    result = run(write("race.py", script(*RACE).replace("BEGIN", "player.begin_turn()")), games=20_000)
    assert row(result.tables["metrics"], metric="turns").value == pytest.approx(6, abs=0.2)
    assert row(result.tables["metrics"], metric="seat_1").value == pytest.approx(6 / 11, abs=0.015)
    assert "Seat 1 begins a turn." in pakli.replay(result, 0) and "symptoms" not in result.tables


def test_a_game_needs_no_turn_either():
    result = run(write("bare.py", script(*RACE).replace("BEGIN", "pass")), games=20_000, report=True)
    assert row(result.tables["metrics"], metric="seat_1").value == pytest.approx(6 / 11, abs=0.015)
    assert any("counts no turns" in note for note in result.manifest["notes"]) and "wins" in pakli.replay(result, 0)
    assert pakli.check("bare.py").startswith("Mine passed")
