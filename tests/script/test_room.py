"""Large decks, the limits on them, and the one engine that plays every script."""

import itertools

import pytest

import pakli
from simulator.drivers.play import play
from simulator.drivers.step import Batch, play_by_steps
from simulator.engine.seating import Agent, Seating
from simulator.jit import compiling
from simulator.jit.native import NATIVE
from tests.script.fuzz import assert_same
from tests.script.generator import random_script
from tests.script.support import BUNDLED, setup_of, text_of
from tests.support import EXAMPLES, cell, plan_of, row, run, write

VAST = """\
from pakli.script import Card, Player, Rule, Script, Trait, Zone


class Relic(Card):
    worth = Trait(0, high=999)


class Collector(Player):
    hand = Zone("owner")


class Museum(Script):
    of_each = Rule(4)
    store = Zone(ordered=False)

    def cards(self):
        return [Relic(f"relic {n}", self.of_each, worth=n) for n in range(500)]

    def play(self):
        for player in [*self.seats, *reversed(self.seats)]:
            player.play("take", self.store).move(player.hand)

    def score(self, player):
        return sum(card.worth for card in player.hand)
"""
QUICK = {"learned": {"effort": 0.001, "trainings": 2}, "search": {"rollouts": 4000}}


def test_every_player_chooses_among_500_different_cards_of_2000():
    game, greedy = write("museum.py", VAST), write("greedy.toml", "[[prefer]]\nscore = 'card.worth'")
    result = run(game, games=400, lineups=[f"{greedy},random"])
    assert row(result.strategies, strategy=greedy).win_rate == 1
    low, high = cell(game, games=20_000).score(0).interval()
    assert low - 2 < 499 < high + 2
    assert "takes relic 499" in pakli.replay(result, 0)
    for name, games in (("search", 20), ("learned", 400)):
        assert cell(game, [name, "random"], games, strategies=QUICK).strategy_wins(name).value > 0.7


def test_the_luckiest_of_500_equal_cards_is_not_shown_as_surely_strong():
    equal = VAST.replace("card.worth for card in player.hand", "player.luck for _ in range(1)")
    equal = equal.replace('Zone("owner")', 'Zone("owner")\n    luck = 0').replace(
        "    def play(self):\n",
        "    def play(self):\n        for player in self.seats:\n"
        "            self.store.deal(9, player.hand)\n            player.luck = self.roll(99)\n",
    )
    result = run(write("museum.py", equal), games=3000, studies=[])
    (chart,) = (x.health.chart for x in result._contents.sections if x.health and x.health.chart.name == "cards-dealt")
    assert len(result.cards) == 500 and (result.cards.low > 0).any()
    assert all(point.low < 0 < point.high for point in chart.points) and "among 500 cards" in chart.sample


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("Rule(4)", "Rule(5)", "2,500 cards in all, and the limit is 2,048. Use fewer copies"),
        ("range(500)", "range(513)", "513 .* the limit is 512"),
    ],
)
def test_a_limit_gives_the_count_the_limit_and_a_way_out(old, new, problem):
    with pytest.raises(pakli.PakliError, match=problem):
        run(write("museum.py", VAST.replace(old, new).replace("Rule(4)", "Rule(1)")))


def test_a_small_game_has_small_records():
    small, large = (plan_of(game).baseline.game for game in (EXAMPLES / "auction.py", write("museum.py", VAST)))
    assert 4 * small.state_type.itemsize < large.state_type.itemsize


