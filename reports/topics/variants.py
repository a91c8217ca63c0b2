"""What each variant changes, in detail: a sweep's picture, each line-up's differences, and every measure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from experiments.stored.manifest import Subject
from reports.naming import described
from reports.parts import Chart, Finding, Point, Section, Table
from reports.run import MOST_LINEUPS, Run, samples
from reports.words import before_and_after, capital, change, change_unit, in_units, moved, movement, needs, short

MOST_DRAWN, MOST_ROWS = 12, 400
_WHO_WINS = (Subject.SEAT_GAP, Subject.TABLE, Subject.ROLE_GAP, Subject.STRATEGY, Subject.STRATEGY_EDGE)


def change_chart(run: Run, name: str, rows: list[Any]) -> Finding:
    """The differences in one metric, the largest first."""
    top = max(rows, key=lambda row: (moved(row), row.lineup == rows[0].lineup, abs(row.difference)))
    lineups = list(dict.fromkeys(row.lineup for row in rows))[:MOST_LINEUPS]
    rows = sorted((x for x in rows if x.lineup in lineups), key=lambda x: (lineups.index(x.lineup), -abs(x.difference)))
    variants = list(dict.fromkeys(row.variant for row in rows))
    shown = [row for row in rows if row.variant in variants[:MOST_DRAWN]]
    if moved(top):
        whose = "" if lineups == [run.leading.label] else f", in {top.lineup} play"
        text = f"{run.quoted(top.variant)}{whose}: {movement(top)}"
    elif all(row.verdict == "negligible" for row in rows):
        text = f"Nothing here changes {top.label} enough to matter"
    else:
        lacking = "trainings" if getattr(top, "trainings_to_settle", 0) > 0 else "games"
        text = f"Too few {lacking} to tell whether anything here changes {top.label}"
    points, unit = [Point.of(run.name(x.variant), x, "difference", x.lineup) for x in shown], change_unit(top.unit)
    least, axis = min(row.tolerance for row in shown), in_units(f"Change in {top.label}", unit)
    chart = Chart(
        name, points, unit, axis, samples(shown), band=(-least, least), key="too small to matter", signed=True
    )
    return Finding(text, chart, notes=[f"These are the largest of {len(variants)}."] if shown != rows else [])


def sweep_chart(run: Run, metric: str) -> list[Finding]:
    rules, lineups = list(run.manifest.sweep), run.lineups[: MOST_LINEUPS if len(run.manifest.sweep) == 1 else 1]
    swept = {name: own for name, own in run.manifest.variants.items() if "=" in name and list(own) == rules}
    rows = [x for lineup in lineups for x in run.rows("metrics", metric=metric, lineup=lineup) if x.variant in swept]
    if not rows or len(rules) > 2 or rows[0].variant in run.other_counts:
        return []
    own, axes = [x for x in rows if x.lineup == rows[0].lineup], [rule.replace("_", " ") for rule in rules]
    least, most = (pick(own, key=lambda row: row.value) for pick in (min, max))
    text = f"{capital(least.label)} is nowhere clearly unlike that of the game as it is"
    if any(moved(x) for x in run.rows("comparisons", metric=metric, lineup=own[0].lineup) if x.variant in swept):
        low, high = (f"{short(x, x.unit)} ({described(run.manifest, swept[x.variant])})" for x in (least, most))
        text = f"In the sweep, {least.label} runs from {low} to {high}"
    series = [swept[row.variant][rules[0]] if rules[1:] else row.lineup for row in rows]
    points = [Point.of(swept[row.variant][rules[-1]], row, series=x) for row, x in zip(rows, series, strict=True)]
    chart = Chart(f"sweep-{metric}", points, least.unit, in_units(capital(least.label), least.unit), samples(rows))
    if rules[1:]:
        chart = replace(chart, form="heat", other_axis=axes[1], row_axis=axes[0])
    elif all(label.lstrip("-").isdigit() for label in chart.labels):
        chart = replace(chart, form="lines", other_axis=axes[0], points=sorted(points, key=lambda x: int(x.label)))
    return [Finding(text, chart, 180 if run.compares else 0)]


def change_table(run: Run, title: str, rows: list[Any], names: Sequence[str] = ()) -> Table:
    cells = []
    for row, name in zip(rows[:MOST_ROWS], names or [run.name(row.variant) for row in rows], strict=False):
        verdict = row.verdict + (" (flips with skill)" if getattr(row, "across_lineups", "") == "flips" else "")
        verdict += f": needs about {needed}" if (needed := needs(row)) else ""
        values = " → ".join(before_and_after(row, bare=True))
        cells.append((name, row.lineup, row.label.removeprefix("the "), values, change(row), verdict))
    cut = f" These are the first {MOST_ROWS} of {len(rows):,} rows; the CSV file has all." if rows[MOST_ROWS:] else ""
    return Table(title, ["Change", "Players", "Measure", "From, to", "By", "Verdict"], cells, f"{samples(rows)}.{cut}")


def section(run: Run) -> Section | None:
    rows = [row for row in run.rows("comparisons") if not run.kind(row.metric)]
    if not rows:
        return None
    rows.sort(key=lambda row: row.lineup != run.leading.label)
    result = Section("variants", "Exact differences", tables=[change_table(run, "Every measure", rows)])
    for metric in dict.fromkeys(row.metric for row in rows):
        if metric in ("turns", run.mend) or run.subject(metric) in _WHO_WINS:
            result.findings += sweep_chart(run, metric)
            result.findings.append(change_chart(run, f"change-{metric}", [x for x in rows if x.metric == metric]))
    return result
