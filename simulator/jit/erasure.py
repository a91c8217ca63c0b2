"""Records whose layout is known only at run time, so that one compilation serves games of all shapes.

An erased type has the names of its fields and the types of their items, but no offset and no length. A value of it is
a pointer to the data and one into a table of those. Kernels use it as they use any record.
"""

import functools
import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, errors, types
from numba.core.datamodel import models
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.extending import (
    NativeValue,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    register_model,
    unbox,
)

from simulator.jit.layout import check_index, compiled_type, label_last_access

_WORD = ir.IntType(64)
_POINTERS = [("data", types.voidptr), ("layout", types.CPointer(types.int64))]


class ErasedRecord(types.Type):
    """Its table has its size, and then for each field the offset and the field's own table."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self.fields, self.places, self.entries = dict(fields), dict[str, int](), 1
        for name, kind in fields.items():
            self.places[name], self.entries = self.entries, self.entries + 1 + getattr(kind, "entries", 0)
        super().__init__(f"Erased({', '.join(f'{name}: {kind}' for name, kind in fields.items())})")

    def typeof(self, name: str) -> Any:
        if name not in self.fields:
            raise errors.TypingError(f"Field '{name}' was not found in record with fields ({', '.join(self.fields)})")
        return self.fields[name]

    @property
    def mangling_args(self) -> Any:
        return "Erased", (self._code,)


class ErasedArray(types.Type):
    """Its table has its lengths, and then its item's table. A value has the first length, and points past that."""

    def __init__(self, dtype: Any, ndim: int = 1) -> None:
        self.dtype, self.ndim, self.entries = dtype, ndim, ndim + getattr(dtype, "entries", 0)
        super().__init__(f"ErasedArray({dtype}, {ndim})")

    def item(self, index: Any) -> Any:
        left = self.ndim - (len(index) if isinstance(index, types.BaseTuple) else 1)
        return ErasedArray(self.dtype, left) if left else self.dtype

    @property
    def mangling_args(self) -> Any:
        return "ErasedArray", (self._code,)


register_model(ErasedRecord)(lambda manager, kind: models.StructModel(manager, kind, _POINTERS))
register_model(ErasedArray)(
    lambda manager, kind: models.StructModel(manager, kind, [*_POINTERS, ("count", types.int64)])
)


def erased(dtype: np.dtype[Any], kept: Any = ...) -> Any:
    """`kept` has the fields that kernels may use, each with its own such mapping, or `...` for all of them. In place
    of that, a dtype is a plain record as which the field can be read."""
    if dtype.subdtype:
        return ErasedArray(erased(dtype.base, kept), len(dtype.shape))
    if isinstance(kept, np.dtype) or not dtype.names:
        return compiled_type(kept if isinstance(kept, np.dtype) else dtype)
    kept = dict.fromkeys(dtype.names, ...) if kept is ... else kept
    return ErasedRecord({name: erased(dtype[name], inner) for name, inner in kept.items()})


def _entries(kind: Any, dtype: Any) -> list[int]:
    if isinstance(kind, ErasedArray):
        return [*dtype.shape, *_entries(kind.dtype, dtype.base)]
    if not isinstance(kind, ErasedRecord):
        return []
    fields = ([dtype.fields[name][1], *_entries(inner, dtype[name])] for name, inner in kind.fields.items())
    return [dtype.itemsize, *(entry for own in fields for entry in own)]


@functools.lru_cache(256)
def layout_of(kind: Any, dtype: np.dtype[Any]) -> np.ndarray:
    """The table for records of this dtype. That of a plain record is empty."""
    return np.array(_entries(kind, dtype), np.int64)


def as_argument(kind: Any, value: Any, kept: list[Any]) -> Any:
    """What Python hands over for a parameter of this type. `kept` must outlive the call."""
    if isinstance(kind, types.BaseTuple):
        return tuple(as_argument(part, item, kept) for part, item in zip(kind, value, strict=True))
    if not isinstance(kind, ErasedArray):
        return value
    assert value.flags.c_contiguous
    kept.append(layout_of(kind.dtype, value.dtype))
    return value.ctypes.data, kept[-1].ctypes.data, len(value)


@unbox(ErasedArray)
def _unbox(kind: Any, given: Any, c: Any) -> Any:
    numbers = c.unbox(types.UniTuple(types.int64, 3), given)
    data, layout, count = cgutils.unpack_tuple(c.builder, numbers.value)
    return NativeValue(pointing_at(c.builder, data, layout, count), is_error=numbers.is_error)


def pointing_at(builder: Any, data: Any, layout: Any, *count: Any) -> Any:
    """An erased value, from two addresses."""
    pointers = [builder.inttoptr(data, cgutils.voidptr_t), builder.inttoptr(layout, _WORD.as_pointer())]
    return cgutils.make_anonymous_struct(builder, [*pointers, *count])


