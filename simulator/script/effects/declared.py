"""`Effect` and `verb`, and the language that a script's verbs make up."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from simulator.contract import rules
from simulator.contract.decks import language_of
from simulator.contract.effects.parser import check_verb_name
from simulator.contract.effects.syntax import NOTHING, Verb
from simulator.files.errors import PakliError
from simulator.files.names import match
from simulator.script.compiler.parse import definition_of, returns_value
from simulator.script.declared import USUAL_HIGH, Trait
from simulator.script.effects import interpreter
from simulator.script.permitted import refusal
from simulator.script.runtime.memory import F

MAX_EFFECTS, MAX_VERBS = 8, 64
OWN_CARD = "card"  # the parameter of a verb that gets the card whose effect it is


class _Cell:
    """One card's effect. Each verb's total is an attribute."""

    def __init__(self, card: Any, rule: rules.Rule, text: str) -> None:
        self._card, self._name, self._language, self._text = card, rule.name, language_of(rule), text

    def __bool__(self) -> bool:
        return self._text not in (NOTHING, "")

    def __repr__(self) -> str:
        return self._text

    def __getattr__(self, name: str) -> int:
        if not (self._language and name in self._language.verbs):
            raise AttributeError(f"{self._name} has no amount '{name}'")
        return self._language.totals(self._text)[name]

    def __call__(self, player: Any) -> None:
        t = self._card._t
        interpreter.carry_out(t, list(t.unit.outline.effects).index(self._name), self._card, player)


class Effect(Trait):
    """A column of steps in the game's verbs. `card.NAME(player)` carries them out, and `if card.NAME:` asks for any."""

    def __init__(self, meaning: str = "") -> None:
        self._rule, self._inherited = rules.Rule("", NOTHING, meaning, parse=str), True

    def __get__(self, card: Any, owner: type) -> Any:
        return self if card is None else _Cell(card, self._rule, super().__get__(card, owner))


class _Wording(NamedTuple):
    words: str
    each: str
    name: str
    low: int
    high: int


def verb(words: str, *, each: str = "", name: str = "", low: int = 0, high: int = USUAL_HIGH) -> Callable[[F], F]:
    """Lets cells call a player's method, by its own name or by `name`. `low` and `high` bound its amount.

    `each` are a test's words after "for each", where those after "if" would not do.
    """
    if not isinstance(words, str) or not words.strip(". "):
        raise PakliError('@verb needs the words for printed cards, as in @verb("Draw {count}").')
    caller: Any = inspect.currentframe()
    beside = caller.f_back.f_locals

    def mark(function: F) -> F:
        if not inspect.isfunction(function):
            raise PakliError("@verb goes on a plain method. Take its other decorator away.")
        if (own := function.__name__) in beside:
            raise PakliError(f'the class has a {own} already. Rename this method, and give its @verb name="{own}".')
        function.wording = _Wording(words, str(each), name or own, low, high)  # type: ignore[attr-defined]
        return function

    return mark


def is_verb(member: Any) -> bool:
    return inspect.isfunction(member) and hasattr(member, "wording")


def _read(function: Any, subjects: Mapping[str, tuple[str, ...]]) -> Verb:
    words, each, name, low, high = function.wording
    check_verb_name(name)
    given = [x for x in list(inspect.signature(function).parameters.values())[1:] if x.name != OWN_CARD]
    subject, amounts = [x.name for x in given if x.name in subjects], [x for x in given if x.name not in subjects]
    if subject[1:] or amounts[1:]:
        raise PakliError(
            f"a verb takes {OWN_CARD}, one amount, and one of {', '.join(subjects)}, each only if it needs it. "
            f"Split {name} into two."
        )
    if any(set(re.findall(r"\{(.*?)\}", own)) != {x.name for x in given} for own in (words, each or words)):
        wanted = " and ".join(f"{{{x.name}}}" for x in given) or "nothing"
        raise PakliError(f"the words of {name} must have {wanted} in braces, to match its parameters.")
    amount, needs_amount = None, any(x.default is x.empty for x in amounts)
    for parameter in amounts:
        if not (type(low) is type(high) is int and -(2**15) < low <= high < 2**15):
            raise PakliError("low= and high= are whole numbers within 32,767, and low is the smaller.")
        default = low if needs_amount else parameter.default
        amount = rules.Rule(parameter.name, default, words, low=low, high=high)
    is_test, about = returns_value(definition_of(function)), "".join(subject)
    return Verb(name, words, each, is_test, amount, needs_amount, about, subjects.get(about, ()))


def verbs_of(
    player: type, members: Mapping[str, Any], subjects: Mapping[str, tuple[str, ...]]
) -> Iterator[tuple[Verb, Any]]:
    """Each with its method. `subjects` are the texts that are printed on a card, with the choices of each."""
    names: list[str] = []
    for name, function in ((name, member) for name, member in members.items() if is_verb(member)):
        try:
            own = _read(function, subjects)
            if match(own.name, names):
                raise PakliError(f"two verbs are called {own.name}. Rename one.")
            if len(names) == MAX_VERBS:
                raise PakliError(f"a game has at most {MAX_VERBS} verbs. Let one serve two ends.")
        except PakliError as error:
            raise refusal(player, name, str(error)) from None
        names.append(own.name)
        yield own, function


def arguments(own: Verb, function: Any, card: Any, amount: Any, subject: Any) -> dict[str, Any]:
    """Those that a verb's method takes."""
    given = {OWN_CARD: card} if OWN_CARD in inspect.signature(function).parameters else {}
    return given | ({own.amount.name: amount} if own.amount else {}) | ({own.subject: subject} if own.subject else {})
