"""Attributes: those that a script declares, those of Pakli's own classes, and the game's memory behind both."""

import functools
import inspect
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any

from simulator.contract.records import MAX_DECK
from simulator.contract.rules import Rule
from simulator.files.names import did_you_mean
from simulator.jit.masks import WIDTH
from simulator.script.layout import SINGLES
from simulator.script.lowering import calls, functions, primitives
from simulator.script.lowering.context import ZONES, Context
from simulator.script.lowering.storage import Listing, fixed_items, number_in_game
from simulator.script.lowering.values import (
    BOOL,
    INT,
    TEXT,
    Builtin,
    Known,
    Refusal,
    Series,
    Single,
    Sort,
    Value,
    number,
)
from simulator.script.machine.routines import Operand
from simulator.script.outline import CARD, GAME, ZONE, Place, Variable
from simulator.script.runtime import hints, moving

THE_GAME = Single(Sort(GAME), 0)


@dataclass(frozen=True)
class _Array(Value):
    name: str


def sort_of_rule(rule: Rule) -> Sort:
    return Sort(TEXT, names=tuple(rule.choices)) if rule.choices else Sort(BOOL if type(rule.default) is bool else INT)


def _in_memory(cx: Context, name: str) -> Value:
    if name in cx.constants:
        return Known(cx.constants[name])
    if name in primitives.BY_NAME:
        return Builtin(name, functools.partial(primitives.BY_NAME[name], cx))
    return THE_GAME if name == GAME else number(cx.r.load(name)) if name in SINGLES else _Array(name)


def _load(cx: Context, array: str, place: Operand) -> Operand:
    if array == "face" and cx.r.fallback:  # an announcement is being tried out
        calls.call_routine(cx, hints.note_reading, number(place))
    return cx.r.load(array, place)


def item_in_memory(cx: Context, whole: Value, place: Value) -> Value | None:
    return number(_load(cx, whole.name, cx.whole(place))) if isinstance(whole, _Array) else None


def put_in_memory(cx: Context, whole: Value, place: Value, value: Value) -> bool:
    if isinstance(whole, _Array):
        cx.assigned[ZONES] += whole.name == "cards"
        cx.r.store(whole.name, cx.whole(place), cx.whole(value))
    return isinstance(whole, _Array)


def _where(cx: Context, piece: Single, variable: Variable) -> tuple[str, Operand]:
    if variable.owner == CARD:
        return "marks", cx.r.do("add", variable.slot * MAX_DECK, number_in_game(cx, piece))
    return "values", cx.r.do("add", variable.slot, piece.operand)


def _rule(cx: Context, rule: Rule) -> Value:
    if rule.parse:
        raise Refusal(f"the rule {rule.name} has its own parse=, so only cards() and check() can read it.")
    return Single(sort_of_rule(rule), cx.r.load("settings", cx.outline.rules.index(rule)))


def _own_names(cx: Context, kind: str) -> list[str]:
    return [name for name in dir(cx.outline.classes[kind]) if not name.startswith("_")]


def _of_piece(cx: Context, piece: Single, name: str, key: Any) -> Value:
    kind, r = piece.sort.kind, cx.r
    if name in ("_t", "_n", "_ref") and cx.scope.ours:
        return calls.MEMORY if name == "_t" else number(piece.operand if name == "_ref" else number_in_game(cx, piece))
    member = cx.outline.members[kind].get(name)
    if isinstance(member, Place):
        return Single(Sort(ZONE), r.do("add", member.number, piece.operand))
    if isinstance(member, Variable) and member in cx.facts:
        held = r.load(*_where(cx, piece, member))
        r.references |= {held} if cx.facts[member].kind == CARD else set()
        return Single(cx.facts[member], held)
    if isinstance(member, Variable):
        return cx.constant(name, lambda: member.first)
    if member:
        return _rule(cx, member) if isinstance(member, Rule) else Known({k: _rule(cx, x) for k, x in member.items()})
    if kind == CARD and name in cx.printed:
        column, face = list(cx.printed).index(name) * WIDTH, _load(cx, "face", number_in_game(cx, piece))
        return Single(cx.printed[name], r.load("traits", r.do("add", column, face)))
    if name not in dir(cx.outline.classes[kind]) or name.startswith(("__", "_written_at")):
        hint = did_you_mean(name, known := _own_names(cx, kind), f"It has: {', '.join(known)}.")
        raise Refusal(f"{'the game' if kind == GAME else piece} has no '{name}'. {hint}")
    found = inspect.getattr_static(cx.outline.classes[kind], name)
    if type(found) is property and isinstance(found.fget, FunctionType):
        return calls.inline(cx, calls.function_of(cx, found.fget, piece), key, (), {})
    if isinstance(found, FunctionType):
        return calls.function_of(cx, found, piece)
    if type(found) is staticmethod:
        return cx.constant(name, lambda: found.__func__)
    return cx.constant(name, lambda: inspect.getattr_static(cx.outline.classes[kind], name))


def read(cx: Context, owner: Value, name: str, key: Any) -> Value:
    if owner is calls.MEMORY:
        return _in_memory(cx, name)
    if isinstance(owner, Single) and owner.sort.kind in cx.outline.classes:
        return _of_piece(cx, cx.present(owner), name, key)
    if isinstance(owner, Known) and isinstance(owner.value, ModuleType | type) and hasattr(owner.value, name):
        return cx.constant(name, lambda: getattr(owner.value, name))
    if isinstance(owner, Listing | Series) or fixed_items(owner) is not None:
        return functions.method_of_items(cx, owner, name)
    raise Refusal(f"this is {owner}, which has no '{name}' in a script.")


def write(cx: Context, owner: Value, name: str, value: Value) -> None:
    if owner is calls.MEMORY:
        return cx.r.store(name, 0, cx.whole(value))
    if not (isinstance(owner, Single) and owner.sort.kind in cx.outline.classes):
        raise Refusal(f"this is {owner}, which has no '{name}' to set.")
    kind = owner.sort.kind
    if not isinstance(variable := cx.outline.members[kind].get(name), Variable):
        if hasattr(cx.outline.classes[kind], name):
            mend = "Move its cards." if isinstance(variable, Place) else f"Declare a variable, as in `my_{name} = 0`."
            raise Refusal(f"{name} cannot be set in play. {mend}")
        home = "the Script class" if kind == GAME else f"a {kind.capitalize()} class"
        raise Refusal(f"{name} is not declared. Check its spelling, or give it a first value in {home}: `{name} = 0`.")
    if isinstance(value, Listing | Series):
        raise Refusal(f"{name} cannot hold a list. Use a zone, a local name, or a variable of each player.")
    single, holder = cx.single(value), f"'{name}'"
    cx.widen(variable, cx.single(cx.constant(name, lambda: variable.first)).sort.join(single.sort, holder), holder)
    cx.set_at[variable].add(cx.line[1] if cx.line else 0)
    if variable.owner != CARD:
        return cx.r.store(*_where(cx, cx.present(owner), variable), single.operand)
    stored = (cx.present(owner).operand, variable.slot, single.operand)
    calls.call_routine(cx, moving.set_mark, *(Single(Sort(INT), operand) for operand in stored))
    return None
