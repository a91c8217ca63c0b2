"""One game between people and bots, for any screen."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from experiments.planning.jobs import Job
from experiments.planning.lineups import Lineup
from experiments.planning.plan import Plan
from experiments.running.executors import call_interruptibly
from experiments.running.runner import ProgressListener, Runner
from experiments.running.training import NetworkStore
from simulator.contract.setup import Setup
from simulator.engine.moves import ASK
from simulator.engine.seating import Agent, Seating
from simulator.stories.happenings import Step
from simulator.stories.story import PERSON, Story
from simulator.stories.viewers import Viewer
from strategies.catalogue import LEARNED, Skill, Strategy


class Bots:
    """Makes strategies ready to play, and trains them first if need be."""

    def __init__(
        self,
        plan: Plan,
        setup: Setup,
        networks: NetworkStore,
        listener: Callable[[], AbstractContextManager[ProgressListener]],
    ) -> None:
        self.plan, self.setup, self._networks, self._listener = plan, setup, networks, listener

    def _job(self, strategy: Strategy) -> Job:
        return self.plan.job(self.setup, Lineup.of(strategy, games=1))

    def is_ready(self, strategy: Strategy) -> bool:
        return all(self._networks.find(run) for run in self._job(strategy).all_training_runs)

    def ready(self, strategy: Strategy) -> Agent:
        job = self._job(strategy)
        with self._listener() as listener, Runner(listener=listener, networks=self._networks) as runner:
            runner.train(job.all_training_runs)
        return call_interruptibly(job.with_networks(self._networks.__getitem__).players)[strategy.name]


class Match:
    """`seats` has a strategy for each, or None for a person. Each person has one of the `viewers`."""

    def __init__(self, bots: Bots, seats: Sequence[Strategy | None], seed: int) -> None:
        self.bots, self.seats, setup = bots, seats, bots.setup
        ready = [bots.ready(strategy) if strategy else PERSON for strategy in seats]
        seating = Seating(setup, [tuple(ready[seat] for seat in side) for side in setup.sides.seats])
        self.story = call_interruptibly(lambda: Story(setup, seed, 0, 0, seating))
        self.viewers = {seat: Viewer(self.story, seat) for seat, strategy in enumerate(seats) if not strategy}

    def close(self) -> None:
        self.story.close()

    def make(self, move: int = ASK) -> None:
        step = self.story.step(move)
        for viewer in self.viewers.values():
            viewer.untold.append(step)

    def play_to_a_person(self) -> Step | None:
        """The decision that waits for one, or None once the game is over."""
        while not self.story.now.table.over:
            if (ahead := self.story.ahead()).seat in self.viewers:
                return ahead
            self.make()
        return None

    @property
    def adviser(self) -> Strategy:
        """The strongest strategy. One that has to be trained first is passed over, if any is better than chance."""
        catalogue = self.bots.plan.catalogue
        everyone = [*filter(None, self.seats), *(catalogue[name] for name in catalogue.names)]
        ready = [own for own in everyone if own.skill > Skill.RANDOM and self.bots.is_ready(own)]
        return max(ready, key=lambda strategy: strategy.skill, default=catalogue[LEARNED])

    def hint(self, step: Step, adviser: Strategy) -> int:
        return self.story.asked(step, self.bots.ready(adviser), 1)[0]
