"""What each seat knows of a zone as cards come, go and are shown.

`blind` has the seats that cannot tell a zone's cards apart: its onlookers if it has no order, and everyone for those
that lie face down there. They may still know what it holds. `glimpsed` has the seats that may know of a card in a zone
but not its place, and `displayed` those blind ones that are being shown one. A game of random players is
`unwatched`: nobody reads a view, so no time is spent on making seats forget.
"""

from simulator.script.runtime.history import are_copies, note_mix, reference_to, single_out, witness
from simulator.script.runtime.memory import LIMIT, SHOWN, TOKEN, Memory, rare_routine, routine

CAME, CAME_DOWN, WENT, SEEN, PICKED = range(5)  # deeds that are witnessed


@rare_routine
def cover(t: Memory, zone: int) -> None:
    """The cards on display go back among the others."""
    for place in range(t.size[zone]):
        card = t.cards[zone * t.ROOM + place]
        t.placed[card] &= ~t.blind[2 * zone + t.down[card]]
        t.glimpsed[zone] |= t.known[card] & ~t.placed[card]
    t.displayed[zone] = 0


@rare_routine
def _cover_all_but(t: Memory, card: int, seats: int) -> None:
    zone, followers = t.zone[card], t.placed[card] & seats
    cover(t, zone)
    t.placed[card] |= followers
    t.displayed[zone] = followers & t.blind[2 * zone + t.down[card]]


@rare_routine
def lose_track(t: Memory, card: int, seers: int) -> None:
    """Some card of a zone is singled out, and only `seers` get to see it. Whoever cannot tell which it is can no longer
    be sure of any card there. Whoever sees it must take it for an identical one that they knew to be there."""
    zone = t.zone[card]
    unsure, glimpsed = t.glimpsed[zone] & ~t.placed[card], 0
    blind, surprised = unsure & ~seers, unsure & seers & ~t.known[card]
    for place in range(t.size[zone]):
        other = t.cards[zone * t.ROOM + place]
        unplaced = t.known[other] & ~t.placed[other]
        lost = unplaced & blind
        if unplaced & surprised and are_copies(t, card, other):
            lost, surprised = lost | unplaced & surprised, surprised & ~unplaced
        t.known[other] &= ~lost
        glimpsed |= unplaced & ~lost
    t.glimpsed[zone] = glimpsed


def take_out(t: Memory, card: int, zone: int, seers: int) -> None:
    """Before a card leaves. Only one that has just been picked and shown can be followed out of a hand."""
    if t.displayed[zone]:
        _cover_all_but(t, card, -(t.picked == card + 1))
    if t.glimpsed[zone] & ~t.placed[card] & ~(t.known[card] & seers):
        lose_track(t, card, seers)


@rare_routine
def take_in(t: Memory, source: int, zone: int, count: int) -> None:
    """After so many cards have come from `source`."""
    if t.remembers:
        for place in range(t.size[zone] - count, t.size[zone]):
            card = t.cards[zone * t.ROOM + place]
            witness(t, CAME + t.down[card] + (source << 3), card)
        note_mix(t, zone, False)
    if t.displayed[zone]:
        cover(t, zone)


@rare_routine
def _pick_slowly(t: Memory, card: int, seats: int) -> None:
    if t.displayed[t.zone[card]]:
        _cover_all_but(t, card, seats)
    if t.remembers:
        witness(t, PICKED, card)
        note_mix(t, t.zone[card], False)


@routine
def pick(t: Memory, card: int, seats: int) -> int:
    """A card is chosen by these seats, or by chance. In a hand it is then one among the others again, so nobody else
    can tell which it is. Returns its reference from before that."""
    t.picked, reference = card + 1, reference_to(t, card)
    t.in_play[t.face[card]] = 1
    if t.remembers | t.displayed[t.zone[card]]:
        _pick_slowly(t, card, seats)
    return reference


def _show(t: Memory, card: int, seats: int, turns_up: int) -> None:
    zone = t.zone[card]
    t.jot(SHOWN, card, zone, seats)
    t.in_play[t.face[card]] = 1
    if t.glimpsed[zone] & seats & ~t.known[card]:
        others = t.glimpsed[zone] & ~seats
        t.glimpsed[zone] &= seats
        lose_track(t, card, seats)
        t.glimpsed[zone] |= others
    t.known[card] |= seats
    t.placed[card] |= seats
    t.down[card] &= not turns_up
    t.displayed[zone] |= 0 if t.unwatched else seats & t.blind[2 * zone + t.down[card]]
    if t.remembers:
        witness(t, SEEN + (seats << 3), card)


@routine
def show(t: Memory, reference: int, seats: int, turns_up: int) -> None:
    _show(t, reference & TOKEN, seats, turns_up)
    if t.remembers:
        single_out(t, reference)
        note_mix(t, t.zone[reference & TOKEN], False)


def publish(t: Memory, reference: int) -> None:
    """Everyone gets to see a card, unless they all do."""
    if t.placed[reference & TOKEN] != (1 << t.players) - 1:
        show(t, reference, (1 << t.players) - 1, False)


def say_aloud(t: Memory, number: int) -> None:
    """The check for leaks then compares only games in which the same was said."""
    t.announced = (31 * t.announced + number) % LIMIT


@routine
def show_all(t: Memory, zone: int, seats: int, turns_up: int) -> None:
    for place in range(t.size[zone]):
        _show(t, t.cards[zone * t.ROOM + place], seats, turns_up)
    if t.remembers:
        note_mix(t, zone, False)
