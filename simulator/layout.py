"""How kernels see a record: like numba's own, but its arrays have no negative indices.

Counting back from the end costs three instructions at every index, a quarter of the engine's work. Without it, a
stray -1 is also caught by the bounds checks instead of quietly meaning the last seat.
"""

import functools
import operator
from typing import Any

import numpy as np
from numba import from_dtype
from numba.core import cgutils, types
from numba.core.datamodel import models
from numba.extending import lower_builtin, register_model
from numba.np import arrayobj


class Field(types.NestedArray):
    """An array inside a record."""


register_model(Field)(models.NestedArrayModel)


@functools.cache
def compiled_type(dtype: np.dtype[Any]) -> Any:
    if dtype.subdtype:
        return Field(compiled_type(dtype.base), dtype.shape)
    if not dtype.fields:
        return from_dtype(dtype)
    fields = [(name, {"type": compiled_type(spec[0]), "offset": spec[1]}) for name, spec in dtype.fields.items()]
    return types.Record(fields, dtype.itemsize, True)


def array_of(dtype: Any, dimensions: int = 1) -> Any:
    return types.Array(compiled_type(np.dtype(dtype)), dimensions, "C")


def _locate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    """A pointer to the item, or None if the index is a slice or picks a whole row."""
    field, index = sig.args[:2]
    several = isinstance(index, types.BaseTuple)
    kinds, values = (list(index), cgutils.unpack_tuple(builder, args[1])) if several else ([index], [args[1]])
    if len(kinds) != field.ndim or not all(isinstance(kind, types.Integer) for kind in kinds):
        return None
    places = [context.cast(builder, value, kind, types.intp) for value, kind in zip(values, kinds, strict=True)]
    array = context.make_array(field)(context, builder, args[0])
    return cgutils.get_item_pointer(context, builder, field, array, places, boundscheck=context.enable_boundscheck)


@lower_builtin(operator.getitem, Field, types.Integer)
@lower_builtin(operator.getitem, Field, types.BaseTuple)
def _get(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    pointer = _locate(context, builder, sig, args)
    if pointer is not None:
        return arrayobj.load_item(context, builder, sig.args[0], pointer)
    usual = arrayobj.getitem_array_tuple if isinstance(sig.args[1], types.BaseTuple) else arrayobj.getitem_arraynd_intp
    return usual(context, builder, sig, args)


@lower_builtin(operator.setitem, Field, types.Any, types.Any)
def _set(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    pointer = _locate(context, builder, sig, args)
    if pointer is None:
        return arrayobj.setitem_array(context, builder, sig, args)
    field = sig.args[0]
    arrayobj.store_item(context, builder, field, context.cast(builder, args[2], sig.args[2], field.dtype), pointer)
    return context.get_dummy_value()
