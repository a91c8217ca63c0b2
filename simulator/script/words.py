"""A script's vocabulary for strategy files, from its zones, variables and traits. Each word reads only the view."""

import itertools
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from simulator.contract.cards import NO_CARD
from simulator.contract.game import Word
from simulator.contract.rules import Rule
from simulator.jit.compiling import kernel
from simulator.script.layout import shown_name
from simulator.script.lowering.program import Program
from simulator.script.outline import CARD, GAME, PLAYER, ZONE, Place, Variable
from simulator.script.runtime.asking import NUMBER, PLACE
from simulator.script.runtime.memory import LIMIT
from simulator.script.tables import spellings


@dataclass(frozen=True, kw_only=True)
class ScriptWord(Word):
    """One that `teaches` says what a learner could not easily work out from the view."""

    label: str
    about: str
    code: str
    teaches: bool

    @property
    def name(self) -> str:
        return self.label

    @property
    def meaning(self) -> str:
        return self.about


@kernel
def total(pile: Any, trait: Any) -> int:
    found = 0
    for place in range(pile.size):
        found += trait[pile.cards[place]]
    return found


@kernel
def total_of_unplaced(table: Any, first: int, size: int, trait: Any) -> int:
    found = 0
    for place in range(first, first + size):
        found += trait[table.unplaced[place]]
    return found


@kernel
def total_of_marks(marks: Any, first: int, size: int) -> int:
    found = 0
    for place in range(first, first + size):
        found += marks[place]
    return found


@kernel
def highest(pile: Any, trait: Any) -> int:
    found = 0
    for place in range(pile.size):
        found = max(found, trait[pile.cards[place]])
    return found


@kernel
def same(pile: Any, trait: Any, card: int) -> int:
    found = 0
    for place in range(pile.size if card != NO_CARD else 0):
        found += pile.cards[place] != NO_CARD and trait[pile.cards[place]] == trait[card]
    return found


@kernel
def card_at(pile: Any, place: int) -> int:
    return pile.cards[place] + 0 if 0 <= place < pile.size else NO_CARD


@kernel
def trait_of(card: int, trait: Any, unseen: int) -> int:
    return trait[card] + 0 if card != NO_CARD else unseen


_KERNELS = (total, total_of_unplaced, total_of_marks, highest, same, card_at, trait_of)
_HELPERS = {x.__name__: x for x in _KERNELS} | {"NO_CARD": NO_CARD}
_PLACES = ("first", "second", "third", "fourth", "fifth", "sixth")
_MINE = "seat = view.table.seat\nreturn {}"
_RIVAL = f"""best = -{LIMIT}
for seat in range(view.rules.players):
    if view.rules.script_.side_of[seat] != view.rules.script_.side_of[view.table.seat]:
        best = max(best, {{}})
return best if best > -{LIMIT} else 0"""


def _word(label: str, about: str, body: str, values: Sequence[str] = (), teaches: bool = False) -> ScriptWord:
    body, bare = body if "return" in body else f"return {body}", re.sub("'[^']*'", "", body)
    arity = 3 if re.search(r"\boption\b", bare) else 2 if re.search(r"\bcard\b", bare) else 1
    names: dict[str, Any] = {"__name__": __name__, **_HELPERS}
    source = f"def word({', '.join(('view', 'card', 'option')[:arity])}):\n{textwrap.indent(body, '    ')}"
    exec(compile(source, "<word>", "exec"), names)
    return ScriptWord(kernel(names["word"]), tuple(values), label=label, about=about, code=body, teaches=teaches)


