"""Every metric, defined once. Comparing, tuning and reports all use these."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from experiments.statistics.intervals import Estimate, Sample, ratio
from simulator.contract.game import Game
from simulator.engine.tally import MAX_TURNS, Tally

RATE, POINTS, NUMBER = "rate", "points", "number"  # a share; a difference of shares; anything else


class Cell(Sample):
    """The games of one variant and line-up. `seats` names the strategy of each seat, before any rotation."""

    def __init__(self, tally: Tally, seats: Sequence[str]) -> None:
        super().__init__(tally)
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

    def same_games(self, other: Sample) -> bool:
        return bool(np.array_equal(self.tally.blocks["checksum"], other.tally.blocks["checksum"]))

    def fair(self) -> Estimate:
        """An equal share of the games that anyone won."""
        return self.rate(self["decided"]).shared_by(self.players)

    def edge(self, estimate: Estimate) -> Estimate:
        return estimate - self.fair()


@dataclass(frozen=True)
class Metric:
    """`across_counts` is True for one that is compared only across player counts, and False for never."""

    name: str
    label: str
    unit: str
    of: Callable[[Cell], Any]
    across_counts: bool | None = None

    def tolerance(self, baseline: float) -> float:
        """One point for a rate, and otherwise 2% of the baseline, but never under 0.01, or a quantile's step of 1."""
        least = 1 if self.name.endswith("_p95") else 0.01
        return max(least, 0.02 * abs(baseline)) if self.unit == NUMBER else 0.01


def _seat_metrics(players: int, strategies: Sequence[str]) -> list[Metric]:
    def seat_edge(seat: int, cell: Cell) -> Estimate:
        return cell.edge(cell.seat(seat % cell.players))

    def strategy_edge(name: str, cell: Cell) -> Estimate:
        return cell.edge(cell.strategy(name))

    bind = functools.partial
    return [
        *(
            Metric(f"seat_{n + 1}", f"seat {n + 1}'s win rate", RATE, bind(Cell.seat, seat=n), False)
            for n in range(players)
        ),
        Metric("first_seat_edge", "the first seat's lead over a fair share", POINTS, bind(seat_edge, 0), True),
        Metric("last_seat_edge", "the last seat's lead over a fair share", POINTS, bind(seat_edge, -1), True),
        Metric("seat_gap", "the seat gap", POINTS, Cell.seat_gap),
        *(Metric(f"win_{s}", f"{s}'s win rate", RATE, bind(Cell.strategy, name=s), False) for s in strategies),
        *(
            Metric(f"edge_{s}", f"{s}'s lead over a fair share", POINTS, bind(strategy_edge, s), True)
            for s in strategies
        ),
    ]


def _length_metrics(unit: str) -> list[Metric]:
    return [
        Metric(unit, f"the length in {unit}", NUMBER, lambda c: c.mean(c[unit], most=MAX_TURNS)),
        Metric(f"{unit}_p95", f"the length of a long game in {unit}", NUMBER, lambda c: c.quantile(unit, 0.95)),
    ]


def metrics_for(game: Game, players: int, strategies: Sequence[str], seconds_per_turn: float) -> dict[str, Metric]:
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
        Metric("minutes", "the length in minutes", NUMBER, minutes),
        *(Metric(f"ending_{name}", f"the share of '{name}' endings", RATE, bind(ending, n)) for n, name in endings),
        Metric("choices", "the number of real choices", NUMBER, lambda c: c.mean(c["choices"])),
        Metric(
            "forced_turns",
            "the share of forced turns",
            RATE,
            lambda c: c.rate(c["turns"] - c["open_turns"], c["turns"]),
        ),
        Metric(
            "lead_changes", "the number of lead changes", NUMBER, lambda c: c.mean(c["lead_changes"], most=MAX_TURNS)
        ),
        Metric("comebacks", "the share of comebacks", RATE, lambda c: c.rate(c["comebacks"], c["decided"])),
        Metric("margin", "the winning margin", NUMBER, lambda c: c.mean(c["margin"], c["decided"], least=-MAX_TURNS)),
    ]
    taken = {metric.name for metric in metrics}
    for number, (name, meaning) in enumerate(game.events.items()):
        metrics.append(
            Metric(f"event_{name}" if name in taken else name, f"the number of {meaning}", NUMBER, bind(event, number))
        )
    return {metric.name: metric for metric in metrics}
