"""What many tests need: quick runs, tallies without a run folder, and the command line."""

import subprocess
import sys
from pathlib import Path

import pakli
from experiments.planning.request import Request
from experiments.running.runner import Runner, cell_of

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "docs" / "examples"
PLANTED = str(ROOT / "tests" / "planted.py")
PAKLI = [sys.executable, "-m", "pakli"]


def run(config, function=pakli.run, **options):
    return function(config, **{"report": False, "progress": False} | options)


def plan_of(game, **config):
    return Request("run", {"game": str(game), **config}).plan()


def cell(game, lineup="random", games=1000, **config):
    plan, runner = plan_of(game, lineups=[lineup], games=games, **config), Runner(jobs=1)
    job = plan.job(plan.baseline, plan.lineups[0])
    runner.play([job])
    return cell_of(runner, job)


def cli(*arguments, **options):
    return subprocess.run([*PAKLI, *map(str, arguments)], capture_output=True, text=True, **options)


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def table_bytes(folder):
    tables = {path.name: path.read_bytes() for path in Path(folder, "tables").iterdir()}
    assert "seats.csv" in tables or "tuning.csv" in tables
    return tables


def row(frame, **equal):
    for column, value in equal.items():
        frame = frame[frame[column] == value]
    (only,) = frame.itertuples(index=False)
    return only
