"""Where a script's memory lies: in a field of the state, a field of the rules, and the engine's own fields."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from simulator.contract.game import Game
from simulator.contract.records import MAX_DECK, Hand, Pile, record
from simulator.jit.masks import WIDTH, Mask
from simulator.script.outline import GAME, Outline, Place, Variable
from simulator.script.runtime.memory import Array

OWN = "script_"
ENTRIES = ("lay_out", "run", "score", "progress", "show_view", "count_hands", "blur", "spare_card", "exchange")
FRAME_STEP = 2048  # a frame grows by this much, so that most edits leave the engine's records as they are
SEAT_BYTES = record({"card": int, "hand": Hand}).itemsize

_OWN_SINGLES = ("site", "places", "about", "waiting", "answered", "world", "announced")
_HEADER = ("seat", "decision", "turns", "rounds", "ending", "winner", "over")
_ENGINE_SINGLES = {
    **{name: f"state.table.{name}" for name in _HEADER},
    "shared": "state.notes.shared", "usage": "state.notes.usage", "pile_size": "state.hidden.pile.size",
    "players": "rules.players", "faces": "rules.cards", "tokens": "rules.deck.size",
}  # fmt: skip
_ENGINE_ARRAYS = {
    **{name: f"state.table.{name}" for name in ("legal", "hand_sizes", "roles")},
    **{name: f"state.notes.{name}" for name in ("events", "wasted", "reshuffled", "first_round")},
    "luck": "state.luck.pile.position", "own_card": "state.seats.card",
    "held": "state.seats.hand.held", "counts": "state.seats.hand.counts",
    "shown_sizes": "state.table.cards.*.size", "shown_cards": "state.table.cards.*.cards",
    "shown_values": "state.table.values.*", "shown_offers": "state.table.offers", "shown_owners": "state.table.owners",
    "deck": "rules.deck.cards", "copies": "rules.copies", "kind_of": "rules.own_kind_",
}  # fmt: skip
SINGLES = {*_OWN_SINGLES, *_ENGINE_SINGLES}


def shown_name(outline: Outline, member: Place | Variable) -> str:
    """In a view, what is shared makes way for what a player has of the same name."""
    shared = outline.members[GAME].get(member.name) is member
    return f"shared_{member.name}" if shared and member.name in outline.members["player"] else member.name


def table_fields(outline: Outline, shown: Sequence[Variable], places: int) -> dict[str, Any]:
    """Zones and variables lie in the order of their numbers."""
    zones = {shown_name(outline, x): Pile if x.shared else (Pile, outline.seats) for x in outline.places}
    values = {shown_name(outline, x): int if x.owner == GAME else (int, outline.seats) for x in shown}
    fields: dict[str, Any] = {"legal": Mask}
    fields |= {name: record(parts) for name, parts in (("cards", zones), ("values", values)) if parts}
    return fields | ({"offers": (np.uint8, places), "owners": (np.int8, places)} if places else {})


def state_fields(outline: Outline, frame: int) -> np.dtype[Any]:
    return record(
        dict.fromkeys((*_OWN_SINGLES, "failure", "scored"), np.int64),
        {"final": (np.int64, outline.seats)},
        {"size": (int, outline.zones), "glimpsed": (int, outline.zones), "values": (int, outline.slots)},
        dict.fromkeys(("face", "zone", "place", "down"), (np.uint8, MAX_DECK)),
        dict.fromkeys(("known", "once_known"), (np.uint16, MAX_DECK)),
        {"offered": (np.uint8, WIDTH), "drawn": (int, WIDTH)},
        {"marks": (int, outline.marks * MAX_DECK), "cards": (np.uint8, outline.zones * MAX_DECK + 1)},
        {"frame": (np.int64, -(-frame // FRAME_STEP) * FRAME_STEP // 8)},
    )


def rules_fields(outline: Outline, columns: int, shown: int, spellings: int) -> np.dtype[Any]:
    """`onlookers` are the seats that cannot see a zone without order, and `choosy` says that it has a `holds`."""
    by_zone = ("seers", "onlookers", "ordered", "owner", "choosy", "is_back")
    return record(
        {f"{entry}_at": np.int64 for entry in ENTRIES},
        dict.fromkeys(by_zone, (int, outline.zones)),
        dict.fromkeys(("side_of", "weight"), (int, outline.seats)),
        {"settings": (int, len(outline.rules)), "traits": (int, columns * WIDTH), "back": (np.uint8, MAX_DECK)},
        {"first_values": (int, outline.slots), "first_marks": (int, outline.marks), "spellings": (int, spellings)},
        dict.fromkeys(("shown_slots", "shown_as", "first_spelling"), (int, shown)),
        {"holds": (np.uint8, outline.zones * WIDTH)},
    )


def _located(types: Mapping[str, Any], path: str, single: bool) -> Array:
    """A * is the first field. What a game lacks is never touched, and is said to lie anywhere."""
    home, *names = path.split(".")
    offset, dtype = 0, types[home]
    for name in names:
        if (name := dtype.names[0] if name == "*" else name) not in dtype.fields:
            return Array(home, 0, np.dtype(np.uint8))
        offset, dtype = offset + dtype.fields[name][1], dtype.fields[name][0].base
    return Array(home, offset, np.dtype(np.uint8) if dtype.kind == "b" else dtype, single)


def arrays_of(game: Game) -> dict[str, Array]:
    types = {"state": game.state_type, "rules": game.rules_type}
    paths = {name: f"state.hidden.{OWN}.{name}" for name in game.state_type["hidden"][OWN].names or ()}
    paths |= {name: f"rules.{OWN}.{name}" for name in game.rules_type[OWN].names or ()}
    paths |= _ENGINE_SINGLES | _ENGINE_ARRAYS
    return {name: _located(types, path, name in SINGLES) for name, path in paths.items()}
