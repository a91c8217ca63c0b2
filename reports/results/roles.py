"""How strong each role is, and which beats which."""

from typing import Any

from experiments.stored.manifest import Subject
from experiments.stored.tables import BASELINE
from reports.parts import Chart, Finding, Point, Section, Table, gain_chart, result_chart
from reports.results.skill import with_skill
from reports.run import Run, sample, samples

MOST_CIRCLES = 3
STUDY = 'To see how each role fares with each other one, add "matchups" to the config\'s studies.'


def _dealt_at_random(run: Run, gap: Any) -> Finding:
    """From the run's own games."""
    stake, rows = run.stake, [row for row in run.levels("metrics") if run.subject(row.metric) == Subject.ROLE]
    rows.sort(key=lambda row: (run.lineups.index(row.lineup), -stake.merit(row, "value")))
    own, is_uneven = [row for row in rows if row.lineup == run.leading.label], gap.low > 0
    text = f"No role is clearly ahead, but the gap could be up to {stake.most(gap)}"
    if is_uneven:
        best, worst = (f"{run.role(row.metric)} {stake.gets(row, 'value')}" for row in (own[0], own[-1]))
        text = f"The roles are not equal: {best} and {worst}"
    points = [Point.of(run.role(row.metric), row, series=row.lineup) for row in rows]
    return Finding(
        text,
        result_chart(stake, "role-results", points, samples(rows)),
        (92 if stake.best else 57 + 100 * gap.low) if is_uneven else 54,
        notes=with_skill(run, "the gap", run.rows("metrics", variant=BASELINE, metric="role_gap"), stake.gain_unit),
        evidence=f"The role gap is {stake.gain_figure(gap, signed=False)}; {sample(gap)}.",
        about="role_gap",
        is_problem=is_uneven,
    )


def _strengths(run: Run, roles: list[Any]) -> Finding:
    rows = [row._replace(low=row.strength_low, high=row.strength_high) for row in roles]
    points = [Point.of(row.role, row, "strength") for row in rows]
    chart = gain_chart(run.stake, "role-strengths", points, samples(roles), "over the average role")
    for top in (row for row in rows if row.dominant):
        text = f"One role dominates: {top.role} beats every other"
        if run.against_game:
            text = f"One role stands out: the game goes better with {top.role} than with any other"
        return Finding(text, chart, 94, about="role_gap", is_problem=True)
    for top in (row for row in rows if row.verdict == "strong"):
        return Finding(f"The role {top.role} is {run.stake.gain(top, 'strength')} better than the average", chart)
    return Finding("No role is clearly stronger than the average", chart)


def _matrix(run: Run, roles: list[Any], matches: list[Any]) -> Finding:
    stake, rank, meets = run.stake, {row.role: row.rank for row in roles}, "with" if run.against_game else "against"
    matches.sort(key=lambda row: (rank[row.role], rank[row.other]))
    mean = sum(getattr(row, stake.column) * row.games for row in matches) / sum(row.games for row in matches)
    points = [Point.of(row.other, row, stake.column, row.role) for row in matches]
    chart = Chart(
        "role-matrix", points, stake.unit, stake.axis, samples(matches), form="heat", other_axis=meets, row_axis="role",
        reference=mean,
    )  # fmt: skip
    circles = []
    for number in list(dict.fromkeys(row.circle for row in run.rows("circles")))[:MOST_CIRCLES]:
        steps = run.rows("circles", circle=number)
        circles.append(f"{steps[0].role} beats {', which beats '.join(step.beats for step in steps)}")
    if circles:
        notes = [f"Likewise, {circle}." for circle in circles[1:]]
        return Finding(f"Roles beat each other in a circle: {circles[0]}", chart, 93, notes=notes)
    top = max(matches, key=stake.merit)
    return Finding(f"The best figure is for {top.role} {meets} {top.other}: {stake.short(top)}", chart)


def section(run: Run) -> Section | None:
    meanings, roles = run.manifest.game.roles, run.rows("roles")
    if not (meanings and run.headline("seats")):
        return None
    result = Section("roles", "Roles")
    if run.no_results:
        result.paragraphs.append("Nobody won a game, so the roles cannot be ranked.")
        return result
    if run.against_game and len(run.headline("seats")) >= len(meanings):
        result.paragraphs.append("Every role is always at the table and shares its result, so none can be told apart.")
    elif gap := run.metric("role_gap"):
        result.findings.append(_dealt_at_random(run, gap))
        result.paragraphs += [] if roles else [STUDY]
    else:
        result.paragraphs.append("Too few games were played for every role to come up.")
    if roles:
        result.findings.append(_strengths(run, roles))
    if matches := run.rows("matchups"):
        result.findings.append(_matrix(run, roles, matches))
    if any(meanings.values()):
        result.tables.append(Table("The roles", ["Role", "Meaning"], list(meanings.items())))
    return result
