"""Kutyavilág's table: the rows of dogs, what they score, and who knows what.

A row never grows by more than a dog a turn, so each seat has eight places, numbered `8 * seat + n` and filled in
order. A set of places is the bits of one number. A dog that leaves a row leaves a gap.
"""

from typing import Any

import numpy as np

from simulator.kit import (
    NO_CARD,
    Mask,
    Pile,
    Rules,
    State,
    bits,
    bytes_equal,
    greatest_byte,
    kernel,
    lay,
    lift,
    load,
    put,
    seen_by,
    store,
    when,
)

from .rules import DROP_OUT, NO_WINNER

SEATS, ROW = 6, 8
PLACES = SEATS * ROW
CARDS = NO_CARD + 1
NAMED_PLACES, (IN_ROW, ON_LEASH) = ["row", "leashes"], range(2)  # for replays

# A pack's score, and the breed at each of the row's eight places, a byte each.
PACK = np.dtype([("score", np.int64), ("breeds", np.int64)], align=True)

TABLE = {
    **dict.fromkeys(("taken", "leashed", "face_down"), np.int64),  # sets of places
    "dogs": (np.int16, PLACES),  # NO_CARD for one that lies face down
    "packs": (PACK, SEATS),  # of the face-up dogs
    **dict.fromkeys(("filled", "laid_down"), (np.int8, SEATS)),
    "last_scores": (np.int16, SEATS),
    "laid_by": (np.int8, PLACES),
    "points": (int, SEATS),
    "rewards_left": (int, 3),
    **dict.fromkeys(
        ("reward", "starter", "lap", "playing", "last_winners", "discards"), int
    ),  # `playing`: a set of seats
    "deciding": bool,
    "choices": np.int64,  # the options of the card being played
    "played_since": (Mask, SEATS),  # the cards that each seat has played face up since its last sniff
    "lost_unseen": (bool, SEATS),  # and whether it has lost one unseen
    "shown": (np.uint8, CARDS),  # the cards of the discard pile that everyone saw
    "leashes": (np.uint8, PLACES),  # the card that lies on each leashed dog
}
PRIVATE = {
    "known": np.int64,  # the places of the face-down dogs that I know
    "dogs": (np.int16, PLACES),  # and which dogs those are
    "stolen": (Mask, SEATS),  # cards that each seat has sniffed from me
    "discarded": (np.uint8, CARDS),  # the cards of the discard pile that only I saw
}
HIDDEN = {"discards": Pile, "dogs": (np.int16, PLACES)}


@kernel
def row_of(seat: int) -> int:
    return 0xFF << (ROW * seat)


@kernel
def kin(breeds: int, breed: int) -> int:
    """How many dogs of a breed a pack has: the bytes of its `breeds` that equal it."""
    return len(bits(bytes_equal(breeds, breed)))


@kernel
def worth(breeds: int, rules: Rules, dog: int) -> int:
    """What a dog would add to a pack. NO_CARD, an unseen dog, adds nothing."""
    return rules.paws[dog] + rules.bonus_step[kin(breeds, rules.breed[dog]) * (dog != NO_CARD)]


@kernel
def join(pack: Any, rules: Rules, place: int, dog: int) -> None:
    pack.score += worth(pack.breeds, rules, dog)
    pack.breeds |= rules.breed[dog] << (8 * (place & 7))


@kernel
def leave(pack: Any, rules: Rules, place: int, dog: int) -> None:
    pack.breeds &= ~(0xFF << (8 * (place & 7)))
    pack.score -= worth(pack.breeds, rules, dog)


@kernel
def has(places: int, place: int) -> bool:
    return (places >> place) & 1 == 1


@kernel
def add_dog(state: State, rules: Rules, seat: int, dog: int, face_down: bool, known: bool) -> int:
    """Put a dog at the end of a seat's row, and say where that is."""
    table, me = state.table, state.seats[seat]
    place = ROW * seat + table.filled[seat]
    table.filled[seat] += 1
    table.taken |= 1 << place
    lay(dog, IN_ROW, seat)
    seen_by(dog, known << seat if face_down else -1)
    state.hidden.dogs[place] = dog
    me.dogs[place] = dog if known else NO_CARD
    me.known |= (face_down & known) << place
    table.dogs[place] = NO_CARD + (dog - NO_CARD) * (not face_down)
    table.face_down |= face_down << place
    join(table.packs[seat], rules, place, table.dogs[place])
    return place


@kernel
def remove_dog(state: State, rules: Rules, place: int) -> int:
    """Take the dog at a place out of its row, and say which it is."""
    table, dog = state.table, state.hidden.dogs[place]
    lift(dog, IN_ROW, place >> 3)
    table.taken &= ~(1 << place)
    leave(table.packs[place >> 3], rules, place, table.dogs[place])
    table.face_down &= ~(1 << place)
    return dog


@kernel
def discard_shown(state: State, card: int) -> None:
    put(state.hidden.discards, card)
    seen_by(card, -1)
    state.table.discards += 1
    state.table.shown[card] += 1


@kernel
def forget_hand(state: State, seat: int) -> None:
    """A seat lost a card unseen, so nobody can be sure any more of what it holds."""
    state.table.lost_unseen[seat] = True


@kernel
def forget_card(state: State, seat: int, card: int) -> None:
    """A seat played a card face up, which may be the one that it stole."""
    state.table.played_since[seat, card >> 6] |= 1 << (card & 63)


@kernel
def remembered(table: Any, me: Any, thief: int) -> Mask:
    """The cards that a seat knows a thief still holds."""
    return when(not table.lost_unseen[thief], load(me.stolen[thief]) - load(table.played_since[thief]))


@kernel
def remember(state: State, victim: int, thief: int, card: int) -> None:
    for seat in range(SEATS):
        me = state.seats[seat]
        store(me.stolen[thief], remembered(state.table, me, thief))
    store(state.table.played_since[thief], bits(0))
    state.table.lost_unseen[thief] = False
    state.seats[victim].stolen[thief, card >> 6] |= 1 << (card & 63)


@kernel
def score_at(scores: int, seat: int) -> int:
    return (scores >> (8 * seat)) & 0xFF


@kernel
def round_winners(rules: Rules, playing: int, scores: int) -> int:
    """The set of seats that win a round, given each pack's score in a byte of `scores`."""
    while playing:
        top = playing & bytes_equal(scores, greatest_byte(scores, playing))
        if top & (top - 1) == 0:
            return top
        if rules.ties != DROP_OUT:
            return 0 if rules.ties == NO_WINNER else top
        playing &= ~top
    return 0
