"""Comprehensions and generator expressions. One that asks only what is printed on a supply's cards goes by piles."""

import ast
from collections.abc import Callable, Sequence
from typing import Any

from simulator.script.compiler.context import Context, Scope
from simulator.script.compiler.ir import Instruction, Operand
from simulator.script.compiler.lowering import builtins, primitives, variables
from simulator.script.compiler.parse import has_walrus
from simulator.script.compiler.storage import OF_PILES, WHOLE, ListValue, each
from simulator.script.compiler.types import CompileError
from simulator.script.compiler.values import CountingBody, Generator, Scalar, Value

CARD_BY_CARD = "card by card"  # a fact about one that cannot go by piles


def adder(cx: Context, found: ListValue, key: Any) -> Callable[[Value], Any]:
    return (lambda item: builtins.add_to_set(cx, (key, "add"), found, item)) if found.is_set else found.append


def _bind(cx: Context, target: ast.expr, value: Value) -> None:
    if isinstance(target, ast.Name):
        cx.scope.fixed[target.id] = value
    elif isinstance(target, ast.Tuple | ast.List):
        for part, item in zip(target.elts, variables.unpacked(cx, value, target.elts, cx.key(target)), strict=True):
            _bind(cx, part, item)
    else:
        raise CompileError("a comprehension's item needs a plain name.")


def _is_alike_for_copies(code: Sequence[Instruction], card: Operand, may_fail: bool) -> bool:
    """Whether it changes nothing, and reads nothing of the card but its face."""
    holding = {card}
    for op, result, operands, detail in (*code, *code):  # a loop may carry the card back to an earlier instruction
        if op in ("call", "invoke", "suspend", "store", "return") or (op == "require" and not may_fail):
            return False
        if holding.intersection(operands) and (op, detail) != ("load", "face"):
            if op not in ("copy", "and"):
                return False
            holding.add(result)
    return True


class _Comprehension:
    def __init__(self, cx: Context, node: ast.ListComp | ast.SetComp | ast.GeneratorExp) -> None:
        self.cx, self.node, self.key, outer = cx, node, cx.key(node), cx.scope
        self.first = cx.visit.value_of(cx, node.generators[0].iter)
        self.scope = Scope(self.key, outer.file, outer.names, outer.ours, outer)
        self.found: ListValue | None = None

    def _may_go_by_piles(self) -> bool:
        cx, node = self.cx, self.node
        is_simple = len(node.generators) == 1 and not cx.facts.get((self.key, CARD_BY_CARD))
        return is_simple and primitives.is_supply(cx, self.first) and not has_walrus(node)

    def _filters_only(self, loop: ast.comprehension) -> bool:
        names = [x.id for x in (self.node.elt, loop.target) if isinstance(x, ast.Name)]
        is_last = isinstance(self.node, ast.ListComp) and loop is self.node.generators[-1]
        return is_last and len(loop.ifs) == 1 and len(names) == 2 and names[0] == names[1]

    def _iteration(self, depth: int, item: Value, body: Callable[[Value], Any], user: Scope) -> int:
        """Gives the place in the log at which its own code ends, and that of the body begins."""
        cx, ir, loop = self.cx, self.cx.ir, self.node.generators[depth]
        _bind(cx, loop.target, item)
        if self.found and self._filters_only(loop):
            wanted, end = cx.visit.truth(cx, loop.ifs[0]), len(ir.log)
            self.found.append(item, wanted)
            return end
        skip = ir.block()
        for test in loop.ifs:
            cx.visit.branch(cx, test, passed := ir.block(), skip)
            ir.current = passed
        end = len(ir.log)
        if loop is not self.node.generators[-1]:
            self.loop(body, user, depth + 1)
        elif ir.current.reached:
            value, end = cx.visit.value_of(cx, self.node.elt), len(ir.log)
            with cx.inside(user):
                body(value)
        ir.enter(skip)
        return end

    def loop(self, body: Callable[[Value], Any], user: Scope, depth: int = 0) -> None:
        """The body is lowered in the scope of its `user`."""
        cx, loop = self.cx, self.node.generators[depth]
        with cx.inside(self.scope):
            items = cx.visit.value_of(cx, loop.iter) if depth else self.first
            each(cx, items, lambda item: self._iteration(depth, item, body, user), cx.key(loop))

    def counted(self, body: CountingBody, may_stop: bool) -> None:
        cx, user = self.cx, self.cx.scope
        if not self._may_go_by_piles():
            return self.loop(lambda item: body(item, 1), user)

        def pile(card: Scalar, copies: Operand) -> None:
            start, touched = len(cx.ir.log), len(cx.touched)
            end = self._iteration(0, card, lambda item: body(item, copies), user)
            if len(cx.touched) > touched or not _is_alike_for_copies(cx.ir.log[start:end], card.operand, not may_stop):
                cx.note((self.key, CARD_BY_CARD))

        with cx.inside(self.scope):
            return primitives.each_pile(cx, self.first, pile)

    def collected(self) -> ListValue:
        cx = self.cx
        self.found = ListValue(cx, self.key, isinstance(self.node, ast.SetComp)).empty()
        add = adder(cx, self.found, self.key)
        with cx.perhaps():
            if self._may_go_by_piles() and not cx.facts.get((self.key, WHOLE)) and not self.found.is_set:
                cx.note((self.key, OF_PILES))
                self.counted(lambda item, copies: add(item), False)
            else:
                self.loop(add, cx.scope)
        return self.found


def value_of(cx: Context, node: ast.ListComp | ast.SetComp | ast.GeneratorExp) -> Value:
    own = _Comprehension(cx, node)
    if isinstance(node, ast.GeneratorExp):
        return Generator(lambda body: own.loop(body, cx.scope), counted=own.counted)
    return own.collected()
