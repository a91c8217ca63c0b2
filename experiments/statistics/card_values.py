"""Rows of cards.csv: what a card is worth by each method, and what that is measured against."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from experiments.statistics.cells import Cell
from experiments.statistics.intervals import Estimate, figures
from experiments.statistics.market import market_in

AGAINST = {
    "dealt": "an average card in the opening hand",
    "dealt_round": "an average card in the opening hand, for winning the first round",
    "swapped": "a random card of the hand, at a moment in play",
    "banned": "never using it while there is another choice, among unrestricted equals",
    "played": "an average seat's win rate; this is no cause",
}
AGAINST_IN_SCORES = AGAINST | {"played": "an average seat's score; this is no cause"}


def value_rows(cell: Cell, method: str, estimates: Mapping[str, Estimate], stage: str = "all") -> list[dict[str, Any]]:
    """`verdict` allows for the number of cards that one method looks at."""
    known = {card: estimate for card, estimate in estimates.items() if not math.isnan(estimate.value)}
    rows, against = [], AGAINST_IN_SCORES if cell.by_score else AGAINST
    for card, estimate in known.items():
        verdict = estimate.verdict(len(known), "hurts", "too small to tell", "helps")
        described = {"verdict": verdict, "causal": method != "played", "against": against[method]}
        rows.append({"card": card, "method": method, "stage": stage, **figures(estimate), **described})
    return rows


def card_swing(cell: Cell) -> Estimate:
    """Without its sign: the largest value of a kind that is dealt, or edge of a card in the market."""
    values = [
        *(cell.card_value(kind) for kind, copies in cell.copies.items() if copies),
        *market_in(cell).edges.values(),
    ]
    known = [value for value in values if not math.isnan(value.value)] or values[:1]
    both_ways = np.hstack([sign * value.replicates for value in known for sign in (1, -1)])
    return replace(min(known, key=lambda value: value.deals), replicates=both_ways, bounds=(0, values[0].bounds[1]))


def dealt_rows(cell: Cell, method: str) -> list[dict[str, Any]]:
    return value_rows(cell, method, {kind: cell.card_value(kind, method == "dealt_round") for kind in cell.copies})
