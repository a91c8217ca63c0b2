"""The course of a game of Kutyavilág: whose turn it is, scoring a round, and getting ready for the next."""

from typing import Any

from simulator.kit import (
    NOBODY,
    UNFINISHED,
    Decision,
    Rules,
    State,
    below,
    bits,
    draw_many,
    end_round,
    finish,
    greatest_byte,
    kernel,
    lift,
    lowest,
    note,
    put,
    rarely,
    reshuffle,
)  # fmt: skip

from .rows import CARDS, IN_ROW, ON_LEASH, ROW, SEATS, discard_shown, forget_hand, has, join, round_winners
from .rules import CARRY, FIXED, ROTATE

DECISIONS = [
    Decision("play", "turn"),
    Decision("face", "option", ["face_up", "face_down"], bans=["face_down"]),
    Decision("target", "option", ROW, per_player=True),
    Decision("redraw", "other", ["keep", "redraw"], bans=["redraw"]),
    Decision("discard", "card"),
]
PLAY, FACE, TARGET, REDRAW, DISCARD = range(5)
ENDINGS = {
    "target": "a player reached the target",
    "rewards_out": "the rewards ran out",
    "decider": "a deciding round settled a tie",
}
REACHED_TARGET, REWARDS_OUT, DECIDER = range(3)
EVENTS = {
    "tie_upsets": "rounds that a tie gave to a weaker pack",
    "unclaimed_rounds": "rounds that nobody won",
    "lost_turns": "turns lost to an empty hand",
    "redraws": "hands redrawn",
    "reshuffles": "reshuffles of the discard pile",
}
TIE_UPSET, UNCLAIMED_ROUND, LOST_TURN, REDRAWN, RESHUFFLE = range(5)


@kernel
def seat_after(playing: int, seat: int) -> int:
    """The next of these seats round the table."""
    return lowest(bits((playing | (playing << 8)) & (-2 << seat))) & 7


@kernel
def draw_cards(state: State, rules: Rules, seat: int, count: int) -> None:
    while True:
        count -= draw_many(state, seat, count)
        if not rarely(count > 0) or state.table.discards == 0:
            return
        reshuffle(state, rules, state.hidden.discards)
        note(state, RESHUFFLE)
        state.table.discards = 0
        for card in range(CARDS):
            state.table.shown[card] = 0
        for other in range(rules.players):
            for card in range(CARDS):
                state.seats[other].discarded[card] = 0


@kernel
def discard_unseen(state: State, seat: int, card: int) -> None:
    put(state.hidden.discards, card)
    state.table.discards += 1
    state.seats[seat].discarded[card] += 1


@kernel
def turn_up_reward(state: State, rules: Rules) -> None:
    left = state.table.rewards_left
    n = below(state.luck.rewards, left[0] + left[1] + left[2])
    kind = (n >= left[0]) + (n >= left[0] + left[1])
    left[kind] -= 1
    state.table.reward += rules.reward_points[kind]


@kernel
def reveal(state: State, rules: Rules) -> int:
    """Score the rows, and say which seats won."""
    table, scores = state.table, 0
    for place in bits(table.face_down):
        join(table.packs[place >> 3], rules, place, state.hidden.dogs[place])
    for seat in range(SEATS):
        table.last_scores[seat] = table.packs[seat].score
        scores |= table.packs[seat].score << (8 * seat)
    winners = round_winners(rules, table.playing, scores)
    note(state, UNCLAIMED_ROUND, winners == 0)
    note(state, TIE_UPSET, (winners != 0) & (greatest_byte(scores, winners) < greatest_byte(scores, -1)))
    return winners


@kernel
def clear_rows(state: State) -> None:
    table = state.table
    for place in bits(table.taken):
        lift(state.hidden.dogs[place], IN_ROW, place >> 3)
        discard_shown(state, state.hidden.dogs[place])
    for place in bits(table.leashed):
        lift(table.leashes[place], ON_LEASH, NOBODY)
        discard_shown(state, table.leashes[place])
    table.taken = table.leashed = table.face_down = 0
    for seat in range(SEATS):
        table.packs[seat].score = table.packs[seat].breeds = state.seats[seat].known = 0
        table.filled[seat] = table.laid_down[seat] = 0


