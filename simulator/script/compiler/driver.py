"""Runs the compiler's stages: on a script, and on the part of the runtime that all scripts share."""

import functools
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from simulator.files.cache import recall, remember
from simulator.files.disk import program_digest
from simulator.files.errors import PakliError
from simulator.files.modules import quote_line
from simulator.files.names import did_you_mean
from simulator.jit.native import addresses
from simulator.script import base
from simulator.script.compiler.context import Context, Visitor
from simulator.script.compiler.emit import Target, emit
from simulator.script.compiler.frames import Frame
from simulator.script.compiler.ir import Line
from simulator.script.compiler.lowering import expressions, statements
from simulator.script.compiler.lowering.inlining import lower_routine
from simulator.script.compiler.types import TEXT, Type
from simulator.script.observing.locals import Local, local_of
from simulator.script.observing.routines import ROUTINES
from simulator.script.outline import CARD, Outline, Variable
from simulator.script.runtime import asking, imagining, moving, readings, swapping, views
from simulator.script.runtime.memory import FAILED

MAX_PASSES, MAX_LOCALS = 50, 32
_VISITOR = Visitor(expressions.value_of, expressions.truth, expressions.branch, statements.run)
_NO_TURN = asking.Choice(asking.BEGIN, asking.TURN, TEXT, (asking.BEGIN,))  # never asked, but every Game has a turn
_FOR_EACH_SCRIPT = (moving.lay_out, views.count_hands)  # every game calls these, so they gain by knowing its sizes
_SHARED = (views.show_view, imagining.resample, swapping.spare_card, swapping.exchange, *readings.READINGS, *ROUTINES)


def _lower(cx: Context, own: Sequence[Any], routines: Sequence[Any]) -> None:
    for _ in range(MAX_PASSES):
        cx.begin_pass()
        for function in (*own, *routines):
            lower_routine(cx, function, has_frame=function in own)
        if not cx.changed:
            return
    raise PakliError("a variable holds ever larger tuples. Keep each name to one sort of thing.")


class SharedRuntime(NamedTuple):
    addresses: Mapping[str, int]
    faults: Mapping[str, int]


def _lowered_runtime(names: Sequence[str]) -> bytes:
    _lower(cx := Context(_VISITOR, {}), (), _SHARED)
    assert not cx.errors, cx.errors
    frames = {name: Frame(function, 0) for name, function in cx.functions.items()}
    return json.dumps([emit(frames, names, Target()), cx.faults]).encode()


@functools.cache
def shared_runtime() -> SharedRuntime:
    """Its LLVM text is cached too, since every command on a script would wait half a second for that."""
    names, key = [routine.__name__ for routine in _SHARED], f"runtime_{program_digest('simulator')}"
    if not (stored := recall("compiled", key)):
        remember("compiled", key, stored := _lowered_runtime(names))
    text, faults = json.loads(stored)
    return SharedRuntime(addresses(text, names), faults)


def _line_of(function: Any) -> Line:
    return function.__code__.co_filename, function.__code__.co_firstlineno


class CompilationUnit:
    """A script as IR, with all that was found out about it on the way. None of that hangs on the size of its deck.

    `types` are those of the variables that play ever sets: the `marks` on cards, and the `shown` others. `columns`
    are the cards' traits and amounts, as they lie in the rules.
    """

    def __init__(self, outline: Outline, printed: dict[str, Type], columns: Sequence[str]) -> None:
        cx = self._cx = Context(_VISITOR, shared_runtime().faults)
        cx.outline, cx.printed, cx.columns = self.outline, self.printed, self.columns = outline, printed, columns
        own = [base.run, base.score, *([base.progress] if "progress" in outline.own else [])]
        _lower(cx, own, _FOR_EACH_SCRIPT)
        for line, problem in self._problems():
            raise self.error(line, problem)
        self.roots, self.exported = [x.__name__ for x in own], [x.__name__ for x in (*own, *_FOR_EACH_SCRIPT)]
        self.functions, self.choices, self.passed = cx.functions, list(cx.choices.values()), cx.passed
        self.counts_turns = any(choice.how == asking.TURN for choice in self.choices)
        self.choices += [] if self.counts_turns else [_NO_TURN]
        self.sites = {number: site for function in cx.functions.values() for number, site in function.sites.items()}
        self.types: dict[Variable, Type] = {x: cx.facts[x] for x in outline.variables if x in cx.facts}
        self.shown = [variable for variable in self.types if variable.owner != CARD]
        self.marks = [variable for variable in self.types if variable.owner == CARD]
        self.named, self.indexed, self.set_at = cx.named, cx.indexed, cx.set_at
        for own_type in (*printed.values(), *self.types.values()):
            for name in own_type.names:
                cx.text(name)
        self.texts, self.numbered = cx.texts, cx.numbered | {own_type.names for own_type in self.types.values()}

    def frames(self, list_length: int) -> dict[str, Frame]:
        return {name: Frame(function, list_length) for name, function in self.functions.items()}

    @functools.cached_property
    def locals(self) -> dict[Local, Type]:
        """The script's own that outlive a choice."""
        found: dict[Local, Type] = {}
        for function, frame in ((x.function, x) for x in self.frames(0).values()):
            for saved in (saved for own in frame.saved.values() for saved in own):
                if local := local_of(function, saved):
                    found[local[0]] = found.get(local[0], Type()).join(local[1], local[0].name)
        return dict(list(found.items())[:MAX_LOCALS])

    def error(self, line: Line | None, problem: str) -> PakliError:
        return PakliError(quote_line(*(line or _line_of(self.outline.own["play"])), problem))

    def check_constants(self) -> None:
        for (name, _), (read, before, line) in self._cx.outside.items():
            if repr(read()) != before:
                problem = f"{name} has been changed since this was compiled, as by cards(). Work it out in play()."
                raise self.error(line, problem)

    def _problems(self) -> Iterator[tuple[Line | None, str]]:
        cx = self._cx
        yield from cx.errors
        for (line, text), names in cx.spellings.items():
            if text not in names and cx.facts.get(("compared", line, text)):
                hint = did_you_mean(text, names, f"It is one of: {', '.join(names)}.")
                yield line, f"this can never be '{text}'. {hint}"
        for *keys, line in cx.aliases:
            if any(cx.altered[key] or cx.altered[key, "items"] for key in keys):
                yield line, "two names would share one list, which is altered somewhere. Make a copy: list(...)."
        for name in ("score", "progress"):
            if name in cx.functions and cx.functions[name].writes:
                problem = (
                    f"{name}() may only look: it cannot move cards, ask, roll or set a variable. Do that in play()."
                )
                yield _line_of(self.outline.own[name]), problem
        for name in self.outline.effects.keys() - cx.named["effect"].keys():
            yield None, f"the effect {name} is never carried out. Call card.{name}(player) where it happens."
        for name in cx.named[asking.SECRET]:
            if name not in cx.choices or cx.choices[name].how != asking.SECRET:
                yield None, f"'{name}' is revealed, but nobody chooses it in secret. Use choose_secretly()."
        ways = {choice.how for choice in cx.choices.values()} - {asking.EFFECT}
        if ways and asking.TURN not in ways:
            mend = "Ask the main one with player.play(...) or self.all_play(...), or call player.begin_turn()."
            yield None, f"no choice counts as a turn. {mend}"

    def fault(self, code: int) -> tuple[str, Line | None]:
        """What a failed function's result says."""
        line, problem = divmod(FAILED - code, 1 << 16)
        return list(self._cx.faults)[problem], list(self._cx.lines)[line]
