"""The state of one compilation.

Sorts are not declared, but found: the script is compiled again and again, and each pass starts from the facts that the
last one noted, until it notes nothing new. Only the code and the refusals of that last pass count.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from simulator.script.lowering.values import BOOL, INT, NOTHING, TEXT, Known, Refusal, Single, Sort, Value
from simulator.script.machine.routines import Block, Operand, Routine
from simulator.script.outline import Outline
from simulator.script.permitted import odd_part
from simulator.script.runtime.asking import Choice
from simulator.script.runtime.memory import FAILED, LIMIT, NONE

Line = tuple[str, int]
ZONES = "zones"  # stands for all of them among the things that a loop may change


@dataclass(eq=False)
class Scope:
    """One call of a function, which is compiled into its caller. `path` tells it from all other calls.

    `fixed` has the names that never change, and `sure` those of the `changing` ones that have a value by now.
    `lists_read` are the names of the lists that its statement at hand has read.
    """

    path: int
    file: str
    names: Mapping[str, Any]
    ours: bool
    parent: "Scope | None" = None
    changing: frozenset[str] = frozenset()
    fixed: dict[str, Value] = field(default_factory=dict)
    sure: set[str] = field(default_factory=set)
    lists_read: set[str] = field(default_factory=set)
    loops: list[tuple[Block, Block]] = field(default_factory=list)
    exit: Block | None = None
    result: Any = None
    copies_reads: bool = False
    done: bool = False


def _number_in(table: dict[Any, int], item: Any) -> int:
    return table.setdefault(item, len(table))


class Context:
    """`named` has the endings, events and features in use. `texts`, `lines` and `slips` give each its number.

    `indexed` has the zones whose cards are taken by place, and `set_at` the lines that set each variable. `numbered`
    has the sets of texts that get a number each, and `outside` how to read each constant again, and what it was.
    """

    def __init__(self, outline: Outline, printed: dict[str, Sort], constants: dict[str, Any]) -> None:
        self.outline, self.printed, self.constants = outline, printed, constants
        self.facts: dict[Any, Any] = {}
        self.functions: dict[Any, Any] = {}
        self.choices: dict[str, Choice] = {}
        self.named: dict[str, dict[str, int]] = {"ending": {}, "event": {}, "feature": {}}
        self.texts, self.slips, self._paths = {"": 0}, dict[int, str](), dict[Any, int]()
        self.lines: dict[Line | None, int] = {None: 0}
        self.indexed: set[Operand] = set()
        self.numbered: set[tuple[str, ...]] = set()
        self.outside: dict[tuple[str, int], tuple[Callable[[], Any], str, Line | None]] = {}
        self.set_at: dict[Any, set[int]] = defaultdict(set)
        self.begin_pass()

    def begin_pass(self) -> None:
        self.changed, self.calls, self.is_trying = False, 0, False
        self.touched: list[Any] = []
        self.refusals: list[tuple[Line | None, str]] = []
        self.routines: dict[str, Routine] = {}
        self.r = Routine("", 0)
        self.scope = Scope(0, "", {}, ours=True)
        self.line: Line | None = None
        self.calling: list[Any] = []
        self.assigned, self.altered = Counter[Any](), Counter[Any]()
        self.aliases: list[tuple[Any, Any, Line | None]] = []
        self.spellings: dict[tuple[Line | None, str], dict[str, None]] = {}
        self.pauses: list[Line | None] = []

    def note(self, key: Any, fact: Any = True) -> None:
        self.changed |= self.facts.get(key) != fact
        self.facts[key] = fact

    def widen(self, key: Any, sort: Sort, holder: str) -> Sort:
        self.note(key, joined := self.facts.get(key, Sort()).join(sort, holder))
        return joined

    def path(self, key: Any) -> int:
        return _number_in(self._paths, key) + 1

    def key(self, node: Any) -> int:
        """The same in every pass, for a piece of syntax in the call at hand."""
        return self.path((self.scope.path, id(node)))

    def text(self, text: str) -> int:
        return _number_in(self.texts, text)

    def number_of(self, what: str, name: str) -> int:
        return _number_in(self.named[what], name)

    def constant(self, name: str, read: Callable[[], Any]) -> Known:
        """Something from outside play."""
        value = read()
        if not self.scope.ours and (name, id(value)) not in self.outside:
            if odd := odd_part(value):
                raise Refusal(
                    f"{name} is or holds a {odd.__name__}, which cannot be used in play. Use numbers, texts, and "
                    "tuples, lists or dicts of those. A method takes no decorator but @property or @staticmethod."
                )
            self.outside[name, id(value)] = read, repr(value), self.line
        return Known(value)

    def has_altered(self, since: int) -> bool:
        """Whether a list that is still there is among those `touched` from that place on."""
        return any(items.scope and not items.scope.done for items in self.touched[since:])

    def has_effects(self, lower: Callable[[], object]) -> bool:
        """Whether some code could change the game or a list. None of it is kept, nor any refusal."""
        r, kept = self.r, (self.refusals, self.spellings, self.indexed, self.outside, self.touched, self.is_trying)
        self.refusals, self.spellings, self.indexed, self.outside, self.touched = [], {}, set(), {}, []
        writes, r.writes, self.is_trying = r.writes, False, True
        with r.discarded(), self.perhaps():
            lower()
        found = r.writes or self.has_altered(0)
        self.refusals, self.spellings, self.indexed, self.outside, self.touched, self.is_trying = kept
        r.writes = writes
        return found

    def refuse(self, refusal: Refusal) -> None:
        if self.r.now.reached:
            self.refusals.append((self.line, str(refusal)))

    @contextmanager
    def inside(self, scope: Scope) -> Iterator[None]:
        before, line, self.scope = self.scope, self.line, scope
        try:
            yield
        finally:
            self.scope, self.line = before, line

    @contextmanager
    def perhaps(self) -> Iterator[None]:
        """For code that may not run: the names that it sets are not sure to be set after it."""
        scope, sure = self.scope, set(self.scope.sure)
        try:
            yield
        finally:
            scope.sure = sure

    @property
    def line_code(self) -> int:
        return _number_in(self.lines, self.line) << 16

    def _slip(self, problem: str) -> int:
        """The same in nearly any script, so that the code which has it need not be compiled again."""
        number = zlib.crc32(problem.encode()) & 0xFFFF
        while self.slips.setdefault(number, problem) != problem:
            number = (number + 1) & 0xFFFF
        return number

    def require(self, condition: Operand, problem: str) -> None:
        if not (isinstance(condition, int) and condition):
            self.r.require(condition, FAILED - self.line_code - self._slip(problem))

    def fail(self, problem: str) -> None:
        self.require(0, problem)
        self.r.give(0)

    def single(self, value: Value, wanted: str = "a number, a text, a card, a player or a zone") -> Single:
        if isinstance(value, Single):
            return value
        match value:
            case Known(None):
                return Single(Sort(NOTHING, optional=True), NONE)
            case Known(bool() as flag):
                return Single(Sort(BOOL), int(flag))
            case Known(int() as whole):
                if abs(whole) > LIMIT and not self.scope.ours:
                    raise Refusal(f"{whole:,} is beyond two billion. Use a smaller number.")
                return Single(Sort(INT), int(whole))
            case Known(str() as text):
                return Single(Sort(TEXT, names=(text,)), self.text(text))
            case Known(float() as real):
                raise Refusal(f"a script counts in whole numbers, and {real} is none. Count in a smaller unit.")
        raise Refusal(f"{wanted} is needed here, and this is {value}.")

    def present(self, value: Single) -> Single:
        """The same, after making sure that it is not None."""
        if not value.sort.optional:
            return value
        self.require(self.r.do("ne", value.operand, NONE), "a value is None here. Test for that first")
        return Single(Sort(value.sort.kind, False, value.sort.names), value.operand)

    def whole(self, value: Value) -> Operand:
        found = self.single(value, "a number")
        if found.sort.kind not in (INT, BOOL):
            mend = {"card": " Use one of its traits.", "player": " Use its seat.", "zone": " Use its len()."}
            raise Refusal(f"a number is needed here, and this is {found.sort}.{mend.get(found.sort.kind, '')}")
        return self.present(found).operand
