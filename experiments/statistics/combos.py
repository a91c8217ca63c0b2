"""Whether two cards are worth more together than apart: the second one's value with the first, less that without it."""

import numpy as np
from scipy import special

from experiments.statistics.cells import Cell
from experiments.statistics.intervals import ALPHA, figures, ratio
from experiments.stored.tables import COMBO, Row
from simulator.drivers.pairs import COUNT, WITH, WITHOUT

FEWEST_SEATS, FEWEST_TRIALS = 10, 30
LEAST, SMALL = 0.02, 0.05  # of a span: a combo is surely above the first, and none surely below the second


def likeliest_pairs(screened: np.ndarray, most: int) -> list[tuple[int, int]]:
    """From a `PairScreen`'s sums, by how far the seats with both stand out from those with either and neither.

    Where players chose the cards, that is no cause. It only says where to look.
    """
    if not screened.size:
        return []
    both, each, everyone = screened[:-1, :-1], screened[:-1, -1], screened[-1, -1]
    tables = np.stack([both, each[:, None] - both, each[None] - both, everyone - each[:, None] - each[None] + both])
    counts, means = tables[..., 0], ratio(tables[..., 1], tables[..., 0])
    surprise = (means[0] - means[1] - means[2] + means[3]) / np.sqrt((1 / np.maximum(counts, 1)).sum(0))
    pairs = np.argwhere(np.triu(counts.min(0) >= FEWEST_SEATS, 1)).tolist()
    return [(one, other) for one, other in sorted(pairs, key=lambda pair: -surprise[*pair])[:most]]


def _owed_to_the_scale(neither: float, first: float, second: float) -> float:
    """Gains that simply add up in points do not quite add up in wins. This is what that alone would give."""
    a, b, c = special.ndtri(np.clip([neither, first, second], 0.001, 0.999))
    return max(0.0, float(special.ndtr(b + c - a)) - (first + second - neither))


def combo_row(cell: Cell, pair: int, family: int, usual: Cell) -> Row | None:
    """For one of a `PairTrials`' pairs, if it had enough trials. The interval allows for the `family` that were tried.

    The `usual` games give the spread of scores.
    """
    sums = cell.replicated(cell.tally.probed[:, 4 * pair : 4 * pair + 4]).reshape(
        -1, 2, 2, 3
    )  # by order and first card
    sums = sums[:, sums[0, :, :, COUNT].min(1) >= FEWEST_TRIALS]
    if not sums.size:
        return None
    counts, without, taken = sums[..., COUNT], *(ratio(sums[..., x], sums[..., COUNT]) for x in (WITHOUT, WITH))
    weights, trials, gains = counts[0, :, 1] / counts[0, :, 1].sum(), counts[0].min(1).sum(), taken - without
    together, extra = (usual.gain(own @ weights, trials, cell) for own in (gains[..., 1], np.diff(gains)[..., 0]))
    arms = zip(without[0, :, 0], without[0, :, 1], taken[0, :, 0], strict=True)
    least = LEAST * usual.span + (0 if cell.by_score else weights @ [_owed_to_the_scale(*own) for own in arms])
    row = figures(extra, alpha=ALPHA / family)
    is_combo = row["low"] > least and together.interval()[0] > 0  # two poor cards may merely be no worse together
    verdict = COMBO if is_combo else "none" if row["high"] < SMALL * usual.span else "unclear"
    return row | {"trials": int(trials), "verdict": verdict}
