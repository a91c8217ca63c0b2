"""Kutyavilág's cards. Each does what its traits say, whatever its kind, and one with paws is a dog."""

import unicodedata
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from simulator.kit import NO_CARD, Card, Mask, PakliError, Rule, stored

from .rules import ACTIONS, MAX_DOGS

EFFECTS = {
    "none": "",
    "leash": "Put this on one of your dogs. It is safe until the round ends.",
    "sniff": "Take a random card from an opponent's hand.",
    "bark": "Chase away an opponent's dog.",
    "whistle": "Bring an opponent's dog to your row.",
    "cat": "Each opponent loses their last unleashed dog.",
}
NO_ACTION, LEASH, SNIFF, BARK, WHISTLE, CAT = range(6)
MOST_HELD = 127  # copies of one card in a hand


def read_breed(value: Any) -> int | str:
    text = str(value).strip().lower()
    if type(value) not in (int, str) or not text or text.lstrip("+-.").replace(",", "").replace(".", "").isdecimal():
        if not (text.isdecimal() and len(text) < 9 and 1 <= int(text) <= MAX_DOGS):
            raise PakliError(f"{value!r} cannot be used. Write a name, or a whole number from 1 to {MAX_DOGS}.")
        return int(text)
    return text


TRAITS = [
    Rule("copies", 1, "how many the deck holds", low=0, high=60),
    Rule("paws", 0, "a card with paws is a dog", low=0, high=9),
    Rule("breed", None, "with none, a dog is a breed of its own", parse=read_breed, limits="a number or a name"),
    Rule("action", "none", "what a card that is no dog does", choices=tuple(EFFECTS)),
    Rule("draws", 0, "cards that you draw, after the action", low=0, high=6),
    Rule("free", False, "it does not use up your go: you play another card at once"),
]
DERIVED = {
    "dogs": Mask,
    "attacks": Mask,
    "does": (np.uint8, NO_CARD + 1),  # the action as a set of one, and empty for a dog
    "of_breed": (Mask, 256),
    "bonus_step": (int, 9),  # `[n]` is what one more dog adds to a pack that has n of its breed
    "reward_points": (int, 3),
}


def dog_card(paws: int, breed: int, copies: int) -> Card:
    return Card(f"dog{paws} (breed {breed})", f"dog{paws}", copies, {"paws": paws, "breed": breed})


SPARE_CARDS = [dog_card(paws, breed, 0) for breed in range(1, 61) for paws in (1, 2, 3)]


def breeds(values: Mapping[str, Any]) -> list[list[int]]:
    if values["breeds"] is not None:
        return list(values["breeds"])
    size, groups = values["breed_size"], [[paws] * values[f"deck.dog{paws}"] for paws in (1, 2, 3)]
    if values["breed_paws"] == "same":
        return [dogs[first : first + size] for dogs in groups for first in range(0, len(dogs), size)]
    dogs = [paws for group in groups for paws in group]
    count = -(-len(dogs) // size)
    return [dogs[breed::count] for breed in range(count)]


def cards(values: Mapping[str, Any]) -> list[Card]:
    deck = [
        Card(
            kind, kind, values[f"deck.{kind}"], {"action": kind} if kind in EFFECTS else {"draws": values["howl_draw"]}
        )
        for kind in ACTIONS
    ]
    for breed, dogs in enumerate(breeds(values), 1):
        deck += [dog_card(paws, breed, copies) for paws, copies in sorted(Counter(dogs).items())]
    return deck


def say_card(card: Card) -> list[str]:
    paws, breed, draws = (card.traits[trait] for trait in ("paws", "breed", "draws"))
    if paws:
        return [f"A dog with {paws} paw{'s' * (paws > 1)}.", f"Breed: {breed or card.name}."]
    lines = [EFFECTS[card.traits["action"]], f"Draw {draws} card{'s' * (draws > 1)}." if draws else ""]
    return [line for line in (*lines, "Then play another card." * card.traits["free"]) if line] or ["Does nothing."]


def check_deck(rules: Any, deck: list[Card]) -> None:
    if rules.deck.size < rules.players * rules.hand_size:
        raise PakliError(
            f"a deck of {rules.deck.size} cards is too small to deal {rules.players * rules.hand_size}. Add cards, or "
            "lower players or hand_size."
        )
    for number, card in enumerate(deck):
        for trait in ("action", "draws", "free"):
            if card.copies and rules.paws[number] and rules[trait][number]:
                raise PakliError(f"'{card.name}' has paws, and a dog cannot have {trait}. Take away one of the two.")
        if card.copies and rules.free[number] and rules.action[number] == WHISTLE:
            raise PakliError(f"'{card.name}' cannot both whistle and be free, as a row has eight places. Choose one.")
        if card.copies > MOST_HELD and rules.free.any():
            raise PakliError(f"with a free card, a hand could hold over {MOST_HELD} of '{card.name}'. Use fewer.")


def number_breeds(rules: Any, deck: list[Card]) -> None:
    """Breeds that have a name, or none, take the first numbers that are not in use. Only dogs have a breed."""
    rules.breed[rules.paws == 0] = 0
    unused, numbers = iter(sorted(set(range(1, 256)) - set(rules.breed.tolist()))), dict[object, int]()
    for dog in np.flatnonzero((rules.paws > 0) & (rules.breed == 0)):
        name = unicodedata.normalize("NFKD", deck[dog].traits["breed"] or deck[dog].name).casefold()
        name = "".join(letter for letter in name if not unicodedata.combining(letter))
        rules.breed[dog] = numbers[name] = numbers.get(name) or next(unused)


def derive(rules: Any, setup: Any) -> None:
    check_deck(rules, setup.cards)
    number_breeds(rules, setup.cards)
    rules.dogs = stored(np.flatnonzero(rules.paws))
    rules.attacks = stored(np.flatnonzero(np.isin(rules.action, (BARK, WHISTLE, CAT))))
    rules.does = (rules.paws == 0) << rules.action
    rules.bonus_step[1:3] = rules.pair_bonus, rules.triple_bonus - rules.pair_bonus
    rules.reward_points = rules.reward_points_bowl, rules.reward_points_ball, rules.reward_points_bone
    for dog in np.flatnonzero(rules.paws):
        rules.of_breed[rules.breed[dog]] |= stored([int(dog)])
