"""A script gets every command and study."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import pakli
from experiments.commands.checking import talker
from simulator.contract.cards import NO_CARD
from simulator.drivers.invariants import check_invariants
from tests.script.support import BUNDLED, setup_of, text_of
from tests.support import EXAMPLES, cell, cli, line_of, row, run, table_bytes, write

AUCTION = (EXAMPLES / "auction.py").read_text("utf-8")
DEAL = "self.deck.deal(1, self.prize)"
PLUG_IN = """\
from pakli.kit import batch_strategy

@batch_strategy
def lowest(view, legal, luck):
    return legal.argmax(1)
"""
QUICK = {"learned": {"effort": 0.02, "trainings": 3}, "search": {"rollouts": 100}}


@pytest.fixture
def auction():
    return write("auction.py", AUCTION)


def test_new_writes_a_family_game_or_an_empty_one_that_passes_its_check():
    assert pakli.new("Kutyavilág", script=True).read_bytes() == (BUNDLED / "kutyavilag.py").read_bytes()
    assert cli("new", "night market", "--script").stdout.startswith("Wrote night_market.py.")
    assert pakli.check("night_market.py").startswith("Night Market passed:")
    with pytest.raises(pakli.PakliError, match="already exists"):
        pakli.new("night market", script=True)


def test_debug_prints_and_plays_the_very_same_games(capsys):
    write("auction.py", AUCTION.replace(DEAL, f"{DEAL}\n            print('prize:', self.prize.top)"))
    options = {"games": 60, "lineups": ["search,random"]}
    compiled = run("auction.py", **options)
    assert "prize" not in capsys.readouterr().out
    assert table_bytes(run("auction.py", debug=True, **options)) == table_bytes(compiled)
    assert capsys.readouterr().out.count("prize: ") == 5 * 60
    story = pakli.replay(compiled, 7, debug=True)
    assert f"Prize: {capsys.readouterr().out.split()[1]}." in story


def test_a_slip_gives_its_line_its_deal_and_the_flags_that_meet_it_in_python():
    slip = "self.deck.deal(1 + 20 * (len(self.prize) == 3), self.prize)"
    write("auction.py", AUCTION.replace(DEAL, slip))
    failed = cli("run", "auction.py")
    assert failed.returncode == 2 and "Traceback" not in failed.stderr
    assert f"auction.py, line {line_of(AUCTION, DEAL)}: in the game Auction, the zone has too few" in failed.stderr
    deal = re.search(r"Deal \d+, rotation 0", failed.stderr)[0]
    again = cli("run", "auction.py", *shlex.split(failed.stderr.rpartition(" with ")[2])).stderr
    assert deal in again and f"line {line_of(AUCTION, DEAL)}, in play" in again


def test_it_gets_the_studies_a_comparison_and_a_report(auction):
    write("bold.toml", "prefer = [{ score = 'card.power * (top.prize.points - 2)' }]")
    config = {"game": auction, "games": 6000, "lineups": ["bold.toml"], "studies": ["cards", "tournament"]}
    config |= {"tournament": {"strategies": ["bold.toml", "random"], "games": 3000}}
    result = run(config | {"variants": {"short": {"hand_size": 3}, "weak": {"card.dragon.power": 0}}}, report=True)
    assert list(result.ranking.strategy) == ["bold.toml", "random"]
    assert row(result.cards, card="dragon", method="swapped", variant="baseline").verdict == "helps"
    assert row(result.metrics, variant="short", metric="turns").value == 9
    assert row(result.comparisons, variant="weak", metric="value_dragon").high < 0
    assert re.search(r"Seat \d plays \w+\.", pakli.replay(result, 0)) and len(result.games()) == 6000


def test_tuning_finds_a_length(auction):
    tune = {"search": {"hand_size": {"min": 1, "max": 6}}, "goals": {"turns": {"min": 8, "max": 10}}}
    assert (
        "hand_size = 3"
        in (run({"game": auction, "games": 2000, "tune": tune}, pakli.tune).path / "tuned.toml").read_text()
    )


def test_search_and_learned_beat_random_play(auction):
    for name, games in (("learned", 6000), ("search", 900)):
        played = cell(auction, [name, "random"], games, strategies=QUICK)
        assert played.edge(played.strategy(name)).interval()[0] > 0.02


def test_every_word_can_be_used_in_a_strategy_file():
    body = "first.point('spot', second.hand, 'no')\nfirst.choose('who', self.seats)\nself.word = self.deck[0].colour"
    setup = setup_of(text_of(body).replace("row = Zone()", ""))
    assert check_invariants(setup, 4, 1, [talker(setup.game)])["table"]["over"].all()


def test_a_plug_in_plays_the_same_in_other_processes_and_sees_only_its_own_hand(auction):
    write("mine.py", PLUG_IN)
    config = {"game": auction, "games": 3000, "lineups": ["mine.py:lowest,random"]}
    assert table_bytes(run(config, jobs=2)) == table_bytes(run(config, jobs=1))
    games = pakli.batch(auction, 50)
    games.step(games.legal.argmax(1))
    hands = games.view.table.cards.hand.cards[:, :3, :5]
    assert (games.view.table.seat == 1).all() and (hands[:, 1] != NO_CARD).all() and (hands[:, [0, 2]] == NO_CARD).all()
    assert np.all(games.view.table.cards.spent.size == 0)


def test_cards_can_come_from_a_sheet(auction):
    pakli.cards(auction, "lots.csv")
    write("sheeted.py", re.sub(r"cards = \[.*?\n    \]", 'cards = "lots.csv"', AUCTION, flags=re.S))
    assert 'Lot("spy"' not in Path("sheeted.py").read_text()
    assert sorted(pakli.cards("sheeted.py").values.tolist()) == sorted(pakli.cards(auction).values.tolist())
    assert row(run("sheeted.py", games=5000).cards, card="dragon").verdict == "helps"


DICE = """\
from pakli.script import Player, Script


