"""What a script's code is given as `t`: the game's two records as flat arrays, by name.

A card on the table is a token with a face, a zone and two sets of seats: those that know that the zone holds such a
card (`known`), and those of them that also know which card there it is (`placed`). Scripts hold tokens, never faces, so
hiding a card from a seat is the same in every game.

A script's name for a card is a reference: the token, and above it the stamp of its last mix when it was named.
"""

from collections.abc import Callable, MutableSequence
from typing import Annotated, Any, NamedTuple, TypeVar, get_args

import numpy as np
from numpy import int8, int16, int32, int64, uint8, uint16

AnyOrder = Any  # of a parameter whose order changes nothing, so that it may be a set
F = TypeVar("F", bound=Callable[..., Any])

LIMIT = 2_000_000_000  # of any number, either way
NONE = -(2**31)
FAILED = -(2**40)  # a result at or below this is an error
SUSPENDED = FAILED + 1  # that of a function which waits for a move, or has ended the game
MAX_NUMBER, MAX_PLACES, MAX_ITERATIONS, MAX_DEPTH, MAX_HINTS, MAX_TWINS = 100, 60, 10_000_000, 100, 64, 32
TOKEN_BITS = 11
TOKEN, STAMPS = 2**TOKEN_BITS - 1, 2 ** (31 - TOKEN_BITS) - 1
UNSTAMPED = ~(STAMPS << TOKEN_BITS)  # leaves NONE as it is
SHUFFLES, DICE, PICKS = range(3)  # streams of luck
REAL, IMAGINED, SWAPPED = range(3)  # sorts of world
END, DO, DO_WITHOUT_AMOUNT, IF, UNLESS, PER, ASK, JUMP = range(8)  # the instructions of an effect
MOVED, SHOWN, SHUFFLED, ROLLED, ANNOUNCED, CARRIED_OUT = range(6)  # what `t.jot` is told. Compiled code leaves it out
OVERFLOW, ENDLESS = "a number went beyond two billion", "this loop, or one around it, never ends"


class ScriptError(Exception):
    """Something that a script cannot do in the position at hand."""


# After its item's type, an array has the factors of its length. A field of the engine's has its path instead.
Array = MutableSequence[int]
Number = Annotated[int, int64]
ByCard = Annotated[Array, uint16, "ROOM"]
SmallByCard = Annotated[Array, uint8, "ROOM"]
ByZone = Annotated[Array, int32, "ZONES"]
ByMark = Annotated[Array, int32, "MARKS"]
BySeat = Annotated[Array, int32, "SEATS"]
ByDecision = Annotated[Array, int32, "DECISIONS"]
ByEntry = Annotated[Array, uint16, "MIXED"]
ByShown = Annotated[Array, int32, "SHOWN_ROOM"]
ByStep = Annotated[Array, int16, "STEPS"]


class Sizes:
    """They lie in the rules, and a script's own code has them as constants."""

    ROOM: Number  # for cards, in any zone
    WIDTH: Number  # room for faces, and for moves
    WORDS: Number  # of a mask of moves
    NO_CARD: Number
    MAX_LIST: Number
    MIXED: Number  # entries in the log
    EDGES: Number  # of a made-up world
    SEATS: Number
    ZONES: Number
    SHARED: Number  # zones, which come first
    HAND: Number  # the first seat's, or -1
    PILED: Number  # zones that may be counted by piles
    VALUES: Number
    MARKS: Number
    LASTING: Number  # marks
    SECRETS: Number  # variables that may be sealed, for all seats
    DECKS: Number  # that players bring
    EFFECTS: Number  # of a card
    STEPS: Number  # of all effects
    SHOWN: Number  # values that play sets
    SHOWN_MARKS: Number
    SHOWN_ROOM: Number
    SPELLINGS: Number
    SETTINGS: Number
    COLUMNS: Number  # traits, with the name and the kind
    DECISIONS: Number
    PLACES: Number  # to point at
    HINTS: Number
    SITES: Number
    SAVED: Number
    LOCALS: Number  # that a learner observes
    STACK: Number
    PASSED: Number
    PILE: Number  # from one zone's cards in a view to the next one's
    SEAT_BYTES: Number
    KINDS: Number  # from one seat's count of its plays to the next one's
    SIGN: Number  # of a score that is better
    ALWAYS_REMEMBERS: Number


