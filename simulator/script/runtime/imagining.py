"""Worlds that a seat cannot tell from the real one, each about as often as it is likely. This is only ever compiled.

Between two mixes a card is on an edge, along which the seat can follow it. A mix is an urn: the edges that go in are
matched with those that come out. An edge asks for the face that the seat saw there, or for one that fits a hint or its
zone. Gibbs sampling matches one urn at a time afresh, from a random start, so no world owes anything to the real one.

Edges are numbered: each token's before the log begins, then one for each entry, and then one into each token's pool.
"""

from simulator.script.runtime.history import entry_of, is_named, lasting_marks, reference_to
from simulator.script.runtime.memory import (
    IMAGINED,
    MAX_HINTS,
    MAX_NUMBER,
    PICKS,
    STAMPS,
    TOKEN,
    TOKEN_BITS,
    Array,
    Memory,
    ScriptError,
    with_arrays,
)
from simulator.script.runtime.views import AS_CARD, is_kept_from

_ANY, _NOWHERE = 1023, -1  # what an edge asks: a face, _ANY, or above that a zone's number and a hint's, from 1
_IN_ZONE, _HINTED = 2**10, 2**18
_MOST_STARTS, _MOST_SWEEPS = 3, 40
_MORE_SWEEPS = 4  # once a world fits. Each about halves what the start adds to the odds


class Graph(Memory):
    now: Array
    oldest: Array
    edge: Array
    came: Array
    source: Array
    onward: Array
    holder: Array
    urn: Array
    asks: Array
    wants: Array
    imagined: Array
    member: Array
    end_of: Array
    free: Array
    head: Array
    next: Array
    stand_in: Array
    stands_in: Array
    model: Array
    plain: Array


def _boxed(t: Graph) -> int:
    """The first of the edges into the pools."""
    return t.ROOM + t.MIXED


def _shuffle(t: Graph, start: int, stop: int) -> None:
    for n in range(start + 1, stop):
        other = start + t.below(PICKS, n - start + 1)
        t.member[n], t.member[other] = t.member[other], t.member[n]


def _number_of(t: Graph, reference: int) -> int:
    """That of the entry or the token at which it was named, or _NOWHERE if that was before a mix that is folded."""
    if is_named(reference, t.oldest[reference & TOKEN]):
        return reference & TOKEN
    since = ((reference >> TOKEN_BITS) - t.folded - 1) & STAMPS
    return t.ROOM + since if since < t.logged - t.folded else _NOWHERE


def _begin(t: Graph, seat: int) -> None:
    for card in range(t.tokens):
        t.now[card] = t.edge[card] = card
        t.oldest[card], t.asks[card], t.urn[card] = t.stamp[card], _ANY, t.pool[seat * t.ROOM + card]
        t.came[card], t.imagined[_boxed(t) + card] = _boxed(t) + card, t.face[card]
        t.onward[card], t.onward[_boxed(t) + card] = _NOWHERE, card
    for n in reversed(range(t.logged - t.folded)):
        entry = entry_of(t, t.folded + 1 + n)
        t.oldest[t.log_card[entry]] = t.log_before[entry]
        t.asks[t.ROOM + n], t.onward[t.ROOM + n] = _ANY, _NOWHERE
    for hint in range(min(t.hints, MAX_HINTS)):
        if (number := _number_of(t, t.hint_card[hint])) >= 0:
            t.asks[number] = (hint + 1) * _HINTED


def _see(t: Graph, edge: int, card: int) -> None:
    """An edge that comes straight from a pool takes the card out of that."""
    t.asks[edge] = t.face[card]
    if edge < t.ROOM:
        other, its_own = t.onward[_boxed(t) + card], t.came[edge]
        t.came[other], t.onward[its_own] = its_own, other
        t.came[edge], t.onward[_boxed(t) + card] = _boxed(t) + card, edge


def _pass_on(t: Graph, number: int, edge: int) -> None:
    """An entry makes no new edge."""
    t.edge[number] = t.now[t.log_card[entry_of(t, t.folded + 1 + number - t.ROOM)]] = edge
    if t.asks[number] != _ANY and t.asks[edge] >= _ANY:
        t.asks[edge] = t.asks[number]


