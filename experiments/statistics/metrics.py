"""Every metric, defined once. Comparing, tuning and reports all use these."""

import functools
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from experiments.statistics.card_values import card_swing
from experiments.statistics.cells import Cell
from experiments.statistics.intervals import Estimate
from experiments.statistics.leaders import runaway, settled
from experiments.statistics.market import edge_of
from experiments.stored.manifest import Subject
from simulator.contract.game import Game
from simulator.contract.setup import Setup
from simulator.engine.tally import MAX_TURNS
from simulator.files.names import match, unused

RATE, POINTS, NUMBER = "rate", "points", "number"  # a share; a difference of shares; anything else
bind = functools.partial


@dataclass(frozen=True)
class Metric:
    """`event` is the game's own name for the event that it counts, and `kind` or `role` what it is about.

    One that is `in_scores` takes the place of a win rate, or of a difference of those, where the score counts.
    """

    name: str
    subject: Subject
    label: str
    unit: str
    of: Callable[[Cell], Any]
    event: str = ""
    kind: str = ""
    role: str = ""
    in_scores: bool = False

    @property
    def is_extra(self) -> bool:
        """Those of the cards, the leader and draws are a family of comparisons apart, and weaken no other verdict."""
        return bool(self.kind) or self.subject in (Subject.RUNAWAY, Subject.SETTLED, Subject.DRAWS, Subject.CARD_SWING)

    def comparable(self, across_counts: bool) -> bool:
        """Across numbers of sides, results give way to leads over the fair share."""
        if across_counts:
            return self.subject not in (Subject.SEAT, Subject.SIDE, Subject.STRATEGY, Subject.ROLE)
        return self.subject not in (Subject.SEAT_EDGE, Subject.STRATEGY_EDGE)

    def tolerance(self, baseline: float, cell: Cell) -> float:
        """One point for a rate, or as much of a score. Otherwise 2% of the baseline, but never under 0.01, or a
        quantile's step of 1."""
        if self.in_scores:
            return float(f"{0.01 * cell.span:.2g}")
        least = 1 if self.subject == Subject.PERCENTILE else 0.01
        return max(least, 0.02 * abs(baseline)) if self.unit == NUMBER else 0.01


def result_metric(
    game: Game, names: tuple[str, str], subject: Subject, owner: str, of: Callable[[Cell], Any]
) -> Metric:
    """Someone's win rate, or their mean score, under the second name."""
    if game.best_score:
        return Metric(names[1], subject, f"{owner}'s score in {game.standing_unit}", NUMBER, of, in_scores=True)
    return Metric(names[0], subject, f"{owner}'s win rate", RATE, of)


def gain_metric(game: Game, name: str, subject: Subject, label: str, of: Callable[[Cell], Any]) -> Metric:
    """A difference of results."""
    if game.best_score:
        return Metric(name, subject, f"{label} in {game.standing_unit}", NUMBER, of, in_scores=True)
    return Metric(name, subject, label, POINTS, of)


def _table_metrics(setup: Setup) -> Iterator[Metric]:
    game = setup.game
    if game.best_score:
        yield Metric("score", Subject.TABLE, f"the score in {game.standing_unit}", NUMBER, Cell.fair, in_scores=True)
    yield Metric("win_rate", Subject.FEEL if game.best_score else Subject.TABLE, "the win rate", RATE, Cell.fair_wins)


def _side_metrics(setup: Setup) -> Iterator[Metric]:
    def named(name: str, cell: Cell) -> Estimate:
        return cell.side(cell.sides.names.index(name))

    for name in setup.sides.names:
        names = f"side_{name}", f"score_side_{name}"
        yield result_metric(setup.game, names, Subject.SIDE, f"side {name}", bind(named, name))
    yield gain_metric(setup.game, "side_gap", Subject.SEAT_GAP, "the side gap", Cell.side_gap)


