"""Statements."""

import ast
from collections.abc import Mapping, Sequence

from simulator.script.lowering import attributes, calls, expressions, functions, operators
from simulator.script.lowering.context import Context, Scope
from simulator.script.lowering.storage import Listing, Slot, as_row, each, series_of, staged, steady
from simulator.script.lowering.values import BLANK, NO_VALUE, NOTHING, Builtin, Known, Refusal, Row, Value
from simulator.script.machine.routines import LAPS, Block
from simulator.script.runtime.memory import MAX_LAPS

ENDLESS = "this loop, or one around it, never ends"
_INSTEAD: dict[type, str] = {
    ast.Try: "try cannot be used in play. Test first, with if.",
    ast.Match: "match cannot be used in play. Use if and elif.",
    ast.Global: "a function cannot set names outside itself. Declare a variable in the class, and set self.NAME.",
    ast.Delete: "del cannot be used in play. Use a list's pop() or remove(), or move the card.",
    ast.Import: "import at the top of the file.",
}
_INSTEAD |= {ast.Nonlocal: _INSTEAD[ast.Global], ast.ImportFrom: _INSTEAD[ast.Import]}


def _slot(cx: Context, scope: Scope, name: str) -> Slot:
    return Slot(cx, (scope.path, name), f"'{name}'", scope)


def open_scope(cx: Context, arguments: Mapping[str, Value]) -> None:
    scope = cx.scope
    for name in sorted(scope.changing):
        if cx.facts.get((scope.path, name, "may be unset")):
            _slot(cx, scope, name).write(BLANK)
            cx.r.set(cx.r.variable((scope.path, name, "is set")), 0)
    for name, value in arguments.items():
        if name in scope.changing:
            _write(cx, scope, name, value)
        elif isinstance(value, Listing) and not value.scope:
            scope.fixed[name] = Listing(cx, value.key, value.is_set, scope)
        else:
            scope.fixed[name] = value


def _write(cx: Context, scope: Scope, name: str, value: Value) -> None:
    if isinstance(value, calls.Function) or (isinstance(value, Known) and isinstance(value.value, dict)):
        if name in scope.fixed or name in scope.sure or _slot(cx, scope, name).sort.kind != NOTHING:
            raise Refusal(f"'{name}' is a function or a dict here, so it can be set only once. Use another name.")
        scope.fixed[name] = calls.kept(cx, value) if isinstance(value, calls.Function) else value
    elif name in scope.fixed:
        raise Refusal(f"'{name}' is a function or a dict, so it can be set only once. Use another name.")
    elif name != "_":
        _slot(cx, scope, name).write(value)
        scope.sure.add(name)
        if cx.facts.get((scope.path, name, "may be unset")):
            cx.r.set(cx.r.variable((scope.path, name, "is set")), 1)


def read_variable(cx: Context, scope: Scope, name: str) -> Value:
    if name == "_":
        raise Refusal("_ is for what is not used. Give this a name.")
    if name not in scope.sure:
        cx.note((scope.path, name, "may be unset"))
        cx.require(cx.r.variable((scope.path, name, "is set")), f"'{name}' has no value yet")
    return _slot(cx, scope, name).read()


def _unpacked(cx: Context, value: Value, targets: Sequence[ast.expr], key: int) -> Sequence[Value]:
    count = len(targets)
    if any(isinstance(target, ast.Starred) for target in targets):
        raise Refusal("* cannot be used in an assignment. Take a slice, as in rest = items[1:].")
    if row := as_row(value):
        if len(row.items) != count:
            raise Refusal(f"{len(row.items)} values are given to {count} names. Make the numbers agree.")
        return staged(cx, row, key).items
    series = series_of(cx, value, (key, "unpacked"))
    cx.require(cx.r.do("eq", series.size(), count), f"the list does not have just {count} items")
    return [series.item(n) for n in range(count)]


def bind(cx: Context, target: ast.expr, value: Value) -> None:
    """Name the item of a comprehension."""
    if isinstance(target, ast.Name):
        cx.scope.fixed[target.id] = value
    elif isinstance(target, ast.Tuple | ast.List):
        for part, item in zip(target.elts, _unpacked(cx, value, target.elts, cx.key(target)), strict=True):
            bind(cx, part, item)
    else:
        raise Refusal("a comprehension's item needs a plain name.")


def home_of(cx: Context, name: str) -> Scope:
    """That of a name which is set here. Inside a comprehension, := sets one of the function's."""
    scope = cx.scope
    while name not in scope.changing and scope.parent:
        scope = scope.parent
    return scope


