"""Liveness, and the layout of frames. A script's functions keep those on a stack in the state, so that a position can
be copied while a player chooses.

A frame has the site at which its function has stopped, then the variables that outlive a choice, then all its lists.
Those that are never live together share a slot. A callee's frame begins where the caller's live slots end.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from simulator.script.compiler.ir import Block, Function, Operand
from simulator.script.runtime.memory import MAX_DEPTH

WORD, ITEM = 8, 4  # bytes of a variable, and of a list's item


def _members(bits: int) -> Iterator[int]:
    while bits:
        yield (lowest := bits & -bits).bit_length() - 1
        bits ^= lowest


class Liveness:
    """A list is live while its size is. Sets of variables are bits, numbered by `names`."""

    def __init__(self, function: Function) -> None:
        self.blocks, self.number = [block for block in function.blocks if block.reached], dict[str, int]()
        self.before, written = dict.fromkeys(self.blocks, 0), {block: set[str]() for block in self.blocks}
        for block in self.blocks:
            for instruction in block.instructions:
                size = function.lists.get(instruction.detail)
                for operand in (*instruction.operands, size):
                    if isinstance(operand, str) and operand not in written[block]:
                        self.before[block] |= 1 << self.number.setdefault(operand, len(self.number))
                written[block].add(instruction.result)
        for size in function.lists.values():
            self.number.setdefault(size, len(self.number))
        self.names, self.written = list(self.number), {block: self.bits(written[block]) for block in self.blocks}
        self._propagate()
        parameters = self.bits(function.parameters)
        self.before = {block: live & ~parameters for block, live in self.before.items()}

    def _propagate(self) -> None:
        predecessors = defaultdict[Block, list[Block]](list)
        for block in self.blocks:
            for later in block.exits:
                predecessors[later].append(block)
        waiting = dict.fromkeys(self.blocks)
        while waiting:
            block = waiting.popitem()[0]
            for earlier in predecessors[block]:
                if more := self.before[block] & ~self.written[earlier] & ~self.before[earlier]:
                    self.before[earlier] |= more
                    waiting[earlier] = None

    def bits(self, names: Iterable[str]) -> int:
        return sum(1 << self.number[name] for name in set(names) if name in self.number)

    def at(self, block: Block) -> list[str]:
        return [self.names[n] for n in _members(self.before[block])]

    def slots(self, widths: Mapping[str, int]) -> dict[str, list[int]]:
        """So many for each of these variables, by greedy colouring. Two that meet in any block get different ones."""
        wanted, neighbours = self.bits(widths), defaultdict[int, int](int)
        for together in {(self.before[block] | self.written[block]) & wanted for block in self.blocks}:
            for n in _members(together):
                neighbours[n] |= together
        found: dict[str, list[int]] = {}
        for name, width in widths.items():
            taken = {slot for n in _members(neighbours[self.number[name]]) for slot in found.get(self.names[n], ())}
            found[name] = [slot for slot in range(len(taken) + width) if slot not in taken][:width]
        return found


def _holding_cards(function: Function) -> set[Operand]:
    """The variables and lists that any of its `references` can get into."""
    flows: defaultdict[Operand, list[str]] = defaultdict(list)
    for op, result, operands, detail in function.log:
        if op == "load" and detail in function.lists:
            flows[detail].append(result)
        elif op == "store" and detail in function.lists:
            flows[operands[1]].append(detail)
        for operand in {"copy": operands, "select": operands[1:]}.get(op, ()):
            flows[operand].append(result)
    found, waiting = set(function.references), list(function.references)
    while waiting:
        waiting += (more := set(flows[waiting.pop()]) - found)
        found |= more
    return found


class Saved(NamedTuple):
    """Something that is live at a site: a variable, or with `size_offset` one column of the list of that `name`."""

    name: str
    offset: int
    size_offset: int
    holds_cards: bool


class Frame:
    """`offsets` are in bytes. For each site, `extent` is where its live slots end, and `saved` what they hold.

    `unset` are the variables that may be read before they are set.
    """

    def __init__(self, function: Function, list_length: int) -> None:
        liveness, self.function = Liveness(function), function
        self.unset = liveness.at(function.blocks[0])
        self.offsets: dict[str, int] = {}
        self.extent: dict[int, int] = {}
        self.saved: dict[int, list[Saved]] = {}
        self.size = 0
        if function.has_frame:
            self._lay_out(liveness, ITEM * list_length)

    def _lay_out(self, liveness: Liveness, list_bytes: int) -> None:
        sites, columns = self.function.sites, defaultdict[str, list[str]](list)
        for column, size in self.function.lists.items():
            columns[size].append(column)
        live = {number: liveness.at(site.after) for number, site in sites.items() if site.after.reached}
        lasting = {name: 1 for number, names in live.items() if sites[number].resumes for name in names}
        self.offsets = {name: WORD * (1 + slot) for name, (slot,) in liveness.slots(lasting).items()}
        first_list = self.size = WORD + max(self.offsets.values(), default=0)
        outliving = {name for names in live.values() for name in names}
        widths = {size: len(columns[size]) for size in sorted(columns, key=lambda size: size not in outliving)}
        for size, slots in liveness.slots(widths).items():
            self.offsets |= {x: first_list + list_bytes * slot for x, slot in zip(columns[size], slots, strict=True)}
            self.size = max(self.size, first_list + list_bytes * (max(slots) + 1))
        cards = _holding_cards(self.function)
        for number, names in live.items():
            lists = [(name, column) for name in names for column in columns.get(name, ())]
            self.extent[number] = max((self.offsets[column] + list_bytes for _, column in lists), default=first_list)
            if sites[number].resumes:
                self.saved[number] = [Saved(name, self.offsets[name], 0, name in cards) for name in names]
                self.saved[number] += [Saved(x, self.offsets[own], self.offsets[x], own in cards) for x, own in lists]


def _reached(frames: Mapping[str, Frame], root: str) -> set[str]:
    found, waiting = {root}, [root]
    while waiting:
        waiting += (more := {site.callee for site in frames[waiting.pop()].function.sites.values()} - found - {""})
        found |= more
    return found


def stack_bytes(frames: Mapping[str, Frame], root: str) -> int:
    """The most that a call of `root` can need. Every cycle of calls passes through a function that `is_recursive`."""
    known: dict[str, tuple[int, int]] = {}

    def needs(name: str) -> tuple[int, int]:
        """Without recursive calls, and up to the start of one."""
        if name not in known:
            frame, whole, before = frames[name], frames[name].size, 0
            for number, extent in frame.extent.items():
                callee = frame.function.sites[number].callee
                if callee and frames[callee].function.is_recursive:
                    before = max(before, extent)
                elif callee:
                    whole, before = max(whole, extent + needs(callee)[0]), max(before, extent + needs(callee)[1])
            known[name] = whole, before
        return known[name]

    recursive = [needs(name) for name in _reached(frames, root) if frames[name].function.is_recursive] or [(0, 0)]
    whole, before = needs(root)
    return max(whole, before + MAX_DEPTH * max(x for _, x in recursive) + max(x for x, _ in recursive))
