"""Kutyavilág's vocabulary for strategy files. A face-down dog that I have not seen is guessed at two paws."""

from simulator.kit import NO_CARD, View, bits, held, kernel, load

from .deck import CAT, LEASH, NO_ACTION, SNIFF, WHISTLE
from .play import cat_victims
from .rounds import REDRAW, seat_after
from .rows import SEATS, has, kin, round_winners, row_of, score_at, worth

GUESS = 2


@kernel
def my_points(view: View) -> int:
    """My reward points."""
    return view.table.points[view.table.seat]


@kernel
def rival_points(view: View) -> int:
    """The most points that any opponent has."""
    most = 0
    for seat in range(SEATS):
        most = max(most, view.table.points[seat] * (seat != view.table.seat))
    return most


@kernel
def points_needed(view: View) -> int:
    """Points that I still need to reach the target."""
    return view.rules.target - my_points(view)


@kernel
def reward(view: View) -> int:
    """The points at stake in this round, with any that were carried over."""
    return view.table.reward


@kernel
def deciding(view: View) -> bool:
    """This is a deciding round."""
    return view.table.deciding


@kernel
def my_plays_left(view: View) -> int:
    """My turns left in this round, this one included."""
    return view.rules.plays_per_round - view.table.lap


@kernel
def last_play(view: View) -> bool:
    """Nobody plays after me in this round."""
    table = view.table
    return (my_plays_left(view) == 1) & (seat_after(table.playing, table.seat) == table.starter)


@kernel
def my_cards(view: View) -> int:
    """Cards in my hand."""
    return view.table.hand_sizes[view.table.seat]


@kernel
def hand_paws(view: View) -> int:
    """Paws on all the dogs in my hand."""
    total = 0
    for card in range(view.rules.cards):
        total += view.rules.paws[card] * view.hand.counts[card]
    return total


@kernel
def hand_attacks(view: View) -> int:
    """Barks, whistles and cats in my hand."""
    total = 0
    for card in load(view.rules.attacks):
        total += view.hand.counts[card]
    return total


@kernel
def hand_pairs(view: View) -> int:
    """Dogs in my hand that have an identical one beside them, not counting the first of each."""
    total = 0
    for dog in held(view.hand) & load(view.rules.dogs):
        total += view.hand.counts[dog] - 1
    return total


@kernel
def _shown_pack(view: View, seat: int) -> int:
    return view.table.packs[seat].score + GUESS * len(bits(view.table.face_down & row_of(seat)))


@kernel
def _my_row(view: View) -> tuple[int, int]:
    """The score and the breeds of my row, with the face-down dogs that I know."""
    table = view.table
    score, breeds = _shown_pack(view, table.seat), table.packs[table.seat].breeds
    for place in bits(table.face_down & view.me.known & row_of(table.seat)):
        score += worth(breeds, view.rules, view.me.dogs[place]) - GUESS
        breeds |= view.rules.breed[view.me.dogs[place]] << (8 * (place & 7))
    return score, breeds


@kernel
def my_pack(view: View) -> int:
    """What my row scores."""
    return _my_row(view)[0]


@kernel
def rival_pack(view: View) -> int:
    """What the best opposing row seems to score."""
    best = 0
    for seat in range(SEATS):
        best = max(best, _shown_pack(view, seat) * (seat != view.table.seat))
    return best


@kernel
def dog(view: View, card: int) -> bool:
    """The card is a dog."""
    return view.rules.paws[card] > 0


@kernel
def paws(view: View, card: int) -> int:
    """The card's paws: 0 for an action."""
    return view.rules.paws[card]


@kernel
def bonus(view: View, card: int) -> int:
    """The breed bonus that this dog would add to my row."""
    table, rules = view.table, view.rules
    others = kin(table.packs[table.seat].breeds, rules.breed[card])
    for place in bits(table.face_down & view.me.known & row_of(table.seat)):
        others += rules.breed[view.me.dogs[place]] == rules.breed[card]
    return dog(view, card) * rules.bonus_step[others]


@kernel
def copies(view: View, card: int) -> int:
    """How many of exactly this card I hold."""
    return view.hand.counts[card]


@kernel
def kin_in_hand(view: View, card: int) -> int:
    """Other dogs of this breed in my hand."""
    total = 0
    for other in held(view.hand) & load(view.rules.of_breed[view.rules.breed[card]]):
        total += view.hand.counts[other]
    return total - dog(view, card)


@kernel
def _dog_at(view: View, place: int) -> int:
    return view.me.dogs[place] if has(view.me.known, place) else view.table.dogs[place]


@kernel
def _paws_at(view: View, place: int) -> int:
    known = _dog_at(view, place)
    return view.rules.paws[known] + GUESS * (known == NO_CARD)


@kernel
def _loss_at(view: View, place: int) -> int:
    shown = view.table.dogs[place]
    others = max(0, kin(view.table.packs[place >> 3].breeds, view.rules.breed[shown]) - 1)
    return _paws_at(view, place) + view.rules.bonus_step[others] * (shown != NO_CARD)


@kernel
def cat_paws(view: View, card: int) -> int:
    """For a cat, the paws that it would chase away in all."""
    total = 0
    for place in bits(cat_victims(view.table, view.table.seat) * (view.rules.action[card] == CAT)):
        total += _paws_at(view, place)
    return total


