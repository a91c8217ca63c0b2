import os
import shutil
import subprocess
from pathlib import Path

import numba
import numpy as np
import pytest

import pakli
from simulator.contract.streams import begin, below, mix, spare_stream
from simulator.jit import machine
from simulator.jit.masks import load, lowest, only, stored
from tests.support import PAKLI, ROOT, cell, cli, run, table_bytes, write

SAME_CHOICES = """
from pakli.kit import batch_strategy, compiled_strategy, chance

@compiled_strategy
def compiled(view, legal, rng):
    return legal[int(chance(rng) * len(legal))]

@batch_strategy
def batched(view, legal, luck):
    return (legal.cumsum(1) > (luck * legal.sum(1)).astype(int)[:, None]).argmax(1)
"""


@pytest.mark.parametrize("game", ["deka", "kutyavilag"])
def test_the_same_choices_give_the_same_games_through_both_drivers(game):
    write("same.py", SAME_CHOICES)
    plain, compiled, batched = (
        cell(game, name, 300).tally for name in ("random", "same.py:compiled", "same.py:batched")
    )
    for other in (compiled, batched):
        assert (other.matrix == plain.matrix).all()
        assert (other.lengths == plain.lengths).all()
        assert (other.examples == plain.examples).all()


def test_one_seed_gives_the_same_tables_with_any_number_of_jobs():
    config = {"game": "kutyavilag", "games": 3001, "lineups": ["random", "expert,random"], "sweep": {"players": [2, 5]}}
    tables = [table_bytes(run(config, jobs=jobs).path) for jobs in (1, 2, 7)]
    assert tables[0] == tables[1] == tables[2] != table_bytes(run(config, seed=2).path)


def test_an_outside_agent_steps_a_batch_and_an_illegal_move_changes_nothing():
    games = pakli.batch("deka", 50, rules={"target": 6})
    with pytest.raises(pakli.PakliError, match="legal moves are"):
        games.step(games.legal.argmin(1))
    assert (games.view.table.turns == 0).all()
    while games.legal.any():
        games.step(games.legal.argmax(1))
    assert games.view.table.over.all()
    assert games.view.table.hand_sizes.max() >= 6


def test_the_standings_are_followed_as_an_onlooker_would_count_them():
    games, history, turns = pakli.batch("deka", 200), [[] for _ in range(200)], np.full(200, -1)
    forced = choices = 0
    while True:
        table = games.view.table
        for i in np.flatnonzero((table.decision == 0) & (table.turns != turns)):
            history[i].append(table.hand_sizes[i] @ [1, -1])
            turns[i] = table.turns[i]
        if not games.legal.any():
            break
        counts = games.legal.sum(1)
        choices += (counts > 1).sum()
        forced += ((counts == 1) & (table.decision == 0) & ~games.legal[:, [1, 3]].any(1)).sum()  # no colour to ask for
        games.step(games.legal.argmax(1))
    write("first.py", "from pakli.kit import *\n@compiled_strategy\ndef first(view, legal, rng):\n    return legal[0]")
    counted, signs = cell("deka", "first.py:first", 200), 1 - 2 * table.winner
    assert counted["choices"][0] == choices
    assert counted["turns"][0] - counted["open_turns"][0] == forced
    assert counted["lead_changes"][0] == sum(np.count_nonzero(np.diff(np.sign([d for d in h if d]))) for h in history)
    assert counted["comebacks"][0] == sum(
        h[(len(h) - 1) // 2] * sign < 0 for h, sign in zip(history, signs, strict=True)
    )
    assert counted["margin"][0] == sum(h[-1] * sign for h, sign in zip(history, signs, strict=True))


@numba.njit
def through_a_mask(words, probe):
    mask = load(words)
    return (
        [member + 0 for member in mask],
        [mask[n] for n in range(len(mask))],
        probe in mask,
        lowest(mask),
        len(mask - only(probe)),
    )


@pytest.mark.parametrize("members", [[0], [63, 64], [130, 190], [1, 5, 70, 127, 128, 191]])
def test_a_mask_is_a_sorted_set_across_its_words(members):
    for probe in (members[-1], 2):
        expected = members, members, probe in members, members[0], len(set(members) - {probe})
        assert through_a_mask(stored(members), probe) == expected


def test_the_portable_bit_search_finds_every_bit():
    portable = numba.njit(lambda word, n: machine._nth_bit_portable(word, n))
    for word in np.random.default_rng(1).integers(-(2**63), 2**63, 50).tolist():
        places = [place for place in range(64) if word >> place & 1]
        assert [portable(word, n) for n in range(len(places))] == places


def test_the_streams_of_a_deal_are_uniform_and_independent():
    @numba.njit
    def count(counts):
        first, second = spare_stream(), spare_stream()
        for deal in range(216_000):
            begin(first, mix(mix(1, 0), deal), 0)
            begin(second, mix(mix(1, 0), deal), 1)
            counts[below(first, 6), below(first, 6), below(second, 6)] += 1

    count(counts := np.zeros((6, 6, 6)))
    assert 140 < ((counts - 1000) ** 2 / 1000).sum() < 300  # chi-squared with 215 degrees of freedom


def test_two_cold_runs_share_a_cache_and_an_edit_to_a_built_in_game_gets_past_it():
    for package in ("pakli", "simulator", "strategies", "experiments", "reports"):
        shutil.copytree(ROOT / package, Path("copy", package), ignore=shutil.ignore_patterns("__pycache__"))
    options = {"cwd": "copy", "env": os.environ | {"PAKLI_CACHE": str(Path("cache").absolute())}}
    arguments = ["run", "deka", "--lineup=random", "--games=2000", "--no-studies", "--no-report", "--out"]
    cold = [subprocess.Popen([*PAKLI, *arguments, out], stderr=subprocess.PIPE, **options) for out in "ab"]
    assert all(b"Compiling" in process.communicate()[1] and process.returncode == 0 for process in cold)
    assert "Compiling" not in cli(*arguments, "warm", **options).stderr
    assert table_bytes("copy/a") == table_bytes("copy/b") == table_bytes("copy/warm")

    source = Path("copy/simulator/games/deka/play.py")
    source.write_text(source.read_text().replace("rules.draws[card]", "2 * rules.draws[card]"))
    assert cli(*arguments, "edited", **options).returncode == 0
    assert pakli.load("copy/edited").length["mean"][0] < pakli.load("copy/a").length["mean"][0] - 2
    stale = cli("replay", "a", "--deal=3", **options)
    assert stale.returncode == 2
    assert "no longer play the same" in stale.stderr
