"""How a deck fares without one of its cards. In each game, all copies of one give way to random others of that deck."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator.contract.game import kept_with_first
from simulator.contract.setup import Setup
from simulator.contract.streams import begin, below, mix, spare_stream
from simulator.drivers.play import common_arguments
from simulator.drivers.steering import counted, explaining_futures
from simulator.engine.model import trace_type
from simulator.engine.moves import Engine, engine_for
from simulator.engine.seating import Seating
from simulator.engine.tally import BLOCKS, Tally
from simulator.jit.compiling import Compiled
from simulator.jit.signatures import array_of, int64, tuple_of
from simulator.script.runtime.memory import OWN

WHOLE_SHARE = 4  # one deck in so many stays as it is
_NOTE = "A study had replaced a card of each deck by others of that deck, which check_deck may not allow."


@kept_with_first
def _entry(engine: Engine) -> Compiled:
    call_start, call_play_out, payoff = engine.call_start, engine.call_play_out, engine.referee.payoff

    def omit(states: Any, traces: Any, records: Any, seatings: Any, sums: Any, decks: Any, job: Any) -> int:
        (counts, lists, sizes, omitted), (start, play_out, seed, first, stop, in_hand) = decks, job
        state, trace, rules, luck, in_hand[0] = states[1], traces[1], records[0], spare_stream(), 1
        for number in range(first * len(seatings), stop * len(seatings)):
            deal, seating = number // len(seatings), seatings[number % len(seatings)]
            begin(luck, mix(mix(seed, 5), number), 0)
            for deck in range(len(sizes)):
                listed, size, card = lists[deck], sizes[deck], rules.cards + 0
                if listed[0] != listed[size - 1] and below(luck, WHOLE_SHARE):
                    for place in range(size):  # evenly among its different cards
                        is_new = place == 0 or listed[place] != listed[place - 1]
                        omitted[deck] = is_new + (omitted[deck] if place else 0)
                        card = listed[place] if is_new and below(luck, omitted[deck]) == 0 else card
                omitted[deck] = card
                for face in range(rules.cards):
                    counts[deck, face] = 0
                for face in listed[:size]:
                    while face == card:
                        face = listed[below(luck, size)]
                    counts[deck, face] += 1
            call_start(start, state, trace, rules, seating, seed, deal)
            call_play_out(play_out, state, trace, rules, seating)
            for seat in range(rules.players):
                own = sums[
                    deal % BLOCKS, state.table.roles[seat] * (rules.cards + 1) + omitted[state.table.roles[seat]]
                ]
                own[0], own[1] = own[0] + 1, own[1] + payoff(state, rules, seat)
        return 0

    numbers = array_of(np.int64)
    decks = tuple_of(array_of(np.int16, 2), array_of(np.int64, 2), numbers, numbers)
    arguments = array_of(np.int64, 3), decks, tuple_of(*[int64] * 5, numbers)
    return engine.compile(omit, (*common_arguments(engine), *arguments))


@dataclass(frozen=True)
class Omissions:
    """Its tally has the seats and their payoffs for each deck: without each card in turn, and then whole."""

    def play(self, setup: Setup, seating: Seating, seed: int, deals: range) -> Tally:
        engine, tally, decks = engine_for(setup.game), counted(setup, seating, deals), len(setup.lists)
        states, traces = np.zeros(2, setup.game.state_type), np.zeros(2, trace_type(setup.game))
        record = np.frombuffer(bytearray(setup.record.tobytes()), setup.record.dtype)  # of its own, to write in
        sizes = np.array([len(own) for own in setup.lists], np.int64)
        lists = np.array([np.resize(own, sizes.max()) for own in setup.lists], np.int64)
        counts = record[0][OWN]["deck_counts"][: decks * setup.rules[OWN].WIDTH].reshape(decks, -1)
        tally.probed = np.zeros((BLOCKS, decks * (len(setup.cards) + 1), 2), np.int64)
        call, job = _entry(engine).call, (engine.start.address, engine.play_out.address, seed, deals.start, deals.stop)
        with explaining_futures(setup, seating, states, traces, _NOTE) as in_hand:
            call(
                states,
                traces,
                record,
                seating.records,
                tally.probed,
                (counts, lists, sizes, 0 * sizes),
                (*job, in_hand),
            )
        return seating.add_applied(tally)
