"""Finds the choices by which players gain cards. Nothing declares them, so a few random games are watched."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from simulator.contract.game import kept_with_first
from simulator.contract.setup import Setup
from simulator.drivers.step import Batch
from simulator.engine.seating import Agent, Seating
from simulator.files.errors import PakliError
from simulator.script.runtime.memory import OWN

GAMES, STEPS = 16, 200
KEPT = 0.5  # the least share of chosen cards that end up the chooser's. Of the others, at most this times as many do


class _Pick(NamedTuple):
    """`tokens` are those on offer, the chosen one first."""

    decision: int
    seat: int
    turn: int
    tokens: list[int]


def _owners(setup: Setup, state: Any, tokens: list[int]) -> np.ndarray:
    return np.asarray(setup.rules[OWN].owner[state["hidden"][OWN]["zone"][tokens]])


def _pick(setup: Setup, state: Any, move: int) -> _Pick | None:
    """None unless it is a choice of a card, among some that are no rival's."""
    table, own = state["table"], state["hidden"][OWN]
    if not own["offers_cards"] or move >= len(setup.cards):
        return None
    legal = np.unpackbits(np.ascontiguousarray(table["legal"]).view(np.uint8), bitorder="little")[: len(setup.cards)]
    tokens = own["offered"][[move, *(face for face in np.flatnonzero(legal) if face != move)]].tolist()
    is_free = set(_owners(setup, state, tokens).tolist()) <= {-1, int(table["seat"])}
    return _Pick(int(table["decision"]), int(table["seat"]), int(table["turns"]), tokens) if is_free else None


def _outcomes(setup: Setup) -> Iterator[tuple[_Pick, np.ndarray]]:
    """Each pick, and which of its cards are the chooser's by the time that they move again after a break."""
    batch = Batch(setup, 0, range(GAMES), Seating(setup, [Agent("random")]))
    fresh, waiting = [list[_Pick]() for _ in batch.all], [list[_Pick]() for _ in batch.all]
    for _ in range(STEPS):
        if not len(live := np.flatnonzero(~batch.states["table"]["over"])):
            return
        before = batch.states.copy()
        batch.play_on(1)
        for n in live:
            state, table = batch.states[n], batch.states[n]["table"]
            fresh[n] += filter(None, [_pick(setup, before[n], int(batch.traces[n]["counts"]["move"]))])
            is_break = table["seat"] != before[n]["table"]["seat"]
            if table["over"] or is_break or (setup.players == 1 and fresh[n] and fresh[n][0].turn != table["turns"]):
                waiting[n], fresh[n] = waiting[n] + fresh[n], []
            for pick in [pick for pick in waiting[n] if table["over"] or pick.seat == table["seat"]]:
                waiting[n].remove(pick)
                yield pick, _owners(setup, state, pick.tokens) == pick.seat


@kept_with_first
def market_of(setup: Setup) -> int:
    """The decisions, as bits, whose chosen card becomes the chooser's while the others on offer do not."""
    if not (setup.game.script and setup.game.facts.picks_card and setup.size):
        return 0
    chosen, others = np.zeros((2, len(setup.game.decisions), 2))
    with suppress(PakliError):  # a slip of the script is for the run's own games to meet, on a deal that replays
        for pick, is_theirs in _outcomes(setup):
            chosen[pick.decision] += is_theirs[0], 1
            others[pick.decision] += is_theirs[1:].sum(), len(is_theirs) - 1
    kept, also = (sums[:, 0] / np.maximum(sums[:, 1], 1) for sums in (chosen, others))
    return sum(1 << int(n) for n in np.flatnonzero((kept >= KEPT) & (also <= KEPT * kept) & (others[:, 1] > 0)))
