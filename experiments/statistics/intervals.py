"""Estimates and their intervals. docs/statistics.md gives the method in words.

An estimate is worked out from the whole tally, and again without each block of deals in turn (the jackknife). Every
job cuts its deals into the same blocks, so subtracting two estimates block by block gives their paired difference.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special

from simulator.engine.tally import BLOCKS, MAX_TURNS, Tally

ALPHA = 0.05
FEW = 10  # with fewer events than this, a rate's spread is not read off the blocks


def exact_rate(rate: float, trials: float, alpha: float) -> tuple[float, float]:
    """The Clopper-Pearson interval."""
    hits, misses = rate * trials, (1 - rate) * trials
    low = special.betaincinv(hits, misses + 1, alpha / 2) if hits > 0 else 0.0
    high = special.betaincinv(hits + 1, misses, 1 - alpha / 2) if misses > 0 else 1.0
    return float(low), float(high)


@dataclass(frozen=True)
class Estimate:
    """`replicates[0]` is from all deals, and `replicates[1 + b]` without block b.

    The value is the largest, along the second axis, of the smallest along the third: that covers a plain figure, the
    widest of several gaps, and the difference of two such. `deals` counts the independent observations behind it.
    """

    replicates: np.ndarray
    used: np.ndarray
    deals: float
    bounds: tuple[float, float]
    rate: bool = False
    binomial: bool = False
    sharers: int = 1  # a rate per seat is the rate of its seats together, divided among them
    step: float = 1.0  # about how far one deal can move the total

    @property
    def value(self) -> float:
        return float(self.replicates[0].min(1).max())

    @property
    def errors(self) -> np.ndarray:
        blocks = int(self.used.sum())
        if blocks < 2:
            return np.full(self.replicates.shape[1:], np.inf)
        return np.nan_to_num(np.sqrt((blocks - 1) * self.replicates[1:][self.used].var(0)), nan=np.inf, posinf=np.inf)

    def margins(self, alpha: float) -> np.ndarray:
        """Half-widths. Besides the spread that was seen, they allow for deals of a sort that never came up."""
        seen = special.stdtrit(max(1, self.used.sum() - 1), 1 - alpha / 2) * self.errors
        return np.asarray(np.hypot(seen, math.log(2 / alpha) * self.step / max(self.deals, 1e-9)))

    def interval(self, alpha: float = ALPHA) -> tuple[float, float]:
        if self.rate:
            p, trials = min(1.0, self.value * self.sharers), self.deals
            if not self.binomial and min(p, 1 - p) * self.deals >= FEW:
                error = self.sharers * self.margins(alpha).item() / special.ndtri(1 - alpha / 2)
                trials = p * (1 - p) / error**2 or trials  # as many coin tosses as would be this precise
            low, high = exact_rate(p, trials, alpha)
            return low / self.sharers, high / self.sharers
        margins = self.margins(alpha / max(1, self.replicates[0].size // 2))  # each gap stands twice, with either sign
        low, high = ((self.replicates[0] + sign * margins).min(1).max() for sign in (-1, 1))
        if self.replicates.shape[1] == self.replicates.shape[2]:  # the widest gap moves no more than some one gap does
            low = max(low, (self.replicates[0] - margins).diagonal().min())
        return max(float(low), self.bounds[0]), min(float(high), self.bounds[1])

    def shared_by(self, seats: int) -> "Estimate":
        return replace(self, replicates=self.replicates / seats, sharers=seats, step=1 / seats)

    def __sub__(self, other: "Estimate") -> "Estimate":
        replicates = self.replicates - other.replicates.transpose(0, 2, 1)
        bounds = (self.bounds[0] - other.bounds[1], self.bounds[1] - other.bounds[0])
        deals, step = min(self.deals, other.deals), max(self.step, other.step)
        return Estimate(replicates, self.used | other.used, deals, bounds, step=step)


def average(estimates: Sequence[Estimate]) -> Estimate:
    used = np.any([estimate.used for estimate in estimates], axis=0)
    deals = len(estimates) / sum(1 / estimate.deals for estimate in estimates)
    return Estimate(np.mean([estimate.replicates for estimate in estimates], axis=0), used, deals, estimates[0].bounds)


@dataclass(frozen=True)
class Quantile:
    """The least length that this share of the games does not exceed. Its interval comes from order statistics."""

    histogram: np.ndarray
    share: float
    deals: int
    checksums: np.ndarray
    less: "Quantile | None" = None

    def _at(self, share: float) -> float:
        return float(np.searchsorted(self.histogram.cumsum(), max(share * self.histogram.sum(), 1e-9) * (1 - 1e-12)))

    @property
    def value(self) -> float:
        return self._at(self.share) - (self.less.value if self.less else 0)

    def interval(self, alpha: float = ALPHA) -> tuple[float, float]:
        below, above = (special.bdtrik(p, self.deals, self.share) for p in (alpha / 2, 1 - alpha / 2))
        low = self._at(below / self.deals) if below >= 1 else 0.0
        high = self._at((above + 2) / self.deals) if above + 2 <= self.deals else float(MAX_TURNS)
        if self.less is None:
            return low, high
        if np.array_equal(self.checksums, self.less.checksums) and high < MAX_TURNS:  # every game went the same way
            return self.value, self.value
        other_low, other_high = self.less.interval(alpha)
        return low - other_high, high - other_low

    def __sub__(self, other: "Quantile") -> "Quantile":
        return replace(self, less=other)


class Sample:
    """A tally made ready for estimates. `sample["wins"]` has a first axis of replicates."""

    def __init__(self, tally: Tally) -> None:
        self.tally, self.games, self.deals = tally, tally.games, tally.deals
        self.used = tally.blocks["deals"] > 0

    def __getitem__(self, field: str) -> np.ndarray:
        blocks = self.tally.blocks[field]
        total = blocks.sum(0, keepdims=True)
        return np.concatenate([total, total - blocks]).astype(float)

    def estimate(
        self, replicates: np.ndarray, bounds: tuple[float, float], among: float = math.inf, **how: Any
    ) -> Estimate:
        """`among` is the number of cases behind a figure that not every deal adds to."""
        return Estimate(replicates.reshape(1 + BLOCKS, -1, 1), self.used, min(self.deals, among), bounds, **how)

    def rate(self, hits: np.ndarray, trials: np.ndarray | None = None) -> Estimate:
        """A share of the games, or of some other count."""
        binomial = trials is None and self.games == self.deals
        trials = self["games"] if trials is None else trials
        step = self.games / max(trials[0], self.games)  # among many trials a game, a surprise is one trial
        return self.estimate(ratio(hits, trials), (0, 1), trials[0], rate=True, binomial=binomial, step=step)

    def mean(
        self, total: np.ndarray, count: np.ndarray | None = None, least: float = 0, most: float = 1e6, scale: float = 1
    ) -> Estimate:
        """A total per game, or per some other count."""
        count = self["games"] if count is None else count
        plain = self.estimate(scale * ratio(total, count), (least, scale * most), count[0])
        return replace(plain, step=max(scale, plain.errors.item() * math.sqrt(max(plain.deals, 1))))

    def quantile(self, unit: str, share: float) -> Quantile:
        histogram = self.tally.lengths[:, ("turns", "rounds").index(unit)]
        return Quantile(histogram, share, self.deals, self.tally.blocks["checksum"])


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """NaN where there is nothing to divide by."""
    return np.divide(top, bottom, out=np.full(np.broadcast(top, bottom).shape, np.nan), where=bottom != 0)


def figures(estimate: Any, name: str = "value", alpha: float = ALPHA) -> dict[str, float]:
    """An estimate as three columns of a table."""
    low, high = estimate.interval(alpha)
    return {name: estimate.value, "low": low, "high": high}
