"""How tokens move, and what each seat then knows. Like all code that is given `t`, it runs compiled and uncompiled."""

from simulator.contract.records import MAX_DECK
from simulator.script.runtime.memory import MOVED, PICKS, SHOWN, SHUFFLED, SHUFFLES, Memory, Slip, rare_routine, routine


@routine
def forget(t: Memory, card: int, seats: int) -> None:
    t.once_known[card] |= t.known[card]
    t.known[card] &= ~seats


@rare_routine
def lose_track(t: Memory, card: int, source: int, seers: int) -> None:
    """A card has left a zone that has no order. Whoever missed which it was is no longer sure of any card there, and
    whoever saw it cannot tell it from an identical one that they knew of."""
    blind, surprised, glimpsed = t.glimpsed[source] & ~seers, t.glimpsed[source] & seers & ~t.known[card], 0
    forget(t, card, blind)
    for place in range(t.size[source]):
        other = t.cards[source * MAX_DECK + place]
        mistaken = t.known[other] & surprised if t.face[other] == t.face[card] else 0
        surprised &= ~mistaken
        forget(t, other, blind | mistaken)
        glimpsed |= t.known[other]
    t.glimpsed[source] = glimpsed & t.onlookers[source]


@rare_routine
def close_gap(t: Memory, zone: int, gap: int) -> None:
    for place in range(gap, t.size[zone]):
        card = t.cards[zone * MAX_DECK + place + 1]
        t.cards[zone * MAX_DECK + place], t.place[card] = card, place


@routine
def put(t: Memory, card: int, source: int, target: int, down: int) -> None:
    """The card has been taken out of `source`."""
    size, known = t.size[target], t.known[card] | (0 if down else t.seers[target])
    t.cards[target * MAX_DECK + size], t.size[target] = card, size + 1
    t.zone[card], t.place[card], t.down[card], t.known[card] = target, size, down, known
    t.glimpsed[target] |= known & t.onlookers[target]
    t.jot(MOVED, card, source, target, known, down)
    if source < t.SHARED <= target:
        t.drawn[t.face[card]] += 1
    for mark in range(t.MARKS):
        t.marks[mark * MAX_DECK + card] = t.first_marks[mark]


@routine
def move(t: Memory, card: int, target: int, down: int) -> None:
    source, place = t.zone[card], t.place[card]
    size = t.size[source] = t.size[source] - 1
    if not t.ordered[source]:
        last = t.cards[source * MAX_DECK + size]
        t.cards[source * MAX_DECK + place], t.place[last] = last, place
        if t.glimpsed[source]:
            lose_track(t, card, source, 0 if down else t.seers[target])
    elif place < size:
        close_gap(t, source, place)
    put(t, card, source, target, down)


@rare_routine
def sink(t: Memory, zone: int) -> None:
    """The top card goes to the bottom."""
    first, size = zone * MAX_DECK, t.size[zone]
    top = t.cards[first + size - 1]
    for place in reversed(range(size)):
        card = t.cards[first + place - 1] if place else top
        t.cards[first + place], t.place[card] = card, place


@routine
def move_all(t: Memory, source: int, target: int, down: int) -> None:
    size, t.size[source] = t.size[source], 0
    unsure, t.glimpsed[source] = t.glimpsed[source], 0
    for place in range(size):
        card = t.cards[source * MAX_DECK + place]
        if unsure and t.ordered[target]:  # they could not say in what order the cards now lie
            forget(t, card, unsure)
        put(t, card, source, target, down)


@routine
def show(t: Memory, card: int, seats: int) -> None:
    t.jot(SHOWN, card, t.zone[card], seats)
    t.known[card] |= seats
    t.glimpsed[t.zone[card]] |= seats & t.onlookers[t.zone[card]]


@routine
def card_at(t: Memory, zone: int, place: int) -> int:
    if not t.size[zone]:
        raise Slip("the zone is empty. Test for that first, as in `if self.deck:`")
    if not t.ordered[zone]:
        raise Slip("the zone has no order, so no top and no places. Use its random(), or declare it ordered=True")
    if not -t.size[zone] <= place < t.size[zone]:
        raise Slip("the zone has no card at that place")
    return int(t.cards[zone * MAX_DECK + (place + t.size[zone] if place < 0 else place)])


@routine
def any_card(t: Memory, zone: int) -> int:
    if not t.size[zone]:
        raise Slip("the zone is empty. Test for that first, as in `if player.hand:`")
    return int(t.cards[zone * MAX_DECK + t.below(PICKS, t.size[zone])])


@routine
def deal(t: Memory, source: int, count: int, target: int, down: int) -> None:
    if count > t.size[source]:
        raise Slip("the zone has too few cards to deal so many. Refill it first, or deal min(count, len(zone))")
    for _ in range(count):
        if t.ordered[source]:
            size = t.size[source] = t.size[source] - 1
            put(t, t.cards[source * MAX_DECK + size], source, target, down)
        else:
            move(t, any_card(t, source), target, down)


@routine
def shuffle(t: Memory, zone: int) -> None:
    first = zone * MAX_DECK
    t.jot(SHUFFLED, zone)
    for place in range(1, t.size[zone]):
        other = first + t.below(SHUFFLES, place + 1)
        t.cards[first + place], t.cards[other] = t.cards[other], t.cards[first + place]
    for place in range(t.size[zone]):
        card = t.cards[first + place]
        t.once_known[card] |= t.known[card]
        t.place[card], t.known[card] = place, 0 if t.down[card] else t.seers[zone]
    t.glimpsed[zone] = 0


@routine
def lay_out(t: Memory) -> None:
    """Each card goes to the zone that it starts in, which is also what its back tells of it."""
    for slot in range(t.VALUES):
        t.values[slot] = t.first_values[slot]
    for card in range(t.tokens):
        zone = t.zone[card] = t.back[card]
        t.face[card], t.cards[zone * MAX_DECK + t.size[zone]] = t.deck[card], card
        t.size[zone] += 1
        if zone >= t.SHARED:
            t.drawn[t.face[card]] += 1
        for mark in range(t.MARKS):
            t.marks[mark * MAX_DECK + card] = t.first_marks[mark]
    for zone in range(t.ZONES):
        shuffle(t, zone)
