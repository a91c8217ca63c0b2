import itertools
from collections import defaultdict

import numpy as np
import pytest

import pakli
from experiments.studies.training import Training
from tests.planted import DECK
from tests.support import EXAMPLES, PLANTED, cell, row, run, table_bytes, told, write

PARTY = """
prefer = [{ when = "card == 'ace'", score = 9 }, { when = "card == 'confetti'", score = "1 if my.favoured else -1" }]
"""


def planted_truth():
    """Each method's exact value, from every deal of the planted game."""
    deck = [kind for kind, copies in DECK.items() for _ in range(copies)]
    dealt, swaps, banned = defaultdict(list), defaultdict(list), []
    for cards, favoured in itertools.product(itertools.permutations(deck, 4), (True, False)):
        mine, theirs = cards[:2], cards[2:]

        def wins(ace, theirs=theirs, favoured=favoured):
            return int(2 * ace + favoured > 2 * ("ace" in theirs) + (not favoured))

        won = wins("ace" in mine)
        banned.append(won - wins(mine == ("ace", "ace")))
        for kind, copies in DECK.items():
            dealt[kind].append((mine.count(kind), won))
            if cards.count(kind) < copies:
                swaps[kind].append(wins("ace" in (kind, mine[1])) - won)
    truth = {("banned", "ace"): np.mean(banned), ("banned", "blank"): 0, ("banned", "confetti"): 0}
    for kind, copies in DECK.items():
        truth["dealt", kind] = np.polyfit(*np.transpose(dealt[kind]), 1)[0] * (1 - copies / len(deck))
        truth["swapped", kind] = np.mean(swaps[kind])
    return truth


def test_causal_methods_recover_planted_values_and_played_is_fooled():
    config = {"game": PLANTED, "games": 400_000, "lineups": [write("party.toml", PARTY)], "studies": ["cards"]}
    result = run(config, seed=2, report=True)  # seven 95% intervals all hold the truth for about two seeds in three
    for (method, card), truth in planted_truth().items():
        found = row(result.cards, method=method, card=card)
        assert found.low <= truth <= found.high, (method, card)
        assert found.high - found.low < 0.02
    fooled = row(result.cards, method="played", card="confetti")
    assert fooled.low > row(result.cards, method="played", card="blank").high + 0.1  # though both do nothing
    assert not fooled.causal
    flags = set(zip(result.card_flags.card, result.card_flags.flag, strict=True))
    assert {("ace", "dominant"), ("blank", "dead"), ("blank", "worse than average")} <= flags
    assert row(result.usage, card="ace", measure="drawn").value == pytest.approx(1, abs=0.01)
    assert row(result.deck_changes, card="ace", change="removed", metric="skill").verdict == "lower"
    assert "dominates" in (result.path / "report.html").read_text()


def test_rotating_the_starter_closes_the_gap_and_peeking_is_negligible():
    result = run("kutyavilag", pakli.compare, variants=["starter=rotate", "peek_whistled=true"], lineups="random")
    gap = row(result.comparisons, variant="starter=rotate", metric="seat_gap")
    assert (gap.baseline, gap.value, gap.verdict) == (
        pytest.approx(0.214, abs=0.01),
        pytest.approx(0.01, abs=0.006),
        "lower",
    )
    assert gap.adjusted_low < gap.low < gap.difference < gap.high < gap.adjusted_high
    assert set(result.comparisons.query("variant == 'peek_whistled=true'").verdict) == {"negligible"}
    assert repr(result).splitlines()[1].startswith('Try "Take turns to start", the best of 2 changes: far fairer')
    assert "This rests on a guess: seat 1 starts every round." in repr(result)


def test_pairing_is_measured_even_when_it_saves_nothing():
    result = run("deka", pakli.compare, variants=["die_sides=7", "deck.number=2"], games=40_000)
    assert row(result.pairing, variant="die_sides=7").games_saved > 40_000
    assert row(result.pairing, variant="deck.number=2").factor < 2


def test_player_counts_are_compared_against_the_fair_share():
    result = run("kutyavilag", pakli.compare, variants=["players=2"], lineups="random", games=20_000)
    edge = row(result.comparisons, metric="last_seat_edge")
    assert (edge.baseline, edge.value) == pytest.approx((0.361 - 0.25, 0.628 - 0.5), abs=0.012)
    assert "seat_1" not in set(result.comparisons.metric)


def test_a_verdict_that_flips_with_skill_is_flagged():
    write("thrower.toml", "[[prefer]]\nscore = '-drawing'")
    write("drawer.toml", "[[prefer]]\nscore = 'drawing'")
    lineups = ["thrower.toml,drawer.toml", "drawer.toml,thrower.toml"]
    config = {"game": "deka", "games": 5000, "lineups": [{"seats": seats, "rotate": False} for seats in lineups]}
    result = run(config, pakli.compare, variants=["must_play=false"])
    assert set(result.comparisons.query("metric == 'seat_1'").across_lineups) == {"flips"}


def test_a_variant_that_nobody_can_win_is_no_mend():
    result = run("kutyavilag", pakli.compare, variants=["max_rounds=3"], lineups="random", games=2000)
    assert "cuts the seat gap" not in told(result) and "fairer" not in told(result)
    assert 'WARNING: "Stop after round 3" breaks the game: every one of the games stopped unfinished' in repr(result)