def assign(cx: Context, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name(name):
            _write(cx, home_of(cx, name), name, value)
        case ast.Tuple(parts) | ast.List(parts):
            for part, item in zip(parts, _unpacked(cx, value, parts, cx.key(target)), strict=True):
                assign(cx, part, item)
        case ast.Attribute(owner, name):
            attributes.write(cx, expressions.value_of(cx, owner), name, value)
        case ast.Subscript(owner, place):
            _put(cx, expressions.value_of(cx, owner), expressions.value_of(cx, place), value)


def _put(cx: Context, whole: Value, place: Value, value: Value) -> None:
    if not attributes.put_in_memory(cx, whole, place, value):
        items = functions.alterable(cx, whole)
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
    elif not isinstance(old := expressions.value_of(cx, target), Listing):
        assign(cx, target, updated(old))
    elif isinstance(node.op, ast.Add) and not old.is_set:
        functions.extend(cx, old, key, expressions.value_of(cx, node.value))
    else:
        raise Refusal("a list can only be updated with +=. Write name = ... instead.")


def _if(cx: Context, node: ast.If) -> None:
    r, scope = cx.r, cx.scope
    yes, no, after, sure = r.block(), r.block(), r.block(), list[set[str]]()
    expressions.branch(cx, node.test, yes, no)
    for r.now, body in ((yes, node.body), (no, node.orelse)):
        with cx.perhaps():
            run(cx, body)
            sure += [scope.sure] if r.now.reached else []
        r.jump(after)
    r.now, scope.sure = after, set.intersection(*sure) if sure else scope.sure


def _lap(cx: Context, body: Sequence[ast.stmt], after: Block) -> None:
    cx.scope.loops.append((again := cx.r.block(), after))
    run(cx, body)
    cx.scope.loops.pop()
    cx.r.enter(again)


def _loop(cx: Context, node: ast.For | ast.While) -> None:
    r, after, scope = cx.r, cx.r.block(), cx.scope

    def lap(item: Value) -> None:
        with cx.inside(scope):
            assign(cx, node.target, item)  # type: ignore[union-attr]
            _lap(cx, node.body, after)

    with cx.perhaps():
        if isinstance(node, ast.For):
            each(cx, expressions.value_of(cx, node.iter), lap, cx.key(node))
        else:
            test, body, done = r.block(), r.block(), r.block()
            r.enter(test)
            expressions.branch(cx, node.test, body, done)
            r.now = body
            if not scope.ours:
                r.set(LAPS, r.do("add", LAPS, 1))
                cx.require(r.do("sle", LAPS, MAX_LAPS), ENDLESS)
            _lap(cx, node.body, after)
            r.again(test)
            r.now = done
    with cx.perhaps():
        run(cx, node.orelse)
    r.enter(after)


def _message(cx: Context, node: ast.expr | None, usual: str) -> str:
    given = expressions.value_of(cx, node) if isinstance(node, ast.Constant | ast.Name) else None
    return given.value.rstrip(".") if isinstance(given, Known) and isinstance(given.value, str) else usual


def _statement(cx: Context, node: ast.stmt) -> None:
    r, scope = cx.r, cx.scope
    match node:
        case ast.Expr(value):
            if isinstance(result := expressions.value_of(cx, value), calls.Function | Builtin):
                raise Refusal(f"this does nothing. Add () to call {result.name}.")
        case ast.Assign(targets, value):
            given = expressions.value_of(cx, value)
            if len(targets) > 1 and isinstance(given, Listing | Row):
                raise Refusal("these names would share one list. Set each on a line of its own.")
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
            r.jump(scope.loops[-1][isinstance(node, ast.Break)])
        case ast.Return(value):
            given = expressions.value_of(cx, value) if value else NO_VALUE
            if r.now.reached and scope.exit:
                scope.result.write(given)
                r.jump(scope.exit)
        case ast.FunctionDef(name, decorator_list=[]):
            _write(cx, scope, name, calls.define(cx, node))
        case ast.Assert(test, message):
            cx.require(expressions.truth(cx, test), _message(cx, message, "this assertion fails"))
        case ast.Raise(error):
            first = error.args[0] if isinstance(error, ast.Call) and error.args else None
            cx.fail(_message(cx, first, "the script raises an error"))
        case ast.Pass():
            pass
        case _:
            raise Refusal(
                _INSTEAD.get(type(node), "this cannot be compiled. Write it with plain calls, ifs and loops.")
            )


def run(cx: Context, body: Sequence[ast.stmt]) -> None:
    """What can never be reached is left out."""
    for node in body:
        if cx.r.now.reached:
            if not cx.scope.ours and hasattr(node, "lineno"):
                cx.line = (cx.scope.file, node.lineno)
            cx.scope.lists_read.clear()
            try:
                _statement(cx, node)
            except Refusal as refusal:
                cx.refuse(refusal)
