"""How strong each role is, and which beats which."""

from typing import Any

from experiments.stored.manifest import Subject
from experiments.stored.tables import BASELINE
from reports.answers.mends import mend_for
from reports.causes import causes, with_skill
from reports.parts import MOST_SERIES, Chart, Finding, Point, Run, Section, Table, gain_chart, sample, samples
from reports.words import capital, count, figure

MOST_CIRCLES = 3
STUDY = 'To see how each role fares with each other one, add "matchups" to the config\'s studies.'


def _dealt_at_random(run: Run, result: Section) -> None:
    """From the run's own games."""
    stake, gap = run.stake, run.metric("role_gap")
    rows = [row for row in run.rows("metrics", variant=BASELINE) if run.subject(row.metric) == Subject.ROLE]
    rows = [row for row in rows if row.lineup in run.lineups[:MOST_SERIES]]
    rows.sort(key=lambda row: (run.lineups.index(row.lineup), -stake.merit(row, "value")))
    own = [row for row in rows if row.lineup == run.lineups[0]]
    if not gap:
        result.paragraphs.append("Too few games were played for every role to come up.")
        return
    if gap.low > 0:
        best, worst = (f"{run.role(row.metric)} {stake.gets(row, 'value')}" for row in (own[0], own[-1]))
        title = f"The roles are not equal: {best} and {worst}"
    else:
        title = f"No role is clearly ahead, but the gap could be up to {stake.most(gap)}"
    skill = with_skill(run, "the gap", run.rows("metrics", variant=BASELINE, metric="role_gap"), stake.gain_unit)
    text = f"{title}.{skill}{causes(run, 'role_gap') if gap.low > 0 else ''}"
    evidence = f"Role gap {stake.gain_figure(gap, signed=False)}; {sample(gap)}."
    weight, mend = (92, mend_for(run, "role_gap")) if gap.low > 0 else (54, "")
    result.findings.append(Finding(text, evidence, "role-results", weight, about="role_gap", mend=mend))
    points = [Point.of(run.role(row.metric), row, series=row.lineup) for row in rows]
    reading = f"Each dot is a role's {stake.noun}. Roles are given out at random."
    result.charts.append(
        Chart("role-results", run.by_headline(title), reading, samples(rows), "dots", points, stake.unit, stake.axis)
    )


def _dominant(run: Run, role: Any, matches: list[Any]) -> Finding:
    stake, mend = run.stake, mend_for(run, "role_gap")
    if run.against_game:
        text = f"One role stands out: the game goes better with {role.role} than with any other."
        return Finding(text, f"With it, {stake.figure(role)}; {sample(role)}.", "role-strengths", 94, mend=mend)
    worst = min((row for row in matches if row.role == role.role), key=stake.merit)
    back = run.rows("matchups", role=worst.other, other=role.role)[0]
    evidence = f"At worst {stake.figure(worst)}, against {worst.other}'s {stake.short(back)}; {sample(worst)}."
    return Finding(f"One role dominates: {role.role} beats every other.", evidence, "role-matrix", 94, mend=mend)


def _circles(run: Run) -> list[Finding]:
    findings = []
    for number in list(dict.fromkeys(row.circle for row in run.rows("circles")))[:MOST_CIRCLES]:
        steps = run.rows("circles", circle=number)
        met = [run.rows("matchups", role=step.role, other=step.beats)[0] for step in steps]
        text = (
            f"Roles beat each other in a circle: {steps[0].role} beats {', which beats '.join(x.beats for x in steps)}."
        )
        evidence = "; ".join(f"{row.role} against {row.other} {run.stake.figure(row)}" for row in met)
        findings.append(Finding(text, f"{evidence}; {samples(met)}.", "role-matrix", 93 if number == 1 else 20))
    return findings


def _matrix(run: Run, roles: list[Any], matches: list[Any]) -> Chart:
    stake, rank = run.stake, {row.role: row.rank for row in roles}
    matches = sorted(matches, key=lambda row: (rank[row.role], rank[row.other]))
    top, meets = max(matches, key=stake.merit), "with" if run.against_game else "against"
    title = f"The highest figure is for {top.role} {meets} {top.other}: {stake.short(top)}"
    if stake.best == "lowest":
        title = f"The lowest figure is for {top.role} {meets} {top.other}: {stake.short(top)}"
    mean = sum(getattr(row, stake.column) * row.games for row in matches) / sum(row.games for row in matches)
    reading = (
        f"Each square is the {stake.noun} of the row's role in games {meets} the column's, through every seat. "
        f"Purple is above their average of {stake.fair(roles[0]._replace(fair=mean))}, orange below."
    )
    points = [Point.of(row.other, row, stake.column, row.role) for row in matches]
    return Chart(
        "role-matrix", title, reading, samples(matches), "heat", points, stake.unit, stake.axis, capital(meets), "Role",
        reference=mean,
    )  # fmt: skip


def _study(run: Run, result: Section, roles: list[Any]) -> None:
    stake, matches, circles = run.stake, run.rows("matchups"), _circles(run)
    findings = [*(_dominant(run, role, matches) for role in roles if role.dominant), *circles]
    result.findings += findings
    result.paragraphs += [f"{finding.text} {finding.evidence}" for finding in findings]
    if not any(role.dominant for role in roles):
        result.paragraphs.append("No role is clearly better than every other.")
    if not circles and len(roles) > 2 and not run.against_game:
        result.paragraphs.append("No roles clearly beat each other in a circle.")
    strengths = [row._replace(low=row.strength_low, high=row.strength_high) for row in roles]
    title = "No role is clearly stronger than the average"
    if strong := [row for row in strengths if row.verdict == "strong"]:
        title = f"The role {strong[0].role} is {stake.gain(strong[0], 'strength')} better than the average"
    points = [Point.of(row.role, row, "strength") for row in strengths]
    reading = "Right of the dashed line, a role is strong."
    if len(run.headline("seats")) > 1:
        reading += " Each deal's roles went through every seat, so no seat favours one."
    result.charts.append(gain_chart(stake, "role-strengths", title, reading, samples(roles), points))
    if matches:
        result.charts.append(_matrix(run, roles, matches))
        cells = [(r.role, r.other, figure(r, stake.unit, stake.column), f"{r.games:,}", r.verdict) for r in matches]
        columns = ["Role", "With" if run.against_game else "Against", stake.heading, "Games", "Verdict"]
        last = 4 if run.against_game else 5
        result.tables.append(Table("Every match-up", columns[:last], [own[:last] for own in cells]))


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
    else:
        _dealt_at_random(run, result)
        result.paragraphs += [] if roles else [STUDY]
    if roles:
        _study(run, result, roles)
    if any(meanings.values()):
        result.tables.append(Table(f"The {count(len(meanings), 'role')}", ["Role", "Meaning"], list(meanings.items())))
    return result
