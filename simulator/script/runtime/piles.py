"""A supply counted by face, so that what is asked of each of its cards is asked once for all copies.

The count is made when it is wanted. It follows single cards as they leave, and any other change sets `piles` to 0.
"""

from simulator.script.runtime.memory import Memory, rare_routine, routine


def _is_plain(t: Memory, card: int) -> bool:
    return not (t.down[card] or any(t.marks[n * t.ROOM + card] != t.first_marks[n] for n in range(t.MARKS)))


@rare_routine
def recount(t: Memory, zone: int) -> int:
    """If any card is marked or face down, each is a pile of its own, and the count is not kept."""
    first, faces, piles = zone * t.ROOM, zone * t.WIDTH, 0
    is_plain = all(_is_plain(t, t.cards[first + place]) for place in range(t.size[zone]))
    for place in range(t.size[zone]):
        card = t.cards[first + place]
        pile = t.pile_of[faces + t.face[card]]
        if not (is_plain and pile < piles and t.face[t.pile_top[first + pile]] == t.face[card]):
            pile, piles = piles, piles + 1
            t.pile_of[faces + t.face[card]], t.pile_size[first + pile] = pile, 0
        t.pile_top[first + pile] = card
        t.pile_size[first + pile] += 1
    t.piles[zone] = piles if is_plain else 0
    return piles


@routine
def count_piles(t: Memory, zone: int) -> int:
    """Gives their number. A pile's top is the last of its cards in the zone, as a scan would come to it."""
    return t.piles[zone] or recount(t, zone)


def _find_top(t: Memory, zone: int, face: int) -> None:
    place = zone * t.ROOM + t.size[zone] - 1
    while t.face[t.cards[place]] != face:
        place -= 1
    t.pile_top[zone * t.ROOM + t.pile_of[zone * t.WIDTH + face]] = t.cards[place]


@routine
def take_from_pile(t: Memory, zone: int, card: int, place: int) -> None:
    """The card has left that place. In a zone without order, the last card has filled it."""
    first, face = zone * t.ROOM, t.face[card]
    pile = t.pile_of[zone * t.WIDTH + face]
    t.pile_size[first + pile] -= 1
    if t.pile_size[first + pile]:
        _find_top(t, zone, face)
    else:
        last = t.piles[zone] = t.piles[zone] - 1
        t.pile_top[first + pile], t.pile_size[first + pile] = t.pile_top[first + last], t.pile_size[first + last]
        t.pile_of[zone * t.WIDTH + t.face[t.pile_top[first + pile]]] = pile
    if place < t.size[zone] and not t.ordered[zone]:
        _find_top(t, zone, t.face[t.cards[first + place]])


def forget_piles(t: Memory, zone: int) -> None:
    if t.PILED:
        t.piles[zone] = 0
