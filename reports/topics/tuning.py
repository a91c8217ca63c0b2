"""The outcome of a tuning run: the proposal, before and after, which changes mattered, and any trade-off."""

import math
from collections import Counter
from typing import Any

from experiments.stored.folder import CHANGES
from experiments.stored.manifest import Subject
from experiments.stored.tables import BASELINE, UNFINISHED_METRIC
from reports.answers.verdicts import verdicts_of
from reports.naming import changes_of, described
from reports.parts import BEFORE, Chart, Finding, Point, Section, Table
from reports.printing import change_tables
from reports.results.symptoms import what_is_wrong
from reports.run import Run, samples
from reports.topics.challenge import beaten
from reports.topics.variants import change_table
from reports.words import capital, count, figure, in_units, listed, tick

MOST_PLACES, MOST_NAMED = 3, 6


def _goal(row: Any) -> str:
    low, high = (tick(end, row.unit) for end in (row.goal_min, row.goal_max))
    if math.isnan(row.goal_min) or math.isnan(row.goal_max):
        return f"at most {high}" if math.isnan(row.goal_min) else f"at least {low}"
    return f"{low} to {high}"


def _value(row: Any) -> str:
    return figure(row, row.unit) if row and not math.isnan(row.value) else "not measurable"


def _where(run: Run, row: Any) -> str:
    return row.lineup if row.variant == BASELINE else f"{run.name(row.variant)}, {row.lineup}"


def _goals(run: Run, rows: list[Any]) -> list[list[str]]:
    """The metrics of each goal. Kinds of card that have the same range make one."""
    goals: dict[Any, dict[str, None]] = {}
    for row in rows:
        key = (run.subject(row.metric), _goal(row)) if run.kind(row.metric) else row.metric
        goals.setdefault(key, {})[row.metric] = None
    return [list(metrics) for metrics in goals.values()]


def _slack(row: Any) -> tuple[bool, float]:
    room = [x for x in (row.low - row.goal_min, row.goal_max - row.high) if not math.isnan(x)]
    return row.met, min(room, default=-math.inf)


def _worst(rows: list[Any], metrics: list[str]) -> Any:
    """The line-up, variant and card under which a goal fares worst. None if no row is about it."""
    return min((row for row in rows if row.metric in metrics), key=_slack, default=None)


def _subject(run: Run, metrics: list[str], row: Any) -> str:
    if len(metrics) == 1:
        return str(row.label)
    of_cards = {Subject.CARD_VALUE: "each card's value", Subject.CARD_WORTH: "each card's worth for its price"}
    return of_cards.get(run.subject(row.metric) or Subject.CARD_PLAYS, "each card's number of plays")


def _goal_chart(run: Run, metrics: list[str], rows: list[Any], worst: Any) -> Chart | None:
    """Before and after, where the goal is or was furthest off. Its intervals allow for picking the best finalist."""
    rows = [row for row in rows if row.metric in metrics and not math.isnan(row.value)]
    if math.isnan(worst.value):
        return None

    def place(row: Any) -> str:
        card, is_alone = run.card(run.kind(row.metric)), len({_where(run, own) for own in rows}) == 1
        return _where(run, row) if len(metrics) == 1 else card if is_alone else f"{card}, {_where(run, row)}"

    places = list(dict.fromkeys(map(place, [worst, *sorted(rows, key=_slack)])))[:MOST_PLACES]
    points = [
        Point(name, row.value, row.adjusted_low, row.adjusted_high, BEFORE if row.role == BASELINE else "after")
        for name in places
        for row in rows
        if place(row) == name
    ]
    band = tuple(
        side * math.inf if math.isnan(end) else end for side, end in ((-1, worst.goal_min), (1, worst.goal_max))
    )
    axis = in_units(f"Goal: {_goal(worst)}", worst.unit)
    return Chart(f"goal-{metrics[0]}", points, worst.unit, axis, samples(rows), band=(band[0], band[1]), key="the goal")


