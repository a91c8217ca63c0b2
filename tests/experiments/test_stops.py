"""Nothing is lost, whatever stops a run."""

import errno
import functools
import itertools
import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest

import pakli
from experiments.planning.jobs import Chunk
from experiments.running.checkpoints import CheckpointStore
from experiments.running.executors import ThreadExecutor
from experiments.running.runner import Runner
from experiments.stored import folder
from reports.terminal import ProgressBar
from simulator.engine.moves import Halted
from tests.support import PAKLI, PLANTED, cli, plan_of, planned, run, table_bytes, wait_until, write

GAMES = 500_000
LONG = f"game = 'deka'\ngames = {GAMES}\nlineups = ['mine.toml']\n[sweep]\ntarget = [8, 9, 11]\n"


@functools.cache
def whole_run():
    return table_bytes(run("long.toml", out="whole").path)


@pytest.fixture
def unbroken():
    write("mine.toml", "[[prefer]]\nscore = 'gain'")
    write("long.toml", LONG)
    return whole_run()


def progress():
    return {path.name: path.read_bytes() for path in Path("cut").glob("progress/*.npz")}


def started(*arguments, until=progress):
    command = [*PAKLI, "run", *(arguments or ["long.toml", "--jobs=1"]), "--out=cut"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    process = subprocess.Popen(command, start_new_session=True, **pipes)
    wait_until(lambda: until() or process.poll() is not None)
    assert process.poll() is None
    return process


def files(path="cut"):
    return {file: (file.stat().st_mtime_ns, file.read_bytes()) for file in Path(path).rglob("*") if file.is_file()}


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


@pytest.mark.parametrize(
    "again", [("cut", {}), (PLANTED, {"games": 100, "lineups": ["random"], "out": "cut"})], ids=["folder", "command"]
)
def test_a_run_that_is_killed_while_its_game_is_first_checked_and_compiled_resumes(again):
    command = [*PAKLI, "run", PLANTED, "--games=100", "--lineup=random", "--out=cut"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=os.environ | {"PAKLI_CACHE": "cold"}) as process:
        assert any(b"Checking" in line for line in process.stderr)
        process.kill()
    config, options = again
    assert table_bytes(run(config, resume=True, **options).path) == table_bytes(run(PLANTED, games=100).path)


def test_a_resume_starts_a_run_that_was_killed_before_it_had_a_folder():
    config = {"game": "deka", "games": 100, "lineups": "random"}
    assert table_bytes(run(config, out="cut", resume=True).path) == table_bytes(run(config).path)


@pytest.mark.parametrize("out", [None, "new/deeper/run", "mine"])
def test_a_refused_run_removes_the_folders_that_it_made_and_no_other(out, monkeypatch):
    def refuse(*_):
        raise pakli.PakliError("refused")

    Path("mine").mkdir()
    monkeypatch.setattr("experiments.commands.checking._check_new_cards", refuse)
    with pytest.raises(pakli.PakliError, match=r"^refused$"):
        run({"game": "deka"}, out=out)
    assert list(Path().rglob("*")) == [Path("mine")]


def test_a_full_disk_and_a_damaged_checkpoint_lose_nothing(unbroken, monkeypatch):
    save = CheckpointStore.__setitem__

    def save_two(store, job, tally):
        if len(list(store.blobs.folder.glob("*.npz"))) >= 2:
            raise OSError(errno.ENOSPC, "No space left on device")
        save(store, job, tally)

    with monkeypatch.context() as patch, pytest.raises(pakli.PakliError, match=r"(?s)No space left.*--resume"):
        patch.setattr(CheckpointStore, "__setitem__", save_two)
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


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stop_reports_what_is_finished_and_its_advice_works(unbroken, stop):
    process = started()
    process.send_signal(stop)
    said, advised = process.communicate()
    assert process.returncode == 128 + stop
    assert "This run is partial" in said and "This run is partial" in Path("cut/report.html").read_text()
    assert 0 < pakli.load("cut").manifest["games_played"] < 4 * GAMES
    assert cli(*advised.partition("To go on: pakli ")[2].split(), "--no-report").returncode == 0
    assert table_bytes("cut") == unbroken
    assert not Path("cut/report.html").exists() and not Path("cut/summary.md").exists()  # they were of the old tables


ENDLESS_SEARCH = "game = 'kutyavilag'\nlineups = 'search'\nrules.target = 30\n[strategies.search]\nrollouts = 100_000"
SLEEPER = """
import os, pathlib, time
from pakli.kit import batch_strategy

os.getppid = lambda first=os.getppid(): first  # as on Windows, where an orphan keeps its parent's number

@batch_strategy
def slow(view, legal, luck):
    pathlib.Path("asleep").touch()
    time.sleep(3600)
"""


def test_a_search_that_would_take_hours_is_halted_inside_its_game():
    job = (plan := planned(write("slow.toml", ENDLESS_SEARCH))).job(plan.baseline, plan.lineups[0])
    job.play(range(0))
    executor = ThreadExecutor(1)
    future = executor.submit(Chunk(job, range(1)))
    time.sleep(0.3)
    executor.shutdown()
    assert isinstance(future.exception(timeout=60), Halted)


@pytest.mark.parametrize(("jobs", "stop"), [(1, signal.SIGINT), (2, signal.SIGINT), (2, signal.SIGKILL)])
def test_a_stop_does_not_wait_for_a_chunk_and_leaves_no_workers(jobs, stop, monkeypatch):
    monkeypatch.setenv("PATH", "")  # so there is no pgrep to find them with
    write("p.py", SLEEPER)
    process = started("deka", "--lineup=p.py:slow", "--no-studies", f"--jobs={jobs}", until=Path("asleep").exists)
    children = psutil.Process(process.pid).children(recursive=True)
    assert bool(children) == (jobs > 1)
    (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)  # a terminal sends Ctrl-C to the whole group
    said = process.communicate(timeout=60)[1]
    wait_until(lambda: all(not child.is_running() or child.status() == "zombie" for child in children))
    assert stop == signal.SIGKILL or ("To go on: pakli run cut --resume" in said and "Traceback" not in said)


def test_a_killed_resume_leaves_the_earlier_results_and_a_finished_one_writes_nothing(unbroken):
    first = started()
    first.send_signal(signal.SIGINT)
    first.communicate()
    games, page, saved = pakli.load("cut").manifest["games_played"], Path("cut/report.html").read_bytes(), progress()
    second = started("long.toml", "--jobs=1", "--resume", until=lambda: progress() != saved)
    second.kill()
    second.communicate()
    assert pakli.load("cut").manifest["games_played"] == games > 0
    assert Path("cut/report.html").read_bytes() == page
    assert table_bytes(run("cut", resume=True, report=True).path) == unbroken
    before = files()
    run("cut", resume=True, report=True)
    assert files() == before


def stopped_while(monkeypatch, owner, name, after, **options):
    """Run long.toml into cut/, with Ctrl-C in place of one call of a function."""
    function, calls = getattr(owner, name), itertools.count()

    def or_stop(*arguments):
        if next(calls) == after:
            raise KeyboardInterrupt
        return function(*arguments)

    with (
        monkeypatch.context() as patch,
        pytest.raises(KeyboardInterrupt, match="To go on: pakli run cut --resume") as stop,
    ):
        patch.setattr(owner, name, or_stop)
        run("long.toml", out="cut", **options)
    assert stop.value.result.manifest == pakli.load("cut").manifest


@pytest.mark.parametrize(("step", "complete"), [("write_atomically", False), ("insisting", True)])
def test_results_are_replaced_in_one_step(unbroken, monkeypatch, step, complete):
    stopped_while(monkeypatch, ProgressBar, "advance", 8, report=True)
    stopped_while(monkeypatch, folder, step, 5, resume=True)  # among the staged tables, or while they are moved
    result = pakli.load("cut")
    assert (result.manifest["complete"], result.seats.games.min() == GAMES and len(result.seats) == 8) == (
        complete,
        complete,
    )
    assert Path("cut/report.html").exists() != complete
    assert table_bytes(run("cut", resume=True, report=True).path) == unbroken
    assert "partial" not in Path("cut/summary.md").read_text()


def test_any_damage_to_progress_or_the_manifest_is_made_good(unbroken, monkeypatch):
    monkeypatch.setattr("experiments.running.runner.CHECKPOINT_SECONDS", 1e9)  # so that each save is of another job
    stopped_while(monkeypatch, CheckpointStore, "__setitem__", 3)
    first, second, third, *_ = Path("cut").glob("progress/*.npz")
    shutil.copy(first, second)  # whole, but of another job
    first.write_bytes(first.read_bytes()[:900] + b"\x07" + first.read_bytes()[901:])
    third.write_bytes(b"")
    write("cut/manifest.json", "{")
    with pytest.raises(pakli.PakliError, match="command that started the run again, with: --out cut --resume"):
        run("cut", resume=True)
    with pytest.raises(pakli.PakliError, match="the seed has changed"):
        run("long.toml", out="cut", resume=True, seed=2)
    assert table_bytes(run("long.toml", out="cut", resume=True).path) == unbroken


def test_progress_that_is_damaged_in_mid_run_is_played_again():
    job = (plan := plan_of("deka", games=500)).job(plan.baseline, plan.lineups[0])
    with Runner(CheckpointStore(Path("progress"))) as runner:
        whole = runner.cell(job).tally
        write(next(Path("progress").iterdir()), "junk")
        assert runner.cell(job).tally == whole


def test_a_run_in_a_folder_named_like_a_bundled_config_resumes_as_advised():
    run({"game": "deka", "games": 10}, out="deka")
    assert run("deka", resume=True).manifest["games_played"] == 10
    assert pakli.load("deka").manifest["command"] == "pakli run ./deka"


def test_only_a_disk_error_blames_the_disk(monkeypatch):
    def fail(*_):
        raise OSError(errno.EMFILE, "Too many open files")

    monkeypatch.setattr(ThreadExecutor, "submit", fail)
    with pytest.raises(pakli.PakliError, match="Too many open files") as raised:
        run({"game": "deka"})
    assert not re.search("cannot (use|write)|space", str(raised.value))


def test_a_closed_pipe_does_not_stop_a_run():
    reading, writing = os.pipe()
    os.close(reading)
    command = [
        *PAKLI,
        "compare",
        "deka",
        "--variant=target=10",
        "--lineup=expert",
        "--games=100",
        "--out=a",
    ]  # its note comes before play
    assert subprocess.run(command, stdout=writing, stderr=writing).returncode == 0
    assert Path("a/report.html").exists()
