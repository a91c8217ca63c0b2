"""What release 1.2.0 trained and wrote. The files beside this one were made by it, and are never made again."""

import shutil
from pathlib import Path

import pytest

import pakli
from strategies.learned.school import School
from tests.support import players_in, row, run

MADE = Path(__file__).parent / "1.2.0"
TOLD = {"deka": "Seat 1 wins after 17 turns", "kutyavilag": "Seat 4 wins after 240 turns"}


@pytest.mark.parametrize("game", TOLD)
def test_its_config_trains_the_same_players(game):
    assert players_in(run(MADE / game / "inputs" / f"{game}-learned.toml").path) == players_in(MADE / game)


@pytest.mark.parametrize("game", TOLD)
def test_its_stored_players_play_the_same_games(game, monkeypatch):
    monkeypatch.setattr(School, "lesson", lambda *_: pytest.fail("it trained"))
    old = pakli.load(shutil.copytree(MADE / game, "old"))
    assert (old.games().winner == 1).mean() == pytest.approx(row(old.seats, seat=1).win_rate)
    assert TOLD[game] in pakli.replay(old, 3)