def _seat_metrics(setup: Setup) -> Iterator[Metric]:
    def edge(seat: int, cell: Cell) -> Estimate:
        return cell.edge(cell.side(seat % cell.players))

    for n in range(setup.players):
        names = f"seat_{n + 1}", f"score_seat_{n + 1}"
        yield result_metric(setup.game, names, Subject.SEAT, f"seat {n + 1}", bind(Cell.side, side=n))
    for which, seat in (("first", 0), ("last", -1)):
        label = f"the {which} seat's lead over a fair share"
        yield gain_metric(setup.game, f"{which}_seat_edge", Subject.SEAT_EDGE, label, bind(edge, seat))
    yield gain_metric(setup.game, "seat_gap", Subject.SEAT_GAP, "the seat gap", Cell.side_gap)


def _strategy_metrics(game: Game, strategies: Sequence[str]) -> Iterator[Metric]:
    def edge(name: str, cell: Cell) -> Estimate:
        return cell.edge(cell.strategy(name))

    for name in strategies:
        yield result_metric(
            game, (f"win_{name}", f"score_{name}"), Subject.STRATEGY, name, bind(Cell.strategy, name=name)
        )
    for name in strategies:
        label = f"{name}'s lead over a fair share"
        yield gain_metric(game, f"edge_{name}", Subject.STRATEGY_EDGE, label, bind(edge, name))


def _role_metrics(setup: Setup) -> Iterator[Metric]:
    game, word = setup.game, setup.game.role_word
    if setup.ranks_roles:
        yield gain_metric(game, f"{word}_gap", Subject.ROLE_GAP, f"the {word} gap", Cell.role_gap)
    for number in setup.possible_roles:
        name = list(game.roles)[number]
        names = f"{word}_{name}", f"score_{word}_{name}"
        yield replace(result_metric(game, names, Subject.ROLE, name, bind(Cell.role, role=number)), role=name)


def _length_metrics(unit: str) -> Iterator[Metric]:
    yield Metric(unit, Subject.LENGTH, f"the length in {unit}", NUMBER, lambda c: c.mean(c[unit], most=MAX_TURNS))
    label = f"the length of a long game in {unit}"
    yield Metric(f"{unit}_p95", Subject.PERCENTILE, label, NUMBER, lambda c: c.quantile(unit, 0.95))


def _choice_metrics() -> Iterator[Metric]:
    def forced(cell: Cell) -> Estimate:
        return cell.rate(cell["turns"] - cell["open_turns"], cell["turns"])

    yield Metric("choices", Subject.FEEL, "the number of real choices", NUMBER, lambda c: c.mean(c["choices"]))
    yield Metric("forced_turns", Subject.FEEL, "the share of forced turns", RATE, forced)


def _race_metrics() -> Iterator[Metric]:
    def lead_changes(cell: Cell) -> Estimate:
        """Where most wins are shared there is seldom a sole leader, and so nothing to count."""
        changes = cell.mean(cell["lead_changes"], most=MAX_TURNS)
        return changes.times(np.nan) if cell["shared"][0] > cell["won"][0] / 2 else changes

    def margin(cell: Cell) -> Estimate:
        reach = 2 * (cell.score_range[1] - cell.score_range[0])
        total = cell["margin"] / cell.sides.scale
        return cell.mean(total, cell["decided"], least=-max(MAX_TURNS, reach), most=max(1e6, reach))

    yield Metric("lead_changes", Subject.FEEL, "the number of lead changes", NUMBER, lead_changes)
    yield Metric(
        "comebacks", Subject.FEEL, "the share of comebacks", RATE, lambda c: c.rate(c["comebacks"], c["decided"])
    )
    yield Metric("margin", Subject.FEEL, "the winning margin", NUMBER, margin)


def _extra_metrics(setup: Setup) -> Iterator[Metric]:
    if not setup.sides.against_game:
        yield Metric("runaway", Subject.RUNAWAY, "the early leader's edge", POINTS, runaway)
        yield Metric("settled", Subject.SETTLED, "the share of a game that is a formality", RATE, settled)
        yield Metric("draws", Subject.DRAWS, "the share of drawn games", RATE, Cell.drawn)
    if any(setup.copies.values()):
        yield gain_metric(setup.game, "card_swing", Subject.CARD_SWING, "the largest card value", card_swing)


