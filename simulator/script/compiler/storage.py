"""Where values are kept: variables, and lists of limited length. And loops over anything that has items."""

from collections.abc import Iterator, Sequence
from typing import Any

from simulator.script.compiler.context import ZONES, Context, Scope
from simulator.script.compiler.ir import Label, Operand
from simulator.script.compiler.types import LIST, SET, TUPLE, CompileError, Type
from simulator.script.compiler.values import (
    UNTYPED,
    Body,
    Constant,
    Generator,
    Indexable,
    Scalar,
    TupleValue,
    Value,
    number,
)
from simulator.script.outline import CARD, ZONE
from simulator.script.runtime.memory import STAMPS, TOKEN, TOKEN_BITS

# Facts about a list: that it may have just one card of each pile, and that some use of it needs every card.
OF_PILES, WHOLE = "of piles", "whole"
TOO_LONG = "a list has at most {MAX_LIST} items. Keep fewer, or count them in a number"
_ITEMS = "the items of a list"
_IN_NO_ORDER = "a set has no order. Use it with len(), in, min(), max() or sum(), or take sorted() of it."


def lift(thing: Any) -> Value:
    return thing if isinstance(thing, Value) else Constant(thing)


def as_tuple(value: Value) -> TupleValue | None:
    if isinstance(value, Constant) and isinstance(value.value, tuple):
        return TupleValue(tuple(map(lift, value.value)))
    return value if isinstance(value, TupleValue) else None


def _flatten(cx: Context, value: Value) -> tuple[Type, list[Operand]]:
    if row := as_tuple(value):
        parts = [_flatten(cx, item) for item in row.items]
        return Type(TUPLE, parts=tuple(type_ for type_, _ in parts)), [x for _, operands in parts for x in operands]
    if isinstance(value, ListValue | Indexable):
        raise CompileError("a list cannot hold lists. Use a zone, or a tuple, or give each player a variable.")
    scalar = cx.scalar(value)
    return scalar.type, [scalar.operand]


def _assemble(type_: Type, operands: Iterator[Operand]) -> Value:
    if type_.kind == TUPLE:
        return TupleValue(tuple(_assemble(part, operands) for part in type_.parts))
    return Scalar(type_, next(operands))


class ListValue(Value):
    """A list or a set. If it has a name, `scope` is where that name lives."""

    called, needs_copies = "a list", True

    def __init__(self, cx: Context, key: Any, is_set: bool = False, scope: Scope | None = None) -> None:
        self.cx, self.key, self.is_set, self.scope = cx, key, is_set, scope
        self.size = cx.ir.variable((key, "size"))

    @property
    def type(self) -> Type:
        """Of its items."""
        return self.cx.facts.get((self.key, "items"), Type())

    def use_whole(self) -> None:
        if self.needs_copies and self.cx.facts.get((self.key, OF_PILES)):
            self.cx.note((self.key, WHOLE))

    def _columns(self) -> list[str]:
        columns = [f"list.{self.size}.{n}" for n in range(self.type.width)]
        self.cx.ir.lists |= dict.fromkeys(columns, self.size)
        return columns

    def empty(self) -> "ListValue":
        self.cx.first_made.setdefault(self.key, self.cx.moment)
        self.cx.ir.set(self.size, 0)
        return self

    def get(self, index: Operand) -> Value:
        return _assemble(self.type, (self.cx.ir.load(column, index) for column in self._columns()))

    def put(self, index: Operand, value: Value) -> None:
        type_, operands = _flatten(self.cx, value)
        self.cx.widen((self.key, "items"), type_, _ITEMS)
        for column, operand in zip(self._columns(), operands, strict=False):
            self.cx.ir.store(column, index, operand)

    def append(self, value: Value, wanted: Operand = 1) -> None:
        """Unless it is `wanted`, the item is written past the end. That saves a branch."""
        ir = self.cx.ir
        self.cx.require(ir.emit("slt", self.size, ir.load("MAX_LIST")), TOO_LONG)
        self.put(self.size, value)
        ir.set(self.size, ir.emit("add", self.size, wanted))


