"""The final standings: those of winners and of the others, and each seat's."""

import math
from collections import Counter
from typing import Any

from experiments.stored.tables import BASELINE
from reports.parts import Chart, Finding, Point, Section, Table
from reports.run import Run, sample
from reports.words import amount, capital, figure, listed

MOST_BARS = 40
DIGITS = 3  # to which scores were rounded as they were counted
TAIL = 0.002  # so much of either end is left off the chart, where it would squeeze the rest


def _at(rows: list[Any], share: float, column: str) -> int:
    """The least score that this share of those in a column do not exceed."""
    left = share * sum(getattr(row, column) for row in rows)
    for row in rows:
        left -= getattr(row, column)
        if left <= 0:
            break
    return int(row.score)


def _spread(run: Run, rows: list[Any]) -> Finding:
    names = {"winners": "winners", "others": "the others"}
    if run.against_game:
        names = {"winners": "games won", "others": "games not won"}
    totals = {column: total for column in names if (total := sum(getattr(row, column) for row in rows))}
    shown = rows
    if rows[-1].score - rows[0].score >= MOST_BARS:
        low = min(_at(rows, TAIL, column) for column in totals)
        high = max(_at(rows, 1 - TAIL, column) for column in totals)
        shown = [row for row in rows if low <= row.score <= high]
    first, last, points = shown[0].score, shown[-1].score, []
    rounded_to = 10 ** max(0, len(str(max(-first, last))) - DIGITS)
    step = max(rounded_to, math.gcd(*(row.score - first for row in shown)))
    width = step * math.ceil(((last - first) / step + 1) / MOST_BARS)
    for column, total in totals.items():
        bars = Counter[int]()
        for row in shown:
            bars[(row.score - first) // width] += getattr(row, column)
        for bar in range(max(bars) + 1):
            share = bars[bar] / total
            points.append(Point(str(first + bar * width + (width - step) / 2), share, share, share, names[column]))
    unit, middles = run.stake.name, {column: amount(_at(rows, 0.5, column), "number", 100) for column in totals}
    told = listed(f"{middles[column]} for {names[column]}" if len(totals) > 1 else middles[column] for column in totals)
    axis = f"final score, in {unit}" + (" (the rarest are left off)" if len(shown) < len(rows) else "")
    chart = Chart("final-scores", points, "rate", "Share", sample(rows[0]), form="histogram", other_axis=axis)
    return Finding(f"The middle score is {told}, in {unit}", chart)


def section(run: Run) -> Section | None:
    counts = run.headline("score_counts")
    if len(counts) < 2:
        return None
    result = Section("scores", "Scores", [_spread(run, counts)])
    cells = [
        (
            row.lineup,
            f"seat {row.seat}",
            figure(row, "number", "mean"),
            "; ".join(amount(score, "number", 100) for score in (row.p5, row.median, row.p95)),
            f"{row.games:,}",
        )
        for row in run.rows("scores", variant=BASELINE)
    ]
    note = (
        f"{capital(run.stake.name)} at the end of the game. Of the games played, 5%, half and 95% ended with no more "
        "than the three scores shown."
    )
    note += " Those are rounded to three digits." * (max(-counts[0].score, counts[-1].score) > 10**DIGITS)
    result.tables.append(
        Table("Scores by seat", ["Players", "Seat", "Average", "Low, middle, high", "Games"], cells, note)
    )
    return result
