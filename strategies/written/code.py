"""Turns a checked strategy file into compiled code. Its parameters stay run-time values."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from simulator.contract.decisions import Decision, ScriptWord, Word
from simulator.contract.game import Game
from simulator.contract.records import record
from simulator.contract.streams import chance, pick, random_place
from simulator.engine.moves import engine_for
from simulator.jit.compiling import Compiled, kernel
from simulator.jit.machine import either, finder, local
from simulator.jit.masks import WIDE, bits
from strategies.written.expressions import AnyWord, Code, card_finder, move_word, vocabulary
from strategies.written.files import PLAY, StrategyFile, Term, translated

_ARGUMENTS = ("", "view", "view, card", "view, card, option")
_VIEW, _CARD, _OPTION = 1, 2, 3  # a word's level: how much of a move it needs to know

_PADDING = ("", ", 0, 0", ", card, 0", ", card, option")
_words_at = finder(record({"pairs": (np.int64, 2**15, 2)}))

_ALWAYS = "(1 != 0)"  # the condition of an entry that has none
_HEAD = """
def strategy(view, legal, stream, player):
    parameters, decision, words = player.parameters, view.table.decision, words_at(player.words)
    if parameters[0] > 0 and chance(stream) < parameters[0]:
        return pick(stream, legal)
    best, leaders, count = -INFINITY, new_leaders().moves, 0
