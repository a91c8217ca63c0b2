"""The intermediate representation: functions of basic blocks, with three-address instructions on 64-bit integers.

An operand is such an integer, or the name of a variable, which may be set many times. A function that asks a player
something is a coroutine: it returns SUSPENDED, and its next call resumes it at the site where it stopped.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from simulator.script.compiler.types import Type
from simulator.script.runtime.memory import HARMLESS, SUSPENDED

Operand = int | str
Line = tuple[str, int]
BACK_EDGE = "back"
MOVE, FRAME, DEPTH = "p0", "p1", "p2"  # the parameters of a script's function. Its arguments lie in `passed`

FOLDED: dict[str, Callable[[int, int], int]] = {
    "add": operator.add, "sub": operator.sub, "mul": operator.mul, "and": operator.and_, "or": operator.or_,
    "xor": operator.xor, "eq": operator.eq, "ne": operator.ne, "slt": operator.lt, "sle": operator.le,
    "ult": lambda a, b: a % 2**64 < b % 2**64,
}  # fmt: skip


class Instruction(NamedTuple):
    """`detail` is an array for a load or a store, a function's name for a call, and BACK_EDGE for a loop's jump."""

    op: str
    result: str
    operands: tuple[Operand, ...]
    detail: str = ""


@dataclass(eq=False)
class Block:
    number: int
    instructions: list[Instruction] = field(default_factory=list)
    exits: tuple["Block", ...] = ()
    reached: bool = False


class Label(NamedTuple):
    """What a script calls a variable, where it first sets it, and its type. A list's stands for its size."""

    name: str
    line: Line | None
    type: Type
    items: Type | None = None


class Site(NamedTuple):
    """A choice, or a call to a script's function. Play goes on in `after`, also when it `resumes` there."""

    after: Block
    line: Line | None
    resumes: bool
    callee: str = ""


