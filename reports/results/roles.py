"""How strong each role or deck is, and which beats which."""

from dataclasses import replace
from typing import Any

from experiments.stored.manifest import Subject
from experiments.stored.tables import BASELINE
from reports.parts import Chart, Finding, Point, Section, Table, both_ends, gain_chart, result_chart
from reports.results.skill import with_skill
from reports.run import Run, sample, samples

MOST_CIRCLES, IN_BRIEF = 3, 6
STUDY = "To see how each {} fares with each other one, add --study matchups."


def _results(run: Run) -> list[Any]:
    """From the run's own games, the leading line-up's best first."""
    rows = [row for row in run.levels("metrics") if run.subject(row.metric) == Subject.ROLE]
    return sorted(rows, key=lambda row: (run.lineups.index(row.lineup), -run.stake.merit(row, "value")))


def _chart(run: Run, rows: list[Any]) -> Chart:
    points = [Point.of(run.role(row.metric), row, series=row.lineup) for row in rows]
    return result_chart(run.stake, "role-results", points, samples(rows))


def _pinned(run: Run, rows: list[Any]) -> Finding:
    text = f"As the {run.role_word}s are seated, {run.role(rows[0].metric)} {run.stake.gets(rows[0], 'value')}"
    note = f"A {run.role_word} that is pinned to a seat also has that seat's advantage, or its handicap."
    return Finding(
        text, _chart(run, rows), 92, notes=[] if run.against_game else [note], evidence=f"{sample(rows[0])}."
    )


def _dealt_at_random(run: Run, gap: Any, rows: list[Any]) -> Finding:
    stake, word = run.stake, run.role_word
    own, is_uneven = [row for row in rows if row.lineup == run.leading.label], gap.low > 0
    text = f"No {word} is clearly ahead, but the gap could be up to {stake.most(gap)}"
    if run.leading.mixed:
        text = f"Between these unequal players, no {word} is clearly ahead. To weigh the {word}s, seat equal ones"
    if is_uneven:
        best, worst = (f"{run.role(row.metric)} {stake.gets(row, 'value')}" for row in (own[0], own[-1]))
        text = f"The {word}s are not equal: {best} and {worst}"
    return Finding(
        text,
        _chart(run, rows),
        (92 if stake.best else 57 + 100 * gap.low) if is_uneven else 54,
        notes=with_skill(run, "the gap", run.rows("metrics", variant=BASELINE, metric=gap.metric), stake.gain_unit),
        evidence=f"The {word} gap is {stake.gain_figure(gap, signed=False)}; {sample(gap)}.",
        about=gap.metric,
        is_problem=is_uneven,
    )


def _strengths(run: Run, roles: list[Any]) -> Finding:
    rows = [row._replace(low=row.strength_low, high=row.strength_high) for row in roles]
    points = [Point.of(row.role, row, "strength") for row in rows]
    word = run.role_word
    chart = gain_chart(run.stake, "role-strengths", points, samples(roles), f"over the average {word}")
    for top in (row for row in rows if row.dominant):
        text = f"One {word} dominates: {top.role} beats every other"
        if run.against_game:
            text = f"One {word} stands out: the game goes better with {top.role} than with any other"
        return Finding(text, chart, 94, about=run.first_metric(Subject.ROLE_GAP), is_problem=True)
    for top in (row for row in rows if row.verdict == "strong"):
        return Finding(f"The {word} {top.role} is {run.stake.gain(top, 'strength')} better than the average", chart)
    return Finding(f"No {word} is clearly stronger than the average", chart)


def _matrix(run: Run, roles: list[Any], matches: list[Any]) -> Finding:
    stake, rank, meets = run.stake, {row.role: row.rank for row in roles}, "with" if run.against_game else "against"
    matches.sort(key=lambda row: (rank[row.role], rank[row.other]))
    mean = sum(getattr(row, stake.column) * row.games for row in matches) / sum(row.games for row in matches)
    points = [Point.of(row.other, row, stake.column, row.role) for row in matches]
    chart = Chart(
        "role-matrix", points, stake.unit, stake.axis, samples(matches), form="heat", other_axis=meets,
        row_axis=run.role_word, reference=mean,
    )  # fmt: skip
    circles = []
    for number in list(dict.fromkeys(row.circle for row in run.rows("circles")))[:MOST_CIRCLES]:
        steps = run.rows("circles", circle=number)
        circles.append(f"{steps[0].role} beats {', which beats '.join(step.beats for step in steps)}")
    if circles:
        notes = [f"Likewise, {circle}." for circle in circles[1:]]
        return Finding(f"{run.role_word.title()}s beat each other in a circle: {circles[0]}", chart, 93, notes=notes)
    top = max(matches, key=stake.merit)
    return Finding(f"The best figure is for {top.role} {meets} {top.other}: {stake.short(top)}", chart)


def section(run: Run) -> Section | None:
    meanings, roles = run.manifest.game.roles, run.rows("roles")
    if not (meanings and run.headline("seats")):
        return None
    word = run.role_word
    result = Section("roles", f"{word.title()}s")
    if run.no_results:
        result.paragraphs.append(f"Nobody won a game, so the {word}s cannot be ranked.")
        return result
    settings, results = {rule.rule: rule.value for rule in run.manifest.game.rules}, _results(run)
    if gap := run.metric(run.first_metric(Subject.ROLE_GAP)):
        result.findings.append(_dealt_at_random(run, gap, results))
        result.paragraphs += [] if roles else [STUDY.format(word)]
    elif any(key.startswith("seat.") and value in meanings for key, value in settings.items()) and results:
        result.findings.append(_pinned(run, results))
    elif settings.get("mirror") == "always":
        result.paragraphs.append(f"All seats always have the same {word}, so none can be ranked.")
    elif run.against_game and len(run.headline("seats")) >= len(meanings):
        result.paragraphs.append(
            f"Every {word} is always at the table and shares its result, so none can be told apart."
        )
    else:
        result.paragraphs.append(f"Too few games were played for every {word} to come up.")
    if run.manifest.game.decks and (own := [row for row in results if row.lineup == run.leading.label]):
        result.health = Finding(f"Which {word} wins", replace(_chart(run, both_ends(own, IN_BRIEF)), name="role-ends"))
    if roles:
        result.findings.append(_strengths(run, roles))
    if matches := run.rows("matchups"):
        result.findings.append(_matrix(run, roles, matches))
    if any(meanings.values()):
        result.tables.append(Table(f"The {word}s", [word.title(), "Meaning"], list(meanings.items())))
    return result
