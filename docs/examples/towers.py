"""Towers, for one player or for a table that wins or loses together. In turn, put a card on one of three towers, on
the highest that is lower than the card, and draw. Build enough floors before someone has no card that fits."""

from pakli.kit import *

BUILT, STUCK = range(2)
TOWERS, CARDS = 3, 48
KINDS = ["low", "middle", "high"]


def cards(rules):
    return [Card(str(n + 1), KINDS[3 * n // CARDS], 1, {"height": n + 1}) for n in range(CARDS)]


@kernel
def tower_for(table, rules, card):
    """-1 if the card fits on none."""
    found = -1
    for tower in range(TOWERS):
        if table.tops[tower] < rules.height[card] and (found < 0 or table.tops[tower] > table.tops[found]):
            found = tower
    return found


@kernel
def deal(state, rules):
    for seat in range(rules.players):
        draw_many(state, seat, rules.hand_size)


@kernel
def legal(view):
    """With no card that fits, any card ends the game."""
    fitting = bits(0)
    for card in held(view.hand):
        fitting |= when(tower_for(view.table, view.rules, card) >= 0, only(card))
    return fitting if fitting else held(view.hand)


@kernel
def apply(state, rules, card):
    table, tower = state.table, tower_for(state.table, rules, card)
    if tower < 0:
        finish(state, STUCK, NOBODY)
        return
    take(state, table.seat, card)
    put(table.floors, card)
    table.tops[tower] = rules.height[card]
    draw(state, table.seat)
    table.seat = (table.seat + 1) % rules.players
    if table.floors.size >= rules.goal:
        finish(state, BUILT, 0)  # any seat's win is the whole table's


@kernel
def resample(world, rules, seat, unseen):
    for place in range(world.table.floors.size):
        unseen[world.table.floors.cards[place]] -= 1
    restock(world, rules, unseen)
    redeal(world, rules)


@kernel
def jump(view, card):
    """How far above its tower's top the card is."""
    tower = tower_for(view.table, view.rules, card)
    return view.rules.height[card] - view.table.tops[tower] if tower >= 0 else 0


GAME = Game(
    "towers",
    title="Towers",
    rules=[
        Rule("players", 2, "players at the table", low=1, high=4),
        Rule("hand_size", 4, "cards in a hand", low=2, high=8),
        Rule("goal", 22, "this many floors win", low=5, high=40),
    ],
    sides="all",
    kinds=dict.fromkeys(KINDS, ""),
    cards=cards,
    traits=["height"],
    table={"tops": (int, TOWERS), "floors": Pile},
    endings={"built": "the floors were built", "stuck": "a player had no card that fits"},
    standing_unit="floors",
    deal=deal,
    legal=legal,
    apply=apply,
    standing=lambda state, rules, seat: state.table.floors.size,
    resample=resample,
    words=[jump],
)
