"""Pairs of cards: the size of a planted one, and none where cards only add up."""

import pytest

from experiments.statistics.combos import combo_row
from simulator.drivers.pairs import PairTrials
from tests.markets.support import EQUAL, STALL, greedy, prober
from tests.support import row, run, told, write

HANDS = """
from pakli.script import Card, Player, Rule, Script, Zone

class Seat(Player):
    hand = Zone(seen_by="owner")
    luck = 0

class Hands(Script):
    best_score = "highest"
    bonus = Rule(6, "for the lock with the key", low=0, high=9)
    cards = [Card("lock"), Card("key"), Card("gem", 3), *(Card(f"stone {n}", 4) for n in range(5))]
    deck = Zone(seen_by="nobody")

    def play(self):
        for player in self.seats:
            self.deck.deal(4, player.hand)
        for player in self.seats:
            player.begin_turn()
            player.luck = self.roll()

    def score(self, player):
        has_both = sum(card.name in ("lock", "key") for card in player.hand) == 2
        return self.bonus * has_both + 3 * sum(card.name == "gem" for card in player.hand) + player.luck
"""


def test_a_pair_that_is_taken_is_worth_its_bonus_and_a_pair_without_one_nothing():
    game = write("scored.py", STALL.read_text().replace("    visits =", "    best_score = 'highest'\n    visits ="))
    rules = EQUAL | {"bonus": 5, "card.*.copies": 1, "visits": 4, "shown": 4}
    cell = prober(game, 20_000, rules=rules)
    tried, usual = cell(PairTrials(2, ((1, 6), (2, 3)))), cell(None)
    pair, other = (combo_row(tried, number, 2, usual) for number in range(2))
    assert pair["low"] < 5 < pair["high"] < 5.3 and pair["verdict"] == "combo"
    assert other["value"] == pytest.approx(0, abs=0.15) and other["verdict"] == "none"


def test_a_pair_that_is_dealt_is_found_and_is_the_only_one():
    result = run(write("hands.py", HANDS), studies=["combos"], games=20_000)
    combo = row(result.combos, verdict="combo")
    assert (combo.card, combo.other, combo.how) == ("lock", "key", "dealt") and combo.low < 6 < combo.high < 6.5
    assert len(result.combos) == 6 and "Lock with key is a combo" in told(result)


@pytest.mark.parametrize("points", [(3, 3), (11, 11), (-6, -6)])
def test_cards_that_only_add_up_are_seldom_a_combo_be_they_equal_strong_or_weak(points):
    rules = EQUAL | {"card.w0.points": points[0], "card.w1.points": points[1]}
    cell, probe = prober(STALL, 4000, "random", rules=rules), PairTrials(2, ((0, 1),))
    verdicts = [combo_row(own := cell(probe, seed), 0, 1, own)["verdict"] for seed in range(20)]
    assert verdicts.count("combo") <= 2


def test_a_kernel_game_has_its_dealt_pairs_tried():
    result = run("deka", lineups=["random"], studies=["combos"], games=20_000)
    assert len(result.combos) == 6 and (result.combos.trials > 300).all() and (result.combos.value != 0).all()


def test_a_pair_that_the_players_never_take_is_found_all_the_same():
    rules = {"bonus": 25, "card.w1.points": -5, "card.w6.points": -5}
    combo = row(run(str(STALL), rules=rules, lineups=[greedy()], studies=["combos"]).combos, verdict="combo")
    assert (combo.card, combo.other, combo.deal) == ("w1", "w6", -1)
