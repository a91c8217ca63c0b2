"""Paired differences from a baseline, and verdicts that allow for how many were looked at."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from experiments.statistics.cells import Cell
from experiments.statistics.intervals import ALPHA, FEW, Estimate, Quantile, figures, t_factor
from experiments.statistics.metrics import Metric
from experiments.stored.tables import Row
from simulator.engine.tally import MAX_TURNS


def comparable(baseline: Mapping[str, Metric], metrics: Mapping[str, Metric], across_counts: bool) -> list[Metric]:
    """Those of a variant's metrics that the baseline has too. Its number of sides may be another."""
    return [metric for name, metric in metrics.items() if name in baseline and metric.comparable(across_counts)]


def verdict(low: float, high: float, tolerance: float) -> str:
    if -tolerance <= low and high <= tolerance:
        return "negligible"
    return "higher" if low > 0 else "lower" if high < 0 else "unclear"


def games_to_settle(games: int, low: float, high: float, tolerance: float) -> int | None:
    """About the games at which the interval would fit the tolerance, or a difference of that size would be clear."""
    if tolerance <= 0 or games < FEW or high - low >= MAX_TURNS / 2:  # too little is known even to guess
        return None
    return int(float(f"{2 * games * max(1.0, ((high - low) / 2 / tolerance) ** 2):.2g}"))


def trainings_to_settle(estimate: Estimate | Quantile, alpha: float, tolerance: float) -> int | None:
    """About the trainings at which their luck would leave half of the tolerance's room to that of the deals.

    None if it does so already, and more games are what is needed.
    """
    margin, count, room = estimate.training_margin(alpha), estimate.trainings, tolerance / math.sqrt(2)
    if not 0 < room < margin:
        return None
    spread = margin / t_factor(count, alpha) * math.sqrt(count)  # of one training
    while t_factor(count, alpha) * spread / math.sqrt(count) > room:
        count = int(float(f"{count * 1.1 + 1:.2g}"))
    return count


def compare(metric: Metric, baseline: Cell, cell: Cell, family: int, tolerances: Mapping[str, float]) -> Row | None:
    """One row of a comparison table. `family` is the number of rows that the table is meant to have."""
    return difference(metric, (metric.of(baseline), metric.of(cell)), (baseline, cell), family, tolerances)


def difference(
    metric: Metric, estimates: tuple[Any, Any], cells: tuple[Cell, Cell], family: int, tolerances: Mapping[str, float]
) -> Row | None:
    (before, after), (baseline, cell) = estimates, cells
    if math.isnan(before.value) or math.isnan(after.value):
        return None
    change = after - before
    tolerance = tolerances.get(metric.name, metric.tolerance(before.value, baseline))
    low, high = change.interval(ALPHA / family)
    found = verdict(low, high, tolerance)
    trainings = trainings_to_settle(change, ALPHA / family, tolerance) if found == "unclear" else None
    games = games_to_settle(cell.games, low, high, tolerance) if found == "unclear" and not trainings else None
    return {
        **{"metric": metric.name, "baseline": before.value, "value": after.value},
        **figures(change, "difference"),
        **{"verdict": found, "adjusted_low": low, "adjusted_high": high, "tolerance": tolerance},
        **{"games_to_settle": games, "trainings_to_settle": trainings, "label": metric.label, "unit": metric.unit},
    }


def with_agreement(rows: Sequence[Row]) -> list[Row]:
    """Each row, saying whether the same variant and metric got the same verdict under every line-up."""
    verdicts: dict[tuple[str, str], list[str]] = defaultdict(list)
    for row in rows:
        verdicts[row["variant"], row["metric"]].append(row["verdict"])
    return [row | {"across_lineups": _agreement(verdicts[row["variant"], row["metric"]])} for row in rows]


def _agreement(verdicts: Sequence[str]) -> str:
    if len(verdicts) == 1:
        return ""
    if {"higher", "lower"} <= set(verdicts):
        return "flips"
    if len(set(verdicts) - {"unclear"}) > 1:
        return "varies"
    return "unclear" if "unclear" in verdicts else "holds"


def pairing(baseline: Cell, cell: Cell) -> Iterator[Row]:
    """How many times more games separate deals would need to pin down the first side's difference as well."""
    before, after = baseline.side(0), cell.side(0)
    blocks = int((before.used & after.used).sum())
    apart = math.hypot(before.errors.item(), after.errors.item())
    only_deals = not cell.trainings or cell.same_games(baseline)  # no games buy off a training's luck
    if blocks > FEW and apart > 0 and only_deals:
        factor = max(0.51, (apart / max((after - before).errors.item(), 1 / cell.deals)) ** 2)
        centre, spread = math.atanh(1 - 1 / factor), 1.96 / math.sqrt(blocks - 3)  # Fisher's interval for a correlation
        low, high = (1 / (1 - math.tanh(centre + sign * spread)) for sign in (-1, 1))
        same = cell.same_games(baseline)  # then the factor only says how long the run was
        saved = round((factor - 1) * cell.games) if low > 1 and not same else 0
        yield {"factor": factor, "low": low, "high": high, "games_saved": saved, "same_games": same}
