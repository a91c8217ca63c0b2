"""Three roles in a planted circle. Each seat throws a die, and adds 2 if its role beats the other's. The first seat
adds 1 more, and rock its `heft`. Rock also holds a pebble, which does nothing, and so do some others."""

from pakli.kit import *

ROCK, PEBBLE = 0, 0


@kernel
def deal(state, rules):
    for seat in range(2):
        mine, theirs = state.table.roles[seat], state.table.roles[1 - seat]
        if mine == ROCK:
            give(state, seat, pull_among(state.hidden.pile, state.luck.pile, only(PEBBLE)))
        state.table.sums[seat] = 2 * ((mine - theirs) % 3 == 1) + (seat == 0) + rules.heft * (mine == ROCK)
    for seat in range(2):
        draw(state, seat)


@kernel
def apply(state, rules, card):
    table = state.table
    table.sums[table.seat] += below(state.luck.die, 6)
    if table.seat == 1:
        finish(state, 0, 0 if table.sums[0] > table.sums[1] else 1)
    table.seat = 1


GAME = Game(
    "circle",
    rules=[Rule("heft", 0, "what rock adds", low=0, high=9)],
    roles=["rock", "paper", "<b>scissors"],
    kinds={"pebble": "", "leaf": ""},
    cards=lambda rules: [Card("pebble", "pebble", 5), Card("leaf", "leaf", 5)],
    table={"sums": (int, 2)},
    streams=["die"],
    decisions=[Decision("play"), Decision("forgotten", "other", ["yes", "no"])],
    endings={"thrown": "both have thrown"},
    deal=deal,
    legal=lambda view: held(view.hand),
    apply=apply,
    standing=lambda state, rules, seat: state.table.sums[seat],
)
