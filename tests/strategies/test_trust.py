"""What a learner sees, how it adapts, how it is tested, and that it plays where nobody is named."""

from pathlib import Path

import pytest

import pakli
from experiments.planning.request import default_lineups
from experiments.running import training
from strategies.learned.training import league
from strategies.learned.training.trainer import Trainer
from tests.support import WAGERS, cell, plan_of, players_in, row, run, table_bytes, told, write

QUIZ = Path(__file__).with_name("quiz.py")
QUICK, FULL = {"learned": {"effort": 0.02, "trainings": 2}}, {"learned": {"effort": 0.25, "trainings": 2}}

ROCKETS = """
from pakli.script import Card, Player, Rule, Script, Zone

class Flier(Player):
    hand = Zone(seen_by="owner")
    height = 0

class Rockets(Script):
    wind = Rule(False, "a die says which way to aim")
    lock = Rule(False, "whoever dials the number wins")
    bolt = Rule(False, "three points keep a dialler out")
    cards = [Card("rocket", 5), Card("kite", 15)]
    deck = Zone(seen_by="nobody")
    ground = Zone()

    def play(self):
        for player in self.seats:
            self.deck.deal(3, player.hand)
        for _ in range(3):
            for player in self.seats:
                card, gust = player.play("launch", player.hand), self.roll(4)
                card.move(self.ground)
                if card.name == "kite":
                    player.height += self.roll()
                else:
                    is_true = player.choose("aim", range(1, 5)) == (gust if self.wind else 1)
                    self.count("rockets")
                    self.count("true", is_true)
                    player.height += 10 if is_true else -6
        for player in self.seats if self.lock else self.seats[:0]:
            is_bolted = self.bolt and player.left.decide("bolt")
            player.left.height -= 3 * is_bolted
            if sum(player.choose("dial", range(100)) == 73 for _ in range(6)) == 6 and not is_bolted:
                self.finish("dialled", player)

    def score(self, player):
        return player.height
"""
BURGLAR = "[[prefer]]\ndecision = 'dial'\nwhen = 'number == 73'\nscore = 1"

TOOLS = """
from pakli.script import Card, Player, Script, Zone

class Builder(Player):
    hand = Zone(starts_with=lambda card: True)
    points = 0

class Tools(Script):
    players, best_score = 1, "highest"
    cards = [Card("drill"), Card("hammer"), Card("spoon")]

    def play(self):
        me = self.seats[0]
        tool = me.play("tool", me.hand)
        if tool.name == "drill":
            me.points = 100
        elif tool.name == "hammer":
            me.points = 90 * (me.choose("nail", range(8)) == self.pick([5]))
        me.points += self.roll(40)

    def score(self, player):
        return player.points
"""


@pytest.fixture
def real_default(monkeypatch):
    monkeypatch.setattr("experiments.planning.request.default_lineups", default_lineups)


@pytest.fixture
def adapting(monkeypatch):
    """Even in a game so small that it would be learnt from nothing. Such players are kept out of the cache."""
    monkeypatch.setattr(league, "SMALL_GAME", 0)
    monkeypatch.setattr(training, "remember", lambda *_: None)
    monkeypatch.setattr(training, "recall", lambda *_: None)


def rockets(**config):
    return {"game": write("rockets.py", ROCKETS), "games": 4000, "strategies": QUICK, **config}


def test_it_sees_all_that_is_in_the_open_and_nothing_else():
    played = cell(QUIZ, "learned", 6000, strategies={"learned": {"effort": 0.06, "trainings": 2}})
    right = dict(zip(plan_of(QUIZ).game.events, played["events"][0] / played.games, strict=True))
    seen = ("die", "die_passed_on", "mark", "own_bag", "last_answer", "dice", "named_card")
    assert min(right[name] for name in seen) > 0.95, right
    assert max(right[name] for name in ("shuffled", "other_hand")) < 0.57, right  # counting the chips gives 52%
    assert max(right[name] for name in ("hidden_choice", "at_once")) < 0.8, right  # to see them would give 100%


def test_with_no_line_up_a_card_that_takes_skill_gets_its_true_worth(real_default):
    result = run(rockets(strategies={"learned": {"effort": 0.1}}))
    values = result.cards.query("card == 'rocket' and method == 'dealt'").set_index("lineup")
    assert values.low["learned"] > 0.15 and values.high["random"] < -0.1
    assert "by learned bots" in repr(result) and not result.player_tests.beaten.any()


