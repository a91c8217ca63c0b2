"""What a game's players are asked, the words that they decide by, and what the engine must know of those."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from simulator.contract.records import record
from simulator.contract.rules import settle
from simulator.files.names import find
from simulator.files.values import as_list

DECISION_SORTS = ("turn", "play", "option", "card", "other")


@dataclass(frozen=True)
class Decision:
    """Something that a seat may be asked. `sort` says what the move is:

    turn: a card to play, which opens a turn. play: a further card in the same turn.
    option: how to use the card in `me.card`. card: a card that is not played. other: anything else.

    `moves` names the moves that are no cards (they are numbered after the cards, if it picks cards), or counts them.
    `bans` names those whose worth the cards study should measure. With `per_player`, a count is for each seat.
    """

    name: str
    sort: str = "turn"
    moves: Sequence[str] | int = ()
    bans: Sequence[str] = ()
    per_player: bool = False
    fills_turn: bool = field(default=False, kw_only=True)  # in a script whose turns begin with nothing to choose

    def __post_init__(self) -> None:
        settle(self, sort=find(self.sort, DECISION_SORTS, "sort of decision"))
        settle(self, moves=int(self.moves) if isinstance(self.moves, int | np.integer) else tuple(self.moves))
        settle(self, bans=tuple(dict.fromkeys(find(ban, self.move_names(1), "move") for ban in as_list(self.bans))))

    @property
    def picks_card(self) -> bool:
        return self.sort in ("turn", "play", "card")

    @property
    def opens_turn(self) -> bool:
        return self.sort == "turn"

    @property
    def plays_card(self) -> bool:
        return self.sort in ("turn", "play")

    @property
    def in_turn(self) -> bool:
        return self.fills_turn or self.sort in ("turn", "play", "option")

    def move_names(self, players: int) -> Sequence[str]:
        if isinstance(self.moves, int):
            return [str(n + 1) for n in range(self.moves * (players if self.per_player else 1))]
        return self.moves


@dataclass(frozen=True)
class Word:
    """A word for strategy files: a kernel of `(view)`, `(view, card)` or `(view, card, option)`, and its docstring.

    With `values`, the kernel returns a place in that list, and files compare the word with the quoted names.
    """

    function: Any
    values: Sequence[str] = ()

    @property
    def name(self) -> str:
        return str(self.function.__name__).rstrip("_")

    @property
    def meaning(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @property
    def arity(self) -> int:
        return len(inspect.signature(self.function.py_func).parameters)


class ScriptWord(NamedTuple):
    """The same for a script: machine code, and the numbers that it is given.

    One that `teaches` says what a learner could not easily work out from the view.
    """

    name: str
    meaning: str
    arity: int
    values: Sequence[str]
    address: int
    packed: int
    teaches: bool


class Facts(NamedTuple):
    """What the engine asks of a game. A kernel game's are compiled in, and a script's lie in its rules.

    Those from `opens_turn` on are sets of decisions, as bits.
    """

    seats: int
    kinds: int
    events: int
    endings: int
    decisions: int
    roles: int
    streams: int
    no_card: int
    has_rounds: int
    has_sides: int
    by_score: int
    sign: int
    opens_turn: int
    plays_card: int
    in_turn: int
    picks_card: int
    is_option: int


FACTS = record(dict.fromkeys(Facts._fields, np.int64))
