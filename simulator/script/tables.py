"""Fills in what a script's compiled code reads of one set of rules."""

import itertools
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from simulator.contract import decks
from simulator.contract.setup import Setup
from simulator.files.errors import PakliError
from simulator.jit.masks import WIDTH
from simulator.script.lowering.program import Program
from simulator.script.lowering.values import TEXT
from simulator.script.outline import CARD, GAME, Outline, Place, Variable
from simulator.script.runtime.memory import LIMIT, NONE
from simulator.script.runtime.secrets import AS_CARD, AS_NUMBER, AS_TEXT


def printed_cards(setup: Setup) -> list[decks.Card]:
    """As a script knows them: a new card has the name and the kind of its model, and its own traits."""
    deck = setup.edited
    models = [deck.own.get(deck.models.get(key, key), deck.cards[key]) for key in deck.keys]
    return [replace(deck.cards[key], name=x.name, kind=x.kind) for key, x in zip(deck.keys, models, strict=True)]


def spellings(program: Program, variable: Variable) -> tuple[str, ...]:
    """A view has a text as its place among these. They are a trait's, if one has them all, so the two compare."""
    own = program.sorts[variable].names
    traits = [trait._rule.choices for trait in program.outline.traits.values()]
    return next((tuple(choices) for choices in traits if own and set(own) <= set(choices)), own)


def text_numbers(program: Program, setup: Setup) -> tuple[Callable[[Any], int], list[str]]:
    """How any plain value is stored, and the text that each number stands for."""
    named = [text for card in printed_cards(setup) for text in (card.name, card.kind)]
    named += [text for rule in program.outline.rules for text in rule.choices]
    named += [variable.first for variable in program.outline.variables if isinstance(variable.first, str)]
    texts = {text: n for n, text in enumerate(dict.fromkeys([*program.texts, *named]))}

    def stored(value: Any) -> int:
        if isinstance(value, int) and abs(value) > LIMIT:
            raise PakliError(f"{value:,} is beyond two billion. Use a smaller number.")
        return NONE if value is None else texts[value] if isinstance(value, str) else int(value)

    return stored, list(texts)


def _seers(place: Place, seat: int, setup: Setup) -> int:
    everyone, side = (1 << setup.players) - 1, setup.sides.seats[setup.sides.of_seat[seat]]
    own = {"all": everyone, "nobody": 0, "owner": 1 << seat, "others": everyone & ~(1 << seat)}
    return own.get(place.zone._seen_by, sum(1 << partner for partner in side))


def _fill_zones(own: Any, outline: Outline, setup: Setup, cards: list[Any]) -> None:
    for place in outline.places:
        zone = place.zone
        holds = [bool(zone._holds(card)) if zone._holds else True for card in cards]
        for seat in range(1 if place.shared else setup.players):
            n, seers = place.number + seat, _seers(place, seat, setup)
            own.seers[n], own.onlookers[n] = seers, 0 if zone._ordered else (1 << setup.players) - 1 & ~seers
            own.ordered[n], own.owner[n], own.choosy[n] = zone._ordered, -1 if place.shared else seat, not all(holds)
            own.holds[n * WIDTH : n * WIDTH + len(cards)] = holds


def _fill_backs(own: Any, outline: Outline, setup: Setup, cards: list[Any]) -> None:
    """Cards that start with the players go round them, one by one."""
    choosy = [(place, wants) for place in outline.places if (wants := place.zone._starts_with)]
    usual = next((place for place in outline.places if place.shared and not place.zone._starts_with), None)
    seats: dict[Place, Any] = defaultdict(lambda: itertools.cycle(range(setup.players)))
    for token, face in enumerate(setup.deck):
        if not (place := next((place for place, wants in choosy if wants(cards[face])), usual)):
            raise PakliError(f'the card {cards[face]} starts in no zone. Give the script one: deck = Zone("nobody").')
        own.back[token] = place.number + (0 if place.shared else next(seats[place]))
        own.is_back[own.back[token]] = True


def _fill_variables(own: Any, program: Program, stored: Callable[[Any], int]) -> None:
    outline, shown, spelt = program.outline, list[tuple[int, int, int]](), list[int]()
    for variable in outline.variables:
        first = own.first_marks if variable.owner == CARD else own.first_values
        slots = range(variable.slot, variable.slot + (1 if variable.owner in (GAME, CARD) else outline.seats))
        first[slots] = stored(variable.first)
        if variable in program.shown:
            sort = {CARD: AS_CARD, TEXT: AS_TEXT}.get(program.sorts[variable].kind, AS_NUMBER)
            shown += [(slot, sort, len(spelt)) for slot in slots]
            spelt += map(stored, spellings(program, variable))
    for name, column in zip(("shown_slots", "shown_as", "first_spelling"), np.array(shown).T, strict=False):
        own[name][: len(shown)] = column
    own.spellings[: len(spelt)] = spelt


def fill(own: Any, program: Program, setup: Setup) -> None:
    outline, stored, printed = program.outline, text_numbers(program, setup)[0], printed_cards(setup)
    for n, rule in enumerate(outline.rules):
        own.settings[n] = 0 if rule.parse else stored(setup.values[rule.name])
    for column, name in enumerate(program.printed):
        values = [card.traits[name] if name in outline.traits else getattr(card, name) for card in printed]
        own.traits[column * WIDTH : column * WIDTH + len(values)] = list(map(stored, values))
    sides = setup.sides
    own.side_of[: setup.players] = sides.of_seat
    own.weight[: setup.players] = [sides.scale // len(sides.seats[side]) for side in sides.of_seat]
    described = [outline.described(card) for card in printed]
    _fill_zones(own, outline, setup, described)
    _fill_backs(own, outline, setup, described)
    _fill_variables(own, program, stored)
