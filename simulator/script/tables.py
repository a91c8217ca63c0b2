"""Fills in what a script's compiled code reads of one set of rules."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from simulator.contract import decks
from simulator.contract.setup import Setup
from simulator.files.errors import PakliError
from simulator.script.compiler.driver import CompilationUnit
from simulator.script.compiler.frames import Frame
from simulator.script.compiler.types import TEXT
from simulator.script.effects import bytecode
from simulator.script.layout import shown_places, spellings
from simulator.script.observing.locals import Local, local_of
from simulator.script.outline import CARD, GAME, PLAYER, DeclaredZone, Outline, Variable
from simulator.script.runtime import asking, readings
from simulator.script.runtime.memory import LIMIT, NONE, UNSTAMPED
from simulator.script.runtime.views import AS_CARD, AS_NUMBER, AS_TEXT


def printed_cards(setup: Setup) -> list[decks.Card]:
    """As a script knows them: a new card has the name and the kind of its model, and its own traits."""
    deck = setup.edited
    models = [deck.own.get(deck.models.get(key, key), deck.cards[key]) for key in deck.keys]
    return [replace(deck.cards[key], name=x.name, kind=x.kind) for key, x in zip(deck.keys, models, strict=True)]


def text_numbers(unit: CompilationUnit, setup: Setup) -> tuple[Callable[[Any], int], list[str]]:
    """How any plain value is stored, and the text that each number stands for."""
    named = [text for card in printed_cards(setup) for text in (card.name, card.kind)]
    named += [text for rule in unit.outline.rules for text in rule.choices]
    named += [variable.first for variable in unit.outline.variables if isinstance(variable.first, str)]
    texts = {text: n for n, text in enumerate(dict.fromkeys([*unit.texts, *named]))}

    def stored(value: Any) -> int:
        if isinstance(value, int) and abs(value) > LIMIT:
            raise PakliError(f"{value:,} is beyond two billion. Use a smaller number.")
        return NONE if value is None else texts[value] if isinstance(value, str) else int(value)

    return stored, list(texts)


def _seers(place: DeclaredZone, seat: int, setup: Setup) -> int:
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
            own.holds[n * own.WIDTH :][: len(cards)] = holds


def _fill_starts(own: Any, outline: Outline, setup: Setup, cards: list[Any]) -> None:
    """Copies that start with the players go evenly round them, and `lay_out` shuffles those that are left over."""
    choosy = [(place, wants) for place in outline.places if (wants := place.zone._starts_with)]
    usual = outline.usual_start
    odd, pools = defaultdict[DeclaredZone, list[int]](list), dict[Any, int]()
    for token, face in enumerate(setup.deck):
        if not (place := next((place for place, wants in choosy if wants(cards[face])), usual)):
            mend = 'Give the script one: deck = Zone("nobody").'
            if outline.decks:
                key = f"deck.{next(iter(outline.decks))}.{setup.edited.keys[face]}"
                mend = f"Its copies are those outside the decks, which need a shared zone. For a deck, set {key}."
            raise PakliError(f"the card {cards[face]} starts in no zone. {mend}")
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
    for deck, faces in enumerate(setup.lists):
        for face, count in Counter(faces).items():
            own.deck_counts[deck * own.WIDTH + face] = count
            own.deck_zone[face] = first = _start_in_deck(outline, cards[face]).number
            for zone in range(first, first + setup.players):
                own.zone_pool[zone] = pools.setdefault(zone, len(pools))


def _start_in_deck(outline: Outline, card: Any) -> DeclaredZone:
    """Of a card that a player brings."""
    owned = [place for place in outline.places if not place.shared]
    wanting = [place for place in owned if place.zone._starts_with and place.zone._starts_with(card)]
    hidden = [place for place in owned if place.zone._seen_by == "nobody"]
    if not (places := wanting or [place for place in owned if place.name == "deck"] or hidden):
        raise PakliError('the decks start in no zone. Give the Player class one: deck = Zone("nobody").')
    return places[0]


def _slots(outline: Outline, variable: Variable) -> range:
    return range(variable.slot, variable.slot + (1 if variable.owner in (GAME, CARD) else outline.seats))


def references(unit: CompilationUnit, room: int) -> dict[str, np.ndarray]:
    """The places in `values` and in `marks` that hold cards."""
    own = [variable for variable, sort in unit.types.items() if sort.kind == CARD]
    values = [slot for x in own if x.owner != CARD for slot in _slots(unit.outline, x)]
    marks = [x.slot * room + card for x in own if x.owner == CARD for card in range(room)]
    return {"values": np.array(values, int), "marks": np.array(marks, int)}


def _fill_variables(own: Any, unit: CompilationUnit, stored: Callable[[Any], int]) -> None:
    for variable in unit.outline.variables:
        first = own.first_marks if variable.owner == CARD else own.first_values
        first[_slots(unit.outline, variable)] = stored(variable.first)
    for mark in unit.marks:
        own.mark_bits[mark.slot] = UNSTAMPED if unit.types[mark].kind == CARD else 0 if mark.lasts else -1
    for name, number in unit.named[asking.SECRET].items():
        first, seats = shown_places(unit)[unit.outline.members[PLAYER][name]], unit.outline.seats
        own.secret_shown[number * seats :][:seats] = range(first, first + seats)
    shown = [(x, slot) for x in (*unit.shown, *unit.marks) for slot in _slots(unit.outline, x)]
    for n, (variable, slot) in enumerate(shown):
        spelt, start = list(map(stored, spellings(unit, variable))), own.first_spelling[n]
        own.shown_as[n] = {CARD: AS_CARD, TEXT: AS_TEXT}.get(unit.types[variable].kind, AS_NUMBER)
        own.shown_slots[n], own.first_spelling[n + 1] = slot, start + len(spelt)
        own.spellings[start : start + len(spelt)] = spelt


def _fill_decisions(own: Any, unit: CompilationUnit) -> None:
    offering = {asking.PLAYER: readings.PLAYERS, asking.PLACE: readings.PLACES, asking.NUMBER: readings.NUMBERS}
    for n, choice in enumerate(unit.choices):
        own.offering[n], own.follows_cards[n] = offering.get(choice.of, 0), choice.follows_cards
        own.declining[n] = choice.options(unit.outline.seats) if choice.or_else else -1


def fill_sites(own: Any, frames: Mapping[str, Frame], observed: Iterable[Local]) -> None:
    """Where the frames hold cards, which a made-up world must name anew, and the locals that a learner observes."""
    numbers = {local: n for n, local in enumerate(observed)}
    sites, count = {site: frame for frame in frames.values() for site in frame.saved}, 0
    for site in range(own.SITES - 1):
        if frame := sites.get(site):
            own.callee_at[site] = frame.extent[site] if frame.function.sites[site].callee else 0
            for saved in (saved for saved in frame.saved[site] if saved.holds_cards):
                own.saved_at[count], own.saved_size_at[count], count = saved.offset, saved.size_offset, count + 1
            for saved in frame.saved[site]:
                if (local := local_of(frame.function, saved)) and local[0] in numbers:
                    own.local_at[site * own.LOCALS + numbers[local[0]]] = saved.offset
        own.saved_from[site + 1] = count


def _check_names(unit: CompilationUnit, printed: list[decks.Card]) -> None:
    """Code that keeps, offers or counts a card's name or kind has a number for each that it was compiled with."""
    for what, sort in unit.printed.items():
        if what in ("name", "kind") and any(set(sort.names) <= set(names) for names in unit.numbered):
            for new in sorted({getattr(card, what) for card in printed} - set(sort.names)):
                raise PakliError(
                    f"the script keeps, offers or counts the {what} of a card, and '{new}' is none that it has under "
                    "its default rules. List that card there too, with 0 copies."
                )


def fill(own: Any, unit: CompilationUnit, setup: Setup) -> None:
    outline, stored, printed = unit.outline, text_numbers(unit, setup)[0], printed_cards(setup)
    unit.check_constants()
    _check_names(unit, printed)
    own.moves = setup.moves
    for n, rule in enumerate(outline.rules):
        if not rule.parse:
            own.settings[n], own.rule_values[n] = stored(setup.values[rule.name]), rule.encode(setup.values[rule.name])
    for column, name in enumerate(unit.printed):
        values = [card.traits[name] if name in outline.traits else getattr(card, name) for card in printed]
        own.traits[column * own.WIDTH :][: len(values)] = list(map(stored, values))
    sides = setup.sides
    own.side_of[: setup.players] = sides.of_seat
    own.weight[: setup.players] = [sides.scale // len(sides.seats[side]) for side in sides.of_seat]
    described = [outline.described(card) for card in printed]
    _fill_zones(own, outline, setup, described)
    _fill_starts(own, outline, setup, described)
    _fill_variables(own, unit, stored)
    _fill_decisions(own, unit)
    bytecode.fill(own, setup, unit.named["acting"], stored)
