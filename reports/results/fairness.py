"""Does it matter where you sit, or on which side, and who does best in a mixed line-up?"""

from typing import Any, NamedTuple

from experiments.stored.tables import BASELINE
from reports.answers.mends import mend_for
from reports.causes import causes, with_skill
from reports.parts import MOST_SERIES, Chart, Finding, Point, Run, Section, Table, sample, samples
from reports.words import capital, count, listed, seats_of

MATTERS = 0.01
SHARED = "A win can be shared. Each winner has a whole win, so the seats' win rates add up to more than 100%."


class _Place(NamedTuple):
    """A seat or a side. `told` is its name in a sentence."""

    name: str
    told: str
    value: float
    low: float
    high: float
    fair: float
    lineup: str
    games: int


def _places(run: Run, lineup: str) -> list[_Place]:
    def place(name: str, told: str, row: Any, column: str, fair: float) -> _Place:
        return _Place(name, told, getattr(row, column), row.low, row.high, fair, lineup, row.games)

    if sides := run.rows("sides", variant=BASELINE, lineup=lineup):
        told = {row.side: f"side {row.side} ({seats_of(row.seats.split('+'))})" for row in sides}
        return [place(f"side {row.side}", told[row.side], row, run.stake.column, row.fair) for row in sides]
    rows = run.rows("scores" if run.stake.best else "seats", variant=BASELINE, lineup=lineup)
    outer, found = {1: "the first seat", len(rows): "the last seat"}, []
    for row in rows:
        result = ("mean", sum(own.mean for own in rows) / len(rows)) if run.stake.best else ("win_rate", row.fair)
        found.append(place(f"seat {row.seat}", outer.get(row.seat, f"seat {row.seat}"), row, *result))
    return found


def _with_skill(run: Run, best: _Place, worst: _Place) -> str:
    for label in run.weaker if run.stake.surely_better(best, worst) else ():
        places = {place.name: place for place in _places(run, label)}
        if places and run.stake.surely_better(places[worst.name], places[best.name]):
            return f" That flips with skill: in {label} play, {worst.name} beats {best.name}."
    return with_skill(run, "the gap", run.rows("metrics", variant=BASELINE, metric=run.main), run.stake.gain_unit)


def _finding(run: Run, places: list[_Place]) -> tuple[str, Finding | None]:
    gap, lineup, stake, holder = run.metric(run.main), run.leading, run.stake, run.holder
    if run.no_results:
        return "Nobody won a game", None
    best, worst = (pick(places, key=lambda place: stake.merit(place, "value")) for pick in (max, min))
    evidence = f"{capital(holder)} gap {stake.gain_figure(gap, signed=False)}; {sample(gap)}."
    if gap.low > 0 and (stake.best or gap.high > MATTERS):
        first, last = capital(f"{best.told} {stake.gets(best, 'value')}"), f"{worst.told} {stake.gets(worst, 'value')}"
        title = f"{first} of games and {last}; fair is {stake.fair(best)}"
        if stake.best:
            title = f"{first} and {last}; the {stake.best} is best"
        pinned = f" Different strategies hold these {holder}s." if lineup.mixed and not lineup.rotate else ""
        text = f"{title}.{pinned}{_with_skill(run, best, worst)}{causes(run, run.main)}"
        weight, mend = 60 + (0 if stake.best else 100 * gap.low), "" if pinned else mend_for(run, run.main)
        return title, Finding(text, evidence, "seats", weight, about=run.main, mend=mend)
    if run.stalls(BASELINE):
        return f"Too many games have no winner to tell whether the {holder}s are fair", None
    if not stake.best and gap.high <= MATTERS:
        title = f"The {holder}s are fair: no two win rates are as much as 1 point apart"
    else:
        title = f"No {holder} is clearly ahead, but the gap could be up to {stake.most(gap)}"
    return title, Finding(f"{title}.{_with_skill(run, best, worst)}", evidence, "seats", 55)


def _mixed(run: Run, section: Section) -> None:
    stake = run.stake
    for number, lineup in enumerate(run.manifest.lineups):
        rows = run.strategies(variant=BASELINE, lineup=lineup.label)
        if len(rows) > 1 and any(map(stake.merit, rows)):
            results = listed(f"{row.strategy} {stake.gets(row)}" for row in rows)
            title, name = f"Per {run.holder}, {results}; fair is {stake.fair(rows[0])}", f"lineup-{number + 1}"
            points = [Point.of(row.strategy, row, stake.column) for row in rows]
            reading = f"Each dot is a strategy's {stake.noun} from one {run.holder}. The dashed line is a fair share."
            section.charts.append(
                Chart(
                    name,
                    title,
                    reading,
                    sample(rows[0]),
                    "dots",
                    points,
                    stake.unit,
                    stake.axis,
                    reference=rows[0].fair,
                )
            )
            evidence = "; ".join(f"{row.strategy} {stake.figure(row)}" for row in rows)
            section.findings.append(
                Finding(f"{title}.", f"{evidence}; {count(rows[0].games)}.", name, 95 if number == 0 else 30)
            )


def section(run: Run) -> Section | None:
    places, stake, holder = _places(run, run.lineups[0]), run.stake, run.holder
    if not places or run.against_game:
        return None
    result, (title, finding) = Section("fairness", "Fairness"), _finding(run, places)
    result.findings += [finding] if finding else []
    if holder == "seat" and not stake.best and sum(place.value for place in places) > 1.001:
        result.paragraphs.append(SHARED)
    every = [place for lineup in run.manifest.lineups for place in _places(run, lineup.label)]
    shown = [place for place in every if place.lineup in run.lineups[:MOST_SERIES]]
    points = [Point.of(place.name, place, series=place.lineup) for place in shown]
    reading = f"Each dot is a {holder}'s {stake.noun}. In a fair game they all sit on the dashed line."
    if stake.best:
        reading = f"Each dot is a {holder}'s average score. The dashed line is their mean in {run.lineups[0]} play."
    title = run.by_headline(title)
    result.charts.append(
        Chart("seats", title, reading, samples(shown), "dots", points, stake.unit, stake.axis, reference=places[0].fair)
    )
    _mixed(run, result)
    cells = [(place.lineup, place.name, stake.figure(place, "value"), f"{place.games:,}") for place in every]
    cells += [
        (row.lineup, f"{holder} gap", stake.gain_figure(row, signed=False), f"{row.games:,}")
        for row in run.rows("metrics", variant=BASELINE, metric=run.main)
    ]
    note = f"The {holder} gap is the difference between the best {holder}'s {stake.noun} and the worst's."
    columns = ["Players", capital(holder), stake.heading, "Games"]
    result.tables.append(Table(f"{capital(stake.noun)}s by {holder}", columns, cells, note=note))
    return result
