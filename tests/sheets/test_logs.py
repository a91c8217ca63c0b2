"""A playtest log is only ever added to, and is read for one game."""

import codecs

import pytest

from experiments.studies.standard.logs import log_entry, read_log
from simulator.files.errors import PakliError
from simulator.games import deka, kutyavilag
from tests.sheets.support import book


def winners(data, game=deka.GAME, name="games.csv"):
    log = read_log(data if isinstance(data, bytes) else data.encode(), name, game)
    return [record.get("winner").text for record in log.records], "\n".join([*log.warnings, *log.notes])


def added(data, game=deka.GAME, **entry):
    return log_entry(data, "games.csv", game, {"winner": 2, "turns": 9, **entry}, [])


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "cp1250"),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("ended", [True, False])
def test_a_row_is_added_in_the_logs_own_encoding_and_line_ending(mark, encoding, ending, ended):
    data = mark + f"Győztes;turns;variant{ending}1;13;{ending * ended}".encode(encoding)
    more = added(data, variant="első")
    assert more == f"{ending * (not ended)}2;9;első{ending}".encode(encoding)
    assert winners(data + more)[0] == ["1", "2"]


def test_a_log_in_another_code_page_gets_only_the_new_row():
    assert added("winner,turns,notes\n1,13,très bien à vous\n".encode("cp1252")) == b"2,9,\n"


def test_a_row_that_the_log_cannot_hold_is_refused():
    with pytest.raises(PakliError, match="its encoding, cp1250, has no '→'"):
        added("győztes,variant\n".encode("cp1250"), variant="a→b")
    with pytest.raises(PakliError, match="is full"):
        added(b"winner\n" + b"1\n" * 9999)


@pytest.mark.parametrize("empty", [b"", b"\n", codecs.BOM_UTF8])
def test_two_games_that_are_logged_in_one_new_file_stay_apart(empty):
    data = empty + added(empty)
    data += added(data, kutyavilag.GAME, winner=3)
    assert (winners(data)[0], winners(data, kutyavilag.GAME)[0]) == (["2"], ["3"])


@pytest.mark.parametrize("heading", ["game name", "Game", "Játék"])
def test_the_rows_of_another_game_are_left_out_and_named(heading):
    found, said = winners(f"{heading},winner\nDeka,1\nLong Space Game,3\ndeka.,2\n")
    assert found == ["1", "2"] and "row 3 is left out, for naming another game than Deka" in said


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("game,winner\nProto,1\nSpace,2\n", "games of 'Proto' and of 'Space', and none of Deka"),
        ("game,winner\nDeka,1\nSpace,2\n,1\n", "row 4 names no game"),
    ],
)
def test_a_log_in_which_this_games_rows_cannot_be_told_is_refused(text, message):
    with pytest.raises(PakliError, match=message):
        winners(text)


@pytest.mark.parametrize("labels", [("1", "2"), ("#1", "#2"), ("Game 1", "Game 2"), ("1st", "2nd"), ("A", "B")])
def test_a_column_that_numbers_the_games_names_none(labels):
    data = "game,winner\n{},1\n{},2\n".format(*labels).encode()
    assert winners(data) == (["1", "2"], "") and added(data) == b",2\n"


def test_one_working_title_is_taken_for_this_game():
    assert winners("game,winner\nProto,1\n") == (["1"], "games.csv: its games of 'Proto' are taken for games of Deka.")


def test_rows_kept_by_hand_may_be_shorter_than_those_that_were_added():
    assert winners("date,winner,turns,minutes\nMon,1,20\nTue,1,\n,2,9,\n")[0] == ["1", "1", "2"]


def test_an_average_is_no_game():
    found, said = winners("date,winner,turns\nMon,1,20\nTue,2,22\nAverage,,21\n")
    assert found == ["1", "2"] and "row 4 is skipped" in said


def test_a_merged_cell_counts_in_each_game():
    data = book([["date", "winner"], ["Mon", 2], ["Tue"]], ["B2:B3"])
    assert winners(data, name="games.xlsx")[0] == ["2", "2"]
