"""Rows of cards.csv: what a card is worth by each method, and what that is measured against."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from experiments.statistics.intervals import ALPHA, Estimate, figures, ratio
from experiments.statistics.metrics import Cell
from simulator.contract.setup import Setup

AGAINST = {
    "dealt": "an average card in the opening hand",
    "dealt_round": "an average card in the opening hand, for winning the first round",
    "swapped": "a random card of the hand, at a moment in play",
    "banned": "never using it while there is another choice, among unrestricted equals",
    "played": "an average seat's win rate; this is no cause",
}
ENOUGH = 30  # with fewer copies dealt, a slope's spread cannot be judged


def value_rows(method: str, estimates: Mapping[str, Estimate], stage: str = "all") -> list[dict[str, Any]]:
    """`verdict` allows for the number of cards that one method looks at."""
    known = {card: estimate for card, estimate in estimates.items() if not math.isnan(estimate.value)}
    rows = []
    for card, estimate in known.items():
        low, high = estimate.interval(ALPHA / len(known))
        verdict = "helps" if low > 0 else "hurts" if high < 0 else "too small to tell"
        described = {"verdict": verdict, "causal": method != "played", "against": AGAINST[method]}
        rows.append({"card": card, "method": method, "stage": stage, **figures(estimate), **described})
    return rows


def dealt_rows(setup: Setup, cell: Cell, method: str) -> list[dict[str, Any]]:
    """The slope of a seat's win on how many it was dealt, times the share of the deck that is other cards."""
    wins, dealt_won = ("wins", "dealt_won") if method == "dealt" else ("first_round", "dealt_won_round")
    games, seats = cell["games"][:, None, None], slice(cell.players)
    dealt, won = cell["dealt"][:, seats], cell[wins][:, seats, None]
    slopes = ratio(games * cell[dealt_won][:, seats] - dealt * won, games * cell["dealt_squared"][:, seats] - dealt**2)
    estimates = {}
    for number, (kind, copies) in enumerate(setup.copies.items()):
        values = np.clip(slopes[..., number].mean(1) * (1 - copies / max(1, len(setup.deck))), -1, 1)
        seen = dealt[0, :, number].sum() * cell.deals / cell.games
        if min(seen, cell.deals) < ENOUGH:
            values[1:] = np.nan
        estimates[kind] = cell.estimate(values, (-1, 1), among=seen)
    return value_rows(method, estimates)
