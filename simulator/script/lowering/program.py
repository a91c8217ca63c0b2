"""A whole script, compiled: its routines, and all that was found out about it on the way."""

from collections.abc import Iterator, Sequence
from typing import Any

from simulator.contract.game import LOWEST
from simulator.files.errors import PakliError
from simulator.files.modules import quote_line
from simulator.files.names import did_you_mean, fold
from simulator.script import base
from simulator.script.layout import SEAT_BYTES
from simulator.script.lowering import calls
from simulator.script.lowering.context import Context, Line
from simulator.script.lowering.values import Sort
from simulator.script.machine.assembly import Frame
from simulator.script.outline import CARD, GAME, Outline, Variable
from simulator.script.runtime import asking, imagining, moving, swapping, views
from simulator.script.runtime.memory import FAILED, MAX_PLACES

MAX_PASSES, MAX_FRAME, MAX_LISTS = 50, 2**16, 1500  # the last lie on the stack, which may have only 2 MB
_SUPPORT = (
    moving.lay_out,
    views.show_view,
    views.count_hands,
    imagining.resample,
    swapping.spare_card,
    swapping.exchange,
)


def _constants(outline: Outline) -> dict[str, Any]:
    counts = {"ZONES": outline.zones, "SHARED": outline.shared, "VALUES": outline.slots, "MARKS": outline.marks}
    lowest = fold(str(outline.declared.get("best_score"))) == LOWEST
    counts |= {"HAND": outline.hand.number if outline.hand else -1, "SEAT_BYTES": SEAT_BYTES, "SIGN": 1 - 2 * lowest}
    return counts | ({} if "players" in outline.members[GAME] else {"players": outline.seats})


def _line_of(function: Any) -> Line:
    return function.__code__.co_filename, function.__code__.co_firstlineno


class Program:
    """`sorts` are those of the variables that play ever sets: the `marks` on cards, and the `shown` others.

    Its routines are in two `parts`: the script's own, and those that most edits leave as they are.
    """

    def __init__(self, outline: Outline, printed: dict[str, Sort]) -> None:
        self.outline, self.constants = outline, _constants(outline)
        cx = self._cx = Context(outline, printed, self.constants)
        self._settle([base.run, base.score, *([base.progress] if "progress" in outline.own else [])])
        for line, problem in self._problems():
            raise PakliError(quote_line(*(line or _line_of(outline.own["play"])), problem))
        own, self.pauses = cx.routines, cx.pauses
        self.run, self.frame, self.choices = own["run"], Frame(own["run"]), list(cx.choices.values())
        if self.frame.size > MAX_FRAME:
            raise PakliError("play keeps too many lists while players choose. About 60 fit. Use zones, or fewer lists.")
        self.sorts: dict[Variable, Sort] = {x: cx.facts[x] for x in outline.variables if x in cx.facts}
        self.shown = [variable for variable in self.sorts if variable.owner != CARD]
        self.marks = [variable for variable in self.sorts if variable.owner == CARD]
        self.constants |= {"CARDS_KEPT": self.frame.cards_kept, "LISTS_OF_CARDS": self.frame.lists_of_cards}
        self.constants["ALWAYS_REMEMBERS"] = any(sort.kind == CARD for sort in self.sorts.values())  # views need it
        self.constants["SHOWN_MARKS"] = len(self.marks)
        self.constants["SHOWN"] = sum(1 if variable.owner == GAME else outline.seats for variable in self.shown)
        self.constants["PLACES"] = MAX_PLACES * any(choice.of == asking.PLACE for choice in self.choices)
        self._settle(_SUPPORT)
        assert not cx.refusals, cx.refusals
        self.parts = [list(own.values()), list(cx.routines.values())]
        self.named, self.printed, self.indexed, self.set_at = cx.named, printed, cx.indexed, cx.set_at
        for sort in (*printed.values(), *self.sorts.values()):
            for name in sort.names:
                cx.text(name)
        self.texts, self.numbered = cx.texts, cx.numbered | {sort.names for sort in self.sorts.values()}

    def check_constants(self) -> None:
        for (name, _), (read, before, line) in self._cx.outside.items():
            if repr(read()) != before:
                problem = f"{name} has been changed since this was compiled, as by cards(). Work it out in play()."
                raise PakliError(quote_line(*(line or _line_of(self.outline.own["play"])), problem))

    def _settle(self, functions: Sequence[Any]) -> None:
        for _ in range(MAX_PASSES):
            self._cx.begin_pass()
            for function in functions:
                calls.lower_routine(self._cx, function)
            if not self._cx.changed:
                return
        raise PakliError("a variable holds ever larger tuples. Keep each name to one sort of thing.")

    def _problems(self) -> Iterator[tuple[Line | None, str]]:
        cx = self._cx
        yield from cx.refusals
        for (line, text), names in cx.spellings.items():
            if text not in names and cx.facts.get(("compared", line, text)):
                hint = did_you_mean(text, names, f"It is one of: {', '.join(names)}.")
                yield line, f"this can never be '{text}'. {hint}"
        for *keys, line in cx.aliases:
            if any(cx.altered[key] or cx.altered[key, "items"] for key in keys):
                yield line, "two names would share one list, which is altered somewhere. Make a copy: list(...)."
        for name in ("score", "progress"):
            if name in cx.routines and cx.routines[name].writes:
                problem = (
                    f"{name}() may only look: it cannot move cards, ask, roll or set a variable. Do that in play()."
                )
                yield _line_of(self.outline.own[name]), problem
        if sum(len(routine.lists) for routine in cx.routines.values()) > MAX_LISTS:
            yield None, f"the script makes over {MAX_LISTS:,} lists, with every helper written out. Use loops."
        if not any(choice.how == asking.TURN for choice in cx.choices.values()):
            yield None, "no choice counts as a turn. Ask the main one with player.play(...) or self.all_play(...)."

    def slip(self, code: int) -> tuple[str, Line | None]:
        """What a failed routine's result says."""
        line, problem = divmod(FAILED - code, 1 << 16)
        return self._cx.slips[problem], list(self._cx.lines)[line]
