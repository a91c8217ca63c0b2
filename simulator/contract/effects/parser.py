"""Reads an effect as people type it. A step is written with its verb's name, or in the verb's own words.

effect   = sentence {(";" | "." | line break) sentence}
sentence = [("if" ["not"] | "unless") test (":" | "," | "then")] [["you"] "may"] way {"or" way}
way      = step {("and" | "then" | ",") step}
step     = verb [amount] [subject] [("per" | "for each") test]
"""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from simulator.contract.effects.syntax import (
    KEYWORDS,
    MAX_STEPS,
    MAX_WAYS,
    NOTHING,
    SMALL_NUMBERS,
    Sentence,
    Sentences,
    Step,
    Verb,
    steps_of,
)
from simulator.files.errors import PakliError, within
from simulator.files.names import check_name, did_you_mean, find, fold, match

MAX_LENGTH = 1000
AMOUNT, SUBJECT, END, LINE = "{amount}", "{subject}", "{end}", "\n"  # no word of a cell has braces round it
_TOKEN = re.compile(r'"[^"\n]*"|(?<!\w)-?\d+(?:[.,]\d+)?|\d+|(?:[^\W\d_]|[\u0300-\u036f])+(?:\(s\))?|\n|[^\s_+]')
_TYPOGRAPHY = str.maketrans("\u201c\u201d\u201e\u2018\u2019\u2212\u2013\u2014\r", '"""\'\'---\n')
_STOPS = (END, ";", ".", LINE)
_BOUNDARIES = (*_STOPS, ",", ":", "&", "and", "then", "or", "per", "for", "if", "unless", "may")


class _Token(NamedTuple):
    """`word` is folded. The rest is its place in the cell."""

    word: str
    start: int
    stop: int


def _tokens(text: str) -> list[_Token]:
    found = _TOKEN.finditer(re.sub(r"(?<=[^\W\d])-(?=[^\W\d])", " ", text))  # a hyphen only joins words
    return [_Token(x[0] if x[0] == LINE or x[0][0] == "-" else fold(x[0]), *x.span()) for x in found]


def words_in(text: str) -> list[str]:
    return [token.word for token in _tokens(text.translate(_TYPOGRAPHY))]


@functools.lru_cache(1024)
def _patterns(verb: Verb) -> tuple[list[list[str]], list[str]]:
    """Those with its name, and that of its own words."""
    name, amount, subject = words_in(verb.name), [AMOUNT] * bool(verb.amount), [SUBJECT] * bool(verb.subject)
    named = [[*name, *amount, *subject], [*amount, *name, *subject], [*name, *subject, *amount]]
    parts = re.split(r"\{(\w+)\}", verb.words.rstrip(". "))
    own = [
        word
        for n, part in enumerate(parts)
        for word in (words_in(part) if n % 2 == 0 else [SUBJECT if part == verb.subject else AMOUNT])
    ]
    return named + [[*name, *subject]] * (not verb.needs_amount), own


def _is_number(word: str) -> bool:
    return word.lstrip("-")[:1].isdecimal()


def _example(verb: Verb) -> str:
    subject = verb.choices[-1] if verb.choices else verb.subject.upper()
    return str(Step(verb, max(verb.amount.low or 0, min(2, verb.amount.high or 0)) if verb.amount else 1, subject))


class _Match(NamedTuple):
    stop: int
    amount: str = ""
    subject: str = ""


