"""Arithmetic, comparisons and truth, with Python's meaning."""

import ast
import operator
from collections.abc import Callable, Mapping
from typing import Any

from simulator.script.lowering import calls
from simulator.script.lowering.context import Context
from simulator.script.lowering.storage import Listing, as_row, fixed_items, in_any_order, series_of
from simulator.script.lowering.values import (
    BOOL,
    INT,
    NOTHING,
    TEXT,
    Known,
    Refusal,
    Row,
    Series,
    Single,
    Sort,
    Value,
    number,
    truth_value,
)
from simulator.script.machine.routines import Operand
from simulator.script.outline import CARD, PLAYER, ZONE
from simulator.script.runtime.memory import LIMIT, NONE, OVERFLOW, UNSTAMPED

_NONE = Sort(NOTHING, optional=True)
_ARITHMETIC: dict[type, tuple[str, Callable[[Any, Any], Any]]] = {
    ast.Add: ("add", operator.add), ast.Sub: ("sub", operator.sub), ast.Mult: ("mul", operator.mul),
    ast.FloorDiv: ("floordiv", operator.floordiv), ast.Mod: ("mod", operator.mod), ast.BitAnd: ("and", operator.and_),
    ast.BitOr: ("or", operator.or_), ast.BitXor: ("xor", operator.xor), ast.LShift: ("shl", operator.lshift),
    ast.RShift: ("ashr", operator.rshift),
}  # fmt: skip


def _has_items(value: Value) -> bool:
    return isinstance(value, Listing | Series) or (isinstance(value, Known) and isinstance(value.value, list))


def _is_text(value: Value) -> bool:
    return str(value) == "text"


def arithmetic(cx: Context, op: ast.operator, left: Value, right: Value, key: Any) -> Value:
    if isinstance(op, ast.Add) and _has_items(left) and _has_items(right):
        return calls.ours(cx, "joined", key, left, right)
    if isinstance(op, ast.Mult) and (_has_items(left) or _has_items(right)):
        return calls.ours(cx, "repeated", key, *((left, right) if _has_items(left) else (right, left)))
    if isinstance(op, ast.Pow):
        return calls.ours(cx, "power", key, left, right)
    if type(op) not in _ARITHMETIC:
        raise Refusal("a script counts in whole numbers. Divide with //.")
    if _is_text(left) or _is_text(right):
        raise Refusal("text cannot be put together in play. Write each text out in full.")
    (does, fold), r, checked = _ARITHMETIC[type(op)], cx.r, not cx.scope.ours
    a, b = cx.whole(left), cx.whole(right)
    if does in ("floordiv", "mod"):
        cx.require(r.do("ne", b, 0), "a number is divided by zero")
    elif does in ("shl", "ashr") and checked:
        cx.require(r.do("ult", b, 32), "a shift is by 0 to 31 places")
    if isinstance(a, int) and isinstance(b, int) and not (does in ("floordiv", "mod", "shl", "ashr") and b <= 0):
        result: Operand = fold(a, b) if b < 64 or does != "shl" else 0
    else:
        result = r.do(does, a, b)
    if does in ("and", "or", "xor") and cx.single(left).sort.kind == cx.single(right).sort.kind == BOOL:
        return truth_value(result)
    if checked and does not in ("floordiv", "mod", "ashr"):
        cx.require(r.do("ult", r.do("add", result, LIMIT), 2 * LIMIT + 1), OVERFLOW)
    return number(result)


def truth(cx: Context, value: Value) -> Operand:
    r = cx.r
    if isinstance(value, Known) and not callable(value.value):
        return int(bool(value.value))
    if isinstance(value, Row):
        return int(bool(value.items))
    if isinstance(value, Listing | Series):
        return r.do("ne", series_of(cx, in_any_order(value), None).size(), 0)
    single = cx.single(value, "something that is true or false")
    there = r.do("ne", single.operand, NONE) if single.sort.optional else 1
    if single.sort.kind in (CARD, PLAYER):
        return there
    if single.sort.kind == ZONE:
        return r.do("and", there, r.do("ne", r.load("size", r.do("select", there, single.operand, 0)), 0))
    return r.do("and", there, r.do("ne", single.operand, 0))


def _note_spelling(cx: Context, one: Value, other: Value) -> None:
    """A text that is compared with what can never equal it is misspelt. That is judged after the whole pass."""
    if isinstance(one, Known) and isinstance(one.value, str) and _is_text(other) and not cx.scope.ours:
        spelt = cx.spellings.setdefault((cx.line, one.value), {})
        spelt |= dict.fromkeys(cx.single(other).sort.names)
        if isinstance(other, Single):
            cx.note(("compared", cx.line, one.value))


