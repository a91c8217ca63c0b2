"""A game under one checked set of rules. Nothing reaches a kernel but through here."""

import copy
import functools
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from simulator.contract.decks import COPIES, Card, Deck, value_of
from simulator.contract.game import MAX_FACES, Decision, Game
from simulator.contract.records import Fields
from simulator.contract.settings import SHEET, card_key, merged, read_rules
from simulator.contract.sheets.cards import Sheet, lay_out
from simulator.contract.sides import read_sides
from simulator.files.errors import PakliError, within
from simulator.files.names import check_name, find, fold, match
from simulator.files.sources import read_data


def tag_of(game: Game, kind: str) -> int:
    """A number for a kind that is the same under any rules, so that compiled code can ask for a new one."""
    return list(game.kinds).index(kind) if kind in game.kinds else 2**30 | zlib.crc32(fold(kind).encode()) >> 2


def _whole(value: Any, low: int, high: int, what: str) -> int:
    with suppress(TypeError, ValueError, OverflowError):
        if low <= float(value) <= high and float(value).is_integer():
            return int(float(value))
    raise PakliError(f"{what} is {value!r}. Use a whole number from {low:,} to {high:,}.")


def _proper(card: Card, game: Game) -> Card:
    """A card under the declared names of its kind and traits, with a value for each that its record can hold."""
    if not isinstance(card, Card):
        raise PakliError(f"cards() gave {card!r}. It must give a list of Card(name, kind, copies).")
    with within(f"card '{card.name}'"):
        traits = {name: trait.default for name, trait in game.trait.items() if name != COPIES}
        for typed, value in card.traits.items():
            if (name := find(typed, traits, "trait")) in game.traits:  # a bare name
                traits[name] = _whole(value, -(2**15), 2**15 - 1, f"the trait '{name}'")
            else:
                with within(name):
                    traits[name] = game.call(game.trait[name].read, value)
        copies = _whole(card.copies, 0, game.capacity.largest.cards, "the number of copies")
        return Card(str(card.name), find(card.kind, game.kinds, "kind of card"), copies, traits)


def _data_here(name: str) -> bytes:
    return read_data(Path(name), name)


