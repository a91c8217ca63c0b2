"""Deka's rules."""

from collections.abc import Mapping
from typing import Any

from simulator.kit import Rule

GREY_KINDS = ["plus2", "plus3", "die", "ask"]
SHED_ON_TOP = ONE_TURN = EFFECT_FIRST = 0

RULES = [
    Rule("target", 10, "holding this many cards or more wins", low=2, high=30,
         limits="up to 30, above every opening hand", says="Play to {} cards"),
    Rule("hand_size", 4, "cards dealt to each player", low=1, high=29, says="Deal {} cards each"),
    Rule("second_seat_extra", 0, "extra cards dealt to seat 2", source="house", low=0, high=28,
         says="Seat 2 gets {} extra"),
    Rule("deck.number", 7, "cards of each number 1 to 7", source="assumed", low=1, high=20, readings=(4, 10),
         says="{} of each number"),
    *(
        Rule(f"deck.{kind}", 1, f"{kind} cards in each colour", source="assumed", low=0, high=5, readings=(2,),
             says=f"{{}} of each {kind} card")
        for kind in ("star", "plus1")
    ),
    *(
        Rule(f"deck.{kind}", 2, f"grey {kind} cards", source="assumed", low=0, high=10, readings=(1, 4),
             says=f"{{}} of the {kind} card")
        for kind in GREY_KINDS
    ),
    Rule("number_colours", "own", "own: number n always has colour n; grid: its copies run through the colours",
         source="assumed", choices=("own", "grid"),
         says={"own": "Each number has one colour", "grid": "Every number in every colour"}),
    Rule("match_number", False, "a number card may also go on a top card with the same number", source="house",
         says={False: "Only colours match", True: "Numbers match too"}),
    Rule("must_play", True, "false: drawing is always one of the choices",
         says={False: "Draw when you like", True: "Play if you can"}),
    Rule("play_drawn", False, "a card drawn as your turn must be played at once if it fits", source="assumed",
         says={False: "Keep a drawn card", True: "Play a drawn card at once"}),
    Rule("die_sides", 6, "sides of the die; with six the 7s are never hit", source="assumed", low=1, high=7,
         readings=(7,), says="A {}-sided die"),
    Rule("die_top", "shed", "the top card after a roll: the last number card shed, or always the die card",
         source="assumed", choices=("shed", "die"),
         says={"shed": "A shed card stays on top", "die": "The die card stays on top"}),
    Rule("request_lasts", "one_turn", "a colour request binds the opponent's next turn, or both until a card is played",
         source="assumed", choices=("one_turn", "until_played"),
         says={"one_turn": "A request lasts one turn", "until_played": "A request lasts until it is met"}),
    Rule("last_card", "effect_first", "your last card takes effect before the check, or you lose on the spot",
         source="assumed", choices=("effect_first", "loses"),
         says={"effect_first": "Your last card takes effect", "loses": "Your last card loses at once"}),
    Rule("max_turns", 1000, "a game with no result after this many turns is unfinished", source="house", low=1,
         high=30000, says="Stop after turn {}"),
]  # fmt: skip


def check(values: Mapping[str, Any]) -> str | None:
    largest = values["hand_size"] + values["second_seat_extra"]
    if values["target"] <= largest:
        return (
            f"target ({values['target']}) must be above every opening hand ({largest} cards). "
            "Raise target, or lower hand_size or second_seat_extra."
        )
    return None
