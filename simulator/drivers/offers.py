"""What it is worth to take a card from a market: paired futures with it, and with the player's best other choice.

A visit is a run of one seat's decisions. A card is offered once in each visit in which it can be chosen, and a game has
a trial of one such offer for each card, drawn evenly. Weights make the trials stand for all offers.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator.contract.game import kept_with_first
from simulator.contract.records import Rules, State
from simulator.contract.setup import Setup
from simulator.contract.streams import begin, below, chance, mix, spare_stream
from simulator.drivers.play import common_arguments, play
from simulator.drivers.steering import STEERED, explaining_futures, offers_of, set_ban
from simulator.engine.model import trace_type
from simulator.engine.moves import ASK, NEVER, Engine, engine_for
from simulator.engine.seating import Seating
from simulator.engine.tally import BLOCKS, Tally
from simulator.jit.compiling import Compiled, kernel
from simulator.jit.machine import copy
from simulator.jit.signatures import array_of, float64, int64, tuple_of

MOST_TRIALS = 24  # in a game, on average. More cards than that take turns
# `TURN` is summed where the card is taken. Gains are weighted, and the last two are of offers that the player took up.
OFFERED, TAKEN, TURN, TRIALS, WEIGHT, GAIN, TAKEN_WEIGHT, TAKEN_GAIN = range(8)
_REAL, _FUTURE, _SAVED = range(3)  # the last is followed by a state for each card
_WANTED, _OFFERS, _LAST_VISIT, _SAVED_VISIT = range(4)  # twice a visit's number, and 1 more once it is taken there


@kept_with_first
def _entry(engine: Engine) -> Compiled:
    call_start, call_play_on, copy_state, facts = (
        engine.call_start,
        engine.call_play_on,
        engine.model.copy,
        engine.facts,
    )
    on_offer, payoff, reseed = offers_of(engine), engine.referee.payoff, engine.reseed

    @kernel
    def visitor(state: State, rules: Rules) -> int:
        """It changes when a visit ends. In a solitaire each turn is one."""
        turn = state.table.turns + ((facts(rules).opens_turn >> state.table.decision) & 1)
        return turn if rules.players == 1 else state.table.seat + 0

    @kernel
    def branch(states: Any, traces: Any, rules: Rules, seating: Any, target: int, source: int) -> None:
        copy_state(states[target], states[source], rules, seating.imagines)
        copy(traces[target].counts, traces[source].counts)

    def offers(states: Any, traces: Any, records: Any, seatings: Any, sums: Any, seen: Any, job: Any) -> int:
        start, play_on, seed, first, stop, market, share, in_hand = job
        state, trace, future, future_trace = states[_REAL], traces[_REAL], states[_FUTURE], traces[_FUTURE]
        rules, luck = records[0], spare_stream()
        for number in range(first * len(seatings), stop * len(seatings)):
            deal, seating, key = number // len(seatings), seatings[number % len(seatings)], mix(mix(seed, 2), number)
            begin(luck, key, 0)
            if chance(luck) >= share:
                continue
            for card in range(rules.cards):
                seen[card, _OFFERS], seen[card, _LAST_VISIT] = 0, -1
            block, visit, who, cards, in_hand[0] = deal % BLOCKS, 0, -1, 0, _REAL
            call_start(start, state, trace, rules, seating, seed, deal)
            while not state.table.over:
                visit, who, turn = visit + (visitor(state, rules) != who), visitor(state, rules), state.table.turns + 0
                for card in on_offer(state, rules, seating, market):
                    if card < rules.cards and seen[card, _WANTED] and seen[card, _LAST_VISIT] < 2 * visit:
                        cards += seen[card, _OFFERS] == 0
                        seen[card, _OFFERS], seen[card, _LAST_VISIT] = seen[card, _OFFERS] + 1, 2 * visit
                        if below(luck, seen[card, _OFFERS]) == 0:
                            branch(states, traces, rules, seating, _SAVED + card, _REAL)
                            seen[card, _SAVED_VISIT] = 2 * visit
                is_market = (market >> state.table.decision) & 1
                call_play_on(play_on, state, trace, rules, seating, ASK, NEVER, 1)
                made = trace.counts.made
                if is_market and made < rules.cards and seen[made, _LAST_VISIT] == 2 * visit:
                    seen[made, _LAST_VISIT] += 1
                    seen[made, _SAVED_VISIT] += seen[made, _SAVED_VISIT] == 2 * visit
                    sums[block, made, TAKEN] += 1
                    sums[block, made, TURN] += turn
            in_hand[0], among = _FUTURE, max(cards, MOST_TRIALS)
            for card in range(rules.cards):
                sums[block, card, OFFERED] += seen[card, _OFFERS]
                if not seen[card, _OFFERS] or below(luck, among) >= MOST_TRIALS:
                    continue
                seat, weight, gain = states[_SAVED + card].table.seat, seen[card, _OFFERS] * among, 0
                for sign in (1, -1):
                    move = card if sign > 0 else ASK
                    branch(states, traces, rules, seating, _FUTURE, _SAVED + card)
                    reseed(future, rules, mix(key, card))  # not the real game's luck, which helped to pick this offer
                    if move == ASK:
                        who = visitor(future, rules)
                        set_ban(seating.seats[seat], market, card, True)
                        while not future.table.over and visitor(future, rules) == who:
                            call_play_on(play_on, future, future_trace, rules, seating, ASK, NEVER, 1)
                        set_ban(seating.seats[seat], market, card, False)
                    call_play_on(play_on, future, future_trace, rules, seating, move, NEVER, NEVER)
                    gain += sign * payoff(future, rules, seat)
                sums[block, card, TRIALS] += 1
                sums[block, card, WEIGHT] += weight
                sums[block, card, GAIN] += weight * gain
                sums[block, card, TAKEN_WEIGHT] += weight * (seen[card, _SAVED_VISIT] & 1)
                sums[block, card, TAKEN_GAIN] += weight * gain * (seen[card, _SAVED_VISIT] & 1)
        return 0

    job = tuple_of(*[int64] * 6, float64, array_of(np.int64))
    return engine.compile(offers, (*common_arguments(engine), array_of(np.int64, 3), array_of(np.int64, 2), job))


@dataclass(frozen=True)
class Offers:
    """Plays the games as usual, and has trials in a `share` of them. `market` has its decisions, as bits.

    Its tally has an item for each card. With `only`, no others are watched.
    """

    market: int
    share: float
    only: tuple[int, ...] = ()

    def play(self, setup: Setup, seating: Seating, seed: int, deals: range) -> Tally:
        engine, cards, tally = engine_for(setup.game), len(setup.cards), play(setup, seating, seed, deals)
        states, traces = (np.zeros(_SAVED + cards, own) for own in (setup.game.state_type, trace_type(setup.game)))
        tally.probed, seen = np.zeros((BLOCKS, cards, 8), np.int64), np.zeros((cards, 4), np.int64)
        seen[list(self.only or range(cards)), _WANTED] = 1
        job = (engine.start.address, engine.play_on.address, seed, deals.start, deals.stop, self.market, self.share)
        call = _entry(engine).call
        with explaining_futures(setup, seating, states, traces, STEERED) as in_hand:
            call(states, traces, setup.record, seating.records, tally.probed, seen, (*job, in_hand))
        return tally
