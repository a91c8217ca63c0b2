"""What the words of strategy files and learners come to. They read only what is public or in the view, of which they
`need` each part first. They serve every script.

A word is one of these and up to four small numbers, which it is given `packed` in one.
"""

from collections.abc import Callable
from typing import Any

from simulator.script.runtime.memory import ASK, JUMP, LIMIT, MAX_PLACES, F, Memory, routine
from simulator.script.runtime.views import FIRST_ZONE, OFFERS, VALUES, need

VALUE, SIZE, TOTAL, MARK_TOTAL = range(4)  # quantities of the table or of a seat
PLAYERS, PLACES, NUMBERS = range(1, 4)  # what a decision may be `offering`
READINGS: list[Any] = []


def _reading(arity: int) -> Callable[[F], F]:
    """With 1 it looks at the view alone, with 2 also at the card, and with 3 also at the option."""

    def mark(function: F) -> F:
        function.arity = arity  # type: ignore[attr-defined]
        READINGS.append(function)
        return routine(function)

    return mark


def pack(*numbers: int) -> int:
    return sum(number << 15 * place for place, number in enumerate(numbers))


def unpack(packed: int) -> tuple[int, int, int, int]:
    return packed & 32767, packed >> 15 & 32767, packed >> 30 & 32767, packed >> 45


def _look_at(t: Memory, zone: int) -> int:
    """Gives its size."""
    need(t, FIRST_ZONE + zone)
    return t.size[zone]


def _value(t: Memory, number: int) -> int:
    need(t, VALUES)
    return t.shown_values[number]


def _trait(t: Memory, column: int, card: int) -> int:
    return t.trait_values[column * t.WIDTH + card]


def _trait_or(t: Memory, column: int, card: int, unseen: int) -> int:
    return unseen if card == t.NO_CARD else _trait(t, column, card)


def _card_at(t: Memory, zone: int, place: int) -> int:
    return t.shown_cards[zone * t.PILE + place] if 0 <= place < _look_at(t, zone) else t.NO_CARD


def _is_offering(t: Memory, what: int, option: int, most: int) -> bool:
    return t.offering[t.decision] == what and 0 <= option < most


def _is_partner(t: Memory, seat: int) -> bool:
    return seat >= 0 and t.side_of[seat] == t.side_of[t.seat]


@routine
def quantity(t: Memory, packed: int, seat: int) -> int:
    first, column, what, _ = unpack(packed)
    if what == VALUE:
        return _value(t, first + seat)
    zone = first + seat
    if what == SIZE:
        return t.size[zone]
    size, total = _look_at(t, zone), 0
    start = t.shown_first[zone]
    if what == MARK_TOTAL:
        for place in range(size):
            total += t.shown_marks[column * t.ROOM + start + place]
        return total
    for place in range(size):
        total += _trait(t, column, t.shown_cards[zone * t.PILE + place])
    for place in range(size if t.ordered[zone] else 0):
        total += _trait(t, column, t.shown_unplaced[start + place])
    return total


def _target(t: Memory, option: int) -> int:
    if _is_offering(t, PLACES, option, MAX_PLACES):
        need(t, OFFERS)
        return t.shown_owners[option]
    return option if _is_offering(t, PLAYERS, option, t.players) else -1


@_reading(1)
def of_table(t: Memory, packed: int) -> int:
    return quantity(t, packed, 0)


@_reading(1)
def of_mine(t: Memory, packed: int) -> int:
    return quantity(t, packed, t.seat)


@_reading(1)
def of_rival(t: Memory, packed: int) -> int:
    best = -LIMIT
    for seat in range(t.players):
        if not _is_partner(t, seat):
            best = max(best, quantity(t, packed, seat))
    return best if best > -LIMIT else 0


@_reading(3)
def of_target(t: Memory, packed: int, card: int, option: int) -> int:
    seat = _target(t, option)
    return quantity(t, packed, seat) if seat >= 0 else -unpack(packed)[3]


@_reading(3)
def target_is_mine(t: Memory, packed: int, card: int, option: int) -> int:
    return _is_partner(t, _target(t, option))


@_reading(1)
def rule(t: Memory, number: int) -> int:
    return t.rule_values[number]


@_reading(1)
def picks_left(t: Memory, unused: int) -> int:
    return t.picks_left


