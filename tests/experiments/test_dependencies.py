"""All that a user's code imports or reads is found, counted by content, and kept with the run."""

import enum
import gc
import importlib
import re
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import pakli
from experiments.running.checkpoints import CheckpointStore
from simulator.files.programs import Program
from simulator.jit.compiling import entry, kernel
from simulator.jit.fingerprints import fingerprint
from tests.support import cell, cli, run, table_bytes, write

DASH = """
import csv
from pathlib import Path

import prices
from pakli.kit import *

def cards(rules):
    with (Path(__file__).parent / "data" / "cards.csv").open() as sheet:
        return [Card(name, "gem", int(copies), {"points": float(points)}) for name, copies, points in csv.reader(sheet)]

@kernel
def apply(state, rules, card):
    table, seat = state.table, state.table.seat
    take(state, seat, card)
    put(table.played, card)
    table.score[seat] += rules.points[card] + prices.Bonus.PLAY.value
    draw(state, seat)
    if table.score[seat] >= prices.GOAL:
        finish(state, 0, seat)
    table.seat = 1 - seat

@kernel
def deal(state, rules):
    draw_many(state, 0, 2)
    draw_many(state, 1, 2)

GAME = Game("dash", rules=[Rule("idle", False, "")], kinds={"gem": ""}, cards=cards, traits=["points"],
    endings={"rich": "reached the goal"}, table={"score": (int, 2), "played": Pile}, deal=deal,
    legal=lambda view: held(view.hand), apply=apply, standing=lambda state, rules, seat: state.table.score[seat])
"""
FILES = {
    "dash.py": DASH,
    "prices.py": "from enum import IntEnum\nfrom lore.goals import GOAL\nclass Bonus(IntEnum):\n    PLAY = 0\n",
    "lore/goals.py": "GOAL = int(open('goal.txt').read())\n",
    "goal.txt": "12",
    "data/cards.csv": "ruby,30,1\nopal,10,2\n",
}
LAZY = """
from pathlib import Path
from pakli.kit import batch_strategy

@batch_strategy
def lazy(view, legal, luck):
    from sides import pick
    return pick(legal, Path(__file__).with_name("side.txt").read_text())
"""
LAZY_FILES = {
    "lazy.py": LAZY,
    "sides.py": "def pick(legal, side):\n    return legal.argmax(1) if side == 'low' else legal.cumsum(1).argmax(1)\n",
    "side.txt": "low",
}


def lay_out(files, folder="game"):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        write(Path(folder, name), text)


def edit(file, old, new):
    assert old in Path(file).read_text()
    write(file, Path(file).read_text().replace(old, new))


def copied(result):
    inputs = result.path / "inputs"
    return {file.relative_to(inputs).as_posix(): file.read_text() for file in inputs.rglob("*") if file.is_file()}


def test_modules_and_data_are_found_from_any_folder_and_the_run_stands_without_them():
    lay_out(FILES)
    result = run("game/dash.py", games=500)
    assert copied(result) == FILES
    story = pakli.replay(result.path, 3)
    shutil.rmtree("game")
    assert pakli.replay(result.path, 3) == story
    assert table_bytes(run(result.path).path) == table_bytes(result.path)


def test_an_edit_to_a_helper_gets_past_the_caches():
    lay_out(FILES)
    before = run("game/dash.py", games=500).length["mean"][0]
    edit("game/prices.py", "PLAY = 0", "PLAY = 5")
    assert before > 12 and run("game/dash.py", games=500).length["mean"][0] == 3


def test_a_changed_sheet_gives_other_figures_but_never_another_replay():
    lay_out(FILES)
    result = run("game/dash.py", games=500)
    story = pakli.replay(result.path, 3)
    edit("game/data/cards.csv", "30,1", "30,6")
    assert run("game/dash.py", games=500).length["mean"][0] < result.length["mean"][0] / 2
    assert pakli.replay(result.path, 3) == story
    edit(result.path / "inputs/data/cards.csv", "30,1", "30,6")
    with pytest.raises(pakli.PakliError, match=r"inputs/data/cards\.csv has changed since that run"):
        pakli.replay(result.path, 3)


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("prices.py", "= 0", "= 1"),
        ("lore/goals.py", "int(", "1 + int("),
        ("goal.txt", "12", "13"),
        ("data/cards.csv", "30", "31"),
    ],
)
def test_a_resume_is_refused_by_the_name_of_the_file_that_changed(file, old, new):
    lay_out(FILES)
    run("game/dash.py", games=50, out="a")
    edit(f"game/{file}", old, new)
    with pytest.raises(pakli.PakliError, match=f"cannot resume: game/{file} has changed"):
        run("game/dash.py", games=50, out="a", resume=True)


