"""A job is some deals under one set of rules and one seating. It is plain data, so any worker can play part of it."""

import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from experiments.planning.inputs import GameOrigin, load_game
from simulator.contract.setup import Setup
from simulator.drivers.play import NO_ROWS, play
from simulator.drivers.step import play_by_steps
from simulator.drivers.swaps import play_swaps
from simulator.engine.seating import Seating
from simulator.engine.tally import Tally
from simulator.files.disk import digest
from simulator.files.programs import Program
from strategies.catalogue import Strategy


@functools.lru_cache(16)
def _setup(origin: GameOrigin, rules: str) -> Setup:
    return Setup(load_game(origin), json.loads(rules))


@dataclass(frozen=True)
class Job:
    """With `usage` it also counts how cards are used. With a `swap_rate` it plays paired futures instead."""

    game: GameOrigin
    rules: Mapping[str, Any]
    seats: tuple[Strategy, ...]
    rotate: bool
    seed: int
    deals: range
    usage: bool = False
    swap_rate: float = 0.0

    @property
    def setup(self) -> Setup:
        return _setup(self.game, json.dumps(self.rules))

    @functools.cached_property
    def key(self) -> str:
        """The same for two jobs that play the same games."""
        rules = {name: rule.default for name, rule in load_game(self.game).rule.items()} | dict(self.rules)
        return digest(self.game, rules, self.seats, self.rotate, self.seed, self.deals, self.usage, self.swap_rate)

    @property
    def rotations(self) -> int:
        return len(self.seats) if self.rotate else 1

    @property
    def compiled(self) -> bool:
        return all(strategy.compiled for strategy in self.seats)

    @property
    def programs(self) -> list[Program]:
        """The users' Python files that it runs."""
        players = [*self.seats, *(strategy.rollout for strategy in self.seats if strategy.rollout)]
        found = [self.game, *(player.plug_in[0] for player in players if player.plug_in)]
        return [program for program in dict.fromkeys(found) if isinstance(program, Program)]

    def play(self, deals: range, rows: np.ndarray = NO_ROWS, seating: Seating | None = None) -> Tally:
        """A caller that may want to halt the games gives the seating."""
        seating = seating or self.seating()
        if self.swap_rate:
            return play_swaps(self.setup, seating, self.seed, deals, self.swap_rate)
        return (play if self.compiled else play_by_steps)(self.setup, seating, self.seed, deals, rows)

    def seating(self) -> Seating:
        setup = self.setup
        players = {strategy.name: strategy for strategy in self.seats}
        ready = {name: strategy.player(setup.game) for name, strategy in players.items()}
        return Seating(setup, [ready[strategy.name] for strategy in self.seats], self.rotate, self.usage)
