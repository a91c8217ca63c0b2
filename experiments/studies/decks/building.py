"""Builds a strong legal deck against a field, by hill climbing on a linear model of what each card adds.

Each generation tries many near relations of the deck in hand, in few games each. One regression over all of them tells
the cards apart far better than a race between the decks would.
"""

import random
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from experiments.planning.jobs import Job
from experiments.planning.lineups import Lineup
from experiments.planning.plan import FRESH_DEALS, Plan
from experiments.running.runner import Runner
from simulator.contract.settings import CARD

GENERATIONS, POPULATION = 10, 16
MUTATIONS, CLIMBS = 5, 3  # changes of one card: in a relation, and from one generation to the next
FADING, PRIOR = 0.8, 0.015  # of an older generation's say; the usual size of one copy's effect, in spans
SEATINGS = 101  # in which each rival comes up by its share

Deck = Counter[int]  # copies, by card number


def _one(card: int | None) -> Deck:
    return Counter([] if card is None else [card])


class DeckBuilder:
    """The deck plays as the role `slot`, against the `field`, which gives each other role's share."""

    def __init__(self, plan: Plan, lineup: Lineup, slot: int, field: Mapping[int, float]) -> None:
        self.plan, self.lineup, self.slot, setup = plan, lineup, slot, plan.baseline
        self.name, self._generator = list(plan.game.decks)[slot], random.Random(plan.config.seed)
        shares = np.cumsum(list(field.values())) / sum(field.values())
        self._meetings = tuple(
            (slot, list(field)[n]) for n in shares.searchsorted((np.arange(SEATINGS) + 0.5) / SEATINGS)
        )
        listed = {card for own in setup.lists for card in own}
        self._pool = [n for n, card in enumerate(setup.cards) if n in listed or not card.copies]
        self._sizes = range(min(map(len, setup.lists)), max(map(len, setup.lists)) + 1)
        self._most = max(max(Counter(own).values()) for own in setup.lists)

    def _is_legal(self, deck: Deck) -> bool:
        """In a game that does not say, a deck keeps within the sizes and copies that its own decks have."""
        game, setup = self.plan.game, self.plan.baseline
        if not game.check_deck:
            return deck.total() in self._sizes and max(deck.values()) <= self._most
        cards = [replace(setup.cards[card], copies=deck[card]) for card in sorted(deck.elements())]
        return 0 < deck.total() < self._sizes.stop and not game.call(game.check_deck, cards, setup.values)

    def _steps(self, deck: Deck) -> list[tuple[int | None, int | None]]:
        """A copy that leaves and one that comes in. Either may be none."""
        return [(out, new) for out in (*sorted(deck), None) for new in (*self._pool, None) if out != new]

    def _first_legal(self, deck: Deck, steps: list[tuple[int | None, int | None]]) -> Deck:
        changed = (deck - _one(out) + _one(new) for out, new in steps)
        return next(filter(self._is_legal, changed), deck)

    def _relation(self, deck: Deck) -> Deck:
        for _ in range(MUTATIONS):
            steps = self._steps(deck)
            deck = self._first_legal(deck, self._generator.sample(steps, len(steps)))
        return deck

    def _climb(self, deck: Deck, effects: np.ndarray) -> Deck:
        """A card's effect is measured from the deck's average, which is what the others close up to when it leaves."""
        for _ in range(CLIMBS):
            average = float(np.mean(effects[list(deck.elements())]))
            worth: dict[int | None, float] = {None: average, **dict(enumerate(effects.tolist()))}
            steps = sorted(self._steps(deck), key=lambda step: worth[step[0]] - worth[step[1]])
            deck = self._first_legal(deck, [(out, new) for out, new in steps if worth[new] > worth[out]])
        return deck

    def changes(self, deck: Deck) -> dict[str, int]:
        setup = self.plan.baseline
        cards = zip(setup.edited.keys, setup.cards, strict=True)
        return {
            f"{CARD}{key}.{self.name}": deck[n] for n, (key, x) in enumerate(cards) if deck[n] != x.traits[self.name]
        }

    def job(self, deck: Deck, deals: range) -> Job:
        job = self.plan.job(self.plan.baseline.changed(self.changes(deck)), self.lineup)
        return replace(job, deals=deals, meetings=self._meetings, rotations=2)

    def final_job(self, deck: Deck, games: int) -> Job:
        """By players who have practised with it."""
        return self.job(deck, range(FRESH_DEALS, FRESH_DEALS + -(-games // 2)))

    def _results(self, runner: Runner, decks: list[Deck], deals: range, label: str) -> np.ndarray:
        """More is better. The games are played by the baseline's players, and only guide the search."""
        jobs = [replace(self.job(deck, deals), taught_under=self.plan.baseline.given) for deck in decks]
        runner.play(jobs, label)
        return np.array([self.plan.game.score_sign * runner.cell(job).role(self.slot).value for job in jobs])

    def build(self, runner: Runner, start: Deck, games: int, span: float) -> Deck:
        deck, cards, deals = start, len(self.plan.baseline.cards), -(-games // (2 * GENERATIONS * POPULATION))
        gram, moment = np.zeros((cards, cards)), np.zeros(cards)
        ridge = 0.25 / (2 * deals) / PRIOR**2 * np.eye(cards)  # the variance of a deck's result, over that of an effect
        for step in range(GENERATIONS):
            decks = [self._relation(deck) for _ in range(POPULATION)]
            own, label = range(step * deals, (step + 1) * deals), f"Building a deck, step {step + 1} of {GENERATIONS}"
            results = self._results(runner.with_passing_checkpoints(), decks, own, label) / span
            counts = np.array([[x[card] * deck.total() / x.total() for card in range(cards)] for x in decks])
            counts -= counts.mean(0)
            gram, moment = FADING * gram + counts.T @ counts, FADING * moment + counts.T @ results
            deck = self._climb(deck, np.linalg.solve(gram + ridge, moment).round(9))
        return deck
