"""A real Dask scheduler and workers on loopback, in a folder of their own."""

import ast
import gc
import itertools
import json
import shutil
import socket
import subprocess
import sys
import threading
from pathlib import Path

import distributed
import numpy as np
import pytest

import pakli
from experiments.running import cluster, training
from reports.terminal import ProgressBar
from simulator.files.disk import packed, unpacked
from strategies.learned.training.trainer import Trainer
from tests.experiments.test_dependencies import FILES, LAZY_FILES, lay_out
from tests.support import EXAMPLES, PAKLI, ROOT, WAGERS, players_in, run, table_bytes, wait_until, write

CONFIG = "game = 'pirates.py'\ngames = '1M'\nlineups = ['pirates-greedy.toml,random']\n[sweep]\ntarget = [10, 14]"
WORKER = ["--no-nanny", "--no-dashboard", "--host=127.0.0.1", "--dashboard-address=127.0.0.1:0"]


def other_version():
    shutil.copytree(ROOT / "simulator", "other/simulator")
    write("other/simulator/__init__.py", "__version__ = '0.1'")
    return "other"


def once(monkeypatch, moment, action, after=0):
    """Do something in the middle of a run: when a stage begins, or when a chunk has come in."""
    calls, usual = itertools.count(), getattr(ProgressBar, moment)

    def then_act(bar, what, *more, **keywords):
        usual(bar, what, *more, **keywords)
        if what and next(calls) == after:
            action()

    monkeypatch.setattr(ProgressBar, moment, then_act)


@pytest.fixture
def dask(monkeypatch):
    """The scheduler's address and process, and a function that starts a worker and waits for it."""
    folder, processes = Path("elsewhere").absolute(), []
    folder.mkdir()
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "1")

    def start(*arguments, cwd=folder):
        processes.append(
            subprocess.Popen([sys.executable, "-m", "dask", *arguments], cwd=cwd, stderr=subprocess.DEVNULL)
        )
        return processes[-1]

    start(
        "scheduler",
        "--host=127.0.0.1",
        "--port=0",
        "--no-dashboard",
        "--dashboard-address=127.0.0.1:0",
        "--scheduler-file=at.json",
    )
    try:
        wait_until(lambda: (folder / "at.json").exists() and (folder / "at.json").read_text().strip().endswith("}"))
        address = json.loads((folder / "at.json").read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:

            def start_worker(threads=1, **options):
                known = set(client.nthreads())
                worker = start("worker", address, f"--nthreads={threads}", *WORKER, **options)
                wait_until(lambda: set(client.nthreads()) - known)
                return worker

            yield address, processes[0], start_worker
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_same_tables(dask):
    address, _, start_worker = dask
    workers = [start_worker(), start_worker()]
    for name in ("pirates.py", "pirates-greedy.toml"):
        shutil.copy(EXAMPLES / name, name)
    local = table_bytes(run(write("my.toml", CONFIG)).path)
    command = [*PAKLI, "run", "my.toml", "--out=far", "--no-report", f"--scheduler={address}"]
    with subprocess.Popen(command) as process:
        wait_until(lambda: list(Path("far").glob("progress/*.npz")) or process.poll() is not None)
        assert process.poll() is None
        workers[0].kill()
        assert process.wait(120) == 0
    assert table_bytes("far") == local


def test_a_worker_with_many_threads_plays_a_script_and_a_strategy_file(dask):
    address, _, start_worker = dask
    start_worker(threads=8)
    write("high.toml", "[[prefer]]\nscore = 'turn'")
    config = {"game": str(EXAMPLES / "goofspiel.py"), "games": 20_000, "lineups": "high.toml,random"}
    assert table_bytes(run(config, scheduler=address).path) == table_bytes(run(config).path)


def test_a_parse_survives_another_thread_that_loads_arrays_in_the_middle_of_it():
    """Dask times the garbage collector in Python, which is where threads can change places during a parse."""
    saved, loaders = packed({"wins": np.arange(3)}), []

    def meanwhile(phase, facts):
        if not loaders:
            loaders.append(threading.Thread(target=unpacked, args=(saved,)))
            loaders[0].start()
            loaders[0].join(0.5)

    text = "x = [1, 2]\n" * 20_000
    gc.collect()
    gc.callbacks.append(meanwhile)
    try:
        assert len(ast.parse(text).body) == 20_000
    finally:
        gc.callbacks.remove(meanwhile)
    loaders[0].join()


def test_a_worker_with_another_version_is_refused(dask):
    address, _, start_worker = dask
    start_worker(cwd=other_version())
    with pytest.raises(pakli.PakliError, match=r"has Pakli 0\.1 .* Install the same version"):
        run({"game": "deka"}, scheduler=address)


def test_a_scheduler_that_does_not_answer_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(cluster, "TIMEOUT_SECONDS", 1)
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        pytest.raises(pakli.PakliError, match="no Dask scheduler answers"),
    ):
        run({"game": "deka"}, scheduler=f"127.0.0.1:{silent.getsockname()[1]}")
    assert not Path("runs").exists()