def _trace(t: Graph, seat: int) -> tuple[int, bool]:
    """List the edges out of each urn in `member`, from ROOM on. Returns where that ends, and whether any urn hangs
    on another. A mix of edges that are all alike so far needs no urn, but just a random order."""
    n, start, linked = 0, t.ROOM, False
    while n < t.logged - t.folded:
        first, stop, alike, unseen = n, start, True, False
        while n == first or (n < t.logged - t.folded and t.log_rank[entry_of(t, t.folded + 1 + n)]):
            entry, number = entry_of(t, t.folded + 1 + n), t.ROOM + n
            edge = t.now[t.log_card[entry]]
            if t.log_saw[entry] >> seat & 1:
                _see(t, edge, t.log_card[entry])
            if t.log_blind[entry] >> seat & 1:
                t.member[stop], t.came[number] = number, edge
                alike = alike and t.asks[edge] == _ANY and t.urn[edge] == t.urn[t.came[t.member[start]]]
                stop, unseen = stop + 1, unseen or t.asks[edge] >= _ANY
            else:
                _pass_on(t, number, edge)
            n += 1
        for place in range(start, stop):
            t.free[place] = t.came[t.member[place]]
        _shuffle(t, start, stop)
        for place in range(start, stop):
            number = t.member[place]
            if alike or stop - start == 1:
                _pass_on(t, number, t.free[place])
            else:
                t.edge[number] = t.now[t.log_card[entry_of(t, t.folded + 1 + number - t.ROOM)]] = number
                t.urn[number], t.source[number] = start, t.free[place]
        if not (alike or stop - start <= 1):
            t.end_of[start], start, linked = stop, stop, linked or unseen
    return start, linked


def _ask_of_the_present(t: Graph, seat: int) -> None:
    for card in range(t.tokens):
        edge, zone = t.now[card], t.zone[card]
        t.holder[edge] = card
        if t.placed[card] >> seat & 1:
            _see(t, edge, card)
        elif t.choosy[zone] and t.asks[edge] >= _ANY:
            t.asks[edge] = (t.asks[edge] if t.asks[edge] > _ANY else 0) | (zone + 1) * _IN_ZONE


def _list_pools(t: Graph) -> int:
    """Their unseen edges go in `member`, up to ROOM. Returns where they begin."""
    start = t.ROOM
    for card in range(t.tokens):
        if t.asks[card] < _ANY:
            t.imagined[card] = t.asks[card]
        else:
            t.next[card], t.head[t.urn[card]] = t.head[t.urn[card]], card
    for card in range(t.tokens):
        stop, edge = start, t.head[t.urn[card]]
        while edge >= 0:
            t.member[start - 1], start, edge = edge, start - 1, t.next[edge]
        if start < stop:
            t.head[t.urn[card]], t.end_of[start] = _NOWHERE, stop
    return start


def _fits(t: Graph, asked: int, face: int) -> bool:
    if asked <= _ANY:
        return asked == face or asked == _ANY
    face = face if face < t.faces else t.plain[face]
    hint, zone = asked // _HINTED - 1, (asked // _IN_ZONE & 255) - 1
    if hint >= 0 and not t.hint_faces[t.WORDS * hint + (face >> 6)] >> (face & 63) & 1:
        return False
    return zone < 0 or bool(t.holds[zone * t.WIDTH + face])


def _look_ahead(t: Graph, end: int) -> None:
    """An edge wants what is asked further along its path, unless it has been seen."""
    for place in reversed(range(t.ROOM, end)):
        earlier, later = t.source[t.member[place]], t.wants[t.member[place]]
        own = t.asks[earlier]
        t.wants[earlier] = later if own == _ANY or (later < _ANY and _fits(t, own, later)) else own


def _match(t: Graph, start: int, stop: int) -> int:
    """Match an urn at random, among the ways that give its edges their wants. Returns how many lack what they ask."""
    _shuffle(t, start, stop)
    for place in range(start, stop):
        edge = t.free[place] = t.came[t.member[place]]
        t.next[place], t.head[t.imagined[edge]] = t.head[t.imagined[edge]], place
    _shuffle(t, start, stop)
    for place in range(start, stop):
        edge, source = t.member[place], _NOWHERE
        if t.wants[edge] < _ANY and (found := t.head[t.wants[edge]]) >= 0:
            t.head[t.wants[edge]], source, t.free[found] = t.next[found], t.free[found], _NOWHERE
        t.source[edge] = source
    left, lacking = start, 0
    for place in range(start, stop):
        t.head[t.imagined[t.came[t.member[place]]]] = _NOWHERE
        t.free[left] = t.free[place]
        left += t.free[place] >= 0
    for choosy in (True, False):
        for place in range(start, stop):
            edge = t.member[place]
            if t.source[edge] < 0 and (t.wants[edge] > _ANY or not choosy):
                fitting = [
                    n for n in range(start, left if choosy else 0) if _fits(t, t.wants[edge], t.imagined[t.free[n]])
                ]
                if fitting or not choosy:
                    found, left = fitting[t.below(PICKS, len(fitting))] if choosy else left - 1, left - 1
                    t.source[edge], t.free[found] = t.free[found], t.free[left]
    for place in range(start, stop):
        edge = t.member[place]
        face = t.imagined[t.source[edge]]
        t.imagined[edge] = t.asks[edge] if t.asks[edge] < _ANY else face
        if not _fits(t, t.asks[edge], face):  # it tries another way in, or the same urns could fail it for ever
            other, lacking = t.member[start + t.below(PICKS, stop - start)], lacking + 1
            t.source[edge], t.source[other] = t.source[other], t.source[edge]
    return lacking


