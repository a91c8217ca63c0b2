"""What release 1.3.0 played in games with sides, scores and roles. The checksums are never made again."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from experiments.running.runner import Runner
from tests.outcomes.test_examples import QUICK
from tests.support import ROOT, plan_of

CASES = json.loads((Path(__file__).parent / "1.3.0" / "checksums.json").read_text())


def checksum(game, lineup, matchups=False):
    plan = plan_of(ROOT / game, lineups=[lineup], games=120, strategies={} if "champions" in game else QUICK)
    job = plan.job(plan.baseline, plan.lineups[0])
    with Runner(jobs=1) as runner:
        tally = runner.cell(replace(job, matchups=True, rotations=2) if matchups else job).tally
    return int(tally.blocks["checksum"].sum())


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{Path(case['game']).stem} {case['lineup']}")
def test_the_same_seed_plays_the_same_games(case):
    assert checksum(case["game"], case["lineup"], case["matchups"]) == case["checksum"]
