"""The mix of decks that a field settles on, the cards that carry a deck, the search for one, and tunings that hold."""

import numpy as np
import pytest

import pakli
from experiments.planning.request import default_lineups
from experiments.statistics.decks import equilibrium
from tests.support import plan_of, row, run, told, write

JOUST = """
from pakli.script import Card, Deck, Player, Script, Trait, Zone

class Knight(Card):
    might = Trait(0, "its points", high=12)

class Lord(Player):
    deck = Zone(seen_by="nobody")
    field = Zone()
    luck = 0

class Joust(Script):
    cards = [Knight(f"k{n}", might=n) for n in range(14) if n < 9] + [Knight(f"page {n}", might=3) for n in range(6)]
    strong = Deck(cards={"k7": 2, "k4": 2, "k3": 2, "k0": 2})
    middling = Deck(cards={"page 0": 2, "page 1": 2, "page 2": 2, "page 3": 2})
    weak = Deck(cards={"page 4": 2, "page 5": 2, "k2": 2, "k1": 2})

    def check_deck(self, cards):
        if len(cards) != 8 or any(card.copies > 2 for card in cards):
            return "a deck has 8 cards, and at most 2 of each"

    def play(self):
        for player in self.seats:
            player.begin_turn()
            player.deck.deal(3, player.field)
            player.luck = self.roll(20)

    def score(self, player):
        return sum(knight.might for knight in player.field) + player.luck
"""

# Whoever has learnt the game picks the long shot, and those who play at random do so half of the time.
ARCHERY = """
from pakli.script import Player, Rule, Script

class Archer(Player):
    points = 0

class Archery(Script):
    long_shot = Rule(40, "what the first seat's long shot adds", low=0, high=40)
    start = Rule(0, "the second seat's head start", low=0, high=40)
    cards = []

    def play(self):
        first, second = self.seats[0], self.seats[1]
        first.points = self.roll(100) + self.long_shot * (first.play("shot", ["short", "long"]) == "long")
        second.points = self.roll(100) + self.start

    def score(self, player):
        return player.points
"""


@pytest.fixture
def joust():
    return write("joust.py", JOUST)


def test_the_mix_leaves_out_a_deck_that_only_beats_a_bad_one():
    leads = np.array([[0, 2, -1, 0], [-2, 0, 3, 0], [1, -3, 0, 0], [0, 0, 0, 0]], float)
    leads[3, :3], leads[:3, 3] = -1, 1
    assert equilibrium(leads) == pytest.approx([1 / 2, 1 / 6, 1 / 3, 0])


def test_match_ups_say_what_is_brought_what_carries_it_and_what_can_be_built(joust):
    result = run(joust, studies=["matchups"], games=30_000)
    assert dict(zip(result.metagame.role, result.metagame.verdict, strict=True)) == {
        "strong": "played", "middling": "unplayed", "weak": "unplayed",
    }  # fmt: skip
    verdicts = result.deck_cards.set_index("card").verdict
    assert (verdicts["k7"], verdicts["k0"]) == ("carries", "dead weight")
    assert set(result.deck_cards.query("deck == 'middling'").verdict) == {"unclear"}
    built = dict(result.best_deck.query("copies > 0")[["card", "copies"]].to_numpy())
    assert (
        sum(built.values()) == 8 and max(built.values()) == 2 and (built["k8"], built["k7"], built["k6"]) == (2, 2, 2)
    )
    assert row(result.deck_search).verdict == "strong" and row(result.deck_search).replaces == "weak"
    assert "Clever players would all choose strong" in told(result) and "while k0" in told(result)


def test_a_close_field_has_an_unclear_mix(joust):
    rules = {"card.*.might": 3}
    mix = run(joust, rules=rules, studies=["matchups.meetings"], games=3000).metagame
    assert (
        "unplayed" not in set(mix.verdict) and (mix.high - mix.low > 0.5).all() and mix.share.sum() == pytest.approx(1)
    )


def test_a_pattern_stands_for_many_cards_and_gives_way_to_a_name(joust):
    setup = plan_of(joust, rules={"card.page 1.might": 9, "card.Page*.might": 5}).baseline
    assert [card.traits["might"] for card in setup.cards[8:]] == [8, 5, 9, 5, 5, 5, 5]
    with pytest.raises(pakli.PakliError, match=r"no card's name fits 'squire\*'"):
        plan_of(joust, rules={"card.squire*.might": 1})


def test_a_tuning_of_all_cards_evens_the_decks_with_few_changes(joust):
    tune = {"search": {"card.*.might": {"by": 3}}, "goals": {"deck_*": {"max": 0.51}}}
    result = run({"game": joust, "games": 40_000, "tune": tune}, pakli.tune)
    proposal = result.tuning.query("role == 'proposal'")
    assert proposal.all_met.all() and 0 < proposal.changes.iloc[0] <= 4
    assert run(result.path / "tuned.toml", seed=7).metrics.query("metric == 'deck_strong'").high.item() < 0.51


def test_a_search_for_a_mend_tries_the_deck_lists(joust):
    result = run(joust, pakli.compare, mend="deck_gap", games=20_000)
    assert row(result.comparisons, variant="card.k7.strong=1,card.k1.strong=1", metric="deck_gap").verdict == "lower"


def test_a_goal_is_met_only_once_players_who_have_learnt_the_rules_meet_it(monkeypatch):
    monkeypatch.setattr("experiments.planning.request.default_lineups", default_lineups)
    search = {"start": [0, 20, 40], "long_shot": [0, 40]}
    config = {"game": write("archery.py", ARCHERY), "games": 30_000, "lineups": ["random"]}
    config |= {
        "strategies": {"learned": {"effort": 0.002}},
        "tune": {"search": search, "goals": {"seat_gap": {"max": 0.1}}},
    }
    confirmed = run(config, pakli.tune)
    assert set(confirmed.tuning.query("role == 'proposal' and all_met").rules) == {"long_shot=0"}
    assert not row(confirmed.tuning, rules="start=20", lineup="learned", metric="seat_gap").met
    assert not confirmed.player_tests.beaten.any() and "1 other finalist missed a goal" in told(confirmed)
    tight = config | {"tune": {"search": {"long_shot": [0]}, "goals": {"seat_gap": {"max": 0.022}}}}
    doubled = row(run(tight, pakli.tune).tuning, role="proposal", lineup="learned", metric="seat_gap")
    assert doubled.met and doubled.games == 4 * config["games"]
    config["tune"] |= {"learned": False}
    hasty = run(config, pakli.tune)
    assert set(hasty.tuning.query("role == 'proposal'").rules) == {"start=20"}
    assert "No players have learnt these rules" in told(hasty)
