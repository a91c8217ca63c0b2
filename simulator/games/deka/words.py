"""Deka's vocabulary for strategy files. `card` is NO_CARD when the move is to draw."""

from simulator.kit import NO_CARD, Mask, View, Word, bits, held, kernel, load, only, when

from .play import COLOUR, NO_REQUEST, fitting
from .rules import ASK, COLOURS, DIE, EFFECT_FIRST, GREY, NUMBER, ONE_TURN, STAR

# Sets of card numbers, as bits. `cards` lists the four grey cards first, then seven stars and seven plus1s.
PLUS2_CARD, PLUS3_CARD, STAR_CARDS = 0b0001, 0b0010, 0b1111111 << 4
LEVEL_CARDS = 0b0100 | STAR_CARDS | STAR_CARDS << 7  # the die, stars and plus1s leave a hand about as large


@kernel
def my_cards(view: View) -> int:
    """Cards in my hand."""
    return view.table.hand_sizes[view.table.seat]


@kernel
def their_cards(view: View) -> int:
    """Cards in the opponent's hand."""
    return view.table.hand_sizes[1 - view.table.seat]


@kernel
def i_need(view: View) -> int:
    """Cards that I still need to reach the target."""
    return view.rules.target - my_cards(view)


@kernel
def they_need(view: View) -> int:
    """Cards that the opponent still needs to reach the target."""
    return view.rules.target - their_cards(view)


@kernel
def drawing(view: View, card: int) -> bool:
    """The move is to draw instead of playing."""
    return card == NO_CARD


@kernel
def copies(view: View, card: int) -> int:
    """How many of exactly this card I hold."""
    return 0 if card == NO_CARD else view.hand.counts[card]


@kernel
def _pending(view: View) -> bool:
    return view.table.decision != COLOUR  # once a colour is asked for, the card has already been played


@kernel
def _drawable(view: View) -> int:
    return view.rules.deck.size - my_cards(view) - their_cards(view) - 1


@kernel
def _die_gain(view: View, seat: int) -> float:
    hand, total = view.table.hands[seat], 0
    for number in range(1, view.rules.die_sides + 1):
        shed = 0
        for colour in range(7):
            card = view.rules.numbered[number, colour]
            shed += 0 if card == NO_CARD else hand.counts[card]
        total += (shed == 0) - shed
    return total / view.rules.die_sides


@kernel
def _sure_gain(view: View, card: int) -> int:
    if card == NO_CARD:
        return min(1, _drawable(view))
    return _pending(view) * (min(view.rules.draws[card], _drawable(view) + 1) + (view.rules.kind[card] == STAR) - 1)


@kernel
def gain(view: View, card: int) -> float:
    """How much my hand grows by the move, on average: -1 for a number, 2 for a plus3, 1 for drawing."""
    return _sure_gain(view, card) + (_die_gain(view, view.table.seat) if view.rules.kind[card] == DIE else 0.0)


@kernel
def their_gain(view: View, card: int) -> float:
    """How much the opponent's hand grows by the move, on average: -1 for a star."""
    kind = view.rules.kind[card]
    return _die_gain(view, 1 - view.table.seat) if kind == DIE else -1.0 * (kind == STAR)


@kernel
def loses(view: View, card: int) -> bool:
    """The move is sure to leave me without cards."""
    last = (my_cards(view) == 1) & (card != NO_CARD) & _pending(view)
    kind = view.rules.kind[card]
    return last & ((kind == NUMBER) | (kind == ASK) | (view.rules.last_card != EFFECT_FIRST))


@kernel
def wins(view: View, card: int) -> bool:
    """The move is sure to win: it reaches the target, or steals the opponent's last card."""
    robs = (view.rules.kind[card] == STAR) & (their_cards(view) == 1)
    return (robs | (_sure_gain(view, card) >= i_need(view))) & (not loses(view, card))


@kernel
def colour(view: View, card: int, option: int) -> int:
    """The colour that the move leaves to follow: the one requested, or else the top card's."""
    return option if card != NO_CARD and option >= 0 else view.rules.colour[view.table.top if card == NO_CARD else card]


@kernel
def _fits_next(view: View, card: int, option: int) -> Mask:
    table = view.table
    if card == NO_CARD:
        return fitting(view.rules, table.top, NO_REQUEST if view.rules.request_lasts == ONE_TURN else table.request)
    return fitting(view.rules, card, option)


@kernel
def _replies(view: View, card: int, option: int) -> Mask:
    return held(view.table.hands[1 - view.table.seat]) & _fits_next(view, card, option)


@kernel
def _kept(view: View, card: int) -> Mask:
    return held(view.hand) - when((copies(view, card) == 1) & _pending(view), only(card))


@kernel
def _has(cards: Mask, wanted: int) -> bool:
    return bool(cards & bits(wanted))


@kernel
def _best_gain(view: View, fits: Mask) -> int:
    draws = (not fits) | (not view.rules.must_play)
    return max(3 * _has(fits, PLUS3_CARD), 2 * (draws | _has(fits, PLUS2_CARD)), 1 * _has(fits, LEVEL_CARDS)) - 1


@kernel
def their_choices(view: View, card: int, option: int) -> int:
    """Different cards that the opponent could play in reply."""
    return len(_replies(view, card, option))


@kernel
def their_best_gain(view: View, card: int, option: int) -> int:
    """The most that the opponent's hand can grow in reply: 1 if they draw, -1 if they must throw a card away."""
    return _best_gain(view, _replies(view, card, option))


@kernel
def they_can_steal(view: View, card: int, option: int) -> bool:
    """The opponent could reply with a star."""
    return _has(_replies(view, card, option), STAR_CARDS)


@kernel
def they_can_win(view: View, card: int, option: int) -> bool:
    """The opponent could reach the target in reply."""
    return their_best_gain(view, card, option) >= they_need(view) + (view.rules.kind[card] == STAR)


@kernel
def my_next_gain(view: View, card: int, option: int) -> int:
    """The most that my hand can grow on my next turn, if the colour stays."""
    return _best_gain(view, _kept(view, card) & _fits_next(view, card, option))


@kernel
def _in_colour(view: View, seat: int, shade: int) -> int:
    hand, count = view.table.hands[seat], 0
    for card in load(view.rules.of_colour[shade]):
        count += hand.counts[card]
    return count


@kernel
def mine_in_colour(view: View, card: int, option: int) -> int:
    """Cards of that colour left in my hand after the move."""
    shade = colour(view, card, option)
    return _in_colour(view, view.table.seat, shade) - (card != NO_CARD and option < 0)


@kernel
def theirs_in_colour(view: View, card: int, option: int) -> int:
    """Cards of that colour in the opponent's hand."""
    return _in_colour(view, 1 - view.table.seat, colour(view, card, option))


@kernel
def grey(view: View, card: int) -> bool:
    """The card is grey."""
    return card != NO_CARD and view.rules.colour[card] == GREY


WORDS = [
    my_cards, their_cards, i_need, they_need, drawing, grey, copies, gain, their_gain, wins, loses,
    Word(colour, (*COLOURS, "grey")), mine_in_colour, theirs_in_colour, their_choices, their_best_gain,
    they_can_steal, they_can_win, my_next_gain,
]  # fmt: skip
