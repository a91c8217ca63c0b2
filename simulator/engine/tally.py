"""What is kept of the games played: whole numbers that merge in any order."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from simulator.contract.game import MAX_PLAYERS, Game, kept_with_first
from simulator.contract.records import record, roomy
from simulator.contract.setup import Setup
from simulator.engine.bins import BINS, NEAR
from simulator.files.errors import PakliError

BLOCKS = 128
MAX_ENTRIES = 120  # of a strategy file
MAX_TURNS = 30_000
STAGES = ("early", "middle", "late")
MAX_GAME = 2**46  # a game's number is `deal * rotations + rotation`
FIRST_UNFINISHED, FIRST_DRAWN, FIRST_WIN = range(3)  # rows of the examples' last column; a win for each seat
IN_PLAY = FIRST_WIN + MAX_PLAYERS  # and then a row for each card of a script, with 1 if any game had it in play
TENTHS, WHOLE = 10, 27_720  # the leader is noted in the middle of each tenth. Any number of leaders divides a whole
LIMB = 20  # bits. A score's square is summed in three parts, none of which outgrows a tally


@kept_with_first
def row_type(game: Game) -> np.dtype[Any]:
    """What can be kept of a single game. `winners` are seats, as bits."""
    counts = dict.fromkeys(("winner", "winners", "ending", "turns", "rounds", "choices", "lead_changes"), int)
    scores = {"scores": (np.int64, game.max_players if game.best_score else 1)}
    return record(counts, {"margin": np.int64}, scores, {"roles": (np.int8, game.max_players if game.roles else 1)})


def named_moves(game: Game) -> list[tuple[int, str]]:
    """Each move that has a name of its own, after the number of its decision."""
    named = ((number, d.moves) for number, d in enumerate(game.decisions) if not isinstance(d.moves, int))
    return [(number, move) for number, moves in named for move in moves]


@kept_with_first
def block_type(game: Game, kinds: int | None = None) -> np.dtype[Any]:
    """The sums over all deals whose number leaves the same remainder by BLOCKS. Kernels leave room for new kinds.

    Of the games that anyone `won`, the `decided` ones also had a loser, and the `shared` ones several winning sides.
    What is named `paid` is a sum of the referee's payoffs, and `asked` counts the games that had a decision.
    `winning_sides` and `leader_wins` are of the decided games. Sides that lead together each count for their part.
    """
    seats, kinds, roles = game.max_players, game.most_kinds if kinds is None else kinds, len(game.roles)
    shapes: dict[str, tuple[int, ...]] = {
        **dict.fromkeys(("deals", "games", "turns", "rounds", "choices", "open_turns", "lead_changes"), ()),
        **dict.fromkeys(("decided", "comebacks", "margin", "checksum", "trailing_winners", "finished_twice"), ()),
        **dict.fromkeys(("won", "shared", "far_scores", "winning_sides"), ()),
        "leader_wins": (TENTHS,),
        **dict.fromkeys(("wins", "team_wins", "first_round", "scores", "paid", "team_paid"), (seats,)),
        "squares": (3,),
        "asked": (len(game.decisions),),
        "endings": (len(game.ending_names),),
        "events": (len(game.events),),
        **dict.fromkeys(("dealt", "dealt_squared", "dealt_paid", "dealt_won_round"), (seats, kinds)),
        **dict.fromkeys(("drawn", "played", "played_paid", "held", "wasted"), (kinds,)),
        **dict.fromkeys(("swaps", "swap_gain"), (len(STAGES), kinds)),
        **dict.fromkeys(("uses", "use_turns"), (2, kinds + len(named_moves(game)))),
    }
    if game.may_have_roles:
        shapes |= {"cast": (seats, roles), "role_dealt": (roles, kinds)}
        shapes |= dict.fromkeys(("role_paid", "role_first_round"), (roles,))
        shapes |= dict.fromkeys(("met", "met_paid"), (roles, roles))
    return record({name: (np.int64, *shape) for name, shape in shapes.items()})


def _used(rows: np.ndarray) -> np.ndarray:
    return rows[: np.flatnonzero(rows != 0).max(initial=0) // math.prod(rows.shape[1:]) + 1].copy()


def _pad(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if a.shape == b.shape:
        return a, b
    shape = np.maximum(a.shape, b.shape)
    first, second = (np.pad(x, [(0, missing) for missing in shape - x.shape]) for x in (a, b))
    return first, second


@dataclass(eq=False)
class Tally:
    """`lengths[n]` counts the games of n turns and of n rounds, in two columns for each training of the players.
    Block b is played by training `b % trainings`, and players that were not trained count as one training.

    `examples[n]` is MAX_GAME less the number of the first game of n turns, and likewise for the first game won from
    n behind at half time, and for the first with each result. So the greater entry wins a merge, and zero means that
    there was none.

    `scores[bin, seat, won]` counts the final standings, in the bins of `bins.py`.

    `applied[strategy, n]` says whether entry n of a user's strategy file ever applied.

    `probed` has a probe's own sums, mostly by block, item and field.
    """

    blocks: np.ndarray
    lengths: np.ndarray
    examples: np.ndarray
    scores: np.ndarray
    applied: np.ndarray
    probed: np.ndarray = field(default_factory=lambda: np.zeros((0, 0, 0), np.int64))

    @classmethod
    def empty(cls, setup: Setup) -> "Tally":
        return cls.for_kernels(setup.game).trimmed(setup)

    @classmethod
    def for_kernels(cls, game: Game, length: int = 0, trainings: int = 1) -> "Tally":
        lengths, examples = np.zeros((length, 2 * trainings), np.int64), np.zeros((length, 3), np.int64)
        scores = roomy(np.int64, BINS * game.max_players * 2).reshape(BINS, -1, 2)
        applied = np.zeros((game.max_players, MAX_ENTRIES), bool)
        return cls(np.zeros(BLOCKS, block_type(game)), lengths, examples, scores, applied)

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
        scores = self.scores if blocks["far_scores"].any() else self.scores[: 2 * NEAR]
        return Tally(blocks, _used(self.lengths), _used(self.examples), _used(scores), self.applied)

    def __add__(self, other: "Tally") -> "Tally":
        blocks = (self.matrix + other.matrix).view(self.blocks.dtype).reshape(BLOCKS)
        probed = np.add(*_pad(self.probed, other.probed))
        if max(np.abs(sums).max(initial=0) for sums in (blocks.view(np.int64), probed)) > 2**62:
            raise PakliError("the scores are too large to add up over so many games. Count them in a larger unit.")
        lengths, examples = np.add(*_pad(self.lengths, other.lengths)), np.maximum(*_pad(self.examples, other.examples))
        scores = np.add(*_pad(self.scores, other.scores))
        return Tally(blocks, lengths, examples, scores, self.applied | other.applied, probed)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tally) and all(map(np.array_equal, vars(self).values(), vars(other).values()))