PILES = """
for turn in range(14):
    player = self.seats[turn % 2]
    cheap = [card for card in self.market if card.value <= turn % 5]
    if card := player.choose("buy", cheap, or_else="nothing"):
        player.points += sum(other.value for other in self.market if other.colour == card.colour)
        card.move(player.row)
    if turn % 4 == 0 and player.row:
        player.row.top.move(self.market)
    if turn == 9 and self.market:
        self.market.random().tapped = True
    self.total += any(card.value == 4 for card in self.market) + len([c for c in self.market if c.value == 2])
    if turn == 2:
        self.market.deal(3, self.market)
        ones, threes = [c for c in self.market if c.value == 1], [c for c in self.market if c.value == 3]
        for player in self.seats:
            player.choose("gain", ones).move(player.row)
        fours = [card for card in self.market if card.value == 4]
        first.choose("gain", fours).tapped = True
        second.choose("gain", fours).move(second.row)
        first.choose("gain", threes).move(first.row)
        for card in self.market:
            card.tapped = False
"""


def test_a_supply_is_counted_by_piles_and_plays_as_python_does():
    market = "market = Zone(ordered=False, starts_with=lambda card: card.colour != 'red')"
    setup = setup_of(text_of(PILES, market).replace('{n}", 2,', '{n}", 3,'))
    assert setup.game.script.sizes["PILED"]
    assert all(assert_same(setup, seed) > 14 for seed in range(12))


ASKS = """
for player in [*self.seats, *self.seats]:
    player.point("spot", player.left.hand).tapped = True
    player.choose("who", self.seats).points += 1
    card = player.play("card", player.hand)
    card.move(self.middle)
    player.points += self.deck[0].value * player.decide("keep", about=card)
    self.total += player.points
"""


def test_each_word_is_the_same_in_a_view_that_is_filled_in_parts():
    """Each word in turn is the first to be read, and so has to fill its own part."""
    setup = setup_of(text_of(ASKS).replace("row = Zone()", ""))
    whole = Batch(setup, 1, range(8), Seating(setup, [Agent("random")]).imaginable())
    while not whole.states["table"]["over"].any():
        parts = whole.states.copy()
        whole.observe()
        assert (parts["seats"]["card"] == whole.states["seats"]["card"]).all()
        for word, option in itertools.product(setup.game.script.words, range(-1, 3)):
            fresh, card = parts[:1].copy(), 3
            fresh["table"]["filled"]["words"] = 0
            read = [
                NATIVE(word.address)(x.ctypes.data, setup.record.ctypes.data, word.packed, card, option)
                for x in (fresh, whole.states)
            ]
            assert read[0] == read[1], word.name
        whole.play_on(1)


def test_a_strategy_file_knows_the_card_that_a_choice_is_about():
    body = "card = first.hand.random()\nself.count('wrong', first.decide('keep', about=card) != (card.value > 2))"
    write("high.toml", "[[prefer]]\ndecision = 'keep'\nwhen = \"move == 'yes'\"\nscore = 'card.value - 2.5'")
    assert cell(write("about.py", text_of(body)), "high.toml", 100)["events"][0, 0] == 0


def test_a_new_script_compiles_nothing_but_itself(monkeypatch):
    def play_all(game):
        for name in ("random", "search", "learned"):
            cell(game, [name, "random"], 6, strategies=QUICK | {"search": {"rollouts": 8}})

    play_all(EXAMPLES / "auction.py")
    monkeypatch.setattr(compiling, "_compile", lambda name, *_: pytest.fail(f"it compiled {name}"))
    monkeypatch.setattr(compiling, "recall", lambda *_: None)
    play_all(write("other.py", text_of("self.count('new', self.roll())", "toll = Rule(3)\nbank = Zone()")))


@pytest.mark.parametrize("game", [BUNDLED / "kutyavilag.py", BUNDLED / "deka.py", EXAMPLES / "goofspiel.py", 4, 5])
def test_a_script_answers_for_random_players_just_as_the_engine_would(game):
    """Only whole games leave it to the script. By steps the engine makes every move."""
    setup = setup_of(random_script(game, 2)) if isinstance(game, int) else plan_of(game).baseline
    for usage in (False, True):
        seating = Seating(setup, [Agent("random")], usage=usage)
        assert play(setup, seating, 3, range(300)) == play_by_steps(setup, seating, 3, range(300))
