"""The outcome of a training run."""

from typing import Any

from reports.parts import Chart, Finding, Point, Run, Section, Table, samples
from reports.words import capital, count


def _setting(run: Run, row: Any) -> str:
    if not row.field:
        return "against the game"
    return f"with {row.field} as partners" if run.against_game else f"against {row.field}"


def _standing(run: Run, after: Any) -> str:
    above, below = after.low > after.fair, after.high < after.fair
    better, worse = (below, above) if run.stake.best == "lowest" else (above, below)
    verb = "beats" if better else "loses to" if worse else "does not clearly beat"
    return f" Fair is {run.stake.fair(after)}, so it {verb} a field of {after.field}."


def section(run: Run) -> Section | None:
    gains = run.rows("training", measure="gain")
    if not gains:
        return None
    result, titles, stake = Section("training", "Training"), [], run.stake
    for gain in gains:
        before, after = (run.rows("training", field=gain.field, measure=when)[0] for when in ("before", "after"))
        verb = "improves" if gain.low > 0 else "worsens" if gain.high < 0 else "does not clearly change"
        titles.append(
            f"{capital(_setting(run, gain))}, training {verb} the {stake.noun} of {gain.strategy}: "
            f"{stake.short(before, 'value')} before, {stake.short(after, 'value')} after"
        )
        text = f"{titles[-1]}.{'' if run.against_game else _standing(run, after)}"
        evidence = (
            f"After {stake.figure(after, 'value')}; gain {stake.gain_figure(gain)}; {count(gain.games)} on fresh deals."
        )
        result.findings.append(Finding(text, evidence, "trained", 300))
    rates = [row for row in run.rows("training") if row.measure != "gain"]
    points = [Point.of(_setting(run, row), row, series=row.measure) for row in rates]
    reading, fair = f"The {stake.noun} before and after training.", None if run.against_game else gains[0].fair
    reading += "" if run.against_game else " The dashed line is a fair share."
    result.charts.append(
        Chart("trained", titles[0], reading, samples(rates), "dots", points, stake.unit, stake.axis, reference=fair)
    )
    result.remarks.append("The trained strategy is trained.toml, in the run folder. Name it in a line-up to use it.")
    result.paragraphs += result.remarks
    rows = [(row.parameter, f"{row.before:g}", f"{row.after:g}") for row in run.rows("parameters")]
    result.tables.append(Table("Parameters", ["Parameter", "Before", "After"], rows, folded=False))
    return result
