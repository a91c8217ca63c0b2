"""The outcome of a training run."""

from reports.parts import Chart, Finding, Point, Run, Section, Table, samples
from reports.words import count, fair_share, figure, short


def section(run: Run) -> Section | None:
    gains = run.rows("training", measure="gain")
    if not gains:
        return None
    result, titles = Section("training", "Training"), []
    for gain in gains:
        before, after = (run.rows("training", field=gain.field, measure=when)[0] for when in ("before", "after"))
        verb = "lifts" if gain.low > 0 else "lowers" if gain.high < 0 else "does not clearly change"
        standing = (
            "beats" if after.low > after.fair else "loses to" if after.high < after.fair else "does not clearly beat"
        )
        titles.append(
            f"Against {gain.field}, training {verb} the win rate of {gain.strategy}: {short(before, 'rate')} before, "
            f"{short(after, 'rate')} after"
        )
        text = f"{titles[-1]}. Fair is {fair_share(after.fair)}, so it {standing} a field of {gain.field}."
        evidence = (
            f"After {figure(after, 'rate')}; gain {figure(gain, 'points', signed=True)}; {count(gain.games)} on fresh"
            " deals."
        )
        result.findings.append(Finding(text, evidence, "trained", 300))
    rates = [row for row in run.rows("training") if row.measure != "gain"]
    points = [Point.of(f"against {row.field}", row, series=row.measure) for row in rates]
    title, reading = titles[0], "Right of the dashed line, the strategy wins more than its share."
    result.charts.append(
        Chart("trained", title, reading, samples(rates), "dots", points, "rate", "Games won", reference=gains[0].fair)
    )
    result.remarks.append("The trained strategy is trained.toml, in the run folder. Name it in a line-up to use it.")
    result.paragraphs += result.remarks
    rows = [(row.parameter, f"{row.before:g}", f"{row.after:g}") for row in run.rows("parameters")]
    result.tables.append(Table("Parameters", ["Parameter", "Before", "After"], rows, folded=False))
    return result
