"""A CSV, TSV or xlsx file as rows of text, and rows as such a file."""

import csv
import io
import itertools
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from simulator.files.errors import PakliError
from simulator.files.sources import decoded

MAX_ROWS, MAX_COLUMNS = 10_000, 200
MAX_UNPACKED_BYTES = 20_000_000
SUFFIXES = (".csv", ".tsv", ".xlsx")
_SPECIAL = ("=", "+", "-", "@", "#", "'")  # text that starts so is written after an apostrophe


class Grid(NamedTuple):
    """One way to read a file: a workbook's tab, or text with one separator. It ends early at a `problem`."""

    rows: list[list[str]]
    tab: str = ""
    note: str = ""
    problem: str = ""
    separator: str = ""


def _grid(rows: Iterable[Sequence[str]], tab: str = "", note: str = "") -> Grid:
    grid = Grid([], tab, note)
    try:
        for row in rows:
            cells = [" ".join(cell.split()) for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells and (len(grid.rows) >= MAX_ROWS or len(cells) > MAX_COLUMNS):
                problem = f"a sheet has at most {MAX_ROWS:,} rows and {MAX_COLUMNS} columns. Take out the rest."
                return grid._replace(problem=problem)
            grid.rows.append(cells)
    except csv.Error as error:
        problem = f'row {len(grid.rows) + 1} cannot be read ({error}). Check that each " in it has its partner.'
        return grid._replace(problem=problem)
    return grid


def _text(value: Any, typed: Any) -> str:
    """A formula that no program has worked out yet stands as its own text."""
    value = typed if value is None else value
    return "" if value is None else str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _tabs(data: bytes) -> Iterator[Grid]:
    import openpyxl

    if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED_BYTES:
        raise PakliError(f"it unpacks to over {MAX_UNPACKED_BYTES:,} bytes, the limit. Save the tab as CSV.")
    books = [openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=worked) for worked in (True, False)]
    for tabs in zip(*(book.worksheets for book in books), strict=True):
        for tab in tabs:
            tab.reset_dimensions()  # some programs state them wrongly
        rows = (list(map(_text, *pair)) for pair in zip(*(tab.values for tab in tabs), strict=True))
        if tabs[0].sheet_state == "visible":
            yield _grid(itertools.islice(rows, 2**20), tabs[0].title)


def grids(data: bytes, name: str) -> list[Grid]:
    suffix = PurePath(name).suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise PakliError(f"{name}: Pakli cannot read {suffix} files. Save it as .xlsx or as CSV.")
    if suffix != ".xlsx":
        source = decoded(data, name)
        readers = {
            x: csv.reader(io.StringIO(source.text), delimiter=x, skipinitialspace=True, strict=True) for x in ",;\t|"
        }
        return [_grid(reader, note=source.note)._replace(separator=x) for x, reader in readers.items()]
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and the like
            return list(_tabs(data))
    except PakliError as error:
        raise PakliError(f"{name}: {error}") from None
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise PakliError(f"{name} cannot be read as a workbook ({error}). Save it again, as .xlsx or CSV.") from None


def unescaped(text: str) -> str:
    return text[1:] if text.startswith("'") and text[1:].startswith(_SPECIAL) else text


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return f"'{value}" if isinstance(value, str) and value.startswith(_SPECIAL) else value


def with_row(data: bytes, name: str, row: Sequence[Any], separator: str) -> bytes:
    """The same text in UTF-8, and one more row."""
    text = io.StringIO(newline="")
    text.write(decoded(data, name).text.rstrip("\n").replace("\n", "\r\n") + "\r\n")
    csv.writer(text, delimiter=separator).writerow(map(_cell, row))
    return text.getvalue().encode("utf-8-sig")


def file_of(rows: Iterable[Sequence[Any]], suffix: str) -> bytes:
    """No text in it can be taken for a formula or a comment."""
    if suffix != ".xlsx":
        text = io.StringIO()
        csv.writer(text, delimiter="\t" if suffix == ".tsv" else ",").writerows(map(_cell, row) for row in rows)
        return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents
    import openpyxl

    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(list(map(_cell, row)))
    for column in book.active.columns:
        width = max(len(str(cell.value or "")) for cell in column)
        book.active.column_dimensions[column[0].column_letter].width = width + 3
    book.active.freeze_panes = "B2"
    book.save(data)
    return data.getvalue()
