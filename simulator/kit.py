"""All that a game's source may import. `pakli.kit` passes the same names on to users."""

from simulator.cards import (
    NO_CARD,
    NOBODY,
    UNFINISHED,
    draw,
    draw_many,
    end_round,
    finish,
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
from simulator.compiling import kernel
from simulator.errors import PakliError
from simulator.game import Card, Decision, Game, Word
from simulator.masks import Mask, bits, load, lowest, only, store, stored, when
from simulator.records import Pile, Rules, State, View
from simulator.rules import Rule
from simulator.streams import below, chance, pick

__all__ = [
    "NOBODY", "NO_CARD", "UNFINISHED", "Card", "Decision", "Game", "Mask", "PakliError", "Pile", "Rule", "Rules",
    "State", "View", "Word", "below", "bits", "chance", "draw", "draw_many", "end_round", "finish", "give", "hand_of", "held",
    "kernel", "load", "lowest", "no_effect", "note", "only", "pick", "pull", "pull_among", "put", "put_many", "random_card", "redeal",
    "reshuffle", "restock", "store", "stored", "take", "take_all", "when",
]  # fmt: skip
