"""The visible tabs of an xlsx workbook as grids."""

import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Any
from xml.etree import ElementTree

from simulator.files.errors import PakliError
from simulator.sheets.grids import MAX_COLUMNS, MAX_ROWS, Grid

MAX_UNPACKED_BYTES = 20_000_000
_TRUE = ("1", "true")
_NOT_WORKED_OUT = (
    "its formula has not been worked out. Open the file in a spreadsheet program, let it recalculate, and save it."
)


def _text(value: Any) -> str:
    from openpyxl.utils.escape import unescape

    if isinstance(value, float):
        return f"{value + 0.0:.15g}"  # a spreadsheet shows no more digits
    return "" if value is None else unescape(str(value))


def _shown(cell: Any, text: str) -> str | None:
    """None for a format that goes by the reader's language, or that is not worked out here."""
    form = cell.number_format
    if cell.data_type not in ("n", "d") or form.lower() in ("general", "@"):
        return None if re.search(r'"@|@ *"', form) else text
    plain = re.fullmatch(r"(?:#,##)?(0+)(?:\.(0+))?(%?)", form)
    if not plain or ("," in form and abs(cell.value) >= 1000):
        return None
    number, decimals = Decimal(text) * (100 if plain[3] else 1), len(plain[2] or "")
    width = (number < 0) + len(plain[1]) + (decimals + 1 if decimals else 0)
    with localcontext(rounding=ROUND_HALF_UP):
        return f"{number:0{width}.{decimals}f}{plain[3]}"


def _awaits_calculation(archive: zipfile.ZipFile) -> bool:
    """openpyxl cannot say, since it takes a missing flag for a set one."""
    parts = (archive.read(name) for name in archive.namelist() if name.endswith("/workbook.xml"))
    settings = (own for part in parts for own in ElementTree.fromstring(part).iterfind("{*}calcPr"))
    return any(own.get("fullCalcOnLoad") in _TRUE for own in settings)


def _read_layout(grid: Grid, tab: Any) -> None:
    """What is merged or hidden. openpyxl says so only in the mode that makes every cell of a range, however vast."""
    from openpyxl.utils import range_boundaries

    with tab._get_source() as source:
        root, number = ElementTree.parse(source).getroot(), 0
    for row in root.iterfind("{*}sheetData/{*}row"):
        number = int(float(row.get("r", number + 1)))
        if row.get("hidden") in _TRUE:
            grid.hidden_rows.add(number - 1)
    for column in root.iterfind("{*}cols/{*}col"):
        if column.get("hidden") in _TRUE:
            grid.hidden_columns.update(range(int(column.attrib["min"]) - 1, int(column.attrib["max"])))
    height, width = min(len(grid.rows), MAX_ROWS), min(max(grid.widths, default=0), MAX_COLUMNS)
    for merge in root.iterfind("{*}mergeCells/{*}mergeCell"):
        left, top, right, bottom = range_boundaries(merge.attrib["ref"])
        places = itertools.product(range(top - 1, min(bottom, height)), range(left - 1, min(right, width)))
        grid.merged |= dict.fromkeys(itertools.islice(places, 1, None), (top - 1, left - 1))


def _grid(values: Any, formulas: Any, awaits_calculation: bool) -> Grid:
    """A program that cannot calculate stores nothing for a formula, or else 0 with a request to calculate."""
    grid = Grid(tab=values.title)
    for tab in (values, formulas):
        tab.reset_dimensions()  # some programs state them wrongly
    for row, pair in enumerate(itertools.islice(zip(values.rows, formulas.rows, strict=True), 2**20)):
        texts = []
        for column, (cell, typed) in enumerate(zip(*pair, strict=True)):
            text = _text(cell.value)
            stand_in = (text == "0" and awaits_calculation) or (not text and cell.data_type != "str")
            if typed.data_type == "f" and stand_in:
                text, grid.faults[row, column] = getattr(typed.value, "text", str(typed.value)), _NOT_WORKED_OUT
            elif text and (shown := _shown(cell, text)) != text:
                grid.shown[row, column] = shown
            texts.append(text)
        grid.add(texts)
        if grid.problem:
            break
    _read_layout(grid, values)
    return grid


def _tabs(data: bytes) -> Iterator[Grid]:
    import openpyxl

    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise PakliError(f"it unpacks to over {MAX_UNPACKED_BYTES:,} bytes, the limit. Save the tab as CSV.")
    books = [openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=worked) for worked in (True, False)]
    for values, formulas in zip(*(book.worksheets for book in books), strict=True):
        if values.sheet_state == "visible":
            yield _grid(values, formulas, _awaits_calculation(archive))


def workbook_grids(data: bytes, name: str) -> list[Grid]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and the like
            return list(_tabs(data))
    except PakliError as error:
        raise PakliError(f"{name}: {error}") from None
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise PakliError(f"{name} cannot be read as a workbook ({error}). Save it again, as .xlsx or CSV.") from None
