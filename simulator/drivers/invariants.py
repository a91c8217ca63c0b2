"""What must hold in every game under any rules."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from simulator.contract.records import Fields, Hand, Pile
from simulator.contract.setup import Setup
from simulator.drivers.play import play
from simulator.drivers.step import Batch, play_by_steps
from simulator.engine.narration import cards_in, game_fault, names, say_move
from simulator.engine.seating import Agent, Seating
from simulator.files.errors import PakliError
from simulator.jit.masks import WIDTH

CLOSELY_WATCHED = 150  # moves of each game; after them the checks thin out


def _parts(array: np.ndarray, wanted: np.dtype[Any]) -> Iterator[np.ndarray]:
    """Every hand, or every pile, wherever it is in a batch of states, as (games, how many)."""
    if array.dtype == wanted:
        yield array.reshape(len(array), -1)
    else:
        for name in array.dtype.names or ():
            yield from _parts(array[name], wanted)


def _loose(setup: Setup, state: Any) -> list[int]:
    assert setup.game.loose_cards
    return [int(card) for card in setup.game.loose_cards(setup.as_declared, Fields(state))]


def faults(setup: Setup, states: np.ndarray) -> Iterator[tuple[int, str]]:
    """The games whose cards or turn order are not in order, and why."""
    table, game = states["table"], setup.game
    if game.script:
        yield from game.script.faults(setup, states)
        return
    hands = next(_parts(states, Hand))
    counts = hands["counts"].astype(int)
    flagged = np.unpackbits(np.ascontiguousarray(hands["held"]).view(np.uint8), axis=-1, bitorder="little")
    checks = {
        "a card was taken from a hand that does not hold it": (counts < 0).any((1, 2)),
        "NO_CARD was given to a seat: check what pull() returned": counts[..., -1].any(1),
        "a hand was changed other than by give(), take() and draw()": (flagged != (counts > 0)).any((1, 2))
        | (counts.sum(2) != table["hand_sizes"]).any(1),
        "table.seat is not one of the players": ~np.isin(table["seat"], range(setup.players)) & ~table["over"],
        "table.decision is not one of the decisions": ~np.isin(table["decision"], range(len(game.decisions))),
    }
    for problem, bad in checks.items():
        yield from ((int(i), problem) for i in np.flatnonzero(bad))
    extra, piles = counts.sum(1) - setup.rules.copies, list(_parts(states, Pile))
    for i in range(len(states)):
        loose = game.call(_loose, setup, states[i]) if game.loose_cards else []
        piled = [cards[:size] for part in piles for cards, size in zip(part["cards"][i], part["size"][i], strict=True)]
        found = np.concatenate([*piled, np.array(loose, int)])
        if ((found < 0) | (found >= len(setup.cards))).any():
            yield i, "something that is no card lies in a pile or among the loose cards"
        elif (change := extra[i] + np.bincount(found, minlength=WIDTH)).any():
            lost, copied = (names(setup, cards_in(c[: len(setup.cards)])) for c in (-change, change))
            yield (
                i,
                (
                    f"cards are not conserved (lost: {lost}; copied: {copied}). Each card must be in one hand or Pile, "
                    "or be listed by loose_cards"
                ),
            )


def check_invariants(
    setup: Setup, games: int, seed: int, players: list[Agent] | None = None, probes: Iterable[Callable[..., None]] = ()
) -> np.ndarray:
    """Watch some games move by move, and return their last states. Raises PakliError at the first fault."""
    batch = Batch(setup, seed, range(games), Seating(setup, players or [Agent("random")], usage=True).imaginable())
    before = None  # the states one move ago, while they are watched that closely
    for step in itertools.count():
        for i, problem in faults(setup, batch.states):
            cause = "during play" if step else "after deal()"
            if before is not None:
                with suppress(PakliError):  # the game's own wording may be at fault too
                    move = say_move(setup, Fields(before[i]), int(batch.traces[i]["counts"]["move"]))
                    cause = f"when seat {before[i]['table']['seat'] + 1} {move}"
            raise game_fault(setup, batch.states[i], batch.traces[i], f"{cause}, {problem}")
        batch.observe()
        for probe in probes:
            probe(batch, before, step)
        if batch.states["table"]["over"].all():
            break
        before = batch.states.copy() if step < CLOSELY_WATCHED else None
        batch.play_on(1 if step < CLOSELY_WATCHED else (step - CLOSELY_WATCHED + 1) ** 2)
    return batch.states


def check_repeatable(setup: Setup, games: int, seed: int, player: Agent, both_drivers: bool) -> None:
    """The same deals must give the same tally, to the last count: a second time, and through the other driver."""
    for usage, second_driver in [(False, play), (True, play_by_steps if both_drivers else play)]:
        first, second = (
            driver(setup, Seating(setup, [player], usage=usage), seed, range(games)) for driver in (play, second_driver)
        )
        if first != second:
            raise PakliError(
                "the same deals gave different games, so runs do not repeat: there is outside chance in the game. "
                "Take all chance from state.luck, and none from np.random or random."
            )
