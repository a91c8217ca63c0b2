"""What each seat knows, what is made up for it, and the check that looks for leaks."""

import random
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from simulator.contract.cards import NO_CARD
from simulator.files.errors import PakliError
from simulator.script.trials.leaks import look_for_leaks
from simulator.script.trials.playouts import Playout
from tests.script.support import paused, setup_of, text_of
from tests.support import line_of


def known_in(playout, zone, seat=None):
    pile = playout.table["cards"][zone] if seat is None else playout.table["cards"][zone][seat]
    return [int(card) for card in pile["cards"][: pile["size"]] if card != NO_CARD]


# What happens before seat 1 chooses, and how many cards it then knows in seat 2's hand, in its row and in the deck.
KNOWLEDGE = {
    "pass": (0, 0, 0),
    "second.hand.show(first)": (4, 0, 0),
    "second.hand.show(second.left)": (0, 0, 0),
    "first.hand.random().move(second.hand)": (1, 0, 0),
    "second.hand.show(first); second.hand.random().move(second.row)": (3, 1, 0),
    "second.hand.show(first); second.hand.random().move(second.row, face_down=True)": (0, 0, 0),
    "second.hand.show(first); second.hand.random().move(self.deck)": (0, 0, 0),
    "second.hand.show(first); second.hand.move_all(self.deck)": (0, 0, 0),
    "second.hand.show(first); second.hand.shuffle()": (4, 0, 0),
    "first.hand.random().move(self.deck); self.deck.move_all(second.hand)": (1, 0, 0),
    "card = second.hand.random(); card.show(first); card.move(self.deck)": (0, 0, 1),
    "self.deck.top.show(first); self.deck.deal(2, second.hand)": (1, 0, 0),
    "first.hand.random().move(self.deck)": (0, 0, 1),
    "first.hand.random().move(self.deck); self.deck.shuffle()": (0, 0, 0),
    "first.hand.random().move(second.row, face_down=True)": (0, 1, 0),
    "self.deck.deal(1, second.row, face_down=True); second.row.top.show()": (0, 1, 0),
    "a, b = self.twins(second); a.show(first); b.move(second.row)": (0, 1, 0),
    "a, b = self.twins(second); a.show(first); a.move(second.row)": (0, 1, 0),
    "a, b = self.twins(second); a.show(first); b.show(first); a.move(second.row)": (1, 1, 0),
}
TWINS = """
case = Rule(0)

def twins(self, player):
    a, b = next((a, b) for a in self.deck for b in self.deck if a != b and a.alike(b))
    a.move(player.hand)
    b.move(player.hand)
    return a, b
"""


def test_a_seat_knows_just_what_it_has_seen_and_could_follow():
    setup = setup_of(text_of("".join(f"if self.case == {n}:\n    {x}\n" for n, x in enumerate(KNOWLEDGE)), TWINS))
    for n, (case, expected) in enumerate(KNOWLEDGE.items()):
        playout = Playout(setup.changed({"case": n, "players": 2 + ("left" in case)}), 1)
        assert playout.step()
        playout.call("show_view")
        found = known_in(playout, "hand", 1), known_in(playout, "row", 1), known_in(playout, "deck")
        assert tuple(map(len, found)) == expected, case
        assert len(known_in(playout, "hand", 0)) == playout.table["hand_sizes"][0]


def test_partners_and_onlookers_see_what_the_zone_says():
    text = text_of("pass", "sides = [[0, 2], [1]]")
    for seen_by, expected in (("side", [4, 0, 4]), ("others", [0, 4, 4])):
        playout = Playout(setup_of(text.replace('"owner"', f'"{seen_by}"')), 1)
        playout.step()
        playout.call("show_view")
        assert [len(known_in(playout, "hand", seat)) for seat in range(3)] == expected


def zone_of(playout, name):
    return next(place.number for place in playout.script.outline.places if place.name == name)


def resampled(playout, key):
    before = playout.states.tobytes()
    playout.states["luck"]["picks"] = random.Random(key).getrandbits(63), key * 2654435761 % 2**32
    playout.call("resample", 0)
    faces = playout.own["face"][:24].copy()
    playout.states.view(np.uint8)[:] = np.frombuffer(before, np.uint8)
    return faces