@kernel
def loose_dogs(view: View) -> int:
    """Opponents' dogs that a bark or a whistle could reach."""
    return len(bits(view.table.taken & ~view.table.leashed & ~row_of(view.table.seat)))


@kernel
def face_down(view: View, card: int, option: int) -> bool:
    """The dog goes face down."""
    return dog(view, card) & (option == 1)


@kernel
def redrawing(view: View, card: int, option: int) -> bool:
    """Between rounds: the move is to swap my whole hand."""
    return (view.table.decision == REDRAW) & (option == 1)


@kernel
def has_target(view: View, card: int, option: int) -> bool:
    """The card is a sniff, bark, whistle or leash with something to use it on."""
    return (view.rules.action[card] != NO_ACTION) & (option >= 0)


@kernel
def _on_dog(view: View, card: int, option: int) -> bool:
    return has_target(view, card, option) & (view.rules.action[card] != SNIFF)


@kernel
def _target_seat(view: View, card: int, option: int) -> int:
    return option if view.rules.action[card] == SNIFF else option >> 3


@kernel
def target_paws(view: View, card: int, option: int) -> int:
    """Paws of the target dog."""
    return _paws_at(view, option) if _on_dog(view, card, option) else 0


@kernel
def target_worth(view: View, card: int, option: int) -> int:
    """What the target dog seems to add to its row, breed bonus included."""
    return _loss_at(view, option) if _on_dog(view, card, option) else 0


@kernel
def target_is_mine(view: View, card: int, option: int) -> bool:
    """The target dog is in my own row."""
    return _on_dog(view, card, option) & (option >> 3 == view.table.seat)


@kernel
def target_face_down(view: View, card: int, option: int) -> bool:
    """The target dog lies face down."""
    return _on_dog(view, card, option) and has(view.table.face_down, option)


@kernel
def target_pack(view: View, card: int, option: int) -> int:
    """What the targeted player's row seems to score."""
    return _shown_pack(view, _target_seat(view, card, option)) if has_target(view, card, option) else 0


@kernel
def target_points(view: View, card: int, option: int) -> int:
    """The targeted player's reward points."""
    return view.table.points[_target_seat(view, card, option)] if has_target(view, card, option) else 0


@kernel
def target_cards(view: View, card: int, option: int) -> int:
    """Cards in the targeted player's hand."""
    return view.table.hand_sizes[_target_seat(view, card, option)] if has_target(view, card, option) else 0


@kernel
def _rows_after(view: View, card: int, option: int) -> tuple[int, int]:
    """The places that the move empties, and the place of a dog that it whistles, or -1."""
    action = view.rules.action[card]
    if action == CAT:
        return cat_victims(view.table, view.table.seat), -1
    if _on_dog(view, card, option) and action != LEASH:
        return 1 << option, option if action == WHISTLE else -1
    return 0, -1


@kernel
def _scores_after(view: View, card: int, option: int) -> int:
    """Each pack's score after the move, a byte each, from all the dogs that I know."""
    table, rules, scores = view.table, view.rules, 0
    emptied, whistled = _rows_after(view, card, option)
    gone, down = emptied & ~table.face_down, table.face_down & ~emptied
    for seat in range(SEATS):
        scores += (table.packs[seat].score + GUESS * len(bits(down & ~view.me.known & row_of(seat)))) << (8 * seat)
    for place in bits(gone):
        scores -= _loss_at(view, place) << (8 * (place >> 3))
    for place in bits(down & view.me.known):
        known = view.me.dogs[place]
        others = kin(table.packs[place >> 3].breeds, rules.breed[known])
        for other in bits(row_of(place >> 3) & (gone | (down & view.me.known & ((1 << place) - 1)))):
            others += (rules.breed[_dog_at(view, other)] == rules.breed[known]) * (1 - 2 * has(gone, other))
        scores += (rules.paws[known] + rules.bonus_step[others]) << (8 * (place >> 3))
    joining = _dog_at(view, whistled) if whistled >= 0 else card
    if dog(view, joining):
        return scores + (worth(_my_row(view)[1], rules, joining) << (8 * table.seat))
    return scores + (GUESS * (whistled >= 0) << (8 * table.seat))


@kernel
def wins_round(view: View, card: int, option: int) -> bool:
    """As far as I can see, I would win the round if it ended with this move."""
    table = view.table
    return has(round_winners(view.rules, table.playing, _scores_after(view, card, option)), table.seat)


@kernel
def tied(view: View, card: int, option: int) -> bool:
    """As far as I can see, the move leaves my pack level with another."""
    table, scores, level = view.table, _scores_after(view, card, option), 0
    for seat in bits(table.playing):
        level += score_at(scores, seat) == score_at(scores, table.seat)
    return level > 1


@kernel
def match_point(view: View) -> bool:
    """Winning this round would win me the game."""
    left, after = view.table.rewards_left, my_points(view) + reward(view)
    final = (after >= view.rules.target) | (left[0] + left[1] + left[2] == 0)
    return deciding(view) | (final & (after > rival_points(view)))


WORDS = [
    my_points, rival_points, points_needed, reward, deciding, match_point, my_plays_left, last_play, my_cards,
    hand_paws, hand_attacks, hand_pairs, my_pack, rival_pack, loose_dogs, dog, paws, bonus, copies, kin_in_hand,
    cat_paws, face_down, has_target, target_paws, target_worth, target_is_mine, target_face_down, target_pack,
    target_points, target_cards, wins_round, tied, redrawing,
]  # fmt: skip
