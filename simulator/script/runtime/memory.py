"""What a script's code is given as `t`: the game's two records as flat arrays, by name.

A card on the table is a token with a face, a zone and two sets of seats: those that know that the zone holds such a
card (`known`), and those of them that also know which card there it is (`placed`). Scripts hold tokens, never faces, so
hiding a card from a seat is the same in every game.

A script's name for a card is a reference: the token, and above it the stamp of its last mix when it was named.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from simulator.contract.records import MAX_DECK

Memory = Any
AnyOrder = Any  # of a parameter whose order changes nothing, so that it may be a set
F = TypeVar("F", bound=Callable[..., Any])

LIMIT = 2_000_000_000  # of any number, either way
NONE = -(2**31)
FAILED = -(2**40)  # a result at or below this is a slip
MAX_LIST, MAX_NUMBER, MAX_PLACES, MAX_LAPS = MAX_DECK, 100, 60, 10_000_000
MAX_MIXED, MAX_HINTS, MAX_TWINS = 2 * MAX_DECK, 64, 32
TOKEN, STAMPS = MAX_DECK - 1, 2**22 - 1
UNSTAMPED = ~(STAMPS << 8)  # leaves NONE as it is
SHUFFLES, DICE, PICKS = range(3)  # streams of luck
REAL, IMAGINED, SWAPPED = range(3)  # sorts of world
MOVED, SHOWN, SHUFFLED, ROLLED, ANNOUNCED = range(5)  # what `t.jot` is told, which compiled code leaves out
OVERFLOW = "a number went beyond two billion"


class Slip(Exception):
    """Something that a script cannot do in the position at hand."""


class Array(NamedTuple):
    """A field of the state or the rules. One that is `single` is read and set as a number."""

    record: str
    offset: int
    dtype: np.dtype[Any]
    single: bool = False


def scratch(length: int, *names: str) -> Callable[[F], F]:
    """Mark a routine that has these arrays in `t` to itself while it runs. Such a one is only ever compiled."""

    def mark(function: F) -> F:
        function.scratch = dict.fromkeys(names, length)  # type: ignore[attr-defined]
        return rare_routine(function)

    return mark


def routine(function: F) -> F:
    """Mark a function of `t` and whole numbers. It is compiled once, and not into each of its callers."""
    function.is_routine = True  # type: ignore[attr-defined]
    return function


def hot_routine(function: F) -> F:
    """One that is always merged into its callers, so that it is cut down to what each of them needs."""
    function.hint = "alwaysinline"  # type: ignore[attr-defined]
    return routine(function)


def rare_routine(function: F) -> F:
    """One that is kept out of its callers' way, so that those stay small enough to be merged into theirs."""
    function.hint = "noinline cold"  # type: ignore[attr-defined]
    return routine(function)