def test_a_made_up_world_keeps_what_is_known_and_owes_nothing_to_what_is_not():
    playout = paused("self.deck.top.show(first)")
    known, truth = playout.own["placed"][:24] & 1 == 1, playout.own["face"][:24].copy()
    worlds = np.array([resampled(playout, key) for key in range(1, 4000)])
    assert known.sum() == 5 and (worlds[:, known] == truth[known]).all() and (np.sort(worlds) == truth).all()
    pool = Counter(truth[~known])
    for card in np.flatnonzero(~known)[[0, 9, -1]]:
        found = Counter(worlds[:, card])
        assert stats.chisquare([found[f] for f in pool], [len(worlds) * n / 19 for n in pool.values()]).pvalue > 1e-4


def test_a_twin_that_is_played_may_be_either_copy_at_the_right_odds():
    """Seat 2 holds a known red 1 and one unknown card. It lays down a red 1, so the other is one too in 2 of 24."""
    body = """
        for player in self.seats:
            player.hand.move_all(self.deck)
        self.deck.shuffle()
        next(card for card in self.deck if card.name == "red 1").move(self.middle)
        self.middle.move_all(second.hand)
        self.deck.shuffle()
        self.deck.deal(1, second.hand)
        next(card for card in list(second.hand) if card.name == "red 1").move(self.middle)
    """
    playout = paused(body)
    (held,) = np.flatnonzero(playout.own["zone"][:24] == zone_of(playout, "hand") + 1)
    twins = sum(resampled(playout, key)[held] == 0 for key in range(1, 6001))
    assert twins / 6000 == pytest.approx(2 / 24, abs=0.025)


DECK_BUILDING = """
    for player in self.seats:
        player.hand.move_all(self.deck)
    self.deck.show()
    for player in self.seats:
        self.deck.deal(8, player.stock)
    for _ in range(150):
        for player in self.seats:
            for _ in range(3):
                if not player.stock:
                    player.used.move_all(player.stock)
                    player.stock.shuffle()
                player.stock.deal(1, player.hand)
            player.play("card", player.hand).move(player.used)
            player.hand.move_all(player.used)
"""


def test_a_player_knows_what_is_in_their_own_deck_however_long_the_game():
    zones = 'row = Zone()\n    stock, used = Zone("nobody"), Zone("owner")'
    playout = Playout(setup_of(text_of(DECK_BUILDING).replace("row = Zone()", zones)), 1)
    own, stock, orders = playout.own, zone_of(playout, "stock"), set()
    for step, _ in enumerate(playout.at_random(random.Random(1))):
        if playout.table["seat"] == 0 and step > 9:
            mine, truth = own["zone"][:24] == stock, own["face"][:24].copy()
            playout.call("show_view")
            start = playout.table["first"]["stock"][0]
            assert list(playout.table["unplaced"][start : start + mine.sum()]) == sorted(truth[mine])
            assert known_in(playout, "stock", 0) == []
            world = resampled(playout, step)
            assert sorted(world[mine]) == sorted(truth[mine])
            orders.add((world[mine] == truth[mine]).all())
    assert own["folded"] > 1000 and orders == {False, True}


def test_cards_that_do_not_go_evenly_round_the_players_go_to_any_of_them():
    text = text_of("pass").replace("row = Zone()", "row = Zone(starts_with=lambda card: card.kind == 'role')")
    roles = 'Tile("wolf", kind="role"), Tile("sheep", 3, kind="role"), Tile("dog", 4, kind="role")'
    setup = setup_of(text.replace("range(1, 5)]", f"range(1, 5)] + [{roles}]"), players=4)
    seats = np.array([Playout(setup, seed).own["zone"][24:32] for seed in range(2000)])
    seats -= seats.min()
    assert (np.sort(seats[:, :4]) == range(4)).all() and (seats[:, 4:] == range(4)).all()
    assert stats.chisquare(np.bincount(seats[:, 0])).pvalue > 1e-4


