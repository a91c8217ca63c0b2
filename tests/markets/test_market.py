"""What a card is worth at its price: against an exact answer, planted flaws and a market that has none."""

import itertools

import numpy as np
import pytest

import pakli
from experiments.statistics.market import market_in, robust_line
from experiments.studies.cards import Cards
from simulator.drivers.offers import Offers
from simulator.script.probes.markets import market_of
from tests.markets.support import EQUAL, FLAWS, STALL, greedy, prober
from tests.support import EXAMPLES, PLANTED, plan_of, row, run, table_bytes, told, write

DRAFT = """
from pakli.script import Card, Player, Script, Trait, Zone

class Dish(Card):
    taste = Trait(1, "its points")
    calories = Trait(1, "a number that is no price unless it is named")

class Diner(Player):
    hand = Zone(seen_by="owner")
    plate = Zone()
    luck = 0

class Draft(Script):
    cards = [Dish("cake", 2, taste=6), *(Dish(f"bun {n}", 3) for n in range(6))]
    kitchen = Zone(seen_by="nobody")
    tray = Zone(seen_by="nobody")

    def play(self):
        for player in self.seats:
            self.kitchen.deal(5, player.hand)
        for _ in range(3):
            dishes = self.all_play("pick", lambda player: player.hand)
            for player in self.seats:
                dishes[player].move(player.plate)
            self.seats[0].hand.move_all(self.tray)
            self.seats[1].hand.move_all(self.seats[0].hand)
            self.tray.move_all(self.seats[1].hand)
        for player in self.seats:
            player.luck = self.roll(8)

    def score(self, player):
        return sum(dish.taste for dish in player.plate) + player.luck
"""
TINY = {"w0": (1, 2), "w1": (2, 7), "w2": (3, 4), "w3": (5, 9)}  # the cost and the points of each


def offers(game=STALL):
    return Offers(market_of(plan_of(game).baseline), 1.0)


def decisions_of(game):
    setup = plan_of(game).baseline
    return [own.name for n, own in enumerate(setup.game.decisions) if market_of(setup) >> n & 1]


def exact_values():
    """Each seat has one turn, with all four wares on offer and a greedy rival."""

    def best(wares, coins):
        return max((x for x in wares if TINY[x][0] <= coins), key=lambda x: TINY[x][1], default=None)

    def chance(own, theirs):
        lead = TINY.get(own, (0, 0))[1] - TINY.get(theirs, (0, 0))[1]
        return np.mean([lead + a > b for a, b in itertools.product(range(12), repeat=2)])

    gains = {ware: [] for ware in TINY}
    for first, second, ware in itertools.product(range(2, 6), range(2, 6), TINY):
        if TINY[ware][0] <= first:
            own = ware, best(TINY.keys() - {ware}, first)
            gains[ware].append(-np.diff([chance(x, best(TINY.keys() - {x}, second)) for x in own])[0])
        if TINY[ware][0] <= second and (gone := best(TINY, first)) != ware:
            gains[ware].append(chance(ware, gone) - chance(best(TINY.keys() - {ware, gone}, second), gone))
    return {ware: np.mean(own) for ware, own in gains.items()}


def test_the_values_of_a_game_that_can_be_solved_are_the_exact_ones():
    rules = {"visits": 1, "card.*.copies": 0}
    for ware, (cost, points) in TINY.items():
        rules |= {f"card.{ware}": {"copies": 1, "cost": cost, "points": points}}
    found = {row["card"]: row for row in market_in(prober(STALL, 200_000, rules=rules)(offers())).rows()}
    for ware, value in exact_values().items():
        assert found[ware]["value"] == pytest.approx(value, abs=0.006), ware
    assert found["w3"]["taken"] == 1 and found["w3"]["turn"] == pytest.approx(1 + 3 / 7, abs=0.01)


def test_trials_can_be_kept_to_some_cards_and_some_games():
    cell = prober(STALL, 30_000, rules={"card.w0.points": 9})
    whole, part = (market_in(cell(probe)) for probe in (offers(), Offers(offers().market, 0.5, (0,))))
    assert list(part.values) == [0] and part.values[0].value == pytest.approx(whole.values[0].value, abs=0.02)
    assert part.row(0)["trials"] == pytest.approx(whole.row(0)["trials"] / 2, rel=0.05)


def test_a_market_without_flaws_is_seldom_flagged_however_few_the_games():
    cell = prober(STALL, 100, "random", rules=EQUAL)
    markets = [market_in(cell(offers(), seed)) for seed in range(40)]
    assert sum(bool(market.flagged) for market in markets) <= 3
    is_off = [any(abs(x.value) > 0.05 for x in own.edges.values()) for own in markets]
    assert sum(is_off) > 8  # so the figures alone would often mislead


def test_the_usual_value_follows_the_price_and_no_outlier():
    prices = np.arange(12) % 4
    values = 0.02 * prices + np.eye(12)[4] * 0.5 - np.eye(12)[3] * 0.3
    assert robust_line(prices, values, 0.02)[0] @ values == pytest.approx([0, 0.02])


def test_the_first_screen_names_each_planted_flaw_and_a_price_that_mends_it():
    result = run(str(STALL), rules=FLAWS, lineups=[greedy()], games=30_000, report=True)
    answer = result._contents.answer
    assert answer.text == "W4, w1 and w6 are too cheap; w7 is too dear; w1 with w6 is a combo"
    assert answer.text in repr(result) and row(result.market, card="w0").verdict == "fair"
    cheap = row(result.prices, card="w4")
    assert cheap.price > 3 and cheap.edge < row(result.market, card="w4").edge / 2
    assert (result.path / "figures" / "market.png").exists() and ">w4</text>" in pakli.report(result).read_text()
    combo = row(result.combos, verdict="combo")
    bought = result.moves(combo.deal).query("card in ['w1', 'w6']")
    assert bought.groupby("seat").card.nunique().max() == 2


