"""Pairs of cards: a screen of all of them in ordinary games, and trials of a few with both, either and neither.

With a `market` (its decisions, as bits) they are cards that are taken there. Without one they are kinds that are dealt.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator.contract.game import kept_with_first
from simulator.contract.records import Rules
from simulator.contract.setup import Setup
from simulator.contract.streams import begin, below, chance, mix, pick, spare_stream
from simulator.drivers.play import common_arguments
from simulator.drivers.steering import STEERED, counted, explaining_futures, offers_of, set_ban
from simulator.drivers.swaps import AFTER_SWAP, swapping
from simulator.engine.model import trace_type
from simulator.engine.moves import ASK, NEVER, Engine, engine_for
from simulator.engine.referee import winning_seats
from simulator.engine.seating import Seating
from simulator.engine.tally import BLOCKS, MAX_GAME, Tally
from simulator.jit.compiling import Compiled, kernel
from simulator.jit.machine import copy
from simulator.jit.signatures import array_of, int64, tuple_of

FINE = 64  # parts of a payoff, in a screen
EXPLORING = 0.2  # the chance of a random choice in the market, in every second deal. Players may never try a pair
COUNT, WITHOUT, WITH = range(3)  # of the second card, in a trial
_REAL, _FUTURE = 0, 1
_INTS = array_of(np.int64)


def items_of(setup: Setup, market: int) -> list[str]:
    return [card.name for card in setup.cards] if market else list(setup.copies)


@kept_with_first
def _screen_entry(engine: Engine) -> Compiled:
    call_start, call_play_on, payoff = engine.call_start, engine.call_play_on, engine.referee.payoff
    on_offer = offers_of(engine)

    def screen(states: Any, traces: Any, records: Any, seatings: Any, out: Any, given: Any, job: Any) -> int:
        (sums, examples, held, listed), (start, play_on, seed, first, stop, market, in_hand) = out, job
        rules, luck, items = records[0], spare_stream(), len(listed) - 1
        for number in range(first * len(seatings), stop * len(seatings)):
            deal, seating = number // len(seatings), seatings[number % len(seatings)]
            explores = in_hand[0] = int(market != 0 and deal % 2 == 1)
            state, trace = states[explores], traces[explores]
            begin(luck, mix(mix(seed, 3), number), 0)
            call_start(start, state, trace, rules, seating, seed, deal)
            for seat in range(rules.players):
                for item in range(items):
                    held[seat, item] = 0 if market else trace.counts.dealt[seat, item]
            while market and not state.table.over:
                seat, is_market = state.table.seat, (market >> state.table.decision) & 1
                moves = on_offer(state, rules, seating, market)
                move = pick(luck, moves) if explores and len(moves) and chance(luck) < EXPLORING else ASK
                call_play_on(play_on, state, trace, rules, seating, move, NEVER, int(move == ASK))
                if is_market and trace.counts.made < items:
                    held[seat, trace.counts.made] = 1
            call_play_on(play_on, state, trace, rules, seating, ASK, NEVER, NEVER)
            for seat in range(rules.players):
                count, held[seat, items] = 0, 1
                for item in range(items + 1):
                    listed[count], count = item, count + (held[seat, item] > 0)
                paid = FINE * payoff(state, rules, seat) - given[role_of(state, seat)]
                example = (MAX_GAME - number) * ((winning_seats(state) >> seat) & 1) * (1 - explores)
                for one in listed[:count]:
                    for other in listed[:count]:
                        sums[one, other, 0] += 1
                        sums[one, other, 1] += paid
                        examples[one, other] = max(examples[one, other], example)
        return 0

    has_roles = engine.model.may_have_roles
    role_of = kernel((lambda state, seat: state.table.roles[seat] + 0) if has_roles else (lambda state, seat: 0))
    out = tuple_of(array_of(np.int64, 3), array_of(np.int64, 2), array_of(np.int64, 2), _INTS)
    return engine.compile(screen, (*common_arguments(engine), out, _INTS, tuple_of(*[int64] * 6, _INTS)))


@dataclass(frozen=True)
class PairScreen:
    """`probed[a, b]` has the seats that held both, and their payoffs in FINE parts, less the `usual` one of their role.

    A last item is held by all. `examples[a, b]` names the first unsteered game that such a seat won.
    """

    market: int
    usual: tuple[int, ...]

    def play(self, setup: Setup, seating: Seating, seed: int, deals: range) -> Tally:
        engine, size, tally = (
            engine_for(setup.game),
            len(items_of(setup, self.market)) + 1,
            counted(setup, seating, deals),
        )
        states, traces = np.zeros(2, setup.game.state_type), np.zeros(2, trace_type(setup.game))
        tally.probed, tally.examples = np.zeros((size, size, 2), np.int64), np.zeros((size, size), np.int64)
        out = tally.probed, tally.examples, np.zeros((setup.players, size), np.int64), np.zeros(size, np.int64)
        job = (engine.start.address, engine.play_on.address, seed, deals.start, deals.stop, self.market)
        call = _screen_entry(engine).call
        with explaining_futures(setup, seating, states, traces, STEERED) as in_hand:
            call(states, traces, setup.record, seating.records, out, np.array(self.usual, np.int64), (*job, in_hand))
        return seating.add_applied(tally)


def _taken_trial(engine: Engine) -> Any:
    """The first card is whichever is offered first. It is taken or shunned, and then so is the other, if it comes."""
    call_start, call_play_on, payoff = engine.call_start, engine.call_play_on, engine.referee.payoff
    on_offer = offers_of(engine)

    @kernel
    def trial(states: Any, traces: Any, rules: Rules, seating: Any, sums: Any, pair: Any, game: Any) -> None:
        (start, play_on, seed, deal, market, seat, _), state, trace = game, states[_FUTURE], traces[_FUTURE]
        for takes_first in range(2):
            for takes_second in range(2):
                call_start(start, state, trace, rules, seating, seed, deal)
                first, met = -1, 0
                while met < 2 and not state.table.over:
                    moves, move = on_offer(state, rules, seating, market * (state.table.seat == seat)), ASK
                    first = first if met else 0 if pair[0] in moves else 1
                    if pair[first ^ met] in moves:
                        card, takes, met = pair[first ^ met], takes_second if met else takes_first, met + 1
                        if not takes:
                            set_ban(seating.seats[seat], market, card, True)
                            continue
                        move = card
                    call_play_on(play_on, state, trace, rules, seating, move, NEVER, int(move == ASK))
                call_play_on(play_on, state, trace, rules, seating, ASK, NEVER, NEVER)
                for card in pair:
                    set_ban(seating.seats[seat], market, card, False)
                if met < 2:
                    break
                sums[2 * first + takes_first, COUNT] += takes_second
                sums[2 * first + takes_first, WITHOUT + takes_second] += payoff(state, rules, seat)

    return trial


def _dealt_trial(engine: Engine) -> Any:
    """As a seat's first turn opens, two cards of its hand are swapped for the pair, or one, or neither."""
    call_start, call_play_on, payoff = engine.call_start, engine.call_play_on, engine.referee.payoff
    (first_move, leaving_card, swap), facts, copy_state = swapping(engine), engine.facts, engine.model.copy

    @kernel
    def trial(states: Any, traces: Any, rules: Rules, seating: Any, sums: Any, pair: Any, game: Any) -> None:
        (start, play_on, seed, deal, _, seat, key), luck = game, spare_stream()
        state, trace, future, future_trace = states[_REAL], traces[_REAL], states[_FUTURE], traces[_FUTURE]
        call_start(start, future, future_trace, rules, seating, seed, deal)
        while not (future.table.seat == seat and (facts(rules).opens_turn >> future.table.decision) & 1):
            call_play_on(play_on, future, future_trace, rules, seating, ASK, NEVER, 1)
            if future.table.over:
                return
        copy_state(state, future, rules, True)
        copy(trace.counts, future_trace.counts)
        begin(luck, key, 1)
        move = first_move(play_on, states, traces, rules, seating)
        one = other = leaving_card(state, rules, move, luck)
        for _ in range(16):
            other = leaving_card(state, rules, move, luck) if other == one else other
        for arm in range(3 if other != one else -1, -1, -1):  # with both first, which tells whether the pile has them
            copy_state(future, state, rules, True)
            copy(future_trace.counts, trace.counts)
            for n in range(2):
                begin(luck, key, 2 + n)
                if (arm >> n) & 1 and not swap(future, rules, other if n else one, pair[n], luck) and arm == 3:
                    return
            call_play_on(play_on, future, future_trace, rules, seating, move, NEVER, NEVER)
            sums[arm & 1, COUNT] += arm >> 1
            sums[arm & 1, WITHOUT + (arm >> 1)] += payoff(future, rules, seat)

    return trial


