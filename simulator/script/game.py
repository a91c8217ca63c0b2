"""Makes a `Game` of a script, so that one engine plays every game. Its verbs are calls to the script's machine code."""

import functools
import inspect
import re
import threading
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import numpy as np

from simulator.contract.cards import NOBODY, UNFINISHED, finish
from simulator.contract.game import Game, kept_with_first
from simulator.contract.records import Rules, State, View
from simulator.contract.setup import Setup
from simulator.files import programs
from simulator.files.disk import digest
from simulator.files.errors import PakliError
from simulator.files.modules import explain, user_files
from simulator.files.names import find
from simulator.files.values import as_list
from simulator.jit.compiling import kernel
from simulator.jit.machine import rarely
from simulator.jit.masks import Mask, load
from simulator.jit.native import addresses, call_native
from simulator.script import layout, tables
from simulator.script.base import END
from simulator.script.lowering.attributes import sort_of_rule
from simulator.script.lowering.context import Line
from simulator.script.lowering.program import Program
from simulator.script.lowering.values import TEXT, Sort
from simulator.script.machine.assembly import assemble
from simulator.script.outline import CARD, GAME, Outline
from simulator.script.pieces import Card
from simulator.script.runtime.memory import FAILED, IMAGINED, Slip
from simulator.script.telling import Teller
from simulator.script.words import words_of

UNCOMPILED = FAILED - 2**39  # the result of a step that failed in Python


@kernel
def _checked(state: State, result: int) -> int:
    """A made-up world may be one that the script cannot come to. A slip there only ends that game."""
    if rarely(result <= FAILED):
        if state.hidden.script_.world != IMAGINED:
            state.hidden.script_.failure = result
            raise Slip
        finish(state, UNFINISHED, NOBODY)
        return 0
    return result


@kernel
def standing(state: State, rules: Rules, seat: int) -> int:
    if state.hidden.script_.scored:
        return state.hidden.script_.final[seat]
    return _checked(state, call_native(rules.script_.score_at, state, rules, seat, 0, 0))


@kernel
def apply(state: State, rules: Rules, move: int) -> None:
    """The final scores are kept, as the tallies ask for them many times."""
    _checked(state, call_native(rules.script_.run_at, state, rules, move, 0, 0))
    if rarely(state.table.over):
        for seat in range(rules.players):
            state.hidden.script_.final[seat] = standing(state, rules, seat)
        state.hidden.script_.scored = True


@kernel
def deal(state: State, rules: Rules) -> None:
    call_native(rules.script_.lay_out_at, state, rules, 0, 0, 0)
    apply(state, rules, 0)
    call_native(rules.script_.count_hands_at, state, rules, 0, 0, 0)


@kernel
def legal(view: View) -> Mask:
    return load(view.table.legal)


@kernel
def progress(state: State, rules: Rules) -> float:
    return _checked(state, call_native(rules.script_.progress_at, state, rules, 0, 0, 0)) / 100


@kernel
def resample(world: State, rules: Rules, seat: int, unseen: Any) -> None:
    _checked(world, call_native(rules.script_.resample_at, world, rules, seat, 0, 0))


@kernel
def show(view: View) -> None:
    """The table is where the state begins."""
    call_native(view.rules.script_.show_view_at, view.table, view.rules, 0, 0, 0)


@kernel
def first_copy(table: Any, rules: Rules, move: int) -> int:
    twin = move - rules.cards - 1
    return table.twins[twin] + 0 if 0 <= twin < table.twin_count else move


@kernel
def spare_card(state: State, rules: Rules, move: int, luck: int) -> int:
    return call_native(rules.script_.spare_card_at, state, rules, move, luck, 0)


@kernel
def exchange(state: State, rules: Rules, card: int, kind: int, luck: int) -> bool:
    return call_native(rules.script_.exchange_at, state, rules, card, kind, luck) > 0


def _meanings(given: Any, used: Mapping[str, int], what: str) -> dict[str, str]:
    if not isinstance(given, Mapping):
        raise PakliError(f'{what}s gives their meanings, as in {{"name": "what it means"}}.')
    meanings = {find(name, used, f"{what} in {what}s"): str(meaning) for name, meaning in given.items()}
    usual = {END: "the game was played to its end"} if what == "ending" else {}
    return {name: meanings.get(name) or usual.get(name, name) for name in used}


