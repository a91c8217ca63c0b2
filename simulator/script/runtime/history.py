"""The mixes that seats could not follow, which is all that a made-up world needs of the past.

A shuffle is a mix, and so is whatever happens in a hand. The log has an entry for each card in one: the seats that knew
it until then, and those that lost track of it. An entry's stamp is its number, from 1. The oldest mixes are folded into
pools: cards of which a seat knows just what faces they have between them.

None of this is kept unless the game `remembers`, as it does when somebody may imagine it.
"""

from simulator.script.runtime.memory import STAMPS, TOKEN, TOKEN_BITS, Memory, rare_routine, routine

_PRIME = 2**40 - 87


def entry_of(t: Memory, stamp: int) -> int:
    return (stamp - 1) & (t.MIXED - 1)


def reference_to(t: Memory, card: int) -> int:
    return card | (t.stamp[card] & STAMPS) << TOKEN_BITS


def is_named(reference: int, stamp: int) -> bool:
    return reference >> TOKEN_BITS == stamp & STAMPS


def look_alike(t: Memory, one: int, other: int) -> bool:
    """Whether nothing but their places, faces and lasting marks tells two cards apart."""
    unlike = t.down[one] ^ t.down[other]
    for mark in range(t.MARKS):
        unlike |= (t.marks[mark * t.ROOM + one] ^ t.marks[mark * t.ROOM + other]) & t.mark_bits[mark]
    return not unlike


def lasting_marks(t: Memory, card: int) -> int:
    """A hash of them, which is 0 while they have their first values."""
    found = 0
    for mark in range(t.MARKS if t.LASTING else 0):
        if not t.mark_bits[mark]:
            found = (found * 1_000_003 + t.marks[mark * t.ROOM + card] - t.first_marks[mark]) % _PRIME
    return found


def are_copies(t: Memory, one: int, other: int) -> bool:
    """Whether nothing but their places tells two cards apart."""
    if t.face[one] != t.face[other] or lasting_marks(t, one) != lasting_marks(t, other):
        return False
    return look_alike(t, one, other)


def _pool_for(t: Memory, seat: int, stop: int) -> int:
    """That of the oldest mix's cards which the seat had not seen, made into one. Without any, an empty one."""
    first, pool = seat * t.ROOM, -1
    for stamp in range(t.folded + 1, stop):
        entry = entry_of(t, stamp)
        if (t.log_blind[entry] & ~t.log_saw[entry]) >> seat & 1:
            own = t.pool[first + t.log_card[entry]]
            pool = own if pool < 0 else pool
            for card in range(t.tokens if own != pool else 0):
                t.pool[first + card] = pool if t.pool[first + card] == own else t.pool[first + card]
    if pool >= 0:
        return pool
    taken = [False] * t.ROOM
    for card in range(t.tokens):
        taken[t.pool[first + card]] = True
    return next((pool for pool in range(t.ROOM) if not taken[pool]), t.pool[first + t.log_card[entry_of(t, stop - 1)]])


@rare_routine
def fold(t: Memory) -> None:
    """Make room in the log."""
    stop, blind = t.folded + 1, 0
    while stop == t.folded + 1 or (stop <= t.logged and t.log_rank[entry_of(t, stop)]):
        t.once_seen[t.log_card[entry_of(t, stop)]] |= t.log_saw[entry_of(t, stop)]
        stop, blind = stop + 1, blind | t.log_blind[entry_of(t, stop)]
    for seat in range(t.players):
        if blind >> seat & 1:
            pool = _pool_for(t, seat, stop)
            for stamp in range(t.folded + 1, stop):
                if t.log_blind[entry_of(t, stamp)]:
                    t.pool[seat * t.ROOM + t.log_card[entry_of(t, stamp)]] = pool
    t.folded = stop - 1


@rare_routine
def note_mix(t: Memory, zone: int, shuffled: int) -> None:
    """Marks are in the open, so only cards that look alike are mixed with each other."""
    first, size, earlier = zone * t.ROOM, t.size[zone], t.logged
    for place in range(size):
        model, start = t.cards[first + place], t.logged
        blind = (1 << t.players) - 1 if shuffled else t.blind[2 * zone + t.down[model]]
        for later in range(place, size if blind and t.stamp[model] <= earlier else 0):
            card = t.cards[first + later]
            if look_alike(t, model, card):
                if t.logged - t.folded == t.MIXED:
                    fold(t)
                entry = entry_of(t, t.logged + 1)
                t.log_card[entry], t.log_rank[entry], t.log_before[entry] = card, t.logged - start, t.stamp[card]
                t.log_saw[entry], t.log_blind[entry] = t.placed[card], blind
                t.stamp[card] = t.logged = t.logged + 1


@rare_routine
def single_out(t: Memory, reference: int) -> None:
    """The script acts on a card that it named before some mixes. So those cannot have mixed it up with any other."""
    stamp = t.stamp[reference & TOKEN]
    while stamp > t.folded and not is_named(reference, stamp):
        t.log_blind[entry_of(t, stamp)], stamp = 0, t.log_before[entry_of(t, stamp)]


@routine
def seen_as_named(t: Memory, reference: int, seat: int) -> int:
    """Whether a seat knows the face of the card that a reference names, wherever that has got to since."""
    card = reference & TOKEN
    stamp, seats = t.stamp[card], t.placed[card]
    while not is_named(reference, stamp):
        if stamp <= t.folded:
            return int(t.once_seen[card] >> seat & 1)
        entry = entry_of(t, stamp)
        stamp, seats = t.log_before[entry], t.log_saw[entry] | seats & ~t.log_blind[entry]
    return int(seats >> seat & 1)


@rare_routine
def witness(t: Memory, deed: int, card: int) -> None:
    """Add to each seat's hash of all that it has seen. The check for leaks compares games in which that is the same.

    A seat that is `blind` to the card's zone does not see its place.
    """
    zone = t.zone[card]
    for mark in range(t.MARKS):  # of one that holds a card, only whether it does
        value = t.marks[mark * t.ROOM + card]
        deed = (deed * 31 + (value if t.mark_bits[mark] == -1 else value & t.mark_bits[mark] < 0)) % 2**20
    for seat in range(t.players):
        place = 0 if t.blind[2 * zone + t.down[card]] >> seat & 1 else t.place[card]
        face = t.face[card] if t.placed[card] >> seat & 1 else t.NO_CARD
        seen = ((deed << TOKEN_BITS | zone) << TOKEN_BITS | place) << TOKEN_BITS | face
        seen += lasting_marks(t, card) if face != t.NO_CARD else 0
        t.witnessed[seat] = (t.witnessed[seat] * 1_000_003 + seen) % _PRIME
