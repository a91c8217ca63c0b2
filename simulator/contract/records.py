"""The fixed-size records that hold a game, and a way to read them from Python by name."""

import mmap
from collections.abc import Mapping, MutableSequence, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from simulator.files.errors import PakliError
from simulator.jit.masks import MAX_MOVES, WIDE, WIDTH, Mask

MAX_DECK = 256
SPARE = 8  # places past the end of a pile, so that several copies can be put on it without a loop

Hand = np.dtype([("held", np.int64, 3), ("counts", np.int8, WIDTH)], align=True)
Pile = np.dtype([("size", np.int64), ("cards", np.uint8, MAX_DECK + SPARE)], align=True)


@dataclass(frozen=True)
class Capacity:
    """What a game's records have room for. A kernel game's have one size, and a script's are cut to fit its deck."""

    cards: int = MAX_DECK
    moves: int = MAX_MOVES
    of_script: bool = False

    @property
    def width(self) -> int:
        """Of an array that has an item for each different card, or for each move."""
        return WIDTH if self.moves <= MAX_MOVES else WIDE

    @property
    def no_card(self) -> int:
        return self.width - 1

    @property
    def hand(self) -> np.dtype[Any]:
        return record({"held": (np.int64, WIDE // 64), "counts": (np.int16, self.width)}) if self.of_script else Hand

    @property
    def pile(self) -> np.dtype[Any]:
        return record({"size": np.int64, "cards": (np.uint16, self.cards + SPARE)}) if self.of_script else Pile

    @property
    def largest(self) -> "Capacity":
        return Capacity(2048, WIDE - 1, True) if self.of_script else self


class _Open(Protocol):
    """A record that also has whatever fields its game declares."""

    def __getattr__(self, name: str) -> Any: ...
    def __setattr__(self, name: str, value: Any) -> None: ...
    def __getitem__(self, name: str) -> Any: ...


class Public(_Open, Protocol):
    """What everyone knows."""

    seat: int
    decision: int
    turns: int
    rounds: int
    ending: int
    winner: int
    over: bool
    hand_sizes: MutableSequence[int]


class State(Protocol):
    """One game. `seats` has what each seat alone knows, and `notes` what the engine counts."""

    table: Public
    seats: Sequence[_Open]
    hidden: _Open
    luck: _Open
    notes: _Open


class Rules(_Open, Protocol):
    """One variant: each rule, and for each trait an array with an item for each of the different `cards`."""

    players: int
    cards: int
    kind: Sequence[int]
    copies: Sequence[int]


class View(NamedTuple):
    """All that the seat to move may know."""

    table: Public
    me: _Open
    hand: Any
    rules: Rules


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
        if isinstance(value := self[name], Fields | np.ndarray):  # a view, so it stays true
            self.__dict__[name] = value
        return value

    def __getitem__(self, key: Any) -> Any:
        value = self.array[key]
        return Fields(value) if value.dtype.names else value.item() if value.ndim == 0 else value

    def __setattr__(self, name: str, value: Any) -> None:
        self.array[name] = value

    def __dir__(self) -> list[str]:
        return list(self.array.dtype.names)
