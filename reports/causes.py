"""What a run knows about the cause of a finding: a variant that mends it, and the players' skill."""

from typing import Any

from reports.answers.mends import undoing
from reports.parts import Run
from reports.words import amount, capital, figure, movement

MARKEDLY = 1.5  # times as large


def causes(run: Run, metric: str) -> str:
    """A sentence on the variant that at least halves a metric that is too high."""
    if not (best := undoing(run, "comparisons", metric, lineup=run.leading.label)):
        return ""
    text = f" The variant {best.variant} cuts {best.label} to {amount(best.value, best.unit, best.high - best.low)}"
    gaps = run.rows("comparisons", lineup=best.lineup, variant=best.variant, metric=run.main, verdict="higher")
    return text + (f", but {movement(gaps[0])}." if gaps and not run.against_game else ".")


def with_skill(run: Run, what: str, rows: list[Any], unit: str, column: str = "value") -> str:
    """A sentence if a figure, which `rows` give for each line-up, is clearly another at a weaker table."""
    by_lineup = {row.lineup: row for row in rows}
    own = by_lineup.get(run.leading.label)
    for other in (by_lineup[label] for label in run.weaker if own and label in by_lineup):
        assert own
        mine, theirs = abs(getattr(own, column)), abs(getattr(other, column))
        if own.high < 0 < other.low or other.high < 0 < own.low:
            verb = "flips"
        elif (own.high < other.low or other.high < own.low) and max(mine, theirs) > MARKEDLY * min(mine, theirs):
            verb = "shrinks" if mine < theirs else "grows"
        else:
            continue
        there = figure(other, unit, column, signed=column != "value" or min(own.low, other.low) < 0)
        return f" {capital(what)} {verb} with skill: with weaker players ({other.lineup}) it is {there}."
    return ""
