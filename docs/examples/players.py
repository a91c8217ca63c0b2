"""A Kutyavilág strategy in both forms of plug-in: play the dog with the most paws."""

import numpy as np

from pakli.kit import batch_strategy, compiled_strategy, pick

PLAY = 0  # the decision that picks a card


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
    liking = view.rules.paws[: legal.shape[1]].astype(np.int8) + 1
    biggest_dog = (legal.view(np.int8) * liking).argmax(axis=1)
    return np.where(view.table.decision == PLAY, biggest_dog, legal.argmax(axis=1))
