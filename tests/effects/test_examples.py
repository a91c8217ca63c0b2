"""The two examples with sheets, and a deck-builder in a sheet against the same one in code."""

import re
from pathlib import Path

import pytest

import pakli
from experiments.statistics.metrics import metrics_for
from simulator.script.trials.leaks import look_for_leaks
from simulator.script.trials.playouts import compare_with_python
from tests.effects.support import HERE
from tests.script.support import BUNDLED
from tests.support import EXAMPLES, cell, plan_of, run, told, write
from tests.table.support import Person


@pytest.mark.parametrize("name", ["skyport", "hedgewar"])
def test_an_example_is_short_names_no_card_and_is_sound(name):
    path = pakli.new(name, "my game.py")
    text, setup = path.read_text("utf-8"), plan_of(path).baseline
    assert sum(bool(line.strip()) for line in text.splitlines()) <= 120 and setup.game.sheet == "my game.csv"
    assert [card.name for card in setup.cards if re.search(rf"(?i)\b{card.name}s?\b", text)] == []
    compare_with_python(setup, 2, 1)
    assert look_for_leaks(setup, 4, 1) > 20


def test_the_examples_are_as_large_as_the_manual_says():
    skyport, hedgewar = (plan_of(BUNDLED / f"{name}.py").baseline for name in ("skyport", "hedgewar"))
    assert (len(set(skyport.deck)), len(hedgewar.cards), len(hedgewar.lists)) == (32, 42, 4)


@pytest.mark.parametrize("keys, pace", [({}, 20), ({"seconds_per_turn": 12}, 12)])
def test_minutes_follow_the_games_own_pace_unless_the_config_has_one(keys, pace):
    metrics, played = plan_of(HERE / "parish.py", **keys).metrics, cell(HERE / "parish.py", games=200)
    assert metrics["minutes"].of(played).value == pytest.approx(metrics["turns"].of(played).value * pace / 60)


def test_a_purchase_is_not_called_a_play():
    skyport, hedgewar = (plan_of(BUNDLED / f"{name}.py").metrics for name in ("skyport", "hedgewar"))
    assert skyport["plays_sloop"].label.endswith("sloop is chosen for “buy”")
    assert hedgewar["plays_midge"].label.endswith("midge is played")


def test_the_first_screen_says_how_few_cards_were_valued():
    assert re.search(r"\(2 of \d\d measured\)", told(run(str(HERE / "parish.py"), games=2000, studies=[])))


def test_a_starter_never_overwrites_a_sheet():
    write("my_skyport.csv", "mine")
    with pytest.raises(pakli.PakliError, match=r"my_skyport\.csv already exists"):
        pakli.new("skyport")
    assert Path("my_skyport.csv").read_text("utf-8") == "mine" and not Path("my_skyport.py").exists()


def test_the_written_player_beats_chance_and_buys_a_new_card_only_if_it_does_much():
    new = {"like": "Sloop", "copies": 3, "cost": 3, "on_scrap": "none"}
    rules = {"card.good": new | {"on_launch": "damage 6; draw 1"}, "card.bad": new | {"on_launch": "none"}}
    game, player = BUNDLED / "skyport.py", str(EXAMPLES / "skyport.toml")
    assert cell(game, [player, "random"], 1000).strategy(player).value > 0.8
    played = cell(game, player, 2000, rules=rules)
    assert played.plays("good").value > 1.1 * played.plays("bad").value


def test_a_person_can_read_any_card():
    lines = Person(["hive queen"]).play(BUNDLED / "hedgewar.py", **{"seat.1": "wasps"})
    assert "Seat 1 has the deck wasps." in lines
    assert any(line.startswith("Hive Queen. cost: ") and "damage to the enemy burrow." in line for line in lines)


@pytest.mark.parametrize("player", ["random", str(HERE / "parish.toml")], ids=["random", "written"])
def test_effects_in_a_sheet_play_as_those_in_code(player):
    games = [HERE / "parish.py", HERE / "parish_coded.py"]
    cells, metrics = [cell(game, player, 10_000) for game in games], metrics_for(plan_of(games[0]).baseline, [], 1)
    figures = [metrics[name].of for name in ("seat_1", "seat_2", "turns", "choices", "margin", "ending_castles")]
    figures += [lambda played, kind=kind: played.plays(kind) for kind in cells[0].copies]
    for figure in figures:
        a, b = map(figure, cells)
        assert abs(a.value - b.value) <= 4.5 * (a.errors.item() ** 2 + b.errors.item() ** 2) ** 0.5
