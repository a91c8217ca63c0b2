"""Finds the table in a file: how the file is to be read, its row of headings, and which column is which."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

from simulator.files.errors import PakliError, noting, within
from simulator.files.names import fold, match
from simulator.files.sources import decoded
from simulator.sheets.delimited import text_grids
from simulator.sheets.grids import Grid
from simulator.sheets.lists import as_list
from simulator.sheets.workbooks import workbook_grids

Headings = Mapping[str, Sequence[str]]  # each column that is looked for, with its other names


class SheetTable(NamedTuple):
    """`head` holds the rows of the headings: several where those are merged, and none in a bare list."""

    grid: Grid
    head: range
    top: Sequence[str]
    columns: Mapping[int, str]
    other_tabs: bool = False  # have headings too


def bare(heading: str) -> str:
    return heading.lstrip("# ").rstrip(":.*? ")


def _grids(data: bytes, name: str) -> list[Grid]:
    suffix = PurePath(name).suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise PakliError(f"{name}: Pakli cannot read {suffix} files. Save it as .xlsx or as CSV.")
    return workbook_grids(data, name) if suffix == ".xlsx" else text_grids(decoded(data, name))


def _columns(cells: Sequence[str], headings: Headings) -> dict[int, str]:
    """By their place. A column's own name goes before any other name for a column."""
    others = {fold(other): column for column, names in headings.items() for other in names}
    found = {n: match(bare(cell), headings) or others.get(fold(bare(cell))) for n, cell in enumerate(cells)}
    return {place: column for place, column in found.items() if column}


def _heading_row(grid: Grid, headings: Headings, any_heading: bool) -> tuple[int, int, int]:
    """The best one: how many headings it has, how many cells, and minus its place."""
    first = next(iter(headings))
    known = ((n, cells, set(_columns(cells, headings).values())) for n, cells in enumerate(grid.rows[:100]))
    rows = ((len(own), len(cells), -n) for n, cells, own in known if first in own or (any_heading and own))
    return max(rows, default=(0, 0, 0))


def _head(grid: Grid, row: int, headings: Headings) -> tuple[range, list[str]]:
    """The rows that the headings are merged over, and each column's heading: the lowest, or the lowest known."""
    width = max(map(len, grid.rows))
    known = {grid.origin(row, n) for n in _columns([grid.text(row, n) for n in range(width)], headings)}
    spanned = [row, *(own for own, _ in known), *(own for (own, _), origin in grid.merged.items() if origin in known)]
    head, top = range(min(spanned), max(spanned) + 1), []
    for column in range(width):
        texts = [text for own in reversed(head) if (text := grid.text(own, column))] or [""]
        top.append(texts[min(_columns(texts, headings), default=0)])
    while not top[-1]:
        top.pop()
    return head, top


def _one_each(grid: Grid, head: range, top: Sequence[str], headings: Headings) -> dict[int, str]:
    """Of several columns that could be the first one, the likeliest is taken. Any other heading must stand once."""
    columns, (first, others) = _columns(top, headings), next(iter(headings.items()))
    ranks = [fold(name) for name in (first, *others)]
    firsts = {place: ranks.index(fold(bare(top[place]))) for place, column in columns.items() if column == first}
    likeliest = min(firsts.values(), default=0)
    columns = {place: column for place, column in columns.items() if firsts.get(place, 0) <= likeliest}
    for column in dict.fromkeys(columns.values()):
        cells = {grid.origin(head[-1], place): top[place] for place in columns if columns[place] == column}
        if len(twice := list(cells.values())) > 1:
            raise PakliError(f"the columns '{twice[0]}' and '{twice[1]}' both give the {column}. Rename one of them.")
    return columns


def _check_titles(grid: Grid, head: range, headings: Headings) -> None:
    """What lies above the headings is skipped, so it must not be a table too."""
    for number, cells in enumerate(grid.rows[: head.start], 1):
        if next(iter(headings)) in (known := set(_columns(cells, headings).values())) and len(known) > 1:
            raise PakliError(
                f"rows {number} and {head.start + 1} both hold headings. Keep one such row, above all the others."
            )


def find_table(
    data: bytes, name: str, headings: Headings, any_heading: bool, labels: Collection[str] = ()
) -> SheetTable:
    """The first tab of a workbook that has headings, or text by the separator that shows most of them.

    Unless any heading will do, the first must be there, or else the file must be a plain list.
    """
    grids, (first, others) = _grids(data, name), next(iter(headings.items()))
    fitting = [(best, grid) for grid in grids if (best := _heading_row(grid, headings, any_heading))[0]]
    listed = None if any_heading else as_list(grids)
    with noting(grids[0].note if grids else ""), within(name):
        if fitting:
            best, grid = fitting[0] if fitting[0][1].tab else max(fitting, key=lambda way: way[0])
            head, top = _head(grid, -best[2], headings)
            _check_titles(grid, head, headings)
            grid = listed if listed and len(top) == 1 and listed.tab == grid.tab else grid
            columns = _columns(top, dict.fromkeys(labels, ())) | _one_each(grid, head, top, headings)
            table = SheetTable(grid, head, top, dict(sorted(columns.items())), bool(grid.tab and fitting[1:]))
        elif listed:
            table = SheetTable(listed, range(0), [""], {0: first}, bool(listed.tab and grids[1:]))
        else:
            wanted = f"any of: {', '.join(headings)}"
            if not any_heading:
                wanted = f"a column called '{first}' or '{others[0]}', or write each line as '4 Name'"
            raise PakliError((grids and grids[0].problem) or f"no row of headings was found. Add one, with {wanted}.")
        if table.grid.problem:
            raise PakliError(table.grid.problem)
    return table
