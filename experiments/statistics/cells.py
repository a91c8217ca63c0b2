"""The games of one variant and line-up, and what they say of seats, sides, strategies, roles and cards.

A `result` is what the game is played for: a win rate, or a mean score where the score is what counts.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from experiments.statistics.intervals import Estimate, Sample, figures, ratio
from experiments.stored.tables import Row
from simulator.contract.seats.casting import NEVER
from simulator.contract.setup import Setup
from simulator.engine.bins import MAX_SCORE, middles
from simulator.engine.tally import LIMB, Tally

FEWEST_DEALT = 30  # with fewer copies dealt, a slope's spread cannot be judged


class Cell(Sample):
    """`lineup` names the team of each side, before any rotation. Where seats have no partners, a team is a strategy."""

    def __init__(self, tally: Tally, setup: Setup, lineup: Sequence[str]) -> None:
        super().__init__(tally)
        self.game, self.copies, self.players, self.sides = setup.game, setup.copies, setup.players, setup.sides
        self.cards, self.card_labels, self._dealt_share = setup.cards, setup.card_labels, setup.dealt_share
        self._has_mirrors = setup.casting.mirror != NEVER and not setup.sides.against_game
        self.lineup, self.strategies = self.sides.filled(lineup), list(dict.fromkeys(lineup))
        self.by_score, self.rotations = bool(self.game.best_score), self.games // max(1, self.deals)
        self._per_point = self.sides.scale if self.by_score else 1  # of a payoff

    @functools.cached_property
    def score_range(self) -> tuple[int, int]:
        seen = middles(np.flatnonzero(self.tally.scores.any((1, 2))))
        return (int(seen.min()), int(seen.max())) if len(seen) else (0, 0)

    @functools.cached_property
    def span(self) -> float:
        """The result that counts as much as a whole win: of a score, two standard deviations, as in an even game."""
        if not self.by_score:
            return 1.0
        parts, scores = (self.tally.blocks[name].astype(object) for name in ("squares", "scores"))
        squares, count = sum(part << LIMB * n for n, part in enumerate(parts.sum(0))), self.games * self.players
        return max(1.0, 2 * math.sqrt(squares * count - scores.sum() ** 2) / count)

    @property
    def _reach(self) -> float:
        """About how far one game's score can be from the mean."""
        return max(1.0, (self.score_range[1] - self.score_range[0]) / 2)

    def _score(self, means: np.ndarray, among: float = math.inf) -> Estimate:
        return self.estimate(means, (-MAX_SCORE, MAX_SCORE), among, step=self._reach)

    def score(self, seat: int) -> Estimate:
        return self._score(ratio(self["scores"][:, seat], self["games"]))

    def _result(self, paid: np.ndarray, count: np.ndarray) -> Estimate:
        """From a sum of payoffs, and how many there were. One deal may hold several."""
        among = count[0] / max(1, self.rotations)
        if self.by_score:
            return self._score(self.game.score_sign * ratio(paid, count) / self._per_point, among)
        return self.estimate(ratio(paid, count), (0, 1), among, rate=True)

    def gain(self, paid: np.ndarray, among: float = math.inf, sample: Sample | None = None) -> Estimate:
        """From a difference of mean payoffs, in these games or in another sample of the same. More is better."""
        most, step = (2.0 * MAX_SCORE, self._reach) if self.by_score else (1, 1.0)
        return (sample or self).estimate(paid / self._per_point, (-most, most), among, step=step)

    def lead(self, result: Estimate, other: Estimate) -> Estimate:
        """How much better the first is."""
        return result - other if self.game.score_sign > 0 else other - result

    def columns(self, result: Estimate) -> Row:
        """For a table that has `win_rate` or else `score`."""
        return {"win_rate": None, "score": None} | figures(result, "score" if self.by_score else "win_rate")

    @property
    def paid(self) -> np.ndarray:
        return self["paid" if self.by_score else "wins"][:, : self.players]

    def seat_wins(self, seat: int) -> Estimate:
        return self.rate(self["wins"][:, seat])

    def drawn(self) -> Estimate:
        """The share of games that were finished, and that nobody won or nobody lost."""
        return self.rate(np.maximum(0, self["games"] - self["decided"] - self["endings"][:, -1]))

    def _wins_of(self, wins: np.ndarray, sides: int) -> Estimate:
        if self["shared"][0] and sides > 1:
            return self.estimate(ratio(wins, sides * self["games"]), (0, 1), rate=True, step=1 / sides)
        return self.rate(wins).shared_by(sides)

    def strategy_wins(self, name: str) -> Estimate:
        """A team's win rate per side that it holds."""
        return self._wins_of(self["team_wins"][:, self.strategies.index(name)], self.lineup.count(name))

    def fair_wins(self) -> Estimate:
        """The mean side's win rate."""
        return self._wins_of(self["team_wins"].sum(1), len(self.sides))

    def side(self, side: int) -> Estimate:
        seat = self.sides.seats[side][0]
        return self._result(self.paid[:, seat], self["games"]) if self.by_score else self.seat_wins(seat)

    def strategy(self, name: str) -> Estimate:
        if not self.by_score:
            return self.strategy_wins(name)
        return self._result(self["team_paid"][:, self.strategies.index(name)], self.lineup.count(name) * self["games"])

    def fair(self) -> Estimate:
        """The mean side's result."""
        if not self.by_score:
            return self.fair_wins()
        return self._result(self["team_paid"].sum(1), len(self.sides) * self["games"])

    def edge(self, result: Estimate) -> Estimate:
        return self.lead(result, self.fair())

    @functools.cached_property
    def _by_role(self) -> tuple[np.ndarray, np.ndarray]:
        """Each one's payoffs, and how many those are. A mirror match says nothing of its strength, and is left out."""
        if not self._has_mirrors:
            return self["role_paid"], self["cast"].sum(1)
        rivals = 1 - np.eye(len(self.game.roles), dtype=int)
        paid, met = ((self[field] * rivals).sum(2) / (self.players - 1) for field in ("met_paid", "met"))
        return paid, met

    def role(self, role: int) -> Estimate:
        return self._result(*(sums[:, role] for sums in self._by_role))

    def role_meeting(self, role: int, other: int) -> Estimate:
        """A role's result in the games where it met another."""
        return self._result(self["met_paid"][:, role, other], self["met"][:, role, other])

    def fair_role(self) -> Estimate:
        """The mean seat's result."""
        return self._result(self.paid.sum(1), self.players * self["games"])

    def _gap(self, means: np.ndarray, among: float = math.inf) -> Estimate:
        gaps = (means[:, :, None] - means[:, None, :])[:, ~np.eye(means.shape[1], dtype=bool)]
        widest = self.gain(gaps, among)
        return replace(widest, bounds=(0, widest.bounds[1]))

    def side_gap(self) -> Estimate:
        return self._gap(ratio(self.paid[:, [seats[0] for seats in self.sides.seats]], self["games"][:, None]))

    def role_gap(self) -> Estimate:
        paid, seats = self._by_role
        return self._gap(ratio(paid, seats), seats[0].min() / max(1, self.rotations))

    def card_value(self, kind: str, first_round: bool = False) -> Estimate:
        """The slope of a seat's payoff on how many it was dealt, times the share of the deck that is other cards."""
        number, seats = list(self.copies).index(kind), slice(self.players)
        paid = self["first_round"][:, seats] if first_round else self.paid
        fields = ("dealt", "dealt_squared", "dealt_won_round" if first_round else "dealt_paid")
        dealt, squared, together = (self.replicated(self.tally.blocks[x][:, seats, number]) for x in fields)
        games = self["games"][:, None]
        if self.game.roles:
            by_role = self["role_dealt"][:, :, number], self["role_first_round" if first_round else "role_paid"]
            slope = self._slope_within_roles((dealt, paid), by_role, squared.sum(1), together.sum(1))
        else:
            slope = ratio(games * together - dealt * paid, games * squared - dealt**2).mean(1)
        values = slope * (1 - self._dealt_share(kind))
        seen = dealt[0].sum() * self.deals / self.games
        if min(seen, self.deals) < FEWEST_DEALT:
            values[1:] = np.nan
        if self.by_score and not first_round:
            return self.gain(values, seen)
        return self.estimate(np.clip(values, -1, 1), (-1, 1), among=seen)

    @functools.cached_property
    def _seat_and_role_fit(self) -> np.ndarray:
        """Turns sums by seat and by role into the effects of each, by least squares."""
        cast = self["cast"][:, : self.players]
        by_seat, by_role = (np.eye(sums.shape[1]) * sums[:, None] for sums in (cast.sum(2), cast.sum(1)))
        return np.linalg.pinv(np.block([[by_seat, cast], [cast.transpose(0, 2, 1), by_role]]), 1e-10, hermitian=True)

    def _slope_within_roles(
        self, by_seat: Sequence[np.ndarray], by_role: Sequence[np.ndarray], squared: np.ndarray, together: np.ndarray
    ) -> np.ndarray:
        """A role may have cards of its own, which must not be credited with its strength. NaN for such a card."""
        dealt, paid = (np.hstack(pair) for pair in zip(by_seat, by_role, strict=True))
        explained = np.einsum("ri,rij->rj", dealt, self._seat_and_role_fit)
        spread = squared - (explained * dealt).sum(1)
        return ratio(together - (explained * paid).sum(1), np.where(spread > 1e-9 * squared, spread, 0))

    def plays(self, kind: str) -> Estimate:
        return self.mean(self["played"][:, list(self.copies).index(kind)])

    def same_games(self, other: Sample) -> bool:
        return bool(np.array_equal(self.tally.blocks["checksum"], other.tally.blocks["checksum"]))
