"""Fits a strategy file's parameters to a field and a set of rules with CMA-ES, and checks the gain on fresh deals."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import Field

from experiments.planning.config import Range, Seats, Share
from experiments.planning.jobs import Job
from experiments.planning.lineups import Lineup
from experiments.planning.plan import FRESH_DEALS, Plan
from experiments.running.runner import Runner
from experiments.statistics.cells import Cell
from experiments.statistics.intervals import Estimate, figures
from experiments.stored.tables import BASELINE, Tables
from experiments.studies.protocol import Outcome
from simulator.files.documents import Shape, Whole
from simulator.files.errors import PakliError, within
from simulator.files.names import find, unused
from strategies.catalogue import Strategy


class TrainOptions(Shape):
    strategy: str
    field: Seats | None = None
    trials: Whole = Field(default=400, ge=10, le=100_000)
    games: Share = "5%"
    search: dict[str, Range] = Field(default={})


def _result(cell: Cell) -> Estimate:
    """The pupil's, or where it has partners their table's."""
    return cell.strategy(cell.strategies[0])


class Training:
    notes: Sequence[str] = ()

    def __init__(self, plan: Plan, options: TrainOptions) -> None:
        self.plan, self.pupil = plan, unused("trained strategy", plan.catalogue.names)  # a name that no rival has
        with within("strategy"):
            self.start = plan.catalogue[options.strategy]
            if not self.start.file or not self.start.file.parameters:
                raise PakliError(f"'{self.start.name}' has nothing to train. Name a strategy file with [parameters].")
        self.file, self.trials, self.games = self.start.file, options.trials, plan.config.count(options.games)
        with within("field"):
            usual = [] if plan.baseline.sides.against_game else [plan.catalogue.default]
            self.field = [plan.catalogue[name] for name in options.field or usual]
            Lineup.of(self.start, *self.field, games=1).teams_for(plan.baseline)
        values = self.file.parameters
        self.ranges = {
            name: (value - max(2, 2 * abs(value)), value + max(2, 2 * abs(value))) for name, value in values.items()
        }
        with within("search"):
            given = {find(key, values, "parameter"): span for key, span in options.search.items()}
            for name, span in given.items():
                if span.min is None or span.max is None or span.min >= span.max:
                    raise PakliError(f"{name}: the range is empty or reversed. Give min and max, with min below max.")
                self.ranges[name] = (span.min, span.max)
        self.ranges = {name: self.ranges[name] for name in given or values}

    def _player(self, parameters: Mapping[str, float]) -> Strategy:
        return replace(self.start, name=self.pupil, file=self.file.with_parameters(parameters))

    def _job(self, player: Strategy, field: list[Strategy], games: int, first_deal: int) -> Job:
        return self.plan.job(self.plan.baseline, Lineup.of(player, *field, games=games), first_deal)

    def _search(self, runner: Runner) -> dict[str, float]:
        """Each generation plays deals of its own. The answer is the centre of the last one's better half."""
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        space: dict[str, Any] = {
            name: optuna.distributions.FloatDistribution(*span) for name, span in self.ranges.items()
        }
        start = {name: float(np.clip(self.file.parameters[name], *span)) for name, span in self.ranges.items()}
        size = min(self.trials, 8 + int(3 * math.log(len(space))))
        sampler = optuna.samplers.CmaEsSampler(seed=self.plan.config.seed % 2**32, popsize=size)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        study.add_trial(optuna.trial.create_trial(params=start, distributions=space, value=0.0))  # declares the space
        generations = self.trials // size
        for generation in range(generations):
            asked = [study.ask(space) for _ in range(size)]
            jobs = [self._job(self._player(t.params), self.field, self.games, generation * self.games) for t in asked]
            compact = runner.with_compact_checkpoints()
            compact.play(jobs, f"Generation {generation + 1} of {generations}")
            rates = [self.plan.game.score_sign * _result(compact.cell(job)).value for job in jobs]
            for trial, rate in zip(asked, rates, strict=True):
                study.tell(trial, rate)
        better = [asked[n].params for n in np.argsort(rates, kind="stable")[size // 2 :]]
        return {name: float(f"{np.mean([params[name] for params in better]):.3g}") for name in space}

    def run(self, runner: Runner) -> Iterator[Outcome]:
        plan, parameters, tables = self.plan, self._search(runner), Tables()
        players = {"before": self._player({}), "after": self._player(parameters)}
        has_expert = "expert" in plan.catalogue.names and not plan.baseline.sides.against_game
        fields = [self.field, *([[plan.catalogue["expert"]]] if has_expert else [])]
        for label, field in {",".join(s.name for s in field): field for field in fields}.items():
            jobs = {when: self._job(player, field, plan.config.games, FRESH_DEALS) for when, player in players.items()}
            runner.play(list(jobs.values()), "Confirming on fresh deals")
            cells = {when: runner.cell(job) for when, job in jobs.items()}
            rates = {when: _result(cell) for when, cell in cells.items()}
            rates["gain"] = cells["after"].lead(rates["after"], rates["before"])
            for measure, estimate in rates.items():
                columns: dict[str, Any] = {
                    "strategy": self.start.name,
                    "field": label,
                    "measure": measure,
                    **figures(estimate),
                }
                place = BASELINE, ",".join(s.name for s in (self.start, *field)), cells["after"].games
                tables.add("training", *place, **columns, fair=cells["after"].fair().value)
        for name, value in parameters.items():
            place = BASELINE, self.start.name, self.games
            tables.add("parameters", *place, parameter=name, before=self.file.parameters[name], after=value)
        rivals = "the game" if plan.baseline.sides.against_game else ",".join(s.name for s in self.field)
        about = f"{self.start.name}, trained against {rivals}."
        trained = self.file.with_parameters(parameters).model_copy(update={"about": about})
        yield Outcome(tables, files={"trained.toml": trained.to_toml()})
