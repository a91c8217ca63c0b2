"""The cells of a sheet, whatever file they came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field

MAX_ROWS, MAX_COLUMNS = 10_000, 200
SPECIAL = ("=", "+", "-", "@", "#", "'")  # text that starts so is written after an apostrophe

Address = tuple[int, int]  # a row and a column, from 0


@dataclass
class Grid:
    """One way to read a file: a workbook's tab, or text with one separator. It ends early at a `problem`."""

    tab: str = ""
    separator: str = ""
    note: str = ""  # what was assumed in decoding it
    problem: str = ""
    rows: list[list[str]] = field(default_factory=list)  # without the empty cells at their ends
    widths: list[int] = field(default_factory=list)  # with them
    warnings: list[str] = field(default_factory=list)
    faults: dict[Address, str] = field(default_factory=dict)  # why a cell cannot be used
    shown: dict[Address, str | None] = field(default_factory=dict)  # by a number format. None if that is not known
    lines: dict[Address, str] = field(default_factory=dict)  # a cell that has line breaks, with those
    merged: dict[Address, Address] = field(default_factory=dict)  # the first cell of the range that covers another
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)

    def add(self, row: Sequence[str]) -> None:
        cells = [" ".join(cell.split()) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells and (len(self.rows) >= MAX_ROWS or len(cells) > MAX_COLUMNS):
            self.problem = f"a sheet has at most {MAX_ROWS:,} rows and {MAX_COLUMNS} columns. Take out the rest."
        else:
            self.lines |= {(len(self.rows), n): cell.strip() for n, cell in enumerate(row) if cell.splitlines()[1:]}
            self.rows.append(cells)
            self.widths.append(len(row))

    def origin(self, row: int, column: int) -> Address:
        return self.merged.get((row, column), (row, column))

    def text(self, row: int, column: int) -> str:
        row, column = self.origin(row, column)
        return self.rows[row][column] if column < len(self.rows[row]) else ""


def unescaped(text: str) -> str:
    return text[1:] if text.startswith("'") and text[1:].startswith(SPECIAL) else text
