"""What each card is worth, how it is used, and what changing the deck does."""

import math
from statistics import NormalDist
from typing import Any

from experiments.stored.manifest import Subject, Symptom
from experiments.stored.tables import BASELINE, FAIR
from reports.answers.mends import without_card
from reports.markets.prices import as_figure, measured, verdict_of
from reports.parts import (
    CARDS,
    Chart,
    Column,
    Finding,
    Point,
    Row,
    Scorecard,
    ScorecardCell,
    Section,
    both_ends,
    gain_chart,
)
from reports.results.skill import with_skill
from reports.run import Run, sample, trials
from reports.topics.variants import change_table
from reports.words import capital, count, short

UNRESOLVED = "too small to tell"
MOST_DRAWN, IN_BRIEF = 12, 4
TAIL = 0.025  # beyond each end of an interval
METHODS = {"dealt": "Being dealt {}", "swapped": "Getting {} mid-game", "banned": "Being free to play {}"}


def _values(run: Run, method: str, stage: str = "all") -> list[Any]:
    """The best first. Only `dealt` is measured under every line-up."""
    rows = run.rows("cards", variant=BASELINE, method=method, stage=stage)
    rows = [] if run.no_results else [row for row in rows if method != "dealt" or row.lineup == run.leading.label]
    return sorted(rows, key=lambda row: -row.value)


def _watched(run: Run, table: str, **equal: Any) -> list[Any]:
    """The cards study's rows for the leading line-up, if it watched that one, and otherwise those for its own."""
    watched, leading = [row.lineup for row in run.rows("usage")], run.leading.label
    return run.rows(table, lineup=leading if leading in watched else next(iter(watched), ""), **equal)


def _plays(run: Run) -> list[Any]:
    return [row for row in run.headline("metrics") if run.subject(row.metric) == Subject.CARD_PLAYS]


def _ranked(run: Run, method: str) -> list[Any]:
    """For telling the best and the worst. Of many cards those are partly the luckiest, so their intervals widen."""
    rows, z = _values(run, method), NormalDist().inv_cdf
    by = z(TAIL / len(rows)) / z(TAIL) if len(rows) > MOST_DRAWN else 1
    return [x._replace(low=x.value - by * (x.value - x.low), high=x.value + by * (x.high - x.value)) for x in rows]


def _value_chart(run: Run, method: str, most: int) -> Chart:
    rows, of = _ranked(run, method), f"from {METHODS[method].format('it').lower()}"
    points = [Point.of(run.card(row.card), row) for row in both_ends(rows, most)]
    picked = f"; intervals allow for picking among {len(rows):,} cards" if len(rows) > MOST_DRAWN else ""
    return gain_chart(run.stake, f"cards-{method}", points, sample(rows[0]) + picked, of)


def _worth(run: Run, method: str) -> Finding:
    rows, chart, stake = _ranked(run, method), _value_chart(run, method, MOST_DRAWN), run.stake
    dominant = [row.card for row in _watched(run, "card_flags", flag="dominant")[:1] if row.basis == method]
    best = [row for row in rows if row.verdict == "helps"][:1]
    worst = [row for row in rows if row.verdict == "hurts"][-1:]
    if not (ends := best + worst):
        return Finding(f"{METHODS[method].format('a card')} makes no clear difference", chart)
    text, *notes = (f"{METHODS[method].format(run.card(row.card))} {stake.does(row)}" for row in ends)
    notes, top = [f"{note}." for note in notes], ends[0]
    for row in ends:
        levels = run.rows("cards", variant=BASELINE, method=method, card=row.card)
        notes += with_skill(run, f"the effect of {row.card}", levels, stake.gain_unit)
    if top.card in dominant:
        text, step = f"One card dominates. {text}", without_card(run, top.card)
        return Finding(text, chart, 60, notes=notes, about=CARDS, step=step)
    return Finding(text, chart, 44 if method == "dealt" and not measured(run) else 0, notes=notes, about=CARDS)


def _dead(run: Run, row: Any) -> Finding:
    rows = sorted(_watched(run, "usage", measure=row.basis), key=lambda own: own.card != row.card)
    points = [Point.of(run.card(own.card), own) for own in rows[:MOST_DRAWN]]
    axis, how = "Plays for each one drawn", f"only {short(row, 'rate')} of those drawn are played"
    if row.basis == "no_effect":
        axis, how = "Plays that do nothing", f"{short(row, 'rate')} of its plays do nothing"
    state = "nearly dead" if row.flag == "dead" else row.flag
    has_learned = any(lineup.trainings for lineup in run.manifest.lineups)
    return Finding(
        f"The card {run.card(row.card)} is {state} in {row.lineup} play: {how}",
        Chart("cards-dead", points, "rate", axis, sample(row)),
        45,
        notes=[] if has_learned else ["A stronger player may find a use for it: try --lineup learned."],
        about=CARDS,
        step=without_card(run, row.card),
    )


def _stages(run: Run) -> list[Finding]:
    """The cards whose worth surely changes as the game goes on."""
    early, late = ({row.card: row for row in _values(run, "swapped", stage)} for stage in ("early", "late"))
    gaps = {c: max(late[c].low - early[c].high, early[c].low - late[c].high) for c in early if c in late}
    cards = sorted((card for card in gaps if gaps[card] > 0), key=lambda card: -gaps[card])[:MOST_DRAWN]
    if not (rows := [own[card] for card in cards for own in (early, late)]):
        return []
    chart = gain_chart(run.stake, "cards-stages", [Point.of(x.card, x, series=x.stage) for x in rows], sample(rows[0]))
    return [Finding(f"The worth of {run.card(cards[0])} changes most as the game goes on", chart)]


