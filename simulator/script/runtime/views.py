"""What the seat to move is shown. The view has parts, and a player who only reads words has each filled as needed."""

from simulator.contract.cards import NOBODY
from simulator.script.runtime.history import seen_as_named
from simulator.script.runtime.memory import NONE, TOKEN, Memory, rare_routine, routine

AS_NUMBER, AS_CARD, AS_TEXT = range(3)  # how a variable is shown
VALUES, OFFERS, FIRST_ZONE, PARTS = 0, 1, 2, 256  # each has a bit in `filled`


@routine
def fill_hand(t: Memory, seat: int, seers: int) -> None:
    """The engine's record of a seat's hand, with the cards that all these seats know."""
    zone, first = t.HAND + seat, seat * t.SEAT_BYTES
    for word in range(t.WORDS):
        t.held[(first >> 3) + word] = 0
    for face in range(t.faces):
        t.counts[(first >> 1) + face] = 0
    for place in range(t.size[zone]):
        card = t.cards[zone * t.ROOM + place]
        if t.known[card] & seers == seers:
            face = t.face[card]
            t.counts[(first >> 1) + face] += 1
            t.held[(first >> 3) + (face >> 6)] |= t.bit(face & 63)


@routine
def count_hands(t: Memory) -> None:
    for seat in range(t.players if t.HAND >= 0 else 0):
        t.hand_sizes[seat] = t.size[t.HAND + seat]
        fill_hand(t, seat, 0)


def face_for(t: Memory, card: int, seats: int, seat: int) -> int:
    return int(t.face[card]) if seats >> seat & 1 else t.NO_CARD


@routine
def shown_value(t: Memory, number: int, value: int, seat: int) -> int:
    """`number` counts the variables that are shown, and then the marks."""
    if t.shown_as[number] == AS_CARD:
        return int(t.face[value & TOKEN]) if value != NONE and seen_as_named(t, value, seat) else t.NO_CARD
    if t.shown_as[number] == AS_TEXT:
        for place in range(t.first_spelling[number + 1] - t.first_spelling[number]):
            if t.spellings[t.first_spelling[number] + place] == value:
                return place
    return -1 if value == NONE else value


def _shown_mark(t: Memory, mark: int, card: int, seers: int, seat: int) -> int:
    """A lasting one shows only to the `seers` of the card's face."""
    slot = t.shown_slots[t.SHOWN + mark]
    is_seen = t.mark_bits[slot] != 0 or seers >> seat & 1 != 0
    return shown_value(t, t.SHOWN + mark, t.marks[slot * t.ROOM + card] if is_seen else t.first_marks[slot], seat)


def _goes_before(t: Memory, face: int, place: int, by_face: int) -> bool:
    """Whether a card of a view does so before the one just ahead of it. It is at `face`, and its marks at `place`."""
    one, other = t.shown_cards[face], t.shown_cards[face - 1]
    if one != other:
        return bool(one < other and (by_face or other == t.NO_CARD))
    for mark in range(t.SHOWN_MARKS if by_face or one == t.NO_CARD else 0):
        if t.shown_marks[mark * t.ROOM + place] != t.shown_marks[mark * t.ROOM + place - 1]:
            return bool(t.shown_marks[mark * t.ROOM + place] < t.shown_marks[mark * t.ROOM + place - 1])
    return False


@rare_routine
def _sort_shown(t: Memory, zone: int, by_face: int) -> None:
    """Where there is no order, the known cards come first. For an onlooker, their order says nothing either."""
    for end in range(1, t.size[zone]):
        face, place = zone * t.PILE + end, t.shown_first[zone] + end
        while face > zone * t.PILE and _goes_before(t, face, place, by_face):
            t.shown_cards[face], t.shown_cards[face - 1] = t.shown_cards[face - 1], t.shown_cards[face]
            for mark in range(t.SHOWN_MARKS):
                at = mark * t.ROOM + place
                t.shown_marks[at], t.shown_marks[at - 1] = t.shown_marks[at - 1], t.shown_marks[at]
            face, place = face - 1, place - 1


