"""Shared wins, sides, co-operation and solitaire."""

import numpy as np
import pytest

import pakli
from experiments.planning.lineups import Lineup
from simulator.contract.seats.sides import read_sides
from simulator.drivers.play import play
from simulator.drivers.step import play_by_steps
from tests.outcomes.exact import HIGHEST, SHOWDOWN, SIDES, holds, shown, side_means, side_wins
from tests.support import plan_of, row, run, told, write


def showdown(games=100_000, lineups=("random",), report=False, **config):
    write("high.toml", HIGHEST)
    return run({"game": SHOWDOWN, "games": games, "lineups": list(lineups), **config}, report=report)


def test_each_of_several_winners_has_a_whole_win():
    result, wins = showdown(lineups=["random", ["high.toml", "random"]]), side_wins(shown(), "none")
    seats = result.seats[result.seats.lineup == "random"]
    assert all(holds(seat, truth) for seat, truth in zip(seats.itertuples(), wins.mean(0), strict=True))
    assert seats.win_rate.sum() > 1.02 and seats.fair.iloc[0] == pytest.approx(seats.win_rate.mean())
    mixed = [side_wins(shown([seat]), "none") for seat in range(4)]
    others = np.mean([np.delete(own, seat, 1).mean() for seat, own in enumerate(mixed)])
    assert holds(row(result.strategies, lineup="high.toml,random", strategy="random"), others)
    games = result.games()
    assert games.winner.isna().equals(games[["won_1", "won_2", "won_3", "won_4"]].sum(axis=1) > 1)
    assert " and " in pakli.replay(result, int(games.winner.isna().idxmax())).splitlines()[-1].partition(" win ")[0]
    assert not result.manifest["warnings"]


def test_partners_that_are_not_declared_get_true_rates_and_a_warning():
    result, wins = showdown(rules={"teams": "undeclared"}), side_wins(shown(), "pairs").mean(0)
    assert all(holds(seat, wins[n % 2]) for n, seat in enumerate(result.seats.itertuples()))
    assert "does not declare them as one side" in repr(result)
    assert "lead_changes" not in set(result.metrics.metric)


@pytest.mark.parametrize("teams", ["pairs", "one_against_three"])
def test_sides_win_together_and_a_strategy_takes_a_whole_side(teams):
    result = showdown(rules={"teams": teams}, lineups=["random", ["high.toml", "random"]])
    wins, means = side_wins(shown(), teams), side_means(shown(), teams)
    sides, metrics = (table[table.lineup == "random"] for table in (result.sides, result.metrics))
    assert all(holds(side, truth) for side, truth in zip(sides.itertuples(), wins.mean(0), strict=True))
    assert sides.fair.iloc[0] == pytest.approx(sides.win_rate.mean())
    assert holds(row(metrics, metric="side_gap"), np.ptp(wins.mean(0)))
    assert holds(row(metrics, metric="margin"), np.ptp(means, axis=1)[~wins.all(1)].mean())
    assert "seat_gap" not in set(metrics.metric)
    truth = np.mean([side_wins(shown(seats), teams)[:, side].mean() for side, seats in enumerate(SIDES[teams])])
    assert holds(row(result.strategies, lineup="high.toml,random", strategy="high.toml"), truth)


@pytest.mark.parametrize(("teams", "with_partners"), [("pairs", [0, 1, 2, 3]), ("one_against_three", [1, 2, 3])])
def test_a_tournament_tells_what_a_weak_partner_costs(teams, with_partners):
    options = {"strategies": ["high.toml", "random"], "games": 120_000}
    result = showdown(100, rules={"teams": teams}, studies=["tournament"], tournament=options, report=True)

    def own_side(seat, greedy):
        return side_wins(shown(greedy), teams)[:, [seat in seats for seats in SIDES[teams]]].mean()

    truth = np.mean([own_side(seat, range(4)) - own_side(seat, {0, 1, 2, 3} - {seat}) for seat in with_partners])
    assert holds(cost := row(result.partners, strategy="high.toml", partner="random"), truth)
    assert cost.verdict == "costs" and "One random partner costs a side of high.toml" in told(result)


