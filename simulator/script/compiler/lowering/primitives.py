"""The methods of `Memory`, such as asking a player. `trials/uncompiled.py` has the same ones in Python."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from simulator.contract.cards import UNFINISHED
from simulator.contract.decisions import Decision
from simulator.files.errors import PakliError
from simulator.files.names import check_name
from simulator.script.compiler import storage
from simulator.script.compiler.context import Context
from simulator.script.compiler.ir import Operand
from simulator.script.compiler.lowering import inlining, operators
from simulator.script.compiler.storage import (
    cards_in,
    each,
    fixed_items,
    in_any_order,
    listed,
    number_in_game,
    one_of_each,
    place_in_row,
    reference,
)
from simulator.script.compiler.types import BOOL, NOTHING, TEXT, CompileError, Type
from simulator.script.compiler.values import (
    MEMORY,
    NO_VALUE,
    Builtin,
    Constant,
    Generator,
    Indexable,
    Scalar,
    Value,
    number,
)
from simulator.script.effects.lowering import perform
from simulator.script.outline import ZONE
from simulator.script.runtime import asking, hints, piles
from simulator.script.runtime.asking import CARD, EFFECT, NUMBER, PLACE, PLAYER, POINT, SECRET, Choice
from simulator.script.runtime.memory import NONE, SUSPENDED

_HOW = {"turn": "play()", "play": "play(new_turn=False)", "choose": "choose()", "point": "point()"}
_HOW |= {SECRET: "choose_secretly()", EFFECT: "an effect's `or` or `may`"}


def _players_from(cx: Context, key: Any, first: Value, count: Value) -> Value:
    ir, start, size = cx.ir, cx.ir.emit("copy", cx.whole(first)), cx.ir.emit("copy", cx.whole(count))

    def player(steps: Operand) -> Value:
        seat, players = ir.emit("add", start, steps), ir.load("players")
        wrapped = ir.emit("select", ir.emit("slt", seat, players), seat, ir.emit("sub", seat, players))
        return Scalar(Type(PLAYER), wrapped if start else ir.emit("copy", steps))

    return Indexable(lambda: size, player)


def _below(streams: str, cx: Context, key: Any, stream: Value, limit: Value) -> Value:
    """The same steps as `streams.below`."""
    ir, at = cx.ir, cx.ir.emit("mul", 2, cx.whole(stream))
    position, ready = ir.load(streams, at), ir.load(streams, ir.emit("add", at, 1))
    ir.store(streams, at, ir.emit("next_position", position, 0))
    ir.store(streams, ir.emit("add", at, 1), ir.emit("random_bits", position, 0))
    return number(ir.emit("lshr", ir.emit("mul", ready, cx.whole(limit)), 32))


def _checked(name: str, what: str) -> str:
    try:
        check_name(name, what)
    except PakliError as error:
        raise CompileError(str(error)) from None
    return name


def _number_of(cx: Context, key: Any, what: Constant, name: Value) -> Value:
    text = cx.scalar(name, f"the {what.value}'s name")
    if text.type.kind != TEXT:
        raise CompileError(f"the {what.value}'s name comes first, in quotes, and this is {text}.")
    numbers = {
        name: UNFINISHED if (what.value, name) == ("ending", "unfinished") else cx.number_of(what.value, name)
        for name in (_checked(name, what.value) for name in text.type.names)
    }
    return number(operators.recode(cx, cx.present(text), numbers))


def _role_of(cx: Context, key: Any, seat: Value) -> Value:
    if not (roles := cx.outline.declared.get("roles")):
        raise CompileError('the game has no roles. List them in the Script class, as in roles = ["knight", "thief"].')
    return operators.text_at(cx, tuple(map(str, roles)), cx.ir.load("roles", cx.whole(seat)))


def is_supply(cx: Context, value: Value) -> bool:
    """A zone that is counted by piles. What is deduced from an announcement hangs on each card that it reads."""
    is_zone = isinstance(value, Scalar) and value.type == Type(ZONE)
    return is_zone and not cx.is_deducing and cx.scalar(value).operand in cx.outline.supplies


def each_pile(cx: Context, supply: Value, body: Callable[[Scalar, Operand], object]) -> None:
    """A loop over the last card of each face, and the number of its copies."""
    ir, zone = cx.ir, cx.scalar(supply).operand
    cx.number_of("feature", "piles")
    count = cx.whole(inlining.call_routine(cx, piles.count_piles, number(zone)))
    with ir.counting(lambda: count) as pile, cx.perhaps():
        place = place_in_row(cx, zone, "ROOM", pile)
        body(reference(cx, ir.load("pile_top", place)), ir.load("pile_size", place))


def _stop(cx: Context, key: Any) -> Value:
    cx.ir.ret(SUSPENDED)
    return NO_VALUE


def _learn(cx: Context, name: str, **facts: Any) -> Choice:
    old = cx.choices[name]
    if "names" in facts:
        facts["names"] = tuple(dict.fromkeys(old.names + facts["names"]))
    for fact, words in (("of", "options of two sorts"), ("or_else", "two different names for or_else")):
        if getattr(old, fact) and facts.get(fact, getattr(old, fact)) != getattr(old, fact):
            raise CompileError(
                f"the choice '{name}' has {words}. Use or_else= for one more option, or make two choices."
            )
    cx.choices[name] = replace(old, **facts)
    cx.changed |= cx.choices[name] != old
    return cx.choices[name]


def _offer(cx: Context, name: str, seat: Value, first: Operand, option: Value) -> None:
    item = cx.scalar(option, "a card, a player, a number or a text")
    of = NUMBER if item.type.kind == BOOL else item.type.kind
    if cx.choices[name].how == POINT and of != CARD:
        raise CompileError(f"point() is for cards, and this offers {item}. Use choose().")
    if cx.choices[name].how == SECRET and of == CARD:
        raise CompileError("choose_secretly() is for numbers, texts and players. Lay a card face down instead.")
    if of not in (CARD, PLAYER, NUMBER, TEXT):
        mend = 'For an option to do nothing, add or_else="pass".' if of == NOTHING else "Offer names, and test those."
        raise CompileError(f"a player chooses a card, a player, a number or a text, and this offers {item}. {mend}")
    names = tuple(_checked(text, "option") for text in item.type.names)
    choice = _learn(cx, name, of=PLACE if cx.choices[name].how == POINT else of, names=names)
    operand = number_in_game(cx, cx.present(item))
    if choice.of == PLACE:
        inlining.call_routine(cx, asking.offer_place, number(operand))
    elif choice.of == CARD:
        inlining.call_routine(cx, asking.offer_card, seat, number(operand))
    else:
        place = operators.recode(cx, item, {x: n for n, x in enumerate(choice.names)}) if of == TEXT else operand
        if of == NUMBER:
            inlining.call_routine(cx, asking.offer_number, number(first), number(place))
        else:
            inlining.call_routine(cx, asking.offer, number(cx.ir.emit("add", first, place)))


def _offer_again(cx: Context, seat: Value, option: Value) -> None:
    inlining.call_routine(cx, asking.offer_card_again, seat, number(number_in_game(cx, cx.scalar(option))))


def _each_option(cx: Context, options: Value, how: str, offer: Callable[[Value], None], key: Any) -> None:
    """The items of a tuple are taken one by one, so that those of a constant stay constants."""
    if (fixed := fixed_items(options)) is not None:
        for option in fixed:
            offer(option)
    elif how != POINT and is_supply(cx, options):
        each_pile(cx, options, lambda card, copies: offer(card))
    else:
        each(cx, options if how == POINT else one_of_each(options), offer, key)


def _offer_or_else(cx: Context, name: str, first: Operand, or_else: Value) -> None:
    ir, given = cx.ir, cx.scalar(or_else, "a name in quotes")
    if given.type.kind not in (TEXT, NOTHING) or len(given.type.names) > 1:
        raise CompileError('or_else is one name in quotes, such as "pass", or None.')
    if given.type.names:
        choice = _learn(cx, name, or_else=_checked(given.type.names[0], "option"))
        if choice.or_else in choice.names:
            raise CompileError(f"'{choice.or_else}' is both an option and or_else. Keep one.")
        ir.branch(ir.emit("ne", given.operand, NONE), wanted := ir.block(), after := ir.block())
        ir.current = wanted
        inlining.call_routine(cx, asking.offer, number(ir.emit("add", first, choice.options(cx.outline.seats))))
        ir.enter(after)


def _chosen(cx: Context, choice: Choice, move: Operand, first: Operand, may_decline: bool) -> Value:
    ir, place = cx.ir, cx.ir.emit("sub", move, first)
    declined = ir.emit("eq", place, choice.options(cx.outline.seats)) if may_decline else 0
    if choice.of not in (CARD, PLACE):
        chosen = (
            operators.text_at(cx, choice.names, place) if choice.names else Scalar(Type(choice.of or NOTHING), place)
        )
        return Scalar(replace(chosen.type, optional=may_decline), ir.emit("select", declined, NONE, chosen.operand))
    ir.set(card := ir.variable(), NONE)
    ir.branch(declined, after := ir.block(), taken := ir.block())
    ir.current = taken
    ir.set(card, storage.named(cx, cx.whole(inlining.call_routine(cx, asking.chosen_card, number(move)))).operand)
    ir.enter(after)
    return Scalar(Type(CARD, may_decline), ir.emit("copy", card))


def _answer(cx: Context, name: str, seat: Value) -> Operand:
    ir, decision = cx.ir, Decision(name, cx.choices[name].sort, 1, fills_turn=asking.BEGIN in cx.choices)
    facts = (list(cx.choices).index(name), decision.opens_turn, decision.plays_card, decision.in_turn)
    ir.set(
        move := ir.variable(), cx.whole(inlining.call_routine(cx, asking.random_answer, seat, *map(Constant, facts)))
    )
    ir.branch(ir.emit("slt", move, 0), waiting := ir.block(), after := ir.block())
    ir.current = waiting
    ir.set(move, ir.suspend(cx.new_site(), cx.line))
    ir.enter(after)
    return move


def _ask(
    cx: Context, key: Any, seat: Value, how: Constant, named: Value, options: Value, or_else: Value, about: Value
) -> Value:
    ir = cx.ir
    if not (isinstance(named, Constant) and isinstance(name := named.value, str)):
        raise CompileError('a choice starts with its name, in quotes, as in player.choose("rival", player.others).')
    name = asking.proper_name(_checked(name, "choice"), how.value, cx.choices.values())
    if how.value == SECRET and name not in cx.outline.members[PLAYER]:
        raise CompileError(f"the answer is kept in a variable of its name. Add `{name} = None` to the Player class.")
    if (before := cx.choices.setdefault(name, Choice(name, how.value))).how != how.value:
        raise CompileError(f"'{name}' is asked with {_HOW[before.how]} elsewhere. Give this choice another name.")
    topic = cx.scalar(about, "a card")
    if topic.type.kind not in (CARD, NOTHING):
        raise CompileError(f"about= is for a card, and this is {topic}.")
    if topic.type.kind == CARD:
        _learn(cx, name, about_a_card=True)

    def first() -> Operand:
        return ir.load("faces") if cx.choices[name].follows_cards else 0

    options = listed(cx, options, (key, "options")) if isinstance(options, Generator) else in_any_order(options)
    start = first()
    inlining.call_routine(cx, asking.begin_offer)
    _each_option(cx, options, how.value, lambda option: _offer(cx, name, seat, start, option), key)
    if cx.choices[name].of == CARD:
        ir.branch(
            cx.whole(inlining.call_routine(cx, asking.must_offer_again)), again := ir.block(), after := ir.block()
        )
        ir.current = again
        _each_option(cx, options, how.value, functools.partial(_offer_again, cx, seat), (key, "again"))
        ir.enter(after)
    elif cx.choices[name].of == PLACE:
        inlining.call_routine(cx, asking.hide_places, seat)
    _offer_or_else(cx, name, start, or_else)
    inlining.call_routine(cx, asking.end_offer, seat, Constant(list(cx.choices).index(name)), number(topic.operand))
    return _chosen(cx, cx.choices[name], _answer(cx, name, seat), first(), or_else != NO_VALUE)


def deduce(cx: Context, key: Any, said: Value, work_out: Callable[[], Value]) -> None:
    """After an announcement of what `work_out` gives. That is tried again with other faces, under which it may fail."""
    ir, scope = cx.ir, cx.scope

    def say_again(key: Any) -> Value:
        result, ir.fallback = ir.variable(), (after := ir.block())
        ir.set(result, NONE)
        with cx.inside(scope), cx.having(is_deducing=True):
            try:
                ir.set(result, cx.whole(work_out()))
            finally:
                ir.fallback = None
        ir.enter(after)
        return number(result)

    cx.number_of("feature", "hints")
    function = inlining.closure_of(cx, hints.deduce, MEMORY)
    inlining.inline(cx, function, (key, "deduce"), [said, Builtin("announce", say_again)], {})


BY_NAME: dict[str, Callable[..., Value]] = {
    "ask": _ask,
    "below": functools.partial(_below, "luck"),
    "below_for": functools.partial(_below, "seats_luck"),
    "bit": lambda cx, key, place: number(cx.ir.emit("shl", 1, cx.whole(place))),
    "card": lambda cx, key, token: reference(cx, cx.whole(token)),
    "cards_in": lambda cx, key, zone: cards_in(cx, cx.whole(zone)),
    "count_bits": lambda cx, key, word: number(cx.ir.emit("count_bits", cx.whole(word), 0)),
    "jot": lambda cx, key, *numbers: NO_VALUE,
    "named": lambda cx, key, given: storage.named(cx, cx.whole(given)),
    "nth_bit": lambda cx, key, word, n: number(cx.ir.emit("nth_bit", cx.whole(word), cx.whole(n))),
    "number_of": _number_of,
    "perform": perform,
    "player": lambda cx, key, seat: Scalar(Type(PLAYER), cx.whole(seat)),
    "players_from": _players_from,
    "role_of": _role_of,
    "stop": _stop,
    "stored": lambda cx, key, value: number(cx.scalar(value).operand),
}