def _show_cards(t: Memory, zone: int, seat: int) -> None:
    first, size, placed, known = zone * t.PILE, t.size[zone], -1, 0
    for place in range(size):
        card = t.cards[zone * t.ROOM + place]
        seers = t.placed[card] if t.ordered[zone] else t.known[card]
        t.shown_cards[first + place] = face_for(t, card, seers, seat)
        placed, known = placed & t.placed[card], known | t.known[card]
        for mark in range(t.SHOWN_MARKS):
            t.shown_marks[mark * t.ROOM + t.shown_first[zone] + place] = _shown_mark(t, mark, card, seers, seat)
    for place in range(size, t.shown_sizes[first >> 2]):
        t.shown_cards[first + place] = 0
    t.shown_sizes[first >> 2] = size
    onlooking = t.blind[2 * zone] >> seat & 1
    if not t.ordered[zone] and (onlooking or not placed >> seat & 1) and (t.SHOWN_MARKS or known >> seat & 1):
        _sort_shown(t, zone, onlooking)


@routine
def _show_unplaced(t: Memory, zone: int, seat: int) -> None:
    """In the order of their faces."""
    counts, place = [0] * t.faces, t.shown_first[zone]
    for lying in range(t.size[zone]):
        card = t.cards[zone * t.ROOM + lying]
        counts[t.face[card]] += (t.known[card] & ~t.placed[card]) >> seat & 1
    for face, count in enumerate(counts):
        for _ in range(count):
            t.shown_unplaced[place] = face
            place += 1


@routine
def _show_zone(t: Memory, zone: int, first: int) -> None:
    t.shown_first[zone] = first
    _show_cards(t, zone, t.seat)
    for place in range(t.size[zone]):
        t.shown_unplaced[first + place] = t.NO_CARD
    if t.ordered[zone] and t.glimpsed[zone] >> t.seat & 1:
        _show_unplaced(t, zone, t.seat)


def is_card_move(t: Memory, move: int) -> bool:
    """Whether it has a card in `offered`."""
    if not t.legal[move >> 6] >> (move & 63) & 1:
        return False
    return bool(move < t.places or (t.offers_cards and move != t.faces))


@routine
def _show_offers(t: Memory, seat: int) -> None:
    for place in range(t.PLACES):
        card, offered = t.offered[place], place < t.places
        t.shown_offers[place] = face_for(t, card, t.placed[card], seat) if offered else t.NO_CARD
        t.shown_owners[place] = t.owner[t.zone[card]] if offered else NOBODY
    for move in range(t.moves):
        t.owners_on_offer[move] = t.owner[t.zone[t.offered[move]]] if is_card_move(t, move) else NOBODY
    t.owners_on_offer[t.NO_CARD] = t.owner[t.zone[t.about]] if t.about >= 0 else NOBODY
    for mark in range(t.SHOWN_MARKS):
        first, number = mark * t.WIDTH, t.SHOWN + mark
        blank = 0 if t.shown_as[number] == AS_NUMBER else shown_value(t, number, NONE, seat)
        for move in range(t.moves):
            card, has_card = t.offered[move], is_card_move(t, move)
            t.shown_on_offer[first + move] = _shown_mark(t, mark, card, t.placed[card], seat) if has_card else blank
        t.shown_on_offer[first + t.NO_CARD] = _shown_mark(t, mark, t.about, -1, seat) if t.about >= 0 else blank


def is_kept_from(t: Memory, secret: int, seat: int) -> bool:
    return t.sealed[secret] > 0 and secret % t.SEATS != seat


def _show_values(t: Memory) -> None:
    for number in range(t.SHOWN):
        t.shown_values[number] = shown_value(t, number, t.values[t.shown_slots[number]], t.seat)
    for secret in range(t.SECRETS):
        if is_kept_from(t, secret, t.seat):
            t.shown_values[t.secret_shown[secret]] = -1


@rare_routine
def _fill(t: Memory, part: int) -> None:
    t.filled[part >> 6] |= t.bit(part & 63)
    if part == VALUES:
        _show_values(t)
    elif part == OFFERS:
        _show_offers(t, t.seat)
    else:
        _show_zone(t, part - FIRST_ZONE, sum(t.size[zone] for zone in range(part - FIRST_ZONE)))


def need(t: Memory, part: int) -> None:
    if not t.filled[part >> 6] >> (part & 63) & 1:
        _fill(t, part)


@routine
def show_view(t: Memory) -> None:
    """Make the table and the mover's own record say just what the mover knows. Nothing of another's is left there."""
    seat, first = t.seat, 0
    for word in range(PARTS // 64):
        t.filled[word] = -1
    for zone in range(t.ZONES):
        _show_zone(t, zone, first)
        first += t.size[zone]
    for place in range(first, t.ROOM):
        t.shown_unplaced[place] = t.NO_CARD
    _show_values(t)
    _show_offers(t, seat)
    if t.HAND >= 0:
        fill_hand(t, seat, 1 << seat)
        for other in range(t.players):
            t.hand_sizes[other] = t.size[t.HAND + other]
