"""Turns a checked strategy file into compiled code. Its parameters stay run-time values."""

import re
import textwrap
from collections.abc import Sequence
from typing import Any

from simulator.contract.cards import NO_CARD
from simulator.contract.game import Decision, Game
from simulator.contract.streams import chance, pick
from simulator.engine.moves import engine_for
from simulator.jit.compiling import kernel
from simulator.jit.machine import either, rarely
from simulator.jit.masks import Mask, bits, only, when
from strategies.written.expressions import Code, card_finder, move_word, vocabulary
from strategies.written.files import PLAY, StrategyFile, Term, translated

_ARGUMENTS = ("", "view", "view, card", "view, card, option")
_VIEW, _CARD, _OPTION = 1, 2, 3  # a word's level: how much of a move it needs to know

_ALWAYS = "(1 != 0)"  # the condition of an entry that has none
_HEAD = """
def strategy(view, legal, stream, player):
    parameters, decision = player.parameters, view.table.decision
    if parameters[0] > 0 and chance(stream) < parameters[0]:
        return pick(stream, legal)
    best, leaders = -INFINITY, bits(0)
"""
_KEEP_THE_BEST = "best, leaders = keep_the_best(best, leaders, total, move)\n"
_TAIL = "return pick(stream, leaders if leaders else legal)\n"


@kernel
def keep_the_best(best: float, leaders: Mask, total: float, move: int) -> tuple[float, Mask]:
    leaders = when(total <= best, leaders)
    if rarely(move >= 64):
        return max(best, total), leaders | when(total >= best, only(move))
    return total if total > best else best, leaders | bits((total >= best) << move)


@kernel
def divide(a: float, b: float) -> float:
    return a / b if b != 0 else 0.0


def _block(head: str, body: str) -> str:
    return f"{head}:\n{textwrap.indent(body, '    ')}"


class _Scoring:
    """The code for the entries about one decision. It works each thing out in the outermost loop that can have it."""

    def __init__(self, game: Game, entries: Sequence[Term], watched_from: int) -> None:
        self.watched_from = watched_from
        self.levels = [word.arity for word in vocabulary(game).values()]
        self.calls = [
            f"word{number}({'view, card, move' if word is move_word(game) else _ARGUMENTS[word.arity]})"
            for number, word in enumerate(vocabulary(game).values())
        ]
        self.by_card = [entry for entry in entries if self._level(*entry.conditions, entry.score) <= _CARD]
        self.by_option = [entry for entry in entries if entry not in self.by_card]
        self.known: set[int] = set()

    def _level(self, *codes: Code) -> int:
        return max((self.levels[word] for code in codes for word in code.words), default=_VIEW)

    def _text(self, *codes: Code) -> str:
        calls = {f"w{word}": f"w{word}" if word in self.known else call for word, call in enumerate(self.calls)}
        return " and ".join(code.text for code in codes).format(**calls) or "True"

    def _ahead(self, level: int, entries: Sequence[Term]) -> str:
        """Work out the words of a level once. Those behind an `and` wait until they are needed."""
        used = {word for entry in entries for word in entry.conditions[0].words | entry.score.words}
        return self._work_out({word for word in used if self.levels[word] == level})

    def _work_out(self, needed: set[int]) -> str:
        words = sorted(needed - self.known)
        self.known |= needed
        return "".join(f"w{word} = {self.calls[word]}\n" for word in words)

    def _add(self, entries: Sequence[Term], total: str) -> str:
        """Words that are needed whatever happens are worked out once."""
        always = [entry.score for entry in entries if [code.text for code in entry.conditions] == [_ALWAYS]]
        code = self._work_out({word for x in always if not re.search(" (and|or|if) ", x.text) for word in x.words})
        for entry in entries:
            mark = f"player.applied[{entry.place}] = 1\n" if entry.place >= self.watched_from else ""
            code += _block(f"if {self._text(*entry.conditions)}", f"{total} += {self._text(entry.score)}\n{mark}")
        return code

    def noted(self, entries: Sequence[Term]) -> str:
        lines = ((self._text(*x.conditions), f"out[row, {x.place}] = {self._text(x.score)}\n") for x in entries)
        return "".join(_block(f"if {condition}", line) for condition, line in lines)

    def _guard(self) -> str:
        """True for a card whose options any entry could care about."""
        known = ([c for c in entry.conditions if self._level(c) <= _CARD] for entry in self.by_option)
        return " or ".join(f"({self._text(*conditions)})" for conditions in known)

    def for_cards(self, options: str) -> str:
        """Each move is a card, worth as much as its best option."""
        ahead = self._ahead(_VIEW, self.by_card + self.by_option)
        body = "card, total = card_of(view, move), 0.0\n" + self._add(self.by_card, "total")
        if self.by_option:
            guard, inner = self._guard(), self._ahead(_CARD, self.by_option)
            # A move without options goes through the same loop once: a card as option -1, any other by its number.
            inner += f"choices, most = {options}, -INFINITY\n"
            inner += "shift = either(bool(choices), 0, max(-1, move - view.rules.cards))\n"
            each = f"option, extra = listed + shift, 0.0\n{self._add(self.by_option, 'extra')}"
            inner += _block(
                "for listed in choices | bits(1 * (not choices))", each + "most = extra if extra > most else most\n"
            )
            body += _block(f"if {guard}", inner + "total += most\n")
        return ahead + _block("for move in legal", body + _KEEP_THE_BEST)

    def for_options(self, card: str) -> str:
        """Each move is an option of a card that is already settled, or has no card."""
        ahead = f"{self._ahead(_VIEW, self.by_option)}card = {card}\n{self._ahead(_CARD, self.by_option)}"
        each = f"option, total = move, 0.0\n{self._add(self.by_option, 'total')}"
        return ahead + _block("for move in legal", each + _KEEP_THE_BEST)


