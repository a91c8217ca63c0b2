"""A trained player as plain arrays, and the same laid out in memory for kernels.

Each input's value falls into a bucket, and each bucket has a row of whole numbers. A move's score is
`head . max(0, the view's rows + the move's rows)`. There is a part like that for each decision, and a last one, the
critic, which judges the mover's chances from the view alone and is needed only to learn.
"""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from simulator.contract.game import MAX_DECISION_TYPES
from simulator.contract.records import record, roomy
from simulator.contract.setup import Setup
from simulator.engine.tally import BLOCKS
from simulator.files.errors import PakliError
from simulator.jit.masks import WIDE
from strategies.learned.features import Input, features_of, span_of
from strategies.learned.observation import layout_of
from strategies.learned.pieces import MAX_PIECES, PIECE, PROFILE

CHALLENGER = "challenger_"  # before the names of its arrays, among those of the network that it tested
LANES = 32
GROUP = 4  # readings come in groups, filled up with blank ones
_STAGGER = 32  # between two inputs' codes, or the few that are in use would compete for the same places in the cache
ONE = 512  # in a row
SHARP = 16.0  # of a greedy network
LIMIT = 8 * ONE - 1  # of a weight and of a lane's output, so that a score fits 32 bits
MAX_ROWS, MAX_INPUTS, MAX_READINGS, MAX_CODES = 2**16, 2**12, 2**21, 2**23

# A part's inputs are `first` to `middle` for the view and on to `stop` for the move. Its readings are those of the
# view for each seat, from `of_view`, and those of the move for each seat and move, from `of_move`.
# Its `pieces` are those to work out: up to `viewed` for the view, on to `judged` for the critic, and from MAX_PIECES
# to `moved` for each move.
PART = record(
    dict.fromkeys(("first", "middle", "stop", "of_view", "of_move", "viewed", "judged", "moved"), np.int64),
    {"pieces": (np.uint8, 2 * MAX_PIECES)},
)
# A reading is one number: the bits to skip, an offset in the observation from bit 8, and a place in `codes` from
# bit 32. The `low_bits` of what it finds there are added to that place, and `codes` gives the row.
MOUNTED = record(
    {
        "rows": (np.int16, MAX_ROWS, LANES),
        "profiles": (np.int16, WIDE, PROFILE),
        "pieces": (PIECE, 2, MAX_PIECES),
        "parts": (PART, MAX_DECISION_TYPES + 1),
    },
    dict.fromkeys(("critic", "moves", "noise", "low_bits", "table_at", "me_at", "observation_bytes"), np.int64),
    dict.fromkeys(("table_bytes", "me_bytes", "typed"), np.int64),
    {"first_rows": (int, MAX_INPUTS + 1), "readings": (np.int64, MAX_READINGS), "codes": (np.uint16, MAX_CODES)},
)


def ask_for(part: Any, of_view: set[int], of_critic: set[int], of_move: set[int]) -> None:
    """Set the pieces of a PART."""
    part["viewed"], part["judged"], part["moved"] = len(of_view), len(of_view | of_critic), MAX_PIECES + len(of_move)
    part["pieces"][: part["judged"]] = sorted(of_view) + sorted(of_critic - of_view)
    part["pieces"][MAX_PIECES : part["moved"]] = sorted(of_move)


