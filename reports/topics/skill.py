"""Which strategies win, and how much is left to luck."""

from typing import Any

from reports.parts import Chart, Finding, Point, Run, Section, Table, sample, samples
from reports.words import count, fair_share, figure, short


def _ladder(run: Run, result: Section) -> None:
    steps = run.rows("ladder", alone="weaker")
    if not steps:
        return
    step: Any = next((row for row in steps if row.stronger == "expert"), steps[0])
    field = f"one {step.stronger} player" if len(run.headline("seats")) == 2 else f"a table of {step.stronger} players"
    wins = (
        f"{step.weaker} wins {short(step, 'rate', 'win_rate')} of games against {field}; fair is"
        f" {fair_share(step.fair)}"
    )
    if step.high < step.fair:
        title = f"{'Skill decides' if step.high < step.fair / 2 else 'Skill counts, but luck is kind'}: {wins}"
    elif step.low > step.fair:
        title = f"These rules wrong-foot the {step.stronger}: {wins}"
    else:
        title = f"Skill does not clearly show: {wins}"
    points = [Point.of(f"{row.weaker} against {row.stronger}", row, "win_rate") for row in steps]
    reading = "How often the weaker player still wins. The nearer the dashed line, the more it is luck."
    result.charts.append(
        Chart(
            "ladder",
            title,
            reading,
            samples(steps),
            "dots",
            points,
            "rate",
            "Games won by the weaker player",
            reference=step.fair,
        )
    )
    if not step.low <= step.fair <= step.high or step.high - step.low < 0.1:
        result.findings.append(
            Finding(f"{title}.", f"{figure(step, 'rate', 'win_rate')}; {sample(step)}.", "ladder", 48)
        )


def _ranking(run: Run, result: Section, ranking: list[Any], matches: list[Any]) -> None:
    first, second = ranking[0], max(ranking[1:], key=lambda row: row.high)
    title = (
        f"{first.strategy} is the strongest strategy"
        if first.low > second.high
        else f"{first.strategy} ranks highest, but is not clear of {second.strategy}"
    )
    points = [Point.of(row.strategy, row, "win_rate") for row in ranking]
    reading = "Each strategy's win rate, averaged over the same set of opponents. The dashed line is a fair share."
    result.charts.append(
        Chart(
            "ranking", title, reading, samples(ranking), "dots", points, "rate", "Games won", reference=matches[0].fair
        )
    )
    if first.high - first.low < 0.1:
        evidence = f"On average it wins {figure(first, 'rate', 'win_rate')}; {count(first.games)}."
        result.findings.append(Finding(f"{title}.", evidence, "ranking", 34 if run.rows("ladder") else 90))
    for row in ranking:
        if row.dominant:
            styles = {other.strategy for other in ranking if other.style and other is not row}
            worst = min(
                (m for m in matches if m.strategy == row.strategy and m.field in styles), key=lambda m: m.win_rate
            )
            evidence = (
                f"At worst it wins {figure(worst, 'rate', 'win_rate')}, against {worst.field}, where fair is"
                f" {fair_share(worst.fair)}; {count(worst.games)}."
            )
            result.findings.append(
                Finding(f"One style dominates: {row.strategy} beats every other style.", evidence, "matrix", 38)
            )
            result.paragraphs.append(f"Among the styles, {row.strategy} beats all the others.")
    if not result.paragraphs and sum(row.style for row in ranking) > 1:
        result.paragraphs.append("No style clearly beats all the others.")
    cycles = [
        f"{row.first} beats {row.second}, which beats {row.third}, which beats {row.first}"
        for row in run.rows("cycles")
    ]
    result.paragraphs.append(
        f"Rock, paper, scissors: {'; '.join(cycles[:5])}."
        if cycles
        else "No three strategies clearly beat each other in a circle."
    )


def section(run: Run) -> Section | None:
    matches, ranking = run.rows("tournament"), run.rows("ranking")
    if not matches:
        return None
    result = Section("skill", "Skill and luck")
    if not any(row.win_rate for row in matches):
        result.paragraphs.append("Nobody won a game, so the strategies cannot be ranked.")
        return result
    _ladder(run, result)
    _ranking(run, result, ranking, matches)
    rank, fair = {row.strategy: row.rank for row in ranking}, matches[0].fair
    matches.sort(key=lambda row: (rank[row.strategy], rank[row.field]))
    best = max(ranking, key=lambda row: row.beats)
    title = (
        f"{best.strategy} clearly beats {best.beats} of the {len(ranking) - 1} others"
        if best.beats
        else "No strategy clearly beats another"
    )
    reading = (
        "Each row plays one seat against a table of the column's strategy. Purple is above the fair"
        f" {fair_share(fair)}, orange below. A figure with a ~ is rough: its interval is over 10 points wide."
    )
    points = [Point.of(row.field, row, "win_rate", row.strategy) for row in matches]
    result.charts.append(
        Chart(
            "matrix",
            title,
            reading,
            samples(matches),
            "heat",
            points,
            "rate",
            "Games won",
            "Everyone else",
            "One player",
            reference=fair,
        )
    )
    rows = [
        (row.strategy, row.field, figure(row, "rate", "win_rate"), row.verdict, f"{row.games:,}") for row in matches
    ]
    result.tables.append(Table("Every match", ["One player", "Everyone else", "Wins", "Verdict", "Games"], rows))
    result.tables.append(
        Table("The strategies", ["Strategy", "How it plays"], [(row.strategy, row.about) for row in ranking])
    )
    return result
