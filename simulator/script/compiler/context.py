"""The state of lowering, which is also type inference.

A script is lowered again and again. Each pass starts from the facts that the last one noted, such as a variable's type,
until one notes nothing new. Only the IR and the errors of that last pass count.
"""

import ast
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from simulator.script.compiler.ir import Block, Function, Line, Operand
from simulator.script.compiler.types import BOOL, INT, NONE_TYPE, TEXT, CompileError, Type
from simulator.script.compiler.values import Constant, Scalar, Value
from simulator.script.outline import Outline
from simulator.script.permitted import odd_part
from simulator.script.runtime.asking import Choice
from simulator.script.runtime.memory import FAILED, LIMIT, NONE

ZONES, MARKS = "zones", "marks"  # each stands for all of them among the things that are assigned


@dataclass(eq=False)
class Scope:
    """The body of a function, as it is lowered for one call or one signature. `path` tells it from all others.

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


class Visitor(NamedTuple):
    """How to lower any syntax, for the modules that `expressions` and `statements` are built on."""

    value_of: Callable[["Context", ast.expr], Value]
    truth: Callable[["Context", ast.expr], Operand]
    branch: Callable[["Context", ast.expr, Block, Block], None]
    run: Callable[["Context", Sequence[ast.stmt]], None]


class Context:
    """`named` has the endings, events, features, effects, acting tests and secrets in use. It gives each its number,
    and so do `texts`, `lines` and `faults`.

    `indexed` has the zones whose cards are taken by place, and `set_at` the lines that set each variable. `numbered`
    has the sets of texts that get a number each, and `outside` how to read each constant again, and what it was.
    """

    outline: Outline  # the runtime is lowered without these three
    printed: dict[str, Type]
    columns: Sequence[str]

    def __init__(self, visitor: Visitor, faults: Mapping[str, int]) -> None:
        self.visit, self.faults = visitor, dict(faults)
        self.facts: dict[Any, Any] = {}
        self.closures: dict[Any, Any] = {}
        self.choices: dict[str, Choice] = {}
        self.named: dict[str, dict[str, int]] = {
            x: {} for x in ("ending", "event", "feature", "effect", "acting", "secret")
        }
        self.texts, self._paths = {"": 0}, dict[Any, int]()
        self.lines: dict[Line | None, int] = {None: 0}
        self.indexed: set[Operand] = set()
        self.numbered: set[tuple[str, ...]] = set()
        self.outside: dict[tuple[str, int], tuple[Callable[[], Any], str, Line | None]] = {}
        self.set_at: dict[Any, set[int]] = defaultdict(set)
        self.begin_pass()

    def begin_pass(self) -> None:
        """Of the function at hand, `depth` counts the recursive calls that led to it, and `spared` its instructions
        that the next pass will outline. `passed` is the most numbers and list columns that any call hands over, and
        `first_made` has the `moment` at which each list was."""
        self.changed = self.is_trying = self.is_deducing = False
        self.sites, self.inlined, self.spared, self.passed = 0, 0, 0, (0, 0)
        self.touched: list[Any] = []
        self.errors: list[tuple[Line | None, str]] = []
        self.functions: dict[str, Function] = {}
        self.ir = Function("", 0)
        self.depth: Operand = 0
        self.scope = Scope(0, "", {}, ours=True)
        self.line: Line | None = None
        self.calling: list[Any] = []
        self.calls, self.instances = Counter[Any](), Counter[Any]()
        self.assigned, self.altered = Counter[Any](), Counter[Any]()
        self.first_made: dict[Any, Any] = {}
        self.aliases: list[tuple[Any, Any, Line | None]] = []
        self.spellings: dict[tuple[Line | None, str], dict[str, None]] = {}

    @property
    def moment(self) -> Any:
        """The same for two places in the code only if no card can be moved or marked between them."""
        return self.ir, self.ir.loop, self.assigned[ZONES], self.assigned[MARKS]

    def new_site(self) -> int:
        self.sites += 1
        return self.sites

    def note(self, key: Any, fact: Any = True) -> None:
        self.changed |= self.facts.get(key) != fact
        self.facts[key] = fact

    def widen(self, key: Any, type_: Type, holder: str) -> Type:
        self.note(key, joined := self.facts.get(key, Type()).join(type_, holder))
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

    def constant(self, name: str, read: Callable[[], Any]) -> Constant:
        """Something from outside play."""
        value = read()
        if not self.scope.ours and (name, id(value)) not in self.outside:
            if odd := odd_part(value):
                raise CompileError(
                    f"{name} is or holds a {odd.__name__}, which cannot be used in play. Use numbers, texts, and "
                    "tuples, lists or dicts of those. A method takes no decorator but @property or @staticmethod."
                )
            self.outside[name, id(value)] = read, repr(value), self.line
        return Constant(value)

    def has_altered(self, since: int) -> bool:
        """Whether a list that is still there is among those `touched` from that place on."""
        return any(items.scope and not items.scope.done for items in self.touched[since:])

    def has_effects(self, lower: Callable[[], object]) -> bool:
        """Whether some code could change the game or a list. None of it is kept, nor any error."""
        trial: dict[str, Any] = {"errors": [], "spellings": {}, "indexed": set(), "outside": {}, "touched": []}
        trial |= {"is_trying": True, "functions": dict(self.functions), "first_made": dict(self.first_made)}
        with self.having(**trial), self.ir.discarded(), self.perhaps():
            lower()
            found = self.ir.writes or self.has_altered(0)
        return found

    @contextmanager
    def having(self, **attributes: Any) -> Iterator[None]:
        before = {name: getattr(self, name) for name in attributes}
        vars(self).update(attributes)
        try:
            yield
        finally:
            vars(self).update(before)

    def report(self, error: CompileError) -> None:
        if self.ir.current.reached:
            self.errors.append((self.line, str(error)))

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

    def _fault_number(self, problem: str) -> int:
        return _number_in(self.faults, problem)

    def require(self, condition: Operand, problem: str) -> None:
        if not (isinstance(condition, int) and condition):
            self.ir.require(condition, FAILED - self.line_code - self._fault_number(problem))

    def fail(self, problem: str) -> None:
        self.require(0, problem)
        self.ir.ret(0)

    def scalar(self, value: Value, wanted: str = "a number, a text, a card, a player or a zone") -> Scalar:
        if isinstance(value, Scalar):
            return value
        match value:
            case Constant(None):
                return Scalar(NONE_TYPE, NONE)
            case Constant(bool() as flag):
                return Scalar(Type(BOOL), int(flag))
            case Constant(int() as whole):
                if abs(whole) > LIMIT and not self.scope.ours:
                    raise CompileError(f"{whole:,} is beyond two billion. Use a smaller number.")
                return Scalar(Type(INT), int(whole))
            case Constant(str() as text):
                return Scalar(Type(TEXT, names=(text,)), self.text(text))
            case Constant(float() as real):
                raise CompileError(f"a script counts in whole numbers, and {real} is none. Count in a smaller unit.")
        raise CompileError(f"{wanted} is needed here, and this is {value}.")

    def present(self, value: Scalar) -> Scalar:
        """The same, after making sure that it is not None."""
        if not value.type.optional:
            return value
        self.require(self.ir.emit("ne", value.operand, NONE), "a value is None here. Test for that first")
        return Scalar(Type(value.type.kind, False, value.type.names), value.operand)

    def whole(self, value: Value) -> Operand:
        found = self.scalar(value, "a number")
        if found.type.kind not in (INT, BOOL):
            mend = {"card": " Use one of its traits.", "player": " Use its seat.", "zone": " Use its len()."}
            raise CompileError(f"a number is needed here, and this is {found}.{mend.get(found.type.kind, '')}")
        return self.present(found).operand
