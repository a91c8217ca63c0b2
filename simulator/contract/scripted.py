"""What the engine needs of a game that was made from a script."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple, Protocol

import numpy as np


@dataclass(frozen=True, eq=False)
class ScriptVerbs:
    """Kernels that are the same for all scripts, and call each one's code by address. The first six are any game's.

    A script's state holds the truth, and `show(view, reads_words)` fills the mover's view from that, or leaves it to
    each word. After `answer_at_random(state, trace, last_round, last_turn)`, `apply` itself makes and counts the moves
    of random players until it comes to either. Copies of a card that differ have moves of their own, and for one of
    those `first_copy(table, rules, move)` gives the card's own move.
    `clear(state, rules)` and `copy(target, source, rules, imaginable)` touch only the bytes that are in use.
    `read(view, address, packed, card, option)` works out a word. For the cards study,
    `spare_card(state, rules, move, luck)` picks a card, and `exchange(state, rules, card, kind, luck)` replaces it.

    `table`, `state` and `rules` name the fields of its own that they use, as `erased` takes them.
    """

    deal: Any
    legal: Any
    apply: Any
    standing: Any
    resample: Any
    progress: Any
    show: Any
    answer_at_random: Any
    first_copy: Any
    clear: Any
    copy: Any
    spare_card: Any
    exchange: Any
    read: Any
    table: Any
    state: Any
    rules: Any


class Holds(Enum):
    """A ZONE is the cards that the mover knows to be somewhere. SECRETS are those that truly are."""

    NUMBER, CARD, SEAT, ZONE, SECRETS = auto(), auto(), auto(), auto(), auto()


class Observable(NamedTuple):
    """Something of a position, which `read` works out like a word. It is about the seat that is `steps` after the
    mover. With `codes` it is a text, and its value is one of those. One that `needs_history` is right only in
    a game that remembers its mixes."""

    name: str
    address: int
    packed: int
    holds: Holds = Holds.NUMBER
    arity: int = 1
    steps: int = 0
    codes: tuple[int, ...] = ()
    needs_history: bool = False


class Scripted(Protocol):
    """`digest` names its code. Reading a zone among the `observables` leaves its cards in the state, at the offset
    `listed`. `unread` are fields of the table that no learner reads."""

    verbs: ScriptVerbs
    digest: str
    counts_turns: bool
    has_choices: bool
    words: Sequence[Any]
    unread: Sequence[str]

    @property
    def observables(self) -> Sequence[Observable]: ...
    @property
    def offsets(self) -> Mapping[str, int]: ...

    def moves(self, faces: int, spare: int, declared: int) -> int:
        """How many there are, with those for the `spare` copies of cards, which may differ."""

    def with_room(self, cards: int, moves: int) -> Any:
        """The same `Game`, with records that are large enough."""

    def hand(self, state: Any, viewer: int) -> list[int]: ...
    def faults(self, setup: Any, states: np.ndarray) -> Iterable[tuple[int, str]]: ...
    def without_addresses(self, rules: np.ndarray) -> bytes: ...
    def trouble(self, setup: Any, state: Any) -> tuple[str | None, tuple[str, int] | None]: ...
