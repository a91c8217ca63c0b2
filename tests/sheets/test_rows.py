"""Each row of a sheet or a list is read, or named in a message."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simulator.files.errors import PakliError
from simulator.files.sources import Source
from simulator.sheets.delimited import SEPARATORS, text_grids
from tests.sheets.support import as_own_cards, book, counts, on_deka

FILLER = "blue 1,20\nred 1,20\ngreen 1,20\n"


@pytest.mark.parametrize("separator", SEPARATORS)
@pytest.mark.parametrize("dittos", [1, 2, 3])
@pytest.mark.parametrize("row", ['{0},2,"', '{0},2,",x', '{0},2,x,"'])
def test_a_ditto_mark_swallows_no_row(separator, dittos, row):
    lines = ["name,copies,art,ink", "a,2,whale,red", *map(row.format, "bcd"[:dittos]), 'z,2,"the sun",red']
    cards, _ = as_own_cards("\n".join(lines).replace(",", separator))
    assert counts(cards) == dict.fromkeys(["a", *"bcd"[:dittos], "z"], 2)


@given(st.lists(st.lists(st.from_regex(r'\A(,|\n?a[a,"\n]{0,4}a\n?|")?\Z'), min_size=2, max_size=3), max_size=4))
@settings(max_examples=300, deadline=None, derandomize=True, database=None)
def test_text_that_a_program_quoted_is_not_taken_for_ditto_marks(rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([*row, "end"] for row in [["top"], *rows])
    grid = text_grids(Source("deck.csv", text.getvalue()))[0]
    assert grid.rows[1:] == [[" ".join(cell.split()) for cell in [*row, "end"]] for row in rows]


def test_stray_quotes_that_take_in_a_whole_row_are_named():
    _, said = as_own_cards('name,copies,art\na,2,"big\nb,2,a nail of 9"\n')
    assert "row 2 has a cell in quotes that takes in 'b,2,a nail of 9'" in said


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,copies\na,2\n#1 Fan,2\n", "row 3, column 'name': '#1 Fan' could be a name or a comment"),
        ("name,copies\nkör,1\nkór,1\n", "row 3, column 'name': 'kór' differs from 'kör' in row 2 only in its accents"),
        ("name,copies\nkor,1\nKór,1\n", "only in its accents"),
        ('name,copies\na,1\n",1\n', "row 3, column 'name': a ditto mark"),
        ("name,copies,art,food,notes\na,2,fox,,\nb,2,a parcel 3,\nc,2,crate,1,new\n", "row 3 has 4 cells, where other"),
        ("name,copies,art,food\na,2,fox,\nb,2,a parcel 3\n", "row 3 has 3 cells, where other rows have 4"),
        ("name,copies,food,sign\na,2,1,+\nb,2,\nc,2,1,+\n", "row 3 has 3 cells"),
        ("4 berry\nhoney\n2 nut\n", "row 2: 'honey' has no count. Write '1 honey'"),
        ("4 berry\n7 of hearts x4\n", "row 2: '7 of hearts x4' has a count at either end"),
        ("name,copies,art\na,2,\n,-,fox\n", "row 3, column 'copies': '-' has no card's name"),
        ("2 hearts,4\n3 hearts,4\n", "no row of headings"),
        ("Karte,Farbe\n7 of hearts,red\n", "no row of headings"),
        ("7 of hearts\tred\n", "no row of headings"),
        ("7 of hearts;red\n", "no row of headings"),
    ],
)
def test_a_row_that_can_be_read_two_ways_is_refused(text, message):
    with pytest.raises(PakliError, match=message):
        as_own_cards(text)


def test_odd_names_can_be_written():
    cards, _ = as_own_cards("name,copies\nBig Rat,9\nbig-rat,1\n'#1 Fan,2\nSum,3\nkör,1\n-,4\n")
    assert counts(cards) == {"-": 4, "Big Rat": 10, "#1 Fan": 2, "Sum": 3, "kör": 1}


def test_a_sum_that_is_no_total_is_refused_where_a_new_card_needs_a_model():
    with pytest.raises(PakliError, match="row 5, column 'name': unknown card 'Sum'"):
        on_deka(f"name,copies\n{FILLER}Sum,3\n")


def test_a_type_called_sum_makes_no_row_a_total():
    assert counts(as_own_cards("type,name,copies\nsum,adder,2\nTotal,,2\n")[0]) == {"adder": 2}


def test_every_row_that_is_skipped_is_named():
    text = "My deck\nz,4\nname,copies,art\n# fruit\na,2,\n#b,3,\n,,a sketch\nname,copies,art\n-,-,-\nTotal,2,\n"
    cards, said = as_own_cards(text)
    assert counts(cards) == {"a": 2}
    assert "rows 2, 6 hold values but are skipped" in said
    assert "rows 1, 4, 7 to 9 are skipped" in said and "row 10 is skipped as a title or a total" in said


def test_empty_cells_may_be_left_off_the_ends_of_rows():
    cards, said = as_own_cards("name,copies,art,food\na,2\nb,2,fox\nc,2,owl,3\n")
    assert [card.traits["food"] for card in cards.values()] == [0, 0, 3] and "row" not in said
    cards, said = as_own_cards("name,copies,food,sign\na,2,,\nb,3\n")
    assert counts(cards) == {"a": 2, "b": 3} and "row 3 has fewer cells than other rows" in said


@pytest.mark.parametrize(
    "text",
    [
        "Number,name,copies\n1,blue 3,20\n2,red 1,20\n3,blue 2,20\n",
        "number,name,copies\n4,blue 3,20\n1,red 1,20\n2,blue 2,20\n",
        "name,copies,Number\nblue 3,20,1\nred 1,20,2\nblue 2,20,3\n",
    ],
)
def test_row_numbers_do_not_pass_for_a_trait(text):
    with pytest.raises(PakliError, match=r"row 2, .* the number of 'blue 3', or does this column number the rows"):
        on_deka(text)
    assert on_deka(text.lower().replace("number", "trait number"))[0]["blue 3"].traits["number"] != 3
    assert on_deka(text.lower().replace("number", "row no"))[0]["blue 3"].traits["number"] == 3


def test_a_column_of_numbers_that_the_cards_have_is_the_trait():
    cards, said = on_deka("number,name,copies\n1,blue 1,20\n2,red 2,20\n3,blue 3,20\n")
    assert [cards[name].traits["number"] for name in ("blue 1", "red 2", "blue 3")] == [1, 2, 3] and not said


@pytest.mark.parametrize("dash", ["-", "--", "\N{EN DASH}", "\N{EM DASH}", "\N{MINUS SIGN}"])
def test_a_dash_is_an_empty_cell(dash):
    cards, said = on_deka(f"name,copies,like,draws,again\n{FILLER}plus3,2,{dash},{dash},{dash}\n")
    assert cards["plus3"].traits["draws"] == 3 and not said
    assert "row 5 has a dash for the count" in on_deka(f"name,copies\n{FILLER}plus3,{dash}\n")[1]


def test_a_dash_that_is_one_of_a_traits_choices_is_that_choice():
    assert as_own_cards("name,food,sign\na,-,-\n")[0]["a"].traits == {"food": 0, "sign": "-"}


@pytest.mark.parametrize("read", [on_deka, as_own_cards])
@pytest.mark.parametrize("heading", [[], ["name"], ["Cards:"], ["My deck, again"], ["# a list", ""], ["62 cards"]])
@pytest.mark.parametrize("name", ["deck.txt", "deck.csv", "deck.xlsx"])
def test_a_plain_list_is_read_wherever_a_sheet_is(read, heading, name):
    lines = [*heading, "20 blue 1", "20x red 1", "", "green 1 x20", "1 x plus3", "1\tplus3"]
    content = book([[line] for line in lines]) if name.endswith("xlsx") else "\r\n".join(lines)
    assert counts(read(content, name)[0]) == {"blue 1": 20, "red 1": 20, "green 1": 20, "plus3": 2}


def test_names_in_a_list_may_hold_commas_and_numbers():
    cards, said = as_own_cards("2 Rex, the Bold\n4 7 of hearts\n3x damage x2\n")
    assert counts(cards) == {"Rex, the Bold": 2, "7 of hearts": 4, "damage x2": 3} and not said


def test_a_card_of_the_games_needs_no_count_in_a_list():
    assert counts(on_deka("plus3\n40 blue 1\nplus2\n")[0]) == {"plus3": 1, "blue 1": 40, "plus2": 1}
    with pytest.raises(PakliError, match="row 2: unknown card 'bleu 2'"):
        on_deka("40 blue 1\n2 bleu 2\n")


@pytest.mark.parametrize("text", ["name\n2 hearts\n3 hearts\nking\n", "name,food\n2 hearts,1\n3 hearts,1\nking,2\n"])
def test_names_that_start_with_a_number_stay_names(text):
    assert counts(as_own_cards(text)[0]) == {"2 hearts": 1, "3 hearts": 1, "king": 1}