def _health(run: Run) -> Finding | None:
    """By the method that values the most kinds, since few of a deck-builder's cards are ever dealt."""
    if measured(run):  # the market has a picture of its own
        return None
    kinds = {kind for kind, copies in run.manifest.game.copies.items() if copies}
    if values := {method: rows for method in METHODS if (rows := _values(run, method))}:
        valued = {method: len(kinds & {row.card for row in rows}) for method, rows in values.items()}
        method = max(valued, key=valued.__getitem__)
        is_clear = any(row.verdict != UNRESOLVED for row in values[method])
        title = "Strongest and weakest cards" if is_clear else "No card clearly stands out"
        title += " to start with" * (is_clear and method == "dealt" and bool(run.manifest.game.decks))
        part = f" ({valued[method]:,} of {len(kinds):,} measured)" * (0 < valued[method] < len(kinds))
        return Finding(title + part, _value_chart(run, method, IN_BRIEF))
    if not any(row.value for row in _plays(run)):
        return None
    rows = both_ends(sorted(_plays(run), key=lambda row: -row.value), IN_BRIEF)
    points = [Point.of(run.card(run.kind(row.metric)), row) for row in rows]
    played = run.manifest.game.played
    chart = Chart("", points, "number", f"Times {played} in a game", sample(rows[0]))
    return Finding(f"Cards most and least {played}", chart)


def table(run: Run) -> Scorecard | None:
    """Each kind of card in the deck, and any option that can be banned, the best first."""
    game, stake, gain = run.manifest.game, run.stake, run.stake.gain_axis.lower()
    market, price = measured(run), {row.card: f"{game.price} {row.price:g}" for row in measured(run) if game.price}
    judged = [row for row in market if not math.isnan(row.edge)]
    found = [
        (Column("Over the usual at its price", gain, stake.gain_unit, True), [as_figure(x, "edge") for x in judged]),
        (Column("Taking it", gain, stake.gain_unit, True), market),
        (Column("Taken", "of its offers", "rate"), [as_figure(row, "taken") for row in market]),
    ]
    found += [(Column(x.format("it"), gain, stake.gain_unit, True), _values(run, name)) for name, x in METHODS.items()]
    found += [
        (Column("In round 1", "extra round wins in 100", "points", True), _values(run, "dealt_round")),
        (Column(capital(game.played), "times a game", "number"), _plays(run)),
        (Column("Drawn", "times a game", "number"), _watched(run, "usage", measure="drawn")),
        (Column("No effect", "of its plays", "rate"), _watched(run, "usage", measure="no_effect")),
    ]
    found = [(column, rows) for column, rows in found if any(row.value for row in rows)]
    by_card = [{getattr(row, "card", None) or run.kind(row.metric): row for row in rows} for _, rows in found]
    flags = [(row.card, row.flag) for row in _watched(run, "card_flags") if row.flag in ("dominant", "dead")]
    flags += [(row.name, "never in play") for row in run.rows("symptoms", symptom=Symptom.NO_CARD)]
    flags += [
        (row.card, verdict_of(run, row)) for row in judged if abs(row.edge) > row.tolerance and row.verdict != FAIR
    ]
    kinds, rows = [kind for kind, copies in game.copies.items() if copies], []
    for card in dict.fromkeys([*next(iter(by_card), ()), *kinds, *(card for own in by_card for card in own)]):
        cells = [ScorecardCell(Point.of("", own[card])) if card in own else ScorecardCell() for own in by_card]
        copies = count(game.copies[card], "card") if card in kinds else "a choice" * (not market)
        notes = [game.kinds.get(card), copies, price.get(card)]
        tag = ", ".join(dict.fromkeys(flag for name, flag in flags if name == card))
        rows.append(Row(card, cells, tag, ", ".join(note for note in notes if note and note != card)))
    sizes = [trials(own, "card") if hasattr(own[0], "trials") else sample(own[0]) for _, own in found]
    note = " ".join(f"{column.title}: {size}." for (column, _), size in zip(found, sizes, strict=True))
    return Scorecard([column for column, _ in found], rows, note) if found else None


def section(run: Run) -> Section | None:
    if not (run.headline("seats") and run.manifest.game.copies):
        return None
    result = Section("more-cards", "More on the cards", health=None if run.grave(BASELINE) else _health(run))
    result.findings += [_worth(run, method) for method in METHODS if _values(run, method)]
    idle = [row for flag in ("dead", "often wasted") for row in _watched(run, "card_flags", flag=flag)]
    result.findings += [_dead(run, row) for row in idle[:1] if not run.no_results]
    result.findings += _stages(run)
    if not _values(run, "dealt"):
        why = "Nobody won a game" if run.no_results else "The opening hands did not vary enough"
        result.paragraphs.append(f"{why}, so there is no telling what being dealt a card is worth.")
    against = {row.method: row.against for row in run.rows("cards", variant=BASELINE) if row.method in METHODS}
    result.paragraphs += [f"{METHODS[name].format('it')} is measured against {text}." for name, text in against.items()]
    if decks := run.rows("deck_changes"):
        names = [f"{capital(run.card(row.card))} {row.change}" for row in decks]
        result.tables.append(change_table(run, "Removing or doubling a card", decks, names))
    return result
