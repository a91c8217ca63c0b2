"""The kernel that notes the standings as a game goes on, and settles its result."""

from typing import Any

from simulator.contract.records import Rules, State
from simulator.engine.model import HISTORY
from simulator.engine.referee import Referee
from simulator.jit.compiling import kernel
from simulator.jit.machine import either, rarely


def follower(referee: Referee) -> Any:
    facts, ahead, sides = referee.model.facts, referee.ahead, referee.sides

    @kernel
    def follow(state: State, trace: Any, rules: Rules) -> None:
        """Note the sides' standings. When the history is full, every second entry goes."""
        counts = trace.counts
        place = beat = counts.beats
        if rarely(beat >= HISTORY):
            if beat >> counts.thinning == HISTORY:
                for place in range(HISTORY // 2):
                    for seat in range(facts(rules).seats):
                        trace.history[place, seat] = trace.history[2 * place, seat]
                counts.thinning += 1
            place = HISTORY if beat & ((1 << counts.thinning) - 1) else beat >> counts.thinning
        before, leader = counts.leader, 0
        best = trace.history[place, 0] = ahead(state, rules, 0)
        for side in range(1, sides(rules)):
            points = trace.history[place, side] = ahead(state, rules, side)
            leader = either(points > best, side, either(points == best, before, leader))
            best = max(best, points)
        counts.leads += leader != before
        counts.leader = leader
        counts.beats = beat + 1

    if not (referee.model.may_have_sides or referee.model.may_have_scores):
        return follow
    settle = referee.settler()

    @kernel
    def follow_and_settle(state: State, trace: Any, rules: Rules) -> None:
        follow(state, trace, rules)
        if state.table.over and (facts(rules).has_sides or facts(rules).by_score):
            settle(state, rules)

    return follow_and_settle
