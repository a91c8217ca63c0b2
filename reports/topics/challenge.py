"""How far the players can be trusted: what a challenger wins against each table, and what it does differently."""

import math
from typing import Any

from reports.parts import Finding, Point, Run, Section, Table, gain_chart, samples
from reports.words import amount, count, figure, listed

MOST_HABITS = 3
AGAINST_RIVALS = (
    "A challenger starts as a learned player, trains on against one table, and then takes one {} there on fresh deals. "
    "The less it gains over a fair share, the less that table leaves to exploit."
)
AGAINST_GAME = (
    "A challenger starts as a learned player, trains on, and then plays the same fresh deals as each table, in every "
    "seat. The less it gains, the less that table leaves to improve on."
)


def _verdict(run: Run, row: Any) -> str:
    who = (
        f"a challenger that trained against {row.strategy}"
        if row.trained
        else f"learned, playing against {row.strategy},"
    )
    wins = f"{who} {run.stake.gets(row)}, where fair is {run.stake.fair(row)}"
    if run.against_game:
        wins = f"on the same deals a challenger {run.stake.gets(row)}, against their {run.stake.fair(row)}"
    if row.verdict == "holds":
        return f"The {row.strategy} players hold up: {wins}."
    if row.verdict == "beaten":
        return f"The {row.strategy} players can be beaten, so their figures may not hold for better ones: {wins}."
    why = ", as the challenger may be too weak to test them" * bool(row.high < 0)
    return f"It is unclear whether the {row.strategy} players hold up{why}: {wins}."


def _name(run: Run, row: Any) -> str:
    return run.card(row.choice) if row.is_card else row.choice


def _habit(run: Run, row: Any) -> str:
    own, theirs = (amount(value, "number", row.high - row.low) for value in (row.challengers, row.theirs))
    verb, more = f"{'plays' if row.is_card else 'chooses'} {_name(run, row)}", row.verdict == "higher"
    if row.measure == "uses":
        return f"{verb} {'more' if more else 'less'} ({own} times a game against {theirs})"
    turn = "of the round" if run.manifest.game.has_rounds else "of the game"
    return f"{verb} {'later' if more else 'earlier'} (on average at turn {own} {turn} against {theirs})"


def _differences(run: Run, label: str) -> str:
    """The largest, each against the root of its size, so that neither rare nor common choices rule."""
    rows = [row for row in run.rows("habits", lineup=label) if row.verdict in ("higher", "lower")]
    rows.sort(key=lambda row: -abs(row.difference) / math.sqrt(row.theirs + row.challengers))
    uses, turns = ([row for row in rows if row.measure == measure] for measure in ("uses", "turn"))
    told = uses[:MOST_HABITS] + turns[:1]
    return f" It {listed(_habit(run, row) for row in told)}." if told else ""


def _habits_table(run: Run, label: str) -> Table:
    rows, turn = run.rows("habits", lineup=label), "turn of the round" if run.manifest.game.has_rounds else "turn"
    cells = [
        (
            _name(run, row),
            "uses a game" if row.measure == "uses" else f"mean {turn}",
            *(amount(value, "number", row.high - row.low) for value in (row.theirs, row.challengers)),
            figure(row, "number", "difference", signed=True),
            row.verdict,
        )
        for row in rows
    ]
    whose = "the whole table" if run.against_game else f"one {run.holder}"
    columns = ["Card or move", "Measure", label, "Challenger", "Difference", "Verdict"]
    return Table(
        f"What the challenger does differently from {label}",
        columns,
        cells,
        note=f"For {whose}; {count(rows[0].games)}.",
    )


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
    result.paragraphs.append(AGAINST_GAME if run.against_game else AGAINST_RIVALS.format(run.holder))
    for row in rows:
        evidence = f"Its gain over {usual}: {stake.gain_figure(row, 'gain')}; {count(row.games)} on fresh deals."
        result.paragraphs.append(f"{_verdict(run, row)}{_differences(run, row.lineup)} {evidence}")
        if row is rows[0]:
            result.findings.append(Finding(_verdict(run, row), evidence, "challenge", 57))
    points = [Point.of(f"against {row.strategy}", row, "gain") for row in rows]
    best = min(rows, key=lambda row: row.gain)
    title = f"Against {best.strategy}, a challenger's gain over {usual} is {stake.gain(best, 'gain', signed=True)}"
    reading = "The further right of the dashed line, the more that table's play can be improved on."
    result.charts.append(gain_chart(stake, "challenge", title, reading, samples(rows), points))
    result.tables += [_habits_table(run, row.lineup) for row in rows if run.rows("habits", lineup=row.lineup)]
    return result
