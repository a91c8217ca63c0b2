"""Which roles meet in which deal, when they are to meet evenly. A cast gives each seat a role."""

import functools
import itertools
import math
import random

import numpy as np

from simulator.contract.game import MAX_PLAYERS
from simulator.engine.tally import BLOCKS

MOST_IN_A_BLOCK = 512  # a longer study goes through its casts again


def _pool(roles: int, players: int) -> list[int]:
    """A role is at the table twice only where the seats outnumber the roles."""
    return list(range(roles)) * math.ceil(players / roles)


def _unturned(cast: tuple[int, ...]) -> tuple[int, ...]:
    """The same for all casts that rotation turns into each other."""
    return min(cast[n:] + cast[:n] for n in range(len(cast)))


def covers(roles: int, players: int, deals: int) -> bool:
    """Whether so many deals can go through every match-up, in every order round the table."""
    return math.perm(len(_pool(roles, players)), players) // players <= min(deals, BLOCKS * MOST_IN_A_BLOCK)


def _every(pool: list[int], players: int) -> list[list[int]]:
    return [
        [pool[first], *(pool[place] for place in rest)]
        for first in range(len(pool))
        for rest in itertools.permutations(range(first + 1, len(pool)), players - 1)
    ]


def _sampled(pool: list[int], players: int, count: int, generator: random.Random) -> list[list[int]]:
    """The roles stand in a shuffled ring, and each row of neighbours is a cast. So each plays as often as another."""
    casts: list[list[int]] = []
    while len(casts) < count:
        ring = 2 * generator.sample(pool, len(pool))
        casts += [ring[first : first + players] for first in range(len(pool))]
    return casts[:count]


@functools.lru_cache(4)
def schedule(roles: int, players: int, deals: int, seed: int) -> np.ndarray:
    """A row for each deal. Each block has a stretch of the list to itself, so that the blocks are alike if it is
    complete, and their spread holds the luck of the sample if it is not."""
    pool, generator = _pool(roles, players), random.Random(seed)
    each = min(math.ceil(deals / BLOCKS), MOST_IN_A_BLOCK)
    if covers(roles, players, deals):
        casts = _every(pool, players)
        generator.shuffle(casts)
        if each == MOST_IN_A_BLOCK >= len(casts):
            each -= each % len(casts)
    else:
        casts = _sampled(pool, players, min(deals, BLOCKS * each), generator)
    blocks = np.arange(min(deals, BLOCKS * each)) % BLOCKS
    places = np.argsort(np.argsort(blocks, kind="stable"))
    rows = np.zeros((len(places), MAX_PLAYERS), np.int8)
    rows[:, :players] = np.array(casts)[places % len(casts)]
    return rows


def different(rows: np.ndarray, players: int) -> int:
    return len({_unturned(tuple(row)) for row in rows[:, :players].tolist()})
