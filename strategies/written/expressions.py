"""The expressions of a strategy file. Each is parsed, checked against a whitelist and written out anew as kernel code.

Nothing that the user typed reaches that code: words and parameters become numbered names, and literals are reprinted.
"""

import ast
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator.contract.decisions import ScriptWord, Word
from simulator.contract.game import Game, about_trait, kept_with_first
from simulator.contract.records import View
from simulator.contract.rules import Rule
from simulator.contract.setup import tag_of
from simulator.engine.model import Model
from simulator.files.errors import PakliError
from simulator.files.names import find, match
from simulator.jit.compiling import kernel

MAX_LENGTH, MAX_DEPTH = 400, 40
MOVE = "move"
AnyWord = Word | ScriptWord
_ARITHMETIC = {ast.Add: "({} + {})", ast.Sub: "({} - {})", ast.Mult: "({} * {})", ast.Div: "divide({}, {})"}
_COMPARISONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_FUNCTIONS = {"min": range(2, 9), "max": range(2, 9), "abs": range(1, 2)}
_TRUTHS = {"true": "1", "false": "0"}


@kernel
def card(view: View, card: int) -> int:
    """The kind of the card."""
    return view.rules.kind_tag_[card]


@kernel
def turn(view: View) -> int:
    """Turns played so far in the game, by everyone."""
    return view.table.turns


@kernel
def round_(view: View) -> int:
    """The number of this round, from 1."""
    return view.table.rounds + 1


@kernel
def role(view: View) -> int:
    """My role."""
    return view.table.roles[view.table.seat]


@dataclass(frozen=True, kw_only=True)
class TraitWord(Word):
    trait: Rule

    @property
    def name(self) -> str:
        return about_trait(self.trait)[0]

    @property
    def meaning(self) -> str:
        return about_trait(self.trait)[1]


def _trait_word(trait: Rule) -> Word:
    field = trait.name

    @kernel
    def value(view: View, card: int) -> int:
        return view.rules[field][card] + 0

    return TraitWord(value, trait.choices, trait=trait)


@kept_with_first
def card_finder(model: Model) -> Any:
    first_copy, facts = model.first_copy, model.facts

    @kernel
    def card_of(view: View, move: int) -> int:
        """For a decision that picks a card."""
        first = first_copy(view.table, view.rules, move)
        return first if first < view.rules.cards else facts(view.rules).no_card

    return card_of


@kept_with_first
def move_word(game: Game) -> Word | None:
    """`move`, for a game whose decisions name moves that are no cards. In place of an option it is given the move."""
    named = [() if isinstance(decision.moves, int) else decision.moves for decision in game.decisions]
    names = list(dict.fromkeys(name for moves in named for name in moves))
    if not names:
        return None
    most = max(map(len, named))
    places = np.array([[*map(names.index, moves), *[-1] * (most - len(moves))] for moves in named])
    picks_card = np.array([decision.picks_card for decision in game.decisions])

    @kernel
    def move(view: View, card: int, number: int) -> int:
        """The name of a move that is no card."""
        other = number - view.rules.cards if picks_card[view.table.decision] else number
        return places[view.table.decision, other] if 0 <= other < most else -1

    return Word(move, tuple(names))


@kept_with_first
def vocabulary(game: Game, parameters: tuple[str, ...] = ()) -> dict[str, AnyWord]:
    """The words that a file with these parameters can use. Its own `move`, or the game's, goes before ours."""
    common = [Word(card, tuple(game.kinds)), Word(turn), *([Word(round_)] if game.has_rounds else [])]
    common += [Word(role, tuple(game.roles))] if game.roles else []
    own = game.script.words if game.script else [*game.words, *map(_trait_word, game.trait.values())]
    words = {word.name: word for word in (*common, *own)}
    if (move := move_word(game)) and not match(MOVE, [*words, *parameters]):
        words[MOVE] = move
    return words


@dataclass(frozen=True)
class Code:
    """`text` has a `{w3}` wherever it uses word 3 of the vocabulary."""

    text: str
    words: frozenset[int]


