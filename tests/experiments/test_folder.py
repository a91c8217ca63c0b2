"""Run folders: never overwritten, opened again, replayed, and resumed after any kind of stop."""

import errno
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

import pakli
from experiments.running.store import Store
from tests.support import PAKLI, cli, row, run, table_bytes, write

HERE = Path(__file__).parent
SMALL = {"game": "deka", "games": 500, "lineups": ["expert,random"], "variants": {"=long": {"target": 12}}}
LONG = "game = 'deka'\ngames = '1M'\nlineups = ['mine.toml']\n[sweep]\ntarget = [8, 9, 11]\n"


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


def test_a_folder_of_format_1_opens_reports_replays_and_reruns():
    shutil.copytree(HERE / "format-1", "old")
    assert len(pakli.load("old").comparisons) > 10
    assert pakli.report("old").stat().st_size > 50_000
    assert " wins after " in pakli.replay("old", 3)
    assert run("old").seats.equals(pakli.load("old").seats)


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
    shutil.copytree(HERE / "format-1", "old")
    write(f"old/{file}", text)
    with pytest.raises(pakli.PakliError, match=message):
        pakli.report("old")


@pytest.fixture
def unbroken():
    write("mine.toml", "[[prefer]]\nscore = 'gain'")
    return table_bytes(run(write("long.toml", LONG), out="whole").path)


def started():
    command = [*PAKLI, "run", "long.toml", "--out=cut", "--jobs=1", "--no-report"]
    process, deadline = subprocess.Popen(command, stdout=subprocess.PIPE, text=True), time.monotonic() + 120
    while not list(Path("cut").glob("progress/*.npz")):
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.01)
    return process


def test_a_killed_run_resumes_to_the_same_tables_but_only_as_it_was(unbroken):
    process = started()
    process.send_signal(signal.SIGSTOP)
    with pytest.raises(pakli.PakliError, match="another Pakli process"):
        run("long.toml", out="cut", resume=True)
    process.kill()
    process.communicate()
    assert not json.loads(Path("cut/manifest.json").read_text())["complete"]
    with pytest.raises(pakli.PakliError, match="the rules or variants have changed"):
        run("long.toml", out="cut", resume=True, rules={"die_sides": 7})
    write("mine.toml", "[[prefer]]\nscore = '-gain'")
    with pytest.raises(pakli.PakliError, match="the strategies or line-ups have changed"):
        run("long.toml", out="cut", resume=True)
    assert cli("run", "cut", "--resume", "--no-report").returncode == 0
    assert table_bytes("cut") == unbroken


def test_ctrl_c_reports_what_is_finished_as_partial(unbroken):
    process = started()
    process.send_signal(signal.SIGINT)
    assert "This run is partial" in process.communicate()[0]
    assert process.returncode == 130
    assert 0 < pakli.load("cut").manifest["games_played"] < 4_000_000
    assert table_bytes(run("long.toml", out="cut", resume=True).path) == unbroken


def test_a_full_disk_and_a_damaged_checkpoint_lose_nothing(unbroken, monkeypatch):
    save = Store.__setitem__

    def save_two(store, job, tally):
        if len(list(store.folder.glob("*.npz"))) >= 2:
            raise OSError(errno.ENOSPC, "No space left on device")
        save(store, job, tally)

    with monkeypatch.context() as patch, pytest.raises(pakli.PakliError, match=r"(?s)No space left.*--resume"):
        patch.setattr(Store, "__setitem__", save_two)
        run("long.toml")
    next(Path("runs").glob("*/progress/*.npz")).write_bytes(b"PK broken")
    assert table_bytes(run("long.toml", resume=True).path) == unbroken


DYING = """
import os
from pakli.kit import batch_strategy

@batch_strategy
def first(view, legal, luck):
    if os.path.exists({flag!r}) and any(name.endswith(".npz") for *_, names in os.walk({out!r}) for name in names):
        os._exit(1)
    return legal.argmax(1)
"""


def test_a_dead_worker_loses_nothing():
    write("p.py", DYING.format(flag=os.path.abspath(write("doom", "")), out=os.path.abspath("cut")))
    config = {"game": "deka", "games": 30_000, "lineups": "p.py:first", "sweep": {"target": [8, 9, 11, 12]}}
    with pytest.raises(pakli.PakliError, match=r"(?s)worker process died.*--resume"):
        run(config, out="cut", jobs=2)
    os.remove("doom")
    assert table_bytes(run(config, out="cut", jobs=2, resume=True).path) == table_bytes(run(config, jobs=1).path)
