"""How long a game takes, and how it ends."""

from typing import Any

from experiments.stored.manifest import Symptom
from experiments.stored.tables import BASELINE, MOST_UNFINISHED, UNFINISHED_METRIC
from reports.parts import Chart, Finding, Point, Section
from reports.results.scores import histogram
from reports.run import Run, sample
from reports.words import capital, count, figure, short


def _lengths(run: Run, main: Any, time: str) -> Finding:
    counts = {row.length: row.times for row in run.headline("length_counts", unit=main.unit)}
    chart = Chart(
        "lengths", histogram({"": counts}), "rate", "Share of games", sample(main), form="histogram",
        other_axis=main.unit, reference=main.mean, key="the average",
    )  # fmt: skip
    mean = f"{short(main, 'number', 'mean')} {main.unit} on average"
    evidence = f"The average is {figure(main, 'number', 'mean')} {main.unit}; {sample(main)}."
    if run.metric(UNFINISHED_METRIC).value >= MOST_UNFINISHED:
        return Finding(f"Games end or are stopped after {mean}", chart, evidence=evidence)
    spread = f", and nine in ten take {main.p5} to {main.p95}" if main.games >= 100 and main.p5 < main.p95 else ""
    notes = [f"That is {time} at {run.manifest.seconds_per_turn:g} seconds a turn."]
    weight = 43 if main.games >= 10 else 0
    return Finding(f"A game takes {mean}{spread}", chart, weight, notes=notes, evidence=evidence, about=main.unit)


def _endings(run: Run) -> Finding:
    rows, meanings = run.headline("endings"), {**run.manifest.game.endings, "unfinished": "stopped with no result"}
    points = [Point.of(meanings[row.ending] or row.ending, row, "share") for row in rows if row.share]
    chart = Chart("endings", points, "rate", "Share of games", sample(rows[0]), whole=True)
    usual, stopped = max(rows, key=lambda row: row.share), rows[-1]
    if stopped.share < MOST_UNFINISHED or any(row.symptom == Symptom.UNFINISHED for row in run.grave(BASELINE)):
        return Finding(f"In {short(usual, 'rate', 'share')} of games the ending is “{usual.ending}”", chart)
    counted = "Their scores count as they stood" if run.stake.best else "They count as won by nobody"
    text = f"{short(stopped, 'rate', 'share')} of the games stopped unfinished"
    notes = [f"{counted}, and lengths are cut short. Check that the rules let a game end."]
    return Finding(text, chart, 200, notes=notes, about=UNFINISHED_METRIC, is_problem=True, alarm=True)


def section(run: Run) -> Section | None:
    if not (lengths := run.headline("length")):
        return None
    main, time = lengths[-1], f"about {count(round(run.metric('minutes').value) or 1, 'minute')}"
    points = [Point.of("on average", main, "mean")]
    points += [Point.of("a long game (1 in 20)", row) for row in run.headline("metrics", metric=f"{main.unit}_p95")]
    health = Finding(
        "How long it takes", Chart("", points, "number", f"{capital(main.unit)} ({time} a game)", sample(main))
    )
    return Section("length", "Length", [_lengths(run, main, time), _endings(run)], health=health)
