"""What each card of a market is worth at its price, and how far that is from what is usual at that price.

Dear cards are meant to be better, and any card beats an empty choice. So a verdict goes by a card's `edge`: its value
less that of a line through the market's values, which outliers do not move.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from experiments.statistics.cells import Cell
from experiments.statistics.intervals import ALPHA, Estimate, figures, ratio
from experiments.stored.tables import FAIR, OVERPRICED, UNDERPRICED, Row
from simulator.contract.game import kept_with_first
from simulator.drivers import offers

FEWEST_TRIALS, FEWEST_CARDS, FEWEST_FOR_SLOPE = 30, 3, 4
TOLERANCE = 0.05  # of a span: an edge that no designer need mind
OUTLYING = 3.5  # times the scatter about the line, from where a card has no say in it
SOMETIMES = 0.1  # of its offers


def robust_line(prices: np.ndarray, values: np.ndarray, least_scatter: float) -> tuple[np.ndarray, float]:
    """The matrix that turns values into the line's intercept and slope, and the scatter about it. It is a least-squares
    fit with Tukey's weights, from Theil and Sen's line."""
    pairs = [(a, b) for a, b in itertools.combinations(range(len(prices)), 2) if prices[a] != prices[b]]
    slope = np.median([(values[a] - values[b]) / (prices[a] - prices[b]) for a, b in pairs] or [0])
    design, off = np.stack([np.ones(len(prices)), prices * bool(pairs)], 1), values - slope * prices
    off -= np.median(off)
    scatter = 1.4826 * float(np.median(np.abs(off)))
    for _ in range(10):
        root = np.clip(1 - (off / (OUTLYING * max(scatter, least_scatter))) ** 2, 0, 1)
        fit = np.linalg.pinv(design * root[:, None]) * root
        off = values - design @ fit @ values
    return fit, scatter


class Market:
    """Of a cell that was played with `Offers`. `values` and `edges` are by card number, if they had enough trials."""

    def __init__(self, cell: Cell) -> None:
        self.cell, self._sums = cell, cell.replicated(cell.tally.probed)
        self.prices: list[int] = [card.traits.get(cell.game.price_trait, 0) for card in cell.cards]
        trials = cell.tally.probed[:, :, offers.TRIALS].sum(0) if cell.tally.probed.size else ()
        self.values = {n: self._mean_gain(n) for n, count in enumerate(trials) if count >= FEWEST_TRIALS}
        self.edges: dict[int, Estimate] = {}
        prices = np.array([self.prices[n] for n in self.values], float)
        if len(prices) >= (FEWEST_FOR_SLOPE if len(set(prices)) > 1 else FEWEST_CARDS):
            values = np.hstack([value.replicates[:, :, 0] for value in self.values.values()])
            self._fit, self._scatter = robust_line(prices, values[0], TOLERANCE * cell.span / 2)
            self._line = values @ self._fit.T
            self.edges = {n: value - self.usual(self.prices[n]) for n, value in self.values.items()}

    def _mean_gain(self, card: int, weight: int = offers.WEIGHT, gain: int = offers.GAIN) -> Estimate:
        own = self._sums[:, card]
        return self.cell.gain(ratio(own[:, gain], own[:, weight]), own[0, offers.TRIALS])

    def usual(self, price: int) -> Estimate:
        return self.cell.estimate(self._line @ [1, price], (-np.inf, np.inf))

    def tolerance(self, price: int) -> float:
        """It grows where few cards say what is usual, as at the highest price."""
        return TOLERANCE * self.cell.span + self._scatter * float(np.linalg.norm([1, price] @ self._fit))

    def _taken(self, card: int) -> Estimate:
        return self.cell.rate(self._sums[:, card, offers.TAKEN], self._sums[:, card, offers.OFFERED])

    def _has_its_moments(self, card: int) -> bool:
        """A card can be a poor buy on the whole, and yet the right one when players choose it."""
        when_taken = self._mean_gain(card, offers.TAKEN_WEIGHT, offers.TAKEN_GAIN)
        return self._taken(card).value >= SOMETIMES and when_taken.interval()[0] > 0

    def _is_overlooked(self, card: int) -> bool:
        """If players seldom take a card, all that it gains them may be owed to that."""
        usual = np.median([self._taken(other).value for other in self.values])
        return self._taken(card).value <= min(SOMETIMES, float(usual) / 2)

    def verdict(self, card: int) -> str:
        """An edge must surely be there, allowing for the number of cards, and likely be beyond the tolerance."""
        if card not in self.edges:
            return "unclear"
        (low, high), most = self.edges[card].interval(), self.tolerance(self.prices[card])
        strict = self.edges[card].interval(ALPHA / len(self.edges))
        if strict[0] > 0 and low > most:
            is_wanted = self.values[card].interval()[0] > 0 or self._has_its_moments(card)
            return UNDERPRICED if is_wanted and not self._is_overlooked(card) else "unclear"
        if strict[1] < 0 and high < -most:
            return FAIR if self._has_its_moments(card) else OVERPRICED
        return FAIR if -most <= low and high <= most else "unclear"

    @property
    def flagged(self) -> list[int]:
        return [card for card in self.edges if self.verdict(card) in (UNDERPRICED, OVERPRICED)]

    def row(self, card: int) -> Row:
        own, price, is_judged = self._sums[:, card], self.prices[card], card in self.edges
        turn = self.cell.mean(own[:, offers.TURN], own[:, offers.TAKEN])
        row: Row = {
            "card": self.cell.card_labels[card],
            "price": price if self.cell.game.price_trait else None,
            "trials": int(own[0, offers.TRIALS]),
        }
        for name, estimate in (("taken", self._taken(card)), ("turn", turn), ("edge", self.edges.get(card))):
            known = estimate and not np.isnan(estimate.value)
            found = (estimate.value, *estimate.interval()) if estimate and known else (None,) * 3
            row |= dict(zip((name, f"{name}_low", f"{name}_high"), found, strict=True))
        usual = {"usual": self.usual(price).value if is_judged else None}
        usual |= {"tolerance": self.tolerance(price) if is_judged else None}
        return row | figures(self.values[card]) | usual | {"verdict": self.verdict(card)}

    def rows(self) -> Iterator[Row]:
        return map(self.row, self.values)


market_in = kept_with_first(Market)


def edge_of(label: str, cell: Cell) -> Estimate:
    """NaN for a card that is not measured."""
    edges = {cell.card_labels[card]: edge for card, edge in market_in(cell).edges.items()}
    return edges.get(label) or cell.gain(cell["games"] * np.nan)