def _sample(t: Graph, begin: int, end: int, linked: bool) -> int:
    more, lacking = _MORE_SWEEPS * linked, 0
    for place in range(begin, end):
        t.wants[t.member[place]] = t.asks[t.member[place]]
    for _ in range(_MOST_SWEEPS):
        _look_ahead(t, end)
        start, lacking = begin, 0
        while start < end:
            lacking += _match(t, start, t.end_of[start])
            start = t.end_of[start]
        if not lacking and (more := more - 1) < 0:
            break
    for place in range(begin, end):
        t.onward[t.source[t.member[place]]] = t.member[place]
    return lacking


def _make_whole(t: Graph, seat: int, lacking: int) -> None:
    """For when not all of the past is fitted. A zone whose cards the seat knows gets just those. If that changes any,
    or no world was found, the other zones get the rest at random."""
    others = 0
    for zone in range(t.ZONES):
        cards = [t.cards[zone * t.ROOM + place] for place in range(t.size[zone])]
        is_known = all(t.known[card] >> seat & 1 for card in cards)
        start = stop = t.ROOM if is_known else others
        for card in cards:
            edge = t.now[card]
            if t.placed[card] >> seat & 1:
                t.imagined[edge] = t.face[card]
            else:
                t.wants[edge] = t.imagined[edge] if is_known else t.asks[edge]
                t.member[stop], t.came[edge], t.asks[edge], stop = edge, _boxed(t) + card, _ANY, stop + 1
        if is_known:
            _match(t, start, stop)
            lacking += sum(t.imagined[t.member[n]] != t.wants[t.member[n]] for n in range(start, stop))
        else:
            others = stop
    if lacking:
        _match(t, 0, others)


def _give_faces(t: Graph, seat: int) -> None:
    """The seat goes on knowing what each zone holds."""
    for zone in range(t.ZONES):
        first, size = zone * t.ROOM, t.size[zone]
        for place in range(size):
            card = t.cards[first + place]
            if not t.placed[card] >> seat & 1:
                t.head[t.face[card]] += t.known[card] >> seat & 1
        for place in range(size):
            card = t.cards[first + place]
            t.free[place], t.face[card] = t.face[card], t.imagined[t.now[card]]
            if not t.placed[card] >> seat & 1:
                is_known = t.head[t.face[card]] > _NOWHERE
                t.head[t.face[card]] -= is_known
                t.known[card] = t.known[card] & ~(1 << seat) | is_known << seat
        for place in range(size):
            t.head[t.free[place]] = _NOWHERE


def _stand_in(t: Graph, card: int) -> int:
    """For a card that was named before the log begins: any of its pool, but one for all its names, and no other's."""
    if t.stand_in[card] == _NOWHERE:
        alike = [other for other in range(t.tokens) if t.urn[other] == t.urn[card] and not t.stands_in[other]]
        t.stand_in[card] = alike[t.below(PICKS, len(alike))]
        t.stands_in[t.stand_in[card]] = True
    return t.stand_in[card]


def _renamed(t: Graph, reference: int, seat: int) -> int:
    """A name follows its card through the mixes as they are imagined."""
    if reference < 0 or not t.tokens:
        return reference
    card, number = reference & TOKEN, _number_of(t, reference)
    if number < 0 and not t.once_seen[card] >> seat & 1:
        number = _stand_in(t, card)
    edge = t.edge[number] if number >= 0 else _boxed(t) + card
    while t.onward[edge] >= 0:
        edge = t.onward[edge]
    return reference_to(t, t.holder[edge])