def test_debugging_and_an_older_folder_train_nothing(real_default, monkeypatch):
    monkeypatch.setattr(Trainer, "train", lambda *_: pytest.fail("it trained"))
    debugged = run(rockets(games=20), debug=True)
    assert not debugged.manifest["config"]["lineups"]
    assert set(debugged.seats.lineup) == set(run(debugged.path).seats.lineup) == {"random"}


def test_a_variant_that_needs_what_the_baseline_ignored_is_played_as_well(adapting):
    result = run(rockets(lineups=["learned"], variants={"windy": {"wind": True}}, strategies=FULL))
    shots = result.metrics.set_index(["variant", "metric"]).value
    assert all(shots[name, "true"] > 0.95 * shots[name, "rockets"] for name in ("baseline", "windy"))


def test_a_habit_that_a_variant_makes_useless_is_given_up(adapting):
    config = {"game": WAGERS, "games": 20_000, "strategies": FULL, "variants": {"no keys": {"keys_win": False}}}
    write("greedy.toml", "[[prefer]]\nscore = 'card.worth'")
    wins = row(run(config, lineups=["learned,greedy.toml"]).strategies, variant="no keys", strategy="learned")
    assert wins.win_rate == pytest.approx(wins.fair, abs=0.02)  # there greed is the best play


def test_the_tables_are_the_same_whatever_the_cache_holds(monkeypatch):
    monkeypatch.setattr(league, "SMALL_GAME", 0)
    config = rockets(lineups=["learned"], variants={"windy": {"wind": True}}, seed=4)
    run(config | {"rules": {"wind": True}, "variants": {}})  # the same rules, from nothing
    warm = run(config).path
    monkeypatch.setattr(training, "recall", lambda part, name: None)
    cold = run(config).path
    assert players_in(cold) == players_in(warm) and table_bytes(cold) == table_bytes(warm)


def test_a_player_who_must_do_without_a_card_learns_the_next_best_way():
    options = {"learned": {"effort": 0.2, "trainings": 2}}
    result = run(
        {
            "game": write("tools.py", TOOLS),
            "games": 4000,
            "lineups": ["learned"],
            "strategies": options,
            "studies": ["cards"],
        }
    )
    assert row(result.cards, card="drill", method="banned").value == pytest.approx(10, abs=3)


def test_players_who_are_beaten_give_no_findings_and_blame_no_rule():
    lineups = ["learned", write("burglar.toml", BURGLAR)]
    result = run(
        rockets(rules={"lock": True}, lineups=lineups, strategies={"learned": {"effort": 0.1, "trainings": 2}})
    )
    assert row(result.player_tests, rival="burglar.toml").beaten
    assert "No findings, as the learned bots have not mastered this game: burglar.toml wins 100%" in repr(result)
    assert "seat" not in told(result).lower() and "have not mastered" in pakli.report(result).read_text()


def test_players_who_lose_to_a_written_strategy_train_on_until_they_hold():
    config = rockets(rules={"lock": True, "bolt": True}, strategies={"learned": {"effort": 0.1, "trainings": 2}})
    result = run(config, lineups=["learned", write("burglar.toml", BURGLAR)])
    assert row(result.player_tests, rival="burglar.toml").gain < 0.05


def test_a_variant_whose_players_are_beaten_is_left_out_of_the_answer():
    variants = {"locked": {"lock": True}, "windy": {"wind": True}}
    lineups, options = ["learned", write("burglar.toml", BURGLAR)], {"learned": {"effort": 0.1, "trainings": 2}}
    result = run(rockets(variants=variants, lineups=lineups, strategies=options))
    assert set(result.player_tests.query("beaten").variant) == {"locked"}
    assert [own.name for own in result._contents.scorecard.rows[1:]] == ["Windy"]
    assert "No figures are given for “Locked”" in told(result)


def test_a_challenger_that_wins_by_far_is_not_unclear_for_want_of_trainings():
    result = run(rockets(lineups=["random"], studies=["challenge"]))
    assert row(result.challenge).verdict == "beaten" and row(result.challenge).low > 0.1
