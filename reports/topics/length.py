"""How long a game takes, and how it ends."""

import math
from collections import Counter
from typing import Any

from experiments.stored.manifest import Symptom
from experiments.stored.tables import BASELINE, MOST_UNFINISHED, UNFINISHED_METRIC
from reports.answers.mends import mend_for
from reports.causes import causes
from reports.parts import Chart, Finding, Point, Run, Section, Table, sample
from reports.words import count, figure, short

MOST_BARS = 60


def _histogram(run: Run, unit: str) -> list[Point]:
    counts = {row.length: row.times for row in run.headline("length_counts", unit=unit)}
    width, shares = math.ceil((max(counts) - min(counts) + 1) / MOST_BARS), Counter[int]()
    for length, games in counts.items():
        shares[length // width] += games
    total = sum(counts.values())
    return [
        Point(str(bar * width + (width - 1) / 2), share := shares[bar] / total, share, share)
        for bar in range(min(shares), max(shares) + 1)
    ]


def _unfinished(run: Run) -> Finding | None:
    """The worst case of games that never ended, the headline line-up's first."""
    rows = [row for row in run.rows("endings", ending="unfinished") if row.share > 0]
    rows = [row for row in rows if row.variant == BASELINE or not (run.compares and run.grave(row.variant))]
    if not rows or any(row.symptom == Symptom.UNFINISHED for row in run.grave(BASELINE)):
        return None
    own = [row for row in run.headline("endings", ending="unfinished") if row.share >= MOST_UNFINISHED]
    row: Any = own[0] if own else max(rows, key=lambda row: row.share)
    where = "" if row.variant == BASELINE else f" of the variant {row.variant}"
    share, loud = "Every one" if row.share == 1 else short(row, "rate", "share"), row.share >= MOST_UNFINISHED
    text = f"{share} of the games{where} stopped unfinished, with no winner."
    if loud and run.stake.best:
        text += " Their scores count as they stood, and lengths are cut short. Check that the rules let a game end."
    elif loud:
        text += (
            " Win rates count them as won by nobody, and lengths are cut short. Check that the rules let someone win."
        )
    evidence = f"Unfinished: {figure(row, 'rate', 'share')}; {sample(row)}."
    text, mend = (text + causes(run, UNFINISHED_METRIC), mend_for(run, UNFINISHED_METRIC)) if own else (text, "")
    return Finding(text, evidence, "endings", 1000 if loud else 25, alarm=loud, mend=mend)


def section(run: Run) -> Section | None:
    lengths = run.headline("length")
    if not lengths:
        return None
    result, main, minutes = Section("length", "Length"), lengths[-1], run.metric("minutes")
    pace = f"{run.manifest.seconds_per_turn:g} seconds a turn"
    endings = run.headline("endings")
    if endings[-1].share >= MOST_UNFINISHED:
        title = f"Games end or are stopped after {short(main, 'number', 'mean')} {main.unit} on average"
    else:
        title = f"A game takes {short(main, 'number', 'mean')} {main.unit} on average"
        if main.games >= 100 and main.p5 < main.p95:
            title += f", and nine in ten take {main.p5} to {main.p95}"
        if main.games >= 10:
            text = f"{title}. That is about {count(round(minutes.value) or 1, 'minute')} at {pace}."
            evidence = f"Mean {figure(main, 'number', 'mean')} {main.unit}; {sample(main)}."
            result.findings.append(Finding(text, evidence, "lengths", 50, about=main.unit))
    reading = "Each bar is the share of games of that length. The dashed line is the average."
    result.charts.append(
        Chart("lengths", title, reading, sample(main), "bars", _histogram(run, main.unit), "rate", "Share of games",
              f"Length in {main.unit}", reference=main.mean)
    )  # fmt: skip

    meanings = {**run.manifest.game.endings, "unfinished": "stopped with no result"}
    usual = max(endings, key=lambda row: row.share)
    title = f"In {short(usual, 'rate', 'share')} of games the ending is '{usual.ending}': {meanings[usual.ending]}"
    points = [Point.of(row.ending, row, "share") for row in endings]
    reading = (
        "Each dot is the share of games that ended that way. "
        + "; ".join(f"{k}: {v}" for k, v in meanings.items())
        + "."
    )
    result.charts.append(Chart("endings", title, reading, sample(usual), "dots", points, "rate", "Share of games"))
    result.findings += filter(None, [_unfinished(run)])

    rows = [
        (row.lineup, row.unit, figure(row, "number", "mean"), f"{row.p5}, {row.median}, {row.p95}", f"{row.games:,}")
        for row in run.rows("length", variant=BASELINE)
    ]
    rows += [
        (r.lineup, "minutes", figure(r, "number"), "", f"{r.games:,}")
        for r in run.rows("metrics", variant=BASELINE, metric="minutes")
    ]
    note = f"Of the games played, 5%, half and 95% were no longer than the three lengths shown. Minutes assume {pace}."
    result.tables.append(
        Table("Length by line-up", ["Players", "Unit", "Average", "Short, middle, long", "Games"], rows, note=note)
    )
    return result
