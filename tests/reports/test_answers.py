"""Verdicts, the scorecard, guesses, mends and the words for figures."""

import re
import shlex
from types import SimpleNamespace

import pytest

import pakli
from reports.answers.verdicts import verdicts_of
from reports.words import amount, at_most, before_and_after, span
from tests.support import EXAMPLES, cli, row, run, told, write


def compared(game, *variants, **options):
    return run(game, pakli.compare, variants=list(variants), **options)


def verdicts(result):
    found = verdicts_of(result._contents.run)
    return {own.variant: " ".join([f"{own.sentence()}.", *filter(None, own.notes())]) for own in found}


def marks(result):
    return {own.name: [cell.mark for cell in own.cells] for own in result._contents.scorecard.rows}


def test_the_summary_tells_the_doubled_length_and_the_guessed_deck_and_not_the_pairing():
    result = compared("deka", "number_colours=grid,match_number=true", report=True)
    for text in (repr(result), (result.path / "summary.md").read_text("utf-8")):
        assert re.search(
            r"Every number in every colour, numbers match too. is a trade-off: .*, but games about tw", text
        )
        assert "The rules list no deck" in text and "airing" not in text and "points" not in text
    page = (result.path / "report.html").read_text("utf-8")
    places = [page.index(part) for part in ("is a trade-off", 'id="scorecard"', 'id="findings"', "Pairing")]
    assert places == sorted(places)


def test_a_variant_helps_hurts_is_a_trade_off_or_changes_nothing():
    changes = ["number_colours=grid", "second_seat_extra=2", "target=14", "max_turns=2000"]
    result = compared("deka", *changes, lineups=["expert", "random"])
    helps, hurts, both, nothing = map(verdicts(result).get, changes)
    assert " helps: more real choices. The cost is small: 3% longer games." in helps
    assert " hurts: far less fair seats" in hurts
    assert re.search(r" is a trade-off: .*, but games about twice as long", both)
    assert " changes nothing that matters: every game went just as before." in nothing
    assert list(verdicts(result)) == [changes[n] for n in (0, 2, 3, 1)]
    assert marks(result)["Play to 14 cards"][:2] == ["better", "worse"]
    assert marks(result)["Stop after turn 2000"] == [""] * 6
    assert [own.name for own in result._contents.scorecard.rows if own.is_named] == ["Every number in every colour"]


def test_the_best_variant_is_not_set_above_one_that_ties_with_it():
    changes = ["starter=rotate", "starter=rotate,max_rounds=199", "head_start=1"]
    answer = compared("kutyavilag", *changes, games=5000)._contents.answer
    assert "best of 3" in answer.text and re.search(r"\. “Take turns.*” may be just as good.$", answer.notes[0])
    answer = compared("kutyavilag", *changes[::2], games=5000)._contents.answer
    assert "best of 2" in answer.text and "as good" not in answer.notes[0]


def test_the_scorecard_shows_the_figures_of_the_tables():
    result = compared("deka", "target=14", games=20_000)
    card, metrics = result._contents.scorecard, result.metrics.query("variant == 'target=14'")
    drawn = {column.title: (column, cell.point) for column, cell in zip(card.columns, card.rows[1].cells, strict=True)}
    for title, metric in {"Seat gap": "seat_gap", "Length": "turns", "Strongest card": "card_swing"}.items():
        (column, point), own = drawn[title], row(metrics, metric=metric)
        assert (point.value, point.low, point.high) == (own.value, own.low, own.high)
        assert column.reference == row(result.metrics, variant="baseline", metric=metric).value
    assert drawn["Real choices"][1].low == 1 - row(metrics, metric="forced_turns").high
    assert card.rows[0].cells[-1].note == "(plus3 card)"


def test_a_far_less_fair_game_is_not_advised_and_a_flip_with_skill_is_marked():
    result = compared("deka", "must_play=false", "second_seat_extra=1")
    assert result._contents.answer.text == "No change clearly helps"
    assert "In random play it brings less balanced cards." in verdicts(result)["must_play=false"]
    assert result._contents.scorecard.rows[1].cells[-1].flips and "~depends on skill" in repr(result)
    blind = compared("deka", "target=14", lineups="random", games=5000)
    assert "Only random bots played" in repr(blind) and "Skill pays" not in repr(blind)


