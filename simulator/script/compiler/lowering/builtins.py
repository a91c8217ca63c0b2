"""The built-in functions and the methods of lists that a script can call."""

import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any

from simulator.files.modules import user_files
from simulator.script.compiler import prelude
from simulator.script.compiler.context import Context
from simulator.script.compiler.ir import Operand
from simulator.script.compiler.lowering import inlining, operators
from simulator.script.compiler.storage import ListValue, each, fixed_items, in_any_order, indexable, lift, listed
from simulator.script.compiler.types import CompileError
from simulator.script.compiler.values import (
    NO_VALUE,
    UNTYPED,
    Body,
    Builtin,
    Constant,
    Generator,
    Indexable,
    Scalar,
    TupleValue,
    Value,
    number,
    truth_value,
)
from simulator.script.outline import CARD
from simulator.script.runtime.memory import MAX_ITERATIONS

_EMPTY = Constant(())
_ALTERING = ("append", "clear", "extend", "insert", "pop", "remove", "reverse", "sort")
_READING = ("copy", "count", "index")


def _why_not(function: Any) -> str:
    name, home = getattr(function, "__name__", "this"), str(getattr(function, "__module__", None))
    if "random" in f"{home}{type(getattr(function, '__self__', None))}".lower():
        return "all chance must come from the deal. Use self.roll(), self.pick(), or a zone's shuffle() or random()."
    if isinstance(function, type) and home != "builtins":
        return f"a {name} cannot be made in play. Declare it in a class, or use a list."
    usable = ", ".join(sorted(x.__name__ for x in (*_OWN, *_IN_PRELUDE) if x.__module__ == "builtins"))
    return f"{name}() cannot be used in play. Write a function of your own, or use: {usable}."


def _length(cx: Context, key: Any, items: Value) -> Value:
    if isinstance(items, Generator):
        raise CompileError("a generator has no len(). Put it in square brackets.")
    fixed = fixed_items(items)
    size = indexable(cx, in_any_order(items), key).size() if fixed is None else len(fixed)
    return number(cx.ir.emit("copy", size))


def _range(cx: Context, key: Any, first: Value, last: Value | None = None, by: Value | None = None) -> Value:
    ir, step = cx.ir, cx.whole(by) if by else 1
    start, stop = (ir.emit("copy", cx.whole(x)) for x in ((first, last) if last else (Constant(0), first)))
    if not isinstance(step, int) or not step:
        raise CompileError("the step of a range must be a fixed number other than 0. Use a while loop.")
    size = ir.emit("add", ir.emit("sub", *((stop, start) if step > 0 else (start, stop))), abs(step) - 1)
    size = ir.emit("floordiv", size, abs(step)) if abs(step) > 1 else size
    size = ir.emit("select", ir.emit("slt", size, 0), 0, size)
    if not cx.scope.ours:
        cx.require(ir.emit("sle", size, MAX_ITERATIONS), f"a range has at most {MAX_ITERATIONS:,} numbers")
    return Indexable(lambda: size, lambda n: number(ir.emit("add", start, ir.emit("mul", n, step))))


def _enumerate(cx: Context, key: Any, items: Value, start: Value | None = None) -> Value:
    ir, first = cx.ir, cx.ir.emit("copy", cx.whole(start)) if start else 0

    def loop(body: Callable[[Value], None]) -> None:
        ir.set(count := ir.variable(), first)

        def counted(item: Value) -> None:
            body(TupleValue((number(ir.emit("copy", count)), item)))
            ir.set(count, ir.emit("add", count, 1))

        each(cx, items, counted, key)

    if isinstance(items, Generator) and not items.indexed:
        return Generator(loop)
    whole = _by_place(cx, items, (key, "numbered"))
    return _once(
        cx,
        key,
        Indexable(whole.size, lambda n: TupleValue((number(ir.emit("add", first, n)), whole.item(n))), whole.sources),
    )


def _by_place(cx: Context, items: Value, key: Any) -> Indexable:
    if isinstance(items, Generator) and not items.indexed:
        raise CompileError(
            "Python would go through this generator bit by bit, and a script cannot. Use square brackets."
        )
    return items.indexed if isinstance(items, Generator) and items.indexed else indexable(cx, items, key)


