"""One game of a job, with all its secrets: as lines of text, or as a row for each decision."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from experiments.planning.jobs import Job
from experiments.stored.tables import Row
from simulator.contract.setup import Setup
from simulator.engine.narration import say_ending, say_move, say_position, worded
from simulator.stories.happenings import Happening, Movement, Step, say_happenings, seats_in
from simulator.stories.story import Story
from strategies.reasons import reason


class Moved(NamedTuple):
    """A movement as users get it. A card that was only shown has its source as its target."""

    card: str
    source: str
    target: str
    seen_by: tuple[int, ...]


def _moved(setup: Setup, happenings: Sequence[Happening]) -> list[Moved]:
    return [
        Moved(setup.cards[x.card].name, x.source, x.target or x.source, tuple(seats_in(x.seers, setup.players)))
        for x in happenings
        if isinstance(x, Movement)
    ]


def _consequences(setup: Setup, step: Step) -> list[str]:
    return [*say_happenings(setup, step.happenings), *worded(setup, setup.game.say_result, step.before, step.after)]


def _reason(job: Job, story: Story, step: Step, rotation: int) -> str:
    player = story.seating.player(rotation, step.seat)
    return reason(story, step, next(x for x in job.strategies if x.name == player.name), player)


def say_seats(story: Story, rotation: int) -> str:
    first, *others = (story.seating.player(rotation, seat).name for seat in range(story.setup.players))
    return ", ".join([f"Seat 1: {first}", *(f"seat {n}: {name}" for n, name in enumerate(others, 2))]) + "."


def say_step(job: Job, story: Story, step: Step, rotation: int, why: bool) -> list[str]:
    """The move, and then a line for each thing that came of it."""
    reasons = [f"Why: {_reason(job, story, step, rotation)}"] if why and len(step.legal) > 1 else []
    move = f"Seat {step.seat + 1} {say_move(story.setup, step.before, step.move)}."
    return [move, *reasons, *_consequences(story.setup, step)]


def tell(job: Job, deal: int, rotation: int, debug: bool, why: bool) -> list[str]:
    setup = job.setup
    with Story(setup, job.seed, deal, rotation, job.seating(), debug) as story:
        lines = [say_seats(story, rotation), *say_position(setup, story.now)]
        for step in story.steps():
            turn = f"{step.after.table.turns}." if step.after.table.turns > step.before.table.turns else ""
            move, *rest = say_step(job, story, step, rotation, why)
            lines += [f"{turn:>5} {move}", *(f"{'':8}{line}" for line in rest)]
        return [*lines, say_ending(setup, story.now)]


def move_rows(job: Job, deal: int, rotation: int, why: bool) -> Iterator[Row]:
    setup = job.setup
    with Story(setup, job.seed, deal, rotation, job.seating()) as story:
        for number, step in enumerate(story.steps()):
            decision = setup.game.decisions[step.before.table.decision]
            yield {
                **{"deal": deal, "rotation": rotation, "turn": step.after.table.turns},
                **({"round": step.before.table.rounds + 1} if setup.game.has_rounds else {}),
                **{"seat": step.seat + 1, "strategy": story.seating.player(rotation, step.seat).name},
                **{"decision": decision.name, "move": say_move(setup, step.before, step.move)},
                "card": card.name if (card := setup.card_behind(step.before, step.move)) else None,
                "options": len(step.legal),
                "dealt": _moved(setup, story.dealt if number == 0 else ()),
                "movements": _moved(setup, step.happenings),
                "told": " ".join(_consequences(setup, step)),
                **({"reason": _reason(job, story, step, rotation)} if why else {}),
            }
