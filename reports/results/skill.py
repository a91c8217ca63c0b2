"""Which strategies do best, how much is left to luck, what a weaker partner costs, and what changes with skill."""

from typing import Any

from reports.parts import Chart, Finding, Point, Section, Table, result_chart
from reports.run import Run, samples
from reports.words import capital, count, figure

MARKEDLY = 1.5  # times as large


def with_skill(run: Run, what: str, rows: list[Any], unit: str, column: str = "value") -> list[str]:
    """A sentence if a figure, which `rows` give for each line-up, is clearly another at a weaker table."""
    by_lineup = {row.lineup: row for row in rows}
    if not (own := by_lineup.get(run.leading.label)):
        return []
    for other in (by_lineup[label] for label in run.weaker if label in by_lineup):
        mine, theirs = abs(getattr(own, column)), abs(getattr(other, column))
        if own.high < 0 < other.low or other.high < 0 < own.low:
            verb = "flips"
        elif (own.high < other.low or other.high < own.low) and max(mine, theirs) > MARKEDLY * min(mine, theirs):
            verb = "shrinks" if mine < theirs else "grows"
        else:
            continue
        there = figure(other, unit, column, signed=column != "value" or min(own.low, other.low) < 0)
        return [f"{capital(what)} {verb} with skill: with the weaker {other.lineup} bots it is {there}."]
    return []


def _ladder(run: Run, steps: list[Any]) -> Finding:
    stake, step = run.stake, next((row for row in steps if row.stronger == "expert"), steps[0])
    told = f"{step.weaker} {stake.gets(step)} against {step.stronger} players; fair is {stake.fair(step)}"
    verdict = "loses" if step.high < step.fair else "beats" if step.low > step.fair else "unclear"
    if stake.best:  # there the fair share moves with the score
        verdict = run.rows("tournament", strategy=step.weaker, field=step.stronger)[0].verdict
    lead = {"loses": "Skill counts", "beats": f"These rules wrong-foot the {step.stronger}"}.get(verdict)
    if verdict == "loses" and not stake.best:
        lead = "Skill counts, but luck is kind" if step.high >= step.fair / 2 else "Skill decides"
    points = [Point.of(f"{row.weaker} against {row.stronger}", row, stake.column) for row in steps]
    weight = 48 if lead or (not stake.best and step.high - step.low < 0.1) else 0
    chart = result_chart(stake, "ladder", points, samples(steps), step.fair)
    return Finding(f"{lead or 'Skill does not clearly show'}: {told}", chart, weight)


def _ranking(run: Run, ranking: list[Any]) -> Finding:
    first, stake, matches = ranking[0], run.stake, run.rows("tournament")
    close = [row for row in ranking[1:] if not stake.surely_better(first, row)]
    text = f"{first.strategy} is the strongest strategy"
    if close:
        text = f"{first.strategy} ranks highest, but is not clear of {close[0].strategy}"
    points = [Point.of(row.strategy, row, stake.column) for row in ranking]
    fair = matches[0].fair if matches and not stake.best else None
    is_sure = not close if stake.best else first.high - first.low < 0.1
    weight = (34 if run.rows("ladder") else 90) if is_sure else 0
    return Finding(text, result_chart(stake, "ranking", points, samples(ranking), fair), weight)


def _matrix(run: Run, ranking: list[Any], matches: list[Any]) -> Finding:
    stake, rank = run.stake, {row.strategy: row.rank for row in ranking}
    matches.sort(key=lambda row: (rank[row.strategy], rank[row.field]))
    points = [Point.of(row.field, row, stake.column, row.strategy) for row in matches]
    chart = Chart(
        "matrix", points, stake.unit, stake.axis, samples(matches), form="heat", other_axis="against a table of",
        row_axis=f"one {run.holder}", reference=None if stake.best else matches[0].fair,
    )  # fmt: skip
    cycles = [f"{x.first} beats {x.second}, which beats {x.third}, which beats {x.first}" for x in run.rows("cycles")]
    notes = [f"Rock, paper, scissors: {'; '.join(cycles[:5])}."] if cycles else []
    for row in (row for row in ranking if row.dominant):
        return Finding(f"One style dominates: {row.strategy} beats every other style", chart, 38, notes=notes)
    best = max(ranking, key=lambda row: row.beats)
    text = f"{best.strategy} clearly beats {best.beats} of the {count(len(ranking) - 1, 'other')}"
    return Finding(text if best.beats else "No strategy clearly beats another", chart, notes=notes)


def _partners(run: Run, rows: list[Any]) -> Finding:
    stake, team = run.stake, f"a {'table' if run.against_game else 'side'} of {rows[0].strategy}"
    points = [Point.of(f"with {row.partner}", row, "cost") for row in rows]
    axis = f"Cost in {stake.name}" if stake.best else "Wins in 100 that are lost"
    chart = Chart("partners", points, stake.gain_unit, axis, samples(rows))
    for top in (row for row in rows if row.verdict == "costs"):
        return Finding(f"One {top.partner} partner costs {team} {stake.gain(top, 'cost')}", chart, 49)
    return Finding(f"No other partner clearly costs {team} anything", chart)


def section(run: Run) -> Section | None:
    if not (ranking := run.rows("ranking")):
        return None
    result, stake, matches = Section("skill", "Skill and luck"), run.stake, run.rows("tournament")
    if not (stake.best or any(row.win_rate for row in [*ranking, *matches])):
        result.paragraphs.append("Nobody won a game, so the strategies cannot be ranked.")
        return result
    if steps := run.rows("ladder", alone="weaker"):
        result.findings.append(_ladder(run, steps))
    result.findings.append(_ranking(run, ranking))
    if matches:
        result.findings.append(_matrix(run, ranking, matches))
    if partners := run.rows("partners"):
        result.findings.append(_partners(run, sorted(partners, key=lambda row: -row.cost)))
    gains = [(x.stronger, x.weaker, stake.gain_figure(x, "gain"), x.verdict, f"{x.games:,}") for x in run.rows("steps")]
    result.tables += [
        Table("What skill is worth", ["Strategy", "Over", "Better by", "Verdict", "Games"], gains),
        Table("The strategies", ["Strategy", "How it plays"], [(row.strategy, row.about) for row in ranking]),
    ]
    return result
