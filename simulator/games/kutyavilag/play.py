"""What each card of Kutyavilág does.

Moves: a card's number plays or discards it. A dog then goes face up (0) or face down (1). A sniff's target is a seat,
and any other target is a place on the table. Between rounds a hand is kept (0) or redrawn (1). A card stays in the
hand until its option is chosen.
"""

from typing import Any

from simulator.kit import (
    NOBODY,
    Mask,
    Rules,
    State,
    View,
    bits,
    give,
    held,
    kernel,
    lay,
    load,
    no_effect,
    note,
    pull,
    pull_among,
    put,
    put_hand,
    put_many,
    random_card,
    rarely,
    redeal,
    restock,
    seen_by,
    take,
)  # fmt: skip

from .deck import BARK, CAT, LEASH, SNIFF, WHISTLE
from .rounds import (
    DISCARD,
    FACE,
    PLAY,
    REDRAW,
    REDRAWN,
    TARGET,
    discard_unseen,
    draw_cards,
    go_on,
    pass_turn,
)  # fmt: skip
from .rows import (
    ON_LEASH,
    SEATS,
    add_dog,
    discard_shown,
    forget_card,
    forget_hand,
    has,
    remember,
    remembered,
    remove_dog,
    row_of,
)

NO_OPTION = -1


@kernel
def targets(table: Any, rules: Rules, card: int) -> int:
    """As bits. Each action has a test of its own, so that the processor guesses a card wrong at most once."""
    seat, does = table.seat, rules.does[card]
    if rarely(has(does, SNIFF)):
        holders = 0
        for other in range(SEATS):
            holders |= (table.hand_sizes[other] > 0) << other
        return holders & table.playing & ~(1 << seat)
    if rarely(has(does, LEASH)):
        return table.taken & ~table.leashed & row_of(seat)
    if rarely(has(does, BARK)):
        return table.taken & ~table.leashed & ~(row_of(seat) * (not rules.self_bark))
    if rarely(has(does, WHISTLE)):
        return table.taken & ~table.leashed & ~row_of(seat)
    return 0


@kernel
def may_lay_down(table: Any, rules: Rules) -> bool:
    return table.laid_down[table.seat] < rules.face_down_per_round


@kernel
def options(view: View, card: int) -> Mask:
    if view.rules.paws[card]:
        return bits(0b11 * may_lay_down(view.table, view.rules))
    return bits(targets(view.table, view.rules, card))


@kernel
def legal(view: View) -> Mask:
    decision = view.table.decision
    if decision == PLAY or decision == DISCARD:
        return held(view.hand)
    return bits(view.table.choices if decision == TARGET else 0b11)


@kernel
def cat_victims(table: Any, seat: int) -> int:
    """The place of each opponent's last unleashed dog."""
    loose = table.taken & ~table.leashed & ~row_of(seat)
    before = (loose >> 1) & 0x7F7F7F7F7F7F  # within each row, mark every place that comes before a loose dog
    before |= (before >> 1) & 0x7F7F7F7F7F7F
    before |= (before >> 2) & 0x3F3F3F3F3F3F
    before |= (before >> 4) & 0x0F0F0F0F0F0F
    return loose & ~before


@kernel
def sniff(state: State, seat: int, victim: int) -> None:
    card = random_card(state, victim, state.luck.steals)
    take(state, victim, card)
    give(state, seat, card)
    forget_hand(state, victim)
    remember(state, victim, seat, card)


@kernel
def whistle(state: State, rules: Rules, seat: int, place: int) -> None:
    table = state.table
    face_down = has(table.face_down, place)
    known = (not face_down) | rules.peek_whistled | has(state.seats[seat].known, place)
    dog = remove_dog(state, rules, place)
    new_place = add_dog(state, rules, seat, dog, face_down, known)
    if face_down:
        table.laid_by[new_place] = table.laid_by[place]
        for other in range(rules.players):
            if has(state.seats[other].known, place):
                state.seats[other].known |= 1 << new_place
                state.seats[other].dogs[new_place] = dog
                seen_by(dog, 1 << other)


@kernel
def play_dog(state: State, rules: Rules, seat: int, dog: int, face_down: bool) -> None:
    place = add_dog(state, rules, seat, dog, face_down, True)
    state.table.laid_down[seat] += face_down
    state.table.laid_by[place] = seat
    state.table.lost_unseen[seat] |= face_down
    forget_card(state, seat, state.table.dogs[place])


