"""A designer's goals, and how a rule set measures up to them under every variant and line-up of the config."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from experiments.planning.config import Range
from experiments.planning.jobs import Job
from experiments.planning.plan import Plan
from experiments.running.runner import Runner
from experiments.statistics.cells import Cell
from experiments.statistics.intervals import ALPHA
from experiments.statistics.metrics import NUMBER, Metric, card_metrics, market_metrics
from experiments.stored.manifest import Subject
from experiments.stored.tables import MOST_UNFINISHED, UNFINISHED_METRIC
from experiments.studies.markets.trials import with_offers
from simulator.contract.setup import Setup
from simulator.files.errors import PakliError, within
from simulator.files.names import find
from simulator.script.probes.markets import market_of

EVERY_KIND = {"value_*": (Subject.CARD_VALUE, Subject.CARD_WORTH), "plays_*": (Subject.CARD_PLAYS,)}
EVERY_KIND |= {"worth_*": (Subject.CARD_WORTH,)}
OF_A_MARKET = {Subject.CARD_WORTH, Subject.CARD_SWING}
Cells = dict[tuple[str, str], list[Job]]


@dataclass(frozen=True)
class Goal:
    """One that is for `every` kind of card holds only for those that a deck has. One on a card `in_market` is missed
    if that is still in the game, but priced out of reach."""

    metric: Metric
    least: float
    most: float
    every: bool = False
    in_market: bool = False

    def beyond(self, low: float, high: float) -> float:
        """How far an interval sticks out of the range, as a share of the limit that it breaks."""
        if math.isnan(low + high):
            return 10.0
        misses = [(self.least - low, self.least), (high - self.most, self.most)]
        return max([0.0, *(by / max(abs(limit), 0.05) for by, limit in misses if by > 0)])


def _goal(metric: Metric, given: Range, every: bool) -> Goal:
    least, most = -math.inf if given.min is None else given.min, math.inf if given.max is None else given.max
    if least >= most or (given.min is None and given.max is None):
        raise PakliError("the range is empty or reversed. Give min, max or both, with min below max.")
    if metric.unit != NUMBER and any(1 < abs(limit) < math.inf for limit in (least, most)):
        raise PakliError("this is a share between 0 and 1. Write 2 points as 0.02.")
    return Goal(metric, least, most, every)


def read_goals(plan: Plan, ranges: Mapping[str, Range], decks: Sequence[Setup]) -> list[Goal]:
    """A goal for one kind of card, or one role, goes before one for all."""
    goals: dict[str, Goal] = {}
    metrics = plan.metrics | card_metrics(plan.game, dict.fromkeys(kind for deck in decks for kind in deck.copies))
    if plan.game.script:
        metrics |= market_metrics(plan.game, dict.fromkeys(card for deck in decks for card in deck.card_labels))
    groups = EVERY_KIND | ({f"{plan.game.role_word}_*": (Subject.ROLE,)} if plan.baseline.tells_roles_apart else {})
    if not ranges:
        raise PakliError("it is empty. Name a metric and its range, such as seat_gap = { max = 0.02 }.")
    for key, given in ranges.items():
        name = find(key, dict.fromkeys([*metrics, *groups]), "metric")
        with within(name):
            if name in metrics:
                goals[name] = _goal(metrics[name], given, every=False)
                continue
            for metric in (metric for metric in metrics.values() if metric.subject in groups[name]):
                goals.setdefault(metric.name, _goal(metric, given, every=True))
    own = goals.get(UNFINISHED_METRIC, Goal(metrics[UNFINISHED_METRIC], -math.inf, MOST_UNFINISHED))
    goals[UNFINISHED_METRIC] = replace(own, most=min(own.most, MOST_UNFINISHED))
    return list(goals.values())


@dataclass(frozen=True)
class Reading:
    """One goal under one variant and line-up."""

    variant: str
    lineup: str
    games: int
    goal: Goal
    value: float
    plain: tuple[float, float]
    strict: tuple[float, float]

    @property
    def shortfall(self) -> float:
        return self.goal.beyond(*self.strict)

    @property
    def is_close(self) -> bool:
        """Whether an interval of half the width would meet the goal."""
        return not self.goal.beyond(*((self.value + end) / 2 for end in self.strict))

    @property
    def hopeless(self) -> bool:
        if math.isnan(self.value):  # a market has trials in few of its games, so more of those may yet give a figure
            return self.goal.metric.subject not in OF_A_MARKET
        return self.strict[1] < self.goal.least or self.strict[0] > self.goal.most


def misses(goals: Sequence[Goal], readings: Sequence[Reading], by_value: bool = False) -> tuple[float, ...]:
    """Each goal's worst shortfall."""
    own = [(x.goal, x.goal.beyond(x.value, x.value) if by_value else x.shortfall) for x in readings]
    return tuple(max((miss for other, miss in own if other is goal), default=0.0) for goal in goals)


