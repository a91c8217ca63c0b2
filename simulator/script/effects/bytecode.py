"""Compiles each card's cells to the interpreter's instructions, and writes those into the rules."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from simulator.contract.effects.language import say_step, say_way
from simulator.contract.effects.syntax import Sentence, VerbCall
from simulator.contract.game import kept_with_first
from simulator.contract.setup import Setup
from simulator.files.errors import PakliError
from simulator.script.runtime.memory import ASK, DO, DO_WITHOUT_AMOUNT, END, IF, JUMP, PER, UNLESS

ROOM_FOR_A_CELL = 24  # instructions, on average over all the cells that the records have room for


class Op(NamedTuple):
    """A jump counts from its own place. An ASK has its `sentence`."""

    code: int
    step: VerbCall | None = None
    jump: int = 0
    sentence: Sentence | None = None
    face: int = 0
    effect: str = ""


def _way(steps: Sequence[VerbCall]) -> list[Op]:
    body: list[Op] = []
    for step in reversed(steps):
        own = Op(IF, step, 1 + len(body)) if step.is_price else Op(DO if step.verb.amount else DO_WITHOUT_AMOUNT, step)
        body = [*([Op(PER, step.per, 2)] if step.per else []), own, *body]
    return body


def _choice(sentence: Sentence) -> list[Op]:
    body, starts = list[Op](), []
    for way in reversed(sentence.ways):
        body = [*_way(way), Op(JUMP, jump=1 + len(body)), *body]
        starts.append(len(body))
    table = [len(body) - start for start in reversed(starts)] + [len(body)]
    return [Op(ASK, sentence=sentence), *(Op(JUMP, jump=len(table) - n + to) for n, to in enumerate(table)), *body]


def _sentence(sentence: Sentence) -> list[Op]:
    body = _choice(sentence) if sentence.asks else _way(sentence.ways[0])
    rest = _sentence(sentence.otherwise) if sentence.otherwise else []
    body += [Op(JUMP, jump=1 + len(rest))] * bool(rest)
    for test in reversed(sentence.tests):
        body = [Op(UNLESS if test.is_negated else IF, test, 1 + len(body)), *body]
    return body + rest


@kept_with_first
def listing(setup: Setup) -> list[Op]:
    """Each cell that has any steps ends with END, and so does the first place, where the empty ones lead."""
    found = [Op(END)]
    for face, card in enumerate(setup.cards):
        for effect, language in setup.game.effects.items():
            code = [op for sentence in language.parse(card.traits[effect]) for op in _sentence(sentence)]
            found += [op._replace(face=face, effect=effect) for op in (*code, Op(END)) if code]
    return found


def fill(own: Any, setup: Setup, acting: Collection[str], stored: Callable[[str], int]) -> None:
    """`acting` are the tests that also change the game."""
    code, effects = listing(setup), list(setup.game.effects)
    if len(code) > own.STEPS:
        raise PakliError("the effects are too long in all. Make a verb of steps that many of them share.")
    for at, op in enumerate(code[1:], 1):
        own.step_op[at], own.step_jump[at], own.step_card[at] = op.code, op.jump, op.face
        if code[at - 1].code == END:
            own.effect_at[effects.index(op.effect) * own.WIDTH + op.face] = at
        if op.sentence:
            own.step_amount[at], own.step_subject[at] = len(op.sentence.ways), op.sentence.is_optional
        elif op.step:
            own.step_verb[at] = list(setup.game.effects[op.effect].verbs).index(op.step.verb.name)
            own.step_amount[at], own.step_subject[at] = op.step.amount, stored(op.step.subject)
            if op.code < IF and op.step.verb.is_test and op.step.verb.name not in acting:
                problem = f"{op.step.verb.name} is a test that only looks. Write it after 'if' or 'per'."
                raise PakliError(f"{setup.source_of(setup.edited.keys[op.face], op.effect)}: {problem}")


def say_effect(setup: Setup, at: int) -> str:
    op = listing(setup)[at]
    return f"the effect {op.effect} of {setup.cards[op.face].name}"


def say_cell(setup: Setup, at: int) -> str:
    op = listing(setup)[at]
    card = setup.cards[op.face]
    return f"{card.name}. {' '.join(setup.game.effects[op.effect].words(card.traits[op.effect]))}"


def say_done(setup: Setup, at: int, number: int, seat: int) -> str:
    """`number` is a step's whole amount, or a test's answer."""
    op = listing(setup)[at]
    assert op.step
    if op.code < IF:
        told = f"{say_step(replace(op.step, amount=number, per=None))}."
    elif op.code == PER:
        told = f"for each {say_step(op.step, True)}: {number:,}."
    else:
        told = f"{say_step(op.step)}? {'Yes' if number > 0 else 'No'}."
    return f"{setup.cards[op.face].name}, for seat {seat + 1}: {told}"


def say_answer(setup: Setup, at: int, way: int) -> str:
    op = listing(setup)[at]
    assert op.sentence
    ways = list(map(say_way, op.sentence.ways))
    what = f"to {ways[way]}" if way < len(ways) else f"not to {' or '.join(ways)}"
    return f"chooses {what} ({setup.cards[op.face].name})"
