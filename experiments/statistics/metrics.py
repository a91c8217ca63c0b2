"""Every metric, defined once. Comparing, tuning and reports all use these."""

import functools
import itertools
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from experiments.statistics.intervals import Estimate, Sample, ratio
from experiments.stored.manifest import Subject
from simulator.contract.game import Game
from simulator.engine.tally import MAX_TURNS, Tally
from simulator.files.names import match, unused

RATE, POINTS, NUMBER = "rate", "points", "number"  # a share; a difference of shares; anything else
FEWEST_DEALT = 30  # with fewer copies dealt, a slope's spread cannot be judged


class Cell(Sample):
    """The games of one variant and line-up. `seats` names the strategy of each seat, before any rotation.

    `copies` says how many cards of each kind the deck holds, in the tally's order.
    """

    def __init__(self, tally: Tally, seats: Sequence[str], copies: Mapping[str, int] | None = None) -> None:
        super().__init__(tally)
        self.copies = dict(copies or {})
        self.seats, self.players = list(seats), len(seats)
        self.strategies = list(dict.fromkeys(seats))

    def seat(self, seat: int) -> Estimate:
        return self.rate(self["wins"][:, seat])

    def strategy(self, name: str) -> Estimate:
        """A strategy's win rate per seat that it holds."""
        wins, held = self["strategy_wins"][:, self.strategies.index(name)], self.seats.count(name)
        return self.rate(wins).shared_by(held)

    def seat_gap(self) -> Estimate:
        rates = ratio(self["wins"][:, : self.players], self["games"][:, None])
        gaps = (rates[:, :, None] - rates[:, None, :])[:, ~np.eye(self.players, dtype=bool)]
        return self.estimate(gaps, (0, 1))

    def card_value(self, kind: str, first_round: bool = False) -> Estimate:
        """The slope of a seat's win on how many it was dealt, times the share of the deck that is other cards."""
        number, seats = list(self.copies).index(kind), slice(self.players)
        wins, won = ("first_round", "dealt_won_round") if first_round else ("wins", "dealt_won")
        dealt, squared, together = (self[field][:, seats, number] for field in ("dealt", "dealt_squared", won))
        games = self["games"][:, None]
        slopes = ratio(games * together - dealt * self[wins][:, seats], games * squared - dealt**2)
        values = np.clip(slopes.mean(1) * (1 - self.copies[kind] / max(1, sum(self.copies.values()))), -1, 1)
        seen = dealt[0].sum() * self.deals / self.games
        if min(seen, self.deals) < FEWEST_DEALT:
            values[1:] = np.nan
        return self.estimate(values, (-1, 1), among=seen)

    def plays(self, kind: str) -> Estimate:
        return self.mean(self["played"][:, list(self.copies).index(kind)])

    def same_games(self, other: Sample) -> bool:
        return bool(np.array_equal(self.tally.blocks["checksum"], other.tally.blocks["checksum"]))

    def fair(self) -> Estimate:
        """An equal share of the games that anyone won."""
        return self.rate(self["decided"]).shared_by(self.players)

    def edge(self, estimate: Estimate) -> Estimate:
        return estimate - self.fair()


@dataclass(frozen=True)
class Metric:
    """`event` is the game's own name for the event that it counts, and `kind` the kind of card that it is about."""

    name: str
    subject: Subject
    label: str
    unit: str
    of: Callable[[Cell], Any]
    event: str = ""
    kind: str = ""

    def comparable(self, across_counts: bool) -> bool:
        """Across player counts, win rates give way to leads over the fair share."""
        if across_counts:
            return self.subject not in (Subject.SEAT, Subject.STRATEGY)
        return self.subject not in (Subject.SEAT_EDGE, Subject.STRATEGY_EDGE)

    def tolerance(self, baseline: float) -> float:
        """One point for a rate, and otherwise 2% of the baseline, but never under 0.01, or a quantile's step of 1."""
        least = 1 if self.subject == Subject.PERCENTILE else 0.01
        return max(least, 0.02 * abs(baseline)) if self.unit == NUMBER else 0.01


