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
    kernel,
    lift,
    lowest,
    note,
    put_many,
    reshuffle,
)  # fmt: skip

from .rows import CARDS, IN_ROW, ON_LEASH, ROW, SEATS, discard_shown, forget_hand, has, join, round_winners, score_at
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

# What comes next once a move is made. ASKING means that some seat has a decision.
ASKING, TURN, SCORING, SWAP, TRIM, NEW_ROUND = range(6)


@kernel
def seat_after(playing: int, seat: int) -> int:
    """The next of these seats round the table."""
    return lowest(bits((playing | (playing << 8)) & (-2 << seat))) & 7


@kernel
def draw_cards(state: State, rules: Rules, seat: int, count: int) -> None:
    while True:
        count -= draw_many(state, seat, count)
        if count <= 0 or state.table.discards == 0:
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
def discard_unseen(state: State, seat: int, card: int, copies: int) -> None:
    put_many(state.hidden.discards, card, copies)
    state.table.discards += copies
    state.seats[seat].discarded[card] += copies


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
    table, scores, best = state.table, 0, 0
    for place in bits(table.face_down):
        join(table.packs[place >> 3], rules, place, state.hidden.dogs[place])
    for seat in range(SEATS):
        table.last_scores[seat] = table.packs[seat].score
        scores |= table.packs[seat].score << (8 * seat)
        best = max(best, table.packs[seat].score)
    winners = round_winners(rules, table.playing, scores)
    note(state, UNCLAIMED_ROUND, winners == 0)
    note(state, TIE_UPSET, winners != 0 and score_at(scores, bits(winners)[0]) < best)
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
def pass_turn(table: Any, rules: Rules) -> int:
    table.seat = seat_after(table.playing, table.seat)
    table.lap += table.seat == table.starter
    return SCORING if table.lap == rules.plays_per_round else TURN


@kernel
def go_on(state: State, rules: Rules, stage: int) -> None:
    """Carry the game forward to its next decision or its end."""
    table = state.table
    while stage != ASKING:
        if stage == TURN:
            if table.hand_sizes[table.seat]:
                table.decision = PLAY
                return
            note(state, LOST_TURN)
            stage = pass_turn(table, rules)
        elif stage == SCORING:
            score_round(state, rules)
            stage = ASKING if table.over else SWAP
        elif stage == SWAP:
            table.decision = REDRAW
            stage = ASKING if rules.redraw else TRIM
        elif stage == TRIM:
            if table.hand_sizes[table.seat] > rules.hand_size:
                forget_hand(state, table.seat)
                table.decision = DISCARD
                return
            table.seat = seat_after(table.playing, table.seat)
            stage = NEW_ROUND if table.seat == table.starter else SWAP
        else:
            if not table.deciding:
                turn_up_reward(state, rules)
            table.lap, stage = 0, TURN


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
