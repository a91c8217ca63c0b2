"""A job is some deals under one set of rules and one seating. It is plain data, so any worker can play part of it."""

import functools
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np

from experiments.planning.casts import schedule
from experiments.planning.inputs import GameOrigin, load_game
from experiments.planning.lineups import Team, name_of
from experiments.planning.training_runs import TrainingRun, TrainingTask, ensemble_of, programs_of, setup_of
from simulator.contract.game import MAX_PLAYERS
from simulator.contract.setup import Setup
from simulator.drivers.play import play
from simulator.drivers.step import play_by_steps
from simulator.engine.seating import Agent, Seating
from simulator.engine.tally import Tally
from simulator.files.disk import digest
from simulator.files.programs import Program
from simulator.script.trials.lockstep import debugging, telling_how_to_debug
from strategies.catalogue import Strategy
from strategies.learned.network import CHALLENGER


class Probe(Protocol):
    """A study's own way to play and count some deals, with compiled players. Its repr names what it does."""

    def play(self, setup: Setup, seating: Seating, seed: int, deals: range) -> Tally: ...


@dataclass(frozen=True)
class Job:
    """With `usage` it also counts how cards are used. With `matchups` the roles meet evenly, and rotate.
    With `meetings`, those casts do so in turn.

    Its learners are adapted to its `rules` from those of the run's `home` rules, unless it is `taught_under` others,
    and tested by the run's `written` strategies.
    It `is_light` where its rules change only the copies of cards. It can be played once it has the `networks` of its
    training runs, by their names. With `debug`, a script's games are played in Python too.
    """

    game: GameOrigin
    rules: Mapping[str, Any]
    teams: tuple[Team, ...]
    rotations: int
    seed: int
    deals: range
    home: Mapping[str, Any]
    written: tuple[Strategy, ...] = ()
    usage: bool = False
    probe: Probe | None = None
    matchups: bool = False
    meetings: tuple[tuple[int, ...], ...] = ()
    is_light: bool = False
    taught_under: Mapping[str, Any] | None = None
    networks: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    debug: bool = False

    @property
    def setup(self) -> Setup:
        return debugging(setup_of(self.game, self.rules)) if self.debug else setup_of(self.game, self.rules)

    @property
    def strategies(self) -> list[Strategy]:
        """Each once, in the order of the tally."""
        return list({strategy.name: strategy for team in self.teams for strategy in team}.values())

    @property
    def lineup(self) -> list[str]:
        return list(map(name_of, self.teams))

    @property
    def casts(self) -> np.ndarray | None:
        setup = self.setup
        if self.meetings:
            return np.pad(np.array(self.meetings, np.int8), ((0, 0), (0, MAX_PLAYERS - setup.players)))
        return schedule(len(setup.game.roles), setup.players, self.deals.stop, self.seed) if self.matchups else None

    @functools.cached_property
    def key(self) -> str:
        """The same for two jobs that play the same games."""
        rules = {name: rule.default for name, rule in load_game(self.game).rule.items()} | dict(self.rules)
        taught = (self.home, self.written, self.is_light, self.taught_under) if self.training_runs else None
        counted = (self.usage, self.probe, self.matchups, self.meetings)
        return digest(self.game, rules, self.teams, self.rotations, self.seed, self.deals, counted, taught)

    @functools.cached_property
    def training_runs(self) -> dict[str, list[TrainingRun]]:
        """For each strategy that has a learner, by name. Where they differ in their trainings, the fewest count."""
        learners = {seat.name: (x, x.learned) for seat in self.strategies if (x := seat.learner) and x.learned}
        trainings = min((options.trainings for _, options in learners.values()), default=0)
        rules = self.rules if self.taught_under is None else self.taught_under
        run = functools.partial(TrainingRun, self.game, rules, self.home, is_light=self.is_light, written=self.written)
        return {
            name: [run(options.effort, self.seed, number, x.rival, x.ban) for number in range(trainings)]
            for name, (x, options) in learners.items()
        }

    @property
    def all_training_runs(self) -> list[TrainingRun]:
        return [run for own in self.training_runs.values() for run in own]

    def with_networks(self, network_of: Callable[[TrainingRun], bytes]) -> "Job":
        networks = {run.name: network_of(run) for run in self.all_training_runs}
        return replace(self, networks=networks) if networks else self

    @property
    def compiled(self) -> bool:
        return all(strategy.compiled for strategy in self.strategies)

    @property
    def programs(self) -> list[Program]:
        return programs_of(self.game, [*self.strategies, *(seat.rival for seat in self.strategies if seat.rival)])

    def play(self, deals: range, rows: np.ndarray | None = None, seating: Seating | None = None) -> Tally:
        """A caller that may want to halt the games gives the seating."""
        seating = seating or self.seating()
        with nullcontext() if self.debug else telling_how_to_debug(self.setup, self.seed):
            if self.probe:
                return self.probe.play(self.setup, seating, self.seed, deals)
            return (play if self.compiled else play_by_steps)(self.setup, seating, self.seed, deals, rows)

    def players(self) -> dict[str, Agent]:
        """Each strategy, by its name, ready to be seated."""
        setup, ready = self.setup, {}
        for own in self.strategies:
            networks = tuple(self.networks[run.name] for run in self.training_runs.get(own.name, ()))
            prefix = CHALLENGER if own.is_challenger else ""
            ready[own.name] = own.player(setup.game, ensemble_of(setup, networks, prefix) if networks else None)
        return ready

    def seating(self) -> Seating:
        ready = self.players()
        lineup = [tuple(ready[strategy.name] for strategy in team) for team in self.teams]
        return Seating(self.setup, lineup, self.rotations > 1, self.usage, self.casts)


@dataclass(frozen=True)
class Chunk:
    """Some of a job's deals, for one worker."""

    job: Job
    deals: range

    @property
    def programs(self) -> list[Program]:
        return self.job.programs

    def do(self, watch: Callable[[Seating], None]) -> Tally:
        watch(seating := self.job.seating())
        return self.job.play(self.deals, seating=seating)


Task = Chunk | TrainingTask  # `do` shows each seating to `watch` before it plays, so that the games can be halted