def are_about_a_market(plan: Plan, goals: Sequence[Goal]) -> bool:
    subjects = {goal.metric.subject for goal in goals} & OF_A_MARKET
    return bool(subjects and market_of(plan.baseline))


def with_market(plan: Plan, goals: Sequence[Goal], cards: Sequence[str]) -> list[Goal]:
    """The same, knowing the cards of the baseline's market. A limit to `card_swing` is one to each of those."""
    found = {goal.metric.name: goal for goal in goals}
    for metric in market_metrics(plan.game, cards).values():
        for swing in (x for x in goals if x.metric.subject == Subject.CARD_SWING and x.most < math.inf):
            found.setdefault(metric.name, Goal(metric, -swing.most, swing.most, every=True))
        if metric.name in found:
            found[metric.name] = replace(found[metric.name], in_market=True)
    return list(found.values())


def cells_for(
    plan: Plan, goals: Sequence[Goal], changes: Mapping[str, Any], share: float, first_deal: int
) -> dict[tuple[str, str], Job]:
    """A rule set's jobs. Raises PakliError if it is impossible under some variant."""
    setups = {name: plan.baseline.changed({**changes, **own}) for name, own in plan.changes.items()}
    lineups = [replace(lineup, games=math.ceil(lineup.games * share)) for lineup in plan.lineups]
    jobs = [(name, x, plan.job(setup, x, first_deal)) for name, setup in setups.items() for x in lineups]
    has_trials = are_about_a_market(plan, goals)
    return {(name, x.label): with_offers(plan, job, x) if has_trials else job for name, x, job in jobs}


def _applies(goal: Goal, cell: Cell, known: Mapping[str, Metric]) -> bool:
    """A card that is never dealt has no value as such, and one that is not on offer no worth."""
    metric = goal.metric
    if metric.subject == Subject.CARD_WORTH:
        cards = dict(zip(cell.card_labels, cell.cards, strict=True))
        is_there = metric.kind in cards and cards[metric.kind].copies > 0
        return (goal.in_market and is_there) or not math.isnan(metric.of(cell).value)
    if not cell.copies.get(metric.kind):
        return not metric.kind and metric.name in known
    is_dealt = cell["dealt"][0, :, list(cell.copies).index(metric.kind)].any()
    return bool(is_dealt or not goal.every or metric.subject != Subject.CARD_VALUE)


def measure(plan: Plan, runner: Runner, goals: list[Goal], cells: Cells, alpha: float = ALPHA) -> list[Reading]:
    """A goal applies wherever its metric exists, such as seat 5 with five players. If that is nowhere, it is missed."""
    readings, nothing = [], (math.nan, (math.nan, math.nan), (math.nan, math.nan))
    played = {key: runner.cell(jobs) for key, jobs in cells.items()}
    metrics = {
        (variant, label): plan.metrics_of(
            cells[variant, label][0].setup, [lineup for lineup in plan.lineups if lineup.label == label]
        )
        for (variant, label), cell in played.items()
    }
    for goal in goals:
        for (variant, label), cell in played.items():
            if _applies(goal, cell, metrics[variant, label]):
                estimate = goal.metric.of(cell)
                found = estimate.value, estimate.interval(), estimate.interval(alpha)
                readings.append(
                    Reading(variant, label, cell.games, goal, *(nothing if math.isnan(found[0]) else found))
                )
        if not goal.every and (not readings or readings[-1].goal is not goal):
            readings.append(Reading(variant, label, cell.games, goal, *nothing))
    if not any(x.goal.metric.kind for x in readings) and (of_cards := [x for x in goals if x.metric.kind]):
        readings.append(Reading(variant, label, cell.games, of_cards[0], *nothing))
    return readings
