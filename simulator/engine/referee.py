"""Who is ahead, who won and what that is worth, for any sort of game. What a game does not declare costs nothing."""

from typing import Any

from simulator.contract.cards import NOBODY, UNFINISHED
from simulator.contract.records import Rules, State
from simulator.engine.bins import MAX_SCORE
from simulator.engine.model import Model
from simulator.jit.compiling import kernel
from simulator.jit.machine import count_bits, either, lowest_bit, rarely

FAR_BEHIND = -(2**62)


class BadResult(Exception):
    pass


class HugeScore(Exception):
    pass


@kernel
def winning_seats(state: State) -> int:
    """As bits, in a game that is over."""
    return either(state.table.winner == NOBODY, state.notes.shared, 1 << (state.table.winner & 31))


def winners_of(state: Any) -> Any:
    """The same from Python, for one state or a batch."""
    winner = state["table"]["winner"]
    return state["notes"]["shared"] * (winner == NOBODY) + (winner != NOBODY) * 2 ** (winner & 15)


class Referee:
    """Kernels, of which each takes `rules` and some the `state` before it.

    sides: how many there are. side_of(seat), captain(side): a seat's side, and a side's first seat.
    ahead(side): its standing, higher for the side in front, times the `scale` of `Sides`.
    payoff(seat): what it plays for, at the end: 1 for a win, or its side's `ahead` where the score counts.
    """

    def __init__(self, model: Model) -> None:
        self.model, facts = model, model.facts
        if model.may_have_sides:
            self.sides = kernel(lambda rules: rules.sides_ + 0)
            self.side_of = kernel(lambda rules, seat: rules.side_of_[seat] + 0)
            self.captain = kernel(lambda rules, side: lowest_bit(rules.seats_of_[side]))
            self.scale = kernel(lambda rules: rules.weight_of_[0] * count_bits(rules.seats_of_[0]))
        else:
            self.sides = model.players
            self.side_of = self.captain = kernel(lambda rules, seat: seat)
            self.scale = kernel(lambda rules: 1)
        ahead, side_of = self._ahead(), self.side_of

        @kernel
        def payoff(state: State, rules: Rules, seat: int) -> int:
            if facts(rules).by_score:
                return ahead(state, rules, side_of(rules, seat))
            return (winning_seats(state) >> seat) & 1

        self.ahead, self.payoff = ahead, payoff

    def _ahead(self) -> Any:
        facts, standing = self.model.facts, self.model.standing
        if not self.model.may_have_sides:
            return kernel(lambda state, rules, seat: facts(rules).sign * standing(state, rules, seat))

        @kernel
        def ahead(state: State, rules: Rules, side: int) -> int:
            total, members = 0, rules.seats_of_[side] + 0
            while members:
                total, members = total + standing(state, rules, lowest_bit(members)), members & (members - 1)
            return facts(rules).sign * total * rules.weight_of_[side]

        return ahead

    def settler(self) -> Any:
        """A kernel that completes a result: partners share a win, and where the score counts it names the winners if
        the game did not."""
        facts, standing, players = self.model.facts, self.model.standing, self.model.players
        sides, side_of, ahead = self.sides, self.side_of, self.ahead

        @kernel
        def best_sides(state: State, rules: Rules) -> int:
            """None if all are level."""
            best, found = FAR_BEHIND, 0
            for side in range(sides(rules)):
                points = ahead(state, rules, side)
                if points > best:
                    best, found = points, 0
                found |= (points == best) << side
            return found if count_bits(found) < sides(rules) else 0

        @kernel
        def settle(state: State, rules: Rules) -> None:
            named, won, seats, by_score = winning_seats(state), 0, 0, facts(rules).by_score
            if rarely(not NOBODY <= state.table.winner < players(rules) or named >> players(rules) != 0):
                raise BadResult
            for seat in range(players(rules)):
                won |= ((named >> seat) & 1) << side_of(rules, seat)
                state.notes.scores[seat] = standing(state, rules, seat)
                if by_score and rarely(abs(state.notes.scores[seat]) > MAX_SCORE):
                    raise HugeScore
            if by_score and won == 0 and state.table.ending != UNFINISHED:
                won = best_sides(state, rules)
            for seat in range(players(rules)):
                seats |= ((won >> side_of(rules, seat)) & 1) << seat
            state.notes.shared, state.table.winner = seats, lowest_bit(seats) if count_bits(seats) == 1 else NOBODY

        return settle
