"""chips.py as a kernel game, with sides, a score that counts, and roles. It has no words.

Its scores may pass a script's two billion, and it knows the ace by its number. The roles matter only with `knacks`.
With `named`, the win goes to the first seat with the highest figure, or to all such seats, whatever their sides score.
"""

from pakli.kit import *

VALUES, ACE = [0, 1, 1, 2, 3, 4, 5, 12], 7
NAMES, KINDS = [*"0123456", "ace"], ["plain"] * 7 + ["ace"]
SIDES = {"pairs": [[0, 2], [1, 3]], "one_against_three": {"fox": [0], "geese": [1, 2, 3]}, "together": "all"}
ROLES = {"plain": "has no knack", "strong": "adds 3", "weak": "loses 1", "contrary": "counts down from 12"}
STRONG, WEAK, CONTRARY = range(1, 4)
FIRST, ALL = range(1, 3)


@kernel
def deal(state, rules):
    for seat in range(4):
        draw_many(state, seat, 2)


@kernel
def figure(rules, role, card):
    value = rules.value[card]
    if rules.knacks and role == CONTRARY:
        return 12 - value
    if rules.knacks:
        return value + 3 * (role == STRONG) - (role == WEAK)
    return value


@kernel
def apply(state, rules, card):
    table, seat = state.table, state.table.seat
    take(state, seat, card)
    put(table.played, card)
    table.shown[seat] = figure(rules, table.roles[seat], card) + (seat == 0)
    if seat < 3:
        table.seat += 1
        return
    best, highest = max(table.shown[0], table.shown[1], table.shown[2], table.shown[3]), bits(0)
    for other in range(4):
        highest |= when(table.shown[other] == best, only(other))
    if rules.named == ALL:
        finish_shared(state, card == ACE, highest)
    else:
        finish(state, card == ACE, lowest(highest) if rules.named == FIRST else NOBODY)


@kernel
def resample(world, rules, seat, unseen):
    for place in range(world.table.played.size):
        unseen[world.table.played.cards[place]] -= 1
    restock(world, rules, unseen)
    redeal(world, rules)


def derive(rules, setup):
    if rules.deck.size < 8:
        raise PakliError("the deck is too small to deal.")


GAME = Game(
    "kernel_chips",
    rules=[
        Rule("teams", "none", "who plays together", choices=["none", *SIDES]),
        Rule("stake", 1, "chips for each point", low=1, high=2 * 10**9),
        Rule("ante", 4, "chips paid", low=-(2 * 10**9), high=2 * 10**9),
        Rule("knacks", False, "the roles change the figures"),
        Rule("named", "nobody", "whom the game names as winners", choices=["nobody", "first", "all"]),
    ],
    players=4,
    sides=lambda rules: SIDES.get(rules["teams"]),
    best_score="Highest",
    standing_unit="chips",
    roles=ROLES,
    kinds=dict.fromkeys(KINDS, ""),
    cards=lambda rules: [Card(NAMES[n], KINDS[n], 1, {"value": own}) for n, own in enumerate(VALUES)],
    traits=["value"],
    table={"shown": (int, 4), "played": Pile},
    endings={"plain": "all have played", "ace": "the last card was the ace"},
    derive=derive,
    deal=deal,
    legal=lambda view: held(view.hand),
    apply=apply,
    standing=lambda state, rules, seat: state.table.shown[seat] * rules.stake - rules.ante,
    resample=resample,
)
