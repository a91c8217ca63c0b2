"""Local names: what they hold, and closures, which are what a name holds of a function."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from simulator.script.compiler.context import Context, Scope
from simulator.script.compiler.ir import Label
from simulator.script.compiler.parse import Definition
from simulator.script.compiler.storage import ListValue, Slot, as_tuple, indexable, lists_in, staged, steady
from simulator.script.compiler.types import NOTHING, CompileError
from simulator.script.compiler.values import UNTYPED, Constant, Scalar, Value


@dataclass(frozen=True)
class Closure(Value):
    """`home` is the scope in which it was defined, and `given` are arguments that it already has, such as `self`."""

    node: Definition
    home: Scope
    defaults: Mapping[str, Value] = field(default_factory=dict)
    given: tuple[Value, ...] = ()
    is_outlinable: bool = False  # though it is Pakli's own

    @property
    def name(self) -> str:
        return getattr(self.node, "name", "lambda").removeprefix("list_").rstrip("_")


def define(cx: Context, node: Definition) -> Closure:
    """A lambda, or a function inside another."""
    if node.args.defaults or any(node.args.kw_defaults):
        raise CompileError("a function inside another cannot have defaults. Pass every argument, or make it a method.")
    return Closure(node, cx.scope)


def _kept(cx: Context, function: Closure) -> Closure:
    """For a name to hold: what it was given stays as it is now, whatever becomes of the variables that had it."""
    scope: Scope | None = function.home
    given = list(function.given)
    while scope and scope.done:
        scope.fixed, given = {name: steady(cx, x) for name, x in scope.fixed.items()}, [*given, *scope.fixed.values()]
        scope = scope.parent
    if any(map(lists_in, given)):
        raise CompileError("a function that was given a list cannot be kept for later. Pass the list at each call.")
    return replace(function, given=tuple(steady(cx, value) for value in function.given))


def _slot(cx: Context, scope: Scope, name: str) -> Slot:
    return Slot(cx, (scope.path, name), f"'{name}'", scope)


def open_scope(cx: Context, arguments: Mapping[str, Value]) -> None:
    scope = cx.scope
    for name in sorted(scope.changing):
        if cx.facts.get((scope.path, name, "may be unset")):
            _slot(cx, scope, name).write(UNTYPED)
            cx.ir.set(cx.ir.variable((scope.path, name, "is set")), 0)
    for name, value in arguments.items():
        if name in scope.changing:
            write(cx, scope, name, value)
        elif isinstance(value, ListValue) and not value.scope:
            scope.fixed[name] = ListValue(cx, value.key, value.is_set, scope)
        else:
            scope.fixed[name] = value
            if isinstance(value, Scalar) and isinstance(value.operand, str) and not scope.ours:
                cx.ir.labels.setdefault(value.operand, Label(f"'{name}'", cx.line, value.type))


def home_of(cx: Context, name: str) -> Scope:
    """That of a name which is set here. Inside a comprehension, := sets one of the function's."""
    scope = cx.scope
    while name not in scope.changing and scope.parent:
        scope = scope.parent
    return scope


def write(cx: Context, scope: Scope, name: str, value: Value) -> None:
    if isinstance(value, Closure) or (isinstance(value, Constant) and isinstance(value.value, dict)):
        if name in scope.fixed or name in scope.sure or _slot(cx, scope, name).type.kind != NOTHING:
            raise CompileError(f"'{name}' is a function or a dict here, so it can be set only once. Use another name.")
        scope.fixed[name] = _kept(cx, value) if isinstance(value, Closure) else value
    elif name in scope.fixed:
        raise CompileError(f"'{name}' is a function or a dict, so it can be set only once. Use another name.")
    elif name != "_":
        _slot(cx, scope, name).write(value)
        scope.sure.add(name)
        if cx.facts.get((scope.path, name, "may be unset")):
            cx.ir.set(cx.ir.variable((scope.path, name, "is set")), 1)


def read(cx: Context, scope: Scope, name: str) -> Value:
    if name == "_":
        raise CompileError("_ is for what is not used. Give this a name.")
    if name not in scope.sure:
        cx.note((scope.path, name, "may be unset"))
        cx.require(cx.ir.variable((scope.path, name, "is set")), f"'{name}' has no value yet")
    return _slot(cx, scope, name).read()


def unpacked(cx: Context, value: Value, targets: Sequence[ast.expr], key: int) -> Sequence[Value]:
    count = len(targets)
    if any(isinstance(target, ast.Starred) for target in targets):
        raise CompileError("* cannot be used in an assignment. Take a slice, as in rest = items[1:].")
    if row := as_tuple(value):
        if len(row.items) != count:
            raise CompileError(f"{len(row.items)} values are given to {count} names. Make the numbers agree.")
        return staged(cx, row, key).items
    items = indexable(cx, value, (key, "unpacked"))
    cx.require(cx.ir.emit("eq", items.size(), count), f"the list does not have just {count} items")
    return [items.item(n) for n in range(count)]