def _zip(cx: Context, key: Any, first: Value, *others: Value, strict: Value = NO_VALUE) -> Value:
    ir, parts = cx.ir, [_by_place(cx, items, (key, n)) for n, items in enumerate((first, *others))]
    for part in parts[1:] if operators.truth(cx, strict) else ():
        cx.require(ir.emit("eq", parts[0].size(), part.size()), "zip() was given lists of different lengths")

    def size() -> Operand:
        return functools.reduce(
            lambda a, b: ir.emit("select", ir.emit("slt", a, b), a, b), [part.size() for part in parts]
        )

    sources = tuple(source for part in parts for source in part.sources)
    return _once(cx, key, Indexable(size, lambda n: TupleValue(tuple(part.item(n) for part in parts)), sources))


def _reversed(cx: Context, key: Any, items: Value) -> Value:
    if isinstance(items, Generator):
        raise CompileError("reversed() needs a list. Put this in square brackets, or in list().")
    ir, whole = cx.ir, indexable(cx, items, (key, "reversed"))
    last = ir.emit("sub", whole.size(), 1)
    return _once(cx, key, Indexable(whole.size, lambda n: whole.item(ir.emit("sub", last, n)), whole.sources))


def _once(cx: Context, key: Any, indexed: Indexable) -> Generator:
    """As in Python, it can be gone through but not kept."""
    return Generator(lambda body: each(cx, indexed, body, key), indexed)


def _list(cx: Context, key: Any, items: Value = _EMPTY) -> Value:
    return listed(cx, items, key)


def add_to_set(cx: Context, key: Any, members: ListValue, item: Value) -> Value:
    if isinstance(item, Scalar) and item.type.kind == CARD:
        raise CompileError("a set cannot hold cards. Use a list, or a set of their names or of a trait.")
    members.append(item, cx.ir.emit("xor", operators.truth(cx, inlining.ours(cx, "contains", key, members, item)), 1))
    return NO_VALUE


def _set(cx: Context, key: Any, items: Value = _EMPTY) -> Value:
    members = ListValue(cx, key, is_set=True).empty()

    def add(item: Value) -> None:
        add_to_set(cx, (key, "add"), members, item)

    if items is not _EMPTY:
        each(cx, in_any_order(items), add, (key, "set"))
    return members


def _refuse_order_of_set(items: Value, key: Value) -> None:
    if in_any_order(items) is not items and key != NO_VALUE:
        raise CompileError("a set has no order, so a tie under key= has no answer. Take sorted() of it first.")


def _extreme(highest: bool, cx: Context, call: Any, /, first: Value, *others: Value, **keywords: Value) -> Value:
    if not others or keywords or isinstance(first, TupleValue):
        _refuse_order_of_set(first, keywords.get("key", NO_VALUE))
        return inlining.ours(
            cx, "best", call, TupleValue((first, *others)) if others else first, Constant(highest), **keywords
        )
    best = cx.whole(first)
    for other in map(cx.whole, others):
        best = cx.ir.emit("select", cx.ir.emit("slt", *((best, other) if highest else (other, best))), other, best)
    return number(best)


def _sorted(cx: Context, call: Any, /, items: Value, *, key: Value = NO_VALUE, reverse: Value = NO_VALUE) -> Value:
    _refuse_order_of_set(items, key)
    return inlining.ours(cx, "sorted_", call, items, key, reverse)


def _next(cx: Context, key: Any, items: Value, *default: Value) -> Value:
    if not isinstance(items, Generator):
        raise CompileError("next() needs a generator, as in next(card for card in hand if ...).")
    return inlining.ours(cx, "next_", key, items, *default)


def _is_instance(cx: Context, key: Any, value: Value, kind: Value) -> Value:
    if not cx.scope.ours:
        raise CompileError("a name keeps to one sort of thing in a script, so isinstance() has no use. Test a trait.")
    own = cx.outline.classes.get(value.type.kind) if isinstance(value, Scalar) else None
    return Constant(isinstance(kind, Constant) and own is not None and issubclass(own, kind.value))