@kernel
def award(state: State, rules: Rules, winners: int) -> None:
    """Hand out the reward, and end the game or call a deciding round if it is time."""
    table, most, leaders = state.table, 0, 0
    for seat in range(SEATS):
        table.points[seat] += table.reward * has(winners, seat)
        most = max(most, table.points[seat])
    if winners or rules.unclaimed_reward != CARRY:
        table.reward = 0
    if most < rules.target and table.rewards_left[0] + table.rewards_left[1] + table.rewards_left[2]:
        return
    for seat in range(rules.players):
        leaders |= (table.points[seat] == most) << seat
    if len(bits(leaders)) == 1:
        finish(state, REACHED_TARGET if most >= rules.target else REWARDS_OUT, bits(leaders)[0])
    else:
        table.deciding, table.playing, table.reward = True, leaders, 0


@kernel
def score_round(state: State, rules: Rules) -> None:
    table = state.table
    winners = table.last_winners = reveal(state, rules)
    sole = len(bits(winners)) == 1
    clear_rows(state)
    end_round(state, bits(winners))
    if not table.deciding:
        award(state, rules, winners)
    elif sole:
        finish(state, DECIDER, bits(winners)[0])
    if not table.over and table.rounds >= rules.max_rounds:
        finish(state, UNFINISHED, NOBODY)
    if table.over:
        return

    if rules.starter == FIXED:
        starter = 0
    elif rules.starter == ROTATE:
        starter = table.starter + 1
    else:
        starter = bits(winners)[0] if sole else table.starter
    seat = table.seat = table.starter = starter if has(table.playing, starter) else seat_after(table.playing, starter)
    for _ in bits(table.playing):
        draw_cards(state, rules, seat, rules.hand_size - table.hand_sizes[seat])
        seat = seat_after(table.playing, seat)


@kernel
def pass_turn(table: Any) -> None:
    table.seat = seat_after(table.playing, table.seat)
    table.lap += table.seat == table.starter


@kernel
def ask_between_rounds(state: State, rules: Rules) -> bool:
    """Go on from a seat that has had its chance to redraw. False if nobody is to be asked, and a round has begun."""
    table = state.table
    while not rarely(table.hand_sizes[table.seat] > rules.hand_size):
        table.seat = seat_after(table.playing, table.seat)
        if table.seat == table.starter:
            if not table.deciding:
                turn_up_reward(state, rules)
            table.lap = 0
            return False
        table.decision = REDRAW
        if rules.redraw:
            return True
    forget_hand(state, table.seat)
    table.decision = DISCARD
    return True


@kernel
def go_on(state: State, rules: Rules, between_rounds: bool) -> None:
    """Carry the game forward to its next decision or its end."""
    table = state.table
    while not (between_rounds and ask_between_rounds(state, rules)):
        while table.lap < rules.plays_per_round:
            if not rarely(table.hand_sizes[table.seat] == 0):
                table.decision = PLAY
                return
            note(state, LOST_TURN)
            pass_turn(table)
        score_round(state, rules)
        if table.over:
            return
        table.decision, between_rounds = REDRAW, True
        if rules.redraw:
            return


@kernel
def deal(state: State, rules: Rules) -> None:
    table = state.table
    table.playing = (1 << rules.players) - 1
    table.points[0] = rules.head_start
    table.rewards_left[0] = rules.rewards_bowl
    table.rewards_left[1] = rules.rewards_ball
    table.rewards_left[2] = rules.rewards_bone
    for seat in range(rules.players):
        draw_many(state, seat, rules.hand_size)
    turn_up_reward(state, rules)


@kernel
def standing(state: State, rules: Rules, seat: int) -> int:
    return state.table.points[seat]


@kernel
def progress(state: State, rules: Rules) -> float:
    table, most = state.table, 0
    for seat in range(rules.players):
        most = max(most, table.points[seat])
    return max(most / rules.target, table.rounds / (rules.rewards_bowl + rules.rewards_ball + rules.rewards_bone))
