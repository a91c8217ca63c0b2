"""A game under one checked set of rules. Nothing reaches a kernel but through here."""

import copy
import functools
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from simulator.contract.game import Card, Decision, Game
from simulator.contract.records import MAX_DECK, Fields
from simulator.files.errors import PakliError, within
from simulator.files.names import check_name, find
from simulator.files.values import flatten
from simulator.jit.masks import MAX_MOVES


def read_rules(game: Game, given: Mapping[str, Any]) -> dict[str, Any]:
    """A user's rules under their proper names, each within its own range."""
    rules: dict[str, Any] = {}
    for key, value in flatten(given).items():
        name = find(key, game.rule, "rule")
        if name in rules:
            raise PakliError(f"{name} is set twice. Keep one.")
        with within(name):
            rules[name] = game.call(game.rule[name].read, value)
    return rules


def _whole(value: Any, low: int, high: int, what: str) -> int:
    with suppress(TypeError, ValueError, OverflowError):
        if low <= float(value) <= high and float(value).is_integer():
            return int(float(value))
    raise PakliError(f"{what} is {value!r}. Use a whole number from {low:,} to {high:,}.")


def _proper(card: Card, game: Game) -> Card:
    """A card under the declared names of its kind and traits, with values that its record can hold."""
    if not isinstance(card, Card):
        raise PakliError(f"cards() gave {card!r}. It must give a list of Card(name, kind, copies).")
    with within(f"card '{card.name}'"):
        traits = {find(name, game.traits, "trait"): value for name, value in card.traits.items()}
        return Card(
            str(card.name),
            find(card.kind, game.kinds, "kind of card"),
            _whole(card.copies, 0, MAX_DECK, "the number of copies"),
            {name: _whole(value, -(2**15), 2**15 - 1, f"the trait '{name}'") for name, value in traits.items()},
        )


class Setup:
    """`values` holds every rule by name, `cards` the different cards, and `rules` the record that kernels read.

    `copies` says how many cards of each kind the deck holds.
    """

    def __init__(self, game: Game, given: Mapping[str, Any] | None = None) -> None:
        self.game = game
        self.given = read_rules(game, given or {})
        self.values = {rule.name: rule.default for rule in game.rules} | self.given
        for name, value in self.given.items():
            for other in game.rule[name].replaces:
                if value is not None and other in self.given:
                    raise PakliError(f"{name} replaces {other}, so they cannot both be set. Remove one.")
        if problem := game.call(game.check, self.values):
            raise PakliError(problem)
        self.players: int = self.values.get("players", game.players)
        self.declared: list[Card] = game.call(lambda: list(game.cards(self.values)))
        self.cards = [_proper(card, game) for card in self.declared]
        self.deck = [number for number, card in enumerate(self.cards) for _ in range(card.copies)]
        self.copies = {kind: sum(card.copies for card in self.cards if card.kind == kind) for kind in game.kinds}
        self.moves = max(self.first_other_move(d) + len(d.move_names(self.players)) for d in game.decisions)
        if len(self.deck) > MAX_DECK or max(self.moves, len(self.cards)) > MAX_MOVES:
            raise PakliError(f"a deck holds at most {MAX_DECK} cards, and a decision has at most {MAX_MOVES} moves.")
        self.record = np.zeros(1, game.rules_type)
        self.rules = Fields(self.record[0])
        self._fill()

    def _fill(self) -> None:
        game, rules, kinds = self.game, self.rules, list(self.game.kinds)
        for rule in game.rules:
            if not rule.parse:
                setattr(rules, rule.field, rule.encode(self.values[rule.name]))
        rules.players, rules.cards, rules.deck.size = self.players, len(self.cards), len(self.deck)
        rules.deck.cards[: len(self.deck)] = self.deck
        rules.kind[:] = -1
        for number, card in enumerate(self.cards):
            rules.kind[number] = kinds.index(card.kind)
            rules.copies[number] = card.copies
            for trait, value in card.traits.items():
                rules[trait][number] = value
        game.call(game.derive, rules, self.as_declared)

    @functools.cached_property
    def as_declared(self) -> "Setup":
        """What the game's own functions are given: the same, but with the cards spelt as the game spelt them."""
        own = copy.copy(self)
        own.cards = self.declared
        return own

    def check_names(self) -> None:
        game = self.game
        named: dict[str, Iterable[Any]] = {
            "game": [game.name],
            "rule": game.rule,
            "choice": (choice for rule in game.rules for choice in rule.choices),
            "kind": game.kinds,
            "card": (card.name for card in self.cards),
            "decision": (decision.name for decision in game.decisions),
            "move": (move for decision in game.decisions for move in decision.move_names(1)),
            "ending": game.endings,
            "event": game.events,
        }
        for what, names in named.items():
            for name in names:
                check_name(str(name), what)

    def first_other_move(self, decision: Decision) -> int:
        return len(self.cards) if decision.picks_card else 0

    def changed(self, changes: Mapping[str, Any]) -> "Setup":
        return Setup(self.game, self.given | read_rules(self.game, changes))