def test_a_table_and_a_solitaire_play_against_the_game():
    options = {"rules": {"teams": "together", "players": 2}, "sweep": {"players": [1, 4]}}
    result = showdown(lineups=["high.toml", "random"], report=True, studies=["tournament", "cards"], **options)
    for variant, players in {"baseline": 2, "players=1": 1, "players=4": 4}.items():
        for lineup, greedy in {"random": (), "high.toml": range(4)}.items():
            truth = (shown(greedy)[:, :players].mean(1) >= 4).mean()
            assert holds(row(result.metrics, variant=variant, lineup=lineup, metric="win_rate"), truth)
    assert not {"seat_gap", "seat_1", "margin", "comebacks", "lead_changes"} & set(result.metrics.metric)
    assert row(result.comparisons, variant="players=1", lineup="random", metric="win_rate").verdict == "higher"
    assert row(result.steps, stronger="high.toml", weaker="random").verdict == "beats"
    assert row(result.cards, card="ace", method="banned").verdict == "helps"
    answer = result._contents.answer
    assert answer.text.startswith("With 2 players, the game is won") and " with 1 player (" in answer.notes[0]
    page = (result.path / "report.html").read_text()
    assert not [words for words in ("seat gap", "fair share", "omeback", "winning margin") if words in page]
    assert pakli.replay(result, 0, variants="players=1").splitlines()[-1].startswith("The game is ")


def test_both_drivers_seat_partners_alike():
    write("high.toml", HIGHEST)
    plan = plan_of(SHOWDOWN, rules={"teams": "one_against_three"})
    high, random = plan.catalogue["high.toml"], plan.catalogue["random"]
    job = plan.job(plan.baseline, Lineup.of((random, high), high, games=600))
    seating = job.seating()
    weak = [[seat for seat in range(4) if seating.player(n, seat).name == "random"] for n in range(job.rotations)]
    assert sorted(weak) == [[], [], [], [1], [2], [3]]
    assert play(job.setup, seating, 1, job.deals) == play_by_steps(job.setup, job.seating(), 1, job.deals)


def test_mixed_teams_on_both_sides_are_seated_in_every_way():
    teams = [["a", "b"], ["a", "b"]]
    rotations = read_sides([[0, 2], [1, 3]], 4).rotations(teams)
    assert sorted("".join(teams[team][place] for team, place in own) for own in rotations) == [
        "aabb",
        "abba",
        "baab",
        "bbaa",
    ]


def test_a_variant_may_change_who_plays_together():
    result = showdown(2000, variants={name: {"teams": name} for name in ("pairs", "together")}, report=True)
    assert "turns" in set(result.comparisons.metric) and not result.comparisons.metric.str.contains("gap").any()


def test_an_outside_agent_is_told_every_winner():
    games = pakli.batch(SHOWDOWN, 50, rules={"teams": "pairs"})
    assert not games.winners.any()
    for _ in range(4):
        games.step(games.legal.argmax(1))
    assert games.winners.any(1).all() and (games.winners[:, :2] == games.winners[:, 2:]).all()
    assert (games.view.table.winner == -1).all()


@pytest.mark.parametrize(
    ("teams", "lineup", "words"),
    [
        ("pairs", "random,high.toml,random", "more entries than the 2 sides"),
        ("pairs", "random+high.toml+random", "more partners than any side has seats"),
        ("pairs", "random+hihg", "unknown strategy 'hihg'"),
    ],
)
def test_a_line_up_that_does_not_fit_the_sides_is_refused(teams, lineup, words):
    with pytest.raises(pakli.PakliError, match=words):
        showdown(rules={"teams": teams}, lineups=[lineup])


@pytest.mark.parametrize("sides", [[[0, 1], [1, 2]], [[1, 2], [3]], [[0, 1, 2], []], [0, 1, 2], "some", [["a"]]])
def test_sides_must_hold_each_seat_once(sides):
    with pytest.raises(pakli.PakliError, match="the game's sides are"):
        read_sides(sides, 3)
