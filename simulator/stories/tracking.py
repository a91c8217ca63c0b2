"""Follows the cards of a kernel game, from the journal of all that the kit took and put."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from simulator.contract.cards import IN_PLACE, OWNERS, SEEN
from simulator.contract.records import Fields, Hand, Pile
from simulator.contract.setup import Setup
from simulator.stories.happenings import BOX, Movement
from simulator.stories.secrecy import open_loose_cards

DRAW_PILE, ELSEWHERE = "the draw pile", "the table"


class Location(NamedTuple):
    name: str
    seers: int = 0


def _records(dtype: np.dtype[Any], offset: int, path: tuple[Any, ...]) -> Iterator[tuple[int, tuple[Any, ...]]]:
    """Each hand and pile in a record: its offset, and the names and indices that lead to it."""
    if dtype in (Hand, Pile):
        yield offset, path
        return
    for name, (kind, start, *_) in (dtype.fields or {}).items():
        for n, index in enumerate(np.ndindex(kind.shape) if kind.base.names else ()):
            yield from _records(kind.base, offset + start + n * kind.base.itemsize, (*path, name, *index))


def _location(path: tuple[Any, ...]) -> Location:
    match path:
        case ("hidden", "pile"):
            return Location(DRAW_PILE)
        case ("table", "hands", seat):
            return Location(f"seat {seat + 1}'s hand", -1)
        case ("seats", seat, *rest):
            owner, seers = f"seat {seat + 1}'s ", 1 << seat
        case (part, *rest):
            owner, seers = "", -(part == "table")
    return Location(owner + " ".join(str(step + 1 if isinstance(step, int) else step) for step in rest), seers)


class _Pairing:
    """A card that is put somewhere is the latest such card that was taken and not yet put."""

    def __init__(self) -> None:
        self.found: list[Movement] = []
        self._latest: dict[int, Movement] = {}  # by card: the one that was last taken or put

    def _lacking(self, card: int, end: str, missing: str | None) -> Movement | None:
        return next((x for x in reversed(self.found) if x.card == card and getattr(x, end) == missing), None)

    def change(self, place: Location, card: int, copies: int, is_late: bool = False) -> None:
        """A loss that is noticed late may be that of a card which has been put somewhere already."""
        for _ in range(abs(copies)):
            if copies > 0:
                own = self._lacking(card, "target", None)
            else:
                own = self._lacking(card, "source", ELSEWHERE) if is_late else None
            if not own:
                self.found.append(own := Movement(card, ELSEWHERE, None, 0))
            own.source, own.target = (own.source, place.name) if copies > 0 else (place.name, own.target)
            own.seers, self._latest[card] = own.seers | place.seers, own

    def show(self, card: int, seats: int) -> None:
        if card in self._latest:
            self._latest[card].seers |= seats


class Tracker:
    def __init__(self, setup: Setup) -> None:
        self.setup, self._paths = setup, dict(_records(setup.game.state_type, 0, ()))
        self._counted: dict[int, Counter[int]] = defaultdict(Counter)  # the cards in each hand and pile, by its offset
        self._pile = next(offset for offset, path in self._paths.items() if path == ("hidden", "pile"))

    def unboxed(self) -> list[Movement]:
        self._counted[self._pile].update(self.setup.deck)
        return [Movement(card, BOX, DRAW_PILE, 0) for card in self.setup.deck]

    def _named(self, number: int) -> Location:
        place, owner = divmod(number, OWNERS)
        names = self.setup.game.places
        return Location(
            f"seat {owner}'s " * (owner > 0) + (names[place] if 0 <= place < len(names) else f"place {place}")
        )

    def _unjotted(self, state: Any) -> Iterator[tuple[int, int, int]]:
        """What the game changed without the kit, as an offset, a card and the copies that came. Losses come first."""
        changes = []
        for offset, path in self._paths.items():
            record = state
            for step in path:
                record = record[step]
            is_pile = record.dtype == Pile
            now = Counter(
                record["cards"][: record["size"]].tolist() if is_pile else dict(enumerate(record["counts"].tolist()))
            )
            now.subtract(self._counted[offset])
            changes += [(offset, card, copies) for card, copies in now.items() if copies]
        yield from sorted(changes, key=lambda change: change[2] > 0)

    def movements(self, journal: Iterable[tuple[int, int, int, int]], states: np.ndarray) -> list[Movement]:
        """`states` is the array in which the one game lies."""
        pairs = _Pairing()
        for what, where, card, number in journal:
            if what == SEEN:
                pairs.show(card, number)
            elif what == IN_PLACE:
                pairs.change(self._named(where), card, number)
            elif (offset := where - states.ctypes.data) in self._paths:
                self._counted[offset][card] += number
                pairs.change(_location(self._paths[offset]), card, number)
        for offset, card, copies in self._unjotted(states[0]):
            self._counted[offset][card] += copies
            pairs.change(_location(self._paths[offset]), card, copies, is_late=True)
        return self._settled(pairs.found, Fields(states[0]))

    def _settled(self, found: list[Movement], state: Any) -> list[Movement]:
        """What was taken and never put lies loose."""
        loose = [movement for movement in found if movement.target is None]
        in_the_open = open_loose_cards(self.setup, state) if loose else []
        for movement in loose:
            movement.target, movement.seers = ELSEWHERE, -1 if movement.card in in_the_open else movement.seers
        for movement in found:
            movement.seers &= (1 << self.setup.players) - 1
        return [movement for movement in found if movement.source != movement.target]
