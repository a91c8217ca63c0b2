"""A script's vocabulary for strategy files, from its zones, variables and traits."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from simulator.contract.decisions import ScriptWord
from simulator.contract.game import about_trait, copies_trait
from simulator.script.compiler.driver import CompilationUnit, shared_runtime
from simulator.script.layout import shown_places, spellings
from simulator.script.outline import CARD, GAME, PLAYER, ZONE
from simulator.script.runtime import readings
from simulator.script.runtime.asking import NUMBER, PLACE

_PLACES = ("first", "second", "third", "fourth", "fifth", "sixth")


def _word(
    name: str, meaning: str, reading: Any, *numbers: int, values: Sequence[str] = (), teaches: bool = False
) -> ScriptWord:
    address = shared_runtime().addresses[reading.__name__]
    return ScriptWord(name, meaning, reading.arity, tuple(values), address, readings.pack(*numbers), teaches)


class _Quantity(NamedTuple):
    """Of the table or of a seat. `numbers` are what `readings.quantity` takes, and `values` name what it gives."""

    name: str
    meaning: str
    numbers: tuple[int, int, int]
    values: Sequence[str] = ()
    teaches: bool = True


class _Vocabulary:
    def __init__(self, unit: CompilationUnit) -> None:
        self.unit, self.outline = unit, unit.outline
        amounts = [f"{effect}.{verb.name}" for effect in self.outline.effects for verb in self.outline.verbs]
        self.amounts = {unit.columns.index(name): name for name in amounts}
        self.traits = {column: trait._rule for column, trait in enumerate(self.outline.traits.values(), 1)}
        plain = [(n, x) for n, x in enumerate(unit.marks) if unit.types[x].kind not in (CARD, ZONE)]
        self.marks = [(n, x.name, spellings(unit, x)) for n, x in plain]

    def _asks(self, of: str) -> bool:
        return any(choice.of == of for choice in self.unit.choices)

    def _quantities(self, owner: str) -> Iterator[_Quantity]:
        for variable, first in shown_places(self.unit).items():
            if variable.owner == owner and self.unit.types[variable].kind not in (CARD, ZONE):
                name, values = variable.name, spellings(self.unit, variable)
                yield _Quantity(name, f"the variable {name}", (first, 0, readings.VALUE), values)
        for zone, name in ((x.number, x.name) for x in self.outline.places if x.shared == (owner == GAME)):
            yield _Quantity(name, f"how many cards are in {name}", (zone, 0, readings.SIZE))
            for column, trait in (pair for pair in self.traits.items() if not pair[1].choices):
                meaning = f"the sum of {trait.name} over the cards that I know to be in {name}"
                yield _Quantity(f"{name}.{trait.name}", meaning, (zone, column, readings.TOTAL))
            for column, amount in self.amounts.items():
                meaning = f"the sum of a verb's amounts over the cards that I know to be in {name}"
                yield _Quantity(f"{name}.{amount}", meaning, (zone, column, readings.TOTAL), teaches=False)
            for column, mark, _ in (own for own in self.marks if not own[2]):
                meaning = f"the sum of the mark {mark} over all cards in {name}"
                yield _Quantity(f"{name}.{mark}", meaning, (zone, column, readings.MARK_TOTAL))

    def of_seats(self) -> Iterator[ScriptWord]:
        if aims := self._asks(PLAYER) or self._asks(PLACE):
            meaning = "Whether the player on offer, or the owner of the card to point at, is on my side."
            yield _word("target.is_mine", meaning, readings.target_is_mine, teaches=True)
        for name, meaning, numbers, values, teaches in self._quantities(PLAYER):
            yield _word(f"my.{name}", f"For me, {meaning}.", readings.of_mine, *numbers, values=values)
            if not values:
                yield _word(f"rival.{name}", "The same, for the rival who has most.", readings.of_rival, *numbers)
            if aims:
                meaning, reading = "The same, for the target.", readings.of_target
                yield _word(f"target.{name}", meaning, reading, *numbers, bool(values), values=values, teaches=teaches)

    def of_table(self) -> Iterator[ScriptWord]:
        for name, meaning, numbers, values, _ in self._quantities(GAME):
            yield _word(f"table.{name}", f"On the table, {meaning}.", readings.of_table, *numbers, values=values)
            for column, trait in (pair for pair in self.traits.items() if values and pair[1].choices == values):
                meaning = f"Whether the card's {trait.name} is {name}."
                yield _word(f"matches.{name}", meaning, readings.matches_value, numbers[0], column, teaches=True)
        for number, rule in enumerate(self.outline.rules):
            if not rule.parse:
                yield _word(f"rule.{rule.name}", "The rule's value.", readings.rule, number, values=rule.choices)

    def of_cards(self) -> Iterator[ScriptWord]:
        for place, (column, trait) in itertools.product(self.outline.places, self.traits.items()):
            numbers, name, seen_by = (place.number, column), f"{place.name}.{trait.name}", place.zone._seen_by
            top = f"The {trait.name} of the top card in {place.name}"
            if not place.shared and seen_by != "nobody":
                meaning = f"How many cards in my {place.name} have the card's {trait.name}."
                yield _word(f"same.{name}", meaning, readings.same, *numbers)
            elif place.shared and place.zone._ordered and seen_by == "nobody":
                meaning = f"{top}, or -1 if I do not know it."
                yield _word(f"top.{name}", meaning, readings.top, *numbers, values=trait.choices)
            elif place.shared and seen_by == "all":
                yield _word(f"top.{name}", f"{top}.", readings.top, *numbers, values=trait.choices)
                if trait.choices:
                    meaning = "Whether the card has the same."
                    yield _word(f"matches.{name}", meaning, readings.matches_top, *numbers, teaches=True)
                elif type(trait.default) is int:
                    meaning = f"The card's {trait.name}, less the highest in {place.name}."
                    yield _word(f"beats.{name}", meaning, readings.beats, *numbers, teaches=True)

    def of_places(self) -> Iterator[ScriptWord]:
        for place in (x for x in self.outline.places if x.shared and x.number in self.unit.indexed):
            for (n, nth), (column, trait) in itertools.product(enumerate(_PLACES), self.traits.items()):
                meaning = f"The {trait.name} of the {nth} card in {place.name}, or -1 if I do not know it."
                name, numbers = f"{nth}.{place.name}.{trait.name}", (place.number, column, n)
                yield _word(name, meaning, readings.nth, *numbers, values=trait.choices, teaches=True)

    def of_options(self) -> Iterator[ScriptWord]:
        if self._asks(NUMBER):
            yield _word("number", "The number on offer.", readings.number)
        if "several" in self.unit.named["feature"]:
            yield _word("picks_left", "How many more I may pick, of several.", readings.picks_left, teaches=True)
        if any(choice.or_else for choice in self.unit.choices):
            yield _word("declines", "Whether the move is the choice's or_else.", readings.declines, teaches=True)
        if self._asks(PLACE):
            yield _word("offer.is_seen", "Whether I know the card to point at.", readings.offer_is_seen, teaches=True)
            for column, trait in self.traits.items():
                name, meaning, values = f"offer.{trait.name}", f"Its {trait.name}, if I do.", trait.choices
                yield _word(name, meaning, readings.offer_trait, column, bool(values), values=values, teaches=True)

    def of_marks(self) -> Iterator[ScriptWord]:
        if self._asks(CARD):
            meaning = "Whether the card on offer lies in a zone of my side."
            yield _word("card.is_mine", meaning, readings.card_is_mine, teaches=True)
        for n, mark, values in self.marks:
            yield _word(f"card.{mark}", f"The card's mark {mark}.", readings.card_mark, n, values=values, teaches=True)
            if self._asks(PLACE):
                meaning = "That of the card to point at, seen or not."
                yield _word(f"offer.{mark}", meaning, readings.offer_mark, n, bool(values), values=values, teaches=True)
            for place in (x for x in self.outline.places if x.shared and x.zone._ordered):
                name, meaning = f"top.{place.name}.{mark}", f"That of the top card in {place.name}."
                yield _word(name, meaning, readings.top_mark, place.number, n, bool(values), values=values)

    def of_effects(self) -> Iterator[ScriptWord]:
        for column, amount in self.amounts.items():
            meaning = "The sum of the verb's amounts in that effect of the card. A verb without any counts 1."
            yield _word(f"card.{amount}", meaning, readings.trait, column)
            if self._asks(PLACE):
                yield _word(f"offer.{amount}", "The same, of the card to point at.", readings.offer_trait, column)
        for number, verb in enumerate(self.outline.verbs if self.amounts else ()):
            meaning = "The verb's amount in the way on offer, where an effect has `or` or `may`."
            yield _word(f"option.{verb.name}", meaning, readings.amount_on_offer, number, teaches=True)
        if self.amounts:
            yield _word("effect.amount", "The amount of the verb that asks.", readings.amount_at_hand, teaches=True)

    def of_traits(self) -> Iterator[ScriptWord]:
        for column, trait in {0: copies_trait(0), **self.traits}.items():
            yield _word(*about_trait(trait), readings.trait, column, values=trait.choices)


def words_of(unit: CompilationUnit) -> list[ScriptWord]:
    own = _Vocabulary(unit)
    parts = (own.of_seats, own.of_table, own.of_cards, own.of_places, own.of_options, own.of_marks, own.of_effects)
    return list({word.name: word for part in (*parts, own.of_traits) for word in part()}.values())
