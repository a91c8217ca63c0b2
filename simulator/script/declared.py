"""What a script declares in its classes, besides zones and effects: rules, traits, lasting marks and decks."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from simulator.contract import rules
from simulator.contract.effects.language import free_text
from simulator.files.errors import PakliError
from simulator.script.permitted import Written

USUAL_HIGH = 100  # unless a range is given, or the default is larger


def _declaration(default: Any, meaning: str, keywords: dict[str, Any]) -> rules.Rule:
    """It gets its name from the class that holds it."""
    if type(default) is int and not keywords.get("parse") and not keywords.get("choices"):
        keywords = {"low": min(0, default), "high": max(USUAL_HIGH, default)} | keywords
    elif type(default) is not bool and not keywords.get("parse") and not keywords.get("choices"):
        raise PakliError(
            f"the default {default!r} is no whole number, True or False. For text, list all its values, as in "
            'choices=["red", "blue"]. A text that is only printed on a card is Trait("").'
        )
    return rules.Rule("", default, meaning, **keywords)


class Rule(Written):
    """A rule that a config can set. Its default decides its sort: a switch, a whole number, or one of `choices`."""

    def __init__(self, default: Any, meaning: str = "", **keywords: Any) -> None:
        self._rule = _declaration(default, meaning, keywords)

    def _named(self, name: str) -> rules.Rule:
        return replace(self._rule, name=name)


class Trait(Written):
    """Something printed on every card. Unless it is `inherited`, a new card does not take it from its model.

    With the default "" it is free text, which play cannot read.
    """

    def __init__(
        self,
        default: Any,
        meaning: str = "",
        *,
        low: int | None = None,
        high: int | None = None,
        choices: Sequence[str] = (),
        inherited: bool = True,
    ) -> None:
        given = {name: value for name, value in (("low", low), ("high", high)) if value is not None}
        is_text = {"parse": free_text, "limits": "any text"} if default == "" and not choices else {}
        self._rule = _declaration(default, meaning, {"choices": choices, **given, **is_text})
        self._inherited = inherited

    def __set_name__(self, owner: type, name: str) -> None:
        self._rule = replace(self._rule, name=name)

    def __get__(self, card: Any, owner: type) -> Any:
        return self if card is None else card._printed.traits.get(self._rule.name, self._rule.default)

    def __set__(self, card: Any, value: Any) -> None:
        raise AttributeError(f"{self._rule.name} is printed on the card, and cannot be changed")


class Deck:
    """One that a player may bring. Without `cards`, it is the sheet's column of its name."""

    def __init__(self, meaning: str = "", *, cards: Any = None) -> None:
        if not isinstance(meaning, str) or meaning.lower().endswith((".txt", ".csv", ".tsv", ".xlsx")):
            raise PakliError('a Deck is given its meaning, and then any list, as in Deck("quick", cards="fire.txt").')
        self._meaning, self._cards = meaning, cards


class Lasting:
    """A mark that stays when its card moves, and is hidden whenever the card's face is."""

    def __init__(self, first: int | str | None) -> None:
        if not isinstance(first, int | str | None):
            raise PakliError("Lasting takes the mark's first value: a number, True or False, a text or None.")
        self._first = first

    def __get__(self, card: Any, owner: type) -> Any:
        return self if card is None else self._first