@kept_with_first
def _trials_entry(engine: Engine, is_market: bool) -> Compiled:
    trial = _taken_trial(engine) if is_market else _dealt_trial(engine)

    def trials(states: Any, traces: Any, records: Any, seatings: Any, sums: Any, pairs: Any, job: Any) -> int:
        start, play_on, seed, first, stop, market, in_hand = job
        rules, luck, in_hand[0] = records[0], spare_stream(), _FUTURE
        for number in range(first * len(seatings), stop * len(seatings)):
            deal, seating, key = number // len(seatings), seatings[number % len(seatings)], mix(mix(seed, 4), number)
            begin(luck, key, 0)
            game = start, play_on, seed, deal, market, below(luck, rules.players), key
            for n in range(len(pairs)):
                trial(states, traces, rules, seating, sums[deal % BLOCKS, 4 * n : 4 * n + 4], pairs[n], game)
        return 0

    arguments = array_of(np.int64, 3), array_of(np.int64, 2), tuple_of(*[int64] * 6, _INTS)
    return engine.compile(trials, (*common_arguments(engine), *arguments), is_market)


@dataclass(frozen=True)
class PairTrials:
    """Its tally has four items for each pair: by which card came first, and by whether the seat had that one."""

    market: int
    pairs: tuple[tuple[int, int], ...]

    def play(self, setup: Setup, seating: Seating, seed: int, deals: range) -> Tally:
        engine, tally = engine_for(setup.game), counted(setup, seating, deals)
        states, traces = np.zeros(2, setup.game.state_type), np.zeros(2, trace_type(setup.game))
        tally.probed, pairs = np.zeros((BLOCKS, 4 * len(self.pairs), 3), np.int64), np.array(self.pairs, np.int64)
        job = (engine.start.address, engine.play_on.address, seed, deals.start, deals.stop, self.market)
        call = _trials_entry(engine, bool(self.market)).call
        with explaining_futures(setup, seating, states, traces, STEERED if self.market else AFTER_SWAP) as in_hand:
            call(states, traces, setup.record, seating.records, tally.probed, pairs, (*job, in_hand))
        return seating.add_applied(tally)
