"""A person's game, told one turn at a time, and a deal of a question's games, told move by move."""

import itertools
import secrets
from contextlib import nullcontext

from experiments.commands.matches import Bots, Match
from experiments.commands.telling import say_seats, say_step
from experiments.planning.plan import Plan
from experiments.running.runner import NullListener
from experiments.running.training import NetworkStore
from pakli.studio.messages import Scene, Turn, Upcard
from reports.parts import Deal
from reports.printing import colour_of
from reports.words import capital
from simulator.contract.decks import Card
from simulator.engine.narration import say_ending, say_position
from simulator.files.errors import PakliError
from simulator.stories.secrecy import own_hand, say_view
from simulator.stories.story import Story

MOST_SCENES = 2000


class PersonsGame:
    """Under the plan's last rules, against the strongest of its players that are ready. Nothing leaves it but what
    the person's `Viewer` is told, and so not the seed."""

    def __init__(self, plan: Plan, networks: NetworkStore, seat: int) -> None:
        self._setup = setup = list(plan.variants.values())[-1]
        bots = Bots(plan, setup, networks, lambda: nullcontext(NullListener()))
        ready = [own for lineup in plan.lineups for own in lineup.strategies if bots.is_ready(own)]
        rival = max(ready, key=lambda own: own.skill, default=plan.catalogue[plan.catalogue.default])
        self._seat = min(seat, setup.players - 1)
        seats = [None if n == self._seat else rival for n in range(setup.players)]
        self._match = Match(bots, seats, secrets.randbelow(2**62))

    def close(self) -> None:
        self._match.close()

    def _face(self, card: Card) -> Upcard:
        colour = colour_of(card.traits.get("colour", card.traits.get("color")))
        return Upcard(card.name, tuple(self._setup.game.words_on(card)), colour)

    def turn(self) -> Turn:
        """An only move is made for the person, unless it is a card to click."""
        match, setup, viewer = self._match, self._setup, self._match.viewers[self._seat]
        while (step := match.play_to_a_person()) and not step.legal[1:]:
            if setup.card_behind(step.before, *step.legal):
                break
            match.make(*step.legal)
        moves = []
        for move in step.legal if step else ():
            assert step
            card = setup.card_behind(step.before, move)
            moves.append((capital(viewer.own_move(step, move)), self._face(card) if card else None))
        return Turn(
            [f"{own.name} bot" if own else "you" for own in match.seats],
            list(viewer.news()),
            say_view(setup, match.story.now, self._seat),
            moves,
            [self._face(setup.cards[card]) for card in own_hand(setup, match.story.now, self._seat)],
            "" if step else say_ending(setup, match.story.now),
        )

    def move(self, place: int) -> Turn:
        self._match.make(self._match.story.ahead().legal[place])
        return self.turn()

    def hint(self) -> tuple[int, str]:
        """A place among the moves, and who advises it."""
        step, adviser = self._match.story.ahead(), self._match.adviser
        if not self._match.bots.is_ready(adviser):
            raise PakliError("hints come from the learned bots, which have yet to practise these rules.")
        return step.legal.index(self._match.hint(step, adviser)), adviser.name


def scenes(plan: Plan, deal: Deal, networks: NetworkStore) -> list[Scene]:
    lineup, setup = next(own for own in plan.lineups if own.label == deal.lineup), plan.variants[deal.variant]
    job = plan.job(setup, lineup).with_networks(networks.__getitem__)
    with Story(setup, job.seed, deal.number, deal.rotation, job.seating()) as story:
        found = [Scene(["The cards are dealt.", say_seats(story, deal.rotation)], say_position(setup, story.now))]
        for step in itertools.islice(story.steps(), MOST_SCENES):
            found.append(Scene(say_step(job, story, step, deal.rotation, False), say_position(setup, step.after)))
        last = say_ending(setup, story.now) if story.now.table.over else "The game goes on, but no more of it is shown."
        return [*found, Scene([last], found[-1].position)]
