"""Makes a `Game` of a script."""

import functools
import inspect
import re
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from simulator.contract.game import Game, kept_with_first
from simulator.contract.records import Capacity
from simulator.contract.scripted import Observable
from simulator.contract.setup import Setup
from simulator.files import programs
from simulator.files.disk import digest
from simulator.files.errors import PakliError
from simulator.files.modules import explain, user_files
from simulator.files.names import find
from simulator.files.values import as_list
from simulator.jit.masks import MAX_MOVES
from simulator.jit.native import addresses
from simulator.script import layout, tables, verbs
from simulator.script.base import END
from simulator.script.compiler.driver import CompilationUnit, shared_runtime
from simulator.script.compiler.emit import Target, emit
from simulator.script.compiler.ir import Line
from simulator.script.compiler.lowering.attributes import type_of_rule
from simulator.script.compiler.lowering.outlining import TOO_DEEP
from simulator.script.compiler.storage import TOO_LONG
from simulator.script.compiler.types import TEXT, Type
from simulator.script.effects.bytecode import say_effect
from simulator.script.observing.observables import observables_of
from simulator.script.outline import CARD, GAME, Outline
from simulator.script.pieces import Card
from simulator.script.runtime.asking import EFFECT
from simulator.script.runtime.memory import ENDLESS, FAILED, FIELDS, MAX_DEPTH, MAX_TWINS, OWN
from simulator.script.telling import Teller
from simulator.script.words import words_of

UNCOMPILED = FAILED - 2**39  # the result of a step that failed in Python
_LARGEST = Capacity(of_script=True).largest
_CARDS, _MOVES = (64, 128, 256, 512, 1024, _LARGEST.cards), (64, 128, MAX_MOVES, _LARGEST.moves)


def _least(steps: Sequence[int], needed: int) -> int:
    return next((step for step in steps if step >= needed), steps[-1])


def _meanings(given: Any, used: Mapping[str, int], what: str) -> dict[str, str]:
    if not isinstance(given, Mapping):
        raise PakliError(f'{what}s gives their meanings, as in {{"name": "what it means"}}.')
    meanings = {find(name, used, f"{what} in {what}s"): str(meaning) for name, meaning in given.items()}
    usual = {END: "the game was played to its end"} if what == "ending" else {}
    return {name: meanings.get(name) or usual.get(name, name) for name in used}


def _with_effect(setup: Setup, own: Any, problem: str) -> str:
    if own["step"] and problem == TOO_DEEP:
        effect = say_effect(setup, own["step"])
        return f"effects set each other off over {MAX_DEPTH} deep, in {effect}. Change a cell, or let a verb stop it"
    if own["step"]:
        return f"in {say_effect(setup, own['step'])}, {problem}"
    is_blamed = own["last_effect"] and problem == ENDLESS
    return f"{problem}. It last carried out {say_effect(setup, own['last_effect'])}" if is_blamed else problem


