"""Makes each step of a game twice, compiled and in Python, and insists on the same position and the same view."""

import bdb
import copy
import ctypes
import functools
import io
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any
from unittest import mock

import numpy as np

from simulator.contract.records import Fields
from simulator.contract.setup import Setup
from simulator.engine.narration import GameFault
from simulator.files.errors import PakliError
from simulator.files.modules import user_files
from simulator.jit.native import NATIVE
from simulator.script.compiler.ir import Line
from simulator.script.compiler.lowering.outlining import TOO_DEEP
from simulator.script.game import UNCOMPILED, CompiledScript
from simulator.script.layout import COMPILED_ONLY
from simulator.script.runtime import views
from simulator.script.runtime.memory import ENDLESS, FAILED, OWN, REAL, SCRATCH, UNSTAMPED, ScriptError
from simulator.script.tables import references
from simulator.script.trials.uncompiled import PythonMemory, UncompiledGame

_DIFFERENT = (
    "compiled and uncompiled play part ways before this line. Look for something that changes outside the game, "
    "such as a list at the top of the file, or for a print() whose arguments change the game"
)


def compilation_of(setup: Setup) -> CompiledScript:
    if not isinstance(script := setup.game.script, CompiledScript):
        raise PakliError(f"--debug is for scripts, and {setup.game.title} is none. pakli new GAME --script writes one.")
    return script


@contextmanager
def telling_how_to_debug(setup: Setup, seed: int) -> Iterator[None]:
    """Around some deals of this seed."""
    try:
        yield
    except GameFault as fault:
        if setup.game.script and fault.deal is not None:
            flags = f"--debug --seed {seed} --games {(fault.deal + 1) * setup.players}"
            fault.args = (f"{fault}\nTo meet it in Python, run the same rules and players with {flags}",)
        raise


def _told(error: BaseException) -> tuple[str, Line | None]:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in user_files]
    line = (frames[-1].filename, frames[-1].lineno or 0) if frames else None
    if isinstance(error, bdb.BdbQuit):
        return "the debugger was told to quit", line
    problem = str(error) if isinstance(error, ScriptError) else f"the code raised {type(error).__name__}: {error}"
    return f"{problem}.\nTraceback (most recent call last):\n{''.join(traceback.format_list(frames)).rstrip()}", line


class Lockstep:
    """`step` stands in for the script's machine code. Made-up worlds are left to that: Python cannot be copied.

    `jotted` has all that Python jotted down in the latest step.
    """

    def __init__(self, setup: Setup) -> None:
        self.setup, self.script = setup, compilation_of(setup)
        self._native, self._games = NATIVE(self.script.addresses["run"]), dict[int, UncompiledGame]()
        self._show, self._references = (
            NATIVE(self.script.addresses["show_view"]),
            references(self.script.unit, setup.game.capacity.cards),
        )
        self.jotted: list[tuple[int, ...]] = []

    def _state_at(self, address: int) -> np.ndarray:
        dtype = self.setup.game.state_type
        return np.frombuffer(memoryview((ctypes.c_char * dtype.itemsize).from_address(address)), dtype)

    def step(self, address: int, rules: int, move: int, *unused: int) -> int:
        state = self._state_at(address)
        own = state["hidden"][OWN]
        if own["world"][0] != REAL:
            return int(self._native(address, rules, move, 0, 0))
        own["last_round"] = 0  # so that it stops at every choice, as Python does
        if not own["site"][0]:
            self.close(address)
            self._games[address] = UncompiledGame(self.setup)
        twin, self.jotted = self._games[address].memory.state, []
        self._games[address].memory.jotted = self.jotted
        twin.view(np.uint8)[:] = state.view(np.uint8)
        result = int(self._native(address, rules, move, 0, 0))
        endless = result <= FAILED and self.script.fault(result)[0] in (ENDLESS, TOO_DEEP)
        if error := None if endless else self._games[address].step(move):
            self.script.raised.trouble, result = _told(error), UNCOMPILED
        elif result > FAILED and not self._is_same(self._games[address].memory, state, rules):
            self.script.raised.trouble, result = (_DIFFERENT, self.script.trouble(self.setup, state[0])[1]), UNCOMPILED
        if result <= FAILED or state["table"]["over"][0]:
            self.close(address)
        return result

    def _is_same(self, memory: PythonMemory, state: np.ndarray, rules: int) -> bool:
        """The position, and then the mover's view of it."""
        own, twin = state["hidden"][OWN][0], memory.state["hidden"][OWN][0]
        for name in (*COMPILED_ONLY, *SCRATCH):
            twin[name] = own[name]
        memory.state["notes"]["in_play"] = state["notes"]["in_play"]  # the engine reads scores, which may look at cards
        for name, places in self._references.items():
            same = places[(twin[name][places] ^ own[name][places]) & UNSTAMPED == 0]
            twin[name][same] = own[name][same]
        if memory.state.tobytes() != state.tobytes():
            return False
        shown = np.frombuffer(bytearray(state.tobytes()), state.dtype)
        self._show(shown.ctypes.data, rules, 0, 0, 0)
        views.show_view(memory)
        return memory.state.tobytes() == shown.tobytes()

    def close(self, address: int) -> None:
        if game := self._games.pop(address, None):
            game.close()

    def beside_engine(self) -> Setup:
        """The same rules, under which the engine also runs each real game in Python."""
        own: Any = copy.copy(self.setup)
        own.record, own.callback = self.setup.record.copy(), NATIVE(self.step)
        own.rules = Fields(own.record[0])
        own.rules[OWN].head.run = ctypes.cast(own.callback, ctypes.c_void_p).value
        return own


@functools.lru_cache(16)
def debugging(setup: Setup) -> Setup:
    return Lockstep(setup).beside_engine()


@contextmanager
def quietly() -> Iterator[None]:
    """Skip a script's print() and breakpoint()."""
    with redirect_stdout(io.StringIO()), mock.patch.object(sys, "breakpointhook", lambda: None):
        yield
