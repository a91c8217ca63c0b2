"""All that a learner sees at a move, in one record: a copy of its view, and what is worked out from that."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from simulator.contract.cards import NO_CARD, held
from simulator.contract.game import Game, kept_with_first
from simulator.contract.records import Hand, Pile, record
from simulator.jit.compiling import compiled_as, kernel
from simulator.jit.machine import anew, either
from simulator.jit.masks import MAX_MOVES, Mask, bits, lowest
from simulator.jit.signatures import is_real
from simulator.jit.vectors import row_reader, write_row

PROFILE = 64  # numbers that sum up one hand or pile
MAX_ZONES, SHORT = 32, 16  # hands and piles; the length up to which every item of an array is looked at
HUGE = 2**24  # a number this large is no quantity

_read_profile = row_reader(PROFILE)


def whole(value: Any) -> int:
    """In a kernel: any number as a whole one of moderate size. Reals count in 64ths."""
    raise NotImplementedError


@compiled_as(whole)
def _whole(value: Any) -> Any:
    if is_real(value):
        return lambda value: int(64 * value) if abs(64 * value) < HUGE else HUGE
    return lambda value: max(-HUGE, min(HUGE, np.int64(value)))


@kernel
def seat_after(view: Any, steps: int) -> int:
    """The mover again, for steps beyond the last player."""
    seat, players = view.table.seat, view.rules.players
    return either(steps < players, seat + steps - either(seat + steps >= players, players, 0), seat)


@kernel
def sum_up_hand(hand: Any, profiles: Any, zones: Any, zone: int) -> None:
    total = _read_profile(profiles, NO_CARD)
    for card in held(hand):
        total = total + _read_profile(profiles, card) * hand.counts[card]
    write_row(zones, zone, total)


@kernel
def sum_up_pile(pile: Any, profiles: Any, zones: Any, zone: int) -> None:
    total = _read_profile(profiles, NO_CARD)
    for place in range(pile.size):
        total = total + _read_profile(profiles, min(pile.cards[place], NO_CARD))
    write_row(zones, zone, total)


@kernel
def last_of(pile: Any) -> int:
    return pile.cards[pile.size - 1] + 0 if pile.size else NO_CARD


class Field(NamedTuple):
    """`code` has a {} for each axis, and `offsets` the place of each item in the sight."""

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


def _fields(code: str, dtype: np.dtype[Any], offsets: np.ndarray) -> Iterator[Field]:
    """Hands and piles, and every number or array of numbers, however deep it lies."""
    if dtype in (Hand, Pile) or not dtype.fields:
        yield Field(code, dtype, offsets)
    for name, (kind, offset, *_) in (dtype.fields or {}).items():
        if (dtype, name) not in ((Hand, "held"), (Pile, "cards")):
            steps = kind.base.itemsize * np.arange(np.prod(kind.shape, dtype=int)).reshape(kind.shape)
            inner = f"{code}.{name}" if name.isidentifier() else f"{code}[{name!r}]"
            yield from _fields(inner + "[{}]" * len(kind.shape), kind.base, np.add.outer(offsets + offset, steps))


class Extra(NamedTuple):
    """Something worked out, by the piece of code with the number `piece`. It is skipped where it is not wanted."""

    piece: int
    of_move: bool
    offset: int
    is_zone: bool = False


# Words are asked only what a strategy file could ask them. So a card that is about to get an option has its first one.
# The pieces of the words that take an option come first.
_MOVE = """\
decision, move = view.table.decision, anew(sight.move)
if (PICKS_CARD >> decision) & 1:
    card, option = move if move < view.rules.cards else NO_CARD, max(-1, anew(sight.offered) - view.rules.cards)
    if piece < OF_OPTION and (HAS_OPTIONS >> decision) & 1 and card != NO_CARD:
        choices = options(view, card)
        option = lowest(choices) if choices else option
else:
    card, option = view.me.card + 0 if (IS_OPTION >> decision) & 1 else NO_CARD, move
