"""How far the players can be trusted: what a challenger wins against each table, and what it does differently."""

from typing import Any

from experiments.stored.tables import BASELINE
from reports.parts import ASKED_FOR, Finding, Point, Section, Table, gain_chart
from reports.run import Run, samples
from reports.words import amount, count, figure, listed, some

CHALLENGER = (
    "A challenger starts as a learned player, trains on against one table, and is then tried on fresh deals. The less "
    "it gains, the less that table's play leaves to improve on."
)

IN_DOUBT = 3000  # the weight of saying that the leading players cannot be trusted: more than any fault of the game


def beaten(run: Run) -> dict[str, Any]:
    """For each variant, the worst test that was failed by a table which findings would rest on. The worst first."""
    first, labels = run.manifest.lineups[0], {run.leading.label}
    if not first.mixed:
        labels.add(max(run.manifest.lineups, key=lambda lineup: lineup.skill).label)
    if run.manifest.config.get("studies"):
        labels.add(first.label)
    failed: dict[str, Any] = {}
    for row in sorted(run.rows("player_tests", beaten=True), key=lambda row: -row.gain):
        if row.lineup in labels:
            failed.setdefault(row.variant, row)
    return failed


def without_beaten_variants(run: Run) -> Run:
    """As if the variants whose players were beaten had only been tested."""
    if not (names := beaten(run).keys() - {BASELINE}):
        return run
    tables = {name: x if name == "player_tests" else x[~x.variant.isin(names)] for name, x in run.tables.items()}
    return Run(run.manifest, tables, run.folder)


def _rival(row: Any) -> str:
    return row.rival or "their challenger"


def _failures(run: Run) -> list[Finding]:
    if not (failed := beaten(run)):
        return []
    row, stake = failed.get(BASELINE) or next(iter(failed.values())), run.stake
    usual = "they get" if run.against_game else "fair is"
    told = f"{_rival(row)} {stake.gets(row)} against them, where {usual} {stake.fair(row)}"
    mend = f"Raise effort under [strategies.learned]{f', or play {row.rival} in their place' if row.rival else ''}."
    evidence = f"That is a gain of {stake.gain_figure(row, 'gain')}, in {count(row.games)}."
    if BASELINE not in failed:
        names = some([run.quoted(name) for name in failed], 3)
        told += f", under {run.quoted(row.variant)}" * (len(failed) > 1)
        text = f"No figures are given for {names}, which the learned bots have not mastered: {told}"
        return [Finding(text, weight=ASKED_FOR, notes=[mend], evidence=evidence, alarm=True)]
    rows = run.rows("player_tests", variant=BASELINE, lineup=row.lineup)
    points = [Point.of(_rival(own), own, "gain") for own in rows]
    chart = gain_chart(stake, "tests", points, samples(rows), f"against {row.lineup}")
    text = f"No findings, as the learned bots have not mastered this game: {told}"
    notes = [f"That is their fault, and says nothing about your rules. {mend}"]
    return [Finding(text, chart, IN_DOUBT, notes=notes, evidence=evidence, alarm=True)]


def _tests_table(run: Run) -> list[Table]:
    cells = [
        (
            run.name(x.variant),
            x.lineup,
            _rival(x),
            run.stake.gain_figure(x, "gain"),
            f"{x.games:,}",
            "failed" if x.beaten else "passed",
        )
        for x in run.rows("player_tests")
    ]
    columns = ["Rules", "Table", "Tested by", "Who gains", "Games", "Test"]
    note = "A table fails if anyone surely gains much on it. To pass is no proof that nobody could."
    return [Table("Tests of the learned players", columns, cells, note)] if cells else []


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
            f"The learned players taught themselves the game {listed(map(str, trainings))} times over, each time from "
            "nothing, and then each other set of rules. No two trainings end quite alike, so they share the deals, and "
            "their intervals include that luck. More games cannot narrow those past a point; more trainings can."
        )
    result.findings += _failures(run)
    result.tables += _tests_table(run)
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
