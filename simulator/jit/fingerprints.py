"""A hash of functions and of all that they freeze when compiled: constants and helpers, from whatever file."""

import dis
import enum
import sys
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core.types import Type

from simulator.files.disk import digest, digest_of_bytes

# What these packages' functions do is covered by the versions in every entry's name.
_KNOWN = {"numpy", "numba", "simulator", "strategies", *sys.stdlib_module_names}
_PLAIN = (type(None), type(...), bool, int, float, complex, str, bytes, range, slice)


@dataclass(frozen=True)
class Fingerprint:
    """`nonce` is set if something could not be hashed by content. Such code is compiled afresh, and never stored."""

    digest: str
    nonce: str = ""

    def including(self, *parts: object) -> "Fingerprint":
        return replace(self, digest=digest(self.digest, parts))


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


class _Walk:
    def __init__(self) -> None:
        self.seen: dict[int, int] = {}
        self.whole = True

    def contents(self, value: Any, names: Sequence[str] = ()) -> Any:
        """Plain data that stands for a value. Of a module, only the attributes with these names count."""
        if isinstance(value, enum.Enum):
            return self._class(type(value)), value.name
        if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            return repr(value.dtype), value.shape, digest_of_bytes(value.tobytes())
        if isinstance(value, (*_PLAIN, np.dtype)):
            return repr(value)
        if isinstance(value, tuple | list):
            return getattr(value, "_fields", type(value).__name__), [self.contents(item, names) for item in value]
        if isinstance(value, dict):
            return self.contents(list(value.items()), names)
        if isinstance(value, set | frozenset):
            return sorted(repr(self.contents(item, names)) for item in value)
        if isinstance(value, ModuleType):
            used = [name for name in names if name in vars(value)]
            return [(name, self.contents(vars(value)[name], [n for n in names if n != name])) for name in used]
        if isinstance(value, CodeType):
            return value.co_code, value.co_names, value.co_varnames, self.contents(value.co_consts)
        return self._callable(getattr(value, "py_func", value))

    def _callable(self, value: Any) -> Any:
        if isinstance(value, type) and issubclass(value, enum.Enum | tuple | BaseException):
            return self._class(value)
        home = getattr(value, "__module__", None) or type(value).__module__
        name = getattr(value, "__qualname__", None) or getattr(value, "__name__", None)
        if isinstance(value, Type):
            return str(value)
        if callable(value) and name and home.partition(".")[0] in _KNOWN:
            return home, name
        if isinstance(value, FunctionType):
            return self._function(value)
        self.whole = False
        return type(value).__name__

    def _class(self, kind: type) -> Any:
        members = {name: member.value for name, member in getattr(kind, "__members__", {}).items()}
        return kind.__name__, self.contents(
            [members, getattr(kind, "_fields", ()), getattr(kind, "_field_defaults", {})]
        )

    def _function(self, function: FunctionType) -> Any:
        if id(function) in self.seen:
            return self.seen[id(function)]
        self.seen[id(function)] = len(self.seen)
        codes = list(_nested(function.__code__))
        steps = (step for code in codes for step in dis.get_instructions(code))
        loaded = dict.fromkeys(step.argval for step in steps if step.opname == "LOAD_GLOBAL")
        frozen = [function.__globals__[name] for name in loaded if name in function.__globals__]
        frozen += [cell.cell_contents for cell in function.__closure__ or ()]
        names = list(dict.fromkeys(name for code in codes for name in code.co_names))
        return self.contents([function.__code__, function.__defaults__, function.__kwdefaults__, frozen], names)


def fingerprint(*values: Any) -> Fingerprint:
    walk = _Walk()
    return Fingerprint(digest(walk.contents(values)), "" if walk.whole else uuid.uuid4().hex)
