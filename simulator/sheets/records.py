"""Finds the table in a grid: its headings, and the rows that are neither a title, a spacer nor a comment."""

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from simulator.files.errors import PakliError, within
from simulator.files.names import fold, match
from simulator.sheets.grids import Grid, file_of, grids, unescaped, with_row

Headings = Mapping[str, Sequence[str]]  # each column that is looked for, with its other names


class Cell(NamedTuple):
    column: str
    heading: str
    text: str


class Record(NamedTuple):
    """`cells` are those that are filled in. `row` counts as a spreadsheet does."""

    row: int
    cells: tuple[Cell, ...]

    def get(self, column: str) -> Cell | None:
        return next((cell for cell in self.cells if cell.column == column), None)


class Records(NamedTuple):
    """`warnings` are the notes that may mean that the file was misread."""

    columns: tuple[str, ...]
    records: tuple[Record, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def _bare(heading: str) -> str:
    return heading.lstrip("# ").rstrip(":.*? ")


def _columns(cells: Sequence[str], headings: Headings) -> dict[int, str]:
    """By their place. A column's own name goes before any other name for a column."""
    others = {fold(other): column for column, names in headings.items() for other in names}
    found = {n: match(_bare(cell), headings) or others.get(fold(_bare(cell))) for n, cell in enumerate(cells)}
    return {place: column for place, column in found.items() if column}


def _heading_row(grid: Grid, headings: Headings, any_heading: bool) -> tuple[int, int, int]:
    """The best one: how many headings it has, how many cells, and minus its place."""
    first = next(iter(headings))
    known = ((n, cells, set(_columns(cells, headings).values())) for n, cells in enumerate(grid.rows[:100]))
    rows = ((len(own), len(cells), -n) for n, cells, own in known if first in own or (any_heading and own))
    return max(rows, default=(0, 0, 0))


def _one_each(top: Sequence[str], headings: Headings) -> dict[int, str]:
    """Of several columns that could be the first one, the likeliest is taken. Any other must stand only once."""
    columns, (first, others) = _columns(top, headings), next(iter(headings.items()))
    ranks = [fold(name) for name in (first, *others)]
    firsts = {place: ranks.index(fold(_bare(top[place]))) for place, column in columns.items() if column == first}
    likeliest = min(firsts.values(), default=0)
    columns = {place: column for place, column in columns.items() if firsts.get(place, 0) <= likeliest}
    for column in set(columns.values()):
        if len(twice := [top[place] for place in columns if columns[place] == column]) > 1:
            raise PakliError(f"the columns '{twice[0]}' and '{twice[1]}' both give the {column}. Rename one of them.")
    return columns


def is_total(text: str) -> bool:
    return bool(re.fullmatch(r"(grand_?|sub_?)?totals?|sum|(mind|resz)?osszesen", fold(text.rstrip(":"))))


def _check_titles(grid: Grid, start: int, headings: Headings) -> None:
    """What lies above the headings is skipped, so it must not be a table too."""
    for number, cells in enumerate(grid.rows[:start], 1):
        if next(iter(headings)) in (known := set(_columns(cells, headings).values())) and len(known) > 1:
            raise PakliError(
                f"rows {number} and {start + 1} both hold headings. Keep one such row, above all the others."
            )


def _body(
    grid: Grid, start: int, columns: Mapping[int, str], warnings: list[str], comment: str
) -> Iterator[tuple[int, list[str]]]:
    """That text starts a comment. But IDs and colour codes may have a # too, in a first column that is not read."""
    top, first_read = grid.rows[start], min(columns)
    rows = {n: cells for n, cells in enumerate(grid.rows[start + 1 :], start + 2) if cells and cells != top}
    rows = {n: cells for n, cells in rows.items() if not (first_read and is_total(cells[0]))}
    leads = {n: next(filter(None, cells[: first_read + 1]), "") for n, cells in rows.items()}
    marked = [n for n, cells in rows.items() if first_read and re.match(r"#\S", cells[0]) and any(cells[first_read:])]
    all_marked = all(cells[0].startswith("#") for cells in rows.values() if cells[0] and any(cells[first_read:]))
    if marked and not all_marked and comment == "#":
        warnings.append(f"the rows that start with # are skipped ({', '.join(map(str, marked[:20]))}). Is that meant?")
    for number, cells in rows.items():
        if not f"{leads[number]} ".startswith((comment, "```")) or (all_marked and number in marked):
            yield number, cells


def _unread(top: Sequence[str], places: Sequence[int]) -> str:
    text = ", ".join(f"'{top[n]}'" if any(top[n : n + 1]) else str(n + 1) for n in places)
    return f"the column {text} is not read." if len(places) == 1 else f"the columns {text} are not read."


def _near(heading: str, missing: Headings) -> str | None:
    folded = {fold(name): column for column, others in missing.items() for name in (*others, column) if len(name) > 3}
    return next((folded[near] for near in difflib.get_close_matches(fold(_bare(heading)), folded, 1, 0.75)), None)


def _table(data: bytes, name: str, headings: Headings, any_heading: bool) -> tuple[Grid, int, int]:
    """The first tab of a workbook that has headings, or text by the separator that shows most of them. With it come
    the place of that row, and how many ways of reading the file have one."""
    ways = [(_heading_row(grid, headings, any_heading), grid) for grid in grids(data, name)]
    with within(name):
        if not (fitting := [(best, grid) for best, grid in ways if best[0]]):
            first, others = next(iter(headings.items()))
            wanted = f"any of: {', '.join(headings)}" if any_heading else f"a column called '{first}' or '{others[0]}'"
            missing = f"no row of headings was found. Add one, with {wanted}."
            raise PakliError(ways[0][1].problem or missing if ways else missing)
        best, grid = fitting[0] if fitting[0][1].tab else max(fitting, key=lambda way: way[0])
        if grid.problem:
            raise PakliError(grid.problem)
    return grid, -best[2], len(fitting)


def with_record(data: bytes, name: str, headings: Headings, record: Mapping[str, Any], needed: Sequence[str]) -> bytes:
    """A file with one more row, of which it gets the columns that it has. An empty file gets all the headings."""
    if (suffix := PurePath(name).suffix.lower()) not in (".csv", ".tsv", ".txt"):
        raise PakliError(f"{name}: a row can be added only to a .csv or .tsv file. Name one of those.")
    data = data if data.strip() else file_of([list(headings)], suffix)
    grid, start, _ = _table(data, name, headings, any_heading=True)
    with within(name):
        columns = _one_each(grid.rows[start], headings)
        for column in set(needed) - set(columns.values()):
            raise PakliError(f"it has no column '{column}', which this row needs. Add that heading.")
    row = [record.get(columns.get(place, ""), "") for place in range(len(grid.rows[start]))]
    return with_row(data, name, row, grid.separator)


def read_records(data: bytes, name: str, headings: Headings, any_heading: bool = False, comment: str = "#") -> Records:
    """The first heading must be there, unless any will do."""
    grid, start, fitting = _table(data, name, headings, any_heading)
    with within(name):
        top, records, unread = grid.rows[start], [], set()
        columns, doubts = _one_each(top, headings), list[str]()
        _check_titles(grid, start, headings)
        for number, cells in _body(grid, start, columns, doubts, comment):
            if not grid.tab and any(re.fullmatch(r"\d+", cell) for cell in cells[len(top) :]):
                raise PakliError(
                    f"row {number} has a number beyond the last heading. Give that column a heading, or put quotes "
                    "round a cell that holds the separator."
                )
            filled = {place: unescaped(cell) for place, cell in enumerate(cells) if cell}
            unread |= filled.keys() - columns.keys()
            if own := tuple(Cell(columns[n], top[n], text) for n, text in filled.items() if n in columns):
                records.append(Record(number, own))
    notes, warnings = [], [*filter(None, [grid.note]), *(f"{name}: {doubt}" for doubt in doubts)]
    if grid.tab and fitting > 1:
        warnings.append(f"{name}: only the tab '{grid.tab}' is read.")
    absent = {column: others for column, others in headings.items() if column not in columns.values()}
    for place in sorted(unread):
        if place < len(top) and (near := _near(top[place], absent)):
            warnings.append(f"{name}: the column '{top[place]}' is not read. Did you mean '{near}'? Then rename it.")
            unread.remove(place)
    if unread:
        notes.append(f"{name}: {_unread(top, sorted(unread))}")
    return Records(tuple(columns.values()), tuple(records), tuple(notes), tuple(warnings))
