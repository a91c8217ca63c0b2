"""How Deka is played.

Moves: a card's number plays it, and `rules.cards`, one past the last card, draws. A request is a colour, 0 to 6.
Everything is on the table but the draw pile.
"""

from typing import Any

from simulator.kit import (
    NO_CARD,
    NOBODY,
    UNFINISHED,
    Decision,
    Mask,
    Pile,
    Rules,
    State,
    View,
    below,
    bits,
    draw,
    draw_many,
    finish,
    give,
    held,
    kernel,
    lay,
    lift,
    load,
    note,
    only,
    pull_among,
    put,
    random_card,
    rarely,
    reshuffle,
    restock,
    seen_by,
    take,
    take_all,
    when,
)  # fmt: skip

from .deck import COLOURS, DEMANDS
from .rules import EFFECT_FIRST, ONE_TURN, SHED_ON_TOP

DECISIONS = [Decision("play", "turn", ["draw"]), Decision("colour", "option", COLOURS), Decision("drawn", "play")]
PLAY, COLOUR, DRAWN = range(3)
ENDINGS = {
    "target": "a hand reached the target",
    "emptied": "a player ran out of cards",
    "draw": "the die emptied both hands",
}
TARGET, EMPTIED, DRAW = range(3)
EVENTS = {
    "drawing_turns": "turns spent drawing",
    "cards_shed": "cards shed to the die",
    "reshuffles": "reshuffles of the middle pile",
}
DRAWING_TURN, CARD_SHED, RESHUFFLE = range(3)
NO_REQUEST = -1
TABLE = {"top": int, "request": int, "rolled": int, "middle": Pile}  # `middle` is the pile under the top card
PLACES, MIDDLE = ["middle"], 0  # in a replay the top card is part of it


@kernel
def deal(state: State, rules: Rules) -> None:
    table = state.table
    table.request = NO_REQUEST
    while True:
        draw_many(state, 0, rules.hand_size)
        draw_many(state, 1, rules.hand_size + rules.second_seat_extra)
        table.top = pull_among(state.hidden.pile, state.luck.pile, load(rules.numbered))
        if table.top != NO_CARD:
            lay(table.top, MIDDLE, NOBODY)
            seen_by(table.top, -1)
            return
        for seat in range(2):
            while table.hand_sizes[seat]:
                card = held(table.hands[seat])[0]
                take(state, seat, card)
                put(state.hidden.pile, card)


@kernel
def fitting(rules: Rules, top: int, request: int) -> Mask:
    return load(rules.fits[DEMANDS * top + request + 1])


@kernel
def legal(view: View) -> Mask:
    table, rules = view.table, view.rules
    if table.decision == COLOUR:
        return bits(0b1111111)
    if table.decision == DRAWN:
        return only(view.me.card)
    fits = held(view.hand) & fitting(rules, table.top, table.request)
    if not fits:
        return load(rules.just_draw)
    return fits | load(rules.just_draw) if rarely(not rules.must_play) else fits


@kernel
def options(view: View, card: int) -> Mask:
    return when(view.rules.requests[card] != 0, bits(0b1111111))


@kernel
def draw_one(state: State, rules: Rules, seat: int) -> int:
    if rarely(state.hidden.pile.size == 0) and state.table.middle.size:
        reshuffle(state, rules, state.table.middle)
        note(state, RESHUFFLE)
    return draw(state, seat)


@kernel
def draw_some(state: State, rules: Rules, seat: int, count: int) -> None:
    """The highest counts are tested first, so that the processor guesses a count wrong at most once."""
    while rarely(count > 2):
        draw_one(state, rules, seat)
        count -= 1
    if rarely(count > 1):
        draw_one(state, rules, seat)
    if rarely(count > 0):
        draw_one(state, rules, seat)


@kernel
def lay_on_top(table: Any, card: int) -> None:
    lay(card, MIDDLE, NOBODY)
    lift(table.top, MIDDLE, NOBODY)
    put(table.middle, table.top)
    table.top = card


@kernel
def shed_or_draw(state: State, rules: Rules, seat: int, number: int) -> None:
    table, before = state.table, state.table.hand_sizes[seat]
    for place in range(rules.sheds[number]):
        card = rules.shed_order[number, place] + 0
        while card in held(table.hands[seat]):
            take(state, seat, card)
            note(state, CARD_SHED)
            if rules.die_top == SHED_ON_TOP:
                lay_on_top(table, card)
            else:
                put(table.middle, card)
    if table.hand_sizes[seat] == before:
        draw_one(state, rules, seat)


