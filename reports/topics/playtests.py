"""Whether real games agree with the simulated ones, whom the table plays like, and how fast."""

from typing import Any

from experiments.stored.tables import BASELINE
from reports.answers.guesses import guessed
from reports.answers.mends import again
from reports.parts import NO_STEP, Chart, Finding, NextStep, Point, Section, Table
from reports.run import Run, samples
from reports.words import amount, capital, count, figure, listed, span

WEIGHT, DETAIL, MOST_CHARTS = 280, 175, 3
POWER = 2.8  # standard errors at which a true difference shows four times in five
METHOD = (
    "Each range holds 95% of the logs of the same size that simulated players would write. The verdict uses wider "
    "ranges, which allow for the number of measures. So a table that does play like a line-up is called unlike it at "
    "most one time in twenty."
)


def _observed(row: Any) -> str:
    return amount(row.observed, row.unit, row.high - row.low)


def _what(run: Run, row: Any) -> str:
    return capital(row.label if row.variant == BASELINE else f"{row.label} under {run.quoted(row.variant)}")


def _likeness(closest: str, agreeing: list[str], others: list[str]) -> str:
    if len(agreeing) + len(others) == 1:
        return f"Only {closest} play was simulated: to see which level of skill fits best, add more line-ups."
    if len(agreeing) == 1:
        return f"The table plays like {closest}, and unlike {listed(others)}."
    text = f"The table is nearest to {closest} play, but so few games cannot tell that from {listed(agreeing[1:])}."
    return text + f" It is unlike {listed(others)}." if others else text


def _agreement(run: Run, by_lineup: dict[str, list[Any]]) -> Finding:
    ranked = sorted(by_lineup, key=lambda name: sum(row.surprise**2 for row in by_lineup[name]))
    agreeing = [name for name in ranked if all(row.verdict == "agrees" for row in by_lineup[name])]
    closest = (agreeing or ranked)[0]
    worst = max(by_lineup[closest], key=lambda row: (row.verdict != "agrees", abs(row.surprise)))
    if agreeing:
        notes = [_likeness(closest, agreeing, [name for name in ranked if name not in agreeing])]
        return Finding("Your games agree with the simulation", weight=WEIGHT, notes=notes)
    theirs = f"{amount(worst.expected, worst.unit)} in {closest} play{', which comes nearest' if ranked[1:] else ''}"
    note = f"{_what(run, worst)} is {_observed(worst)} at your table, and {theirs}. Check your rules and cards."
    step = NextStep(f"To see what the guessed rules would change: {again(run, 'run', '--study', 'assumptions')}")
    step = step if guessed(run) and not run.rows("assumptions") else NO_STEP
    return Finding("Your games do not agree with the simulation", weight=WEIGHT, notes=[note], step=step)


def _reach(run: Run, rows: list[Any]) -> Finding:
    """What so few games can tell, from the set of rules that has most of them."""
    variant = max(rows, key=lambda row: row.logged).variant
    own, parts = [row for row in rows if row.variant == variant], []
    length = next((row for row in own if row.unit == "number"), None)
    share = max((row for row in own if row.unit == "rate"), key=lambda row: row.high - row.low, default=None)
    if length:
        off = amount((length.adjusted_high - length.adjusted_low) / 2, "number")
        parts.append(f"a length that is off by more than about {off} {length.metric}")
    if share:
        off = f"{50 * (share.adjusted_high - share.adjusted_low):.0f}"
        parts.append(f"a share of wins or endings that is off by more than about {off} in 100")
    text = f"{capital(count(max(row.logged for row in own)))} can show {listed(parts)}, but nothing finer"
    seats = sorted(row.win_rate for row in run.headline("seats"))
    gap, notes = run.metric(run.main), []
    if gap and gap.low > 0 and not (run.against_game or run.stake.best) and seats[-1] > seats[0]:
        needed = POWER**2 * (seats[-1] + seats[0] - (seats[-1] - seats[0]) ** 2) / (seats[-1] - seats[0]) ** 2
        games = count(int(float(f"{needed + 1:.2g}")))
        notes.append(f"To see the {run.holder} gap of {run.stake.gain(gap)} at a real table takes about {games}.")
    return Finding(text, weight=DETAIL, notes=notes, evidence=f"From {samples(own)}.")


def _pace(run: Run, row: Any) -> Finding:
    seconds, assumed, notes = (
        amount(row.seconds_per_turn, "number", row.high - row.low),
        run.manifest.seconds_per_turn,
        [],
    )
    if not row.low <= assumed <= row.high:
        typed = f"seconds_per_turn = {seconds.replace(',', '')}"
        notes.append(f"The minutes here assume {assumed:g}: write {typed} in the config.")
    basis = "" if row.turns_counted else f", with the turns of {row.lineup} play, as the log has none"
    evidence = f"{figure(row, 'number', 'seconds_per_turn')}; {count(row.logged, 'timed game')}{basis}."
    return Finding(f"Your table takes {seconds} seconds a turn", weight=DETAIL + 1, notes=notes, evidence=evidence)


def _interest(row: Any) -> tuple[bool, bool, bool, float]:
    """Few games say more of a length than of a share."""
    return row.verdict != "agrees", row.logged > 1, row.unit == "number", abs(row.surprise)


def _picture(run: Run, number: int, rows: list[Any]) -> Finding:
    first, points = rows[0], [Point.of(row.lineup, row, "expected") for row in rows]
    axis, key = f"What {count(first.logged, 'simulated game')} would give", f"your table, {_observed(first)}"
    chart = Chart(f"playtest-{number}", points, first.unit, axis, samples(rows), reference=first.observed, key=key)
    return Finding(_what(run, first), chart)


def section(run: Run) -> Section | None:
    rows, result = run.rows("playtests"), Section("playtests", "Your own games")
    if rows:
        by_lineup = {name: own for name in run.lineups if (own := [row for row in rows if row.lineup == name])}
        leading = next(iter(by_lineup.values()))
        result.findings += [_agreement(run, by_lineup), _reach(run, leading)]
        for number, own in enumerate(sorted(leading, key=_interest, reverse=True)[:MOST_CHARTS], 1):
            result.opening.append(_picture(run, number, run.rows("playtests", variant=own.variant, metric=own.metric)))
        cells = [
            (_what(run, x), x.lineup, f"{x.logged:,}", _observed(x), span(x.low, x.high, x.unit), x.verdict)
            for x in rows
        ]
        columns = ["Measure", "Players", "Logged games", "Your table", "Simulated range", "Verdict"]
        result.tables.append(Table("Your games against simulated ones", columns, cells, METHOD))
        result.findings += result.opening
    result.findings += [_pace(run, row) for row in run.rows("pace", lineup=run.leading.label)]
    return result if result.findings else None
