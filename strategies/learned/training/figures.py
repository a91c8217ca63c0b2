"""Whether two tables of players would put other figures in a report. Each is given as the blocks of the same deals."""

import math

import numpy as np

from simulator.contract.setup import Setup
from strategies.learned.training.rewards import Typical
from strategies.learned.training.trainer import Measured

SURE = 3  # standard errors
RESULTS, TURNS, ENDINGS, PLAYS = 0.04, 0.05, 0.05, 0.04  # of a span, of the turns, of the games, of all cards played


def _moved(before: np.ndarray, after: np.ndarray, field: str, tolerance: float) -> bool:
    """Whether any of a field's means for a game has surely moved by more than the tolerance."""
    changes = (after[field] - before[field]).reshape(len(before), -1) / before["games"][:, None]
    return any(abs(x.mean) > tolerance + SURE * x.error for x in map(Measured.of, changes.T.tolist()))


def results_moved(setup: Setup, before: np.ndarray, after: np.ndarray, typical: Typical) -> bool:
    return _moved(before, after, "paid" if setup.game.best_score else "wins", RESULTS * typical.span(setup))


def figures_moved(setup: Setup, before: np.ndarray, after: np.ndarray, typical: Typical) -> bool:
    turns, plays = (math.fsum(before[field].ravel()) / before["games"].sum() for field in ("turns", "played"))
    tolerances = {"turns": TURNS * turns, "choices": TURNS * turns, "endings": ENDINGS, "played": PLAYS * plays}
    return results_moved(setup, before, after, typical) or any(
        _moved(before, after, *pair) for pair in tolerances.items()
    )
