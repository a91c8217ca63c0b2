"""The types in which the arguments of compiled entries are declared."""

from typing import Any

import numpy as np
from numba.core import types

from simulator.jit.layout import compiled_type

int64, float64 = types.int64, types.float64


def array_of(dtype: Any, dimensions: int = 1) -> Any:
    return types.Array(compiled_type(np.dtype(dtype)), dimensions, "C")


def is_real(kind: Any) -> bool:
    return isinstance(kind, types.Float)


def tuple_of(*members: Any) -> Any:
    return types.Tuple(members)


def named_tuple_of(kind: type, *members: Any) -> Any:
    return types.NamedTuple(members, kind)