@pytest.mark.parametrize("jobs", [1, 2])
def test_what_a_plug_in_reads_only_when_it_is_asked_counts_too(jobs):
    lay_out(LAZY_FILES)
    config = {"game": "deka", "games": 600, "lineups": "game/lazy.py:lazy"}
    assert copied(run(config, out="a", jobs=jobs)) == LAZY_FILES
    write("game/side.txt", "high")
    with pytest.raises(pakli.PakliError, match=r"game/side\.txt has changed"):
        run(config, out="a", resume=True)


def test_libraries_hidden_files_and_what_it_writes_are_not_its_inputs():
    text = "import statistics, scipy.stats\nopen('.token').read()\nopen('log', 'w').close()\nopen('log').read()\n"
    lay_out({"p.py": text, "statistics.py": "1 / 0", ".token": "secret"}, ".")
    assert [path.name for path in Program("p.py", Path("p.py")).files] == ["p.py"]


def test_a_module_on_the_users_own_search_path_is_copied_and_found_again(monkeypatch):
    lay_out({name: text for name, text in FILES.items() if name != "lore/goals.py"})
    lay_out({"lore/goals.py": FILES["lore/goals.py"]}, "shelf")
    with monkeypatch.context() as patch:
        patch.syspath_prepend("shelf")
        result = run("game/dash.py", games=50)
    shutil.rmtree("shelf")
    assert "shelf/lore/goals.py" in copied(result)
    assert " wins after " in pakli.replay(result.path, 3)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("ruby,30,40000", "card 'ruby': the trait 'points' is 40000.0. Use a whole number from -32,768 to 32,767."),
        ("ruby,30,1.9", "card 'ruby': the trait 'points' is 1.9."),
        ("ruby,-8,1", "card 'ruby': the number of copies is -8."),
        ("ru\tby,30,1", r"the card 'ru\tby' has a control character"),
        ("ruby,many,1", "dash.py, line 10: ValueError"),
    ],
)
def test_a_card_that_does_not_fit_is_named(row, message):
    lay_out(FILES | {"data/cards.csv": row})
    with pytest.raises(pakli.PakliError, match=re.escape(message)):
        run("game/dash.py")


def key_of(value):
    helper = type(sys)("helper")
    helper.VALUE = value
    return fingerprint(lambda: helper.VALUE)


@pytest.mark.parametrize(
    "make",
    [
        lambda n: enum.IntEnum("Worth", {"COIN": n}),
        lambda n: enum.Enum("Worth", {"COIN": n}).COIN,
        lambda n: np.arange(5000) * (np.arange(5000) != 2000 + n),
        lambda n: bytes([n]),
        lambda n: (1, (np.int8(n),)),
        lambda n: NamedTuple("Pair", [(f"a{n}", int)])(0),
        lambda n: kernel(lambda: n),
        lambda n: (np.floor, np.ceil)[n - 1],
    ],
)
def test_what_compiled_code_freezes_is_hashed_by_content(make):
    assert key_of(make(1)) == key_of(make(1)) != key_of(make(2))


def test_what_cannot_be_hashed_by_content_is_never_cached(monkeypatch):
    monkeypatch.setenv("PAKLI_CACHE", "cache")
    key = key_of(object())
    assert key != key_of(object())
    assert entry(lambda: 7, (), key).call() == 7
    assert not Path("cache").exists()
    entry(lambda: 7, (), key_of(str(Path.cwd())))
    assert len(list(Path("cache/compiled").iterdir())) == 1


def test_a_notebook_does_not_keep_every_reading_of_a_game():
    lay_out(FILES)
    for _ in range(40):
        cell("game/dash.py", games=1)
    gc.collect()
    assert sum(type(thing) is Program and thing.folder == Path("game").resolve() for thing in gc.get_objects()) < 25


def test_a_resume_without_a_folder_names_the_changed_file_too_and_any_spelling_finds_the_saved_games(monkeypatch):
    lay_out(FILES)
    stop_at_the_end(monkeypatch, "game/dash.py", games=500)
    edit("game/prices.py", "= 0", "= 1")
    with pytest.raises(pakli.PakliError, match=r"cannot resume: game/prices\.py has changed"):
        run("game/dash.py", games=500, resume=True)
    edit("game/prices.py", "= 1", "= 0")
    monkeypatch.setattr(CheckpointStore, "__setitem__", lambda *_: pytest.fail("it played"))
    assert run("./game/dash.py", games=500, resume=True).manifest["complete"]


