"""Estimates and their intervals. docs/statistics.md gives the method in words.

An estimate is worked out from the whole tally, and again without each block of deals in turn (the jackknife). Every
job cuts its deals into the same blocks, so subtracting two estimates block by block gives their paired difference.

Players that taught themselves come from several trainings, each with blocks of its own. The spread between those holds
the luck of training as well as that of the deals, so more games cannot shrink it away.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special

from simulator.engine.tally import BLOCKS, MAX_TURNS, Tally

ALPHA = 0.05
SURE = 0.9999  # that trainings differ. A run asks that of every figure, and at every stage of playing to a precision
FEW = 10  # with fewer events than this, a rate's spread is not read off the blocks


def t_factor(observations: int, alpha: float) -> float:
    return float(special.stdtrit(max(1, observations - 1), 1 - alpha / 2))


def _beta_quantile(a: float, b: float, share: float) -> float:
    """SciPy's inverse can be far out, as it is for an `a` of 1,000 and a large `b`. So it only makes a first guess."""
    guess = float(special.betaincinv(a, b, share))
    below, above = (special.betainc(a, b, min(1.0, guess * factor)) for factor in (1 - 1e-10, 1 + 1e-10))
    if below <= share <= above:
        return guess
    low, high = 0.0, 1.0
    while low < (middle := (low + high) / 2) < high:
        low, high = (middle, high) if special.betainc(a, b, middle) < share else (low, middle)
    return middle


