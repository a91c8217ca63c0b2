"""What a script declares in its classes, besides zones: rules and traits."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from simulator.contract import rules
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
            'choices=["red", "blue"].'
        )
    return rules.Rule("", default, meaning, **keywords)


class Rule(Written):
    """A rule that a config can set. Its default decides its sort: a switch, a whole number, or one of `choices`."""

    def __init__(self, default: Any, meaning: str = "", **keywords: Any) -> None:
        self._rule = _declaration(default, meaning, keywords)

    def _named(self, name: str) -> rules.Rule:
        return replace(self._rule, name=name)


class Trait(Written):
    """Something printed on every card. Unless it is `inherited`, a new card does not take it from its model."""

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
        self._rule = _declaration(default, meaning, {"choices": choices, **given})
        self._inherited = inherited

    def __set_name__(self, owner: type, name: str) -> None:
        self._rule = replace(self._rule, name=name)

    def __get__(self, card: Any, owner: type) -> Any:
        return self if card is None else card._printed.traits.get(self._rule.name, self._rule.default)

    def __set__(self, card: Any, value: Any) -> None:
        raise AttributeError(f"{self._rule.name} is printed on the card, and cannot be changed")
