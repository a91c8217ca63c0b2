"""How the game feels: choices, swings, events, and deals worth reading."""

from experiments.stored.manifest import Subject
from experiments.stored.tables import BASELINE
from reports.answers.mends import mend_for
from reports.causes import causes
from reports.parts import MOST_SERIES, Chart, Finding, Point, Run, Section, Table, sample, samples
from reports.words import capital, count, figure, listed, short

FEEL = ("choices", "forced_turns", "lead_changes", "comebacks", "margin")
SHARES = {"forced_turns": "turns with no choice", "comebacks": "winners who trailed at half time"}
FURTHEST_BEHIND = 30_000  # that a tally tells apart
ENOUGH_TO_MISS = 1000  # games, before something that never happened is worth a word


def _never(run: Run, games: int) -> list[str]:
    game = run.manifest.game
    never = [
        str(game.events[facts.event])
        for name, facts in run.manifest.metrics.items()
        if facts.role == Subject.EVENT and (row := run.metric(name)) and row.value == 0
    ]
    never += [f"games where {game.endings[row.ending]}" for row in run.headline("endings")[:-1] if row.share == 0]
    return (
        [f"Never came into play in {count(games)} of {run.lineups[0]} play: {listed(never)}."]
        if never and games >= ENOUGH_TO_MISS
        else []
    )


def _deals(run: Run) -> Table:
    rows = []
    for row in run.headline("deals"):
        if row.reason in ("shortest", "longest") and row.amount == run.headline("deals", reason="typical")[0].amount:
            continue
        what = count(row.amount, "turn")
        if row.reason == "biggest comeback":
            what = f"{row.amount:,}{' or more' * (row.amount >= FURTHEST_BEHIND)} behind at half time"
        rows.append((capital(row.reason), what, run.replay(row)))
    return Table("Deals worth reading", ["Game", "Why", "To read it"], rows)


def section(run: Run) -> Section | None:
    forced, choices, comebacks = (run.metric(name) for name in ("forced_turns", "choices", "comebacks"))
    if not forced:
        return None
    result, game = Section("feel", "Feel"), run.manifest.game
    title = f"{short(forced, 'rate')} of turns leave the player no choice"
    if forced.low > 0.5:
        text = f"{title}: a whole game has {short(choices, 'number')} real choices.{causes(run, 'forced_turns')}"
        evidence = f"Forced turns {figure(forced, 'rate')}; choices {figure(choices, 'number')}; {sample(forced)}."
        mend = mend_for(run, "forced_turns")
        result.findings.append(Finding(text, evidence, "shares", 52 + 10 * forced.low, about="choices", mend=mend))
    if comebacks and comebacks.high - comebacks.low < 0.2:
        swing = f"{short(comebacks, 'rate')} of winners were behind at half time"
        lead = (
            "Comebacks are rare"
            if comebacks.high < 0.15
            else "Comebacks are common"
            if comebacks.low > 0.3
            else "Comebacks happen"
        )
        title += f", and {swing}"
        result.findings.append(
            Finding(
                f"{lead}: {swing}.",
                f"{figure(comebacks, 'rate')}; {sample(comebacks)}.",
                "shares",
                46 if comebacks.high < 0.15 else 32,
                about="comebacks",
                mend=mend_for(run, "comebacks") if comebacks.high < 0.15 else "",
            )
        )
    rows = run.rows("metrics", variant=BASELINE)
    shares = [row for row in rows if row.metric in SHARES and row.lineup in run.lineups[:MOST_SERIES]]
    points = [Point.of(SHARES[row.metric], row, series=row.lineup) for row in shares]
    reading = "Many forced turns make a game play itself."
    reading += " Few comebacks mean that the second half is a formality." if comebacks else ""
    result.charts.append(
        Chart("shares", run.by_headline(title), reading, samples(shares), "dots", points, "rate", "Share")
    )
    result.paragraphs += _never(run, forced.games)
    cells = [
        (capital(row.label), row.lineup, figure(row, row.unit), f"{row.games:,}")
        for row in rows
        if row.metric in FEEL or run.subject(row.metric) == Subject.EVENT
    ]
    note = "Numbers are per game. A real choice is a decision with more than one legal move."
    if run.metric("margin"):
        note += f" The margin is the best winner's lead over the best loser, in {game.standing_unit}."
    if run.metric("margin") and run.holder == "side":
        note += " Leads, comebacks and margins are those of sides."
    result.tables += [
        Table("Choices, swings and events", ["Measure", "Players", "Value", "Games"], cells, note=note),
        _deals(run),
    ]
    return result
