"""How tokens move. Like all code that is given `t`, it runs compiled and uncompiled."""

from simulator.script.runtime.history import note_mix, single_out, witness
from simulator.script.runtime.knowing import CAME, SEEN, WENT, cover, publish, take_in, take_out
from simulator.script.runtime.memory import (
    MOVED,
    PICKS,
    SHUFFLED,
    SHUFFLES,
    TOKEN,
    Memory,
    ScriptError,
    hot_routine,
    rare_routine,
    routine,
)
from simulator.script.runtime.piles import forget_piles, take_from_pile


@rare_routine
def close_gap(t: Memory, zone: int, gap: int) -> None:
    for place in range(gap, t.size[zone]):
        card = t.cards[zone * t.ROOM + place + 1]
        t.cards[zone * t.ROOM + place], t.place[card] = card, place


def _is_brought(t: Memory, card: int) -> bool:
    """One of several decks' cards. It counts as drawn when it leaves its deck."""
    return t.DECKS > 1 and card >= t.deck_size


@routine
def put(t: Memory, card: int, source: int, target: int, down: int) -> None:
    """The card has been taken out of `source`."""
    size, placed = t.size[target], t.placed[card] | (0 if down else t.seers[target])
    t.cards[target * t.ROOM + size], t.size[target] = card, size + 1
    t.zone[card], t.place[card], t.down[card], t.placed[card] = target, size, down, placed
    if not t.unwatched:
        t.glimpsed[target] |= t.known[card] & ~placed
        t.displayed[target] |= placed & t.blind[2 * target + down]
    t.known[card] |= placed
    t.jot(MOVED, card, source, target, placed, down)
    t.in_play[t.face[card]] = 1
    if source < t.SHARED <= target or (_is_brought(t, card) and t.back[card] == source != target):
        t.drawn[t.face[card]] += 1
    for mark in range(t.MARKS):
        if not t.LASTING or t.mark_bits[mark]:
            t.marks[mark * t.ROOM + card] = t.first_marks[mark]


def _arrive(t: Memory, source: int, zone: int, count: int) -> None:
    forget_piles(t, zone)
    if t.remembers | t.displayed[zone]:
        take_in(t, source, zone, count)


@hot_routine
def transfer(t: Memory, card: int, target: int, down: int) -> None:
    source, place = t.zone[card], t.place[card]
    take_out(t, card, source, 0 if down else t.seers[target])
    if t.remembers:
        witness(t, WENT, card)
    size = t.size[source] = t.size[source] - 1
    if not t.ordered[source]:
        last = t.cards[source * t.ROOM + size]
        t.cards[source * t.ROOM + place], t.place[last] = last, place
    elif place < size:
        close_gap(t, source, place)
    if t.PILED and t.piles[source]:
        take_from_pile(t, source, card, place)
    put(t, card, source, target, down)


@routine
def move(t: Memory, reference: int, target: int, down: int) -> None:
    if t.remembers:
        single_out(t, reference)
    source = t.zone[reference & TOKEN]
    transfer(t, reference & TOKEN, target, down)
    _arrive(t, source, target, 1)


@rare_routine
def sink(t: Memory, zone: int) -> None:
    """The top card goes to the bottom."""
    first, size = zone * t.ROOM, t.size[zone]
    top = t.cards[first + size - 1]
    for place in reversed(range(size)):
        card = t.cards[first + place - 1] if place else top
        t.cards[first + place], t.place[card] = card, place
    if t.remembers:
        witness(t, CAME, top)


def _permute(t: Memory, zone: int, stream: int) -> None:
    first = zone * t.ROOM
    for place in range(1, t.size[zone]):
        other = first + t.below(stream, place + 1)
        t.cards[first + place], t.cards[other] = t.cards[other], t.cards[first + place]


@routine
def move_all(t: Memory, source: int, target: int, down: int) -> None:
    """A hand that is laid down unseen lies in a random order, so that no place gives a card away."""
    if t.displayed[source]:
        cover(t, source)
    if t.ordered[target] and t.blind[2 * source] & ~(0 if down else t.seers[target]):
        if t.remembers:
            note_mix(t, source, False)
        _permute(t, source, PICKS)
    size, t.size[source], t.glimpsed[source] = t.size[source], 0, 0
    forget_piles(t, source)
    for place in range(size):
        put(t, t.cards[source * t.ROOM + place], source, target, down)
    _arrive(t, source, target, size)


@routine
def card_at(t: Memory, zone: int, place: int) -> int:
    if not t.size[zone]:
        raise ScriptError("the zone is empty. Test for that first, as in `if self.deck:`")
    if not t.ordered[zone]:
        raise ScriptError(
            "the zone has no order, so no top and no places. Use its random(), or declare it ordered=True"
        )
    if not -t.size[zone] <= place < t.size[zone]:
        raise ScriptError("the zone has no card at that place")
    card = int(t.cards[zone * t.ROOM + (place + t.size[zone] if place < 0 else place)])
    t.in_play[t.face[card]] = 1
    return card