def metrics_for(
    setup: Setup, strategies: Sequence[str], seconds_per_turn: float, reserved: Collection[str] = ()
) -> dict[str, Metric]:
    """An event keeps its name, unless another metric has it or it is `reserved` for one elsewhere in the run."""

    def ending(number: int, cell: Cell) -> Estimate:
        return cell.rate(cell["endings"][:, number])

    def event(number: int, cell: Cell) -> Estimate:
        return cell.mean(cell["events"][:, number])

    def minutes(cell: Cell) -> Estimate:
        return cell.mean(cell["turns"], most=MAX_TURNS, scale=seconds_per_turn / 60)

    game, rivals = setup.game, not setup.sides.against_game
    of_seats = _table_metrics if not rivals else _side_metrics if setup.sides.names else _seat_metrics
    ours = [
        *of_seats(setup),
        *(_role_metrics(setup) if setup.tells_roles_apart else ()),
        *(_strategy_metrics(game, strategies) if rivals else ()),
        *_length_metrics("turns"),
        *(_length_metrics("rounds") if game.has_rounds else ()),
        Metric("minutes", Subject.LENGTH, "the length in minutes", NUMBER, minutes),
        *(
            Metric(f"ending_{name}", Subject.ENDING, f"the share of '{name}' endings", RATE, bind(ending, n))
            for n, name in enumerate(game.ending_names)
        ),
        *_choice_metrics(),
        *(_race_metrics() if rivals else ()),
    ]
    metrics: dict[str, Metric] = {}
    for metric in ours:  # a role or a side may be called gap
        name = unused(metric.name, metrics)
        metrics[name] = replace(metric, name=name)
    taken = {*reserved, *metrics}
    for number, (own, meaning) in enumerate(game.events.items()):
        name = unused(f"event_{own}", {*taken, *game.events}) if own in taken else own
        metrics[name] = Metric(name, Subject.EVENT, f"the number of {meaning}", NUMBER, bind(event, number), own)
    for metric in _extra_metrics(setup):  # these give way to an event
        name = unused(f"game_{metric.name}", metrics) if match(metric.name, metrics) else metric.name
        metrics[name] = replace(metric, name=name)
    return metrics


def main_metric(metrics: Iterable[Metric]) -> Metric:
    """The gap between the seats or sides, or against the game itself the table's result."""
    return next(metric for metric in metrics if metric.subject in (Subject.SEAT_GAP, Subject.TABLE))


def market_metrics(game: Game, cards: Iterable[str]) -> dict[str, Metric]:
    """They have a figure only where the games had the market's trials. An event of the game's keeps its name."""
    metrics = {}
    for card in cards:
        name, label = unused(f"worth_{card}", game.events), f"the worth of {card} over the usual at its price"
        metrics[name] = replace(gain_metric(game, name, Subject.CARD_WORTH, label, bind(edge_of, card)), kind=card)
    return metrics


def card_metrics(game: Game, kinds: Iterable[str]) -> dict[str, Metric]:
    """An event of the game's keeps its name here too."""

    def named(name: str) -> str:
        return unused(f"card_{name}", game.events) if match(name, game.events) else name

    values, plays = [], []
    for kind in kinds:
        label, of = f"the value of {kind}", bind(Cell.card_value, kind=kind)
        values.append(replace(gain_metric(game, named(f"value_{kind}"), Subject.CARD_VALUE, label, of), kind=kind))
        label, of = f"the number of times that {kind} is {game.played}", bind(Cell.plays, kind=kind)
        plays.append(Metric(named(f"plays_{kind}"), Subject.CARD_PLAYS, label, NUMBER, of, kind=kind))
    return {metric.name: metric for metric in values + plays}
