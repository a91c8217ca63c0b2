"""Rows as a new sheet, and one more row or some other cells for a sheet that exists."""

import codecs
import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from simulator.files.errors import PakliError
from simulator.files.sources import MAX_FILE_BYTES, decoded
from simulator.sheets.grids import MAX_ROWS, SPECIAL, Address, Grid

SUFFIXES = (".csv", ".tsv", ".xlsx")


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return f"'{value}" if isinstance(value, str) and value.startswith(SPECIAL) else value


def next_row(data: bytes, name: str, grid: Grid, row: Sequence[Any]) -> bytes:
    """What to append to a text file, in its own encoding and with its own line ending."""
    source = decoded(data, name)
    utf_16 = "utf-16-be" if data.startswith(codecs.BOM_UTF16_BE) else "utf-16-le"
    encoding = {"ascii": "utf-8", "utf-8-sig": "utf-8", "utf-16": utf_16}.get(source.encoding, source.encoding)
    ending = next((own for own in ("\r\n", "\n", "\r") if own.encode(encoding) in data), "\r\n")
    line = io.StringIO(newline="")
    line.write("" if source.text.endswith("\n") else ending)
    csv.writer(line, delimiter=grid.separator, lineterminator=ending).writerow(map(_cell, row))
    try:
        added = line.getvalue().encode(encoding)
    except UnicodeEncodeError as error:
        raise PakliError(
            f"{name}: its encoding, {encoding}, has no '{error.object[error.start]}'. Save it as UTF-8."
        ) from None
    if len(grid.rows) >= MAX_ROWS or len(data + added) > MAX_FILE_BYTES:
        raise PakliError(f"{name} is full, at {MAX_ROWS:,} rows or {MAX_FILE_BYTES:,} bytes. Name a new file.")
    if data.endswith(b"\x1a"):
        raise PakliError(f"{name} ends with an end-of-file mark (Ctrl-Z), which no row may follow. Take that out.")
    return added


def with_cells(data: bytes, name: str, separator: str, cells: Mapping[Address, Any]) -> bytes:
    """A text file with these cells changed. All other rows stay as they were written."""
    encoding = decoded(data, name).encoding
    lines, text, done = io.StringIO(data.decode(encoding), newline="").readlines(), io.StringIO(newline=""), 0
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for number, row in enumerate(reader):
        written, done = "".join(lines[done : reader.line_num]), reader.line_num
        if new := {column: _cell(value) for (at, column), value in cells.items() if at == number}:
            row += [""] * (max(new) + 1 - len(row))
            line = io.StringIO(newline="")
            csv.writer(line, delimiter=separator).writerow(new.get(column, old) for column, old in enumerate(row))
            written = line.getvalue().removesuffix("\r\n") + written[len(written.rstrip("\r\n")) :]
        text.write(written)
    return text.getvalue().encode("utf-8" if encoding == "ascii" else encoding)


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