class Position:
    """In the state. A game starts with all up to `cards` at zero, and only one that `remembers` reads the log.

    Before `last_round` and `last_turn`, random players are answered for, and counted in the trace at `trace_at`.
    `step` is the instruction of an effect that is being carried out, if any. A variable that was chosen in secret is
    `sealed` with the number of its options.
    """

    site: Number
    tokens: Number
    step: Number
    amount: Number
    last_effect: Number
    picks_left: Number
    stack_used: Number
    iterations: Number
    last_round: Number
    last_turn: Number
    trace_at: Number
    places: Number
    offers_cards: Number
    about: Number
    picked: Number
    waiting: Number
    answered: Number
    world: Number
    announced: Number
    logged: Number
    folded: Number
    hints: Number
    subject: Number
    oddity: Number
    common_zone: Number
    failure: Number
    scored: Number
    final: Annotated[Array, int64, "SEATS"]
    witnessed: Annotated[Array, int64, "SEATS"]
    size: ByZone
    glimpsed: ByZone
    displayed: ByZone
    piles: ByZone
    values: Annotated[Array, int32, "VALUES"]
    sealed: Annotated[Array, int32, "SECRETS"]
    drawn: Annotated[Array, int32, "WIDTH"]
    last_answer: Annotated[Array, int16, "SEATS", "DECISIONS"]
    answer_seen: Annotated[Array, int16, "SEATS", "DECISIONS"]
    stamp: Annotated[Array, int32, "ROOM"]
    offered: Annotated[Array, uint16, "WIDTH"]
    face: ByCard
    place: ByCard
    known: ByCard
    placed: ByCard
    once_seen: ByCard
    zone: SmallByCard
    down: SmallByCard
    back: SmallByCard
    cards: Annotated[Array, uint16, "ZONES", "ROOM"]
    marks: Annotated[Array, int32, "MARKS", "ROOM"]
    pile_top: Annotated[Array, uint16, "PILED", "ROOM"]
    pile_size: Annotated[Array, uint16, "PILED", "ROOM"]
    pile_of: Annotated[Array, uint16, "PILED", "WIDTH"]
    sealed_options: Annotated[Array, int32, "SECRETS", MAX_NUMBER + 1]
    log_before: Annotated[Array, int32, "MIXED"]
    log_saw: ByEntry
    log_blind: ByEntry
    log_card: ByEntry
    log_rank: ByEntry
    pool: Annotated[Array, uint16, "SEATS", "ROOM"]
    hint_card: Annotated[Array, int32, "HINTS"]
    hint_faces: Annotated[Array, int64, "HINTS", "WORDS"]
    stack: Annotated[Array, int64, "STACK"]
    passed: Annotated[Array, int32, "PASSED"]
    listed: Annotated[Array, uint16, "ROOM", 2]


