"""Bytes as text, and text as TOML: an error names its real cause."""

import re

import pytest

from simulator.files.documents import parse_toml
from simulator.files.errors import PakliError
from simulator.files.sources import Source, decoded
from tests.sheets.support import on_deka


@pytest.mark.parametrize("encoding", ["cp1250", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["", "\n", " \n"])
def test_very_short_files_of_either_length_are_read_rightly(encoding, ending):
    for word in ("kő", "ló", "ász", "é", "Őrült", "GYŐZTES", "tű", "árvíztűrő", "„jó”"):
        for text in (f"4 {word}{ending}", f"név;db\n{word};2{ending}", f"name,copies\n{word},12{ending}"):
            assert decoded(text.encode(encoding), "deck.csv").text == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("név,db\nblue 1,60\n", r"If 'nĂ©v,db' looks wrong, .* UTF-8 with a damaged letter"),
        ("\ufeffname,db\nblue 1,60\n", "UTF-8 with a damaged letter"),
        ("name,db\nkék 1,60\n", "UTF-8 with a damaged letter"),
        ("name,db\nŐr,60\n", r"deck\.csv: line 3 has a byte that is not UTF-8"),
    ],
)
def test_a_bad_byte_in_utf_8_is_named_as_the_cause(text, message):
    with pytest.raises(PakliError, match=message):
        on_deka(text.encode() + b"# caf\xe9 \n")


@pytest.mark.parametrize(
    ("text", "problem", "advice"),
    [
        ('lineups = ["a", "b"\ngames = 5', "the [ in line 2 is not closed", "Add the closing ]."),
        ('lineups = [\n"a",\n\n[rules]\ntarget = 8\n', "the [ in line 2 is not closed", "Add the closing ]."),
        ('lineups = [["a", "]"], # ]\n', "the [ in line 2 is not closed", "Add the closing ]."),
        ("x = { a = [1, 2 }", "the [ in line 2 is not closed", "Add the closing ]."),
        ("[rules\ntarget = 8", "the [ in line 2 is not closed", "Add the closing ]."),
        ("[[rule]\nscore = 8", "the [ in line 2 is not closed", "Add the closing ]."),
        ("x = { a = 1\ny = 2", "the { in line 2 is not closed", "Add the closing }."),
        ('title = "Mine\nx = "a"', 'the " in line 2 is not closed', 'Add the closing ".'),
        ("title = 'Mine\nx = 'a'", "the ' in line 2 is not closed", "Add the closing '."),
        ('title = """Mine\nx = "a"\n', 'the """ in line 2 is not closed', 'Add the closing """.'),
        ('lineups = ["a" "b"]', "line 2", "Put a comma between entries"),
        ("title = Bob's\nx = [", "line 2", 'Text needs "quotes"'),
        ('title = "Mine”', "line 2", "Use straight quotes"),
        ('title = "C:\\games\\"', "line 2", "Write paths with /"),
    ],
)
def test_what_is_left_open_in_toml_is_named_with_its_own_line(text, problem, advice):
    shown = re.escape(text.split("\n")[0])
    with pytest.raises(PakliError, match=f"{re.escape(problem)}.*\n  {shown}\n.*{re.escape(advice)}"):
        parse_toml(Source("my.toml", f"game = 'deka'\n{text}"))
