"""How a seat fares by which of its deck's cards come early. The shuffle decides that, so it is an experiment."""

from dataclasses import dataclass

import numpy as np

from simulator.contract.setup import Setup
from simulator.drivers.step import BATCH, BATCH_BYTES, Batch
from simulator.engine.referee import winners_of
from simulator.engine.seating import Seating
from simulator.engine.tally import BLOCKS, Tally
from simulator.script.runtime.memory import OWN

SEATS, EARLY, EARLY_SQUARED, PAID, EARLY_PAID = range(5)


def _early_copies(setup: Setup, states: np.ndarray) -> np.ndarray:
    """By game, seat and card: the copies that a seat brought, less those in the bottom half of its deck."""
    own, rules = states["hidden"][OWN], setup.rules[OWN]
    games, tokens = np.nonzero(np.arange(own["face"].shape[1]) < own["tokens"][:, None])
    games, tokens = games[tokens >= len(setup.deck)], tokens[tokens >= len(setup.deck)]
    home, zone, place, face = (own[name][games, tokens] for name in ("back", "zone", "place", "face"))
    sizes = np.zeros((len(states), len(rules.owner)), int)
    np.add.at(sizes, (games, home), 1)
    is_late = (zone == home) & (rules.ordered[home] > 0) & (place < sizes[games, home] // 2)
    early = np.zeros((len(states), setup.players, len(setup.cards)), np.int64)
    np.add.at(early, (games, rules.owner[home], face), ~is_late)
    return early


def _payoffs(setup: Setup, states: np.ndarray) -> np.ndarray:
    """The referee's, by game and seat."""
    sides = setup.sides
    if not setup.game.best_score:
        return np.asarray(winners_of(states)[:, None] >> np.arange(setup.players) & 1)
    scores = setup.game.score_sign * states["notes"]["scores"]
    by_side = [scores[:, list(seats)].sum(1) * (sides.scale // len(seats)) for seats in sides.seats]
    return np.stack(by_side, 1)[:, list(sides.of_seat)]


@dataclass(frozen=True)
class EarlyDraws:
    """Its tally has an item for each deck and card, in that order."""

    def play(self, setup: Setup, seating: Seating, seed: int, deals: range) -> Tally:
        tally = Tally.for_kernels(setup.game, trainings=seating.trainings).trimmed(setup)
        sums = np.zeros((BLOCKS, len(setup.lists), len(setup.cards), 5), np.int64)
        size = max(1, min(BATCH, BATCH_BYTES // setup.game.state_type.itemsize) // seating.rotations)
        for first in range(0, max(1, len(deals)), size):
            own = np.array(deals[first : first + size], np.int64)
            numbers = (own[:, None] * seating.rotations + np.arange(seating.rotations)).ravel()
            batch, blocks = Batch(setup, seed, numbers, seating), numbers // seating.rotations % BLOCKS
            early = _early_copies(setup, batch.states)
            batch.play_on()
            paid = np.broadcast_to(_payoffs(setup, batch.states)[:, :, None], early.shape)
            fields = np.stack([np.ones_like(early), early, early**2, paid, early * paid], -1)
            np.add.at(sums, (blocks[:, None], batch.states["table"]["roles"][:, : setup.players]), fields)
            np.add.at(tally.blocks["deals"], own % BLOCKS, 1)
            np.add.at(tally.blocks["games"], blocks, 1)
        tally.probed = sums.reshape(BLOCKS, -1, 5)
        return seating.add_applied(tally)
