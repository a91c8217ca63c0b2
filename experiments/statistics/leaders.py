"""The leader curve: how often whoever leads at each stage goes on to win, in games that have a winner and a loser."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from experiments.statistics.cells import Cell
from experiments.statistics.intervals import Estimate, figures, ratio
from experiments.stored.tables import Row
from simulator.engine.tally import TENTHS, WHOLE

EARLY = 2  # the tenth whose middle is a quarter of the game
SURE, SOFTNESS = 0.9, 0.02  # a hard limit would make a curve that runs close to it count for all or for nothing


def _chances(cell: Cell) -> np.ndarray:
    return ratio(cell["leader_wins"] / WHOLE, cell["decided"][:, None])


def _fair(cell: Cell) -> np.ndarray:
    return ratio(cell["winning_sides"] / len(cell.sides), cell["decided"])


def runaway(cell: Cell) -> Estimate:
    return cell.estimate(_chances(cell)[:, EARLY] - _fair(cell), (-1, 1), cell["decided"][0])


def settled(cell: Cell) -> Estimate:
    """The share of the stages at which the leader is all but sure to win."""
    return cell.estimate(special.expit((_chances(cell) - SURE) / SOFTNESS).mean(1), (0, 1), cell["decided"][0])


def leader_rows(cell: Cell) -> Iterator[Row]:
    for tenth in range(TENTHS if cell["decided"][0] else 0):
        chance = cell.estimate(_chances(cell)[:, tenth], (0, 1), cell["decided"][0], rate=True)
        yield {"stage": (tenth + 0.5) / TENTHS, **figures(chance, "chance"), "fair": _fair(cell)[0]}
