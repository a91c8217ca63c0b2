"""Which cards of the market are too cheap or too dear, and the prices that were tried in their place."""

import math
from dataclasses import replace
from typing import Any

from experiments.stored.tables import BASELINE, FAIR, OVERPRICED, UNDERPRICED
from reports.answers.mends import trying
from reports.markets import combos
from reports.parts import BEFORE, CARDS, NO_STEP, Chart, Finding, Point, Section, Table, both_ends, gain_chart
from reports.run import Run, trials
from reports.words import capital, figure, listed, some, tick

MOST_TOLD, MOST_NAMED = 2, 4  # of each sort, in a sentence and in the chart of prices
HARDLY_TAKEN, SELDOM_TAKEN = 0.05, 0.1
MOST_DRAWN, IN_BRIEF = 8, 4
METHOD = (
    "Wherever a card was on offer, some games were played on twice with the same luck: once with the card taken, and "
    "once with the player's best other choice. The difference is its value, which is small if the card can as well be "
    "had later. Dear cards are meant to be better, so a card is judged against what is usual at its price. These are "
    "the values for {} bots, and people may differ."
)


def told(run: Run, verdict: str) -> str:
    """A verdict in words."""
    words = ("too cheap", "too dear") if run.manifest.game.price else ("a strong pick", "a weak pick")
    return dict(zip((UNDERPRICED, OVERPRICED), words, strict=True)).get(verdict, verdict)


def verdict_of(run: Run, row: Any) -> str:
    """In words, with the way that an unclear one leans."""
    if row.verdict != "unclear" or math.isnan(row.edge):
        return told(run, row.verdict)
    if abs(row.edge) <= row.tolerance:
        return "about fair"
    return f"perhaps {told(run, UNDERPRICED if row.edge > 0 else OVERPRICED)}"


def as_figure(row: Any, name: str) -> Any:
    """A row with another of its figures as the main one."""
    return row._replace(**{end: getattr(row, f"{name}_{end}") for end in ("low", "high")}, value=getattr(row, name))


def measured(run: Run, variant: str = BASELINE) -> list[Any]:
    """From the most underpriced."""
    rows = [] if run.no_results else run.rows("market", variant=variant)
    return sorted(rows, key=lambda row: -(row.value if math.isnan(row.edge) else row.edge))


def _flagged(run: Run) -> dict[str, list[Any]]:
    """The furthest off first, but half of a combo last. That is never weak: players may have yet to find the pair."""
    rows, paired = measured(run), {card for row in combos.confirmed(run) for card in (row.card, row.other)}
    weak = [row for row in reversed(rows) if row.verdict == OVERPRICED and row.card not in paired]
    strong = sorted((row for row in rows if row.verdict == UNDERPRICED), key=lambda row: row.card in paired)
    return {UNDERPRICED: strong, OVERPRICED: weak}


def _bars(run: Run, most: int) -> Chart:
    rows, of = measured(run), "from taking it"
    if run.manifest.game.price and not math.isnan(rows[0].edge):
        rows, of = [as_figure(row, "edge") for row in rows], "over the usual at its price"
    points = [Point.of(run.card(row.card), row) for row in both_ends(rows, most)]
    return gain_chart(run.stake, "market", points, trials(rows, "card"), of)


def _chart(run: Run) -> Chart:
    rows, of = measured(run), "from taking it"
    line = {row.price: row.usual for row in rows if not math.isnan(row.usual)}
    if not (run.manifest.game.price and len(line) > 1):
        return _bars(run, MOST_DRAWN)
    named = {row.card: told(run, row.verdict) for own in _flagged(run).values() for row in own[:MOST_NAMED]}
    points = [replace(Point.of(run.card(x.card), x, series=named.get(x.card, "")), across=x.price) for x in rows]
    chart = gain_chart(run.stake, "market", sorted(points, key=lambda x: bool(x.series)), trials(rows, "card"), of)
    ends = [(price, line[price]) for price in (min(line), max(line))]
    return replace(chart, form="scatter", other_axis=run.manifest.game.price, line=ends, key="usual at that price")


def _sentence(run: Run) -> str:
    clauses = []
    for verdict, rows in _flagged(run).items():
        if names := [run.card(row.card) for row in rows]:
            words = told(run, verdict)
            many = f"are {words[2:]}s" if words.startswith("a ") else f"are {words}"
            clauses.append(f"{some(names, MOST_TOLD)} {many if names[1:] else f'is {words}'}")
    clauses += [f"{combos.pair(run, row)} is a combo" for row in combos.confirmed(run)[:1]]
    missed = [x for x in measured(run) if x.verdict == "unclear" and x.low > 0 and x.edge_low > x.tolerance]
    if names := [run.card(row.card) for row in missed if row.taken <= SELDOM_TAKEN]:
        clauses.append(f"the bots seldom take {some(names, MOST_TOLD)}, and would do better if they did")
    if math.isnan(measured(run)[0].edge):
        clauses.append("too few cards were measured to say which are out of line")
    if clauses:
        return capital("; ".join(clauses))
    fair = sum(row.verdict == FAIR for row in measured(run))
    nothing = "No card is clearly too cheap or too dear" if run.manifest.game.price else "No pick clearly stands out"
    return f"{nothing} ({fair:,} of {len(measured(run)):,} are surely fair)"


