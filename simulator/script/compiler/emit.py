"""IR as LLVM text. Every function is given the state and the rules, and finds the arrays of `Memory` in those."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from simulator.contract.streams import SCRAMBLE, STEP
from simulator.jit.native import PREFIX
from simulator.script.compiler.frames import Frame
from simulator.script.compiler.ir import BACK_EDGE, FRAME, MOVE, Block, Instruction, Operand
from simulator.script.runtime.memory import FIELDS, SUSPENDED

_ITEM, _WORD = np.dtype(np.int32), np.dtype(np.int64)
_NUMBER = {name: number for number, name in enumerate(FIELDS)}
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
_DROPS = 6  # of a word's lowest bit, made without a branch
_DROP_LOWEST = """
  %wanted{n} = icmp ugt i64 %left, {n}
  %step{n} = zext i1 %wanted{n} to i64
  %less{n} = sub i64 %w{n}, %step{n}
  %w{next} = and i64 %w{n}, %less{n}"""
_HELPERS = f"""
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
declare i64 @llvm.ctpop.i64(i64)
declare i64 @llvm.cttz.i64(i64, i1)
define internal i64 @count_bits(i64 %word, i64 %unused) alwaysinline {{
  %count = call i64 @llvm.ctpop.i64(i64 %word)
  ret i64 %count
}}
define internal i64 @nth_bit(i64 %word, i64 %n) alwaysinline {{
start:
  br label %loop
loop:
  %w0 = phi i64 [%word, %start], [%w{_DROPS}, %loop]
  %left = phi i64 [%n, %start], [%later, %loop]
  {"".join(_DROP_LOWEST.format(n=n, next=n + 1) for n in range(_DROPS))}
  %later = sub i64 %left, {_DROPS}
  %done = icmp sle i64 %later, 0
  br i1 %done, label %found, label %loop, !prof !1
found:
  %bit = call i64 @llvm.cttz.i64(i64 %w{_DROPS}, i1 1)
  ret i64 %bit
}}
"""
_HELPED = ("floordiv", "mod", "next_position", "random_bits", "count_bits", "nth_bit")


@dataclass(frozen=True)
class Target:
    """What is known of the records. Code that serves every script knows nothing, and reads it all from the rules,
    which begin with the offset of each of the FIELDS."""

    offsets: Mapping[str, int] = field(default_factory=dict)
    constants: Mapping[str, int] = field(default_factory=dict)


class _Metadata:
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


class _Emitter:
    """Writes one function. A variable lies in the frame, or on the stack if it is set twice, or else in a register."""

    def __init__(self, frame: Frame, target: Target, metadata: _Metadata) -> None:
        self.frame, self.function, self.target, self.metadata = frame, frame.function, target, metadata
        self.lines, self.made = list[str](), 0
        self.blocks = [block for block in self.function.blocks if block.reached]
        times = Counter(x.result for block in self.blocks for x in block.instructions if x.result)
        changing = {*frame.unset, *(name for name, count in times.items() if count > 1)}
        self.on_stack = dict.fromkeys(sorted(changing - frame.offsets.keys()), "")
        self.on_stack |= {name: "MAX_LIST" for name in self.function.lists if name not in frame.offsets}
        self.on_stack |= dict.fromkeys(self.function.scratch, "EDGES")

    def value(self, text: str) -> str:
        self.made += 1
        self.lines.append(f"  %t{self.made} = {text}")
        return f"%t{self.made}"

    def _offset(self, name: str) -> str:
        if name in self.target.offsets:
            return str(self.target.offsets[name])
        place = self._as("i64", self._after("%rules", _WORD.itemsize * _NUMBER[name]))
        return self.value(f"load i64, i64* {place}{self.metadata.apart('offsets')}")

    def _as(self, kind: str, pointer: str) -> str:
        return pointer if kind == "i8" else self.value(f"bitcast i8* {pointer} to {kind}*")

    def _after(self, pointer: str, offset: object) -> str:
        return self.value(f"getelementptr inbounds i8, i8* {pointer}, i64 {offset}")

    def _record(self, name: str) -> str:
        return self.value(f"inttoptr i64 {self.load('trace_at')} to i8*") if name == "trace" else f"%{name}"

    def _place(self, array: str, index: str) -> tuple[str, np.dtype, str]:
        """An item's type in LLVM and in NumPy, and a pointer to it."""
        dtype, tag = _ITEM if array in self.function.lists or array in self.function.scratch else _WORD, array
        if array in self.on_stack:
            start = f"%{array}.room"
        elif array in self.frame.offsets:
            start, tag = self._after("%frame", self.frame.offsets[array]), f"slot {self.frame.offsets[array]}"
        else:
            start, dtype = self._after(self._record(FIELDS[array].record), self._offset(array)), FIELDS[array].dtype
        kind = f"i{8 * dtype.itemsize}"
        start = start if array in self.on_stack else self._as(kind, start)
        if index != "0":
            start = self.value(f"getelementptr inbounds {kind}, {kind}* {start}, i64 {index}")
        return kind, dtype, f"{kind}* {start}{self.metadata.apart(tag)}"

    def load(self, array: str, index: str = "0") -> str:
        if array in self.target.constants:
            return str(int(self.target.constants[array]))
        kind, dtype, pointer = self._place(array, index)
        item = self.value(f"load {kind}, {pointer}")
        return item if kind == "i64" else self.value(f"{'sext' if dtype.kind == 'i' else 'zext'} {kind} {item} to i64")

    def store(self, array: str, index: str, value: str) -> None:
        kind, _, pointer = self._place(array, index)
        item = value if kind == "i64" else self.value(f"trunc i64 {value} to {kind}")
        self.lines.append(f"  store {kind} {item}, {pointer}")

    def _in_memory(self, name: Operand) -> bool:
        return name in self.on_stack or name in self.frame.offsets

    def read(self, operand: Operand) -> str:
        if isinstance(operand, int):
            return str(int(operand))
        return self.load(operand) if self._in_memory(operand) else f"%{operand}"

    def _true(self, value: str) -> str:
        return self.value(f"icmp ne i64 {value}, 0")

    def call(self, name: str, arguments: Sequence[str]) -> str:
        given, hint = "".join(f", i64 {x}" for x in arguments), " noinline" if self.function.is_cold else ""
        return self.value(f"call i64 @own.{name}(i8* %state, i8* %rules{given}){hint}")

    def _set_site(self, frame: int, site: int) -> None:
        self.lines.append(f"  store i64 {site}, i64* {self._as('i64', self._after('%frame', frame))}")

    def _stop_at(self, site: int) -> str:
        """Gives the offset at which the stack is free."""
        if self.function.sites[site].resumes:
            self._set_site(0, site)
        return self.value(f"add i64 %{FRAME}, {self.frame.extent[site]}")

    def _result(self, instruction: Instruction, given: list[str]) -> str:
        op, detail = instruction.op, instruction.detail
        if op == "copy":
            return given[0]
        if op == "load":
            return self.load(detail, given[0])
        if op == "select":
            return self.value(f"select i1 {self._true(given[0])}, i64 {given[1]}, i64 {given[2]}")
        if op == "call":
            return self.call(detail, given)
        if op == "invoke":
            self._set_site(self.frame.extent[int(given[0])], 0)
            return self.call(detail, ["0", self._stop_at(int(given[0])), given[1]])
        if op == "resume":
            return self.call(detail, [f"%{MOVE}", self._stop_at(int(given[0])), "0"])
        if op in _HELPED:
            return self.value(f"call i64 @{op}(i64 {given[0]}, i64 {given[1]})")
        if op in _COMPARISONS:
            return self.value(f"zext i1 {self.value(f'icmp {op} i64 {given[0]}, {given[1]}')} to i64")
        return self.value(f"{op} i64 {given[0]}, {given[1]}")

    def instruction(self, instruction: Instruction, block: Block) -> None:
        op, result, operands, detail = instruction
        given, exits = [self.read(x) for x in operands], [f"label %b{later.number}" for later in block.exits]
        if result and self._in_memory(result):
            self.store(result, "0", self._result(instruction, given))
        elif result:
            self.lines.append(f"  %{result} = add i64 {self._result(instruction, given)}, 0")
        if op == "store":
            self.store(detail, *given)
        elif op == "require":
            holds, label = self._true(given[0]), f"r{self.made}"
            self.lines.append(f"  br i1 {holds}, label %{label}, label %{label}.failed, !prof !1")
            self.lines.append(f"{label}.failed:\n  ret i64 {given[1]}\n{label}:")
        elif op == "branch":
            self.lines.append(f"  br i1 {self._true(given[0])}, {exits[0]}, {exits[1]}")
        elif op in ("jump", "invoke"):
            self.lines.append(f"  br {exits[-1]}{self.metadata.loop() if detail == BACK_EDGE else ''}")
        elif op == "suspend":
            self.store("stack_used", "0", self._stop_at(int(given[0])))
            self.store("site", "0", given[0])
            self.lines.append(f"  ret i64 {SUSPENDED}")
        elif op == "return":
            self.lines.append(f"  ret i64 {given[0]}")

    def definition(self) -> str:
        function, frame = self.function, self.frame
        parameters = "".join(f", i64 %{name}" for name in function.parameters)
        heading = f"@own.{function.name}(i8* noalias %state, i8* noalias %rules{parameters})"
        self.lines.append(f"define internal i64 {heading} nounwind {function.hint} {{")
        for name, length in self.on_stack.items():
            self.lines.append(f"  %{name}.room = alloca {f'i32, i64 {self.load(length)}' if length else 'i64'}")
        if function.has_frame:
            stack = self._after("%state", self._offset("stack"))
            self.lines.append(f"  %frame = getelementptr inbounds i8, i8* {stack}, i64 %{FRAME}")
        cases = " ".join(f"i64 {site}, label %b{function.sites[site].after.number}" for site in frame.saved)
        site = self.value(f"load i64, i64* {self._as('i64', '%frame')}") if cases else 0
        self.lines.append(f"  switch i64 {site}, label %start [{cases}]\nstart:")
        for name in frame.unset:
            self.store(name, "0", "0")
        self.lines.append("  br label %b0")
        for block in self.blocks:
            self.lines.append(f"b{block.number}:")
            for instruction in block.instructions:
                self.instruction(instruction, block)
        return "\n".join([*self.lines, "}"])

    def entry_point(self) -> str:
        """`run` has the first frame. Any other function of the script's has its frame above those of `run`."""
        function, given = self.function, ["%p0", "%p1", "%p2"]
        self.lines = [f"define i64 @{PREFIX}{function.name}(i8* %state, i8* %rules, i64 %p0, i64 %p1, i64 %p2) {{"]
        if function.has_frame:
            self.store("iterations", "0", "0")
            given[1:] = "0" if function.name == "run" else self.load("stack_used"), "0"
        result = self.call(function.name, given[: len(function.parameters)])
        return "\n".join([*self.lines, f"  ret i64 {result}\n}}"])


def emit(frames: Mapping[str, Frame], exported: Collection[str], target: Target) -> str:
    metadata, texts = _Metadata(), [_HELPERS]
    for name, frame in frames.items():
        emitter = _Emitter(frame, target, metadata)
        texts += [emitter.definition(), emitter.entry_point()] if name in exported else [emitter.definition()]
    return "\n".join([*texts, *metadata.lines])
