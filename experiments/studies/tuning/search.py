"""The cheap part of a tuning: rule sets race on ever more games, played by whoever is at hand."""

import functools
import math
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from experiments.planning.jobs import Job
from experiments.planning.plan import Plan
from experiments.planning.variants import label_of
from experiments.running.runner import Runner
from experiments.studies.tuning.goals import Cells, Goal, Reading, are_about_a_market, cells_for, measure, misses
from experiments.studies.tuning.space import Changes, Space
from experiments.studies.tuning.steps import path_from
from simulator.files.errors import PakliError
from strategies.learned.features import looks_alike

RACE = (1 / 32, 1 / 8, 1 / 2, 1)  # a candidate's share of the games by the end of each stage
RACE_ALPHA = 0.01
FINALISTS = 4
MANY, MOST_PATHS = 9, 4  # with more settings than the first, it goes by steps
MARKET_GLANCE = 4  # times the games, since few of them have trials
OUTCOMES = ("promising", "undecided", "missed", "impossible")
UNCHANGED = "no change"


@dataclass(frozen=True)
class Trial:
    """`misses` has each goal's worst shortfall, and `strain` says how far the figures themselves are from all."""

    changes: Changes
    cost: float
    outcome: str
    misses: tuple[float, ...]
    games: int = 0
    strain: float = math.inf

    @property
    def order(self) -> tuple[float, ...]:
        return OUTCOMES.index(self.outcome), sum(self.misses), self.cost


