"""The `step` driver: a whole batch of games, advanced by arrays of moves."""

import contextlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from simulator.contract.cards import view_of
from simulator.contract.game import kept_with_first
from simulator.contract.records import Fields, View
from simulator.contract.setup import Setup
from simulator.contract.streams import chance
from simulator.drivers.play import common_arguments, output_types, outputs
from simulator.engine.model import trace_type
from simulator.engine.moves import ASK, NEVER, OUTSIDE, Engine, engine_for
from simulator.engine.narration import explaining, stopped_by
from simulator.engine.scoring import scorer
from simulator.engine.seating import Agent, Seating
from simulator.engine.tally import BLOCKS, MAX_TURNS, Tally
from simulator.files.errors import PakliError
from simulator.files.modules import explain
from simulator.jit.compiling import Compiled
from simulator.jit.machine import copy
from simulator.jit.signatures import array_of, int64, tuple_of

BATCH, BATCH_BYTES = 2048, 2**28
_INTS = array_of(np.int64)


@kept_with_first
def _advance_entry(engine: Engine) -> Compiled:
    call_start, call_play_on = engine.call_start, engine.call_play_on

    def advance(states: Any, traces: Any, records: Any, seatings: Any, which: Any, given: Any, job: Any) -> int:
        """With a `start` address, `given` holds game numbers to deal, and otherwise moves to make."""
        start, play_on, seed, steps, waiting, in_hand = job
        for n, i in enumerate(which):
            state, trace, move = states[i], traces[i], given[n]
            in_hand[0] = i
            if start:
                call_start(start, state, trace, records[0], seatings[move % len(seatings)], seed, move // len(seatings))
                move = ASK
            seating = seatings[trace.counts.rotation]
            trace.counts.move = call_play_on(play_on, state, trace, records[0], seating, move, NEVER, steps)
            waiting[i] = -1 if state.table.over else seating.seats[state.table.seat].strategy
        return 0

    return engine.compile(advance, (*common_arguments(engine), _INTS, _INTS, tuple_of(*[int64] * 4, _INTS, _INTS)))


@kept_with_first
def _observe_entry(engine: Engine) -> Compiled:
    legal_moves, state, show, allowed = engine.model.legal, engine.model.state, engine.show, engine.allowed
    out = [array_of(state.typeof("table")), array_of(state.typeof("seats").dtype), array_of(bool, 2), array_of(float)]

    def observe(states: Any, traces: Any, records: Any, seatings: Any, which: Any, out: Any) -> int:
        tables, mes, legal, luck, in_hand = out
        for n, i in enumerate(which):
            state, in_hand[0] = states[i], i
            seat = state.table.seat
            view = view_of(state, records[0], seat)
            show(view)
            copy(tables[n], state.table)
            copy(mes[n], state.seats[seat])
            if not state.table.over:
                player = seatings[traces[i].counts.rotation].seats[seat]
                for move in allowed(player, view, legal_moves(view)):
                    if move >= legal.shape[1]:
                        raise IndexError("a legal move is beyond the moves that its decision declares")
                    legal[n, move] = True
                if len(luck):
                    luck[n] = chance(state.luck.seats[seat])
        return 0

    return engine.compile(observe, (*common_arguments(engine), _INTS, tuple_of(*out, _INTS)))


@kept_with_first
def _score_entry(engine: Engine) -> Compiled:
    score = scorer(engine)

    def score_all(states: Any, traces: Any, records: Any, seatings: Any, blocks: Any, out: Any, at: Any) -> int:
        for i in range(len(states)):
            at[0] = i
            deal, rotation = traces[i].counts.deal, traces[i].counts.rotation
            number = deal * len(seatings) + rotation
            score(blocks[deal % BLOCKS], out, states[i], traces[i], records[0], seatings[rotation], number)
        return 0

    return engine.compile(score_all, (*common_arguments(engine), *output_types(engine), _INTS))


class Batch:
    """Games side by side, named by their numbers. Without a seating, every move comes from the caller."""

    def __init__(
        self,
        setup: Setup,
        seed: int,
        games: Sequence[int] | np.ndarray,
        seating: Seating | None = None,
        engine: Engine | None = None,
    ) -> None:
        self.setup, self.seed, self.engine = setup, seed, engine or engine_for(setup.game)
        self.seating = seating or Seating(setup, [Agent("outside", OUTSIDE)])
        self.states = np.zeros(len(games), setup.game.state_type)
        self.traces = np.zeros(len(games), trace_type(setup.game))
        self.waiting = np.zeros(len(games), np.int64)  # the strategy that each game waits for, or -1 once over
        self.all = np.arange(len(games), dtype=np.int64)
        self._advance(self.all, games, 0, self.engine.start.address)

    @property
    def _common(self) -> tuple[np.ndarray, ...]:
        return self.states, self.traces, self.setup.record, self.seating.records

    def explaining(self) -> contextlib.AbstractContextManager[np.ndarray]:
        return explaining(self.setup, self.seating, self.states, self.traces)

    def _advance(self, which: np.ndarray, given: Any, steps: int, start: int = 0) -> None:
        call = _advance_entry(self.engine).call
        job = (start, self.engine.play_on.address, self.seed, steps, self.waiting)
        with self.explaining() as in_hand:
            call(*self._common, which, np.ascontiguousarray(given, np.int64), (*job, in_hand))

    def play_on(self, steps: int = NEVER) -> None:
        """Let the compiled players make up to so many moves in each game."""
        self._advance(self.all, np.full(len(self.all), ASK), steps)

    def make(self, moves: Sequence[int]) -> None:
        """One move in each game, which must be legal."""
        self._advance(self.all, moves, 0)

    def observe(self, which: np.ndarray | None = None, lucky: bool = False) -> tuple[View, np.ndarray, np.ndarray]:
        """Copies of the movers' views, their legal moves, and if `lucky` a number from each mover's stream."""
        which = self.all if which is None else which
        state_type, count = self.setup.game.state_type, len(which)
        tables, mes = np.empty(count, state_type["table"]), np.empty(count, state_type["seats"].base)
        legal, luck = np.zeros((count, self.setup.moves), bool), np.empty(count * lucky)
        call = _observe_entry(self.engine).call
        with self.explaining() as in_hand:
            call(*self._common, which, (tables, mes, legal, luck, in_hand))
        hands = _open_hands(tables) if self.setup.game.open_hands else mes["hand"]
        rules = np.frombuffer(self.setup.record.tobytes(), self.setup.record.dtype)[0]
        return View(Fields(tables), Fields(mes), Fields(hands), Fields(rules)), legal, luck

    def step(self, moves: Any) -> tuple[View, np.ndarray]:
        """Make one move in each game that is not over, and show the next decision."""
        live = np.flatnonzero(~self.states["table"]["over"])
        if np.shape(moves) != self.all.shape:
            raise PakliError(f"step needs {len(self.all)} moves, one for each game, finished or not.")
        self._move(live, self.observe(live)[1], np.asarray(moves)[live], 0)
        return self.observe()[:2]

    def _move(self, which: np.ndarray, legal: np.ndarray, answer: Any, steps: int) -> None:
        moves = np.asarray(answer)
        if moves.shape != which.shape or moves.dtype.kind not in "iu":
            problem = f"gave {moves.dtype} of shape {moves.shape}, not one whole number for each of {len(which)} games"
            raise self._stopped(which[0], problem)
        inside = (moves >= 0) & (moves < legal.shape[1])
        good = inside & legal.take(np.arange(0, legal.size, legal.shape[1]) + moves.astype(np.int64), mode="clip")
        if not good.all():
            n = good.argmin()
            problem = f"chose move {moves[n]}, but the legal moves are {np.flatnonzero(legal[n]).tolist()}"
            raise self._stopped(which[n], problem)
        self._advance(which, moves, steps)

    def _stopped(self, i: int, problem: str) -> PakliError:
        return stopped_by(self.setup, self.seating, self.states[i], self.traces[i], problem)

    def answer(self, steps: int = NEVER) -> bool:
        """Ask each batch strategy once, for all the games that wait for it. False if none did."""
        asked = False
        for strategy, player in enumerate({player.name: player for player in self.seating.players}.values()):
            which = np.flatnonzero(self.waiting == strategy)
            if player.batch_function and len(which):
                view, legal, luck = self.observe(which, lucky=True)
                try:
                    moves = player.batch_function(view, legal.copy(), luck)
                except Exception as error:
                    culprit = self._first_to_raise(player.batch_function, which, luck)
                    raise self._stopped(culprit, f"failed at {explain(error, player.file)}") from error
                self._move(which, legal, moves, steps)
                asked = True
        return asked

    def score(self, blocks: np.ndarray, out: tuple[Any, ...]) -> None:
        """Add the games, which must be over, to a tally."""
        call = _score_entry(self.engine).call
        with self.explaining() as in_hand:
            call(*self._common, blocks, out, in_hand)

    def _first_to_raise(self, function: Any, which: np.ndarray, luck: np.ndarray) -> int:
        for n in range(len(which)):
            try:
                function(*self.observe(which[n : n + 1])[:2], luck[n : n + 1])
            except Exception:
                return int(which[n])
        return int(which[0])


def _open_hands(tables: np.ndarray) -> np.ndarray:
    hands = tables["hands"]
    raw = hands.view(np.dtype((np.void, hands.dtype.itemsize)))  # NumPy copies plain bytes far faster than fields
    return raw[np.arange(len(tables)), tables["seat"]].view(hands.dtype)


def play_by_steps(setup: Setup, seating: Seating, seed: int, deals: range, rows: np.ndarray | None = None) -> Tally:
    """As `play`, for a line-up with batch strategies in it."""
    tally = Tally.for_kernels(setup.game, MAX_TURNS + 1, seating.trainings)
    out = outputs(tally, setup.game, rows, deals.start * seating.rotations)
    per_batch = max(1, min(BATCH, BATCH_BYTES // setup.game.state_type.itemsize) // seating.rotations)
    if not deals:  # it is asked only to compile
        batch = Batch(setup, seed, [], seating)
        batch.observe()
        batch.score(tally.blocks, out)
    for first in range(0, len(deals), per_batch):
        numbers = np.array(deals[first : first + per_batch])[:, None] * seating.rotations + np.arange(seating.rotations)
        batch = Batch(setup, seed, numbers.ravel(), seating)
        batch.play_on()
        while batch.answer():
            pass
        batch.score(tally.blocks, out)
    return seating.add_applied(tally.trimmed(setup))
