"""Looks for the smallest change of rules that meets every goal, and confirms the finalists on fresh deals."""

import math
import random
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import tomli_w
from pydantic import Field

from experiments.planning.config import Keys, Range
from experiments.planning.copies import copies_of
from experiments.planning.jobs import Job
from experiments.planning.plan import FRESH_DEALS, Plan
from experiments.planning.variants import OVERRIDDEN, label_of
from experiments.running.runner import Runner
from experiments.statistics.intervals import ALPHA
from experiments.stored.tables import Tables
from experiments.studies.protocol import Outcome
from experiments.studies.tuning.alterations import alterations
from experiments.studies.tuning.effects import effects_of
from experiments.studies.tuning.goals import Cells, Reading, cells_for, measure, read_goals
from experiments.studies.tuning.space import Changes, Space
from simulator.files.documents import Shape, Whole
from simulator.files.errors import PakliError, within
from strategies.learned.features import looks_alike

RACE = (1 / 32, 1 / 8, 1 / 2, 1)  # a candidate's share of the games by the end of each stage
RACE_ALPHA = 0.01
CONFIRMING_SHARE = 2
FINALISTS = 4
OUTCOMES = ("promising", "undecided", "missed", "impossible")
UNCHANGED = "no change"


@dataclass(frozen=True)
class Trial:
    """`misses` has each goal's worst shortfall."""

    changes: Changes
    cost: float
    outcome: str
    misses: tuple[float, ...]
    games: int = 0

    @property
    def order(self) -> tuple[float, ...]:
        return OUTCOMES.index(self.outcome), sum(self.misses), self.cost


class TuneOptions(Shape):
    trials: Whole = Field(default=80, ge=1, le=5000)
    search: Keys
    goals: dict[str, Range]


