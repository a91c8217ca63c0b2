"""Calls. A script's functions are compiled into their callers, so a choice can be made at any depth."""

import ast
import functools
import inspect
import linecache
from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import FunctionType
from typing import Any

from simulator.files.modules import user_files
from simulator.script.lowering import expressions, functions, primitives, statements
from simulator.script.lowering.context import ZONES, Context, Scope
from simulator.script.lowering.storage import Slot, in_any_order, lists_in, steady
from simulator.script.lowering.values import (
    BLANK,
    INT,
    NO_VALUE,
    Builtin,
    Known,
    Refusal,
    Single,
    Sort,
    Stream,
    Value,
    number,
)
from simulator.script.machine.routines import Routine
from simulator.script.runtime import prelude
from simulator.script.runtime.memory import FAILED

MAX_CALLS = 20_000  # in all, counting each as often as the function around it is called
MEMORY = Known(type("Memory", (), {})())
Definition = ast.FunctionDef | ast.Lambda
_CHECKED = {"'Card'": "card", "Card": "card", "'Zone'": "zone", "'Player'": "player", "Player": "player"}


@dataclass(frozen=True)
class Function(Value):
    """`home` is the scope in which it was defined, and `given` are arguments that it already has, such as `self`."""

    node: Definition
    home: Scope
    defaults: Mapping[str, Value] = field(default_factory=dict)
    given: tuple[Value, ...] = ()

    @property
    def name(self) -> str:
        return getattr(self.node, "name", "lambda").removeprefix("list_").rstrip("_")


@functools.lru_cache(maxsize=64)
def _definitions(text: str) -> dict[tuple[int, str], list[Definition]]:
    found: dict[tuple[int, str], list[Definition]] = {}
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, Definition):
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            found.setdefault((first, getattr(node, "name", "<lambda>")), []).append(node)
    return found


def function_of(cx: Context, function: FunctionType, *given: Value) -> Function:
    if function not in cx.functions:
        code, is_ours = function.__code__, function.__module__.startswith("simulator.script")
        if not (is_ours or code.co_filename in user_files):
            raise Refusal(functions.why_not(function))
        text = "".join(linecache.getlines(code.co_filename, function.__globals__))
        found = _definitions(text).get((code.co_firstlineno, code.co_name), [])
        if len(found) != 1:
            raise Refusal(f"the text of {function.__name__} cannot be found. Define it with def, on a line of its own.")
        parameters = inspect.signature(function, follow_wrapped=False).parameters.items()
        home = Scope(
            0,
            code.co_filename,
            ChainMap(dict(inspect.getclosurevars(function).nonlocals), function.__globals__),
            is_ours,
        )
        given_by_default = {name: x.default for name, x in parameters if x.default is not x.empty}
        with cx.inside(home):
            defaults = {
                name: cx.constant(name, functools.partial(given_by_default.get, name)) for name in given_by_default
            }
        cx.functions[function] = Function(found[0], home, defaults)
    return replace(cx.functions[function], given=given)


def define(cx: Context, node: Definition) -> Function:
    """A lambda, or a function inside another."""
    if node.args.defaults or any(node.args.kw_defaults):
        raise Refusal("a function inside another cannot have defaults. Pass every argument, or make it a method.")
    return Function(node, cx.scope)


def kept(cx: Context, function: Function) -> Function:
    """For a name to hold: what it was given stays as it is now, whatever becomes of the variables that had it."""
    scope: Scope | None = function.home
    given = list(function.given)
    while scope and scope.done:
        scope.fixed, given = {name: steady(cx, x) for name, x in scope.fixed.items()}, [*given, *scope.fixed.values()]
        scope = scope.parent
    if any(map(lists_in, given)):
        raise Refusal("a function that was given a list cannot be kept for later. Pass the list at each call.")
    return replace(function, given=tuple(steady(cx, value) for value in function.given))


def _own_parts(node: ast.AST) -> Iterator[ast.AST]:
    """All that is in a function, but for what belongs to functions and comprehensions inside it."""
    for child in ast.iter_child_nodes(node):
        if not (isinstance(node, ast.comprehension) and child is node.target):
            yield child
            if not isinstance(child, Definition):
                yield from _own_parts(child)