def test_too_few_games_and_a_broken_game_are_called_so():
    result = compared("deka", "die_top=die", "max_turns=3", games=300)
    found = verdicts(result)
    assert re.search(r"needs more games\. Too few games .*: that takes about [\d,]+ games", found["die_top=die"])
    assert "breaks the game: " in found["max_turns=3"] and "unsure" in marks(result)["The die card stays on top"]


@pytest.mark.parametrize(
    ("variant", "name"),
    [
        ("deck.die=0", "Without the die cards"),
        ("card.die.copies=0", "Without the die cards"),
        ("must_play=false,target=8", "Draw when you like, play to 8 cards"),
        ("card.plus3.draws=2", "Plus3 draws 2"),
        ("card.star.again=true", "Star: again"),
        ('card."a, b=c".like=plus2,card."a, b=c".steals=1', "With the new card a, b=c"),
        ("target=9,deck.ask=1,die_sides=4,a=1", "Play to 9 cards, 1 of the ask card, a 4-sided die and 1 more change"),
        ("sheet=decks/new.csv", "The deck in decks/new.csv"),
        ("an_old_rule=3,peek=false", "An old rule 3, without peek"),
        ("match-like-uno", "Match like uno"),
        ("ages-8-10", "Ages 8-10"),
    ],
)  # fmt: skip
def test_a_variant_is_named_by_what_it_does(variant, name):
    assert run({"game": "deka", "games": 10})._contents.run.name(variant) == name


def test_variants_that_words_cannot_tell_apart_keep_their_own_names():
    assert list(marks(compared("deka", "deck.die=0", "card.die.copies=0", games=10)))[1:] == [
        "deck.die=0",
        "card.die.copies=0",
    ]


@pytest.mark.parametrize(("says", "error"), [("'Longer'", "says= is like"), ("{200: 'Long'}", "200 is out of range")])
def test_words_that_fit_no_value_of_their_rule_are_refused(says, error):
    text = (EXAMPLES / "auction.py").read_text("utf-8").replace("low=1, high=6", f"low=1, high=6, says={says}")
    with pytest.raises(pakli.PakliError, match=error):
        pakli.rules(write("mine.py", text))


def test_a_few_unfinished_games_hide_no_large_gain_and_skill_is_not_judged_across_numbers_of_players():
    result = compared("kutyavilag", "starter=rotate", "players=2", rules={"max_rounds": 15}, games=2000)
    assert row(result.metrics, variant="starter=rotate", metric="ending_unfinished").low > 0.01
    assert "far fairer seats" in verdicts(result)["starter=rotate"]
    assert row(result.skill_changes, variant="players=2", metric="skill").verdict == "lower"
    assert "luck" not in verdicts(result)["players=2"]


def test_a_mend_or_a_tuning_that_breaks_the_game_is_not_advised():
    rules = {"must_play": False, "target": 6}
    result = run("deka", pakli.compare, rules=rules, mend="turns", games=1000)
    assert "hand_size=5" in set(result.symptoms.variant) and "Deal 5" not in result._contents.answer.text
    tune = {"search": {"hand_size": [4, 5]}, "goals": {"turns": {"max": 2}}}
    tuned = run({"game": "deka", "games": 1000, "rules": rules, "tune": tune}, pakli.tune)
    assert "WARNING: Every goal is met" in repr(tuned) and "But that breaks the game" in repr(tuned)


def test_doubling_every_score_changes_no_balance_and_a_penalty_card_makes_the_score_worse():
    doubled = "card.cactus.thorns=16,card.rose.thorns=6,card.thistle.thorns=2"
    result = compared(EXAMPLES / "thorns.py", doubled, rules={"players": 2}, games=20_000)
    assert row(result.comparisons, metric="card_swing").verdict == "higher"
    assert not {"better", "worse"} & {mark for own in marks(result).values() for mark in own}
    assert re.search(r"Being dealt cactus makes the score [\d.]+ thorns worse", told(result))


def test_a_handicap_is_judged_by_how_even_it_makes_the_game():
    answer = run("deka-handicap", games=20_000)._contents.answer.text
    assert re.match(r"Nearest to an even game: “Seat 2 gets 2 extra” takes expert's win rate from 6\d% to 5\d%", answer)


