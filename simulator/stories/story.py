"""One game, a decision at a time."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from simulator.contract.records import Fields
from simulator.contract.setup import Setup
from simulator.drivers.step import Batch
from simulator.engine.moves import ASK, OUTSIDE, engine_for
from simulator.engine.seating import Agent, Seating
from simulator.jit.native import journal
from simulator.script.effects.bytecode import say_done
from simulator.script.runtime.memory import ANNOUNCED, CARRIED_OUT, MOVED, OWN, ROLLED, SHOWN
from simulator.script.trials.lockstep import Lockstep, quietly
from simulator.stories.happenings import BOX, Happening, Movement, Step
from simulator.stories.tracking import Tracker

PERSON = Agent("a person", OUTSIDE)
Journal = Sequence[tuple[int, int, int, int]]


class _KernelWatcher:
    """Goes by what the kit has jotted down."""

    def __init__(self, setup: Setup) -> None:
        self._tracker = Tracker(setup)

    def dealt(self, jotted: Journal, states: np.ndarray) -> list[Happening]:
        return [*self._tracker.unboxed(), *self._tracker.movements(jotted, states)]

    def after(self, move: int, jotted: Journal, states: np.ndarray) -> list[Happening]:
        return list(self._tracker.movements(jotted, states))

    def close(self) -> None:
        pass


class _ScriptWatcher:
    """Plays the same deal in Python too, where nothing is left out. It is told each move."""

    def __init__(self, setup: Setup, seed: int, deal: int, debug: bool) -> None:
        self.setup, self._lockstep, self._debug = setup, Lockstep(setup), debug
        self._zones = self._lockstep.script.teller.zones(setup)
        with self._heard():
            self._batch = Batch(self._lockstep.beside_engine(), seed, [deal])
        self._own = self._batch.states["hidden"][OWN][0]
        self._faces = self._own["face"][: self._own["tokens"]].tolist()

    def _heard(self) -> AbstractContextManager[None]:
        return nullcontext() if self._debug else quietly()

    def dealt(self, jotted: Journal, states: np.ndarray) -> list[Happening]:
        seers, starts = self.setup.rules[OWN].seers, zip(self._faces, self._own["back"], strict=False)
        unboxed = [Movement(card, BOX, self._zones[zone], int(seers[zone])) for card, zone in starts]
        return [*unboxed, *self._happenings()]

    def after(self, move: int, jotted: Journal, states: np.ndarray) -> list[Happening]:
        with self._heard():
            self._batch.make([move])
        return list(self._happenings())

    def _happenings(self) -> Iterator[Happening]:
        faces, zones = self._faces, self._zones
        for what, first, *more in self._lockstep.jotted:
            if what == MOVED:
                source, target, seers, down = more
                yield Movement(faces[first], zones[source], zones[target], seers, bool(down), first)
            elif what == SHOWN:
                yield from [Movement(faces[first], zones[more[0]], None, more[1], piece=first)] * (more[1] != 0)
            elif what == CARRIED_OUT:
                yield say_done(self.setup, first, *more)
            else:
                heading = {ROLLED: "Rolled", ANNOUNCED: "Announced"}.get(what)
                yield f"{heading}: {first:,}." if heading else f"Shuffled: {zones[first]}."

    def close(self) -> None:
        self._lockstep.close(self._batch.states.ctypes.data)


class Story:
    """`dealt` is all that happened before the first decision. Close it, or use it in a `with` block."""

    def __init__(self, setup: Setup, seed: int, deal: int, rotation: int, seating: Seating, debug: bool = False):
        self.setup, self.seating, game = setup, seating, setup.game
        self._engine = engine_for(game, is_watched=not game.script)
        self._watcher = _ScriptWatcher(setup, seed, deal, debug) if game.script else _KernelWatcher(setup)
        with journal() as jotted:
            self._batch = Batch(setup, seed, [deal * seating.rotations + rotation], seating.imaginable(), self._engine)
        self.dealt: Sequence[Happening] = self._watcher.dealt(jotted, self._batch.states)

    def __enter__(self) -> "Story":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._watcher.close()

    def ahead(self) -> Step:
        """The decision that comes next, with no move yet."""
        legal, now = np.flatnonzero(self._batch.observe()[1][0]).tolist(), Fields(self._batch.states.copy()[0])
        return Step(now, self._batch.traces.copy()[0], legal, ASK, now, ())

    def step(self, move: int = ASK) -> Step:
        """Make this move, or let the mover's strategy make one."""
        step = self.ahead()
        with journal() as jotted:
            move = int(_moved(self._batch, None if move == ASK else [move])[0])
        happenings = self._watcher.after(move, jotted, self._batch.states)
        return step._replace(move=move, after=Fields(self._batch.states.copy()[0]), happenings=happenings)

    def steps(self) -> Iterator[Step]:
        while not self.now.table.over:
            yield self.step()

    @property
    def now(self) -> Any:
        return Fields(self._batch.states[0])

    def _copies(self, step: Step, count: int, seating: Seating) -> Batch:
        batch = Batch(self.setup, 0, [0] * count, seating, self._engine)
        batch.states[:], batch.traces[:] = step.before.array, step.trace
        batch.traces["counts"]["rotation"] = 0
        return batch

    def outcomes(self, step: Step) -> dict[int, Any]:
        """The state after each move that was legal."""
        (batch := self._copies(step, len(step.legal), Seating(self.setup, [PERSON]))).make(step.legal)
        return dict(zip(step.legal, batch.states, strict=True))

    def asked(self, step: Step, player: Agent, times: int) -> list[int]:
        """The moves of a player who is put in the mover's place so many times, with fresh luck each time."""
        batch = self._copies(step, times, Seating(self.setup, [player]))
        luck, streams = np.random.default_rng(step.before.table.turns), batch.states["luck"]["seats"]
        streams["position"], streams["ready"] = (luck.integers(0, 2**bits, streams.shape) for bits in (63, 32))
        return [int(move) for move in _moved(batch, None)]


def _moved(batch: Batch, moves: Sequence[int] | None) -> np.ndarray:
    batch.play_on(1) if moves is None else batch.make(moves)
    if batch.traces["counts"]["move"][0] == ASK:  # a NumPy plug-in is to move
        batch.answer(0)
    return batch.traces["counts"]["move"]
