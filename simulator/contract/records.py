"""The fixed-size records that hold a game, and a way to read them from Python by name."""

import mmap
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from simulator.files.errors import PakliError
from simulator.jit.masks import WIDTH, Mask

MAX_DECK = 256
SPARE = 8  # places past the end of a pile, so that several copies can be put on it without a loop

State = Any
Rules = Any

Hand = np.dtype([("held", np.int64, 3), ("counts", np.int8, WIDTH)], align=True)
Pile = np.dtype([("size", np.int64), ("cards", np.uint8, MAX_DECK + SPARE)], align=True)


class View(NamedTuple):
    """All that the seat to move may know."""

    table: Any
    me: Any
    hand: Any
    rules: Any


def record(*parts: Mapping[str, Any]) -> np.dtype[Any]:
    """A record type. A field is `int`, `bool`, `float`, `Mask`, `Pile` or a NumPy type, or `(type, length, ...)`."""
    fields: dict[str, tuple[str, Any, tuple[int, ...]]] = {}
    for name, spec in (item for part in parts for item in part.items()):
        if name in fields:
            raise PakliError(f"the name '{name}' is already taken by a rule or a field. Choose another.")
        kind, *shape = spec if isinstance(spec, tuple) else (spec,)
        if kind is Mask:
            kind, shape = np.int64, [*shape, 3]
        dtype = np.dtype(np.int32 if kind is int else kind)
        if shape and dtype.kind == "b":  # numba has no arrays of bool inside records
            dtype = np.dtype(np.int8)
        if dtype.kind not in "biufV":
            raise PakliError(f"field '{name}' cannot be a {kind}. Use int, bool, float, Mask, Pile or (int, length).")
        fields[name] = (name, dtype, tuple(max(1, length) for length in shape))
    return np.dtype(list(fields.values()), align=True)


def roomy(dtype: Any, count: int = 1) -> np.ndarray:
    """Zeros that start on a page. Those that are never touched cost no memory."""
    return np.frombuffer(mmap.mmap(-1, count * np.dtype(dtype).itemsize), dtype)


class Fields:
    """One record or a batch of them, with its fields as attributes: `state.table.points[0]`."""

    array: Any

    def __init__(self, array: Any) -> None:
        self.__dict__["array"] = array

    def __getattr__(self, name: str) -> Any:
        if name not in self.array.dtype.names:
            raise AttributeError(f"there is no field '{name}'; the fields are {', '.join(self.array.dtype.names)}")
        return self[name]

    def __getitem__(self, key: Any) -> Any:
        value = self.array[key]
        return Fields(value) if value.dtype.names else value.item() if value.ndim == 0 else value

    def __setattr__(self, name: str, value: Any) -> None:
        self.array[name] = value

    def __dir__(self) -> list[str]:
        return list(self.array.dtype.names)
