"""The outcome of a tuning run: the proposal, before and after, which changes mattered, and any trade-off."""

import math
from collections import Counter
from typing import Any

from experiments.stored.folder import CHANGES
from experiments.stored.manifest import Subject
from experiments.stored.tables import BASELINE, UNFINISHED_METRIC
from reports.parts import Chart, Finding, Point, Run, Section, Table, samples
from reports.printing import change_tables
from reports.topics.variants import MOST_DOTS
from reports.words import MINUS, capital, count, figure, listed, short


def _goal(row: Any) -> str:
    ends = [
        (word, limit)
        for word, limit in (("at least", row.goal_min), ("at most", row.goal_max))
        if not math.isnan(limit)
    ]
    scale, suffix = {"number": (1, ""), "rate": (100, "%"), "points": (100, " points")}[row.unit]
    return " and ".join(f"{word} {scale * limit:g}{suffix}" for word, limit in ends).replace("-", MINUS)


def _value(row: Any) -> str:
    return figure(row, row.unit) if row and not math.isnan(row.value) else "not measurable"


def _where(row: Any) -> str:
    return row.lineup if row.variant == BASELINE else f"{row.variant}, {row.lineup}"


def _goals(run: Run, rows: list[Any]) -> list[list[str]]:
    """The metrics of each goal. Kinds of card that have the same range make one."""
    goals: dict[Any, dict[str, None]] = {}
    for row in rows:
        key = (run.subject(row.metric), _goal(row)) if run.kind(row.metric) else row.metric
        goals.setdefault(key, {})[row.metric] = None
    return [list(metrics) for metrics in goals.values()]


def _worst(rows: list[Any], metrics: list[str]) -> Any:
    """The line-up, variant and card under which a goal fares worst. None if no row is about it."""

    def slack(row: Any) -> float:
        room = [x for x in (row.low - row.goal_min, row.goal_max - row.high) if not math.isnan(x)]
        return min(room, default=-math.inf)

    return min((row for row in rows if row.metric in metrics), key=lambda row: (row.met, slack(row)), default=None)


def _subject(run: Run, metrics: list[str], row: Any) -> str:
    if len(metrics) == 1:
        return str(row.label)
    return "each card's value" if run.subject(row.metric) == Subject.CARD_VALUE else "each card's number of plays"


def _goal_chart(run: Run, metrics: list[str], before: list[Any], after: list[Any]) -> Chart | None:
    shown = [row for row in before + after if row.metric in metrics and not math.isnan(row.value)]
    worst, one_place = _worst(after, metrics), len(set(map(_where, shown))) == 1
    if math.isnan(worst.value):
        return None

    def place(row: Any) -> str:
        card = run.card(run.kind(row.metric))
        return _where(row) if len(metrics) == 1 else card if one_place else f"{card}, {_where(row)}"

    places = list(dict.fromkeys(map(place, shown)))
    if len(places) > MOST_DOTS:
        places = list(dict.fromkeys([place(worst), *places]))[:MOST_DOTS]
    points = [
        Point(place(r), r.value, r.adjusted_low, r.adjusted_high, "before" if r.role == BASELINE else "after")
        for r in shown
        if place(r) in places
    ]
    subject = _subject(run, metrics, worst)
    title = (
        capital(f"{subject} meets" if worst.met else f"{worst.label} does not meet") + f" its goal of {_goal(worst)}"
    )
    low = min(worst.goal_max, *(p.low for p in points)) if math.isnan(worst.goal_min) else worst.goal_min
    high = max(worst.goal_min, *(p.high for p in points)) if math.isnan(worst.goal_max) else worst.goal_max
    pad = 0.1 * (max(p.high for p in points) - min(p.low for p in points))
    band = (low - pad * math.isnan(worst.goal_min), high + pad * math.isnan(worst.goal_max))
    axis = capital(subject) + ", in points" * (worst.unit == "points")
    reading = (
        "The goal is met where the whole line of the 'after' mark lies in the green band. The lines allow for picking"
        " the best finalist."
    )
    return Chart(f"goal-{metrics[0]}", title, reading, samples(shown), "dots", points, worst.unit, axis, band=band)