def test_the_starter_is_kutyavilags_weightiest_assumption():
    result = run({"game": "kutyavilag", "games": 20_000, "lineups": "random", "studies": "assumptions"})
    assert result.assumptions.rule[0] == "starter"
    assert set(result.assumptions.query("same_games").rule) == {"peek_whistled"}
    assert "players" not in set(result.assumptions.rule)


SIGNS = """
from pakli.script import Script

class Signs(Script):
    def play(self):
        signs = self.all_play("show", lambda player: range(3))
        self.finish("shown", [player for player in self.seats if (signs[player] - signs[player.left]) % 3 == 1])

    def score(self, player):
        return 0
"""


def test_a_tournament_finds_rock_paper_scissors():
    write("sign.toml", "parameters = { mine = 0 }\n[[prefer]]\nscore = 'number == mine'")
    signs = {name: {"based_on": "sign.toml", "mine": n} for n, name in enumerate(["rock", "paper", "scissors"])}
    config = {"game": write("signs.py", SIGNS), "strategies": signs, "tournament": {"strategies": ["random", *signs]}}
    result = run(config, studies=["tournament"], report=True)
    assert result.cycles[["first", "second", "third"]].values.tolist() == [["paper", "rock", "scissors"]]
    assert not result.ranking.dominant.any()


def test_a_tournament_takes_the_configs_strategies_and_goes_without_search_if_a_game_cannot_resample():
    strategies = {"greedy": {"based_on": write("food.toml", "[[prefer]]\nscore = 'card.food'")}}
    result = run({"game": str(EXAMPLES / "forage.py"), "games": 500, "strategies": strategies, "studies": "tournament"})
    assert set(result.ranking.strategy) == {"random", "greedy"}
    assert "without search" in result.manifest["notes"][0]


def tuning(goals, trials=80, **search):
    search = search or {"target": {"min": 6, "max": 16}, "hand_size": [3, 4, 5, 6], "die_top": ["shed", "die"]}
    return {
        "game": "deka",
        "games": 20_000,
        "lineups": "random",
        "tune": {"trials": trials, "search": search, "goals": goals},
    }


@pytest.mark.parametrize("trials", [100, 40], ids=["every combination", "optuna"])
def test_tuning_finds_the_known_best_with_any_number_of_jobs(trials):
    config = tuning({"turns": {"min": 28, "max": 36}}, trials)  # target 11 gives 25 turns, and 12 gives 30
    one, three = (run(config, pakli.tune, jobs=jobs, report=jobs == 1) for jobs in (1, 3))
    best = row(one.tuning, role="proposal", metric="turns")
    assert (best.rules, best.all_met) == ("target=12", True)
    assert table_bytes(one.path) == table_bytes(three.path)
    assert not row(one.tuning, role="undone", metric="turns").met
    assert one.trials.query("outcome == 'missed'").games.median() < 2000
    assert 28 < run(one.path / "tuned.toml", seed=99).length["mean"][0] < 36


def test_unreachable_goals_are_unmet_and_unfinished_games_do_not_count():
    result = run(tuning({"turns": {"max": 6}}, max_turns=[5, 1000], target=[4, 9, 10]), pakli.tune, report=True)
    assert not result.tuning.all_met.any()
    assert "impossible" in set(result.trials.outcome)
    assert "No rules that were tried meet every goal" in repr(result)


def test_a_goal_must_hold_under_every_variant():
    config = tuning({"turns": {"min": 24}}, target={"min": 10, "max": 16}) | {"variants": {"big": {"hand_size": 6}}}
    proposal = run(config, pakli.tune).tuning.query("role == 'proposal' and metric == 'turns'")
    assert set(proposal.variant) == {"baseline", "big"}
    assert (proposal.low > 24).all()


def test_training_lifts_a_bad_strategy_and_writes_a_file_that_plays():
    write("bad.toml", "parameters = { a = -1, b = -1 }\n[[prefer]]\nscore = 'a * gain - b * their_best_gain'")
    train = {"strategy": "bad.toml", "field": "random", "trials": 100, "games": 3000}
    result = run({"game": "deka", "games": 20_000, "train": train}, pakli.train, report=True)
    assert row(result.training, field="random", measure="gain").low > 0.1
    assert row(result.training, field="expert", measure="after").value < 0.5
    trained = str(result.path / "trained.toml")
    assert cell("deka", [trained, "random"], 20_000).strategy(trained).interval()[0] > 0.55


def test_training_homes_in_on_a_lone_parameter(monkeypatch):
    tried, player = [], Training._player
    monkeypatch.setattr(Training, "_player", lambda self, values: tried.append(values) or player(self, values))
    write("bad.toml", "parameters = { a = -1, b = -1 }\n[[prefer]]\nscore = 'a * gain - b * their_best_gain'")
    train = {"strategy": "bad.toml", "field": "random", "trials": 96, "games": 3000}
    run({"game": "deka", "games": 100, "train": train | {"search": {"a": {"min": -10, "max": 10}}}}, pakli.train)
    assert min(values["a"] for values in tried[72:96]) > 0  # half of any that were drawn at random would be below
