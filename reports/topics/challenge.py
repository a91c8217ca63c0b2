"""How far the players can be trusted: what a challenger wins against each table, and what it does differently."""

from typing import Any

from reports.parts import Finding, Point, Section, Table, gain_chart
from reports.run import Run, samples
from reports.words import amount, count, figure, listed

CHALLENGER = (
    "A challenger starts as a learned player, trains on against one table, and is then tried on fresh deals. The less "
    "it gains, the less that table's play leaves to improve on."
)


def _verdict(run: Run, row: Any) -> tuple[str, str]:
    """A sentence, and one with the figures."""
    who = "A challenger that trained against them" if row.trained else "Against them, learned"
    wins = f"{who} {run.stake.gets(row)}, where fair is {run.stake.fair(row)}."
    if run.against_game:
        wins = f"On the same deals a challenger {run.stake.gets(row)}, against their {run.stake.fair(row)}."
    if row.verdict == "holds":
        return f"The {row.strategy} players hold up", wins
    if row.verdict == "beaten":
        return f"The {row.strategy} players can be beaten, so their figures may not hold for better ones", wins
    why = ", as the challenger may be too weak to test them" if row.high < 0 else ""
    return f"It is unclear whether the {row.strategy} players hold up{why}", wins


def _habits_table(run: Run, label: str) -> Table:
    """The clear differences first."""
    rows, turn = run.rows("habits", lineup=label), "turn of the round" if run.manifest.game.has_rounds else "turn"
    rows.sort(key=lambda row: row.verdict not in ("higher", "lower"))
    cells = [
        (
            run.card(row.choice) if row.is_card else row.choice,
            "uses a game" if row.measure == "uses" else f"mean {turn}",
            *(amount(value, "number", row.high - row.low) for value in (row.theirs, row.challengers)),
            figure(row, "number", "difference", signed=True),
            row.verdict,
        )
        for row in rows
    ]
    whose = "the whole table" if run.against_game else f"one {run.holder}"
    columns = ["Card or move", "Measure", label, "Challenger", "Difference", "Verdict"]
    note = f"For {whose}; {count(rows[0].games)}."
    return Table(f"What the challenger does differently from {label}", columns, cells, note)


def section(run: Run) -> Section | None:
    result, rows = Section("players", "The players"), run.rows("challenge")
    if trainings := sorted({lineup.trainings for lineup in run.manifest.lineups if lineup.trainings}):
        result.paragraphs.append(
            "The learned players taught themselves by playing under each set of rules, "
            f"{listed(map(str, trainings))} times over, each time from nothing. No two trainings end quite alike, so "
            "they share the deals, and their intervals include that luck. More games cannot narrow those past a "
            "point; more trainings can."
        )
    if not rows:
        return result if result.paragraphs else None
    rows.sort(key=lambda row: run.lineups.index(row.lineup))
    stake, usual = run.stake, "the table's own result" if run.against_game else "a fair share"
    result.paragraphs.append(CHALLENGER)
    points = [Point.of(f"against {row.strategy}", row, "gain") for row in rows]
    chart = gain_chart(stake, "challenge", points, samples(rows), f"for a challenger, over {usual}")
    (text, wins), *others = (_verdict(run, row) for row in rows)
    notes, is_beaten = [wins, *(f"{own[0]}. {own[1]}" for own in others)], rows[0].verdict == "beaten"
    result.findings.append(Finding(text, chart, 54 if is_beaten else 33, notes=notes, alarm=is_beaten))
    result.tables += [_habits_table(run, row.lineup) for row in rows if run.rows("habits", lineup=row.lineup)]
    return result
