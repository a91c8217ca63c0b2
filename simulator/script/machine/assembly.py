"""Routines as LLVM text. What a routine needs after a pause lies in the state's frame, so a position can be copied."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from simulator.contract.streams import SCRAMBLE, STEP
from simulator.jit.native import PREFIX
from simulator.script.machine.routines import AGAIN, LAPS, Block, Operand, Routine, Step
from simulator.script.runtime.memory import MAX_LIST, Array

_ITEM, _WORD = np.dtype(np.int32), np.dtype(np.int64)
_COMPARISONS = ("eq", "ne", "slt", "sle", "ult")
_DIVISION = """
define internal i64 @{name}(i64 %a, i64 %b) alwaysinline {{
  %quotient = sdiv i64 %a, %b
  %rest = srem i64 %a, %b
  %inexact = icmp ne i64 %rest, 0
  %signs = xor i64 %rest, %b
  %opposed = icmp slt i64 %signs, 0
  %low = and i1 %inexact, %opposed
  %change = select i1 %low, i64 {change}, i64 0
  %result = add i64 {start}, %change
  ret i64 %result
}}"""
_SUPPORT = f"""
{_DIVISION.format(name="floordiv", start="%quotient", change=-1)}
{_DIVISION.format(name="mod", start="%rest", change="%b")}
define internal i64 @next_position(i64 %position, i64 %unused) alwaysinline {{
  %next = add i64 %position, {STEP}
  ret i64 %next
}}
define internal i64 @random_bits(i64 %position, i64 %unused) alwaysinline {{
  %other = xor i64 %position, {SCRAMBLE}
  %a = zext i64 %position to i128
  %b = zext i64 %other to i128
  %product = mul i128 %a, %b
  %high = lshr i128 %product, 64
  %folded = xor i128 %product, %high
  %word = trunc i128 %folded to i64
  %bits = lshr i64 %word, 32
  ret i64 %bits
}}
"""
_SUPPORTED = ("floordiv", "mod", "next_position", "random_bits")


class Frame:
    """`offsets` says where in it each lasting variable and list of a routine lies. `live` has those of each pause,
    and `cards` those that hold cards. Such variables come first."""

    def __init__(self, routine: Routine) -> None:
        live = routine.live()
        self.unset = live[routine.blocks[0]]
        self.live = [live.get(block, frozenset()) for block in routine.pauses]
        self.cards = routine.holding_cards()
        lasting = sorted({name for names in self.live for name in names}, key=lambda x: (x not in self.cards, x))
        self.offsets, self.size = {name: 8 * n for n, name in enumerate(lasting)}, 8 * len(lasting)
        for array, size in routine.lists.items():
            if size in self.offsets:
                self.offsets[array], self.size = self.size, self.size + _ITEM.itemsize * MAX_LIST
        self.cards_kept = len(self.cards.intersection(lasting))
        self.lists_of_cards = tuple(
            (self.offsets[array] // _ITEM.itemsize, self.offsets[size] // _WORD.itemsize)
            for array, size in routine.lists.items()
            if size in self.offsets and array in self.cards
        )


def _heading(routine: Routine) -> str:
    parameters = "".join(f", i64 %p{n}" for n in range(max(len(routine.parameters), bool(routine.pauses))))
    return f"i64 @routine.{routine.name}(i8* noalias %state, i8* noalias %rules{parameters})"


def _export(routine: Routine) -> str:
    heading = f"define i64 @{PREFIX}{routine.name}(i8* %state, i8* %rules, i64 %p0, i64 %p1, i64 %p2) nounwind"
    return f"{heading} {{\n  %result = tail call {_heading(routine)}\n  ret i64 %result\n}}"


class _Notes:
    """LLVM's metadata."""

    def __init__(self) -> None:
        self.lines = ['!0 = !{!"pakli script"}', '!1 = !{!"branch_weights", i32 100000, i32 1}']
        self.lines += ['!2 = !{!"llvm.loop.isvectorized", i32 1}', '!3 = !{!"llvm.loop.unroll.disable"}']
        self._arrays: dict[str, str] = {}

    def _add(self, text: str) -> str:
        self.lines.append(f"{(name := f'!{len(self.lines)}')} = {text.replace('SELF', name)}")
        return name

    def apart(self, array: str) -> str:
        """An array overlaps no other."""
        if array not in self._arrays:
            kind = self._add(f'!{{!"{array}", !0, i64 0}}')
            self._arrays[array] = f", !tbaa {self._add(f'!{{{kind}, {kind}, i64 0}}')}"
        return self._arrays[array]

    def loop(self) -> str:
        """Loops over hands are short. Code that is made for long ones is slower to run, and to compile."""
        return f", !llvm.loop {self._add('distinct !{SELF, !2, !3}')}"


