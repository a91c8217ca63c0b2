"""Tries each optional part of a game on the positions of games in play, one part at a time."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from simulator.contract.cards import view_of
from simulator.contract.game import Game, kept_with_first
from simulator.contract.records import Fields
from simulator.contract.streams import mix
from simulator.drivers.invariants import faults
from simulator.drivers.step import Batch
from simulator.engine.moves import Engine
from simulator.engine.narration import game_fault, say_move, say_position, worded
from simulator.jit.compiling import Compiled, kernel
from simulator.jit.signatures import array_of, int64

Probe = Callable[[Batch, np.ndarray | None, int], None]  # a batch, its states one move ago if known, and the step


@kept_with_first
def _imagine_entry(engine: Engine) -> Compiled:
    imagine, states = engine.imagine, array_of(engine.model.state)

    def imagine_all(real: Any, worlds: Any, records: Any, seats: Any, key: int, in_hand: Any) -> int:
        for i in range(len(real)):
            in_hand[0] = i
            imagine(worlds[i], view_of(real[i], records[0], seats[i]), seats[i], mix(key, i))
        return 0

    numbers = array_of(np.int64)
    return engine.compile(imagine_all, (states, states, array_of(engine.model.rules), numbers, int64, numbers))


def imagined(batch: Batch, seats: Any, key: int) -> np.ndarray:
    """Each game of a batch with all that one seat cannot know made up afresh."""
    worlds: Any = np.zeros(len(batch.states), batch.states.dtype)
    call = _imagine_entry(batch.engine).call
    if batch.setup.game.script:  # its made-up world keeps whatever view it had
        worlds["table"] = batch.states["table"]
    with batch.explaining() as in_hand:
        call(batch.states, worlds, batch.setup.record, np.ascontiguousarray(seats, np.int64), key, in_hand)
    return worlds


def _same(a: np.ndarray, b: np.ndarray) -> bool:
    return all(_same(a[name], b[name]) for name in a.dtype.names) if a.dtype.names else bool(np.array_equal(a, b))


def _resample(batch: Batch, before: np.ndarray | None, step: int) -> None:
    if step % 5 or batch.states["table"]["over"].all():
        return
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


@kept_with_first
def _at_turns_entry(engine: Engine, verb: str) -> Compiled:
    """Calls `progress` or `swapped` where the cards study would: as a turn opens."""
    model, hook, facts = engine.model, getattr(engine.model, verb), engine.facts
    if verb == "progress":
        call = kernel(lambda state, rules: int(3 * hook(state, rules)))
    else:
        call = kernel(lambda state, rules: hook(state, rules, state.table.seat))

    def at_turns(states: Any, records: Any, in_hand: Any) -> int:
        for i in range(len(states)):
            table, in_hand[0] = states[i].table, i
            if not table.over and (facts(records[0]).opens_turn >> table.decision) & 1 and table.hand_sizes[table.seat]:
                call(states[i], records[0])
        return 0

    return engine.compile(at_turns, (array_of(model.state), array_of(model.rules), array_of(np.int64)), verb)


def _at_turns(verb: str, batch: Batch, before: np.ndarray | None, step: int) -> None:
    call, states = _at_turns_entry(batch.engine, verb).call, batch.states.copy()
    with batch.explaining() as in_hand:
        call(states, batch.setup.record, in_hand)
    for i, problem in faults(batch.setup, states) if step % 5 == 0 else ():
        raise game_fault(batch.setup, batch.states[i], batch.traces[i], f"after {verb}, {problem}")


def _wording(hook: str, batch: Batch, before: np.ndarray | None, step: int) -> None:
    """Words are made in Python, so only a few of the games are told."""
    setup = batch.setup
    for i in range(max(1, len(batch.states) // 16)):
        now, move = Fields(batch.states[i]), int(batch.traces[i]["counts"]["move"])
        if hook == "say_position":
            say_position(setup, now)
        elif before is not None and not before[i]["table"]["over"]:
            if hook == "say_move":
                say_move(setup, Fields(before[i]), move)
            else:
                worded(setup, setup.game.say_result, Fields(before[i]), now)


def probes(game: Game, with_wording: bool = True) -> dict[str, Probe]:
    """One for each optional part that the game has, by the part's name. Each raises PakliError at a fault."""
    every: dict[str, Probe] = {"resample": _resample}
    every |= {verb: functools.partial(_at_turns, verb) for verb in ("progress", "swapped")}
    if with_wording:
        every |= {hook: functools.partial(_wording, hook) for hook in ("say_position", "say_move", "say_result")}
    return {name: probe for name, probe in every.items() if getattr(game, name)}
