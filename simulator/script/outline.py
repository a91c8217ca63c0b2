"""What a script's classes declare, read off them once."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any

from simulator.contract import rules
from simulator.contract.decks import Card as PrintedCard
from simulator.contract.effects.language import Language, free_text
from simulator.contract.game import MAX_PLAYERS
from simulator.files.errors import PakliError, within
from simulator.script.base import Script
from simulator.script.declared import Deck, Lasting, Rule, Trait
from simulator.script.effects.declared import MAX_EFFECTS, Effect, is_verb, verbs_of
from simulator.script.permitted import check_class, own_parts, refusal
from simulator.script.pieces import Card, Player, PlayingCard, Zone

GAME, PLAYER, CARD, ZONE = "game", "player", "card", "zone"
FOR_THE_GAME = (
    "title", "players", "sides", "best_score", "roles", "rare", "endings", "events", "standing_unit",
    "seconds_per_turn", "price_trait",
)  # fmt: skip
_DECLARED = (*FOR_THE_GAME, "cards")
MAX_ZONES, MAX_VARIABLES = 16, 64  # of one class


@dataclass(frozen=True)
class DeclaredZone:
    """A zone. Those of the players follow its `number`, seat by seat."""

    name: str
    number: int
    zone: Zone
    shared: bool


@dataclass(frozen=True)
class Variable:
    """A player's has a slot for each seat, from `slot` on. A card's is a mark, and `slot` is the mark's number."""

    owner: str
    name: str
    slot: int
    first: Any
    lasts: bool = False


def _own_classes(module: ModuleType, base: type) -> list[type]:
    """Those that no other class of the file builds on."""
    found = [x for x in vars(module).values() if isinstance(x, type) and issubclass(x, base)]
    own = list(dict.fromkeys(x for x in found if not x.__module__.startswith("simulator.")))
    return [x for x in own if not any(other is not x and issubclass(other, x) for other in own)]


def _only(module: ModuleType, base: type, usual: type) -> type:
    found = _own_classes(module, base)
    if len(found) > 1:
        names = " and ".join(x.__name__ for x in found)
        raise PakliError(f"{names} are each a {base.__name__}, but a game has one such class. Merge them.")
    return found[0] if found else usual


def has_script(module: ModuleType) -> bool:
    return bool(_own_classes(module, Script))


def _attributes(kind: type) -> dict[str, Any]:
    found = {name: value for part in reversed(kind.__mro__[:-1]) for name, value in vars(part).items()}
    return {name: value for name, value in found.items() if not name.startswith(("__", "_written_at"))}


def _check_declarations(kind: type) -> None:
    names: dict[int, str] = {}
    for name, value in _attributes(kind).items():
        if base := next((base for base in (Zone, Rule, Effect, Trait) if isinstance(value, base)), None):
            if type(value) is not base:
                problem = (
                    f"{name} is a {type(value).__name__}, but play has no class of your own for a {base.__name__}."
                )
                raise refusal(kind, name, f"{problem} Write {base.__name__}(...), and put the methods in the script.")
            if names.setdefault(id(value), name) != name:
                problem = f"{names[id(value)]} and {name} are one {base.__name__} with two names."
                raise refusal(kind, name, f"{problem} Give each a {base.__name__}(...) of its own, or use a property.")


def _check_card(card: Card, played_as: type) -> None:
    """In play, every card is an object of one class, with nothing of its own but its traits."""
    kind = type(card)
    for name in vars(card).keys() - {"_declared"}:
        problem = f"the card {card._declared.name} has its own '{name}', which play would not see."
        raise refusal(played_as, "__init__", f"{problem} Declare `{name} = Trait(...)`, and pass it as {name}=.")
    own = (name for part in own_parts(kind) for name in vars(part) if name in _attributes(kind))
    for name in own if kind is not played_as else ():
        if inspect.getattr_static(played_as, name, None) is not inspect.getattr_static(kind, name):
            problem = f"the card {card._declared.name} is a {kind.__name__}, but all play as {played_as.__name__}"
            raise refusal(played_as, name, f"{problem}, whose {name} differs. Use one class, and test a trait.")


def _is_rules(value: Any) -> bool:
    return isinstance(value, Mapping) and any(isinstance(item, Rule) for item in value.values())


