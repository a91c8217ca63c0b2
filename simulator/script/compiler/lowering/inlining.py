"""Writes a function's body into its caller, and calls the routines of the runtime."""

import ast
import functools
import inspect
from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from types import FunctionType
from typing import Any

from simulator.script.compiler import prelude
from simulator.script.compiler.context import ZONES, Context, Scope
from simulator.script.compiler.ir import DEPTH, Function
from simulator.script.compiler.lowering.variables import Closure, open_scope
from simulator.script.compiler.parse import bindings_of, definition_of
from simulator.script.compiler.storage import Slot, in_any_order
from simulator.script.compiler.types import INT, CompileError, Type
from simulator.script.compiler.values import MEMORY, NO_VALUE, UNTYPED, Generator, Scalar, Value, number
from simulator.script.runtime.memory import FAILED

_CHECKED = {"'Card'": "card", "Card": "card", "'Zone'": "zone", "'Player'": "player", "Player": "player"}
_RETURN = ast.Return(None)


def is_ours(function: FunctionType) -> bool:
    return function.__module__.startswith("simulator.script")


def closure_of(cx: Context, function: Any, *given: Value) -> Closure:
    if function not in cx.closures:
        node, parameters = definition_of(function), inspect.signature(function, follow_wrapped=False).parameters
        names = ChainMap(dict(inspect.getclosurevars(function).nonlocals), function.__globals__)
        home = Scope(0, function.__code__.co_filename, names, is_ours(function))
        by_default = {name: x.default for name, x in parameters.items() if x.default is not x.empty}
        with cx.inside(home):
            defaults = {name: cx.constant(name, functools.partial(by_default.get, name)) for name in by_default}
        cx.closures[function] = Closure(node, home, defaults, is_outlinable=hasattr(function, "is_outlinable"))
    return replace(cx.closures[function], given=given)


def bind(cx: Context, function: Closure, given: Sequence[Value], keywords: Mapping[str, Value]) -> dict[str, Value]:
    """The value of each parameter. Those of Pakli's own functions are checked against their annotations."""
    own, given = function.node.args, [*function.given, *given]
    if own.vararg or own.kwarg:
        raise CompileError(f"{function.name}() has *args or **keywords. Name each parameter, or pass a list.")
    leading = [*own.posonlyargs, *own.args]
    bound = {parameter.arg: value for parameter, value in zip(leading, given, strict=False)}
    names = [parameter.arg for parameter in (*leading, *own.kwonlyargs)]
    whole = {**function.defaults, **bound, **keywords}
    if len(given) > len(leading) or keywords.keys() & bound.keys() or whole.keys() != set(names):
        wanted = [f"{name}=..." if name in function.defaults else name for name in names[len(function.given) :]]
        raise CompileError(f"those are not the arguments of {function.name}({', '.join(wanted)}).")
    for parameter in leading if function.home.ours else ():
        annotation = _annotation(parameter)
        if annotation == "AnyOrder":
            whole[parameter.arg] = in_any_order(whole[parameter.arg])
        elif kind := _CHECKED.get(annotation):
            if isinstance(value := whole[parameter.arg], Scalar) and value.type == UNTYPED.type:  # from an empty list
                value = Scalar(Type(kind), value.operand)
            if not (isinstance(value, Scalar) and value.type.kind == kind):
                mend = " Name one of the player's zones." if (kind, str(value)) == ("zone", "a player") else ""
                raise CompileError(f"a {kind} is needed here, and this is {value}.{mend}")
            whole[parameter.arg] = cx.present(value)
    if not function.home.ours and any(isinstance(value, Generator) for value in whole.values()):
        raise CompileError(f"{function.name}() is given a generator. Put it in square brackets.")
    return {name: whole[name] for name in names}


@functools.cache
def _annotation(parameter: ast.arg) -> str:
    return ast.unparse(parameter.annotation) if parameter.annotation else ""


def lower_body(cx: Context, function: Closure, key: Any, bound: Mapping[str, Value]) -> Value:
    """Gives its result."""
    node, home, ir = function.node, function.home, cx.ir
    changing, has_walrus, returns_early = bindings_of(node)
    scope = Scope(cx.path((key, id(node))), home.file, home.names, home.ours, home, changing, copies_reads=has_walrus)
    cx.calling.append(node)
    try:
        with cx.inside(scope):
            open_scope(cx, bound)
            if isinstance(node, ast.Lambda):
                return cx.visit.value_of(cx, node.body)
            if not returns_early:
                result = last.value if isinstance(last := node.body[-1], ast.Return) else None
                cx.visit.run(cx, node.body[:-1] if isinstance(last, ast.Return) else node.body)
                return cx.visit.value_of(cx, result) if result and ir.current.reached else NO_VALUE
            scope.exit = ir.block()
            scope.result = Slot(cx, (scope.path, "return"), f"the result of {function.name}()", scope)
            cx.visit.run(cx, [*node.body, _RETURN])
            ir.current = scope.exit
            return scope.result.read() if ir.current.reached else UNTYPED
    finally:
        scope.done = True
        cx.calling.pop()


def inline(cx: Context, function: Closure, key: Any, given: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    return lower_body(cx, function, key, bind(cx, function, given, keywords))


def ours(cx: Context, name: str, key: Any, /, *given: Value, **keywords: Value) -> Value:
    """Call a function of the prelude."""
    return inline(cx, closure_of(cx, getattr(prelude, name)), key, given, keywords)


def method(cx: Context, piece: Scalar, name: str, key: Any, *given: Value) -> Value:
    """Call one of a zone."""
    function = getattr(cx.outline.classes[piece.type.kind], name)
    return inline(cx, closure_of(cx, function, cx.present(piece)), key, given, {})


@contextmanager
def building(cx: Context, function: Function) -> Iterator[None]:
    """Lower into a new function meanwhile."""
    cx.functions[function.name], moved = function, cx.assigned[ZONES]
    depth = function.emit("copy", DEPTH) if function.has_frame else 0
    with cx.having(ir=function, depth=depth, inlined=0, spared=0, touched=[]):
        yield
    function.moves_cards, cx.assigned[ZONES] = cx.assigned[ZONES] > moved, moved


def lower_routine(cx: Context, routine: Any, has_frame: bool = False) -> Function:
    """A function of `t` and whole numbers, once in each pass."""
    if (name := routine.__name__) not in cx.functions:
        count, hint = routine.__code__.co_argcount - 1, getattr(routine, "hint", "")
        function = Function(name, 3 if has_frame else count, hint, getattr(routine, "scratch", ()))
        function.has_frame = has_frame
        with building(cx, function), cx.having(line=None, scope=Scope(0, "", {}, ours=True), is_deducing=False):
            given = [Scalar(Type(INT), parameter) for parameter in function.parameters[:count]]
            result = inline(cx, closure_of(cx, routine, MEMORY), name, given, {})
            function.ret(cx.scalar(result).operand if result is not NO_VALUE else 0)
    return cx.functions[name]


def call_routine(cx: Context, routine: Any, *given: Value) -> Value:
    called, ir = lower_routine(cx, routine), cx.ir
    result = ir.emit("call", *(cx.whole(value) for value in given), detail=called.name)
    ir.writes |= called.writes
    cx.assigned[ZONES] += called.moves_cards
    if called.can_fail:
        ir.require(ir.emit("slt", FAILED, result), ir.emit("sub", result, cx.line_code))
    return number(result)
