"""What a newcomer's game can make a report say, or leave unsaid."""

import pytest

import pakli
from tests.support import row, run, told, write

POKER = """\
from pakli.script import Card, Player, Rule, Script, Trait, Zone


class Rank(Card):
    rank = Trait(0, "the higher wins")


class Gambler(Player):
    hand = Zone(seen_by="owner")
    chips = 0


class Poker(Script):
    jokers = Rule(False, "the joker is shuffled in")
    cards = [Rank(name, 2, rank=n) for n, name in enumerate(["jack", "queen", "king", "joker", "spare"])]
    box, deck = Zone(), Zone(seen_by="nobody")
    # rare

    def play(self):
        for card in self.box:
            if card.rank < 3 or (card.name == "joker" and self.jokers):
                card.move(self.deck)
        self.deck.shuffle()
        for player in self.seats:
            self.deck.deal(1, player.hand)
        for lap in range(50):
            for player in self.seats:
                player.play("act", ["check", "bet"])
            if lap == 3:
                self.showdown(self.seats[0], self.seats[1])

    def showdown(self, first, second):
        first.chips = sum(card.rank for card in first.hand) - sum(card.rank for card in second.hand)
        self.finish("showdown", first if first.chips > 0 else second if first.chips < 0 else None)

    def score(self, player):
        return player.chips
"""


def poker(rare='["spare"]', function=pakli.run, **options):
    return run(write("poker.py", POKER.replace("# rare", f"rare = {rare}")), function, games=20_000, **options)


def test_draws_are_measured_and_told():
    result = poker()
    draws = row(result.metrics, metric="draws")
    assert draws.low < 1 / 5 < draws.high  # the second card is the first one's twin
    assert "20% of games are drawn" in repr(result)
    assert [point.label for point in result._contents.opening[0].chart.points] == ["seat 1", "seat 2", "drawn"]


def test_more_draws_are_a_cost():
    result = poker(function=pakli.compare, variants=["jokers=false"], rules={"jokers": True})
    assert "more draws" in result._contents.answer.text  # one game in five, where it was one in seven
    assert "Draws" in [column.title for column in result._contents.scorecard.columns]


def test_only_a_card_that_no_rule_brings_into_play_is_named():
    result = poker(rare="[]")
    assert list(zip(result.symptoms.symptom, result.symptoms.name, strict=True)) == [("no_card", "spare")]
    assert 'WARNING: The card "spare" never came into play.' in repr(result)


def test_a_loop_with_a_cap_and_scores_that_change_only_at_the_end_are_no_findings():
    result = poker()
    assert "symptoms" not in result.tables and row(result.endings, ending="end").share == 0
    assert row(result.metrics, metric="comebacks").value == 0
    assert not [word for word in ("omeback", "from behind", "Whoever leads", "never") if word in told(result)]


def test_rare_takes_only_what_the_game_has():
    with pytest.raises(pakli.PakliError, match=r"card in rare 'spear'\. Did you mean 'spare'"):
        poker(rare='["spear"]')
