"""The Monte Carlo player, for any game that can resample what a seat cannot see.

It tries its moves in the same made-up worlds, lets the rollout strategy play on, and drops the worse half until one
challenger is left. It leaves the rollout strategy's own choice only for a challenger that is clearly better.
"""

from typing import Any

import numpy as np

from simulator.contract.game import Game, kept_with_first
from simulator.contract.records import Rules, State, View, record, roomy
from simulator.contract.streams import Stream, below, mix, pick
from simulator.engine.model import Model, model_of, trace_type
from simulator.engine.moves import NEVER, RANDOM, Engine, Halted
from simulator.engine.referee import FAR_BEHIND
from simulator.engine.tally import MAX_TURNS
from simulator.jit.compiling import kernel
from simulator.jit.erasure import ErasedRecord, layout_of
from simulator.jit.machine import clear, copy, finder, local
from simulator.jit.masks import Mask, lowest, only_like

DOUBT = 1.0  # standard errors by which a challenger must lead
PROGRESS = 2.0**-46  # against the game itself, the worth of a point of standing. It guides a table that seldom wins


def _valuer(engine: Engine) -> Any:
    referee, facts = engine.referee, engine.facts
    ahead, payoff, sides, side_of = referee.ahead, referee.payoff, referee.sides, referee.side_of

    @kernel
    def value(world: State, rules: Rules, seat: int, by_standing: bool) -> float:
        """A rollout's worth to a seat's side: its payoff, or its lead when the horizon may have cut the game short."""
        by_score = facts(rules).by_score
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


def _worlds_type(game: Game) -> np.dtype[Any]:
    """A made-up world, a copy of it to play on, and that one's trace."""
    return record({"world": game.state_type, "rollout": game.state_type, "trace": trace_type(game)})


def _compiled_worlds(model: Model) -> Any:
    return ErasedRecord({"world": model.state, "rollout": model.state, "trace": model.trace})


SEARCH_ARRAYS = {
    "worlds": lambda game: roomy(_worlds_type(game)),
    "worlds_layout": lambda game: layout_of(_compiled_worlds(model_of(game)), _worlds_type(game)),
}


@kept_with_first
def search_address(engine: Engine) -> int:
    model, value, side_of = engine.model, _valuer(engine), engine.referee.side_of
    imagine, call_strategy, call_play_on = engine.imagine, engine.call_strategy, engine.call_play_on
    worlds_at, new_seating = finder(_compiled_worlds(model)), local(model.seating_type)
    new_sums = local(record(dict.fromkeys(("gain", "squares"), (np.float64, model.capacity.width))))
    facts, copy_state, answer_at_random = model.facts, model.copy, engine.answer_at_random

    def search(view: View, legal: Mask, stream: Stream, player: Any) -> int:
        rules, seat, seating, sums = view.rules, view.table.seat, new_seating(), new_sums()
        room = worlds_at(player.worlds, player.worlds_layout)
        world, rollout, trace = room.world, room.rollout, room.trace
        for move in legal:
            sums.gain[move] = sums.squares[move] = 0.0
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
        by_standing = facts(rules).has_rounds != 0 and player.horizon > 0
        last_round = view.table.rounds + player.horizon if by_standing else NEVER
        key = below(stream, 2**31) << 31 | below(stream, 2**31)

        challengers, worlds, stages = legal - only_like(legal, usual), 0, 1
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
                    copy_state(rollout, world, rules, False)
                    clear(trace.counts)
                    trace.counts.deal = player.block  # which decides the training of a rollout that taught itself
                    if player.rollout == RANDOM and not player.restricted:
                        answer_at_random(rollout, trace, last_round, MAX_TURNS)
                    call_play_on(player.play_on, rollout, trace, rules, seating, move, last_round, NEVER)
                    worth = value(rollout, rules, seat, by_standing)
                    baseline = worth if n < 0 else baseline
                    sums.gain[move] += worth - baseline
                    sums.squares[move] += (worth - baseline) ** 2
            for _ in range(len(challengers) // 2):
                worst = lowest(challengers)
                for move in challengers:
                    worst = move if sums.gain[move] < sums.gain[worst] else worst
                challengers -= only_like(legal, worst)
        best = lowest(challengers)
        return best if sums.gain[best] > DOUBT * sums.squares[best] ** 0.5 else usual

    return engine.compile(search, engine.strategy_arguments, from_python=False).address
