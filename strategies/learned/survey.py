"""A sample of the positions that come up in play, and what a network's inputs find in them."""

import numpy as np

from simulator.contract.setup import Setup
from strategies.learned.inputs import Input, inputs_of
from strategies.learned.network import Network


class Survey:
    """Sights from games in play, one for each move that was on offer. `moves[part]` lists a decision's.

    `met` counts each decision in the games that were sampled.
    """

    def __init__(self, sights: np.ndarray, met: np.ndarray) -> None:
        self._bytes, self._size = sights.view(np.uint8), sights.dtype.itemsize
        self._seat, self._move, self._place = (
            np.array(x) for x in (sights["table"]["seat"], sights["move"], sights["place"])
        )
        self.met, decision = met.copy(), np.array(sights["table"]["decision"])
        self.moves = [np.flatnonzero(decision == part) for part in range(len(met))] + [np.flatnonzero(self._place == 0)]

    def starts(self, which: np.ndarray) -> np.ndarray:
        """Which of some sights are the first of their decision."""
        return np.flatnonzero(self._place[which] == 0)

    def _each(self, given: np.ndarray | int, which: np.ndarray) -> np.ndarray:
        table = np.atleast_2d(given)
        seats, moves = table.shape
        return np.asarray(table[self._seat[which] if seats > 1 else 0, self._move[which] if moves > 1 else 0])

    def numbers(self, given: Input, which: np.ndarray) -> np.ndarray:
        """What lies at an input's place."""
        places = (which * self._size + self._each(given.offsets, which)) // given.item.itemsize
        return np.asarray(self._bytes.view(given.item)[places].astype(np.int64) >> self._each(given.bits, which))

    def look_up(self, table: np.ndarray, numbers: np.ndarray, which: np.ndarray) -> np.ndarray:
        table = np.atleast_2d(table)
        return np.asarray(table[self._seat[which] % len(table), numbers & 255])

    def rows(self, setup: Setup, network: Network, number: int, which: np.ndarray) -> np.ndarray:
        """Those that an input picks, as in play."""
        given = inputs_of(setup).parts[network.parts[number]][network.names[number]]
        skip, rows = network.coding(number, given)
        return self.look_up(rows, self.numbers(given, which) >> skip, which)
