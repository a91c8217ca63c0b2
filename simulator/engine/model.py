"""All of a game that the compiled engine freezes.

A kernel game has a model of its own, with its records' layouts and its facts as constants. All scripts share one, in
which the records are erased and the facts are read from the rules. It keeps no game, so nothing of one script can get
into the code that plays another.
"""

import contextlib
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator.contract.decisions import FACTS
from simulator.contract.game import MAX_DECISION_TYPES, MAX_PLAYERS, Game, kept_with_first
from simulator.contract.records import Capacity, record
from simulator.contract.scripted import ScriptVerbs
from simulator.contract.streams import STREAM
from simulator.engine.tally import MAX_ENTRIES, block_type, row_type
from simulator.jit.compiling import kernel
from simulator.jit.erasure import erased
from simulator.jit.layout import compiled_type
from simulator.jit.machine import clear, copy
from simulator.jit.masks import MASK, WIDE_MASK

MAX_PARAMETERS, HISTORY = 64, 256
_VERBS = ("deal", "legal", "apply", "standing", "resample", "progress")


@kept_with_first
def trace_type(game: Game) -> np.dtype[Any]:
    """What the engine keeps of one game beside its state. The last row of the history is a bin."""
    seats, kinds = game.max_players, game.most_kinds
    counters = ("choices", "later_decisions", "open_turns", "last_open_turn", "move", "made", "choosing", "asked")
    counts = record(
        dict.fromkeys(("deal", "rotation", *counters, "leader", "leads", "beats", "thinning"), np.int64),
        {"dealt": (np.int16, seats, kinds), "played": (int, seats, 1 + kinds)},
    )
    return record({"counts": counts, "history": (np.int64, HISTORY + 1, seats)})


def _seating_type(seats: int, decisions: int, width: int) -> np.dtype[Any]:
    player = record(
        dict.fromkeys(("address", "strategy", "team", "words"), np.int64),
        dict.fromkeys(("rollout", "rollouts", "horizon", "play_on", "worlds", "worlds_layout"), np.int64),  # for search
        dict.fromkeys(
            ("networks", "trajectory", "block", "observation"), np.int64
        ),  # for players that have taught themselves
        dict.fromkeys(("restricted", "halted", "reads_words"), bool),
        {"parameters": (float, MAX_PARAMETERS), "applied": (bool, MAX_ENTRIES)},
        {"banned": (record({"words": (np.int64, width // 64)}), decisions)},
    )
    return record(
        dict.fromkeys(("random", "usage", "imagines", "unwatched"), bool),
        dict.fromkeys(("rotation", "casts", "cast_count"), np.int64),  # the address of some CASTs, and how many
        {"seats": (player, seats)},
    )


@dataclass(frozen=True, eq=False)
class Model:
    """`state` to `row` are compiled types of records. `facts(rules)`, `players(rules)` and the verbs are kernels.

    Where it `may_have` something, its facts say whether a game does. `key` names all this in the compile cache.
    """

    state: Any
    rules: Any
    trace: Any
    block: Any
    row: Any
    seating_type: np.dtype[Any]
    capacity: Capacity
    facts: Any
    players: Any
    may_have_sides: bool
    may_have_roles: bool
    may_have_scores: bool
    open_hands: bool
    deal: Any
    legal: Any
    apply: Any
    standing: Any
    resample: Any
    progress: Any
    swapped: Any
    first_copy: Any
    clear: Any
    copy: Any
    script: ScriptVerbs | None
    key: Any
    is_checked: Callable[[], bool]
    importable: Callable[[], contextlib.AbstractContextManager[None]]

    @property
    def mask(self) -> Any:
        return WIDE_MASK if self.script else MASK

    @property
    def player_type(self) -> np.dtype[Any]:
        return self.seating_type["seats"].base


@kernel
def _clear(state: Any, rules: Any) -> None:
    clear(state)
    copy(state.hidden.pile, rules.deck)


def _dtypes(game: Game) -> dict[str, np.dtype[Any]]:
    own = {"state": game.state_type, "rules": game.rules_type}
    return own | {"trace": trace_type(game), "block": block_type(game), "row": row_type(game)}


def _of_kernels(game: Game) -> Model:
    facts, is_fixed = game.facts, "players" not in game.rule
    return Model(
        **{name: compiled_type(dtype) for name, dtype in _dtypes(game).items()},
        seating_type=_seating_type(facts.seats, facts.decisions, game.capacity.width),
        capacity=game.capacity,
        facts=kernel(lambda rules: facts),
        players=kernel(lambda rules: facts.seats if is_fixed else rules.players),  # a constant unrolls its loops
        may_have_sides=game.may_have_sides,
        may_have_roles=game.may_have_roles,
        may_have_scores=bool(game.best_score),
        open_hands=game.open_hands,
        **{verb: getattr(game, verb) for verb in (*_VERBS, "first_copy", "swapped")},
        clear=_clear,
        copy=kernel(lambda target, source, rules, imaginable: copy(target, source)),
        script=None,
        key=game.key,
        is_checked=lambda: game.checked,
        importable=game.importable,
    )


def _whole(*names: str) -> dict[str, Any]:
    return dict.fromkeys(names, ...)


def _erased_records(game: Game, script: ScriptVerbs) -> dict[str, Any]:
    header = _whole("seat", "decision", "turns", "rounds", "ending", "winner", "over", "hand_sizes", "roles")
    state = {
        "table": header | script.table,
        "seats": {"card": ..., "hand": game.capacity.largest.hand},
        "luck": {"seats": STREAM, "pile": STREAM},
        "notes": ...,
        "hidden": script.state,
    }
    rules = _whole("players", "cards", "kinds_in_all_", "own_kind_", "kind_tag_", "sides_", "side_of_", "seats_of_")
    rules |= _whole("weight_of_", "mirror_", "pinned_") | {"facts_": FACTS, **script.rules}
    kept = {"state": state, "rules": rules}
    return {name: erased(dtype, kept.get(name, ...)) for name, dtype in _dtypes(game).items()}


@functools.cache
def _of_scripts(capacity: Capacity, script: ScriptVerbs, **records: Any) -> Model:
    return Model(
        **records,
        seating_type=_seating_type(MAX_PLAYERS, MAX_DECISION_TYPES, capacity.width),
        capacity=capacity,
        facts=kernel(lambda rules: rules.facts_),
        players=kernel(lambda rules: rules.players),
        may_have_sides=True,
        may_have_roles=True,
        may_have_scores=True,
        open_hands=False,
        **{verb: getattr(script, verb) for verb in (*_VERBS, "first_copy", "clear", "copy")},
        swapped=None,
        script=script,
        key=[str(kind) for kind in records.values()],
        is_checked=lambda: False,  # a script's code checks itself
        importable=contextlib.nullcontext,
    )


@kept_with_first
def model_of(game: Game) -> Model:
    if not game.script:
        return _of_kernels(game)
    return _of_scripts(game.capacity.largest, game.script.verbs, **_erased_records(game, game.script.verbs))
