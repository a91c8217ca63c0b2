"""A game with planted card values. Each of two seats plays one of its two cards, and the higher score wins.

A coin makes one seat the favourite, for 1 point. An ace scores 2. Blanks and confetti do nothing.
"""

from pakli.kit import Card, Game, Pile, Rule, below, draw_many, finish, held, kernel, no_effect, note, put, take

ACE = 0
DECK = {"ace": 2, "blank": 3, "confetti": 3}


@kernel
def deal(state, rules):
    state.table.favourite = below(state.luck.coin, 2)
    state.table.scores[state.table.favourite] = 1
    for seat in range(2):
        draw_many(state, seat, 2)


@kernel
def apply(state, rules, card):
    table = state.table
    take(state, table.seat, card)
    put(table.played, card)
    if card == ACE:
        table.scores[table.seat] += 2
        note(state, 0)
    else:
        no_effect(state, rules, card)
    if table.seat == 1:
        finish(state, 0, 0 if table.scores[0] > table.scores[1] else 1)
    table.seat = 1


@kernel
def favoured(view):
    """I am the favourite."""
    return view.table.favourite == view.table.seat


GAME = Game(
    "planted",
    rules=[Rule(f"deck.{kind}", copies, f"{kind} cards", low=0, high=6) for kind, copies in DECK.items()],
    kinds=dict.fromkeys(DECK, ""),
    cards=lambda rules: [Card(kind, kind, rules[f"deck.{kind}"]) for kind in DECK],
    check=lambda rules: "the deck is too small to deal." if sum(rules.values()) < 4 else None,
    table={"favourite": int, "scores": (int, 2), "played": Pile},
    streams=["coin"],
    events={"win_streak": "aces played"},
    endings={"shown": "both seats played"},
    deal=deal,
    legal=lambda view: held(view.hand),
    apply=apply,
    standing=lambda state, rules, seat: state.table.scores[seat],
    words=[favoured],
)
