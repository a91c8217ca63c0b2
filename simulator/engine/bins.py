"""The bins in which final standings are counted: exact up to 1,023 either way, and to a thousandth beyond that.

Small standings have the first bins, whatever their sign, so that a tally can leave the rest off.
"""

import numpy as np

from simulator.engine.referee import MAX_SCORE
from simulator.jit.compiling import kernel

EXACT, NEAR = 1024, 128
_PER_DOUBLING = EXACT // 2
BINS = 2 * _PER_DOUBLING * ((MAX_SCORE // EXACT).bit_length() + 2)


@kernel
def bin_of(score: int) -> int:
    size, doublings = abs(score), 0
    while size >= EXACT:
        size, doublings = size >> 1, doublings + 1
    return 2 * (size + _PER_DOUBLING * doublings) + (score < 0)


def middles(bins: np.ndarray) -> np.ndarray:
    doublings = np.maximum(bins // 2 // _PER_DOUBLING - 1, 0)
    sizes = ((bins // 2 - _PER_DOUBLING * doublings) << doublings) + (1 << doublings) // 2
    return np.where(bins % 2, -sizes, sizes)
