"""How surely the studies of markets and decks find what was planted, and what they cost. All is trained afresh."""

import contextlib
import csv
import os
import tempfile
from pathlib import Path
from unittest import mock

import pakli
from tests.benchmarks.learning import seconds
from tests.benchmarks.measuring import say
from tests.markets.support import EQUAL, FLAWS, STALL
from tests.support import EXAMPLES, ROOT, run, write

SCRIPTS, WRITTEN, SEEDS = ROOT / "experiments" / "bundled" / "scripts", str(EXAMPLES / "skyport.toml"), range(11, 21)
PLANTED = {
    "Black Zeppelin": {"cost": 2},
    "Storm Caller": {"on launch": "repair 1"},
    "Rocket Sled": {"name": "Comet", "copies": 1, "faction": "omens", "on launch": "gain 2; if ally: damage 40"},
    "Grain Barge": {"name": "Eclipse", "copies": 1, "faction": "omens", "on launch": "gain 2 and repair 1"},
}
TOO_STRONG = {"Hornet": {"cost": 3}, "Horsefly": {"cost": 2}}


def rows_of(example):
    return list(csv.DictReader((SCRIPTS / f"{example}.csv").read_text(encoding="utf-8").splitlines()))


def game(example, name, rows):
    with Path(f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    text = (SCRIPTS / f"{example}.py").read_text(encoding="utf-8").replace('"tinkers"]', '"tinkers", "omens"]')
    return write(f"{name}.py", text.replace(f'"{example}.csv"', f'"{name}.csv"'))


def edited(example, name, edits):
    return game(example, name, [row | edits.get(row["name"], {}) for row in rows_of(example)])


def names_all(result, cheap, dear, pair):
    """In what the first screen says."""
    titles = [result._contents.answer.text, *(tile.text for tile in result._contents.opening)]
    clauses = [clause for title in titles for clause in title.lower().split("; ")]
    wanted = (cheap, "too cheap"), (dear, "too dear"), (*pair, "combo")
    return all(any(all(word in clause for word in words) for clause in clauses) for words in wanted)


def planted():
    flawed, studies = edited("skyport", "flawed", PLANTED), ["market.values", "combos"]
    results = (run(flawed, lineups=[WRITTEN], seed=seed, studies=studies) for seed in SEEDS)
    found = sum(names_all(result, "black zeppelin", "storm caller", ("comet", "eclipse")) for result in results)
    say("skyport, written players: seeds of 10 that name three flaws", found, at_least=9)
    config = {"game": str(STALL), "lineups": ["learned"], "studies": studies}
    found = sum(names_all(run(config, rules=FLAWS, seed=seed), "w4", "w7", ("w1", "w6")) for seed in SEEDS)
    say("stall, learned: seeds of 10 that name three flaws", found, at_least=9)
    results = [run(config, rules=EQUAL, seed=seed) for seed in SEEDS]
    flagged = sum(x.market.verdict.str.endswith("priced").any() or (x.combos.verdict == "combo").any() for x in results)
    say("stall without flaws, learned: seeds of 10 with any flag", flagged, at_most=1)


def growth():
    starters, ships, spent = rows_of("skyport")[:2], rows_of("skyport")[2:32], {}
    for sets in (1, 10):
        rows = [row | {"name": f"{row['name']} {n}"} for n in range(sets) for row in ships]
        config = {"game": game("skyport", f"sets_{sets}", starters + rows), "lineups": [WRITTEN]}
        run(config, games=100, studies=["market.values", "combos"])  # compiles
        spent[sets] = seconds(run, config, studies=["market.values", "combos"])
    say("market and combos: cost of 300 cards over 30", spent[10] / spent[1], f"{spent[10]:.0f} s", at_most=15)


def waiting():
    skyport = edited("skyport", "skyport", {})
    say("skyport's full report from nothing, minutes", seconds(run, skyport, report=True) / 60, at_most=5)
    again = seconds(run, skyport, pakli.compare, variants=["card.floating_bazaar.cost=7"], report=True)
    say("then a variant of one cell, minutes", again / 60, at_most=1)


def tuning():
    tune = {"search": {"card.*.cost": {"by": 2}}, "goals": {"deck_*": {"max": 0.55}}}
    tuned = run({"game": edited("hedgewar", "strong", TOO_STRONG), "tune": tune}, pakli.tune)
    for role in ("baseline", "proposal"):
        best = tuned.tuning[tuned.tuning.role == role].nlargest(1, "value").iloc[0]
        say(f"hedgewar, {role}: best deck, %", 100 * best.value, f"{best.low:.3f} to {best.high:.3f}; {best.rules}")
    fresh = run(tuned.path / "tuned.toml", seed=2).metrics.query("metric.str.match('deck_(?!gap)')")
    say("by new players of another seed, %", 100 * fresh.value.max(), f"up to {fresh.high.max():.3f}", at_most=55)


def main(parts=(waiting, growth, planted, tuning)):
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        mock.patch.dict(os.environ, PAKLI_CACHE=str(Path(folder, "cache"))),
    ):
        for part in parts:
            part()
