from showdown import game

GAME = game(
    lambda state, rules, seat: state.table.shown[seat] * rules.stake - rules.ante,
    named=False,
    best_score="Highest",
    standing_unit="chips",
)
