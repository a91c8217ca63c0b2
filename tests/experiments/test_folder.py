"""Run folders: never overwritten, opened again, and replayed."""

import os
import shutil
from pathlib import Path

import pytest

import pakli
from experiments.stored.tables import Tables
from tests.support import ROOT, plan_of, row, run, write

HERE = Path(__file__).parent
SMALL = {"game": "deka", "games": 500, "lineups": ["expert,random"], "variants": {"=long": {"target": 12}}}


def test_nothing_is_overwritten():
    assert run(SMALL).path != run(SMALL).path
    Path("mine").mkdir()
    write("mine/report.html", "precious")
    for out in ("mine", "mine/report.html", run(SMALL).path):
        with pytest.raises(pakli.PakliError, match="never overwrites"):
            run(SMALL, out=out)
    assert os.listdir("mine") == ["report.html"]


def test_a_name_is_no_formula_in_a_spreadsheet_and_reads_back_as_typed():
    result = run(SMALL | {"variants": {"=1+1": {"target": 9}, "NA": {"target": 8}, "007": {"target": 7}}})
    assert "\n'=1+1," in (result.path / "tables" / "seats.csv").read_text()
    assert list(pakli.load(result.path).seats.variant.unique()) == ["baseline", "=1+1", "NA", "007"]
    assert all(list(table.columns[:3]) == ["variant", "lineup", "games"] for table in result.tables.values())


def test_rows_per_game_and_named_deals_agree_with_the_tables():
    result = run(SMALL)
    games = result.games("=long")
    assert (games.winner == 1).mean() == row(result.seats, variant="=long", seat=1).win_rate
    assert (games.winning_strategy == "expert").mean() == row(
        result.strategies, variant="=long", strategy="expert"
    ).win_rate
    longest = row(result.deals, variant="=long", reason="longest")
    story = pakli.replay(result.path, longest.deal, variants="=long", rotation=longest.rotation)
    assert f"after {games.turns.max()} turns" in story.splitlines()[-1]
    assert "Here the variants part ways." in pakli.replay(result.path, 0, variants=["baseline", "=long"])
    with pytest.raises(pakli.PakliError, match="deals 0 to 249"):
        pakli.replay(result.path, 250)


@pytest.mark.parametrize(("game", "rules"), [("deka", {"target": 7}), ("kutyavilag", {"players": 2, "target": 3})])
def test_a_recorded_playthrough(game, rules):
    story = pakli.replay(run({"game": game, "games": 10, "lineups": "random", "rules": rules}).path, 1)
    assert story + "\n" == (HERE / f"{game}.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("manifest.json", "{", "damaged: manifest.json"),
        ("manifest.json", '{"format": 1}', "damaged"),
        ("manifest.json", '{"format": 2}', "from a newer Pakli"),
        ("tables/seats.csv", "variant,lineup\n", "tables/seats.csv is missing or was changed"),
    ],
)
def test_a_damaged_or_newer_folder_gets_a_clear_message(file, text, message):
    shutil.copytree(ROOT / "tests" / "releases" / "1.0.0" / "run", "old")
    write(f"old/{file}", text)
    with pytest.raises(pakli.PakliError, match=message):
        pakli.report("old")


def test_tables_are_declared():
    tables = Tables()
    for wrong in (
        lambda: tables.add("seets", "v", "l", 1),
        lambda: tables["seets"],
        lambda: tables.add("trials", "v", "l", 1),
    ):
        with pytest.raises(KeyError):
            wrong()
    stored = run(SMALL)._contents.run
    assert stored.rows("tuning") == []
    with pytest.raises(KeyError, match="seets"):
        stored.rows("seets")


def test_a_plan_cannot_be_changed():
    plan = plan_of("deka")
    with pytest.raises(AttributeError):
        plan.notes.append("late")
    with pytest.raises(AttributeError):
        plan.lineups = ()
    with pytest.raises(TypeError):
        plan.variants["late"] = plan.baseline
