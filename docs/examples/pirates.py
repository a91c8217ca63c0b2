"""Pirates. Play a card, then draw one. A coin adds to your loot, a chest adds a die roll, and a pirate robs the next
player. The first to reach the target wins. If the cards run out, nobody does."""

from pakli.kit import *

COIN, CHEST, PIRATE = range(3)  # kinds are numbered in the order of `kinds`
RICH, NO_CARDS = range(2)  # and endings in the order of `endings`

RULES = [
    Rule("players", 3, "players at the table", low=2, high=4),
    Rule("target", 12, "this much loot wins", low=1, high=50),
    Rule("plunder", 2, "loot that a pirate takes", source="assumed", low=0, high=5, readings=[1, 3]),
    Rule("deck.coin", 30, "coins in the deck", low=12, high=60),
    Rule("deck.chest", 8, "chests in the deck", low=0, high=20),
    Rule("deck.pirate", 10, "pirates in the deck", low=0, high=20),
]


def cards(rules):
    return [Card(kind, kind, rules[f"deck.{kind}"]) for kind in ("coin", "chest", "pirate")]


@kernel
def deal(state, rules):
    for seat in range(rules.players):
        draw_many(state, seat, 3)


@kernel
def legal(view):
    return held(view.hand)


@kernel
def apply(state, rules, card):
    table, seat = state.table, state.table.seat
    following = (seat + 1) % rules.players
    take(state, seat, card)
    put(table.played, card)
    if rules.kind[card] == COIN:
        table.loot[seat] += 1
    elif rules.kind[card] == CHEST:
        table.loot[seat] += 1 + below(state.luck.dice, 6)
    else:
        taken = min(rules.plunder, table.loot[following])
        table.loot[following] -= taken
        table.loot[seat] += taken
        if taken == 0:
            no_effect(state, rules, card)
    draw(state, seat)
    if table.loot[seat] >= rules.target:
        finish(state, RICH, seat)
    elif table.hand_sizes[following] == 0:
        finish(state, NO_CARDS, NOBODY)
    table.seat = following


@kernel
def standing(state, rules, seat):
    return state.table.loot[seat]


@kernel
def resample(world, rules, seat, unseen):  # optional: it switches on the search player
    for place in range(world.table.played.size):
        unseen[world.table.played.cards[place]] -= 1
    restock(world, rules, unseen)
    redeal(world, rules)


@kernel
def next_loot(view):  # optional: a word for strategy files
    """The next player's loot."""
    return view.table.loot[(view.table.seat + 1) % view.rules.players]


GAME = Game(
    "pirates",
    title="Pirates",
    rules=RULES,
    kinds={"coin": "", "chest": "", "pirate": ""},
    cards=cards,
    table={"loot": (int, 4), "played": Pile},
    streams=["dice"],
    endings={"rich": "a player reached the target", "no_cards": "the cards ran out"},
    rare=["no_cards"],  # or else a report warns that it never came up
    deal=deal,
    legal=legal,
    apply=apply,
    standing=standing,
    resample=resample,
    words=[next_loot],
)
