import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import pakli
from experiments.planning.inputs import BUNDLED
from simulator.files.sources import Source, read_source
from tests.support import plan_of, planned, run, write

TUNE = "[tune.search]\ntarget = [8, 9]\n[tune.goals]\n"
GOAL = "\n[tune.goals]\nturns = { max = 9 }"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gmaes = 5", "unknown key 'gmaes'. Did you mean 'games'?"),
        ("games = 0", "games: 0 is out of range"),
        ("games = '1.000'", "can be read two ways"),
        ("games = 1,000", "not valid TOML"),
        ("lineups = ['exprt']", "lineups: unknown strategy 'exprt'. Did you mean 'expert'?"),
        ("lineups = [['expert', 'casual', 'random']]", "more strategies than the 2 players"),
        ("lineups = ['nowhere.toml']", "cannot read"),
        ("studies = ['card']", "Did you mean 'cards'?"),
        ("[rules]\ntarjet = 8", "rules: unknown rule 'tarjet'. Did you mean 'target'?"),
        ("[rules]\ntarget = 99", "rules: target: 99 is out of range"),
        ("[rules]\ndie_top = 'shedd'", "Did you mean 'shed'?"),
        ("[rules]\nmust_play = 3", "must_play: unknown value"),
        (
            "[variants.tiny]\ntarget = 30\nhand_size = 20\ndeck.number = 1",
            "variants.tiny: a deck of 29 cards is too small",
        ),
        ("[variants.Baseline]\ntarget = 8", "already taken"),
        ("[sweep]\ntarget = [8, 8]", "already taken"),
        (f"[sweep]\ntarget = {[*range(5, 31)]}\ndeck.number = {[*range(1, 21)]}", "520 variants; the limit is 500"),
        ("[tolerance]\nturnz = 1", "Did you mean 'turns'?"),
        ("[strategies.expert]\ngroww = 1", "strategies.expert: unknown parameter 'groww'. Did you mean 'grow'?"),
        ('title = "C:\\Users"', "Write paths with /, or in 'single quotes'"),
        ('[variants."a\\nb"]\ntarget = 8', r"the variant 'a\nb' has a control character"),
        ('[strategies."a\\u001b"]\nbased_on = "expert"', "has a control character"),
        ("#" * 1_000_001, "over the limit"),
        (TUNE + "seatgap = { max = 0.1 }", "goals: unknown metric 'seatgap'. Did you mean 'seat_gap'?"),
        (TUNE + "turns = { min = 9, max = 7 }", "empty or reversed"),
        (TUNE + "seat_gap = { max = 2 }", "Write 2 points as 0.02"),
        ("[tune.search]\ntarget = { min = 9, max = 5 }" + GOAL, "target: the range is empty"),
        ("[tune.search]\ntarget = { min = 9, max = 50 }" + GOAL, "target: 50 is out of range"),
        ("[tune.search]\ntarget = []" + GOAL, "give one list"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_input_is_refused_before_any_play_with_file_key_and_mend(text, message):
    write("my.toml", f"game = 'deka'\n{text}")
    with pytest.raises(pakli.PakliError, match=f"(?s)^my.toml.*{re.escape(message)}"):
        run("my.toml", pakli.tune if "[tune" in text else pakli.run)
    assert not Path("runs").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1250"])
def test_files_open_as_people_save_them(encoding):
    text = 'Title = "Őrült kutyák"\r\nGAME = "Kutyavilág"\r\n[Rules]\r\nStarter = "Rotate"\r\n'
    Path("my.toml").write_bytes(text.encode(encoding))
    plan = planned("my.toml")
    assert (plan.config.title, plan.game.name, plan.baseline.given) == (
        "Őrült kutyák",
        "kutyavilag",
        {"starter": "rotate"},
    )
    assert len(plan.inputs.notes) == (encoding == "cp1250")


def test_an_assumed_code_page_is_named():
    Path("my.toml").write_bytes('title = "Crème"\ngame = "deka"\ngames = 10'.encode("cp1252"))
    assert "my.toml is not in Unicode, so it was read as Windows-1250" in repr(run("my.toml"))


@given(st.text("aeéáőűÁÉ→½„” ", max_size=12), st.sampled_from(["", "game = 'deka'\n" * 40]))
@settings(max_examples=60, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck))
def test_utf_8_is_never_taken_for_another_encoding(title, rest):
    text = f'title = "{title}"\n{rest}'
    assert read_source(Path(write("my.toml", text)), "my.toml") == Source("my.toml", text)


@pytest.mark.parametrize("games", [1e6, "1,000,000", "1M", "1 000 000", "1000k"])
def test_counts_can_be_written_many_ways(games):
    assert plan_of("DEKA", games=games).lineups[0].games == 1_000_000


def test_a_variant_that_equals_the_baseline_is_pointed_out():
    assert "same rules as 'baseline'" in plan_of("deka", variants={"same": {"target": 10}}).notes[0]


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_configs_are_sound(name):
    assert planned(name).config.title


@pytest.mark.parametrize("game", ["deka", "kutyavilag"])
def test_a_starter_config_holds_the_defaults_and_is_never_overwritten(game):
    path = pakli.new(game)
    path.write_text(re.sub(r"^# (?=[\w.]+ = |\[)", "", path.read_text(), flags=re.M))
    plan = planned(path)
    assert plan.baseline.values == {rule.name: rule.default for rule in plan.game.rules}
    assert len(plan.baseline.given) == len(pakli.rules(game))
    with pytest.raises(pakli.PakliError, match="already exists"):
        pakli.new(game)


def test_a_sweep_of_many_variants_compiles_nothing(monkeypatch):
    run({"game": "deka", "games": 10})
    monkeypatch.setattr("reports.terminal.ProgressBar.compiling", lambda self: pytest.fail("it compiled"))
    result = run(
        {"game": "deka", "games": 50, "sweep": {"target": [*range(6, 26, 3)], "deck.die": [*range(0, 10, 2)]}},
        report=True,
    )
    assert result.comparisons.variant.nunique() == 35
    assert (result.path / "figures" / "sweep-turns.png").exists()