class Lookups:
    """In the rules. `choosy` says that a zone has a `holds`. The odd cards are those that do not go evenly round the
    players, and `odd_rank` counts them anew for each zone. `saved_from` leads from a site to its frame's cards.
    A lasting mark has no `mark_bits`, since it does not show on a card's back."""

    odd_cards: Number
    twin_room: Number
    moves: Number
    seers: ByZone
    ordered: ByZone
    owner: ByZone
    choosy: ByZone
    blind: Annotated[Array, int32, "ZONES", 2]
    side_of: BySeat
    weight: BySeat
    settings: Annotated[Array, int32, "SETTINGS"]
    rule_values: Annotated[Array, int32, "SETTINGS"]
    traits: Annotated[Array, int32, "COLUMNS", "WIDTH"]
    holds: Annotated[Array, uint8, "ZONES", "WIDTH"]
    first_zone: SmallByCard
    first_pool: ByCard
    first_known: ByCard
    odd_card: ByCard
    odd_rank: ByCard
    deck_counts: Annotated[Array, int16, "DECKS", "WIDTH"]
    deck_zone: Annotated[Array, uint8, "WIDTH"]
    zone_pool: ByZone
    secret_shown: Annotated[Array, int32, "SECRETS"]
    effect_at: Annotated[Array, int32, "EFFECTS", "WIDTH"]
    step_op: ByStep
    step_verb: ByStep
    step_amount: ByStep
    step_jump: ByStep
    step_card: ByStep
    step_subject: Annotated[Array, int32, "STEPS"]
    first_values: Annotated[Array, int32, "VALUES"]
    first_marks: ByMark
    mark_bits: ByMark
    shown_slots: ByShown
    shown_as: ByShown
    first_spelling: ByShown
    spellings: Annotated[Array, int32, "SPELLINGS"]
    offering: ByDecision
    follows_cards: ByDecision
    declining: ByDecision
    callee_at: Annotated[Array, int32, "SITES"]
    saved_from: Annotated[Array, int32, "SITES"]
    local_at: Annotated[Array, int32, "SITES", "LOCALS"]
    saved_at: Annotated[Array, int32, "SAVED"]
    saved_size_at: Annotated[Array, int32, "SAVED"]


class Borrowed:
    """The engine's own fields, and the view. A * is a record's first field, from which the array runs on."""

    choices: Annotated[int, int64, "trace.counts.choices"]
    later_decisions: Annotated[int, int64, "trace.counts.later_decisions"]
    open_turns: Annotated[int, int64, "trace.counts.open_turns"]
    last_open_turn: Annotated[int, int64, "trace.counts.last_open_turn"]
    asked: Annotated[int, int64, "trace.counts.asked"]
    played: Annotated[Array, int32, "trace.counts.played"]
    seat: Annotated[int, int32, "state.table.seat"]
    decision: Annotated[int, int32, "state.table.decision"]
    turns: Annotated[int, int32, "state.table.turns"]
    rounds: Annotated[int, int32, "state.table.rounds"]
    ending: Annotated[int, int32, "state.table.ending"]
    winner: Annotated[int, int32, "state.table.winner"]
    over: Annotated[int, uint8, "state.table.over"]
    twin_count: Annotated[int, int32, "state.table.twin_count"]
    shared: Annotated[int, int32, "state.notes.shared"]
    usage: Annotated[int, uint8, "state.notes.usage"]
    remembers: Annotated[int, uint8, "state.notes.remembers"]
    unwatched: Annotated[int, uint8, "state.notes.unwatched"]
    players: Annotated[int, int32, "rules.players"]
    faces: Annotated[int, int32, "rules.cards"]
    deck_size: Annotated[int, int64, "rules.deck.size"]
    deck: Annotated[Array, uint16, "rules.deck.cards"]
    kind_of: Annotated[Array, int16, "rules.own_kind_"]
    trait_values: Annotated[Array, int16, "rules.copies"]
    legal: Annotated[Array, int64, "state.table.legal"]
    hand_sizes: Annotated[Array, int32, "state.table.hand_sizes"]
    roles: Annotated[Array, int32, "state.table.roles"]
    twins: Annotated[Array, uint16, "state.table.twins"]
    events: Annotated[Array, int32, "state.notes.events"]
    wasted: Annotated[Array, int32, "state.notes.wasted"]
    kinds_drawn: Annotated[Array, int32, "state.notes.reshuffled"]
    in_play: Annotated[Array, uint8, "state.notes.in_play"]
    first_round: Annotated[Array, int8, "state.notes.first_round"]
    luck: Annotated[Array, int64, "state.luck.pile.position"]
    seats_luck: Annotated[Array, int64, "state.luck.seats.position"]
    own_card: Annotated[Array, int32, "state.seats.card"]
    held: Annotated[Array, int64, "state.seats.hand.held"]
    counts: Annotated[Array, int16, "state.seats.hand.counts"]
    filled: Annotated[Array, int64, "state.table.filled"]
    shown_sizes: Annotated[Array, int64, "state.table.cards.*.size"]
    shown_cards: Annotated[Array, uint16, "state.table.cards.*.cards"]
    shown_values: Annotated[Array, int32, "state.table.values.*"]
    shown_offers: Annotated[Array, uint16, "state.table.offers"]
    shown_owners: Annotated[Array, int8, "state.table.owners"]
    shown_first: Annotated[Array, int32, "state.table.first.*"]
    shown_unplaced: Annotated[Array, uint16, "state.table.unplaced"]
    shown_marks: Annotated[Array, int32, "state.table.marks.*"]
    shown_on_offer: Annotated[Array, int32, "state.table.marks_on_offer.*"]
    owners_on_offer: Annotated[Array, int8, "state.table.owners_on_offer"]
    stack_items: Annotated[Array, int32, "state.hidden.script_.stack"]


