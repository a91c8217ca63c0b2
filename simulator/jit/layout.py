"""How kernels see a record: like numba's own, with two changes that take a third off the engine's work.

Its arrays have no negative indices, so a stray -1 is caught by the bounds checks instead of meaning the last seat.
And LLVM is told that different fields never overlap, so writing to a hand does not make it read the rules again.
"""

import functools
import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype
from numba.core import cgutils, errors, types
from numba.core.datamodel import models
from numba.extending import lower_builtin, lower_getattr_generic, lower_setattr_generic, register_model
from numba.np import arrayobj


class Field(types.NestedArray):
    """An array inside a record."""


class KernelRecord(types.Record):
    """A record whose arrays are Fields."""

    def typeof(self, key: str) -> Any:
        if key not in self.fields:
            raise errors.TypingError(f"Field '{key}' was not found in record with fields ({', '.join(self.fields)})")
        return super().typeof(key)

    def can_convert_to(self, context: Any, other: Any) -> None:
        """Never: two games' records may begin alike, and must not share compiled code."""


register_model(Field)(models.NestedArrayModel)
register_model(KernelRecord)(models.RecordModel)


@functools.cache
def compiled_type(dtype: np.dtype[Any]) -> Any:
    if dtype.subdtype:
        return Field(compiled_type(dtype.base), dtype.shape)
    if not dtype.fields:
        return from_dtype(dtype)
    fields = [(name, {"type": compiled_type(spec[0]), "offset": spec[1]}) for name, spec in dtype.fields.items()]
    return KernelRecord(fields, dtype.itemsize, True)


def label_last_access(builder: Any, label: str) -> None:
    """Promise that the load or store just made overlaps none that has another label."""
    metadata = builder.module.add_metadata
    kind = metadata([label, metadata(["pakli"]), cgutils.intp_t(0)])
    access = next(i for i in reversed(builder.block.instructions) if isinstance(i, ir.LoadInstr | ir.StoreInstr))
    access.set_metadata("tbaa", metadata([kind, kind, cgutils.intp_t(0)]))


def _is_number(kind: Any) -> bool:
    return isinstance(kind, types.Number | types.Boolean)


@lower_getattr_generic(KernelRecord)
def _get_field(context: Any, builder: Any, record: Any, value: Any, name: str) -> Any:
    result = arrayobj.record_getattr(context, builder, record, value, name)
    if _is_number(record.typeof(name)):
        label_last_access(builder, name)
    return result


@lower_setattr_generic(KernelRecord)
def _set_field(context: Any, builder: Any, sig: Any, args: Any, name: str) -> None:
    arrayobj.record_setattr(context, builder, sig, args, name)
    if _is_number(sig.args[0].typeof(name)):
        label_last_access(builder, name)


def _label_item(builder: Any, field: Any) -> None:
    if _is_number(field.dtype):
        label_last_access(builder, f"{field.dtype} {field.shape}")


def check_index(context: Any, builder: Any, place: Any, length: Any) -> None:
    if context.enable_boundscheck:  # unsigned, so one comparison checks both ends
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", place, length)):
            context.call_conv.return_user_exc(builder, IndexError, ("index is out of bounds",))


def _locate(context: Any, builder: Any, sig: Any, args: Any) -> tuple[Any, int]:
    """A pointer to the item or row, and how many axes the index leaves. None for a slice."""
    field, index = sig.args[:2]
    several = isinstance(index, types.BaseTuple)
    kinds, values = (list(index), cgutils.unpack_tuple(builder, args[1])) if several else ([index], [args[1]])
    if not all(isinstance(kind, types.Integer) for kind in kinds):
        return None, 0
    places = [context.cast(builder, value, kind, types.intp) for value, kind in zip(values, kinds, strict=True)]
    for place, length in zip(places, field.shape, strict=False):
        check_index(context, builder, place, cgutils.intp_t(length))
    left = field.ndim - len(places)
    places += [cgutils.intp_t(0)] * left
    array = context.make_array(field)(context, builder, args[0])
    return cgutils.get_item_pointer(context, builder, field, array, places), left


@lower_builtin(operator.getitem, Field, types.Integer)
@lower_builtin(operator.getitem, Field, types.BaseTuple)
def _get(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    field, (pointer, left) = sig.args[0], _locate(context, builder, sig, args)
    if pointer is None:
        return arrayobj.getitem_array_tuple(context, builder, sig, args)
    if left:
        whole = context.make_array(field)(context, builder, args[0])
        shape, strides = (cgutils.unpack_tuple(builder, part)[-left:] for part in (whole.shape, whole.strides))
        return arrayobj.make_view(context, builder, field, whole, sig.return_type, pointer, shape, strides)._getvalue()
    item = arrayobj.load_item(context, builder, field, pointer)
    _label_item(builder, field)
    return item


@lower_builtin(operator.setitem, Field, types.Any, types.Any)
def _set(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    field, (pointer, left) = sig.args[0], _locate(context, builder, sig, args)
    if pointer is None or left:
        return arrayobj.setitem_array(context, builder, sig, args)
    arrayobj.store_item(context, builder, field, context.cast(builder, args[2], sig.args[2], field.dtype), pointer)
    _label_item(builder, field)
    return context.get_dummy_value()