@kernel
def end_game(state: State, rules: Rules, seat: int) -> None:
    table, other = state.table, 1 ^ seat
    mine, theirs = table.hand_sizes[seat], table.hand_sizes[other]
    if max(mine, theirs) >= rules.target:
        finish(state, TARGET, seat if mine >= rules.target else other)
    elif mine and theirs:
        finish(state, UNFINISHED, NOBODY)
    elif mine or theirs:
        finish(state, EMPTIED, seat if mine else other)
    else:
        finish(state, DRAW, NOBODY)


@kernel
def ends_game(table: Any, rules: Rules, seat: int) -> bool:
    """Whether a seat's hand ends the game, or the count of turns does."""
    size = table.hand_sizes[seat]
    return rarely(size >= rules.target) or rarely(size == 0) or rarely(table.turns >= rules.max_turns)


@kernel
def end_turn(state: State, rules: Rules, seat: int, card: int) -> None:
    table = state.table
    table.seat, table.decision = 1 ^ seat, PLAY
    if ends_game(table, rules, 0) or ends_game(table, rules, 1):
        end_game(state, rules, seat)
    if rarely(rules.again[card]):
        table.seat = seat


@kernel
def steal(state: State, seat: int, count: int) -> None:
    while count and state.table.hand_sizes[1 ^ seat]:
        stolen = random_card(state, 1 ^ seat, state.luck.steals)
        take(state, 1 ^ seat, stolen)
        give(state, seat, stolen)
        count -= 1


@kernel
def swap_hands(state: State) -> None:
    for card in held(state.table.hands[0]) | held(state.table.hands[1]):
        first, second = take_all(state, 0, card), take_all(state, 1, card)
        for copy in range(first + second):
            give(state, 1 if copy < first else 0, card)


@kernel
def play_card(state: State, rules: Rules, seat: int, card: int) -> bool:
    """Play a card, and say whether that ends the turn."""
    table, other = state.table, 1 ^ seat
    take(state, seat, card)
    lay_on_top(table, card)
    table.request = NO_REQUEST
    if rarely(rules.last_card != EFFECT_FIRST) and table.hand_sizes[seat] == 0:
        return True
    if rarely(rules.steals[card]):
        steal(state, seat, rules.steals[card] + 0)
    if rarely(rules.swaps[card]):
        swap_hands(state)
    if rarely(rules.rolls[card]):
        table.rolled = 1 + below(state.luck.dice, rules.die_sides)
        for n in range(2):
            shed_or_draw(state, rules, seat ^ n, table.rolled)
    draw_some(state, rules, seat, rules.draws[card])
    if rarely(rules.opponent_draws[card]):
        for _ in range(rules.opponent_draws[card]):
            draw_one(state, rules, other)
    if rarely(rules.requests[card]):
        table.decision, state.seats[seat].card = COLOUR, card
        return False
    return True


@kernel
def draw_as_turn(state: State, rules: Rules, seat: int) -> None:
    """Most turns are these. No hand shrinks and only one grows, so there is less to test than in `end_turn`."""
    table = state.table
    note(state, DRAWING_TURN)
    card = draw_one(state, rules, seat)
    if rarely(rules.play_drawn) and card in fitting(rules, table.top, table.request):
        table.decision, state.seats[seat].card = DRAWN, card
        return
    if rules.request_lasts == ONE_TURN:
        table.request = NO_REQUEST
    table.seat = 1 ^ seat
    if rarely(table.hand_sizes[seat] >= rules.target) or rarely(table.turns >= rules.max_turns):
        end_game(state, rules, seat)


@kernel
def apply(state: State, rules: Rules, move: int) -> None:
    seat = state.table.seat
    if state.table.decision == COLOUR:
        state.table.request = move
        end_turn(state, rules, seat, state.seats[seat].card)
    elif move == rules.cards:
        draw_as_turn(state, rules, seat)
    elif play_card(state, rules, seat, move):
        end_turn(state, rules, seat, move)


@kernel
def standing(state: State, rules: Rules, seat: int) -> int:
    return state.table.hand_sizes[seat]


@kernel
def progress(state: State, rules: Rules) -> float:
    larger = max(state.table.hand_sizes[0], state.table.hand_sizes[1])
    return (larger - rules.hand_size) / (rules.target - rules.hand_size)


@kernel
def resample(world: State, rules: Rules, seat: int, unseen: Any) -> None:
    middle = world.table.middle
    unseen[world.table.top] -= 1
    for place in range(middle.size):
        unseen[middle.cards[place]] -= 1
    restock(world, rules, unseen)
