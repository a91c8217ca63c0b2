"""Strategies written in Python by users, and the two decorators that mark them."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from simulator.contract.game import Game
from simulator.contract.records import View
from simulator.contract.streams import Stream
from simulator.engine.moves import OUTSIDE, engine_for
from simulator.engine.seating import Agent
from simulator.files.errors import PakliError, within
from simulator.files.names import find
from simulator.files.programs import Program
from simulator.jit.compiling import allocating_kernel, entry
from simulator.jit.fingerprints import Fingerprint, fingerprint
from simulator.jit.guards.loops import MAX_ITERATIONS
from simulator.jit.machine import address_of, copy, copy_bytes, local, size_of
from simulator.jit.masks import MAX_MOVES, Mask, bits

_MAX_ITERATIONS = 20 * MAX_ITERATIONS  # a player may think for long


@dataclass(frozen=True)
class PlugIn:
    function: Callable[..., Any]
    compiled: bool

    def __post_init__(self) -> None:
        if len(inspect.signature(self.function).parameters) != 3:
            raise PakliError(f"{self.function.__name__} must take (view, legal, {'rng' if self.compiled else 'luck'}).")


def compiled_strategy(function: Callable[..., Any]) -> PlugIn:
    """Mark `function(view, legal, rng)`, which returns one move, as a strategy to be compiled."""
    return PlugIn(function, compiled=True)


def batch_strategy(function: Callable[..., Any]) -> PlugIn:
    """Mark `function(view, legal, luck)`, which returns an array of moves for a batch of games, as a strategy."""
    return PlugIn(function, compiled=False)


def find_plug_in(program: Program, name: str) -> PlugIn:
    module = vars(program.module)
    marked = {key: value for key, value in module.items() if isinstance(value, PlugIn)}
    with within(program.name):
        if name in module and name not in marked:
            raise PakliError(f"put @compiled_strategy or @batch_strategy (from pakli.kit) on the line above '{name}'.")
        return marked[find(name, marked, "strategy")]


def plug_in_key(program: Program, name: str) -> Fingerprint:
    """Changes with the program's code, and with any constant that a compiled function takes from elsewhere."""
    plug_in = find_plug_in(program, name)
    return fingerprint(plug_in.function if plug_in.compiled else None).including(name, program.code_digest)


def plug_in_player(program: Program, name: str, label: str, game: Game) -> Agent:
    plug_in = find_plug_in(program, name)
    if game.capacity.moves > MAX_MOVES:
        raise PakliError(
            f"{label} is a plug-in, and those take games of up to {MAX_MOVES} different cards and moves. "
            f"{game.title} has more. Write a strategy file, or use search or learned."
        )
    if not plug_in.compiled:
        return Agent(
            label, OUTSIDE, batch_function=functools.partial(program.call, plug_in.function), file=program.name
        )
    engine, choose, state_type = engine_for(game), allocating_kernel(plug_in.function), game.state_type
    new_table, new_me, new_hand = local(state_type["table"]), local(state_type["seats"].base), local(game.capacity.hand)
    new_rules = local(game.rules_type)

    def plugged(view: View, legal: Mask, stream: Stream, player: Any) -> int:
        table, me, hand, rules = new_table(), new_me(), new_hand(), new_rules()
        copy(table, view.table)  # copies, so that a stray assignment cannot change the game
        copy(me, view.me)
        copy_bytes(address_of(hand), address_of(view.hand), size_of(hand))
        copy(rules, view.rules)
        return choose(View(table, me, hand, rules), bits(0) | legal, stream) | 0  # compiles for whole numbers only

    keys = engine.model.key, state_type.descr, game.rules_type.descr, plug_in_key(program, name)
    with program.modules.importable():
        compiled = entry(plugged, engine.strategy_arguments, *keys, from_python=False, max_iterations=_MAX_ITERATIONS)
    return Agent(label, compiled.address)
