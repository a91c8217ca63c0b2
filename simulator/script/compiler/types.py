"""The types of a script's values. None is declared: each is the join of all that a variable is given."""

from dataclasses import dataclass, replace

NOTHING, BOOL, INT, TEXT, TUPLE, LIST, SET = "nothing", "bool", "int", "text", "tuple", "list", "set"
WORDS = {NOTHING: "None", "NoneType": "None", BOOL: "True or False", INT: "a number", TEXT: "text"}


class CompileError(Exception):
    """Why some code cannot be compiled, and what to write instead."""


@dataclass(frozen=True)
class Type:
    """`kind` is one of the above, or a card, player or zone. `names` are all the texts that it can be."""

    kind: str = NOTHING
    optional: bool = False
    names: tuple[str, ...] = ()
    parts: tuple["Type", ...] = ()

    def __str__(self) -> str:
        return f"a tuple of {len(self.parts)}" if self.kind == TUPLE else WORDS.get(self.kind, f"a {self.kind}")

    @property
    def width(self) -> int:
        """How many numbers hold it."""
        return sum(part.width for part in self.parts) if self.kind == TUPLE else 1

    def join(self, other: "Type", holder: str) -> "Type":
        if self == other:
            return self
        optional, kinds = self.optional or other.optional, {self.kind, other.kind} - {NOTHING}
        if optional and kinds & {TUPLE, LIST, SET}:
            raise CompileError(
                f"{holder} would be now None and now a {min(kinds)}. Start from an empty list, or from zeros."
            )
        if NOTHING in (self.kind, other.kind):
            return replace(other if self.kind == NOTHING else self, optional=optional)
        if kinds == {BOOL, INT}:
            return Type(INT, optional)
        if len(kinds) > 1 or len(self.parts) != len(other.parts):
            raise CompileError(f"{holder} would be now {self} and now {other}. Keep to one sort, or use two names.")
        parts = tuple(a.join(b, holder) for a, b in zip(self.parts, other.parts, strict=True))
        return Type(self.kind, optional, tuple(dict.fromkeys(self.names + other.names)), parts)


NONE_TYPE = Type(NOTHING, optional=True)