def _goal_finding(run: Run, metrics: list[str], before: list[Any], after: list[Any], link: str) -> Finding:
    now, status = _worst(after, metrics), "met"
    then = _worst([row for row in before if _where(row) == _where(now)], metrics) or _worst(before, metrics)
    if not now.met:
        trained = any(lineup.trainings for lineup in run.manifest.lineups if lineup.label == now.lineup)
        unmet = math.isnan(now.value) or now.high < now.goal_min or now.low > now.goal_max
        status = "unmet" if unmet else f"not confirmed: too close for this many games{' and trainings' * trained}"
    old, new = (short(row, row.unit) if row and not math.isnan(row.value) else "not measurable" for row in (then, now))
    text = f"{capital(now.label)} goes from {old} to {new}. The goal, {_goal(now)}, is {status}."
    if len(metrics) > 1:
        was = f"{run.kind(then.metric)}, at {old}" if then else "not in the deck"
        text = (
            f"The goal for {_subject(run, metrics, now)}, {_goal(now)}, is {status}. The card that fares worst is now "
            f"{run.kind(now.metric)}, at {new}. Before, it was {was}."
        )
    evidence = f"Before {_value(then)}, after {_value(now)}; {count(now.games)} of {_where(now)}."
    return Finding(text, evidence, link, 200 + (not now.met))


def _mattered(run: Run) -> list[str]:
    lines = []
    for rule in dict.fromkeys(row.undone for row in run.rows("tuning", role="undone")):
        rows = run.rows("tuning", role="undone", undone=rule)
        missed = [_worst(rows, metrics) for metrics in _goals(run, [row for row in rows if not row.met])]
        effect = listed(f"{row.label} is {_value(row)}" for row in missed) if missed else "every goal is still met"
        lines.append(f"Without the change to {rule}, {effect}.")
    return lines


def _finalists(run: Run, goals: list[list[str]], after: list[Any]) -> Table:
    def cell(rows: list[Any], metrics: list[str]) -> str:
        if not (row := _worst(rows, metrics)):
            return "not in the deck"
        return f"{run.kind(row.metric)} " * (len(metrics) > 1) + f"{_value(row)}: {'met' if row.met else 'not met'}"

    finalists, rows = after + run.rows("tuning", role="finalist"), []
    for rules in dict.fromkeys(row.rules for row in finalists):
        own = [row for row in finalists if row.rules == rules]
        rows.append((rules.replace(",", ", "), *(cell(own, metrics) for metrics in goals)))
    title = "The finalists" if after[0].all_met else "The trade-off: what each of the best rule sets gives up"
    columns = [own[0] if len(own) == 1 else capital(_subject(run, own, _worst(after, own))) for own in goals]
    return Table(
        title, ["Rules", *columns], rows, False, "Each goal under the line-up and variant where it fares worst."
    )


def section(run: Run) -> Section | None:
    after, before = run.rows("tuning", role="proposal"), run.rows("tuning", role=BASELINE)
    if not after:
        return None
    result, best = Section("tuning", "Tuning"), after[0]
    goals = [own for own in _goals(run, after) if own != [UNFINISHED_METRIC] or not _worst(after + before, own).met]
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
    for metrics in goals:
        chart = _goal_chart(run, metrics, before, after)
        result.charts += [chart] if chart else []
        result.findings.append(_goal_finding(run, metrics, before, after, chart.name if chart else "tuning"))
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
    if any(lineup.trainings for lineup in run.manifest.lineups):
        result.paragraphs.append(
            "The search borrowed players trained under the unchanged rules, where the seats and cards allowed it. For"
            " the figures here, they were trained afresh under each rule set."
        )
    if changes := change_tables(run):
        result.paragraphs.append(
            f"{CHANGES} has the changes as a page to take to the table, with any cards to cut out."
        )
    result.tables += [*changes, _finalists(run, goals, after)]
    cells = [
        (r.role, r.rules.replace(",", ", "), _where(r), r.metric, _value(r), f"{r.games:,}") for r in run.rows("tuning")
    ]
    result.tables.append(
        Table("Every confirmed figure", ["Role", "Rules", "Where", "Measure", "Value", "Games"], cells)
    )
    return result
