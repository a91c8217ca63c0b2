"""Rows of cards.csv: what a card is worth by each method, and what that is measured against."""

import math
from collections.abc import Mapping
from typing import Any

from experiments.statistics.cells import Cell
from experiments.statistics.intervals import Estimate, figures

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


def dealt_rows(cell: Cell, method: str) -> list[dict[str, Any]]:
    return value_rows(cell, method, {kind: cell.card_value(kind, method == "dealt_round") for kind in cell.copies})
