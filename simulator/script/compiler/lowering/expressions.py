"""Expressions."""

import ast
import builtins
import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

from simulator.files.names import did_you_mean
from simulator.script.compiler.context import Context, Scope
from simulator.script.compiler.ir import Block, Operand
from simulator.script.compiler.lowering import attributes, calls, comprehensions, inlining, operators, variables
from simulator.script.compiler.storage import (
    ListValue,
    Slot,
    each,
    fixed_items,
    indexable,
    lift,
    lists_in,
    nameless,
    steady,
)
from simulator.script.compiler.types import CompileError
from simulator.script.compiler.values import (
    NO_VALUE,
    UNTYPED,
    Constant,
    Generator,
    Scalar,
    TupleValue,
    Value,
    number,
    truth_value,
)
from simulator.script.outline import PLAYER, ZONE
from simulator.script.runtime.memory import NONE

_RESULT, _NO_KEY = "the result", "the dict has no such key. Test for it first, with `in`"
_INSTEAD: dict[type, str] = {
    ast.Dict: "a dict cannot be made in play. Use a list, a variable of each player, or a dict outside the class.",
    ast.JoinedStr: "text cannot be put together in play, except inside print(). Write each text out in full.",
}
_INSTEAD[ast.DictComp] = _INSTEAD[ast.Dict]


def value_of(cx: Context, node: ast.expr) -> Value:
    """An error is noted and the pass goes on, as what it finds later may be the very fact that was missing."""
    line = cx.line
    cx.line = line if cx.scope.ours else (cx.scope.file, node.lineno)
    try:
        return _value(cx, node)
    except CompileError as error:
        cx.report(error)
        return Scalar(UNTYPED.type, cx.ir.variable())
    finally:
        cx.line = line or cx.line


def _value(cx: Context, node: ast.expr) -> Value:
    match node:
        case ast.Constant(constant):
            return Constant(constant)
        case ast.Name(name):
            return _read(cx, name)
        case ast.Attribute(owner, name):
            return attributes.read(cx, value_of(cx, owner), name, cx.key(node))
        case ast.Call():
            return calls.value_of_call(cx, node)
        case ast.BinOp(left, op, right):
            return operators.arithmetic(cx, op, value_of(cx, left), value_of(cx, right), cx.key(node))
        case ast.UnaryOp(ast.Not(), operand):
            return truth_value(cx.ir.emit("xor", truth(cx, operand), 1))
        case ast.UnaryOp(op, operand):
            first = Constant(-1 if isinstance(op, ast.Invert) else 0)
            sign = ast.Add() if isinstance(op, ast.UAdd) else ast.Sub()
            return operators.arithmetic(cx, sign, first, value_of(cx, operand), None)
        case ast.Compare():
            return truth_value(truth(cx, node))
        case ast.BoolOp():
            return _first_that_settles(cx, node)
        case ast.IfExp():
            return _either(cx, node)
        case ast.Subscript(owner, ast.Slice() as part):
            return _slice(cx, value_of(cx, owner), part)
        case ast.Subscript(owner, place):
            return item_of(cx, value_of(cx, owner), value_of(cx, place), cx.key(node))
        case ast.Tuple(items):
            return _row(cx, items)
        case ast.List(items) | ast.Set(items):
            return _display(cx, node, items)
        case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
            return comprehensions.value_of(cx, node)
        case ast.Dict() if all(isinstance(part, ast.Constant) for part in (*node.keys, *node.values)):
            return Constant(ast.literal_eval(node))
        case ast.Lambda():
            return variables.define(cx, node)
        case ast.NamedExpr(target, given):
            return _named(cx, target, given)
        case ast.JoinedStr() | ast.Dict() | ast.FormattedValue() if cx.is_trying:
            return TupleValue(
                tuple(value_of(cx, part) for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr))
            )
    raise CompileError(_INSTEAD.get(type(node), "this cannot be compiled. Write it with plain calls, ifs and loops."))


def _read(cx: Context, name: str) -> Value:
    scope: Scope | None = cx.scope
    while scope:
        if name in scope.fixed:
            return scope.fixed[name]
        if name in scope.changing:
            value = variables.read(cx, scope, name)
            scope.lists_read |= {name} if lists_in(value) else set()
            return steady(cx, value) if scope.copies_reads else value
        scope = scope.parent
    if name in (names := cx.scope.names):
        return cx.constant(name, lambda: names[name])
    if hasattr(builtins, name):
        return cx.constant(name, lambda: getattr(builtins, name))
    known = [*cx.scope.fixed, *cx.scope.changing, *cx.scope.names]
    raise CompileError(f"'{name}' is not defined. " + did_you_mean(name, known, f"Set it first, or write self.{name}."))


