"""Makes a player take a card that is on offer, or leave it. Only legal moves are made, so any script can bear it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from simulator.contract.cards import view_of
from simulator.contract.game import kept_with_first
from simulator.contract.records import Rules, State
from simulator.contract.setup import Setup
from simulator.engine.moves import Engine
from simulator.engine.narration import explaining
from simulator.engine.seating import Seating
from simulator.engine.tally import BLOCKS, Tally
from simulator.files.errors import PakliError
from simulator.jit.compiling import kernel
from simulator.jit.masks import Mask

STEERED = "A study had made a player take or leave a card, so a replay of that deal may not come to this."


@kernel
def set_ban(player: Any, market: int, card: int, is_banned: bool) -> None:
    """In each of the decisions `market`, which are bits."""
    for decision in range(len(player.banned)):
        if (market >> decision) & 1:
            words = player.banned[decision].words
            words[card >> 6] = words[card >> 6] & ~(1 << (card & 63)) | int(is_banned) << (card & 63)
    player.restricted |= is_banned


@kept_with_first
def offers_of(engine: Engine) -> Any:
    """A kernel for the moves among which the mover has a real choice, in a decision of the `market`."""
    legal_moves, allowed = engine.model.legal, engine.allowed

    @kernel
    def on_offer(state: State, rules: Rules, seating: Any, market: int) -> Mask:
        view = view_of(state, rules, state.table.seat)
        legal = allowed(seating.seats[state.table.seat], view, legal_moves(view))
        return legal if (market >> state.table.decision) & 1 and len(legal) > 1 else legal - legal

    return on_offer


def counted(setup: Setup, seating: Seating, deals: range) -> Tally:
    """A tally that says only that these deals were played."""
    tally = Tally.for_kernels(setup.game, trainings=seating.trainings).trimmed(setup)
    tally.blocks["deals"] = np.bincount(np.array(deals, np.int64) % BLOCKS, minlength=BLOCKS)
    tally.blocks["games"] = tally.blocks["deals"] * seating.rotations
    return tally


@contextmanager
def explaining_futures(
    setup: Setup, seating: Seating, states: np.ndarray, traces: np.ndarray, note: str
) -> Iterator[np.ndarray]:
    """The first of the states is the real game's. A fault in any other gets the note."""
    try:
        with explaining(setup, seating, states, traces) as in_hand:
            yield in_hand
    except PakliError as error:
        raise (PakliError(f"{error}\n{note}") if in_hand[0] else error) from error.__cause__
