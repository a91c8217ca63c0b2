"""A script run as the Python that it is, on the same memory as its machine code. A thread waits at each choice."""

import queue
import threading
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from simulator.contract.cards import UNFINISHED
from simulator.contract.setup import Setup
from simulator.contract.streams import SCRAMBLE, STEP
from simulator.script import base
from simulator.script.compiler.driver import CompilationUnit
from simulator.script.compiler.types import BOOL, TEXT
from simulator.script.effects.declared import arguments
from simulator.script.game import CompiledScript
from simulator.script.outline import CARD, GAME, PLAYER, ZONE, DeclaredZone, Variable
from simulator.script.pieces import Piece
from simulator.script.runtime import asking, moving
from simulator.script.runtime.memory import FIELDS, NONE, TOKEN, Memory
from simulator.script.tables import printed_cards, text_numbers

_WORD = 2**64


class _Over(BaseException):
    """The game has ended, or nobody will play on."""


def _signed(number: int) -> int:
    return (number + _WORD // 2) % _WORD - _WORD // 2


def _variable(variable: Variable) -> property:
    def get(piece: Any) -> Any:
        if "_t" not in vars(piece) or not (sort := piece._t.unit.types.get(variable)):
            return variable.first
        array, step = (piece._t.marks, piece._t.ROOM) if variable.owner == CARD else (piece._t.values, 1)
        if (value := array[variable.slot * step + piece._n]) == NONE:
            return None
        read = {BOOL: bool, TEXT: piece._t.texts.__getitem__}.get(sort.kind, int)
        return piece._t.pieces[sort.kind][value & TOKEN] if sort.kind in piece._t.pieces else read(value)

    def put(piece: Any, value: Any) -> None:
        t = piece._t
        if variable.owner == CARD:
            moving.set_mark(t, piece._ref, variable.slot, t.stored(value))
        else:
            t.values[variable.slot + piece._n] = t.stored(value)
        if variable.owner == PLAYER and variable.name in t.unit.named[asking.SECRET]:
            t.sealed[asking.secret_of(t, variable.name, piece._n)] = 0

    return property(get, put)


def _zone(place: DeclaredZone) -> property:
    return property(lambda piece: piece._t.pieces[ZONE][place.number + piece._n])


class PythonMemory(Memory):
    """It has a state of its own, into which the caller copies the real one before each step."""

    unit: CompilationUnit
    setup: Setup
    state: np.ndarray
    _wait: Callable[[], int]

    def __init__(self, setup: Setup, wait: Callable[[], int]) -> None:
        script = setup.game.script
        assert isinstance(script, CompiledScript)
        self.unit, self.setup, self._wait = script.unit, setup, wait
        self.state, self.printed = np.zeros(1, setup.game.state_type), printed_cards(setup)
        self.jotted: list[tuple[int, ...]] = []
        self._singles: dict[str, Any] = {}
        records = {"state": self.state.view(np.uint8), "rules": setup.record.view(np.uint8)}
        for name, field in (pair for pair in FIELDS.items() if pair[1].record in records):
            rest = records[field.record][script.offsets[name] :]
            items = rest[: len(rest) - len(rest) % field.dtype.itemsize].view(field.dtype).data
            (self._singles if field.is_scalar else vars(self))[name] = items
        vars(self).update(script.sizes)
        self._stored, self.texts = text_numbers(self.unit, setup)
        self.variable, self.set_variable = getattr, setattr
        outline, self.pieces = script.outline, dict[str, list[Any]]()
        for kind, count in ((GAME, 1), (PLAYER, setup.players), (CARD, setup.size), (ZONE, outline.zones)):
            members = outline.members[kind].items()
            own = {name: _variable(x) for name, x in members if isinstance(x, Variable)}
            made = outline.subclass(kind, own | {name: _zone(x) for name, x in members if isinstance(x, DeclaredZone)})
            self.pieces[kind] = [object.__new__(made) for _ in range(count)]
            for n, piece in enumerate(self.pieces[kind]):
                vars(piece).update(_t=self, _n=n, _rules=setup.values)
        self.game = self.pieces[GAME][0]
        self.card, self.player = self.pieces[CARD].__getitem__, self.pieces[PLAYER].__getitem__

    def __getattr__(self, name: str) -> Any:
        return vars(self)["_singles"][name][0]

    def __setattr__(self, name: str, value: Any) -> None:
        if name in vars(self).get("_singles", ()):
            self._singles[name][0] = value
        else:
            vars(self)[name] = value

    def below(self, stream: int, limit: int) -> int:
        position, ready = self.luck[2 * stream] % _WORD, self.luck[2 * stream + 1]
        product = position * (position ^ SCRAMBLE % _WORD)
        self.luck[2 * stream], self.luck[2 * stream + 1] = (
            _signed(position + STEP),
            (product ^ product >> 64) % _WORD >> 32,
        )
        return int(ready * limit >> 32)

    def bit(self, place: int) -> int:
        return _signed(1 << place)

    def named(self, reference: int) -> Any:
        return self.card(reference & TOKEN)

    def cards_in(self, zone: int) -> list[Any]:
        return [self.card(card) for card in self.cards[zone * self.ROOM :][: self.size[zone]]]

    def players_from(self, first: int, count: int) -> list[Any]:
        return [self.player((first + steps) % self.players) for steps in range(count)]

    def number_of(self, what: str, name: str) -> int:
        return UNFINISHED if (what, name) == ("ending", "unfinished") else self.unit.named[what][name]

    def role_of(self, seat: int) -> str:
        return list(self.setup.game.roles)[self.roles[seat]]

    def stored(self, value: Any) -> int:
        return value._n if isinstance(value, Piece) else self._stored(value)

    def perform(self, verb: int, player: Any, card: Any, amount: int, subject: int) -> int:
        own, function = list(self.unit.outline.verbs.items())[verb]
        answer = function(player, **arguments(own, function, card, amount, self.texts[subject]))
        return int(answer) if own.is_test else 0

    def jot(self, *numbers: int) -> None:
        self.jotted.append(numbers)

    def stop(self) -> None:
        raise _Over

    def ask(self, seat: int, how: str, name: str, options: Iterable[Any], or_else: str | None, about: Any) -> Any:
        name, options = asking.proper_name(name, how, self.unit.choices), list(options)
        decision, choice = next(pair for pair in enumerate(self.unit.choices) if pair[1].name == name)
        first, declining = self.faces * choice.follows_cards, choice.options(self.unit.outline.seats)
        asking.begin_offer(self)
        for option in options:
            if choice.of == asking.PLACE:
                asking.offer_place(self, option._n)
            elif choice.of == asking.CARD:
                asking.offer_card(self, seat, option._n)
            elif choice.of == asking.NUMBER:
                asking.offer_number(self, first, option)
            else:
                asking.offer(self, first + (choice.names.index(option) if choice.names else option._n))
        if choice.of == asking.CARD and asking.must_offer_again(self):
            for option in options:
                asking.offer_card_again(self, seat, option._n)
        elif choice.of == asking.PLACE:
            asking.hide_places(self, seat)
        if or_else is not None:
            asking.offer(self, first + declining)
        asking.end_offer(self, seat, decision, NONE if about is None else about._ref)
        if (place := (move := self._wait()) - first) == declining:
            return None
        if choice.of in (asking.CARD, asking.PLACE):
            return self.named(asking.chosen_card(self, move))
        return choice.names[place] if choice.names else self.player(place) if choice.of == asking.PLAYER else place


class UncompiledGame:
    def __init__(self, setup: Setup) -> None:
        self._moves, self._outcomes = queue.SimpleQueue[int | None](), queue.SimpleQueue[BaseException | None]()
        self.memory = PythonMemory(setup, self._wait)
        threading.Thread(target=self._run, daemon=True).start()

    def _next_move(self) -> int:
        if (move := self._moves.get()) is None:
            raise _Over
        return move

    def _wait(self) -> int:
        self._outcomes.put(None)
        return self._next_move()

    def _run(self) -> None:
        try:
            self._next_move()
            base.run(self.memory)
        except BaseException as error:
            self._outcomes.put(None if isinstance(error, _Over) else error)

    def step(self, move: int) -> BaseException | None:
        """Play on to the next choice. Returns what the script raised, if anything."""
        self._moves.put(move)
        return self._outcomes.get()

    def close(self) -> None:
        self._moves.put(None)
