"""What a clever field would bring, which cards carry each deck, and the strongest deck that a search found."""

from dataclasses import replace
from typing import Any

from experiments.stored.tables import CARRIES, DEAD_WEIGHT, UNPLAYED
from reports.answers.mends import trying
from reports.parts import NO_STEP, Chart, Finding, Point, Section, Table, both_ends, gain_chart, result_chart
from reports.run import Run, sample, samples
from reports.words import capital, count, listed, some

MOST_DRAWN, MOST_TOLD, MOST_DECKS = 8, 2, 8
MIX = "Players who know the match-ups drift to this mix, since no other choice does better against it."
LATE = "A card can be poor in the opening hand and still carry its deck, or the other way round."
VALUE = "A card's value is what its deck loses when all its copies give way to random other cards of that deck."


def _mix(run: Run, rows: list[Any]) -> Finding:
    word, rows = run.role_word, sorted(rows, key=lambda row: -row.share)
    points = [Point.of(row.role, row, "share") for row in rows[:MOST_DRAWN]]
    chart = Chart("metagame", points, "rate", f"Players who would choose the {word}", sample(rows[0]), whole=True)
    if rows[0].low == 1:
        return Finding(f"Clever players would all choose {rows[0].role}", chart, 62, notes=[MIX])
    if unplayed := [row.role for row in rows if row.verdict == UNPLAYED]:
        return Finding(f"No clever player would choose {some(unplayed, 3)}", chart, 58, notes=[MIX])
    is_sure = all(row.low > 0 for row in rows)
    text = (
        f"Clever players would choose every {word}" if is_sure else f"No {word} is clearly left out by clever players"
    )
    return Finding(text, chart, 35, notes=[MIX])


def _cards(run: Run, deck: str, number: int) -> Finding:
    rows = sorted(run.rows("deck_cards", deck=deck), key=lambda row: -row.value)
    points = [Point.of(run.card(row.card), row) for row in both_ends(rows, MOST_DRAWN)]
    chart = gain_chart(run.stake, f"deck-cards-{number}", points, samples(rows), "from having it in the deck")
    best = [run.card(row.card) for row in rows if row.verdict == CARRIES][:MOST_TOLD]
    worst = [run.card(row.card) for row in reversed(rows) if row.verdict == DEAD_WEIGHT][:MOST_TOLD]
    clauses = [f"{listed(best)} {'carry' if best[1:] else 'carries'} it"] if best else []
    clauses += [f"{listed(worst)} {'are' if worst[1:] else 'is'} dead weight"] if worst else []
    return Finding(f"{capital(deck)}: {', while '.join(clauses) or 'no card clearly stands out'}", chart)


def _search(run: Run, row: Any) -> Finding:
    stake, cards = run.stake, run.rows("best_deck")
    chart = result_chart(stake, "deck-search", [Point.of("the new deck", row, stake.column)], sample(row), row.fair)
    text = f"A search found no deck that clearly beats the field: its best {stake.gets(row)}"
    if row.verdict == "strong":
        text = f"Players can build a deck that {stake.gets(row)} against the field"
    names = [f"{x.copies} {run.card(x.card)}" for x in cards if x.copies]
    notes = [f"It has {some(names, MOST_DRAWN)}.", f"The search started from {row.start}."]
    step = trying(run, row.variant, f"To try it in place of {row.replaces}") if row.variant else NO_STEP
    weight = 61 + (0 if stake.best else 100 * (row.low - row.fair)) if row.verdict == "strong" else 0
    return Finding(text, chart, weight, notes=notes, step=step)


def _leaning(row: Any) -> str:
    """An unclear value may be clear on its own, but not among so many."""
    if row.verdict == "unclear" and (row.low > 0 or row.high < 0):
        return f"perhaps {CARRIES if row.low > 0 else DEAD_WEIGHT}"
    return str(row.verdict)


def section(run: Run) -> Section | None:
    result, values = Section("metagame", "What players would bring"), run.rows("deck_cards")
    if run.no_results:
        return None
    if mix := run.rows("metagame"):
        result.findings.append(_mix(run, mix))
    result.findings += [_search(run, row) for row in run.rows("deck_search")]
    if cards := run.rows("best_deck"):
        cells = [(run.card(x.card), str(x.copies), str(x.before)) for x in cards]
        note = f"{count(sum(x.copies for x in cards), 'card')}. A stronger one may exist."
        result.tables.append(
            Table("The strongest deck that was found", ["Card", "Copies", "It started with"], cells, note)
        )
    if values:
        rank = {row.role: row.rank for row in run.rows("roles")}
        decks = sorted(dict.fromkeys(row.deck for row in values), key=lambda deck: rank.get(deck, 0))
        best, *others = (_cards(run, deck, number) for number, deck in enumerate(decks[:MOST_DECKS], 1))
        result.findings += [replace(best, weight=57, notes=[" ".join(f"{x.text}." for x in others[:3]), LATE]), *others]
        cells = [
            (x.deck, f"{x.copies} {run.card(x.card)}", f"{run.stake.gain_figure(x)}: {_leaning(x)}") for x in values
        ]
        result.tables.append(
            Table("Each deck's cards", ["Deck", "Card", "Value"], cells, f"{VALUE} {samples(values)}.")
        )
    return result if result.findings else None