@routine
def any_card(t: Memory, zone: int) -> int:
    if not t.size[zone]:
        raise ScriptError("the zone is empty. Test for that first, as in `if player.hand:`")
    return int(t.cards[zone * t.ROOM + t.below(PICKS, t.size[zone])])


@routine
def deal(t: Memory, source: int, count: int, target: int, down: int) -> None:
    if count > t.size[source]:
        raise ScriptError("the zone has too few cards to deal so many. Refill it first, or deal min(count, len(zone))")
    if count <= 0:
        return
    t.picked = 0
    forget_piles(t, target)  # which may be the source too
    for _ in range(count):
        if t.ordered[source]:
            card = t.cards[source * t.ROOM + t.size[source] - 1]
            take_out(t, card, source, 0 if down else t.seers[target])
            t.size[source] -= 1
            forget_piles(t, source)
            put(t, card, source, target, down)
        else:
            transfer(t, any_card(t, source), target, down)
    _arrive(t, source, target, count)


@routine
def shuffle(t: Memory, zone: int) -> None:
    """It hides the order of the cards, and not which they are."""
    t.jot(SHUFFLED, zone)
    forget_piles(t, zone)
    if t.remembers:
        note_mix(t, zone, True)
    _permute(t, zone, SHUFFLES)
    glimpsed = 0
    for place in range(t.size[zone]):
        card = t.cards[zone * t.ROOM + place]
        placed = 0 if t.down[card] else t.seers[zone]
        t.place[card], t.placed[card] = place, placed
        t.known[card] |= placed
        glimpsed |= t.known[card] & ~placed
    t.glimpsed[zone], t.displayed[zone] = 0 if t.unwatched else glimpsed, 0
    for place in range(t.size[zone] if t.remembers else 0):
        witness(t, SEEN, t.cards[zone * t.ROOM + place])


@routine
def set_mark(t: Memory, reference: int, mark: int, value: int) -> None:
    """To whoever cannot tell which card gets it, it could be any. A lasting one is made in the open."""
    card = reference & TOKEN
    if t.LASTING and not t.mark_bits[mark]:
        publish(t, reference)
        forget_piles(t, t.zone[card])
    zone, is_new = t.zone[card], (t.marks[mark * t.ROOM + card] ^ value) & t.mark_bits[mark]
    if is_new:
        take_out(t, card, zone, 0)
        forget_piles(t, zone)
    t.marks[mark * t.ROOM + card] = value
    if is_new and t.remembers:
        single_out(t, reference)
        note_mix(t, zone, False)


def _bring_deck(t: Memory, seat: int) -> None:
    counts = t.roles[seat] * t.WIDTH if t.DECKS > 1 else 0
    for face in range(t.faces):
        for _ in range(t.deck_counts[counts + face]):
            card, t.tokens = t.tokens, t.tokens + 1
            t.face[card], t.back[card], t.known[card] = face, t.deck_zone[face] + seat, (1 << t.players) - 1


@routine
def lay_out(t: Memory) -> None:
    """Each card goes to the zone that it starts in. Those that do not go evenly round the players do so at random."""
    t.remembers |= t.ALWAYS_REMEMBERS
    t.stack[0] = 0
    for slot in range(t.VALUES):
        t.values[slot] = t.first_values[slot]
    t.tokens = t.deck_size
    for card in range(t.tokens):
        t.face[card], t.back[card], t.known[card] = t.deck[card], t.first_zone[card], t.first_known[card]
    for seat in range(t.players if t.DECKS else 0):
        _bring_deck(t, seat)
    for n in range(t.odd_cards):
        if t.odd_rank[n]:
            card, other = t.odd_card[n], t.odd_card[n - t.below(SHUFFLES, t.odd_rank[n] + 1)]
            t.back[card], t.back[other] = t.back[other], t.back[card]
    for card in range(t.tokens):
        zone = t.zone[card] = t.back[card]
        t.cards[zone * t.ROOM + t.size[zone]] = card
        t.size[zone] += 1
        if zone >= t.SHARED:
            t.drawn[t.face[card]] += not _is_brought(t, card)
            t.in_play[t.face[card]] = 1
        for mark in range(t.MARKS):
            t.marks[mark * t.ROOM + card] = t.first_marks[mark]
    for seat in range(t.players if t.remembers else 0):
        for card in range(t.tokens):
            t.pool[seat * t.ROOM + card] = t.first_pool[card] if card < t.deck_size else t.zone_pool[t.back[card]]
    for zone in range(t.ZONES):
        shuffle(t, zone)
