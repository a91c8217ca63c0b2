"""The two family games as scripts against the tuned ones, and the other examples against outside figures."""

import random
from contextlib import suppress

import pytest

from experiments.commands.editing import played_at_random, random_edits
from experiments.statistics.cells import Cell
from experiments.statistics.metrics import metrics_for
from simulator.contract.setup import Setup
from simulator.files.errors import PakliError
from simulator.script.trials.leaks import look_for_leaks
from simulator.script.trials.playouts import compare_with_python
from tests.script import outside
from tests.script.support import BUNDLED
from tests.support import EXAMPLES, ROOT, cell, plan_of

NAMES = ("auction", "goofspiel", "euchre", "tricks", "towers", "thorns", "champions", "township")
SCRIPTS = [
    *(BUNDLED / f"{name}.py" for name in ("deka", "kutyavilag", "empty")),
    *(EXAMPLES / f"{name}.py" for name in NAMES),
]
COMPARED = ("seat_", "ending_", "turns", "rounds", "margin")


@pytest.mark.parametrize(("name", "most"), [("deka", 130), ("kutyavilag", 220)])
def test_a_family_game_is_short_and_has_the_same_rules_and_cards(name, most):
    assert sum(bool(line.strip()) for line in (BUNDLED / f"{name}.py").read_text("utf-8").splitlines()) <= most
    script, tuned = (plan_of(game).baseline for game in (BUNDLED / f"{name}.py", name))
    facts = [
        {x.name: (x.default, list(x.values), x.source, x.plausible) for x in own.game.rules} for own in (script, tuned)
    ]
    assert facts[0] == facts[1]
    assert script.game.trait.keys() == tuned.game.trait.keys()
    assert {key: (x.kind, x.copies) for key, x in script.in_deck.items()} == {
        key: (x.kind, x.copies) for key, x in tuned.in_deck.items()
    }


def rule_sets(tuned, count):
    """The defaults, then random rules, and in every second set random card edits too."""
    luck, found = random.Random(1), [{}]
    while len(found) < count:
        rules = {rule.name: rule.sample(luck) for rule in tuned.rules if luck.random() < 0.35 and not rule.parse}
        with suppress(PakliError):
            edits = random_edits(Setup(tuned, rules), luck) if len(found) % 2 else {}
            rules |= {key: value for key, value in edits.items() if not key.endswith(".breed")}
            found.append(Setup(tuned, rules).given)
    return [*found, *({"breeds": [[1, 1, 2]] * 9 + [[3] * 6]} for _ in tuned.rule.keys() & {"breeds"})]


def differences(script, tuned, rules, games):
    """The figures that surely differ. Among a thousand that do not, one would be named once in a thousand tries."""
    setups = [Setup(game, rules) for game in (script, tuned)]
    cells = [Cell(played_at_random(setup, games, 300 * games), setup, ["random"]) for setup in setups]
    metrics = [metrics_for(setup, [], 1) for setup in setups]
    names = [
        name for name in metrics[1] if name.startswith(COMPARED) and name not in ("seat_gap", "turns_p95", "rounds_p95")
    ]
    assert len(names) >= 6
    for name in names:
        a, b = (own[name].of(games) for own, games in zip(metrics, cells, strict=True))
        if abs(a.value - b.value) > 5 * (a.errors.item() ** 2 + b.errors.item() ** 2) ** 0.5:
            yield name, a.value, b.value, rules


@pytest.mark.parametrize(("name", "games"), [("deka", 20_000), ("kutyavilag", 8000)])
def test_a_family_game_matches_the_tuned_one_over_random_rules_and_cards(name, games):
    script, tuned = (plan_of(game).game for game in (BUNDLED / f"{name}.py", name))
    assert [x for rules in rule_sets(tuned, 40) for x in differences(script, tuned, rules, games)] == []


@pytest.mark.parametrize("path", SCRIPTS, ids=lambda path: path.stem)
def test_an_example_plays_the_same_in_python_and_keeps_its_secrets(path):
    setup = plan_of(path).baseline
    compare_with_python(setup, 10, 1)
    assert look_for_leaks(setup, 20, 1) > 20


# The mean and its standard error in 200,000 games of OpenSpiel 2.0.2, in the order of `outside`, from `make bench`.
OPENSPIEL = {
    outside.goofspiel: [(24, 0), (0.4918, 0.0011), (0.9858, 0.0003), (41.9788, 0.0229), (15.1814, 0.0251)],
    outside.euchre: [
        *((13.8128, 0.005), (17.5055, 0.0056), (0.4997, 0.0011), (-0.0007, 0.004), (3.398, 0.0023)),
        *((0.6503, 0.0011), (0.0325, 0.0004)),
    ],
}


@pytest.mark.parametrize("figures", OPENSPIEL, ids=lambda figures: figures.__name__)
def test_an_example_agrees_with_openspiel(figures):
    ours = figures(cell(EXAMPLES / f"{figures.__name__}.py", games=500_000))
    apart = {name: outside.apart(ours[name], *theirs) for name, theirs in zip(ours, OPENSPIEL[figures], strict=True)}
    assert max(apart.values()) < 4, apart


def test_the_deck_builder_agrees_with_pyminion():
    """The means and their standard errors are from 20,000 games of pyminion 0.4.0, from `make bench`."""
    theirs = [(0.5720, 0.0035), (0.1570, 0.0026), (32.5003, 0.0202), (27.6282, 0.0319)]
    ours = outside.township(cell(EXAMPLES / "township.py", outside.TOWNSHIP_PLAYERS, 40_000))
    assert max(outside.apart(found, *known) for found, known in zip(ours.values(), theirs, strict=True)) < 4


def test_the_manual_shows_the_tutorial_as_it_is():
    assert (EXAMPLES / "auction.py").read_text("utf-8") in (ROOT / "docs" / "games.md").read_text("utf-8")
