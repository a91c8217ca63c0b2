"""The methods of `t`, compiled. `uncompiled.Memory` has the same ones in Python."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from simulator.contract.cards import UNFINISHED
from simulator.files.errors import PakliError
from simulator.files.names import check_name
from simulator.script.lowering import calls, operators, storage
from simulator.script.lowering.context import Context
from simulator.script.lowering.storage import (
    cards_in,
    each,
    fixed_items,
    in_any_order,
    listed,
    number_in_game,
    reference,
)
from simulator.script.lowering.values import (
    BOOL,
    NO_VALUE,
    NOTHING,
    TEXT,
    Builtin,
    Known,
    Refusal,
    Series,
    Single,
    Sort,
    Stream,
    Value,
    number,
)
from simulator.script.machine.routines import Operand
from simulator.script.runtime import asking, hints
from simulator.script.runtime.asking import CARD, NUMBER, PLACE, PLAYER, POINT, Choice
from simulator.script.runtime.memory import NONE

_HOW = {"turn": "play()", "play": "play(new_turn=False)", "choose": "choose()", "point": "point()"}


def _players_from(cx: Context, key: Any, first: Value, count: Value) -> Value:
    r, start, size = cx.r, cx.r.do("copy", cx.whole(first)), cx.r.do("copy", cx.whole(count))

    def player(steps: Operand) -> Value:
        seat, players = r.do("add", start, steps), cx.constants.get("players") or r.load("players")
        wrapped = r.do("select", r.do("slt", seat, players), seat, r.do("sub", seat, players))
        return Single(Sort(PLAYER), wrapped if start else r.do("copy", steps))

    return Series(lambda: size, player)


def _below(cx: Context, key: Any, stream: Known, limit: Value) -> Value:
    """The same steps as `streams.below`."""
    r, at = cx.r, 2 * stream.value
    position, ready = r.load("luck", at), r.load("luck", at + 1)
    r.store("luck", at, r.do("next_position", position, 0))
    r.store("luck", at + 1, r.do("random_bits", position, 0))
    return number(r.do("lshr", r.do("mul", ready, cx.whole(limit)), 32))


def _checked(name: str, what: str) -> str:
    try:
        check_name(name, what)
    except PakliError as error:
        raise Refusal(str(error)) from None
    return name


def _number_of(cx: Context, key: Any, what: Known, name: Value) -> Value:
    text = cx.single(name, f"the {what.value}'s name")
    if text.sort.kind != TEXT:
        raise Refusal(f"the {what.value}'s name comes first, in quotes, and this is {text}.")
    numbers = {
        name: UNFINISHED if (what.value, name) == ("ending", "unfinished") else cx.number_of(what.value, name)
        for name in (_checked(name, what.value) for name in text.sort.names)
    }
    return number(operators.recode(cx, cx.present(text), numbers))


def _role_of(cx: Context, key: Any, seat: Value) -> Value:
    if not (roles := cx.outline.declared.get("roles")):
        raise Refusal('the game has no roles. List them in the Script class, as in roles = ["knight", "thief"].')
    return operators.text_at(cx, tuple(map(str, roles)), cx.r.load("roles", cx.whole(seat)))


def _stop(cx: Context, key: Any) -> Value:
    cx.r.give(0)
    return NO_VALUE


def _learn(cx: Context, name: str, **facts: Any) -> Choice:
    old = cx.choices[name]
    if "names" in facts:
        facts["names"] = tuple(dict.fromkeys(old.names + facts["names"]))
    for fact, words in (("of", "options of two sorts"), ("or_else", "two different names for or_else")):
        if getattr(old, fact) and facts.get(fact, getattr(old, fact)) != getattr(old, fact):
            raise Refusal(f"the choice '{name}' has {words}. Use or_else= for one more option, or make two choices.")
    cx.choices[name] = replace(old, **facts)
    cx.changed |= cx.choices[name] != old
    return cx.choices[name]


def _offer(cx: Context, name: str, seat: Value, first: Operand, option: Value) -> None:
    item = cx.single(option, "a card, a player, a number or a text")
    of = NUMBER if item.sort.kind == BOOL else item.sort.kind
    if cx.choices[name].how == POINT and of != CARD:
        raise Refusal(f"point() is for cards, and this offers {item}. Use choose().")
    if of not in (CARD, PLAYER, NUMBER, TEXT):
        mend = 'For an option to do nothing, add or_else="pass".' if of == NOTHING else "Offer names, and test those."
        raise Refusal(f"a player chooses a card, a player, a number or a text, and this offers {item}. {mend}")
    names = tuple(_checked(text, "option") for text in item.sort.names)
    choice = _learn(cx, name, of=PLACE if cx.choices[name].how == POINT else of, names=names)
    operand = number_in_game(cx, cx.present(item))
    if choice.of == PLACE:
        calls.call_routine(cx, asking.offer_place, number(operand))
    elif choice.of == CARD:
        calls.call_routine(cx, asking.offer_card, seat, number(operand))
    else:
        place = operators.recode(cx, item, {x: n for n, x in enumerate(choice.names)}) if of == TEXT else operand
        if of == NUMBER:
            calls.call_routine(cx, asking.offer_number, number(first), number(place))
        else:
            calls.call_routine(cx, asking.offer, number(cx.r.do("add", first, place)))


def _offer_again(cx: Context, seat: Value, option: Value) -> None:
    calls.call_routine(cx, asking.offer_card_again, seat, number(number_in_game(cx, cx.single(option))))


def _each_option(cx: Context, options: Value, offer: Callable[[Value], None], key: Any) -> None:
    """The items of a tuple are taken one by one, so that those of a constant stay constants."""
    if (fixed := fixed_items(options)) is None:
        each(cx, options, offer, key)
    for option in fixed or ():
        offer(option)


def _offer_or_else(cx: Context, name: str, first: Operand, or_else: Value) -> None:
    r, given = cx.r, cx.single(or_else, "a name in quotes")
    if given.sort.kind not in (TEXT, NOTHING) or len(given.sort.names) > 1:
        raise Refusal('or_else is one name in quotes, such as "pass", or None.')
    if given.sort.names:
        choice = _learn(cx, name, or_else=_checked(given.sort.names[0], "option"))
        if choice.or_else in choice.names:
            raise Refusal(f"'{choice.or_else}' is both an option and or_else. Keep one.")
        r.branch(r.do("ne", given.operand, NONE), wanted := r.block(), after := r.block())
        r.now = wanted
        calls.call_routine(cx, asking.offer, number(r.do("add", first, choice.options(cx.outline.seats))))
        r.enter(after)


def _chosen(cx: Context, choice: Choice, move: Operand, first: Operand, may_decline: bool) -> Value:
    r, place = cx.r, cx.r.do("sub", move, first)
    declined = r.do("eq", place, choice.options(cx.outline.seats)) if may_decline else 0
    if choice.of not in (CARD, PLACE):
        chosen = (
            operators.text_at(cx, choice.names, place) if choice.names else Single(Sort(choice.of or NOTHING), place)
        )
        return Single(replace(chosen.sort, optional=may_decline), r.do("select", declined, NONE, chosen.operand))
    r.set(card := r.variable(), NONE)
    r.branch(declined, after := r.block(), taken := r.block())
    r.now = taken
    r.set(card, storage.named(cx, cx.whole(calls.call_routine(cx, asking.chosen_card, number(move)))).operand)
    r.enter(after)
    return Single(Sort(CARD, may_decline), r.do("copy", card))


def _ask(
    cx: Context, key: Any, seat: Value, how: Known, named: Value, options: Value, or_else: Value, about: Value
) -> Value:
    r = cx.r
    if not (isinstance(named, Known) and isinstance(name := named.value, str)):
        raise Refusal('a choice starts with its name, in quotes, as in player.choose("rival", player.others).')
    name = asking.proper_name(_checked(name, "choice"), how.value, cx.choices.values())
    if (before := cx.choices.setdefault(name, Choice(name, how.value))).how != how.value:
        raise Refusal(f"'{name}' is asked with {_HOW[before.how]} elsewhere. Give this choice another name.")
    topic = cx.single(about, "a card")
    if topic.sort.kind not in (CARD, NOTHING):
        raise Refusal(f"about= is for a card, and this is {topic}.")
    if topic.sort.kind == CARD:
        _learn(cx, name, about_a_card=True)

    def first() -> Operand:
        return r.load("faces") if cx.choices[name].follows_cards else 0

    options = listed(cx, options, (key, "options")) if isinstance(options, Stream) else in_any_order(options)
    start = first()
    calls.call_routine(cx, asking.begin_offer)
    _each_option(cx, options, lambda option: _offer(cx, name, seat, start, option), key)
    if cx.choices[name].of == CARD:
        r.branch(cx.whole(calls.call_routine(cx, asking.must_offer_again)), again := r.block(), after := r.block())
        r.now = again
        _each_option(cx, options, functools.partial(_offer_again, cx, seat), (key, "again"))
        r.enter(after)
    elif cx.choices[name].of == PLACE:
        calls.call_routine(cx, asking.hide_places, seat)
    _offer_or_else(cx, name, start, or_else)
    calls.call_routine(cx, asking.end_offer, seat, Known(list(cx.choices).index(name)), number(topic.operand))
    cx.pauses.append(cx.line)
    return _chosen(cx, cx.choices[name], r.pause(), first(), or_else != NO_VALUE)


def deduce(cx: Context, key: Any, said: Value, work_out: Callable[[], Value]) -> None:
    """After an announcement of what `work_out` gives. That is tried again with other faces, under which it may fail."""
    r, scope = cx.r, cx.scope

    def say_again(key: Any) -> Value:
        result, r.fallback = r.variable(), (after := r.block())
        r.set(result, NONE)
        with cx.inside(scope):
            try:
                r.set(result, cx.whole(work_out()))
            finally:
                r.fallback = None
        r.enter(after)
        return number(result)

    cx.number_of("feature", "hints")
    function = calls.function_of(cx, hints.deduce, calls.MEMORY)  # type: ignore[arg-type]
    calls.inline(cx, function, (key, "deduce"), [said, Builtin("announce", say_again)], {})


BY_NAME: dict[str, Callable[..., Value]] = {
    "ask": _ask,
    "below": _below,
    "bit": lambda cx, key, place: number(cx.r.do("shl", 1, cx.whole(place))),
    "card": lambda cx, key, token: reference(cx, cx.whole(token)),
    "cards_in": lambda cx, key, zone: cards_in(cx, cx.whole(zone)),
    "jot": lambda cx, key, *numbers: NO_VALUE,
    "named": lambda cx, key, given: storage.named(cx, cx.whole(given)),
    "number_of": _number_of,
    "player": lambda cx, key, seat: Single(Sort(PLAYER), cx.whole(seat)),
    "players_from": _players_from,
    "role_of": _role_of,
    "stop": _stop,
}
