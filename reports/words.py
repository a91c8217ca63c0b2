"""Numbers in words. A figure gets as many digits as its interval can carry."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

MINUS = "\N{MINUS SIGN}"
_SUFFIX = {"rate": "%", "points": " points"}


def _scale(unit: str) -> int:
    return 1 if unit == "number" else 100


def _digits(width: float) -> int:
    return 1 if not width > 0 else max(0, min(4, 1 - math.ceil(math.log10(width / 5))))


def _plain(value: float, digits: int, signed: bool = False) -> str:
    rounded = round(value, digits)
    return f"{rounded or 0:{'+' if signed and rounded else ''},.{digits}f}".replace("-", MINUS)


def _with_unit(text: str, unit: str) -> str:
    return text + _SUFFIX.get(unit, "").removesuffix("s" * (text.lstrip(f"+{MINUS}") == "1"))


def amount(value: float, unit: str, width: float = 0.0, signed: bool = False, bare: bool = False) -> str:
    """`unit` is rate (a percentage), points (a difference of rates) or number. `width` is that of its interval."""
    scale = _scale(unit)
    digits = min(
        _digits(scale * width), 1 if abs(scale * value) >= 1 or not value else 2 if abs(scale * value) >= 0.05 else 4
    )
    text = _plain(scale * value, digits, signed)
    return text if bare and unit == "points" else _with_unit(text, unit)


def ends(low: float, high: float, unit: str, signed: bool = False) -> list[str]:
    """The two ends of an interval, rounded outwards."""
    scale = _scale(unit)
    digits = _digits(scale * (high - low)) if high > low else 0
    step, suffix = 10**digits, "%" if unit == "rate" else ""
    rounded = math.floor(scale * low * step + 1e-6) / step, math.ceil(scale * high * step - 1e-6) / step
    return [_plain(end, digits, signed) + suffix for end in rounded]


def span(low: float, high: float, unit: str, signed: bool = False) -> str:
    return " to ".join(ends(low, high, unit, signed))


def short(row: Any, unit: str, column: str = "value", signed: bool = False) -> str:
    """A row's figure alone."""
    return amount(getattr(row, column), unit, row.high - row.low, signed)


def figure(row: Any, unit: str, column: str = "value", signed: bool = False) -> str:
    """A row's figure with its interval in brackets."""
    digits = _digits(_scale(unit) * (row.high - row.low))
    value = _with_unit(_plain(_scale(unit) * getattr(row, column), digits, signed), unit)
    return f"{value} ({span(row.low, row.high, unit, signed)})"


def change_unit(unit: str) -> str:
    return "number" if unit == "number" else "points"


def change(row: Any) -> str:
    return figure(row, change_unit(row.unit), "difference", signed=True)


def before_and_after(row: Any, bare: bool = False) -> tuple[str, str]:
    """A comparison's two figures, with as many digits as it takes to tell a real change apart."""
    before, after = (amount(value, row.unit, row.high - row.low, bare=bare) for value in (row.baseline, row.value))
    suffix = "" if bare and row.unit == "points" else _SUFFIX.get(row.unit, "")
    for digits in range(1, 7):
        if before == after and row.verdict in ("higher", "lower"):
            before, after = (_plain(_scale(row.unit) * value, digits) + suffix for value in (row.baseline, row.value))
    return before, after


def movement(row: Any) -> str:
    """A row of a comparison as a clause, such as "the seat gap falls from 21.4 points to 0.8 points"."""
    before, after = before_and_after(row)
    return f"{row.label} {'rises' if row.difference > 0 else 'falls'} from {before} to {after}"


def fair_share(share: float) -> str:
    return f"{100 * share:.3g}%"


def count(number: int, noun: str = "game") -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(items: Iterable[str]) -> str:
    *rest, last = items
    return f"{', '.join(rest)} and {last}" if rest else last


def seats_of(numbers: Sequence[object]) -> str:
    return f"seat{'s' * (len(numbers) > 1)} {listed(map(str, numbers))}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
