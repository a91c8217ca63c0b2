"""Pig, a dice game for two. Throw as often as you dare and then bank the sum. A one loses it. 100 in the bank wins."""

from pakli.kit import Decision, Game, Rule, below, bits, finish, kernel

THROW, BANK = range(2)


@kernel
def apply(state, rules, move):
    table, seat = state.table, state.table.seat
    face = 1 + below(state.luck.die, 6) if move == THROW else 0
    if face > 1:
        table.at_stake += face
        return
    table.banked[seat] += table.at_stake * (move == BANK)
    table.at_stake, table.seat = 0, 1 - seat
    if table.banked[seat] >= rules.target:
        finish(state, 0, seat)


@kernel
def at_stake(view):
    """The sum of this go's throws."""
    return view.table.at_stake


@kernel
def missing(view):
    """What my bank lacks of the target."""
    return view.rules.target - view.table.banked[view.table.seat]


GAME = Game(
    "pig",
    rules=[Rule("target", 100, "this much in the bank wins", low=10, high=200)],
    kinds={},
    cards=lambda rules: [],
    table={"banked": (int, 2), "at_stake": int},
    streams=["die"],
    decisions=[Decision("dare", "turn", ["throw", "bank"])],
    endings={"target": "a bank reached the target"},
    deal=lambda state, rules: None,
    legal=lambda view: bits(0b11),
    apply=apply,
    standing=lambda state, rules, seat: state.table.banked[seat],
    words=[at_stake, missing],
)
