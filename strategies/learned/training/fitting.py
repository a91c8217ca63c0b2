"""Gives a network its inputs and their buckets from a survey of positions, and keeps what an earlier network knew."""

import itertools
import math
import random
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from simulator.contract.cards import NO_CARD
from simulator.contract.setup import Setup
from strategies.learned.features import BIAS, CARDS, MOVE, SEATS, Input, span_of, usual_features
from strategies.learned.network import GROUP, LANES, MAX_INPUTS, MAX_READINGS, MAX_ROWS, ONE, Network
from strategies.learned.pieces import HUGE
from strategies.learned.policy import MAX_PART

MOST_BUCKETS = 32
HEAD, TELLING, OF_MOVE, OF_VIEW = 0.1, 1.5, 0.08, 0.06  # the sizes that weights start with


class Survey:
    """Observations from games in play, one for each move that was on offer. `moves[part]` lists a decision's.

    `met` counts each decision in the games that were sampled.
    """

    def __init__(self, observations: np.ndarray, met: np.ndarray) -> None:
        self._bytes, self._size = observations.view(np.uint8), observations.dtype.itemsize
        self._seat, self._move, self._place = (
            np.array(x) for x in (observations["table"]["seat"], observations["move"], observations["place"])
        )
        self.met, decision = met.copy(), np.array(observations["table"]["decision"])
        self.moves = [np.flatnonzero(decision == part) for part in range(len(met))] + [np.flatnonzero(self._place == 0)]

    def starts(self, which: np.ndarray) -> np.ndarray:
        """Which of some observations are the first of their decision."""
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
        return np.asarray(table[self._seat[which] % len(table), numbers & table.shape[1] - 1])

    def rows(self, setup: Setup, network: Network, number: int, which: np.ndarray) -> np.ndarray:
        """Those that an input picks, as in play."""
        given = usual_features(setup).parts[network.parts[number]][network.names[number]]
        skip, rows = network.coding(number, given, span_of(setup))
        return self.look_up(rows, self.numbers(given, which) >> skip, which)


class Candidate(NamedTuple):
    part: int
    of_move: bool
    name: str
    low: int
    shift: int
    buckets: int


def _holds(what: str, numbers: np.ndarray, setup: Setup) -> bool:
    """Whether some numbers look like cards, or like seats."""
    count, no_card = len(setup.cards) if what == CARDS else setup.players, setup.game.capacity.no_card
    real = numbers[(numbers != no_card) & (numbers != -1)]
    if not len(real) or real.min() < 0 or real.max() >= count:
        return False
    return what == SEATS or bool(real.max() >= 0.75 * (count - 1) or (numbers == no_card).any())


