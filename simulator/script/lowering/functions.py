"""The built-in functions and the methods of lists that a script can call."""

import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any

from simulator.script.lowering import calls, operators
from simulator.script.lowering.context import Context
from simulator.script.lowering.storage import Listing, each, fixed_items, in_any_order, lift, listed, series_of
from simulator.script.lowering.values import (
    BLANK,
    NO_VALUE,
    Builtin,
    Known,
    Refusal,
    Row,
    Series,
    Single,
    Stream,
    Value,
    number,
    truth_value,
)
from simulator.script.machine.routines import Operand
from simulator.script.outline import CARD
from simulator.script.runtime import prelude
from simulator.script.runtime.memory import MAX_LAPS

_EMPTY = Known(())
_ALTERING = ("append", "clear", "extend", "insert", "pop", "remove", "reverse", "sort")
_READING = ("copy", "count", "index")


def why_not(function: Any) -> str:
    name, home = getattr(function, "__name__", "this"), str(getattr(function, "__module__", None))
    if "random" in f"{home}{type(getattr(function, '__self__', None))}".lower():
        return "all chance must come from the deal. Use self.roll(), self.pick(), or a zone's shuffle() or random()."
    if isinstance(function, type) and home != "builtins":
        return f"a {name} cannot be made in play. Declare it in a class, or use a list."
    usable = ", ".join(sorted(x.__name__ for x in (*_OWN, *_IN_PRELUDE) if x.__module__ == "builtins"))
    return f"{name}() cannot be used in play. Write a function of your own, or use: {usable}."


def _length(cx: Context, key: Any, items: Value) -> Value:
    if isinstance(items, Stream):
        raise Refusal("a generator has no len(). Put it in square brackets.")
    fixed = fixed_items(items)
    size = series_of(cx, in_any_order(items), key).size() if fixed is None else len(fixed)
    return number(cx.r.do("copy", size))


def _range(cx: Context, key: Any, first: Value, last: Value | None = None, by: Value | None = None) -> Value:
    r, step = cx.r, cx.whole(by) if by else 1
    start, stop = (r.do("copy", cx.whole(x)) for x in ((first, last) if last else (Known(0), first)))
    if not isinstance(step, int) or not step:
        raise Refusal("the step of a range must be a fixed number other than 0. Use a while loop.")
    size = r.do("add", r.do("sub", *((stop, start) if step > 0 else (start, stop))), abs(step) - 1)
    size = r.do("floordiv", size, abs(step)) if abs(step) > 1 else size
    size = r.do("select", r.do("slt", size, 0), 0, size)
    if not cx.scope.ours:
        cx.require(r.do("sle", size, MAX_LAPS), f"a range has at most {MAX_LAPS:,} numbers")
    return Series(lambda: size, lambda n: number(r.do("add", start, r.do("mul", n, step))))


def _enumerate(cx: Context, key: Any, items: Value, start: Value | None = None) -> Value:
    r, first = cx.r, cx.r.do("copy", cx.whole(start)) if start else 0

    def loop(body: Callable[[Value], None]) -> None:
        r.set(count := r.variable(), first)

        def counted(item: Value) -> None:
            body(Row((number(r.do("copy", count)), item)))
            r.set(count, r.do("add", count, 1))

        each(cx, items, counted, key)

    if isinstance(items, Stream) and not items.series:
        return Stream(loop)
    whole = _by_place(cx, items, (key, "numbered"))
    return _once(
        cx, key, Series(whole.size, lambda n: Row((number(r.do("add", first, n)), whole.item(n))), whole.sources)
    )


def _by_place(cx: Context, items: Value, key: Any) -> Series:
    if isinstance(items, Stream) and not items.series:
        raise Refusal("Python would go through this generator bit by bit, and a script cannot. Use square brackets.")
    return items.series if isinstance(items, Stream) and items.series else series_of(cx, items, key)


def _zip(cx: Context, key: Any, first: Value, *others: Value, strict: Value = NO_VALUE) -> Value:
    r, parts = cx.r, [_by_place(cx, items, (key, n)) for n, items in enumerate((first, *others))]
    for part in parts[1:] if operators.truth(cx, strict) else ():
        cx.require(r.do("eq", parts[0].size(), part.size()), "zip() was given lists of different lengths")

    def size() -> Operand:
        return functools.reduce(lambda a, b: r.do("select", r.do("slt", a, b), a, b), [part.size() for part in parts])

    sources = tuple(source for part in parts for source in part.sources)
    return _once(cx, key, Series(size, lambda n: Row(tuple(part.item(n) for part in parts)), sources))


def _reversed(cx: Context, key: Any, items: Value) -> Value:
    if isinstance(items, Stream):
        raise Refusal("reversed() needs a list. Put this in square brackets, or in list().")
    r, whole = cx.r, series_of(cx, items, (key, "reversed"))
    last = r.do("sub", whole.size(), 1)
    return _once(cx, key, Series(whole.size, lambda n: whole.item(r.do("sub", last, n)), whole.sources))


def _once(cx: Context, key: Any, series: Series) -> Stream:
    """As in Python, it can be gone through but not kept."""
    return Stream(lambda body: each(cx, series, body, key), series)


def _list(cx: Context, key: Any, items: Value = _EMPTY) -> Value:
    return listed(cx, items, key)


def add_to_set(cx: Context, key: Any, members: Listing, item: Value) -> Value:
    if isinstance(item, Single) and item.sort.kind == CARD:
        raise Refusal("a set cannot hold cards. Use a list, or a set of their names or of a trait.")
    members.append(item, cx.r.do("xor", operators.truth(cx, calls.ours(cx, "contains", key, members, item)), 1))
    return NO_VALUE


