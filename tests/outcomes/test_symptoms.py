"""A broken game says so first, with a deal that shows it."""

import re

import pytest

import pakli
from tests.outcomes.exact import CIRCLE, SHOWDOWN
from tests.outcomes.showdown import FLAWS
from tests.support import row, run


def flawed(flaw, report=False, **rules):
    return run({"game": SHOWDOWN, "games": 3000, "rules": {"flaw": FLAWS.index(flaw), **rules}}, report=report)


@pytest.mark.parametrize(
    ("flaw", "rules", "first", "last_line"),
    [
        ("drawn", {}, r"7\d.*% of the games are drawn", "Nobody wins after 4 turns: (all|the last)"),
        ("stalls", {}, r"7\d.*% of the games stopped unfinished", "stopped unfinished"),
        ("first_wins", {}, "Seat 1 wins every one of the games", "Seat 1 wins"),
        ("first_wins", {"teams": "one_against_three"}, "Side fox wins every one", "Seat 1 wins"),
        ("no_chance", {}, "Every deal plays out alike", "Seat 4 wins"),
        ("none", {"players": 1, "goal": 20}, "These players win none of the games", "The game is lost"),
    ],
)
def test_a_grave_flaw_comes_first_and_in_place_of_the_findings(flaw, rules, first, last_line):
    result = flawed(flaw, report=True, **rules)
    answer, findings = result._contents.answer, result._contents.findings
    assert re.match(first, answer.text) and all(finding.alarm or finding.weight > 200 for finding in findings)
    assert repr(result).splitlines()[1].startswith("WARNING: ")
    assert re.search(rf'(?s)<header class="alarm">.*<h1>{first}', (result.path / "report.html").read_text())
    deal = int(re.search(r"pakli replay \S+ --deal (\d+)", repr(result))[1])
    assert re.search(last_line, pakli.replay(result, deal).splitlines()[-1])


def test_an_ending_that_never_comes_is_a_caution_and_a_sound_game_has_no_symptom():
    result = flawed("no_ace")
    assert row(result.symptoms, symptom="no_ending").name == "ace"
    assert "The ending “ace” never came up." in result._contents.cautions
    assert not result._contents.answer.alarm and result.manifest["games_played"] == 3000
    assert "symptoms" not in flawed("none").tables


def test_draws_in_random_play_are_not_put_down_to_the_game_alone():
    text = repr(flawed("drawn"))
    assert "Add --lineup learned" in text and "declare" not in text


def test_a_decision_that_never_comes_is_named():
    assert row(run(CIRCLE, games=2000).symptoms, symptom="no_decision").name == "forgotten"
    assert "symptoms" not in run(CIRCLE, games=200).tables  # too few games to tell


def test_what_only_these_players_avoid_is_not_blamed_on_the_game():
    with open("low.toml", "w") as file:
        file.write('[[prefer]]\nscore = "-card.value"')
    result = run(SHOWDOWN, games=3000, lineups=["low.toml"])
    assert row(result.endings, ending="ace").share == 0 and "symptoms" not in result.tables


def test_a_variant_that_breaks_the_game_is_not_praised():
    result = run(SHOWDOWN, pakli.compare, games=3000, variants=[f"flaw={FLAWS.index('drawn')}"])
    assert re.match(r"“Flaw 1” breaks the game: 7\d.*% of the games are drawn", result._contents.answer.text)
    assert "--variant flaw=1" in result._contents.answer.step.text