class Function:
    """Builds one function. `log` has its instructions in the order in which they were made.

    `lists` gives the variable that holds the size of each array of its own, `references` the operands that are cards,
    and `labels` what the script calls a variable. `hint` is an attribute for LLVM. One that `has_frame` keeps its lists
    in the state, and others keep theirs and their `scratch` arrays on the machine's stack. While there is a `fallback`,
    a failure goes on there. Nothing is merged into one that `is_cold`: it is one of very many, and seldom runs.
    """

    def __init__(self, name: str, parameters: int, hint: str = "", scratch: Sequence[str] = ()) -> None:
        self.name, self.hint, self.parameters = name, hint, [f"p{n}" for n in range(parameters)]
        self.blocks: list[Block] = []
        self.log: list[Instruction] = []
        self.sites: dict[int, Site] = {}
        self.lists: dict[str, str] = {}
        self.labels: dict[str, Label] = {}
        self.scratch, self.references = scratch, set[Operand]()
        self.fallback: Block | None = None
        self.loop: Block | None = None
        self.can_fail = self.writes = self.moves_cards = self.has_frame = self.is_recursive = self.is_cold = False
        self._variables: dict[Any, str] = {}
        self._made = 0
        self.current = self.block()
        self.current.reached = True

    def block(self) -> Block:
        self.blocks.append(Block(len(self.blocks)))
        return self.blocks[-1]

    def variable(self, key: Any = None) -> str:
        """A new one, or the one with this key."""
        if key is not None and key in self._variables:
            return self._variables[key]
        self._made += 1
        self._variables[key] = f"v{self._made}"
        return self._variables[key]

    def _append(self, op: str, result: str, operands: tuple[Operand, ...], detail: str = "") -> None:
        self.log.append(instruction := Instruction(op, result, operands, detail))
        self.current.instructions.append(instruction)

    def emit(self, op: str, *operands: Operand, detail: str = "") -> Operand:
        """Constants are folded."""
        numbers = [operand for operand in operands if isinstance(operand, int)]
        if op in FOLDED and len(numbers) == 2:
            return int(FOLDED[op](*numbers))
        if op == "select" and isinstance(operands[0], int):
            return operands[1 if operands[0] else 2]
        if op == "copy" and numbers:
            return numbers[0]
        self._append(op, result := self.variable(), operands, detail)
        return result

    def set(self, variable: str, operand: Operand) -> None:
        self._append("copy", variable, (operand,))

    def load(self, array: str, index: Operand = 0) -> Operand:
        return self.emit("load", index, detail=array)

    def store(self, array: str, index: Operand, operand: Operand) -> None:
        self.writes |= array not in self.lists and array not in HARMLESS
        self._append("store", "", (index, operand), array)

    def require(self, condition: Operand, failure: Operand) -> None:
        """Return `failure` unless the condition holds."""
        if self.fallback:
            self.branch(condition, holds := self.block(), self.fallback)
            self.current = holds
        elif not (isinstance(condition, int) and condition):
            self.can_fail = True
            self._append("require", "", (condition, failure))

    def _terminate(self, *exits: Block) -> None:
        """What follows is out of reach, until a block is entered."""
        self.current.exits = exits
        for block in exits:
            block.reached |= self.current.reached
        self.current = self.block()

    def jump(self, block: Block, detail: str = "") -> None:
        self._append("jump", "", (), detail)
        self._terminate(block)

    def enter(self, block: Block) -> None:
        """Go on in this block, also from here."""
        self.jump(block)
        self.current = block

    def branch(self, condition: Operand, yes: Block, no: Block) -> None:
        if isinstance(condition, int):
            self.jump(yes if condition else no)
        else:
            self._append("branch", "", (condition,))
            self._terminate(yes, no)

    def ret(self, operand: Operand) -> None:
        self._append("return", "", (operand,))
        self._terminate()

    def suspend(self, site: int, line: Line | None) -> Operand:
        """Gives the move with which it is resumed."""
        self.sites[site], self.writes = Site(after := self.block(), line, resumes=True), True
        self._append("suspend", "", (site,))
        self._terminate(after)
        self.current = after
        return self.emit("copy", MOVE)

    def invoke(self, site: int, line: Line | None, callee: str, depth: Operand, suspends: bool) -> None:
        """Call a script's function. If that fails, suspends or ends the game, so does this one."""
        status, after, returned = self.variable(), self.block(), self.block()
        self.sites[site] = Site(after, line, suspends, callee)
        self._append("invoke", status, (site, depth), callee)
        self._terminate(after, returned)
        self.current = after
        self._append("resume", status, (site,), callee)
        self.enter(returned)
        self.require(self.emit("slt", SUSPENDED, status), status)

    @contextmanager
    def looping(self, test: Block) -> Iterator[None]:
        """A loop, from its test up to its back edge. Meanwhile that block is the innermost `loop`."""
        outer, self.loop = self.loop, test
        self.enter(test)
        try:
            yield
        finally:
            self.loop = outer
        self.jump(test, BACK_EDGE)

    @contextmanager
    def counting(self, size: Callable[[], Operand]) -> Iterator[str]:
        """A loop from 0 up to a size, which is worked out anew for each iteration."""
        index, test, body, after = self.variable(), self.block(), self.block(), self.block()
        self.set(index, 0)
        with self.looping(test):
            self.branch(self.emit("slt", index, size()), body, after)
            self.current = body
            yield index
            self.set(index, self.emit("add", index, 1))
        self.current = after

    @contextmanager
    def discarded(self) -> Iterator[None]:
        """For code that is only looked at."""
        current, blocks, logged, sites = self.current, len(self.blocks), len(self.log), dict(self.sites)
        flags, self.writes = (self.can_fail, self.writes), False
        self.current = self.block()
        self.current.reached = current.reached
        yield
        self.current, self.sites, (self.can_fail, self.writes) = current, sites, flags
        del self.blocks[blocks:], self.log[logged:]