@kernel
def play_action(state: State, rules: Rules, seat: int, card: int, target: int) -> None:
    table, action, worked = state.table, rules.action[card], target != NO_OPTION
    forget_card(state, seat, card)
    if action == CAT or (action == BARK and worked):
        victims = cat_victims(table, seat) if action == CAT else 1 << target
        worked = victims != 0
        for place in bits(victims):
            discard_shown(state, remove_dog(state, rules, place))
    elif worked:
        if action == LEASH:
            table.leashed |= 1 << target
            table.leashes[target] = card
            lay(card, ON_LEASH, NOBODY)
            seen_by(card, -1)
        elif action == SNIFF:
            sniff(state, seat, target)
        else:
            whistle(state, rules, seat, target)
    if rules.draws[card]:
        before = table.hand_sizes[seat]
        draw_cards(state, rules, seat, rules.draws[card] + 0)
        worked |= table.hand_sizes[seat] > before
    if not worked:
        no_effect(state, rules, card)
    if action != LEASH or target == NO_OPTION:
        discard_shown(state, card)


@kernel
def redraw(state: State, rules: Rules, seat: int) -> None:
    me, pile, before = state.seats[seat], state.hidden.discards, state.hidden.discards.size
    note(state, REDRAWN)
    forget_hand(state, seat)
    put_hand(state, seat, pile)
    for place in range(before, pile.size):
        me.discarded[pile.cards[place]] += 1
    state.table.discards += pile.size - before
    draw_cards(state, rules, seat, rules.hand_size)


@kernel
def apply(state: State, rules: Rules, move: int) -> None:
    table, seat, decision = state.table, state.table.seat, state.table.decision
    me = state.seats[seat]
    if decision == REDRAW:
        if move:
            redraw(state, rules, seat)
    elif rarely(decision == DISCARD):
        take(state, seat, move)
        discard_unseen(state, seat, move)
    else:
        card, option = me.card + 0, move
        if decision == PLAY:
            card, option, choices = move, NO_OPTION, targets(table, rules, move)
            if choices:
                me.card, table.decision, table.choices = card, TARGET, choices
                return
            if not rarely(rules.does[card]) and may_lay_down(table, rules):
                me.card, table.decision, table.choices = card, FACE, 0b11
                return
        lap = table.lap
        pass_turn(table)  # early, so that the processor can begin on the next turn
        take(state, seat, card)
        if rules.paws[card]:
            play_dog(state, rules, seat, card, option == 1)
        else:
            play_action(state, rules, seat, card, option)
            if rarely(rules.free[card]) and table.hand_sizes[seat]:
                table.seat, table.lap, table.decision = seat, lap, PLAY
                return
        if not (rarely(table.lap >= rules.plays_per_round) or rarely(table.hand_sizes[table.seat] == 0)):
            table.decision = PLAY
            return
    go_on(state, rules, decision >= REDRAW)


@kernel
def swapped(state: State, rules: Rules, seat: int) -> None:
    forget_hand(state, seat)


@kernel
def resample(world: State, rules: Rules, seat: int, unseen: Any) -> None:
    table, me, hidden = world.table, world.seats[seat], world.hidden
    for card in range(rules.cards):
        discarded = table.shown[card] + 0 + me.discarded[card]
        put_many(hidden.discards, card, discarded)
        unseen[card] -= discarded
    for place in bits(table.leashed):
        unseen[table.leashes[place]] -= 1
    unknown = table.face_down & ~me.known
    for place in bits(table.taken & ~unknown):
        dog = hidden.dogs[place] = me.dogs[place] if has(table.face_down, place) else table.dogs[place]
        unseen[dog] -= 1
    for thief in range(rules.players):
        for card in remembered(table, me, thief):
            give(world, thief, card)
            table.hand_sizes[thief] -= 1  # it was counted all along
            unseen[card] -= 1
    restock(world, rules, unseen)
    for place in bits(unknown):
        hidden.dogs[place] = pull_among(hidden.pile, world.luck.pile, load(rules.dogs))
    redeal(world, rules)
    while hidden.discards.size < table.discards:
        put(hidden.discards, pull(hidden.pile, world.luck.pile))

    for place in bits(table.face_down):  # what the others would know of these dogs
        for other in bits(((1 << table.laid_by[place]) | (rules.peek_whistled << (place >> 3))) & ~(1 << seat)):
            world.seats[other].known |= 1 << place
            world.seats[other].dogs[place] = hidden.dogs[place]
