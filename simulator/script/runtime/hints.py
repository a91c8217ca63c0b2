"""What is announced of a single card says which faces it can have."""

from collections.abc import Callable

from simulator.script.runtime.history import reference_to
from simulator.script.runtime.memory import MAX_HINTS, Memory, rare_routine

NO_SUBJECT, SEVERAL = -1, -2


@rare_routine
def note_reading(t: Memory, card: int) -> None:
    """The announcement reads this card's face."""
    if t.placed[card] != (1 << t.players) - 1 and t.subject != card:
        t.subject = card if t.subject == NO_SUBJECT else SEVERAL


@rare_routine
def _keep(t: Memory, reference: int) -> None:
    """The faces that fit lie after the last hint. The oldest one makes room, if need be."""
    hint = next((n for n in range(min(t.hints, MAX_HINTS)) if t.hint_card[n] == reference), -1)
    if hint < 0:
        hint, t.hints = t.hints % MAX_HINTS, t.hints + 1
        t.hint_card[hint] = reference
        for word in range(t.WORDS):
            t.hint_faces[t.WORDS * hint + word] = -1
    for word in range(t.WORDS):
        t.hint_faces[t.WORDS * hint + word] &= t.hint_faces[t.WORDS * MAX_HINTS + word]


def deduce(t: Memory, said: int, say_again: Callable[[], int]) -> None:
    """Try each face on the card. This is only ever compiled."""
    if t.remembers:
        t.subject = NO_SUBJECT
        say_again()
        if (card := t.subject) >= 0:
            truth, fitting = t.face[card], t.WORDS * MAX_HINTS
            for word in range(t.WORDS):
                t.hint_faces[fitting + word] = 0
            for face in range(t.faces):
                t.face[card] = face
                if say_again() == said:
                    t.hint_faces[fitting + (face >> 6)] |= t.bit(face & 63)
            t.face[card] = truth
            if t.subject == card:
                _keep(t, reference_to(t, card))
