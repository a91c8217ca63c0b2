"""Tricks, for two sides. Everyone has five cards and must follow suit, and the highest card of the suit that was led
takes the trick. The side with more tricks wins. With `alone`, seat 1 faces the other three, and needs fewer."""

from pakli.kit import *

SUITS, RANKS = ["acorn", "bell", "heart", "leaf"], ["seven", "ten", "under", "over", "king", "ace"]
HAND = 5


def cards(rules):
    return [
        Card(f"{suit} {rank}", rank, 1, {"suit": s, "rank": r})
        for s, suit in enumerate(SUITS)
        for r, rank in enumerate(RANKS)
    ]


def sides(rules):
    return {"soloist": [0], "defenders": [1, 2, 3]} if rules["alone"] else {"odd": [0, 2], "even": [1, 3]}


@kernel
def side(rules, seat):
    return min(seat, 1) if rules.alone else seat % 2


@kernel
def deal(state, rules):
    state.table.best = NO_CARD
    for seat in range(4):
        draw_many(state, seat, HAND)


@kernel
def legal(view):
    following = bits(0)
    for card in held(view.hand):
        if view.table.best != NO_CARD and view.rules.suit[card] == view.rules.suit[view.table.best]:
            following |= only(card)
    return following if following else held(view.hand)


@kernel
def takes(view, card):
    """The card would be the best of the trick so far."""
    best, rules = view.table.best, view.rules
    return best == NO_CARD or (rules.suit[card] == rules.suit[best] and rules.rank[card] > rules.rank[best])


@kernel
def ours(view):
    """My side holds the trick so far."""
    return view.table.best != NO_CARD and side(view.rules, view.table.taker) == side(view.rules, view.table.seat)


@kernel
def apply(state, rules, card):
    table, seat = state.table, state.table.seat
    take(state, seat, card)
    put(table.played, card)
    if table.best == NO_CARD or (
        rules.suit[card] == rules.suit[table.best] and rules.rank[card] > rules.rank[table.best]
    ):
        table.best, table.taker = card, seat
    table.seat = (seat + 1) % 4
    if table.played.size % 4 == 0:
        table.tricks[side(rules, table.taker)] += 1
        table.seat, table.best = table.taker, NO_CARD
    if table.played.size == 4 * HAND:
        needed = rules.soloist_needs if rules.alone else 3
        finish(state, 0, 0 if table.tricks[0] >= needed else 1)  # the seat's whole side wins


@kernel
def standing(state, rules, seat):
    start = HAND + 1 - 2 * rules.soloist_needs if rules.alone and seat == 0 else 0  # so that the winner ends ahead
    return start + state.table.tricks[side(rules, seat)]


@kernel
def resample(world, rules, seat, unseen):
    for place in range(world.table.played.size):
        unseen[world.table.played.cards[place]] -= 1
    restock(world, rules, unseen)
    redeal(world, rules)


GAME = Game(
    "tricks",
    title="Tricks",
    rules=[
        Rule("alone", False, "seat 1 plays alone against three", source="house"),
        Rule("soloist_needs", 2, "tricks with which a lone seat wins", source="house", low=1, high=HAND),
    ],
    players=4,
    sides=sides,
    kinds=dict.fromkeys(RANKS, ""),
    cards=cards,
    traits=["suit", "rank"],
    table={"tricks": (int, 2), "best": int, "taker": int, "played": Pile},
    endings={"played": "all tricks were played"},
    standing_unit="tricks",
    deal=deal,
    legal=legal,
    apply=apply,
    standing=standing,
    resample=resample,
    words=[takes, ours],
)