def stop_at_the_end(monkeypatch, config, **options):
    """Like a kill after the last save: no results are written."""

    def kill(*_):
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr("experiments.stored.folder.publish", kill)
        run(config, **options)


def plug_in(side):
    return {**LAZY_FILES, "lazy.py": LAZY.replace('Path(__file__).with_name("side.txt").read_text()', side)}


LAZY_RUN = {"game": "deka", "games": 300, "lineups": "game/lazy.py:lazy"}


def test_a_resume_from_the_folder_reads_its_copies_and_not_the_edited_originals(monkeypatch):
    lay_out(plug_in("open('game/side.txt').read()"))
    whole = table_bytes(run(LAZY_RUN, jobs=1).path)
    stop_at_the_end(monkeypatch, LAZY_RUN, out="cut", jobs=1)
    next(Path("cut/progress").iterdir()).unlink()
    write("game/side.txt", "high")
    assert table_bytes(run("cut", resume=True, jobs=1).path) == whole != table_bytes(run(LAZY_RUN, jobs=1).path)


def test_a_file_that_is_named_by_its_full_path_is_held_to_what_it_was(monkeypatch):
    lay_out(plug_in(f"open({str(Path('game/side.txt').absolute())!r}).read()"))
    stop_at_the_end(monkeypatch, LAZY_RUN, out="cut", jobs=1)
    next(Path("cut/progress").iterdir()).unlink()
    write("game/side.txt", "high")
    with pytest.raises(pakli.PakliError, match=r"game/side\.txt has changed"):
        run("cut", resume=True, jobs=1)
    write("game/side.txt", "low")
    assert copied(run("cut", resume=True, jobs=1)).keys() == LAZY_FILES.keys()


def test_a_tuned_config_plays_the_copies_of_the_data():
    lay_out(FILES, ".")
    tune = {"search": {"idle": [False]}, "goals": {"turns": {"max": 99}}}
    tuned = run({"game": "dash.py", "games": 500, "tune": tune}, pakli.tune).path / "tuned.toml"
    before = table_bytes(run(tuned).path)
    write("goal.txt", "3")
    assert table_bytes(run(tuned).path) == before


def test_modules_have_their_own_names_for_pickles_and_importlib_and_leave_none_behind():
    text = (
        "import importlib, pickle\nNET = pickle.loads(b'cbrain\\nNet\\n.')\nSAME = importlib.import_module('brain').Net"
    )
    lay_out({"p.py": text, "brain.py": "class Net: pass"})
    program = Program("p.py", Path("game/p.py"))
    assert program.module.NET is program.module.SAME
    assert [path.name for path in program.files] == ["p.py", "brain.py"]
    assert "brain" not in sys.modules


def test_a_file_that_is_quietly_missed_in_the_working_folder_is_found_beside_the_program():
    lay_out({"p.py": "import configparser\nREAD = configparser.ConfigParser().read('s.ini')", "s.ini": ""})
    assert Program("p.py", Path("game/p.py")).module.READ == ["s.ini"]


def test_a_module_that_the_caller_has_imported_is_used_as_it_stands_until_it_is_edited(monkeypatch):
    lay_out({"p.py": "from agent import LEVEL", "agent.py": "LEVEL = 1"})
    monkeypatch.syspath_prepend("game")
    agent = importlib.import_module("agent")
    monkeypatch.setitem(sys.modules, "agent", sys.modules.pop("agent"))  # so that it goes when the test ends
    agent.LEVEL = 2
    program = Program("p.py", Path("game/p.py"))
    assert program.module.LEVEL == 2 and "as your own program has it in memory" in program.notes[0]
    write("game/agent.py", "LEVEL = 3")
    assert Program("p.py", Path("game/p.py")).module.LEVEL == 3
    assert sys.modules["agent"] is agent


def test_a_compiled_helper_is_checked_whatever_its_options_and_loads_again_from_the_cache():
    helper = (
        "import numba, numpy\nA = numpy.arange(3)\n@numba.njit('int64(int64)', cache=True)\ndef at(n):\n    return A[n]"
    )
    body = "@compiled_strategy\ndef f(view, legal, rng):\n    return legal[0 * at(view.table.turns)]"
    lay_out({"p.py": f"from pakli.kit import *\nfrom table import at\n{body}", "table.py": helper})
    for _ in ("compiled", "loaded"):
        said = cli("run", "deka", "--lineup=game/p.py:f", "--no-studies", "--games=50").stderr
        assert re.search(r"table\.py, line 5: strategy 'game/p\.py:f' raised IndexError", said)
