"""Compiles each card's cells to the interpreter's instructions, and writes those into the rules."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from simulator.contract.decks import Card
from simulator.contract.effects.language import say_step, say_way
from simulator.contract.effects.syntax import Sentence, Step
from simulator.contract.game import kept_with_first
from simulator.contract.setup import Setup
from simulator.files.errors import PakliError, within
from simulator.files.names import find
from simulator.script.runtime.memory import ASK, DO, DO_WITHOUT_AMOUNT, END, IF, JUMP, PER, UNLESS

ROOM_FOR_A_CELL = 24  # instructions, on average over all the cells that the records have room for


class Op(NamedTuple):
    """A jump counts from its own place. An ASK has its `sentence`."""

    code: int
    step: Step | None = None
    jump: int = 0
    sentence: Sentence | None = None
    face: int = 0
    effect: str = ""


def _way(steps: Sequence[Step]) -> Iterator[Op]:
    for step in steps:
        if step.per:
            yield Op(PER, step.per, 2)
        yield Op(DO if step.verb.amount else DO_WITHOUT_AMOUNT, step)


def _choice(sentence: Sentence) -> list[Op]:
    body, starts = list[Op](), []
    for way in reversed(sentence.ways):
        body = [*_way(way), Op(JUMP, jump=1 + len(body)), *body]
        starts.append(len(body))
    table = [len(body) - start for start in reversed(starts)] + [len(body)]
    return [Op(ASK, sentence=sentence), *(Op(JUMP, jump=len(table) - n + to) for n, to in enumerate(table)), *body]


def _sentence(sentence: Sentence) -> list[Op]:
    body = _choice(sentence) if sentence.asks else list(_way(sentence.ways[0]))
    return [Op(UNLESS if sentence.is_negated else IF, sentence.test, 1 + len(body)), *body] if sentence.test else body


@kept_with_first
def listing(setup: Setup) -> list[Op]:
    """Each cell that has any steps ends with END, and so does the first place, where the empty ones lead."""
    found = [Op(END)]
    for face, card in enumerate(setup.cards):
        for effect, language in setup.game.effects.items():
            code = [op for sentence in language.parse(card.traits[effect]) for op in _sentence(sentence)]
            found += [op._replace(face=face, effect=effect) for op in (*code, Op(END)) if code]
    return found


def _subject(step: Step, printed: Sequence[Card]) -> str:
    if not step.subject or step.verb.choices:
        return step.subject
    what = "card" if step.verb.subject == "name" else "kind"
    return find(step.subject, dict.fromkeys(getattr(card, step.verb.subject) for card in printed), what)


def fill(own: Any, setup: Setup, printed: Sequence[Card], stored: Callable[[str], int]) -> None:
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
            own.step_amount[at] = op.step.amount
            with within(setup.source_of(op.face, op.effect) if op.step.subject else ""):
                own.step_subject[at] = stored(_subject(op.step, printed))


def say_effect(setup: Setup, at: int) -> str:
    op = listing(setup)[at]
    return f"the effect {op.effect} of {setup.cards[op.face].name}"


def say_done(setup: Setup, at: int, amount: int, seat: int) -> str:
    op = listing(setup)[at]
    assert op.step
    return f"{setup.cards[op.face].name}, for seat {seat + 1}: {say_step(replace(op.step, amount=amount, per=None))}."


def say_answer(setup: Setup, at: int, way: int) -> str:
    op = listing(setup)[at]
    assert op.sentence
    ways = list(map(say_way, op.sentence.ways))
    what = f"to {ways[way]}" if way < len(ways) else f"not to {' or '.join(ways)}"
    return f"chooses {what} ({setup.cards[op.face].name})"
