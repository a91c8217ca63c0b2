"""The tables that every run has, from the tally of one variant and line-up."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from experiments.statistics.card_values import dealt_rows
from experiments.statistics.cells import Cell
from experiments.statistics.intervals import figures
from experiments.statistics.leaders import leader_rows
from experiments.statistics.market import market_in
from experiments.statistics.metrics import Metric
from experiments.stored.tables import Row
from simulator.engine.bins import MAX_SCORE, middles
from simulator.engine.tally import MAX_GAME

_PERCENTILES, _SHARES = ("p5", "p25", "median", "p75", "p95"), np.array([0.05, 0.25, 0.5, 0.75, 0.95])


def _notable_deals(cell: Cell) -> Iterator[Row]:
    first_of_length, first_comeback, _ = cell.tally.examples.T
    lengths, behind = np.flatnonzero(first_of_length), np.flatnonzero(first_comeback).max(initial=0)
    typical = int(cell.quantile("turns", 0.5).value)
    picks = [("typical", typical, first_of_length), ("shortest", lengths[0], first_of_length)]
    picks.append(("longest", lengths[-1], first_of_length))
    if behind > 0:
        picks.append(("biggest comeback", behind, first_comeback))
    for reason, amount, examples in picks:
        deal, rotation = divmod(MAX_GAME - int(examples[amount]), cell.rotations)
        yield {"reason": reason, "deal": deal, "rotation": rotation, "amount": int(amount)}


def _score_rows(cell: Cell) -> Iterator[tuple[str, Row]]:
    counts = cell.tally.scores[:, : cell.players]
    bins = np.flatnonzero(counts.any((1, 2)))
    bins = bins[np.argsort(middles(bins))]
    for seat in range(cell.players):
        places = np.searchsorted(counts[bins, seat].sum(1).cumsum(), cell.games * _SHARES * (1 - 1e-12))
        spread = dict(zip(_PERCENTILES, middles(bins[places]).tolist(), strict=True))
        yield "scores", {"seat": seat + 1, **figures(cell.score(seat), "mean"), **spread}
    for score, (losers, winners) in zip(middles(bins).tolist(), counts[bins].sum(1).tolist(), strict=True):
        yield "score_counts", {"score": score, "winners": winners, "others": losers}


def _result_rows(cell: Cell) -> Iterator[tuple[str, Row]]:
    fair = cell["wins"][0].sum() / cell.games / cell.players
    for seat in range(cell.players):
        yield "seats", {"seat": seat + 1, **figures(cell.seat_wins(seat), "win_rate"), "fair": fair}
    for name in cell.strategies:
        wins = figures(cell.strategy_wins(name), "win_rate")
        yield "strategies", {"strategy": name, **wins, "fair": cell.fair_wins().value}
        if cell.by_score:
            yield (
                "strategy_scores",
                {"strategy": name, **figures(cell.strategy(name), "score"), "fair": cell.fair().value},
            )
    for side, name in enumerate(cell.sides.names):
        seats = "+".join(str(seat + 1) for seat in cell.sides.seats[side])
        yield "sides", {"side": name, "seats": seats, **cell.columns(cell.side(side)), "fair": cell.fair().value}


def standard_rows(cell: Cell, metrics: Mapping[str, Metric]) -> Iterator[tuple[str, Row]]:
    game = cell.game
    yield from _result_rows(cell)
    if cell.by_score or max(map(abs, cell.score_range)) < 0.99 * MAX_SCORE:  # a larger standing is no score
        yield from _score_rows(cell)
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
    for row in market_in(cell).rows():
        yield "market", row
    for metric in metrics.values():
        if not math.isnan((estimate := metric.of(cell)).value):
            yield "metrics", {"metric": metric.name, **figures(estimate), "label": metric.label, "unit": metric.unit}
    for row in leader_rows(cell):
        yield "leaders", row
    for row in _notable_deals(cell):
        yield "deals", row
