"""Random streams (wyrand). Each is a function of the seed, the deal number and the stream's own number."""

from typing import Protocol

import numpy as np

from simulator.jit.compiling import kernel
from simulator.jit.guards.arithmetic import BadNumber
from simulator.jit.machine import checking, fold_product, local, rarely
from simulator.jit.masks import Mask


class Stream(Protocol):
    position: int
    ready: int


STREAM = np.dtype([("position", np.int64), ("ready", np.int64)], align=True)
spare_stream = local(STREAM)

STEP = 0x2D358DCCAA6C78A5
SCRAMBLE = 0x8BB84B93962EACC9 - 2**64
_GOLDEN = 0x9E3779B97F4A7C15 - 2**64
_MIX_1 = 0xBF58476D1CE4E5B9 - 2**64
_MIX_2 = 0x94D049BB133111EB - 2**64


@kernel
def mix(key: int, number: int) -> int:
    """Output `number` of the SplitMix64 generator that starts at `key`."""
    x = key + (number + 1) * _GOLDEN
    x = (x ^ ((x >> 30) & (2**34 - 1))) * _MIX_1
    x = (x ^ ((x >> 27) & (2**37 - 1))) * _MIX_2
    return x ^ ((x >> 31) & (2**33 - 1))


@kernel
def _next_32_bits(stream: Stream) -> int:
    """Each number is made one call ahead, so that the game does not wait for the multiplication."""
    ready, position = stream.ready, stream.position
    stream.position, stream.ready = position + STEP, (fold_product(position, position ^ SCRAMBLE) >> 32) & 0xFFFFFFFF
    return ready & 0xFFFFFFFF  # so the compiler knows how small it is


@kernel
def begin(stream: Stream, key: int, number: int) -> None:
    """Start a deal's stream of this number, far along the generator's cycle from every other."""
    stream.position = key + number * _GOLDEN
    _next_32_bits(stream)


@kernel
def random_place(stream: Stream, size: int) -> int:
    """`below` without its check, for callers that see to a size of 0 themselves."""
    return ((_next_32_bits(stream) * size) >> 32) & 0xFFFFFFFF  # so the compiler knows that it is not negative


@kernel
def below(stream: Stream, n: int) -> int:
    """A uniformly random whole number from 0 to n - 1."""
    if checking() and rarely(not 0 < n <= 2**31):
        raise BadNumber("below(stream, n) needs an n from 1 to two billion. Test for an empty range first")
    return random_place(stream, n)


@kernel
def chance(stream: Stream) -> float:
    """A uniformly random number from 0 up to 1. `int(chance(s) * n)` is what `below(s, n)` would have been."""
    return _next_32_bits(stream) / 2**32


@kernel
def pick(stream: Stream, mask: Mask) -> int:
    """A uniformly random member of a mask that is not empty."""
    return mask[random_place(stream, len(mask))]