def _about(decision: Decision, entries: Sequence[Term]) -> list[Term]:
    names = (decision.name, PLAY) if decision.plays_card or decision.sort == "option" else (decision.name,)
    return [entry for entry in entries if entry.decision in names]


def scores_source(strategy: StrategyFile, game: Game) -> str:
    """Code that writes what each entry gives one `move` into `out`, with a `row` for each option that it has."""
    entries, source = translated(strategy, game), ""
    for number, decision in enumerate(game.decisions):
        card, choices, plain = "view.me.card + 0" if decision.sort == "option" else "NO_CARD", "bits(0)", "move"
        if decision.picks_card:
            card, plain = "card_of(view, move)", "max(-1, move - view.rules.cards)"
            choices = "options(view, card)" if decision.plays_card and game.options else choices
        each = f"option = listed if choices else {plain}\n{_Scoring(game, [], 0).noted(_about(decision, entries))}"
        body = f"card = {card}\nchoices = {choices}\n"
        body += _block("for listed in choices | bits(1 * (not choices))", f"{each}row += 1\n")
        source += _block(f"if decision == {number}", body)
    return source


def source_of(strategy: StrategyFile, game: Game, watched_from: int) -> str:
    entries = translated(strategy, game)
    cases: dict[str, list[int]] = {}
    for number, decision in enumerate(game.decisions):
        scoring = _Scoring(game, _about(decision, entries), watched_from)
        if decision.picks_card:
            code = scoring.for_cards("options(view, card)" if decision.plays_card and game.options else "bits(0)")
        else:
            code = scoring.for_options("view.me.card + 0" if decision.sort == "option" else "NO_CARD")
        cases.setdefault(code, []).append(number)
    body = ""
    for code, numbers in cases.items():
        test = " or ".join(f"decision == {number}" for number in numbers)
        body += _block(f"elif {test}" if body else f"if {test}", code)
    return _HEAD + textwrap.indent(body + _TAIL, "    ")


def source_names(game: Game) -> dict[str, Any]:
    """All that the code of a strategy file refers to."""
    names: dict[str, Any] = {helper.__name__: helper for helper in (bits, chance, divide, either, keep_the_best, pick)}
    names["card_of"] = card_finder(game)
    names |= {f"word{number}": word.function for number, word in enumerate(vocabulary(game).values())}
    return names | {"__name__": __name__, "options": game.options, "NO_CARD": NO_CARD, "INFINITY": float("inf")}


def compile_strategy(strategy: StrategyFile, game: Game, watched_from: int) -> int:
    """The address of the strategy's compiled code. Entries from that place on note when they apply."""
    source, engine, names = source_of(strategy, game, watched_from), engine_for(game), source_names(game)
    exec(compile(source, "<strategy>", "exec"), names)
    return engine.compile(names["strategy"], engine.strategy_arguments, source, from_python=False).address
