"""Does it matter where you sit, or on which side, and who does best in a mixed line-up?"""

from dataclasses import replace
from typing import Any, NamedTuple

from experiments.stored.manifest import Subject
from experiments.stored.tables import BASELINE, UNFINISHED_METRIC
from reports.parts import Chart, Finding, Point, Section, result_chart
from reports.results.skill import with_skill
from reports.run import MOST_LINEUPS, Run, sample, samples
from reports.words import capital, listed, seats_of, short

MATTERS, ANYTHING = 0.01, 0.25  # gaps
SHARED = "A win can be shared. Each winner has a whole win, so the seats' win rates add up to more than 100%."


class _Contender(NamedTuple):
    """A seat, a side or a strategy. `told` is its name in a sentence."""

    name: str
    told: str
    value: float
    low: float
    high: float
    fair: float
    lineup: str
    games: int


def _contender(name: str, told: str, row: Any, column: str, fair: float) -> _Contender:
    return _Contender(name, told, getattr(row, column), row.low, row.high, fair, row.lineup, row.games)


def _contenders(run: Run, lineup: str) -> list[_Contender]:
    if sides := run.rows("sides", variant=BASELINE, lineup=lineup):
        told = {row.side: f"side {row.side} ({seats_of(row.seats.split('+'))})" for row in sides}
        return [_contender(f"side {row.side}", told[row.side], row, run.stake.column, row.fair) for row in sides]
    rows = run.rows("scores" if run.stake.best else "seats", variant=BASELINE, lineup=lineup)
    outer, found = {1: "the first seat", len(rows): "the last seat"}, []
    for row in rows:
        result = ("mean", sum(own.mean for own in rows) / len(rows)) if run.stake.best else ("win_rate", row.fair)
        found.append(_contender(f"seat {row.seat}", outer.get(row.seat, f"seat {row.seat}"), row, *result))
    return found


def _undecided(run: Run, lineup: str) -> dict[str, Any]:
    """The shares of games without a result, where those are large enough to tell."""
    metrics = {} if run.stake.best else {"drawn": run.first_metric(Subject.DRAWS), "unfinished": UNFINISHED_METRIC}
    found = {name: run.rows("metrics", variant=BASELINE, lineup=lineup, metric=x) for name, x in metrics.items()}
    return {name: rows[0] for name, rows in found.items() if rows and rows[0].value >= MATTERS}


def _chart(run: Run, name: str, contenders: list[_Contender]) -> Chart:
    points = [Point.of(contender.name, contender, series=contender.lineup) for contender in contenders]
    for lineup in dict.fromkeys(contender.lineup for contender in contenders):
        points += [Point.of(label, row, series=lineup) for label, row in _undecided(run, lineup).items()]
    return result_chart(run.stake, name, points, samples(contenders), contenders[0].fair)


def _results(run: Run, contenders: list[_Contender]) -> str:
    """Such as "the first seat wins 40% of games and the last seat wins 33%; 27% are drawn"."""
    stake = run.stake
    first, *rest = [f"{contender.told} {stake.gets(contender, 'value')}" for contender in contenders]
    if stake.best:
        return f"{listed([first, *rest])}; the {stake.best} is best"
    undecided = [f"{short(row, 'rate')} are {name}" for name, row in _undecided(run, contenders[0].lineup).items()]
    return f"{listed([f'{first} of games', *rest])}; {listed(undecided or [f'fair is {stake.fair(contenders[0])}'])}"


def _with_skill(run: Run, best: _Contender, worst: _Contender) -> list[str]:
    for label in run.weaker if run.stake.surely_better(best, worst) else ():
        contenders = {contender.name: contender for contender in _contenders(run, label)}
        if contenders and run.stake.surely_better(contenders[worst.name], contenders[best.name]):
            return [f"That flips with skill: in {label} play, {worst.name} beats {best.name}."]
    return with_skill(run, "the gap", run.rows("metrics", variant=BASELINE, metric=run.main), run.stake.gain_unit)


def _seats(run: Run, contenders: list[_Contender]) -> Finding:
    gap, lineup, stake, holder = run.metric(run.main), run.leading, run.stake, run.holder
    chart = _chart(run, "seats", [own for label in run.lineups[:MOST_LINEUPS] for own in _contenders(run, label)])
    if run.no_results:
        return Finding("Nobody won a game", chart, 50)
    best, worst = (pick(contenders, key=lambda contender: stake.merit(contender, "value")) for pick in (max, min))
    evidence = f"The {holder} gap is {stake.gain_figure(gap, signed=False)}; {sample(gap)}."
    finding = Finding("", chart, 55, notes=_with_skill(run, best, worst), evidence=evidence)
    if gap.low > 0 and (stake.best or gap.high > MATTERS):
        text, weight = capital(_results(run, [best, worst])), 56 + (5 if stake.best else 100 * gap.low)
        if lineup.mixed and not lineup.rotate:
            return replace(finding, text=text, notes=[f"Different strategies hold these {holder}s."])
        return replace(finding, text=text, weight=weight, about=run.main, is_problem=True)
    if run.stalls:
        return Finding(f"Too many games have no winner to tell whether the {holder}s are fair", chart)
    text = f"No {holder} is clearly ahead, but the gap could be up to {stake.most(gap)}"
    if not stake.best and gap.high <= MATTERS:
        text = f"The {holder}s are fair: none is as much as 1 win in 100 ahead"
    elif not stake.best and gap.high > ANYTHING:
        text = f"Too little was played to tell whether the {holder}s are fair"
    drawn = _undecided(run, lineup.label).get("drawn")
    return replace(finding, text=f"{text}; {short(drawn, 'rate')} of games are drawn" if drawn else text)


def _mixed(run: Run, number: int, label: str) -> Finding | None:
    rows, stake = run.strategies(variant=BASELINE, lineup=label), run.stake
    if len(rows) < 2 or not any(map(stake.merit, rows)):
        return None
    contenders = [_contender(row.strategy, row.strategy, row, stake.column, row.fair) for row in rows]
    chart = _chart(run, f"lineup-{number}", contenders)
    return Finding(f"Per {run.holder}, {_results(run, contenders)}", chart, 160 if number == 1 else 30)


def section(run: Run) -> Section | None:
    contenders = _contenders(run, run.leading.label)
    if not contenders or run.against_game:
        return None
    mixed = [_mixed(run, number, lineup.label) for number, lineup in enumerate(run.manifest.lineups, 1)]
    health = Finding("Who wins", mixed[0].chart if mixed[0] else _chart(run, "seats", contenders))
    result = Section("fairness", "Fairness", [_seats(run, contenders), *filter(None, mixed)], health=health)
    if run.holder == "seat" and not run.stake.best and sum(contender.value for contender in contenders) > 1.001:
        result.paragraphs.append(SHARED)
    return result
