"""Cards as data: edits by name, new cards, and sheets as people save them."""

import csv
import io
import random
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest

import pakli
from simulator.contract.decks import Card
from simulator.contract.setup import Setup
from simulator.files.errors import PakliError
from simulator.games import deka, kutyavilag

ROWS = [
    ["blue 1", 9, "", ""], ["orange 1", 8, "", ""], ["red 7", 3, "", ""], ["blue star", 5, "", ""],
    ["plus3", 2, "", 2], ["árvíztűrő", 3, "plus2", 1],
]  # fmt: skip
HEAD = ["name", "copies", "like", "draws"]


def deck(rules):
    return {card.name: card for card in Setup(deka.GAME, rules).cards if card.copies}


def as_text(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def workbook(rows):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes on the third draft"])
    tab = book.create_sheet("deck")
    for row in rows:
        tab.append([cell if cell != "" else None for cell in row])
    book.save(data)
    return data.getvalue()


def from_sheet(content, name="deck.csv", **rules):
    Path(name).write_bytes(content if isinstance(content, bytes) else as_text(content).encode())
    return Setup(deka.GAME, {"sheet": name, **rules})


def test_a_kind_sets_each_of_its_cards_and_a_single_card_wins_in_any_order():
    edits = [("card.Blue Star.steals", 3), ("card.star.steals", 2), ("card.red_star.copies", 4), ("deck.star", 2)]
    for order in (edits, edits[::-1]):
        found = {name: (card.traits["steals"], card.copies) for name, card in deck(dict(order)).items()}
        assert [found[f"{colour} star"] for colour in ("blue", "red", "green")] == [(3, 2), (2, 4), (2, 2)]


def test_a_name_that_several_cards_share_never_means_just_one():
    coins = [Card("coin", "coin", 2, {"worth": worth}) for worth in (1, 2, 3)]
    game = replace(deka.GAME, kinds={"coin": ""}, traits=["worth"], cards=lambda _: coins, spare_cards=(), derive=None)
    assert [card.copies for card in Setup(game, {"card.coin_1.copies": 1, "card.coin.copies": 4}).cards] == [1, 4, 4]


def test_a_new_card_is_its_own_kind_with_one_copy_of_its_model_as_that_stood():
    cards = deck({"card.plus2.draws": 5, "card.Gift.like": "plus2", "card.gift.again": True})
    gift = cards["Gift"]
    assert (gift.kind, gift.copies, gift.traits["draws"], gift.traits["again"]) == ("gift", 1, 2, True)
    assert (cards["plus2"].traits["draws"], cards["plus2"].traits["again"]) == (5, False)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"card.plsu3.draws": 2}, "unknown card 'plsu3'. Did you mean 'plus3'"),
        ({"card.plus3.drows": 2}, "unknown trait 'drows'. Did you mean 'draws'"),
        ({"card.plus3": 2}, "Write card.NAME.TRAIT"),
        ({"card.gift.like": "plus22"}, "Did you mean 'plus2'"),
        ({"card.plus3.like": "plus2"}, "there is a 'plus3' already"),
        ({"card.blue_star.copies": 1, "card.Blue Star.copies": 2}, "set twice"),
        ({f"card.new{n}.like": "ask" for n in range(33)}, "33 new kinds of card, and the limit is 32"),
        ({"sheet": "gone.csv"}, "cannot read gone.csv"),
    ],
)
def test_a_bad_edit_is_named(rules, message):
    with pytest.raises(PakliError, match=message):
        Setup(deka.GAME, rules)


