"""Champions, with roles. In turn, play a card to hurt the other champion, and draw. Each role has a knack of its own.
Whoever first brings the other's health to nothing wins."""

from pakli.kit import *

ROLES = {
    "knight": "has armour that takes 1 from each arrow",
    "archer": "hits 1 harder with each arrow",
    "witch": "hits 2 harder with each spell",
    "giant": "has more health",
}
KNIGHT, ARCHER, WITCH, GIANT = range(4)  # roles are numbered in that order
SWORD, ARROW, SPELL = range(3)
DECK = {"sword": (14, 3), "arrow": (16, 2), "spell": (10, 1)}  # copies, and force


@kernel
def deal(state, rules):
    for seat in range(2):  # the roles are already given out
        state.table.health[seat] = rules.health + rules.giant_extra * (state.table.roles[seat] == GIANT)
        draw_many(state, seat, 3)


@kernel
def damage(table, rules, card):
    mine, theirs, kind = table.roles[table.seat], table.roles[1 - table.seat], rules.kind[card]
    if kind == ARROW:
        return rules.force[card] + (mine == ARCHER) - (theirs == KNIGHT)
    return rules.force[card] + 2 * (kind == SPELL and mine == WITCH)


@kernel
def apply(state, rules, card):
    table, seat = state.table, state.table.seat
    table.health[1 - seat] -= damage(table, rules, card)
    take(state, seat, card)
    put(table.played, card)
    draw(state, seat)
    table.seat = 1 - seat
    if table.health[1 - seat] <= 0:
        finish(state, 0, seat)
    elif table.hand_sizes[1 - seat] == 0:
        finish(state, 1, NOBODY)


@kernel
def hurts(view, card):
    """The health that the card would take."""
    return damage(view.table, view.rules, card)


GAME = Game(
    "champions",
    title="Champions",
    rules=[
        Rule("health", 14, "health at the start", low=5, high=30),
        Rule("giant_extra", 6, "the giant's further health", low=0, high=10),
    ],
    roles=ROLES,
    kinds=dict.fromkeys(DECK, ""),
    cards=lambda rules: [Card(kind, kind, copies, {"force": force}) for kind, (copies, force) in DECK.items()],
    traits=["force"],
    table={"health": (int, 2), "played": Pile},
    endings={"fallen": "a champion fell", "no_cards": "the cards ran out"},
    rare=["no_cards"],
    standing_unit="health",
    deal=deal,
    legal=lambda view: held(view.hand),
    apply=apply,
    standing=lambda state, rules, seat: state.table.health[seat],
    words=[hurts],
)
