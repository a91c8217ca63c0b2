"""The `play` driver: whole games inside compiled code, straight into a tally."""

from typing import Any

import numpy as np

from simulator.contract.game import Game, kept_with_first
from simulator.contract.setup import Setup
from simulator.engine.model import trace_type
from simulator.engine.moves import Engine, engine_for
from simulator.engine.narration import explaining
from simulator.engine.scoring import scorer
from simulator.engine.seating import Seating
from simulator.engine.tally import BLOCKS, MAX_TURNS, Tally, row_type
from simulator.jit.compiling import Compiled
from simulator.jit.signatures import array_of, int64, tuple_of


def outputs(tally: Tally, game: Game, rows: np.ndarray | None, first_game: int) -> tuple[Any, ...]:
    """Where the scorer writes, besides the blocks. `rows`, if given, gets one entry per game."""
    return (
        tally.lengths,
        tally.examples,
        tally.scores,
        np.zeros(0, row_type(game)) if rows is None else rows,
        first_game,
    )


def output_types(engine: Engine) -> tuple[Any, Any]:
    """Those of the blocks, and of the `outputs`."""
    rest = tuple_of(*(array_of(np.int64, axes) for axes in (2, 2, 3)), array_of(engine.model.row), int64)
    return array_of(engine.model.block), rest


def common_arguments(engine: Engine) -> tuple[Any, ...]:
    """States, traces, rules and seatings: how every driver's entry begins."""
    model = engine.model
    return tuple(map(array_of, (model.state, model.trace, model.rules, model.seating_type)))


@kept_with_first
def play_entry(engine: Engine) -> Compiled:
    call_start, call_play_out, score = engine.call_start, engine.call_play_out, scorer(engine)

    def play(states: Any, traces: Any, records: Any, seatings: Any, blocks: Any, out: Any, job: Any) -> int:
        start, play_out, seed, first, stop, stride = job
        state, trace, rules, rotations = states[0], traces[0], records[0], len(seatings)
        for offset in range(BLOCKS):  # one block at a time, so that its sums stay in the fastest cache
            block = blocks[(first + offset * stride) % BLOCKS]
            for deal in range(first + offset * stride, stop, BLOCKS * stride):
                for rotation in range(rotations):
                    call_start(start, state, trace, rules, seatings[rotation], seed, deal)
                    call_play_out(play_out, state, trace, rules, seatings[rotation])
                    score(block, out, state, trace, rules, seatings[rotation], deal * rotations + rotation)
        return 0

    return engine.compile(play, (*common_arguments(engine), *output_types(engine), tuple_of(*[int64] * 6)))


def play(setup: Setup, seating: Seating, seed: int, deals: range, rows: np.ndarray | None = None) -> Tally:
    """Play some deals with compiled strategies."""
    engine = engine_for(setup.game)
    states, traces = np.zeros(1, setup.game.state_type), np.zeros(1, trace_type(setup.game))
    tally = Tally.for_kernels(setup.game, MAX_TURNS + 1, seating.trainings)
    out = outputs(tally, setup.game, rows, deals.start * seating.rotations)
    play_out = engine.play_out_plainly if seating.is_plain else engine.play_out
    job = (engine.start.address, play_out.address, seed, deals.start, deals.stop, deals.step)
    call = play_entry(engine).call
    with explaining(setup, seating, states, traces):
        call(states, traces, setup.record, seating.records, tally.blocks, out, job)
    return seating.add_applied(tally.trimmed(setup))
