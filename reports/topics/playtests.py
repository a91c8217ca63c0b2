"""Whether real games agree with the simulated ones, whom the table plays like, and how fast."""

from typing import Any

from experiments.stored.tables import BASELINE
from reports.answers.guesses import guessed
from reports.answers.mends import again
from reports.parts import Chart, Finding, Point, Run, Section, Table, samples
from reports.words import amount, capital, count, figure, listed, span

WEIGHT, DETAIL, MOST_CHARTS = 245, 175, 3
POWER = 2.8  # standard errors at which a true difference shows four times in five
METHOD = (
    "Each range holds 95% of the logs of the same size that simulated players would write. The verdict uses wider "
    "ranges, which allow for the number of measures. So a table that does play like a line-up is called unlike it at "
    "most one time in twenty."
)


def _observed(row: Any) -> str:
    return amount(row.observed, row.unit, row.high - row.low)


def _what(row: Any) -> str:
    return row.label + f" with {row.variant}" * (row.variant != BASELINE)


def _evidence(row: Any) -> str:
    return (
        f"{capital(_what(row))}: {_observed(row)} in {count(row.logged, 'logged game')}, where so many games of "
        f"{row.lineup} play give {span(row.low, row.high, row.unit)}; from {count(row.games, 'simulated game')}."
    )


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
        lead, others = "Your games agree with the simulation.", [name for name in ranked if name not in agreeing]
        text = f"{lead} {_likeness(closest, agreeing, others)}"
        return Finding(text, f"The least usual figure. {_evidence(worst)}", "playtests", WEIGHT, lead=lead)
    lead, expected = "Your games do not agree with the simulation.", amount(worst.expected, worst.unit)
    text = (
        f"{lead} {capital(_what(worst))} is {_observed(worst)} at your table, and {expected} in {closest} play"
        f"{', which comes nearest' * (len(ranked) > 1)}. Check that the rules and the cards are the same as yours."
    )
    mend = f"To see what the guessed rules would change: {again(run, 'run', '--study', 'assumptions')}"
    mend = mend if guessed(run) and not run.rows("assumptions") else ""
    return Finding(text, _evidence(worst), "playtests", WEIGHT, lead=lead, mend=mend)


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
        parts.append(f"a share of wins or endings that is off by more than about {off} points")
    text = f"{capital(count(max(row.logged for row in own)))} can show {listed(parts)}, but nothing finer."
    seats = sorted(row.win_rate for row in run.headline("seats"))
    gap = run.metric(run.main)
    if gap and gap.low > 0 and not (run.against_game or run.stake.best) and seats[-1] > seats[0]:
        needed = POWER**2 * (seats[-1] + seats[0] - (seats[-1] - seats[0]) ** 2) / (seats[-1] - seats[0]) ** 2
        games = count(int(float(f"{needed + 1:.2g}")))
        text += f" To see the {run.holder} gap of {run.stake.gain(gap)} at a real table takes about {games}."
    return Finding(text, f"From {samples(own)}.", "playtests", DETAIL)


def _pace(run: Run, row: Any) -> Finding:
    seconds = amount(row.seconds_per_turn, "number", row.high - row.low)
    text = f"Your table takes {seconds} seconds a turn."
    if not row.low <= run.manifest.seconds_per_turn <= row.high:
        assumed = f"{run.manifest.seconds_per_turn:g}"
        text += (
            f" The minutes here assume {assumed}: write seconds_per_turn = {seconds.replace(',', '')} in the config."
        )
    basis = "" if row.turns_counted else f", with the turns of {row.lineup} play, as the log has none"
    evidence = f"{figure(row, 'number', 'seconds_per_turn')}; {count(row.logged, 'timed game')}{basis}."
    return Finding(text, evidence, "playtests", DETAIL + 1)


def _interest(row: Any) -> tuple[bool, bool, float]:
    """Few games say more of a length than of a share."""
    return row.verdict != "agrees", row.unit == "number", abs(row.surprise)


def _chart(number: int, rows: list[Any]) -> Chart:
    first, points = rows[0], [Point.of(row.lineup, row, "expected") for row in rows]
    title = f"At your table, {_what(first)} is {_observed(first)}, in {count(first.logged)}"
    reading = "The dashed line is your table. Each line is the range that so few simulated games would give."
    return Chart(
        f"playtest-{number}", title, reading, samples(rows), "dots", points, first.unit, capital(first.label),
        reference=first.observed,
    )  # fmt: skip


def section(run: Run) -> Section | None:
    rows, result = run.rows("playtests"), Section("playtests", "Your own games")
    if rows:
        by_lineup = {name: own for name in run.lineups if (own := [row for row in rows if row.lineup == name])}
        leading = next(iter(by_lineup.values()))
        result.findings += [_agreement(run, by_lineup), _reach(run, leading)]
        for number, own in enumerate(sorted(leading, key=_interest, reverse=True)[:MOST_CHARTS], 1):
            result.charts.append(_chart(number, run.rows("playtests", variant=own.variant, metric=own.metric)))
        cells = [
            (capital(_what(x)), x.lineup, f"{x.logged:,}", _observed(x), span(x.low, x.high, x.unit), x.verdict)
            for x in rows
        ]
        columns = ["Measure", "Players", "Logged games", "Your table", "Simulated range", "Verdict"]
        result.tables.append(Table("Your games against simulated ones", columns, cells, len(cells) > 18, METHOD))
    result.findings += [_pace(run, row) for row in run.rows("pace", lineup=run.leading.label)]
    result.paragraphs += [f"{finding.text} {finding.evidence}" for finding in result.findings]
    return result if result.findings else None