def test_a_made_up_world_respects_backs_and_what_a_zone_holds():
    text = text_of("next(c for c in self.deck if c.value == 4).move(second.row, face_down=True)")
    text = text.replace("row = Zone()", "row = Zone(holds=lambda card: card.value == 4)")
    text = text.replace("ordered=False", "starts_with=lambda card: card.colour == 'blue'")
    playout = Playout(setup := setup_of(text, players=2), 3)
    assert playout.step()
    in_row, in_bag = (playout.own["zone"][:24] == n for n in (zone_of(playout, "row") + 1, zone_of(playout, "bag")))
    worlds = np.array([resampled(playout, key) for key in range(1, 200)])
    assert {setup.cards[face].name for face in worlds[:, in_row].ravel()} == {"red 4", "green 4"}
    assert {setup.cards[face].traits["colour"] for face in worlds[:, in_bag].ravel()} == {"blue"}


def test_answers_that_are_given_at_once_are_asked_for_again_in_a_made_up_world():
    playout = paused("self.total = sum(self.all_choose('bid', lambda player: range(10)))")
    assert playout.step(9) and playout.table["seat"] == 1
    playout.call("resample", 1)
    asked = []
    for bid in (1, 2, 3):
        asked.append(int(playout.table["seat"]))
        assert playout.step(bid)
    playout.call("show_view")
    assert (asked, playout.table["values"]["total"]) == ([1, 0, 2], 6)


SECRET = "sum(card.value for card in second.hand)"
LEAKS = {
    f"self.total = {SECRET}": r"'total', which is in the open and is set in line \d+, gives away a hidden card",
    f"kept = {SECRET}\nfirst.play('go', [0, 1])\nself.announce(kept)": "'kept' gives away",
    "kept = [c for c in second.hand if c.value > 2]\nfirst.play('go', [0, 1])\nself.announce(len(kept))": "'kept'",
    "first.choose('hint', range(self.deck.top.value))": "the list of options gives away",
    "second.hand.random().marked = self.deck.top.value": "a mark on a card gives away",
    "first.hand.move_all(self.bag)\nself.total = self.bag.random().value": "when a shuffle or a blind draw falls",
    "second.hand.show()\nself.total = second.choose('fist', second.hand).value": "when seat 2 chooses another card",
    "first.hand.move_all(self.deck)\ncards = self.deck[-3:]\nself.deck.shuffle()\nfirst.point('shell', cards)": (
        "the order of the options gives away"
    ),
    "n = self.deck[0].value\nself.announce(self.deck.top.value > n)": r"a name inside announce\(\) gives away",
}


@pytest.mark.parametrize("body", LEAKS)
def test_a_planted_leak_is_caught(body):
    with pytest.raises(PakliError, match=LEAKS[body]) as caught:
        look_for_leaks(setup_of(text := text_of(body)), 60, 1)
    assert "kept" not in body or f"line {line_of(text, 'kept =')}:" in str(caught.value)


def test_what_is_announced_shown_or_ones_own_is_no_leak():
    body = f"""
        self.total = self.announce({SECRET})
        mine = sum(card.value for card in first.hand)
        first.play("go", [0, 1])
        first.hand.show()
        first.points = mine
        second.play("card", second.hand).move(self.middle, face_down=True)
    """
    assert look_for_leaks(setup_of(text_of(body)), 60, 1) > 50


def test_a_marked_card_in_a_hand_and_a_hand_that_is_shown_card_by_card_are_no_leaks():
    body = """
        second.hand.random().marked = 1
        first.point("steal", second.hand).move(self.bag)
        secret = second.choose("secret", second.hand)
        for card in second.hand:
            card.show(first)
        first.play("guess", [0, 1])
        secret.move(self.middle)
    """
    assert look_for_leaks(setup_of(text_of(body)), 60, 1) > 50


def test_a_card_that_is_put_under_a_pile_lies_there_and_is_remembered():
    playout = paused("self.total = (card := first.hand.random()).value\ncard.move(self.deck, bottom=True)")
    bottom, *others = playout.table["cards"]["deck"]["cards"][:13]
    assert playout.setup.cards[bottom].traits["value"] == playout.table["values"]["total"] and set(others) == {NO_CARD}
