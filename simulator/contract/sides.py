"""Which seats play together, and how a line-up is seated at such a table."""

import functools
import math
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from simulator.files.errors import PakliError
from simulator.files.names import fold

T = TypeVar("T")
ALL = "all"
_MEND = 'Give a list of seats for each side, such as [[0, 2], [1, 3]] or {"fox": [0], "geese": [1, 2]}, or "all".'


@dataclass(frozen=True)
class Sides:
    """Where nobody has a partner and no side has a name, each seat is a side, with the seat's number and no name.

    A team is the players of one side. The last of a line-up's teams fills the remaining sides, and the last of a team's
    players its remaining seats.
    """

    seats: tuple[tuple[int, ...], ...]
    names: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.seats)

    @property
    def players(self) -> int:
        return sum(map(len, self.seats))

    @property
    def against_game(self) -> bool:
        """In a co-operative game or a solitaire, no seat has a rival."""
        return len(self) == 1

    @property
    def scale(self) -> int:
        """A side's standing is the mean of its seats'. Times this, it is a whole number."""
        return math.lcm(*map(len, self.seats))

    @functools.cached_property
    def of_seat(self) -> list[int]:
        return [next(n for n, own in enumerate(self.seats) if seat in own) for seat in range(self.players)]

    def filled(self, teams: Sequence[T]) -> list[T]:
        return [teams[min(side, len(teams) - 1)] for side in range(len(self))]

    def rotations(self, teams: Sequence[Sequence[str]]) -> tuple[int, int]:
        """How many take each team through the sides, and how many times that to take partners through their seats."""
        if all(len(set(team)) == 1 for team in teams):
            return len(self), 1
        return len(self) if len(set(map(tuple, teams))) > 1 else 1, self.scale

    def seated(self, teams: Sequence[Sequence[T]], across: int, within: int) -> list[tuple[int, T]]:
        """Each seat's team and player, with the teams `across` sides further on, and partners `within` seats.

        A side that is too small for its team goes without the first of them.
        """
        found = []
        for seat, side in enumerate(self.of_seat):
            number, own = min((side - across) % len(self), len(teams) - 1), self.seats[side]
            team = teams[number][-len(own) :]
            found.append((number, team[min((own.index(seat) - within) % len(own), len(team) - 1)]))
        return found


def read_sides(given: Any, players: int) -> Sides:
    alone = tuple((seat,) for seat in range(players))
    if isinstance(given, str) and fold(given) == ALL:
        given = [range(players)]
    try:
        listed = given.values() if isinstance(given, Mapping) else alone if given is None else given
        seats = tuple(tuple(sorted(map(operator.index, side))) for side in listed)
    except TypeError:
        raise PakliError(f"the game's sides are {given!r}. {_MEND}") from None
    if not all(seats) or sorted(seat for side in seats for seat in side) != list(range(players)):
        raise PakliError(
            f"the game's sides are {[list(side) for side in seats]}, but with {players} players each of the seats 0 to "
            f"{players - 1} must be on just one side, and no side empty. Where that depends on the rules, make sides a "
            "function of them."
        )
    if len(seats) == 1:
        return Sides(seats)
    if isinstance(given, Mapping):
        return Sides(seats, tuple(map(str, given)))
    return Sides(alone) if len(seats) == players else Sides(seats, tuple(str(n + 1) for n in range(len(seats))))
