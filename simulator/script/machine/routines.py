"""A routine is blocks of steps on 64-bit whole numbers. An operand is such a number, or the name of a variable."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Operand = int | str
AGAIN = "again"
LAPS = "laps"  # a variable that starts from 0 whenever the routine is entered or resumed

FOLDED: dict[str, Callable[[int, int], int]] = {
    "add": operator.add, "sub": operator.sub, "mul": operator.mul, "and": operator.and_, "or": operator.or_,
    "xor": operator.xor, "eq": operator.eq, "ne": operator.ne, "slt": operator.lt, "sle": operator.le,
    "ult": lambda a, b: a % 2**64 < b % 2**64,
}  # fmt: skip


class Step(NamedTuple):
    """`detail` is an array for a load or a store, a routine's name for a call, and AGAIN for a loop's jump."""

    does: str
    result: str
    operands: tuple[Operand, ...]
    detail: str = ""


@dataclass(eq=False)
class Block:
    number: int
    steps: list[Step] = field(default_factory=list)
    exits: tuple["Block", ...] = ()
    reached: bool = False


class Routine:
    """`lists` gives the variable that holds the size of each array of its own. `pauses` has the block at which it goes
    on after each pause, and `labels` what the script calls a variable. `hint` is an attribute for LLVM, and `scratch`
    has the length of each array on its stack. While there is a `fallback`, a failure goes on there."""

    def __init__(self, name: str, parameters: int, hint: str = "", scratch: Mapping[str, int] | None = None) -> None:
        self.name, self.hint, self.parameters = name, hint, [f"p{n}" for n in range(parameters)]
        self.blocks: list[Block] = []
        self.pauses: list[Block] = []
        self.lists: dict[str, str] = {}
        self.labels: dict[str, Any] = {}
        self.scratch, self.references = scratch or {}, set[Operand]()
        self.fallback: Block | None = None
        self.can_fail = self.writes = self.moves_cards = False
        self._variables: dict[Any, str] = {}
        self._made = 0
        self.now = self.block()
        self.now.reached = True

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

    def do(self, does: str, *operands: Operand, detail: str = "") -> Operand:
        numbers = [operand for operand in operands if isinstance(operand, int)]
        if does in FOLDED and len(numbers) == 2:
            return int(FOLDED[does](*numbers))
        if does == "select" and isinstance(operands[0], int):
            return operands[1 if operands[0] else 2]
        if does == "copy" and numbers:
            return numbers[0]
        self.now.steps.append(Step(does, result := self.variable(), operands, detail))
        return result

    def set(self, variable: str, operand: Operand) -> None:
        self.now.steps.append(Step("copy", variable, (operand,)))

    def load(self, array: str, index: Operand = 0) -> Operand:
        return self.do("load", index, detail=array)

    def store(self, array: str, index: Operand, operand: Operand) -> None:
        self.writes |= array not in self.lists
        self.now.steps.append(Step("store", "", (index, operand), array))

    def require(self, condition: Operand, failure: Operand) -> None:
        """Return `failure` unless the condition holds."""
        if self.fallback:
            self.branch(condition, holds := self.block(), self.fallback)
            self.now = holds
        elif not (isinstance(condition, int) and condition):
            self.can_fail = True
            self.now.steps.append(Step("require", "", (condition, failure)))

    def _leave(self, does: str, operands: tuple[Operand, ...], *exits: Block) -> None:
        """What follows is out of reach, until a block is entered."""
        self.now.steps.append(Step(does, "", operands))
        self.now.exits = exits
        for block in exits:
            block.reached |= self.now.reached
        self.now = self.block()

    def jump(self, block: Block) -> None:
        self._leave("jump", (), block)

    def again(self, start: Block) -> None:
        """Jump back to the start of a loop."""
        block = self.now
        self.jump(start)
        block.steps[-1] = block.steps[-1]._replace(detail=AGAIN)

    def enter(self, block: Block) -> None:
        """Go on in this block, also from here."""
        self.jump(block)
        self.now = block

    def branch(self, condition: Operand, yes: Block, no: Block) -> None:
        if isinstance(condition, int):
            self.jump(yes if condition else no)
        else:
            self._leave("branch", (condition,), yes, no)

    def give(self, operand: Operand) -> None:
        self._leave("return", (operand,))

    def pause(self) -> Operand:
        """Return, and go on from here at the next call. That call's first argument is the result."""
        self.pauses.append(after := self.block())
        self.store("site", 0, len(self.pauses))
        self._leave("pause", (), after)
        self.now = after
        return self.do("copy", "p0")

    @contextmanager
    def counting(self, size: Callable[[], Operand]) -> Iterator[str]:
        """A loop from 0 up to a size, which is worked out anew for each lap."""
        index, test, body, after = self.variable(), self.block(), self.block(), self.block()
        self.set(index, 0)
        self.enter(test)
        self.branch(self.do("slt", index, size()), body, after)
        self.now = body
        yield index
        self.set(index, self.do("add", index, 1))
        self.again(test)
        self.now = after

    @contextmanager
    def discarded(self) -> Iterator[None]:
        """For code that is only looked at."""
        now, blocks, pauses, can_fail = self.now, len(self.blocks), len(self.pauses), self.can_fail
        self.now = self.block()
        self.now.reached = now.reached
        yield
        self.now, self.can_fail = now, can_fail
        del self.blocks[blocks:], self.pauses[pauses:]

    def holding_cards(self) -> frozenset[Operand]:
        """The variables and lists that any of the `references` can get into."""
        flows: defaultdict[Operand, list[str]] = defaultdict(list)
        for step in (step for block in self.blocks for step in block.steps):
            if step.does == "load" and step.detail in self.lists:
                flows[step.detail].append(step.result)
            elif step.does == "store" and step.detail in self.lists:
                flows[step.operands[1]].append(step.detail)
            for operand in {"copy": step.operands, "select": step.operands[1:]}.get(step.does, ()):
                flows[operand].append(step.result)
        found, waiting = set(self.references), list(self.references)
        while waiting:
            waiting += (more := set(flows[waiting.pop()]) - found)
            found |= more
        return frozenset(found)

    def live(self) -> dict[Block, frozenset[str]]:
        """For the first block and those after pauses: the variables that may be read before they are next set."""
        blocks, bit = [block for block in self.blocks if block.reached], dict[str, int]()
        read, written = dict.fromkeys(blocks, 0), {block: set[str]() for block in blocks}
        for block in blocks:
            for step in block.steps:
                for operand in step.operands:
                    if isinstance(operand, str) and operand not in written[block]:
                        read[block] |= bit.setdefault(operand, 1 << len(bit))
                written[block].add(step.result)
        kept = {block: ~sum(bit.get(name, 0) for name in written[block]) for block in blocks}
        before = {block: list[Block]() for block in blocks}
        for block in blocks:
            for later in block.exits:
                before[later].append(block)
        waiting = dict.fromkeys(blocks)
        while waiting:
            block = waiting.popitem()[0]
            for earlier in before[block]:
                if more := read[block] & kept[earlier] & ~read[earlier]:
                    read[earlier] |= more
                    waiting[earlier] = None
        own = {name: flag for name, flag in bit.items() if name not in (LAPS, "p0", *self.parameters)}
        starts = [block for block in (self.blocks[0], *self.pauses) if block.reached]
        return {block: frozenset(name for name, flag in own.items() if read[block] & flag) for block in starts}
