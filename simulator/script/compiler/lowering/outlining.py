"""Calls to a script's own functions. A small one is inlined. One that is large or recursive becomes a function of its
own, once for each signature: the types of its arguments, and the values of those that are constants.

Arguments and results are handed over in the array `passed`. A list is copied there, and back if the callee alters it.
"""

import ast
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from simulator.script.compiler.context import MARKS, ZONES, Context, Scope
from simulator.script.compiler.ir import Function, Operand
from simulator.script.compiler.lowering.inlining import bind, building, lower_body
from simulator.script.compiler.lowering.variables import Closure
from simulator.script.compiler.storage import ListValue, as_tuple, each, in_any_order, listed, lists_in, named, nameless
from simulator.script.compiler.types import LIST, NONE_TYPE, SET, TUPLE, CompileError, Type
from simulator.script.compiler.values import NO_VALUE, UNTYPED, Constant, Indexable, Scalar, TupleValue, Value
from simulator.script.outline import CARD, GAME, ZONE
from simulator.script.runtime.memory import ENDLESS, MAX_DEPTH, MAX_ITERATIONS

SMALL, LARGE = 250, 4000  # in instructions: what is inlined at any number of calls, and at a single one
TINY, CROWDED = 60, 8000  # and what still is once the caller has grown this long, as LLVM is slow at long functions
MAX_INSTANCES = 8  # of one function, before it takes numbers that are constants as it takes any others
MAX_INLINED = 20_000  # calls in one function
TOO_DEEP = f"calls of functions that call themselves lie more than {MAX_DEPTH} deep. End them sooner, or use a loop"
# Facts about a function, and about an instance.
RECURSIVE, OUTLINED, MUST_INLINE, NEEDS_CONSTANTS = "recursive", "outlined", "must inline", "needs constants"
COLD, RETURNS, WRITES, MOVES_CARDS, SUSPENDS = "cold", "returns", "writes", "moves cards", "suspends"


def _is_plain(thing: Any) -> bool:
    """Not so a dict of rules, which are read in play."""
    items = thing.values() if isinstance(thing, dict) else thing if isinstance(thing, list | tuple) else ()
    return not isinstance(thing, Value) and all(map(_is_plain, items))


def _can_pass(value: Value) -> bool:
    if isinstance(value, TupleValue):
        return all(map(_can_pass, value.items))
    return _is_plain(value.value) if isinstance(value, Constant) else isinstance(value, Scalar | ListValue | Indexable)


def _can_return(value: Value) -> bool:
    """A constant that is no number may be needed as one, say to name a choice."""
    if isinstance(value, TupleValue):
        return all(map(_can_return, value.items))
    return isinstance(value.value, int | None) if isinstance(value, Constant) else _can_pass(value)


def _prepared(cx: Context, value: Value, key: Any, varying: tuple[type, ...]) -> Value:
    """With lists for all that has items in play, and scalars for the constants of the `varying` types."""
    if row := as_tuple(value) if tuple in varying or isinstance(value, TupleValue) else None:
        return TupleValue(tuple(_prepared(cx, item, (key, n), varying) for n, item in enumerate(row.items)))
    if isinstance(value, Constant) and isinstance(value.value, varying):
        cx.aliases += [(key, None, cx.line)] if isinstance(value.value, list) else []
        return listed(cx, value, key) if isinstance(value.value, list | range) else cx.scalar(value)
    return listed(cx, value, key) if isinstance(value, Indexable) else value


def _is_fixed(value: Value) -> bool:
    """Whether a signature says all that there is to know of it."""
    if isinstance(value, Scalar):
        return value.type.kind in (GAME, ZONE) and isinstance(value.operand, int)
    return isinstance(value, Constant)


def _is_named(items: ListValue) -> bool:
    return bool(items.scope and not items.scope.done)


def _signature(value: Value) -> Any:
    if isinstance(value, TupleValue):
        return tuple(map(_signature, value.items))
    if isinstance(value, ListValue):
        return _shape(value), _is_named(value)
    if isinstance(value, Constant):
        return value.value if callable(value.value) else repr(value.value)
    return value if _is_fixed(value) else _shape(value)


def _shape(value: Value) -> Type:
    """A type in which a list has that of its items."""
    if isinstance(value, TupleValue):
        return Type(TUPLE, parts=tuple(map(_shape, value.items)))
    if isinstance(value, ListValue):
        return Type(SET if value.is_set else LIST, parts=(value.type,))
    if not isinstance(value, Scalar):
        raise CompileError(f"a function that calls itself cannot return {value}. Return a number, a card or a list.")
    return value.type


def _leaves(value: Value) -> Iterator[Value]:
    if isinstance(value, TupleValue):
        for item in value.items:
            yield from _leaves(item)
    else:
        yield value


def _replaced(value: Value, leaves: Iterator[Value]) -> Value:
    if isinstance(value, TupleValue):
        return TupleValue(tuple(_replaced(item, leaves) for item in value.items))
    return value if _is_fixed(value) else next(leaves)


