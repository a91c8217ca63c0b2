"""Drops the inputs that change a network's choices least for what they cost. That makes it quicker, and steadier."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np

from simulator.contract.setup import Setup
from strategies.learned.features import BIAS, MOVE, usual_features
from strategies.learned.network import GROUP, LIMIT, ONE, Network
from strategies.learned.training.fitting import Survey

SAMPLE = 400  # decisions of each sort
WORKED_OUT, SUMMED = 3, 8  # what a word or the like costs, and summing up a hand or pile, in readings of a field
_CHANCES = np.array([round(1024 * math.exp(-gap / 16)) for gap in range(128)])


class _Sample:
    """One part of a network on a sample of positions. An input is left out by putting its usual rows in its place:
    the mean for the same move if it is about the move, or else the mean of all."""

    def __init__(self, setup: Setup, network: Network, survey: Survey, part: int) -> None:
        self.network, self.part, self.numbers = network, part, np.flatnonzero(network.parts == part).tolist()
        starts = survey.starts(survey.moves[part])[-SAMPLE:]
        which = survey.moves[part][starts[0] if len(starts) else 0 :]
        self.starts, self.moves = survey.starts(which), np.diff(survey.starts(which), append=len(which))
        self.inputs = {n: usual_features(setup).parts[part][network.names[n]] for n in self.numbers}
        self.rows = {n: survey.rows(setup, network, n, which) for n in self.numbers}
        self._readers = Counter(given.extra for given in self.inputs.values())
        self._homes = {network.names[n]: n for n in self.numbers if network.names[n] in (BIAS, MOVE)}

    def usual(self, number: int) -> tuple[int, np.ndarray]:
        """The first row of the input that can stand in for this one, and what each of its rows would gain."""
        network, first = self.network, self.network.first_rows
        home = self._homes[MOVE if self.inputs[number].of_move else BIAS]
        shape = network.buckets[home], network.buckets[number]
        pairs = (self.rows[home] - first[home]) * shape[1] + self.rows[number] - first[number]
        counts = np.bincount(pairs, minlength=shape[0] * shape[1]).reshape(shape)
        counts = np.where(counts.any(1, keepdims=True), counts, counts.sum(0))
        return home, counts @ network.rows[first[number] : first[number + 1]] // np.maximum(1, counts.sum(1))[:, None]

    def worths(self) -> dict[int, float]:
        """For each input that may go, how far the scores of the likely moves shift against each other without it."""
        network, free = self.network, [n for n in self.numbers if n not in self._homes.values()]
        if not len(self.starts):
            return dict.fromkeys(free, 0.0)
        head, total = network.rows[self.part].astype(np.int32), sum(network.rows[rows] for rows in self.rows.values())
        scores, worths = np.clip(total, 0, LIMIT) @ head, {}
        gaps = np.repeat(np.maximum.reduceat(scores, self.starts), self.moves) - scores
        chances = _CHANCES[np.minimum(gaps // (ONE**2 // 16), len(_CHANCES) - 1)]
        chances = 1024 * chances // np.repeat(np.add.reduceat(chances, self.starts), self.moves)
        for number in free:
            home, usual = self.usual(number)
            without = (
                total
                - network.rows[self.rows[number]]
                + usual.astype(np.int16)[self.rows[home] - network.first_rows[home]]
            )
            shift = (np.clip(without, 0, LIMIT) @ head - scores) >> 8
            if self.part != network.critic:
                shift = shift - np.repeat(np.add.reduceat(shift * chances, self.starts) >> 10, self.moves)
            worths[number] = int((chances * shift * shift).sum()) / len(self.starts)
        return worths

    def cost(self, number: int) -> float:
        """In readings of a field. The inputs that read one zone share what it costs to sum it up."""
        given = self.inputs[number]
        each = self.moves.sum() / len(self.moves) if given.of_move else 1
        if given.extra and given.extra.is_zone:
            return each + SUMMED / self._readers[given.extra]
        return each * (WORKED_OUT if given.extra else 1)

    def is_free(self, number: int, kept: np.ndarray) -> bool:
        """Whether an input fits a group's blank place, and needs nothing more worked out."""
        given, others = self.inputs[number], [self.inputs[n] for n in self.numbers if kept[n]]
        has_room = sum(other.of_move == given.of_move for other in others) % GROUP > 0
        return has_room and given.extra in (None, *(other.extra for other in others))


def pruned(setup: Setup, network: Network, survey: Survey, budget: float, critic_budget: float) -> Network:
    """`budget` is the cost that an average decision may have. A part that the survey never met keeps its inputs."""
    parts = [_Sample(setup, network, survey, part) for part in range(network.critic + 1)]
    rows, kept = network.rows.astype(np.int64), np.ones(len(network.names), bool)
    shares, dear = [*(survey.met / max(1, survey.met.sum())), 1.0], []
    for group, left in ((parts[:-1], budget), (parts[-1:], critic_budget)):
        offers = [(worth / part.cost(n), n) for part in group if len(part.starts) for n, worth in part.worths().items()]
        for _, number in sorted(offers, reverse=True):
            part = parts[network.parts[number]]
            left -= shares[part.part] * part.cost(number)
            if left < 0:
                dear.append((part, number))
                kept[number] = False
    for part, number in dear:
        kept[number] = part.is_free(number, kept)
        if not kept[number]:
            home, usual = part.usual(number)
            rows[network.first_rows[home] : network.first_rows[home + 1]] += usual
    return replace(network, rows=np.clip(rows, -LIMIT, LIMIT).astype(np.int16)).with_inputs(kept)
