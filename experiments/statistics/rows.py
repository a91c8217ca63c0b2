"""The tables that every run has, from the tally of one variant and line-up."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from experiments.statistics.card_values import dealt_rows
from experiments.statistics.intervals import figures
from experiments.statistics.metrics import Cell, Metric
from experiments.stored.tables import Row
from simulator.contract.setup import Setup
from simulator.engine.tally import MAX_GAME


def _notable_deals(cell: Cell) -> Iterator[Row]:
    first_of_length, first_comeback = cell.tally.examples.T
    lengths, behind = np.flatnonzero(first_of_length), np.flatnonzero(first_comeback).max(initial=0)
    typical = int(cell.quantile("turns", 0.5).value)
    picks = [("typical", typical, first_of_length), ("shortest", lengths[0], first_of_length)]
    picks.append(("longest", lengths[-1], first_of_length))
    if behind > 0:
        picks.append(("biggest comeback", behind, first_comeback))
    for reason, amount, examples in picks:
        deal, rotation = divmod(MAX_GAME - int(examples[amount]), cell.games // cell.deals)
        yield {"reason": reason, "deal": deal, "rotation": rotation, "amount": int(amount)}


def standard_rows(setup: Setup, cell: Cell, metrics: Mapping[str, Metric]) -> Iterator[tuple[str, Row]]:
    game, fair = setup.game, cell.fair().value
    for seat in range(setup.players):
        yield "seats", {"seat": seat + 1, **figures(cell.seat(seat), "win_rate"), "fair": fair}
    for name in cell.strategies:
        yield "strategies", {"strategy": name, **figures(cell.strategy(name), "win_rate"), "fair": fair}
    for ending in game.ending_names:
        yield "endings", {"ending": ending, **figures(metrics[f"ending_{ending}"].of(cell), "share")}
    for unit in ["turns", "rounds"] if game.has_rounds else ["turns"]:
        spread = {name: int(cell.quantile(unit, q).value) for name, q in (("p5", 0.05), ("median", 0.5), ("p95", 0.95))}
        yield "length", {"unit": unit, **figures(metrics[unit].of(cell), "mean"), **spread}
        counts = cell.tally.histograms(unit).sum(1)
        for length in np.flatnonzero(counts):
            yield ("length_counts", {"unit": unit, "length": int(length), "times": int(counts[length])})
    for row in dealt_rows(cell, "dealt"):
        yield "cards", row
    for metric in metrics.values():
        if not math.isnan((estimate := metric.of(cell)).value):
            yield "metrics", {"metric": metric.name, **figures(estimate), "label": metric.label, "unit": metric.unit}
    for row in _notable_deals(cell):
        yield "deals", row
