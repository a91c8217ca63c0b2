"""Paired futures: at random turns, swap a card of the mover's for one from the draw pile, and see how it then fares."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator.contract.cards import give, place_among, random_card, take
from simulator.contract.game import kept_with_first
from simulator.contract.records import Rules, State
from simulator.contract.setup import Setup
from simulator.contract.streams import Stream, begin, below, chance, mix, spare_stream
from simulator.drivers.play import common_arguments
from simulator.drivers.steering import explaining_futures
from simulator.engine.model import trace_type
from simulator.engine.moves import ASK, NEVER, Engine, engine_for
from simulator.engine.seating import Seating
from simulator.engine.tally import BLOCKS, STAGES, Tally
from simulator.jit.compiling import Compiled, kernel
from simulator.jit.machine import copy
from simulator.jit.masks import bits, only, when
from simulator.jit.signatures import array_of, float64, int64, tuple_of

_REAL, _FUTURE = 0, 1
AFTER_SWAP = "A study had swapped a card of a hand. If the game relies on that hand, mend it in swapped()."


@kernel
def _no_progress(state: State, rules: Rules) -> float:
    return 0.0


@kernel
def _nothing_to_mend(state: State, rules: Rules, seat: int) -> None:
    pass


def swapping(engine: Engine) -> tuple[Any, Any, Any]:
    """Kernels for the move that all futures begin with, the card that leaves the hand or -1, and the swap itself."""
    swapped, call_play_on = engine.model.swapped or _nothing_to_mend, engine.call_play_on

    @kernel
    def any_card(state: State, rules: Rules, move: int, luck: Stream) -> int:
        return random_card(state, state.table.seat, luck) if state.table.hand_sizes[state.table.seat] else -1

    @kernel
    def swap(future: State, rules: Rules, leaving: int, kind: int, luck: Stream) -> bool:
        wanted = bits(0)
        for card in range(rules.cards):
            wanted |= when(rules.own_kind_[card] == kind, only(card))
        seat, place = future.table.seat, place_among(future.hidden.pile, luck, wanted)
        if place >= 0:
            take(future, seat, leaving)
            give(future, seat, future.hidden.pile.cards[place])
            future.hidden.pile.cards[place] = leaving
            swapped(future, rules, seat)
        return place >= 0

    if not (script := engine.model.script):
        return kernel(lambda play_on, states, traces, rules, seating: ASK), any_card, swap
    spare_card, exchange, copy_state = script.spare_card, script.exchange, script.copy

    @kernel
    def settled_move(play_on: int, states: Any, traces: Any, rules: Rules, seating: Any) -> int:
        """A script has listed the mover's options by now, so the move is settled first, and another card leaves."""
        copy_state(states[_FUTURE], states[_REAL], rules, True)
        copy(traces[_FUTURE].counts, traces[_REAL].counts)
        return call_play_on(play_on, states[_FUTURE], traces[_FUTURE], rules, seating, ASK, NEVER, 1)

    return (
        settled_move,
        kernel(lambda state, rules, move, luck: spare_card(state, rules, move, below(luck, 2**31) << 1)),
        kernel(lambda world, rules, card, kind, luck: exchange(world, rules, card, kind, below(luck, 2**31) << 1)),
    )


@kept_with_first
def _entry(engine: Engine) -> Compiled:
    model, call_start, call_play_on, stages = engine.model, engine.call_start, engine.call_play_on, len(STAGES)
    progress, facts, payoff, copy_state = model.progress or _no_progress, model.facts, engine.referee.payoff, model.copy
    first_move, leaving_card, swap = swapping(engine)

    def swaps(states: Any, traces: Any, records: Any, seatings: Any, blocks: Any, job: Any) -> int:
        start, play_on, seed, first, stop, rate, in_hand = job
        state, trace, future, future_trace = states[_REAL], traces[_REAL], states[_FUTURE], traces[_FUTURE]
        rules, luck = records[0], spare_stream()
        for number in range(first * len(seatings), stop * len(seatings)):
            deal, rotation = divmod(number, len(seatings))
            block, seating = blocks[deal % BLOCKS], seatings[rotation]
            block.deals += rotation == 0
            block.games += 1
            begin(luck, mix(mix(seed, 1), number), 0)
            call_start(start, state, trace, rules, seating, seed, deal)
            while not state.table.over:
                seat = state.table.seat
                if (facts(rules).opens_turn >> state.table.decision) & 1 and chance(luck) < rate:
                    in_hand[0] = _FUTURE
                    move = first_move(play_on, states, traces, rules, seating)
                    leaving, unchanged, in_hand[0] = leaving_card(state, rules, move, luck), 0, _REAL
                    stage = max(0, min(int(stages * progress(state, rules)), stages - 1)) if leaving >= 0 else 0
                    in_hand[0] = _FUTURE
                    for kind in range(-1, rules.kinds_in_all_ if leaving >= 0 else -1):  # -1 is a future without a swap
                        copy_state(future, state, rules, True)
                        copy(future_trace.counts, trace.counts)
                        if kind >= 0 and not swap(future, rules, leaving, kind, luck):
                            continue
                        call_play_on(play_on, future, future_trace, rules, seating, move, NEVER, NEVER)
                        paid = payoff(future, rules, seat)
                        if kind < 0:
                            unchanged = paid
                        else:
                            block.swaps[stage, kind] += 1
                            block.swap_gain[stage, kind] += paid - unchanged
                    in_hand[0] = _REAL
                call_play_on(play_on, state, trace, rules, seating, ASK, NEVER, 1)
        return 0

    job = tuple_of(*[int64] * 5, float64, array_of(np.int64))
    return engine.compile(swaps, (*common_arguments(engine), array_of(model.block), job))


@dataclass(frozen=True)
class Swaps:
    """Each turn is a moment for swaps with the chance `rate`, whatever comes later in its game."""

    rate: float

    def play(self, setup: Setup, seating: Seating, seed: int, deals: range) -> Tally:
        engine, tally = engine_for(setup.game), Tally.for_kernels(setup.game, trainings=seating.trainings)
        states, traces = np.zeros(2, setup.game.state_type), np.zeros(2, trace_type(setup.game))
        call = _entry(engine).call
        job = (engine.start.address, engine.play_on.address, seed, deals.start, deals.stop, self.rate)
        with explaining_futures(setup, seating, states, traces, AFTER_SWAP) as in_hand:
            call(states, traces, setup.record, seating.records, tally.blocks, (*job, in_hand))
        return seating.add_applied(tally.trimmed(setup))
