"""The cards, zones and players that a script handles. `_t` is the game's memory, and `_n` a piece's number in it.

A script's own classes may take any of these names for themselves, so no method here calls another by its public name.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from simulator.contract import decks
from simulator.files.names import find
from simulator.script.declared import Trait
from simulator.script.permitted import Written
from simulator.script.runtime import asking, history, knowing, moving
from simulator.script.runtime.asking import BEGIN, CHOOSE, PLAY, POINT, SECRET, TURN
from simulator.script.runtime.memory import AnyOrder, Memory, ScriptError

SEEN_BY = ("all", "owner", "side", "others", "nobody")
SUITS = ("clubs", "diamonds", "hearts", "spades")
_COURT = {11: "jack", 12: "queen", 13: "king", 14: "ace"}


class Piece(Written):
    _t: Memory
    _n: int

    @property
    def game(self) -> Any:
        """The script, for its rules and its shared zones."""
        return self._t.game


def seats_of(t: Memory, players: AnyOrder) -> int:
    """As bits: None, a player, or several."""
    if players is None:
        return 0
    if isinstance(players, Player):
        return 1 << players._n
    seats = 0
    for player in players:
        seats |= 1 << number_of(player)
    return seats


def number_of(player: "Player") -> int:
    return player._n


def _audience(t: Memory, players: Any) -> int:
    return int((1 << t.players) - 1 if players is Ellipsis else seats_of(t, players))


def _several(t: Memory, seat: int, name: str, options: Any, count: int, or_else: str | None, about: Any) -> Any:
    """Each keeps the reference that it had at the start, so that no made-up world takes two of them for one card."""
    t.number_of("feature", "several")
    left = list(options)
    chosen: list[Any] = []
    takes_all = or_else is None and count >= len(left)
    while left and len(chosen) < count:
        t.picks_left = count - len(chosen)
        picked = left[0] if takes_all else t.ask(seat, CHOOSE, name, left, or_else, about)
        if picked is None:
            break
        chosen.append(left.pop(left.index(picked)))
    t.picks_left = 0
    return chosen


class Card(Piece):
    """Made by a script, it stands for all the copies of one card in the deck. In play, each is one piece of card."""

    def __init__(self, name: str, copies: Any = None, *, kind: str = "", **traits: Any) -> None:
        """Without `copies` it has one, or in a game with decks none but theirs."""
        self._declared = decks.Card(str(name), kind or str(name), copies, traits)

    @property
    def _printed(self) -> decks.Card:
        return self._t.printed[self._t.face[self._n]] if "_t" in vars(self) else self._declared

    @property
    def _ref(self) -> int:
        """In Python a card is one object, however it was named. So this is always its latest reference."""
        return history.reference_to(self._t, self._n)

    def __repr__(self) -> str:
        return self._printed.name

    @property
    def name(self) -> str:
        return self._printed.name

    @property
    def kind(self) -> str:
        return self._printed.kind

    @property
    def copies(self) -> int:
        """Outside play only."""
        return 1 if self._declared.copies is None else self._declared.copies

    @property
    def face_down(self) -> bool:
        return bool(self._t.down[self._n])

    @property
    def owner(self) -> "Player | None":
        """Whose zone it lies in."""
        seat = self._t.owner[self._t.zone[self._n]]
        return self._t.player(seat) if seat >= 0 else None

    def alike(self, other: "Card") -> bool:
        """Whether the two are copies of one card."""
        return bool(self._t.face[self._n] == self._t.face[other._n])

    def move(self, to: "Zone", face_down: bool = False, bottom: bool = False) -> None:
        moving.move(self._t, self._ref, to._n, bool(face_down))
        if bottom:
            moving.sink(self._t, to._n)

    def show(self, to: Any = ...) -> None:
        knowing.show(self._t, self._ref, _audience(self._t, to), to is Ellipsis)

    def no_effect(self) -> None:
        """Count it as played for nothing."""
        self._t.wasted[self._t.kind_of[self._t.face[self._n]]] += 1


class PlayingCard(Card):
    suit = Trait("clubs", "its suit", choices=SUITS)
    rank = Trait(2, "2 to 10, then jack 11, queen 12, king 13 and ace 14", low=2, high=14)


def standard_deck(ranks: Iterable[int] = range(2, 15), copies: int = 1) -> list[Card]:
    """The 52 cards, or those of some ranks. A card's kind is its rank."""
    names = {rank: _COURT.get(rank, str(rank)) for rank in ranks}
    return [
        PlayingCard(f"{name} of {suit}", copies, kind=name, suit=suit, rank=rank)
        for suit in SUITS
        for rank, name in names.items()
    ]


