"""What must hold in every game under any rules. Meant to run with numba's bounds checks on."""

import functools
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from simulator.contract.cards import view_of
from simulator.contract.records import Fields, Hand, Pile
from simulator.contract.setup import Setup, game_code
from simulator.contract.streams import mix
from simulator.drivers.play import play
from simulator.drivers.step import Batch
from simulator.engine.moves import Engine, engine_for
from simulator.engine.narration import cards_in, explaining, game_fault, names, say_move
from simulator.engine.seating import Player, Seating
from simulator.engine.tally import ROW
from simulator.files.errors import PakliError
from simulator.jit.compiling import Entry
from simulator.jit.masks import WIDTH
from simulator.jit.signatures import array_of, int64

CLOSELY_WATCHED = 150  # moves of each game; after them the checks thin out


@functools.cache
def _imagine_entry(engine: Engine) -> Entry:
    imagine, states = engine.imagine, array_of(engine.game.state_type)

    def imagine_all(real: Any, worlds: Any, records: Any, seats: Any, key: int, in_hand: Any) -> int:
        for i in range(len(real)):
            in_hand[0] = i
            imagine(worlds[i], view_of(real[i], records[0], seats[i]), seats[i], mix(key, i))
        return 0

    numbers = array_of(np.int64)
    return engine.compile(imagine_all, (states, states, array_of(engine.game.rules_type), numbers, int64, numbers))


def imagined(batch: Batch, seats: Any, key: int) -> np.ndarray:
    """Each game of a batch with all that one seat cannot know made up afresh."""
    worlds, call = np.zeros(len(batch.states), batch.states.dtype), _imagine_entry(batch.engine).call
    with explaining(batch.setup, batch.seating, batch.states, batch.traces) as in_hand:
        call(batch.states, worlds, batch.setup.record, np.ascontiguousarray(seats, np.int64), key, in_hand)
    return worlds


def _parts(array: np.ndarray, wanted: np.dtype[Any]) -> Iterator[np.ndarray]:
    """Every hand, or every pile, wherever it is in a batch of states, as (games, how many)."""
    if array.dtype == wanted:
        yield array.reshape(len(array), -1)
    else:
        for name in array.dtype.names or ():
            yield from _parts(array[name], wanted)


def faults(setup: Setup, states: np.ndarray) -> Iterator[tuple[int, str]]:
    """The games whose cards or turn order are not in order, and why."""
    table, game = states["table"], setup.game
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
        with game_code(game.loose_cards):
            loose = list(game.loose_cards(setup, Fields(states[i]))) if game.loose_cards else []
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


def _same(a: np.ndarray, b: np.ndarray) -> bool:
    return all(_same(a[name], b[name]) for name in a.dtype.names) if a.dtype.names else bool(np.array_equal(a, b))


def _check_worlds(batch: Batch, step: int) -> None:
    setup, states = batch.setup, batch.states
    seats = (batch.all + step) % setup.players
    worlds = imagined(batch, seats, step)
    problems = [(i, f"after resample, {problem}") for i, problem in faults(setup, worlds)]
    if not (
        _same(worlds["table"], states["table"]) and _same(*(s["seats"][batch.all, seats] for s in (worlds, states)))
    ):
        problems.append((0, "resample changed what the seat can see. It may only fill in what is hidden"))
    for i, problem in problems:
        raise game_fault(setup, states[i], batch.traces[i], problem)


def check_invariants(setup: Setup, games: int, seed: int, players: list[Player] | None = None) -> np.ndarray:
    """Watch some games move by move, and return their last states. Raises PakliError at the first fault."""
    batch = Batch(setup, seed, range(games), Seating(setup, players or [Player("random")] * setup.players, usage=True))
    before = None
    for step in itertools.count():
        for i, problem in faults(setup, batch.states):
            cause = "after deal()" if before is None else "during play"
            if before is not None and step <= CLOSELY_WATCHED:
                move = say_move(setup, Fields(before[i]), int(batch.traces[i]["counts"]["move"]))
                cause = f"when seat {before[i]['table']['seat'] + 1} {move}"
            raise game_fault(setup, batch.states[i], batch.traces[i], f"{cause}, {problem}")
        if batch.states["table"]["over"].all():
            break
        with explaining(setup, batch.seating, batch.states, batch.traces):
            batch.observe()
        if setup.game.resample and step % 5 == 0:
            _check_worlds(batch, step)
        before = batch.states.copy()
        batch.play_on(1 if step < CLOSELY_WATCHED else (step - CLOSELY_WATCHED + 1) ** 2)
    return batch.states


def check_drivers_agree(setup: Setup, states: np.ndarray, seed: int) -> None:
    """The games that `check_invariants` watched under random play must come out the same from `play`."""
    rows = np.zeros(len(states), ROW)
    play(setup, Seating(setup, [Player("random")] * setup.players), seed, range(len(states)), rows)
    if any((rows[name] != states["table"][name]).any() for name in ("winner", "turns", "rounds")):
        raise PakliError("the same deals gave different games. Take all chance from state.luck, and no np.random.")


def prepare(setup: Setup, both_drivers: bool) -> None:
    """Compile what the checks need, without playing."""
    if both_drivers:
        check_drivers_agree(setup, np.zeros(0, setup.game.state_type), 0)
    batch = Batch(setup, 0, [])
    batch.observe()
    if setup.game.resample:
        _imagine_entry(engine_for(setup.game))
