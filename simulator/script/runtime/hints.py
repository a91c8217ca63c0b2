"""What is announced of a single card says which faces it can have."""

from collections.abc import Callable

from simulator.script.runtime.history import reference_to
from simulator.script.runtime.memory import MAX_HINTS, Memory, rare_routine

NO_SUBJECT, SEVERAL = -1, -2
WORDS = 3  # of a set of faces


@rare_routine
def note_reading(t: Memory, card: int) -> None:
    """The announcement reads this card's face."""
    if t.placed[card] != (1 << t.players) - 1 and t.subject != card:
        t.subject = card if t.subject == NO_SUBJECT else SEVERAL


@rare_routine
def _keep(t: Memory, reference: int, low: int, middle: int, high: int) -> None:
    """The oldest hint makes room, if need be."""
    hint = next((n for n in range(min(t.hints, MAX_HINTS)) if t.hint_card[n] == reference), -1)
    if hint < 0:
        hint, t.hints = t.hints % MAX_HINTS, t.hints + 1
        t.hint_card[hint] = reference
        t.hint_faces[WORDS * hint] = t.hint_faces[WORDS * hint + 1] = t.hint_faces[WORDS * hint + 2] = -1
    t.hint_faces[WORDS * hint] &= low
    t.hint_faces[WORDS * hint + 1] &= middle
    t.hint_faces[WORDS * hint + 2] &= high


def deduce(t: Memory, said: int, say_again: Callable[[], int]) -> None:
    """Try each face on the card. This is only ever compiled."""
    if t.remembers:
        t.subject = NO_SUBJECT
        say_again()
        if (card := t.subject) >= 0:
            truth, low, middle, high = t.face[card], 0, 0, 0
            for face in range(t.faces):
                t.face[card] = face
                fits = t.bit(face & 63) if say_again() == said else 0
                low, middle, high = (
                    low | fits * (face < 64),
                    middle | fits * (face >> 6 == 1),
                    high | fits * (face > 127),
                )
            t.face[card] = truth
            if t.subject == card:
                _keep(t, reference_to(t, card), low, middle, high)