def equal(cx: Context, left: Value, right: Value) -> Operand:
    r, rows = cx.r, (as_row(left), as_row(right))
    if rows[0] and rows[1]:
        same: Operand = int(len(rows[0].items) == len(rows[1].items))
        for a, b in zip(rows[0].items, rows[1].items, strict=False):
            same = r.do("and", same, equal(cx, a, b))
        return same
    for one, other in ((left, right), (right, left)):
        _note_spelling(cx, one, other)
        if isinstance(one, Known) and one.value in (None, ...) and not isinstance(other, Single):
            return int(isinstance(other, Known) and other.value is one.value)
        if isinstance(one, Known) and one.value is ...:
            return 0
    if _has_items(left) or _has_items(right):
        raise Refusal("lists cannot be compared. Use len(), or `not` for an empty one, or all(...) over their items.")
    a, b = cx.single(left), cx.single(right)
    if len({INT if x.sort.kind == BOOL else x.sort.kind for x in (a, b)} - {NOTHING}) > 1:
        mend = "Use its name, its kind or a trait." if CARD in (a.sort.kind, b.sort.kind) else "Compare like with like."
        raise Refusal(f"{a} is compared with {b}, and they are never equal. {mend}")
    if any(x.sort == _NONE and y.sort.kind != NOTHING and not y.sort.optional for x, y in ((a, b), (b, a))):
        return 0
    if a.sort.kind == b.sort.kind == CARD:
        return r.do("eq", r.do("and", r.do("xor", a.operand, b.operand), UNSTAMPED), 0)
    return r.do("eq", a.operand, b.operand)


def less(cx: Context, left: Value, right: Value) -> Operand:
    r, rows = cx.r, (as_row(left), as_row(right))
    if not (rows[0] and rows[1]):
        if _is_text(left):
            raise Refusal("texts have no order in play. Use a number, such as NAMES.index(text).")
        return r.do("slt", cx.whole(left), cx.whole(right))
    result: Operand = int(len(rows[0].items) < len(rows[1].items))
    for a, b in reversed(list(zip(rows[0].items, rows[1].items, strict=False))):
        result = r.do("select", equal(cx, a, b), result, less(cx, a, b))
    return result


def _contains(cx: Context, whole: Value, item: Value, key: Any) -> Operand:
    whole = in_any_order(whole)
    if (items := fixed_items(whole)) is not None:
        found: Operand = 0
        for other in items:
            found = cx.r.do("or", found, equal(cx, item, other))
        return found
    if isinstance(whole, Single) and whole.sort.kind == ZONE:
        return truth(cx, calls.method(cx, whole, "__contains__", key, item))
    if _is_text(whole):
        raise Refusal("a script cannot look inside a text. Give the card a trait, or compare with a tuple of texts.")
    if isinstance(whole, Listing) and whole.sort.kind == TEXT:
        _note_spelling(cx, item, Single(whole.sort, 0))
    return truth(cx, calls.ours(cx, "contains", key, whole, item))


def compare(cx: Context, op: ast.cmpop, left: Value, right: Value, key: Any) -> Operand:
    if isinstance(op, ast.Is | ast.IsNot) and not cx.scope.ours:
        plain = [x for x in (left, right) if str(x) not in ("None", "a card", "a player", "a zone")]
        if len(plain) == 2:
            raise Refusal("`is` is for None, cards, players and zones. Compare anything else with ==.")
    if isinstance(op, ast.Eq | ast.NotEq | ast.Is | ast.IsNot):
        result = equal(cx, left, right)
    elif isinstance(op, ast.In | ast.NotIn):
        result = _contains(cx, right, left, key)
    else:
        result = less(cx, *((left, right) if isinstance(op, ast.Lt | ast.GtE) else (right, left)))
    negated = isinstance(op, ast.NotEq | ast.IsNot | ast.NotIn | ast.GtE | ast.LtE)
    return cx.r.do("xor", result, 1) if negated else result


def recode(cx: Context, text: Single, numbers: Mapping[str, int]) -> Operand:
    """The number that stands for a text, among those that it can be."""
    cx.numbered.add(text.sort.names)
    result: Operand = 0
    for name in text.sort.names:
        result = cx.r.do("select", cx.r.do("eq", text.operand, cx.text(name)), numbers[name], result)
    return result


def text_at(cx: Context, names: tuple[str, ...], place: Operand) -> Single:
    result: Operand = 0
    for n, name in enumerate(names):
        result = cx.r.do("select", cx.r.do("eq", place, n), cx.text(name), result)
    return Single(Sort(TEXT, names=names), result)
