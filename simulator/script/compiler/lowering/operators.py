"""Arithmetic, comparisons and truth, with Python's meaning."""

import ast
import operator
from collections.abc import Callable, Mapping
from typing import Any

from simulator.script.compiler.context import Context
from simulator.script.compiler.ir import Operand
from simulator.script.compiler.lowering import inlining
from simulator.script.compiler.storage import ListValue, as_tuple, fixed_items, in_any_order, indexable
from simulator.script.compiler.types import BOOL, INT, NONE_TYPE, NOTHING, TEXT, CompileError, Type
from simulator.script.compiler.values import (
    Constant,
    EffectValue,
    Indexable,
    Scalar,
    TupleValue,
    Value,
    number,
    truth_value,
)
from simulator.script.outline import CARD, PLAYER, ZONE
from simulator.script.runtime.memory import LIMIT, NONE, OVERFLOW, UNSTAMPED

_ARITHMETIC: dict[type, tuple[str, Callable[[Any, Any], Any]]] = {
    ast.Add: ("add", operator.add), ast.Sub: ("sub", operator.sub), ast.Mult: ("mul", operator.mul),
    ast.FloorDiv: ("floordiv", operator.floordiv), ast.Mod: ("mod", operator.mod), ast.BitAnd: ("and", operator.and_),
    ast.BitOr: ("or", operator.or_), ast.BitXor: ("xor", operator.xor), ast.LShift: ("shl", operator.lshift),
    ast.RShift: ("ashr", operator.rshift),
}  # fmt: skip


def _has_items(value: Value) -> bool:
    return isinstance(value, ListValue | Indexable) or (isinstance(value, Constant) and isinstance(value.value, list))


def _is_text(value: Value) -> bool:
    return str(value) == "text"


def arithmetic(cx: Context, sign: ast.operator, left: Value, right: Value, key: Any) -> Value:
    if isinstance(sign, ast.Add) and _has_items(left) and _has_items(right):
        return inlining.ours(cx, "joined", key, left, right)
    if isinstance(sign, ast.Mult) and (_has_items(left) or _has_items(right)):
        return inlining.ours(cx, "repeated", key, *((left, right) if _has_items(left) else (right, left)))
    if isinstance(sign, ast.Add) and "a zone" in (str(left), str(right)) and "a number" not in (str(left), str(right)):
        raise CompileError("zones cannot be added. For the cards of both, write [*one, *other].")
    if isinstance(sign, ast.Pow):
        return inlining.ours(cx, "power", key, left, right)
    if type(sign) not in _ARITHMETIC:
        raise CompileError("a script counts in whole numbers. Divide with //.")
    if _is_text(left) or _is_text(right):
        raise CompileError("text cannot be put together in play. Write each text out in full.")
    (op, fold), ir, checked = _ARITHMETIC[type(sign)], cx.ir, not cx.scope.ours
    a, b = cx.whole(left), cx.whole(right)
    if op in ("floordiv", "mod"):
        cx.require(ir.emit("ne", b, 0), "a number is divided by zero")
    elif op in ("shl", "ashr") and checked:
        cx.require(ir.emit("ult", b, 32), "a shift is by 0 to 31 places")
    if isinstance(a, int) and isinstance(b, int) and not (op in ("floordiv", "mod", "shl", "ashr") and b <= 0):
        result: Operand = fold(a, b) if b < 64 or op != "shl" else 0
    else:
        result = ir.emit(op, a, b)
    if op in ("and", "or", "xor") and cx.scalar(left).type.kind == cx.scalar(right).type.kind == BOOL:
        return truth_value(result)
    if checked and op not in ("floordiv", "mod", "ashr"):
        cx.require(ir.emit("ult", ir.emit("add", result, LIMIT), 2 * LIMIT + 1), OVERFLOW)
    return number(result)


def truth(cx: Context, value: Value) -> Operand:
    ir = cx.ir
    if isinstance(value, Constant) and not callable(value.value):
        return int(bool(value.value))
    if isinstance(value, EffectValue):
        return ir.emit("ne", cx.whole(value.start()), 0)
    if isinstance(value, TupleValue):
        return int(bool(value.items))
    if isinstance(value, ListValue | Indexable):
        return ir.emit("ne", value.size if isinstance(value, ListValue) else indexable(cx, value, None).size(), 0)
    scalar = cx.scalar(value, "something that is true or false")
    there = ir.emit("ne", scalar.operand, NONE) if scalar.type.optional else 1
    if scalar.type.kind in (CARD, PLAYER):
        return there
    if scalar.type.kind == ZONE:
        return ir.emit("and", there, ir.emit("ne", ir.load("size", ir.emit("select", there, scalar.operand, 0)), 0))
    return ir.emit("and", there, ir.emit("ne", scalar.operand, 0))