class Parser:
    def __init__(self, verbs: Sequence[Verb], text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise PakliError(f"an effect has at most {MAX_LENGTH:,} characters. Make a verb of some of its steps.")
        self.verbs, self.at = verbs, 0
        self.text = re.sub(r"(?m)^ *(?:[\u2022*]|- (?! *\d))", "", text.translate(_TYPOGRAPHY))  # the bullets of a list
        self.tokens = [*_tokens(self.text), _Token(END, len(self.text), len(self.text))]

    def _word(self, place: int) -> str:
        return self.tokens[min(place, len(self.tokens) - 1)].word

    def _typed(self, start: int, stop: int) -> str:
        return " ".join(self.text[self.tokens[start].start : self.tokens[max(start, stop - 1)].stop].split())

    def _take(self, *phrases: str) -> bool:
        for words in (phrase.split(" ") for phrase in phrases):
            if words == [self._word(self.at + n) for n in range(len(words))]:
                self.at += len(words)
                return True
        return False

    def _subjects(self, verb: Verb, at: int) -> Iterator[_Match]:
        """A name that is not in quotes goes up to any number or keyword."""
        if len(self._word(at)) > 2 and self._word(at)[0] == '"':
            yield _Match(at + 1, subject=self._typed(at, at + 1).strip('" '))
        for choice in verb.choices:
            if (words := words_in(choice)) == [self._word(at + n) for n in range(len(words))]:
                yield _Match(at + len(words), subject=choice)
        stop = at
        while (word := self._word(stop)) not in _BOUNDARIES and (word.isalpha() or (word == "'" and stop > at)):
            stop += 1
            yield _Match(stop, subject=self._typed(at, stop))

    def _matches(self, verb: Verb, pattern: Sequence[str], at: int) -> Iterator[_Match]:
        word = self._word(at)
        if not pattern:
            yield from [_Match(at)] * (word in _BOUNDARIES)
        elif pattern[0] == SUBJECT:
            for own in self._subjects(verb, at):
                yield from (x._replace(subject=own.subject) for x in self._matches(verb, pattern[1:], own.stop))
        elif pattern[0] == AMOUNT:
            if _is_number(word) or word in SMALL_NUMBERS:
                amount = str(SMALL_NUMBERS.get(word, word))
                yield from (x._replace(amount=amount) for x in self._matches(verb, pattern[1:], at + 1))
        elif word in (pattern[0], pattern[0].replace("(s)", ""), pattern[0].replace("(s)", "s")):
            yield from self._matches(verb, pattern[1:], at + 1)

    def _unreadable(self, is_test: bool) -> PakliError:
        stop = next(n for n in range(self.at, len(self.tokens)) if self._word(n) in _BOUNDARIES)
        what, names = "test" if is_test else "verb", [verb.name for verb in self.verbs if verb.is_test == is_test]
        if stop == self.at:
            where = f"before '{self._typed(stop, stop)}'" if self._word(stop) not in _STOPS else "at the end of a step"
            mend = "Put a ; before it" if self._word(stop) in ("if", "unless", "may") else "Add one on the same line"
            return PakliError(f"a {what} is missing {where}. {mend}.")
        words = [token.word for token in self.tokens[self.at : stop] if not _is_number(token.word)]
        for verb in sorted(self.verbs, key=lambda verb: -len(verb.name)):
            if words[: len(words_in(verb.name))] == words_in(verb.name):
                why = "" if verb.amount else f"{verb.name} takes no amount. "
                return PakliError(
                    f"'{self._typed(self.at, stop)}' cannot be read. {why}Write it as '{_example(verb)}'."
                )
        hint = did_you_mean(" ".join(words), names) or did_you_mean(words[0] if words else "", names)
        listed = f"The {what}s are: {', '.join(names)}." if names else f"The game has no {what}s."
        return PakliError(" ".join(filter(None, [f"unknown {what} in '{self._typed(self.at, stop)}'.", hint, listed])))

    def _longest(self, is_test: bool) -> tuple[Verb, _Match]:
        """Of two that are as long, one of the wanted sort goes first, and then one that is written by name."""
        found = [
            ((own.stop, verb.is_test == is_test, not own.subject, by_name), verb, own)
            for verb in self.verbs
            for by_name, patterns in ((True, _patterns(verb)[0]), (False, [_patterns(verb)[1]]))
            for pattern in patterns
            for own in self._matches(verb, pattern, self.at)
        ]
        if not found:
            raise self._unreadable(is_test)
        rank, verb, own = max(found, key=lambda entry: entry[0])
        for other in (other for same, other, _ in found if same == rank and other is not verb):
            typed = self._typed(self.at, own.stop)
            raise PakliError(f"'{typed}' could be {verb.name} or {other.name}. Write it as '{_example(verb)}'.")
        return verb, own

    def _step(self, is_test: bool) -> Step:
        verb, found = self._longest(is_test)
        if verb.is_test and not is_test:
            raise PakliError(f"{verb.name} is a test, since it gives an answer. Write it after 'if' or 'per'.")
        if is_test and not verb.is_test:
            raise PakliError(f"{verb.name} gives no answer, so it cannot follow 'if' or 'per'. Use a test.")
        with within(f"'{self._typed(self.at, found.stop)}'"):
            amount = verb.amount.read(found.amount or verb.amount.default) if verb.amount else 1
            subject = find(found.subject, verb.choices, verb.subject) if verb.choices else found.subject
            check_name(subject, verb.subject)
            if verb.subject and not subject:
                raise PakliError(f"the {verb.subject} is blank. Write it as '{_example(verb)}'.")
        self.at = found.stop
        return Step(verb, amount, subject)

    def _counted_step(self) -> Step:
        step = self._step(False)
        return replace(step, per=self._step(True)) if self._take("per", "for each", "for every") else step

    def _ways(self) -> tuple[list[list[Step]], bool]:
        """And whether a comma or a `then` joins any steps."""
        ways, has_comma = [[self._counted_step()]], False
        while True:
            if self._take(f"{LINE} or {LINE}", f"{LINE} or", f"or {LINE}", ", or", "or"):
                ways.append([])
            elif self._take(", and then", "and then", ", and", ", then", "then", ","):
                has_comma = True
            elif not self._take("and", "&"):
                return ways, has_comma
            ways[-1].append(self._counted_step())

    def _sentence(self) -> Sentence:
        is_negated = self._take("if not", "unless")
        test = self._step(True) if is_negated or self._take("if") else None
        if test and not self._take(", then", ":", ",", "then") and self._word(self.at) != "may":
            raise PakliError(f"'if {test}' lacks its steps. Write 'if {test}: STEP', with one test to an 'if'.")
        is_optional = self._take("you may", "may")
        ways, has_comma = self._ways()
        sentence = Sentence(tuple(map(tuple, ways)), is_optional, test, is_negated)
        if has_comma and sentence.asks:
            raise PakliError(
                "a comma or 'then' beside 'or' or 'may' can be read two ways. Write ';' between steps that stand "
                "apart, 'and' between those that go together, or 'or' between all to choose from."
            )
        if len(ways) > MAX_WAYS:
            raise PakliError(f"'or' joins at most {MAX_WAYS} ways. For more, write a verb that asks.")
        if self._word(self.at) not in _STOPS:
            raise PakliError(f"'{self._typed(self.at, self.at)}' cannot follow '{sentence}'. Put a ; between steps.")
        return sentence

    def effect(self) -> Sentences:
        if all(token.word in (NOTHING, *_STOPS) for token in self.tokens):
            return ()
        sentences: list[Sentence] = []
        while self._word(self.at) != END:
            if not self._take(*_STOPS):
                sentences.append(self._sentence())
        if len(list(steps_of(effect := tuple(sentences)))) > MAX_STEPS:
            raise PakliError(f"an effect has at most {MAX_STEPS} verbs and tests. Make a verb of some of them.")
        return effect


def check_verb_name(name: str) -> None:
    words = words_in(name)
    if not words or match(words[0], KEYWORDS) or fold(name) in SMALL_NUMBERS:
        raise PakliError(f"a cell could not tell the verb {name} from the word '{(words or [name])[0]}'. Rename it.")