def _named(cx: Context, target: ast.Name, given: ast.expr) -> Value:
    was_read = target.id in (home := variables.home_of(cx, target.id)).lists_read
    variables.write(cx, home, target.id, value_of(cx, given))
    if was_read:
        raise CompileError(
            f"the list '{target.id}' is used, and then set with :=, in one statement. Set it on its own line."
        )
    return _read(cx, target.id)


def _row(cx: Context, parts: Sequence[ast.expr]) -> TupleValue:
    row = TupleValue(tuple(steady(cx, value) for part in parts for value in calls.spread(cx, part)))
    for one, other in itertools.combinations(lists_in(row), 2):
        if one.key == other.key or any({one.key, other.key} == set(keys) for *keys, _ in cx.aliases):
            raise CompileError("this tuple would hold one list twice. Make a copy: list(...).")
    return row


def truth(cx: Context, node: ast.expr) -> Operand:
    """1 or 0."""
    ir = cx.ir
    if isinstance(node, ast.Compare) and len(node.ops) == 1:
        left, right = value_of(cx, node.left), value_of(cx, node.comparators[0])
        return _guarded(cx, lambda: operators.compare(cx, node.ops[0], left, right, cx.key(node)))
    if not isinstance(node, ast.BoolOp | ast.Compare):
        value = value_of(cx, node)
        return _guarded(cx, lambda: operators.truth(cx, value))
    result, yes, no, after = ir.variable(), ir.block(), ir.block(), ir.block()
    branch(cx, node, yes, no)
    for answer, block in enumerate((no, yes)):
        ir.current = block
        ir.set(result, answer)
        ir.jump(after)
    ir.current = after
    return result if yes.reached == no.reached else int(yes.reached)


def _guarded(cx: Context, work_out: Callable[[], Operand]) -> Operand:
    try:
        return work_out()
    except CompileError as error:
        cx.report(error)
        return cx.ir.variable()


def branch(cx: Context, node: ast.expr, yes: Block, no: Block) -> None:
    ir = cx.ir
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return branch(cx, node.operand, no, yes)
    if isinstance(node, ast.BoolOp):
        sure = None
        for part in node.values:
            if ir.current.reached:
                later = ir.block()
                branch(cx, part, *((later, no) if isinstance(node.op, ast.And) else (yes, later)))
                ir.current, sure = later, set(cx.scope.sure) if sure is None else sure
        cx.scope.sure = cx.scope.sure if sure is None else sure
        return ir.jump(yes if isinstance(node.op, ast.And) else no)
    if isinstance(node, ast.Compare) and len(node.ops) > 1:
        left = value_of(cx, node.left)
        for op, part in zip(node.ops, node.comparators, strict=True):
            right, later = value_of(cx, part), ir.block()
            holds = _guarded(cx, lambda: operators.compare(cx, op, left, right, (cx.key(part), "in")))  # noqa: B023
            ir.branch(holds, later, no)
            left, ir.current = right, later
        return ir.jump(yes)
    return ir.branch(truth(cx, node), yes, no)


def _either(cx: Context, node: ast.IfExp) -> Value:
    ir = cx.ir
    yes, no, after, result = ir.block(), ir.block(), ir.block(), Slot(cx, cx.key(node), _RESULT, cx.scope)
    branch(cx, node.test, yes, no)
    if yes.reached != no.reached:
        ir.current = yes if yes.reached else no
        return value_of(cx, node.body if yes.reached else node.orelse)
    for ir.current, part in ((yes, node.body), (no, node.orelse)):
        with cx.perhaps():
            result.write(value_of(cx, part))
        ir.jump(after)
    ir.current = after
    return _unnamed(cx, result)


def _unnamed(cx: Context, slot: Slot) -> Value:
    """What an expression has put in a slot of its own. No name holds a list there, so it can be taken over."""
    value = slot.read()
    if isinstance(value, ListValue):
        value.scope = nameless()
    return value


