"""A real Dask scheduler and workers on loopback, in a folder of their own."""

import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import pakli
from experiments.running import cluster
from tests.support import EXAMPLES, PAKLI, ROOT, run, table_bytes, wait_until, write

CONFIG = "game = 'pirates.py'\ngames = '2M'\nlineups = ['pirates-greedy.toml,random']\n[sweep]\ntarget = [10, 14]"
WORKER = ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]


@pytest.fixture
def dask():
    """The scheduler's address, and a function that starts a worker."""
    folder, processes = Path("elsewhere").absolute(), []
    folder.mkdir()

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
        yield address, lambda **options: start("worker", address, *WORKER, "--dashboard-address=127.0.0.1:0", **options)
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_same_tables(dask):
    import distributed

    address, start_worker = dask
    workers = [start_worker(), start_worker()]
    for name in ("pirates.py", "pirates-greedy.toml"):
        shutil.copy(EXAMPLES / name, name)
    local = table_bytes(run(write("my.toml", CONFIG)).path)
    with distributed.Client(address) as client:
        client.wait_for_workers(2, timeout=60)
    command = [*PAKLI, "run", "my.toml", "--out=far", "--no-report", f"--scheduler={address}"]
    with subprocess.Popen(command) as process:
        wait_until(lambda: list(Path("far").glob("progress/*.npz")) or process.poll() is not None)
        assert process.poll() is None
        workers[0].kill()
        assert process.wait(120) == 0
    assert table_bytes("far") == local


def test_a_worker_with_another_version_is_refused(dask):
    address, start_worker = dask
    shutil.copytree(ROOT / "simulator", "other/simulator")
    write("other/simulator/__init__.py", "__version__ = '0.1'")
    start_worker(cwd="other")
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