def exact_rate(rate: float, trials: float, alpha: float) -> tuple[float, float]:
    """The Clopper-Pearson interval."""
    hits, misses = rate * trials, (1 - rate) * trials
    low = _beta_quantile(hits, misses + 1, alpha / 2) if hits > 0 else 0.0
    high = _beta_quantile(hits + 1, misses, 1 - alpha / 2) if misses > 0 else 1.0
    return low, high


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
    trainings: int = 0  # block b was played by training `b % trainings`, if any player was trained

    @property
    def value(self) -> float:
        return float(self.replicates[0].min(1).max())

    @functools.cached_property
    def errors(self) -> np.ndarray:
        blocks = int(self.used.sum())
        if blocks < 2:
            return np.full(self.replicates.shape[1:], np.inf)
        return np.nan_to_num(np.sqrt((blocks - 1) * self.replicates[1:][self.used].var(0)), nan=np.inf, posinf=np.inf)

    def _variances(self) -> tuple[int, np.ndarray, np.ndarray]:
        """How many trainings played, the variance as their differences show it, and the part that the deals explain."""
        blocks, training = int(self.used.sum()), np.flatnonzero(self.used) % self.trainings
        shifts = self.replicates[1:][self.used]
        groups = [(shifts[training == n] - shifts.mean(0)) * (1 - 1 / blocks) for n in np.unique(training)]
        if len(groups) < 2:
            return 1, np.full(shifts.shape[1:], np.inf), np.full(shifts.shape[1:], np.inf)
        between = np.sum([group.sum(0) ** 2 for group in groups], 0) * len(groups) / (len(groups) - 1)
        within = np.sum([len(group) * group.var(0) for group in groups], 0) * blocks / max(1, blocks - len(groups))
        return len(groups), np.nan_to_num(between, nan=np.inf, posinf=np.inf), within

    def training_margin(self, alpha: float) -> float:
        """The half-width that would be left after any number of games. 0 unless the trainings clearly differ."""
        if not self.trainings or self.used.sum() <= self.trainings:
            return 0.0
        count, between, within = self._variances()
        clear = np.isfinite(between) & (between > within * special.fdtri(count - 1, self.used.sum() - count, SURE))
        return float(t_factor(count, alpha) * np.sqrt((between[clear] - within[clear]).max(initial=0)))

    def margins(self, alpha: float) -> np.ndarray:
        """Half-widths. Besides the spread that was seen, they allow for deals of a sort that never came up."""
        seen = t_factor(self.used.sum(), alpha) * self.errors
        if self.trainings and self.used.any():
            count, between, _ = self._variances()
            seen = np.maximum(seen, t_factor(count, alpha) * np.sqrt(between))
        return np.asarray(np.hypot(seen, math.log(2 / alpha) * self.step / max(self.deals, 1e-9)))

    def interval(self, alpha: float = ALPHA) -> tuple[float, float]:
        if self.rate:
            p, trials = min(1.0, self.value * self.sharers), self.deals
            common = min(p, 1 - p) * self.deals >= FEW
            if self.trainings or (common and not self.binomial):
                error = self.sharers * self.margins(alpha).item() / special.ndtri(1 - alpha / 2)
                alike = p * (1 - p) / error**2 or trials  # as many coin tosses as would be this precise
                trials = alike if common else min(alike, trials)
            low, high = exact_rate(p, trials, alpha)
            return low / self.sharers, high / self.sharers
        margins = self.margins(alpha / max(1, self.replicates[0].size // 2))  # each gap stands twice, with either sign
        low, high = ((self.replicates[0] + sign * margins).min(1).max() for sign in (-1, 1))
        if self.trainings:  # no width can be spared, so each bound relies on just one side's truly widest gap
            ours, theirs = self.replicates[0].shape
            high = (self.replicates[0] + self.margins(alpha / theirs)).min(1).max()
            if theirs > 1:
                low = (self.replicates[0] - self.margins(alpha / ours)).max(0).min()
        if self.replicates.shape[1] == self.replicates.shape[2]:  # the widest gap moves no more than some one gap does
            low = max(low, (self.replicates[0] - margins).diagonal().min())
        return max(float(low), self.bounds[0]), min(float(high), self.bounds[1])

    def verdict(self, family: int, below: str, unclear: str, above: str) -> str:
        """Which side of zero it surely lies on, allowing for the number of figures that are looked at."""
        low, high = self.interval(ALPHA / family)
        return above if low > 0 else below if high < 0 else unclear

    def shared_by(self, seats: int) -> "Estimate":
        return replace(self, replicates=self.replicates / seats, sharers=seats, step=1 / seats)

    def times(self, factor: float) -> "Estimate":
        """For a figure that is no rate, and a factor of 1 or more."""
        return replace(self, replicates=self.replicates * factor, step=self.step * factor)

    def __sub__(self, other: "Estimate") -> "Estimate":
        replicates = self.replicates - other.replicates.transpose(0, 2, 1)
        bounds = (self.bounds[0] - other.bounds[1], self.bounds[1] - other.bounds[0])
        deals, step = min(self.deals, other.deals), max(self.step, other.step)
        return Estimate(replicates, self.used | other.used, deals, bounds, step=step, trainings=_shared([self, other]))


def _shared(estimates: Sequence[Estimate]) -> int:
    """The number of groups of blocks that are independent in all of them."""
    return math.gcd(*(estimate.trainings for estimate in estimates))


def average(estimates: Sequence[Estimate]) -> Estimate:
    used = np.any([estimate.used for estimate in estimates], axis=0)
    deals = len(estimates) / sum(1 / estimate.deals for estimate in estimates)
    return Estimate(
        np.mean([estimate.replicates for estimate in estimates], axis=0),
        used,
        deals,
        estimates[0].bounds,
        step=max(1.0, *(estimate.step for estimate in estimates)),
        trainings=_shared(estimates),
    )


@dataclass(frozen=True)
class Quantile:
    """The least length that this share of the games does not exceed. Its interval comes from order statistics.

    `histograms` has a column for each training, and the interval is no narrower than their spread allows.
    """

    histograms: np.ndarray
    share: float
    deals: int
    checksums: np.ndarray
    less: "Quantile | None" = None

    @property
    def trainings(self) -> int:
        return int(self.histograms.shape[1])

    def _at(self, share: float, training: int | slice = slice(None)) -> float:
        histogram = self.histograms[:, training].reshape(len(self.histograms), -1).sum(1)
        return float(np.searchsorted(histogram.cumsum(), max(share * histogram.sum(), 1e-9) * (1 - 1e-12)))

    def _spread(self, alpha: float) -> float:
        own = [self._at(self.share, int(n)) for n in np.flatnonzero(self.histograms.any(0))]
        return t_factor(len(own), alpha) * float(np.std(own, ddof=1)) / math.sqrt(len(own)) if len(own) > 1 else 0.0

    def _by_order(self, alpha: float) -> tuple[float, float]:
        below, above = (special.bdtrik(p, self.deals, self.share) for p in (alpha / 2, 1 - alpha / 2))
        low = self._at(below / self.deals) if below >= 1 else 0.0
        return low, self._at((above + 2) / self.deals) if above + 2 <= self.deals else float(MAX_TURNS)

    def training_margin(self, alpha: float) -> float:
        low, high = self._by_order(alpha)
        own = self._spread(alpha) if self._spread(alpha) > high - low else 0.0
        return own + (self.less.training_margin(alpha) if self.less else 0)

    @property
    def value(self) -> float:
        return self._at(self.share) - (self.less.value if self.less else 0)

    def interval(self, alpha: float = ALPHA) -> tuple[float, float]:
        (low, high), middle, spread = self._by_order(alpha), self._at(self.share), math.ceil(self._spread(alpha))
        low, high = max(0.0, min(low, middle - spread)), min(float(MAX_TURNS), max(high, middle + spread))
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
        self.trainings = tally.trainings if tally.trainings > 1 else 0

    def __getitem__(self, field: str) -> np.ndarray:
        return self.replicated(self.tally.blocks[field])

    @staticmethod
    def replicated(blocks: np.ndarray) -> np.ndarray:
        blocks = blocks.astype(float)
        total = blocks.sum(0, keepdims=True)
        return np.concatenate([total, total - blocks])

    def estimate(
        self, replicates: np.ndarray, bounds: tuple[float, float], among: float = math.inf, **how: Any
    ) -> Estimate:
        """`among` is the number of cases behind a figure that not every deal adds to."""
        return Estimate(
            replicates.reshape(1 + BLOCKS, -1, 1),
            self.used,
            min(self.deals, among),
            bounds,
            trainings=self.trainings,
            **how,
        )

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
        return Quantile(self.tally.histograms(unit), share, self.deals, self.tally.blocks["checksum"])


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """NaN where there is nothing to divide by."""
    return np.divide(top, bottom, out=np.full(np.broadcast(top, bottom).shape, np.nan), where=bottom != 0)


def figures(estimate: Any, name: str = "value", alpha: float = ALPHA) -> dict[str, float]:
    """An estimate as three columns of a table."""
    low, high = estimate.interval(alpha)
    return {name: estimate.value, "low": low, "high": high}
