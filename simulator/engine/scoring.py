"""The kernel that adds one finished game to a tally."""

from typing import Any

import numpy as np

from simulator.contract.cards import NOBODY, UNFINISHED, hand_of
from simulator.contract.game import MAX_PLAYERS, kept_with_first
from simulator.contract.records import Rules, State
from simulator.contract.streams import mix
from simulator.engine.bins import MAX_SCORE, NEAR, bin_of
from simulator.engine.moves import Engine, cards_of
from simulator.engine.referee import FAR_BEHIND, BadResult, winning_seats
from simulator.engine.roles import role_counter
from simulator.engine.tally import (
    BLOCKS,
    FIRST_DRAWN,
    FIRST_UNFINISHED,
    FIRST_WIN,
    IN_PLAY,
    LIMB,
    MAX_GAME,
    MAX_TURNS,
    TENTHS,
    WHOLE,
)
from simulator.jit.compiling import kernel
from simulator.jit.machine import checking, count_bits, either, lowest_bit, rarely

_PARTS = np.array([WHOLE // max(1, leaders) for leaders in range(MAX_PLAYERS + 1)])
# The middle of each tenth, as a share of 2**32, rounded up. A division would be slower.
_MIDDLES = np.array([-(-((2 * tenth + 1) << 32) // (2 * TENTHS)) for tenth in range(TENTHS)])


@kernel
def _add_in_play(examples: Any, state: State, rules: Rules) -> None:
    for card in range(rules.cards):
        examples[IN_PLAY + card, 2] |= state.notes.in_play[card]


@kernel
def _add_nothing(sums: Any, state: State, rules: Rules) -> None:
    pass


@kernel
def _add_drawn(block: Any, state: State, rules: Rules) -> None:
    """What went into the draw pile and is no longer there. A script has no such pile, and counts its draws itself."""
    for card in range(rules.cards):
        block.drawn[rules.own_kind_[card]] += rules.copies[card]
    for place in range(state.hidden.pile.size):
        block.drawn[rules.own_kind_[state.hidden.pile.cards[place]]] -= 1


def _card_counter(engine: Engine) -> Any:
    facts, players, payoff = engine.facts, engine.players, engine.referee.payoff
    add_drawn = _add_nothing if engine.model.script else _add_drawn

    @kernel
    def add_usage(block: Any, state: State, counts: Any, rules: Rules) -> None:
        add_drawn(block, state, rules)
        for kind in range(rules.kinds_in_all_):
            block.drawn[kind] += state.notes.reshuffled[kind]
            block.wasted[kind] += state.notes.wasted[kind]
        for seat in range(players(rules)):
            paid = payoff(state, rules, seat)
            for kind in range(rules.kinds_in_all_):
                block.played_paid[kind] += counts.played[seat, 1 + kind] * paid
            hand = hand_of(state, seat)
            for card in cards_of(hand):
                block.held[rules.own_kind_[card]] += hand.counts[card]

    @kernel
    def add_kinds(block: Any, state: State, counts: Any, rules: Rules, first: int, stop: int) -> None:
        by_score = facts(rules).by_score
        to_pay = (1 << players(rules)) - 1 if by_score else winning_seats(state)
        while to_pay:
            seat, to_pay = lowest_bit(to_pay), to_pay & (to_pay - 1)
            paid = payoff(state, rules, seat) if by_score else 1
            for kind in range(first, stop):
                block.dealt_paid[seat, kind] += counts.dealt[seat, kind] * paid
        for seat in range(players(rules)):
            for kind in range(first, stop):
                block.played[kind] += counts.played[seat, 1 + kind]
                dealt = counts.dealt[seat, kind]
                block.dealt[seat, kind] += dealt
                block.dealt_squared[seat, kind] += dealt * dealt
            if facts(rules).has_rounds and state.notes.first_round[seat]:
                for kind in range(first, stop):
                    block.dealt_won_round[seat, kind] += counts.dealt[seat, kind]

    @kernel
    def add_cards(block: Any, state: State, counts: Any, rules: Rules, usage: bool) -> None:
        kinds = (facts(rules).kinds + 3) & -4  # whole vectors, which reach into the room for new kinds
        add_kinds(block, state, counts, rules, 0, kinds)  # constants unroll its loops
        if rarely(rules.kinds_in_all_ > kinds):
            add_kinds(block, state, counts, rules, kinds, rules.kinds_in_all_)
        if usage:
            add_usage(block, state, counts, rules)

    return add_cards


def _result_counter(engine: Engine) -> Any:
    facts, players, standing, referee = engine.facts, engine.players, engine.model.standing, engine.referee
    sides, captain, ahead, payoff, scale = referee.sides, referee.captain, referee.ahead, referee.payoff, referee.scale

    @kernel
    def add_payoffs(block: Any, state: State, rules: Rules, seating: Any) -> None:
        for seat in range(players(rules)):
            block.paid[seat] += payoff(state, rules, seat)
            high, low = divmod(abs(state.notes.scores[seat]), 1 << LIMB)
            block.squares[0] += low * low
            block.squares[1] += 2 * low * high
            block.squares[2] += high * high
        for side in range(sides(rules)):
            block.team_paid[seating.seats[captain(rules, side)].team] += ahead(state, rules, side)

    @kernel
    def part_in_lead(standings: Any, rules: Rules, winners: int) -> int:
        """The winners' part of a WHOLE that the leaders share. At least one side won, and one did not."""
        if sides(rules) == 2:
            lead = standings[winners >> 1 & 1] - standings[winners & 1]
            return either(lead > 0, WHOLE, either(lead == 0, WHOLE // 2, 0))
        best, leaders = standings[0], 0
        for side in range(1, sides(rules)):
            best = max(best, standings[side])
        for side in range(sides(rules)):
            leaders |= (standings[side] == best) << side
        return count_bits(leaders & winners) * _PARTS[count_bits(leaders)]

    @kernel
    def add_leaders(block: Any, trace: Any, rules: Rules, winners: int) -> None:
        """`winners` are sides, as bits. Without rounds only whole laps count, or whoever has just moved would lead."""
        lap, thinning = 1 if facts(rules).has_rounds else players(rules), trace.counts.thinning
        laps = (trace.counts.beats - 2 + lap) // lap
        for tenth in range(TENTHS):
            standings = trace.history[((_MIDDLES[tenth] * laps >> 32) * lap) >> thinning]
            block.leader_wins[tenth] += part_in_lead(standings, rules, winners)

    @kernel
    def add_result(block: Any, out: Any, state: State, trace: Any, rules: Rules, seating: Any, example: int) -> int:
        """Returns the margin, which is that of the best winner over the best loser."""
        examples, scores, won = out[1], out[2], winning_seats(state)
        for seat in range(players(rules)):
            score, has_won = standing(state, rules, seat) + 0, (won >> seat) & 1
            if rarely(not -NEAR < score < NEAR):
                score = max(-MAX_SCORE, min(score, MAX_SCORE))
                block.far_scores += 1
            block.wins[seat] += has_won
            block.scores[seat] += score
            scores[bin_of(score), seat, has_won] += 1
            if rarely(example * has_won > examples[FIRST_WIN + seat, 2]):
                examples[FIRST_WIN + seat, 2] = example
        if facts(rules).by_score:
            add_payoffs(block, state, rules, seating)
        half_time, winning = ((trace.counts.beats - 1) >> 1) >> trace.counts.thinning, 0
        best_then = winners_then = winners_now = losers_now = FAR_BEHIND
        for side in range(sides(rules)):
            then, now = trace.history[half_time, side], ahead(state, rules, side)
            has_won = (won >> captain(rules, side)) & 1
            best_then, winners_then = max(best_then, then), max(winners_then, either(has_won == 1, then, FAR_BEHIND))
            winners_now = max(winners_now, either(has_won == 1, now, FAR_BEHIND))
            losers_now = max(losers_now, either(has_won == 1, FAR_BEHIND, now))
            block.team_wins[seating.seats[captain(rules, side)].team] += has_won
            winning |= has_won << side
        winners = count_bits(winning)
        block.won += winners > 0
        block.shared += winners > 1
        if not 0 < winners < sides(rules):
            row = FIRST_UNFINISHED if state.table.ending == UNFINISHED else FIRST_DRAWN
            examples[row, 2] = max(examples[row, 2], example * (winners == 0 or sides(rules) > 1))
            return 0
        behind, margin = min(-((winners_then - best_then) // scale(rules)), MAX_TURNS), winners_now - losers_now
        add_leaders(block, trace, rules, winning)
        block.decided += 1
        block.winning_sides += winners
        block.margin += margin
        block.trailing_winners += margin < 0
        block.comebacks += behind > 0
        examples[behind, 1] = max(examples[behind, 1], example)
        return margin

    return add_result


@kept_with_first
def scorer(engine: Engine) -> Any:
    facts, players, standing, is_script = engine.facts, engine.players, engine.model.standing, bool(engine.model.script)
    add_cards, add_result = _card_counter(engine), _result_counter(engine)
    add_roles, role_of = role_counter(engine.referee)
    add_in_play = _add_in_play if is_script else _add_nothing

    @kernel
    def checksum(state: State, counts: Any, rules: Rules) -> int:
        """Changes with nearly any change in the course of a game."""
        course = (state.table.turns << 40) + (counts.choices << 16) + 16 * state.table.ending + state.table.winner
        course += state.notes.shared << 28
        for seat in range(players(rules)):
            course = 31 * course + hand_of(state, seat).held[0] + (standing(state, rules, seat) << 32)
        return mix(course, state.luck.pile.position) & 0xFFFFFF

    @kernel
    def score(block: Any, out: Any, state: State, trace: Any, rules: Rules, seating: Any, number: int) -> None:
        lengths, examples, _, rows, first_row = out
        table, counts, endings = state.table, trace.counts, facts(rules).endings
        lead_changes, winners = max(0, counts.leads - 1), winning_seats(state)
        if not (UNFINISHED <= table.ending < endings and NOBODY <= table.winner < rules.players):
            raise BadResult
        if rarely(winners >> rules.players != 0):
            raise BadResult
        ending = endings if table.ending == UNFINISHED else table.ending
        block.deals += counts.rotation == 0
        block.games += 1
        block.endings[ending] += 1
        block.finished_twice += state.notes.finished_twice
        block.turns += table.turns
        block.rounds += table.rounds
        block.choices += counts.choices
        block.open_turns += counts.open_turns
        block.lead_changes += lead_changes
        block.checksum += checksum(state, counts, rules)
        for event in range(facts(rules).events):
            block.events[event] += state.notes.events[event]
        for decision in range(facts(rules).decisions if is_script or checking() else 0):
            block.asked[decision] += (counts.asked >> decision) & 1
        column = 2 * (counts.deal % BLOCKS) % lengths.shape[1] if rarely(lengths.shape[1] > 2) else 0
        lengths[table.turns, column] += 1
        lengths[min(table.rounds, MAX_TURNS), column + 1] += 1
        examples[table.turns, 0] = max(examples[table.turns, 0], MAX_GAME - number)
        margin = add_result(block, out, state, trace, rules, seating, MAX_GAME - number)
        for seat in range(players(rules) if facts(rules).has_rounds else 0):
            block.first_round[seat] += state.notes.first_round[seat]
        add_cards(block, state, counts, rules, seating.usage)
        add_roles(block, state, counts, rules)
        add_in_play(examples, state, rules)
        if len(rows):
            row = rows[number - first_row]
            row.winner, row.winners, row.ending, row.turns = table.winner, winners, ending, table.turns
            row.rounds, row.choices, row.lead_changes, row.margin = table.rounds, counts.choices, lead_changes, margin
            for seat in range(len(row.scores)):
                row.scores[seat] = state.notes.scores[seat]
            for seat in range(len(row.roles)):
                row.roles[seat] = role_of(state, seat)

    return score
