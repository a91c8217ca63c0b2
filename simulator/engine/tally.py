"""What is kept of the games played: whole numbers that merge in any order."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simulator.contract.game import Game
from simulator.contract.records import record

BLOCKS = 128
MAX_ENTRIES = 100  # of a strategy file
MAX_TURNS = 30_000
STAGES = ("early", "middle", "late")
MAX_GAME = 2**46  # a game's number is `deal * rotations + rotation`

ROW = record(dict.fromkeys(("winner", "ending", "turns", "rounds", "choices", "lead_changes", "margin"), int))


def block_type(game: Game) -> np.dtype[Any]:
    """The sums over all deals whose number leaves the same remainder by BLOCKS."""
    seats, kinds = game.max_players, len(game.kinds)
    shapes: dict[str, tuple[int, ...]] = {
        **dict.fromkeys(("deals", "games", "turns", "rounds", "choices", "open_turns", "lead_changes"), ()),
        **dict.fromkeys(("decided", "comebacks", "margin", "checksum", "trailing_winners", "finished_twice"), ()),
        **dict.fromkeys(("wins", "strategy_wins", "first_round"), (seats,)),
        "endings": (len(game.ending_names),),
        "events": (len(game.events),),
        **dict.fromkeys(("dealt", "dealt_squared", "dealt_won", "dealt_won_round"), (seats, kinds)),
        **dict.fromkeys(("drawn", "played", "played_won", "held", "wasted"), (kinds,)),
        **dict.fromkeys(("swaps", "swap_gain"), (len(STAGES), kinds)),
    }
    return record({name: (np.int64, *shape) for name, shape in shapes.items()})


def _pad(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    length = max(len(a), len(b))
    return np.pad(a, ((0, length - len(a)), (0, 0))), np.pad(b, ((0, length - len(b)), (0, 0)))


@dataclass(eq=False)
class Tally:
    """`lengths[n]` counts the games of n turns and of n rounds.

    `examples[n]` is MAX_GAME less the number of the first game of n turns, and likewise for the first game won from
    n behind at half time. So the greater entry wins a merge, and zero means that there was none.

    `applied[strategy, n]` says whether entry n of a user's strategy file ever applied.
    """

    blocks: np.ndarray
    lengths: np.ndarray
    examples: np.ndarray
    applied: np.ndarray

    @classmethod
    def empty(cls, game: Game, length: int = 0) -> "Tally":
        lengths, examples = np.zeros((2, length, 2), np.int64)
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

    def trimmed(self) -> "Tally":
        length = max((np.flatnonzero(a.ravel()).max(initial=0) // 2 + 1) for a in (self.lengths, self.examples))
        return replace(self, lengths=self.lengths[:length].copy(), examples=self.examples[:length].copy())

    def __add__(self, other: "Tally") -> "Tally":
        blocks = (self.matrix + other.matrix).view(self.blocks.dtype).reshape(BLOCKS)
        lengths, examples = np.add(*_pad(self.lengths, other.lengths)), np.maximum(*_pad(self.examples, other.examples))
        return Tally(blocks, lengths, examples, self.applied | other.applied)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tally) and all(map(np.array_equal, vars(self).values(), vars(other).values()))
