"""Numbers in words. A sentence has two digits that count, and an interval three, or as few as its width allows."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

MINUS = "\N{MINUS SIGN}"
ROUNDED_AWAY = 0.15  # the most of a real change that rounding may hide or add
# A difference of win rates is counted in wins, so that nobody takes it for the game's own points.
_SUFFIX = {"rate": "%", "points": " wins in 100", "share": " percentage points"}


def _scale(unit: str) -> int:
    return 1 if unit == "number" else 100


def _digits(width: float) -> int:
    return 1 if not width > 0 else max(0, min(4, 1 - math.ceil(math.log10(width / 5))))


def _sensible(value: float, unit: str, more: int = 0) -> int:
    """The decimals worth reading. A share that is near 100% is judged by what it lacks."""
    size = abs(_scale(unit) * value)
    is_near_all = unit == "rate" and size > 99.9
    size = min(size, 10 * abs(100 - size)) if unit == "rate" else size
    if not size:
        return 0
    if unit != "number" and size >= 0.1 and not is_near_all:  # a tenth of a point is fine enough
        return min(1, (size < 9.95) + more)
    return max(0, min(4, 1 + more - math.floor(math.log10(size * 1.005))))


def _plain(value: float, digits: int, signed: bool = False) -> str:
    rounded = round(value, digits)
    return f"{rounded or 0:{'+' if signed and rounded else ''},.{digits}f}".replace("-", MINUS)


def _with_unit(text: str, unit: str, bare: bool = False) -> str:
    suffix = "" if bare and unit != "rate" else _SUFFIX.get(unit, "")
    return text + (suffix.replace("s", "") if text.lstrip(f"+{MINUS}") == "1" else suffix)


def amount(value: float, unit: str, width: float = 0.0, signed: bool = False, bare: bool = False) -> str:
    """`unit` is number, rate, points (a difference of win rates) or share (of any rates). `width` is its interval's."""
    digits = min(_digits(_scale(unit) * width), _sensible(value, unit))
    return _with_unit(_plain(_scale(unit) * value, digits, signed), unit, bare)


def _for_interval(low: float, high: float, unit: str) -> int:
    nearest = high if unit == "rate" and low < 0.5 else low if unit == "rate" else max(abs(low), abs(high))
    return min(_digits(_scale(unit) * (high - low)), _sensible(nearest, unit, 1)) if high > low else 0


def span(low: float, high: float, unit: str, signed: bool = False) -> str:
    """An interval, rounded outwards."""
    scale, digits = _scale(unit), _for_interval(low, high, unit)
    step, suffix = 10**digits, "%" if unit == "rate" else ""
    rounded = math.floor(scale * low * step + 1e-6) / step, math.ceil(scale * high * step - 1e-6) / step
    return " to ".join(_plain(end, digits, signed) + suffix for end in rounded)


def as_fine(value: float, low: float, high: float, unit: str, signed: bool = False, bare: bool = False) -> str:
    """With the decimals of its interval, so that it is never rounded out of that."""
    digits = _for_interval(low, high, unit)
    return _with_unit(_plain(_scale(unit) * value, digits, signed), unit, bare)


def at_most(value: float, unit: str, bare: bool = False) -> str:
    """A limit that is not negative, rounded up."""
    size = _scale(unit) * value
    digits = max(0 if size >= 10 else 1, -math.floor(math.log10(size))) if size > 0 else 0
    return _with_unit(_plain(math.ceil(size * 10**digits - 1e-6) / 10**digits, digits), unit, bare)


def short(row: Any, unit: str, column: str = "value", signed: bool = False) -> str:
    """A row's figure alone."""
    return amount(getattr(row, column), unit, row.high - row.low, signed)


def figure(row: Any, unit: str, column: str = "value", signed: bool = False) -> str:
    """A row's figure with its interval in brackets."""
    value = as_fine(getattr(row, column), row.low, row.high, unit, signed)
    return f"{value} ({span(row.low, row.high, unit, signed)})"


def tick(value: float, unit: str) -> str:
    return f"{round(_scale(unit) * value, 9) or 0:,.12g}{'%' if unit == 'rate' else ''}".replace("-", MINUS)


def in_units(label: str, unit: str) -> str:
    """For an axis, whose figures are bare."""
    return label if unit in ("number", "rate") else f"{label} ({_SUFFIX[unit].strip()})"


def change_unit(unit: str) -> str:
    return "share" if unit == "rate" else unit


def change(row: Any) -> str:
    return figure(row, change_unit(row.unit), "difference", signed=True)


def before_and_after(row: Any, bare: bool = False) -> tuple[str, str]:
    """A comparison's two figures, with as many digits as it takes to show a real change at about its true size."""
    values, scale = (row.baseline, row.value), _scale(row.unit)
    digits = [_sensible(value, row.unit) for value in values]
    allowed = ROUNDED_AWAY * scale * abs(row.value - row.baseline) if moved(row) else math.inf
    for least in range(1, 7):
        lost = [scale * value - round(scale * value, own) for value, own in zip(values, digits, strict=True)]
        if abs(lost[1] - lost[0]) <= allowed:
            break
        digits = [max(own, least) for own in digits]
    before, after = (_plain(scale * value, own) for value, own in zip(values, digits, strict=True))
    return _with_unit(before, row.unit, bare=True), _with_unit(after, row.unit, bare)


def moved(row: Any) -> bool:
    return row.verdict in ("higher", "lower")


def needs(row: Any) -> str:
    """What would settle an unclear comparison, if that is known."""
    if getattr(row, "trainings_to_settle", 0) > 0:
        return f"{count(int(row.trainings_to_settle), 'training')} (not more games)"
    return count(int(row.games_to_settle)) if row.games_to_settle > 0 else ""


def movement(row: Any) -> str:
    """A row of a comparison as a clause, such as "the seat gap falls from 21 to 0.8 wins in 100"."""
    before, after = before_and_after(row)
    return f"{row.label} {'rises' if row.difference > 0 else 'falls'} from {before} to {after}"


def plural(noun: str, number: int) -> str:
    return noun if number == 1 else f"{noun}s"


def count(number: int, noun: str = "game") -> str:
    return f"{number:,} {plural(noun, number)}"


def listed(items: Iterable[str]) -> str:
    *rest, last = items
    return f"{', '.join(rest)} and {last}" if rest else last


def some(items: Sequence[str], most: int) -> str:
    return listed(items if len(items) <= most + 1 else [*items[:most], f"{len(items) - most} more"])


def seats_of(numbers: Sequence[object]) -> str:
    return f"{plural('seat', len(numbers))} {listed(map(str, numbers))}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
