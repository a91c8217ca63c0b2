"""Dealing, choosing a move and making it, built for any game. Both drivers, search and the card swaps share these."""

import functools
from typing import Any

from simulator.contract.cards import NOBODY, UNFINISHED, finish, hand_of, held, view_of
from simulator.contract.game import Game, kept_with_first
from simulator.contract.records import Hand, Rules, State, View
from simulator.contract.streams import STREAM, mix, pick
from simulator.engine.model import Model, model_of
from simulator.engine.referee import Referee
from simulator.engine.roles import caster
from simulator.engine.standings import follower
from simulator.engine.tally import BLOCKS, MAX_TURNS
from simulator.engine.worlds import imaginer, reseeder
from simulator.jit.compiling import Compiled, compiled_as, entry, kernel
from simulator.jit.guards.loops import MAX_ITERATIONS
from simulator.jit.guards.lowering import watching
from simulator.jit.layout import compiled_type
from simulator.jit.machine import (
    address_of,
    assume,
    caller,
    checking,
    clear,
    rarely,
)
from simulator.jit.masks import Mask, low_word, lowest, mask_at, no_moves, only_like
from simulator.jit.signatures import int64, named_tuple_of

RANDOM, OUTSIDE = 0, -1  # in place of a strategy's address: the built-in random player, and a mover from Python
ASK = -1  # in place of a move
NEVER = 2**31 - 1
MAX_DECISIONS = 1_000_000  # a game that gets this far with turns to spare is stuck


class IllegalMove(Exception):
    pass


class Stuck(Exception):
    pass


class NoLegalMove(Exception):
    pass


class NoSuchMover(Exception):
    pass


class Halted(Exception):
    """The run was stopped from outside."""


def cards_of(hand: Any) -> Mask:
    """In a kernel: `held`, for the hand of any game."""
    raise NotImplementedError


@compiled_as(cards_of)
def _cards_of(hand: Any) -> Any:
    if hand == compiled_type(Hand):
        return lambda hand: held(hand)
    return lambda hand: mask_at(no_moves(), address_of(hand))


def _allower(model: Model) -> Any:
    first_copy, has_twins = model.first_copy, bool(model.script)

    @kernel
    def allowed(player: Any, view: View, legal: Mask) -> Mask:
        """The legal moves less those that the player has sworn off, unless that leaves none."""
        if rarely(player.restricted):
            banned = mask_at(legal, address_of(player.banned[view.table.decision]))
            rest = legal - banned
            if has_twins:
                for move in legal:
                    if first_copy(view.table, view.rules, move) in banned:
                        rest -= only_like(legal, move)
            if rest:
                return rest
        return legal

    return allowed


@kernel
def _count_dealt(state: State, counts: Any, rules: Rules, seat: int, cards: Mask) -> None:
    for card in cards:
        counts.dealt[seat, rules.own_kind_[card]] += hand_of(state, seat).counts[card]


@kernel
def _shown_already(view: View, reads_words: bool = False) -> None:
    pass


@kernel
def _always_asks(state: State, trace: Any, last_round: int, last_turn: int) -> None:
    pass


