"""Which seats play together, and how a line-up is seated at such a table."""

import functools
import itertools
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

    def rotations(self, teams: Sequence[Sequence[str]]) -> list[list[tuple[int, int]]]:
        """For each rotation and seat: a team, and a place in it. `teams` has one for each side, by its players' names.

        Teams go through the sides, and partners through their seats. Where several teams are mixed, each does so
        apart from the others, or else one side would always sit just before its own kind.
        """
        sizes, mixed = list(map(len, self.seats)), sum(len(set(team)) > 1 for team in teams)
        across = 1 if mixed and len(set(map(tuple, teams))) == 1 else len(self)
        shifts: list[Any] = [[shift] * len(self) for shift in range(self.scale if mixed else 1)]
        if mixed > 1:
            shifts = list(itertools.product(*map(range, sizes)))
        return [self._seated(teams, turn, own) for own in shifts for turn in range(across)]

    def _seated(self, teams: Sequence[Sequence[str]], turn: int, shifts: Sequence[int]) -> list[tuple[int, int]]:
        """A side that is too small for its team goes without the first of them."""
        found = []
        for seat, side in enumerate(self.of_seat):
            team, own = (side - turn) % len(self), self.seats[side]
            place = max(0, len(teams[team]) - len(own)) + (own.index(seat) - shifts[side]) % len(own)
            found.append((team, min(place, len(teams[team]) - 1)))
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
            f"{players - 1} must be on just one side. Count seats from 0. If the number of players can change, make "
            "sides a function of the rules."
        )
    if len(seats) == 1:
        return Sides(seats)
    if isinstance(given, Mapping):
        return Sides(seats, tuple(map(str, given)))
    return Sides(alone) if len(seats) == players else Sides(seats, tuple(str(n + 1) for n in range(len(seats))))
