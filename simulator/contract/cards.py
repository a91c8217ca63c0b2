"""What a game does with hands and piles, and how it tells the engine what happened.

A pile has no order: a card is chosen at random when it is drawn, which comes to the same as shuffling first.
"""

from typing import Any

from simulator.contract.records import SPARE, Hand, Rules, State, View
from simulator.contract.streams import Stream, random_place, spare_stream
from simulator.jit.compiling import compiled_as, kernel, macro
from simulator.jit.guards.arithmetic import BadNumber
from simulator.jit.layout import compiled_type
from simulator.jit.machine import checking, clear, copy, count_bits, rarely
from simulator.jit.masks import MAX_MOVES, Mask, bits, load, low_word, lowest, only, store, when
from simulator.jit.native import jot
from simulator.jit.vectors import Vector, lanes_at_most, row_reader, running_totals

NO_CARD = MAX_MOVES  # a safe index: no hand has it, its kind is -1 and its traits are 0
NOBODY = -1
UNFINISHED = -1
MAX_HELD = 127  # copies of one card in a hand
IN_RECORD, IN_PLACE, SEEN = range(3)  # what a journal's entry is about. Its number is of copies that come, or of seats
OWNERS = 16  # a named place is jotted as its number times this, plus one more than its owner

_LANES, _MOST_IN_LANE = 32, 255  # the counts of a hand that are summed at once, and where those sums stop
_read_counts = row_reader(_LANES)


class Misdeal(Exception):
    """A card was moved in a way that would leave the hands or piles wrong."""


def hand_of(state: State, seat: int) -> Any:
    """A seat's hand: on the table in a game with open hands, or else with the seat."""
    on_table = "hands" in dir(state.table) and state.table.array.dtype["hands"].base == Hand
    return state.table.hands[seat] if on_table else state.seats[seat].hand


@compiled_as(hand_of)
def _hand_of(state: Any, seat: Any) -> Any:
    table = state.typeof("table")
    if "hands" in table.fields and getattr(table.typeof("hands"), "dtype", None) == compiled_type(Hand):
        return lambda state, seat: state.table.hands[seat]
    return lambda state, seat: state.seats[seat].hand


@macro
def view_of(state: State, rules: Rules, seat: int) -> View:
    return View(state.table, state.seats[seat], hand_of(state, seat), rules)


@kernel
def held(hand: Any) -> Mask:
    """The different cards in a hand. `hand.counts[card]` says how many of each."""
    return load(hand.held)


@kernel
def _hold(hand: Any, card: int) -> None:
    if checking() and rarely(card == NO_CARD):
        raise Misdeal("NO_CARD was given to a seat: check what pull() returned")
    if checking() and rarely(hand.counts[card] == MAX_HELD):
        raise Misdeal("a hand was given more than 127 copies of one card")
    jot(IN_RECORD, hand, card, 1)
    hand.counts[card] += 1
    if rarely(card >= 64):
        store(hand.held, held(hand) | only(card))
    else:  # this address does not depend on the card, so the next read of the hand need not wait for it
        hand.held[0] |= 1 << card


@kernel
def give(state: State, seat: int, card: int) -> None:
    """Put a card into a seat's hand."""
    _hold(hand_of(state, seat), card)
    state.table.hand_sizes[seat] += 1


@kernel
def take(state: State, seat: int, card: int) -> None:
    """Take one copy of a card out of a seat's hand."""
    hand = hand_of(state, seat)
    left = hand.counts[card] - 1
    if checking() and rarely(left < 0):
        raise Misdeal("a card was taken from a hand that does not hold it")
    jot(IN_RECORD, hand, card, -1)
    hand.counts[card] = left
    if rarely(card >= 64):
        store(hand.held, held(hand) - when(left == 0, only(card)))
    else:
        hand.held[0] ^= (left == 0) << card
    state.table.hand_sizes[seat] -= 1


@kernel
def take_all(state: State, seat: int, card: int) -> int:
    """Take every copy of a card out of a seat's hand, and say how many that was."""
    hand = hand_of(state, seat)
    copies = hand.counts[card] + 0
    jot(IN_RECORD, hand, card, -copies)
    hand.counts[card] = 0
    hand.held[card >> 6] &= ~(1 << (card & 63))
    state.table.hand_sizes[seat] -= copies
    return copies