class Engine:
    """A model's kernels, and its compiled entries, each built when first needed.

    Those of one that `is_watched` jot down each card that the kit moves.
    """

    def __init__(self, model: Model, is_watched: bool = False) -> None:
        self.model, self.is_watched, self.facts, self.players = model, is_watched, model.facts, model.players
        state, seating = model.state, compiled_type(model.seating_type)
        parts = (state.typeof("table"), state.typeof("seats").dtype, compiled_type(model.capacity.hand), model.rules)
        view, player = named_tuple_of(View, *parts), compiled_type(model.player_type)
        self.strategy_arguments = (view, model.mask, compiled_type(STREAM), player)
        self._play_out_arguments = (state, model.trace, model.rules, seating)
        self._start_arguments = (*self._play_out_arguments, int64, int64)
        self._play_on_arguments = (*self._play_out_arguments, int64, int64, int64)
        self.call_strategy = caller(*self.strategy_arguments)
        self.call_start = caller(*self._start_arguments)
        self.call_play_out = caller(*self._play_out_arguments)
        self.call_play_on = caller(*self._play_on_arguments)
        self.referee = Referee(model)
        self.reseed, self.show = reseeder(model), model.script.show if model.script else _shown_already
        self.imagine = imaginer(model, self.reseed)
        self.answer_at_random = model.script.answer_at_random if model.script else _always_asks
        self._follow, self.allowed = follower(self.referee), _allower(model)
        self.choose, self.make = self._chooser(), self._mover()

    def compile(self, function: Any, arguments: tuple[Any, ...], *key: object, from_python: bool = True) -> Compiled:
        model = self.model
        most = MAX_ITERATIONS if model.is_checked() or self.is_watched else 0
        with model.importable(), watching(self.is_watched):
            return entry(function, arguments, model.key, *key, from_python=from_python, max_iterations=most)

    @functools.cached_property
    def start(self) -> Compiled:
        deal, clear_state, cast = self.model.deal, self.model.clear, caster(self.model)
        reseed, follow = self.reseed, self._follow

        def start(state: State, trace: Any, rules: Rules, seating: Any, seed: int, number: int) -> int:
            clear_state(state, rules)
            clear(trace.counts)
            trace.counts.deal, trace.counts.rotation, trace.counts.leader = number, seating.rotation, NOBODY
            state.notes.remembers, state.notes.unwatched = seating.imagines, seating.unwatched
            key = mix(mix(seed, 0), number)
            reseed(state, rules, key)
            cast(state, rules, seating, number, key)
            deal(state, rules)
            for seat in range(rules.players):
                cards = cards_of(hand_of(state, seat))
                _count_dealt(state, trace.counts, rules, seat, low_word(cards))  # one word makes a tighter loop
                if rarely(rules.cards > 64):
                    _count_dealt(state, trace.counts, rules, seat, cards - low_word(cards))
            follow(state, trace, rules)
            return 0

        return self.compile(start, self._start_arguments, from_python=False)

    def _chooser(self) -> Any:
        legal_moves, call_strategy, show = self.model.legal, self.call_strategy, self.show
        players, facts, allowed, is_script = self.players, self.facts, self.allowed, bool(self.model.script)

        @kernel
        def ask(counts: Any, view: View, legal: Mask, stream: Any, player: Any) -> int:
            offered = allowed(player, view, legal)
            if rarely(player.restricted) and len(offered) == 1:
                return lowest(offered)
            if player.address == RANDOM:
                return pick(stream, offered)
            if rarely(player.halted):
                raise Halted
            if rarely(player.address == OUTSIDE):
                return ASK
            show(view, player.reads_words)
            counts.choosing, player.block = True, counts.deal & (BLOCKS - 1)
            move = counts.move = call_strategy(player.address, view, offered, stream, player)
            if rarely(move not in low_word(offered)) and move not in offered:
                raise IllegalMove
            counts.choosing = False
            return move

        @kernel
        def choose(state: State, counts: Any, rules: Rules, seating: Any, plain: bool, move: int) -> int:
            """The next move: `move` if there is one, or else the mover's. ASK if that has to come from outside."""
            table, seat = state.table, state.table.seat
            if checking() and rarely(not (0 <= seat < players(rules) and 0 <= table.decision < facts(rules).decisions)):
                raise NoSuchMover
            view, stream = view_of(state, rules, seat), state.luck.seats[seat]
            if plain and not (is_script or checking()):
                assume(view.hand.held[1] == 0)
                assume(view.hand.held[2] == 0)
            legal = low_word(legal_moves(view)) if plain else legal_moves(view)
            if len(legal) <= 1:
                if rarely(not legal):
                    raise NoLegalMove
                return lowest(legal)
            if move == ASK:
                move = pick(stream, legal) if plain else ask(counts, view, legal, stream, seating.seats[seat])
            if plain or move != ASK:
                counts.choices += 1
                if (facts(rules).in_turn >> table.decision) & 1:
                    turn = table.turns + ((facts(rules).opens_turn >> table.decision) & 1)
                    counts.open_turns += counts.last_open_turn != turn
                    counts.last_open_turn = turn
            return move

        return choose

    def _mover(self) -> Any:
        facts, follow, apply, first_copy = self.facts, self._follow, self.model.apply, self.model.first_copy
        is_script = bool(self.model.script)

        @kernel
        def make(state: State, trace: Any, rules: Rules, usage: bool, move: int) -> None:
            """Make the move that `choose` gave, and count it."""
            table, counts = state.table, trace.counts
            decision, rounds, opens_turn = table.decision, table.rounds, facts(rules).opens_turn
            if is_script or checking():
                counts.asked |= 1 << decision
            if (opens_turn >> decision) & 1:
                table.turns += 1
            else:
                counts.later_decisions += 1
                if rarely(counts.later_decisions > MAX_DECISIONS):
                    raise Stuck
            if usage:
                state.notes.usage = True
            if (facts(rules).plays_card >> decision) & 1:  # a move that is no card has the kind -1
                counts.played[table.seat, rules.own_kind_[first_copy(table, rules, move)] + 1] += 1
            apply(state, rules, move)
            turn_over = (opens_turn >> table.decision) & 1
            if turn_over and rarely(table.turns >= MAX_TURNS) and not table.over:
                finish(state, UNFINISHED, NOBODY)
            if rarely(table.over) or (rarely(table.rounds != rounds) if facts(rules).has_rounds else turn_over):
                follow(state, trace, rules)

        return make

    def _player_out(self, plain: bool) -> Compiled:
        choose, make, facts, answer_at_random = self.choose, self.make, self.facts, self.answer_at_random

        def play_out(state: State, trace: Any, rules: Rules, seating: Any) -> int:
            last_turn = MAX_TURNS * facts(rules).has_rounds  # the standings are noted at each round, or else each turn
            while not state.table.over:
                answer_at_random(state, trace, (state.table.rounds + 1) * seating.random, last_turn)
                make(state, trace, rules, seating.usage, choose(state, trace.counts, rules, seating, plain, ASK))
            return 0

        return self.compile(play_out, self._play_out_arguments, plain, from_python=False)

    @functools.cached_property
    def play_out(self) -> Compiled:
        return self._player_out(plain=False)

    @functools.cached_property
    def play_out_plainly(self) -> Compiled:
        """For a seating that `is_plain`: with no calls, and one-word masks."""
        choose, make, facts = self.choose, self.make, self.facts
        if self.model.script:
            return self._player_out(plain=True)

        @kernel
        def is_at(state: State, rules: Rules, decision: int) -> bool:
            """Never for a game's last decision, which needs no copy of its own."""
            return decision + 1 < facts(rules).decisions and state.table.decision == decision

        @kernel
        def move(state: State, trace: Any, rules: Rules, seating: Any, decision: int) -> None:
            """Each call is a copy of the game's code. Given a constant, it keeps only what that decision needs."""
            state.table.decision = decision
            make(state, trace, rules, False, choose(state, trace.counts, rules, seating, True, ASK))

        def play_out_plainly(state: State, trace: Any, rules: Rules, seating: Any) -> int:
            while not state.table.over:
                while is_at(state, rules, 0):  # an inner loop gets the first pick of the registers
                    move(state, trace, rules, seating, 0)
                    if rarely(state.table.over):
                        return 0
                if is_at(state, rules, 1):
                    move(state, trace, rules, seating, 1)
                elif is_at(state, rules, 2):
                    move(state, trace, rules, seating, 2)
                elif is_at(state, rules, 3):
                    move(state, trace, rules, seating, 3)
                else:
                    move(state, trace, rules, seating, state.table.decision)
            return 0

        return self.compile(play_out_plainly, self._play_out_arguments, from_python=False)

    @functools.cached_property
    def play_on(self) -> Compiled:
        choose, make, first_copy = self.choose, self.make, self.model.first_copy

        def play_on(state: State, trace: Any, rules: Rules, seating: Any, move: int, rounds: int, steps: int) -> int:
            """Make `move` unless it is ASK, then up to `steps` more, until `rounds` are over or an outsider must move.

            Returns the last move made, and notes it as `made`, where all copies of a card have one move.
            """
            made = ASK
            for _ in range(steps + (move != ASK)):
                if state.table.over or state.table.rounds >= rounds:
                    break
                move = choose(state, trace.counts, rules, seating, False, move)
                if move == ASK:
                    break
                trace.counts.made = first_copy(state.table, rules, move)
                make(state, trace, rules, seating.usage, move)
                made, move = move, ASK
            return made

        return self.compile(play_on, self._play_on_arguments, from_python=False)


_engine_of = kept_with_first(Engine)


def engine_for(game: Game, is_watched: bool = False) -> Engine:
    return _engine_of(model_of(game), is_watched)
