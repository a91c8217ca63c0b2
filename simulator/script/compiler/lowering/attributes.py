"""Attributes: those that a script declares, those of Pakli's own classes, and the game's memory behind both."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any

from simulator.contract.rules import Rule
from simulator.files.names import did_you_mean
from simulator.script.compiler.context import MARKS, ZONES, Context
from simulator.script.compiler.ir import Operand
from simulator.script.compiler.lowering import builtins, inlining, outlining, primitives
from simulator.script.compiler.lowering.variables import Closure
from simulator.script.compiler.storage import ListValue, fixed_items, number_in_game, place_in_row
from simulator.script.compiler.types import BOOL, INT, TEXT, CompileError, Type
from simulator.script.compiler.values import (
    MEMORY,
    NO_VALUE,
    Builtin,
    Constant,
    EffectValue,
    Indexable,
    Scalar,
    Value,
    number,
)
from simulator.script.effects.lowering import effect_of
from simulator.script.outline import CARD, GAME, PLAYER, ZONE, DeclaredZone, Variable
from simulator.script.runtime import asking, hints, moving
from simulator.script.runtime.memory import SCALARS

THE_GAME, _PIECES = Scalar(Type(GAME), 0), (GAME, PLAYER, CARD, ZONE)


@dataclass(frozen=True)
class _Array(Value):
    name: str


def type_of_rule(rule: Rule) -> Type:
    return Type(TEXT, names=tuple(rule.choices)) if rule.choices else Type(BOOL if type(rule.default) is bool else INT)


def _named(name: Value) -> str:
    if not (isinstance(name, Constant) and isinstance(name.value, str)):
        raise CompileError("the variable's name is needed here, in quotes.")
    return name.value


def _set_variable(cx: Context, key: Any, owner: Value, name: Value, value: Value) -> Value:
    write(cx, owner, _named(name), value)
    return NO_VALUE


_METHODS: dict[str, Callable[..., Value]] = primitives.BY_NAME | {
    "variable": lambda cx, key, owner, name: read(cx, owner, _named(name), key),
    "set_variable": _set_variable,
}


def _in_memory(cx: Context, name: str) -> Value:
    if name in _METHODS:
        return Builtin(name, functools.partial(_METHODS[name], cx))
    return THE_GAME if name == GAME else number(cx.ir.load(name)) if name in SCALARS else _Array(name)


def _load(cx: Context, array: str, place: Operand) -> Operand:
    if array == "face" and cx.is_deducing:
        inlining.call_routine(cx, hints.note_reading, number(place))
    return cx.ir.load(array, place)


def item_in_memory(cx: Context, whole: Value, place: Value) -> Value | None:
    return number(_load(cx, whole.name, cx.whole(place))) if isinstance(whole, _Array) else None


def put_in_memory(cx: Context, whole: Value, place: Value, value: Value) -> bool:
    if isinstance(whole, _Array):
        cx.assigned[ZONES] += whole.name == "cards"
        cx.ir.store(whole.name, cx.whole(place), cx.whole(value))
    return isinstance(whole, _Array)


def _where(cx: Context, piece: Scalar, variable: Variable) -> tuple[str, Operand]:
    if variable.owner == CARD:
        return "marks", place_in_row(cx, variable.slot, "ROOM", number_in_game(cx, piece))
    return "values", cx.ir.emit("add", variable.slot, piece.operand)


def _rule(cx: Context, rule: Rule) -> Value:
    if rule.parse:
        raise CompileError(f"the rule {rule.name} has its own parse=, so only cards() and check() can read it.")
    return Scalar(type_of_rule(rule), cx.ir.load("settings", cx.outline.rules.index(rule)))


def _own_names(cx: Context, kind: str) -> list[str]:
    return [name for name in dir(cx.outline.classes[kind]) if not name.startswith("_")]


def _of_piece(cx: Context, piece: Scalar, name: str, key: Any) -> Value:
    kind, ir = piece.type.kind, cx.ir
    if name in ("_t", "_n", "_ref") and cx.scope.ours:
        return MEMORY if name == "_t" else number(piece.operand if name == "_ref" else number_in_game(cx, piece))
    member = cx.outline.members[kind].get(name)
    if isinstance(member, DeclaredZone):
        return Scalar(Type(ZONE), ir.emit("add", member.number, piece.operand))
    if isinstance(member, Variable) and member in cx.facts:
        held = ir.load(*_where(cx, piece, member))
        ir.references |= {held} if cx.facts[member].kind == CARD else set()
        return Scalar(cx.facts[member], held)
    if isinstance(member, Variable):
        return cx.constant(name, lambda: member.first)
    if member:
        return _rule(cx, member) if isinstance(member, Rule) else Constant({k: _rule(cx, x) for k, x in member.items()})
    if kind == CARD and name in cx.printed:
        column, face = list(cx.printed).index(name), _load(cx, "face", number_in_game(cx, piece))
        return Scalar(cx.printed[name], ir.load("traits", place_in_row(cx, column, "WIDTH", face)))
    if kind == CARD and name in cx.outline.effects:
        return effect_of(cx, piece, name, lambda: _load(cx, "face", number_in_game(cx, piece)))
    if kind == CARD and name in cx.outline.texts:
        raise CompileError(f"{name} is free text, which is only printed. To read it in play, give it choices=.")
    if name not in dir(cx.outline.classes[kind]) or name.startswith(("__", "_written_at")):
        hint = did_you_mean(name, known := _own_names(cx, kind), f"It has: {', '.join(known)}.")
        raise CompileError(f"{'the game' if kind == GAME else piece} has no '{name}'. {hint}")
    found = inspect.getattr_static(cx.outline.classes[kind], name)
    if type(found) is property and isinstance(found.fget, FunctionType):
        getter = builtins.function_value(cx, found.fget, piece)
        assert isinstance(getter, Closure)
        return outlining.call_closure(cx, getter, key, (), {})
    if isinstance(found, FunctionType):
        return builtins.function_value(cx, found, piece)
    if type(found) is staticmethod:
        return cx.constant(name, lambda: found.__func__)
    return cx.constant(name, lambda: inspect.getattr_static(cx.outline.classes[kind], name))


def read(cx: Context, owner: Value, name: str, key: Any) -> Value:
    if owner is MEMORY:
        return _in_memory(cx, name)
    if isinstance(owner, Scalar) and owner.type.kind in _PIECES:
        return _of_piece(cx, cx.present(owner), name, key)
    if isinstance(owner, EffectValue):
        return owner.amount(name)
    if isinstance(owner, Constant) and isinstance(owner.value, ModuleType | type) and hasattr(owner.value, name):
        return cx.constant(name, lambda: getattr(owner.value, name))
    if isinstance(owner, ListValue | Indexable) or fixed_items(owner) is not None:
        return builtins.method_of_items(cx, owner, name)
    raise CompileError(f"this is {owner}, which has no '{name}' in a script.")


def write(cx: Context, owner: Value, name: str, value: Value) -> None:
    if owner is MEMORY:
        return cx.ir.store(name, 0, cx.whole(value))
    if not (isinstance(owner, Scalar) and owner.type.kind in _PIECES):
        raise CompileError(f"this is {owner}, which has no '{name}' to set.")
    kind = owner.type.kind
    if not isinstance(variable := cx.outline.members[kind].get(name), Variable):
        if hasattr(cx.outline.classes[kind], name):
            mend = (
                "Move its cards."
                if isinstance(variable, DeclaredZone)
                else f"Declare a variable, as in `my_{name} = 0`."
            )
            raise CompileError(f"{name} cannot be set in play. {mend}")
        home = "the Script class" if kind == GAME else f"a {kind.capitalize()} class"
        raise CompileError(
            f"{name} is not declared. Check its spelling, or give it a first value in {home}: `{name} = 0`."
        )
    if isinstance(value, ListValue | Indexable):
        raise CompileError(f"{name} cannot hold a list. Use a zone, a local name, or a variable of each player.")
    scalar, holder = cx.scalar(value), f"'{name}'"
    cx.widen(variable, cx.scalar(cx.constant(name, lambda: variable.first)).type.join(scalar.type, holder), holder)
    cx.set_at[variable].add(cx.line[1] if cx.line else 0)
    if variable.owner == PLAYER and name in cx.choices and cx.choices[name].how == asking.SECRET:
        secret = place_in_row(cx, cx.number_of(asking.SECRET, name), "SEATS", cx.present(owner).operand)
        cx.ir.store("sealed", secret, 0)
    if variable.lasts and scalar.type.kind in (CARD, ZONE):
        raise CompileError(f"the lasting mark {name} cannot hold {scalar}. Keep a number, a text or a player in it.")
    if variable.owner != CARD:
        return cx.ir.store(*_where(cx, cx.present(owner), variable), scalar.operand)
    cx.assigned[MARKS] += 1
    stored = (cx.present(owner).operand, variable.slot, scalar.operand)
    inlining.call_routine(cx, moving.set_mark, *(Scalar(Type(INT), operand) for operand in stored))
    return None