def test_one_thread_is_used_and_gets_every_file_without_a_shared_disk(dask, monkeypatch):
    address, _, start_worker = dask
    start_worker()
    tattle = "\nimport os\nopen(f'played-by-{os.getpid()}', 'w').close()\n"
    lay_out(FILES | LAZY_FILES | {"sides.py": LAZY_FILES["sides.py"] + tattle})
    config = {"game": "game/dash.py", "games": 500, "lineups": "game/lazy.py:lazy,random"}
    local = table_bytes(run(config, jobs=1).path)
    once(monkeypatch, "stage", lambda: shutil.rmtree("game"))
    assert table_bytes(run(config, scheduler=address).path) == local
    assert len(list(Path("elsewhere").glob("played-by-*"))) == 1


def test_a_late_worker_with_another_version_is_refused(dask, monkeypatch):
    address, _, start_worker = dask
    start_worker()
    once(monkeypatch, "advance", lambda: start_worker(cwd=other_version()))
    with pytest.raises(pakli.PakliError, match=r"(?s)joined the cluster has Pakli 0\.1 .*--resume"):
        run({"game": "deka", "games": "1B"}, scheduler=address)


def test_a_cluster_that_loses_every_worker_between_stages_is_waited_for_and_then_given_up(dask, monkeypatch):
    address, _, start_worker = dask
    config, worker = {"game": "deka", "games": 2000, "studies": "assumptions"}, start_worker()
    monkeypatch.setattr(cluster, "GRACE_SECONDS", 2)
    once(monkeypatch, "stage", worker.kill, after=1)
    with pytest.raises(pakli.PakliError, match=r"(?s)has lost all its workers.*pakli run cut --resume"):
        run(config, scheduler=address, out="cut")
    assert table_bytes(run("cut", resume=True).path) == table_bytes(run(config).path)


def test_a_chunk_that_kills_its_workers_ends_the_run(dask):
    address, _, start_worker = dask
    for _ in range(3):
        start_worker()
    write("p.py", "import os\nfrom pakli.kit import *\n@batch_strategy\ndef fatal(view, legal, luck):\n    os._exit(1)")
    with pytest.raises(pakli.PakliError, match="the same games killed 2 workers"):
        run({"game": "deka", "games": 1, "lineups": "p.py:fatal"}, scheduler=address)


def test_a_lost_scheduler_is_a_clear_error(dask):
    address, scheduler, start_worker = dask
    start_worker()
    command = [*PAKLI, "run", "deka", "--games=1B", "--lineup=random", "--out=cut", f"--scheduler={address}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: list(Path("cut").glob("progress/*.npz")) or process.poll() is not None)
        scheduler.kill()
        said = process.communicate(timeout=120)[1]
    assert process.returncode == 2 and "Traceback" not in said
    assert said.endswith("no longer answers.\nWhat was played is kept. To go on: pakli run cut --resume\n")


def test_a_cluster_trains_the_same_players(dask, monkeypatch):
    address, _, start_worker = dask
    start_worker()
    config = {"game": WAGERS, "games": 3000, "lineups": ["learned"], "studies": ["challenge"]}
    config["strategies"] = {"learned": {"effort": 0.02, "trainings": 2}}
    here = run(config).path
    monkeypatch.setattr(training, "recall", lambda part, name: None)
    monkeypatch.setattr(Trainer, "train", lambda *_: pytest.fail("it trained at home"))
    there = run(config, scheduler=address).path
    assert players_in(there) == players_in(here) and table_bytes(there) == table_bytes(here)