class Setup:
    """`values` holds every rule by name, `cards` the different cards, and `rules` the record that kernels read.

    A script's `game` has room for this deck. `copies` says how many cards of each kind the deck holds, new kinds last.
    `fetch` reads a sheet by its name.
    """

    def __init__(
        self, game: Game, given: Mapping[str, Any] | None = None, fetch: Callable[[str], Sheet] | None = None
    ) -> None:
        self.game, self.fetch = game, fetch or (lambda name: game.read_sheet(_data_here(name), name))
        self.given = read_rules(game, given or {})
        if SHEET not in game.rule and type(self.given.get(SHEET)) is str:
            self.given[SHEET] = self.fetch(self.given[SHEET])
        self.values = {rule.name: rule.default for rule in game.rules} | self._own_given()
        for name, value in self._own_given().items():
            for other in game.rule[name].replaces:
                if value is not None and other in self.given:
                    raise PakliError(f"{name} replaces {other}, so they cannot both be set. Remove one.")
        if problem := game.call(game.check, self.values):
            raise PakliError(problem)
        self.players: int = self.values.get("players", game.players)
        with within(game.program.name if game.program else game.title):
            sides = game.call(game.sides, self.values) if callable(game.sides) else game.sides
            self.sides = read_sides(sides, self.players)
        self.declared: list[Card] = game.call(lambda: list(game.own_cards(self.values)))
        self.edited = self._edited()
        self.cards = [self.edited.cards[key] for key in self.edited.keys]
        self.deck = [number for number, card in enumerate(self.cards) for _ in range(card.copies)]
        self.copies = {kind: sum(c.copies for c in self.cards if c.kind == kind) for kind in self.edited.all_kinds()}
        self.moves = max(self.first_other_move(d) + len(d.move_names(self.players)) for d in game.decisions)
        self._check_size()
        if game.script:
            self.moves = game.script.moves(len(self.cards), self.spare_copies, self.moves)
            self.game = game.script.with_room(len(self.deck), max(self.moves, len(self.cards)))
        self.record = np.zeros(1, self.game.rules_type)
        self.rules = Fields(self.record[0])
        self._fill()

    def _check_size(self) -> None:
        largest, is_script = self.game.capacity.largest, self.game.script is not None
        for count, what, most, mend in (
            (len(self.deck), "cards in all", largest.cards, "Use fewer copies"),
            (len(self.cards), "different cards", min(MAX_FACES, largest.moves), "Leave some out, or merge like ones"),
            (self.moves, "moves in one decision", largest.moves, "Split it into two"),
        ):
            if count > most:
                way_out = f"{mend}{'' if is_script else ', or write the game as a script'}."
                raise PakliError(f"there are {count:,} {what}, and the limit is {most:,}. {way_out}")

    def _own_given(self) -> dict[str, Any]:
        return {name: value for name, value in self.given.items() if name in self.game.rule}

    @property
    def contents(self) -> bytes:
        """Those of the record, as far as they are the same in every process."""
        return self.game.script.without_addresses(self.record) if self.game.script else self.record.tobytes()

    @property
    def spare_copies(self) -> int:
        """The cards that are not the first of their face."""
        return len(self.deck) - len(set(self.deck))

    @property
    def tells_roles_apart(self) -> bool:
        """Not if all of them are always at the table and share its result."""
        return bool(self.game.roles) and not (self.sides.against_game and self.players >= len(self.game.roles))

    @property
    def sheet(self) -> Sheet | None:
        return sheet if isinstance(sheet := self.given.get(SHEET), Sheet) else None

    @functools.cached_property
    def in_deck(self) -> dict[str, Card]:
        """The cards that have any copies, by their key."""
        return {key: card for key, card in zip(self.edited.keys, self.cards, strict=True) if card.copies}

    @property
    def changes_cards(self) -> bool:
        """Whether it has a sheet, or sets a card's trait."""
        return bool(self.sheet) or any(card_key(self.game, key) for key in self.given)

    def _edited(self) -> Deck:
        game = self.game
        edits = {key: value for name, value in self.given.items() if (key := card_key(game, name))}
        spare = [_proper(card, game) for card in game.spare_cards] if self.changes_cards else []
        deck = Deck(game.trait, game.kinds, [_proper(card, game) for card in self.declared], spare, game.uninherited)
        if self.sheet:
            game.call(lay_out, deck, self.sheet, bool(game.sheet))
        deck.edit(edits)
        return deck

    def _fill(self) -> None:
        game, rules, deck, kinds = self.game, self.rules, self.edited, list(self.copies)
        for rule in game.rules:
            if not rule.parse:
                setattr(rules, rule.field, rule.encode(self.values[rule.name]))
        rules.players, rules.cards, rules.deck.size = self.players, len(self.cards), len(self.deck)
        rules.deck.cards[: len(self.deck)] = self.deck
        rules.kinds_in_all_ = len(kinds)
        if game.script:
            rules.facts_ = tuple(game.facts)
        if game.may_have_sides:
            rules.sides_, rules.side_of_[: self.players] = len(self.sides), self.sides.of_seat
            for side, seats in enumerate(self.sides.seats):
                rules.seats_of_[side] = sum(1 << seat for seat in seats)
                rules.weight_of_[side] = self.sides.scale // len(seats)
        rules.kind[:] = rules.own_kind_[:] = rules.kind_tag_[:] = -1
        for number, (key, card) in enumerate(zip(deck.keys, self.cards, strict=True)):
            rules.kind[number] = min(kinds.index(self._model(key).kind), np.iinfo(rules.kind.dtype).max)
            rules.own_kind_[number], rules.kind_tag_[number] = kinds.index(card.kind), tag_of(game, card.kind)
            for name, trait in game.trait.items():
                if isinstance(value := value_of(card, name), int) or not trait.parse:
                    rules[name][number] = trait.encode(value)
        game.call(game.derive, rules, self.as_declared)

    def _model(self, key: str) -> Card:
        """The card itself, unless it is new. The game's code knows a new card by its model's kind."""
        deck = self.edited
        return (deck.spare | deck.cards).get(deck.models.get(key, key), deck.cards[key])

    @functools.cached_property
    def as_declared(self) -> "Setup":
        """What the game's own functions are given: the same, but with the cards spelt as the game spelt them."""
        own, deck = copy.copy(self), self.edited
        spelt = dict(zip(deck.own, self.declared, strict=True))
        own.cards = [self._respelt(key, spelt.get(deck.models.get(key, key))) for key in deck.keys]
        return own

    def _respelt(self, key: str, declared: Card | None) -> Card:
        card = self.edited.cards[key]
        if not declared or self.game.sheet or self.game.has_typed_traits:
            return replace(card, kind=self._model(key).kind)
        if card == self.edited.own.get(key):
            return declared
        traits = {match(name, declared.traits) or name: value for name, value in card.traits.items()}
        return replace(declared, name=card.name, copies=card.copies, traits=traits)

    def current(self, key: str) -> Any:
        """The value of a proper key. None where the cards of a kind differ in it."""
        if not (about := card_key(self.game, key)):
            return self.values.get(key, self.sheet)
        deck, (name, trait) = self.edited, about
        if trait not in deck.traits:
            raise PakliError("a new card's model cannot be searched. Make it under [rules], and search its copies.")
        if trait == COPIES and name in deck.spare.keys() - deck.cards.keys():
            return 0
        values = [value_of(deck.cards[key], trait) for key in deck.named(name)]
        return values[0] if values.count(values[0]) == len(values) else None

    def plays_like(self, other: "Setup") -> bool:
        return self.values == other.values and self.in_deck == other.in_deck

    def overrides(self, changes: Mapping[str, Any]) -> bool:
        """Whether these rules would change the game's own cards, to no effect under the sheet and the card edits."""
        with suppress(PakliError):
            if self.changes_cards and (other := self.changed(changes)).declared != self.declared:
                return other.in_deck == self.in_deck
        return False

    def check_names(self) -> None:
        game = self.game
        named: dict[str, Iterable[Any]] = {
            "game": [game.name],
            "rule": game.rule,
            "choice": (choice for rule in (*game.rules, *game.trait.values()) for choice in rule.choices),
            "kind": game.kinds,
            "card": (card.name for card in self.cards),
            "decision": (decision.name for decision in game.decisions),
            "move": (move for decision in game.decisions for move in decision.move_names(1)),
            "ending": game.endings,
            "event": game.events,
            "side": self.sides.names,
            "role": game.roles,
        }
        for what, names in named.items():
            for name in names:
                check_name(str(name), what)

    def first_other_move(self, decision: Decision) -> int:
        return len(self.cards) if decision.picks_card else 0

    def card_behind(self, state: Any, move: int) -> Card | None:
        """The card that a move of the position picks by its face."""
        first = self.game.first_copy.py_func(state.table, self.rules, move)
        return self.cards[first] if first < self.first_other_move(self.game.decisions[state.table.decision]) else None

    def changed(self, changes: Mapping[str, Any]) -> "Setup":
        return Setup(self.game, merged(self.given, read_rules(self.game, changes)), self.fetch)
