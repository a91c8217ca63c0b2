"""The types in which the arguments of compiled entries are declared."""

from typing import Any

import numpy as np
from numba.core import types

from simulator.jit.erasure import ErasedArray, ErasedRecord
from simulator.jit.layout import compiled_type

int64, float64 = types.int64, types.float64


def array_of(dtype: Any, dimensions: int = 1) -> Any:
    """Of a dtype, or of the compiled type of a record."""
    if isinstance(dtype, ErasedRecord):
        return ErasedArray(dtype, dimensions)
    return types.Array(dtype if isinstance(dtype, types.Type) else compiled_type(np.dtype(dtype)), dimensions, "C")


def is_real(kind: Any) -> bool:
    return isinstance(kind, types.Float)


def tuple_of(*members: Any) -> Any:
    return types.Tuple(members)


def named_tuple_of(kind: type, *members: Any) -> Any:
    return types.NamedTuple(members, kind)