def _seat_metrics(players: int, strategies: Sequence[str]) -> list[Metric]:
    def seat_edge(seat: int, cell: Cell) -> Estimate:
        return cell.edge(cell.seat(seat % cell.players))

    def strategy_edge(name: str, cell: Cell) -> Estimate:
        return cell.edge(cell.strategy(name))

    bind = functools.partial
    return [
        *(
            Metric(f"seat_{n + 1}", Subject.SEAT, f"seat {n + 1}'s win rate", RATE, bind(Cell.seat, seat=n))
            for n in range(players)
        ),
        Metric(
            "first_seat_edge", Subject.SEAT_EDGE, "the first seat's lead over a fair share", POINTS, bind(seat_edge, 0)
        ),
        Metric(
            "last_seat_edge", Subject.SEAT_EDGE, "the last seat's lead over a fair share", POINTS, bind(seat_edge, -1)
        ),
        Metric("seat_gap", Subject.SEAT_GAP, "the seat gap", POINTS, Cell.seat_gap),
        *(
            Metric(f"win_{s}", Subject.STRATEGY, f"{s}'s win rate", RATE, bind(Cell.strategy, name=s))
            for s in strategies
        ),
        *(
            Metric(f"edge_{s}", Subject.STRATEGY_EDGE, f"{s}'s lead over a fair share", POINTS, bind(strategy_edge, s))
            for s in strategies
        ),
    ]


def _length_metrics(unit: str) -> list[Metric]:
    return [
        Metric(unit, Subject.LENGTH, f"the length in {unit}", NUMBER, lambda c: c.mean(c[unit], most=MAX_TURNS)),
        Metric(
            f"{unit}_p95",
            Subject.PERCENTILE,
            f"the length of a long game in {unit}",
            NUMBER,
            lambda c: c.quantile(unit, 0.95),
        ),
    ]


def metrics_for(
    game: Game, players: int, strategies: Sequence[str], seconds_per_turn: float, reserved: Collection[str] = ()
) -> dict[str, Metric]:
    """An event keeps its name, unless another metric has it or it is `reserved` for one elsewhere in the run."""

    def ending(number: int, cell: Cell) -> Estimate:
        return cell.rate(cell["endings"][:, number])

    def event(number: int, cell: Cell) -> Estimate:
        return cell.mean(cell["events"][:, number])

    def minutes(cell: Cell) -> Estimate:
        return cell.mean(cell["turns"], most=MAX_TURNS, scale=seconds_per_turn / 60)

    bind, endings = functools.partial, enumerate(game.ending_names)
    metrics = [
        *_seat_metrics(players, strategies),
        *_length_metrics("turns"),
        *(_length_metrics("rounds") if game.has_rounds else ()),
        Metric("minutes", Subject.LENGTH, "the length in minutes", NUMBER, minutes),
        *(
            Metric(f"ending_{name}", Subject.ENDING, f"the share of '{name}' endings", RATE, bind(ending, n))
            for n, name in endings
        ),
        Metric("choices", Subject.FEEL, "the number of real choices", NUMBER, lambda c: c.mean(c["choices"])),
        Metric(
            "forced_turns",
            Subject.FEEL,
            "the share of forced turns",
            RATE,
            lambda c: c.rate(c["turns"] - c["open_turns"], c["turns"]),
        ),
        Metric(
            "lead_changes",
            Subject.FEEL,
            "the number of lead changes",
            NUMBER,
            lambda c: c.mean(c["lead_changes"], most=MAX_TURNS),
        ),
        Metric(
            "comebacks", Subject.FEEL, "the share of comebacks", RATE, lambda c: c.rate(c["comebacks"], c["decided"])
        ),
        Metric(
            "margin",
            Subject.FEEL,
            "the winning margin",
            NUMBER,
            lambda c: c.mean(c["margin"], c["decided"], least=-MAX_TURNS),
        ),
    ]
    taken = {*reserved, *(metric.name for metric in metrics)}
    for number, (own, meaning) in enumerate(game.events.items()):
        name = unused(f"event_{own}", {*taken, *game.events}) if own in taken else own
        metrics.append(Metric(name, Subject.EVENT, f"the number of {meaning}", NUMBER, bind(event, number), own))
    return {metric.name: metric for metric in metrics}


def card_metrics(game: Game, kinds: Iterable[str]) -> dict[str, Metric]:
    """An event of the game's keeps its name here too."""
    sorts = [
        ("value", Subject.CARD_VALUE, "the value of {}", POINTS, Cell.card_value),
        ("plays", Subject.CARD_PLAYS, "the number of times that {} is played", NUMBER, Cell.plays),
    ]
    metrics = {}
    for (prefix, subject, label, unit, of), kind in itertools.product(sorts, kinds):
        name = f"{prefix}_{kind}"
        name = unused(f"card_{name}", game.events) if match(name, game.events) else name
        metrics[name] = Metric(name, subject, label.format(kind), unit, functools.partial(of, kind=kind), kind=kind)
    return metrics
