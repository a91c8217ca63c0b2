"""Plain deck lists, in which a line holds both a count and a name."""

import re
from collections.abc import Sequence
from dataclasses import replace

from simulator.sheets.grids import Grid

_TIMES = "[xX\N{MULTIPLICATION SIGN}]"
_FORMS = (
    rf"(?P<count>[0-9]{{1,9}}) ?{_TIMES} (?P<name>.+)",
    rf"(?P<name>.+?),? {_TIMES} ?(?P<count>[0-9]{{1,9}})",
    r"(?P<count>[0-9]{1,9}) (?P<name>.+)",
)


def readings(line: str) -> list[tuple[str, str]]:
    """Each count and name that a line can mean. `2 damage x3` has two readings, and `2x damage x3` has one."""
    times, *others = (re.fullmatch(form, line) for form in _FORMS)
    return [(found["count"], found["name"]) for found in ([times] if times else others) if found]


def has_times(line: str) -> bool:
    return any(re.fullmatch(form, line) for form in _FORMS[:2])


def _is_table(grid: Grid) -> bool:
    """Some of a list's names may hold commas, and a tab may follow its counts."""
    rows = {n: cells for n, cells in enumerate(grid.rows) if cells and not cells[0].startswith("#")}
    split = [cells for cells in rows.values() if cells[1:]]
    if grid.separator == ",":
        all_split = len(rows) > 1 and all(grid.widths[n] > 1 for n in rows)
        return all_split or any(cell.isdigit() for cells in split for cell in cells[1:])
    if grid.separator == "\t":
        return any(cells[2:] or not re.fullmatch(rf"[0-9]*{_TIMES}?", cells[0]) for cells in split)
    return bool(split)


def as_list(ways: Sequence[Grid]) -> Grid | None:
    """A file with each row as one cell, if that is all that it holds and some row has a count."""
    if not ways or any(map(_is_table, ways[:1] if ways[0].tab else ways)):
        return None
    lines = [", ".join(filter(None, cells)) for cells in ways[0].rows]
    if not any(map(readings, lines)):
        return None
    faults = {(row, 0): fault for (row, _), fault in ways[0].faults.items()}
    rows = [[line] if line else [] for line in lines]
    return replace(ways[0], rows=rows, faults=faults, merged={}, widths=[], lines={})