def _set(cx: Context, key: Any, items: Value = _EMPTY) -> Value:
    members = Listing(cx, key, is_set=True).empty()

    def add(item: Value) -> None:
        add_to_set(cx, (key, "add"), members, item)

    if items is not _EMPTY:
        each(cx, in_any_order(items), add, (key, "set"))
    return members


def _refuse_order_of_set(items: Value, key: Value) -> None:
    if in_any_order(items) is not items and key != NO_VALUE:
        raise Refusal("a set has no order, so a tie under key= has no answer. Take sorted() of it first.")


def _extreme(highest: bool, cx: Context, call: Any, /, first: Value, *others: Value, **keywords: Value) -> Value:
    if not others or keywords or isinstance(first, Row):
        _refuse_order_of_set(first, keywords.get("key", NO_VALUE))
        return calls.ours(cx, "best", call, Row((first, *others)) if others else first, Known(highest), **keywords)
    best = cx.whole(first)
    for other in map(cx.whole, others):
        best = cx.r.do("select", cx.r.do("slt", *((best, other) if highest else (other, best))), other, best)
    return number(best)


def _sorted(cx: Context, call: Any, /, items: Value, *, key: Value = NO_VALUE, reverse: Value = NO_VALUE) -> Value:
    _refuse_order_of_set(items, key)
    return calls.ours(cx, "sorted_", call, items, key, reverse)


def _next(cx: Context, key: Any, items: Value, *default: Value) -> Value:
    if not isinstance(items, Stream):
        raise Refusal("next() needs a generator, as in next(card for card in hand if ...).")
    return calls.ours(cx, "next_", key, items, *default)


def _is_instance(cx: Context, key: Any, value: Value, kind: Value) -> Value:
    if not cx.scope.ours:
        raise Refusal("a name keeps to one sort of thing in a script, so isinstance() has no use. Test a trait.")
    own = cx.outline.classes.get(value.sort.kind) if isinstance(value, Single) else None
    return Known(isinstance(kind, Known) and own is not None and issubclass(own, kind.value))


def _shorten(cx: Context, key: Any, items: Listing, size: Value) -> Value:
    cx.r.set(items.size, cx.whole(size))
    return NO_VALUE


_OWN: dict[Any, Callable[..., Value]] = {
    len: _length, range: _range, enumerate: _enumerate, zip: _zip, reversed: _reversed, list: _list, set: _set,
    sorted: _sorted, next: _next, min: functools.partial(_extreme, False), max: functools.partial(_extreme, True),
    int: lambda cx, key, value: number(cx.whole(value)),
    bool: lambda cx, key, value: truth_value(operators.truth(cx, value)),
    prelude.blank: lambda cx, key: BLANK, prelude.shorten: _shorten,
}  # fmt: skip
_IN_PRELUDE: tuple[Any, ...] = (abs, all, any, divmod, sum)


def builtin(cx: Context, function: Any) -> Value | None:
    """None for a function that is written in Python."""
    if lower := _is_instance if function is isinstance else _OWN.get(function):
        return Builtin(function.__name__, functools.partial(lower, cx))
    if function in _IN_PRELUDE:
        return calls.function_of(cx, getattr(prelude, f"{function.__name__}_"))
    if not isinstance(function, FunctionType):
        raise Refusal(why_not(function))
    return None


def alterable(cx: Context, items: Value) -> Listing:
    if not isinstance(items, Listing):
        raise Refusal("only a list that was made in play can be altered. Make one first: name = list(...).")
    cx.altered[items.key] += 1
    cx.touched.append(items)
    return items


def _append(cx: Context, items: Value, key: Any, item: Value) -> Value:
    alterable(cx, items).append(item)
    return NO_VALUE


def extend(cx: Context, items: Value, key: Any, more: Value) -> Value:
    """A generator sees the list grow."""
    source = more if isinstance(more, Stream) else listed(cx, more, (key, "more"))
    each(cx, source, lambda item: alterable(cx, items).append(item), key)
    return NO_VALUE


def _alter(name: str, cx: Context, items: Value, call: Any, /, *given: Value, **keywords: Value) -> Value:
    function = calls.function_of(cx, getattr(prelude, f"list_{name}"), alterable(cx, items))
    return calls.inline(cx, function, call, given, keywords)


def method_of_items(cx: Context, items: Value, name: str) -> Value:
    """Of a list, a set, a tuple or a constant dict."""
    if isinstance(items, Known) and isinstance(table := items.value, dict) and name in ("keys", "values", "items"):
        pairs = [Row((Known(key), lift(value))) for key, value in table.items()]
        found = {"keys": list(table), "values": list(table.values()), "items": pairs}[name]
        return Builtin(name, lambda key: Known(found))
    if isinstance(items, Listing) and items.is_set:
        if name != "add":
            raise Refusal(f"a set has add(), but no {name} in a script. Use a list.")
        return Builtin(name, lambda key, item: add_to_set(cx, key, alterable(cx, items), item))
    if name not in _ALTERING + _READING or (isinstance(items, Known) and isinstance(items.value, dict)):
        raise Refusal(f"{items} has no {name} in a script. A list has: {', '.join(sorted(_ALTERING + _READING))}.")
    if name in _READING:
        return calls.function_of(cx, getattr(prelude, f"list_{name}"), items)
    own: dict[str, Callable[..., Value]] = {"append": _append, "extend": extend}
    return Builtin(name, functools.partial(own.get(name, functools.partial(_alter, name)), cx, items))
