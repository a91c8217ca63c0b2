"""Signs that a game is broken. docs/outcomes.md says when each is given."""

from collections.abc import Iterator

import numpy as np

from experiments.statistics.cells import Cell
from experiments.statistics.intervals import Estimate, figures
from experiments.stored.manifest import Symptom
from experiments.stored.tables import Row
from simulator.contract.setup import Setup
from simulator.engine.tally import FIRST_DRAWN, FIRST_UNFINISHED, FIRST_WIN, IN_PLAY, MAX_GAME

MOST, NEARLY_ALWAYS, FOREGONE = 0.5, 0.9, 0.99
FEWEST_ALIKE, ENOUGH_TO_MISS = 30, 1000  # deals, and games
_ALIKE_IN = ("turns", "rounds", "scores", "wins", "endings")


def symptom_row(cell: Cell, symptom: Symptom, share: Estimate, name: str = "", example: int | None = None) -> Row:
    """With the first game that had the result `example`, or else the very first."""
    number = 0 if example is None else MAX_GAME - int(cell.tally.examples[example, 2])
    deal, rotation = divmod(number, cell.rotations)
    return {"symptom": symptom, "name": name, **figures(share, "share"), "deal": deal, "rotation": rotation}


def _all_alike(cell: Cell) -> bool:
    """Chance would never give every block just the same means."""
    blocks = cell.tally.blocks[cell.used]
    sums = np.hstack([blocks[name].reshape(len(blocks), -1) for name in _ALIKE_IN])
    means, rests = np.divmod(sums, blocks["deals"][:, None])
    return cell.deals >= FEWEST_ALIKE and not rests.any() and bool((means == means[0]).all())


def _foregone(cell: Cell) -> Iterator[Row]:
    won = cell.fair_wins()
    if won.interval()[0] > FOREGONE:
        yield symptom_row(cell, Symptom.ALWAYS_WON, won, example=FIRST_WIN)
    elif won.interval()[1] < 1 - FOREGONE:
        yield symptom_row(cell, Symptom.NEVER_WON, won, example=FIRST_DRAWN)


def _one_sided(cell: Cell) -> Iterator[Row]:
    rates = [cell.seat_wins(seats[0]) for seats in cell.sides.seats]
    best = max(range(len(rates)), key=lambda side: rates[side].value)
    others = [rate.value for side, rate in enumerate(rates) if side != best]
    if rates[best].interval()[0] > NEARLY_ALWAYS and np.mean(others) < MOST:
        name = cell.sides.names[best] if cell.sides.names else str(best + 1)
        yield symptom_row(cell, Symptom.ONE_SIDED, rates[best], name, FIRST_WIN + cell.sides.seats[best][0])


def grave_symptoms(cell: Cell, pinned: bool) -> list[Row]:
    """Those that leave the other figures with little meaning. In a `pinned` line-up the best player may always win."""
    unfinished = cell["endings"][:, -1]
    if cell.rate(unfinished).interval()[0] > MOST:
        return [symptom_row(cell, Symptom.UNFINISHED, cell.rate(unfinished), example=FIRST_UNFINISHED)]
    rows = [symptom_row(cell, Symptom.ALIKE, cell.rate(cell["games"]))] if _all_alike(cell) else []
    if cell.sides.against_game:
        return rows if cell.by_score else [*rows, *_foregone(cell)]
    if (drawn := cell.drawn()).interval()[0] > MOST:
        return [*rows, symptom_row(cell, Symptom.DRAWN, drawn, example=FIRST_DRAWN)]
    return rows if pinned else [*rows, *_one_sided(cell)]


def came_up(cell: Cell) -> set[tuple[Symptom, str]]:
    """The endings, decisions and cards that any of its games had."""
    game, in_play = cell.game, np.flatnonzero(cell.tally.examples[IN_PLAY:, 2])
    found = {(Symptom.NO_ENDING, name) for n, name in enumerate(game.endings) if cell["endings"][0, n]}
    found |= {(Symptom.NO_DECISION, x.name) for n, x in enumerate(game.decisions) if cell["asked"][0, n]}
    return found | {(Symptom.NO_CARD, cell.cards[card].name) for card in in_play}


def absent(setup: Setup, seen: set[tuple[Symptom, str]]) -> set[tuple[Symptom, str]]:
    """What should have come up too. The built-in games do not count their decisions, and only scripts their cards.

    A script that had no card at all in play reads them where they lie.
    """
    game = setup.game
    expected = {(Symptom.NO_ENDING, name) for name in game.endings}
    if game.checked:
        expected |= {(Symptom.NO_DECISION, decision.name) for decision in game.decisions}
    if any(symptom == Symptom.NO_CARD for symptom, _ in seen):
        expected |= {(Symptom.NO_CARD, card.name) for card in setup.in_deck.values() if card.kind not in game.rare}
    return {(symptom, name) for symptom, name in expected - seen if name not in game.rare}
