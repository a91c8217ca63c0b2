"""What each variant changes: a sentence, a verdict table, forest plots, and lines or a heat map for a sweep."""

from collections import defaultdict
from typing import Any

from experiments.stored.manifest import Subject
from experiments.stored.tables import BASELINE, UNFINISHED_METRIC
from reports.causes import with_skill
from reports.parts import MOST_SERIES, Chart, Finding, Point, Run, Section, Table, sample, samples
from reports.results.symptoms import grave_finding
from reports.words import (
    before_and_after,
    capital,
    change,
    change_unit,
    count,
    figure,
    listed,
    movement,
    short,
)

MOST_DOTS, MOST_TOLD, MOST_ROWS = 16, 12, 400
MOST_SAVED = 10_000  # times the games. Past that, pairing left no noise to measure it by
_WHO_WINS = (Subject.SEAT_GAP, Subject.TABLE, Subject.ROLE_GAP, Subject.STRATEGY, Subject.STRATEGY_EDGE)
AGREEMENT = {
    "holds": " That holds under every line-up.",
    "flips": " Beware: it flips under another line-up.",
    "varies": " Under another line-up the verdict differs.",
    "unclear": " Under another line-up it is unclear.",
}
VERDICTS = (
    "Negligible: surely smaller than the tolerance. Higher or lower: surely a real change. Unclear: more games or "
    "trainings are needed. Verdicts allow for the number of comparisons, so they are stricter than the intervals shown."
)


def moved(row: Any) -> bool:
    return row.verdict in ("higher", "lower")


def _says_who_wins(run: Run, metric: str) -> bool:
    return run.subject(metric) in _WHO_WINS


def _is_main(run: Run, metric: str) -> bool:
    return metric == "turns" or _says_who_wins(run, metric)


def _interest(run: Run, row: Any) -> tuple[bool, bool, float]:
    """Who wins comes before length and choices, and those before all else. Within a group, the largest change."""
    size = abs(row.difference) / (row.tolerance or 0.01)
    who = _says_who_wins(run, row.metric)
    return who and size > 1, row.metric in ("turns", "choices", UNFINISHED_METRIC) and size > 1, size


def _needs(row: Any) -> str:
    """What would settle an unclear comparison, if that is known."""
    if getattr(row, "trainings_to_settle", 0) > 0:
        return f"{count(int(row.trainings_to_settle), 'training')} (not more games)"
    return count(int(row.games_to_settle)) if row.games_to_settle > 0 else ""


def _finding(run: Run, variant: str, rows: list[Any], weight: float) -> Finding:
    if (grave := run.grave(variant)) and not run.grave(BASELINE):
        return grave_finding(run, grave[0], weight + 10)
    movers, unclear = (
        sorted(filter(moved, rows), key=lambda row: _interest(run, row), reverse=True),
        [r for r in rows if r.verdict == "unclear"],
    )
    top = movers[0] if movers else next((row for row in rows if row.metric == run.main), rows[0])
    evidence = f"Change in {top.label}: {change(top)}; {sample(top)}."
    if movers:
        also = [row for row in movers[1:] if row.metric in ("turns", "choices", run.main, UNFINISHED_METRIC)][:1]
        everywhere = run.rows("comparisons", variant=variant, metric=top.metric)
        skill = with_skill(run, "the effect", everywhere, change_unit(top.unit), "difference")
        text = f"With {variant}, {movement(top)}.{skill or AGREEMENT.get(top.across_lineups, '')}"
        for row in also:
            text += f" {capital(movement(row))}."
            evidence = f"Change in {top.label}: {change(top)}; in {row.label}: {change(row)}; {sample(top)}."
        return Finding(text, evidence, f"change-{top.metric}", weight + min(9, _interest(run, top)[2] / 10))
    variant += " and apart from the cards" * any(
        map(moved, run.rows("comparisons", variant=variant, lineup=top.lineup))
    )
    if unclear:
        text = f"With {variant}, nothing clearly changes, but {len(unclear)} of {len(rows)} measures are unclear."
        if needs := _needs(top):
            text += f" About {needs} would settle {top.label}."
    else:
        agreement = next(
            (AGREEMENT[a] for a in ("varies", "unclear", "holds") if any(r.across_lineups == a for r in rows)), ""
        )
        text = f"With {variant}, the difference is negligible in all {len(rows)} measures.{agreement}"
    return Finding(text, evidence, f"change-{top.metric}", weight - 15)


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
        if needs := _needs(row):
            verdict += f": needs about {needs}"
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