def _note_spelling(cx: Context, one: Value, other: Value) -> None:
    """A text that is compared with what can never equal it is misspelt. That is judged after the whole pass."""
    if isinstance(one, Constant) and isinstance(one.value, str) and _is_text(other) and not cx.scope.ours:
        spelt = cx.spellings.setdefault((cx.line, one.value), {})
        spelt |= dict.fromkeys(cx.scalar(other).type.names)
        if isinstance(other, Scalar):
            cx.note(("compared", cx.line, one.value))


def equal(cx: Context, left: Value, right: Value) -> Operand:
    ir, rows = cx.ir, (as_tuple(left), as_tuple(right))
    if rows[0] and rows[1]:
        same: Operand = int(len(rows[0].items) == len(rows[1].items))
        for a, b in zip(rows[0].items, rows[1].items, strict=False):
            same = ir.emit("and", same, equal(cx, a, b))
        return same
    for one, other in ((left, right), (right, left)):
        _note_spelling(cx, one, other)
        if isinstance(one, Constant) and one.value in (None, ...) and not isinstance(other, Scalar):
            return int(isinstance(other, Constant) and other.value is one.value)
        if isinstance(one, Constant) and one.value is ...:
            return 0
    if _has_items(left) or _has_items(right):
        raise CompileError(
            "lists cannot be compared. Use len(), or `not` for an empty one, or all(...) over their items."
        )
    a, b = cx.scalar(left), cx.scalar(right)
    if len({INT if x.type.kind == BOOL else x.type.kind for x in (a, b)} - {NOTHING}) > 1:
        mend = "Use its name, its kind or a trait." if CARD in (a.type.kind, b.type.kind) else "Compare like with like."
        raise CompileError(f"{a} is compared with {b}, and they are never equal. {mend}")
    if any(x.type == NONE_TYPE and y.type.kind != NOTHING and not y.type.optional for x, y in ((a, b), (b, a))):
        return 0
    if a.type.kind == b.type.kind == CARD:
        return ir.emit("eq", ir.emit("and", ir.emit("xor", a.operand, b.operand), UNSTAMPED), 0)
    return ir.emit("eq", a.operand, b.operand)


def less(cx: Context, left: Value, right: Value) -> Operand:
    ir, rows = cx.ir, (as_tuple(left), as_tuple(right))
    if not (rows[0] and rows[1]):
        if _is_text(left):
            raise CompileError("texts have no order in play. Use a number, such as NAMES.index(text).")
        return ir.emit("slt", cx.whole(left), cx.whole(right))
    result: Operand = int(len(rows[0].items) < len(rows[1].items))
    for a, b in reversed(list(zip(rows[0].items, rows[1].items, strict=False))):
        result = ir.emit("select", equal(cx, a, b), result, less(cx, a, b))
    return result


def _contains(cx: Context, whole: Value, item: Value, key: Any) -> Operand:
    whole = in_any_order(whole)
    if (items := fixed_items(whole)) is not None:
        found: Operand = 0
        for other in items:
            found = cx.ir.emit("or", found, equal(cx, item, other))
        return found
    if isinstance(whole, Scalar) and whole.type.kind == ZONE:
        return truth(cx, inlining.method(cx, whole, "__contains__", key, item))
    if _is_text(whole):
        raise CompileError(
            "a script cannot look inside a text. Give the card a trait, or compare with a tuple of texts."
        )
    if isinstance(whole, ListValue) and whole.type.kind == TEXT:
        _note_spelling(cx, item, Scalar(whole.type, 0))
    return truth(cx, inlining.ours(cx, "contains", key, whole, item))


def compare(cx: Context, op: ast.cmpop, left: Value, right: Value, key: Any) -> Operand:
    if isinstance(op, ast.Is | ast.IsNot) and not cx.scope.ours:
        plain = [x for x in (left, right) if str(x) not in ("None", "a card", "a player", "a zone")]
        if len(plain) == 2:
            raise CompileError("`is` is for None, cards, players and zones. Compare anything else with ==.")
    if isinstance(op, ast.Eq | ast.NotEq | ast.Is | ast.IsNot):
        result = equal(cx, left, right)
    elif isinstance(op, ast.In | ast.NotIn):
        result = _contains(cx, right, left, key)
    else:
        result = less(cx, *((left, right) if isinstance(op, ast.Lt | ast.GtE) else (right, left)))
    negated = isinstance(op, ast.NotEq | ast.IsNot | ast.NotIn | ast.GtE | ast.LtE)
    return cx.ir.emit("xor", result, 1) if negated else result


def recode(cx: Context, text: Scalar, numbers: Mapping[str, int]) -> Operand:
    """The number that stands for a text, among those that it can be."""
    cx.numbered.add(text.type.names)
    result: Operand = 0
    for name in text.type.names:
        result = cx.ir.emit("select", cx.ir.emit("eq", text.operand, cx.text(name)), numbers[name], result)
    return result


def text_at(cx: Context, names: tuple[str, ...], place: Operand) -> Scalar:
    result: Operand = 0
    for n, name in enumerate(names):
        result = cx.ir.emit("select", cx.ir.emit("eq", place, n), cx.text(name), result)
    return Scalar(Type(TEXT, names=names), result)
