"""The bins in which final standings are counted: exact up to 1,000 either way, and to three digits beyond that.

Small standings have the first bins, whatever their sign, so that a tally can leave the rest off.
"""

import numpy as np

from simulator.jit.compiling import kernel

MAX_SCORE, EXACT, NEAR = 10**12, 1000, 128
_PER_DECADE = EXACT - EXACT // 10
BINS = 2 * (EXACT + _PER_DECADE * len(str(MAX_SCORE // EXACT)))


@kernel
def bin_of(score: int) -> int:
    size, step, decades = abs(score), 1, 0
    while size >= EXACT * step:
        step, decades = 10 * step, decades + 1
    if decades:
        size = (size + step // 2) // step + _PER_DECADE * decades
    return 2 * size + (score < 0)


def middles(bins: np.ndarray) -> np.ndarray:
    decades = np.maximum((bins // 2 - EXACT) // _PER_DECADE + 1, 0)
    sizes = (bins // 2 - _PER_DECADE * decades) * 10**decades
    return np.where(bins % 2, -sizes, sizes)
