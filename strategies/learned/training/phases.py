"""One phase of training: actor-critic steps at a falling rate, towards one aim and against one set of opponents.

It offers the network every input again, and prunes it bit by bit. It can be saved after any step, and go on anywhere.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from simulator.contract.records import roomy
from simulator.engine.seating import Agent
from strategies.learned.features import MOVE
from strategies.learned.network import ONE, Ensemble, Network
from strategies.learned.training.actor_critic import BY_INPUT, BY_ROW, LEARNER, SCALARS
from strategies.learned.training.fitting import Survey, blank, grown, shares_and_ranks
from strategies.learned.training.pruning import pruned
from strategies.learned.training.rewards import LONG_GAME, Typical
from strategies.learned.training.rollouts import Environment

STEPS, LEAST_PER_STEP, MOST_PER_STEP = 40, 7_000, 250_000  # the rate and the other settings change from step to step
# A policy is the mean of the weights from here on. Mixed play goes round in circles, so it needs the longer stretch.
SETTLED, CIRCLING = 0.65, 0.5
USUAL_BATCH, MOST_BATCH, UPDATES = 3500, 14_000, (200, 3000)  # a phase has at least the first, and aims at the second
SHRINK, CRITIC_SHRINK = 0.01, 0.003  # the group lasso's
PRUNINGS = ((0.06, 2.5), (0.2, 1.6), (0.4, 1.0))  # how far into a phase, and to how many budgets
BUDGET, CRITIC_BUDGET = 54, 100  # for an average decision, in readings of a field


@dataclass(frozen=True)
class Phase:
    """`opponents` and `horizon` are an Environment's. The pairs are values at the start and at the end.

    Without `prunings`, it keeps the inputs that the network has. `breadth` multiplies their budget.
    """

    work: float
    opponents: tuple[Network | Agent | None, ...] = (None,)
    horizon: int = 0
    rate: tuple[float, float] = (0.005, 0.0)
    entropy: tuple[float, float] = (0.05, 0.004)
    shaping: tuple[float, float] = (0.55, 0.1)
    prunings: tuple[tuple[float, float], ...] = PRUNINGS
    breadth: float = 1.0

    @property
    def steps(self) -> int:
        return int(max(8, min(STEPS, self.work // LEAST_PER_STEP), self.work // MOST_PER_STEP))

    @property
    def batch(self) -> int:
        """The work between two updates."""
        return math.ceil(min(MOST_BATCH, self.work / UPDATES[0], max(USUAL_BATCH, self.work / UPDATES[1])))


class Policy(NamedTuple):
    """What a phase ends with: a network that keeps to its best moves, and one that mixes them as it learnt to."""

    greedy: Network
    mixing: Network
    typical: Typical

    def arrays(self) -> dict[str, Any]:
        return self.greedy.arrays() | {"mixing_rows": self.mixing.rows, "typical": self.typical}

    @classmethod
    def of(cls, arrays: Mapping[str, Any]) -> "Policy":
        greedy = Network.of(arrays)
        return cls(greedy, replace(greedy.mixing, rows=arrays["mixing_rows"]), Typical(*arrays["typical"].tolist()))


def _between(ends: tuple[float, float], part: float) -> float:
    return ends[0] + (ends[1] - ends[0]) * part


class PhaseRun:
    def __init__(self, phase: Phase, environment: Environment) -> None:
        self.phase, self.environment, self.steps_done = phase, environment, 0
        self._sums = dict.fromkeys((SETTLED, CIRCLING), np.zeros(1, np.int64))

    def _load(self, network: Network, survey: Survey | None) -> None:
        """Without a survey, the learner's other arrays are about to be restored."""
        setup = self.environment.setup
        self._layout, self._mounted, self._learner = network, Ensemble(setup, [network]), roomy(LEARNER)
        learner, rows = self._learner[0], len(network.rows)
        if survey:
            learner["weights"][:rows] = network.rows / ONE
            learner["shares"][:rows], learner["ranks"][:rows] = shares_and_ranks(setup, network, survey)
            shrink = np.where(network.parts == network.critic, CRITIC_SHRINK, SHRINK)
            learner["shrink"][: len(shrink)] = np.where(network.names == MOVE, 0, shrink)

    def _network(self) -> Network:
        return replace(self._layout, rows=self._mounted.mounted[0][0]["rows"][: len(self._layout.rows)].copy())

    def _survey(self, network: Network, everything: bool = False) -> Survey:
        return self.environment.survey(network, math.ceil(self.phase.work / 16), everything)

    def begin(self, start: Network | None) -> None:
        environment, grows = self.environment, bool(self.phase.prunings)
        network = start.mixing if start else blank(environment.setup)
        survey, seed = self._survey(network, grows), environment.seed * 2**64 - environment.first_deal
        self._load(grown(environment.setup, survey, seed, start) if grows else network, survey)

    def _prune(self, times: float) -> None:
        """A short game may look at more, since it is quick to play anyway."""
        environment, network = self.environment, self._network()
        survey = self._survey(network)
        more = times * self.phase.breadth * min(3.0, max(1.0, LONG_GAME / environment.typical.work))
        self._load(pruned(environment.setup, network, survey, BUDGET * more, CRITIC_BUDGET * math.sqrt(more)), survey)

    def step(self) -> int:
        """Gives the work that it took."""
        phase, steps = self.phase, self.phase.steps
        if due := [times for part, times in phase.prunings if max(1, int(part * steps)) == self.steps_done]:
            self._prune(min(due))
        part, learner, work = self.steps_done / steps, self._learner[0], math.ceil(phase.work / steps)
        learner["rate"] = _between(phase.rate, part) * math.sqrt(max(1.0, phase.batch / USUAL_BATCH))
        learner["entropy"] = _between(phase.entropy, part)
        self.environment.learn(self._mounted, self._learner, work, _between(phase.shaping, part), phase.batch)
        self._sums |= {since: own + self._network().rows for since, own in self._sums.items() if part >= since}
        self.steps_done += 1
        return work

    def _averaged(self, since: float) -> Network:
        steps = sum(step / self.phase.steps >= since for step in range(self.phase.steps))
        return replace(self._layout, rows=(self._sums[since] // steps).astype(np.int16))

    def result(self) -> Policy:
        return Policy(self._averaged(SETTLED).greedy, self._averaged(CIRCLING), self.environment.typical)

    def saved(self) -> dict[str, Any]:
        learner, network, environment = self._learner[0], self._network(), self.environment
        arrays = network.arrays() | {name: learner[name] for name in SCALARS}
        arrays |= {name: learner[name][: len(network.rows)] for name in BY_ROW}
        arrays |= {name: learner[name][: len(network.names)] for name in BY_INPUT}
        arrays |= {f"sum_{since}": own for since, own in self._sums.items()}
        return arrays | {"steps_done": self.steps_done, "games": environment.games, "typical": environment.typical}

    def restore(self, saved: Mapping[str, Any]) -> None:
        self.steps_done, self._sums = int(saved["steps_done"]), {since: saved[f"sum_{since}"] for since in self._sums}
        self.environment.games, self.environment.typical = int(saved["games"]), Typical(*saved["typical"].tolist())
        self._load(Network.of(saved), None)
        for name in SCALARS:
            self._learner[0][name] = saved[name]
        for name in (*BY_ROW, *BY_INPUT):
            self._learner[0][name][: len(saved[name])] = saved[name]
