"""The outcome of a training run."""

from typing import Any

from reports.parts import Finding, Point, Section, Table, result_chart
from reports.run import Run, samples
from reports.words import capital, count


def _finding(run: Run, gain: Any, name: str) -> Finding:
    stake, where = run.stake, f"with {gain.field} as partners" if run.against_game else f"against {gain.field}"
    _, after = rows = [run.rows("training", field=gain.field, measure=when)[0] for when in ("before", "after")]
    verb = "improves" if gain.low > 0 else "worsens" if gain.high < 0 else "does not clearly change"
    by = f" by {stake.gain(gain._replace(value=abs(gain.value)))}" if gain.low > 0 or gain.high < 0 else ""
    text = f"{capital(where) if gain.field else 'Against the game'}, training {verb} {gain.strategy}{by}"
    above, below = after.low > after.fair, after.high < after.fair
    better, worse = (below, above) if stake.best == "lowest" else (above, below)
    standing = f"It now {'beats' if better else 'loses to' if worse else 'does not clearly beat'} {after.field}. "
    notes = [f"{'' if run.against_game else standing}To use it, name trained.toml in a line-up."]
    points, fair = [Point.of(row.measure, row) for row in rows], None if run.against_game else gain.fair
    evidence = f"The gain is {stake.gain_figure(gain)}; {count(gain.games)} on fresh deals."
    return Finding(text, result_chart(stake, name, points, samples(rows), fair), 300, notes=notes, evidence=evidence)


def section(run: Run) -> Section | None:
    if not (gains := run.rows("training", measure="gain")):
        return None
    findings = [_finding(run, gain, f"trained-{n}" if n else "trained") for n, gain in enumerate(gains)]
    opening = [Finding(capital(gain.field or "the game"), x.chart) for gain, x in zip(gains, findings, strict=True)]
    rows = [(row.parameter, f"{row.before:g}", f"{row.after:g}") for row in run.rows("parameters")]
    table = Table("Parameters", ["Parameter", "Before", "After"], rows)
    return Section("training", "Training", findings, opening, tables=[table])
