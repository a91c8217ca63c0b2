"""How a table fares against the game itself, at each level of skill and each number of players."""

from dataclasses import replace
from typing import Any

from experiments.stored.tables import BASELINE
from reports.parts import Finding, Point, Section, result_chart
from reports.run import MOST_LINEUPS, Run, samples
from reports.words import count, short


def _size(run: Run, row: Any) -> int:
    return len(run.manifest.game.sides[row.variant][0])


def _by_size(run: Run, rows: list[Any]) -> list[str]:
    """A sentence, if the number of players clearly matters."""
    stake = run.stake
    easy, hard = (pick(rows, key=lambda row: stake.merit(row, "value")) for pick in (max, min))
    if not stake.surely_better(easy, hard):
        return ["The number of players makes no clear difference."] if rows[1:] else []
    easiest, hardest = (f"{count(_size(run, row), 'player')} ({stake.short(row, 'value')})" for row in (easy, hard))
    return [f"It is easiest with {easiest}, and hardest with {hardest}."]


def section(run: Run) -> Section | None:
    if not (run.against_game and run.headline("seats")):
        return None
    stake, variants, own = run.stake, [BASELINE, *run.other_counts], run.metric(run.main)
    rows = [row for row in run.rows("metrics", metric=run.main) if row.variant in variants]
    rows = [row for row in rows if row.lineup in run.lineups[:MOST_LINEUPS]]
    rows.sort(key=lambda row: (run.lineups.index(row.lineup), _size(run, row)))
    who = "Played alone" if _size(run, own) == 1 else f"With {_size(run, own)} players"
    text = f"{who}, the game is won {short(own, 'rate')} of the time"
    if stake.best:
        text = f"{who}, the table {stake.gets(own, 'value')}, where the {stake.best} is best"
    points = [Point.of(count(_size(run, row), "player"), row, series=f"{row.lineup} bots") for row in rows]
    chart = replace(result_chart(stake, "results", points, samples(rows)), whole=not stake.best)
    notes = _by_size(run, [row for row in rows if row.lineup == own.lineup])
    if len(run.manifest.variants) == len(variants):
        notes = [" ".join([*notes, "If that suits you, change nothing: no other rules were tried."])]
    finding = Finding(text, chart, 260, notes=notes, about=run.main, is_problem=True)
    return Section("difficulty", "Difficulty", [finding], health=Finding("How hard it is", chart))
