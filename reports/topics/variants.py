"""What each variant changes, in detail: tables, forest plots, and lines or a heat map for a sweep."""

from typing import Any

from experiments.stored.manifest import Subject
from reports.parts import MOST_SERIES, Chart, Finding, Point, Run, Section, Table, sample, samples
from reports.words import (
    before_and_after,
    capital,
    change,
    change_unit,
    moved,
    movement,
    needs,
    short,
)

MOST_DOTS, MOST_TOLD, MOST_ROWS = 16, 12, 400
_WHO_WINS = (Subject.SEAT_GAP, Subject.TABLE, Subject.ROLE_GAP, Subject.STRATEGY, Subject.STRATEGY_EDGE)
AGREEMENT = {
    "holds": " That holds under every line-up.",
    "flips": " Beware: it flips under another line-up.",
    "varies": " Under another line-up the verdict differs.",
    "unclear": " Under another line-up it is unclear.",
}


def _says_who_wins(run: Run, metric: str) -> bool:
    return run.subject(metric) in _WHO_WINS


def _is_main(run: Run, metric: str) -> bool:
    return metric == "turns" or _says_who_wins(run, metric)


def forest(name: str, rows: list[Any], reading: str) -> Chart:
    """The differences in one metric, the largest first."""
    top = max(rows, key=lambda row: (moved(row), row.lineup == rows[0].lineup, abs(row.difference)))
    ordered = sorted(rows, key=lambda row: (row.lineup != rows[0].lineup, -abs(row.difference)))
    variants = list(dict.fromkeys(row.variant for row in ordered))
    lineups = list(dict.fromkeys(row.lineup for row in rows))[:MOST_SERIES]
    shown = [row for row in ordered if row.variant in variants[:MOST_DOTS] and row.lineup in lineups]
    shown.sort(key=lambda row: lineups.index(row.lineup))  # so that a line-up has one colour in every chart
    if len(variants) > MOST_DOTS:
        reading += f" These are the {MOST_DOTS} largest of {len(variants)}."
    by = f", played by {top.lineup}," if len(lineups) > 1 else ","
    if moved(top):
        title = f"With {top.variant}{by} {movement(top)}"
    elif all(row.verdict == "negligible" for row in rows):
        title = f"Nothing here changes {top.label} enough to matter"
    else:
        lacking = "trainings" if getattr(top, "trainings_to_settle", 0) > 0 else "games"
        title = f"Too few {lacking} to tell whether anything here changes {top.label}"
    points, unit = [Point.of(row.variant, row, "difference", row.lineup) for row in shown], change_unit(top.unit)
    tolerance = min(row.tolerance for row in shown)
    axis = f"Change in {top.label}" + ", in points" * (unit == "points")
    return Chart(
        name,
        title,
        reading,
        samples(shown),
        "dots",
        points,
        unit,
        axis,
        reference=0,
        band=(-tolerance, tolerance),
        signed=True,
    )


def sweep_chart(run: Run, metric: str) -> Chart | None:
    rules, changes = list(run.manifest.sweep), run.manifest.variants
    swept = {
        name: own
        for name, own in changes.items()
        if name == ",".join(f"{rule}={own.get(rule)}" for rule in rules) and name not in run.other_counts
    }
    lineups = run.lineups[: MOST_SERIES if len(rules) == 1 else 1]
    rows = [row for row in run.rows("metrics", metric=metric) if row.variant in swept and row.lineup in lineups]
    if not rows or len(rules) > 2:
        return None
    own, swept_rules = [row for row in rows if row.lineup == rows[0].lineup], " and ".join(rules)
    least, most = (pick(own, key=lambda row: row.value) for pick in (min, max))
    verdicts = {r.verdict for r in run.rows("comparisons", metric=metric, lineup=own[0].lineup) if r.variant in swept}
    title = f"{capital(least.label)} at each value of {swept_rules}: none is clearly unlike the baseline"
    if verdicts & {"higher", "lower"}:
        title = f"Across {swept_rules}, {least.label} runs from {short(least, least.unit)} to {short(most, most.unit)}"
    axis, name = capital(least.label) + ", in points" * (least.unit == "points"), f"sweep-{metric}"
    if len(rules) == 1:
        points = [Point.of(swept[row.variant][rules[0]], row, series=row.lineup) for row in rows]
        return Chart(
            name,
            run.by_headline(title),
            "Each dot is one value of the rule.",
            samples(rows),
            "lines",
            points,
            least.unit,
            axis,
            rules[0],
        )
    points = [Point.of(swept[row.variant][rules[1]], row, series=swept[row.variant][rules[0]]) for row in rows]
    reading = "Each square is one combination of the two rules. Lighter is higher. metrics.csv has the intervals."
    return Chart(name, title, reading, samples(rows), "heat", points, least.unit, axis, rules[1], rules[0])


def verdict_table(title: str, rows: list[Any], folded: bool = True) -> Table:
    cells = []
    for row in rows[:MOST_ROWS]:
        verdict = row.verdict + " (flips with skill)" * (getattr(row, "across_lineups", "") == "flips")
        if needed := needs(row):
            verdict += f": needs about {needed}"
        before, after = before_and_after(row, bare=True)
        cells.append((row.variant, row.lineup, row.metric, f"{before} → {after}", change(row), verdict))
    cut = (
        f" These are the first {MOST_ROWS} of {len(rows):,} rows; the CSV file has them all."
        if len(rows) > MOST_ROWS
        else ""
    )
    return Table(
        title,
        ["Variant", "Players", "Measure", "From, to", "Change", "Verdict"],
        cells,
        folded,
        f"{samples(rows)}.{cut}",
    )


def _evenest(run: Run, weight: float) -> list[Finding]:
    """For a mixed headline line-up: the variant that comes nearest to an even game."""
    rows, stake = [row for row in run.strategies(lineup=run.lineups[0]) if not run.stalls(row.variant)], run.stake
    if len({row.strategy for row in rows}) < 2 or run.against_game:
        return []
    rows = [row for row in rows if row.strategy == rows[0].strategy]
    best = min(rows, key=lambda row: abs(getattr(row, stake.column) - row.fair))
    if not stake.best and best.high - best.low > 0.1:
        return []
    told = f"{best.strategy} {stake.gets(best)}, and fair is {stake.fair(best)}"
    evidence = f"{stake.figure(best)}; {sample(best)}."
    return [Finding(f"Nearest to an even game is {best.variant}: {told}.", evidence, "variants", weight)]


def section(run: Run) -> Section | None:
    rows = [row for row in run.rows("comparisons") if not run.kind(row.metric)]
    rows.sort(key=lambda row: row.lineup != run.leading.label)
    if not rows:
        return None
    result = Section("variants", "Variants", _evenest(run, 250 if run.compares else 31))
    reading = "Each dot is a variant's difference from the baseline. Inside the green band it is too small to matter."
    for metric in dict.fromkeys(row.metric for row in rows):
        if _is_main(run, metric) and run.manifest.sweep and (chart := sweep_chart(run, metric)):
            result.charts.append(chart)
        if _is_main(run, metric) or metric == run.mend:
            result.charts.append(forest(f"change-{metric}", [row for row in rows if row.metric == metric], reading))
    main = [row for row in rows if _is_main(run, row.metric) or row.metric == run.mend]
    result.tables += [verdict_table("Verdicts", main, folded=len(main) > 18), verdict_table("Every measure", rows)]
    return result
