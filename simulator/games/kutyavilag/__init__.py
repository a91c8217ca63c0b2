"""Kutyavilág ("Dog World"): each round, the strongest pack of dogs takes a reward."""

from typing import Any

from simulator.kit import Game

from .deck import DERIVED, SNIFF, SPARE_CARDS, TRAITS, cards, derive, say_card
from .play import apply, legal, options, resample, swapped
from .rounds import DECISIONS, DISCARD, ENDINGS, EVENTS, FACE, REDRAW, TARGET, deal, progress, standing
from .rows import HIDDEN, NAMED_PLACES, PLACES, PRIVATE, ROW, TABLE
from .rules import KINDS, RULES, check
from .words import WORDS


def members(word: int) -> list[int]:
    return [n for n in range(PLACES) if word >> n & 1]


def loose_cards(setup: Any, state: Any) -> list[int]:
    dogs = [int(state.hidden.dogs[place]) for place in members(state.table.taken)]
    return dogs + [int(state.table.leashes[place]) for place in members(state.table.leashed)]


def say_dog(setup: Any, state: Any, place: int, viewer: int | None) -> str:
    face_down = "face-down " * (state.table.face_down >> place & 1)
    leashed = "leashed " * (state.table.leashed >> place & 1)
    if face_down and viewer is not None and not state.seats[viewer].known >> place & 1:
        return f"{leashed}{face_down}dog in place {place % ROW + 1}"
    return f"{leashed}{face_down}{setup.cards[state.hidden.dogs[place]].name}"


def say_move(setup: Any, state: Any, move: int, viewer: int | None = None) -> str | None:
    decision = state.table.decision
    if decision == FACE:
        return ("lays it face up", "lays it face down")[move]
    if decision == REDRAW:
        return ("keeps the hand", "redraws")[move]
    if decision == TARGET:
        sniffing = setup.rules.action[state.seats[state.table.seat].card] == SNIFF
        if sniffing:
            return f"picks seat {move + 1}"
        return f"picks seat {move // ROW + 1}'s {say_dog(setup, state, move, viewer)}"
    name, is_secret = setup.cards[move].name, viewer not in (None, state.table.seat)
    if decision == DISCARD:
        return f"discards {'a card' if is_secret else name}"
    return f"plays {'a dog' if is_secret and setup.rules.paws[move] else name}"


def say_position(setup: Any, state: Any, viewer: int | None = None) -> list[str]:
    table, lines = state.table, []
    for seat in range(setup.players):
        if row := [say_dog(setup, state, place, viewer) for place in members(table.taken) if place // ROW == seat]:
            lines.append(f"Seat {seat + 1}'s row: {', '.join(row)}.")
    stake = "It is a deciding round" if table.deciding else f"The reward is worth {table.reward}"
    lap = f"Round {table.rounds + 1}, turn {table.lap + 1} of {setup.rules.plays_per_round}"
    when = lap if table.lap < setup.rules.plays_per_round else "Between rounds"
    return [*lines, f"{when}. {stake}. Points: {', '.join(map(str, table.points[: setup.players]))}."]


def say_result(setup: Any, before: Any, after: Any, viewer: int | None = None) -> list[str]:
    table, lines = after.table, []
    if table.rounds > before.table.rounds:
        packs = ", ".join(str(table.last_scores[seat]) for seat in members(before.table.playing))
        winners = " and ".join(f"seat {seat + 1}" for seat in members(table.last_winners)) or "nobody"
        lines.append(f"Round {table.rounds} ends with packs of {packs}, and goes to {winners}.")
    new_round = table.lap == 0 and (before.table.lap > 0 or table.rounds > before.table.rounds)
    return lines + (say_position(setup, after, viewer) if new_round and not table.over else [])


GAME = Game(
    "kutyavilag",
    title="Kutyavilág",
    rules=RULES,
    kinds=KINDS,
    cards=cards,
    traits=TRAITS,
    uninherited=["breed"],
    spare_cards=SPARE_CARDS,
    check=check,
    derived=DERIVED,
    derive=derive,
    has_rounds=True,
    table=TABLE,
    private=PRIVATE,
    hidden=HIDDEN,
    streams=["rewards", "steals"],
    decisions=DECISIONS,
    endings=ENDINGS,
    events=EVENTS,
    deal=deal,
    legal=legal,
    apply=apply,
    standing=standing,
    options=options,
    words=WORDS,
    resample=resample,
    swapped=swapped,
    progress=progress,
    loose_cards=loose_cards,
    places=NAMED_PLACES,
    say_card=say_card,
    say_move=say_move,
    say_position=say_position,
    say_result=say_result,
)
