"""Choices: how options become moves, and how a game ends."""

from collections.abc import Iterable
from dataclasses import dataclass

from simulator.contract.cards import NOBODY
from simulator.contract.decisions import Decision
from simulator.engine.moves import ASK, MAX_DECISIONS
from simulator.script.runtime.history import are_copies, single_out
from simulator.script.runtime.knowing import cover, pick, say_aloud
from simulator.script.runtime.memory import (
    MAX_NUMBER,
    MAX_PLACES,
    PICKS,
    TOKEN,
    Memory,
    ScriptError,
    hot_routine,
    rare_routine,
    routine,
)
from simulator.script.runtime.views import count_hands

TURN, PLAY, CHOOSE, POINT = "turn", "play", "choose", "point"
SECRET, EFFECT = "secret", "effect"  # two more ways to ask. The second is also the name of its choice
BEGIN = "begin_turn"  # the choice, and its only option, that counts a turn
CARD, PLACE, PLAYER, NUMBER, TEXT = "card", "place", "player", "int", "text"


@dataclass(frozen=True)
class Choice:
    """All the calls that ask under one name. `of` is what they offer, and `names` every text among that."""

    name: str
    how: str
    of: str = ""
    names: tuple[str, ...] = ()
    or_else: str = ""
    about_a_card: bool = False

    @property
    def follows_cards(self) -> bool:
        """Whether the moves that are no cards are numbered after the cards."""
        return self.how in (TURN, PLAY) or self.of == CARD

    @property
    def only_counts(self) -> bool:
        """Whether it is that of `begin_turn`."""
        return self.names == (BEGIN,)

    def options(self, seats: int) -> int:
        """How many moves there are besides the cards. The move for `or_else` is the next."""
        return {PLACE: MAX_PLACES, PLAYER: seats, NUMBER: MAX_NUMBER + 1}.get(self.of, len(self.names))

    @property
    def sort(self) -> str:
        if self.how in (TURN, PLAY):
            return self.how
        return "card" if self.of == CARD else "option" if self.about_a_card else "other"

    def decision(self, seats: int) -> Decision:
        if self.only_counts:
            return Decision(self.name, self.sort, 1)
        if self.of == PLAYER and not self.or_else:
            return Decision(self.name, self.sort, 1, per_player=True)
        if self.of in (PLACE, PLAYER, NUMBER):
            return Decision(self.name, self.sort, self.options(seats) + bool(self.or_else))
        return Decision(self.name, self.sort, [*self.names, *filter(None, [self.or_else])])


def proper_name(name: str, how: str, known: Iterable[Choice]) -> str:
    """A play that opens a turn and a further one are two decisions, so they need two names."""
    return f"{name}_again" if how == PLAY and any((x.name, x.how) == (name, TURN) for x in known) else name


def _withdraw_offers(t: Memory) -> None:
    for word in range(t.WORDS):
        t.legal[word] = 0


@routine
def begin_offer(t: Memory) -> None:
    _withdraw_offers(t)
    t.places = t.offers_cards = t.oddity = 0
    t.common_zone = -1
    while t.twin_count:
        t.twin_count -= 1
        t.twins[t.twin_count] = 0


@routine
def offer(t: Memory, move: int) -> None:
    if t.WORDS == 1 or move < 64:  # at a fixed place, a loop over options can keep the word in a register
        t.legal[0] |= t.bit(move)
    else:
        t.legal[1 if t.WORDS == 2 else move >> 6] |= t.bit(move & 63)


@rare_routine
def _is_brought_out(t: Memory, seat: int, card: int) -> int:
    """A card that is known to be in a hand can be asked for."""
    zone = t.zone[card]
    if t.ordered[zone] or not t.known[card] >> seat & 1:
        return False
    t.placed[card] |= 1 << seat
    t.displayed[zone] |= 1 << seat
    return True


@routine
def offer_card(t: Memory, seat: int, card: int) -> None:
    """This is all that it takes if the cards are seen, face up, unmarked and in one zone. It notes whether they are."""
    oddity = (~t.placed[card] >> seat & 1) | t.down[card]
    for mark in range(t.MARKS):
        oddity |= t.marks[mark * t.ROOM + card] != t.first_marks[mark]
    t.oddity, t.common_zone = t.oddity | oddity | t.zone[card] << 1, t.common_zone & t.zone[card]
    t.offered[t.face[card]] = card
    offer(t, t.face[card])


@routine
def must_offer_again(t: Memory) -> int:
    is_odd, t.offers_cards = t.common_zone >= 0 and t.oddity != t.common_zone << 1, True
    if is_odd:
        _withdraw_offers(t)
    return is_odd


def _are_one_option(t: Memory, one: int, other: int) -> bool:
    return bool(t.zone[one] == t.zone[other] and are_copies(t, one, other))


@rare_routine
def offer_card_again(t: Memory, seat: int, card: int) -> None:
    """A twin is a copy that differs from the one behind its face's move: in a mark, in its zone, or by lying face down.
    Their moves follow that for `or_else`."""
    if not (t.placed[card] >> seat & 1 or _is_brought_out(t, seat, card)):
        raise ScriptError("the player is offered a card that they cannot see. Show it to them first, or use point()")
    face, first = t.face[card], t.faces + 1
    if not t.legal[face >> 6] >> (face & 63) & 1 or _are_one_option(t, card, t.offered[face]):
        t.offered[face] = card
        offer(t, face)
    elif not any(_are_one_option(t, card, t.offered[first + n]) for n in range(t.twin_count)):
        if t.twin_count == t.twin_room:
            raise ScriptError(
                "too many copies on offer differ in their marks or zones. Ask for a player or a kind first"
            )
        t.offered[first + t.twin_count], t.twins[t.twin_count] = card, face
        offer(t, first + t.twin_count)
        t.twin_count += 1


