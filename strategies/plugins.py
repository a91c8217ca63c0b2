"""Strategies written in Python by users, and the two decorators that mark them."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from simulator.contract.game import Game
from simulator.contract.records import Hand, View
from simulator.contract.streams import Stream
from simulator.engine.moves import OUTSIDE, engine_for
from simulator.engine.seating import Player
from simulator.files.disk import digest
from simulator.files.errors import PakliError, within
from simulator.files.names import find
from simulator.files.sources import Source, import_source
from simulator.jit.compiling import fingerprint, guarded_kernel
from simulator.jit.machine import copy, local
from simulator.jit.masks import Mask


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


def find_plug_in(source: Source, name: str) -> PlugIn:
    module = vars(import_source(source))
    marked = {key: value for key, value in module.items() if isinstance(value, PlugIn)}
    with within(source.name):
        if name in module and name not in marked:
            raise PakliError(f"put @compiled_strategy or @batch_strategy (from pakli.kit) on the line above '{name}'.")
        return marked[find(name, marked, "strategy")]


def plug_in_digest(source: Source, name: str) -> str:
    """Changes with the file, and with any helper or constant that the function takes from elsewhere."""
    return digest(source, name, fingerprint(find_plug_in(source, name).function))


def plug_in_player(label: str, source: Source, name: str, game: Game) -> Player:
    plug_in = find_plug_in(source, name)
    if not plug_in.compiled:
        return Player(label, OUTSIDE, batch_function=plug_in.function, file=source.name)
    engine, choose, state_type = engine_for(game), guarded_kernel(plug_in.function), game.state_type
    new_table, new_me, new_hand = local(state_type["table"]), local(state_type["seats"].base), local(Hand)
    new_rules = local(game.rules_type)

    def plugged(view: View, legal: Mask, stream: Stream, player: Any) -> int:
        table, me, hand, rules = new_table(), new_me(), new_hand(), new_rules()
        copy(table, view.table)  # copies, so that a stray assignment cannot change the game
        copy(me, view.me)
        copy(hand, view.hand)
        copy(rules, view.rules)
        return choose(View(table, me, hand, rules), legal, stream) | 0  # compiles for whole numbers only

    key = plug_in_digest(source, name)
    return Player(label, engine.compile(plugged, engine.strategy_arguments, key, from_python=False).address)
