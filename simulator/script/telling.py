"""A script's positions and moves in words, and what must hold in each position."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from simulator.contract.records import MAX_DECK
from simulator.contract.setup import Setup
from simulator.jit.masks import WIDTH
from simulator.script.layout import OWN
from simulator.script.lowering.program import Program
from simulator.script.lowering.values import BOOL, TEXT
from simulator.script.outline import CARD, GAME, PLAYER, ZONE, Variable
from simulator.script.runtime import asking
from simulator.script.runtime.memory import NONE, ROLLS
from simulator.script.tables import text_numbers

MOST_NAMED = 13  # cards in one line. More are only counted


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


class Teller:
    """It tells all, secrets too: its words are for the designer."""

    def __init__(self, program: Program) -> None:
        self.program, self.outline = program, program.outline

    def _zones(self, setup: Setup) -> dict[int, str]:
        return {
            place.number + seat: place.name if place.shared else f"seat {seat + 1}'s {place.name}"
            for place in self.outline.places
            for seat in range(1 if place.shared else setup.players)
        }

    @staticmethod
    def _lying(own: Any, zone: int) -> list[int]:
        return list(own.cards[zone * MAX_DECK : zone * MAX_DECK + own.size[zone]])

    @staticmethod
    def _cards(setup: Setup, own: Any, cards: Iterable[int]) -> str:
        names = [setup.cards[own.face[card]].name + " (face down)" * int(own.down[card]) for card in cards]
        return ", ".join(names) if len(names) <= MOST_NAMED else f"{len(names)} cards"

    def _value(self, setup: Setup, own: Any, variable: Variable, value: int) -> str:
        kind = self.program.sorts[variable].kind
        if value == NONE:
            return "none"
        if kind == CARD:
            return self._cards(setup, own, [value])
        if kind in (TEXT, ZONE):
            return (text_numbers(self.program, setup)[1] if kind == TEXT else self._zones(setup))[value]
        return f"seat {value + 1}" if kind == PLAYER else ("no", "yes")[value] if kind == BOOL else f"{value:,}"

    def _variables(self, setup: Setup, own: Any) -> dict[str, str]:
        return {
            x.name if x.owner == GAME else f"seat {seat + 1}'s {x.name}": self._value(setup, own, x, int(value))
            for x in self.program.shown
            for seat, value in enumerate(own.values[x.slot : x.slot + (1 if x.owner == GAME else setup.players)])
        }

    def position(self, setup: Setup, state: Any) -> list[str]:
        own, zones = state.hidden[OWN], self._zones(setup).items()
        lines = [f"{name}: {self._cards(setup, own, self._lying(own, n))}" for n, name in zones if own.size[n]]
        variables = "; ".join(f"{name}: {value}" for name, value in self._variables(setup, own).items())
        return [_sentence(line) for line in (*lines, variables) if line]

    def move(self, setup: Setup, state: Any, move: int) -> str:
        own, choice = state.hidden[OWN], self.program.choices[state.table.decision]
        place = move - len(setup.cards) * choice.follows_cards
        if place < 0:
            return f"plays {setup.cards[move].name}" if choice.how != asking.CHOOSE else (
                f"chooses {setup.cards[move].name} ({choice.name})"
            )  # fmt: skip
        if place == choice.options(self.outline.seats):
            what = choice.or_else
        elif choice.of == asking.PLACE:
            card = own.offered[place]
            what = f"{self._cards(setup, own, [card])} in {self._zones(setup)[own.zone[card]]}"
        else:
            what = choice.names[place] if choice.names else f"seat {place + 1}" if choice.of == PLAYER else str(place)
        return f"chooses {what} ({choice.name})"

    def _moves(self, setup: Setup, old: Any, new: Any) -> Iterator[str]:
        zones, moved, shown = self._zones(setup), defaultdict(list), defaultdict(list)
        for card in (card for zone in zones for card in self._lying(new, zone)):
            if old.zone[card] != new.zone[card]:
                moved[old.zone[card], new.zone[card]].append(card)
            elif seats := int(new.known[card] & ~old.known[card]):
                shown[seats].append(card)
        for (source, target), cards in moved.items():
            yield f"from {zones[source]} to {zones[target]}: {self._cards(setup, new, cards)}"
        for seats, cards in shown.items():
            who = " and ".join(f"seat {seat + 1}" for seat in range(setup.players) if seats >> seat & 1)
            yield f"shown to {who}: {self._cards(setup, new, cards)}"

    def result(self, setup: Setup, before: Any, after: Any) -> list[str]:
        old, new = before.hidden[OWN], after.hidden[OWN]
        rolls = [str(new.rolls[n % ROLLS]) for n in range(max(old.rolled, new.rolled - ROLLS), new.rolled)]
        lines = [f"rolled: {', '.join(rolls)}"] * bool(rolls) + list(self._moves(setup, old, new))
        then = self._variables(setup, old)
        changes = [f"{name}: {value}" for name, value in self._variables(setup, new).items() if value != then[name]]
        events = zip(setup.game.events, after.notes.events - before.notes.events, strict=False)
        lines += ["; ".join(changes), ", ".join(f"event: {name}" for name, times in events if times)]
        lines += [f"round {after.table.rounds} has ended"] * (after.table.rounds > before.table.rounds)
        return [_sentence(line) for line in lines if line]

    def faults(self, setup: Setup, states: np.ndarray) -> Iterator[tuple[int, str]]:
        """Each card must lie in just one zone, and in one that holds such cards."""
        own, zones, tokens = states["hidden"][OWN], self.outline.zones, np.arange(len(setup.deck))
        zone, face = (own[name][:, tokens].astype(int) for name in ("zone", "face"))
        place = own["place"][:, tokens]
        found = np.take_along_axis(own["cards"], zone * MAX_DECK + place, 1)
        inside = place < np.take_along_axis(own["size"], zone, 1)
        whole = (own["size"][:, :zones].sum(1) == len(tokens)) & (np.sort(face) == setup.deck).all(1)
        for i in np.flatnonzero(~(whole & (inside & (found == tokens)).all(1))):
            yield int(i), "cards are not conserved"
        for i, card in np.argwhere(setup.rules[OWN].holds[zone * WIDTH + face] == 0):
            where = self._zones(setup)[zone[i, card]]
            yield int(i), f"{setup.cards[face[i, card]].name} lies in {where}, whose holds= says that it cannot"
