"""The one compiled game loop, built for any game. Both drivers, search and the card swaps all call it."""

import functools
from typing import Any

import numpy as np
from numba import int64, types

from simulator.cards import NOBODY, UNFINISHED, finish, hand_of, held, view_of
from simulator.compiling import Entry, entry, kernel
from simulator.game import Game
from simulator.layout import compiled_type
from simulator.machine import caller, clear, copy, either, local, words_of
from simulator.masks import MASK, WIDTH, Mask, load, lowest
from simulator.records import Hand, Rules, State, View, record
from simulator.streams import STREAM, below, mix, pick
from simulator.tally import MAX_TURNS

RANDOM, OUTSIDE = 0, -1  # in place of a strategy's address: the built-in random player, and a mover from Python
ASK = -1  # in place of a move
NEVER = 2**31 - 1
MAX_DECISIONS = 1_000_000  # a game that gets this far with turns to spare is stuck
MAX_PARAMETERS = 64
HISTORY = 256


class IllegalMove(Exception):
    pass


class NoLegalMove(Exception):
    pass


@kernel
def allowed(player: Any, decision: int, legal: Mask) -> Mask:
    """The legal moves less those that the player has sworn off, unless that leaves none."""
    if player.restricted:
        rest = legal - load(player.banned[decision])
        if rest:
            return rest
    return legal


def _flags(values: list[bool]) -> int:
    return sum(value << place for place, value in enumerate(values))


