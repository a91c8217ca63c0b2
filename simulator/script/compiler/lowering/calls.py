"""A call expression: its arguments, and what sort of thing is called."""

import ast
import functools
import inspect
from collections.abc import Mapping, Sequence
from typing import Any

from simulator.script.compiler.context import ZONES, Context
from simulator.script.compiler.lowering import builtins, inlining, outlining, primitives
from simulator.script.compiler.lowering.variables import Closure
from simulator.script.compiler.parse import has_walrus
from simulator.script.compiler.storage import fixed_items, steady
from simulator.script.compiler.types import CompileError
from simulator.script.compiler.values import NO_VALUE, Builtin, Constant, Generator, Value


def _call(cx: Context, callee: Value, key: Any, given: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    if isinstance(callee, Constant) and callable(callee.value):
        if getattr(callee.value, "is_routine", False):
            return inlining.call_routine(cx, callee.value, *given[1:])
        callee = builtins.function_value(cx, callee.value)
    if isinstance(callee, Closure):
        return outlining.call_closure(cx, callee, key, given, keywords)
    if not isinstance(callee, Builtin):
        raise CompileError(f"this is {callee}, and cannot be called. Take away the ().")
    try:
        inspect.signature(callee.lower).bind(key, *given, **keywords)
    except TypeError:
        raise CompileError(f"{callee.name}() does not take those arguments in a script.") from None
    return callee.lower(key, *given, **keywords)


def spread(cx: Context, node: ast.expr) -> Sequence[Value]:
    if not isinstance(node, ast.Starred):
        return [cx.visit.value_of(cx, node)]
    if (items := fixed_items(cx.visit.value_of(cx, node.value))) is None:
        raise CompileError("* can spread a list only into another list, as in [*first, *second].")
    return items


def _only_looks(cx: Context, parts: Sequence[ast.expr]) -> bool:
    """Whether they change nothing, so that they can be left out, or worked out again."""
    return not (any(map(has_walrus, parts)) or cx.has_effects(lambda: _arguments(cx, parts)))


def _arguments(cx: Context, parts: Sequence[ast.expr]) -> list[list[Value]]:
    found: list[list[Value]] = []
    for part in parts:
        moves, touched = cx.assigned[ZONES], len(cx.touched)
        values = spread(cx, part.value if cx.is_trying and isinstance(part, ast.Starred) else part)
        changes = cx.assigned[ZONES] > moves or cx.has_altered(touched)
        if changes and any(isinstance(value, Generator) for own in found for value in own):
            raise CompileError("this changes what a generator before it may go through. Put that in square brackets.")
        found.append(list(values))
        for value in values if cx.is_trying else ():
            if isinstance(value, Generator):
                value.each(lambda item: None)
    return found


def value_of_call(cx: Context, node: ast.Call) -> Value:
    callee, parts = cx.visit.value_of(cx, node.func), [*node.args, *(keyword.value for keyword in node.keywords)]
    if isinstance(callee, Constant) and (callee.value is print or callee.value is breakpoint):
        if not _only_looks(cx, parts):
            raise CompileError(
                "print() is skipped without --debug, so it may only look. Do the rest on a line of its own."
            )
        return NO_VALUE
    values = _arguments(cx, parts)
    if any(keyword.arg is None for keyword in node.keywords):
        raise CompileError("** cannot be used in play. Name each argument.")
    given = [value for own in values[: len(node.args)] for value in own]
    keywords = {str(keyword.arg): own[0] for keyword, own in zip(node.keywords, values[len(node.args) :], strict=True)}
    result = _call(cx, callee, cx.key(node), given, keywords)
    announces = isinstance(callee, Closure) and callee.home.ours and callee.name == "announce"
    if announces and not isinstance(parts[0], ast.Name | ast.Constant | ast.Starred) and _only_looks(cx, parts):
        result = steady(cx, result)
        primitives.deduce(cx, cx.key(node), result, functools.partial(cx.visit.value_of, cx, parts[0]))
    return result
