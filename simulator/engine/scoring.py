"""The kernel that adds one finished game to a tally."""

from typing import Any

from simulator.contract.cards import NOBODY, UNFINISHED, hand_of, held
from simulator.contract.records import Rules, State
from simulator.contract.streams import mix
from simulator.engine.moves import NEVER, Engine
from simulator.engine.tally import BLOCKS, MAX_GAME, MAX_TURNS
from simulator.jit.compiling import kernel
from simulator.jit.machine import rarely


class BadResult(Exception):
    pass


def scorer(engine: Engine) -> Any:
    game, players = engine.game, engine.players
    standing, has_rounds = game.standing, game.has_rounds
    kinds, events, endings = len(game.kinds), len(game.events), len(game.endings)

    @kernel
    def checksum(state: State, counts: Any, rules: Rules) -> int:
        """Changes with nearly any change in the course of a game."""
        course = (state.table.turns << 40) + (counts.choices << 16) + 16 * state.table.ending + state.table.winner
        for seat in range(players(rules)):
            course = 31 * course + hand_of(state, seat).held[0] + (standing(state, rules, seat) << 32)
        return mix(course, state.luck.pile.position) & 0xFFFFFF

    @kernel
    def add_usage(block: Any, state: State, counts: Any, rules: Rules) -> None:
        for card in range(rules.cards):  # what went into the draw pile and is no longer there was drawn
            block.drawn[rules.own_kind_[card]] += rules.copies[card]
        for place in range(state.hidden.pile.size):
            block.drawn[rules.own_kind_[state.hidden.pile.cards[place]]] -= 1
        for kind in range(rules.kinds_in_all_):
            block.drawn[kind] += state.notes.reshuffled[kind]
            block.wasted[kind] += state.notes.wasted[kind]
        for seat in range(players(rules)):
            for kind in range(rules.kinds_in_all_):
                block.played_won[kind] += counts.played[seat, 1 + kind] * (seat == state.table.winner)
            hand = hand_of(state, seat)
            for card in held(hand):
                block.held[rules.own_kind_[card]] += hand.counts[card]

    @kernel
    def add_cards(block: Any, state: State, counts: Any, rules: Rules, first: int, stop: int) -> None:
        winner = state.table.winner
        if winner != NOBODY:
            for kind in range(first, stop):
                block.dealt_won[winner, kind] += counts.dealt[winner, kind]
        for seat in range(players(rules)):
            for kind in range(first, stop):
                block.played[kind] += counts.played[seat, 1 + kind]
                dealt = counts.dealt[seat, kind]
                block.dealt[seat, kind] += dealt
                block.dealt_squared[seat, kind] += dealt * dealt
            if has_rounds and state.notes.first_round[seat]:
                for kind in range(first, stop):
                    block.dealt_won_round[seat, kind] += counts.dealt[seat, kind]

    @kernel
    def score(block: Any, out: Any, state: State, trace: Any, rules: Rules, seating: Any, number: int) -> None:
        lengths, examples, rows, first_row = out
        table, counts = state.table, trace.counts
        winner, margin, lead_changes = table.winner, 0, max(0, counts.leads - 1)
        if not (UNFINISHED <= table.ending < endings and NOBODY <= winner < rules.players):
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
        for event in range(events):
            block.events[event] += state.notes.events[event]
        column = 2 * (counts.deal % BLOCKS) % lengths.shape[1] if rarely(lengths.shape[1] > 2) else 0
        lengths[table.turns, column] += 1
        lengths[min(table.rounds, MAX_TURNS), column + 1] += 1
        examples[table.turns, 0] = max(examples[table.turns, 0], MAX_GAME - number)
        if winner != NOBODY:
            half_time = ((counts.beats - 1) >> 1) >> counts.thinning
            best_then, best_now = -NEVER, -NEVER
            for seat in range(players(rules)):
                best_then = max(best_then, trace.history[half_time, seat])
                best_now = max(best_now, standing(state, rules, seat) - NEVER * (seat == winner))
            behind = min(best_then - trace.history[half_time, winner], MAX_TURNS)
            margin = standing(state, rules, winner) - best_now
            block.decided += 1
            block.wins[winner] += 1
            block.strategy_wins[seating.seats[winner].strategy] += 1
            block.margin += margin
            block.trailing_winners += margin < 0
            block.comebacks += behind > 0
            examples[behind, 1] = max(examples[behind, 1], MAX_GAME - number)
        for seat in range(players(rules) if has_rounds else 0):
            block.first_round[seat] += state.notes.first_round[seat]
        add_cards(block, state, counts, rules, 0, kinds)  # constants unroll its loops
        if rarely(rules.kinds_in_all_ > kinds):
            add_cards(block, state, counts, rules, kinds, rules.kinds_in_all_)
        if seating.usage:
            add_usage(block, state, counts, rules)
        if len(rows):
            row = rows[number - first_row]
            row.winner, row.ending, row.turns, row.rounds = winner, ending, table.turns, table.rounds
            row.choices, row.lead_changes, row.margin = counts.choices, lead_changes, margin

    return score
