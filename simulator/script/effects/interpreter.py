"""Carries out a cell. Its bytecode lies in the rules, so one compiled loop serves every cell that a game can have.

DO calls a verb. IF and UNLESS call a test, and jump if it fails. PER calls one for the DO after it, which it jumps over
if there is nothing to count. ASK has a JUMP after it for each of its ways, and one more for none of them.
"""

from typing import Any

from simulator.script.runtime import knowing
from simulator.script.runtime.asking import EFFECT
from simulator.script.runtime.memory import (
    ASK,
    CARRIED_OUT,
    DO,
    DO_WITHOUT_AMOUNT,
    ENDLESS,
    IF,
    JUMP,
    LIMIT,
    MAX_ITERATIONS,
    OVERFLOW,
    PER,
    UNLESS,
    Memory,
    ScriptError,
    outlinable,
)

Player = Any  # the compiler checks an argument of this name

WAYS, SKIP = ("first", "second", "third", "fourth"), "skip"


def _chosen_way(t: Memory, seat: int, count: int, is_optional: int) -> int:
    way = t.ask(seat, EFFECT, EFFECT, WAYS[:count], SKIP if is_optional else None, None)
    return count if way is None else WAYS.index(way)


@outlinable
def run_steps(t: Memory, card: Any, player: Any, at: int) -> None:
    """The card is shown to all, and each test's answer is said aloud. So no step can give a secret away."""
    knowing.publish(t, card._ref)
    outer, outer_amount, times, t.last_effect = t.step, t.amount, 1, at
    while op := t.step_op[at]:
        t.step, t.amount = at, t.step_amount[at] * (times if op == DO else 1)
        if op == ASK:
            at += 1 + _chosen_way(t, player._n, t.step_amount[at], t.step_subject[at])
        elif op == JUMP:
            at += t.step_jump[at]
        else:
            if not -LIMIT <= t.step_amount[at] * times <= LIMIT:
                raise ScriptError(OVERFLOW)
            if op < IF:
                t.jot(CARRIED_OUT, at, t.amount, player._n)
            answer = t.perform(t.step_verb[at], player, card, t.amount, t.step_subject[at])
            if op >= IF:
                knowing.say_aloud(t, answer)
                t.jot(CARRIED_OUT, at, answer, player._n)
            if op == DO_WITHOUT_AMOUNT and times > 1:
                times, t.iterations = times - 1, t.iterations + 1
                if t.iterations > MAX_ITERATIONS:
                    raise ScriptError(ENDLESS)
            elif op < IF:
                at, times = at + 1, 1
            elif (answer > 0) == (op == UNLESS):
                at += t.step_jump[at]
            else:
                at, times = at + 1, answer if op == PER else 1
    t.step, t.amount = outer, outer_amount


def carry_out(t: Memory, effect: int, card: Any, player: Player) -> None:
    if at := t.effect_at[effect * t.WIDTH + t.face[card._n]]:
        run_steps(t, card, player, at)
