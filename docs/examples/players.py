"""A Kutyavilág strategy in both forms of plug-in: play the dog with the most paws."""

import numpy as np

from pakli.kit import batch_strategy, compiled_strategy, pick

PLAY, DECISIONS = 0, 5  # the decision that picks a card, and how many there are


@compiled_strategy
def biggest(view, legal, rng):
    """Plays its biggest dog, and leaves the rest to chance."""
    best = pick(rng, legal)
    if view.table.decision == PLAY:
        for card in legal:
            if view.rules.paws[card] > view.rules.paws[best]:
                best = card
    return best


@batch_strategy
def biggest_numpy(view, legal, luck):
    """Plays its biggest dog, and otherwise the first legal move."""
    liking = np.ones((DECISIONS, legal.shape[1]), np.int8)
    liking[PLAY] += view.rules.paws[: legal.shape[1]]
    return (legal * liking.take(view.table.decision, axis=0)).argmax(axis=1)
