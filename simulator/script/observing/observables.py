"""All that a learner may observe of a script, the likeliest to help first. Stored players hold these names."""

from collections.abc import Iterator, Sequence
from typing import Any

from simulator.contract.decisions import ScriptWord
from simulator.contract.scripted import Holds, Observable
from simulator.script.compiler.driver import CompilationUnit, shared_runtime
from simulator.script.compiler.types import BOOL, INT, LIST, TEXT
from simulator.script.layout import shown_name, shown_places
from simulator.script.observing import routines
from simulator.script.observing.locals import Local
from simulator.script.observing.routines import ALL_OWNED, OWNED, SHARED
from simulator.script.outline import CARD, PLAYER, ZONE, DeclaredZone
from simulator.script.runtime import asking, readings

FIRST_ITEMS = 6  # of a list
_HOLDS = {CARD: Holds.CARD, asking.PLACE: Holds.CARD, PLAYER: Holds.SEAT}


def _observable(name: str, routine: Any, *numbers: int, **more: Any) -> Observable:
    return Observable(name, shared_runtime().addresses[routine.__name__], readings.pack(*numbers), **more)


def _of_places(unit: CompilationUnit, place: DeclaredZone, steps: int) -> Iterator[Observable]:
    name = f"table.{place.name}" if place.shared else f"seat+{steps}.{place.name}"
    where, counted = (place.number, SHARED if place.shared else OWNED, steps), (place.number, 0, readings.SIZE, steps)
    reading = readings.of_table if place.shared else routines.of_seat
    yield _observable(name, routines.list_cards, *where, holds=Holds.ZONE, steps=steps)
    yield _observable(f"size of {name}", reading, *counted, steps=steps)
    if place.zone._ordered:
        yield _observable(f"top of {name}", routines.top_card, *where, holds=Holds.CARD, steps=steps)
    for column, mark in enumerate(unit.marks):
        if unit.types[mark].kind not in (CARD, ZONE, PLAYER, TEXT):
            total = place.number, column, readings.MARK_TOTAL, steps
            yield _observable(f"sum of {mark.name} in {name}", reading, *total, steps=steps)


def _of_variables(unit: CompilationUnit, steps: int) -> Iterator[Observable]:
    for variable, first in shown_places(unit).items():
        name, holds = shown_name(unit.outline, variable), _HOLDS.get(unit.types[variable].kind, Holds.NUMBER)
        numbers = first, 0, readings.VALUE, steps
        if variable.owner == PLAYER:
            yield _observable(f"seat+{steps}.{name}", routines.of_seat, *numbers, holds=holds, steps=steps)
            if steps == 1 and holds == Holds.NUMBER:
                yield _observable(f"lead in {name}", routines.lead, *numbers, steps=steps)
        elif steps == 0:
            yield _observable(f"table.{name}", readings.of_table, *numbers, holds=holds)


def _of_seat(unit: CompilationUnit, steps: int) -> Iterator[Observable]:
    """With the mover's come those of the table."""
    outline = unit.outline
    yield from _of_variables(unit, steps)
    if len(owned := [place for place in outline.places if not place.shared]) > 1:
        where = owned[0].number, ALL_OWNED, steps
        yield _observable(f"seat+{steps}.all cards", routines.list_cards, *where, holds=Holds.ZONE, steps=steps)
    for place in [*owned, *(place for place in outline.places if place.shared and not steps)]:
        yield from _of_places(unit, place, steps)
    for number, choice in enumerate(unit.choices):
        if choice.how == asking.SECRET or choice.only_counts:
            continue
        holds = _HOLDS.get(choice.of, Holds.NUMBER)
        numbers = number, holds == Holds.CARD, steps
        yield _observable(
            f"seat+{steps}'s last {choice.name}", routines.last_answer, *numbers, holds=holds, steps=steps
        )
    if owned and steps:
        peek = owned[0].number, ALL_OWNED, steps, True
        yield _observable(f"seat+{steps}.true cards", routines.list_cards, *peek, holds=Holds.SECRETS, steps=steps)


def _of_locals(unit: CompilationUnit) -> Iterator[Observable]:
    numbers = {local: number for number, local in enumerate(unit.locals)}
    for local, sort in unit.locals.items():
        name, number = f"local {local.name}", numbers[local]
        read = {"holds": _HOLDS.get(sort.kind, Holds.NUMBER), "codes": tuple(unit.texts[x] for x in sorted(sort.names))}
        if local.is_items and (size := numbers.get(Local(local.name, LIST))) is not None:
            if sort.kind in (BOOL, INT):
                yield _observable(f"sum of {name}", routines.local_sum, number, size)
            for index in range(FIRST_ITEMS):
                yield _observable(f"{name}[{index}]", routines.local_item, number, size, 0, index, **read)
        elif sort.kind == CARD:
            yield _observable(f"card in {name}", routines.local_card, number, holds=Holds.CARD, needs_history=True)
        elif not local.is_items:
            yield _observable(f"length of {name}" if local.kind == LIST else name, routines.local, number, **read)


def observables_of(unit: CompilationUnit, words: Sequence[ScriptWord]) -> Iterator[Observable]:
    slow = tuple(f"beats.{place.name}." for place in unit.outline.places if place.number in unit.outline.supplies)
    for word in words:
        if word.teaches and not word.name.startswith(slow):
            yield Observable(f"word {word.name}", word.address, word.packed, arity=word.arity)
    if any(choice.of == asking.CARD for choice in unit.choices):
        yield _observable("the card's owner", routines.owner_of_offer, holds=Holds.SEAT, arity=3)
    if unit.outline.effects:
        yield _observable("the effect's card", readings.card_at_hand, holds=Holds.CARD)
    yield from _of_locals(unit)
    for steps in range(unit.outline.seats):
        yield from _of_seat(unit, steps)
