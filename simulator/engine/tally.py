"""What is kept of the games played: whole numbers that merge in any order."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simulator.contract.game import Game, kept_with_first
from simulator.contract.records import record
from simulator.contract.setup import Setup

BLOCKS = 128
MAX_ENTRIES = 120  # of a strategy file
MAX_TURNS = 30_000
STAGES = ("early", "middle", "late")
MAX_GAME = 2**46  # a game's number is `deal * rotations + rotation`

ROW = record(dict.fromkeys(("winner", "ending", "turns", "rounds", "choices", "lead_changes", "margin"), int))


def named_moves(game: Game) -> list[tuple[int, str]]:
    """Each move that has a name of its own, after the number of its decision."""
    named = ((number, d.moves) for number, d in enumerate(game.decisions) if not isinstance(d.moves, int))
    return [(number, move) for number, moves in named for move in moves]


@kept_with_first
def block_type(game: Game, kinds: int | None = None) -> np.dtype[Any]:
    """The sums over all deals whose number leaves the same remainder by BLOCKS. Kernels leave room for new kinds."""
    seats, kinds = game.max_players, game.most_kinds if kinds is None else kinds
    shapes: dict[str, tuple[int, ...]] = {
        **dict.fromkeys(("deals", "games", "turns", "rounds", "choices", "open_turns", "lead_changes"), ()),
        **dict.fromkeys(("decided", "comebacks", "margin", "checksum", "trailing_winners", "finished_twice"), ()),
        **dict.fromkeys(("wins", "strategy_wins", "first_round"), (seats,)),
        "endings": (len(game.ending_names),),
        "events": (len(game.events),),
        **dict.fromkeys(("dealt", "dealt_squared", "dealt_won", "dealt_won_round"), (seats, kinds)),
        **dict.fromkeys(("drawn", "played", "played_won", "held", "wasted"), (kinds,)),
        **dict.fromkeys(("swaps", "swap_gain"), (len(STAGES), kinds)),
        **dict.fromkeys(("uses", "use_turns"), (2, kinds + len(named_moves(game)))),
    }
    return record({name: (np.int64, *shape) for name, shape in shapes.items()})


def _pad(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    shape = np.maximum(a.shape, b.shape)
    first, second = (np.pad(x, [(0, missing) for missing in shape - x.shape]) for x in (a, b))
    return first, second


@dataclass(eq=False)
class Tally:
    """`lengths[n]` counts the games of n turns and of n rounds, in two columns for each training of the players.
    Block b is played by training `b % trainings`, and players that were not trained count as one training.

    `examples[n]` is MAX_GAME less the number of the first game of n turns, and likewise for the first game won from
    n behind at half time. So the greater entry wins a merge, and zero means that there was none.

    `applied[strategy, n]` says whether entry n of a user's strategy file ever applied.
    """

    blocks: np.ndarray
    lengths: np.ndarray
    examples: np.ndarray
    applied: np.ndarray

    @classmethod
    def empty(cls, setup: Setup) -> "Tally":
        return cls.for_kernels(setup.game).trimmed(setup)

    @classmethod
    def for_kernels(cls, game: Game, length: int = 0, trainings: int = 1) -> "Tally":
        lengths, examples = np.zeros((length, 2 * trainings), np.int64), np.zeros((length, 2), np.int64)
        return cls(
            np.zeros(BLOCKS, block_type(game)), lengths, examples, np.zeros((game.max_players, MAX_ENTRIES), bool)
        )

    @property
    def matrix(self) -> np.ndarray:
        return self.blocks.view(np.int64).reshape(BLOCKS, -1)

    @property
    def games(self) -> int:
        return int(self.blocks["games"].sum())

    @property
    def deals(self) -> int:
        return int(self.blocks["deals"].sum())

    @property
    def trainings(self) -> int:
        return int(self.lengths.shape[1] // 2)

    def histograms(self, unit: str) -> np.ndarray:
        """The games of each length in turns or rounds, with a column for each training."""
        return self.lengths[:, ("turns", "rounds").index(unit) :: 2]

    def summed(self) -> "Tally":
        """With all its deals in one block. It packs far smaller, and gives the same figures but no intervals."""
        matrix = np.zeros_like(self.matrix)
        matrix[0] = self.matrix.sum(0)
        return replace(self, blocks=matrix.view(self.blocks.dtype).reshape(BLOCKS))

    def trimmed(self, setup: Setup) -> "Tally":
        """Without the room that kernels needed."""
        blocks = np.zeros(BLOCKS, block_type(setup.game, len(setup.copies)))
        for name in blocks.dtype.names or ():
            blocks[name] = self.blocks[name][tuple(map(slice, blocks[name].shape))]
        length = max(np.flatnonzero(a.ravel()).max(initial=0) // a.shape[1] + 1 for a in (self.lengths, self.examples))
        return Tally(blocks, self.lengths[:length].copy(), self.examples[:length].copy(), self.applied)

    def __add__(self, other: "Tally") -> "Tally":
        blocks = (self.matrix + other.matrix).view(self.blocks.dtype).reshape(BLOCKS)
        lengths, examples = np.add(*_pad(self.lengths, other.lengths)), np.maximum(*_pad(self.examples, other.examples))
        return Tally(blocks, lengths, examples, self.applied | other.applied)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tally) and all(map(np.array_equal, vars(self).values(), vars(other).values()))
