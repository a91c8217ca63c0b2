"""Thorns, for penalty points. Everyone plays a card, and the highest takes them all, with their thorns. Of equal cards
the first counts. Whoever took the cards leads next. The fewer thorns, the better."""

from pakli.kit import *

PLANTS = {"daisy": 0, "thistle": 1, "rose": 3, "cactus": 8}  # and their thorns
DECK = {"daisy": range(1, 13), "thistle": range(2, 13, 2), "rose": (3, 6, 9, 12), "cactus": (5, 10)}


def cards(rules):
    return [
        Card(f"{kind} {height}", kind, 1, {"height": height, "thorns": PLANTS[kind]})
        for kind, heights in DECK.items()
        for height in heights
    ]


@kernel
def deal(state, rules):
    for seat in range(rules.players):
        draw_many(state, seat, rules.hand_size)


@kernel
def apply(state, rules, card):
    table, seat = state.table, state.table.seat
    take(state, seat, card)
    put(table.played, card)
    table.pot += rules.thorns[card]
    if rules.height[card] > table.highest:
        table.highest, table.taker = rules.height[card], seat
    table.seat = (seat + 1) % rules.players
    if table.played.size % rules.players == 0:
        table.thorns[table.taker] += table.pot
        table.seat, table.pot, table.highest = table.taker, 0, 0
        if table.hand_sizes[seat] == 0:
            finish(state, 0, NOBODY)  # the scores say who won


@kernel
def resample(world, rules, seat, unseen):
    for place in range(world.table.played.size):
        unseen[world.table.played.cards[place]] -= 1
    restock(world, rules, unseen)
    redeal(world, rules)


@kernel
def ducks(view, card):
    """A higher or equal card has been played."""
    return view.rules.height[card] <= view.table.highest


GAME = Game(
    "thorns",
    title="Thorns",
    rules=[
        Rule("players", 3, "players at the table", low=2, high=4),
        Rule("hand_size", 6, "cards in a hand", source="assumed", low=1, high=6, readings=[4]),
    ],
    best_score="lowest",
    standing_unit="thorns",
    kinds=dict.fromkeys(PLANTS, ""),
    cards=cards,
    traits=["height", "thorns"],
    table={"thorns": (int, 4), "pot": int, "highest": int, "taker": int, "played": Pile},
    endings={"played": "the hands were empty"},
    deal=deal,
    legal=lambda view: held(view.hand),
    apply=apply,
    standing=lambda state, rules, seat: state.table.thorns[seat],
    resample=resample,
    words=[ducks],
)