def _rename_in_frames(t: Graph, seat: int) -> None:
    """Offsets in the stack are in bytes."""
    frame, goes_on = 0, True
    while goes_on:
        site = t.stack[frame >> 3]
        for saved in range(t.saved_from[site], t.saved_from[site + 1]):
            at, size_at = frame + t.saved_at[saved], t.saved_size_at[saved]
            if not size_at:
                t.stack[at >> 3] = _renamed(t, t.stack[at >> 3], seat)
            for item in range(at >> 2, (at >> 2) + (t.stack[(frame + size_at) >> 3] if size_at else 0)):
                t.stack_items[item] = _renamed(t, t.stack_items[item], seat)
        frame, goes_on = frame + t.callee_at[site], t.callee_at[site] > 0


def _rename_all(t: Graph, seat: int) -> None:
    for card in range(t.tokens):
        t.stand_in[card], t.stands_in[card] = _NOWHERE, False
    if not t.over:  # a game that has ended inside a call leaves frames that nothing will resume
        _rename_in_frames(t, seat)
    for number in range(t.SHOWN + t.SHOWN_MARKS):
        if t.shown_as[number] == AS_CARD:
            slot = t.shown_slots[number]
            if number < t.SHOWN:
                t.values[slot] = _renamed(t, t.values[slot], seat)
            for at in range(slot * t.ROOM, slot * t.ROOM + t.tokens * (number >= t.SHOWN)):
                t.marks[at] = _renamed(t, t.marks[at], seat)


def _split_faces(t: Graph) -> int:
    """For a while, cards with lasting marks get faces of their own, and so those marks go wherever the faces do.

    Each new face has its `plain` one, and a card that is its `model`. Gives the number of faces.
    """
    faces = t.faces
    for card in range(t.tokens if t.LASTING else 0):
        if marks := lasting_marks(t, card):
            alike = [n for n in range(t.faces, faces) if t.plain[n] == t.face[card]]
            face = next((n for n in alike if lasting_marks(t, t.model[n]) == marks), faces)
            if face == _ANY:
                raise ScriptError("over 500 cards differ in their lasting marks")
            t.plain[face], t.model[face], faces = t.face[card], card, max(faces, face + 1)
            t.face[card] = face
    return faces


def _join_faces(t: Graph, faces: int) -> None:
    for mark in range(t.MARKS):
        if not t.mark_bits[mark]:
            for face in range(faces):
                t.free[face] = t.first_marks[mark] if face < t.faces else t.marks[mark * t.ROOM + t.model[face]]
            for card in range(t.tokens):
                t.marks[mark * t.ROOM + card] = t.free[t.face[card]]
    for card in range(t.tokens):
        t.face[card] = t.face[card] if t.face[card] < t.faces else t.plain[t.face[card]]


def _guess_secrets(t: Graph, seat: int) -> None:
    for secret in range(t.SECRETS):
        if is_kept_from(t, secret, seat):
            option = secret * (MAX_NUMBER + 1) + t.below(PICKS, t.sealed[secret])
            t.values[t.shown_slots[t.secret_shown[secret]]] = t.sealed_options[option]


@with_arrays(Graph)
def resample(t: Graph, seat: int) -> None:
    """Whoever has already answered a choice that all make at once is asked again."""
    if not t.remembers:
        raise ScriptError("a game that has kept no history cannot be imagined")
    faces = _split_faces(t)
    for n in range(max(t.ROOM, faces)):
        t.head[n] = _NOWHERE
    lacking = 0
    for _ in range(_MOST_STARTS):
        _begin(t, seat)
        end, linked = _trace(t, seat)
        _ask_of_the_present(t, seat)
        if not (lacking := _sample(t, _list_pools(t), end, linked)):
            break
    if lacking or t.folded:
        _make_whole(t, seat, lacking)
    _rename_all(t, seat)
    _give_faces(t, seat)
    if faces > t.faces:
        _join_faces(t, faces)
    _guess_secrets(t, seat)
    for at in range(t.players * t.DECISIONS):  # nobody in it recalls an answer that the seat did not see
        if t.answered >> at // t.DECISIONS & 1 or not t.answer_seen[at] >> seat & 1:
            t.last_answer[at] = t.answer_seen[at] = 0
    t.world, t.waiting, t.answered, t.remembers = IMAGINED, t.waiting | t.answered, 0, t.ALWAYS_REMEMBERS