class Memory(Sizes, Position, Lookups, Borrowed):
    """`lowering/primitives.py` compiles its methods, and `trials/uncompiled.py` has them in Python."""

    game: Any
    printed: Any
    ask: Callable[[int, str, str, Any, str | None, Any], Any]
    below: Callable[[int, int], int]
    below_for: Callable[[int, int], int]
    bit: Callable[[int], int]
    count_bits: Callable[[int], int]
    nth_bit: Callable[[int, int], int]
    card: Callable[[int], Any]
    cards_in: Callable[[int], list[Any]]
    jot: Callable[..., None]
    named: Callable[[int], Any]
    number_of: Callable[[str, str], int]
    perform: Callable[[int, Any, Any, int, int], int]
    player: Callable[[int], Any]
    players_from: Callable[[int, int], list[Any]]
    role_of: Callable[[int], str]
    set_variable: Callable[[Any, str, Any], None]
    stop: Callable[[], None]
    stored: Callable[[Any], int]
    variable: Callable[[Any, str], Any]


class Declaration(NamedTuple):
    path: str
    dtype: np.dtype[Any]
    factors: tuple[str | int, ...]
    is_scalar: bool

    @property
    def record(self) -> str:
        return self.path.partition(".")[0]


def _declaration(part: type, name: str) -> Declaration:
    kind, dtype, *rest = get_args(part.__annotations__[name])
    if part is Borrowed:
        return Declaration(rest[0], np.dtype(dtype), (), kind is int)
    home = "state.hidden" if part is Position else "rules"
    return Declaration(f"{home}.{OWN}.{name}", np.dtype(dtype), tuple(rest), kind is int)


OWN = "script_"  # the field of the state and of the rules in which a script's part lies
FIELDS = {name: _declaration(part, name) for part in Memory.__bases__ for name in part.__annotations__}
SCALARS = {name for name, field in FIELDS.items() if field.is_scalar}
SCRATCH = ("iterations", "passed", "listed", "stack", "piles", "pile_top", "pile_size", "pile_of")
HARMLESS = (*SCRATCH, "in_play")  # code that writes only to these still only looks at the game


def routine(function: F) -> F:
    """Mark a function of `t` and whole numbers. It is compiled once, and not into each of its callers."""
    function.is_routine = True  # type: ignore[attr-defined]
    return function


def hot_routine(function: F) -> F:
    """One that is always merged into its callers, so that it is cut down to what each of them needs."""
    function.hint = "alwaysinline"  # type: ignore[attr-defined]
    return routine(function)


def rare_routine(function: F) -> F:
    """One that is kept out of its callers' way, so that those stay small enough to be merged into theirs."""
    function.hint = "noinline cold"  # type: ignore[attr-defined]
    return routine(function)


def outlinable(function: F) -> F:
    """Mark a function that is compiled like a script's own: it may be a real call, and so recur."""
    function.is_outlinable = True  # type: ignore[attr-defined]
    return function


def with_arrays(memory: type[Memory]) -> Callable[[F], F]:
    """Mark a routine that has the further arrays of this class to itself, each EDGES long. It is only ever compiled."""

    def mark(function: F) -> F:
        function.scratch = tuple(memory.__annotations__)  # type: ignore[attr-defined]
        function.hint = "noinline"  # type: ignore[attr-defined]
        return routine(function)

    return mark