"""
_KEEP_THE_BEST = "best, count = keep_the_best(best, leaders, count, total, move)\n"
_TAIL = "return leaders[random_place(stream, count)] if count else pick(stream, legal)\n"
_new_leaders = local(record({"moves": (np.int16, WIDE)}))


@kernel
def keep_the_best(best: float, leaders: Any, count: int, total: float, move: int) -> tuple[float, int]:
    """The first `count` of the leaders are the moves so far that score `best`."""
    count *= total <= best
    leaders[count] = move
    return total if total > best else best, count + (total >= best)


@kernel
def divide(a: float, b: float) -> float:
    return a / b if b != 0 else 0.0


def _block(head: str, body: str) -> str:
    return f"{head}:\n{textwrap.indent(body, '    ')}"


class _Use(NamedTuple):
    """Of a word: the variable that may hold its value, and the code that works it out."""

    name: str
    call: str
    level: int


class _Scoring:
    """The code for the entries about one decision. It works each thing out in the outermost loop that can have it."""

    def __init__(self, words: Mapping[int, _Use], entries: Sequence[Term], watched_from: int) -> None:
        self.words, self.watched_from = words, watched_from
        self.by_card = [entry for entry in entries if self._level(*entry.conditions, entry.score) <= _CARD]
        self.by_option = [entry for entry in entries if entry not in self.by_card]
        self.known: set[int] = set()

    def _level(self, *codes: Code) -> int:
        return max((self.words[word].level for code in codes for word in code.words), default=_VIEW)

    def _text(self, *codes: Code) -> str:
        calls = {f"w{word}": use.name if word in self.known else use.call for word, use in self.words.items()}
        return " and ".join(code.text for code in codes).format(**calls) or "True"

    def _ahead(self, level: int, entries: Sequence[Term]) -> str:
        """Work out the words of a level once. Those behind an `and` wait until they are needed."""
        used = {word for entry in entries for word in entry.conditions[0].words | entry.score.words}
        return self._work_out({word for word in used if self.words[word].level == level})

    def _work_out(self, needed: set[int]) -> str:
        words = sorted(needed - self.known)
        self.known |= needed
        return "".join(f"{self.words[word].name} = {self.words[word].call}\n" for word in words)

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


class Generated:
    """The source for a strategy file. It numbers only the words that the file uses, and finds a script's in `table`.
    So it stays the same, and stays compiled, through most edits to the script."""

    def __init__(self, strategy: StrategyFile, game: Game) -> None:
        self.game, self.entries, self._engine = game, translated(strategy, game), engine_for(game)
        used = {word for entry in self.entries for code in (*entry.conditions, entry.score) for word in code.words}
        self._words = {number: word for number, word in enumerate(vocabulary(game).values()) if number in used}
        self._uses = {number: self._use(n, word) for n, (number, word) in enumerate(self._words.items())}
        pairs = [(x.address, x.packed) if isinstance(x, ScriptWord) else (0, 0) for x in self._words.values()]
        self.table = np.array(pairs, np.int64)

    def _use(self, n: int, word: AnyWord) -> _Use:
        if isinstance(word, ScriptWord):
            call = f"read(view, words.pairs[{n}, 0], words.pairs[{n}, 1]{_PADDING[word.arity]})"
        else:
            call = f"word{n}({'view, card, move' if word is move_word(self.game) else _ARGUMENTS[word.arity]})"
        return _Use(f"w{n}", call, word.arity)

    def _options(self, decision: Decision) -> str:
        return "options(view, card)" if decision.plays_card and self.game.options else "bits(0)"

    def _settled_card(self, decision: Decision) -> str:
        return "view.me.card + 0" if decision.sort == "option" else "facts(view.rules).no_card"

    def scores(self) -> str:
        """Code that writes what each entry gives one `move` into `out`, with a `row` for each option that it has."""
        source = ""
        for number, decision in enumerate(self.game.decisions):
            card, plain = self._settled_card(decision), "move"
            if decision.picks_card:
                card, plain = "card_of(view, move)", "max(-1, move - view.rules.cards)"
            noted = _Scoring(self._uses, [], 0).noted(_about(decision, self.entries))
            each = f"option = listed if choices else {plain}\n{noted}row += 1\n"
            body = f"card = {card}\nchoices = {self._options(decision)}\n"
            body += _block("for listed in choices | bits(1 * (not choices))", each)
            source += _block(f"if decision == {number}", body)
        return source

    def strategy(self, watched_from: int) -> str:
        cases: dict[str, list[int]] = {}
        for number, decision in enumerate(self.game.decisions):
            scoring = _Scoring(self._uses, _about(decision, self.entries), watched_from)
            if decision.picks_card:
                code = scoring.for_cards(self._options(decision))
            else:
                code = scoring.for_options(self._settled_card(decision))
            cases.setdefault(code, []).append(number)
        body = ""
        for code, numbers in cases.items():
            test = " or ".join(f"decision == {number}" for number in numbers)
            body += _block(f"elif {test}" if body else f"if {test}", code)
        return _HEAD + textwrap.indent(body + _TAIL, "    ")

    def compile(self, source: str, name: str, arguments: tuple[Any, ...], from_python: bool, **more: Any) -> Compiled:
        game, model, words = self.game, self._engine.model, self._words.values()
        names = {helper.__name__: helper for helper in (bits, chance, divide, either, keep_the_best, pick)} | more
        names |= {"new_leaders": _new_leaders, "random_place": random_place}
        names |= {f"word{n}": word.function for n, word in enumerate(words) if isinstance(word, Word)}
        names |= {"card_of": card_finder(model), "facts": model.facts, "options": game.options, "words_at": _words_at}
        names |= {"__name__": __name__, "INFINITY": float("inf"), "read": model.script and model.script.read}
        exec(compile(source, "<strategy>", "exec"), names)
        frozen = [(word.name, word is move_word(game) and game.decisions) for word in words if isinstance(word, Word)]
        return self._engine.compile(names[name], arguments, source, frozen, from_python=from_python)


def compile_strategy(strategy: StrategyFile, game: Game, watched_from: int) -> tuple[int, np.ndarray]:
    """The address of its compiled code, and its table of words. Entries from that place on note when they apply."""
    code, arguments = Generated(strategy, game), engine_for(game).strategy_arguments
    return code.compile(code.strategy(watched_from), "strategy", arguments, False).address, code.table
