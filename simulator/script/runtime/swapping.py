"""For the cards study, which swaps a card of a hand for one of the deck."""

from simulator.script.runtime.memory import SWAPPED, Memory, routine
from simulator.script.runtime.views import is_card_move


@routine
def spare_card(t: Memory, move: int, luck: int) -> int:
    """A random card of the mover's hand other than the one about to be played, or -1."""
    if t.HAND < 0:
        return -1
    zone, played = t.HAND + t.seat, t.offered[move] if is_card_move(t, move) else -1
    hand = [t.cards[zone * t.ROOM + place] for place in range(t.size[zone])]
    others = [card for card in hand if card != played]
    return int(others[luck * len(others) >> 32]) if others else -1


@routine
def exchange(t: Memory, card: int, kind: int, luck: int) -> int:
    """Give a card the face of one of this kind that lies, seen by nobody, in the zone where both began."""
    deck, holds, t.world = t.back[card], t.zone[card] * t.WIDTH, SWAPPED
    lying = [t.cards[deck * t.ROOM + place] for place in range(t.size[deck]) if deck != t.zone[card]]
    found = [c for c in lying if t.kind_of[t.face[c]] == kind and not t.placed[c] and t.holds[holds + t.face[c]]]
    if found:
        other = found[luck * len(found) >> 32]
        t.face[card], t.face[other] = t.face[other], t.face[card]
        for mark in range(t.MARKS if t.LASTING else 0):
            if not t.mark_bits[mark]:
                first = mark * t.ROOM
                t.marks[first + card], t.marks[first + other] = t.marks[first + other], t.marks[first + card]
    return len(found)