def _first_that_settles(cx: Context, node: ast.BoolOp) -> Value:
    ir, after = cx.ir, cx.ir.block()
    result = Slot(cx, cx.key(node), "the result of `and` or `or`, outside an `if` or bool(),", cx.scope)
    with cx.perhaps():
        for part in node.values:
            value, settled, later = value_of(cx, part), ir.block(), ir.block()
            holds = isinstance(node.op, ast.Or) if part is node.values[-1] else operators.truth(cx, value)
            ir.branch(holds, *((settled, later) if isinstance(node.op, ast.Or) else (later, settled)))
            ir.current = settled
            if settled.reached:
                result.write(value)
            ir.jump(after)
            ir.current = later
            if not later.reached:
                break
    ir.current = after
    return _unnamed(cx, result)


def place_in(cx: Context, size: Operand, place: Value) -> Operand:
    """Counted from the start, and checked. A player stands for its seat."""
    ir = cx.ir
    index = cx.present(place).operand if isinstance(place, Scalar) and place.type.kind == PLAYER else cx.whole(place)
    index = ir.emit("select", ir.emit("slt", index, 0), ir.emit("add", index, size), index)
    cx.require(ir.emit("ult", index, size), "the list has no item at that place")
    return index


def item_of(cx: Context, whole: Value, place: Value, key: Any) -> Value:
    if found := attributes.item_in_memory(cx, whole, place):
        return found
    if isinstance(whole, Scalar) and whole.type.kind == ZONE:
        cx.indexed.add(whole.operand)
        return inlining.method(cx, whole, "__getitem__", key, number(cx.whole(place)))
    if isinstance(whole, Generator):
        raise CompileError("a generator has no places. Put it in square brackets.")
    if isinstance(whole, Constant) and isinstance(whole.value, dict):
        tests = [operators.equal(cx, place, Constant(name)) for name in whole.value]
        return _one_of(cx, tests, [lift(item) for item in whole.value.values()], key)
    if (items := fixed_items(whole)) is not None:
        index = place_in(cx, len(items), place)
        return _one_of(cx, [cx.ir.emit("eq", index, n) for n in range(len(items))], items, key)
    indexed = indexable(cx, whole, key)
    return indexed.item(place_in(cx, indexed.size(), place))


def _one_of(cx: Context, tests: Sequence[Operand], items: Sequence[Value], key: Any) -> Value:
    if all(isinstance(test, int) for test in tests):
        if not any(tests):
            raise CompileError("there is no such item. Check the key or the place.")
        return items[tests.index(1)]
    tables = [item.value for item in items if isinstance(item, Constant) and isinstance(item.value, dict)]
    if len(tables) == len(items) and all(list(table) == list(tables[0]) for table in tables):
        return Constant({name: _one_of(cx, tests, [lift(x[name]) for x in tables], (key, name)) for name in tables[0]})
    if all(
        isinstance(item, Constant) and isinstance(item.value, int | str) for item in items
    ):  # no branches, for speed
        singles, chosen = [cx.scalar(item) for item in items], cx.ir.emit("copy", NONE)
        for test, scalar in zip(tests, singles, strict=True):
            chosen = cx.ir.emit("select", test, scalar.operand, chosen)
        cx.require(cx.ir.emit("ne", chosen, NONE), _NO_KEY)
        return Scalar(functools.reduce(lambda a, b: a.join(b, "the item"), [x.type for x in singles]), chosen)
    ir, after, result = cx.ir, cx.ir.block(), Slot(cx, key, "the item", cx.scope)
    for test, item in zip(tests, items, strict=True):
        ir.branch(test, found := ir.block(), later := ir.block())
        ir.current = found
        result.write(item)
        ir.jump(after)
        ir.current = later
    cx.fail(_NO_KEY)
    ir.current = after
    return _unnamed(cx, result)


def _slice(cx: Context, whole: Value, part: ast.Slice) -> Value:
    if part.step:
        raise CompileError("a slice cannot have a step. Use reversed(), or a comprehension over range().")
    start, stop = (value_of(cx, edge) if edge else NO_VALUE for edge in (part.lower, part.upper))
    return inlining.ours(cx, "sliced", cx.key(part), indexable(cx, whole, (cx.key(part), "whole")), start, stop)


def _display(cx: Context, node: ast.expr, parts: Sequence[ast.expr]) -> Value:
    found = ListValue(cx, cx.key(node), isinstance(node, ast.Set)).empty()
    for part in parts:
        add = comprehensions.adder(cx, found, cx.key(part))
        if isinstance(part, ast.Starred):
            each(cx, value_of(cx, part.value), add, cx.key(part))
        else:
            add(value_of(cx, part))
    return found