def _counted(cx: Context, key: Any, items: Value, may_stop: Constant) -> Value:
    def loop(body: Body) -> None:
        if isinstance(items, Generator) and items.counted:
            items.counted(lambda item, copies: body(TupleValue((item, number(copies)))), may_stop.value)
        else:
            each(cx, items, lambda item: body(TupleValue((item, Constant(1)))), key)

    return Generator(loop)


def _shorten(cx: Context, key: Any, items: ListValue, size: Value) -> Value:
    cx.ir.set(items.size, cx.whole(size))
    return NO_VALUE


_OWN: dict[Any, Callable[..., Value]] = {
    len: _length, range: _range, enumerate: _enumerate, zip: _zip, reversed: _reversed, list: _list, set: _set,
    sorted: _sorted, next: _next, min: functools.partial(_extreme, False), max: functools.partial(_extreme, True),
    int: lambda cx, key, value: number(cx.whole(value)),
    bool: lambda cx, key, value: truth_value(operators.truth(cx, value)),
    prelude.blank: lambda cx, key: UNTYPED, prelude.shorten: _shorten, prelude.counted: _counted,
}  # fmt: skip
_IN_PRELUDE: tuple[Any, ...] = (abs, all, any, divmod, sum)


def function_value(cx: Context, function: Any, *given: Value) -> Value:
    """What calling a Python function comes to. `given` is the `self` of a method."""
    if lower := _is_instance if function is isinstance else _OWN.get(function):
        return Builtin(function.__name__, functools.partial(lower, cx))
    if function in _IN_PRELUDE:
        return inlining.closure_of(cx, getattr(prelude, f"{function.__name__}_"))
    is_python = isinstance(function, FunctionType)
    if not (is_python and (inlining.is_ours(function) or function.__code__.co_filename in user_files)):
        raise CompileError(_why_not(function))
    return inlining.closure_of(cx, function, *given)


def alterable(cx: Context, items: Value) -> ListValue:
    if not isinstance(items, ListValue):
        raise CompileError("only a list that was made in play can be altered. Make one first: name = list(...).")
    items.use_whole()
    cx.altered[items.key] += 1
    cx.touched.append(items)
    return items


def _append(cx: Context, items: Value, key: Any, item: Value) -> Value:
    alterable(cx, items).append(item)
    return NO_VALUE


def extend(cx: Context, items: Value, key: Any, more: Value) -> Value:
    """A generator sees the list grow."""
    source = more if isinstance(more, Generator) else listed(cx, more, (key, "more"))
    each(cx, source, lambda item: alterable(cx, items).append(item), key)
    return NO_VALUE


def _alter(name: str, cx: Context, items: Value, call: Any, /, *given: Value, **keywords: Value) -> Value:
    function = inlining.closure_of(cx, getattr(prelude, f"list_{name}"), alterable(cx, items))
    return inlining.inline(cx, function, call, given, keywords)


def method_of_items(cx: Context, items: Value, name: str) -> Value:
    """Of a list, a set, a tuple or a constant dict."""
    if isinstance(items, Constant) and isinstance(table := items.value, dict) and name in ("keys", "values", "items"):
        pairs = [TupleValue((Constant(key), lift(value))) for key, value in table.items()]
        found = {"keys": list(table), "values": list(table.values()), "items": pairs}[name]
        return Builtin(name, lambda key: Constant(found))
    if isinstance(items, ListValue) and items.is_set:
        if name != "add":
            raise CompileError(f"a set has add(), but no {name} in a script. Use a list.")
        return Builtin(name, lambda key, item: add_to_set(cx, key, alterable(cx, items), item))
    if name not in _ALTERING + _READING or (isinstance(items, Constant) and isinstance(items.value, dict)):
        raise CompileError(f"{items} has no {name} in a script. A list has: {', '.join(sorted(_ALTERING + _READING))}.")
    if name in _READING:
        return inlining.closure_of(cx, getattr(prelude, f"list_{name}"), items)
    own: dict[str, Callable[..., Value]] = {"append": _append, "extend": extend}
    return Builtin(name, functools.partial(own.get(name, functools.partial(_alter, name)), cx, items))