class _Source:
    """A script, as far as that is the same for decks of all sizes. `builds` has its code for each capacity."""

    def __init__(self, outline: Outline, name: str) -> None:
        self.outline, self.name, self.file = outline, name, programs.running.get()
        self.parts: dict[str, Any] = {
            "rules": outline.rules,
            "cards": outline.sheet or outline.cards,
            "traits": [*(x._rule for x in outline.traits.values()), *outline.effects.values(), *outline.texts.values()],
            "uninherited": outline.uninherited,
        }
        self.parts |= {name: getattr(verbs, name) for name in ("deal", "legal", "apply", "standing", "resample")}
        self.parts["decks"] = {name: deck._cards for name, deck in outline.decks.items()}
        bare = Game(name, endings={}, capacity=_LARGEST, **self.parts)
        self.parts["decks"] = bare.decks
        cards = bare.own_cards({rule.name: rule.default for rule in outline.rules})
        self.parts["kinds"] = dict.fromkeys(bare.kinds or (card.kind for card in cards), "")
        self.unit = CompilationUnit(outline, self._printed([card.name for card in cards]), list(bare.columns))
        self.teller, self.words = Teller(self.unit), words_of(self.unit)
        self.builds: dict[Capacity, CompiledScript] = {}
        decisions = [choice.decision(outline.seats) for choice in self.unit.choices]
        declared = max(len(cards) * x.picks_card + len(x.move_names(outline.seats)) for x in decisions)
        size = sum(card.copies for card in cards if isinstance(card.copies, int))
        brought = [sum(x for card in cards if isinstance(x := card.traits.get(name), int)) for name in bare.decks]
        size += outline.seats * max(brought, default=0)
        moves = max(len(cards), self.moves(len(cards), size - sum(bool(card.copies) for card in cards), declared))
        self.usual = Capacity(_least(_CARDS, size), _least(_MOVES, moves), of_script=True)

    def _printed(self, names: Sequence[str]) -> dict[str, Type]:
        """The names and kinds that the code may mention are those of the cards under the default rules."""
        own, outline = {"name": tuple(dict.fromkeys(names)), "kind": tuple(self.parts["kinds"])}, self.outline
        kept = [name for name in own if inspect.getattr_static(outline.classes[CARD], name) is vars(Card)[name]]
        traits = {name: type_of_rule(trait._rule) for name, trait in outline.traits.items()}
        return {name: Type(TEXT, names=own[name]) for name in kept} | traits

    def twin_room(self, faces: int, spare: int, declared: int) -> int:
        """How many moves there are for copies that differ from one another."""
        most = MAX_MOVES if max(faces, declared) <= MAX_MOVES else _LARGEST.moves
        return max(0, min(MAX_TWINS, spare, most - faces - 1)) * any(x.of == CARD for x in self.unit.choices)

    def moves(self, faces: int, spare: int, declared: int) -> int:
        room = self.twin_room(faces, spare, declared)
        return max(declared, faces + 1 + room if room else 0)

    def build(self, capacity: Capacity) -> "CompiledScript":
        if capacity not in self.builds:
            make = functools.partial(CompiledScript, self, capacity)
            self.builds.setdefault(capacity, self.file.call(make) if self.file else make())
        return self.builds[capacity]