class Tuning:
    def __init__(self, plan: Plan, options: TuneOptions) -> None:
        self.plan = plan
        with within("search"):
            self.space = Space(plan.baseline, options.search)
            for name, own in plan.changes.items():
                for rule in own.keys() & self.space.values.keys():
                    raise PakliError(f"{rule} is also set by the variant '{name}'. Search it or vary it, not both.")
        with within("goals"):
            self.goals = read_goals(plan, options.goals, self.space.decks)
        self.notes = [f"Searching {rule} changes no card: {OVERRIDDEN}" for rule in self.space.overridden]
        self.budget, self.trials = options.trials, dict[str, Trial]()

    def _misses(self, readings: list[Reading], by_value: bool = False) -> tuple[float, ...]:
        def miss(reading: Reading) -> float:
            return reading.goal.beyond(reading.value, reading.value) if by_value else reading.shortfall

        return tuple(max((miss(r) for r in readings if r.goal is goal), default=0.0) for goal in self.goals)

    def _without_training(self, job: Job, variant: str) -> Job:
        """The search cannot afford players for each rule set. It borrows those of the unchanged rules if they fit."""
        home = self.plan.variants[variant]
        return replace(job, taught_under=home.given) if job.training_runs and looks_alike(home, job.setup) else job

    def _race(self, runner: Runner, changes: Changes) -> Trial:
        """Play more and more games, until every goal is met or one is out of reach."""
        cost, stages, outcome = self.space.cost(changes), Cells(), "undecided"
        for share in RACE:
            try:
                jobs = cells_for(self.plan, changes, share, 0)
            except PakliError:
                return Trial(changes, cost, "impossible", (100.0,) * len(self.goals))
            for key, job in jobs.items():
                done = sum(len(earlier.deals) for earlier in stages.setdefault(key, []))
                stages[key].append(self._without_training(replace(job, deals=job.deals[done:]), variant=key[0]))
            runner.play([jobs[-1] for jobs in stages.values()], f"Trial {len(self.trials) + 1}")
            readings = measure(self.plan, runner, self.goals, stages, RACE_ALPHA)
            if any(reading.hopeless for reading in readings) or not any(self._misses(readings)):
                outcome = "missed" if any(self._misses(readings)) else "promising"
                break
        games = sum(len(job.deals) * job.rotations for job in jobs.values())
        return Trial(changes, cost, outcome, self._misses(readings, by_value=outcome == "missed"), games)

    def _try(self, runner: Runner, changes: Changes) -> Trial:
        label = label_of(changes) or UNCHANGED
        if label not in self.trials:
            self.trials[label] = self._race(runner, changes)
        return self.trials[label]

    def _ranked(self) -> list[Trial]:
        return sorted((trial for trial in self.trials.values() if trial.outcome != "impossible"), key=lambda t: t.order)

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

    def _finalists(self) -> list[Changes]:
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

    def _confirm(self, runner: Runner, changes: Changes, alpha: float) -> list[Reading]:
        cells = {key: [job] for key, job in cells_for(self.plan, changes, CONFIRMING_SHARE, FRESH_DEALS).items()}
        runner.play([job for (job,) in cells.values()], "Confirming on fresh deals")
        return measure(self.plan, runner, self.goals, cells, alpha)

    def _undoings(self, runner: Runner, best: Changes, alpha: float) -> dict[str, tuple[Changes, list[Reading]]]:
        """A rule set without each of its changes in turn, where that is possible."""
        undoings = {}
        for rule in best:
            rest = {name: value for name, value in best.items() if name != rule}
            try:
                cells_for(self.plan, rest, 1, 0)
            except PakliError:
                continue
            undoings[rule] = rest, self._confirm(runner, rest, alpha)
        return undoings

    def _merit(self, changes: Changes, readings: list[Reading]) -> tuple[float, ...]:
        """Lower is better: the goals missed, by how much, and the size of the change."""
        misses = self._misses(readings)
        return sum(map(bool, misses)), sum(misses), self.space.cost(changes)

    def run(self, runner: Runner) -> Outcome:
        self._search(runner.without_checks())
        finalists, tables = self._finalists(), Tables()
        if not finalists:
            raise PakliError("every rule set that was tried is impossible. Check tune.search against the other rules.")
        alpha = ALPHA / (len(finalists) + max(map(len, finalists)))
        confirmed = [(changes, self._confirm(runner, changes, alpha)) for changes in finalists]
        while True:  # a change that turns out not to be needed is dropped
            confirmed.sort(key=lambda pair: self._merit(*pair))
            best, undoings = confirmed[0][0], self._undoings(runner, confirmed[0][0], alpha)
            allowed = [pair for rule, pair in undoings.items() if self.space.baseline[rule] in self.space.values[rule]]
            simpler = [x for x in allowed if self.space.changes(x[0]) == x[0] and not any(self._misses(x[1]))]
            if not simpler:
                break
            confirmed += simpler
        shown = [("proposal" if n == 0 else "finalist", "", *pair) for n, pair in enumerate(confirmed)]
        shown.append(("baseline", "", {}, self._confirm(runner, {}, alpha)))
        shown += [("undone", rule, *pair) for rule, pair in undoings.items()]
        for role, undone, changes, readings in shown:
            for r in readings:
                limits = {
                    f"goal_{end}": None if math.isinf(x) else x
                    for end, x in (("min", r.goal.least), ("max", r.goal.most))
                }
                tables.add(
                    "tuning",
                    r.variant,
                    r.lineup,
                    r.games,
                    rules=label_of(changes) or UNCHANGED,
                    role=role,
                    undone=undone,
                    changes=len(changes),
                    metric=r.goal.metric.name,
                    value=r.value,
                    low=r.plain[0],
                    high=r.plain[1],
                    **limits,
                    adjusted_low=r.strict[0],
                    adjusted_high=r.strict[1],
                    met=r.shortfall == 0,
                    all_met=not any(self._misses(readings)),
                    label=r.goal.metric.label,
                    unit=r.goal.metric.unit,
                )
        for label, trial in self.trials.items():
            tables.add("trials", "all", "all", trial.games, rules=label, outcome=trial.outcome)
        for row in alterations(self.plan.baseline, self.plan.baseline.changed(best)):
            tables.add("changes", "all", "all", 0, **row)
        if best:
            tables.extend(effects_of(self.plan, runner, best, CONFIRMING_SHARE))
        files = {"tuned.toml": self._config(best, not any(self._misses(confirmed[0][1])))}
        return Outcome(tables, files=files, metrics=[goal.metric for goal in self.goals])

    def _config(self, best: Changes, met: bool) -> str:
        plan = self.plan
        config = {key: value for key, value in plan.config.saved().items() if key not in ("tune", "train") and value}
        given = plan.baseline.changed(best).given
        rules = {key: "none" if value is None and key not in plan.game.rule else value for key, value in given.items()}
        config |= {"rules": rules, "games": CONFIRMING_SHARE * plan.config.games}
        config["seed"] = plan.config.seed
        verdict = "These rules met every goal." if met else "No rules met every goal. These came closest."
        return f"# {verdict} Changed: {label_of(best) or 'nothing'}\n" + tomli_w.dumps(
            _portable(config, copies_of(plan.inputs).names)
        )


def _portable(value: Any, copies: Mapping[str, str]) -> Any:
    """A config as TOML can hold it, with its files named by their copies in the run folder."""
    if isinstance(value, dict):
        return {_portable(key, copies): _portable(item, copies) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_portable(item, copies) for item in value]
    for name, copy in copies.items():
        if isinstance(value, str) and (value == name or value.startswith(f"{name}:")):
            return f"inputs/{copy}{value.removeprefix(name)}"
    return value
