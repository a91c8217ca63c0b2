"""Statements."""

import ast
from collections.abc import Sequence

from simulator.script.compiler.context import Context
from simulator.script.compiler.ir import Block
from simulator.script.compiler.lowering import attributes, builtins, expressions, operators, outlining, variables
from simulator.script.compiler.lowering.variables import Closure
from simulator.script.compiler.storage import ListValue, each, steady
from simulator.script.compiler.types import CompileError
from simulator.script.compiler.values import NO_VALUE, Builtin, Constant, TupleValue, Value

_INSTEAD: dict[type, str] = {
    ast.Try: "try cannot be used in play. Test first, with if.",
    ast.Match: "match cannot be used in play. Use if and elif.",
    ast.Global: "a function cannot set names outside itself. Declare a variable in the class, and set self.NAME.",
    ast.Delete: "del cannot be used in play. Use a list's pop() or remove(), or move the card.",
    ast.Import: "import at the top of the file.",
}
_INSTEAD |= {ast.Nonlocal: _INSTEAD[ast.Global], ast.ImportFrom: _INSTEAD[ast.Import]}


def assign(cx: Context, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name(name):
            variables.write(cx, variables.home_of(cx, name), name, value)
        case ast.Tuple(parts) | ast.List(parts):
            for part, item in zip(parts, variables.unpacked(cx, value, parts, cx.key(target)), strict=True):
                assign(cx, part, item)
        case ast.Attribute(owner, name):
            attributes.write(cx, expressions.value_of(cx, owner), name, value)
        case ast.Subscript(owner, place):
            _put(cx, expressions.value_of(cx, owner), expressions.value_of(cx, place), value)


def _put(cx: Context, whole: Value, place: Value, value: Value) -> None:
    if not attributes.put_in_memory(cx, whole, place, value):
        items = builtins.alterable(cx, whole)
        cx.altered[items.key] -= 1  # a loop over the list may set its items
        cx.altered[items.key, "items"] += 1
        items.put(expressions.place_in(cx, items.size, place), value)


def _update(cx: Context, node: ast.AugAssign) -> None:
    """The parts of the target are worked out once, and it is read before the other side."""
    target, key = node.target, cx.key(node)

    def updated(old: Value) -> Value:
        return operators.arithmetic(cx, node.op, steady(cx, old), expressions.value_of(cx, node.value), key)

    if isinstance(target, ast.Attribute):
        owner = expressions.value_of(cx, target.value)
        attributes.write(cx, owner, target.attr, updated(attributes.read(cx, owner, target.attr, (key, "old"))))
    elif isinstance(target, ast.Subscript):
        whole, place = expressions.value_of(cx, target.value), expressions.value_of(cx, target.slice)
        _put(cx, whole, place, updated(expressions.item_of(cx, whole, place, (key, "old"))))
    elif not isinstance(old := expressions.value_of(cx, target), ListValue):
        assign(cx, target, updated(old))
    elif isinstance(node.op, ast.Add) and not old.is_set:
        builtins.extend(cx, old, key, expressions.value_of(cx, node.value))
    else:
        raise CompileError("a list can only be updated with +=. Write name = ... instead.")


def _if(cx: Context, node: ast.If) -> None:
    """A chain of elifs is gone through in a loop, as it may have a link for each of hundreds of cards."""
    ir, scope, after = cx.ir, cx.scope, cx.ir.block()
    sure: list[set[str]] = []

    def lower(body: Sequence[ast.stmt]) -> None:
        with cx.perhaps():
            run(cx, body)
            sure.extend([scope.sure] if ir.current.reached else [])
        ir.jump(after)

    rest: Sequence[ast.stmt] = [node]
    while len(rest) == 1 and isinstance(link := rest[0], ast.If) and ir.current.reached:
        _begin(cx, link)
        expressions.branch(cx, link.test, yes := ir.block(), no := ir.block())
        ir.current = yes
        lower(link.body)
        ir.current, rest = no, link.orelse
    lower(rest)
    ir.current, scope.sure = after, set.intersection(*sure) if sure else scope.sure


def _iteration(cx: Context, body: Sequence[ast.stmt], after: Block) -> None:
    cx.scope.loops.append((again := cx.ir.block(), after))
    run(cx, body)
    cx.scope.loops.pop()
    cx.ir.enter(again)


def _loop(cx: Context, node: ast.For | ast.While) -> None:
    ir, after, scope = cx.ir, cx.ir.block(), cx.scope

    def iteration(item: Value) -> None:
        with cx.inside(scope):
            assign(cx, node.target, item)  # type: ignore[union-attr]
            _iteration(cx, node.body, after)

    with cx.perhaps():
        if isinstance(node, ast.For):
            each(cx, expressions.value_of(cx, node.iter), iteration, cx.key(node))
        else:
            test, body, done = ir.block(), ir.block(), ir.block()
            with ir.looping(test):
                expressions.branch(cx, node.test, body, done)
                ir.current = body
                if not scope.ours:
                    outlining.count_iteration(cx)
                _iteration(cx, node.body, after)
            ir.current = done
    with cx.perhaps():
        run(cx, node.orelse)
    ir.enter(after)


def _message(cx: Context, node: ast.expr | None, usual: str) -> str:
    given = expressions.value_of(cx, node) if isinstance(node, ast.Constant | ast.Name) else None
    return given.value.rstrip(".") if isinstance(given, Constant) and isinstance(given.value, str) else usual


def _statement(cx: Context, node: ast.stmt) -> None:
    ir, scope = cx.ir, cx.scope
    match node:
        case ast.Expr(value):
            if isinstance(result := expressions.value_of(cx, value), Closure | Builtin):
                raise CompileError(f"this does nothing. Add () to call {result.name}.")
        case ast.Assign(targets, value):
            given = expressions.value_of(cx, value)
            if len(targets) > 1 and isinstance(given, ListValue | TupleValue):
                raise CompileError("these names would share one list. Set each on a line of its own.")
            given = steady(cx, given) if len(targets) > 1 else given
            for target in targets:
                assign(cx, target, given)
        case ast.AnnAssign(target, _, value):
            if value:
                assign(cx, target, expressions.value_of(cx, value))
        case ast.AugAssign():
            _update(cx, node)
        case ast.If():
            _if(cx, node)
        case ast.For() | ast.While():
            _loop(cx, node)
        case ast.Break() | ast.Continue():
            ir.jump(scope.loops[-1][isinstance(node, ast.Break)])
        case ast.Return(value):
            given = expressions.value_of(cx, value) if value else NO_VALUE
            if ir.current.reached and scope.exit:
                scope.result.write(given)
                ir.jump(scope.exit)
        case ast.FunctionDef(name, decorator_list=[]):
            variables.write(cx, scope, name, variables.define(cx, node))
        case ast.Assert(test, message):
            cx.require(expressions.truth(cx, test), _message(cx, message, "this assertion fails"))
        case ast.Raise(error):
            first = error.args[0] if isinstance(error, ast.Call) and error.args else None
            cx.fail(_message(cx, first, "the script raises an error"))
        case ast.Pass():
            pass
        case _:
            raise CompileError(
                _INSTEAD.get(type(node), "this cannot be compiled. Write it with plain calls, ifs and loops.")
            )


def _begin(cx: Context, node: ast.stmt) -> None:
    if not cx.scope.ours and hasattr(node, "lineno"):
        cx.line = (cx.scope.file, node.lineno)
    cx.scope.lists_read.clear()


def run(cx: Context, body: Sequence[ast.stmt]) -> None:
    """What can never be reached is left out."""
    for node in body:
        if cx.ir.current.reached:
            _begin(cx, node)
            try:
                _statement(cx, node)
            except CompileError as error:
                cx.report(error)