class CompiledScript:
    """A script's machine code for records of one capacity, and its `game`. See `Scripted` for what the engine asks."""

    verbs = verbs.VERBS

    def __init__(self, source: _Source, capacity: Capacity) -> None:
        self._source, self.raised, outline = source, threading.local(), source.outline
        self.outline, self.unit, self.teller = outline, source.unit, source.teller
        self.words: Sequence[Any] = source.words
        self.counts_turns, self.has_choices = self.unit.counts_turns, any(not x.only_counts for x in self.unit.choices)
        self.unread: Sequence[str] = ["twin_count", "twins", "first", "unplaced", "marks", "owners_on_offer", "filled"]
        self.frames = self.unit.frames(layout.longest_list(capacity))
        self.sizes = layout.sizes_of(self.unit, self.frames, capacity)
        self.game = self._game(capacity)
        self.sizes["KINDS"] = 1 + self.game.most_kinds
        self.unread = [*self.unread, *([] if self.game.roles else ["roles"])]
        self.offsets = {name: layout.offset_of(self.game, field.path) for name, field in FIELDS.items()}
        constants = self.sizes | ({} if "players" in outline.members[GAME] else {"players": outline.seats})
        self._text = emit(self.frames, self.unit.exported, Target(self.offsets, constants))
        self.digest = digest(self._text, list(self.unit.texts))

    def _game(self, capacity: Capacity) -> Game:
        outline, unit, teller = self.outline, self.unit, self.teller
        declared = {"title": re.sub("(?<=[a-z])(?=[A-Z])", " ", outline.classes[GAME].__name__), **outline.declared}
        unasked = {END} & unit.named["ending"].keys()  # the loop in `play` may merely have a cap
        unasked |= {x.name for x in unit.choices if x.how == EFFECT or x.only_counts}  # no card need use `or`
        declared["rare"] = [*as_list(declared.get("rare", ())), *sorted(unasked)]
        for what in ("ending", "event"):
            declared[f"{what}s"] = _meanings(declared.get(f"{what}s", {}), unit.named[what], what)
        begins_turns = unit.counts_turns and any(choice.only_counts for choice in unit.choices)
        checks = inspect.isfunction(outline.own.get("check"))
        return Game(
            self._source.name,
            **self._source.parts,
            **declared,
            decisions=[replace(choice.decision(outline.seats), fills_turn=begins_turns) for choice in unit.choices],
            has_rounds="rounds" in unit.named["feature"],
            table=layout.table_fields(unit, capacity, self.sizes["PLACES"]),
            hidden={OWN: layout.state_fields(self.sizes)},
            derived={OWN: layout.rules_fields(self.sizes)},
            streams=["dice", "picks"],
            words=[word for word in self.words if word.teaches],
            progress=verbs.progress if "progress" in outline.own else None,
            check=(lambda values: outline.under(values).check()) if checks else None,
            check_deck=outline.check_deck if inspect.isfunction(outline.own.get("check_deck")) else None,
            derive=self._derive,
            say_move=teller.move,
            say_position=teller.position,
            say_result=teller.result,
            script=self,
            capacity=capacity,
        )

    @functools.cached_property
    def addresses(self) -> dict[str, int]:
        return {**shared_runtime().addresses, **addresses(self._text, self.unit.exported)}

    @functools.cached_property
    def observables(self) -> Sequence[Observable]:
        return list(observables_of(self.unit, self.words))

    def _derive(self, rules: Any, setup: Setup) -> None:
        own, game, at = rules[OWN], self.game, self.offsets
        own.offsets[:] = list(at.values())
        for name, size in self.sizes.items():
            setattr(own, name, size)
        starts = layout.offset_of(game, "state.seats"), at["cards"], at["log_before"], at["stack"]
        entries = [self.addresses.get(entry, 0) for entry in layout.ENTRIES]
        own.head = (*entries, at["owners_on_offer"], *starts, self.sizes["ALWAYS_REMEMBERS"])
        own.twin_room = self._source.twin_room(len(setup.cards), setup.spare_copies, setup.moves)
        tables.fill(own, self.unit, setup)
        tables.fill_sites(own, self.frames, self.unit.locals)

    def moves(self, faces: int, spare: int, declared: int) -> int:
        return self._source.moves(faces, spare, declared)

    def with_room(self, cards: int, moves: int) -> Game:
        """Unless the usual deck's records will do, there are few sizes, so that few are compiled."""
        capacity = self._source.usual
        if cards > capacity.cards or moves > capacity.moves:
            cards, moves = max(cards, capacity.cards, 256), max(moves, capacity.moves, MAX_MOVES)
            capacity = Capacity(_least(_CARDS, cards), _least(_MOVES, moves), of_script=True)
        return self._source.build(capacity).game

    def hand(self, state: Any, viewer: int) -> list[int]:
        return self.teller.hand(state, viewer)

    def faults(self, setup: Setup, states: np.ndarray) -> Iterable[tuple[int, str]]:
        return self.teller.faults(setup, states)

    def without_addresses(self, rules: np.ndarray) -> bytes:
        own = np.frombuffer(bytearray(rules.tobytes()), rules.dtype)
        own[OWN]["head"] = 0
        return own.tobytes()

    def fault(self, code: int) -> tuple[str, Line | None]:
        problem, line = self.unit.fault(code)
        return problem.format_map(self.sizes) if problem == TOO_LONG else problem, line

    def trouble(self, setup: Setup, state: Any) -> tuple[str | None, Line | None]:
        """What went wrong if the script failed, and the line of that or else of the choice that it is waiting at."""
        own = state["hidden"][OWN]
        if own["failure"] == UNCOMPILED:
            return self.raised.trouble
        if own["failure"]:
            problem, line = self.fault(int(own["failure"]))
            return _with_effect(setup, own, problem), line
        return None, self.unit.sites[own["site"]].line if own["site"] else None


@kept_with_first
def game_of(file: programs.Program) -> Game:
    """It is named after its class, so that a copy of the file plays under the same name."""

    def make() -> Game:
        outline = Outline(file.module)
        source = _Source(outline, outline.classes[GAME].__name__.lower())
        return source.build(source.usual).game

    try:
        return file.call(make)
    except PakliError as error:
        placed = any(str(error).startswith(f"{own.label}, line") for own in user_files.values())
        raise PakliError(str(error) if placed else f"{file.name}: {error}") from None
    except RecursionError:
        raise PakliError(f"{file.name}: calls or expressions lie too deep inside each other. Flatten them.") from None
    except Exception as error:
        raise PakliError(explain(error, file.name)) from error
