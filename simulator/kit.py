"""All that a game's source may import. `pakli.kit` passes the same names on to users."""

from simulator.contract.cards import (
    NO_CARD,
    NOBODY,
    UNFINISHED,
    draw,
    draw_many,
    end_round,
    finish,
    finish_shared,
    give,
    hand_of,
    held,
    no_effect,
    note,
    pull,
    pull_among,
    put,
    put_many,
    random_card,
    redeal,
    reshuffle,
    restock,
    take,
    take_all,
)
from simulator.contract.cards import lay as lay
from simulator.contract.cards import lift as lift
from simulator.contract.cards import seen_by as seen_by
from simulator.contract.decks import Card
from simulator.contract.game import Decision, Game, Word
from simulator.contract.records import Pile, Rules, State, View
from simulator.contract.rules import Rule
from simulator.contract.streams import below, chance, pick
from simulator.files.errors import PakliError
from simulator.jit.compiling import kernel
from simulator.jit.masks import Mask, bits, load, lowest, only, store, stored, when

# Without lay, lift and seen_by: `import *` would put them over names that a game already has.
__all__ = [
    "NOBODY",
    "NO_CARD",
    "UNFINISHED",
    "Card",
    "Decision",
    "Game",
    "Mask",
    "PakliError",
    "Pile",
    "Rule",
    "Rules",
    "State",
    "View",
    "Word",
    "below",
    "bits",
    "chance",
    "draw",
    "draw_many",
    "end_round",
    "finish",
    "finish_shared",
    "give",
    "hand_of",
    "held",
    "kernel",
    "load",
    "lowest",
    "no_effect",
    "note",
    "only",
    "pick",
    "pull",
    "pull_among",
    "put",
    "put_many",
    "random_card",
    "redeal",
    "reshuffle",
    "restock",
    "store",
    "stored",
    "take",
    "take_all",
    "when",
]
