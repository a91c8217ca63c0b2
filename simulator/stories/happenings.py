"""What becomes of the cards in one step of a game, and that in words. Sets of seats are bits."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from simulator.contract.setup import Setup

BOX = "box"  # where every card is before the deal
MOST_NAMED = 13  # cards in one line. More are only counted


@dataclass
class Movement:
    """Without a `target`, the card stays where it is, and is only shown. In a script, `piece` is its token."""

    card: int
    source: str
    target: str | None
    seers: int
    face_down: bool = False
    piece: int = -1


Happening = Movement | str  # a text is for all to hear


class Step(NamedTuple):
    """A decision, with copies of the state before and after it, and of the engine's trace before it."""

    before: Any
    trace: Any
    legal: list[int]
    move: int
    after: Any
    happenings: Sequence[Happening]

    @property
    def seat(self) -> int:
        return int(self.before.table.seat)


def seats_in(seats: int, players: int) -> list[int]:
    """They count from 1."""
    return [seat + 1 for seat in range(players) if seats >> seat & 1]


def _who(seats: int, players: int) -> str:
    *rest, last = seats_in(seats, players) or [0]
    if not last or len(rest) + 1 == players:
        return "all" if last else "nobody"
    return f"seats {', '.join(map(str, rest))} and {last}" if rest else f"seat {last}"


def _cards(setup: Setup, group: Sequence[Movement], named: bool) -> str:
    if named and len(group) <= MOST_NAMED:
        return ", ".join(setup.cards[movement.card].name for movement in group)
    return f"{len(group)} cards" if len(group) > 1 else "a card"


def _line(setup: Setup, group: Sequence[Movement], viewer: int | None) -> str:
    first = group[0]
    cards = _cards(setup, group, viewer is None or bool(first.seers >> viewer & 1))
    if first.target is None:
        return f"Shown to {_who(first.seers, setup.players)}, in {first.source}: {cards}."
    seen = f" (seen by {_who(first.seers, setup.players)})" if viewer is None else ""
    return f"From {first.source} to {first.target}{', face down' * first.face_down}: {cards}{seen}."


def say_happenings(setup: Setup, happenings: Sequence[Happening], viewer: int | None = None) -> Iterator[str]:
    """Cards that go the same way share a line. For a viewer, how they are grouped must give nothing away either."""

    def way(happening: Happening) -> Any:
        if isinstance(happening, str):
            return object()
        seers = happening.seers if viewer is None or happening.target is None else happening.seers >> viewer & 1
        return happening.source, happening.target, happening.face_down, seers

    for _, alike in itertools.groupby(happenings, way):
        group: list[Any] = list(alike)
        yield group[0] if isinstance(group[0], str) else _line(setup, group, viewer)