class Hero(Player):
    total = 0


class Dice(Script):
    roles, sides = ["lucky", "plain"], [[0, 1]]

    def play(self):
        for hero in self.seats:
            if hero.play("go", ["roll", "rest"]) == "roll":
                hero.total = self.roll() + (hero.role == "lucky")
        if max(hero.total for hero in self.seats) == 7:
            self.finish("seven", self.seats)

    def score(self, player):
        return player.total
"""


def test_a_co_operative_game_with_roles_and_with_no_cards_or_rules():
    result = run(write("dice.py", DICE), games=40_000)
    won = row(result.metrics, metric="win_rate")
    assert won.low - 0.002 < 1 / 12 < won.high + 0.002
    assert list(pakli.rules("dice.py").rule) == ["mirror", "seat.1", "seat.2"]
    plain = DICE.replace('roles, sides = ["lucky", "plain"],', "sides =").replace('hero.role == "lucky"', "1")
    assert cli("rules", write("plain.py", plain)).stdout.strip() == "Rules: none."


PEEK = """\
from pakli.script import Card, Player, Script, Trait, Zone

PLACES = ["left", "middle", "right"]


class Thing(Card):
    points = Trait(0)


class Seeker(Player):
    won = Zone()


class Peek(Script):
    players, cards, row = 1, [Thing("gem", points=1), Thing("rock", 2)], Zone("nobody")

    def play(self):
        self.row.show(player := self.seats[0])
        self.row[PLACES.index(player.play("take", PLACES))].move(player.won)
        self.finish("taken", player if self.score(player) else None)

    def score(self, player):
        return sum(card.points for card in player.won)
"""


def test_learned_and_strategy_files_can_use_a_peek_into_a_row():
    places = {"left": "first", "middle": "second", "right": "third"}
    entry = '[[prefer]]\ndecision = "take"\nwhen = "move == \'{}\'"\nscore = "{}.row.points"\n'
    write("keen.toml", "".join(entry.format(*pair) for pair in places.items()))
    for player in ("keen.toml", "learned"):
        assert cell(write("peek.py", PEEK), player, 2000, strategies=QUICK).fair().value > 0.99
