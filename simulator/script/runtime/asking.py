"""Choices: how options become moves, and how a game ends."""

from collections.abc import Iterable
from dataclasses import dataclass

from simulator.contract.cards import NO_CARD, NOBODY
from simulator.contract.game import Decision
from simulator.script.runtime.memory import MAX_NUMBER, MAX_PLACES, Memory, Slip, routine
from simulator.script.runtime.secrets import count_hands

TURN, PLAY, CHOOSE, POINT = "turn", "play", "choose", "point"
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

    def options(self, seats: int) -> int:
        """How many moves there are besides the cards. The move for `or_else` is the next."""
        return {PLACE: MAX_PLACES, PLAYER: seats, NUMBER: MAX_NUMBER + 1}.get(self.of, len(self.names))

    def decision(self, seats: int) -> Decision:
        sort = "card" if self.of == CARD else "option" if self.about_a_card else "other"
        sort = self.how if self.how in (TURN, PLAY) else sort
        if self.of == PLAYER and not self.or_else:
            return Decision(self.name, sort, 1, per_player=True)
        if self.of in (PLACE, PLAYER, NUMBER):
            return Decision(self.name, sort, self.options(seats) + bool(self.or_else))
        return Decision(self.name, sort, [*self.names, *filter(None, [self.or_else])])


def proper_name(name: str, how: str, known: Iterable[Choice]) -> str:
    """A play that opens a turn and a further one are two decisions, so they need two names."""
    return f"{name}_again" if how == PLAY and any((x.name, x.how) == (name, TURN) for x in known) else name


@routine
def begin_offer(t: Memory) -> None:
    t.legal[0] = t.legal[1] = t.legal[2] = t.places = 0


@routine
def offer(t: Memory, move: int) -> None:
    if move < 64:  # at a fixed place, a loop over options can keep the word in a register
        t.legal[0] |= t.bit(move)
    elif move < 128:
        t.legal[1] |= t.bit(move - 64)
    else:
        t.legal[2] |= t.bit(move - 128)


@routine
def offer_card(t: Memory, seat: int, card: int) -> None:
    if not t.known[card] >> seat & 1:
        raise Slip("the player is offered a card that they cannot see. Show it to them first, or use point()")
    t.offered[t.face[card]] = card
    offer(t, t.face[card])


@routine
def offer_place(t: Memory, card: int) -> None:
    if t.places == MAX_PLACES:
        raise Slip("a player can point at one of at most 60 cards")
    t.offered[t.places] = card
    t.legal[0] |= t.bit(t.places)
    t.places += 1


@routine
def offer_number(t: Memory, first: int, number: int) -> None:
    if not 0 <= number <= MAX_NUMBER:
        raise Slip("a player chooses among numbers from 0 to 100. Count in a larger unit, or add to the result")
    offer(t, first + number)


@routine
def end_offer(t: Memory, seat: int, decision: int, about: int) -> None:
    if not t.legal[0] | t.legal[1] | t.legal[2]:
        raise Slip('the player has no option. Test for that first, or add one, as in or_else="pass"')
    if about >= 0 and not t.known[about] >> seat & 1:
        raise Slip("the choice is about a card that the player cannot see. Show it to them, or leave out about=")
    t.seat, t.decision, t.about = seat, decision, NO_CARD if about < 0 else t.face[about]


@routine
def end_round(t: Memory, winners: int) -> None:
    for seat in range(t.players if t.rounds == 0 else 0):
        t.first_round[seat] = winners >> seat & 1
    t.rounds += 1


@routine
def finish(t: Memory, ending: int, winners: int) -> None:
    """The engine works out how often a kind was drawn from its copies, the draw pile and the reshuffles."""
    t.over, t.ending, t.winner, t.shared = 1, ending, NOBODY, winners
    for seat in range(t.players):
        if winners == 1 << seat:
            t.winner = seat
    count_hands(t)
    t.pile_size = 0
    for face in range(t.faces if t.usage or not t.turns else 0):
        t.reshuffled[t.kind_of[face]] += t.drawn[face] - t.copies[face]