def _goal_finding(run: Run, metrics: list[str], before: list[Any], after: list[Any]) -> Finding:
    now, status, notes = _worst(after, metrics), "Goal met", []
    if not now.met:
        trained = any(lineup.trainings for lineup in run.manifest.lineups if lineup.label == now.lineup)
        is_off = math.isnan(now.value) or now.high < now.goal_min or now.low > now.goal_max
        status = "Goal not met" if is_off else "Goal not confirmed"
        notes = [] if is_off else [f"It is too close for this many games{' and trainings' if trained else ''}."]
    text = f"{status}: {_subject(run, metrics, now)}"
    evidence = (
        f"The goal is {_goal(now)}. At worst, {now.label} is {_value(now)}; {count(now.games)} of {_where(run, now)}."
    )
    return Finding(text, _goal_chart(run, metrics, before + after, now), notes=notes, evidence=evidence)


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
        rows.append((run.name(rules), *(cell(own, metrics) for metrics in goals)))
    title = "The finalists" if after[0].all_met else "The trade-off: what each of the best rule sets gives up"
    columns = [capital(_subject(run, own, _worst(after, own))) for own in goals]
    return Table(title, ["Rules", *columns], rows, "Each goal under the line-up and variant where it fares worst.")


def _proposal(run: Run, before: list[Any], after: list[Any]) -> Finding:
    """What a goal asked for is no cost."""
    best, asked = after[0], {run.subject(row.metric) for row in before if not row.met} - {Subject.FEEL}
    besides = [name for name in run.manifest.metrics if run.subject(name) in asked]
    besides += [row.metric for row in before if not row.met]
    where = " That is without the config's variants." if len(run.manifest.variants) > 1 else ""
    notes = [f"But that breaks the game: {what_is_wrong(run, row)}." for row in run.grave(best.rules)]
    notes += [verdict.price(*besides) + where for verdict in run.kept(verdicts_of)]
    changes = described(run.manifest, changes_of(run.manifest, best.rules), MOST_NAMED) or "no change"
    text = f"Every goal is met with {count(best.changes, 'change')}: {changes}"
    if not best.all_met:
        text = f"No rules that were tried meet every goal. The closest: {changes}"
        if not any(row.value < row.goal_min or row.value > row.goal_max or math.isnan(row.value) for row in after):
            text = f"These rules may meet every goal, but it is too close to be sure: {changes}"
    elif not best.changes:
        text = "The rules already meet every goal"
    if failed := beaten(run):
        text = f"Not confirmed, as the learned bots have not mastered the closest rules: {changes}"
        rival = next(iter(failed.values()))
        told = f"{capital(rival.rival or 'their challenger')} {run.stake.gets(rival)} against them."
        notes = [f"{told} Raise effort under [strategies.learned]."]
    elif not any(lineup.trainings for lineup in run.manifest.lineups):
        notes.append("No players have learnt these rules, and those who do may fare otherwise.")
    elif hasty := {row.rules for row in run.rows("tuning", role="finalist", all_met=False)}:
        notes.append(
            f"{count(len(hasty), 'other finalist')} missed a goal on fresh deals, with players who had practised."
        )
    evidence = f"Confirmed on fresh deals: {samples(after)}. The rules are in tuned.toml: {best.rules}."
    return Finding(
        text, weight=300, notes=notes, evidence=evidence, alarm=not best.all_met or bool(run.grave(best.rules))
    )


def section(run: Run) -> Section | None:
    after, before = run.rows("tuning", role="proposal"), run.rows("tuning", role=BASELINE)
    if not after:
        return None
    goals = [own for own in _goals(run, after) if own != [UNFINISHED_METRIC] or not _worst(after + before, own).met]
    opening = [_goal_finding(run, metrics, before, after) for metrics in goals]
    result = Section(
        "tuning", "The search, and what each change is for", [_proposal(run, before, after), *opening], opening
    )
    outcomes = Counter(row.outcome for row in run.rows("trials"))
    result.paragraphs += [
        f"The search tried {count(outcomes.total(), 'rule set')} ({listed(f'{n} {x}' for x, n in outcomes.items())}). "
        "The best of many noisy trials flatters itself, so every figure here comes from deals that it never saw.",
        *_mattered(run),
    ]
    if any(lineup.trainings for lineup in run.manifest.lineups):
        result.paragraphs.append(
            "The search made do with written players, or ones who had learnt other rules. For the figures here, players"
            " practised each rule set. Where they missed a goal, the search went on from there."
        )
    if changes := change_tables(run):
        result.paragraphs.append(f"{CHANGES} has the changes as a page for the table, with any cards to cut out.")
    result.tables += [*changes, _finalists(run, goals, after)]
    if effects := run.rows("comparisons"):
        result.tables.append(change_table(run, "Every measure", effects, ["Tuned"] * len(effects)))
    return result
