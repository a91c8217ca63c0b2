import functools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pakli
from experiments.planning.request import Request
from experiments.running.runner import Runner
from experiments.studies.registry import WHOLE_CONFIG
from experiments.studies.standard import playtests
from tests.support import EXAMPLES, row, run, table_bytes, told, write

CLEAN = "winner,turns,minutes,ending\n1,20,3,target\n2,31,4.5,target\n1,,2,emptied\n2,12,,target\n"


@functools.cache
def evenings(game="deka", lineup="expert", **rules):
    """Games of another seed than any that they are checked against."""
    games = run({"game": game, "games": 12_000, "seed": 99, "lineups": lineup, "rules": rules}).games()
    return games.assign(winner=games.winner.astype("string").fillna("nobody"))[["winner", "turns", "rounds", "ending"]]


def checked(log, **config):
    log.to_csv("games.csv", index=False) if isinstance(log, pd.DataFrame) else write("games.csv", log)
    return run({"game": "deka", "games": 20_000, "playtests": "games.csv", **config})


@pytest.mark.parametrize(("game", "simulated", "logged"), [("deka", 20_000, 30), ("kutyavilag", 40, 30)])
def test_logs_from_the_simulator_are_seldom_called_a_mismatch(game, simulated, logged, monkeypatch):
    """A rate of 5% would exceed the bound once in 300. With few simulated games, each log meets new ones."""
    monkeypatch.setattr(playtests, "LOGS", 4000)
    games, alarms, missed = evenings(game, "random"), 0, []
    with Runner(jobs=1) as runner:
        for n in range(300):
            games[n * logged : (n + 1) * logged].replace(0, None).to_csv("games.csv", index=False)
            config = {"game": game, "games": simulated, "lineups": "random", "playtests": "games.csv"}
            plan = Request("run", config, seed=100 + n * (simulated < 1000)).plan(WHOLE_CONFIG)
            rows = next(playtests.Playtests(plan).run(runner)).tables["playtests"]
            alarms += any(own["verdict"] != "agrees" for own in rows)
            missed += [not own["low"] <= own["observed"] <= own["high"] for own in rows if own["metric"] == "turns"]
    assert alarms <= 26 and 5 <= sum(missed) <= 27


def test_a_log_from_other_rules_is_caught():
    result = checked(evenings(target=13)[:30].drop(columns="rounds"), lineups=["expert", "random"])
    assert set(result.playtests[result.playtests.metric == "turns"].verdict) == {"higher"}
    first = result._contents.answer
    assert first.text.startswith("Your games do not agree") and first.step.text.endswith("--study assumptions")


def test_the_report_says_whom_the_table_plays_like_and_what_so_few_games_can_tell():
    rules, lineups = {"must_play": False}, ["expert", "random"]
    result = checked(evenings(lineup="random", **rules)[:30].drop(columns="rounds"), rules=rules, lineups=lineups)
    assert "Your games agree with the simulation. The table plays like random, and unlike expert." in told(result)
    assert "30 games can show a length that is off by more than about" in told(result)
    turns = row(result.playtests, lineup="random", metric="turns")
    lengths = evenings(lineup="random", **rules).turns
    assert turns.logged == 30 and turns.high - turns.low == pytest.approx(3.92 * lengths.std() / 30**0.5, rel=0.08)


def test_minutes_give_the_pace():
    log = evenings()[:40].drop(columns="rounds")
    log["minutes"] = (log.turns * np.random.default_rng(1).uniform(5, 15, 40) / 60).round(2)
    for games, counted in ((log, True), (log[["minutes"]], False)):
        result = checked(games)
        pace = row(result.pace)
        assert pace.low < 10 < pace.high < 14 and (pace.logged, pace.turns_counted) == (40, counted)
        assert "write seconds_per_turn = " in told(result)


def test_a_log_as_people_keep_it_gives_the_same_tables_and_its_run_can_be_repeated():
    clean = checked(CLEAN)
    kept = "\ufeffJátékest\r\n\r\nDate;GYŐZTES;Turns;Perc;End\r\nMon;Seat 1;20;3 min;Target\r\n;;;;\r\n"
    kept += "Tue;2,0;31,0;4,5;target\r\n# a note\r\nWed;player 1;?;2;Emptied\r\nThu;#2;12;;target\r\nTotal;;63\r\n"
    assert table_bytes(checked(kept)) == table_bytes(clean)
    Path("games.csv").unlink()
    assert table_bytes(run(clean.path)) == table_bytes(clean)


def test_games_of_other_sizes_and_of_sides_are_checked_under_their_own_rules():
    found = checked("players,winner,rounds\n3,3,12\n4,4,15\n4,1,14\n", game="kutyavilag", games=500).playtests
    assert row(found, variant="players=3", metric="seat_3").observed == 1 and "seat_4" in set(found.metric)
    assert row(found, variant="baseline", metric="rounds").observed == 14.5
    sides = checked("winner\nside 2\n1+3\n4\n", game=str(EXAMPLES / "euchre.py")).playtests
    assert row(sides, metric="side_2").observed == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("log", "problem"),
    [
        ("winner\nAnna\n", "games.csv: row 2: column 'winner': 'Anna' is no seat. Write the winner's place"),
        ("winner\n1\n3\n", "row 3: .* from 1 to 2"),
        ("winner,turns\n#N/A,20\n", "row 2, column 'winner': it shows the error #N/A"),
        ("turns\n0\n", "column 'turns': 0 is out of range"),
        ("turns\n12.5\n", "not a whole number"),
        ("minutes\n12:30\n", "Write the minutes as a number"),
        ("ending\ntraget\n", "Did you mean 'target'"),
        ("players,turns\n3,20\n", "Deka is for 2 players"),
        ("variant,turns\nshort,20\n", "unknown variant 'short'"),
        ("variant,turns\ntarget=99,20\n", "row 2: column 'variant': .*out of range"),
        ("who,how long\n1,20\n", "no row of headings .* any of: winner, turns"),
        ("winner,turns\n", "it lists no games"),
    ],
)
def test_a_wrong_log_is_refused_before_play(log, problem):
    with pytest.raises(pakli.PakliError, match=problem):
        checked(log)
    assert not Path("runs").exists()
