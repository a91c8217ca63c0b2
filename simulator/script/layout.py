"""Where a script's memory lies: in a field of the state, a field of the rules, and the engine's own fields."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from simulator.contract.game import Game
from simulator.contract.records import MAX_DECK, Hand, Pile, record
from simulator.jit.masks import WIDTH, Mask
from simulator.script.outline import GAME, Outline, Place, Variable
from simulator.script.runtime.hints import WORDS
from simulator.script.runtime.memory import MAX_HINTS, MAX_MIXED, MAX_TWINS, Array

OWN = "script_"
ENTRIES = ("lay_out", "run", "score", "progress", "show_view", "count_hands", "resample", "spare_card", "exchange")
FRAME_STEP = 2048  # a frame grows by this much, so that most edits leave the engine's records as they are
HISTORY = "log_before"  # the first of the fields that only a game which `remembers` reads, once it has written them
SEAT_BYTES = record({"card": int, "hand": Hand}).itemsize

_OWN_SINGLES: tuple[str, ...] = (
    "site",
    "places",
    "offers_cards",
    "about",
    "picked",
    "waiting",
    "answered",
    "world",
    "announced",
)
_OWN_SINGLES += ("logged", "folded", "hints", "subject", "oddity", "common_zone")
_RULES_SINGLES = ("odd_cards", "twin_room", "moves")
_HEADER = ("seat", "decision", "turns", "rounds", "ending", "winner", "over", "twin_count")
_ENGINE_SINGLES = {
    **{name: f"state.table.{name}" for name in _HEADER},
    "shared": "state.notes.shared", "usage": "state.notes.usage", "pile_size": "state.hidden.pile.size",
    "remembers": "state.notes.remembers", "unwatched": "state.notes.unwatched",
    "players": "rules.players", "faces": "rules.cards", "tokens": "rules.deck.size",
}  # fmt: skip
_ENGINE_ARRAYS = {
    **{name: f"state.table.{name}" for name in ("legal", "hand_sizes", "roles", "twins")},
    **{name: f"state.notes.{name}" for name in ("events", "wasted", "reshuffled", "in_play", "first_round")},
    "luck": "state.luck.pile.position", "own_card": "state.seats.card",
    "held": "state.seats.hand.held", "counts": "state.seats.hand.counts",
    "shown_sizes": "state.table.cards.*.size", "shown_cards": "state.table.cards.*.cards",
    "shown_values": "state.table.values.*", "shown_offers": "state.table.offers", "shown_owners": "state.table.owners",
    "shown_first": "state.table.first.*", "shown_unplaced": "state.table.unplaced",
    "shown_marks": "state.table.marks.*", "shown_on_offer": "state.table.marks_on_offer.*",
    "owners_on_offer": "state.table.owners_on_offer",
    "deck": "rules.deck.cards", "copies": "rules.copies", "kind_of": "rules.own_kind_",
}  # fmt: skip
SINGLES = {*_OWN_SINGLES, *_RULES_SINGLES, *_ENGINE_SINGLES}
# Python has no frame, and cannot tell when a card was named. So only compiled code gets these right.
COMPILED_ONLY = ("frame", "site", "log_blind", "pool", "hints", "hint_card", "hint_faces", "subject")


def shown_name(outline: Outline, member: Place | Variable) -> str:
    """In a view, what is shared makes way for what a player has of the same name."""
    shared = outline.members[GAME].get(member.name) is member
    return f"shared_{member.name}" if shared and member.name in outline.members["player"] else member.name


def table_fields(outline: Outline, shown: Sequence[Variable], marks: Sequence[Variable], places: int) -> dict[str, Any]:
    """Zones, variables and marks lie in the order of their numbers."""
    zones = {shown_name(outline, x): () if x.shared else (outline.seats,) for x in outline.places}
    values = {shown_name(outline, x): int if x.owner == GAME else (int, outline.seats) for x in shown}
    parts: dict[str, Any] = {"cards": {name: (Pile, *shape) for name, shape in zones.items()}, "values": values}
    parts |= {"first": {name: (int, *shape) for name, shape in zones.items()}}
    parts |= {part: {x.name: (int, n) for x in marks} for part, n in (("marks", MAX_DECK), ("marks_on_offer", WIDTH))}
    fields: dict[str, Any] = {"legal": Mask, "twin_count": int, "twins": (np.uint8, MAX_TWINS)}
    fields |= {"owners_on_offer": (np.int8, WIDTH)}
    fields |= {name: record(own) for name, own in parts.items() if own} | {"unplaced": (np.uint8, MAX_DECK)}
    return fields | ({"offers": (np.uint8, places), "owners": (np.int8, places)} if places else {})


def state_fields(outline: Outline, frame: int, has_hints: bool) -> np.dtype[Any]:
    hints = MAX_HINTS * has_hints
    return record(
        dict.fromkeys((*_OWN_SINGLES, "failure", "scored"), np.int64),
        dict.fromkeys(("final", "witnessed"), (np.int64, outline.seats)),
        dict.fromkeys(("size", "glimpsed", "displayed"), (int, outline.zones)),
        dict.fromkeys(("face", "zone", "place", "down", "back"), (np.uint8, MAX_DECK)),
        dict.fromkeys(("known", "placed", "once_seen"), (np.uint16, MAX_DECK)),
        {"values": (int, outline.slots), "offered": (np.uint8, WIDTH), "drawn": (int, WIDTH), "stamp": (int, MAX_DECK)},
        {"marks": (int, outline.marks * MAX_DECK), "cards": (np.uint8, outline.zones * MAX_DECK + 1)},
        {"frame": (np.int64, -(-frame // FRAME_STEP) * FRAME_STEP // 8)},
        {HISTORY: (int, MAX_MIXED), "pool": (np.uint8, outline.seats * MAX_DECK)},
        dict.fromkeys(("log_saw", "log_blind"), (np.uint16, MAX_MIXED)),
        dict.fromkeys(("log_card", "log_rank"), (np.uint8, MAX_MIXED)),
        {"hint_card": (int, hints), "hint_faces": (np.int64, WORDS * hints)},
    )


def rules_fields(outline: Outline, columns: int, shown: int, spellings: int) -> np.dtype[Any]:
    """`choosy` says that a zone has a `holds`. The odd cards are those that do not go evenly round the players, and
    `odd_rank` counts them anew for each zone."""
    return record(
        {f"{entry}_at": np.int64 for entry in ENTRIES},
        dict.fromkeys(_RULES_SINGLES, int),
        dict.fromkeys(("seers", "ordered", "owner", "choosy"), (int, outline.zones)),
        dict.fromkeys(("side_of", "weight"), (int, outline.seats)),
        {"blind": (int, 2 * outline.zones), "settings": (int, len(outline.rules)), "traits": (int, columns * WIDTH)},
        dict.fromkeys(("first_zone", "first_pool", "odd_card", "odd_rank"), (np.uint8, MAX_DECK)),
        {"first_known": (np.uint16, MAX_DECK), "first_values": (int, outline.slots), "spellings": (int, spellings)},
        dict.fromkeys(("first_marks", "mark_bits"), (int, outline.marks)),
        dict.fromkeys(("shown_slots", "shown_as", "first_spelling"), (int, shown + 1)),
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
    arrays = {name: _located(types, path, name in SINGLES) for name, path in paths.items()}
    return arrays | {"frame_items": arrays["frame"]._replace(dtype=np.dtype(np.int32))}
