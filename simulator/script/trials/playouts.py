"""One game of a script at a time, moved from Python. It needs none of the engine's code."""

import random
from collections.abc import Iterator

import numpy as np

from simulator.contract.setup import Setup
from simulator.engine.narration import game_fault
from simulator.jit.native import NATIVE
from simulator.script.runtime.asking import TURN
from simulator.script.runtime.memory import FAILED, OWN
from simulator.script.trials.lockstep import Lockstep, compilation_of, quietly

MOST_STEPS = 1000  # of one game


class Playout:
    """`own` is the script's part of the state. With a `lockstep` the game is played in Python too."""

    def __init__(self, setup: Setup, seed: int, lockstep: Lockstep | None = None) -> None:
        self.setup, self.script, self._lockstep = setup, compilation_of(setup), lockstep
        self.states, luck = np.zeros(1, setup.game.state_type), random.Random(seed)
        self.table, self.own = self.states["table"][0], self.states["hidden"][OWN][0]
        for name in ("pile", "dice", "picks"):
            self.states["luck"][name] = luck.getrandbits(63), luck.getrandbits(32)
        if roles := len(setup.game.roles):
            self.table["roles"][: setup.players] = luck.sample(list(range(roles)) * setup.players, setup.players)
            for seat, role in setup.casting.pinned.items():
                self.table["roles"][seat] = role
        self.states["notes"]["remembers"] = True
        self.call("lay_out")

    def call(self, entry: str, number: int = 0) -> int:
        function = self._lockstep.step if self._lockstep and entry == "run" else NATIVE(self.script.addresses[entry])
        return int(function(self.states.ctypes.data, self.setup.record.ctypes.data, number, 0, 0))

    @property
    def legal(self) -> list[int]:
        return np.flatnonzero(np.unpackbits(self.table["legal"].view(np.uint8), bitorder="little")).tolist()

    def step(self, move: int = 0) -> bool:
        """Make a move, or begin the game. False if the script failed."""
        if self.own["site"]:
            self.table["turns"] += self.script.unit.choices[self.table["decision"]].how == TURN
        self.own["failure"] = result if (result := self.call("run", move)) <= FAILED else 0
        return result > FAILED

    def at_random(self, luck: random.Random) -> Iterator[int]:
        """Play, and give each move before it is made."""
        fine = self.step()
        for _ in range(MOST_STEPS):
            if not fine or self.table["over"]:
                break
            yield (move := luck.choice(self.legal))
            fine = self.step(move)


def compare_with_python(setup: Setup, games: int, seed: int) -> None:
    """Raises PakliError unless some random games are the same compiled and uncompiled, step by step."""
    lockstep, luck = Lockstep(setup), random.Random(seed)
    with quietly():
        for _ in range(games):
            playout = Playout(setup, luck.getrandbits(32), lockstep)
            for _ in playout.at_random(luck):
                pass
            lockstep.close(playout.states.ctypes.data)
            if playout.own["failure"]:
                problem, line = playout.script.trouble(setup, playout.states[0])
                raise game_fault(setup, playout.states[0], None, str(problem), line)