class Slot:
    """A variable of any one type."""

    def __init__(self, cx: Context, key: Any, holder: str, scope: Scope | None = None) -> None:
        self.cx, self.key, self.holder, self.scope = cx, key, holder, scope

    @property
    def type(self) -> Type:
        return self.cx.facts.get(self.key, Type())

    def _part(self, n: int) -> "Slot":
        return Slot(self.cx, (self.key, n), self.holder, self.scope)

    def _listing(self) -> ListValue:
        return ListValue(self.cx, self.key, self.type.kind == SET, self.scope)

    def read(self) -> Value:
        if self.type.kind == TUPLE:
            return steady(self.cx, TupleValue(tuple(self._part(n).read() for n in range(len(self.type.parts)))))
        return self._listing() if self.type.kind in (LIST, SET) else Scalar(self.type, self.cx.ir.variable(self.key))

    def write(self, value: Value) -> None:
        cx, row = self.cx, as_tuple(value)
        if value is UNTYPED and self.type.kind in (LIST, SET):
            self._listing().empty()
        elif value is UNTYPED and self.type.kind == TUPLE:
            self._write_row(TupleValue((UNTYPED,) * len(self.type.parts)))
        elif row:
            self._write_row(staged(cx, row, self.key))
        elif isinstance(value, ListValue | Indexable) or (
            isinstance(value, Constant) and isinstance(value.value, list | range)
        ):
            cx.widen(self.key, Type(SET if isinstance(value, ListValue) and value.is_set else LIST), self.holder)
            self._copy(value)
        else:
            scalar = cx.scalar(value, "a number, a text, a card, a player, a zone or a list")
            cx.widen(self.key, scalar.type, self.holder)
            cx.ir.set(cx.ir.variable(self.key), scalar.operand)
            self._label(cx.ir.variable(self.key))

    def _write_row(self, row: TupleValue) -> None:
        self.cx.widen(self.key, Type(TUPLE, parts=(Type(),) * len(row.items)), self.holder)
        for n, item in enumerate(row.items):
            if inner := as_tuple(item):
                self._part(n)._write_row(inner)
            else:
                self._part(n).write(item)

    def _label(self, variable: str, items: Type | None = None) -> None:
        if self.scope and not self.scope.ours:
            self.cx.ir.labels.setdefault(variable, Label(self.holder, self.cx.line, self.type, items))

    def _copy(self, value: Value) -> None:
        """Python would share the list and not copy it. That comes to the same only if neither is ever altered."""
        cx, own = self.cx, self._listing()
        if isinstance(value, ListValue) and value.key == self.key:
            return
        if isinstance(value, ListValue) and value.scope and not value.scope.done:
            cx.aliases.append((self.key, value.key, cx.line))
        elif isinstance(value, ListValue) and value.scope:
            cx.aliases += [(self.key, shared, line) for key, shared, line in cx.aliases if key == value.key]
        elif isinstance(value, Constant) and isinstance(value.value, list):
            cx.aliases.append((self.key, None, cx.line))
        if isinstance(value, ListValue) and cx.facts.get((value.key, OF_PILES)):
            cx.note((self.key, OF_PILES))
            value = value if cx.facts.get((self.key, WHOLE)) else one_of_each(value)
        source = indexable(cx, in_any_order(value), (self.key, "source"))
        if self.key in source.sources:
            source = indexable(cx, listed(cx, source, (self.key, "staged")), None)
        cx.assigned[self.key] += 1
        own.empty()
        each(cx, source, own.append, (self.key, "copy"))
        self._label(own.size, own.type)


def steady(cx: Context, value: Value) -> Value:
    """The value as it is now, whatever becomes of the variables that hold it. Lists are left as they are."""
    if isinstance(value, TupleValue):
        return TupleValue(tuple(steady(cx, item) for item in value.items))
    return Scalar(value.type, cx.ir.emit("copy", value.operand)) if isinstance(value, Scalar) else value


def lists_in(value: Value) -> list[ListValue]:
    if isinstance(value, TupleValue):
        return [found for item in value.items for found in lists_in(item)]
    return [value] if isinstance(value, ListValue) else []


def nameless() -> Scope:
    """The scope of a list that no name holds any longer, so that it can be taken over."""
    return Scope(0, "", {}, ours=True, done=True)


def staged(cx: Context, row: TupleValue, key: Any) -> TupleValue:
    """A tuple with copies of its lists, so that those can be written over, as when two are swapped."""
    if not any(items.scope for items in lists_in(row)):
        return row
    slot = Slot(cx, (key, "staged"), "the tuple", nameless())
    slot._write_row(row)
    return as_tuple(slot.read()) or row


def reference(cx: Context, token: Operand) -> Scalar:
    """A card, as it is named now."""
    ir = cx.ir
    return named(cx, ir.emit("or", token, ir.emit("shl", ir.emit("and", ir.load("stamp", token), STAMPS), TOKEN_BITS)))