def _buckets(values: np.ndarray, cards: int) -> tuple[int, int, int]:
    low, high = int(values.min()), int(values.max())
    if high == NO_CARD and values[values < high].max() < cards < 64:  # then NO_CARD wraps round to the first bucket
        return -1, 0, cards + 1
    shift = ((high - low) // MOST_BUCKETS).bit_length()
    return low >> shift << shift, shift, (high >> shift) - (low >> shift) + 1


def _candidates(setup: Setup, survey: Survey, part: int) -> Iterator[Candidate]:
    """The inputs that vary in a part of the survey, and are not another one over again."""
    moves, seen = survey.moves[part], set()
    views = moves[survey.starts(moves)]
    for name, given in usual_features(setup).parts[part].items():
        if name in (BIAS, MOVE):
            yield Candidate(part, given.of_move, name, 0, 0, setup.moves if name == MOVE else 1)
        if not len(moves):
            continue
        which = moves if given.of_move else views
        values = survey.numbers(given, which)
        if given.holds and not _holds(given.holds, values, setup):
            continue
        if given.meaning is not None:
            values = survey.look_up(given.meaning, values, which)
        if -HUGE < values.min() < values.max() < HUGE and (shape := _pattern(values)) not in seen:
            seen.add(shape)
            if name != MOVE:
                yield Candidate(part, given.of_move, name, *_buckets(values, len(setup.cards)))


def blank(setup: Setup) -> Network:
    """One that plays at random."""
    decisions = len(setup.game.decisions)
    zeros, parts = np.zeros(decisions + 1, np.int64), np.arange(decisions + 1)
    names, rows = np.array([BIAS] * len(parts)), np.zeros((2 * len(parts), LANES), np.int16)
    return Network(names, parts, zeros, zeros, zeros + 1, rows, np.array(1.0), np.array(bool(setup.game.script)))


def _pattern(values: np.ndarray) -> bytes:
    """The same for two inputs that tell the same positions apart."""
    first = np.zeros(values.max() - values.min() + 1, np.int32)
    first[values[::-1] - values.min()] = np.arange(len(values))[::-1]
    return first[values - values.min()].tobytes()


def _first_size(setup: Setup, choice: Candidate) -> float:
    """What tells one sort of move from another starts large. Then each sort has lanes of its own from the start, in
    which the view can favour it. Otherwise a decision may never learn to look at the view."""
    if not choice.of_move:
        return OF_VIEW
    decision = setup.game.decisions[choice.part]
    by_name = choice.name == MOVE and not (decision.picks_card and not decision.moves) and not decision.per_player
    return TELLING if by_name or choice.name in ("kind of the card", "steps to the owner") else OF_MOVE


def grown(setup: Setup, survey: Survey, seed: int, old: Network | None = None) -> Network:
    """A network with every input that the survey suggests. It plays much as the old one did, or else at random."""
    parts, generator = len(survey.moves), random.Random(seed)
    chosen: list[Candidate] = []
    for part in range(parts):
        fitting = MAX_READINGS // (parts * setup.players * setup.moves) - GROUP
        own = list(_candidates(setup, survey, part))[: min(MAX_PART, MAX_INPUTS // parts, max(2, fitting))]
        own = own[: np.searchsorted(np.cumsum([choice.buckets for choice in own]), MAX_ROWS // parts - 1)]
        chosen += sorted(own, key=lambda choice: choice.of_move)
    known = {key: n for n, key in enumerate(zip(old.parts, old.names, strict=True))} if old else {}
    rows = [old.rows[:parts] if old else np.resize([1, -1], (parts, LANES)) * int(HEAD * ONE)]
    for choice in chosen:
        noise = np.frombuffer(generator.randbytes(choice.buckets * LANES), np.int8).reshape(-1, LANES)
        if old and (choice.part, choice.name) in known:
            middles = choice.low + (np.arange(choice.buckets) << choice.shift) + (1 << choice.shift) // 2
            rows.append(old.rows[old.rows_of(known[choice.part, choice.name], middles)])
        else:
            size = 0 if old else _first_size(setup, choice)
            rows.append(noise.astype(int) * int(size * ONE) // 128)
    part_of, _, names, lows, shifts, buckets = map(np.array, zip(*chosen, strict=True))
    arrays = {"names": names, "parts": part_of, "lows": lows, "shifts": shifts, "buckets": buckets}
    return replace(blank(setup), **arrays, rows=np.concatenate(rows).astype(np.int16))


def shares_and_ranks(setup: Setup, network: Network, survey: Survey) -> np.ndarray:
    """For each row: the share of positions that have it, and how many standard deviations it is from the mean."""
    found = np.zeros((2, len(network.rows)))
    for number, (first, stop) in enumerate(itertools.pairwise(network.first_rows)):
        rows = survey.rows(setup, network, number, survey.moves[network.parts[number]][-2000:])
        counts = np.bincount(rows - first, minlength=stop - first) + (not len(rows))
        places = np.arange(stop - first) - (np.arange(stop - first) * counts).sum() / counts.sum()
        spread = math.sqrt(math.fsum(counts * places * places) / counts.sum())
        found[:, first:stop] = counts / counts.sum(), np.clip(places / max(spread, 0.25), -4, 4)
    return found


def transferred(setup: Setup, network: Network, kept: float = 1.0) -> Network:
    """A network from other rules, less the inputs that these lack, and with this share of its buckets' weights."""
    known = usual_features(setup).parts
    network = network.with_inputs(
        np.array([name in known[part] for part, name in zip(network.parts, network.names.tolist(), strict=True)])
    )
    heads, buckets = np.split(network.rows, [network.critic + 1])
    return replace(network, rows=np.concatenate([heads, (buckets * kept).astype(np.int16)]))