class Zone(Piece):
    """A place for cards: shared in a script, and one for each seat in a player."""

    def __init__(
        self,
        seen_by: str = "all",
        *,
        ordered: bool | None = None,
        starts_with: Callable[[Any], Any] | None = None,
        holds: Callable[[Any], Any] | None = None,
    ) -> None:
        self._seen_by = find(seen_by, SEEN_BY, "seen_by")
        self._ordered = self._seen_by not in ("owner", "side") if ordered is None else ordered
        self._starts_with, self._holds = starts_with, holds

    def __repr__(self) -> str:
        return repr(list(self)) if "_t" in vars(self) else f"Zone({self._seen_by!r})"

    def __len__(self) -> int:
        return int(self._t.size[self._n])

    def __iter__(self) -> Iterator[Card]:
        """Over the cards that it has now, from the bottom."""
        return iter(self._t.cards_in(self._n))

    def __reversed__(self) -> Iterator[Card]:
        return reversed(self._t.cards_in(self._n))

    def __contains__(self, card: Card) -> bool:
        return bool(self._t.zone[card._n] == self._n)

    def __getitem__(self, place: int) -> Any:
        if isinstance(place, slice):
            return self._t.cards_in(self._n)[place]
        return self._t.card(moving.card_at(self._t, self._n, place))

    @property
    def top(self) -> Any:
        return self._t.card(moving.card_at(self._t, self._n, -1))

    def random(self) -> Any:
        """Any of its cards, which stays where it is."""
        return self._t.named(knowing.pick(self._t, moving.any_card(self._t, self._n), 0))

    def deal(self, count: int, to: "Zone", face_down: bool = False) -> None:
        moving.deal(self._t, self._n, count, to._n, bool(face_down))

    def move_all(self, to: "Zone", face_down: bool = False) -> None:
        moving.move_all(self._t, self._n, to._n, bool(face_down))

    def shuffle(self) -> None:
        moving.shuffle(self._t, self._n)

    def show(self, to: Any = ...) -> None:
        knowing.show_all(self._t, self._n, _audience(self._t, to), to is Ellipsis)


class Player(Piece):
    """A seat at the table. It can index a list that has an item for each seat."""

    def __repr__(self) -> str:
        return f"seat {self._n + 1}"

    def __index__(self) -> int:
        return self._n

    @property
    def seat(self) -> int:
        return self._n

    @property
    def left(self) -> Any:
        """The next player."""
        return self._t.player(self._n + 1 if self._n + 1 < self._t.players else 0)

    @property
    def right(self) -> Any:
        return self._t.player((self._n or self._t.players) - 1)

    @property
    def others(self) -> Any:
        """Everyone else, from the next player on."""
        return self._t.players_from(self._n + 1, self._t.players - 1)

    @property
    def side(self) -> int:
        return int(self._t.side_of[self._n])

    @property
    def role(self) -> str:
        return self._t.role_of(self._n)

    def play(self, name: str, options: Any, or_else: str | None = None, new_turn: bool = True) -> Any:
        """A choice that counts as a turn, and a chosen card as played. None stands for `or_else`."""
        if new_turn:
            return self._t.ask(self._n, TURN, name, options, or_else, None)
        return self._t.ask(self._n, PLAY, name, options, or_else, None)

    def choose(self, name: str, options: Any, or_else: str | None = None, about: Any = None) -> Any:
        return self._t.ask(self._n, CHOOSE, name, options, or_else, about)

    def choose_several(
        self, name: str, options: AnyOrder, exactly: int | None = None, up_to: int | None = None, about: Any = None
    ) -> Any:
        """A list of them. They are picked one by one, and all are taken if there are no more than `exactly`."""
        if exactly is None:
            if up_to is None:
                raise ScriptError("say how many to choose, with exactly= or up_to=")
            return _several(self._t, self._n, name, options, up_to, "done", about)
        if up_to is not None:
            raise ScriptError("give exactly= or up_to=, and not both")
        return _several(self._t, self._n, name, options, exactly, None, about)

    def choose_secretly(self, name: str, options: AnyOrder, about: Any = None) -> None:
        """The answer goes into the variable of that name, which only this player sees until it is revealed or set."""
        listed = list(options)
        self._t.set_variable(self, name, self._t.ask(self._n, SECRET, name, listed, None, about))
        for option in listed:
            asking.seal(self._t, asking.secret_of(self._t, name, self._n), self._t.stored(option))

    def reveal(self, name: str) -> Any:
        asking.reveal(self._t, asking.secret_of(self._t, name, self._n))
        return self._t.variable(self, name)

    def begin_turn(self) -> None:
        """Count a turn, with nothing to choose."""
        self._t.ask(self._n, TURN, BEGIN, (BEGIN,), None, None)

    def point(self, name: str, cards: Any, or_else: str | None = None, about: Any = None) -> Any:
        """Choose a card by where it lies, seen or not."""
        return self._t.ask(self._n, POINT, name, cards, or_else, about)

    def decide(self, name: str, about: Any = None) -> bool:
        return bool(self._t.ask(self._n, CHOOSE, name, ("no", "yes"), None, about) == "yes")