@functools.lru_cache(maxsize=4096)
def _survey(node: Definition) -> tuple[frozenset[str], bool, bool]:
    """The names that it sets, whether it does so with :=, and whether it returns anywhere but at its end."""
    parts = list(_own_parts(node))
    if any(isinstance(x, ast.Yield | ast.YieldFrom) for x in parts):
        raise Refusal("a script's function cannot yield. Return a list.")
    names = frozenset(x.id for x in parts if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store))
    last = node.body[-1] if isinstance(node.body, list) else None
    early = any(isinstance(x, ast.Return) and x is not last for x in parts)
    return names, any(isinstance(x, ast.NamedExpr) for x in parts), early


def _bound(cx: Context, function: Function, given: Sequence[Value], keywords: Mapping[str, Value]) -> dict[str, Value]:
    own, given = function.node.args, [*function.given, *given]
    if own.vararg or own.kwarg:
        raise Refusal(f"{function.name}() has *args or **keywords. Name each parameter, or pass a list.")
    leading = [*own.posonlyargs, *own.args]
    bound = {parameter.arg: value for parameter, value in zip(leading, given, strict=False)}
    names = [parameter.arg for parameter in (*leading, *own.kwonlyargs)]
    whole = {**function.defaults, **bound, **keywords}
    if len(given) > len(leading) or keywords.keys() & bound.keys() or whole.keys() != set(names):
        wanted = [f"{name}=..." if name in function.defaults else name for name in names[len(function.given) :]]
        raise Refusal(f"those are not the arguments of {function.name}({', '.join(wanted)}).")
    for parameter in leading if function.home.ours else ():
        annotation = ast.unparse(parameter.annotation) if parameter.annotation else ""
        if annotation == "AnyOrder":
            whole[parameter.arg] = in_any_order(whole[parameter.arg])
        elif kind := _CHECKED.get(annotation):
            if isinstance(value := whole[parameter.arg], Single) and value.sort == BLANK.sort:  # from an empty list
                value = Single(Sort(kind), value.operand)
            if not (isinstance(value, Single) and value.sort.kind == kind):
                mend = " Name one of the player's zones." if (kind, str(value)) == ("zone", "a player") else ""
                raise Refusal(f"a {kind} is needed here, and this is {value}.{mend}")
            whole[parameter.arg] = cx.present(value)
    if not function.home.ours and any(isinstance(value, Stream) for value in whole.values()):
        raise Refusal(f"{function.name}() is given a generator. Put it in square brackets.")
    return whole


