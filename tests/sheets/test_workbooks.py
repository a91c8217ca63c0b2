"""A workbook is read as a spreadsheet program shows it."""

import datetime

import pytest

from simulator.files.errors import PakliError
from tests.sheets.support import FILLER, as_own_cards, book, counts, on_deka

TOP = [["name", "copies", "draws", "steals"], *FILLER]


@pytest.mark.parametrize("results", [{}, {"B5": 0}], ids=["nothing stored", "0 stored"])
def test_a_formula_that_was_never_worked_out_is_refused(results):
    with pytest.raises(PakliError, match=r"row 5, column 'copies': its formula has not been worked out\. Open"):
        on_deka(book([*TOP, ["plus3", "=B2/5"]], results=results))


def test_a_formula_that_was_worked_out_to_0_is_0():
    cards, _ = on_deka(book([*TOP, ["plus3", 2, "=B2-20"]], results={"C5": 0}, calculated=True))
    assert cards["plus3"].traits["draws"] == 0


def test_a_formula_that_gives_no_text_is_an_empty_cell():
    cards, _ = on_deka(book([*TOP, ["plus3", 2, '=IF(B5>9,2,"")']], results={"C5": ""}))
    assert cards["plus3"].traits["draws"] == 3


def test_formulas_do_no_harm_in_a_total_or_in_a_column_that_is_not_read():
    rows = [["name", "copies", "share"], *([*row, "=1/3"] for row in FILLER), ["Total", "=SUM(B2:B4)", "#DIV/0!"]]
    cards, said = on_deka(book(rows))
    assert counts(cards) == dict(FILLER) and "row 5 is skipped" in said


@pytest.mark.parametrize("error", ["#N/A", "#REF!", "#DIV/0!", "#NAME?", "#VALUE!", "#SPILL!"])
def test_an_error_in_place_of_a_name_is_no_comment(error):
    for content in (book([*TOP, ["=Old!A1", 4]], results={"A5": error}), f"name,copies\na,1\nb,1\nc,1\n{error},4\n"):
        with pytest.raises(PakliError, match="row 5, column 'name': it shows the error #"):
            as_own_cards(content)


def test_a_number_is_read_to_the_digits_that_a_spreadsheet_has():
    cards, _ = on_deka(book([*TOP, ["plus3", "=0.07*100"]], results={"B5": 0.07 * 100}))
    assert cards["plus3"].copies == 7


def test_names_are_read_as_their_formats_show_them():
    rows = [["name", "copies"], [0.5, 1], [7, 2], [2.25, 3], ["big_x000D_\ngift", 4], [12, 5]]
    cards, _ = as_own_cards(book(rows, formats={"A2": "0%", "A3": "000", "A4": "0.0", "B6": '0" pcs"'}))
    assert counts(cards) == {"50%": 1, "007": 2, "2.3": 3, "big gift": 4, "12": 5}


@pytest.mark.parametrize(
    ("value", "form"), [(datetime.date(2026, 1, 2), "m/d"), (0.5, "# ?/?"), (5, '0" gold"'), ("Ace", '"Big "@')]
)
def test_a_name_whose_format_is_not_worked_out_is_refused(value, form):
    with pytest.raises(PakliError, match=r"row 2, column 'name': .* Format the cell as text"):
        as_own_cards(book([["name", "copies"], [value, 1]], formats={"A2": form}))


def test_a_percentage_is_a_choice_but_no_whole_number():
    assert as_own_cards(book([["name", "sign"], ["a", 0.5]], formats={"B2": "0%"}))[0]["a"].traits["sign"] == "50%"
    with pytest.raises(PakliError, match="'100%' cannot be used"):
        as_own_cards(book([["name", "food"], ["a", 1]], formats={"B2": "0%"}))


def test_hidden_rows_and_columns_are_read_and_named():
    cards, said = on_deka(book([*TOP, ["plus3", 4, 1]], hidden=[5, "C"]))
    assert (cards["plus3"].copies, cards["plus3"].traits["draws"]) == (4, 1)
    assert "row 5 is hidden, but read" in said and "the column 'draws' is hidden, but read" in said


@pytest.mark.parametrize(
    ("cells", "values"), [("C5:C6", [1, 0, 1, 0]), ("C5:D5", [1, 1, 2, 0]), ("C5:D6", [1, 1, 1, 1])]
)
def test_a_merged_value_holds_for_every_cell_that_it_covers(cells, values):
    cards, _ = on_deka(book([*TOP, ["plus3", 2, 1], ["plus2", 2]], merged=[cells]))
    assert [cards[name].traits[trait] for name in ("plus3", "plus2") for trait in ("draws", "steals")] == values


@pytest.mark.parametrize(
    ("rows", "merged"),
    [
        ([["Cards"], ["name", "copies", "food"], ["a", 2, 3]], ["A1:C1"]),
        ([["name", None, "copies", "food"], ["a", None, 2, 3]], ["A1:B1", "A2:B2"]),
        ([["name", "copies", None, "food"], ["a", None, 2, 3]], ["B1:C1"]),
        ([["name", "copies", "Effects"], [None, None, "food", "sign"], ["a", 2, 3]], ["A1:A2", "B1:B2", "C1:D1"]),
        ([["name", "copies", "food"], [None, None, "(a day)"], ["a", 2, 3]], ["A1:A2", "B1:B2"]),
        ([["name", "copies", "food", "art"], ["a", 2, 3, "front"], [None, None, None, "back"]], ["A2:A3", "B2:B3"]),
        ([["name", "copies", "food"], ["a", 1, 3], [None, 1]], ["A2:A3", "C2:C3"]),
        ([["id", "name", "copies", "food"], ["Fruit"], [1, "a", 2, 3]], ["A2:D2"]),
        ([["name", "like", "copies", "food"], ["a", None, 2, 3], ["Total", None, 2]], ["A3:B3"]),
    ],
    ids=["title", "wide name", "wide count", "group", "unit", "tall card", "two counts", "banner", "wide total"],
)
def test_merging_for_looks_changes_no_card(rows, merged):
    cards, _ = as_own_cards(book(rows, merged))
    assert counts(cards) == {"a": 2} and cards["a"].traits["food"] == 3


@pytest.mark.parametrize(
    ("rows", "merged", "message"),
    [
        ([["name", "copies", None], ["a", 1, 2]], ["B1:C1"], "both '1' and '2' stand under this merged heading"),
        ([["name", "copies", "food"], ["a", 2, 3], [None, None, 3]], ["A2:A3", "B2:B3"], "row 3, .* Give it one row"),
    ],
)
def test_a_merge_that_can_be_read_two_ways_is_refused(rows, merged, message):
    with pytest.raises(PakliError, match=message):
        as_own_cards(book(rows, merged))