class Compilation:
    """What the engine needs of a script: see `contract.game.Scripted`."""

    show: ClassVar[Any] = show
    first_copy: ClassVar[Any] = first_copy
    indices: ClassVar[tuple[str, ...]] = ("twin_count", "twins", "first", "unplaced", "marks", "owners_on_offer")
    spare_card: ClassVar[Any] = spare_card
    exchange: ClassVar[Any] = exchange

    def __init__(self, outline: Outline, name: str) -> None:
        self.outline, self.raised = outline, threading.local()
        for taken in outline.traits.keys() & {"name", "kind", "copies"}:
            raise PakliError(f"every card has its {taken} already. Give the trait another name.")
        self._parts: dict[str, Any] = {
            "rules": outline.rules,
            "cards": outline.sheet or outline.cards,
            "traits": [trait._rule for trait in outline.traits.values()],
            "uninherited": [name for name, trait in outline.traits.items() if not trait._inherited],
        }
        self._parts |= {"deal": deal, "legal": legal, "apply": apply, "standing": standing}
        self.program = Program(outline, self._printed(name))
        self.teller, self.words = Teller(self.program), words_of(self.program)
        self.game = self._game(name)
        self.arrays = layout.arrays_of(self.game)
        self._texts = [assemble(part, layout.ENTRIES, self.arrays) for part in self.program.parts]
        self.digest = digest(self._texts, list(self.program.texts))

    def _printed(self, name: str) -> dict[str, Sort]:
        """The names and kinds that the code may mention are those of the cards under the default rules."""
        outline, bare = self.outline, Game(name, endings={}, **self._parts)
        cards = bare.own_cards({rule.name: rule.default for rule in outline.rules})
        self._parts["kinds"] = dict.fromkeys(bare.kinds or (card.kind for card in cards), "")
        own = {"name": tuple(dict.fromkeys(card.name for card in cards)), "kind": tuple(self._parts["kinds"])}
        kept = [name for name in own if inspect.getattr_static(outline.classes[CARD], name) is vars(Card)[name]]
        traits = {name: sort_of_rule(trait._rule) for name, trait in outline.traits.items()}
        return {name: Sort(TEXT, names=own[name]) for name in kept} | traits

    def _game(self, name: str) -> Game:
        outline, program, teller = self.outline, self.program, self.teller
        declared = {"title": re.sub("(?<=[a-z])(?=[A-Z])", " ", outline.classes[GAME].__name__), **outline.declared}
        unasked = {END} & program.named["ending"].keys()  # the loop in `play` may merely have a cap
        declared["rare"] = [*as_list(declared.get("rare", ())), *unasked]
        for what in ("ending", "event"):
            declared[f"{what}s"] = _meanings(declared.get(f"{what}s", {}), program.named[what], what)
        spellings = sum(len(tables.spellings(program, variable)) for variable in program.sorts) * outline.seats
        shown = program.constants["SHOWN"] + len(program.marks)
        derived = layout.rules_fields(outline, len(program.printed), shown, spellings)
        checks = inspect.isfunction(outline.own.get("check"))
        return Game(
            name,
            **self._parts,
            **declared,
            decisions=[choice.decision(outline.seats) for choice in program.choices],
            has_rounds="rounds" in program.named["feature"],
            table=layout.table_fields(outline, program.shown, program.marks, program.constants["PLACES"]),
            hidden={layout.OWN: layout.state_fields(outline, program.frame.size, "hints" in program.named["feature"])},
            derived={layout.OWN: derived},
            streams=["dice", "picks"],
            words=[word for word in self.words if word.teaches],
            resample=resample,
            progress=progress if "progress" in outline.own else None,
            check=(lambda values: outline.under(values).check()) if checks else None,
            derive=self._derive,
            say_move=teller.move,
            say_position=teller.position,
            say_result=teller.result,
            script=self,
        )

    @functools.cached_property
    def addresses(self) -> dict[str, int]:
        found: dict[str, int] = {}
        for text, part in zip(self._texts, self.program.parts, strict=True):
            found |= addresses(text, [routine.name for routine in part if routine.name in layout.ENTRIES])
        return found

    def _derive(self, rules: Any, setup: Setup) -> None:
        tables.fill(rules[layout.OWN], self.program, setup)
        for entry, address in self.addresses.items():
            setattr(rules[layout.OWN], f"{entry}_at", address)

    @property
    def bytes_in_play(self) -> int:
        return (
            self.game.state_type.itemsize
            if self.program.constants["ALWAYS_REMEMBERS"]
            else self.arrays[layout.HISTORY].offset
        )

    def moves(self, setup: Setup) -> int:
        room = tables.twin_room(self.program, setup)
        return len(setup.cards) + 1 + room if room else 0

    def faults(self, setup: Setup, states: np.ndarray) -> Iterable[tuple[int, str]]:
        return self.teller.faults(setup, states)

    def without_addresses(self, rules: np.ndarray) -> bytes:
        own = np.frombuffer(bytearray(rules.tobytes()), rules.dtype)
        for entry in layout.ENTRIES:
            own[layout.OWN][f"{entry}_at"] = 0
        return own.tobytes()

    def trouble(self, state: Any) -> tuple[str | None, Line | None]:
        """What went wrong if the script slipped, and the line of that or else of the choice that it is waiting at."""
        own = state["hidden"][layout.OWN]
        if own["failure"] == UNCOMPILED:
            return self.raised.trouble
        if own["failure"]:
            return self.program.slip(int(own["failure"]))
        return None, self.program.pauses[own["site"] - 1] if own["site"] else None


@kept_with_first
def game_of(file: programs.Program) -> Game:
    """It is named after its class, so that a copy of the file plays under the same name."""

    def make() -> Game:
        outline = Outline(file.module)
        return Compilation(outline, outline.classes[GAME].__name__.lower()).game

    try:
        return file.call(make)
    except PakliError as error:
        placed = any(str(error).startswith(f"{own.label}, line") for own in user_files.values())
        raise PakliError(str(error) if placed else f"{file.name}: {error}") from None
    except RecursionError:
        raise PakliError(f"{file.name}: calls or expressions lie too deep inside each other. Flatten them.") from None
    except Exception as error:
        raise PakliError(explain(error, file.name)) from error