class _Vocabulary:
    def __init__(self, program: Program) -> None:
        self.program, self.outline = program, program.outline
        self.traits = [trait._rule for trait in self.outline.traits.values()]
        self.amounts = [trait for trait in self.traits if not trait.choices]
        self.marks = {x: spellings(program, x) for x in program.marks if program.sorts[x].kind not in (CARD, ZONE)}

    def _asked(self, of: str) -> int:
        return sum((choice.of == of) << n for n, choice in enumerate(self.program.choices))

    def _is(self, of: str, most: object) -> str:
        return f"({self._asked(of)} >> view.table.decision) & 1 and 0 <= option < {most}"

    def _pile(self, place: Place, part: str = "cards") -> str:
        return f"view.table[{part!r}][{shown_name(self.outline, place)!r}]{'' if place.shared else '[seat]'}"

    def _span(self, place: Place) -> str:
        """Where its cards lie in the arrays that have those of all zones."""
        return f"{self._pile(place, 'first')}, {self._pile(place)}.size"

    def _facts(self, owner: str) -> Iterator[tuple[str, str, str, Sequence[str]]]:
        """Of the table or of a seat: a name, a meaning, some code, and the names of its values."""
        for variable in self.program.shown:
            if variable.owner == owner and self.program.sorts[variable].kind not in (CARD, ZONE):
                code = f"view.table['values'][{shown_name(self.outline, variable)!r}]{'[seat]' * (owner == PLAYER)} + 0"
                yield variable.name, f"the variable {variable.name}", code, spellings(self.program, variable)
        for place in (place for place in self.outline.places if place.shared == (owner == GAME)):
            yield place.name, f"how many cards are in {place.name}", f"{self._pile(place)}.size", ()
            for trait in self.amounts:
                about = f"the sum of {trait.name} over the cards that I know to be in {place.name}"
                code = f"total({self._pile(place)}, {_column(trait)})"
                unplaced = f" + total_of_unplaced(view.table, {self._span(place)}, {_column(trait)})"
                yield f"{place.name}.{trait.name}", about, code + unplaced * place.zone._ordered, ()
            for mark in (mark for mark, values in self.marks.items() if not values):
                about = f"the sum of the mark {mark.name} over all cards in {place.name}"
                yield f"{place.name}.{mark.name}", about, f"total_of_marks({_marks(mark)}, {self._span(place)})", ()

    def of_seats(self) -> Iterator[ScriptWord]:
        target = f"seat = option if {self._is(PLAYER, 'view.rules.players')} else -1\n"
        if self._asked(PLACE):
            target += f"if {self._is(PLACE, 'len(view.table.owners)')}:\n    seat = view.table.owners[option]\n"
        aims = bool(self._asked(PLAYER) or self._asked(PLACE))
        if aims:
            about = "Whether the player on offer, or the owner of the card to point at, is on my side."
            mine = "view.rules.script_.side_of[seat] == view.rules.script_.side_of[view.table.seat]"
            yield _word("target.is_mine", about, f"{target}return seat >= 0 and {mine}", teaches=True)
        for name, about, code, values in self._facts(PLAYER):
            yield _word(f"my.{name}", f"For me, {about}.", _MINE.format(code), values)
            if not values:
                yield _word(f"rival.{name}", "The same, for the rival who has most.", _RIVAL.format(code))
            if aims:
                body = f"{target}return {code} if seat >= 0 else {-bool(values)}"
                yield _word(f"target.{name}", "The same, for the target.", body, values, teaches=True)

    def of_table(self) -> Iterator[ScriptWord]:
        for name, about, code, values in self._facts(GAME):
            yield _word(f"table.{name}", f"On the table, {about}.", code, values)
            for trait in (trait for trait in self.traits if values and trait.choices == values):
                test = f"trait_of(card, {_column(trait)}, -2) == {code}"
                yield _word(f"matches.{name}", f"Whether the card's {trait.name} is {name}.", test, teaches=True)
        for rule in (rule for rule in self.outline.rules if not rule.parse):
            yield _word(f"rule.{rule.name}", "The rule's value.", f"view.rules[{rule.field!r}] + 0", rule.choices)

    def of_cards(self) -> Iterator[ScriptWord]:
        for place, trait in ((place, trait) for place in self.outline.places for trait in self.traits):
            pile, column, name = self._pile(place), _column(trait), f"{place.name}.{trait.name}"
            if not place.shared and place.zone._seen_by != "nobody":
                about = f"How many cards in my {place.name} have the card's {trait.name}."
                yield _word(f"same.{name}", about, _MINE.format(f"same({pile}, {column}, card)"))
            elif place.shared and place.zone._ordered and place.zone._seen_by == "nobody":
                about = f"The {trait.name} of the top card in {place.name}, or -1 if I do not know it."
                code = f"trait_of(card_at({pile}, {pile}.size - 1), {column}, -1)"
                yield _word(f"top.{name}", about, code, trait.choices)
            elif place.shared and place.zone._seen_by == "all":
                about, code = (
                    f"The {trait.name} of the top card in {place.name}.",
                    f"trait_of(card_at({pile}, {pile}.size - 1), {column}, -1)",
                )
                yield _word(f"top.{name}", about, code, trait.choices)
                if trait.choices:
                    test = f"trait_of(card, {column}, -2) == {code}"
                    yield _word(f"matches.{name}", "Whether the card has the same.", test, teaches=True)
                elif type(trait.default) is int:
                    about = f"The card's {trait.name}, less the highest in {place.name}."
                    yield _word(f"beats.{name}", about, f"{column}[card] - highest({pile}, {column})", teaches=True)

    def of_places(self) -> Iterator[ScriptWord]:
        for place in (x for x in self.outline.places if x.shared and x.number in self.program.indexed):
            for (n, nth), trait in itertools.product(enumerate(_PLACES), self.traits):
                about = f"The {trait.name} of the {nth} card in {place.name}, or -1 if I do not know it."
                code = f"trait_of(card_at({self._pile(place)}, {n}), {_column(trait)}, -1)"
                yield _word(f"{nth}.{place.name}.{trait.name}", about, code, trait.choices, teaches=True)

    def of_marks(self) -> Iterator[ScriptWord]:
        picks = sum(choice.follows_cards << n for n, choice in enumerate(self.program.choices))
        move = "move = card if option < 0 else view.rules.cards + option\n"
        move += f"move = move if ({picks} >> view.table.decision) & 1 else NO_CARD\n"
        if self._asked(CARD):
            owner = f"{move}seat, sides = view.table.owners_on_offer[move], view.rules.script_.side_of\n"
            body = f"{owner}return seat >= 0 and sides[seat] == sides[view.table.seat]"
            yield _word("card.is_mine", "Whether the card on offer lies in a zone of my side.", body, teaches=True)
        for mark, values in self.marks.items():
            on_offer, none = _marks(mark, "marks_on_offer"), -bool(values)
            body = f"{move}return {on_offer}[move] + 0"
            yield _word(f"card.{mark.name}", f"The card's mark {mark.name}.", body, values, teaches=True)
            if self._asked(PLACE):
                body = f"{on_offer}[option] + 0 if {self._is(PLACE, 'len(view.table.offers)')} else {none}"
                yield _word(
                    f"offer.{mark.name}", "That of the card to point at, seen or not.", body, values, teaches=True
                )
            for place in (x for x in self.outline.places if x.shared and x.zone._ordered):
                size = f"{self._pile(place)}.size"
                body = f"{_marks(mark)}[{self._pile(place, 'first')} + {size} - 1] + 0 if {size} else {none}"
                yield _word(f"top.{place.name}.{mark.name}", f"That of the top card in {place.name}.", body, values)

    def of_options(self) -> Iterator[ScriptWord]:
        if self._asked(NUMBER):
            yield _word("number", "The number on offer.", f"option if {self._is(NUMBER, LIMIT)} else -1")
        declining = [(n, x.options(self.outline.seats)) for n, x in enumerate(self.program.choices) if x.or_else]
        if declining:
            tests = " or ".join(f"(view.table.decision == {n} and option == {move})" for n, move in declining)
            yield _word("declines", "Whether the move is the choice's or_else.", tests, teaches=True)
        if self._asked(PLACE):
            pointed = f"shown = view.table.offers[option] if {self._is(PLACE, 'len(view.table.offers)')} else NO_CARD\n"
            about = "Whether I know the card to point at."
            yield _word("offer.is_seen", about, f"{pointed}return shown != NO_CARD", teaches=True)
            for trait in self.traits:
                body = f"{pointed}return trait_of(shown, {_column(trait)}, {-bool(trait.choices)})"
                yield _word(f"offer.{trait.name}", f"Its {trait.name}, if I do.", body, trait.choices, teaches=True)


def _column(trait: Rule) -> str:
    return f"view.rules[{trait.name!r}]"


def _marks(mark: Variable, part: str = "marks") -> str:
    return f"view.table[{part!r}][{mark.name!r}]"


def words_of(program: Program) -> list[ScriptWord]:
    own = _Vocabulary(program)
    found = [*own.of_seats(), *own.of_table(), *own.of_cards(), *own.of_places(), *own.of_options(), *own.of_marks()]
    return list({word.name: word for word in found}.values())
