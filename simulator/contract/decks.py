"""A deck as data: the game's cards, changed by name, and new ones made from a model."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from simulator.contract.effects.language import Language, free_text
from simulator.contract.rules import Rule
from simulator.files.errors import PakliError, within
from simulator.files.names import check_name, fold, match, nearest

COPIES, KIND, LIKE = "copies", "kind", "like"
MAX_NEW_KINDS, MAX_NAME = 32, 60


@dataclass(frozen=True)
class Card:
    """All the identical copies of one card. Its place in the game's list of cards is its number, and its move."""

    name: str
    kind: str
    copies: int
    traits: Mapping[str, Any] = field(default_factory=dict)


def value_of(card: Card, trait: str) -> Any:
    return card.copies if trait == COPIES else card.traits[trait]


def language_of(trait: Rule | None) -> Language | None:
    """That of a trait which is an effect."""
    return trait.parse if trait and isinstance(trait.parse, Language) else None


def is_prose(trait: Rule) -> bool:
    """An effect, or free text."""
    return bool(language_of(trait)) or trait.parse is free_text


def kind_named(name: str) -> str:
    """The kind of a card that is a kind of its own. Tables hold it, so letter case must not count."""
    return unicodedata.normalize("NFC", name).lower()


def changed(card: Card, values: Mapping[str, Any]) -> Card:
    traits = {**card.traits, **values}
    return replace(card, copies=traits.pop(COPIES, card.copies), traits=traits)


def _by_key(cards: Sequence[Card]) -> dict[str, Card]:
    """Cards that share a name are told apart by a number, from 1, so that the name alone never means just one."""
    keyed: dict[str, Card] = {}
    names = Counter(fold(card.name) for card in cards)
    for card in cards:
        name = fold(card.name)
        numbered = (f"{name}_{number}" for number in itertools.count(1))
        keyed[next(x for x in numbered if x not in keyed and x not in names) if names[name] > 1 else name] = card
    return keyed


