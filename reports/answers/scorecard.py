"""Every variant by the sides of a game, the best first, under the game as it is."""

import math

from experiments.stored.manifest import Subject
from experiments.stored.tables import BASELINE, OVERPRICED, UNDERPRICED
from reports.answers.aspects import Aspect, aspects_of
from reports.answers.verdicts import BREAKS, Verdict, verdicts_of
from reports.markets.prices import as_figure, measured, told
from reports.naming import changes_of, described, explained
from reports.parts import Column, Point, Row, Scorecard, ScorecardCell
from reports.run import Run, samples
from reports.words import capital

MOST_RECALLED = 3  # settings whose present values the baseline's row gives


def _strongest(run: Run, variant: str) -> str:
    rows = run.rows("cards", variant=variant, lineup=run.leading.label, method="dealt")
    rows += [as_figure(row, "edge") for row in measured(run, variant) if not math.isnan(row.edge)]
    if not (top := max(rows, key=lambda row: abs(row.value), default=None)):
        return ""
    notes = {verdict: f"({top.card}, {told(run, verdict)})" for verdict in (UNDERPRICED, OVERPRICED)}
    return (notes | {"helps": f"({top.card} card)", "hurts": f"({top.card} card, harmful)"}).get(top.verdict, "")


def _cell(run: Run, aspect: Aspect, verdict: Verdict | None) -> ScorecardCell:
    variant = verdict.variant if verdict else BASELINE
    if not (row := aspect.figure(run, variant)):
        return ScorecardCell()
    point, note = Point.of("", row), ""
    if run.subject(aspect.metric) == Subject.CARD_SWING:
        note = "" if verdict and _strongest(run, variant) == _strongest(run, BASELINE) else _strongest(run, variant)
    if not verdict:
        return ScorecardCell(point, note=note)
    marked = {"better": verdict.gains, "worse": verdict.costs, "changed": verdict.others * (aspect.metric == run.main)}
    marks = [mark for mark, own in marked.items() for x in own if x.aspect.metric == aspect.metric and x.size >= 1]
    marks += ["unsure" for own in verdict.open if own.aspect == aspect]
    return ScorecardCell(point, "".join(marks), note, any(own.aspect == aspect for _, own in verdict.elsewhere))


def _row(run: Run, aspects: list[Aspect], verdict: Verdict) -> Row:
    """A cost that has no column is named beside the verdict."""
    unseen = [own.text for own in verdict.costs if own.size >= 1 and own.aspect not in aspects]
    tag = f"{verdict.kind}: {unseen[0]}" if unseen and verdict.kind != BREAKS else verdict.kind
    tag = verdict.difficulty[0] if verdict.difficulty else tag
    name = "With the changes" if run.manifest.kind == "tune" else run.name(verdict.variant)
    return Row(name, [_cell(run, aspect, verdict) for aspect in aspects], tag, explained(run.manifest, verdict.variant))


def _now(run: Run, variants: list[str]) -> str:
    manifest = run.manifest
    keys = dict.fromkeys(key for variant in variants for key in changes_of(manifest, variant))
    values = {key: facts.before for key, facts in manifest.changed.items()}
    values |= {rule.rule: rule.value for rule in manifest.game.rules}
    is_brief = keys and len(keys) <= MOST_RECALLED and all(values.get(key) for key in keys)
    return capital(described(manifest, {key: values[key] for key in keys})) if is_brief else ""


def _aspects(run: Run) -> list[Aspect]:
    aspects = [aspect for aspect in run.kept(aspects_of) if aspect.measure and aspect.figure(run, BASELINE)]
    if (own := run.metric(run.mend)) and run.mend not in [aspect.metric for aspect in aspects]:
        aspects.insert(0, Aspect(capital(own.label.removeprefix("the ")), run.mend, 0, 1, "", ""))
    return aspects


def _scorecard(run: Run, aspects: list[Aspect], rows: list[Row]) -> Scorecard:
    now = [aspect.figure(run, BASELINE) for aspect in aspects]
    columns = [Column(x.title, x.measure, row.unit, reference=row.value) for x, row in zip(aspects, now, strict=True)]
    note = f"Each row: {samples(run.rows('metrics', lineup=run.leading.label))}."
    return Scorecard(columns, rows, note + (f" Skill: {samples(skill)}." if (skill := run.rows("skill")) else ""))


def scorecard_of(run: Run) -> Scorecard | None:
    if not (verdicts := run.kept(verdicts_of)):
        return None
    aspects, note = _aspects(run), _now(run, [verdict.variant for verdict in verdicts])
    now = Row(run.name(BASELINE), [_cell(run, aspect, None) for aspect in aspects], note=note)
    return _scorecard(run, aspects, [now, *(_row(run, aspects, verdict) for verdict in verdicts)])


def figures_of(run: Run) -> Scorecard:
    """The same with figures alone, for a run that compares nothing."""
    aspects, rows = _aspects(run), []
    for variant in run.manifest.variants:
        found = (aspect.figure(run, variant) for aspect in aspects)
        note = _now(run, list(run.manifest.variants)) if variant == BASELINE else explained(run.manifest, variant)
        rows.append(Row(run.name(variant), [ScorecardCell(row and Point.of("", row)) for row in found], note=note))
    return _scorecard(run, aspects, rows)
