"""A card's effect as a value, and the switch over the script's verbs that the interpreter calls."""

from collections.abc import Callable
from typing import Any

from simulator.files.names import did_you_mean
from simulator.script.compiler.context import Context
from simulator.script.compiler.ir import Operand
from simulator.script.compiler.lowering import inlining, outlining
from simulator.script.compiler.storage import place_in_row
from simulator.script.compiler.types import BOOL, INT, CompileError, Type
from simulator.script.compiler.values import MEMORY, Constant, EffectValue, Scalar, Value, number
from simulator.script.effects import interpreter
from simulator.script.effects.declared import arguments


def effect_of(cx: Context, card: Scalar, name: str, face: Callable[[], Operand]) -> Value:
    effect = list(cx.outline.effects).index(name)

    def carry_out(call: Any, player: Value) -> Value:
        cx.number_of("effect", name)
        return inlining.inline(
            cx, inlining.closure_of(cx, interpreter.carry_out, MEMORY, Constant(effect), card), call, [player], {}
        )

    def start() -> Value:
        return number(cx.ir.load("effect_at", place_in_row(cx, effect, "WIDTH", face())))

    def amount(verb: str) -> Value:
        if f"{name}.{verb}" not in cx.columns:
            hint = did_you_mean(verb, [own.name for own in cx.outline.verbs], "Name one of the game's verbs.")
            raise CompileError(f"{name} has no amount '{verb}'. {hint}")
        place = place_in_row(cx, cx.columns.index(f"{name}.{verb}"), "WIDTH", face())
        return number(cx.ir.load("trait_values", place))

    return EffectValue(name, carry_out, start, amount)


def _answer(cx: Context, name: str, result: Value) -> Any:
    if not isinstance(result, Scalar | Constant) or cx.scalar(result).type.kind not in (BOOL, INT):
        raise CompileError(
            f"the verb {name} returns something, so it is a test, for `if` and `per`. Return True, False or a number "
            f"there, and not {result}. A verb that only does something returns nothing."
        )
    return cx.whole(result)


def perform(cx: Context, key: Any, verb: Value, player: Value, card: Value, amount: Value, subject: Value) -> Value:
    ir, after, answer = cx.ir, cx.ir.block(), cx.ir.variable()
    ir.set(answer, 0)
    for n, (own, function) in enumerate(cx.outline.verbs.items()):
        ir.branch(ir.emit("eq", cx.whole(verb), n), found := ir.block(), later := ir.block())
        ir.current = found
        given = arguments(own, function, card, amount, Scalar(cx.printed.get(own.subject, Type()), cx.whole(subject)))
        wrote, ir.writes = ir.writes, False
        with cx.having(line=(function.__code__.co_filename, function.__code__.co_firstlineno)):
            try:
                result = outlining.call_closure(cx, inlining.closure_of(cx, function, player), (key, n), [], given)
                if own.is_test and ir.current.reached:
                    ir.set(answer, _answer(cx, own.name, result))
            except CompileError as error:
                cx.report(error)
        if ir.writes and own.is_test:
            cx.number_of("acting", own.name)
        ir.writes |= wrote
        ir.jump(after)
        ir.current = later
    ir.enter(after)
    return number(ir.emit("copy", answer))
