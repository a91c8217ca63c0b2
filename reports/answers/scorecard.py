"""Every variant by the six sides of a game. Each mark is in words, so it needs no colour."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from experiments.stored.tables import BASELINE
from reports.answers.aspects import SKILL, Aspect, Change, aspects_of
from reports.answers.verdicts import verdicts_of
from reports.parts import Run, samples
from reports.words import short, span

MOST_ROWS = 40
_PLAIN = {"negligible": "the same", "unclear": "no clear change"}


class Cell(NamedTuple):
    """`tone` is gain, cost or nothing."""

    value: str
    interval: str = ""
    mark: str = ""
    tone: str = ""


@dataclass(frozen=True)
class Scorecard:
    aspects: list[Aspect]
    rows: dict[str, list[Cell]]
    note: str


def _mark(change: Change | None) -> tuple[str, str]:
    if not (change and change.size):
        return _PLAIN[change.row.verdict] if change else "", ""
    up, slight = change.row.difference > 0, change.size < 1
    word = {1: "better", -1: "worse", 0: "higher" if up else "lower"}[change.merit]
    if change.aspect.metric == "turns":
        word = "longer" if up else "shorter"
    shape, tone = {1: ("✓", "gain"), -1: ("✗", "cost"), 0: ("●", "")}[change.merit]
    return (f"a little {word}", "") if slight else (f"{shape} {word}", tone)


def _figure(run: Run, aspect: Aspect, variant: str) -> Any:
    if aspect.metric == SKILL:
        return next(iter(run.rows("skill", variant=variant)), None)
    row = next(iter(run.rows("metrics", variant=variant, lineup=run.leading.label, metric=aspect.metric)), None)
    return row._replace(value=1 - row.value, low=1 - row.high, high=1 - row.low) if row and aspect.turned else row


def _cell(run: Run, aspect: Aspect, variant: str) -> Cell:
    if not (row := _figure(run, aspect, variant)):
        return Cell("not measured")
    marks = ("! unsound", "cost") if aspect.metric == run.main and run.stalls(variant) else None
    interval = span(row.low, row.high, row.unit, coarse=True)
    return Cell(short(row, row.unit), interval, *marks or _mark(aspect.leading(run, variant)))


def scorecard_of(run: Run) -> Scorecard | None:
    if not (variants := [verdict.variant for verdict in run.kept(verdicts_of)]):
        return None
    aspects, shown = [aspect for aspect in aspects_of(run) if aspect.measure], [BASELINE, *variants[:MOST_ROWS]]
    games = [row for row in run.rows("seats", lineup=run.leading.label) if row.variant in shown]
    note = f"Marks compare with the baseline, and small figures are 95% intervals. Each row: {samples(games)}."
    if skill := run.rows("skill"):
        note += f" Skill: {samples(skill)}."
    elif run.only_random:
        note += " To measure skill, add --lineup learned."
    if any(map(run.stalls, shown)):
        note += " Unsound: too many games have no winner."
    note += f" These are the first {MOST_ROWS} of {len(variants)} variants." * (len(variants) > MOST_ROWS)
    return Scorecard(aspects, {name: [_cell(run, aspect, name) for aspect in aspects] for name in shown}, note)
