"""Turns a checked strategy file into compiled code. Its parameters stay run-time values."""

import textwrap
from typing import Any

from simulator.cards import NO_CARD
from simulator.compiling import kernel
from simulator.engine import engine_for
from simulator.game import Game
from simulator.machine import either
from simulator.masks import Mask, bits, lowest
from simulator.records import View
from simulator.streams import Stream, below, chance, pick
from strategies.expressions import Code, vocabulary
from strategies.files import PLAY, StrategyFile, translated

_ARGUMENTS = ("", "view", "view, card", "view, card, option")
_VIEW, _CARD, _OPTION = 1, 2, 3

_HEAD = """
def strategy(view, legal, stream, player):
    parameters, decision = player.parameters, view.table.decision
    if parameters[0] > 0 and chance(stream) < parameters[0]:
        return pick(stream, legal)
    best, ties, choice = -INFINITY, 0, lowest(legal)
"""


@kernel
def divide(a: float, b: float) -> float:
    return a / b if b != 0 else 0.0


@kernel
def contest(stream: Stream, move: int, total: float, choice: int, best: float, ties: int) -> tuple[int, float, int]:
    """The choice so far after one more move is scored. Of n equal moves, each is left as the choice one time in n."""
    ties = either(total > best, 1, ties + (total == best))
    return either((total >= best) & (below(stream, ties) == 0), move, choice), max(total, best), ties


@kernel
def no_options(view: View, card: int) -> Mask:
    return bits(0)


class _Section:
    """The code for the entries about one decision. Each word is worked out in the outermost loop that can have it."""

    def __init__(self, game: Game, entries: list[tuple[Code, Code]]) -> None:
        self.levels = [word.arity for word in vocabulary(game).values()]
        self.entries: dict[int, list[tuple[Code, Code]]] = {_CARD: [], _OPTION: []}
        for condition, score in entries:
            level = max([_CARD, *(self.levels[word] for word in condition.words | score.words)])
            self.entries[level].append((condition, score))

    def _call(self, word: int) -> str:
        return f"word{word}({_ARGUMENTS[self.levels[word]]})"

    def ahead(self, level: int, *users: int) -> str:
        used = {word for user in users for entry in self.entries[user] for code in entry for word in code.words}
        return "".join(f"w{word} = {self._call(word)}\n" for word in sorted(used) if self.levels[word] == level)

    def add(self, level: int, total: str) -> str:
        words = {f"w{word}": f"w{word}" if own < level else self._call(word) for word, own in enumerate(self.levels)}
        lines = (f"if {condition.text}:\n    {total} += {score.text}\n" for condition, score in self.entries[level])
        return "".join(lines).format(**words)

    def for_cards(self, with_options: bool) -> str:
        """Each move is a card, worth as much as its best option."""
        body = "card = move if move < view.rules.cards else NO_CARD\ntotal = 0.0\n" + self.add(_CARD, "total")
        if self.entries[_OPTION]:
            # A move without options goes through the same loop once: a card as option -1, any other by its number.
            choices = "options(view, card)" if with_options else "bits(0)"
            inner = "option = listed + shift\nextra = 0.0\n" + self.add(_OPTION, "extra") + "most = max(most, extra)\n"
            body += self.ahead(_CARD, _OPTION) + f"choices, most = {choices}, -INFINITY\n"
            body += "shift = either(bool(choices), 0, max(-1, move - view.rules.cards))\n"
            body += _block("for listed in choices | bits(1 * (not choices))", inner) + "total += most\n"
        return self.ahead(_VIEW, _CARD, _OPTION) + _each_move(body)

    def for_options(self, card: str) -> str:
        """Each move is an option of a card that is already settled, or has no card."""
        ahead = self.ahead(_VIEW, _OPTION) + f"card = {card}\n" + self.ahead(_CARD, _OPTION)
        return ahead + _each_move("option, total = move, 0.0\n" + self.add(_OPTION, "total"))


def _block(head: str, body: str) -> str:
    return f"{head}:\n{textwrap.indent(body, '    ')}"


def _each_move(body: str) -> str:
    return _block("for move in legal", body + "choice, best, ties = contest(stream, move, total, choice, best, ties)\n")


def source_of(strategy: StrategyFile, game: Game) -> str:
    entries = translated(strategy, game)
    cases: dict[str, list[int]] = {}
    for number, decision in enumerate(game.decisions):
        about = decision.name if decision.sort in ("card", "other") else PLAY
        section = _Section(game, [(condition, score) for name, condition, score in entries if name == about])
        if decision.picks_card:
            code = section.for_cards(with_options=decision.plays_card)
        else:
            code = section.for_options("view.me.card + 0" if decision.sort == "option" else "NO_CARD")
        cases.setdefault(code, []).append(number)
    body = "".join(
        _block("if " + " or ".join(f"decision == {n}" for n in numbers), code + "return choice\n")
        for code, numbers in cases.items()
    )
    return _HEAD + textwrap.indent(body + "return choice\n", "    ")


def compile_strategy(strategy: StrategyFile, game: Game) -> int:
    """The address of the strategy's compiled code."""
    source, engine = source_of(strategy, game), engine_for(game)
    helpers = (bits, chance, contest, divide, either, lowest, pick)
    names: dict[str, Any] = {helper.__name__: helper for helper in helpers}
    names |= {f"word{number}": word.function for number, word in enumerate(vocabulary(game).values())}
    names |= {"__name__": __name__, "options": game.options or no_options, "NO_CARD": NO_CARD, "INFINITY": float("inf")}
    exec(compile(source, "<strategy>", "exec"), names)
    return engine.compile(names["strategy"], engine.strategy_arguments, source, from_python=False).address
