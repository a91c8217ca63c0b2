"""Verdicts, the scorecard, guesses, mends and the words for figures."""

import re
import shlex
from types import SimpleNamespace

import pytest

import pakli
from reports.words import amount, before_and_after, span
from tests.support import EXAMPLES, cli, row, run


def compared(game, *variants, **options):
    return run(game, pakli.compare, variants=list(variants), **options)


def verdicts(result):
    return {finding.lead.split()[0]: finding.text for finding in result._contents.findings if finding.lead}


def test_the_summary_tells_the_doubled_length_and_the_guessed_deck_and_not_the_pairing():
    result = compared("deka", "number_colours=grid,match_number=true", report=True)
    page = (result.path / "report.html").read_text("utf-8")
    for text in (repr(result), (result.path / "summary.md").read_text("utf-8")):
        assert re.search(r"is a trade-off\. Gains: .* Cost: the game becomes more than twice as long", text)
        assert "The whole deck is a guess" in text and "airing" not in text
        assert not re.search(r"\d\d\.\d\d%", text) and text.count("Points are percentage points") == 1
    assert len(repr(result).splitlines()) <= 10
    assert "match_number is true, not false (a number card may also go" in page
    places = [page.index(part) for part in ("is a trade-off", 'id="scorecard"', 'id="findings"', "Pairing")]
    assert places == sorted(places) and page.index('id="method"') > page.index('id="variants"')


def test_a_variant_helps_hurts_is_a_trade_off_or_changes_nothing():
    changes = ["number_colours=grid", "second_seat_extra=2", "target=14", "max_turns=2000"]
    result = compared("deka", *changes, lineups=["expert", "random"])
    helps, hurts, both, nothing = map(verdicts(result).get, changes)
    assert (
        " helps. Gain: more turns offer a real choice (from 14% to 18%). Small cost: the game becomes 3% longer"
        in helps
    )
    assert re.search(r" hurts\. Costs?: the seats are less fair \(the seat gap goes from 3\.\d to 3\d points", hurts)
    assert re.search(r" is a trade-off\. Gains: .* Cost: the game becomes nearly twice as long", both)
    assert " changes nothing that matters. Every game went just as it did without it." in nothing
    assert list(verdicts(result)) == [changes[n] for n in (0, 2, 1, 3)]
    card = result._contents.scorecard
    assert [cell.mark for cell in card.rows["target=14"]][:2] == ["✓ better", "✗ longer"]
    assert {cell.mark for cell in card.rows["max_turns=2000"]} == {"the same"} and len(card.aspects) == 6


def test_a_verdict_says_whether_it_holds_at_each_level_of_skill():
    alone = verdicts(compared("deka", "must_play=false", "target=14"))
    assert "Not all of it holds at every level of skill: in random play" in alone["must_play=false"]
    assert "All this holds at every level of skill that was tried: expert and random." in alone["target=14"]
    blind = compared("deka", "target=14", lineups="random", games=5000)
    assert "tried only in random play" in repr(blind) and "skill" not in blind.tables


def test_too_few_games_and_a_broken_game_are_called_so():
    found = verdicts(compared("deka", "die_top=die", "max_turns=3", games=300))
    assert re.search(r"needs more games\. .*The games were too few .*: about [\d,]+ games", found["die_top=die"])
    assert "breaks the game. With max_turns=3" in found["max_turns=3"]


def test_the_reward_for_skill_is_that_of_a_mixed_line_up():
    result = compared("deka", "must_play=false", lineups=["expert", "expert,random"], games=40_000)
    for variant in ("baseline", "must_play=false"):
        own, mixed = row(result.skill, variant=variant), row(result.metrics, variant=variant, metric="edge_expert")
        assert own.value == pytest.approx(mixed.value, abs=0.015) and own.games == 10_000


def test_against_the_game_a_variant_is_easier_or_harder():
    result = compared(EXAMPLES / "towers.py", "goal=5", games=5000)
    assert "the game is easier (the win rate goes from" in verdicts(result)["goal=5"]
    assert result._contents.scorecard.aspects[0].title == "Difficulty" and "leaders" not in result.tables


def test_a_rule_that_the_config_sets_and_a_sheet_are_no_guesses():
    pakli.cards("deka", "deck.csv")
    guesses = run(
        {"game": "deka", "games": 500, "rules": {"sheet": "deck.csv", "number_colours": "own"}}
    )._contents.guesses
    assert "deck" not in guesses.partition(" To see")[0] and "number_colours" not in guesses and "die_sides" in guesses
    assert run(EXAMPLES / "forage.py", games=500)._contents.guesses == ""


def test_a_finding_names_the_guess_that_it_rests_on_and_its_command_tests_the_mend():
    config = {"game": "kutyavilag", "games": 8000, "studies": ["assumptions"], "assumptions": {"games": 2000}}
    gap = run(config, out="a")._contents.findings[0]
    reading = re.search(r"rests on the guessed rule starter: with (starter=\w+), the seat gap is", gap.text)[1]
    assert gap.mend == f"To test a mend: pakli compare ./a --variant {reading} --no-studies"
    assert "the seats are fairer" in cli(*shlex.split(gap.mend.partition(": pakli ")[2]), "--no-report").stdout


def test_a_search_for_a_mend_tries_each_rule_and_names_the_best():
    gap = run({"game": "kutyavilag", "games": 2000}, out="a")._contents.findings[0]
    assert gap.mend == "To look for a mend: pakli compare ./a --mend seat_gap"
    result = run("./a", pakli.compare, mend="seat_gap")
    assert re.match(r"Of \d\d changes, starter=\w+ does most: the seat gap falls", result._contents.findings[0].text)
    assert {"target=8", "target=12", "redraw=false"} < set(result.seats.variant)
    with pytest.raises(pakli.PakliError, match=r"mend: unknown metric 'seat_gaps'. Did you mean 'seat_gap'"):
        run("./a", pakli.compare, mend="seat_gaps")


@pytest.mark.parametrize(
    ("value", "unit", "told"),
    [
        *((0.8591, "rate", "86%"), (0.0351, "rate", "3.5%"), (0.9996, "rate", "99.96%"), (0.0004, "rate", "0.040%")),
        *(
            (0.0392, "points", "3.9 points"),
            (19.87, "number", "20"),
            (3.05, "number", "3.0"),
            (1234.5, "number", "1,234"),
        ),
    ],
)
def test_a_figure_has_the_digits_that_are_worth_reading(value, unit, told):
    assert amount(value, unit, 1e-6) == told


@pytest.mark.parametrize(
    ("baseline", "value", "unit", "verdict", "told"),
    [
        (19.9, 21.4, "number", "higher", ("19.9", "21.4")),  # 20 to 21 would hide a third of it
        (19.9, 43.2, "number", "higher", ("20", "43")),
        (0.2549, 0.2551, "rate", "higher", ("25.49%", "25.51%")),  # 25% to 26% would be fifty times too much
        (0.214, 0.008, "points", "lower", ("21 points", "0.8 points")),
        (19.9, 20.1, "number", "negligible", ("20", "20")),
    ],
)
def test_rounding_keeps_the_size_of_a_real_change(baseline, value, unit, verdict, told):
    change = SimpleNamespace(baseline=baseline, value=value, unit=unit, verdict=verdict, low=0, high=1e-4)
    assert before_and_after(change) == told


def test_an_interval_is_rounded_outwards():
    assert (span(0.85841, 0.85979, "rate"), span(4.9999, 5.0001, "number")) == ("85.8% to 86.0%", "4.99 to 5.01")