def test_a_tuning_tells_what_it_costs_beyond_its_goals():
    tune = {"search": {"target": [10, 16]}, "goals": {"choices": {"min": 5}}}
    result = run({"game": "deka", "games": 5000, "tune": tune}, pakli.tune)
    answer, turns = result._contents.answer, row(result.comparisons, metric="turns")
    assert answer.text == "Every goal is met with 1 change: play to 16 cards" and turns.verdict == "higher"
    assert answer.notes[0] == f"The cost: games {turns.value / turns.baseline:.1f} times as long."
    assert row(result.metrics, variant="target=16", metric="choices").value == pytest.approx(
        row(result.tuning, role="proposal", metric="choices").value
    )


def test_the_reward_for_skill_is_that_of_a_mixed_line_up():
    result = compared("deka", "must_play=false", lineups=["expert", "expert,random"], games=40_000)
    for variant in ("baseline", "must_play=false"):
        own, mixed = row(result.skill, variant=variant), row(result.metrics, variant=variant, metric="edge_expert")
        assert own.value == pytest.approx(mixed.value, abs=0.015) and own.games == 10_000


def test_against_the_game_a_variant_is_easier_or_harder():
    result = compared(EXAMPLES / "towers.py", "goal=5", "goal=12", rules={"goal": 8}, games=5000)
    assert re.search(r'To make it easier, try "Goal 5": the win rate goes', repr(result))
    assert re.search(r'To make it harder, try "Goal 12": the win rate goes', repr(result))
    assert result._contents.scorecard.columns[0].title == "Won" and "leaders" not in result.tables


def test_a_rule_that_the_config_sets_and_a_sheet_are_no_guesses():
    pakli.cards("deka", "deck.csv")
    result = run({"game": "deka", "games": 500, "rules": {"sheet": "deck.csv", "number_colours": "own"}})
    assert result._contents.cautions == ["This rests on 5 guessed rules."]
    assert "guess" not in told(run(EXAMPLES / "forage.py", games=500))


def test_a_finding_names_the_guess_that_it_rests_on_and_its_command_tests_the_mend():
    config = {"game": "kutyavilag", "games": 8000, "studies": ["assumptions"], "assumptions": {"games": 2000}}
    contents = run(config, out="a")._contents
    assert contents.cautions == ["This rests on a guess: seat 1 starts every round."]
    command = re.fullmatch(
        r"To test a mend: pakli (compare \./a --variant starter=\w+ --no-studies)", contents.answer.step.text
    )
    assert "fairer seats" in cli(*shlex.split(command[1]), "--no-report").stdout


def test_a_search_for_a_mend_tries_each_rule_and_names_the_best():
    gap = run({"game": "kutyavilag", "games": 2000}, out="a")._contents.answer
    assert gap.step.text == "To look for a mend: pakli compare ./a --mend seat_gap"
    result = run("./a", pakli.compare, mend="seat_gap")
    assert re.match(r"The best mend: “.*start.*” takes the seat gap from 4\d to \d", result._contents.answer.text)
    assert {"target=8", "target=12", "redraw=false"} < set(result.seats.variant)
    with pytest.raises(pakli.PakliError, match=r"mend: unknown metric 'seat_gaps'. Did you mean 'seat_gap'"):
        run("./a", pakli.compare, mend="seat_gaps")


@pytest.mark.parametrize(
    ("value", "unit", "told"),
    [
        *((0.8591, "rate", "86%"), (0.0351, "rate", "3.5%"), (0.9996, "rate", "99.96%"), (0.0004, "rate", "0.040%")),
        *(
            (0.0392, "points", "3.9 wins in 100"),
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
        (0.214, 0.008, "points", "lower", ("21", "0.8 wins in 100")),
        (19.9, 20.1, "number", "negligible", ("20", "20")),
    ],
)
def test_rounding_keeps_the_size_of_a_real_change(baseline, value, unit, verdict, told):
    change = SimpleNamespace(baseline=baseline, value=value, unit=unit, verdict=verdict, low=0, high=1e-4)
    assert before_and_after(change) == told


def test_an_interval_is_rounded_outwards():
    assert (span(0.85841, 0.85979, "rate"), span(4.9999, 5.0001, "number")) == ("85.8% to 86.0%", "4.99 to 5.01")
    assert span(-0.00004, 0.02, "points", signed=True) == "\N{MINUS SIGN}0.1 to +2.0"
    assert (at_most(0.0021, "points"), at_most(0.034, "number")) == ("0.3 wins in 100", "0.04")
