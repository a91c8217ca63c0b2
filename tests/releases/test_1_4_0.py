"""What release 1.4.0 played in scripts. The checksums are never made again.

bazaar.py was written by a model that had read only the manual.
"""

import json
from pathlib import Path

import pytest

from simulator.script.trials.leaks import look_for_leaks
from tests.releases.test_1_3_0 import checksum
from tests.support import plan_of

MADE = Path(__file__).parent / "1.4.0"
CASES = json.loads((MADE / "checksums.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{Path(case['game']).stem} {case['lineup']}")
def test_the_same_seed_plays_the_same_games(case):
    assert checksum(case["game"], case["lineup"]) == case["checksum"]


def test_a_newcomers_game_keeps_its_secrets():
    assert look_for_leaks(plan_of(MADE / "bazaar.py").baseline, 20, 1) > 20