class Outline:
    """`members` has, for each class, what its attributes stand for: a zone, a Variable, a rule, or rules by key.

    `traits` are those that play can read, and `verbs` have their methods.
    """

    def __init__(self, module: ModuleType) -> None:
        self.classes: dict[str, type] = {GAME: _only(module, Script, Script), ZONE: Zone}
        self.classes |= {PLAYER: _only(module, Player, Player), CARD: _only(module, Card, Card)}
        for owner in (GAME, PLAYER, CARD):
            check_class(self.classes[owner], ("__init__",) if owner == CARD else ())
            _check_declarations(self.classes[owner])
        self.own = _attributes(self.classes[GAME])
        self.members: dict[str, dict[str, Any]] = {GAME: {}, PLAYER: {}, CARD: {}, ZONE: {}}
        self.rules = list(self._read_rules())
        self.members[GAME] |= {rule.name: rule for rule in self.rules if rule.name in self.own}
        players = self.members[GAME].get("players")
        self.seats = (players.high or 0) if players else self.own.get("players", 2)
        if type(self.seats) is not int or not 1 <= self.seats <= MAX_PLAYERS:
            raise PakliError(f"players must be a number from 1 to {MAX_PLAYERS}, or a Rule with such a low= and high=.")
        for name, example in (("play", "self"), ("score", "self, player")):
            if not inspect.isfunction(self.own.get(name)):
                raise PakliError(f"{self.classes[GAME].__name__} needs the method `def {name}({example}):`. Add it.")
        self._for_setting_up = self.subclass(GAME, {"__setattr__": lambda *given: self._set_outside_play(*given)})
        self.decks = {name: deck for name, deck in self.own.items() if isinstance(deck, Deck)}
        if len(self.decks) > 1 and "roles" in self.own:
            raise PakliError("a seat's deck is its role, so a game with several decks has no other. Take out roles.")
        self.sheet = self.own.get("cards") if isinstance(self.own.get("cards"), str | Path) else None
        listed = [] if self.sheet else self._listed({rule.name: rule.default for rule in self.rules})
        if self.classes[CARD] is Card and any(isinstance(card, PlayingCard) for card in listed):
            self.classes[CARD] = PlayingCard
        self._read_columns()
        self.places: list[DeclaredZone] = []
        self.variables: list[Variable] = []
        self.zones = self.slots = self.marks = 0
        for owner in (GAME, PLAYER, CARD):
            with within(self.classes[owner].__name__):
                self._read_members(owner)
        self.shared = sum(place.shared for place in self.places)
        owned = [place for place in self.places if not place.shared]
        self.supplies = {place.number for place in self.places if self._is_supply(place)}
        self.hand = next((place for place in owned if place.name == "hand"), owned[0] if owned else None)

    def _read_columns(self) -> None:
        columns = {name: x for name, x in _attributes(self.classes[CARD]).items() if isinstance(x, Trait)}
        self.effects = {name: x._rule for name, x in columns.items() if isinstance(x, Effect)}
        self.texts = {name: x._rule for name, x in columns.items() if x._rule.parse is free_text}
        self.traits = {name: x for name, x in columns.items() if not x._rule.parse}
        self.uninherited = [name for name, trait in columns.items() if not trait._inherited]
        for taken in columns.keys() & {"name", "kind", "copies"}:
            raise PakliError(f"every card has its {taken} already. Give the trait another name.")
        for owner in (GAME, CARD):
            for name in (name for name, member in _attributes(self.classes[owner]).items() if is_verb(member)):
                raise refusal(self.classes[owner], name, f"{name} is a verb. Move it to the Player class.")
        subjects = {name: tuple(x._rule.choices) for name, x in self.traits.items() if x._rule.choices}
        self.verbs = dict(
            verbs_of(self.classes[PLAYER], _attributes(self.classes[PLAYER]), {"name": (), "kind": ()} | subjects)
        )
        if self.effects and not self.verbs:
            raise PakliError('effects need verbs. Put @verb("Draw {count}") on methods of the Player class.')
        if len(self.effects) > MAX_EFFECTS:
            raise PakliError(f"a card has at most {MAX_EFFECTS} effects. Let one serve two ends, with `if`.")
        language = Language(list(self.verbs))
        for name, rule in self.effects.items():
            self.effects[name] = columns[name]._rule = replace(rule, parse=language, limits="steps")

    @property
    def usual_start(self) -> DeclaredZone | None:
        """Where the cards start that no zone asks for."""
        return next((place for place in self.places if place.shared and not place.zone._starts_with), None)

    def _is_supply(self, place: DeclaredZone) -> bool:
        """Cards start there, in the open."""
        has_cards = place is self.usual_start or bool(place.zone._starts_with)
        return place.shared and place.zone._seen_by == "all" and has_cards

    def _read_rules(self) -> Iterator[rules.Rule]:
        for name, value in self.own.items():
            if isinstance(value, Rule):
                yield value._named(name)
            elif _is_rules(value):
                if not all(isinstance(key, str) and isinstance(rule, Rule) for key, rule in value.items()):
                    raise PakliError(f"{name} mixes rules with other things. Give it names, and a Rule for each.")
                self.members[GAME][name] = {key: rule._named(f"{name}.{key}") for key, rule in value.items()}
                yield from self.members[GAME][name].values()

    def _read_members(self, owner: str) -> None:
        own, count = self.members[owner], self.seats if owner == PLAYER else 1
        for name, value in _attributes(self.classes[owner]).items():
            home = GAME if isinstance(value, Rule | Deck) else CARD if isinstance(value, Trait | Lasting) else owner
            if home != owner or (isinstance(value, Zone) and owner == CARD):
                where = "the Card class" if home == CARD != owner else "the Script class"
                raise PakliError(f"{name} is a {type(value).__name__}. Move it to {where}.")
            if isinstance(value, Zone):
                if owner == GAME and value._seen_by not in ("all", "nobody"):
                    raise PakliError(f"{name} is shared, so it has no owner. Move it to a Player class.")
                own[name] = DeclaredZone(name, self.zones, value, owner == GAME)
                self.places.append(own[name])
                self.zones += count
            elif isinstance(value, Lasting | int | str | None) and not (owner == GAME and name in _DECLARED):
                slot, first = self.marks if owner == CARD else self.slots, getattr(value, "_first", value)
                own[name] = Variable(owner, name, slot, first, isinstance(value, Lasting))
                self.variables.append(own[name])
                self.marks, self.slots = self.marks + (owner == CARD), self.slots + count * (owner != CARD)
        for sort, most, what in ((DeclaredZone, MAX_ZONES, "zones"), (Variable, MAX_VARIABLES, "variables")):
            if (count := sum(isinstance(member, sort) for member in own.values())) > most:
                raise PakliError(f"the class has {count} {what}, and the limit is {most}. Let one serve two ends.")

    @property
    def declared(self) -> dict[str, Any]:
        """What it says for `Game`, in the same words."""
        given = {name: self.own[name] for name in FOR_THE_GAME if name in self.own and name not in self.members[GAME]}
        given |= {"roles": {name: deck._meaning for name, deck in self.decks.items()}} if len(self.decks) > 1 else {}
        return given | ({"sides": lambda values: self.under(values).sides()} if callable(given.get("sides")) else {})

    def subclass(self, owner: str, more: Mapping[str, Any]) -> type:
        """The script's class, with rules that read as their values."""

        def value_of(member: Any) -> property:
            if isinstance(member, dict):
                return property(lambda game: {key: game._rules[rule.name] for key, rule in member.items()})
            return property(lambda game: game._rules[member.name])

        read = {name: value_of(x) for name, x in self.members[owner].items() if isinstance(x, rules.Rule | dict)}
        return type(self.classes[owner].__name__, (self.classes[owner],), read | dict(more))

    def _set_outside_play(self, game: Any, name: str, value: Any) -> None:
        if name in self.own:
            raise AttributeError(f"self.{name} is set before play, which starts afresh. Set it at the start of play().")
        vars(game)[name] = value

    def under(self, values: Mapping[str, Any]) -> Any:
        """The script outside play, where only its rules can be read."""
        game: Any = object.__new__(self._for_setting_up)
        game._rules = values
        return game

    def _listed(self, values: Mapping[str, Any]) -> Sequence[Card]:
        cards = getattr(self.under(values), "cards", ())
        cards = cards() if callable(cards) else cards
        if not isinstance(cards, list | tuple) or not all(isinstance(card, Card) for card in cards):
            raise PakliError('cards must be a list of cards, a method that returns one, or a sheet such as "deck.csv".')
        for card in cards:
            _check_card(card, self.classes[CARD])
        return cards

    def cards(self, values: Mapping[str, Any]) -> list[PrintedCard]:
        cards, usual = [card._declared for card in self._listed(values)], int(not self.decks)
        return [replace(card, copies=usual) if card.copies is None else card for card in cards]

    def check_deck(self, cards: Sequence[PrintedCard], values: Mapping[str, Any]) -> Any:
        return self.under(values).check_deck(list(map(self.described, cards)))

    def described(self, card: PrintedCard) -> Any:
        """A card outside play, where only what is printed on it can be read."""
        piece: Any = object.__new__(self.classes[CARD])
        piece._declared = card
        return piece