"""


@kernel
def _no_options(view: Any, card: int) -> Mask:
    return bits(0)


class Sight:
    """`type` is the record. `zones` and `extras` are by name, and stored players hold those names.

    All copies of a card have one `move`. `offered` is the one that tells them apart.
    """

    def __init__(self, game: Game) -> None:
        self.game, seats, state = game, game.max_players, game.state_type
        self.type = record(
            {"zones": (np.int16, MAX_ZONES, PROFILE), "extras": (int, 2 * MAX_MOVES)},
            {"table": state["table"], "me": state["seats"].base},
            dict.fromkeys(("nothing", "move", "offered", "place"), np.int64),
        )
        indices = game.script.indices if game.script else ()
        self.fields = [
            field
            for part in ("table", "me")
            for field in _fields(f"view.{part}", self.type[part], np.array(self.at(part)))
            if re.split(r"[.[]", field.code)[2] not in indices
        ]
        self.zones: dict[str, Extra] = {}
        self.extras: dict[str, Extra] = {}
        self.pieces: dict[bool, list[str]] = {False: [], True: []}
        for number, word in sorted(enumerate(game.words), key=lambda pair: -pair[1].arity):
            arguments = ", ".join(["view", "card", "option"][: word.arity])
            self._add(f"word {word.name}", f"word{number}({arguments})", word.arity > 1)
        for field in self.fields:
            by_seat = list(field.items(seats, True))
            for code in by_seat or field.items(seats, False):
                if field.item.names:
                    self._add_zone(code, "hand" if field.item == Hand else "pile")
                elif field.item.kind == "f":
                    self._add(code, code)
            if len(by_seat) > 1 and field.offsets.ndim == 1 and not field.item.names:
                mine, *others = (f"whole({code})" for code in by_seat)
                rivals = (f"either(view.rules.players > {n}, {other}, -HUGE)" for n, other in enumerate(others, 1))
                self._add(f"lead in {field.code}", f"{mine} - max(-HUGE, {', '.join(rivals)})")

    def at(self, name: str) -> int:
        fields: Any = self.type.fields
        return int(fields[name][1])

    def _add(self, name: str, code: str, of_move: bool = False) -> None:
        pieces, number = self.pieces[of_move], len(self.extras)
        if len(pieces) < MAX_MOVES:
            self.extras[name] = Extra(len(pieces), of_move, self.at("extras") + 4 * number)
            pieces.append(f"sight.extras[{number}] = whole({code})")

    def _add_zone(self, code: str, sort: str) -> None:
        pieces, number = self.pieces[False], len(self.zones)
        if len(pieces) < MAX_MOVES and number < MAX_ZONES:
            self.zones[code] = Extra(len(pieces), False, self.at("zones") + 2 * PROFILE * number, True)
            pieces.append(f"sum_up_{sort}({code}, profiles, sight.zones, {number})")
            if sort == "pile":
                self._add(f"last of {code}", f"last_of({code})")

    def _switch(self, of_move: bool) -> str:
        cases = (f"{'elif' if n else 'if'} piece == {n}:\n    {code}\n" for n, code in enumerate(self.pieces[of_move]))
        return "".join(cases) or "pass\n"

    @property
    def source(self) -> str:
        """Each function works out one piece."""
        view, move = (textwrap.indent(body, "    ") for body in (self._switch(False), _MOVE + self._switch(True)))
        return f"def see_view(sight, view, piece, profiles):\n{view}def see_move(sight, view, piece):\n{move}"

    def kernels(self) -> tuple[Any, Any]:
        game, helpers = self.game, (anew, either, last_of, lowest, seat_after, sum_up_hand, sum_up_pile, whole)
        names: dict[str, Any] = {helper.__name__: helper for helper in helpers}
        names |= {f"word{number}": word.function for number, word in enumerate(game.words)}
        names |= {"__name__": __name__, "NO_CARD": NO_CARD, "HUGE": HUGE, "options": game.options or _no_options}
        names["PICKS_CARD"] = sum(decision.picks_card << n for n, decision in enumerate(game.decisions))
        names["HAS_OPTIONS"] = sum(decision.plays_card << n for n, decision in enumerate(game.decisions))
        names["IS_OPTION"] = sum((decision.sort == "option") << n for n, decision in enumerate(game.decisions))
        names["OF_OPTION"] = sum(word.arity == 3 for word in game.words)
        exec(compile(self.source, "<sight>", "exec"), names)
        return kernel(names["see_view"]), kernel(names["see_move"])


@kept_with_first
def sight_of(game: Game) -> Sight:
    return Sight(game)
