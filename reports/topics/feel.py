"""How the game feels: choices, comebacks, events, and deals worth reading."""

from typing import Any

from experiments.stored.tables import BASELINE
from reports.answers.aspects import turned
from reports.parts import Chart, Finding, Point, Section, Table
from reports.run import Run, sample, samples
from reports.words import capital, count, figure, short

FURTHEST_BEHIND = 30_000  # that a tally tells apart
RARE, COMMON = 0.15, 0.3
CHOICE, COMEBACK = "turns with a real choice", "wins from behind"


def _chart(name: str, rows: list[Any]) -> Chart:
    points = [
        Point.of(COMEBACK, row, series=row.lineup) if row.metric == "comebacks" else
        Point.of(CHOICE, turned(row), series=row.lineup)
        for row in rows
    ]  # fmt: skip
    return Chart(name, points, "rate", "How often", samples(rows), whole=True)


def _choices(run: Run, forced: Any) -> Finding:
    choices, is_problem = run.metric("choices"), forced.low > 0.5
    text = f"{short(turned(forced), 'rate')} of turns offer a real choice"
    return Finding(
        f"The game mostly plays itself: only {text}" if is_problem else text,
        _chart("shares", run.levels("metrics", metric="forced_turns")),
        52 + 10 * forced.low if is_problem else 0,
        notes=[f"A whole game has {short(choices, 'number')} real choices."],
        evidence=f"Real choices in a game: {figure(choices, 'number')}; {sample(forced)}.",
        about="forced_turns",
        is_problem=is_problem,
    )


def _comebacks(run: Run, row: Any) -> Finding:
    is_rare = row.high < RARE and run.has_leader(share=0.5)
    how = "are rare" if is_rare else "are common" if row.low > COMMON else "happen"
    text = f"Comebacks {how}: {short(row, 'rate')} of winners were behind at half time"
    chart = _chart("comebacks", run.levels("metrics", metric="comebacks"))
    return Finding(text, chart, 46 if is_rare else 0, about="comebacks", is_problem=is_rare)


def notable_deals(run: Run, variant: str = BASELINE) -> list[tuple[str, str, Any]]:
    """What each is, why, and its row."""
    found, rows = [], run.rows("deals", variant=variant, lineup=run.leading.label)
    for row in rows:
        if row.reason in ("shortest", "longest") and any(
            x.reason == "typical" and x.amount == row.amount for x in rows
        ):
            continue
        what = count(row.amount, "turn")
        if row.reason == "biggest comeback":
            what = f"{row.amount:,}{' or more' * (row.amount >= FURTHEST_BEHIND)} behind at half time"
        found.append((capital(row.reason), what, row))
    return found


def _deals(run: Run) -> Table:
    rows = [(what, why, run.replay(row)) for what, why, row in notable_deals(run)]
    return Table("Deals worth reading", ["Game", "Why", "To read it"], rows)


def section(run: Run) -> Section | None:
    if not (forced := run.metric("forced_turns")):
        return None
    findings, shown = [_choices(run, forced)], [forced]
    if (row := run.metric("comebacks")) and run.has_leader() and row.high - row.low < 0.2:
        findings.append(_comebacks(run, row))
        shown.append(row)
    health = Finding("How much choice", _chart("shares", shown))
    return Section("feel", "How it feels, and deals to replay", findings, health=health, tables=[_deals(run)])
