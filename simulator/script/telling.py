"""A script's positions and moves in words, and what must hold in each position."""

from collections import Counter
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from simulator.contract.setup import Setup
from simulator.script.compiler.driver import CompilationUnit
from simulator.script.compiler.types import BOOL, TEXT
from simulator.script.effects.bytecode import say_answer, say_cell
from simulator.script.outline import CARD, GAME, PLAYER, ZONE, Variable
from simulator.script.runtime import asking
from simulator.script.runtime.history import seen_as_named
from simulator.script.runtime.memory import NONE, OWN, TOKEN
from simulator.script.tables import text_numbers

_UNSEEN, BEGINS = "an unseen card", "begins a turn"
MOST_NAMED = 13  # cards in one line. More are only counted


def with_sizes(own: Any, setup: Setup) -> Any:
    """As much of a `Memory` as it takes to read the log."""
    log = {name: own[name] for name in ("stamp", "placed", "folded", "once_seen", "log_before", "log_saw", "log_blind")}
    return SimpleNamespace(**log, MIXED=setup.rules[OWN].MIXED)


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


def _has(seats: Any, viewer: int | None) -> bool:
    return viewer is None or bool(seats >> viewer & 1)


def _listed(names: list[str]) -> str:
    return ", ".join(name if times == 1 else f"{times} times {name}" for name, times in Counter(names).items())


