"""Does it matter where you sit, and who wins in a mixed line-up?"""

from typing import Any

from experiments.stored.tables import BASELINE
from reports.causes import causes, with_skill
from reports.parts import MOST_SERIES, Chart, Finding, Point, Run, Section, Table, sample, samples
from reports.words import capital, count, ends, fair_share, figure, listed, short

MATTERS = 0.01


def _seat(row: Any, seats: int) -> str:
    return "the first seat" if row.seat == 1 else "the last seat" if row.seat == seats else f"seat {row.seat}"


def _with_skill(run: Run, best: Any, worst: Any) -> str:
    for label in run.weaker if best.low > worst.high else ():
        rates = {row.seat: row for row in run.rows("seats", variant=BASELINE, lineup=label)}
        if rates and rates[best.seat].high < rates[worst.seat].low:
            return f" That flips with skill: in {label} play, seat {worst.seat} beats seat {best.seat}."
    return with_skill(run, "the gap", run.rows("metrics", variant=BASELINE, metric="seat_gap"), "points")


def _seat_finding(run: Run, seats: list[Any]) -> tuple[str, Finding | None]:
    gap, lineup = run.metric("seat_gap"), run.leading
    if run.nobody_won:
        return "Nobody won a game", None
    best, worst = (pick(seats, key=lambda row: row.win_rate) for pick in (max, min))
    evidence = f"Seat gap {figure(gap, 'points')}; {sample(gap)}."
    if gap.low > 0 and gap.high > MATTERS:
        title = (
            f"{capital(_seat(best, len(seats)))} wins {short(best, 'rate', 'win_rate')} of games and "
            f"{_seat(worst, len(seats))} wins {short(worst, 'rate', 'win_rate')}; fair is {fair_share(best.fair)}"
        )
        pinned = " Different strategies hold these seats." if lineup.mixed and not lineup.rotate else ""
        return title, Finding(
            f"{title}.{pinned}{_with_skill(run, best, worst)}{causes(run, 'seat_gap')}",
            evidence,
            "seats",
            60 + 100 * gap.low,
        )
    if run.stalls(BASELINE):
        return "Too many games are unfinished to tell whether the seats are fair", None
    if gap.high <= MATTERS:
        title = "The seats are fair: no two win rates are as much as 1 point apart"
    else:
        most = ends(gap.low, gap.high, "points")[1]
        title = f"No seat is clearly ahead, but the gap could be up to {most} points"
    return title, Finding(f"{title}.{_with_skill(run, best, worst)}", evidence, "seats", 55)


def _mixed(run: Run, section: Section) -> None:
    for number, lineup in enumerate(run.manifest.lineups):
        rows = run.rows("strategies", variant=BASELINE, lineup=lineup.label)
        if lineup.mixed and any(row.win_rate for row in rows):
            wins = listed(f"{row.strategy} wins {short(row, 'rate', 'win_rate')}" for row in rows)
            title, name = f"Per seat, {wins}; fair is {fair_share(rows[0].fair)}", f"lineup-{number + 1}"
            points = [Point.of(row.strategy, row, "win_rate") for row in rows]
            reading = "Each dot is a strategy's chance of winning from one seat. The dashed line is a fair share."
            section.charts.append(
                Chart(
                    name, title, reading, sample(rows[0]), "dots", points, "rate", "Games won", reference=rows[0].fair
                )
            )
            evidence = "; ".join(f"{row.strategy} {figure(row, 'rate', 'win_rate')}" for row in rows)
            section.findings.append(
                Finding(f"{title}.", f"{evidence}; {count(rows[0].games)}.", name, 95 if number == 0 else 30)
            )


def section(run: Run) -> Section | None:
    seats = run.headline("seats")
    if not seats:
        return None
    result, (title, finding) = Section("fairness", "Fairness"), _seat_finding(run, seats)
    result.findings += [finding] if finding else []
    rows = [row for row in run.rows("seats", variant=BASELINE) if row.lineup in run.lineups[:MOST_SERIES]]
    points = [Point.of(f"seat {row.seat}", row, "win_rate", row.lineup) for row in rows]
    reading = "Each dot is a seat's chance of winning. In a fair game they all sit on the dashed line."
    result.charts.append(
        Chart(
            "seats",
            run.by_headline(title),
            reading,
            samples(rows),
            "dots",
            points,
            "rate",
            "Games won",
            reference=seats[0].fair,
        )
    )
    _mixed(run, result)
    rates = [
        (row.lineup, f"seat {row.seat}", figure(row, "rate", "win_rate"), f"{row.games:,}")
        for row in run.rows("seats", variant=BASELINE)
    ]
    rates += [
        (r.lineup, "seat gap", figure(r, "points"), f"{r.games:,}")
        for r in run.rows("metrics", variant=BASELINE, metric="seat_gap")
    ]
    note = "The seat gap is the best seat's win rate less the worst's."
    result.tables.append(Table("Win rates by seat", ["Players", "Seat", "Wins", "Games"], rates, note=note))
    return result
