"""Works out the pieces of an observation: words, sums of zones, and leads. Each is a row of a table."""

import textwrap
from typing import Any

import numpy as np

from simulator.contract.game import Game
from simulator.contract.records import View, record
from simulator.engine.model import Model
from simulator.engine.moves import cards_of
from simulator.jit.compiling import compiled_as, kernel
from simulator.jit.machine import address_of, anew, either, finder
from simulator.jit.masks import MAX_MOVES, WIDE, Mask, bits, lowest
from simulator.jit.signatures import is_real
from simulator.jit.vectors import row_reader, write_row

PROFILE = 64  # numbers that sum up one hand or pile
MAX_PIECES = MAX_MOVES  # of the view, and of the move
HUGE = 2**24  # a number this large is no quantity
WORD, HAND, PILE, LAST, NUMBER, LEAD, LISTED = range(7)

# How an observation begins. The copies of the table and of the mover's own record follow, and then the pieces.
OBSERVATION = record(dict.fromkeys(("nothing", "move", "offered", "place"), np.int64))
# It reads the observation at `offset`, plus `stride` for each seat up to the one that is `steps` after the mover, and
# writes at the offset `target`.
PIECE = record(
    dict.fromkeys(("address", "word"), np.int64),
    dict.fromkeys(("op", "target", "offset", "stride", "steps", "bytes"), int),
    dict.fromkeys(("is_signed", "is_real", "takes_option"), bool),
)
_listed_at = finder(record({"pairs": (np.uint16, 2**12)}))
_sums_at, _extra_at = finder(record({"sums": (np.int16, PROFILE)})), finder(record({"number": int}))
_read_profile = row_reader(PROFILE)
_whole_at, _single_at, _double_at = (finder(record({"number": kind})) for kind in (np.int64, np.float32, np.float64))


def whole(value: Any) -> int:
    """In a kernel: any number as a whole one of moderate size. Reals count in 64ths."""
    raise NotImplementedError


@compiled_as(whole)
def _whole(value: Any) -> Any:
    if is_real(value):
        return lambda value: int(64 * value) if abs(64 * value) < HUGE else HUGE
    return lambda value: max(-HUGE, min(HUGE, np.int64(value)))


@kernel
def _place(obs: Any, view: View, piece: Any, steps: int) -> int:
    """The mover's again, for steps beyond the last player."""
    seat, players = view.table.seat, view.rules.players
    seat = either(steps < players, seat + steps - either(seat + steps >= players, players, 0), seat)
    return address_of(obs) + piece.offset + piece.stride * seat


@kernel
def _number(piece: Any, address: int) -> int:
    if piece.is_real:
        return whole(_single_at(address).number) if piece.bytes == 4 else whole(_double_at(address).number)
    spare = 64 - 8 * piece.bytes
    number = _whole_at(address + piece.bytes - 8).number >> spare  # the record goes on before it, but perhaps not after
    return whole(number if piece.is_signed or not spare else number & ((1 << (64 - spare)) - 1))


@kernel
def _no_options(view: View, card: int) -> Mask:
    return bits(0)


def _word_reader(game: Game) -> Any:
    """A kernel game's words are compiled in, and a script's are called by address."""
    if game.script:
        read = game.script.verbs.read
        return kernel(lambda view, piece, card, option: read(view, piece.address, piece.word, card, option))
    names: dict[str, Any] = {f"word{n}": word.function for n, word in enumerate(game.words)}
    calls = (f"word{n}({', '.join(['view', 'card', 'option'][: word.arity])})" for n, word in enumerate(game.words))
    cases = "".join(f"if piece.word == {n}:\n    return whole({call})\n" for n, call in enumerate(calls))
    source = f"def read(view, piece, card, option):\n{textwrap.indent(cases, '    ')}    return 0"
    exec(compile(source, "<observation>", "exec"), names := names | {"__name__": __name__, "whole": whole})
    return kernel(names["read"])


def kernels(model: Model, game: Game) -> tuple[Any, Any]:
    """Each works out one piece: of the view, and of the move. Nothing of a script gets into them."""
    facts, read, options = model.facts, _word_reader(game), game.options or _no_options
    hand_at, pile_at = finder(model.capacity.hand), finder(model.capacity.pile)
    is_script = bool(model.script)

    @kernel
    def word(obs: Any, view: View, piece: Any, of_move: bool) -> None:
        """It is asked only what a strategy file could ask it. So a card that is to get an option has its first one."""
        own, decision, move = facts(view.rules), view.table.decision, anew(obs.move)
        card, option = own.no_card, move
        if of_move and (own.picks_card >> decision) & 1:
            card, option = (move if move < view.rules.cards else card, max(-1, anew(obs.offered) - view.rules.cards))
            if piece.takes_option and (own.plays_card >> decision) & 1 and card != own.no_card:
                choices = options(view, card)
                option = lowest(choices) if choices else option
        elif (own.is_option >> decision) & 1:
            card = view.me.card + 0
        _extra_at(address_of(obs) + piece.target).number = whole(read(view, piece, card, option))

    @kernel
    def see_view(obs: Any, view: View, piece: Any, profiles: Any) -> None:
        place, total = _place(obs, view, piece, piece.steps), _read_profile(profiles, WIDE - 1)
        sums, extra = _sums_at(address_of(obs) + piece.target).sums, _extra_at(address_of(obs) + piece.target)
        if piece.op == WORD:
            word(obs, view, piece, False)
        elif is_script and piece.op == LISTED:
            pairs = _listed_at(address_of(view.table) + piece.offset).pairs
            for n in range(read(view, piece, 0, 0)):
                total = total + _read_profile(profiles, pairs[2 * n]) * pairs[2 * n + 1]
            write_row(sums, 0, total)
        elif piece.op == HAND:
            for card in cards_of(hand_at(place)):
                total = total + _read_profile(profiles, card) * hand_at(place).counts[card]
            write_row(sums, 0, total)
        elif piece.op == PILE:
            for n in range(pile_at(place).size):
                total = total + _read_profile(profiles, pile_at(place).cards[n])
            write_row(sums, 0, total)
        elif piece.op == LAST:
            pile = pile_at(place)
            extra.number = pile.cards[pile.size - 1] + 0 if pile.size else facts(view.rules).no_card
        elif piece.op == NUMBER:
            extra.number = _number(piece, place)
        else:
            best = -HUGE
            for steps in range(1, view.rules.players):
                best = max(best, _number(piece, _place(obs, view, piece, steps)))
            extra.number = whole(_number(piece, place) - best)

    return see_view, kernel(lambda obs, view, piece: word(obs, view, piece, True))
