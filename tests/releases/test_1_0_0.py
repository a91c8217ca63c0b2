"""What release 1.0.0 played and wrote. The files beside this one were made by it, and are never made again."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import pakli
from tests.support import cell, run, write

MADE = Path(__file__).parent / "1.0.0"
FIGURES = json.loads((MADE / "figures.json").read_text())


def figures(game, lineup, games):
    rows = run({"game": game, "games": games, "seed": 7, "lineups": [lineup]}).games()
    sums = {column: rows[column].sum() for column in ("turns", "choices", "lead_changes", "margin")}
    return {"games": len(rows), "first_seat_wins": (rows.winner == 1).sum(), **sums}


def moves_told():
    """A replay without the movements of cards, which that release did not tell."""
    story = pakli.replay("old", 5, variants="aces", rotation=1)
    return [line for line in story.splitlines() if not line.lstrip().startswith("From ")]


@pytest.mark.parametrize(("game", "lineup"), [(game, lineup) for game in FIGURES for lineup in FIGURES[game]])
def test_every_built_in_strategy_plays_the_same_games(game, lineup):
    assert figures(game, lineup, FIGURES[game][lineup]["games"]) == FIGURES[game][lineup]


def test_its_copy_of_a_game_plays_the_same_games():
    shutil.copy(MADE / "my_deka.py.txt", "my_deka.py")
    for lineup in ("random", "expert"):
        assert figures("my_deka.py", lineup, 1000) == FIGURES["deka"][lineup]


@pytest.mark.parametrize("name", ["built-in-game", "own-game"])
def test_its_folders_open_draw_replay_and_play_again(name):
    shutil.copytree(MADE / name, "old")
    assert len(pakli.load("old").comparisons) > 10
    assert pakli.load("old").manifest == json.loads(Path("old/manifest.json").read_text())
    assert pakli.report("old").stat().st_size > 50_000
    assert " wins after " in pakli.replay("old", 3)
    assert run("old").seats.equals(pakli.load("old").seats)


def test_its_tables_are_written_again_with_the_same_columns_and_figures():
    shutil.copytree(MADE / "own-game", "old")
    old, new = pakli.load("old").tables, run("old").tables
    assert new.keys() - old.keys() == {"scores", "score_counts", "leaders", "skill", "skill_changes"}
    for name in ("metrics", "comparisons"):  # these have since gained rows about the cards and the leader
        new[name] = new[name][~new[name].metric.str.match("value_|plays_|card_swing|runaway|settled")].reset_index(
            drop=True
        )
    for name in old:  # an interval's tenth digit depends on SciPy's version
        pd.testing.assert_frame_equal(new[name], old[name], rtol=1e-8, atol=0)


def test_a_deal_of_a_users_game_is_told_as_it_was_and_its_event_is_no_win_rate():
    shutil.copytree(MADE / "own-game", "old")
    assert moves_told() == (MADE / "own-game.txt").read_text().splitlines()
    stored = pakli.load("old")._contents.run
    assert (stored.subject("win_streak"), stored.subject("win_acer.toml")) == ("event", "strategy")


def test_its_folder_still_replays_a_game_whose_data_it_did_not_copy():
    shutil.copytree(MADE / "own-game", "old")
    game = Path("old/inputs/duel.py")
    game.write_text(game.read_text().replace("ACE = 0", 'ACE = int(open(__file__.replace(".py", ".txt")).read())'))
    write("duel.txt", "0")
    assert moves_told() == (MADE / "own-game.txt").read_text().splitlines()


def test_its_copy_of_a_game_takes_card_changes_as_the_built_in_game_does():
    shutil.copy(MADE / "my_deka.py.txt", "my_deka.py")
    rules = {"card.plus3.draws": 2, "card.blue_star.copies": 4, "card.thief.like": "red star"}
    assert cell("my_deka.py", rules=rules).same_games(cell("deka", rules=rules))
