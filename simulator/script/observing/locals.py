"""Which of a waiting call's variables a learner observes. Those of one name and sort count as one, in any function."""

from typing import NamedTuple

from simulator.script.compiler.frames import Saved
from simulator.script.compiler.ir import Function
from simulator.script.compiler.types import BOOL, INT, LIST, TEXT, Type
from simulator.script.outline import CARD, PLAYER

_PLAIN = (BOOL, INT, TEXT, PLAYER)


class Local(NamedTuple):
    """One of the kind LIST is that list's length. Its items are another, of their own kind."""

    name: str
    kind: str
    is_items: bool = False


def local_of(function: Function, saved: Saved) -> tuple[Local, Type] | None:
    if not (label := function.labels.get(saved.name)):
        return None
    if saved.size_offset:
        is_plain = label.type.kind == LIST and label.items and label.items.kind in _PLAIN
        return (Local(label.name, label.items.kind, True), label.items) if is_plain and label.items else None
    if label.items is not None:
        return Local(label.name, LIST), Type(INT)
    return (Local(label.name, label.type.kind), label.type) if label.type.kind in (*_PLAIN, CARD) else None
