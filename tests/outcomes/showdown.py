"""A game small enough to work out exactly. Each seat plays one of its two cards, and the first seat adds 1.

Played for the win, the sides with the highest mean share it, and a lone side needs a mean of `goal`. Played for chips,
each seat gets its figure times `stake`, less `ante`. `flaw` breaks it in one of the ways that a report must lead with.
"""

from pakli.kit import *

VALUES = [0, 1, 1, 2, 3, 4, 5, 12]
KINDS = ["plain"] * 7 + ["ace"]
TEAMS = ["none", "pairs", "one_against_three", "together", "undeclared"]
NONE, PAIRS, ONE_AGAINST_THREE, TOGETHER, UNDECLARED = range(5)
FLAWS = ["none", "drawn", "stalls", "first_wins", "no_chance", "no_ace"]
DRAWN, STALLS, FIRST_WINS, NO_CHANCE, NO_ACE = range(1, 6)
SIDES = {"pairs": [[0, 2], [1, 3]], "one_against_three": {"fox": [0], "geese": [1, 2, 3]}, "together": "all"}


@kernel
def deal(state, rules):
    for seat in range(rules.players):
        if rules.flaw == NO_CHANCE:
            give(state, seat, pull_among(state.hidden.pile, state.luck.pile, only(seat)))
        else:
            draw_many(state, seat, 2)


@kernel
def mean(table, rules, seat):
    """Of the seat's side, times 12."""
    total = size = 0
    for other in range(rules.players):
        in_pairs = (rules.teams == PAIRS or rules.teams == UNDECLARED) and other % 2 == seat % 2
        in_flock = rules.teams == ONE_AGAINST_THREE and min(seat, other) > 0
        if other == seat or in_pairs or in_flock or rules.teams == TOGETHER:
            total, size = total + table.shown[other], size + 1
    return 12 * total // size


@kernel
def apply(state, rules, card):
    table, seat = state.table, state.table.seat
    take(state, seat, card)
    put(table.played, card)
    table.shown[seat] = rules.value[card] + (seat == 0) * (50 if rules.flaw == FIRST_WINS else 1)
    if seat + 1 < rules.players:
        table.seat += 1
        return
    alone = rules.teams == TOGETHER or rules.players == 1
    best, winners = 12 * rules.goal * alone, bits(0)
    for other in range(rules.players):
        best = max(best, mean(table, rules, other))
    for other in range(rules.players):
        winners |= when(mean(table, rules, other) == best, only(other))
    if rules.flaw == DRAWN and table.shown[1] < 5:
        winners = bits(0)
    if rules.flaw == STALLS and table.shown[1] < 5:
        finish(state, UNFINISHED, NOBODY)
    else:
        ending = rules.value[card] == 12 and rules.flaw != NO_ACE
        finish_shared(state, ending, when(rules.named, winners))


@kernel
def value(view, card):
    """The card's figure."""
    return view.rules.value[card]


def game(standing, named, **more):
    return Game(
        "showdown",
        rules=[
            Rule("players", 4, "seats", low=1, high=4),
            Rule("teams", "none", "who plays together", choices=TEAMS),
            Rule("goal", 4, "what a lone side needs", low=0, high=20),
            Rule("stake", 1, "chips for each point", low=1, high=2 * 10**9),
            Rule("ante", 4, "chips paid", low=-(2 * 10**9), high=2 * 10**9),
            Rule("named", named, "the game names its winners"),
            Rule("flaw", 0, "its place in FLAWS", low=0, high=NO_ACE),
        ],
        check=lambda rules: (
            "needs four." if rules["teams"] not in ("none", "together") and rules["players"] < 4 else None
        ),
        sides=lambda rules: SIDES.get(rules["teams"]),
        kinds=dict.fromkeys(KINDS, ""),
        cards=lambda rules: [Card(str(n), KINDS[n], 1, {"value": own}) for n, own in enumerate(VALUES)],
        traits=["value"],
        table={"shown": (int, 4), "played": Pile},
        endings={"plain": "all have played", "ace": "the last card was the ace"},
        deal=deal,
        legal=lambda view: held(view.hand),
        apply=apply,
        standing=standing,
        words=[value],
        **more,
    )


GAME = game(lambda state, rules, seat: state.table.shown[seat], named=True)
