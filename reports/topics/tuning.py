"""The outcome of a tuning run: the proposal, before and after, which changes mattered, and any trade-off."""

import math
from collections import Counter
from typing import Any

from experiments.stored.tables import BASELINE, UNFINISHED_METRIC
from reports.parts import Chart, Finding, Point, Run, Section, Table, samples
from reports.words import capital, count, figure, listed, short


def _goal(row: Any) -> str:
    ends = [
        (word, limit)
        for word, limit in (("at least", row.goal_min), ("at most", row.goal_max))
        if not math.isnan(limit)
    ]
    scale, suffix = {"number": (1, ""), "rate": (100, "%"), "points": (100, " points")}[row.unit]
    return " and ".join(f"{word} {scale * limit:g}{suffix}" for word, limit in ends)


def _value(row: Any) -> str:
    return "not measurable" if math.isnan(row.value) else figure(row, row.unit)


def _where(row: Any) -> str:
    return row.lineup if row.variant == BASELINE else f"{row.variant}, {row.lineup}"


def _worst(rows: list[Any], metric: str) -> Any:
    """The line-up and variant under which a goal fares worst."""

    def slack(row: Any) -> float:
        room = [x for x in (row.low - row.goal_min, row.goal_max - row.high) if not math.isnan(x)]
        return min(room, default=-math.inf)

    return min((row for row in rows if row.metric == metric), key=lambda row: (row.met, slack(row)))


def _goal_chart(metric: str, before: list[Any], after: list[Any]) -> Chart | None:
    shown = [row for row in before + after if row.metric == metric and not math.isnan(row.value)]
    worst = _worst(after, metric)
    if math.isnan(worst.value):
        return None
    places = list(dict.fromkeys(map(_where, shown)))[:16]
    points = [
        Point(_where(r), r.value, r.adjusted_low, r.adjusted_high, "before" if r.role == BASELINE else "after")
        for r in shown
        if _where(r) in places
    ]
    title = f"{capital(worst.label)} {'meets' if worst.met else 'does not meet'} its goal of {_goal(worst)}"
    low = min(worst.goal_max, *(p.low for p in points)) if math.isnan(worst.goal_min) else worst.goal_min
    high = max(worst.goal_min, *(p.high for p in points)) if math.isnan(worst.goal_max) else worst.goal_max
    pad = 0.1 * (max(p.high for p in points) - min(p.low for p in points))
    band = (low - pad * math.isnan(worst.goal_min), high + pad * math.isnan(worst.goal_max))
    axis = capital(worst.label) + ", in points" * (worst.unit == "points")
    reading = (
        "The goal is met where the whole line of the 'after' mark lies in the green band. The lines allow for picking"
        " the best finalist."
    )
    return Chart(f"goal-{metric}", title, reading, samples(shown), "dots", points, worst.unit, axis, band=band)


def _mattered(run: Run) -> list[str]:
    lines = []
    for rule in dict.fromkeys(row.undone for row in run.rows("tuning", role="undone")):
        rows = run.rows("tuning", role="undone", undone=rule)
        missed = [_worst(rows, metric) for metric in dict.fromkeys(row.metric for row in rows if not row.met)]
        effect = listed(f"{row.label} is {_value(row)}" for row in missed) if missed else "every goal is still met"
        lines.append(f"Without the change to {rule}, {effect}.")
    return lines


def section(run: Run) -> Section | None:
    after, before = run.rows("tuning", role="proposal"), run.rows("tuning", role=BASELINE)
    if not after:
        return None
    result, best = Section("tuning", "Tuning"), after[0]
    metrics = [
        m
        for m in dict.fromkeys(row.metric for row in after)
        if m != UNFINISHED_METRIC or not _worst(after + before, m).met
    ]
    result.charts += filter(None, (_goal_chart(metric, before, after) for metric in metrics))
    links = {chart.name for chart in result.charts}
    if not best.all_met:
        text = f"No rule set that was tried meets every goal. The closest is: {best.rules}."
    else:
        text = (
            f"Every goal is met with {count(best.changes, 'change')}: {best.rules}."
            if best.changes
            else "The rules already meet every goal."
        )
    evidence = f"Confirmed on fresh deals: {samples(after)}. The rules are in tuned.toml."
    result.findings.append(Finding(text, evidence, "tuning", 300, alarm=not best.all_met))
    trained = {lineup.label for lineup in run.manifest.lineups if lineup.trainings}
    for metric in metrics:
        now = _worst(after, metric)
        then = _worst([row for row in before if _where(row) == _where(now) and row.metric == metric] or before, metric)
        values = ["not measurable" if math.isnan(row.value) else short(row, row.unit) for row in (then, now)]
        status = (
            "met"
            if now.met
            else (
                "unmet"
                if math.isnan(now.value) or now.high < now.goal_min or now.low > now.goal_max
                else f"not confirmed: too close for this many games{' and trainings' * (now.lineup in trained)}"
            )
        )
        text = f"{capital(now.label)} goes from {values[0]} to {values[1]}. The goal, {_goal(now)}, is {status}."
        evidence = f"Before {_value(then)}, after {_value(now)}; {count(now.games)} of {_where(now)}."
        result.findings.append(
            Finding(text, evidence, f"goal-{metric}" if f"goal-{metric}" in links else "tuning", 200 + (not now.met))
        )
    result.remarks += _mattered(run)
    outcomes = Counter(row.outcome for row in run.rows("trials"))
    result.paragraphs += [
        (
            f"The search tried {count(outcomes.total(), 'rule set')}"
            f" ({', '.join(f'{n} {name}' for name, n in outcomes.items())}). The best of many noisy trials flatters"
            " itself, so every figure here comes from deals that the search never saw."
        ),
        *result.remarks,
    ]
    if trained:
        result.paragraphs.append(
            "The search borrowed players trained under the unchanged rules, where the seats and cards allowed it. For"
            " the figures here, they were trained afresh under each rule set."
        )
    finalists, rows = after + run.rows("tuning", role="finalist"), []
    for rules in dict.fromkeys(row.rules for row in finalists):
        own = [row for row in finalists if row.rules == rules]
        worst = [_worst(own, metric) for metric in metrics]
        rows.append((rules.replace(",", ", "), *(f"{_value(row)}: {'met' if row.met else 'not met'}" for row in worst)))
    title = "The finalists" if best.all_met else "The trade-off: what each of the best rule sets gives up"
    result.tables.append(
        Table(title, ["Rules", *metrics], rows, False, "Each goal under the line-up and variant where it fares worst.")
    )
    cells = [
        (r.role, r.rules.replace(",", ", "), _where(r), r.metric, _value(r), f"{r.games:,}") for r in run.rows("tuning")
    ]
    result.tables.append(
        Table("Every confirmed figure", ["Role", "Rules", "Where", "Measure", "Value", "Games"], cells)
    )
    return result