def test_a_comparison_shows_each_card_before_and_after_and_the_scorecard_covers_them():
    config = {"game": str(STALL), "rules": {"card.w4.points": 9}, "lineups": [greedy()], "games": 30_000}
    result = run(config, pakli.compare, variants=["card.w4.points=2"])
    assert row(result.comparisons, metric="worth_w4").verdict == "lower"
    assert row(result.comparisons, metric="card_swing").verdict == "lower" and "prices" not in result.tables
    assert "(w4, too cheap)" in repr(result) and "w4 goes from too cheap to fair" in repr(result)
    assert table_bytes(result.path) == table_bytes(
        run(config, pakli.compare, variants=["card.w4.points=2"], jobs=1).path
    )


def test_a_card_that_nobody_can_afford_is_no_mend_and_few_games_do_not_end_the_search():
    config = {"game": str(STALL), "rules": {"card.w4.points": 14}, "lineups": [greedy()], "games": 9000}
    goals = {"card_swing": {"max": 0.2}}
    priced_out = run(config | {"tune": {"search": {"card.w4.cost": [1, 9]}, "goals": goals}}, pakli.tune)
    assert not priced_out.tuning.all_met.any()
    weakened = run(config | {"tune": {"search": {"card.w4.points": [2, 14]}, "goals": goals}}, pakli.tune)
    assert set(weakened.tuning.query("role == 'proposal' and all_met").rules) == {"card.w4.points=2"}


def test_a_good_card_that_the_players_never_take_is_their_fault_and_a_bought_card_is_a_real_choice():
    write(
        "blind.toml", "[[prefer]]\ndecision = 'buy'\nscore = '0 if declines else card.points * (card.points < 9) - 1'"
    )
    result = run(str(STALL), rules={"card.w4.points": 12}, lineups=["blind.toml"], studies=["market"], games=20_000)
    assert row(result.market, card="w4").verdict == "unclear" and "he bots seldom take w4" in told(result)
    assert row(result.metrics, metric="forced_turns").value < 0.1


def test_a_draft_is_a_market_without_prices_unless_the_script_names_one():
    result = run(write("draft.py", DRAFT), games=20_000)
    assert result.market.price.isna().all() and "Cake is a strong pick" in repr(result)
    priced = DRAFT.replace("    kitchen =", "    price_trait = 'Calories'\n    kitchen =")
    assert plan_of(write("priced.py", priced)).game.price_trait == "calories"
    with pytest.raises(pakli.PakliError, match=r"odd.py.*price_trait 'gold'.*taste, calories"):
        plan_of(write("odd.py", priced.replace("'Calories'", "'gold'")))


def test_only_a_choice_that_gains_a_card_is_a_market():
    assert decisions_of(STALL) == ["buy"] and decisions_of(PLANTED) == []
    assert decisions_of(EXAMPLES / "township.py") == ["buy"]
    assert "nobody chooses cards to gain" in told(run(PLANTED, studies=["market"], games=100))


def test_a_card_that_is_not_played_by_choice_or_is_always_played_is_not_dead():
    flags = run(
        str(EXAMPLES / "township.py"), lineups=[str(EXAMPLES / "saver.toml")], studies=["cards.usage"], games=500
    )
    assert "dead" not in set(flags.tables.get("card_flags", {}).get("flag", ()))
    write("spend.toml", "[[prefer]]\ndecision = 'card'\nscore = \"card == 'blank'\"")
    always = run(PLANTED, lineups=["spend.toml"], rules={"deck.blank": 1}, studies=["cards.usage"], games=2000)
    assert set(always.card_flags.query("card == 'blank' and basis == 'no_effect'").flag) == {"often wasted"}


def test_a_part_of_a_study_can_be_chosen_and_a_stopped_run_keeps_those_that_it_finished(monkeypatch):
    assert set(run(PLANTED, studies=["Cards.Banned"], games=500).cards.method) == {"dealt", "banned"}
    with pytest.raises(pakli.PakliError, match=r"unknown part of cards 'baned'\. Did you mean 'banned'"):
        run(PLANTED, studies=["cards.baned"])

    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Cards, "_banned", stop)
    with pytest.raises(KeyboardInterrupt):
        run(PLANTED, studies=["cards"], games=500, out="stopped")
    assert set(pakli.load("stopped").cards.method) == {"dealt", "played", "swapped"}


def test_a_search_for_a_mend_begins_with_the_worst_prices_and_a_tuning_sets_them():
    config = {"game": str(STALL), "rules": {"card.w4.points": 7}, "lineups": [greedy()], "games": 20_000}
    mended = run(config, pakli.compare, mend="card_swing")
    assert list(mended.manifest["variants"])[1].startswith("card.w4.cost=") and "W4 cost" in repr(mended)
    tune = {"search": {"card.*.points": {"by": 5}}, "goals": {"value_*": {"min": -0.12, "max": 0.12}}}
    proposal = run(config | {"tune": tune}, pakli.tune).tuning.query("role == 'proposal'")
    assert proposal.all_met.all() and proposal.rules.iloc[0].startswith("card.w4.points=")
