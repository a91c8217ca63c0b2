"""The verbs through which the engine plays any script. They call its machine code at the addresses in its rules."""

from typing import Any

from simulator.contract.cards import NOBODY, UNFINISHED, finish
from simulator.contract.records import Rules, State, View
from simulator.contract.scripted import ScriptVerbs
from simulator.jit.compiling import kernel
from simulator.jit.machine import address_of, clear, clear_bytes, copy_bytes, rarely
from simulator.jit.masks import Mask, mask_at, no_moves
from simulator.jit.native import call_native
from simulator.script.layout import FILLED, HEAD
from simulator.script.runtime.memory import FAILED, IMAGINED, OWN, ScriptError


@kernel
def _checked(state: State, result: int) -> int:
    """A made-up world may be one that the script cannot come to. An error there only ends that game."""
    if rarely(result <= FAILED):
        if state.hidden.script_.world != IMAGINED:
            state.hidden.script_.failure = result
            raise ScriptError
        finish(state, UNFINISHED, NOBODY)
        return 0
    return result


@kernel
def standing(state: State, rules: Rules, seat: int) -> int:
    if state.hidden.script_.scored:
        return state.hidden.script_.final[seat]
    return _checked(state, call_native(rules.script_.head.score, state, rules, seat, 0, 0))


@kernel
def _run(state: State, rules: Rules, move: int) -> None:
    """The final scores are kept, as the tallies ask for them many times."""
    _checked(state, call_native(rules.script_.head.run, state, rules, move, 0, 0))
    if rarely(state.table.over):
        for seat in range(rules.players):
            state.hidden.script_.final[seat] = standing(state, rules, seat)
        state.hidden.script_.scored = True


@kernel
def apply(state: State, rules: Rules, move: int) -> None:
    if not state.notes.unwatched:
        call_native(rules.script_.head.note_answer, state, rules, move, 0, 0)
    _run(state, rules, move)


@kernel
def deal(state: State, rules: Rules) -> None:
    call_native(rules.script_.head.lay_out, state, rules, 0, 0, 0)
    _run(state, rules, 0)
    call_native(rules.script_.head.count_hands, state, rules, 0, 0, 0)


@kernel
def legal(view: View) -> Mask:
    return mask_at(no_moves(), address_of(view.table.legal))


@kernel
def progress(state: State, rules: Rules) -> float:
    address = rules.script_.head.progress
    return _checked(state, call_native(address, state, rules, 0, 0, 0)) / 100 if address else 0.0


@kernel
def resample(world: State, rules: Rules, seat: int, unseen: Any) -> None:
    _checked(world, call_native(rules.script_.head.resample, world, rules, seat, 0, 0))


@kernel
def _show(view: View, reads_words: bool = False) -> None:
    """The table is where the state begins."""
    if reads_words:
        clear(view.table.filled)
    else:
        call_native(view.rules.script_.head.show_view, view.table, view.rules, 0, 0, 0)


@kernel
def _answer_at_random(state: State, trace: Any, last_round: int, last_turn: int) -> None:
    own = state.hidden.script_
    own.trace_at, own.last_round, own.last_turn = address_of(trace), last_round, last_turn


@kernel
def _read(view: View, address: int, packed: int, card: int, option: int) -> int:
    return call_native(address, view.table, view.rules, packed, card, option)


@kernel
def _first_copy(table: Any, rules: Rules, move: int) -> int:
    twin = move - rules.cards - 1
    return table.twins[twin] + 0 if 0 <= twin < table.twin_count else move


@kernel
def _clear(state: State, rules: Rules) -> None:
    """Each view is written over the last, so that is left as it is."""
    start, head = address_of(state), rules.script_.head
    clear_bytes(start, head.view_at)
    clear_bytes(start + head.seats_at, head.cards_at - head.seats_at)


@kernel
def _copy_part(target: State, source: State, start: int, stop: int) -> None:
    copy_bytes(address_of(target) + start, address_of(source) + start, stop - start)


@kernel
def _copy(target: State, source: State, rules: Rules, imaginable: bool) -> None:
    head = rules.script_.head
    _copy_part(target, source, 0, head.view_at)
    _copy_part(target, source, head.seats_at, head.stack_at if imaginable or head.always_remembers else head.log_at)
    _copy_part(target, source, head.stack_at, head.stack_at + source.hidden.script_.stack_used)


@kernel
def _spare_card(state: State, rules: Rules, move: int, luck: int) -> int:
    return call_native(rules.script_.head.spare_card, state, rules, move, luck, 0)


@kernel
def _exchange(state: State, rules: Rules, card: int, kind: int, luck: int) -> bool:
    return call_native(rules.script_.head.exchange, state, rules, card, kind, luck) > 0


_USED = ("world", "failure", "scored", "final", "stack_used", "trace_at", "last_round", "last_turn")
VERBS = ScriptVerbs(
    deal=deal,
    legal=legal,
    apply=apply,
    standing=standing,
    resample=resample,
    progress=progress,
    show=_show,
    answer_at_random=_answer_at_random,
    first_copy=_first_copy,
    clear=_clear,
    copy=_copy,
    spare_card=_spare_card,
    exchange=_exchange,
    read=_read,
    table={**dict.fromkeys(("legal", "twin_count", "twins"), ...), "filled": FILLED},
    state={OWN: dict.fromkeys(_USED, ...)},
    rules={OWN: {"head": HEAD}},
)
