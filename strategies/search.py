"""The Monte Carlo player, for any game that can resample what a seat cannot see.

It tries its moves in the same made-up worlds, lets the rollout strategy play on, and drops the worse half until one
challenger is left. It leaves the rollout strategy's own choice only for a challenger that is clearly better.
"""

from typing import Any

import numpy as np

from simulator.contract.game import Game
from simulator.contract.records import Rules, State, View, record
from simulator.contract.streams import Stream, below, mix, pick
from simulator.engine.moves import NEVER, RANDOM, Engine, Halted, engine_for
from simulator.engine.referee import FAR_BEHIND
from simulator.jit.compiling import kernel
from simulator.jit.machine import clear, copy, local
from simulator.jit.masks import WIDTH, Mask, lowest, only

DOUBT = 1.0  # standard errors by which a challenger must lead
PROGRESS = 2.0**-46  # against the game itself, the worth of a point of standing. It guides a table that seldom wins


def _valuer(engine: Engine) -> Any:
    referee, by_score = engine.referee, bool(engine.game.best_score)
    ahead, payoff, sides, side_of = referee.ahead, referee.payoff, referee.sides, referee.side_of

    @kernel
    def value(world: State, rules: Rules, seat: int, by_standing: bool) -> float:
        """A rollout's worth to a seat's side: its payoff, or its lead when the horizon may have cut the game short."""
        paid = payoff(world, rules, seat) if by_score or world.table.over else 0
        if by_score or not (by_standing or sides(rules) == 1):
            return 1.0 * paid
        own = side_of(rules, seat)
        mine, best, total = ahead(world, rules, own), FAR_BEHIND, 0
        if not by_standing:
            return paid + PROGRESS * mine
        for other in range(sides(rules)):
            if other != own:
                best, total = max(best, ahead(world, rules, other)), total + ahead(world, rules, other)
        if sides(rules) == 1:
            best = 0
        lead = mine - (best + total / max(1, sides(rules) - 1)) / 2
        return lead + world.table.over * (2 * paid - 1) * (1 + max(abs(mine), abs(best)) / 2)

    return value


def compile_search(game: Game) -> int:
    """The address of the search player's compiled code."""
    engine, has_rounds = engine_for(game), game.has_rounds
    value, side_of, in_play = _valuer(engine), engine.referee.side_of, engine.in_play
    imagine, call_strategy, call_play_on = engine.imagine, engine.call_strategy, engine.call_play_on
    new_state, new_trace, new_seating = local(game.state_type), local(engine.trace_type), local(engine.seating_type)
    new_sums = local(record({"gain": (np.float64, WIDTH), "squares": (np.float64, WIDTH)}))

    def search(view: View, legal: Mask, stream: Stream, player: Any) -> int:
        rules, seat, seating, sums = view.rules, view.table.seat, new_seating(), new_sums()
        world, rollout, trace = new_state(), new_state(), new_trace()
        clear(sums)
        seating.usage = False
        for other in range(rules.players):
            copy(seating.seats[other], player)
            seating.seats[other].address = player.rollout
            seating.seats[other].restricted = player.restricted and side_of(rules, other) == side_of(rules, seat)
        usual = (
            pick(stream, legal)
            if player.rollout == RANDOM
            else call_strategy(player.rollout, view, legal, stream, player)
        )
        if usual not in legal:
            return usual
        by_standing = has_rounds and player.horizon > 0
        last_round = view.table.rounds + player.horizon if by_standing else NEVER
        key = below(stream, 2**31) << 31 | below(stream, 2**31)

        challengers, worlds, stages = legal - only(usual), 0, 1
        while 2**stages < len(challengers):
            stages += 1
        for _ in range(stages):
            for _ in range(max(1, player.rollouts // (stages * (len(challengers) + 1)))):
                if player.halted:
                    raise Halted
                imagine(world, view, seat, mix(key, worlds))
                world.notes.unwatched = player.rollout == RANDOM
                worlds, baseline = worlds + 1, 0.0
                for n in range(-1, len(challengers)):
                    move = usual if n < 0 else challengers[n]
                    copy(in_play(rollout), in_play(world))
                    clear(trace.counts)
                    trace.counts.deal = player.block  # which decides the training of a rollout that taught itself
                    call_play_on(player.play_on, rollout, trace, rules, seating, move, last_round, NEVER)
                    worth = value(rollout, rules, seat, by_standing)
                    baseline = worth if n < 0 else baseline
                    sums.gain[move] += worth - baseline
                    sums.squares[move] += (worth - baseline) ** 2
            for _ in range(len(challengers) // 2):
                worst = lowest(challengers)
                for move in challengers:
                    worst = move if sums.gain[move] < sums.gain[worst] else worst
                challengers -= only(worst)
        best = lowest(challengers)
        return best if sums.gain[best] > DOUBT * sums.squares[best] ** 0.5 else usual

    return engine.compile(search, engine.strategy_arguments, from_python=False).address
