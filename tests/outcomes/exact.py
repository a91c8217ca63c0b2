"""The true figures of showdown.py, by going through every deal. Nothing here comes from Pakli."""

import itertools
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
SHOWDOWN, CHIPS, CIRCLE = (str(HERE / f"{name}.py") for name in ("showdown", "chips", "circle"))
VALUES = np.array([0, 1, 1, 2, 3, 4, 5, 12])
ACE, FIRST_ADDS = 7, np.array([1, 0, 0, 0])
SIDES = {"none": [[0], [1], [2], [3]], "pairs": [[0, 2], [1, 3]], "one_against_three": [[0], [1, 2, 3]]}
HIGHEST = '[[prefer]]\nscore = "card.value"'
DEALS = np.array(list(itertools.permutations(range(8)))).reshape(-1, 4, 2)  # a random player plays its first card


def shown(greedy=()):
    """Each seat's figure in each deal. The greedy seats play their higher card."""
    values = VALUES[DEALS]
    return np.where([seat in greedy for seat in range(4)], values.max(2), values[:, :, 0]) + FIRST_ADDS


def side_means(figures, teams):
    return np.stack([figures[:, seats].mean(1) for seats in SIDES[teams]], 1)


def side_wins(figures, teams):
    means = side_means(figures, teams)
    return np.isclose(means, means.max(1, keepdims=True))


def holds(row, truth):
    """Within twice its 95% interval, which is four standard errors."""
    middle, width = (row.low + row.high) / 2, row.high - row.low
    return abs(middle - truth) <= width