@kernel
def _card_at(hand: Any, totals: Vector, place: int) -> int:
    """The card at a place in a sorted hand, or NO_CARD. `totals` are the running totals of its first counts."""
    card = count_bits(lanes_at_most(totals, min(place, _MOST_IN_LANE)))
    if rarely(card == _LANES):
        for card in held(hand):
            place -= hand.counts[card]
            if place < 0:
                return card
        return NO_CARD
    return card


@kernel
def random_card(state: State, seat: int, stream: Stream) -> int:
    """A uniformly random card of a hand, which keeps it. NO_CARD if the hand is empty."""
    hand, place = hand_of(state, seat), random_place(stream, state.table.hand_sizes[seat])
    return _card_at(hand, running_totals(_read_counts(hand.counts, 0)), place)


@kernel
def _check_card(card: int) -> None:
    if checking() and rarely(not 0 <= card < NO_CARD):
        raise Misdeal("something that is no card was put on a pile: check what pull() or draw() returned")


@kernel
def put(pile: Any, card: int) -> None:
    """Add a card to a pile."""
    _check_card(card)
    jot(IN_RECORD, pile, card, 1)
    size = pile.size
    pile.cards[size] = card
    pile.size = size + 1


@kernel
def put_many(pile: Any, card: int, copies: int) -> None:
    """Add so many copies of a card to a pile."""
    if checking() and rarely(copies < 0):
        raise Misdeal("fewer than no copies of a card were put on a pile")
    if checking() and copies:
        _check_card(card)
    jot(IN_RECORD, pile, card, copies)
    size = pile.size
    for place in range(SPARE):
        pile.cards[size + place] = card
    if rarely(copies > SPARE):
        for place in range(SPARE, copies):
            pile.cards[size + place] = card
    pile.size = size + copies


@kernel
def put_hand(state: State, seat: int, pile: Any) -> None:
    """Move all of a seat's hand to a pile."""
    hand, size, count = hand_of(state, seat), pile.size, state.table.hand_sizes[seat]
    totals = running_totals(_read_counts(hand.counts, 0))
    for place in range(count):  # the size of a hand is easier to foresee than how many of its cards differ
        card = _card_at(hand, totals, place)
        _check_card(card)
        jot(IN_RECORD, hand, card, -1)
        jot(IN_RECORD, pile, card, 1)
        pile.cards[size + place] = card
    pile.size, state.table.hand_sizes[seat] = size + count, 0
    clear(hand)


@kernel
def _pull_at(pile: Any, place: int) -> int:
    card, size = pile.cards[place] + 0, pile.size - 1
    jot(IN_RECORD, pile, card, -1)
    pile.cards[place] = pile.cards[size]
    pile.size = size
    return card


@kernel
def pull(pile: Any, stream: Stream) -> int:
    """Take a random card out of a pile. NO_CARD if it is empty."""
    return _pull_at(pile, random_place(stream, pile.size)) if pile.size else NO_CARD


@kernel
def place_among(pile: Any, stream: Stream, wanted: Mask) -> int:
    """Where in a pile a uniformly random one of the wanted cards lies, or -1."""
    misses = 0
    while pile.size:
        place = random_place(stream, pile.size)
        card = pile.cards[place] + 0
        if (card in wanted) if rarely(card >= 64) else (card in low_word(wanted)):
            return place
        misses += 1
        if rarely(misses == 8):  # make sure that there is one to find
            present = bits(0)
            for place in range(pile.size):
                present |= only(pile.cards[place])
            if not present & wanted:
                break
    return -1


@kernel
def pull_among(pile: Any, stream: Stream, wanted: Mask) -> int:
    """Take a random one of the wanted cards out of a pile. NO_CARD if it has none."""
    place = place_among(pile, stream, wanted)
    return _pull_at(pile, place) if place >= 0 else NO_CARD


@kernel
def draw(state: State, seat: int) -> int:
    """Move a card from the draw pile to a seat's hand, and say which. NO_CARD if the pile is empty."""
    if rarely(state.hidden.pile.size == 0):
        return NO_CARD
    card = pull(state.hidden.pile, state.luck.pile)
    give(state, seat, card)
    return card


