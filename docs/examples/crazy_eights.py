"""Crazy Eights for two, as OpenSpiel's `crazy_eights` plays it at its defaults.

Each player gets seven cards, and a card that is no eight is turned up. Match the top card's suit or rank, or play an
eight and name a suit. Instead you may draw, up to five cards a turn, and pass only when you can draw no more. The
first to play every card goes out and wins. The pile is never reshuffled, and three passes in a row block the game.

Each play, draw and pass counts as a turn here, so OpenSpiel's decisions are `turns` plus `suits_named`. Its scoring
of a blocked game is left out, as is its limit of 100 plays and passes, which random games do not come near.
"""

from pakli.kit import (
    NOBODY,
    Card,
    Decision,
    Game,
    Pile,
    Rule,
    bits,
    draw,
    draw_many,
    finish,
    held,
    kernel,
    note,
    pull_among,
    put,
    redeal,
    restock,
    take,
    when,
)  # fmt: skip

SUITS, RANKS = ("clubs", "diamonds", "hearts", "spades"), "23456789TJQKA"
DRAW, PASS = 52, 53  # card number 4 * rank + suit, and then the moves that are no cards
EIGHT = RANKS.index("8")
EIGHTS, CLUBS, EVERY_CARD = 0b1111 << 4 * EIGHT, 0x1111111111111, 2**52 - 1
PLAY, SUIT = range(2)
OUT, BLOCKED = range(2)
SUIT_NAMED = 0


def cards(rules):
    return [Card(f"{rank} of {suit}", "eight" if rank == "8" else "plain", 1) for rank in RANKS for suit in SUITS]


@kernel
def lay(table, card):
    put(table.played, card)
    table.rank, table.suit = card >> 2, card & 3


@kernel
def deal(state, rules):
    for seat in range(2):
        draw_many(state, seat, 7)
    lay(state.table, pull_among(state.hidden.pile, state.luck.pile, bits(EVERY_CARD & ~EIGHTS)))
    state.table.left = state.hidden.pile.size


@kernel
def legal(view):
    table = view.table
    if table.decision == SUIT:
        return bits(0b1111)
    fits = held(view.hand) & bits(EIGHTS | CLUBS << table.suit | 0b1111 << 4 * table.rank)
    return fits | bits(1 << (DRAW if table.left and table.drawn < view.rules.most_draws else PASS))


@kernel
def options(view, card):
    return when(card >> 2 == EIGHT, bits(0b1111))


@kernel
def apply(state, rules, move):
    table, seat = state.table, state.table.seat
    if table.decision == SUIT:
        table.suit, table.decision = move, PLAY
        note(state, SUIT_NAMED)
    elif move == DRAW:
        draw(state, seat)
        table.left, table.drawn, table.passes = table.left - 1, table.drawn + 1, 0
        return
    elif move == PASS:
        table.passes += 1
        if table.passes == 3:
            finish(state, BLOCKED, NOBODY)
    else:
        take(state, seat, move)
        lay(table, move)
        table.passes = 0
        if table.hand_sizes[seat] == 0:
            finish(state, OUT, seat)
        elif table.rank == EIGHT:
            table.decision, state.seats[seat].card = SUIT, move
            return
    table.seat, table.drawn = 1 - seat, 0


@kernel
def standing(state, rules, seat):
    return -state.table.hand_sizes[seat]


@kernel
def resample(world, rules, seat, unseen):
    for place in range(world.table.played.size):
        unseen[world.table.played.cards[place]] -= 1
    restock(world, rules, unseen)
    redeal(world, rules)


def say_position(setup, state, viewer=None):  # with `viewer` it vouches that it tells that seat no secret
    top = setup.cards[state.table.played.cards[state.table.played.size - 1]]
    return [f"The top card is {top.name}, and the suit {SUITS[state.table.suit]}. Left to draw: {state.table.left}."]


GAME = Game(
    "crazy_eights",
    title="Crazy Eights",
    rules=[Rule("most_draws", 5, "cards that a player may draw in a row", low=1, high=20)],
    kinds={"plain": "", "eight": ""},
    cards=cards,
    table={"played": Pile, "rank": int, "suit": int, "left": int, "drawn": int, "passes": int},
    decisions=[Decision("play", "turn", ["draw", "pass"]), Decision("suit", "option", SUITS)],
    endings={"out": "a player went out", "blocked": "nobody would or could play on"},
    events={"suits_named": "suits named"},
    standing_unit="cards",
    deal=deal,
    legal=legal,
    apply=apply,
    standing=standing,
    options=options,
    resample=resample,
    say_position=say_position,
)
