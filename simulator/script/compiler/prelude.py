"""Python's built-in functions and list methods, in the Python that a script may use. They are only ever compiled."""

from typing import Any

from simulator.script.runtime.memory import LIMIT, OVERFLOW, AnyOrder, ScriptError


def blank() -> Any:
    """A value of no type yet. The compiler knows this function."""


def shorten(items: Any, size: int) -> None:
    """Cut a list to a size. The compiler knows this one too."""


def counted(items: Any, may_stop: bool) -> Any:
    """Pairs of an item and how many like it that stands for, in any order. The compiler knows this one too."""


def within_limits(total: int) -> int:
    if not -LIMIT <= total <= LIMIT:
        raise ScriptError(OVERFLOW)
    return total


def power(base: int, exponent: int) -> int:
    if not 0 <= exponent < 64:
        raise ScriptError("an exponent goes from 0 to 63")
    total = 1
    for _ in range(exponent):
        total = within_limits(total * base)
    return total


def abs_(number: int) -> int:
    return max(number, -number)


def divmod_(a: int, b: int) -> tuple[int, int]:
    return a // b, a % b


def sum_(items: AnyOrder, start: int = 0) -> int:
    total = start + 0
    for item, copies in counted(items, False):
        total += item * copies
    return within_limits(total)


def any_(items: AnyOrder) -> bool:
    for item, _ in counted(items, True):  # noqa: SIM110
        if item:
            return True
    return False


def all_(items: AnyOrder) -> bool:
    for item, _ in counted(items, True):  # noqa: SIM110
        if not item:
            return False
    return True


def next_(items: Any, default: Any = ...) -> Any:
    for item in items:
        return item
    if default is ...:
        raise ScriptError("next() found nothing. Give it a default, as in next(..., None)")
    return default


def best(items: AnyOrder, highest: bool, key: Any = None, default: Any = ...) -> Any:
    """The first of them, where several are level."""
    found, chosen, its_worth = False, blank(), blank()
    for item in items:
        worth = item if key is None else key(item)
        if not found or (worth > its_worth if highest else worth < its_worth):
            found, chosen, its_worth = True, item, worth
    if found:
        return chosen
    if default is ...:
        raise ScriptError("min() or max() was given nothing. Test for that first, or add default=")
    return default


def sorted_(items: AnyOrder, key: Any = None, reverse: bool = False) -> Any:
    found = list(items)
    worths = [item if key is None else key(item) for item in found]
    for end in range(1, len(found)):
        item, worth, place = found[end], worths[end], end
        while place and (worths[place - 1] < worth if reverse else worth < worths[place - 1]):
            found[place], worths[place] = found[place - 1], worths[place - 1]
            place -= 1
        found[place], worths[place] = item, worth
    return found


def contains(items: AnyOrder, wanted: Any) -> bool:
    return any(item == wanted for item in items)


def joined(first: Any, second: Any) -> Any:
    return [*first, *second]


def repeated(items: Any, times: int) -> Any:
    return [item for _ in range(times) for item in items]


def _edge(place: Any, size: int, usual: int) -> int:
    return usual if place is None else max(0, place + size) if place < 0 else min(place, size)


def sliced(items: Any, start: Any, stop: Any) -> Any:
    return [items[place] for place in range(_edge(start, len(items), 0), _edge(stop, len(items), len(items)))]


def list_copy(items: Any) -> Any:
    return list(items)


def list_count(items: Any, wanted: Any) -> int:
    return sum(item == wanted for item in items)


def list_index(items: Any, wanted: Any) -> int:
    for place, item in enumerate(items):
        if item == wanted:
            return place
    raise ScriptError("the list does not hold that item. Test for it first, with `in`")


def list_clear(items: Any) -> None:
    shorten(items, 0)


def list_pop(items: Any, place: int = -1) -> Any:
    item = items[place]
    for later in range(place + len(items) if place < 0 else place, len(items) - 1):
        items[later] = items[later + 1]
    shorten(items, len(items) - 1)
    return item


def list_remove(items: Any, wanted: Any) -> None:
    items.pop(items.index(wanted))


def list_insert(items: Any, place: int, item: Any) -> None:
    first = _edge(place, len(items), 0)
    items.append(item)
    for later in reversed(range(first + 1, len(items))):
        items[later] = items[later - 1]
    items[first] = item


def list_reverse(items: Any) -> None:
    for place in range(len(items) // 2):
        items[place], items[-1 - place] = items[-1 - place], items[place]


def list_sort(items: Any, key: Any = None, reverse: bool = False) -> None:
    for place, item in enumerate(sorted(items, key=key, reverse=reverse)):
        items[place] = item
