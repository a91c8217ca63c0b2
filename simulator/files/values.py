"""Numbers, truths and lists as people type them."""

import json
import re
from collections.abc import Mapping
from decimal import Decimal
from pathlib import PurePath
from typing import Any

from simulator.files.errors import PakliError
from simulator.files.names import find

_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_SCALES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9}


def show(value: Any) -> str:
    """A value as it is typed on the command line."""
    value = value.as_posix() if isinstance(value, PurePath) else value
    return "none" if value is None else value if isinstance(value, str) else json.dumps(value, default=str)


def whole_number(value: Any) -> int:
    """Read 1000000, 1e6, "1,000,000", "1 000 000" or "1M"."""
    text = str(value).strip().lower()
    if re.fullmatch(r"-?\d{1,3}(\.\d{3})+", text):
        raise PakliError(f"{value} can be read two ways. Write a whole number without dots.")
    text = re.sub(r"(?<=\d)[,_\s'](?=\d{3}(?!\d))", "", text)
    match = re.fullmatch(r"([+-]?\d{1,30}(?:\.\d{1,30})?(?:e[+-]?\d{1,2})?)\s*([kmb]?)", text)
    number = Decimal(match[1]) * _SCALES[match[2]] if match else None
    if number is None or number != int(number):
        raise PakliError(f"{show(value)!r} is not a whole number. Write one such as 12, 50_000 or 2M.")
    return int(number)


def truth(value: Any) -> bool:
    return _TRUTHS[find(show(value), _TRUTHS, "value")]


def real_number(value: Any) -> float:
    """Read 0.02, "0.02" or "2%"."""
    text = show(value).strip()
    try:
        number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        number = float("nan")
    if not abs(number) <= 1e9:
        raise PakliError(f"{text!r} is not a number that Pakli can use. Write one such as 2 or 0.25, up to a billion.")
    return number


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | Mapping) else list(value) if isinstance(value, tuple | range) else value


def flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Turn TOML's nested `deck.cat = 0` back into one dotted key."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        inner = flatten(value, f"{prefix}{key}.") if isinstance(value, Mapping) and value else {prefix + key: value}
        for name in flat.keys() & inner.keys():
            raise PakliError(f"{name} is set twice. Keep one.")
        flat |= inner
    return flat
