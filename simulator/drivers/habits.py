"""Games played move by move, to count how often and when two teams use each kind of card and each named move."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator.contract.game import kept_with_first
from simulator.contract.setup import Setup
from simulator.drivers.play import common_arguments
from simulator.engine.model import trace_type
from simulator.engine.moves import ASK, NEVER, Engine, engine_for
from simulator.engine.narration import explaining
from simulator.engine.seating import Ban, KindBan, MoveBan, Seating
from simulator.engine.tally import BLOCKS, Tally, named_moves
from simulator.jit.compiling import Compiled
from simulator.jit.signatures import array_of, int64, tuple_of


@kept_with_first
def _entry(engine: Engine) -> Compiled:
    call_start, call_play_on = engine.call_start, engine.call_play_on

    def habits(states: Any, traces: Any, records: Any, seatings: Any, blocks: Any, items: Any, job: Any) -> int:
        start, play_on, seed, first, stop = job
        state, trace, rules, table = states[0], traces[0], records[0], states[0].table
        for number in range(first * len(seatings), stop * len(seatings)):
            deal, rotation = divmod(number, len(seatings))
            block, seating, round_began = blocks[deal % BLOCKS], seatings[rotation], 0
            block.deals += rotation == 0
            block.games += 1
            call_start(start, state, trace, rules, seating, seed, deal)
            while not table.over:
                team, decision, rounds = min(1, seating.seats[table.seat].team), table.decision, table.rounds
                call_play_on(play_on, state, trace, rules, seating, ASK, NEVER, 1)
                item = items[decision, trace.counts.made]
                if item >= 0:
                    block.uses[team, item] += 1
                    block.use_turns[team, item] += table.turns - round_began
                if table.rounds != rounds:
                    round_began = table.turns + 0
        return 0

    arguments = (array_of(engine.model.block), array_of(np.int64, 2), tuple_of(*[int64] * 5))
    return engine.compile(habits, (*common_arguments(engine), *arguments))


@dataclass(frozen=True)
class Habits:
    """The two are the line-up's first team and the rest. Turns count from the start of the round, if any."""

    def play(self, setup: Setup, seating: Seating, seed: int, deals: range) -> Tally:
        game, engine = setup.game, engine_for(setup.game)
        items = np.full((len(game.decisions), game.capacity.width), -1, np.int64)
        choices: list[Ban] = [*map(KindBan, setup.copies), *(MoveBan(*move) for move in named_moves(game))]
        for number, item in enumerate(choices):
            for decision in range(len(game.decisions)):
                items[decision, item.moves(setup, decision)] = number
        states, traces = np.zeros(1, game.state_type), np.zeros(1, trace_type(game))
        tally, call = Tally.for_kernels(game, trainings=seating.trainings), _entry(engine).call
        job = (engine.start.address, engine.play_on.address, seed, deals.start, deals.stop)
        with explaining(setup, seating, states, traces):
            call(states, traces, setup.record, seating.records, tally.blocks, items, job)
        return seating.add_applied(tally.trimmed(setup))
