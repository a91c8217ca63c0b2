"""Lanterns, for three. The deck has 32 lanterns: four colours, ranked 1 to 8. Each player gets a hidden hand of nine,
and the other five stay unseen. The game lasts nine nights, and the first seat hosts the first.

The host calls the wind, high or low, and launches any lantern. The others launch one each in seat order, of the host's
colour if they can. The highest lantern of that colour wins the night, or the lowest in a low wind. The winner gains the
rank of each opponent's lantern of that colour, but loses the rank of each that clashes with it, and then invites an
opponent to host the next night. After the last night the best score wins. If it is shared, nobody does.
"""

# ruff: noqa: F403, F405
from pakli.kit import *

COLOURS, RANKS, PLAYERS = ("red", "gold", "green", "blue"), 8, 3
WIND, LAUNCH, INVITE = range(3)
(HIGH, LOW), (DAWN, TIE) = range(2), range(2)


def cards(rules):
    return [
        Card(f"{name} {rank}", "lantern", 1, {"colour": colour, "rank": rank})
        for colour, name in enumerate(COLOURS)
        for rank in range(1, RANKS + 1)
    ]


@kernel
def deal(state, rules):
    for seat in range(PLAYERS):
        draw_many(state, seat, rules.nights)


@kernel
def legal(view):
    table = view.table
    if table.decision == WIND:
        return only(HIGH) | only(LOW)
    if table.decision == INVITE:
        return bits(0b111) - only(table.seat)
    matching = held(view.hand) & bits(0xFF << RANKS * table.colour)
    return matching if table.seat != table.host and len(matching) > 0 else held(view.hand)


@kernel
def end_night(state, rules):
    table = state.table
    for seat in range(PLAYERS):
        if seat != table.best:
            card = table.sky[seat]
            table.score[table.best] += rules.rank[card] * (1 if rules.colour[card] == table.colour else -1)
    table.seat, table.decision = table.best, INVITE
    if table.hand_sizes[table.host] == 0:
        for seat in range(PLAYERS):
            if table.score[seat] > max(table.score[(seat + 1) % PLAYERS], table.score[(seat + 2) % PLAYERS]):
                finish(state, DAWN, seat)
                return
        finish(state, TIE, NOBODY)


@kernel
def apply(state, rules, move):
    table, seat = state.table, state.table.seat
    if table.decision == WIND:
        table.wind, table.decision = move, LAUNCH
    elif table.decision == INVITE:
        table.host, table.seat, table.decision = move, move, WIND
    else:
        take(state, seat, move)
        put(table.played, move)
        table.sky[seat] = move
        if seat == table.host:
            table.colour, table.best = rules.colour[move], seat
        elif rules.colour[move] == table.colour:
            higher = rules.rank[move] > rules.rank[table.sky[table.best]]
            if higher == (table.wind == HIGH):
                table.best = seat
        table.seat = (seat + 1) % PLAYERS
        if table.seat == table.host:
            end_night(state, rules)


@kernel
def standing(state, rules, seat):
    return state.table.score[seat]


@kernel
def resample(world, rules, seat, unseen):
    for place in range(world.table.played.size):
        unseen[world.table.played.cards[place]] -= 1
    restock(world, rules, unseen)
    redeal(world, rules)


GAME = Game(
    "lanterns",
    title="Lanterns",
    players=PLAYERS,
    rules=[Rule("nights", 9, "nights in a game, and lanterns in a hand", low=5, high=10)],
    kinds={"lantern": ""},
    cards=cards,
    traits=["colour", "rank"],
    table={"played": Pile, "sky": (int, 3), "score": (int, 3), "host": int, "wind": int, "colour": int, "best": int},
    decisions=[Decision("wind", "other", ["high", "low"]), Decision("launch", "turn"), Decision("invite", "other", 3)],
    endings={"dawn": "one player had the best score", "tie": "the best score was shared"},
    deal=deal,
    legal=legal,
    apply=apply,
    standing=standing,
    resample=resample,
)