def _entry(builder: Any, layout: Any, place: int) -> Any:
    entry = builder.load(builder.gep(layout, [_WORD(place)], inbounds=True))
    entry.set_metadata("invariant.load", builder.module.add_metadata([]))
    return entry


def bytes_of(builder: Any, kind: Any, record: Any) -> tuple[Any, Any]:
    """Where a record begins, erased or not, and its size. Of an erased array, only the first."""
    if isinstance(kind, ErasedArray):
        return builder.extract_value(record, 0), None
    if isinstance(kind, ErasedRecord):
        return builder.extract_value(record, 0), _entry(builder, builder.extract_value(record, 1), 0)
    return builder.bitcast(record, cgutils.voidptr_t), _WORD(kind.size)


def around_first_field(builder: Any, kind: Any, first: Any) -> Any:
    """The erased record that begins with this one."""
    layout = builder.gep(builder.extract_value(first, 1), [_WORD(-1 - min(kind.places.values()))])
    return builder.insert_value(first, layout, 1)


def _read(context: Any, builder: Any, kind: Any, data: Any, layout: Any, label: str) -> Any:
    if isinstance(kind, ErasedRecord):
        return cgutils.make_anonymous_struct(builder, [data, layout])
    if isinstance(kind, ErasedArray):
        return cgutils.make_anonymous_struct(
            builder, [data, builder.gep(layout, [_WORD(1)]), _entry(builder, layout, 0)]
        )
    if isinstance(kind, types.Record):
        return builder.bitcast(data, context.get_value_type(kind))
    number = context.unpack_value(builder, kind, builder.bitcast(data, context.get_data_type(kind).as_pointer()))
    label_last_access(builder, label)
    return number


def _write(context: Any, builder: Any, kind: Any, data: Any, number: Any, label: str) -> None:
    context.pack_value(builder, kind, number, builder.bitcast(data, context.get_data_type(kind).as_pointer()))
    label_last_access(builder, label)


def _field(builder: Any, kind: Any, record: Any, name: str) -> tuple[Any, Any]:
    data, layout = (builder.extract_value(record, n) for n in range(2))
    offset = _entry(builder, layout, kind.places[name])
    return builder.gep(data, [offset], inbounds=True), builder.gep(layout, [_WORD(kind.places[name] + 1)])


def _item(context: Any, builder: Any, sig: Any, args: Any) -> tuple[Any, Any]:
    (kind, index), (data, layout, count) = sig.args[:2], (builder.extract_value(args[0], n) for n in range(3))
    several = isinstance(index, types.BaseTuple)
    given = zip(cgutils.unpack_tuple(builder, args[1]), index, strict=True) if several else [(args[1], index)]
    places = [context.cast(builder, value, own, types.int64) for value, own in given]
    offset, lengths = _WORD(0), [count, *(_entry(builder, layout, n) for n in range(kind.ndim - 1))]
    for axis, length in enumerate(lengths):
        offset = builder.mul(offset, length)
        if axis < len(places):
            check_index(context, builder, places[axis], length)
            offset = builder.add(offset, places[axis])
    if isinstance(kind.dtype, ErasedRecord):
        size = _entry(builder, layout, kind.ndim - 1)
    else:
        size = _WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    return builder.gep(data, [builder.mul(offset, size)], inbounds=True), builder.gep(layout, [_WORD(len(places) - 1)])


@infer_getattr
class _Fields(AttributeTemplate):
    key = ErasedRecord

    def generic_resolve(self, record: Any, name: str) -> Any:
        return record.typeof(name)


@lower_getattr_generic(ErasedRecord)
def _get_field(context: Any, builder: Any, kind: Any, record: Any, name: str) -> Any:
    return _read(context, builder, kind.fields[name], *_field(builder, kind, record, name), name)


@lower_setattr_generic(ErasedRecord)
def _set_field(context: Any, builder: Any, sig: Any, args: Any, name: str) -> None:
    kind, (data, _) = sig.args[0].fields[name], _field(builder, sig.args[0], args[0], name)
    _write(context, builder, kind, data, context.cast(builder, args[1], sig.args[1], kind), name)


@infer_global(operator.getitem)
@infer_global(operator.setitem)
@infer_global(len)
class _Items(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        array, *rest = map(types.unliteral, args)
        if not isinstance(array, ErasedArray):
            return None
        if len(rest) == 2:
            return types.none(array, rest[0], array.dtype)
        return array.item(rest[0])(array, rest[0]) if rest else types.int64(array)


@lower_builtin(operator.getitem, ErasedArray, types.Any)
def _get_item(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return _read(context, builder, sig.return_type, *_item(context, builder, sig, args), f"{sig.return_type} items")


@lower_builtin(operator.setitem, ErasedArray, types.Any, types.Any)
def _set_item(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    _write(context, builder, sig.args[2], _item(context, builder, sig, args)[0], args[2], f"{sig.args[2]} items")
    return context.get_dummy_value()


@lower_builtin(len, ErasedArray)
def _length(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return builder.extract_value(args[0], 2)