class _Channel:
    """Writes values to `passed` one after another, or reads them in the same order."""

    def __init__(self, cx: Context) -> None:
        self.cx, self.place = cx, cx.ir.variable()
        cx.ir.set(self.place, 0)

    def _next(self) -> Operand:
        place = self.cx.ir.emit("copy", self.place)
        self.cx.ir.set(self.place, self.cx.ir.emit("add", place, 1))
        return place

    def _write(self, value: Value) -> None:
        for leaf in _leaves(value):
            if isinstance(leaf, ListValue):
                self.cx.ir.store("passed", self._next(), leaf.size)
                each(self.cx, in_any_order(leaf), self._write, (leaf.key, "passed"))
            else:
                self.cx.ir.store("passed", self._next(), self.cx.scalar(leaf).operand)

    def send(self, values: Sequence[Value]) -> None:
        self._write(whole := TupleValue(tuple(values)))
        needed = _shape(whole).width, sum(items.type.width for items in lists_in(whole))
        self.cx.passed = max(self.cx.passed[0], needed[0]), max(self.cx.passed[1], needed[1])

    def receive(self, shape: Type, key: Any, scope: Scope | None = None) -> Value:
        cx = self.cx
        if shape.kind == TUPLE:
            return TupleValue(tuple(self.receive(part, (key, n), scope) for n, part in enumerate(shape.parts)))
        operand = cx.ir.load("passed", self._next())
        if shape.kind not in (LIST, SET):
            return Scalar(shape, named(cx, operand).operand if shape.kind == CARD else operand)
        items = ListValue(cx, key, shape.kind == SET, scope).empty()
        with cx.ir.counting(lambda: operand):
            items.append(self.receive(shape.parts[0], None))
        return items


def _lower_instance(cx: Context, closure: Closure, own: int, arguments: Mapping[str, Value], sent: list[Value]) -> None:
    """It sends back its result, and then each list that it has altered."""
    function = Function(f"instance{own}", 3, "noinline")
    function.has_frame, function.is_recursive = True, bool(cx.facts.get((closure.node, RECURSIVE)))
    function.is_cold = bool(cx.facts.get((closure.node, COLD)))
    with building(cx, function):
        channel, caller = _Channel(cx), Scope(0, "", {}, ours=True)
        received = [
            channel.receive(_shape(x), (own, n), caller if isinstance(x, ListValue) and _is_named(x) else None)
            for n, x in enumerate(sent)
        ]
        leaves = iter(received)
        result = lower_body(cx, closure, own, {name: _replaced(value, leaves) for name, value in arguments.items()})
        if function.current.reached:
            result = _prepared(cx, result, (own, "result"), (int, str, type(None), tuple, list, range))
            lists = {n: x for n, x in enumerate(received) if isinstance(x, ListValue)}
            _note_lists(cx, own, lists, result)
            reply = [result, *(x for n, x in lists.items() if cx.facts.get((own, n, "altered")))]
            _Channel(cx).send(reply)
            cx.note((own, RETURNS), _shape(TupleValue(tuple(reply))))
        function.ret(0)
    suspends = any(site.resumes for site in function.sites.values())
    for fact, holds in ((WRITES, function.writes), (MOVES_CARDS, function.moves_cards), (SUSPENDS, suspends)):
        if holds:
            cx.note((own, fact))


def _shared_with(cx: Context, key: Any) -> set[Any]:
    """The keys of the lists that this one may be in Python, through any number of names."""
    found = {key}
    while more := {other for own, other, _ in cx.aliases if own in found} - found:
        found |= more
    return found


def _note_lists(cx: Context, own: int, parameters: Mapping[int, ListValue], result: Value) -> None:
    """Which of them are altered, and which the result may share. None stands for a constant list."""
    for place, returned in enumerate(lists_in(result)):
        shared = _shared_with(cx, returned.key)
        for n in [n for n, items in parameters.items() if items.key in shared] + [None] * (None in shared):
            cx.note((own, "shares"), cx.facts.get((own, "shares"), frozenset()) | {(place, n)})
    for n, items in parameters.items():
        if cx.altered[items.key] or cx.altered[items.key, "items"]:
            cx.note((own, n, "altered"), "size" if cx.altered[items.key] else "items")


def _take_reply(cx: Context, own: int, key: Any, sent: Sequence[Value]) -> Value:
    channel, (shape, *shapes) = _Channel(cx), cx.facts[own, RETURNS].parts
    result = channel.receive(shape, (key, "result"), nameless())
    altered = [(n, x) for n, x in enumerate(sent) if isinstance(x, ListValue) and cx.facts.get((own, n, "altered"))]
    for (n, items), part in zip(altered, shapes, strict=False):
        cx.altered[items.key if cx.facts[own, n, "altered"] == "size" else (items.key, "items")] += 1
        cx.touched.append(items)
        each(cx, in_any_order(channel.receive(part, (key, n))), items.empty().append, (key, n, "back"))
    for place, n in cx.facts.get((own, "shares"), ()):
        shared = {None}
        if n is not None and isinstance(original := sent[n], ListValue):
            shared = _shared_with(cx, original.key) - (set() if _is_named(original) else {original.key})
        cx.aliases += [(x.key, other, cx.line) for x in lists_in(result)[place : place + 1] for other in shared]
    return NO_VALUE if shape == NONE_TYPE else result


