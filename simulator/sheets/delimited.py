"""CSV and TSV text as grids."""

import csv
import io
import re

from simulator.files.sources import Source
from simulator.sheets.grids import Grid

SEPARATORS = ",;\t|"


def _with_dittos_quoted(text: str, separator: str) -> str:
    """A lone " is a ditto mark unless the next " can close it, which one that starts a cell cannot."""
    edge = re.escape(separator) + r"\n"
    ditto = rf'"(?=[{edge}])(?!,"|\n[^"]*\n")(?=[^"]*(?:[{edge}]"(?!")|\Z))'
    cells = rf'(?<![^{edge}]) *(?:(?P<ditto>{ditto})|"(?:[^"]|"")*+")'
    return re.sub(cells, lambda cell: '""""' if cell["ditto"] else cell[0], text)


def _grid(source: Source, separator: str) -> Grid:
    grid = Grid(separator=separator, note=source.note)
    text = _with_dittos_quoted(source.text.removesuffix("\n") + "\n", separator)
    try:
        for row in csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True):
            grid.add(row)
            if grid.problem:
                break
            lines = separator.join(row).split("\n")
            if len(lines) > 1 and len(row) > 1 and all(line.count(separator) == len(row) - 1 for line in lines):
                grid.warnings.append(
                    f"row {len(grid.rows)} has a cell in quotes that takes in '{lines[1][:40]}'. If that is a row of "
                    'its own, take out the stray ".'
                )
    except csv.Error as error:
        grid.problem = f'row {len(grid.rows) + 1} cannot be read ({error}). Check that each " in it has its partner.'
    return grid


def text_grids(source: Source) -> list[Grid]:
    """One for each separator."""
    return [_grid(source, separator) for separator in SEPARATORS]