@routine
def offer_place(t: Memory, card: int) -> None:
    if t.places == MAX_PLACES:
        raise ScriptError("a player can point at one of at most 60 cards")
    t.offered[t.places] = card
    t.legal[0] |= t.bit(t.places)
    t.places += 1


@routine
def hide_places(t: Memory, seat: int) -> None:
    """The cards of a hand are held out in a random order."""
    for place in range(t.places):
        card = t.offered[place]
        zone = t.zone[card]
        if t.blind[2 * zone + t.down[card]] >> seat & 1:
            _hold_out(t, place, zone)


@rare_routine
def _hold_out(t: Memory, place: int, zone: int) -> None:
    if t.displayed[zone]:
        cover(t, zone)
    earlier = [n for n in range(place + 1) if t.zone[t.offered[n]] == zone]
    other = earlier[t.below(PICKS, len(earlier))]
    t.offered[place], t.offered[other] = t.offered[other], t.offered[place]


@routine
def offer_number(t: Memory, first: int, number: int) -> None:
    if not 0 <= number <= MAX_NUMBER:
        raise ScriptError("a player chooses among numbers from 0 to 100. Count in a larger unit, or add to the result")
    offer(t, first + number)


@hot_routine
def end_offer(t: Memory, seat: int, decision: int, about: int) -> None:
    if not (t.legal[0] or any(t.legal[word] for word in range(1, t.WORDS))):
        raise ScriptError('the player has no option. Test for that first, or add one, as in or_else="pass"')
    t.seat, t.decision, t.about, t.picked = seat, decision, -1 if about < 0 else about & TOKEN, 0
    t.own_card[seat * t.SEAT_BYTES >> 2] = t.NO_CARD if about < 0 else t.face[t.about]
    if about >= 0:
        if not (t.placed[t.about] >> seat & 1 or _is_brought_out(t, seat, t.about)):
            raise ScriptError(
                "the choice is about a card that the player cannot see. Show it to them, or leave out about="
            )
        if t.remembers:
            single_out(t, about)


def _nth_move(t: Memory, n: int) -> int:
    word = 0
    while word < t.WORDS - 1 and n >= t.count_bits(t.legal[word]):
        n, word = n - t.count_bits(t.legal[word]), word + 1
    return 64 * word + t.nth_bit(t.legal[word], n)


@hot_routine
def random_answer(t: Memory, seat: int, decision: int, opens_turn: int, plays_card: int, in_turn: int) -> int:
    """The move of a random player, chosen and counted as `engine/moves.py` would, or ASK if that must do it.

    So most games of random players, as in search, run without a pause. This is only ever compiled.
    """
    if t.rounds >= t.last_round or (t.turns >= t.last_turn if opens_turn else t.later_decisions >= MAX_DECISIONS):
        return ASK
    count, place = t.count_bits(t.legal[0]), 0
    for word in range(1, t.WORDS):
        count += t.count_bits(t.legal[word])
    t.iterations, t.asked = 0, t.asked | t.bit(decision)
    t.turns += opens_turn
    t.later_decisions += 1 - opens_turn
    if count > 1:
        place, t.choices = t.below_for(seat, count), t.choices + 1
        if in_turn:
            t.open_turns, t.last_open_turn = t.open_turns + (t.last_open_turn != t.turns), t.turns
    move = _nth_move(t, place)
    if plays_card:
        twin = move - t.faces - 1
        t.played[seat * t.KINDS + 1 + t.kind_of[t.twins[twin] if 0 <= twin < t.twin_count else move]] += 1
    return move


def is_declined(t: Memory, move: int) -> bool:
    return 0 <= t.declining[t.decision] == move - t.faces * t.follows_cards[t.decision]


@routine
def chosen_card(t: Memory, move: int) -> int:
    return pick(t, t.offered[move], 1 << t.seat)


def secret_of(t: Memory, name: str, seat: int) -> int:
    return t.number_of(SECRET, name) * t.SEATS + seat


@routine
def seal(t: Memory, secret: int, option: int) -> None:
    """Note one more value that a secret could have."""
    if t.sealed[secret] > MAX_NUMBER:
        raise ScriptError("a choice in secret has at most 101 options")
    t.sealed_options[secret * (MAX_NUMBER + 1) + t.sealed[secret]] = option
    t.sealed[secret] += 1


@routine
def reveal(t: Memory, secret: int) -> None:
    t.sealed[secret] = 0
    say_aloud(t, t.values[t.shown_slots[t.secret_shown[secret]]])


@routine
def end_round(t: Memory, winners: int) -> None:
    for seat in range(t.players if t.rounds == 0 else 0):
        t.first_round[seat] = winners >> seat & 1
    t.rounds += 1


@routine
def finish(t: Memory, ending: int, winners: int) -> None:
    t.over, t.ending, t.winner, t.shared = 1, ending, NOBODY, winners
    for seat in range(t.players):
        if winners == 1 << seat:
            t.winner = seat
    count_hands(t)
    for face in range(t.faces if t.usage or not t.turns else 0):
        t.kinds_drawn[t.kind_of[face]] += t.drawn[face]
