"""What one seat is told of the moves of a game."""

from collections.abc import Iterator, Sequence
from typing import Any

from simulator.engine.narration import minds_viewer, plain_move
from simulator.script.runtime.memory import OWN
from simulator.script.telling import BEGINS
from simulator.stories.happenings import Movement, Step, say_happenings
from simulator.stories.secrecy import worded_for
from simulator.stories.story import Story


def _awaits_answers(step: Step) -> bool:
    """Whether it answers a choice that all make at once, and some have yet to."""
    return OWN in dir(step.after.hidden) and bool(step.after.hidden[OWN].answered)


class Viewer:
    """`untold` are the steps that it has yet to hear of."""

    def __init__(self, story: Story, seat: int) -> None:
        self.story, self.setup, self.seat = story, story.setup, seat
        self.untold: list[Step] = []

    def own_move(self, step: Step, move: int) -> str:
        told = worded_for(self.seat, self.setup, self.setup.game.say_move, [step.before], move)
        return told[0] if told else plain_move(self.setup, step.before, move)

    def _saw_card(self, step: Step, together: Sequence[Step]) -> bool:
        """The card that was chosen by its face, once all answers that were given at the same time are in."""
        last, own = together[-1], self.setup.game.script
        seen = [x for x in last.happenings if isinstance(x, Movement) and x.seers >> self.seat & 1]
        if own:
            piece = step.before.hidden[OWN].offered[step.move]
            return bool(last.after.hidden[OWN].placed[piece] >> self.seat & 1) or any(x.piece == piece for x in seen)
        hand = f"seat {step.seat + 1}'s hand"
        return self.setup.game.open_hands or any((x.card, x.source) == (step.move, hand) for x in seen)

    def _can_tell_apart(self, step: Step) -> bool:
        """Whether no other move would have left this seat with the same view."""

        def view(state: Any) -> bytes:
            return bytes(state["table"].tobytes() + state["seats"][self.seat].tobytes())

        views = {move: view(state) for move, state in self.story.outcomes(step).items()}
        return list(views.values()).count(views[step.move]) == 1

    def _move(self, step: Step, together: Sequence[Step]) -> str:
        game = self.setup.game
        decision = game.decisions[step.before.table.decision]
        trusted = minds_viewer(game.say_move) and not game.script
        if step.seat == self.seat or (
            trusted and worded_for(self.seat, self.setup, game.say_move, [step.before], step.move)
        ):
            return self.own_move(step, step.move)
        if self.setup.card_behind(step.before, step.move):
            unseen = "plays a card" if decision.plays_card else f"chooses a card ({decision.name})"
            return self.own_move(step, step.move) if self._saw_card(step, together) else unseen
        is_open = game.script or self._can_tell_apart(step)
        return self.own_move(step, step.move) if is_open else f"makes a choice unseen ({decision.name})"

    def news(self) -> Iterator[str]:
        """Of answers that are given at once, none is told until all are in."""
        while last := next((n for n, step in enumerate(self.untold, 1) if not _awaits_answers(step)), 0):
            together, self.untold = self.untold[:last], self.untold[last:]
            for step in together:
                told = self._move(step, together)
                is_forced = step.seat == self.seat and len(step.legal) == 1 and told != BEGINS
                yield f"Seat {step.seat + 1} {told}{', the only move' * is_forced}."
                result = worded_for(self.seat, self.setup, self.setup.game.say_result, [step.before, step.after])
                yield from (
                    f"    {line}" for line in (*say_happenings(self.setup, step.happenings, self.seat), *result)
                )
