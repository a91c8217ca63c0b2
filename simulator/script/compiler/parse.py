"""Finds the syntax tree of a Python function, and what lowering must know of it beforehand."""

import ast
import functools
import linecache
from collections.abc import Iterator
from types import FunctionType
from typing import NamedTuple

from simulator.script.compiler.types import CompileError

Definition = ast.FunctionDef | ast.Lambda


class Bindings(NamedTuple):
    """The names that a function sets, whether it does so with :=, and whether it returns anywhere but at its end."""

    assigned: frozenset[str]
    has_walrus: bool
    returns_early: bool


@functools.lru_cache(maxsize=64)
def _definitions(text: str) -> dict[tuple[int, str], list[Definition]]:
    found: dict[tuple[int, str], list[Definition]] = {}
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, Definition):
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            found.setdefault((first, getattr(node, "name", "<lambda>")), []).append(node)
    return found


def definition_of(function: FunctionType) -> Definition:
    code = function.__code__
    text = "".join(linecache.getlines(code.co_filename, function.__globals__))
    found = _definitions(text).get((code.co_firstlineno, code.co_name), [])
    if len(found) != 1:
        raise CompileError(
            f"the text of {function.__name__} cannot be found. Define it with def, on a line of its own."
        )
    return found[0]


def _own_parts(node: ast.AST) -> Iterator[ast.AST]:
    """All that is in a function, but for what belongs to functions and comprehensions inside it."""
    waiting = [node]
    while waiting:
        parent = waiting.pop()
        for child in ast.iter_child_nodes(parent):
            if not (isinstance(parent, ast.comprehension) and child is parent.target):
                yield child
                if not isinstance(child, Definition):
                    waiting.append(child)


@functools.lru_cache(maxsize=4096)
def bindings_of(node: Definition) -> Bindings:
    parts = list(_own_parts(node))
    if any(isinstance(x, ast.Yield | ast.YieldFrom) for x in parts):
        raise CompileError("a script's function cannot yield. Return a list.")
    names = frozenset(x.id for x in parts if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store))
    last = node.body[-1] if isinstance(node.body, list) else None
    early = any(isinstance(x, ast.Return) and x is not last for x in parts)
    return Bindings(names, any(isinstance(x, ast.NamedExpr) for x in parts), early)


def returns_value(node: Definition) -> bool:
    results = [x.value for x in _own_parts(node) if isinstance(x, ast.Return) and x.value]
    return any(not (isinstance(x, ast.Constant) and x.value is None) for x in results)


def has_walrus(node: ast.AST) -> bool:
    return any(isinstance(inner, ast.NamedExpr) for inner in ast.walk(node))
