"""Forage. Play a card, then draw one. Its food goes into your basket, and one that spoils halves the other basket.
The fuller basket wins when the cards run out. The cards are in forage.csv."""

from pakli.kit import NOBODY, Game, PakliError, Pile, Rule, draw, draw_many, finish, held, kernel, put, take


@kernel
def deal(state, rules):
    for seat in range(2):
        draw_many(state, seat, rules.hand_size)


@kernel
def apply(state, rules, card):
    table, seat = state.table, state.table.seat
    take(state, seat, card)
    put(table.played, card)
    table.baskets[seat] += rules.food[card]
    if rules.spoils[card]:
        table.baskets[1 - seat] //= 2
    draw(state, seat)
    table.seat = 1 - seat
    if table.hand_sizes[1 - seat] == 0:
        lead = table.baskets[0] - table.baskets[1]
        finish(state, 0, 0 if lead > 0 else 1 if lead < 0 else NOBODY)


def derive(rules, setup):
    if rules.deck.size < 2 * rules.hand_size:
        raise PakliError("the deck is too small to deal. Add cards, or lower hand_size.")


GAME = Game(
    "forage",
    title="Forage",
    rules=[Rule("hand_size", 3, "cards in a hand", low=1, high=6)],
    cards="forage.csv",
    traits=[
        Rule("food", 0, "what it adds to your basket", low=0, high=9),
        Rule("spoils", False, "it halves the other basket"),
    ],
    derive=derive,
    table={"baskets": (int, 2), "played": Pile},
    endings={"no_cards": "the cards ran out"},
    deal=deal,
    legal=lambda view: held(view.hand),
    apply=apply,
    standing=lambda state, rules, seat: state.table.baskets[seat],
)
