"""Where values are kept: variables, and lists of limited length. And loops over anything that has items."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from simulator.contract.records import MAX_DECK
from simulator.script.lowering.context import ZONES, Context, Scope
from simulator.script.lowering.values import (
    BLANK,
    LIST,
    SET,
    TUPLE,
    Known,
    Refusal,
    Row,
    Series,
    Single,
    Sort,
    Stream,
    Value,
    number,
)
from simulator.script.machine.routines import Operand
from simulator.script.outline import CARD, ZONE
from simulator.script.runtime.memory import MAX_LIST, STAMPS, TOKEN

_ITEMS = "the items of a list"
_IN_NO_ORDER = "a set has no order. Use it with len(), in, min(), max() or sum(), or take sorted() of it."


def lift(thing: Any) -> Value:
    return thing if isinstance(thing, Value) else Known(thing)


def as_row(value: Value) -> Row | None:
    if isinstance(value, Known) and isinstance(value.value, tuple):
        return Row(tuple(map(lift, value.value)))
    return value if isinstance(value, Row) else None


def _flatten(cx: Context, value: Value) -> tuple[Sort, list[Operand]]:
    if row := as_row(value):
        parts = [_flatten(cx, item) for item in row.items]
        return Sort(TUPLE, parts=tuple(sort for sort, _ in parts)), [x for _, operands in parts for x in operands]
    if isinstance(value, Listing | Series):
        raise Refusal("a list cannot hold lists. Use a zone, or a tuple, or give each player a variable.")
    single = cx.single(value)
    return single.sort, [single.operand]


def _assemble(sort: Sort, operands: Iterator[Operand]) -> Value:
    if sort.kind == TUPLE:
        return Row(tuple(_assemble(part, operands) for part in sort.parts))
    return Single(sort, next(operands))


class Listing(Value):
    """A list or a set. If it has a name, `scope` is where that name lives."""

    called = "a list"

    def __init__(self, cx: Context, key: Any, is_set: bool = False, scope: Scope | None = None) -> None:
        self.cx, self.key, self.is_set, self.scope = cx, key, is_set, scope
        self.size = cx.r.variable((key, "size"))

    @property
    def sort(self) -> Sort:
        """Of its items."""
        return self.cx.facts.get((self.key, "items"), Sort())

    def _columns(self) -> list[str]:
        columns = [f"list.{self.size}.{n}" for n in range(self.sort.width)]
        self.cx.r.lists |= dict.fromkeys(columns, self.size)
        return columns

    def empty(self) -> "Listing":
        self.cx.r.set(self.size, 0)
        return self

    def get(self, index: Operand) -> Value:
        return _assemble(self.sort, (self.cx.r.load(column, index) for column in self._columns()))

    def put(self, index: Operand, value: Value) -> None:
        sort, operands = _flatten(self.cx, value)
        self.cx.widen((self.key, "items"), sort, _ITEMS)
        for column, operand in zip(self._columns(), operands, strict=False):
            self.cx.r.store(column, index, operand)

    def append(self, value: Value, wanted: Operand = 1) -> None:
        """Unless it is `wanted`, the item is written past the end. That saves a branch."""
        r = self.cx.r
        self.cx.require(r.do("slt", self.size, MAX_LIST), f"a list has at most {MAX_LIST} items")
        self.put(self.size, value)
        r.set(self.size, r.do("add", self.size, wanted))


class Slot:
    """A variable of any one sort."""

    def __init__(self, cx: Context, key: Any, holder: str, scope: Scope | None = None) -> None:
        self.cx, self.key, self.holder, self.scope = cx, key, holder, scope

    @property
    def sort(self) -> Sort:
        return self.cx.facts.get(self.key, Sort())

    def _part(self, n: int) -> "Slot":
        return Slot(self.cx, (self.key, n), self.holder, self.scope)

    def _listing(self) -> Listing:
        return Listing(self.cx, self.key, self.sort.kind == SET, self.scope)

    def read(self) -> Value:
        if self.sort.kind == TUPLE:
            return steady(self.cx, Row(tuple(self._part(n).read() for n in range(len(self.sort.parts)))))
        return self._listing() if self.sort.kind in (LIST, SET) else Single(self.sort, self.cx.r.variable(self.key))

    def write(self, value: Value) -> None:
        cx, row = self.cx, as_row(value)
        if value is BLANK and self.sort.kind in (LIST, SET):
            self._listing().empty()
        elif value is BLANK and self.sort.kind == TUPLE:
            self._write_row(Row((BLANK,) * len(self.sort.parts)))
        elif row:
            self._write_row(staged(cx, row, self.key))
        elif isinstance(value, Listing | Series) or (
            isinstance(value, Known) and isinstance(value.value, list | range)
        ):
            cx.widen(self.key, Sort(SET if isinstance(value, Listing) and value.is_set else LIST), self.holder)
            self._copy(value)
        else:
            single = cx.single(value, "a number, a text, a card, a player, a zone or a list")
            cx.widen(self.key, single.sort, self.holder)
            cx.r.set(cx.r.variable(self.key), single.operand)
            self._label(cx.r.variable(self.key))

    def _write_row(self, row: Row) -> None:
        self.cx.widen(self.key, Sort(TUPLE, parts=(Sort(),) * len(row.items)), self.holder)
        for n, item in enumerate(row.items):
            if inner := as_row(item):
                self._part(n)._write_row(inner)
            else:
                self._part(n).write(item)

    def _label(self, variable: str) -> None:
        if self.scope and not self.scope.ours:
            self.cx.r.labels.setdefault(variable, (self.holder, self.cx.line))

    def _copy(self, value: Value) -> None:
        """Python would share the list and not copy it. That comes to the same only if neither is ever altered."""
        cx, own = self.cx, self._listing()
        if isinstance(value, Listing) and value.key == self.key:
            return
        if isinstance(value, Listing) and value.scope and not value.scope.done:
            cx.aliases.append((self.key, value.key, cx.line))
        elif isinstance(value, Listing) and value.scope:
            cx.aliases += [(self.key, shared, line) for key, shared, line in cx.aliases if key == value.key]
        elif isinstance(value, Known) and isinstance(value.value, list):
            cx.aliases.append((self.key, None, cx.line))
        source = series_of(cx, in_any_order(value), (self.key, "source"))
        if self.key in source.sources:
            source = series_of(cx, listed(cx, source, (self.key, "staged")), None)
        cx.assigned[self.key] += 1
        own.empty()
        each(cx, source, own.append, (self.key, "copy"))
        self._label(own.size)


def steady(cx: Context, value: Value) -> Value:
    """The value as it is now, whatever becomes of the variables that hold it. Lists are left as they are."""
    if isinstance(value, Row):
        return Row(tuple(steady(cx, item) for item in value.items))
    return Single(value.sort, cx.r.do("copy", value.operand)) if isinstance(value, Single) else value


def lists_in(value: Value) -> list[Listing]:
    if isinstance(value, Row):
        return [found for item in value.items for found in lists_in(item)]
    return [value] if isinstance(value, Listing) else []


def staged(cx: Context, row: Row, key: Any) -> Row:
    """A tuple with copies of its lists, so that those can be written over, as when two are swapped."""
    if not any(items.scope for items in lists_in(row)):
        return row
    slot = Slot(cx, (key, "staged"), "the tuple", Scope(0, "", {}, ours=True, done=True))
    slot._write_row(row)
    return as_row(slot.read()) or row


def reference(cx: Context, token: Operand) -> Single:
    """A card, as it is named now."""
    r = cx.r
    return named(cx, r.do("or", token, r.do("shl", r.do("and", r.load("stamp", token), STAMPS), 8)))


def named(cx: Context, reference: Operand) -> Single:
    cx.r.references.add(reference)
    return Single(Sort(CARD), reference)


def number_in_game(cx: Context, piece: Single) -> Operand:
    return cx.r.do("and", piece.operand, TOKEN) if piece.sort.kind == CARD else piece.operand


def cards_in(cx: Context, zone: Operand) -> Series:
    r = cx.r
    zone = r.do("copy", zone)
    return Series(
        lambda: r.load("size", zone),
        lambda place: reference(cx, r.load("cards", r.do("add", r.do("mul", zone, MAX_DECK), place))),
        (ZONES,),
    )


def in_any_order(value: Value) -> Value:
    """A set as a list, for a use in which its order changes nothing."""
    if isinstance(value, Listing) and value.is_set:
        return Listing(value.cx, value.key, False, value.scope)
    if isinstance(value, Known) and isinstance(value.value, set | frozenset):
        return Known(sorted(value.value, key=repr))
    return value


def fixed_items(value: Value) -> Sequence[Value] | None:
    """Those of a tuple or of a constant, if it is one."""
    if isinstance(value, Known) and isinstance(value.value, tuple | list | dict):
        return [lift(item) for item in value.value]
    return value.items if isinstance(value, Row) else None


def series_of(cx: Context, value: Value, key: Any) -> Series:
    if isinstance(value, Series):
        return value
    if isinstance(value, Listing):
        if value.is_set:
            raise Refusal(_IN_NO_ORDER)
        return Series(lambda: value.size, value.get, (value.key,))
    if isinstance(value, Single) and value.sort.kind == ZONE:
        return cards_in(cx, cx.present(value).operand)
    if isinstance(value, Known) and isinstance(span := value.value, range):
        return Series(lambda: len(span), lambda n: number(cx.r.do("add", span.start, cx.r.do("mul", n, span.step))))
    if isinstance(value, Stream) or fixed_items(value) is not None:
        return series_of(cx, listed(cx, value, key), None)
    if isinstance(value, Known) and isinstance(value.value, set | frozenset):
        raise Refusal(_IN_NO_ORDER)
    hint = " For the players use self.seats, and to count use range()." if str(value) == "a number" else ""
    raise Refusal(f"a list or a zone is needed here, and this is {value}.{hint}")


def listed(cx: Context, value: Value, key: Any) -> Listing:
    """A new list with its items."""
    own = Listing(cx, key).empty()
    if (items := fixed_items(value)) is None:
        each(cx, value, own.append, (key, "listed"))
    for item in items or ():
        own.append(item)
    return own


def each(cx: Context, value: Value, body: Callable[[Value], None], key: Any) -> None:
    """A loop. One that moves cards, or gives its list's name to another, goes through a copy as Python would."""
    if isinstance(value, Stream):
        return value.each(body)
    series = series_of(cx, value, (key, "items"))
    before = [
        (source, cx.assigned[source], cx.altered[source], cx.altered[source, "items"]) for source in series.sources
    ]
    if cx.facts.get((key, "needs a copy")):
        series = series_of(cx, listed(cx, series, (key, "copy")), None)
    with cx.r.counting(series.size) as index, cx.perhaps():
        body(series.item(index))
    for source, assigned, altered, set_items in before:
        if cx.assigned[source] > assigned:
            cx.note((key, "needs a copy"))
        is_missed = cx.altered[source, "items"] > set_items and cx.facts.get((key, "needs a copy"))
        if cx.altered[source] > altered or is_missed:
            raise Refusal("this loop alters the list that it goes through. Go through a copy: list(...).")
