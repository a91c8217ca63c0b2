"""Effects and free text in sheets as people save them, and as Pakli writes them."""

import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pakli
from experiments.commands.decks import DeckListing
from simulator.contract.effects.syntax import text_of
from simulator.contract.setup import Setup
from simulator.files.errors import PakliError
from simulator.sheets.writing import SUFFIXES, file_of
from tests.effects.support import BENCH, RUBBISH, bench, effects, game_in
from tests.sheets.support import book, saved
from tests.support import write

SEEDED = settings(max_examples=60, deadline=None, derandomize=True, database=None)
LORE = st.text(st.sampled_from("ab é=+#';,|\t\n\"<"), max_size=12).filter(lambda text: text.strip() != '"')


def with_sheet(content, name=None):
    return Setup(game_in(BENCH), {"sheet": saved(content, name)})


@SEEDED
@given(effects(), effects(), LORE, st.sampled_from(SUFFIXES))
def test_a_written_sheet_reads_back_the_same(effect, echo, lore, suffix):
    new = {"like": "Dire Wolf", "on_echo": text_of(echo), "copies": 2}
    setup = bench(text_of(effect), **{"card.anvil.lore": lore, "card.cub": new})
    again = with_sheet(DeckListing(setup, []).sheet(suffix), f"deck{suffix}")
    assert again.cards == setup.cards and again.contents == setup.contents


@settings(SEEDED, max_examples=300)
@given(RUBBISH)
def test_any_cell_is_read_or_refused_with_its_place(typed):
    try:
        setup = with_sheet(file_of([["name", "on play"], ["Anvil", typed.encode(errors="replace").decode()]], ".csv"))
    except PakliError as error:
        assert "deck.csv" in str(error) and ("row 2" in str(error) or "not a text file" in str(error))
    else:
        assert setup.cards[0].traits["on_play"] == setup.game.trait["on_play"].read(setup.cards[0].traits["on_play"])


@pytest.mark.parametrize(
    "content",
    [
        'Name;On Play\r\nanvil;"Gain 2\r\nIf red: draw 1"\r\n',
        '\ufeffMy cards\n\nNÉV,on-play\nAnvil,"gain 2; if red, draw 1"\n\n',
        book([["name", "On_play"], ["Anvil", "GAIN 2\nif red: draw 1\n"]]),
    ],
    ids=["semicolons", "title", "workbook"],
)
def test_steps_may_stand_on_lines_of_their_own(content):
    assert with_sheet(content).cards[0].traits["on_play"] == "gain 2; if red: draw 1"


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (
            "name,on play\nAnvil,gain 1\nDire Wolf,drow 1\n",
            "row 3, column 'on play': unknown verb in 'drow 1'. Did you",
        ),
        ("name,on play\nAnvil,gain\nDire Wolf,drow 1\n", "coin(s)'.\nrow 3, column 'on play': unknown verb"),
        ("name,on play\nAnvil,fetch 1 wolf\n", "deck.csv: row 2, column 'on play': unknown card 'wolf'"),
        ("name,on play,on echo\nAnvil,gain 1, draw 1,\n", "row 2 has a cell beyond the last heading"),
    ],
)
def test_a_wrong_cell_is_named(content, told):
    with pytest.raises(PakliError) as refusal:
        with_sheet(content)
    assert told in str(refusal.value)


def test_an_emptied_cell_is_no_effect_but_a_missing_column_or_a_model_keeps_it():
    cards = with_sheet("name,like,on play\nAnvil,,\nDire Wolf,,-\nHammer,Anvil,\nNail,Anvil,none\n").in_deck
    assert {name: card.traits["on_play"] for name, card in cards.items()} == {
        **dict.fromkeys(("anvil", "dire_wolf", "nail"), "none"),
        "hammer": "gain 2; if red: hit 4",
    }
    assert cards["dire_wolf"].traits["on_echo"] == "gain 1"


def test_an_effect_may_be_headed_by_its_meaning_and_a_missing_one_is_pointed_out():
    shutil.copy(BENCH, "bench.py")
    write("bench.csv", "name,copies,When you play it\nAnvil,1,draw 2\n")
    cards = pakli.cards("bench.py")
    assert cards.on_play[0] == "draw 2" and "it has no column 'on_echo'" in cards.attrs["notes"][0]


def test_free_text_is_printed_as_text():
    shutil.copy(BENCH, "bench.py")
    write("bench.csv", 'name,copies,on play,lore\nAnvil,2,draw 2,"<b>Old</b> & cold\nBy Ödön"\n')
    pakli.cards("bench.py", "cards.html")
    page = Path("cards.html").read_text("utf-8")
    assert page.count("Draw 2 cards.") == page.count("&lt;b&gt;Old&lt;/b&gt; &amp; cold") == page.count("By Ödön") == 2
