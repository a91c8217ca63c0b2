"""What many tests need: quick runs, tallies without a run folder, and the command line."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import pakli
from experiments.planning.request import Request
from experiments.running.runner import Runner
from experiments.studies.registry import WHOLE_CONFIG

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "docs" / "examples"
PLANTED = str(ROOT / "tests" / "planted.py")
KERNEL_CHIPS = str(ROOT / "tests" / "outcomes" / "kernel_chips.py")
WAGERS = str(ROOT / "tests" / "wagers.py")
PAKLI = [sys.executable, "-m", "pakli"]


def run(config, function=pakli.run, **options):
    return function(config, **{"report": False, "progress": False} | options)


def told(result):
    """The answer, the cautions, and every finding with its notes."""
    contents = result._contents
    findings = [finding for section in contents.sections for finding in section.findings]
    sentences = [" ".join([f"{own.text}.", *filter(None, own.notes), own.evidence]) for own in findings]
    return "\n".join([repr(result), *sentences])


def planned(config):
    return Request("run", config).plan(WHOLE_CONFIG)


def plan_of(game, **config):
    return planned({"game": str(game), **config})


def cell(game, lineup="random", games=1000, **config):
    plan = plan_of(game, lineups=[lineup], games=games, **config)
    with Runner(jobs=1) as runner:
        return runner.cell(plan.job(plan.baseline, plan.lineups[0]))


def cli(*arguments, **options):
    return subprocess.run([*PAKLI, *map(str, arguments)], capture_output=True, text=True, **options)


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def table_bytes(folder):
    tables = {path.name: path.read_bytes() for path in Path(folder, "tables").iterdir()}
    assert "seats.csv" in tables or "tuning.csv" in tables
    return tables


def players_in(folder):
    players = {path.name: dict(np.load(path, allow_pickle=False)) for path in Path(folder, "players").iterdir()}
    assert players
    return {name: {key: array.tolist() for key, array in arrays.items()} for name, arrays in players.items()}


def row(frame, **equal):
    for column, value in equal.items():
        frame = frame[frame[column] == value]
    (only,) = frame.itertuples(index=False)
    return only


def line_of(text, fragment):
    return text[: text.index(fragment)].count("\n") + 1


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
