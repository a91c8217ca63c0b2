"""A game under one checked set of rules. Nothing reaches a kernel but through here."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from simulator.contract.game import Card, Decision, Game
from simulator.contract.records import MAX_DECK, Fields
from simulator.files.errors import PakliError, within
from simulator.files.names import find
from simulator.files.sources import explain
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
            rules[name] = game.rule[name].read(value)
    return rules


@contextmanager
def game_code(function: Any) -> Iterator[None]:
    """Blame the line of the game's file for an exception in one of its Python functions."""
    try:
        yield
    except PakliError:
        raise
    except Exception as error:
        raise PakliError(explain(error, function.__code__.co_filename)) from error


class Setup:
    """`values` holds every rule by name, `cards` the different cards, and `rules` the record that kernels read."""

    def __init__(self, game: Game, given: Mapping[str, Any] | None = None) -> None:
        self.game = game
        self.given = read_rules(game, given or {})
        self.values = {rule.name: rule.default for rule in game.rules} | self.given
        for name, value in self.given.items():
            for other in game.rule[name].replaces:
                if value is not None and other in self.given:
                    raise PakliError(f"{name} replaces {other}, so they cannot both be set. Remove one.")
        with game_code(game.check):
            problem = game.check(self.values) if game.check else None
        if problem:
            raise PakliError(problem)
        self.players: int = self.values.get("players", game.players)
        with game_code(game.cards):
            self.cards: list[Card] = list(game.cards(self.values))
            self.deck = [number for number, card in enumerate(self.cards) for _ in range(card.copies)]
        self.moves = max(self.first_other_move(d) + len(d.move_names(self.players)) for d in game.decisions)
        if len(self.deck) > MAX_DECK or self.moves > MAX_MOVES:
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
            rules.kind[number] = kinds.index(find(card.kind, kinds, "kind of card"))
            rules.copies[number] = card.copies
            for trait, value in card.traits.items():
                rules[find(trait, game.traits, "trait")][number] = value
        if game.derive:
            with game_code(game.derive):
                game.derive(rules, self)

    @property
    def copies(self) -> dict[str, int]:
        """How many cards of each kind the deck holds."""
        counts = Counter(self.cards[card].kind for card in self.deck)
        return {kind: counts[kind] for kind in self.game.kinds}

    def first_other_move(self, decision: Decision) -> int:
        return len(self.cards) if decision.picks_card else 0

    def changed(self, changes: Mapping[str, Any]) -> "Setup":
        return Setup(self.game, self.given | read_rules(self.game, changes))
