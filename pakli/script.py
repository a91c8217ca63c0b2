"""For writing a game as its rule book reads. docs/scripts.md explains every name."""

from simulator.script.base import Script
from simulator.script.declared import Deck, Lasting, Rule, Trait
from simulator.script.effects.declared import Effect, verb
from simulator.script.pieces import Card, Player, PlayingCard, Zone, standard_deck

__all__ = [
    "Card",
    "Deck",
    "Effect",
    "Lasting",
    "Player",
    "PlayingCard",
    "Rule",
    "Script",
    "Trait",
    "Zone",
    "standard_deck",
    "verb",
]
