"""What a run knows about the cause of a finding: a variant that mends it, an assumed rule, the players' skill."""

from typing import Any

from reports.parts import Run
from reports.words import amount, capital, figure, listed, movement

MARKEDLY = 1.5  # times as large


def _undoes(run: Run, row: Any) -> bool:
    return bool(row.verdict == "lower" and row.value < row.baseline / 2 and not run.stalls(row.variant))


def causes(run: Run, metric: str) -> str:
    """Sentences on what at least halves a metric that is too high."""
    mends = [row for row in run.rows("comparisons", lineup=run.lineups[0], metric=metric) if _undoes(run, row)]
    readings = [row for row in run.rows("assumptions", metric=metric) if _undoes(run, row)]
    guessed = {row.rule for row in readings if row.lineup == run.lineups[0]}
    assumed = {rule.rule for rule in run.manifest.game.rules if rule.source == "assumed"}
    changes = [set(run.manifest.variants[row.variant]) for row in mends]
    guessed |= {rule for rules in changes if len(rules) == 1 for rule in rules & assumed}
    text = ""
    if mends:
        best = min(mends, key=lambda row: row.value)
        text += (
            f" The variant {best.variant} cuts {best.label} to {amount(best.value, best.unit, best.high - best.low)}"
        )
        gaps = run.rows("comparisons", lineup=best.lineup, variant=best.variant, metric=run.main, verdict="higher")
        text += f", but {movement(gaps[0])}." if gaps and not run.against_game else "."
    if rules := sorted(guessed or {row.rule for row in readings}):
        whose = "This" if guessed else f"In {readings[0].lineup} play, this"
        text += f" {whose} rests on the assumed rule{'s' * (len(rules) > 1)} {listed(rules)}."
    return text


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
        return f" {capital(what)} {verb} with skill: in {other.lineup} play it is {there}."
    return ""
