"""What the observables come to. Like the words' readings, they serve every script and are given their numbers packed.

A seat is given by its steps after the mover.
"""

from simulator.script.runtime.asking import is_declined
from simulator.script.runtime.history import seen_as_named
from simulator.script.runtime.memory import NONE, TOKEN, Memory, routine
from simulator.script.runtime.readings import move_of, of_mine, of_rival, quantity, unpack
from simulator.script.runtime.views import face_for

SHARED, OWNED, ALL_OWNED = range(3)  # a zone of the table, one of a seat, or all of a seat's


def _seat_after(t: Memory, steps: int) -> int:
    seat = t.seat + steps
    return seat if seat < t.players else seat % t.players


def _zone_of(t: Memory, first: int, sort: int, steps: int) -> int:
    return first if sort == SHARED else first + _seat_after(t, steps)


@routine
def of_seat(t: Memory, packed: int) -> int:
    return quantity(t, packed, _seat_after(t, unpack(packed)[3]))


@routine
def lead(t: Memory, packed: int) -> int:
    return of_mine(t, packed) - of_rival(t, packed)


@routine
def top_card(t: Memory, packed: int) -> int:
    first, sort, steps, _ = unpack(packed)
    zone = _zone_of(t, first, sort, steps)
    if not t.size[zone]:
        return t.NO_CARD
    card = t.cards[zone * t.ROOM + t.size[zone] - 1]
    return face_for(t, card, t.placed[card], t.seat)


@routine
def owner_of_offer(t: Memory, packed: int, card: int, option: int) -> int:
    return t.owners_on_offer[move_of(t, card, option)]


def _list_zone(t: Memory, zone: int, seers: int, count: int) -> int:
    first = zone * t.ROOM
    if zone < t.PILED and t.piles[zone]:
        for pile in range(t.piles[zone]):
            t.listed[2 * count], t.listed[2 * count + 1] = t.face[t.pile_top[first + pile]], t.pile_size[first + pile]
            count += 1
        return count
    for place in range(t.size[zone]):
        card = t.cards[first + place]
        t.listed[2 * count], t.listed[2 * count + 1] = t.face[card], t.known[card] & seers == seers
        count += 1
    return count


@routine
def list_cards(t: Memory, packed: int) -> int:
    """Write pairs of a face and its copies to `listed`, and give their number. Unless it `peeks`, which only a critic
    may, a card that the mover does not know to be there has no copies."""
    first, sort, steps, peeks = unpack(packed)
    zone, seers, count = _zone_of(t, first, sort, steps), 0 if peeks else 1 << t.seat, 0
    while zone < t.ZONES:
        count = _list_zone(t, zone, seers, count)
        zone += t.SEATS if sort == ALL_OWNED else t.ZONES
    return count


def _place_of(t: Memory, number: int) -> int:
    """In the stack, in bytes: that of the innermost waiting call which still needs such a local, or 0."""
    start = found = 0
    while True:
        site = t.stack[start >> 3]
        if offset := t.local_at[site * t.LOCALS + number]:
            found = start + offset
        if not t.callee_at[site]:
            return found
        start += t.callee_at[site]


@routine
def local(t: Memory, number: int) -> int:
    place = _place_of(t, number)
    return t.stack[place >> 3] if place and t.stack[place >> 3] != NONE else -1


@routine
def local_card(t: Memory, number: int) -> int:
    reference = local(t, number)
    return t.face[reference & TOKEN] if reference >= 0 and seen_as_named(t, reference, t.seat) else t.NO_CARD


@routine
def local_item(t: Memory, packed: int) -> int:
    items, size, _, index = unpack(packed)
    item = t.stack_items[(_place_of(t, items) >> 2) + index] if index < local(t, size) else NONE
    return -1 if item == NONE else item


@routine
def local_sum(t: Memory, packed: int) -> int:
    items, size, _, _ = unpack(packed)
    total, first = 0, _place_of(t, items) >> 2
    for index in range(local(t, size)):
        total += 0 if t.stack_items[first + index] == NONE else t.stack_items[first + index]
    return total


@routine
def note_answer(t: Memory, move: int) -> None:
    """Before it is made. A card is kept as its face, with the seats that saw which it was."""
    at, is_card = t.seat * t.DECISIONS + t.decision, t.offers_cards or t.places
    if is_card and not is_declined(t, move):
        card = t.offered[move]
        onlookers = t.blind[2 * t.zone[card] + t.down[card]] & ~(1 << t.seat)
        t.last_answer[at], t.answer_seen[at] = t.face[card], t.placed[card] & ~onlookers
    else:
        t.last_answer[at], t.answer_seen[at] = move - t.faces * t.follows_cards[t.decision], 0 if is_card else -1


@routine
def last_answer(t: Memory, packed: int) -> int:
    """An answer that is given at the same time as the mover's is not shown."""
    decision, is_card, steps, _ = unpack(packed)
    seat = _seat_after(t, steps)
    at = seat * t.DECISIONS + decision
    if t.answer_seen[at] >> t.seat & 1 and not t.answered >> seat & 1:
        return t.last_answer[at]
    return t.NO_CARD if is_card else -1


_OF_LOCALS = (local, local_card, local_item, local_sum)
ROUTINES = (of_seat, lead, top_card, owner_of_offer, list_cards, note_answer, last_answer, *_OF_LOCALS)
