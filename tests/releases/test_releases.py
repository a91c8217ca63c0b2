"""A stored run and a program from each release. The files beside this one were made by it, and are never made again.

bazaar.py was written by a model that had read only the manual.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import pakli
from pakli.studio.messages import Openable
from pakli.studio.tries import Tries
from simulator.script.trials.leaks import look_for_leaks
from strategies.learned.training.trainer import Trainer
from tests.support import cell, plan_of, row, run, write

MADE = Path(__file__).parent
DEKA_TURNS = 20_882  # in the first 1,000 random games of seed 7


def stored(release):
    return shutil.copytree(MADE / release / "run", "old")


def turns(game, lineup):
    return run({"game": game, "games": 1000, "seed": 7, "lineups": [lineup]}).games().turns.sum()


def moves_told():
    """A replay without the movements of cards, which 1.0.0 did not tell."""
    story = pakli.replay("old", 5, variants="aces", rotation=1)
    return [line for line in story.splitlines() if not line.lstrip().startswith("From ")]


@pytest.mark.parametrize("release", ["1.0.0", "1.4.0"])
def test_a_stored_run_opens_draws_and_replays(release):
    old = pakli.load(stored(release))
    assert len(old.metrics) > 30 and old.manifest == json.loads(Path("old/manifest.json").read_text())
    assert 'class="picture' in pakli.report("old").read_text("utf-8") and len(list(Path("old/figures").iterdir())) > 3
    assert " after " in pakli.replay("old", 3).splitlines()[-1]


def test_stored_tries_open_whole():
    shutil.copytree(MADE / "1.5.0" / "tries", "tries")
    tries = Tries(Openable("kutyavilag"))
    assert tries.stored.model_dump() == json.loads(tries.file.read_text()) and tries.current.tag == "helps"
    assert tries[2].changes == {"starter": "rotate", "card.howl.draws": 1}


def test_the_first_releases_tables_are_written_again_with_the_same_columns_and_figures():
    old, new = pakli.load(stored("1.0.0")).tables, run("old").tables
    assert new.keys() - old.keys() == {"scores", "score_counts", "leaders", "skill", "skill_changes"}
    for name in ("metrics", "comparisons"):  # these have since gained rows about the cards, the leader and draws
        new[name] = new[name][~new[name].metric.str.match("value_|plays_|card_swing|runaway|settled|draws")]
    for name in old:  # an interval's tenth digit depends on SciPy's version
        pd.testing.assert_frame_equal(new[name].reset_index(drop=True), old[name], rtol=1e-8, atol=0)


def test_the_first_releases_deal_is_told_as_it_was_even_with_data_that_it_did_not_copy():
    contents, told = pakli.load(stored("1.0.0"))._contents.run, (MADE / "1.0.0" / "deal.txt").read_text().splitlines()
    assert (contents.subject("win_streak"), contents.subject("win_acer.toml")) == ("event", "strategy")
    assert moves_told() == told
    game = Path("old/inputs/duel.py")
    game.write_text(game.read_text().replace("ACE = 0", 'ACE = int(open(__file__.replace(".py", ".txt")).read())'))
    write("duel.txt", "0")
    assert moves_told() == told


def test_the_first_releases_copy_of_deka_plays_the_same_games_as_do_the_built_in_games():
    shutil.copy(MADE / "1.0.0" / "my_deka.py.txt", "my_deka.py")
    assert turns("my_deka.py", "random") == turns("deka", "random") == DEKA_TURNS
    assert (turns("deka", "expert"), turns("kutyavilag", "expert")) == (19_865, 209_812)
    rules = {"card.plus3.draws": 2, "card.blue_star.copies": 4, "card.thief.like": "red star"}
    assert cell("my_deka.py", rules=rules).same_games(cell("deka", rules=rules))


def test_stored_players_play_the_same_games(monkeypatch):
    monkeypatch.setattr(Trainer, "train", lambda *_: pytest.fail("it trained"))
    old = pakli.load(stored("1.4.0"))
    assert old.games(lineup="learned").choices.mean() == pytest.approx(
        row(old.metrics, lineup="learned", metric="choices").value
    )


def test_a_deal_that_a_mended_fault_has_changed_says_so():
    with pytest.raises(pakli.PakliError, match=r"a fault that was mended after Pakli 1\.4\.0 has changed"):
        pakli.replay(stored("1.4.0"), 0, lineup="search,random")


def test_a_stored_script_that_is_now_refused_says_so():
    game = Path(stored("1.4.0"), "inputs", "auction.py")
    game.write_text(game.read_text().replace("    won = Zone()\n", "    won = Zone()\n    __bool__ = None\n"))
    with pytest.raises(pakli.PakliError, match=r"(?s)has __bool__.*mended after Pakli 1\.4\.0"):
        pakli.replay("old", 0)


def test_a_newcomers_script_plays_the_same_games_and_keeps_its_secrets():
    game = MADE / "1.4.0" / "bazaar.py"
    assert cell(game, games=120).tally.blocks["checksum"].sum() == 1_011_124_900
    assert look_for_leaks(plan_of(game).baseline, 20, 1) > 20
