"""Declared rules: each knows its default, its range, where it comes from and how to read a user's value."""

import dataclasses
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from simulator.files.errors import PakliError
from simulator.files.names import find, fold
from simulator.files.values import as_list, show, truth, whole_number

SOURCES = ("printed", "assumed", "house")


def settle(declaration: object, **fields: Any) -> None:
    """While a frozen declaration is made: put its fields into the one form that all later code relies on."""
    for name, value in fields.items():
        object.__setattr__(declaration, name, value)


@dataclass(frozen=True)
class Rule:
    """A rule that a config can set. Its default decides its sort: a switch, a whole number, or one of `choices`.

    Kernels read it as `rules.<name>`, with any dot as an underscore and a choice as its place in `choices`.
    `readings` are the other plausible values of an assumed rule: by default all others of a switch or a choice.
    A rule with its own `parse` (and `limits`, in words) is for the game's Python functions alone.
    `says` names a variant in reports: a text with {} for the value, or a text for each value.
    """

    name: str
    default: Any
    meaning: str
    _: KW_ONLY
    source: str = "printed"
    low: int | None = None
    high: int | None = None
    choices: Sequence[str] = ()
    readings: Sequence[Any] | None = None
    replaces: Sequence[str] = ()
    parse: Callable[[Any], Any] | None = None
    limits: str = ""
    says: str | Mapping[Any, str] = dataclasses.field(default="", hash=False)

    def __post_init__(self) -> None:
        settle(self, source=find(self.source, SOURCES, f"source of rule '{self.name}'"))
        settle(self, choices=tuple(self.choices), replaces=tuple(as_list(self.replaces)))
        if not (self.parse or self.choices or isinstance(self.default, bool)):
            if self.low is None or self.high is None:
                raise PakliError(f"rule '{self.name}' needs its range: give low= and high=, or choices=.")
            if max(-self.low, self.high) >= 2**31:
                raise PakliError(f"the range of rule '{self.name}' is too wide: keep it within two billion.")
        if isinstance(self.says, Mapping):
            settle(self, says={show(self.read(value)): str(words) for value, words in self.says.items()})
        elif not isinstance(self.says, str) or (self.says and "{}" not in self.says):
            raise PakliError('a rule\'s says= is like "Play to {} points", or like {False: "Draw when you like"}.')
        default, *readings = map(self.read, (self.default, *(self.readings or ())))
        if not self.parse:  # a rule's own parser is given what users type, and its default is taken as it stands
            settle(self, default=default, readings=None if self.readings is None else tuple(readings))

    @property
    def field(self) -> str:
        return self.name.replace(".", "_")

    @property
    def values(self) -> Sequence[Any]:
        """Every value that the rule can have, or only the declared ones if it has its own parser."""
        if self.parse:
            return [self.default, *(self.readings or ())]
        if self.low is not None and self.high is not None:
            return range(self.low, self.high + 1)
        return self.choices or (False, True)

    @property
    def plausible(self) -> list[Any]:
        """The readings of an assumed rule that are worth playing, the default included."""
        others = self.readings if self.readings is not None else () if self.low is not None else self.values
        return [self.default, *(value for value in others if value != self.default)]

    @property
    def range(self) -> str:
        if self.limits:
            return self.limits
        return f"{self.low} to {self.high}" if self.low is not None else ", ".join(map(show, self.values))

    def read(self, value: Any) -> Any:
        if self.parse:
            unset = value is None or (isinstance(value, str) and fold(value) == "none")
            return None if unset and self.default is None else self.parse(value)
        if self.choices:
            return find(show(value), self.choices, "value")
        if isinstance(self.default, bool):
            return truth(value)
        number = whole_number(value)
        if number not in self.values:
            raise PakliError(f"{number} is out of range. Use a value from {self.low} to {self.high}.")
        return number

    def encode(self, value: Any) -> int:
        return list(self.choices).index(value) if self.choices else int(value)

    def sample(self, generator: random.Random) -> Any:
        """Any value, with the ends of the range made likely, since slips hide there."""
        values = self.values
        return generator.choice([values[0], values[-1], generator.choice(values), generator.choice(values)])
