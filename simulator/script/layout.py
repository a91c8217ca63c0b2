"""Where a script's memory lies: in a field of the state, a field of the rules, and the engine's own fields."""

import itertools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from simulator.contract.game import LOWEST, Game
from simulator.contract.records import Capacity, record
from simulator.engine.model import trace_type
from simulator.files.errors import PakliError
from simulator.files.names import fold
from simulator.jit.masks import WIDE
from simulator.script.compiler.driver import CompilationUnit
from simulator.script.compiler.frames import WORD, Frame, stack_bytes
from simulator.script.effects.bytecode import ROOM_FOR_A_CELL
from simulator.script.outline import CARD, GAME, DeclaredZone, Outline, Variable
from simulator.script.runtime.asking import PLACE, SECRET
from simulator.script.runtime.memory import FIELDS, MAX_HINTS, MAX_PLACES, MAX_TWINS, Lookups, Position, Sizes
from simulator.script.runtime.views import PARTS

ENTRIES = (
    *("lay_out", "run", "score", "progress", "count_hands"),
    *("show_view", "note_answer", "resample", "spare_card", "exchange"),
)
# What the engine reads of the rules: the address of each entry, and where the parts of the state begin.
HEAD = record(
    dict.fromkeys(ENTRIES, np.int64),
    dict.fromkeys(("view_at", "seats_at", "cards_at", "log_at", "stack_at", "always_remembers"), np.int64),
)
FILLED = record({"words": (np.int64, PARTS // 64)})
# Python has no frames or piles, cannot tell when a card was named, and notes no answers. So it cannot get these right.
COMPILED_ONLY = (
    *("site", "stack_used", "log_blind", "pool", "hints", "hint_card", "hint_faces", "subject"),
    *("last_answer", "answer_seen"),
)
MAX_STACK_BYTES = 2**23


def shown_name(outline: Outline, member: DeclaredZone | Variable) -> str:
    """In a view, what is shared makes way for what a player has of the same name."""
    shared = outline.members[GAME].get(member.name) is member
    return f"shared_{member.name}" if shared and member.name in outline.members["player"] else member.name


def shown_places(unit: CompilationUnit) -> dict[Variable, int]:
    """Where each variable that play sets begins among a view's values."""
    counts = (1 if variable.owner == GAME else unit.outline.seats for variable in unit.shown)
    return dict(zip(unit.shown, itertools.accumulate(counts, initial=0), strict=False))


def spellings(unit: CompilationUnit, variable: Variable) -> tuple[str, ...]:
    """A view has a text as its place among these. They are a trait's, if one has them all, so the two compare."""
    own = unit.types[variable].names
    traits = [trait._rule.choices for trait in unit.outline.traits.values()]
    return next((tuple(choices) for choices in traits if own and set(own) <= set(choices)), own)


def longest_list(capacity: Capacity) -> int:
    return max(256, capacity.cards, capacity.width)


def _stack_words(unit: CompilationUnit, frames: Mapping[str, Frame], capacity: Capacity) -> int:
    run, *others = (stack_bytes(frames, root) for root in unit.roots)
    if (needed := run + max(others)) > MAX_STACK_BYTES:
        lists = [size // (4 * longest_list(capacity)) for size in (needed, MAX_STACK_BYTES)]
        raise PakliError(
            f"play may hold {lists[0]:,} lists at once, and the limit is {lists[1]:,}. A function that calls itself "
            "counts its own 100 times. Keep cards in zones, or make a list after the call and not before it."
        )
    return needed // WORD + 1


def sizes_of(unit: CompilationUnit, frames: Mapping[str, Frame], capacity: Capacity) -> dict[str, int]:
    """Each of `Sizes`."""
    outline, features, room = unit.outline, unit.named["feature"], capacity.cards
    shown, mixed = sum(1 if variable.owner == GAME else outline.seats for variable in unit.shown), max(512, 2 * room)
    return {
        "ROOM": room,
        "WIDTH": capacity.width,
        "WORDS": -(-capacity.moves // 64),
        "NO_CARD": capacity.no_card,
        "MAX_LIST": longest_list(capacity),
        "MIXED": mixed,
        "EDGES": max(2 * room + mixed, WIDE),
        "SEATS": outline.seats,
        "ZONES": outline.zones,
        "SHARED": outline.shared,
        "HAND": outline.hand.number if outline.hand else -1,
        "PILED": max(outline.supplies) + 1 if "piles" in features else 0,
        "VALUES": outline.slots,
        "MARKS": outline.marks,
        "LASTING": sum(mark.lasts for mark in unit.marks),
        "SECRETS": len(unit.named[SECRET]) * outline.seats,
        "DECKS": len(outline.decks),
        "EFFECTS": len(outline.effects),
        "STEPS": 1 + len(outline.effects) * capacity.width * ROOM_FOR_A_CELL,
        "SHOWN": shown,
        "SHOWN_MARKS": len(unit.marks),
        "SHOWN_ROOM": shown + len(unit.marks) + 1,
        "SPELLINGS": sum(len(spellings(unit, variable)) for variable in unit.types) * outline.seats,
        "SETTINGS": len(outline.rules),
        "COLUMNS": len(unit.printed),
        "DECISIONS": len(unit.choices),
        "PLACES": MAX_PLACES * any(choice.of == PLACE for choice in unit.choices),
        "HINTS": (MAX_HINTS + 1) * ("hints" in features),
        "SITES": max(unit.sites, default=0) + 2,
        "SAVED": sum(x.holds_cards for frame in frames.values() for own in frame.saved.values() for x in own),
        "LOCALS": len(unit.locals),
        "STACK": _stack_words(unit, frames, capacity),
        "PASSED": unit.passed[0] + unit.passed[1] * longest_list(capacity),
        "PILE": capacity.pile.itemsize // capacity.pile["cards"].base.itemsize,
        "SEAT_BYTES": record({"card": int, "hand": capacity.hand}).itemsize,
        "SIGN": -1 if fold(str(outline.declared.get("best_score"))) == LOWEST else 1,
        "ALWAYS_REMEMBERS": any(own.kind == CARD for own in unit.types.values()),  # views need it
    }


def table_fields(unit: CompilationUnit, capacity: Capacity, places: int) -> dict[str, Any]:
    """The moves on offer, and then the view. Zones, variables and marks lie in the order of their numbers."""
    outline, lengths = unit.outline, {"marks": capacity.cards, "marks_on_offer": capacity.width}
    zones = {shown_name(outline, x): () if x.shared else (outline.seats,) for x in outline.places}
    values = {shown_name(outline, x): int if x.owner == GAME else (int, outline.seats) for x in unit.shown}
    parts: dict[str, Any] = {"cards": {name: (capacity.pile, *shape) for name, shape in zones.items()}}
    parts |= {"values": values, "first": {name: (int, *shape) for name, shape in zones.items()}}
    parts |= {part: {x.name: (int, length) for x in unit.marks} for part, length in lengths.items()}
    fields: dict[str, Any] = {"legal": (np.int64, WIDE // 64), "twin_count": int, "twins": (np.uint16, MAX_TWINS)}
    fields |= {"owners_on_offer": (np.int8, capacity.width), "filled": FILLED}
    fields |= {name: record(own) for name, own in parts.items() if own} | {"unplaced": (np.uint16, capacity.cards)}
    return fields | ({"offers": (np.uint16, places), "owners": (np.int8, places)} if places else {})


def _declared(part: type, sizes: Mapping[str, int]) -> dict[str, Any]:
    def spec(name: str) -> Any:
        field = FIELDS[name]
        length = math.prod(sizes[factor] if isinstance(factor, str) else factor for factor in field.factors)
        return field.dtype if field.is_scalar else (field.dtype, length)

    return {name: spec(name) for name in part.__annotations__}


def state_fields(sizes: Mapping[str, int]) -> np.dtype[Any]:
    return record(_declared(Position, sizes))


def rules_fields(sizes: Mapping[str, int]) -> np.dtype[Any]:
    return record(
        {"offsets": (np.int64, len(FIELDS)), "head": HEAD}, _declared(Sizes, sizes), _declared(Lookups, sizes)
    )


def offset_of(game: Game, path: str) -> int:
    """What a game lacks is never touched, and is said to lie at the start."""
    home, *names = path.split(".")
    offset, dtype = 0, {"state": game.state_type, "rules": game.rules_type, "trace": trace_type(game)}[home]
    for name in names:
        fields: Any = dtype.fields
        if (name := next(iter(fields)) if name == "*" else name) not in fields:
            return 0
        offset, dtype = offset + fields[name][1], fields[name][0].base
    return offset