@dataclass(frozen=True, eq=False)
class Network:
    """Input n belongs to `parts[n]`, and has `buckets[n]` buckets of `2 ** shifts[n]` values each, from `lows[n]` on.

    Inputs are in order of their part: the bias, the view's, the move's. `rows` has each part's head, and then the
    buckets. A move's chance goes with `exp(sharpness * score)`.
    """

    names: np.ndarray
    parts: np.ndarray
    lows: np.ndarray
    shifts: np.ndarray
    buckets: np.ndarray
    rows: np.ndarray
    sharpness: np.ndarray
    typed: np.ndarray = field(default_factory=lambda: np.array(False))

    @property
    def critic(self) -> int:
        return int(self.parts[-1])

    @property
    def mixing(self) -> "Network":
        """The same, with the odds that it learnt."""
        return replace(self, sharpness=np.array(1.0))

    @property
    def greedy(self) -> "Network":
        return replace(self, sharpness=np.array(SHARP))

    @property
    def is_mixing(self) -> bool:
        return bool(self.sharpness == 1)

    @functools.cached_property
    def first_rows(self) -> np.ndarray:
        """Of each input, and then the number of rows."""
        return np.cumsum([self.critic + 1, *self.buckets])

    def rows_of(self, number: int, values: np.ndarray) -> np.ndarray:
        bucket = np.clip((values - self.lows[number]) >> self.shifts[number], 0, self.buckets[number] - 1)
        return np.asarray(self.first_rows[number] + bucket)

    def coding(self, number: int, given: Input, span: int) -> tuple[int, np.ndarray]:
        """An input's row comes from bits with `span` values: those to skip before them, and `rows[seat, value]`.

        They are taken for the nearest number to the buckets that has them, so a number far beyond those wraps round.
        """
        if given.meaning is not None:
            return 0, np.atleast_2d(self.rows_of(number, given.meaning))
        skip = min(int(self.shifts[number]), 8 * (given.item.itemsize - 1), 24)
        middle = (self.lows[number] + (self.buckets[number] << self.shifts[number]) // 2) >> skip
        own = min(span, 2 ** (8 * min(4, given.item.itemsize) - skip))  # the bits above belong to something else
        nearest = middle + (np.arange(span) - middle + own // 2) % own - own // 2
        return skip, np.atleast_2d(self.rows_of(number, nearest << skip))

    def with_inputs(self, kept: np.ndarray) -> "Network":
        rows = self.rows[np.concatenate([np.ones(self.critic + 1, bool), np.repeat(kept, self.buckets)])]
        arrays = {name: getattr(self, name)[kept] for name in ("names", "parts", "lows", "shifts", "buckets")}
        return replace(self, **arrays, rows=rows)

    def arrays(self, prefix: str = "") -> dict[str, np.ndarray]:
        return {prefix + own.name: getattr(self, own.name) for own in fields(self)}

    @classmethod
    def of(cls, arrays: Any, prefix: str = "") -> "Network":
        return cls(**{own.name: arrays[prefix + own.name] for own in fields(cls) if prefix + own.name in arrays})

    def inputs(self, setup: Setup) -> list[Input]:
        known = features_of(setup, bool(self.typed)).parts
        try:
            return [known[part][name] for part, name in zip(self.parts, self.names.tolist(), strict=True)]
        except LookupError as error:
            raise PakliError(f"the stored players look at {error}, which {setup.game.title} no longer has.") from None

    def mount(self, setup: Setup) -> np.ndarray:
        """One MOUNTED record."""
        memory, inputs, span, typed = roomy(MOUNTED), self.inputs(setup), span_of(setup), bool(self.typed)
        layout = layout_of(setup.game, typed)
        mounted, seats, readings, codes = memory[0], np.arange(setup.players)[:, None], [], span
        mounted["pieces"], mounted["low_bits"], mounted["typed"] = layout.pieces, span - 1, typed
        mounted["table_at"], mounted["me_at"] = layout.at("table"), layout.at("me")
        mounted["table_bytes"], mounted["me_bytes"] = layout.type["table"].itemsize, layout.type["me"].itemsize
        mounted["observation_bytes"] = layout.type.itemsize
        mounted["codes"][:codes] = MAX_ROWS - 1  # a blank reading finds a row of zeros
        mounted["rows"][: len(self.rows)], mounted["profiles"] = self.rows, features_of(setup, typed).profiles
        mounted["first_rows"][: len(self.first_rows)] = self.first_rows
        mounted["critic"], mounted["moves"], mounted["noise"] = self.critic, setup.moves, round(ONE / self.sharpness)
        for number, given in enumerate(inputs):
            skip, rows = self.coding(number, given, span)
            mounted["codes"][codes : codes + rows.size] = rows.ravel()
            reading = (codes + span * (seats % len(rows))) << 32 | given.offsets << 8 | (given.bits + skip)
            readings.append(np.broadcast_to(reading, (setup.players, setup.moves if given.of_move else 1)))
            codes += rows.size + _STAGGER
        pieces: defaultdict[tuple[int, bool], set[int]] = defaultdict(set)
        for number, given in zip(self.parts.tolist(), inputs, strict=True):
            if given.extra:  # an input of the move may read a piece of the view, such as a hand's sum
                pieces[number, given.extra.of_move].add(given.extra.piece)
        order, used = 2 * self.parts + [given.of_move for given in inputs], 0
        for number, part in enumerate(mounted["parts"][: self.critic + 1]):
            part["first"], part["middle"], part["stop"] = np.searchsorted(order, 2 * number + np.arange(3))
            for half, first, stop in (("view", part["first"], part["middle"]), ("move", part["middle"], part["stop"])):
                blanks = [0 * readings[first]] * ((first - stop) % GROUP) if stop > first else []
                own = np.stack([*readings[first:stop], *blanks], -1).ravel() if stop > first else np.zeros(GROUP, int)
                mounted["readings"][used : used + len(own)], part[f"of_{half}"] = own, used
                used += len(own)
            ask_for(part, pieces[number, False], pieces[self.critic, False], pieces[number, True])
        return memory


class Ensemble:
    """Networks ready to play. `addresses[block]` is that of the one that plays the deals of a block."""

    def __init__(self, setup: Setup, networks: Sequence[Network]) -> None:
        self.layout = layout_of(setup.game, bool(networks[0].typed))
        self.mounted = [network.mount(setup) for network in networks]
        self.needs_history = any(x.extra in self.layout.historic for own in networks for x in own.inputs(setup))
        self.addresses = np.resize([memory.ctypes.data for memory in self.mounted], BLOCKS).astype(np.int64)
