"""The classes and constants that are known to compile to what their Python means. All others are refused."""

import inspect
import linecache
import re
import traceback
from collections.abc import Mapping
from types import BuiltinFunctionType, EllipsisType, FunctionType, MethodType, ModuleType, NoneType
from typing import Any

from simulator.files.errors import PakliError
from simulator.files.modules import quote_line, user_files

# What Python writes into every class, and what only print() asks.
_HARMLESS = {
    "__module__", "__qualname__", "__doc__", "__dict__", "__weakref__", "__firstlineno__", "__static_attributes__",
    "__annotations__", "__annotate_func__", "__annotations_cache__", "__conditional_annotations__", "__slotnames__",
    "__repr__", "__str__", "__format__",
}  # fmt: skip
_MAKING = {"__new__", "__init__", "__hash__", "__reduce__", "__reduce_ex__", "__getnewargs__", "__dir__", "__sizeof__"}
_OURS = ("_t", "_n", "_ref", "_rules", "_declared", "_printed")
_INSTEAD = {
    "__init__": "Give each variable its first value in the class, as in `coins = 10`, or set it at the start of play.",
    "__eq__": "For cards use alike(), or compare a trait.",
}
_PLAIN = (bool, int, str, float, range, NoneType, EllipsisType)
_HOLDING = (tuple, list, set, frozenset, dict)
_CALLED = (FunctionType, BuiltinFunctionType, MethodType, ModuleType, type)


class Written:
    """A class of a script knows the line that made it."""

    _written_at: tuple[str, int] | None = None

    def __init_subclass__(cls) -> None:
        frames = [(x.f_code.co_filename, line) for x, line in traceback.walk_stack(inspect.currentframe())]
        cls._written_at = next((frame for frame in frames if frame[0] in user_files), None)


def refusal(kind: type, name: str, problem: str) -> PakliError:
    """With the first line of the class that has the name."""
    code, place = getattr(getattr(kind, name, None), "__code__", None), getattr(kind, "_written_at", None)
    if code and code.co_filename in user_files:
        return PakliError(quote_line(code.co_filename, code.co_firstlineno, problem))
    if not place:
        return PakliError(problem)
    lines = enumerate(linecache.getlines(place[0])[place[1] - 1 :], place[1])
    line = next((n for n, text in lines if re.search(rf"^[^=#]*\b{re.escape(name)}\b.*[=:]", text)), place[1])
    return PakliError(quote_line(place[0], line, problem))


def own_parts(kind: type) -> list[type]:
    """The classes of the script's own that it is made from."""
    return [part for part in kind.__mro__[:-1] if not part.__module__.startswith("simulator.")]


def check_class(kind: type, also: tuple[str, ...] = ()) -> None:
    """Play makes its objects itself, and gives `==`, `len()` and the like Pakli's own meaning."""
    if type(kind) is not type:
        raise refusal(kind, kind.__name__, f"{kind.__name__} has a metaclass. Make it a plain class.")
    for name in (name for part in own_parts(kind) for name in vars(part)):
        if name in _OURS:
            raise refusal(kind, name, f"the name {name} is Pakli's own. Choose another.")
        if re.fullmatch("__.+__", name) and name not in (*_HARMLESS, *also):
            mend = _INSTEAD.get(name, "Write a method with a plain name, and put no decorator on the class.")
            raise refusal(kind, name, f"{kind.__name__} has {name}, which play would never call. {mend}")


def _acts_as(kind: type, base: type) -> bool:
    """As a named tuple or an IntEnum does."""
    names = {name for name in (*dir(base), "__missing__", "__bool__") if name not in _HARMLESS | _MAKING}
    special = {name for name in names if not name.startswith(("__class", "__init", "__subclass"))}
    return all(inspect.getattr_static(kind, name, None) is inspect.getattr_static(base, name, None) for name in special)


def odd_part(value: Any, depth: int = 0) -> Any:
    """The type of the first thing in a constant that cannot be compiled, or else None."""
    base = next((base for base in (*_PLAIN, *_HOLDING) if isinstance(value, base)), None)
    if not base:
        return None if isinstance(value, _CALLED) else type(value)
    if depth > 20 or not (type(value) is base or _acts_as(type(value), base)):
        return type(value)
    items = (*value, *value.values()) if isinstance(value, Mapping) else value if base in _HOLDING else ()
    return next(filter(None, (odd_part(item, depth + 1) for item in items)), None)