class Teller:
    """To a `viewer` it names only the cards that this seat knows. Without one it tells all."""

    def __init__(self, unit: CompilationUnit) -> None:
        self.unit, self.outline = unit, unit.outline
        self._markets = range(self.outline.shared if self.outline.hand else 0)  # zones that cards are taken from

    def zones(self, setup: Setup) -> dict[int, str]:
        return {
            place.number + seat: place.name if place.shared else f"seat {seat + 1}'s {place.name}"
            for place in self.outline.places
            for seat in range(1 if place.shared else setup.players)
        }

    @staticmethod
    def lying(own: Any, zone: int) -> list[int]:
        return list(own.cards[zone * len(own.face) :][: own.size[zone]].tolist())

    def hand(self, state: Any, viewer: int) -> list[int]:
        """The faces that a seat knows its own hand to hold."""
        own, place = state.hidden[OWN], self.outline.hand
        cards = self.lying(own, place.number + viewer) if place else []
        return sorted(int(own.face[card]) for card in cards if _has(own.known[card], viewer))

    def _notes(self, setup: Setup, own: Any, card: int, viewer: int | None, is_known: bool = False) -> list[str]:
        """Lasting marks are among them only if the card's face `is_known`."""
        notes = ["face down"] * int(own.down[card])
        for mark in (mark for mark in self.unit.marks if is_known or not mark.lasts):
            if (value := int(own.marks[mark.slot * len(own.face) + card])) != setup.rules[OWN].first_marks[mark.slot]:
                is_on = value == 1 and self.unit.types[mark].kind == BOOL
                notes.append(mark.name if is_on else f"{mark.name}: {self._value(setup, own, mark, value, viewer)}")
        return notes

    def _card(self, setup: Setup, own: Any, card: int, viewer: int | None, is_known: bool) -> str:
        name = setup.cards[own.face[card]].name if is_known else _UNSEEN
        notes = self._notes(setup, own, card, viewer, is_known)
        return f"{name} ({', '.join(notes)})" if notes else name

    def _contents(self, setup: Setup, own: Any, zone: int, viewer: int | None) -> str:
        """A viewer gets all of their own cards, and of a long pile the top, what they have glimpsed and all marks."""
        cards, rules = self.lying(own, zone), setup.rules[OWN]
        ordered, is_own = bool(rules.ordered[zone]), int(rules.owner[zone]) == viewer
        known = {card for card in cards if _has((own.placed if ordered else own.known)[card], viewer)}
        told = {card: self._card(setup, own, card, viewer, card in known) for card in cards}
        marked = [card for card in cards if self.unit.marks and self._notes(setup, own, card, viewer)[own.down[card] :]]
        named = [card for card in cards if card in known or card in marked]
        unplaced = sorted(setup.cards[own.face[c]].name for c in cards if _has(own.known[c], viewer) and c not in known)
        listing = f". Among them, in an unknown order: {_listed(unplaced)}"
        listing *= bool(unplaced) and (is_own or len(unplaced) <= MOST_NAMED)
        if len(cards) <= MOST_NAMED and named and ordered:
            return ", ".join(told.values()) + listing
        if ordered and len(known) > MOST_NAMED and not is_own:
            return (
                f"{len(cards)} cards, with {', '.join([f'{told[cards[-1]]} on top', *map(told.__getitem__, marked)])}"
            )
        if len(known) > MOST_NAMED and not is_own:
            return f"{len(cards)} cards" + f", with {_listed(sorted(told[card] for card in marked))}" * bool(marked)
        parts = [told[card] for card in named]
        if ordered and len(named) < len(cards):
            parts = [f"{told[card]} (number {len(cards) - cards.index(card)} from the top)" for card in named]
        elif (
            not ordered
            and viewer is not None
            and not all(_has(own.placed[c] & rules.seers[zone], viewer) for c in cards)
        ):
            parts.sort()
        unseen = len(cards) - len(named)
        return ", ".join([*parts, *[f"{unseen} unseen card{'s' * (unseen > 1)}"] * (unseen > 0)]) + listing

    def _value(self, setup: Setup, own: Any, variable: Variable, value: int, viewer: int | None) -> str:
        kind = self.unit.types[variable].kind
        if value == NONE:
            return "none"
        if kind == CARD:
            is_known = viewer is None or seen_as_named(with_sizes(own, setup), value, viewer)
            return setup.cards[own.face[value & TOKEN]].name if is_known else _UNSEEN
        if kind in (TEXT, ZONE):
            return (text_numbers(self.unit, setup)[1] if kind == TEXT else self.zones(setup))[value]
        return f"seat {value + 1}" if kind == PLAYER else ("no", "yes")[value] if kind == BOOL else f"{value:,}"

    def _variables(self, setup: Setup, own: Any, viewer: int | None) -> dict[str, str]:
        told, secrets = {}, self.unit.named[asking.SECRET]
        for x in self.unit.shown:
            for seat, value in enumerate(own.values[x.slot : x.slot + (1 if x.owner == GAME else setup.players)]):
                name = x.name if x.owner == GAME else f"seat {seat + 1}'s {x.name}"
                told[name] = self._value(setup, own, x, int(value), viewer)
                if x.owner == PLAYER and x.name in secrets and own.sealed[secrets[x.name] * self.outline.seats + seat]:
                    told[name] = f"{told[name]}, in secret" if viewer in (None, seat) else "a secret"
        return told

    def position(self, setup: Setup, state: Any, viewer: int | None = None) -> list[str]:
        own, zones = state.hidden[OWN], self.zones(setup).items()
        lines = [f"{name}: {self._contents(setup, own, n, viewer)}" for n, name in zones if own.size[n]]
        variables = "; ".join(f"{name}: {value}" for name, value in self._variables(setup, own, viewer).items())
        effect = [f"Under way: {say_cell(setup, own.step)}"] if own.step and not state.table.over else []
        return [_sentence(line) for line in (*lines, variables) if line] + effect

    def _copy(self, setup: Setup, state: Any, move: int, viewer: int | None) -> str:
        """With what tells it from any other copies that are on offer."""
        own = state.hidden[OWN]
        card = int(own.offered[move])
        face, first = own.face[card], len(setup.cards) + 1
        twins = [first + n for n in range(state.table.twin_count) if state.table.twins[n] == face]
        zones = {own.zone[own.offered[other]] for other in (face, *twins)}
        where = f" in {self.zones(setup)[own.zone[card]]}" * (len(zones) > 1)
        return self._card(setup, own, card, viewer, True) + where

    def move(self, setup: Setup, state: Any, move: int, viewer: int | None = None) -> str:
        """A card that is chosen by its face is always named: whether a viewer gets to see it shows only afterwards."""
        own, choice = state.hidden[OWN], self.unit.choices[state.table.decision]
        place = move - len(setup.cards) * choice.follows_cards
        if choice.only_counts:
            return BEGINS
        if choice.how == asking.EFFECT:
            return say_answer(setup, own.step, place)
        if choice.how == asking.SECRET and viewer not in (None, state.table.seat):
            return f"chooses in secret ({choice.name})"
        if card := setup.card_behind(state, move):
            what = self._copy(setup, state, move, viewer) if state.table.twin_count else card.name
            if choice.how != asking.CHOOSE:
                is_shared = own.zone[own.offered[move]] in self._markets
                return f"takes {what} ({choice.name})" if is_shared else f"plays {what}"
        elif place == choice.options(self.outline.seats):
            what = choice.or_else
        elif choice.of == asking.PLACE:
            token = int(own.offered[place])
            zone, told = own.zone[token], self._card(setup, own, token, viewer, _has(own.placed[token], viewer))
            number = f" at place {int(own.place[token]) + 1}" if setup.rules[OWN].ordered[zone] else ""
            what = f"{told}{number} in {self.zones(setup)[zone]}"
        else:
            what = choice.names[place] if choice.names else f"seat {place + 1}" if choice.of == PLAYER else str(place)
        return f"chooses {what} ({choice.name})"

    def _marked(self, setup: Setup, before: Any, after: Any, viewer: int | None) -> list[str]:
        """The cards whose marks have changed, but for those that merely lost them by moving."""
        lines, lasting = [], [mark.slot * len(after.face) for mark in self.unit.marks if mark.lasts]
        for card in range(after.tokens if self.unit.marks else 0):
            if any(before.marks[first + card] != after.marks[first + card] for first in lasting):
                lines.append(f"for good: {self._card(setup, after, card, viewer, True)}")
            old, new = (self._notes(setup, own, card, None)[own.down[card] :] for own in (before, after))
            if new != old and (new or before.zone[card] == after.zone[card]):
                told = self._card(setup, after, card, viewer, _has(after.placed[card], viewer))
                lines.append(f"in {self.zones(setup)[after.zone[card]]}: {told}{', unmarked' * (not new)}")
        return sorted(lines)

    def result(self, setup: Setup, before: Any, after: Any, viewer: int | None = None) -> list[str]:
        """All but what became of the cards. An event may hang on a secret, and so may a score before the end."""
        old, new = (self._variables(setup, state.hidden[OWN], viewer) for state in (before, after))
        events = zip(setup.game.events, after.notes.events - before.notes.events, strict=False)
        lines = ["; ".join(f"{name}: {value}" for name, value in new.items() if value != old[name])]
        lines += self._marked(setup, before.hidden[OWN], after.hidden[OWN], viewer)
        lines += [", ".join(f"event: {name}" for name, times in events if times and viewer is None)]
        lines += [f"round {after.table.rounds} has ended"] * (after.table.rounds > before.table.rounds)
        if after.hidden[OWN].scored and not setup.game.best_score:
            final = ", ".join(f"seat {seat + 1}: {after.hidden[OWN].final[seat]:,}" for seat in range(setup.players))
            lines.append(f"in {setup.game.standing_unit}, {final}")
        return [_sentence(line) for line in lines if line]

    def faults(self, setup: Setup, states: np.ndarray) -> Iterator[tuple[int, str]]:
        """Each card must lie in just one zone, and in one that holds such cards."""
        casts = states["table"]["roles"]
        for roles in np.unique(casts, axis=0):
            games, cards = np.flatnonzero((casts == roles).all(1)), sorted(setup.cards_with(roles.tolist()))
            yield from ((int(games[i]), problem) for i, problem in self._faults(setup, states, games, cards))

    def _faults(self, setup: Setup, states: np.ndarray, games: Any, cards: list[int]) -> Iterator[tuple[int, str]]:
        own = {name: states["hidden"][OWN][name][games] for name in ("zone", "face", "place", "cards", "size")}
        zone, face, place = (own[name][:, : len(cards)].astype(int) for name in ("zone", "face", "place"))
        found = np.take_along_axis(own["cards"], zone * setup.rules[OWN].ROOM + place, 1)
        inside = place < np.take_along_axis(own["size"], zone, 1)
        whole = (own["size"][:, : self.outline.zones].sum(1) == len(cards)) & (np.sort(face) == cards).all(1)
        for i in np.flatnonzero(~(whole & (inside & (found == np.arange(len(cards)))).all(1))):
            yield int(i), "cards are not conserved"
        for i, card in np.argwhere(setup.rules[OWN].holds[zone * setup.rules[OWN].WIDTH + face] == 0):
            where = self.zones(setup)[zone[i, card]]
            yield int(i), f"{setup.cards[face[i, card]].name} lies in {where}, whose holds= says that it cannot"
