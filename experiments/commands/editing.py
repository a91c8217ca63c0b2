"""Tries a game's code on cards that its author never saw: random edits, and exact copies made with `like`."""

import random
from collections.abc import Iterable
from typing import Any

from experiments.statistics.cells import Cell
from experiments.statistics.metrics import metrics_for
from simulator.contract.decks import COPIES, LIKE, value_of
from simulator.contract.settings import CARD
from simulator.contract.setup import Setup
from simulator.drivers.play import play
from simulator.engine.seating import Agent, Seating
from simulator.engine.tally import Tally
from simulator.files.errors import PakliError
from simulator.files.names import unused

GAMES, MOST_TURNS = 10_000, 5_000_000  # whichever comes first
ALPHA = 1e-8  # so that no sound game is ever turned away


def random_edits(setup: Setup, generator: random.Random) -> dict[str, Any]:
    """A trait with no declared range takes a value that some card of the deck has."""
    game, deck, edits = setup.game, setup.edited, {}
    names = [*setup.in_deck, *(kind for kind, copies in setup.copies.items() if copies)]
    for _ in range(generator.randint(1, 4) if names else 0):
        name = generator.choice(names)
        if generator.random() < 0.3 and LIKE not in game.trait:
            model, name = name, unused("new", [*deck.cards, *game.kinds])
            edits[f"{CARD}{name}.{LIKE}"] = model
        for trait in generator.choices(list(game.trait.values()), k=2):
            declared = trait in game.traits and not trait.parse
            value = trait.sample(generator) if declared else value_of(generator.choice(setup.cards), trait.name)
            edits[f"{CARD}{name}.{trait.name}"] = value
    return edits


def played_at_random(setup: Setup, games: int, turns: int) -> Tally:
    """Until there are so many games or so many turns, whichever comes first."""
    tally, seating = Tally.empty(setup), Seating(setup, [Agent("random")])
    while tally.games < games and tally.blocks["turns"].sum() < turns:
        tally += play(setup, seating, 1, range(tally.games, tally.games + 500))
    return tally


def _played(setup: Setup) -> Cell:
    return Cell(played_at_random(setup, GAMES, MOST_TURNS), setup, ["random"])


def check_models(setup: Setup, models: Iterable[str]) -> None:
    """Random play must not notice when exact copies take the place of a model. It does if the code goes by numbers."""
    game = setup.game
    plain = Setup(game, {name: value for name, value in setup.given.items() if name in game.rule})
    usual, copy = None, unused("copy", [*plain.edited.cards, *game.kinds])
    for key in (key for key in dict.fromkeys(models) if key in plain.in_deck):
        card = plain.in_deck[key]
        exact = {LIKE: key, **{trait: value_of(card, trait) for trait in (COPIES, *plain.edited.uninherited)}}
        try:
            other = plain.changed({f"{CARD}{key}": dict.fromkeys(plain.edited.counts, 0), f"{CARD}{copy}": exact})
        except PakliError:  # the game has no room for it
            continue
        usual, found = usual or _played(plain), _played(other)
        for metric in (metric for metric in metrics_for(plain, [], 1).values() if not metric.is_extra):
            low, high = (metric.of(found) - metric.of(usual)).interval(ALPHA)
            if low > 0 or high < 0:
                raise PakliError(
                    f"{game.title} cannot take a new card like '{card.name}': with exact copies in its place, "
                    f"{metric.label} changes. Its code seems to know that card by its number. Let it ask "
                    "rules.kind[card], or a trait."
                )