HUNGARIAN = [["Kártya neve", "Darab", "Like", "DRAWS"], *([*row[:3], row[3] and f"{row[3]},0"] for row in ROWS)]
SAVED = {
    "shuffled.csv": [HEAD, *random.Random(1).sample(ROWS, len(ROWS))],
    "excel.csv": as_text(HUNGARIAN, ";").encode("cp1250"),
    "unicode.txt": as_text([HEAD, *ROWS], "\t").encode("utf-16"),
    "titled.csv": [["My deck, again"], [], ["#Name", "Qty", *HEAD[2:]], ["# numbers"], *ROWS[:3], [""] * 4, *ROWS[3:]],
    "art.csv": [["ID", "Draws", "Title", "Art", "like", "Count"]]
    + [[n, draws, name.title(), "two\nlines", like, copies] for n, (name, copies, like, draws) in enumerate(ROWS, 20)],
    "repeated.tsv": as_text(
        [["id", "name", *HEAD[2:]], *([7, row[0], *row[2:]] for row in ROWS for _ in range(row[1]))], "\t"
    ).encode("utf-8-sig"),
    "split.csv": [HEAD, ["blue 1", 4], *ROWS[1:], ["blue_1", "5E+00"], ["Total", 30, "", 3]],
    "ids.csv": [["id", *HEAD], *([f"#{n}" * bool(n), *row] for n, row in enumerate(ROWS)), ["", "Total", 30]],
    "book.xlsx": workbook([["My deck"], [], HEAD, *ROWS]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_sheet_as_people_save_it_gives_the_same_deck(name):
    clean, saved = from_sheet([HEAD, *ROWS]), from_sheet(SAVED[name], name)
    assert {card.name: card.copies for card in clean.in_deck.values()} == {row[0]: row[1] for row in ROWS}
    assert (saved.record.tobytes(), saved.copies) == (clean.record.tobytes(), clean.copies)


def test_an_empty_cell_keeps_the_value_and_edits_go_on_top():
    cards = from_sheet([HEAD, *ROWS], **{"card.árvíztűrő.copies": 1, "card.plus3.again": True}).in_deck
    assert [cards["plus3"].traits[trait] for trait in ("draws", "requests", "again")] == [2, True, True]
    assert (cards["arvizturo"].copies, cards["arvizturo"].traits["colour"]) == (1, "grey")


def test_columns_that_are_not_read_are_named_once_and_a_near_miss_is_pointed_out():
    table = from_sheet([[*HEAD, "Art", "ID", "Steal"], *([*row, "x", 4, 1] for row in ROWS)]).sheet.table
    assert table.notes == ("deck.csv: the columns 'Art', 'ID' are not read.",)
    assert table.warnings == ("deck.csv: the column 'Steal' is not read. Did you mean 'steals'? Then rename it.",)


def test_rows_that_may_have_been_skipped_by_mistake_are_pointed_out():
    rows = [["ink", *HEAD], ["#0000ff", *ROWS[0]], *(["red", *row] for row in ROWS[1:]), ["", "Total", 30]]
    skipped, total = from_sheet(rows).sheet.table.warnings
    assert "row 2 holds values but is skipped, for a # in front" in skipped
    assert "row 8 looks like a total of 30, but the cards above it come to 21" in total


def test_a_kind_includes_its_cards_that_were_just_added_but_not_those_that_are_only_like_it():
    assert deck({"card.number.draws": 1, "card.red_2.copies": 3})["red 2"].traits["draws"] == 1
    with pytest.raises(PakliError, match=r"no card of the kind 'plus1'\. One that is like it, such as 'tip'"):
        from_sheet([HEAD, *ROWS, ["tip", 2, "plus1"]], **{"card.plus1.copies": 2})


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["plus2", 2, "", "1.5"], "row 8, column 'draws': '1.5' cannot be used. Write a whole number from 0 to 9"),
        (["plus2", -8], "row 8, column 'copies': '-8' cannot be used"),
        (["plus2", "1,000"], "row 8, column 'copies': '1,000' cannot be used"),
        (["blue strar", 2], "row 8, column 'name': unknown card 'blue strar'. Did you mean 'blue star'"),
        (["star", 2], "row 8, column 'name': 'star' is a kind with 7 different cards"),
        (["plus3", 1, "", 3], "row 8, column 'name': 'plus3' has draws 3 here, and 2 in row 6"),
        (["blue 1", 55], "row 8, column 'name': that makes 64 copies"),
        (["", 2], "row 8, column 'copies': '2' has no card's name"),
    ],
)
@pytest.mark.parametrize("name", ["deck.csv", "deck.xlsx"])
def test_a_bad_cell_is_named_with_its_file_row_column_and_value(name, row, message):
    rows = [HEAD, *ROWS, row]
    with pytest.raises(PakliError, match=f"{name}: {message}"):
        from_sheet(workbook(rows) if name.endswith("xlsx") else rows, name)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("deck.csv", b"", "no row of headings"),
        ("deck.csv", b"name,copies\n", "lists no cards"),
        ("deck.csv", b"name,copies,qty\nplus2,1,2\n", "'copies' and 'qty' both give the copies"),
        ("deck.csv", b"name,qty\nred 7,20\n\nname,qty,like\ngift,9,ask\n", "rows 1 and 4 both hold headings"),
        ("deck.csv", b"name\n" + b"plus2\n" * 10_000, "at most 10,000 rows"),
        ("deck.xlsx", b"name,copies\nplus2,1\n", "cannot be read as a workbook"),
        ("deck.ods", b"", "Save it as .xlsx or as CSV"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused(name, content, message):
    with pytest.raises(PakliError, match=message):
        from_sheet(content, name)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
@pytest.mark.parametrize(
    ("game", "rules"),
    [
        (deka, {"card": {"=1+1": {"like": "die", "swaps": True}, "#1": {"like": "red 2"}, "blue 3": {"copies": 2}}}),
        (
            kutyavilag,
            {"card": {"rex": {"like": "dog3", "breed": "puli"}, "dog2": {"breed": None}, "cat": {"free": True}}},
        ),
    ],
    ids=["deka", "kutyavilag"],
)
def test_a_written_sheet_reads_back_as_the_same_deck_and_holds_no_formula(game, rules, suffix):
    pakli.cards(game.GAME.name, f"deck.{suffix}", rules=rules)
    assert Setup(game.GAME, {"sheet": f"deck.{suffix}"}).record.tobytes() == Setup(game.GAME, rules).record.tobytes()
    if suffix == "xlsx":
        assert {cell.data_type for row in openpyxl.load_workbook("deck.xlsx").active for cell in row} & {"f"} == set()
    else:
        assert "\n=" not in Path(f"deck.{suffix}").read_text(encoding="utf-8")
    with pytest.raises(PakliError, match="never overwrites"):
        pakli.cards(game.GAME.name, f"deck.{suffix}")