@_reading(2)
def trait(t: Memory, column: int, card: int) -> int:
    return _trait(t, column, card)


@_reading(2)
def matches_value(t: Memory, packed: int, card: int) -> int:
    value, column, _, _ = unpack(packed)
    return _trait_or(t, column, card, -2) == _value(t, value)


@_reading(2)
def same(t: Memory, packed: int, card: int) -> int:
    first, column, _, _ = unpack(packed)
    zone, found = first + t.seat, 0
    for place in range(0 if card == t.NO_CARD else _look_at(t, zone)):
        other = t.shown_cards[zone * t.PILE + place]
        found += (other != t.NO_CARD) & (_trait(t, column, other) == _trait(t, column, card))
    return found


@_reading(1)
def top(t: Memory, packed: int) -> int:
    zone, column, _, _ = unpack(packed)
    return _trait_or(t, column, _card_at(t, zone, t.size[zone] - 1), -1)


@_reading(1)
def nth(t: Memory, packed: int) -> int:
    zone, column, place, _ = unpack(packed)
    return _trait_or(t, column, _card_at(t, zone, place), -1)


@_reading(2)
def matches_top(t: Memory, packed: int, card: int) -> int:
    return _trait_or(t, unpack(packed)[1], card, -2) == top(t, packed)


@_reading(2)
def beats(t: Memory, packed: int, card: int) -> int:
    zone, column, _, _ = unpack(packed)
    highest = 0
    for place in range(_look_at(t, zone)):
        highest = max(highest, _trait(t, column, t.shown_cards[zone * t.PILE + place]))
    return _trait(t, column, card) - highest


def move_of(t: Memory, card: int, option: int) -> int:
    need(t, OFFERS)
    if not t.follows_cards[t.decision]:
        return t.NO_CARD
    return card if option < 0 else t.faces + option


@_reading(3)
def card_is_mine(t: Memory, packed: int, card: int, option: int) -> int:
    return _is_partner(t, t.owners_on_offer[move_of(t, card, option)])


@_reading(3)
def card_mark(t: Memory, mark: int, card: int, option: int) -> int:
    return t.shown_on_offer[mark * t.WIDTH + move_of(t, card, option)]


@_reading(3)
def offer_mark(t: Memory, packed: int, card: int, option: int) -> int:
    mark, is_text, _, _ = unpack(packed)
    need(t, OFFERS)
    return t.shown_on_offer[mark * t.WIDTH + option] if _is_offering(t, PLACES, option, MAX_PLACES) else -is_text


@_reading(1)
def top_mark(t: Memory, packed: int) -> int:
    zone, mark, is_text, _ = unpack(packed)
    size = _look_at(t, zone)
    return t.shown_marks[mark * t.ROOM + t.shown_first[zone] + size - 1] if size else -is_text


@_reading(3)
def number(t: Memory, packed: int, card: int, option: int) -> int:
    return option if _is_offering(t, NUMBERS, option, LIMIT) else -1


@_reading(3)
def declines(t: Memory, packed: int, card: int, option: int) -> int:
    return option >= 0 and option == t.declining[t.decision]


def _pointed_at(t: Memory, option: int) -> int:
    need(t, OFFERS)
    return t.shown_offers[option] if _is_offering(t, PLACES, option, MAX_PLACES) else t.NO_CARD


@_reading(3)
def offer_is_seen(t: Memory, packed: int, card: int, option: int) -> int:
    return _pointed_at(t, option) != t.NO_CARD


@_reading(3)
def offer_trait(t: Memory, packed: int, card: int, option: int) -> int:
    column, is_text, _, _ = unpack(packed)
    return _trait_or(t, column, _pointed_at(t, option), -is_text)


@_reading(3)
def amount_on_offer(t: Memory, verb: int, card: int, option: int) -> int:
    total, at = 0, t.step + 1 + option
    if t.step_op[t.step] == ASK and 0 <= option < t.step_amount[t.step]:
        at += t.step_jump[at]
        while t.step_op[at] != JUMP:
            total += t.step_amount[at] if t.step_verb[at] == verb else 0
            at += 1
    return total


@_reading(1)
def amount_at_hand(t: Memory, unused: int) -> int:
    return 0 if t.step_op[t.step] == ASK else t.amount


@_reading(1)
def card_at_hand(t: Memory, unused: int) -> int:
    return t.step_card[t.step] if t.step else t.NO_CARD