class _Writer:
    def __init__(self, routine: Routine, arrays: Mapping[str, Array], notes: _Notes) -> None:
        self.routine, self.notes, self.lines, self.made = routine, notes, list[str](), 0
        self.blocks, frame = [block for block in routine.blocks if block.reached], Frame(routine)
        self.arrays = dict(arrays)
        for name, offset in frame.offsets.items():
            self.arrays[name] = Array(
                "state", arrays["frame"].offset + offset, _ITEM if name in routine.lists else _WORD
            )
        times = Counter(step.result for block in self.blocks for step in block.steps if step.result)
        changing = {LAPS, *frame.unset, *(name for name, count in times.items() if count > 1)}
        self.on_stack: dict[str, tuple[Any, int]] = dict.fromkeys(sorted(changing - self.arrays.keys()), (_WORD, 1))
        self.on_stack |= {name: (_ITEM, MAX_LIST) for name in routine.lists if name not in self.arrays}
        self.on_stack |= {name: (_ITEM, length) for name, length in routine.scratch.items()}

    def emit(self, text: str) -> str:
        self.made += 1
        self.lines.append(f"  %t{self.made} = {text}")
        return f"%t{self.made}"

    def _place(self, array: str, index: str) -> tuple[str, np.dtype[Any], str]:
        """An item's type in LLVM and in NumPy, and a pointer to it."""
        dtype = self.on_stack[array][0] if array in self.on_stack else self.arrays[array].dtype
        kind, start = f"i{8 * dtype.itemsize}", f"%{array}.room"
        if array not in self.on_stack:
            where = self.arrays[array]
            start = self.emit(f"getelementptr inbounds i8, i8* %{where.record}, i64 {where.offset}")
            start = start if kind == "i8" else self.emit(f"bitcast i8* {start} to {kind}*")
        if index != "0":
            start = self.emit(f"getelementptr inbounds {kind}, {kind}* {start}, i64 {index}")
        return kind, dtype, f"{kind}* {start}{self.notes.apart(array)}"

    def load(self, array: str, index: str = "0") -> str:
        kind, dtype, pointer = self._place(array, index)
        item = self.emit(f"load {kind}, {pointer}")
        return item if kind == "i64" else self.emit(f"{'sext' if dtype.kind == 'i' else 'zext'} {kind} {item} to i64")

    def store(self, array: str, index: str, value: str) -> None:
        kind, _, pointer = self._place(array, index)
        item = value if kind == "i64" else self.emit(f"trunc i64 {value} to {kind}")
        self.lines.append(f"  store {kind} {item}, {pointer}")

    def _in_memory(self, name: Operand) -> bool:
        return name in self.on_stack or name in self.arrays

    def read(self, operand: Operand) -> str:
        if isinstance(operand, int):
            return str(int(operand))
        return self.load(operand) if self._in_memory(operand) else f"%{operand}"

    def _true(self, value: str) -> str:
        return self.emit(f"icmp ne i64 {value}, 0")

    def _result(self, step: Step, given: list[str]) -> str:
        if step.does == "copy":
            return given[0]
        if step.does == "load":
            return self.load(step.detail, given[0])
        if step.does == "select":
            return self.emit(f"select i1 {self._true(given[0])}, i64 {given[1]}, i64 {given[2]}")
        if step.does == "call":
            arguments = "".join(f", i64 {value}" for value in given)
            return self.emit(f"call i64 @routine.{step.detail}(i8* %state, i8* %rules{arguments})")
        if step.does in _SUPPORTED:
            return self.emit(f"call i64 @{step.does}(i64 {given[0]}, i64 {given[1]})")
        if step.does in _COMPARISONS:
            return self.emit(f"zext i1 {self.emit(f'icmp {step.does} i64 {given[0]}, {given[1]}')} to i64")
        return self.emit(f"{step.does} i64 {given[0]}, {given[1]}")

    def step(self, step: Step, block: Block) -> None:
        given, exits = [self.read(operand) for operand in step.operands], [f"label %b{b.number}" for b in block.exits]
        if step.result and self._in_memory(step.result):
            self.store(step.result, "0", self._result(step, given))
        elif step.result:
            self.lines.append(f"  %{step.result} = add i64 {self._result(step, given)}, 0")
        elif step.does == "store":
            self.store(step.detail, *given)
        elif step.does == "require":
            holds, label = self._true(given[0]), f"r{self.made}"
            self.lines.append(f"  br i1 {holds}, label %{label}, label %{label}.failed, !prof !1")
            self.lines.append(f"{label}.failed:\n  ret i64 {given[1]}\n{label}:")
        elif step.does == "branch":
            self.lines.append(f"  br i1 {self._true(given[0])}, {exits[0]}, {exits[1]}")
        elif step.does == "jump":
            self.lines.append(f"  br {exits[0]}{self.notes.loop() if step.detail == AGAIN else ''}")
        else:
            self.lines.append(f"  ret i64 {given[0] if given else 0}")

    def text(self) -> str:
        routine = self.routine
        self.lines.append(f"define internal {_heading(routine)} nounwind {routine.hint} {{")
        for own, (dtype, length) in self.on_stack.items():
            self.lines.append(f"  %{own}.room = alloca i{8 * dtype.itemsize}, i32 {length}")
            if length == 1:
                self.store(own, "0", "0")
        sites = " ".join(f"i64 {n}, label %b{b.number}" for n, b in enumerate(routine.pauses, 1) if b.reached)
        self.lines.append(f"  switch i64 {self.load('site') if sites else 0}, label %b0 [{sites}]")
        for block in self.blocks:
            self.lines.append(f"b{block.number}:")
            for step in block.steps:
                self.step(step, block)
        return "\n".join([*self.lines, "}"])


def assemble(routines: Sequence[Routine], exported: Collection[str], arrays: Mapping[str, Array]) -> str:
    notes = _Notes()
    texts = [_Writer(routine, arrays, notes).text() for routine in routines]
    texts += [_export(routine) for routine in routines if routine.name in exported]
    return "\n".join([_SUPPORT, *texts, *notes.lines])
