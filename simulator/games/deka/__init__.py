"""Deka: two players, open hands, and the first to hold ten cards wins."""

from typing import Any

from simulator.kit import Game

from .deck import COLOURS, DERIVED, KINDS, SPARE_CARDS, TRAITS, cards, derive, say_card
from .play import (
    COLOUR,
    DECISIONS,
    ENDINGS,
    EVENTS,
    NO_REQUEST,
    PLACES,
    TABLE,
    apply,
    deal,
    legal,
    options,
    progress,
    resample,
    standing,
)  # fmt: skip
from .rules import RULES, check
from .words import WORDS


def loose_cards(setup: Any, state: Any) -> list[int]:
    return [state.table.top]


def say_move(setup: Any, state: Any, move: int, viewer: int | None = None) -> str | None:
    if state.table.decision == COLOUR:
        return f"requests {COLOURS[move]}"
    return "draws" if move == len(setup.cards) else f"plays {setup.cards[move].name}"


def say_position(setup: Any, state: Any, viewer: int | None = None) -> list[str]:
    table = state.table
    request = "" if table.request == NO_REQUEST else f", and {COLOURS[table.request]} is requested"
    return [f"The top card is {setup.cards[table.top].name}{request}."]


def say_result(setup: Any, before: Any, after: Any, viewer: int | None = None) -> list[str]:
    rolled = before.luck.dice.position != after.luck.dice.position
    return [f"The die showed {after.table.rolled}.", *say_position(setup, after)] if rolled else []


GAME = Game(
    "deka",
    title="Deka",
    rules=RULES,
    kinds=KINDS,
    cards=cards,
    traits=TRAITS,
    spare_cards=SPARE_CARDS,
    check=check,
    derived=DERIVED,
    derive=derive,
    open_hands=True,
    table=TABLE,
    streams=["dice", "steals"],
    decisions=DECISIONS,
    endings=ENDINGS,
    rare=["draw"],
    events=EVENTS,
    standing_unit="cards",
    deal=deal,
    legal=legal,
    apply=apply,
    standing=standing,
    options=options,
    words=WORDS,
    resample=resample,
    progress=progress,
    loose_cards=loose_cards,
    places=PLACES,
    say_card=say_card,
    say_move=say_move,
    say_position=say_position,
    say_result=say_result,
)