class Engine:
    """A game's record types, and its compiled entries, each built when first needed."""

    def __init__(self, game: Game) -> None:
        self.game = game
        seats, kinds = game.max_players, len(game.kinds)
        counters = ("choices", "open_turns", "turn_is_open", "move", "choosing")
        standings = ("leader", "leads", "beats", "thinning")
        counts = record(
            dict.fromkeys(("deal", "rotation", *counters, *standings), np.int64),
            {"dealt": (int, seats, kinds), "played": (int, seats, kinds)},
        )
        self.trace_type = record({"counts": counts, "history": (int, HISTORY + 1, seats)})  # the last row is a bin
        self.player_type = record(
            dict.fromkeys(("address", "strategy", "rollout", "rollouts", "horizon", "play_on"), np.int64),
            {"restricted": bool, "banned": (Mask, len(game.decisions)), "parameters": (float, MAX_PARAMETERS)},
        )
        self.seating_type = record({"seats": (self.player_type, seats), "plain_random": int, "usage": bool})

        state, rules = compiled_type(game.state_type), compiled_type(game.rules_type)
        trace, seating = compiled_type(self.trace_type), compiled_type(self.seating_type)
        view = types.NamedTuple([state.typeof("table"), state.typeof("seats").dtype, compiled_type(Hand), rules], View)
        self.strategy_arguments = (view, MASK, compiled_type(STREAM), compiled_type(self.player_type))
        self._start_arguments = (state, trace, rules, int64, int64)
        self._play_on_arguments = (state, trace, rules, seating, int64, int64, int64)
        self.call_strategy = caller(*self.strategy_arguments)
        self.call_start = caller(*self._start_arguments)
        self.call_play_on = caller(*self._play_on_arguments)
        self.reseed = self._reseed()
        self._follow = self._follower()

    def compile(self, function: Any, arguments: tuple[Any, ...], *key: object, from_python: bool = True) -> Entry:
        return entry(function, arguments, self.game.key, *key, from_python=from_python)

    def _reseed(self) -> Any:
        streams = self.game.state_type["luck"].itemsize // STREAM.itemsize

        @kernel
        def reseed(state: State, key: int) -> None:
            positions = words_of(state.luck)
            for stream in range(streams):
                positions[stream] = mix(key, stream)

        return reseed

    def _follower(self) -> Any:
        standing, seats, fixed = self.game.standing, self.game.max_players, "players" not in self.game.rule

        @kernel
        def follow(state: State, trace: Any, rules: Rules) -> None:
            """Note the standings. When the history is full, every second entry goes."""
            counts = trace.counts
            place = beat = counts.beats
            if beat >= HISTORY:
                if beat >> counts.thinning == HISTORY:
                    for place in range(HISTORY // 2):
                        for seat in range(seats):
                            trace.history[place, seat] = trace.history[2 * place, seat]
                    counts.thinning += 1
                place = HISTORY if beat & ((1 << counts.thinning) - 1) else beat >> counts.thinning
            before, leader = counts.leader, 0
            best = trace.history[place, 0] = standing(state, rules, 0)
            for seat in range(1, seats if fixed else rules.players):
                points = trace.history[place, seat] = standing(state, rules, seat)
                leader = either(points > best, seat, either(points == best, before, leader))
                best = max(best, points)
            counts.leads += leader != before
            counts.leader = leader
            counts.beats = beat + 1

        return follow

    @functools.cached_property
    def start(self) -> Entry:
        deal, reseed, follow = self.game.deal, self.reseed, self._follow

        def start(state: State, trace: Any, rules: Rules, seed: int, number: int) -> int:
            clear(state)
            clear(trace.counts)
            trace.counts.deal, trace.counts.leader = number, NOBODY
            copy(state.hidden.pile, rules.deck)
            reseed(state, mix(mix(seed, 0), number))
            deal(state, rules)
            for seat in range(rules.players):
                hand = hand_of(state, seat)
                for card in held(hand):
                    trace.counts.dealt[seat, rules.kind[card]] += hand.counts[card]
            follow(state, trace, rules)
            return 0

        return self.compile(start, self._start_arguments, from_python=False)

    @functools.cached_property
    def play_on(self) -> Entry:
        game, follow, call_strategy = self.game, self._follow, self.call_strategy
        legal_moves, apply, has_rounds = game.legal, game.apply, game.has_rounds
        opens_turn = _flags([d.sort == "turn" for d in game.decisions])
        plays_card = _flags([d.plays_card for d in game.decisions])
        in_turn = _flags([d.plays_card or d.sort == "option" for d in game.decisions])

        @kernel
        def ask(state: State, counts: Any, view: View, player: Any, legal: Mask) -> int:
            stream, offered = state.luck.seats[view.table.seat], allowed(player, view.table.decision, legal)
            if player.address == RANDOM or len(offered) == 1:
                return pick(stream, offered)
            if player.address == OUTSIDE:
                return ASK
            counts.choosing = True
            move = counts.move = call_strategy(player.address, view, offered, stream, player)
            if move not in offered:
                raise IllegalMove
            counts.choosing = False
            return move

        def play_on(state: State, trace: Any, rules: Rules, seating: Any, move: int, rounds: int, steps: int) -> int:
            """Make `move` unless it is ASK, then up to `steps` more, until `rounds` are over or an outsider must move.

            Returns the last move made.
            """
            table, counts, made = state.table, trace.counts, ASK
            plain_random, usage = seating.plain_random, seating.usage
            while not table.over:
                seat, decision = table.seat, table.decision
                view = view_of(state, rules, seat)
                legal = legal_moves(view)
                choices = len(legal)
                if move == ASK:
                    if steps == 0:
                        break
                    steps -= 1
                    if choices <= 1:
                        if choices == 0:
                            raise NoLegalMove
                        move = lowest(legal)
                    elif (plain_random >> seat) & 1:
                        move = legal[below(state.luck.seats[seat], choices)]
                    else:
                        move = ask(state, counts, view, seating.seats[seat], legal)
                        if move == ASK:
                            break

                real = choices > 1
                counts.choices += real
                if (opens_turn >> decision) & 1:
                    table.turns += 1
                    counts.open_turns += real
                    counts.turn_is_open = real
                elif not counts.turn_is_open and real and (in_turn >> decision) & 1:
                    counts.open_turns += 1
                    counts.turn_is_open = True
                if usage and (plays_card >> decision) & 1 and move < rules.cards:
                    counts.played[seat, rules.kind[move]] += 1

                rounds_before = table.rounds
                apply(state, rules, move)
                made, move = move, ASK
                turn_over = (opens_turn >> table.decision) & 1
                if table.turns >= MAX_TURNS and turn_over and not table.over:
                    finish(state, UNFINISHED, NOBODY)
                if table.over or (table.rounds != rounds_before if has_rounds else turn_over):
                    follow(state, trace, rules)
                    if has_rounds and table.rounds >= rounds:
                        break
            return made

        return self.compile(play_on, self._play_on_arguments, from_python=False)

    @functools.cached_property
    def imagine(self) -> Any:
        """A kernel that builds a whole game from one view and a key: all that the seat cannot know is made up."""
        resample, reseed, open_hands = self.game.resample, self.reseed, self.game.open_hands
        new_counts = local(record({"copies": (np.int16, WIDTH)}))

        @kernel
        def imagine(world: State, view: View, seat: int, key: int) -> None:
            rules, unseen = view.rules, new_counts().copies
            clear(world)
            copy(world.table, view.table)
            copy(world.seats[seat], view.me)
            reseed(world, key)
            for card in range(WIDTH):
                unseen[card] = rules.copies[card]
            for other in range(rules.players):
                if open_hands or other == seat:
                    hand = hand_of(world, other)
                    for card in held(hand):
                        unseen[card] -= hand.counts[card]
            resample(world, rules, seat, unseen)

        return imagine


@functools.cache
def engine_for(game: Game) -> Engine:
    return Engine(game)
