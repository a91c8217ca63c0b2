"""Two small games with no words, whose best play is known.

pennies: each seat picks a side of a coin in secret. Seat 1 wins if they differ. Two tails lose for it, and two heads
lose half the time. So each should pick heads two times in three, and seat 1 then wins two games in three.

keys: each seat plays three of its five cards, in turns, and the higher sum wins. A key is worth nothing, but a second
key wins outright. Whoever goes by the sums never finds that.
"""

from pakli.kit import (
    NOBODY,
    Card,
    Decision,
    Game,
    Pile,
    Rule,
    below,
    bits,
    draw_many,
    finish,
    held,
    kernel,
    put,
    redeal,
    restock,
    take,
)  # fmt: skip

PENNIES, KEYS = range(2)
PLAY, CALL = range(2)
HEADS, KEY = 0, 0
WORTH = {"key": 0, "one": 1, "two": 2, "three": 3}


@kernel
def deal(state, rules):
    if rules.sort == PENNIES:
        state.table.decision = CALL
    for seat in range(2):
        draw_many(state, seat, rules.dealt * (rules.sort == KEYS))


@kernel
def legal(view):
    return bits(0b11) if view.table.decision == CALL else held(view.hand)


@kernel
def apply(state, rules, move):
    table, seat = state.table, state.table.seat
    table.seat = 1 - seat
    if table.decision == CALL:
        state.seats[seat].side = move
        if seat == 1:
            lucky = move == HEADS and below(state.luck.coin, 2) == 1
            finish(state, 0, 0 if lucky or move != state.seats[0].side else 1)
        return
    take(state, seat, move)
    put(table.played, move)
    table.sums[seat] += rules.worth[move]
    table.keys[seat] += move == KEY
    if table.keys[seat] == 2 and rules.keys_win:
        finish(state, 1, seat)
    elif table.turns == 6:
        lead = table.sums[0] - table.sums[1]
        finish(state, 0, NOBODY if lead == 0 else 0 if lead > 0 else 1)


@kernel
def resample(world, rules, seat, unseen):
    for place in range(world.table.played.size):
        unseen[world.table.played.cards[place]] -= 1
    restock(world, rules, unseen)
    redeal(world, rules)
    world.seats[1 - seat].side = below(world.luck.coin, 2)


GAME = Game(
    "wagers",
    rules=[
        Rule("sort", "keys", "which game", choices=["pennies", "keys"]),
        Rule("dealt", 5, "cards in a hand", low=3, high=6),
        Rule("keys_win", True, "a second key wins", source="assumed"),
    ],
    kinds=dict.fromkeys(WORTH, ""),
    cards=lambda rules: [Card(name, name, 8, {"worth": worth}) for name, worth in WORTH.items()],
    traits=["worth"],
    table={"sums": (int, 2), "keys": (int, 2), "played": Pile},
    private={"side": int},
    streams=["coin"],
    decisions=[Decision("play"), Decision("call", "other", ["heads", "tails"])],
    endings={"shown": "both seats played", "keys": "two keys were played"},
    deal=deal,
    legal=legal,
    apply=apply,
    standing=lambda state, rules, seat: state.table.sums[seat],
    resample=resample,
)
