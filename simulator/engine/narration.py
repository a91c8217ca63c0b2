"""Positions and moves in words, for replays and for errors. Seats count from 1 here."""

import functools
import inspect
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from simulator.contract.cards import Misdeal, hand_of
from simulator.contract.records import Fields
from simulator.contract.setup import Setup
from simulator.engine.moves import Halted, IllegalMove, NoLegalMove, NoSuchMover, Stuck
from simulator.engine.referee import BadResult, HugeScore, winners_of
from simulator.engine.seating import Seating
from simulator.files.errors import PakliError
from simulator.files.modules import place_of, quote_line
from simulator.files.values import show
from simulator.jit.guards.arithmetic import BadNumber
from simulator.jit.guards.loops import EndlessLoop, EndlessRecursion
from simulator.jit.guards.lowering import take_failed_line

_FAULTS: dict[type, str] = {
    NoLegalMove: "no move is legal, and yet the game is not over",
    NoSuchMover: "table.seat is not one of the players, or table.decision not one of the decisions",
    EndlessLoop: "this loop, or one around it, never ends",
    EndlessRecursion: "this function calls itself without end",
    Stuck: "play goes round and round without a new turn",
    BadResult: "finish() was given an ending or a winner that the game does not have",
    HugeScore: "a score is beyond a trillion either way. Count it in a larger unit",
}


class GameFault(PakliError):
    """`deal` is the number of the deal that it was met in, if it has one."""

    deal: int | None = None


def names(setup: Setup, cards: Iterable[int]) -> str:
    return ", ".join(setup.cards[card].name for card in cards) or "nothing"


def cards_in(counts: np.ndarray) -> list[int]:
    return np.repeat(np.arange(len(counts)), np.maximum(counts, 0)).tolist()


def _say_hands(setup: Setup, state: Any) -> list[str]:
    if setup.game.script:  # it tells of all its zones
        return []
    hands = [cards_in(hand_of(state, seat).counts[: len(setup.cards)]) for seat in range(setup.players)]
    return [f"Seat {seat + 1} holds {names(setup, hand)}." for seat, hand in enumerate(hands)]


def say_roles(setup: Setup, state: Any) -> list[str]:
    roles, has = list(setup.game.roles), "has the deck" if setup.game.role_word == "deck" else "is"
    return [f"Seat {seat + 1} {has} {roles[state.table.roles[seat]]}." for seat in range(setup.players) if roles]


def minds_viewer(wording: Any) -> bool:
    """Whether one of a game's `say_` functions can leave out what a seat must not know."""
    return wording is not None and "viewer" in inspect.signature(wording).parameters


def worded(setup: Setup, wording: Any, *arguments: Any, viewer: int | None = None) -> list[str]:
    """The lines of such a function. Without a viewer it tells all."""
    function = functools.partial(wording, viewer=viewer) if minds_viewer(wording) else wording
    told = setup.game.call(function, setup.as_declared, *arguments)
    return [str(line) for line in ([told] if wording is setup.game.say_move and told else told or ())]


def say_position(setup: Setup, state: Any) -> list[str]:
    return say_roles(setup, state) + _say_hands(setup, state) + worded(setup, setup.game.say_position, state)


def say_move(setup: Setup, state: Any, move: int) -> str:
    """What the seat to move does, such as "plays blue 1"."""
    return next(iter(worded(setup, setup.game.say_move, state, move)), "") or plain_move(setup, state, move)


def plain_move(setup: Setup, state: Any, move: int) -> str:
    decision = setup.game.decisions[state.table.decision]
    other = move - setup.first_other_move(decision)
    if other >= 0:
        named = decision.move_names(setup.players)
        return f"chooses {named[other]}" if other < len(named) else f"makes move {move}"
    return f"{'plays' if decision.plays_card else 'chooses'} {setup.cards[move].name}"


