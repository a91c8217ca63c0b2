"""Fills in what a script's compiled code reads of one set of rules."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from simulator.contract import decks
from simulator.contract.records import MAX_DECK
from simulator.contract.setup import Setup
from simulator.files.errors import PakliError
from simulator.jit.masks import MAX_MOVES, WIDTH
from simulator.script.lowering.program import Program
from simulator.script.lowering.values import TEXT
from simulator.script.outline import CARD, GAME, Outline, Place, Variable
from simulator.script.runtime import asking
from simulator.script.runtime.memory import LIMIT, MAX_TWINS, NONE, UNSTAMPED
from simulator.script.runtime.views import AS_CARD, AS_NUMBER, AS_TEXT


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
            everyone = 0 if zone._ordered else (1 << setup.players) - 1
            own.seers[n], own.blind[2 * n : 2 * n + 2] = seers, (everyone & ~seers, everyone)
            own.ordered[n], own.owner[n], own.choosy[n] = zone._ordered, -1 if place.shared else seat, not all(holds)
            own.holds[n * WIDTH : n * WIDTH + len(cards)] = holds


def _fill_starts(own: Any, outline: Outline, setup: Setup, cards: list[Any]) -> None:
    """Copies that start with the players go evenly round them, and `lay_out` shuffles those that are left over."""
    choosy = [(place, wants) for place in outline.places if (wants := place.zone._starts_with)]
    usual = next((place for place in outline.places if place.shared and not place.zone._starts_with), None)
    odd, pools = defaultdict[Place, list[int]](list), dict[Any, int]()
    for token, face in enumerate(setup.deck):
        if not (place := next((place for place, wants in choosy if wants(cards[face])), usual)):
            raise PakliError(f'the card {cards[face]} starts in no zone. Give the script one: deck = Zone("nobody").')
        copy, seats = token - setup.deck.index(face), 1 if place.shared else setup.players
        is_odd = copy >= setup.cards[face].copies // seats * seats
        own.first_zone[token] = zone = place.number + (len(odd[place]) if is_odd else copy) % seats
        own.first_pool[token] = pools.setdefault(place if is_odd else zone, len(pools))
        own.first_known[token] = 0 if is_odd else (1 << setup.players) - 1
        odd[place] += [token] * is_odd
    ranked = [pair for tokens in odd.values() for pair in enumerate(tokens)]
    own.odd_cards = len(ranked)
    for n, (rank, token) in enumerate(ranked):
        own.odd_rank[n], own.odd_card[n] = rank, token


def _slots(outline: Outline, variable: Variable) -> range:
    return range(variable.slot, variable.slot + (1 if variable.owner in (GAME, CARD) else outline.seats))


def references(program: Program) -> dict[str, np.ndarray]:
    """The places in `values` and in `marks` that hold cards."""
    own = [variable for variable, sort in program.sorts.items() if sort.kind == CARD]
    values = [slot for x in own if x.owner != CARD for slot in _slots(program.outline, x)]
    marks = [x.slot * MAX_DECK + card for x in own if x.owner == CARD for card in range(MAX_DECK)]
    return {"values": np.array(values, int), "marks": np.array(marks, int)}


def _fill_variables(own: Any, program: Program, stored: Callable[[Any], int]) -> None:
    for variable in program.outline.variables:
        first = own.first_marks if variable.owner == CARD else own.first_values
        first[_slots(program.outline, variable)] = stored(variable.first)
    for mark in program.marks:
        own.mark_bits[mark.slot] = UNSTAMPED if program.sorts[mark].kind == CARD else -1
    shown = [(x, slot) for x in (*program.shown, *program.marks) for slot in _slots(program.outline, x)]
    for n, (variable, slot) in enumerate(shown):
        spelt, start = list(map(stored, spellings(program, variable))), own.first_spelling[n]
        own.shown_as[n] = {CARD: AS_CARD, TEXT: AS_TEXT}.get(program.sorts[variable].kind, AS_NUMBER)
        own.shown_slots[n], own.first_spelling[n + 1] = slot, start + len(spelt)
        own.spellings[start : start + len(spelt)] = spelt


def twin_room(program: Program, setup: Setup) -> int:
    """How many moves there are for copies that differ from one another."""
    spare = len(setup.deck) - len(set(setup.deck))
    is_asked = any(choice.of == asking.CARD for choice in program.choices)
    return max(0, min(MAX_TWINS, spare, MAX_MOVES - len(setup.cards) - 1)) * is_asked


def _check_names(program: Program, printed: list[decks.Card]) -> None:
    """Code that keeps, offers or counts a card's name or kind has a number for each that it was compiled with."""
    for what, sort in program.printed.items():
        if what in ("name", "kind") and any(set(sort.names) <= set(names) for names in program.numbered):
            for new in sorted({getattr(card, what) for card in printed} - set(sort.names)):
                raise PakliError(
                    f"the script keeps, offers or counts the {what} of a card, and '{new}' is none that it has under "
                    "its default rules. List that card there too, with 0 copies."
                )


def fill(own: Any, program: Program, setup: Setup) -> None:
    outline, stored, printed = program.outline, text_numbers(program, setup)[0], printed_cards(setup)
    program.check_constants()
    _check_names(program, printed)
    own.twin_room, own.moves = twin_room(program, setup), setup.moves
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
    _fill_starts(own, outline, setup, described)
    _fill_variables(own, program, stored)
