"""Looks for the smallest change of rules that meets every goal, and confirms it with players who have learnt it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import tomlkit
from pydantic import Field

from experiments.planning import request
from experiments.planning.config import Keys, LineupConfig, Range
from experiments.planning.copies import copies_of
from experiments.planning.plan import FRESH_DEALS, Plan
from experiments.planning.variants import OVERRIDDEN, label_of
from experiments.running.runner import Runner
from experiments.statistics.intervals import ALPHA
from experiments.stored.tables import Row, Tables
from experiments.studies.markets.pricing import Pricing
from experiments.studies.markets.trials import watched_lineup
from experiments.studies.protocol import Outcome
from experiments.studies.standard.player_tests import add_player_tests
from experiments.studies.tuning.alterations import alterations
from experiments.studies.tuning.effects import effects_of
from experiments.studies.tuning.goals import (
    Reading,
    are_about_a_market,
    cells_for,
    measure,
    misses,
    read_goals,
    with_market,
)
from experiments.studies.tuning.search import UNCHANGED, Search, Trial
from experiments.studies.tuning.space import Changes, Space
from simulator.files.documents import Shape, Truth, Whole
from simulator.files.errors import PakliError, within

CONFIRMING_SHARE = 2
ROUNDS, IN_A_ROUND = 3, 2  # of searching and confirming, where players learn, and the finalists of each
ALPHA_WITH_LEARNERS = 2 * ALPHA / (ROUNDS * IN_A_ROUND)  # only one end of an interval can pass a goal that is missed


class TuneOptions(Shape):
    trials: Whole = Field(default=80, ge=1, le=5000)
    learned: Truth = True
    search: Keys
    goals: dict[str, Range]


class Finalist(NamedTuple):
    changes: Changes
    readings: list[Reading]
    plan: Plan  # whose line-ups gave those


def with_learners(plan: Plan) -> Plan:
    """For a tuning: with `learned` as the first line-up if none learns, unless all are matches of named players."""
    options: TuneOptions | None = plan.options("tune")
    if (
        not (options and options.learned)
        or any(x.trainings for x in plan.lineups)
        or all(x.mixed for x in plan.lineups)
    ):
        return plan
    added = [LineupConfig(seats=[name]) for name in request.default_lineups("tune", plan.game)]
    named = plan.config.lineups or [LineupConfig(seats=[plan.catalogue.default])]
    config = plan.config.model_copy(update={"lineups": [*added, *named]})
    return replace(plan, config=config, lineups=(*map(plan.lineup, added), *plan.lineups)) if added else plan


def _row(reading: Reading) -> Row:
    goal, (low, high) = reading.goal, reading.plain
    row = {"variant": reading.variant, "lineup": reading.lineup, "games": reading.games, "metric": goal.metric.name}
    row |= {"value": reading.value, "low": low, "high": high, "met": reading.shortfall == 0}
    row |= {f"goal_{end}": None if math.isinf(x) else x for end, x in (("min", goal.least), ("max", goal.most))}
    row |= dict(zip(("adjusted_low", "adjusted_high"), reading.strict, strict=True))
    return row | {"label": goal.metric.label, "unit": goal.metric.unit}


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
        self.budget, self.trials, self.hints = options.trials, dict[str, Trial](), list[Changes]()

    def _is_met(self, finalist: Finalist) -> bool:
        return not any(misses(self.goals, finalist.readings))

    def _merit(self, finalist: Finalist) -> tuple[float, ...]:
        """Lower is better: the goals missed, by how much, and the size of the change."""
        own = misses(self.goals, finalist.readings)
        return sum(map(bool, own)), sum(own), self.space.cost(finalist.changes)

    def _measured(self, runner: Runner, plan: Plan, changes: Changes, alpha: float) -> Finalist:
        jobs = cells_for(plan, self.goals, changes, CONFIRMING_SHARE, FRESH_DEALS)
        runner.play(list(jobs.values()), "Confirming on fresh deals")
        return Finalist(changes, measure(plan, runner, self.goals, {key: [x] for key, x in jobs.items()}, alpha), plan)

    def _confirm(self, runner: Runner, changes: Changes, alpha: float) -> Finalist:
        """A few trainings leave wide intervals. Where only that keeps the goals from being met, they are doubled."""
        plan, found = self.plan, self._measured(runner, self.plan, changes, alpha)
        missed, trained = [x for x in found.readings if x.shortfall], {x.label for x in plan.lineups if x.trainings}
        if not (missed and all(reading.lineup in trained and reading.is_close for reading in missed)):
            return found
        lineups = tuple(lineup.doubled() if lineup.trainings else lineup for lineup in plan.lineups)
        return self._measured(runner, replace(plan, lineups=lineups), changes, alpha)

    def _look_at_market(self, runner: Runner) -> None:
        """Where the goals are about one: learn its cards, and the prices that its study would propose."""
        plan, lineup = self.plan, watched_lineup(self.plan)
        if lineup and are_about_a_market(plan, self.goals):
            pricing = Pricing(plan, runner, lineup)
            self.goals = with_market(plan, self.goals, [plan.baseline.card_labels[n] for n in pricing.market.edges])
            self.hints = [self.space.nearest(pricing.changes(pricing.fair_prices()))] if plan.game.price_trait else []

    def _search(self, runner: Runner, anchor: Changes | None) -> list[Changes]:
        """The first search has no anchor, and makes do with the line-ups that need no training, if there are any."""
        plan, cheap = self.plan, tuple(x for x in self.plan.lineups if not x.trainings)
        if anchor is None and cheap and not are_about_a_market(plan, self.goals):
            plan = replace(plan, lineups=cheap)
        search = Search(plan, self.space, self.goals, self.budget, anchor or {})
        search.run(runner.without_checks(), self.hints if anchor is None else ())
        self.trials |= search.trials
        return search.finalists()

    def _finalists(self, runner: Runner) -> tuple[list[Finalist], float]:
        """And the error rate for each. Players who learn may find that a rule set fails. The search then goes on from
        the best so far, with its players. Since that is dear, it confirms only until one meets the goals."""
        learns, confirmed = any(x.trainings for x in self.plan.lineups), list[Finalist]()
        for _ in range(ROUNDS if learns else 1):
            found = self._search(runner, min(confirmed, key=self._merit).changes if confirmed else None)
            if not confirmed:
                if not found:
                    raise PakliError(
                        "every rule set that was tried is impossible. Check tune.search against the other rules."
                    )
                alpha = ALPHA_WITH_LEARNERS if learns else ALPHA / (len(found) + max(map(len, found)))
            new = [changes for changes in found if changes not in [own.changes for own in confirmed]]
            for changes in new[: IN_A_ROUND if learns else None]:
                confirmed.append(self._confirm(runner, changes, alpha))
                if learns and self._is_met(confirmed[-1]):
                    return confirmed, alpha
                if learns:
                    runner.listener.say(f"Once players have learnt it, {label_of(changes) or UNCHANGED} misses a goal.")
            if not new:
                break
        return confirmed, alpha

    def _undoings(self, runner: Runner, best: Changes, alpha: float) -> dict[str, Finalist]:
        """A rule set without each of its changes in turn, where that is possible."""
        undoings = {}
        for rule in best:
            rest = {name: value for name, value in best.items() if name != rule}
            try:
                cells_for(self.plan, self.goals, rest, 1, 0)
            except PakliError:
                continue
            undoings[rule] = self._confirm(runner, rest, alpha)
        return undoings

    def _pruned(self, runner: Runner, confirmed: list[Finalist], alpha: float) -> dict[str, Finalist]:
        """Sorts the finalists, adds any that drop a needless change of the best, and gives the best one's undoings."""
        while True:
            confirmed.sort(key=self._merit)
            undoings = self._undoings(runner, confirmed[0].changes, alpha)
            allowed = [x for rule, x in undoings.items() if self.space.baseline[rule] in self.space.values[rule]]
            if not (simpler := [x for x in allowed if self.space.changes(x.changes) == x.changes and self._is_met(x)]):
                return undoings
            confirmed += simpler

    def run(self, runner: Runner) -> Iterator[Outcome]:
        self._look_at_market(runner)
        plan, tables, (confirmed, alpha) = self.plan, Tables(), self._finalists(runner)
        undoings, best = self._pruned(runner, confirmed, alpha), confirmed[0].changes
        setups = {name: plan.baseline.changed(best | dict(own)) for name, own in plan.changes.items()}
        add_player_tests(plan, runner, tables, setups)
        is_sound = not any(row["beaten"] for row in tables["player_tests"])
        shown = [("finalist" if n else "proposal", "", own) for n, own in enumerate(confirmed)]
        shown.append(("baseline", "", self._confirm(runner, {}, alpha)))
        for role, undone, own in [*shown, *(("undone", *pair) for pair in undoings.items())]:
            about: Row = {"rules": label_of(own.changes) or UNCHANGED, "role": role, "undone": undone}
            about |= {"changes": len(own.changes), "all_met": self._is_met(own) and is_sound}
            for reading in own.readings:
                tables.add("tuning", **_row(reading), **about)
        for label, trial in self.trials.items():
            tables.add("trials", "all", "all", trial.games, rules=label, outcome=trial.outcome)
        for row in alterations(plan.baseline, plan.baseline.changed(best)):
            tables.add("changes", "all", "all", 0, **row)
        if best:
            tables.extend(effects_of(confirmed[0].plan, runner, self.goals, best, CONFIRMING_SHARE))
        files = {"tuned.toml": self._config(best, self._is_met(confirmed[0]) and is_sound)}
        metrics = [*(goal.metric for goal in self.goals), *plan.card_metrics(plan.baseline).values()]
        yield Outcome(tables, files=files, metrics=metrics)

    def _config(self, best: Changes, met: bool) -> str:
        plan = self.plan
        config = {key: value for key, value in plan.config.saved().items() if key not in ("tune", "train") and value}
        given = plan.baseline.changed(best).given
        rules = {key: "none" if value is None and key not in plan.game.rule else value for key, value in given.items()}
        config |= {"rules": rules, "games": CONFIRMING_SHARE * plan.config.games}
        config["seed"] = plan.config.seed
        verdict = "These rules met every goal." if met else "No rules met every goal. These came closest."
        return f"# {verdict} Changed: {label_of(best) or 'nothing'}\n" + tomlkit.dumps(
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
