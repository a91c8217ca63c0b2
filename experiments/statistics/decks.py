"""The mix of decks that a clever field settles on (Nash averaging), and what each card does for its deck."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import special

from experiments.statistics.cells import FEWEST_DEALT, Cell
from experiments.statistics.intervals import ALPHA, Estimate, figures, ratio
from experiments.stored.tables import CARRIES, DEAD_WEIGHT, UNPLAYED, Row

RESAMPLES, NO_SHARE = 400, 1e-6
LEAST = 0.01  # of a span: a card that is nearer than this to its deck's average does not stand out


def equilibrium(leads: np.ndarray) -> np.ndarray:
    """The shares of a mix on which no one deck gains. `leads[a, b]` is what a gains on b."""
    from scipy import optimize

    size = len(leads)
    found = optimize.linprog(np.zeros(size), leads, np.zeros(size), np.ones((1, size)), [1])
    return np.asarray(np.where(found.x > NO_SHARE, found.x, 0))


def _leads(cell: Cell) -> list[Estimate]:
    """Of the lower number on the higher, over the fair share of their games."""
    pairs = itertools.combinations(range(len(cell.game.roles)), 2)
    whole = [cell.lead(cell.role_meeting(a, b), cell.role_meeting(b, a)) for a, b in pairs]
    return [replace(x, replicates=x.replicates / 2, step=x.step / 2) for x in whole]


def _antisymmetric(upper: np.ndarray, size: int) -> np.ndarray:
    """From figures for the pairs, along the last axis."""
    matrix = np.zeros((*upper.shape[:-1], size, size))
    matrix[..., *np.triu_indices(size, 1)] = upper
    return np.asarray(matrix - matrix.swapaxes(-1, -2))


def metagame_rows(cell: Cell, seed: int) -> Iterator[Row]:
    """For a duel in which all roles have met. The mix is found again for match-ups drawn from their intervals."""
    leads, size = _leads(cell), len(cell.game.roles)
    replicates = np.hstack([lead.replicates[:, :, 0] for lead in leads])
    errors = np.array([lead.margins(ALPHA).item() for lead in leads]) / special.ndtri(1 - ALPHA / 2)
    if not np.isfinite(replicates[0] + errors).all():
        return
    drawn = np.random.default_rng(seed).normal(replicates[0], errors, (RESAMPLES, len(leads))) / cell.span
    mixes = np.array([equilibrium(matrix) for matrix in _antisymmetric(drawn, size)])
    mix = equilibrium(_antisymmetric(replicates[0] / cell.span, size))
    lows, highs = np.quantile(mixes, [ALPHA / 2, 1 - ALPHA / 2], axis=0)
    for role, name in enumerate(cell.game.roles):
        verdict = "played" if lows[role] > 0 else "unclear" if highs[role] > 0 or mix[role] else UNPLAYED
        low, high = min(lows[role], mix[role]), max(highs[role], mix[role])
        yield {"role": name, "share": mix[role], "low": low, "high": high, "verdict": verdict}


def deck_card_rows(cell: Cell, usual: Cell) -> list[Row]:
    """From `Omissions`: what a deck loses when all copies of a card give way to others of its own.

    The `usual` games give the spread of scores.
    """
    sums, values = cell.tally.probed.reshape(-1, len(cell.game.decks), len(cell.cards) + 1, 2), {}
    for deck, card in np.argwhere(sums[:, :, :-1, 0].sum(0) >= FEWEST_DEALT).tolist():
        (seats, paid), (whole_seats, whole_paid) = (cell.replicated(sums[:, deck, n]).T for n in (card, -1))
        values[deck, card] = (
            usual.gain(ratio(whole_paid, whole_seats) - ratio(paid, seats), seats[0], cell),
            int(seats[0]),
        )
    rows, names = [], list(cell.game.decks)
    for (deck, card), (value, seats) in values.items():
        stands_out = abs(value.value) >= LEAST * usual.span
        verdict = value.verdict(len(values), DEAD_WEIGHT, "unclear", CARRIES) if stands_out else "unclear"
        about = {"deck": names[deck], "card": cell.card_labels[card], "copies": cell.cards[card].traits[names[deck]]}
        rows.append({"games": seats, **about, **figures(value), "verdict": verdict})
    return rows
