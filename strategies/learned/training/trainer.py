"""Carries out the phases and matches of one training, in short tasks that can be saved and carried on anywhere.

Each task runs the whole schedule again from its top. What is already done is answered from a journal, and once the
task has done its share of new work, `Paused` unwinds it.
"""

import math
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from simulator.contract.setup import Setup
from simulator.drivers.play import play
from simulator.engine.seating import Agent, Seating
from simulator.engine.tally import BLOCKS
from simulator.files.disk import packed, unpacked
from strategies.learned.network import Ensemble, Network
from strategies.learned.policy import learned_player
from strategies.learned.training.phases import Phase, PhaseRun, Policy
from strategies.learned.training.rollouts import Environment, Venue

TASK = 1_000_000  # in work
# Deals count down from below zero, where no measured one ever is. Each training has its own, and so has each entry.
TRAININGS_APART, ENTRIES_APART = 2**48, 2**38

Arrays = Mapping[str, Any]


class Paused(Exception):
    pass


class Measured(NamedTuple):
    """A mean over some games, and its standard error."""

    mean: float
    error: float

    @classmethod
    def of(cls, by_block: Sequence[float]) -> "Measured":
        return cls(statistics.fmean(by_block), statistics.stdev(by_block) / math.sqrt(len(by_block)))

    @property
    def low(self) -> float:
        return self.mean - 2 * self.error

    @property
    def high(self) -> float:
        return self.mean + 2 * self.error


def _agent(setup: Setup, player: Network | Agent, name: str) -> Agent:
    return player if isinstance(player, Agent) else learned_player(setup.game, Ensemble(setup, [player]), name)


class Trainer:
    """`work` is that of all its phases so far."""

    def __init__(self, venue: Venue, number: int, checkpoint: bytes = b"") -> None:
        self.setup, self._venue, self._number = venue.setup, venue, number
        saved = {name: array.tobytes() for name, array in unpacked(checkpoint).items()} if checkpoint else {}
        self._phase_in_hand, self._journal = saved.pop("in_hand", b""), list(saved.values())
        self._entry, self._left, self.work = 0, TASK, 0.0

    def checkpoint(self) -> bytes:
        entries = {f"entry_{n}": data for n, data in enumerate(self._journal)} | {"in_hand": self._phase_in_hand}
        return packed({name: np.frombuffer(data, np.uint8) for name, data in entries.items()})

    def _journaled(self, do: Callable[[int], Arrays]) -> Arrays:
        """`do` is given the first of its deals."""
        if self._entry == len(self._journal):
            self._journal.append(packed(do(-1 - TRAININGS_APART * self._number - ENTRIES_APART * self._entry)))
        self._entry += 1
        return unpacked(self._journal[self._entry - 1])

    def train(self, start: Network | None, phase: Phase) -> Policy:
        work_before = self.work

        def do(first_deal: int) -> Arrays:
            opponents = [_agent(self.setup, x, "opponent") if x else None for x in phase.opponents]
            run = PhaseRun(phase, Environment(self._venue, first_deal, opponents, phase.horizon))
            if self._phase_in_hand:
                run.restore(unpacked(self._phase_in_hand))
            else:
                run.begin(start)
            while run.steps_done < phase.steps:
                if self._left <= 0:
                    self._phase_in_hand = packed(run.saved())
                    self.work = work_before + phase.work * run.steps_done / phase.steps
                    raise Paused
                self._left -= run.step()
            self._phase_in_hand = b""
            return run.result().arrays()

        policy = Policy.of(self._journaled(do))
        self.work = work_before + phase.work
        return policy

    def _blocks(self, setup: Setup, lineup: Sequence[Agent], last_deal: int, deals: int) -> np.ndarray:
        self._venue.watch(seating := Seating(setup, lineup, rotate=True))
        return play(setup, seating, self._venue.seed, range(last_deal + 1 - deals, last_deal + 1)).blocks

    def _gains(self, one: Agent, rest: Agent, last_deal: int, deals: int) -> np.ndarray:
        """Summed by block."""
        setup, field = self.setup, "team_paid" if self.setup.game.best_score else "team_wins"
        if setup.sides.against_game:
            own, theirs = (self._blocks(setup, [table], last_deal, deals)[field][:, 0] for table in (one, rest))
            return np.asarray(own - theirs)
        paid = self._blocks(setup, [one, rest], last_deal, deals)[field]
        return np.asarray(paid[:, 0] - paid.sum(1) / len(setup.sides))

    def gain(
        self, player: Network | Agent, table: Network, span: float, threshold: float | None, games: float
    ) -> Measured:
        """What one side of `player` gains over its fair share at a table, in spans, or where there are no rivals over
        that table's own result. It plays up to so many games, or until it is clearly to one side of a threshold."""
        setup, sides = self.setup, len(self.setup.sides)

        def do(first_deal: int) -> Arrays:
            one, rest = replace(_agent(setup, player, "one"), ban=self._venue.ban), _agent(setup, table, "rest")
            sums, done = np.zeros(BLOCKS), 0
            while True:
                sums += self._gains(one, rest, first_deal - done, more := max(BLOCKS, done))
                done += more
                found = Measured.of((sums * BLOCKS / (done * sides * span)).tolist())
                is_clear = threshold is not None and abs(found.mean - threshold) > 3 * found.error + 2 / done
                if is_clear or 2 * done * sides > games:
                    return {"gain": found}

        return Measured(*self._journaled(do)["gain"].tolist())

    def tallies(self, tables: Sequence[tuple[Setup, Network]], games: float) -> list[np.ndarray]:
        """The blocks of each table, on the same deals."""

        def do(first_deal: int) -> Arrays:
            deals = BLOCKS * math.ceil(games / BLOCKS)
            played = (self._blocks(setup, [_agent(setup, own, "table")], first_deal, deals) for setup, own in tables)
            return {str(n): blocks for n, blocks in enumerate(played)}

        return list(self._journaled(do).values())
