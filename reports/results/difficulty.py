"""How a table fares against the game itself, at each level of skill and each number of players."""

from typing import Any

from experiments.stored.tables import BASELINE
from reports.parts import MOST_SERIES, Chart, Finding, Point, Run, Section, Table, sample, samples
from reports.words import capital, count, figure, listed, short

ONLY_RANDOM = (
    "Only random players played, and players who think may do far better. For both levels of skill, run it with "
    "--lineup learned --lineup random."
)


def _players(run: Run, row: Any) -> str:
    return count(len(run.manifest.game.sides[row.variant][0]), "player")


def _headline(run: Run, own: Any) -> str:
    alone = len(run.manifest.game.sides[BASELINE][0]) == 1
    who = f"Playing alone, {own.lineup}" if alone else f"With {_players(run, own)}, {own.lineup} play"
    if run.stake.best:
        return f"{who} {run.stake.gets(own, 'value')}, where the {run.stake.best} is best"
    return f"{who} beats the game {short(own, 'rate')} of the time"


def _finding(run: Run, rows: list[Any], own: Any) -> Finding:
    stake, text = run.stake, f"{_headline(run, own)}."
    levels = [row for row in rows if row.variant == BASELINE and row is not own][: MOST_SERIES - 1]
    counts = [row for row in rows if row.lineup == own.lineup and row is not own]
    if levels:
        results = listed(f"{stake.short(row, 'value')} in {row.lineup} play" for row in levels)
        text += f" That compares with {results}."
    if counts:
        results = listed(f"{stake.short(row, 'value')} with {_players(run, row)}" for row in counts)
        text += f" In {own.lineup} play it is {results}."
    others = [f"{row.lineup} {stake.figure(row, 'value')}" for row in levels]
    others += [f"{_players(run, row)} {stake.figure(row, 'value')}" for row in counts]
    evidence = "; ".join([stake.figure(own, "value"), *others, samples([own, *levels, *counts])])
    return Finding(text, f"{evidence}.", "results", 260, about=run.main)


def section(run: Run) -> Section | None:
    if not (run.against_game and run.headline("seats")):
        return None
    stake, result, variants = run.stake, Section("difficulty", "Difficulty"), [BASELINE, *run.other_counts]
    rows = [row for row in run.rows("metrics", metric=run.main) if row.variant in variants]
    rows.sort(key=lambda row: (run.lineups.index(row.lineup), len(run.manifest.game.sides[row.variant][0])))
    own = next(row for row in rows if row.variant == BASELINE)
    result.findings.append(_finding(run, rows, own))
    if run.only_random:
        result.cautions.append(ONLY_RANDOM)
        result.paragraphs.append(ONLY_RANDOM)
    if stake.best and (won := run.metric("win_rate")).value:
        result.paragraphs.append(f"It counts as a win in {figure(won, 'rate')} of games; {sample(won)}.")
    shown = [row for row in rows if row.lineup in run.lineups[:MOST_SERIES]]
    points = [Point.of(_players(run, row), row, series=row.lineup) for row in shown]
    reading = f"Each dot is the {stake.noun} of one line-up at one number of players."
    title = _headline(run, own)
    result.charts.append(Chart("results", title, reading, samples(shown), "dots", points, stake.unit, stake.axis))
    cells = [(row.lineup, _players(run, row), stake.figure(row, "value"), f"{row.games:,}") for row in rows]
    columns = ["Played by", "Size", stake.heading, "Games"]
    result.tables.append(Table(f"{capital(stake.noun)}s against the game", columns, cells))
    return result
