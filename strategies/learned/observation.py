"""All that a learner observes at a move, in one record: a copy of its view, and what is worked out besides.

A script says what its position holds, so its observation is `typed`, and copies only the view's first few numbers.
A kernel game's whole view is copied, and so is a script's for the players that format 1 has stored without types.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from simulator.contract.decisions import ScriptWord
from simulator.contract.game import Game, kept_with_first
from simulator.contract.records import record
from simulator.contract.scripted import Holds, Observable
from strategies.learned.pieces import (
    HAND,
    LAST,
    LEAD,
    LISTED,
    MAX_PIECES,
    NUMBER,
    OBSERVATION,
    PIECE,
    PILE,
    PROFILE,
    WORD,
)

SHORT = 16  # the length up to which every item of an array is looked at
MAX_UNTYPED_ZONES = 32


class Leaf(NamedTuple):
    """A field of the view. `code` has a {} for each axis, and `offsets` the place of each item in the observation."""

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
    holds: Holds = Holds.NUMBER
    steps: int = 0
    codes: tuple[int, ...] = ()

    @property
    def is_zone(self) -> bool:
        return self.holds in (Holds.ZONE, Holds.SECRETS)


def _header(table: np.dtype[Any]) -> np.dtype[Any]:
    """The fields that the engine puts before a script's own."""
    names = table.names or ()
    return record({name: table[name] for name in names[: names.index("legal")]})


class Layout:
    """`type` is the record. `zones` and `extras` are by name, and stored players hold those names.

    All copies of a card have one `move`. `offered` is the one that tells them apart.
    """

    def __init__(self, game: Game, typed: bool) -> None:
        self.game, self.typed, state = game, typed, game.state_type
        self._hand, self._pile = game.capacity.hand, game.capacity.pile
        own: Any = OBSERVATION.fields
        table, me = (_header(state["table"]), record({"card": int})) if typed else (state["table"], state["seats"].base)
        copied = {x: own[x][0] for x in own} | {"table": table, "me": me}
        self.type = record(copied)
        self._size = self.type.itemsize
        unread = game.script.unread if game.script else ()
        self.fields = [
            field
            for part in ("table", "me")
            for field in self._leaves(f"view.{part}", self.type[part], np.array(self.at(part)))
            if re.split(r"[.[]", field.code)[2] not in unread
        ]
        self.zones: dict[str, Extra] = {}
        self.extras: dict[str, Extra] = {}
        self.historic: set[Extra] = set()  # those that need the game to remember its mixes
        self.pieces, self.counts = np.zeros((2, MAX_PIECES), PIECE), [0, 0]  # of the view, and of the move
        if typed and game.script:
            self.fields = [field for field in self.fields if "hand_sizes" not in field.code]
            for observable in game.script.observables:
                self._add_observable(observable, game.script.offsets["listed"])
        else:
            self._add_untyped()
        self.type = record(copied, {"pieces": (np.int64, (self._size - self.type.itemsize) // 8 + 2)})

    def _add_observable(self, observable: Observable, listed: int) -> None:
        name, address, packed, holds, arity, steps, codes, needs_history = observable
        code = {"address": address, "word": packed, "steps": steps}
        if holds in (Holds.ZONE, Holds.SECRETS):
            self._add_zone(name, holds, op=LISTED, offset=listed, **code)
        else:
            self._add(name, arity > 1, holds, codes, op=WORD, takes_option=arity == 3, **code)
        if needs_history and name in self.extras:
            self.historic.add(self.extras[name])

    def _add_untyped(self) -> None:
        game, seats = self.game, self.game.max_players
        for number, word in sorted(enumerate(game.words), key=lambda pair: -pair[1].arity):
            code = {"address": word.address, "word": word.packed} if isinstance(word, ScriptWord) else {"word": number}
            self._add(f"word {word.name}", word.arity > 1, op=WORD, takes_option=word.arity == 3, **code)
        for field in self.fields:
            by_seat = field.items(seats, True)
            for name, index in (by_seat or field.items(seats, False)).items():
                if field.item.names:
                    source = field.source(index, bool(by_seat))
                    self._add_zone(name, Holds.ZONE, op=PILE if field.item == self._pile else HAND, **source)
                    if field.item == self._pile and name in self.zones:
                        self._add(f"last of {name}", False, Holds.CARD, op=LAST, **source)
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

    def _new_piece(self, of_move: bool, size: int, **fields: int) -> tuple[int, bool, int]:
        """Gives the start of its Extra."""
        number, offset = self.counts[of_move], self._size
        self._size += size
        for name, value in (fields | {"target": offset}).items():
            self.pieces[name][int(of_move), number] = value
        self.counts[of_move] += 1
        return number, of_move, offset

    def _add(
        self, name: str, of_move: bool, holds: Holds = Holds.NUMBER, codes: tuple[int, ...] = (), /, **fields: int
    ) -> None:
        if self.counts[of_move] < MAX_PIECES:
            self.extras[name] = Extra(*self._new_piece(of_move, 4, **fields), holds, fields.get("steps", 0), codes)

    def _add_zone(self, name: str, holds: Holds, **fields: int) -> None:
        if self.counts[False] < MAX_PIECES and (self.typed or len(self.zones) < MAX_UNTYPED_ZONES):
            self.zones[name] = Extra(*self._new_piece(False, 2 * PROFILE, **fields), holds, fields.get("steps", 0))


@kept_with_first
def layout_of(game: Game, typed: bool) -> Layout:
    return Layout(game, typed)
