"""Deka's vocabulary for strategy files. `card` is NO_CARD when the move is to draw."""

from simulator.kit import NO_CARD, Mask, View, Word, bits, held, kernel, load, only, when

from .deck import COLOURS, GREY
from .play import COLOUR, NO_REQUEST, fitting
from .rules import EFFECT_FIRST, ONE_TURN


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
        for place in range(view.rules.sheds[number]):
            shed += hand.counts[view.rules.shed_order[number, place]]
        total += (shed == 0) - shed
    return total / view.rules.die_sides


@kernel
def _swapping(view: View, card: int) -> bool:
    return view.rules.tricky and view.rules.swaps[card] != 0 and _pending(view)


@kernel
def _taken(view: View, card: int) -> int:
    """What the opponent loses to me by a theft and a swap."""
    if not view.rules.tricky:
        return view.rules.steals[card] + 0
    stolen = min(view.rules.steals[card], their_cards(view))
    return their_cards(view) - stolen - my_cards(view) + 1 if view.rules.swaps[card] else stolen


@kernel
def _sure_gain(view: View, card: int) -> int:
    if card == NO_CARD:
        return min(1, _drawable(view))
    return _pending(view) * (min(view.rules.draws[card], _drawable(view) + 1) + _taken(view, card) - 1)


@kernel
def _their_sure_gain(view: View, card: int) -> int:
    rules = view.rules
    given = min(rules.opponent_draws[card], max(0, _drawable(view) + 1 - rules.draws[card])) if rules.tricky else 0
    return _pending(view) * (given - _taken(view, card))


@kernel
def _rolling(view: View, card: int) -> bool:
    return (view.rules.rolls[card] != 0) & _pending(view)


@kernel
def gain(view: View, card: int) -> float:
    """How much my hand grows by the move, on average: -1 for a number, 2 for a plus3, 1 for drawing."""
    by_die = _die_gain(view, view.table.seat ^ view.rules.swaps[card]) if _rolling(view, card) else 0.0
    return _sure_gain(view, card) + by_die


@kernel
def their_gain(view: View, card: int) -> float:
    """How much the opponent's hand grows by the move, on average: -1 for a star."""
    by_die = _die_gain(view, 1 ^ view.table.seat ^ view.rules.swaps[card]) if _rolling(view, card) else 0.0
    return _their_sure_gain(view, card) + by_die


@kernel
def loses(view: View, card: int) -> bool:
    """The move is sure to lose: it leaves me without cards, or takes only the opponent to the target."""
    last, in_vain = (my_cards(view) == 1) & (card != NO_CARD) & _pending(view), view.rules.last_card != EFFECT_FIRST
    if not view.rules.tricky:
        return last & (in_vain | (view.rules.usual_gain[card] < 0))
    mine, theirs = _sure_gain(view, card), _their_sure_gain(view, card)
    beaten = ((my_cards(view) + mine == 0) & _pending(view)) | ((theirs >= they_need(view)) & (mine < i_need(view)))
    return (last & in_vain) | (beaten & (not _rolling(view, card)))


@kernel
def wins(view: View, card: int) -> bool:
    """The move is sure to win: it reaches the target, or leaves the opponent without cards."""
    enough = (their_cards(view) + _their_sure_gain(view, card) == 0) | (_sure_gain(view, card) >= i_need(view))
    return enough & (not _rolling(view, card)) & (not loses(view, card))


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
def _left_with(view: View, card: int, mine: bool) -> Mask:
    """The cards that are known to be in my hand after the move, or in the opponent's."""
    if mine != _swapping(view, card):
        return held(view.hand) - when((copies(view, card) == 1) & _pending(view), only(card))
    return held(view.table.hands[1 - view.table.seat])


@kernel
def _again(view: View, card: int) -> bool:
    return view.rules.tricky and view.rules.again[card] != 0


@kernel
def _replies(view: View, card: int, option: int) -> Mask:
    return bits(0) if _again(view, card) else _left_with(view, card, False) & _fits_next(view, card, option)


@kernel
def _gains(view: View, cards: Mask, least: int) -> bool:
    return bool(cards & bits(view.rules.gaining[least]))


@kernel
def _best_gain(view: View, card: int, fits: Mask, mine: bool) -> int:
    rules = view.rules
    draws = (not fits) | (not rules.must_play)
    best = max(3 * _gains(view, fits, 2), 2 * (draws | _gains(view, fits, 1)), 1 * _gains(view, fits, 0)) - 1
    if rules.tricky:
        lead = my_cards(view) + _sure_gain(view, card) - their_cards(view) - _their_sure_gain(view, card)
        for other in fits & load(rules.striking):
            by_swap = (-lead if mine else lead) + 1 - 2 * rules.steals[other]
            best = max(best, rules.usual_gain[other] + rules.swaps[other] * by_swap)
    return best


@kernel
def their_choices(view: View, card: int, option: int) -> int:
    """Different cards that the opponent could play in reply."""
    return len(_replies(view, card, option))


@kernel
def their_best_gain(view: View, card: int, option: int) -> int:
    """The most that the opponent's hand can grow in reply: 1 if they draw, -1 if they must throw a card away."""
    return 0 if _again(view, card) else _best_gain(view, card, _replies(view, card, option), False)


@kernel
def they_can_steal(view: View, card: int, option: int) -> bool:
    """The opponent could reply with a card that steals."""
    return bool(_replies(view, card, option) & load(view.rules.stealing))


@kernel
def they_can_win(view: View, card: int, option: int) -> bool:
    """The opponent could reach the target in reply."""
    return their_best_gain(view, card, option) + _their_sure_gain(view, card) >= they_need(view)


@kernel
def my_next_gain(view: View, card: int, option: int) -> int:
    """The most that my hand can grow on my next turn, if the colour stays."""
    return _best_gain(view, card, _left_with(view, card, True) & _fits_next(view, card, option), True)


@kernel
def _in_colour(view: View, card: int, option: int, mine: bool) -> int:
    shade, own = colour(view, card, option), mine != _swapping(view, card)
    hand, count = view.table.hands[view.table.seat ^ (not own)], 0
    for other in load(view.rules.of_colour[shade]):
        count += hand.counts[other]
    return count - (own & _pending(view) & (card != NO_CARD) & (view.rules.colour[card] == shade))


@kernel
def mine_in_colour(view: View, card: int, option: int) -> int:
    """Cards of that colour left in my hand after the move."""
    return _in_colour(view, card, option, True)


@kernel
def theirs_in_colour(view: View, card: int, option: int) -> int:
    """Cards of that colour in the opponent's hand."""
    return _in_colour(view, card, option, False)


@kernel
def grey(view: View, card: int) -> bool:
    """The card is grey."""
    return card != NO_CARD and view.rules.colour[card] == GREY


WORDS = [
    my_cards, their_cards, i_need, they_need, drawing, grey, copies, gain, their_gain, wins, loses,
    Word(colour, (*COLOURS, "grey")), mine_in_colour, theirs_in_colour, their_choices, their_best_gain,
    they_can_steal, they_can_win, my_next_gain,
]  # fmt: skip