class CardPool:
    """Cards by their key, which is the folded name. `models` gives the key of the game's card behind each new one.

    The game's own cards keep their numbers whatever happens, if need be with no copies. `lists` are the traits that
    count a card's copies in each deck that players bring, and `copies` then counts those that are in none.
    """

    def __init__(
        self,
        traits: Mapping[str, Rule],
        kinds: Mapping[str, str],
        own: Sequence[Card],
        spare: Sequence[Card] = (),
        uninherited: Collection[str] = (),
        lists: Collection[str] = (),
    ) -> None:
        self.traits, self.kinds, self.uninherited, self.lists = traits, kinds, [*uninherited, *lists], lists
        self.counts = [COPIES, *lists]
        self.own = _by_key(own)
        self.spare = {key: replace(card, copies=0) for key, card in _by_key(spare).items() if key not in self.own}
        self.cards, self.models = dict(self.own), dict[str, str]()
        self.listed: Collection[str] = ()  # the cards that a sheet names

    @property
    def keys(self) -> list[str]:
        """In the order of the cards' numbers, which does not depend on the order of any edits."""
        spare = [key for key in self.spare if key in self.cards and key not in self.models and self.cards[key].copies]
        return [
            *self.own,
            *spare,
            *sorted(self.cards.keys() - self.own.keys() - (self.spare.keys() - self.models.keys())),
        ]

    def name_of(self, key: str) -> str:
        """A name that finds the card again."""
        name = self.cards[key].name
        return name if fold(name) == key else key

    def of_kind(self, name: str) -> list[str]:
        """Empty unless that is a kind's name and no card's. Under a sheet, the cards that it lists come first."""
        if fold(name) in self.cards:
            return []
        kind = match(name, {card.kind for card in self.cards.values()})
        keys = [key for key, card in self.cards.items() if card.kind == kind]
        return [key for key in keys if key in self.listed] or keys

    def knows(self, name: str) -> bool:
        return fold(name) in self.cards or fold(name) in self.spare or bool(self.of_kind(name))

    def unknown(self, name: str, mend: str) -> PakliError:
        names = [*map(self.name_of, self.cards), *self.kinds]
        if match(name, self.kinds):
            return PakliError(f"under these rules there is no card of the kind '{name}'.")
        near = {fold(own): kind for kind, own in self.kinds.items() if own}.get(fold(name)) or nearest(name, names)
        hint = f" Did you mean '{near}'?" if near else f" The kinds are: {', '.join(self.kinds)}."
        return PakliError(f"unknown card '{name}'.{hint} {mend}")

    def invented(self, name: str, like: str) -> tuple[Card, str]:
        """A new card, and the key of the game's card behind it. A kind lends its first card."""
        check_name(name, "card")
        if not 0 < len(name) <= MAX_NAME:
            raise PakliError(f"a card's name has 1 to {MAX_NAME} characters. Choose another.")
        if fold(name) in self.cards or match(name, self.kinds):
            raise PakliError(f"there is a '{name}' already. Give the new card another name, or leave out like.")
        known, kind = self.spare | self.cards, match(like, self.kinds)
        spare = [key for key, card in self.spare.items() if card.kind == kind]
        key = next(iter(self.of_kind(like) or spare), fold(like)) if fold(like) not in known else fold(like)
        if key not in known:
            raise self.unknown(like, "A model must be a card that is not new itself.")
        traits = {**known[key].traits, **{trait: self.traits[trait].default for trait in self.uninherited}}
        return Card(name, kind_named(name), self.traits[COPIES].default, traits), self.models.get(key, key)

    def edit(self, edits: Mapping[tuple[str, str], Any]) -> None:
        """`edits` are by name and trait. New cards come first, then patterns and kinds, and single cards last. An
        effect's amounts go after the effect."""
        likes = {name: like for (name, trait), like in edits.items() if trait == LIKE and LIKE not in self.traits}
        for name, (card, model) in {name: self.invented(name, like) for name, like in likes.items()}.items():
            self.cards[fold(name)], self.models[fold(name)] = card, model
        values: dict[str, dict[str, Any]] = {}
        for (name, trait), value in edits.items():
            if trait in self.traits or self._amount(trait):
                values.setdefault(name, {})[trait] = value
        for key in (fold(name) for name, own in values.items() if COPIES in own):
            if key in self.spare:
                self.cards.setdefault(key, self.spare[key])
        for name in sorted(values, key=lambda name: (not self.is_pattern(name), not self.of_kind(name))):
            for key in self.named(name):
                for trait in sorted(values[name], key=lambda trait: trait not in self.traits):
                    with within(f"card.{name}.{trait}"):
                        self.cards[key] = self._with(self.cards[key], trait, values[name][trait])

    def _amount(self, trait: str) -> tuple[Language, str, str] | None:
        """For `EFFECT.VERB`: its language, and those two."""
        effect, _, verb = trait.partition(".")
        return (language, effect, verb) if verb and (language := language_of(self.traits.get(effect))) else None

    def _with(self, card: Card, trait: str, value: Any) -> Card:
        if not (amount := self._amount(trait)):
            return changed(card, {trait: value})
        language, effect, verb = amount
        return changed(card, {effect: language.changed(card.traits[effect], verb, value)})

    def value(self, key: str, trait: str) -> Any:
        """Of a card's trait, or of an amount in one of its effects."""
        if not (amount := self._amount(trait)):
            return value_of(self.cards[key], trait)
        language, effect, verb = amount
        return language.amount(self.cards[key].traits[effect], verb)

    def is_pattern(self, name: str) -> bool:
        return "*" in name and not self.knows(name)

    def named(self, name: str) -> list[str]:
        """The card of that name, or else those of the kind, or those whose names fit where * is any text."""
        if self.is_pattern(name):
            pattern = re.compile(".*".join(map(re.escape, re.split(r"\*+", fold(name)))))
            if keys := list(filter(pattern.fullmatch, self.keys)):
                return keys
            raise PakliError(f"no card's name fits '{name}', where * stands for any text.")
        if fold(name) in self.cards:
            return [fold(name)]
        if keys := self.of_kind(name):
            like_it = [key for key in self.listed if self.models.get(key) in keys]
            if like_it and not set(keys) & set(self.listed):
                raise PakliError(
                    f"the sheet has no card of the kind '{name}'. One that is like it, such as "
                    f"'{self.name_of(min(like_it))}', is a kind of its own: change it by its name."
                )
            return keys
        if fold(name) in self.spare:
            raise PakliError(f"the deck has no '{self.spare[fold(name)].name}'. To add it, give it copies.")
        raise self.unknown(name, f'To make a new card, give it a model too: card.{name}.like = "A CARD".')

    def all_kinds(self) -> list[str]:
        new = sorted({card.kind for card in self.cards.values()} - set(self.kinds), key=lambda kind: (fold(kind), kind))
        if len(new) > MAX_NEW_KINDS:
            raise PakliError(f"that makes {len(new)} new kinds of card, and the limit is {MAX_NEW_KINDS}. Use fewer.")
        return [*self.kinds, *new]

    def proper_kind(self, name: str) -> str:
        return match(name, self.kinds) or kind_named(name)