def _invoke(cx: Context, closure: Closure, key: Any, bound: Mapping[str, Value]) -> Value:
    ir, node, depth = cx.ir, closure.node, cx.depth
    if not ir.current.reached:
        return UNTYPED
    is_recursive = cx.facts.get((node, RECURSIVE))
    is_crowded = cx.instances[node] >= MAX_INSTANCES and not cx.facts.get((node, NEEDS_CONSTANTS))
    varying = (int,) if is_recursive or is_crowded else ()
    arguments = {name: _prepared(cx, value, (key, "argument", name), varying) for name, value in bound.items()}
    sent = [leaf for value in arguments.values() for leaf in _leaves(value) if not _is_fixed(leaf)]
    own = cx.path((node, id(closure.home), *map(_signature, arguments.values()), cx.is_trying, cx.is_deducing))
    if f"instance{own}" not in cx.functions:
        cx.instances[node] += 1
        errors = len(cx.errors)
        _lower_instance(cx, closure, own, arguments, sent)
        if is_crowded and len(cx.errors) > errors:
            cx.note((node, NEEDS_CONSTANTS))
    if is_recursive:
        cx.require(ir.emit("slt", depth, MAX_DEPTH), TOO_DEEP)
        depth = ir.emit("add", depth, 1)
        count_iteration(cx)
    _Channel(cx).send(sent)
    ir.invoke(cx.new_site(), cx.line, f"instance{own}", depth, bool(cx.facts.get((own, SUSPENDS))))
    ir.writes |= bool(cx.facts.get((own, WRITES)))
    cx.assigned[MARKS] += bool(cx.facts.get((own, WRITES)))
    cx.assigned[ZONES] += bool(cx.facts.get((own, MOVES_CARDS)))
    if (own, RETURNS) in cx.facts:
        return _take_reply(cx, own, key, sent)
    ir.ret(0)
    return UNTYPED


def count_iteration(cx: Context) -> None:
    cx.ir.store("iterations", 0, count := cx.ir.emit("add", cx.ir.load("iterations"), 1))
    cx.require(cx.ir.emit("sle", count, MAX_ITERATIONS), ENDLESS)


def _inline(cx: Context, closure: Closure, key: Any, bound: Mapping[str, Value]) -> Value:
    """If that proves too long, the function is outlined from here on, and in the next pass here too."""
    node, logged, before = closure.node, len(cx.ir.log), cx.spared
    cx.inlined += 1
    if cx.inlined > MAX_INLINED:
        raise CompileError(f"over {MAX_INLINED:,} calls must be written out here. Pass no functions to large helpers.")
    result = lower_body(cx, closure, key, bound)
    size = len(cx.ir.log) - logged - (cx.spared - before)
    is_crowded_out = size > TINY and logged - before > CROWDED
    if not _can_return(result):
        cx.note((node, MUST_INLINE))
    elif not cx.is_trying and (is_crowded_out or size > (SMALL if cx.calls[node] > 1 else LARGE)):
        cx.note((node, OUTLINED))
        cx.spared += size
        if is_crowded_out and cx.calls[node] == 1:
            cx.note((node, COLD))
    return result


def call_closure(
    cx: Context, closure: Closure, key: Any, given: Sequence[Value], keywords: Mapping[str, Value]
) -> Value:
    node, bound = closure.node, bind(cx, closure, given, keywords)
    if closure.home.ours and not closure.is_outlinable:
        return lower_body(cx, closure, key, bound)
    if node in cx.calling:
        cx.note((node, RECURSIVE))
    cx.calls[node] += not cx.is_trying
    lists = [items.key for value in bound.values() for items in lists_in(value)]
    is_free = isinstance(node, ast.FunctionDef) and not closure.home.path
    can_outline = is_free and all(map(_can_pass, bound.values())) and len(set(lists)) == len(lists)
    if cx.facts.get((node, RECURSIVE)) and not can_outline:
        mend = "Pass it no function, no dict of rules and no list twice" if is_free else "Make it a method"
        raise CompileError(f"{closure.name}() calls itself, or is called by what it calls. {mend}, or write a loop.")
    is_wanted = cx.facts.get((node, OUTLINED)) and not (cx.facts.get((node, MUST_INLINE)) or cx.is_trying)
    if can_outline and (is_wanted or cx.facts.get((node, RECURSIVE))):
        return _invoke(cx, closure, key, bound)
    return _inline(cx, closure, key, bound)