class Search:
    """Its learners are borrowed from the rule set `anchor`, where it also starts."""

    def __init__(self, plan: Plan, space: Space, goals: list[Goal], budget: int, anchor: Changes) -> None:
        self.plan, self.space, self.goals, self.budget, self.anchor = plan, space, goals, budget, anchor
        self.trials: dict[str, Trial] = {}
        self._homes = {name: plan.baseline.changed(anchor | dict(own)) for name, own in plan.changes.items()}

    def _without_training(self, job: Job, variant: str) -> Job:
        """The search cannot afford players for each rule set. It borrows the anchor's if they fit."""
        home = self._homes[variant]
        return replace(job, taught_under=home.given) if job.training_runs and looks_alike(home, job.setup) else job

    def _race(self, runner: Runner, changes: Changes) -> Trial:
        """Play more and more games, until every goal is met or one is out of reach."""
        cost, stages, outcome = self.space.cost(changes), Cells(), "undecided"
        for share in RACE:
            try:
                jobs = cells_for(self.plan, self.goals, changes, share, 0)
            except PakliError:
                return Trial(changes, cost, "impossible", (100.0,) * len(self.goals))
            for key, job in jobs.items():
                done = sum(len(earlier.deals) for earlier in stages.setdefault(key, []))
                stages[key].append(self._without_training(replace(job, deals=job.deals[done:]), variant=key[0]))
            runner.play([jobs[-1] for jobs in stages.values()], f"Trial {len(self.trials) + 1}")
            readings = measure(self.plan, runner, self.goals, stages, RACE_ALPHA)
            if any(reading.hopeless for reading in readings) or not any(misses(self.goals, readings)):
                outcome = "missed" if any(misses(self.goals, readings)) else "promising"
                break
        games = sum(len(job.deals) * job.rotations for job in jobs.values())
        strain = sum(x.goal.beyond(x.value, x.value) ** 2 for x in readings)
        return Trial(changes, cost, outcome, misses(self.goals, readings, by_value=outcome == "missed"), games, strain)

    def _try(self, runner: Runner, changes: Changes) -> Trial:
        label = label_of(changes) or UNCHANGED
        if label not in self.trials:
            self.trials[label] = self._race(runner, changes)
        return self.trials[label]

    def _ranked(self) -> list[Trial]:
        return sorted((trial for trial in self.trials.values() if trial.outcome != "impossible"), key=lambda t: t.order)

    def _glance(self, runner: Runner, candidates: Sequence[Changes], share: float) -> list[list[Reading] | None]:
        share = min(1, share * (MARKET_GLANCE if are_about_a_market(self.plan, self.goals) else 1))
        found, runner = list[Cells | None](), runner.with_passing_checkpoints()
        for changes in candidates:
            try:
                jobs = cells_for(self.plan, self.goals, changes, share, 0)
                found.append({key: [self._without_training(job, key[0])] for key, job in jobs.items()})
            except PakliError:
                found.append(None)
        runner.play([job for cells in found if cells for (job,) in cells.values()], "Trying each small step")
        return [measure(self.plan, runner, self.goals, cells) if cells else None for cells in found]

    def _by_steps(self, runner: Runner) -> None:
        for _ in range(MOST_PATHS):
            if not (ranked := self._ranked()) or ranked[0].outcome == "promising" or len(self.trials) >= self.budget:
                return
            start = min(ranked, key=lambda trial: trial.strain).changes
            if not (path := self._untried(path_from(start, self.space, functools.partial(self._glance, runner)))):
                return
            for changes in path:
                if self._try(runner, changes).outcome == "promising":
                    return

    def run(self, runner: Runner, hints: Sequence[Changes] = ()) -> None:
        is_many = self.space.size > self.budget and len(self.space.values) > MANY
        for changes in [self.space.nearest(self.anchor)] * bool(is_many or self.anchor) + list(hints):
            self._try(runner, changes)
        if is_many:
            self._by_steps(runner)
        else:
            self._search(runner)

    def _search(self, runner: Runner) -> None:
        if self.space.size <= self.budget:
            for changes in self.space.everything():  # smallest change first, so nothing later can do better
                self._try(runner, changes)
                if sum(trial.outcome == "promising" for trial in self.trials.values()) == FINALISTS - 1:
                    break
            return
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=self.plan.config.seed % 2**32))
        study.enqueue_trial({f"change {name}": False for name in self.space.values})
        generator = random.Random(self.plan.config.seed)
        for _ in range(3 * self.budget):
            if len(self.trials) >= self.budget:
                break
            best = [trial.changes for trial in self._ranked() if trial.outcome == "promising"][:2]
            simpler = self._untried(changes for own in best for changes in self.space.simpler(own))
            if simpler and len(self.trials) >= self.budget / 2:
                self._try(runner, simpler[0])
                continue
            asked = study.ask()
            changes = self.space.suggest(asked)
            if not self._untried([changes]):  # Optuna repeats itself, so look around the best so far instead
                near = self._untried(c for trial in self._ranked()[:2] for c in self.space.neighbours(trial.changes))
                self._try(runner, generator.choice(near or [changes]))
            trial = self._try(runner, changes)
            study.tell(asked, trial.cost + 100 * (OUTCOMES.index(trial.outcome) + sum(trial.misses)))

    def _untried(self, candidates: Iterable[Changes]) -> list[Changes]:
        return [changes for changes in candidates if (label_of(changes) or UNCHANGED) not in self.trials]

    def finalists(self) -> list[Changes]:
        """The best that met the goals and the smallest that may, or else those that no other beats on every goal."""
        ranked = self._ranked()
        promising = [trial for trial in ranked if trial.outcome == "promising"][: FINALISTS - 1]
        if promising:
            close = [trial for trial in ranked if trial.outcome == "undecided" and trial.cost < promising[0].cost]
            return [trial.changes for trial in promising + close[:1]]
        front: list[Trial] = []
        for trial in ranked:
            if not any(all(a <= b for a, b in zip(kept.misses, trial.misses, strict=True)) for kept in front):
                front.append(trial)
        extremes = [min(front, key=lambda t, n=n: t.misses[n]) for n in range(len(self.goals)) if front]  # type: ignore[misc]
        return list({label_of(t.changes): t.changes for t in [*front[:1], *extremes, *front]}.values())[: FINALISTS + 2]