def named(cx: Context, reference: Operand) -> Scalar:
    cx.ir.references.add(reference)
    return Scalar(Type(CARD), reference)


def number_in_game(cx: Context, piece: Scalar) -> Operand:
    return cx.ir.emit("and", piece.operand, TOKEN) if piece.type.kind == CARD else piece.operand


def place_in_row(cx: Context, row: Operand, length: str, place: Operand) -> Operand:
    """In an array whose rows are as long as the constant of that name says."""
    return cx.ir.emit("add", cx.ir.emit("mul", row, cx.ir.load(length)), place)


def cards_in(cx: Context, zone: Operand) -> Indexable:
    ir = cx.ir
    zone = ir.emit("copy", zone)
    return Indexable(
        lambda: ir.load("size", zone),
        lambda place: reference(cx, ir.load("cards", place_in_row(cx, zone, "ROOM", place))),
        (ZONES,),
    )


def one_of_each(value: Value) -> Value:
    """A list, for a use to which further copies of a card make no difference while they are all still alike."""
    if isinstance(value, ListValue) and value.cx.first_made.get(value.key) == value.cx.moment:
        value = ListValue(value.cx, value.key, value.is_set, value.scope)
        value.needs_copies = False
    return value


def in_any_order(value: Value) -> Value:
    """A set as a list, for a use in which its order changes nothing."""
    if isinstance(value, ListValue) and value.is_set:
        return ListValue(value.cx, value.key, False, value.scope)
    if isinstance(value, Constant) and isinstance(value.value, set | frozenset):
        return Constant(sorted(value.value, key=repr))
    return value


def fixed_items(value: Value) -> Sequence[Value] | None:
    """Those of a tuple or of a constant, if it is one."""
    if isinstance(value, Constant) and isinstance(value.value, tuple | list | dict):
        return [lift(item) for item in value.value]
    return value.items if isinstance(value, TupleValue) else None


def indexable(cx: Context, value: Value, key: Any) -> Indexable:
    if isinstance(value, Indexable):
        return value
    if isinstance(value, ListValue):
        if value.is_set:
            raise CompileError(_IN_NO_ORDER)
        value.use_whole()
        return Indexable(lambda: value.size, value.get, (value.key,))
    if isinstance(value, Scalar) and value.type.kind == ZONE:
        return cards_in(cx, cx.present(value).operand)
    if isinstance(value, Constant) and isinstance(span := value.value, range):
        return Indexable(
            lambda: len(span), lambda n: number(cx.ir.emit("add", span.start, cx.ir.emit("mul", n, span.step)))
        )
    if isinstance(value, Generator) or fixed_items(value) is not None:
        return indexable(cx, listed(cx, value, key), None)
    if isinstance(value, Constant) and isinstance(value.value, set | frozenset):
        raise CompileError(_IN_NO_ORDER)
    hint = " For the players use self.seats, and to count use range()." if str(value) == "a number" else ""
    raise CompileError(f"a list or a zone is needed here, and this is {value}.{hint}")


def listed(cx: Context, value: Value, key: Any) -> ListValue:
    """A new list with its items."""
    own = ListValue(cx, key).empty()
    if (items := fixed_items(value)) is None:
        each(cx, value, own.append, (key, "listed"))
    for item in items or ():
        own.append(item)
    return own


def each(cx: Context, value: Value, body: Body, key: Any) -> None:
    """A loop. One that moves cards, or gives its list's name to another, goes through a copy as Python would."""
    if isinstance(value, Generator):
        return value.each(body)
    indexed = indexable(cx, value, (key, "items"))
    before = [
        (source, cx.assigned[source], cx.altered[source], cx.altered[source, "items"]) for source in indexed.sources
    ]
    if cx.facts.get((key, "needs a copy")):
        indexed = indexable(cx, listed(cx, indexed, (key, "copy")), None)
    with cx.ir.counting(indexed.size) as index, cx.perhaps():
        body(indexed.item(index))
    for source, assigned, altered, set_items in before:
        if cx.assigned[source] > assigned:
            cx.note((key, "needs a copy"))
        is_missed = cx.altered[source, "items"] > set_items and cx.facts.get((key, "needs a copy"))
        if cx.altered[source] > altered or is_missed:
            raise CompileError("this loop alters the list that it goes through. Go through a copy: list(...).")