def inline(cx: Context, function: Function, key: Any, given: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    node, home, r = function.node, function.home, cx.r
    if cx.calling.count(node) > (8 if home.ours else 0):
        raise Refusal(f"{function.name}() calls itself, or is called by what it calls. Write that as a loop.")
    cx.calls += 1
    if cx.calls > MAX_CALLS:
        raise Refusal(f"the script makes more than {MAX_CALLS:,} calls, with every helper written out. Use loops.")
    bound, (changing, has_walrus, returns_early) = _bound(cx, function, given, keywords), _survey(node)
    scope = Scope(cx.path((key, id(node))), home.file, home.names, home.ours, home, changing, copies_reads=has_walrus)
    cx.calling.append(node)
    try:
        with cx.inside(scope):
            statements.open_scope(cx, bound)
            if isinstance(node, ast.Lambda):
                return expressions.value_of(cx, node.body)
            if not returns_early:
                last = node.body[-1]
                statements.run(cx, node.body[:-1] if isinstance(last, ast.Return) else node.body)
                returns = isinstance(last, ast.Return) and last.value and r.now.reached
                return expressions.value_of(cx, last.value) if returns else NO_VALUE  # type: ignore[attr-defined]
            scope.exit = r.block()
            scope.result = Slot(cx, (scope.path, "result"), f"the result of {function.name}()", scope)
            statements.run(cx, [*node.body, _RETURN])
            r.now = scope.exit
            return scope.result.read() if r.now.reached else BLANK
    finally:
        scope.done = True
        cx.calling.pop()


_RETURN = ast.Return(None)


def lower_routine(cx: Context, function: FunctionType) -> Routine:
    """Once in each pass."""
    if (name := function.__name__) not in cx.routines:
        outer, line, calling = cx.r, cx.line, cx.calling
        hint, scratch = getattr(function, "hint", ""), getattr(function, "scratch", None)
        cx.r = cx.routines[name] = Routine(name, function.__code__.co_argcount - 1, hint, scratch)
        cx.line, cx.calling, moved = None, [], cx.assigned[ZONES]
        try:
            given = [Single(Sort(INT), parameter) for parameter in cx.r.parameters]
            with cx.inside(Scope(0, "", {}, ours=True)):
                result = inline(cx, function_of(cx, function, MEMORY), name, given, {})
                cx.r.give(cx.single(result).operand if result is not NO_VALUE else 0)
            cx.r.moves_cards, cx.assigned[ZONES] = cx.assigned[ZONES] > moved, moved
        finally:
            cx.r, cx.line, cx.calling = outer, line, calling
    return cx.routines[name]


def call_routine(cx: Context, function: Any, *given: Value) -> Value:
    called, r = lower_routine(cx, function), cx.r
    result = r.do("call", *(cx.whole(value) for value in given), detail=called.name)
    r.writes |= called.writes
    cx.assigned[ZONES] += called.moves_cards
    if called.can_fail:
        r.require(r.do("slt", FAILED, result), r.do("sub", result, cx.line_code))
    return number(result)


def call(cx: Context, callee: Value, key: Any, given: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    if isinstance(callee, Known) and callable(callee.value):
        if getattr(callee.value, "is_routine", False):
            return call_routine(cx, callee.value, *given[1:])
        callee = functions.builtin(cx, callee.value) or function_of(cx, callee.value)
    if isinstance(callee, Function):
        return inline(cx, callee, key, given, keywords)
    if not isinstance(callee, Builtin):
        raise Refusal(f"this is {callee}, and cannot be called. Take away the ().")
    try:
        inspect.signature(callee.lower).bind(key, *given, **keywords)
    except TypeError:
        raise Refusal(f"{callee.name}() does not take those arguments in a script.") from None
    return callee.lower(key, *given, **keywords)


def _only_looks(cx: Context, parts: Sequence[ast.expr]) -> bool:
    """Whether they change nothing, so that they can be left out, or worked out again."""
    if any(isinstance(inner, ast.NamedExpr) for part in parts for inner in ast.walk(part)):
        return False
    return not cx.has_effects(lambda: _arguments(cx, parts))


def _arguments(cx: Context, parts: Sequence[ast.expr]) -> list[list[Value]]:
    found: list[list[Value]] = []
    for part in parts:
        moves, touched = cx.assigned[ZONES], len(cx.touched)
        values = (
            [expressions.value_of(cx, part.value)]
            if cx.is_trying and isinstance(part, ast.Starred)
            else expressions.spread(cx, part)
        )
        changes = cx.assigned[ZONES] > moves or cx.has_altered(touched)
        if changes and any(isinstance(value, Stream) for own in found for value in own):
            raise Refusal("this changes what a generator before it may go through. Put that in square brackets.")
        found.append(list(values))
        for value in values if cx.is_trying else ():
            if isinstance(value, Stream):
                value.each(lambda item: None)
    return found


def value_of_call(cx: Context, node: ast.Call) -> Value:
    callee, parts = expressions.value_of(cx, node.func), [*node.args, *(keyword.value for keyword in node.keywords)]
    if isinstance(callee, Known) and (callee.value is print or callee.value is breakpoint):
        if not _only_looks(cx, parts):
            raise Refusal("print() is skipped without --debug, so it may only look. Do the rest on a line of its own.")
        return NO_VALUE
    values = _arguments(cx, parts)
    if any(keyword.arg is None for keyword in node.keywords):
        raise Refusal("** cannot be used in play. Name each argument.")
    given = [value for own in values[: len(node.args)] for value in own]
    keywords = {str(keyword.arg): own[0] for keyword, own in zip(node.keywords, values[len(node.args) :], strict=True)}
    result = call(cx, callee, cx.key(node), given, keywords)
    announces = isinstance(callee, Function) and callee.home.ours and callee.name == "announce"
    if announces and not isinstance(parts[0], ast.Name | ast.Constant | ast.Starred) and _only_looks(cx, parts):
        primitives.deduce(
            cx, cx.key(node), result := steady(cx, result), functools.partial(expressions.value_of, cx, parts[0])
        )
    return result


def ours(cx: Context, name: str, key: Any, /, *given: Value, **keywords: Value) -> Value:
    """Call a function of the prelude."""
    return inline(cx, function_of(cx, getattr(prelude, name)), key, given, keywords)


def method(cx: Context, piece: Single, name: str, key: Any, *given: Value) -> Value:
    function = getattr(cx.outline.classes[piece.sort.kind], name)
    return inline(cx, function_of(cx, function, cx.present(piece)), key, given, {})
