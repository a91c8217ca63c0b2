"""Deka's rules and cards."""

from collections.abc import Mapping
from typing import Any

from simulator.kit import NO_CARD, Card, Mask, Rule, stored

COLOURS = ("blue", "orange", "green", "yellow", "purple", "black", "red")
GREY = 7
KINDS = {
    "number": "szám",
    "star": "csillag",
    "plus1": "+1",
    "plus2": "+2",
    "plus3": "+3",
    "die": "dobókocka",
    "ask": "színkérő",
}
NUMBER, STAR, PLUS1, PLUS2, PLUS3, DIE, ASK = range(7)
GREY_KINDS = ["plus2", "plus3", "die", "ask"]
DRAWS = {"plus1": 1, "plus2": 2, "plus3": 3}
OWN = SHED_ON_TOP = ONE_TURN = EFFECT_FIRST = 0

RULES = [
    Rule(
        "target",
        10,
        "holding this many cards or more wins",
        low=2,
        high=30,
        limits="up to 30, above every opening hand",
    ),
    Rule("hand_size", 4, "cards dealt to each player", low=1, high=29),
    Rule("second_seat_extra", 0, "extra cards dealt to seat 2", source="house", low=0, high=28),
    Rule("deck.number", 7, "cards of each number 1 to 7", source="assumed", low=1, high=20, readings=(4, 10)),
    *(
        Rule(f"deck.{kind}", 1, f"{kind} cards in each colour", source="assumed", low=0, high=5, readings=(2,))
        for kind in ("star", "plus1")
    ),
    *(
        Rule(f"deck.{kind}", 2, f"grey {kind} cards", source="assumed", low=0, high=10, readings=(1, 4))
        for kind in GREY_KINDS
    ),
    Rule(
        "number_colours",
        "own",
        "own: number n always has colour n; grid: its copies run through the colours",
        source="assumed",
        choices=("own", "grid"),
    ),
    Rule("match_number", False, "a number card may also go on a top card with the same number", source="house"),
    Rule("must_play", True, "false: drawing is always one of the choices"),
    Rule("play_drawn", False, "a card drawn as your turn must be played at once if it fits", source="assumed"),
    Rule(
        "die_sides",
        6,
        "sides of the die; with six the 7s are never hit",
        source="assumed",
        low=1,
        high=7,
        readings=(7,),
    ),
    Rule(
        "die_top",
        "shed",
        "the top card after a roll: the last number card shed, or always the die card",
        source="assumed",
        choices=("shed", "die"),
    ),
    Rule(
        "request_lasts",
        "one_turn",
        "a colour request binds the opponent's next turn, or both until a card is played",
        source="assumed",
        choices=("one_turn", "until_played"),
    ),
    Rule(
        "last_card",
        "effect_first",
        "your last card takes effect before the check, or you lose on the spot",
        source="assumed",
        choices=("effect_first", "loses"),
    ),
    Rule(
        "max_turns",
        1000,
        "a game with no result after this many turns is unfinished",
        source="house",
        low=1,
        high=30000,
    ),
]

# Sets of cards. `fits[0, top]` may be played on a card, and `fits[1 + colour, top]` on a request.
DERIVED = {
    "of_kind": (Mask, len(KINDS)),
    "fits": (Mask, 8, 128),
    "of_colour": (Mask, 8),
    "numbered": (int, 8, 7),
    "just_draw": Mask,
}


def cards(values: Mapping[str, Any]) -> list[Card]:
    def card(name: str, kind: str, copies: int, colour: int, number: int = 0) -> Card:
        return Card(name, kind, copies, {"colour": colour, "number": number, "draws": DRAWS.get(kind, 0)})

    deck = [card(kind, kind, values[f"deck.{kind}"], GREY) for kind in GREY_KINDS]
    for kind in ("star", "plus1"):
        deck += [card(f"{COLOURS[colour]} {kind}", kind, values[f"deck.{kind}"], colour) for colour in range(7)]
    shades = 7 if values["number_colours"] == "grid" else 1
    for shift in range(min(shades, values["deck.number"])):
        copies = len(range(shift, values["deck.number"], shades))
        for number in range(1, 8):
            colour = (number - 1 + shift) % 7
            deck.append(card(f"{COLOURS[colour]} {number}", "number", copies, colour, number))
    return deck


def check(values: Mapping[str, Any]) -> str | None:
    largest = values["hand_size"] + values["second_seat_extra"]
    if values["target"] <= largest:
        return (
            f"target ({values['target']}) must be above every opening hand ({largest} cards). "
            "Raise target, or lower hand_size or second_seat_extra."
        )
    deck, dealt = sum(card.copies for card in cards(values)), values["hand_size"] + largest
    if deck <= dealt:
        return (
            f"a deck of {deck} cards is too small to deal {dealt} and a start card. Raise deck.number or lower"
            " hand_size."
        )
    return None


def derive(rules: Any, setup: Any) -> None:
    every = range(rules.cards)
    colour, number = rules.colour.tolist(), rules.number.tolist()
    rules.of_kind = [stored(c for c in every if setup.cards[c].kind == kind) for kind in KINDS]
    rules.of_colour = [stored(c for c in every if colour[c] == wanted) for wanted in range(8)]
    rules.fits[1:] = (rules.of_colour[:GREY] | rules.of_colour[GREY])[:, None]
    rules.numbered, rules.just_draw = NO_CARD, stored([rules.cards])
    for top in every:
        rules.fits[0, top] = stored(every) if colour[top] == GREY else rules.fits[1 + colour[top], top]
        if number[top]:
            rules.numbered[number[top], colour[top]] = top
            if rules.match_number:
                rules.fits[0, top] |= stored(c for c in every if number[c] == number[top])
