"""All that a learner sees at a move, in one record: a copy of its view, and what is worked out from that."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from simulator.contract.game import Game, ScriptWord, kept_with_first
from simulator.contract.records import record
from strategies.learned.pieces import HAND, LAST, LEAD, MAX_PIECES, MAX_ZONES, NUMBER, PIECE, PILE, PROFILE, SIGHT, WORD

SHORT = 16  # the length up to which every item of an array is looked at


class Leaf(NamedTuple):
    """A field of the view. `code` has a {} for each axis, and `offsets` the place of each item in the sight."""

    code: str
    item: np.dtype[Any]
    offsets: np.ndarray

    def items(self, seats: int, by_seat: bool) -> dict[str, tuple[int, ...]]:
        """Those of a short array, by their code. With `by_seat`, the first axis must fit the seats, and counts from
        the mover."""
        shape = self.offsets.shape
        if (by_seat and shape[:1] != (seats,)) or np.prod(shape[by_seat:]) > SHORT:
            return {}
        if by_seat:
            return {self.code.format(f"seat_after(view, {i[0]})", *i[1:]): i for i in np.ndindex(shape)}
        return {self.code.format(*index): index for index in np.ndindex(shape)}

    def source(self, index: tuple[int, ...], by_seat: bool) -> dict[str, int]:
        """An item, in the fields of a PIECE."""
        kind = {"bytes": self.item.itemsize, "is_signed": self.item.kind == "i", "is_real": self.item.kind == "f"}
        if not by_seat:
            return {"offset": self.offsets[index], **kind}
        offsets = np.moveaxis(self.offsets, 0, -1)[index[1:]]
        return {"offset": offsets[0], "stride": offsets[-1] - offsets[-2:][0], "steps": index[0], **kind}


class Extra(NamedTuple):
    """Something worked out, by the piece with the number `piece`. It is skipped where it is not wanted."""

    piece: int
    of_move: bool
    offset: int
    is_zone: bool = False


class Sight:
    """`type` is the record. `zones` and `extras` are by name, and stored players hold those names.

    All copies of a card have one `move`. `offered` is the one that tells them apart.
    """

    def __init__(self, game: Game) -> None:
        self.game, seats, state = game, game.max_players, game.state_type
        self._hand, self._pile = game.capacity.hand, game.capacity.pile
        own: Any = SIGHT.fields
        self.type = record({x: own[x][0] for x in own}, {"table": state["table"], "me": state["seats"].base})
        unread = game.script.unread if game.script else ()
        self.fields = [
            field
            for part in ("table", "me")
            for field in self._leaves(f"view.{part}", self.type[part], np.array(self.at(part)))
            if re.split(r"[.[]", field.code)[2] not in unread
        ]
        self.zones: dict[str, Extra] = {}
        self.extras: dict[str, Extra] = {}
        self.pieces, self.counts = np.zeros((2, MAX_PIECES), PIECE), [0, 0]  # of the view, and of the move
        for number, word in sorted(enumerate(game.words), key=lambda pair: -pair[1].arity):
            code = {"address": word.address, "word": word.packed} if isinstance(word, ScriptWord) else {"word": number}
            self._add(f"word {word.name}", word.arity > 1, op=WORD, takes_option=word.arity == 3, **code)
        for field in self.fields:
            by_seat = field.items(seats, True)
            for name, index in (by_seat or field.items(seats, False)).items():
                if field.item.names:
                    self._add_zone(name, field.item == self._pile, field.source(index, bool(by_seat)))
                elif field.item.kind == "f":
                    self._add(name, False, op=NUMBER, **field.source(index, bool(by_seat)))
            if len(by_seat) > 1 and field.offsets.ndim == 1 and not field.item.names:
                self._add(f"lead in {field.code}", False, op=LEAD, **field.source((0,), True))

    def _leaves(self, code: str, dtype: np.dtype[Any], offsets: np.ndarray) -> Iterator[Leaf]:
        """Hands and piles, and every number or array of numbers, however deep it lies."""
        if dtype in (self._hand, self._pile) or not dtype.fields:
            yield Leaf(code, dtype, offsets)
        for name, (kind, offset, *_) in (dtype.fields or {}).items():
            if (dtype, name) not in ((self._hand, "held"), (self._pile, "cards")):
                steps = kind.base.itemsize * np.arange(np.prod(kind.shape, dtype=int)).reshape(kind.shape)
                inner = (f"{code}.{name}" if name.isidentifier() else f"{code}[{name!r}]") + "[{}]" * len(kind.shape)
                yield from self._leaves(inner, kind.base, np.add.outer(offsets + offset, steps))

    def at(self, name: str) -> int:
        fields: Any = self.type.fields
        return int(fields[name][1])

    def _new_piece(self, of_move: bool, **fields: int) -> int:
        number = self.counts[of_move]
        for name, value in fields.items():
            self.pieces[name][int(of_move), number] = value
        self.counts[of_move] += 1
        return number

    def _add(self, name: str, of_move: bool, **fields: int) -> None:
        if self.counts[of_move] < MAX_PIECES:
            piece = self._new_piece(of_move, target=(number := len(self.extras)), **fields)
            self.extras[name] = Extra(piece, of_move, self.at("extras") + 4 * number)

    def _add_zone(self, name: str, is_pile: bool, source: dict[str, int]) -> None:
        if self.counts[False] < MAX_PIECES and (number := len(self.zones)) < MAX_ZONES:
            piece = self._new_piece(False, op=PILE if is_pile else HAND, target=number, **source)
            self.zones[name] = Extra(piece, False, self.at("zones") + 2 * PROFILE * number, True)
            if is_pile:
                self._add(f"last of {name}", False, op=LAST, **source)


@kept_with_first
def sight_of(game: Game) -> Sight:
    return Sight(game)
