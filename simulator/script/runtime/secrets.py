"""What a seat is shown, and how all that it does not know is made up afresh."""

from simulator.contract.cards import MAX_HELD, NO_CARD, NOBODY
from simulator.contract.records import MAX_DECK, Pile
from simulator.script.runtime.memory import IMAGINED, NONE, PICKS, SWAPPED, Memory, routine

AS_NUMBER, AS_CARD, AS_TEXT = range(3)  # how a variable is shown
PILE = Pile.itemsize


@routine
def fill_hand(t: Memory, seat: int, seers: int) -> None:
    """The engine's record of a seat's hand, with the cards that all these seats know."""
    zone, first = t.HAND + seat, seat * t.SEAT_BYTES
    for word in range(3):
        t.held[first // 8 + word] = 0
    for face in range(t.faces):
        t.counts[first + face] = 0
    for place in range(t.size[zone]):
        card = t.cards[zone * MAX_DECK + place]
        if t.known[card] & seers == seers:
            face = t.face[card]
            t.counts[first + face] = min(t.counts[first + face] + 1, MAX_HELD)
            t.held[first // 8 + (face >> 6)] |= t.bit(face & 63)


@routine
def count_hands(t: Memory) -> None:
    for seat in range(t.players if t.HAND >= 0 else 0):
        t.hand_sizes[seat] = t.size[t.HAND + seat]
        fill_hand(t, seat, 0)


@routine
def face_for(t: Memory, card: int, seat: int) -> int:
    return int(t.face[card]) if t.known[card] >> seat & 1 else NO_CARD


@routine
def show_zone(t: Memory, zone: int, seat: int) -> None:
    """Where there is no order, the known cards come first."""
    first, shown, size = zone * PILE, 0, t.size[zone]
    for place in range(size):
        face = face_for(t, t.cards[zone * MAX_DECK + place], seat)
        t.shown_cards[first + shown] = face
        shown += t.ordered[zone] | (face != NO_CARD)
    for place in range(shown, max(size, t.shown_sizes[first // 8])):
        t.shown_cards[first + place] = NO_CARD if place < size else 0
    t.shown_sizes[first // 8] = size


@routine
def shown_value(t: Memory, number: int, seat: int) -> int:
    value, place = int(t.values[t.shown_slots[number]]), 0
    if t.shown_as[number] == AS_CARD:
        return NO_CARD if value == NONE else face_for(t, value, seat)
    if t.shown_as[number] == AS_NUMBER or value == NONE:
        return -1 if value == NONE else value
    while t.spellings[t.first_spelling[number] + place] != value:
        place += 1
    return place


@routine
def show_view(t: Memory) -> None:
    """Make the table and the mover's own record say just what the mover knows. Nothing of another's is left there."""
    seat = t.seat
    for zone in range(t.ZONES):
        show_zone(t, zone, seat)
    for number in range(t.SHOWN):
        t.shown_values[number] = shown_value(t, number, seat)
    for place in range(t.PLACES):
        card, offered = t.offered[place], place < t.places
        t.shown_offers[place] = face_for(t, card, seat) if offered else NO_CARD
        t.shown_owners[place] = t.owner[t.zone[card]] if offered else NOBODY
    if t.HAND >= 0:
        fill_hand(t, seat, 1 << seat)
        for other in range(t.players):
            t.hand_sizes[other] = t.size[t.HAND + other]
    t.own_card[seat * t.SEAT_BYTES // 4] = t.about


def _fits(t: Memory, card: int, face: int) -> bool:
    return bool(t.holds[t.zone[card] * (NO_CARD + 1) + face])


@routine
def mix_up(t: Memory, seat: int, back: int) -> None:
    """The faces are sorted first, so the result cannot depend on where they really were."""
    lying = [t.cards[zone * MAX_DECK + place] for zone in range(t.ZONES) for place in range(t.size[zone])]
    unknown = [card for card in lying if t.back[card] == back and not t.known[card] >> seat & 1]
    faces = sorted(t.face[card] for card in range(t.tokens) if t.back[card] == back and not t.known[card] >> seat & 1)
    for choosy in (1, 0):
        for card in unknown:
            if t.choosy[t.zone[card]] == choosy:
                fitting = [n for n, face in enumerate(faces) if _fits(t, card, face)] if choosy else []
                place = fitting[t.below(PICKS, len(fitting))] if fitting else t.below(PICKS, len(faces))
                t.face[card], faces[place] = faces[place], faces[-1]
                faces.pop()


@routine
def blur(t: Memory, seat: int) -> None:
    """Whoever has already answered a choice that all make at once is asked again."""
    t.world, t.waiting, t.answered = IMAGINED, t.waiting | t.answered, 0
    for back in range(t.ZONES):
        if t.is_back[back]:
            mix_up(t, seat, back)


@routine
def spare_card(t: Memory, move: int, luck: int) -> int:
    """For the cards study: a random card of the mover's hand other than the one about to be played, or -1."""
    if t.HAND < 0:
        return -1
    zone, played = t.HAND + t.seat, t.offered[move] if move < t.faces else -1
    hand = [t.cards[zone * MAX_DECK + place] for place in range(t.size[zone])]
    others = [card for card in hand if card != played]
    return int(others[luck * len(others) >> 32]) if others else -1


@routine
def exchange(t: Memory, card: int, kind: int, luck: int) -> int:
    """Give a card the face of one of this kind that lies, known to nobody, in the zone where both began."""
    deck, t.world = t.back[card], SWAPPED
    lying = [t.cards[deck * MAX_DECK + place] for place in range(t.size[deck]) if deck != t.zone[card]]
    found = [c for c in lying if t.kind_of[t.face[c]] == kind and not t.known[c] and _fits(t, card, t.face[c])]
    if found:
        other = found[luck * len(found) >> 32]
        t.face[card], t.face[other] = t.face[other], t.face[card]
    return len(found)
