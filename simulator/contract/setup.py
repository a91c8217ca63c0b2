"""A game under one checked set of rules. Nothing reaches a kernel but through here."""

import copy
import functools
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from simulator.contract.decisions import Decision
from simulator.contract.decks import COPIES, LIKE, Card, CardPool, changed, value_of
from simulator.contract.game import MAX_FACES, Game
from simulator.contract.records import Fields
from simulator.contract.seats.casting import ALWAYS, MIRRORS, NEVER, read_casting
from simulator.contract.seats.sides import read_sides
from simulator.contract.settings import CARD, SHEET, card_key, merged, read_rules
from simulator.contract.sheets.cards import Sheet, lay_out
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
                    traits[name] = game.trait[name].read(value)
        copies = _whole(card.copies, 0, game.capacity.largest.cards, "the number of copies")
        return Card(str(card.name), find(card.kind, game.kinds, "kind of card"), copies, traits)


def _data_here(name: str) -> bytes:
    return read_data(Path(name), name)


class Setup:
    """`values` holds every rule by name, `cards` the different cards, and `rules` the record that kernels read.

    `deck` has the cards of every game, `lists` those of each deck that a seat may bring, and `size` is the most that
    come to the table. A script's `game` has room for those. `copies` says how many cards of each kind the box holds,
    new kinds last. `fetch` reads a sheet by its name.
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
        self.casting = read_casting(game.rules, self.values, list(game.roles), self.players)
        self.declared: list[Card] = game.call(lambda: list(game.own_cards(self.values)))
        self.edited = self._edited()
        if game.effects:
            self._spell_effects()
        self.cards = [self.edited.cards[key] for key in self.edited.keys]
        self.deck, self.lists = self._listed(COPIES), [self._listed(name) for name in game.decks]
        self.size = len(self.deck) + self.players * max(map(len, self.lists), default=0)
        self.copies = dict.fromkeys(self.edited.all_kinds(), 0)
        for card in self.cards:
            self.copies[card.kind] += self.in_box(card)
        self.moves = max(self.first_other_move(d) + len(d.move_names(self.players)) for d in game.decisions)
        self._check_size()
        self._check_lists()
        if game.script:
            self.moves = game.script.moves(len(self.cards), self.spare_copies, self.moves)
            self.game = game.script.with_room(self.size, max(self.moves, len(self.cards)))
        self.record = np.zeros(1, self.game.rules_type)
        self.rules = Fields(self.record[0])
        self._fill()

    def _listed(self, count: str) -> list[int]:
        return [number for number, card in enumerate(self.cards) for _ in range(value_of(card, count))]

    def in_box(self, card: Card) -> int:
        return card.copies + sum(self.in_box_for(deck, card) for deck in self.game.decks)

    def in_box_for(self, deck: str, card: Card) -> int:
        """A game's only deck is there once for each seat."""
        return int(card.traits[deck] * (self.players if len(self.game.decks) == 1 else 1))

    @functools.cached_property
    def _kinds_in_lists(self) -> list[Counter[str]]:
        return [Counter(self.cards[number].kind for number in own) for own in (self.deck, *self.lists)]

    def dealt_share(self, kind: str) -> float:
        """Its part of the cards that a hand comes from. Each deck counts by how much the kind varies in its hands."""
        (common, _), *shares = ((kinds[kind], kinds.total()) for kinds in self._kinds_in_lists)
        if not any(0 < copies < size for copies, size in shares):
            return common / max(1, len(self.deck))
        weights = [copies * (1 - copies / size) for copies, size in shares]
        return float(np.average([copies / size for copies, size in shares], weights=weights))

    def _check_lists(self) -> None:
        game = self.game
        for name, own in zip(game.decks, self.lists, strict=True):
            if not own:
                raise PakliError(f"the deck {name} has no cards. Give the sheet a column '{name}' with their counts.")
            cards = [replace(self.cards[number], copies=own.count(number)) for number in own]
            if problem := game.call(game.check_deck, cards, self.values):
                raise PakliError(f"the deck {name}, of {len(own)} cards, is not legal: {str(problem).rstrip('.')}.")

    def _check_size(self) -> None:
        largest, is_script = self.game.capacity.largest, self.game.script is not None
        for count, what, most, mend in (
            (self.size, "cards in all", largest.cards, "Use fewer copies"),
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
        """The most cards that are not the first of their face."""
        return self.size - len(set(self.deck))

    def cards_with(self, roles: Sequence[int]) -> list[int]:
        """All that come to the table when the seats have these roles."""
        brought = (self.lists[role if self.lists[1:] else 0] for role in roles[: self.players if self.lists else 0])
        return [*self.deck, *(card for own in brought for card in own)]

    @property
    def possible_roles(self) -> list[int]:
        return self.casting.possible(len(self.game.roles), self.players)

    @property
    def tells_roles_apart(self) -> bool:
        """Not if all of them are always at the table and share its result, or if rivals always have the same one."""
        roles, mirror = len(self.possible_roles), self.casting.mirror
        if self.sides.against_game:
            return roles > 1 and (self.players < roles or (mirror != NEVER and len(self.casting.pinned) < self.players))
        return roles > 1 and mirror != ALWAYS

    @property
    def ranks_roles(self) -> bool:
        """A pinned role's result is also its seat's."""
        return self.tells_roles_apart and not self.casting.pinned

    @property
    def sheet(self) -> Sheet | None:
        return sheet if isinstance(sheet := self.given.get(SHEET), Sheet) else None

    @functools.cached_property
    def in_deck(self) -> dict[str, Card]:
        """The cards that have any copies, by their key."""
        return {key: card for key, card in zip(self.edited.keys, self.cards, strict=True) if self.in_box(card)}

    @functools.cached_property
    def card_labels(self) -> list[str]:
        """What tables call each card: a name that finds it again, spelt as its kind if it is a kind of its own."""
        kinds = Counter(card.kind for card in self.cards)
        named = zip(self.edited.keys, self.cards, strict=True)
        return [x.kind if kinds[x.kind] == 1 and fold(x.kind) == key else self.edited.name_of(key) for key, x in named]

    @property
    def changes_cards(self) -> bool:
        """Whether it has a sheet, or sets a card's trait."""
        return bool(self.sheet) or any(card_key(self.game, key) for key in self.given)

    def _edited(self) -> CardPool:
        game = self.game
        edits = {key: value for name, value in self.given.items() if (key := card_key(game, name))}
        spare = game.call(lambda: [_proper(card, game) for card in game.spare_cards]) if self.changes_cards else []
        own = game.call(lambda: [_proper(card, game) for card in self.declared])
        deck = CardPool(game.trait, game.kinds, own, spare, game.uninherited, game.decks)
        if self.sheet:
            game.call(lay_out, deck, self.sheet, bool(game.sheet))
        deck.edit(edits)
        return deck

    def _spell_effects(self) -> None:
        """A cell can name the cards that a script knows, and so a new card only by its model."""
        pool = self.edited
        models = [pool.own.get(pool.models.get(key, key), card) for key, card in pool.cards.items()]
        known = {what: {getattr(card, what): None for card in models} for what in ("name", "kind")}
        for effect, language in self.game.effects.items():
            for key, card in pool.cards.items():
                if any(step.subject for step in language.steps(card.traits[effect])):
                    with within(self.source_of(key, effect)):
                        pool.cards[key] = changed(card, {effect: language.with_names(card.traits[effect], known)})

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
        if game.may_have_roles:
            rules.mirror_ = MIRRORS.index(self.casting.mirror)
            rules.pinned_ = [self.casting.pinned.get(seat, -1) for seat in range(game.max_players)]
        rules.kind[:] = rules.own_kind_[:] = rules.kind_tag_[:] = -1
        for number, (key, card) in enumerate(zip(deck.keys, self.cards, strict=True)):
            rules.kind[number] = min(kinds.index(self._model(key).kind), np.iinfo(rules.kind.dtype).max)
            rules.own_kind_[number], rules.kind_tag_[number] = kinds.index(card.kind), tag_of(game, card.kind)
            for name, trait in game.trait.items():
                if isinstance(value := value_of(card, name), int) or not trait.parse:
                    rules[game.columns[name]][number] = trait.encode(value)
            for effect, language in game.effects.items():
                for verb, total in language.totals(card.traits[effect]).items():
                    rules[game.columns[f"{effect}.{verb}"]][number] = max(-(2**15), min(total, 2**15 - 1))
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
        if trait == LIKE and LIKE not in deck.traits:
            raise PakliError("a new card's model cannot be searched. Make it under [rules], and search its copies.")
        if trait == COPIES and name in deck.spare.keys() - deck.cards.keys():
            return 0
        values = [deck.value(key, trait) for key in deck.named(name)]
        return values[0] if values.count(values[0]) == len(values) else None

    def source_of(self, key: str, trait: str) -> str:
        """Where a card has a trait from, for a message."""
        card = self.edited.cards[key]
        sheets = [] if f"{CARD}{key}.{trait}" in self.given else filter(None, (self.sheet, self.game.sheet))
        cells = (sheet.cell_of(card.name, trait) for sheet in sheets)
        return next(filter(None, cells), f"card '{card.name}': {trait}")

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
            "deck": game.decks,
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
        return Setup(self.game, merged(self.game, self.given, read_rules(self.game, changes)), self.fetch)
