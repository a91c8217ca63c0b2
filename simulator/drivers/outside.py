"""The `step` driver as outside agents see it."""

from typing import Any

import numpy as np

from simulator.contract.records import View
from simulator.contract.setup import Setup
from simulator.drivers.step import Batch
from simulator.engine.referee import winners_of


class Games:
    """A batch of games in which the caller makes every move, forced ones too.

    `view` holds copies of the movers' views, and `legal` has a row of booleans for each game, all false at its end.
    """

    view: View
    legal: np.ndarray

    def __init__(self, setup: Setup, games: int, seed: int) -> None:
        self._batch = Batch(setup, seed, range(games))
        self.view, self.legal, _ = self._batch.observe()

    def step(self, moves: Any) -> None:
        """Make one move in each game. Those for finished games are ignored, and an illegal one changes nothing."""
        self.view, self.legal = self._batch.step(moves)

    @property
    def winners(self) -> np.ndarray:
        """A row of booleans for each game, one for each seat. All are false until it is over."""
        states, seats = self._batch.states, np.arange(self._batch.setup.players)
        return np.asarray(((winners_of(states) * states["table"]["over"])[:, None] >> seats) & 1, bool)
