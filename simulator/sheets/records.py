"""The rows of a table as records. Each row that holds anything is either a record or named in a message."""

import difflib
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

from simulator.files.errors import PakliError, noting, within
from simulator.files.names import fold
from simulator.sheets.grids import unescaped
from simulator.sheets.lists import readings
from simulator.sheets.tables import Headings, SheetTable, bare, find_table

_ERROR_VALUE = re.compile(
    r"#(N/A|HIÁNYZIK|GETTING_DATA|NAME\?|NÉV\?)|Err:\d{3}|"
    r"#(REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC|FIELD|BLOCKED|CONNECT|BUSY|UNKNOWN|ERROR|HIV|ÉRTÉK|ZÉRÓOSZTÓ|SZÁM|NULLA)!"
)
_AVERAGES = ("average", "avg", "mean", "median", "atlag")
_MOST_NAMED = 20


class SheetCell(NamedTuple):
    """`text` is its value, and `shown` what its number format makes of that, if that is known."""

    column: str
    heading: str
    text: str
    shown: str | None
    fault: str = ""  # why it cannot be used
    from_above: bool = False  # it is merged with a cell of an earlier row
    lines: str = ""  # its text with its line breaks, if it has any


class SheetRecord(NamedTuple):
    """`cells` are those that are filled in. `row` counts as a spreadsheet does."""

    row: int
    cells: tuple[SheetCell, ...]

    def get(self, column: str) -> SheetCell | None:
        return next((cell for cell in self.cells if cell.column == column), None)

    def place(self, cell: SheetCell) -> str:
        return f"row {self.row}, column '{cell.heading}'" if cell.heading else f"row {self.row}"

    def at(self, cell: SheetCell) -> AbstractContextManager[None]:
        return within(self.place(cell))

    def check(self) -> None:
        """Before its cells are used. A total, say, may have faults that do no harm."""
        for cell in (cell for cell in self.cells if cell.fault):
            with self.at(cell):
                raise PakliError(cell.fault)