class _Writer:
    def __init__(self, game: Game, parameters: Sequence[str], kinds: Collection[str] | None) -> None:
        self.game, self.kinds = game, kinds
        self.vocabulary, self.parameters = vocabulary(game, tuple(parameters)), list(parameters)
        self.used: set[int] = set()

    def name(self, node: ast.Name | ast.Attribute) -> str:
        return find(ast.unparse(node), [*self.vocabulary, *self.parameters, *_TRUTHS], "word")

    def _may_be_word(self, node: ast.Name | ast.Attribute) -> bool:
        """A dot follows `card`, or is in any word of a script."""
        return isinstance(node, ast.Name) or ast.unparse(node.value) == "card" or bool(self.game.script)

    def number_for(self, word: AnyWord, value: object) -> int:
        """What a word gives where it has a named value. New kinds of card are not among the game's."""
        if not isinstance(word, Word) or word.function is not card:
            return list(word.values).index(find(value, word.values, word.name))
        kind = match(value, word.values) or (str(value) if self.kinds is None else find(value, self.kinds, "card"))
        return tag_of(self.game, kind)

    def word(self, name: str) -> str:
        number = list(self.vocabulary).index(name)
        self.used.add(number)
        return f"{{w{number}}}"

    def named_values(self, node: ast.expr) -> AnyWord | None:
        word = self.vocabulary.get(self.name(node)) if isinstance(node, ast.Name | ast.Attribute) else None
        return word if word and word.values else None

    def truth(self, node: ast.expr) -> str:
        match node:
            case ast.BoolOp(op, values):
                return "(" + (" and " if isinstance(op, ast.And) else " or ").join(map(self.truth, values)) + ")"
            case ast.UnaryOp(ast.Not(), operand):
                return f"(not {self.truth(operand)})"
            case ast.Compare(left, ops, rights):
                return "(" + " and ".join(map(self.compare, [left, *rights], ops, rights)) + ")"
        return f"({self.value(node)} != 0)"

    def compare(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> str:
        if isinstance(op, ast.In | ast.NotIn):
            if not isinstance(right, ast.List | ast.Tuple | ast.Set) or not right.elts:
                raise PakliError("'in' needs a list after it, such as card in ['a', 'b'].")
            matches = " | ".join(self.compare(left, ast.Eq(), item) for item in right.elts)
            return f"({'not ' * isinstance(op, ast.NotIn)}({matches}))"
        if type(op) not in _COMPARISONS:
            raise PakliError("compare with ==, !=, <, <=, >, >= or in.")
        if isinstance(left, ast.Constant) and isinstance(left.value, str):
            left, right = right, left
        word = self.named_values(left)
        if word and isinstance(op, ast.Eq | ast.NotEq) and isinstance(right, ast.Constant):
            return f"({self.word(word.name)} {_COMPARISONS[type(op)]} {self.number_for(word, right.value)})"
        if word and isinstance(op, ast.Eq | ast.NotEq) and isinstance(right, ast.Attribute) and self.game.script:
            if not (other := self.named_values(right)) or other.values != word.values:
                raise PakliError(f"{word.name} and {ast.unparse(right)} have different values, and cannot be compared.")
            return f"({self.word(word.name)} {_COMPARISONS[type(op)]} {self.word(other.name)})"
        if word and isinstance(right, ast.Name):
            raise PakliError(f"put the name in quotes: {word.name} == '{right.id}'.")
        return f"({self.value(left)} {_COMPARISONS[type(op)]} {self.value(right)})"

    def number(self, node: ast.expr) -> str:
        return f"(1.0 * {self.value(node)})"

    def value(self, node: ast.expr) -> str:
        match node:
            case ast.Constant(int() | float() as number) if abs(number) <= 1e9:
                return repr(number + 0)
            case ast.Name() | ast.Attribute() if self._may_be_word(node):
                name = self.name(node)
                if word := self.named_values(node):
                    raise PakliError(f"'{name}' is a name, not a number. Compare it: {name} == '{word.values[0]}'.")
                if name in self.parameters:
                    return f"parameters[{self.parameters.index(name) + 1}]"
                return _TRUTHS.get(name) or self.word(name)
            case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
                return _ARITHMETIC[type(op)].format(self.number(left), self.number(right))
            case ast.UnaryOp(ast.USub() | ast.UAdd() as op, operand):
                return f"({'-' * isinstance(op, ast.USub)}{self.number(operand)})"
            case ast.IfExp(test, body, otherwise):
                return f"({self.number(body)} if {self.truth(test)} else {self.number(otherwise)})"
            case ast.Call(ast.Name(typed), arguments, []):
                function = find(typed, _FUNCTIONS, "function")
                if len(arguments) not in _FUNCTIONS[function]:
                    raise PakliError("abs takes one number, and min and max take 2 to 8.")
                return f"{function}({', '.join(map(self.number, arguments))})"
            case ast.BoolOp() | ast.Compare() | ast.UnaryOp(ast.Not()):
                return self.truth(node)
        raise PakliError(
            f"{ast.unparse(node)} is not allowed here. Use words, parameters, numbers up to a billion, + - * /, "
            "comparisons, and, or, not, in, if-else, min, max and abs."
        )


def _parse(expression: str) -> ast.expr:
    text = " ".join(expression.split())
    if len(text) > MAX_LENGTH:
        raise PakliError(f"an expression has at most {MAX_LENGTH} characters. Split it into several entries.")
    try:
        tree = ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise PakliError(
            f"cannot read \"{text}\". Write == to compare, put names in 'straight quotes', and close every bracket."
        ) from None
    if _depth(tree) > MAX_DEPTH:
        raise PakliError(f"an expression nests at most {MAX_DEPTH} deep. Split it into several entries.")
    return tree


def _depth(node: ast.AST) -> int:
    return 1 + max(map(_depth, ast.iter_child_nodes(node)), default=0)


def translate_score(expression: str, game: Game, parameters: Sequence[str], kinds: Collection[str] | None) -> Code:
    writer = _Writer(game, parameters, kinds)
    return Code(writer.number(_parse(expression)), frozenset(writer.used))


def translate_condition(
    expression: str, game: Game, parameters: Sequence[str], kinds: Collection[str] | None
) -> tuple[Code, ...]:
    """The parts of a condition that must all hold."""
    tree = _parse(expression)
    parts = tree.values if isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.And) else [tree]
    writers = [_Writer(game, parameters, kinds) for _ in parts]
    return tuple(Code(w.truth(part), frozenset(w.used)) for w, part in zip(writers, parts, strict=True))