def _new_prices(run: Run) -> list[Any]:
    order = [row.card for row in sorted(measured(run), key=lambda row: -abs(row.edge))]
    return sorted((row for row in run.rows("prices") if row.price != row.before), key=lambda x: order.index(x.card))


def _is_mended(row: Any) -> bool:
    """A card that hardly anyone then takes is not, however little it harms."""
    return bool(abs(row.edge) <= row.tolerance and row.taken >= HARDLY_TAKEN)


def _advice(run: Run) -> str:
    """On the cards that the sentence names."""
    named = {row.card for own in _flagged(run).values() for row in own[: MOST_TOLD + (len(own) == MOST_TOLD + 1)]}
    rows = [row for row in _new_prices(run) if row.card in named]
    mended = list(filter(_is_mended, rows))
    tries = [f"{run.card(x.card)} at {tick(x.price, 'number')} (now {tick(x.before, 'number')})" for x in mended]
    advice = [f"Try {listed(tries)}."] if tries else []
    for row in (row for row in run.rows("prices") if row.card in named and row not in mended):
        advice.append(f"No price clearly mended {run.card(row.card)}: change what it does.")
        if row.price < row.before and row.taken < HARDLY_TAKEN:
            advice[-1] = (
                f"Even at {tick(row.price, 'number')}, {run.card(row.card)} is hardly taken: change what it does."
            )
    known = {row.card for row in measured(run) if row.verdict in (UNDERPRICED, OVERPRICED)}
    if further := [run.card(row.card) for row in run.rows("prices") if row.card not in known]:
        advice.append(f"With the new prices, look next at {some(further, MOST_TOLD)}.")
    return " ".join(advice)


def _proposal(run: Run) -> Finding | None:
    if not (rows := _new_prices(run)):
        return None
    old, points = {row.card: row for row in measured(run)}, []
    for row in rows[:MOST_DRAWN]:
        label = f"{run.card(row.card)} ({tick(row.before, 'number')}, then {tick(row.price, 'number')})"
        points += [
            Point.of(label, as_figure(x, "edge"), series=y) for x, y in ((old[row.card], BEFORE), (row, "after"))
        ]
    chart = gain_chart(run.stake, "market-prices", points, trials(rows, "card"), "over the usual at its price")
    left = [row for row in run.rows("prices") if row.verdict in (UNDERPRICED, OVERPRICED)]
    mended = [run.card(row.card) for row in rows if _is_mended(row)]
    text = f"New prices mend {some(mended, MOST_NAMED)}" if mended else "The new prices that were tried mend no card"
    others = [f"{run.card(row.card)} is {told(run, row.verdict)}" for row in left]
    trained = any(x.trainings for x in run.manifest.lineups if x.label == rows[0].lineup)
    note = "The bots practised these prices first." if trained else "These bots do not adapt to a price."
    note += f" With them, {some(others, MOST_TOLD)}." if others else ""
    step = trying(run, rows[0].variant, "To see what else the new prices change")
    return Finding(text, chart, 48, notes=[note], about=CARDS, step=step)


def _table(run: Run) -> Table:
    stake, new = run.stake, {row.card: tick(row.price, "number") for row in _new_prices(run) if _is_mended(row)}

    def shown(row: Any, name: str, unit: str, signed: bool = False) -> str:
        return "" if math.isnan(getattr(row, name)) else figure(as_figure(row, name), unit, signed=signed)

    cells = [
        (
            *(run.card(x.card), tick(x.price, "number") if run.manifest.game.price else ""),
            *(shown(x, "taken", "rate"), shown(x, "turn", "number"), stake.gain_figure(x)),
            *(shown(x, "edge", stake.gain_unit, True), f"{x.trials:,}", verdict_of(run, x), new.get(x.card, "")),
        )
        for x in measured(run)
    ]
    columns = ["Card", "Price", "Taken when offered", "In turn", "Value", "Over the usual", "Trials", "Verdict", "Try"]
    return Table("Every card of the market", columns, cells, f"{trials(measured(run), 'card')}.")


def section(run: Run) -> Section | None:
    if not measured(run):
        return None
    chart, text, proposal, combo = _chart(run), _sentence(run), _proposal(run), combos.finding(run)
    surely = [min(abs(row.edge_low), abs(row.edge_high)) for own in _flagged(run).values() for row in own]
    weight: float = max([56 + (5 if run.stake.best else 100 * size) for size in surely] + [30])
    weight = max(weight if run.manifest.game.price else min(weight, 58), combo.weight + 1 if combo else 0)
    step = proposal.step if proposal else combo.step if combo and combo.weight else NO_STEP
    answer = Finding(text, chart, weight, notes=[_advice(run)], about=CARDS, step=step)
    second = combo if combo and combo.weight else proposal
    return Section(
        "market",
        "The market",
        [answer, *filter(None, [proposal])],
        opening=[
            Finding("What each card is worth", chart),
            *(
                [Finding(second.text, second.chart, notes=second.notes[:1] if second is combo else ())]
                if second
                else []
            ),
        ],
        health=None if run.grave(BASELINE) else Finding(text, _bars(run, IN_BRIEF)),
        paragraphs=[METHOD.format(measured(run)[0].lineup)],
        tables=[_table(run)],
    )
