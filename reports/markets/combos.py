"""The pairs of cards that are worth more together than apart."""

from typing import Any

from experiments.stored.tables import COMBO
from reports.answers.mends import reading
from reports.parts import CARDS, NO_STEP, Finding, Point, Section, Table, gain_chart
from reports.run import Run, trials
from reports.words import capital

MOST_DRAWN = 6
METHOD = (
    "Every pair of cards was screened, and the likeliest were tried on fresh deals: with both, with either and with "
    "neither. The intervals allow for how many were tried. A pair that is not listed did not stand out in the screen."
)


def tried(run: Run) -> list[Any]:
    """The surest first."""
    return sorted(run.rows("combos"), key=lambda row: (row.verdict != COMBO, -row.low))


def confirmed(run: Run) -> list[Any]:
    return [row for row in tried(run) if row.verdict == COMBO]


def pair(run: Run, row: Any) -> str:
    return f"{run.card(row.card)} with {run.card(row.other)}"


def finding(run: Run) -> Finding | None:
    if not (rows := tried(run)[:MOST_DRAWN]):
        return None
    points = [Point.of(pair(run, row), row, series="a combo" if row.verdict == COMBO else "no proof") for row in rows]
    chart = gain_chart(run.stake, "combos", points, trials(rows, "pair"), "together, over apart")
    if not (found := confirmed(run)):
        return Finding("No pair of cards is clearly a combo", chart)
    top = found[0]
    text = f"{capital(pair(run, top))} is a combo: together they gain {run.stake.gain(top)} more than apart"
    return Finding(
        text,
        chart,
        50 + (0 if run.stake.best else 100 * top.low),
        notes=["If that is not meant, weaken how the two work together."],
        about=CARDS,
        step=reading(run, top, "To see it win") if top.deal >= 0 else NO_STEP,
    )


def section(run: Run) -> Section | None:
    if not (found := finding(run)):
        return None
    cells = [
        (pair(run, x), x.how, run.stake.gain_figure(x), f"{x.trials:,}", x.verdict, run.replay(x) * (x.deal >= 0))
        for x in tried(run)
    ]
    table = Table(
        "The pairs that were tried", ["Pair", "Cards are", "Extra", "Trials", "Verdict", "A win with both"], cells
    )
    return Section("combos", "Pairs of cards", [found], paragraphs=[METHOD], tables=[table])
