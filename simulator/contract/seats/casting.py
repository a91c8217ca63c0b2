"""Who may get which role or deck: the rules `mirror` and `seat.N`, which every game with roles has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from simulator.contract.rules import Rule
from simulator.files.errors import PakliError
from simulator.files.names import find, match
from simulator.files.values import show

MIRROR = "mirror"
NEVER, SOMETIMES, ALWAYS = MIRRORS = ("never", "sometimes", "always")


@dataclass(frozen=True)
class _OneOf:
    """As a `parse`, it keeps a rule out of the game's own code, and out of searches that try every rule."""

    choices: tuple[str, ...]
    what: str

    def __call__(self, value: Any) -> str:
        return find(show(value), self.choices, self.what)


def is_casting(rule: Rule) -> bool:
    return isinstance(rule.parse, _OneOf)


def casting_rules(roles: Sequence[str], word: str, seats: int, own: Sequence[Rule]) -> list[Rule]:
    """`word` is what the game calls a role. A rule of the game's `own` keeps its name."""

    def rule(name: str, default: Any, meaning: str, parse: _OneOf, says: Any) -> Rule:
        return Rule(name, default, meaning, source="house", parse=parse, limits=", ".join(parse.choices), says=says)

    says = {NEVER: "No mirror matches", SOMETIMES: "Mirror matches too", ALWAYS: "Only mirror matches"}
    rules = [rule(MIRROR, NEVER, f"whether seats have the same {word}", _OneOf(MIRRORS, "value"), says)] * (seats > 1)
    for seat in range(1, seats + 1):
        meaning = f"the {word} that seat {seat} always has"
        rules.append(rule(f"seat.{seat}", None, meaning, _OneOf(tuple(roles), word), f"Seat {seat} has {{}}"))
    return [rule for rule in rules if not match(rule.name, [other.name for other in own])]


class Casting(NamedTuple):
    """`pinned` has a role's number for some seats, which count from 0."""

    mirror: str
    pinned: Mapping[int, int]

    def possible(self, roles: int, players: int) -> list[int]:
        """The roles that can come to the table."""
        is_settled = len(self.pinned) == players or (self.pinned and self.mirror == ALWAYS)
        return sorted(set(self.pinned.values())) if is_settled else list(range(roles))


def read_casting(rules: Sequence[Rule], values: Mapping[str, Any], roles: Sequence[str], players: int) -> Casting:
    given = {rule.name: values[rule.name] for rule in rules if is_casting(rule) and values[rule.name] is not None}
    mirror = given.pop(MIRROR, NEVER)
    pinned = {int(name.removeprefix("seat.")) - 1: roles.index(role) for name, role in given.items()}
    if pinned and max(pinned) >= players:
        raise PakliError(f"seat.{max(pinned) + 1} is set, but there are only {players} players. Take it out.")
    if mirror == ALWAYS and len(set(pinned.values())) > 1:
        raise PakliError(f"mirror is {ALWAYS}, but {' and '.join(given)} differ. Take one of those out.")
    return Casting(mirror, pinned)
