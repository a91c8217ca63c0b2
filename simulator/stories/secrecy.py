"""What a seat may be told of a kernel game. Its own functions get the whole state, so they are trusted only if they
take a `viewer`. Of any other, only that is passed on which it also says with all secrets overwritten."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from simulator.contract.cards import hand_of
from simulator.contract.records import Fields, Pile
from simulator.contract.setup import Setup
from simulator.engine.narration import cards_in, minds_viewer, names, say_roles, worded
from simulator.files.errors import PakliError
from simulator.stories.happenings import MOST_NAMED

MOST_NUMBERS = 16  # of a field that is shown


def _overwritten(state: Any, viewer: int | None, filling: int) -> Any:
    """Without a viewer, only the table is left."""
    whole = np.zeros(1, state.array.dtype)
    whole[...] = filling
    whole["table"] = state.array["table"]
    if viewer is not None:
        whole["seats"][0, viewer] = state.array["seats"][viewer]
    return Fields(whole[0])


def _without_secrets(say: Callable[..., list[Any]], states: list[Any], viewer: int | None) -> list[Any]:
    told = Counter(say(*states))
    for filling in (0, 1, 2):
        try:
            told &= Counter(say(*(_overwritten(state, viewer, filling) for state in states)))
        except PakliError:
            return []
    return list(told.elements())


def worded_for(viewer: int, setup: Setup, wording: Any, states: list[Any], *more: int) -> list[str]:
    if minds_viewer(wording):
        return worded(setup, wording, *states, *more, viewer=viewer)
    return _without_secrets(lambda *own: worded(setup, wording, *own, *more), states, viewer)


def open_loose_cards(setup: Setup, state: Any) -> list[int]:
    """Those that can be read off the table."""

    def loose(own: Any) -> list[int]:
        return [int(card) for card in setup.game.call(setup.game.loose_cards, setup.as_declared, own) or ()]

    return _without_secrets(loose, [state], None)


def _field(setup: Setup, value: Any) -> str | None:
    if isinstance(value, Fields) and value.array.dtype == Pile and not value.array.ndim:
        cards = value.cards[: value.size]
        return (
            names(setup, cards) if len(cards) <= MOST_NAMED else f"{len(cards)} cards, last {names(setup, cards[-1:])}"
        )
    if isinstance(value, Fields) or np.size(value) > MOST_NUMBERS:
        return None
    by_seat = np.shape(value) == (setup.game.max_players,)
    return ", ".join(str(number) for number in np.ravel(value[: setup.players] if by_seat else value).tolist())


def _fields(setup: Setup, state: Any, viewer: int) -> Iterator[str]:
    for record, declared in ((state.table, setup.game.table), (state.seats[viewer], setup.game.private)):
        if told := [f"{name}: {text}" for name in declared if (text := _field(setup, record[name]))]:
            yield f"{'On the table' if declared is setup.game.table else 'Known only to you'}, {'; '.join(told)}."


def own_hand(setup: Setup, state: Any, viewer: int) -> list[int]:
    if setup.game.script:
        return setup.game.script.hand(state, viewer)
    return cards_in(hand_of(state, viewer).counts[: len(setup.cards)])


def _hands(setup: Setup, state: Any, viewer: int) -> Iterator[str]:
    for seat in range(setup.players):
        size = int(state.table.hand_sizes[seat])
        if seat == viewer or setup.game.open_hands:
            yield f"Seat {seat + 1} holds {names(setup, own_hand(setup, state, seat))}."
        else:
            yield f"Seat {seat + 1} holds {size} card{'s' * (size != 1)}."


def say_view(setup: Setup, state: Any, viewer: int) -> list[str]:
    """The position as one seat sees it. A game that has no words for that shows its fields as they are."""
    game = setup.game
    hands = list(_hands(setup, state, viewer)) if setup.deck and not game.script else []
    fields = [] if minds_viewer(game.say_position) else list(_fields(setup, state, viewer))
    return say_roles(setup, state) + hands + worded_for(viewer, setup, game.say_position, [state]) + fields