def _pairing(run: Run) -> list[str]:
    lines, rows = [], run.rows("pairing", same_games=False)
    if same := run.rows("pairing", same_games=True):
        named = listed([f"{row.variant} ({row.lineup} play)" for row in same[:3]] + ["others"] * (len(same) > 3))
        lines.append(f"Pairing shows that every game went as in the baseline with {named}.")
    middle = sorted(rows, key=lambda row: row.factor)[len(rows) // 2] if rows else None
    if middle and middle.factor < MOST_SAVED:
        saved = int(float(f"{middle.games_saved:.2g}"))
        first = "the result" if run.against_game else "the first side" if run.holder == "side" else "seat 1"
        whose = f" of {middle.lineup} play" * (len(run.lineups) > 1)
        savings = f"about {count(saved)}" if saved else "no games that could be measured"
        lines.append(
            f"Pairing (playing every variant on the same deals) saved {savings}"
            f"{' in a typical comparison' * (len(rows) > 1)}{whose}: separate deals would need "
            f"{figure(middle, 'number', 'factor')} times the games to compare {first} as precisely."
        )
    return lines


def section(run: Run) -> Section | None:
    rows = [row for row in run.rows("comparisons") if not run.kind(row.metric)]
    rows.sort(key=lambda row: row.lineup != run.leading.label)
    if not rows:
        return None
    result, by_variant = Section("variants", "Variants"), defaultdict(list)
    for row in rows:
        if row.lineup == rows[0].lineup and row.variant not in run.other_counts:  # the headline has those
            by_variant[row.variant].append(row)
    asked = not run.manifest.config.get("studies")  # then the variants are the question, and not a side dish
    findings = sorted(
        (_finding(run, *item, 200 if asked else 30) for item in by_variant.items()), key=lambda f: -f.weight
    )
    result.paragraphs += [f"{finding.text} {finding.evidence}" for finding in findings[:MOST_TOLD]]
    result.findings += findings[: 4 if asked else 1] + _evenest(run, 250 if asked else 31)
    if flips := [row for row in rows if row.across_lineups == "flips" and _is_main(run, row.metric)]:
        pair = [r for r in flips if (r.variant, r.metric) == (flips[0].variant, flips[0].metric) and moved(r)]
        evidence = "; ".join(f"{row.lineup} {change(row)}" for row in pair)
        text = f"The effect of {pair[0].variant} on {pair[0].label} flips with the players' skill."
        result.findings.append(
            Finding(text, f"{evidence}; {samples(pair)}.", f"change-{pair[0].metric}", 190 if asked else 40)
        )
    result.remarks += _pairing(run) if by_variant else []
    result.paragraphs += [*result.remarks, VERDICTS]

    links = {finding.link for finding in result.findings}
    linked = {row.metric for row in rows if f"change-{row.metric}" in links}
    reading = "Each dot is a variant's difference from the baseline. Inside the green band it is too small to matter."
    for metric in dict.fromkeys(row.metric for row in rows):
        if _is_main(run, metric) and run.manifest.sweep and (chart := sweep_chart(run, metric)):
            result.charts.append(chart)
        if _is_main(run, metric) or metric in linked:
            result.charts.append(forest(f"change-{metric}", [row for row in rows if row.metric == metric], reading))
    main = [row for row in rows if _is_main(run, row.metric) or row.metric in linked]
    result.tables += [verdict_table("Verdicts", main, folded=len(main) > 18), verdict_table("Every measure", rows)]
    return result