@kernel
def draw_many(state: State, seat: int, count: int) -> int:
    """Draw so many cards, or all that the pile has, and say how many that was."""
    pile, hand, stream = state.hidden.pile, hand_of(state, seat), spare_stream()
    size = pile.size
    copy(stream, state.luck.pile)  # copies can stay in registers
    count = max(0, min(count, size))
    for left in range(size, size - count, -1):
        place = random_place(stream, left)
        card = pile.cards[place] + 0
        pile.cards[place] = pile.cards[left - 1]
        jot(IN_RECORD, pile, card, -1)
        _hold(hand, card)
    pile.size = size - count
    copy(state.luck.pile, stream)
    state.table.hand_sizes[seat] += count
    return count


@kernel
def reshuffle(state: State, rules: Rules, pile: Any) -> None:
    """Shuffle all of a pile into the draw pile."""
    target, size = state.hidden.pile, state.hidden.pile.size
    for place in range(pile.size):
        target.cards[size + place] = pile.cards[place]
        jot(IN_RECORD, pile, pile.cards[place], -1)
        jot(IN_RECORD, target, pile.cards[place], 1)
    if state.notes.usage:
        for place in range(pile.size):
            state.notes.reshuffled[rules.own_kind_[pile.cards[place]]] += 1
    target.size, pile.size = size + pile.size, 0


@kernel
def lay(card: int, place: int, owner: int) -> None:
    """For replays: the card goes to one of the game's `places`, which is a seat's or NOBODY's."""
    jot(IN_PLACE, OWNERS * place + owner + 1, card, 1)


@kernel
def lift(card: int, place: int, owner: int) -> None:
    """For replays: the card leaves such a place."""
    jot(IN_PLACE, OWNERS * place + owner + 1, card, -1)


@kernel
def seen_by(card: int, seats: int) -> None:
    """For replays: these seats, as bits, also see the card that was just moved. -1 is everyone."""
    jot(SEEN, 0, card, seats)


@kernel
def restock(world: State, rules: Rules, unseen: Any) -> None:
    """While resampling: put `unseen[card]` copies of each card into the draw pile."""
    for card in range(rules.cards):
        put_many(world.hidden.pile, card, unseen[card])


@kernel
def redeal(world: State, rules: Rules) -> None:
    """While resampling: fill each hand from the draw pile, up to the size that everyone knows it has."""
    for seat in range(rules.players):
        hand, missing = hand_of(world, seat), world.table.hand_sizes[seat] + 0
        for card in held(hand):
            missing -= hand.counts[card]
        world.table.hand_sizes[seat] -= missing
        draw_many(world, seat, missing)


@kernel
def note(state: State, event: int, times: int = 1) -> None:
    """Count one of the game's declared events."""
    total = state.notes.events[event] + times
    if checking() and rarely(not -(2**31) <= total < 2**31):
        raise BadNumber("an event's count went beyond two billion in one game. Count it in a larger unit")
    state.notes.events[event] = total


@kernel
def no_effect(state: State, rules: Rules, card: int) -> None:
    """Count a card that was played and did nothing."""
    state.notes.wasted[rules.own_kind_[card]] += 1


@kernel
def end_round(state: State, winners: Mask) -> None:
    """Count a finished round, won by these seats."""
    if state.table.rounds == 0:
        for seat in winners:
            state.notes.first_round[seat] = 1
    state.table.rounds += 1


@kernel
def finish(state: State, ending: int, winner: int) -> None:
    """End the game with one of its declared endings, or UNFINISHED, and a winning seat, or NOBODY."""
    state.notes.finished_twice = state.table.over
    state.table.over = True
    state.table.ending = ending
    state.table.winner = winner
    state.notes.shared = 0


@kernel
def finish_shared(state: State, ending: int, winners: Mask) -> None:
    """End the game with a whole win for each seat in a mask."""
    finish(state, ending, lowest(winners) if len(winners) == 1 else NOBODY)
    for seat in winners:
        state.notes.shared |= 1 << min(seat, 30)
