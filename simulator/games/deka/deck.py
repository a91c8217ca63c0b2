"""Deka's cards. Each does what its traits say, whatever its kind."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from simulator.kit import NO_CARD, Card, Mask, PakliError, Rule, stored

from .rules import GREY_KINDS

COLOURS = ("blue", "orange", "green", "yellow", "purple", "black", "red")
GREY = 7
DEMANDS = 1 + len(COLOURS)  # what a card must match: the top card, or a requested colour
KINDS = {
    "number": "szám",
    "star": "csillag",
    "plus1": "+1",
    "plus2": "+2",
    "plus3": "+3",
    "die": "dobókocka",
    "ask": "színkérő",
}
TRAITS = [  # effects happen in this order
    Rule("copies", 1, "how many the deck holds", low=0, high=60),
    Rule("colour", "grey", "a grey card can be played at any time", choices=(*COLOURS, "grey")),
    Rule("number", 0, "0 is none. A card with one can start the pile, and is shed to the die", low=0, high=7),
    Rule("steals", 0, "random cards that you take from the opponent", low=0, high=5),
    Rule("swaps", False, "you exchange hands"),
    Rule("rolls", False, "you roll the die"),
    Rule("draws", 0, "cards that you draw", low=0, high=9),
    Rule("opponent_draws", 0, "cards that the opponent draws", low=0, high=9),
    Rule("requests", False, "you request a colour of whoever has the next turn"),
    Rule("again", False, "the next turn is yours too"),
]
EFFECTS: dict[str, dict[str, int]] = {
    "star": {"steals": 1},
    "plus1": {"draws": 1},
    "plus2": {"draws": 2},
    "plus3": {"draws": 3, "requests": True},
    "die": {"rolls": True},
    "ask": {"requests": True},
}
DERIVED = {
    "fits": (Mask, (NO_CARD + 1) * DEMANDS),  # for each top card: what may go on it, and then what meets each request
    "of_colour": (Mask, 8),
    "just_draw": Mask,
    "numbered": Mask,
    "stealing": Mask,
    "gaining": (np.int64, 3),  # `[n]` grow a hand by n or more, as bits: only those among the first 64 cards
    "striking": Mask,  # all others that may grow it, and any that may by more than two
    "tricky": bool,  # whether any card does more than printed ones can. The words are quicker if none does
    "usual_gain": (np.int8, NO_CARD + 1),
    "sheds": (int, 8),  # how many different cards have each number
    "shed_order": (np.uint8, 8, NO_CARD),  # and which, by colour
}


def number_card(number: int, shift: int, copies: int) -> Card:
    colour = COLOURS[(number - 1 + shift) % 7]
    return Card(f"{colour} {number}", "number", copies, {"colour": colour, "number": number})


SPARE_CARDS = [number_card(number, shift, 0) for shift in range(7) for number in range(1, 8)]


def cards(values: Mapping[str, Any]) -> list[Card]:
    deck = [Card(kind, kind, values[f"deck.{kind}"], EFFECTS[kind]) for kind in GREY_KINDS]
    for kind in ("star", "plus1"):
        deck += [Card(f"{c} {kind}", kind, values[f"deck.{kind}"], {"colour": c, **EFFECTS[kind]}) for c in COLOURS]
    shades = 7 if values["number_colours"] == "grid" else 1
    for shift in range(min(shades, values["deck.number"])):
        copies = len(range(shift, values["deck.number"], shades))
        deck += [number_card(number, shift, copies) for number in range(1, 8)]
    return deck


def say_card(card: Card) -> list[str]:
    def some(trait: str) -> str:
        return f"{card.traits[trait]} card{'s' * (card.traits[trait] != 1)}"

    colour, number = card.traits["colour"], card.traits["number"]
    effects = {
        "steals": f"Take {some('steals')} from your opponent, at random.",
        "swaps": "Swap hands.",
        "rolls": "Roll the die. You both shed your cards of that number, or else draw one.",
        "draws": f"Draw {some('draws')}.",
        "opponent_draws": f"Your opponent draws {some('opponent_draws')}.",
        "requests": "Request a colour.",
        "again": "Take another turn.",
    }
    face = f"{colour.capitalize()}{f' {number}' * bool(number)}{': goes on any card' * (colour == 'grey')}."
    return [face, *(text for trait, text in effects.items() if card.traits[trait])]


def check_deck(rules: Any) -> None:
    dealt = 2 * rules.hand_size + rules.second_seat_extra
    if rules.deck.size <= dealt:
        raise PakliError(
            f"a deck of {rules.deck.size} cards is too small to deal {dealt} and a start card. Add cards, as with "
            "deck.number, or lower hand_size."
        )
    if not (rules.copies * rules.number).any():
        raise PakliError("the deck has no card with a number, to start the middle pile. Add one.")


def derive(rules: Any, setup: Any) -> None:
    check_deck(rules)
    every = range(rules.cards)
    colour, number = rules.colour.tolist(), rules.number.tolist()
    rules.usual_gain = gain = rules.steals + rules.rolls + rules.draws - 1  # the die leaves a hand about as large
    rules.gaining = [stored(np.flatnonzero((gain >= least) & (rules.swaps == 0)))[0] for least in range(3)]
    striking = (gain > 2) | (rules.swaps != 0) | ((gain >= 0) & (np.arange(len(gain)) >= 64))
    rules.striking = stored(np.flatnonzero(striking))
    rules.tricky = (striking | (rules.steals > 1) | rules.opponent_draws | rules.again).any()
    rules.stealing, rules.numbered = stored(np.flatnonzero(rules.steals)), stored(np.flatnonzero(rules.number))
    rules.of_colour = [stored(c for c in every if colour[c] == wanted) for wanted in range(8)]
    fits = rules.fits.reshape(NO_CARD + 1, DEMANDS, -1)
    fits[:, 1:] = rules.of_colour[:GREY] | rules.of_colour[GREY]
    rules.just_draw = stored([rules.cards])
    for top in every:
        fits[top, 0] = stored(every) if colour[top] == GREY else fits[top, 1 + colour[top]]
        if number[top] and rules.match_number:
            fits[top, 0] |= stored(c for c in every if number[c] == number[top])
    for card in sorted(np.flatnonzero(rules.copies * rules.number), key=colour.__getitem__):
        rules.shed_order[number[card], rules.sheds[number[card]]] = card
        rules.sheds[number[card]] += 1
