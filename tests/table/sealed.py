"""A kernel game that gives Pakli no help with its secrets: each seat lays a card face down and makes a sealed bid.

Its own words tell all, and it empties a pile behind the kit's back.
"""

from pakli.kit import Card, Decision, Game, Pile, bits, draw_many, finish, held, kernel, put, take

LAY, BID = range(2)


@kernel
def deal(state, rules):
    for seat in range(2):
        draw_many(state, seat, 3)
        state.seats[seat].laid = -1
    state.hidden.pile.size -= 1
    put(state.hidden.burnt, state.hidden.pile.cards[state.hidden.pile.size])


@kernel
def legal(view):
    return held(view.hand) if view.table.decision == LAY else bits(0b111)


@kernel
def apply(state, rules, move):
    table, seat = state.table, state.table.seat
    if table.decision == LAY:
        take(state, seat, move)
        state.seats[seat].laid, table.decision = move, BID
        return
    state.seats[seat].bid = move
    table.seat, table.decision = 1 - seat, LAY
    if seat == 1:
        finish(state, 0, standing(state, rules, 1) > standing(state, rules, 0))


@kernel
def standing(state, rules, seat):
    return state.seats[seat].laid + state.seats[seat].bid


GAME = Game(
    "sealed",
    rules=[],
    kinds={"gem": ""},
    cards=lambda rules: [Card(f"gem {letter}", "gem", 1) for letter in "ABCDEFGH"],
    private={"laid": int, "bid": int},
    hidden={"burnt": Pile},
    decisions=[Decision("lay"), Decision("bid", "other", ["nothing", "little", "much"])],
    endings={"shown": "both have bid"},
    deal=deal,
    legal=legal,
    apply=apply,
    standing=standing,
    loose_cards=lambda setup, state: [card for card in state.seats.laid if card >= 0],
    say_position=lambda setup, state: ["Mind the gems.", f"Burnt: {setup.cards[state.hidden.burnt.cards[0]].name}."],
    say_result=lambda setup, before, after: [f"Laid: {', '.join(setup.cards[c].name for c in after.seats.laid)}."],
)
