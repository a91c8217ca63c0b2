"""What a user may set: a game's rules, a `sheet`, `card.NAME.TRAIT` and `card.NAME.EFFECT.VERB`.

A game's own rule goes before the others. A deck is a trait, and `deck.DECK.NAME` is another way to write its key.
"""

import re
from collections.abc import Mapping
from os import PathLike
from typing import Any

from simulator.contract.decks import LIKE
from simulator.contract.game import Game
from simulator.contract.rules import Rule
from simulator.files.errors import PakliError, within
from simulator.files.names import find, fold, match
from simulator.files.values import flatten, show

SHEET, CARD = "sheet", "card."


def _file(value: Any) -> str | None:
    if value is not None and not (isinstance(value, str | PathLike) and str(value).strip()):
        raise PakliError('give the name of a CSV, TSV or xlsx file, such as "my deck.csv".')
    return value if value is None or isinstance(value, str) else show(value)


def _model(value: Any) -> str:
    if not isinstance(value, str | int):
        raise PakliError("give the name of the card that the new one starts from.")
    return show(value)


SHEET_RULE = Rule(
    SHEET, None, "a file that lists the whole deck", source="house", parse=_file, limits="a CSV, TSV or xlsx file"
)
LIKE_RULE = Rule(LIKE, "", "makes a new card, from this model", source="house", parse=_model, limits="a card or a kind")


def card_key(game: Game, key: str) -> tuple[str, str] | None:
    """The card's name and the trait in a proper key, if it is about a card."""
    name, _, trait = key.removeprefix(CARD).rpartition(".")
    for own in game.trait if trait not in game.trait else ():  # a trait's name may hold a dot
        if key.endswith(f".{own}"):
            name, trait = key.removeprefix(CARD).removesuffix(f".{own}"), own
    owner, _, effect = name.rpartition(".")
    if owner and match(effect, game.effects):
        name, trait = owner, f"{effect}.{trait}"
    return (name, trait) if key.startswith(CARD) and key not in game.rule else None


def setting(game: Game, typed: str) -> tuple[str, Rule]:
    """The proper key, and the rule that reads its values. A new card keeps its spelling in its `like`."""
    if own := match(typed, game.rule):
        return own, game.rule[own]
    if fold(typed) == SHEET:
        return SHEET, SHEET_RULE
    head, _, rest = typed.strip().partition(".")
    if fold(head) in ("deck", "decks") and "." in rest and game.decks:
        with within(typed):
            head, rest = "card", f"{rest.partition('.')[2]}.{find(rest.partition('.')[0], game.decks, 'deck')}"
    if fold(head) != "card":
        if fold(head) == "cards" and "." in rest:
            raise PakliError(f"unknown rule '{typed}'. Did you mean 'card.{rest}'?")
        find(typed, [*game.rule, SHEET], "rule")
    name, trait = card_key(game, CARD + re.sub(r"""^(["'])(.*)\1(?=\.)""", r"\2", rest)) or ("", "")
    if not (name := " ".join(name.split())):
        raise PakliError(f"'{typed}' lacks a card or a trait. Write card.NAME.TRAIT, such as card.NAME.copies.")
    with within(typed):
        if "." in trait and (effect := match(trait.partition(".")[0], game.effects)):
            amount = game.effects[effect].setting(trait.partition(".")[2])
            return f"{CARD}{fold(name)}.{effect}.{amount.name}", amount
        trait = find(trait, dict.fromkeys([*game.trait, LIKE]), "trait")
    return (
        (f"{CARD}{fold(name)}.{trait}", game.trait[trait])
        if trait in game.trait
        else (f"{CARD}{name}.{LIKE}", LIKE_RULE)
    )


def read_rules(game: Game, given: Mapping[str, Any]) -> dict[str, Any]:
    """A user's rules under their proper names, each within its own range."""
    rules: dict[str, Any] = {}
    for key, value in flatten(given).items():
        name, rule = setting(game, str(key))
        if name in rules or (rule is LIKE_RULE and match(name, rules)):
            raise PakliError(f"{name} is set twice. Keep one.")
        with within(name):
            rules[name] = game.call(rule.read, value)
    return rules


def merged(game: Game, rules: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Both have proper keys. Only a new card's `like` can be spelt in two ways. A new effect has its own amounts."""
    likes = {fold(key) for key in changes if key.startswith(CARD) and key.endswith(f".{LIKE}")}
    effects = {key for key in changes if (about := card_key(game, key)) and about[1] in game.effects}
    replaced = [key for key in rules if fold(key) in likes or key.rpartition(".")[0] in effects]
    return {key: value for key, value in rules.items() if key in changes or key not in replaced} | dict(changes)