def _say_result(setup: Setup, winners: int) -> str:
    if setup.sides.against_game:
        return "The game is won" if winners else "It is over" if setup.game.best_score else "The game is lost"
    seats = [str(seat + 1) for seat in range(setup.players) if winners >> seat & 1]
    if len(seats) > 1:
        return f"Seats {', '.join(seats[:-1])} and {seats[-1]} win"
    return f"Seat {seats[0]} wins" if seats else "Nobody wins"


def say_ending(setup: Setup, state: Any) -> str:
    table = state.table
    meaning = [*setup.game.endings.values(), "the game was stopped unfinished"][table.ending]
    turns = "1 turn" if table.turns == 1 else f"{table.turns} turns"
    text = f"{_say_result(setup, int(winners_of(state.array)))} after {turns}: {meaning}."
    if not setup.game.best_score:
        return text
    scores = ", ".join(f"seat {seat + 1}: {state.notes.scores[seat]:,}" for seat in range(setup.players))
    return f"{text} In {setup.game.standing_unit}, {scores}."


def _where(setup: Setup, state: Any, trace: Any) -> str:
    """A game without a trace is no deal of a run."""
    table, decisions = state["table"], setup.game.decisions
    deal = "A test game" if trace is None else f"Deal {trace['counts']['deal']}, rotation {trace['counts']['rotation']}"
    asked = f"table.seat is {table['seat']} and table.decision is {table['decision']}"
    if table["seat"] in range(setup.players) and table["decision"] in range(len(decisions)):
        asked = f"seat {table['seat'] + 1} is to decide '{decisions[table['decision']].name}'"
    try:
        position = say_position(setup, Fields(state))
    except (TypeError, PakliError):  # the game's way of telling it is broken too
        position = _say_hands(setup, Fields(state))
    slipped = setup.game.script and setup.game.script.trouble(setup, state)[0]  # between two choices
    lines = [f"{deal}, after {table['turns']} turns{'' if slipped else f'; {asked}'}."]
    lines += [f"  {line}" for line in position]
    if setup.given:
        lines.append(f"Rules: {', '.join(f'{name}={show(value)}' for name, value in setup.given.items())}")
    return "\n".join(lines)


def stopped_by(
    setup: Setup, seating: Seating, state: Any, trace: Any, problem: str, line: tuple[str, int] | None = None
) -> PakliError:
    player = seating.player(trace["counts"]["rotation"], state["table"]["seat"])
    with_line = f"{place_of(*line)}: " if line else ""
    return PakliError(f"{with_line}strategy '{player.name}' {problem}.\n{_where(setup, state, trace)}")


def game_fault(setup: Setup, state: Any, trace: Any, problem: str, line: tuple[str, int] | None = None) -> PakliError:
    text = f"in the game {setup.game.title}, {problem}."
    fault = GameFault(f"{quote_line(*line, text) if line else text}\n{_where(setup, state, trace)}")
    fault.deal = None if trace is None else int(trace["counts"]["deal"])
    return fault


@contextmanager
def explaining(setup: Setup, seating: Seating, states: np.ndarray, traces: np.ndarray) -> Iterator[np.ndarray]:
    """Turn an exception from compiled code into an error that says who raised it, and in what position.

    The compiled code keeps the place of the game in hand in the array that this yields.
    """
    in_hand = np.zeros(1, np.int64)
    take_failed_line()
    try:
        yield in_hand
    except (Halted, PakliError):
        raise
    except Exception as error:
        state, trace, line = states[in_hand[0]], traces[in_hand[0]], take_failed_line()
        known = str(error) if isinstance(error, Misdeal | BadNumber) else _FAULTS.get(type(error))
        if setup.game.script and not trace["counts"]["choosing"]:
            slip, line = setup.game.script.trouble(setup, state)
            known = slip or known
        raised = f"raised {type(error).__name__}: {error}"
        if not trace["counts"]["choosing"]:
            raise game_fault(setup, state, trace, known or f"the code {raised}", line) from error
        if isinstance(error, IllegalMove):
            raised = f"chose move {trace['counts']['move']}, which is not legal"
        raise stopped_by(setup, seating, state, trace, f"was stopped: {known}" if known else raised, line) from error