class Records(NamedTuple):
    """`warnings` are the notes that may mean that the file was misread. `decoding` is one of them, if there is one.

    A text file has a `separator`. `places` says where in a row each of the `columns` is, from 0.
    """

    columns: tuple[str, ...]
    records: tuple[SheetRecord, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    decoding: str = ""
    one_column: bool = False
    separator: str = ""
    places: tuple[int, ...] = ()

    def saying(self, name: str, notes: Iterable[str] = (), warnings: Iterable[str] = ()) -> "Records":
        return self._replace(
            notes=(*self.notes, *(f"{name}: {note}" for note in notes)),
            warnings=(*self.warnings, *(f"{name}: {warning}" for warning in warnings)),
        )


def is_total(text: str) -> bool:
    return bool(re.fullmatch(r"(grand_?|sub_?)?totals?|sum|(mind|resz)?osszesen", fold(text.rstrip(":"))))


def is_dash(text: str) -> bool:
    return bool(re.fullmatch("[-\u2010-\u2015\N{MINUS SIGN}]+", text))


def about_rows(rows: Sequence[int], one: str, several: str) -> list[str]:
    """A sentence that names the rows, if there are any. Runs of three or more are given by their ends."""
    runs: list[list[int]] = []
    for row in sorted(rows):
        if runs and runs[-1][-1] == row - 1:
            runs[-1].append(row)
        else:
            runs.append([row])
    parts = [f"{run[0]} to {run[-1]}" if run[2:] else ", ".join(map(str, run)) for run in runs]
    named = ", ".join(parts[:_MOST_NAMED]) + (" and more" if parts[_MOST_NAMED:] else "")
    return [f"rows {named} {several}" if rows[1:] else f"row {named} {one}"] if rows else []


def _near(heading: str, missing: Headings) -> str | None:
    folded = {fold(name): column for column, others in missing.items() for name in (*others, column) if len(name) > 3}
    return next((folded[near] for near in difflib.get_close_matches(fold(bare(heading)), folded, 1, 0.75)), None)


class _Body:
    """Goes through a table's rows, which count from 0 here, and gathers what has to be said of them."""

    def __init__(self, table: SheetTable, headings: Headings, loose: bool, has_prose: bool) -> None:
        self.table, self.grid, self.headings, self.loose = table, table.grid, headings, loose
        self.has_prose = has_prose
        self.first_read = min(table.columns)
        self.rows = {n: cells for n, cells in enumerate(self.grid.rows) if cells and n >= table.head.stop}
        self.notes, self.warnings, self.unread = list[str](), list(self.grid.warnings), set[int]()
        firsts = (cells[0] for cells in self.rows.values() if cells[0] and any(cells[self.first_read :]))
        self.has_ids = self.first_read > 0 and all(x.startswith("#") or is_total(x) for x in firsts)  # or colour codes

    def _cell(self, row: int, place: int) -> SheetCell:
        origin, typed = self.grid.origin(row, place), self.grid.text(row, place)
        text, fault = unescaped(typed), self.grid.faults.get(origin, "")
        if _ERROR_VALUE.fullmatch(typed):
            fault = f"it shows the error {typed}. Mend it in the spreadsheet."
        elif typed == '"':
            fault = 'a ditto mark (") cannot be used. Write the value out.'
        column, heading, lines = self.table.columns[place], self.table.top[place], self.grid.lines.get(origin, "")
        shown = self.grid.shown.get(origin, text)
        return SheetCell(column, heading, text, shown, fault, origin[0] < row, unescaped(lines))

    def _is_filled(self, row: int, place: int) -> bool:
        """A name or a remark that is merged sideways only takes more room. A value holds for each of its columns."""
        text, start = self.grid.text(row, place), self.grid.origin(row, place)[1]
        if start == place or not text:
            return bool(text)
        column = self.table.columns.get(start)
        return column != next(iter(self.headings)) if column else text.isdigit()

    def _record(self, row: int) -> SheetRecord:
        """A heading that is merged across several columns takes the one value that they hold."""
        cells: dict[str, SheetCell] = {}
        for cell in (self._cell(row, place) for place in self.table.columns if self._is_filled(row, place)):
            if (first := cells.setdefault(cell.column, cell)).text != cell.text:
                fault = f"both '{first.text}' and '{cell.text}' stand under this merged heading. Give each its own."
                cells[cell.column] = first._replace(fault=fault)
        return SheetRecord(row + 1, tuple(cells.values()))

    def _is_comment(self, cells: Sequence[str], record: SheetRecord) -> bool:
        lead = next(filter(None, cells[: self.first_read + 1]), "")
        if not lead.startswith(("#", "```")) or _ERROR_VALUE.fullmatch(lead):
            return False
        if not re.match(r"#[^\s#]", lead):
            return True
        if self.loose or (self.has_ids and cells[0] and record.cells):
            return False
        if lead[1].isdigit() and record.cells[1:] and record.cells[0].text == lead:
            with record.at(record.cells[0]):
                raise PakliError(
                    f"'{lead}' could be a name or a comment. For a name, put an apostrophe before the #. For a "
                    "comment, put a space after it."
                )
        return True

    def _is_summary(self, cells: Sequence[str], record: SheetRecord) -> bool:
        """A card sheet's total that stands among the names is a record, since a card may have such a name."""
        lead, first = next(filter(None, cells)), record.cells[0].text if record.cells else ""
        if self.loose:
            return is_total(first) or is_total(lead) or (lead != first and fold(bare(lead)) in _AVERAGES)
        return self.first_read > 0 and is_total(cells[0]) and bool(re.match(r"[\d=]", first))

    def _is_short(self, row: int, padded: bool) -> bool:
        """Whether a row may have lost a separator. It is refused if that is the likelier reason for its length."""
        cells, width, top, columns = self.rows[row], self.grid.widths[row], self.table.top, self.table.columns
        if not padded or width >= len(top) or width > max(columns) + 1 or any(map(is_total, cells)):
            return False
        swallowing = any(cell and place not in columns for place, cell in enumerate(cells[: max(columns)]))
        if not self.loose and (width > len(cells) or (swallowing and width == len(top) - 1)):
            raise PakliError(
                f"row {row + 1} has {width} cells, where other rows have {len(top)}, so a value may be in the wrong "
                f"column. Add the missing {self.grid.separator!r}."
            )
        return True

    def _short_rows(self, rows: Sequence[int]) -> list[int]:
        """Empty cells may be left off the ends of all rows. Where rows keep them, a short row stands out."""
        if not (self.grid.separator and self.grid.widths):
            return []
        full = [row for row in rows if self.grid.widths[row] >= len(self.table.top)]
        padded = any(len(self.rows[row]) < len(self.table.top) for row in full)
        odd = {row for row in rows if self.grid.widths[row] > len(self.rows[row]) and len(full) == len(rows) - 1 > 0}
        return [row + 1 for row in rows if self._is_short(row, padded or row in odd)]

    def _beyond_headings(self, row: int) -> str:
        """What shows that a cell of a text file was split at a separator, which moved those after it."""
        grid, table = self.grid, self.table
        if grid.tab:
            return ""
        if any(map(str.isdigit, self.rows[row][len(table.top) :])):
            return "a number"
        return "a cell" if self.has_prose and grid.widths and grid.widths[row] > grid.widths[table.head[-1]] else ""

    def records(self) -> list[SheetRecord]:
        table, records, skipped, doubtful = self.table, list[SheetRecord](), list[int](), list[int]()
        for row, cells in enumerate(self.grid.rows[: table.head.start]):
            if cells:
                values = [cells[n] for n in table.columns if n < len(cells)]
                like_data = any(map(str.isdigit, values)) or (len(table.top) == 1 and readings(cells[0]))
                (doubtful if like_data else skipped).append(row + 1)
        for row, cells in self.rows.items():
            record = self._record(row)
            if self._is_comment(cells, record):
                (doubtful if record.cells[1:] and any(map(str.isdigit, cells)) else skipped).append(row + 1)
            elif cells == list(table.top) or self._is_summary(cells, record):
                skipped.append(row + 1)
            elif extra := self._beyond_headings(row):
                raise PakliError(
                    f"row {row + 1} has {extra} beyond the last heading. Give that column a heading, or put quotes "
                    "round a cell that holds the separator."
                )
            else:
                self.unread |= {place for place, cell in enumerate(cells) if cell} - table.columns.keys()
                is_rule = is_dash("".join(cells)) and len("".join(cells)) > 1  # a line drawn across the table
                if is_rule or not any(self.loose or not cell.from_above for cell in record.cells):
                    skipped.append(row + 1)
                else:
                    records.append(record)
        self._tell([record.row - 1 for record in records], skipped, doubtful)
        self._tell_unread()
        return records

    def _tell(self, read: Sequence[int], skipped: Sequence[int], doubtful: Sequence[int]) -> None:
        why = "a title, a comment or a total, or with nothing to read."
        self.notes += about_rows(skipped, f"is skipped, as {why}", f"are skipped, each as {why}")
        why = "skipped, for a # in front or a place above the headings. Is that meant?"
        self.warnings += about_rows(doubtful, f"holds values but is {why}", f"hold values but are {why}")
        why = "fewer cells than other rows. The last columns are taken to be empty."
        self.warnings += about_rows(self._short_rows(read), f"has {why}", f"have {why}")
        hidden = [row + 1 for row in read if row in self.grid.hidden_rows]
        why = "hidden, but read. To leave a row out, delete it or start it with '# '."
        self.warnings += about_rows(hidden, f"is {why}", f"are {why}")
        for place in sorted(self.grid.hidden_columns & self.table.columns.keys()):
            self.warnings.append(f"the column '{self.table.top[place]}' is hidden, but read.")
        if self.table.other_tabs:
            self.warnings.append(f"only the tab '{self.grid.tab}' is read.")

    def _tell_unread(self) -> None:
        top, rest, present = self.table.top, [], self.table.columns.values()
        absent = {column: others for column, others in self.headings.items() if column not in present}
        for place in sorted(self.unread):
            heading = top[place] if place < len(top) else ""
            if near := _near(heading, absent):
                self.warnings.append(f"the column '{heading}' is not read. Did you mean '{near}'? Then rename it.")
            else:
                rest.append(f"'{heading}'" if heading else str(place + 1))
        if rest:
            names = ", ".join(rest)
            self.notes.append(f"the columns {names} are not read." if rest[1:] else f"the column {names} is not read.")


def read_records(
    data: bytes,
    name: str,
    headings: Headings,
    loose: bool = False,
    labels: Collection[str] = (),
    has_prose: bool = False,
) -> Records:
    """In a `loose` table any column or cell may be left out, and a comment needs a space after its #.

    `labels` are columns that are read under their own names, but that alone make no row of headings. The cells of
    one that `has_prose` may well hold the separator.
    """
    table = find_table(data, name, headings, any_heading=loose, labels=labels)
    body, decoding = _Body(table, headings, loose, has_prose), table.grid.note
    with noting(decoding), within(name):
        records = tuple(body.records())
    found = Records(
        tuple(table.columns.values()), records, (), (decoding,) if decoding else (), decoding, len(table.top) == 1
    )
    found = found._replace(separator=table.grid.separator, places=tuple(table.columns))
    return found.saying(name, body.notes, body.warnings)
