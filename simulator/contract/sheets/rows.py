"""Which rows of a card sheet are cards, and what their cells say once totals, dashes and lists are allowed for."""

import re
from collections.abc import Iterator
from contextlib import suppress

from simulator.contract.decks import COPIES, KIND, LIKE, CardPool, is_prose
from simulator.files.errors import PakliError
from simulator.files.names import fold
from simulator.sheets.lists import has_times, readings
from simulator.sheets.records import Records, SheetCell, SheetRecord, about_rows, is_dash, is_total


def _lines(table: Records) -> list[SheetCell]:
    """All the cells of a sheet that has nothing but names, and so may be a list."""
    return [record.cells[0] for record in table.records] if table.one_column else []


def _is_list(table: Records) -> bool:
    """Under a heading, `2 hearts` and `3 hearts` are two names: a list would not give one card two counts."""
    lines = _lines(table)
    counted = [readings(line.text)[-1][1] for line in lines if readings(line.text)]
    if not counted or not lines[0].heading:
        return bool(counted)
    return 2 * len(counted) > len(lines) and (
        len(set(counted)) == len(counted) or any(has_times(x.text) for x in lines)
    )


def _split(record: SheetRecord, deck: CardPool | None) -> SheetRecord:
    """A line of a list as a name and a count. A name that the game knows is left whole."""
    (line,) = record.cells
    found = readings(line.text)
    if not found or (deck and deck.knows(line.text)):
        return record
    (count, name), *others = [own for own in found if deck and deck.knows(own[1])] or found
    if deck and others:
        with record.at(line):
            raise PakliError(f"'{line.text}' has a count at either end. Write it as '{count}x {name}', or the like.")
    return SheetRecord(
        record.row, (line._replace(text=name, shown=name), SheetCell(COPIES, line.heading, count, count))
    )


def _count(record: SheetRecord) -> int | None:
    cell = record.get(COPIES)
    return int(cell.text) if cell and re.fullmatch("[0-9]{1,9}", cell.text) else None


def _totals(table: Records, names: str) -> tuple[list[int], list[str]]:
    """The rows that are taken for totals, and the doubts about them.

    A total is that of all cards, of those above it, or of those since the last total. One that is out of date is still
    more than any one card's count, and a row that is not even that is a card.
    """
    listed = _is_list(table)
    records = [_split(record, None) if listed else record for record in table.records]
    named = {x.row: name.text for x in records if (name := x.get(names)) and not x.get(LIKE)}
    named = {row: name for row, name in named.items() if is_total(name) or (listed and fold(name) == "cards")}
    counts = [_count(record) for record in records if record.row not in named]
    known = [count for count in counts if count is not None]
    rows, doubts, above, since = [], [], 0, 0
    for record in records:
        count = _count(record)
        if record.row not in named:
            above, since = above + (count or 0), since + (count or 0)
        elif count is None or count in (above, since, sum(known)):
            rows.append(record.row)
            since = 0
        elif count <= max(known, default=0):
            doubts.append(f"row {record.row} is read as a card called '{named[record.row]}': {count} is no total.")
        else:
            rows.append(record.row)
            if None not in counts:
                doubts.append(
                    f"row {record.row} looks like a total of {count}, but the cards above it come to {above}."
                )
    return rows, doubts


def _titles(table: Records) -> list[int]:
    """The first line of a list without headings, if it has no count."""
    first = _lines(table)[:1]
    return [table.records[0].row for line in first if not (line.heading or readings(line.text))]


def remarks_on(table: Records, names: str, needs_copies: bool) -> tuple[list[str], list[str]]:
    """Notes and warnings. They hold whatever deck the sheet is laid on."""
    totals, doubts = _totals(table, names)
    why = "a title or a total, unless the game has a card of that name."
    notes = about_rows([*_titles(table), *totals], f"is skipped as {why}", f"are skipped, each as {why}")
    dashed = [record.row for record in table.records if (cell := record.get(COPIES)) and is_dash(cell.text)]
    why = "a dash for the count, which is read as an empty cell. For no copies, write 0."
    doubts += about_rows(dashed, f"has {why}", f"have {why}")
    lines = _lines(table)
    if lines and lines[0].heading and any(readings(line.text) for line in lines):
        doubts.append(
            "it has no column of copies, so a line such as '4 Name' is read as a count and a name, unless the game has "
            "a card with that whole name."
            if _is_list(table)
            else "it has no column of copies, so each row is one card, unless it is a count and a name that the game "
            "knows. For a list of new cards, write '4x Name'."
        )
    elif needs_copies and COPIES not in table.columns and not _is_list(table):
        doubts.append("it has no column of copies, so each row is one card.")
    return notes, doubts


def _is_empty(cell: SheetCell, deck: CardPool) -> bool:
    """A dash is, unless it is one of a trait's own values."""
    if not is_dash(cell.text):
        return False
    if (trait := deck.traits.get(cell.column)) and (trait.choices or trait.parse) and not is_prose(trait):
        with suppress(PakliError, ValueError):
            trait.read(cell.text)
            return False
    return True


def _as_shown(record: SheetRecord, cell: SheetCell) -> SheetCell:
    if cell.shown is None:
        with record.at(cell):
            raise PakliError(
                f"it holds {cell.text}, which its format shows in another way. Format the cell as text, and retype it."
            )
    return cell._replace(text=cell.shown)


def _tidied(record: SheetRecord, names: str, deck: CardPool) -> SheetRecord:
    record.check()
    words = {names, KIND, LIKE} - deck.traits.keys()
    cells = (cell for cell in record.cells if cell.column == names or not _is_empty(cell, deck))
    return SheetRecord(record.row, tuple(_as_shown(record, cell) if cell.column in words else cell for cell in cells))


def card_rows(table: Records, names: str, deck: CardPool) -> Iterator[tuple[SheetRecord, SheetCell]]:
    """Each with its name. A game that has cards of its own can tell a count from a name in any line."""
    no_cards, listed = {*_titles(table), *_totals(table, names)[0]}, _is_list(table)
    for record in table.records:
        if table.one_column and (listed or deck.own):
            record = _split(record, deck)
        name = record.get(names)
        if record.row in no_cards and not (name and deck.knows(name.text)):
            continue
        first, record = record.cells[0], _tidied(record, names, deck)
        name, count = record.get(names), record.get(COPIES)
        with record.at(name or first):
            if not name:
                raise PakliError(f"'{first.text}' has no card's name. Add one, or start the row with #.")
            if listed and not (count or deck.own):
                raise PakliError(f"'{name.text}' has no count. Write '1 {name.text}', or start the line with #.")
            if name.from_above and (not count or count.from_above):
                raise PakliError(f"'{name.text}' is merged over rows that hold different things. Give it one row.")
        yield record, name
