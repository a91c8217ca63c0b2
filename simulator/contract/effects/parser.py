"""Reads an effect as people type it. A step is written with its verb's name, or in the verb's own words.

effect    = sentence {(";" | "." | line break) sentence}
sentence  = [condition (":" | "," | "then")] ["may"] way {"or" way} [";" "else" [":"] sentence]
condition = "if" ["not"] step {"and" ["not"] step}
way       = step ["per" step] {("and" | "," | "then" | "to") step ["per" step]}
step      = verb [amount] [subject]
"""

import difflib
import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from simulator.contract.effects.syntax import (
    JOINTS,
    KEYWORDS,
    MAX_STEPS,
    MAX_WAYS,
    NOTHING,
    SMALL_NUMBERS,
    Sentence,
    Sentences,
    Verb,
    VerbCall,
    joined,
    steps_of,
)
from simulator.files.errors import PakliError, within
from simulator.files.names import check_name, find, fold, match

MAX_LENGTH = 1000
AMOUNT, SUBJECT, END, LINE = "{amount}", "{subject}", "{end}", "\n"  # no word of a cell has braces round it
_TOKEN = re.compile(r'"[^"\n]*"|(?<!\w)-?\d+(?:[.,]\d+)?|\d+|(?:[^\W\d_]|[\u0300-\u036f])+(?:\(s\))?|\n|[^\s_+]')
_TYPOGRAPHY = str.maketrans("\u201c\u201d\u201e\u2018\u2019\u2212\u2013\u2014\r", '"""\'\'---\n')
_STOPS = (END, ";", ".", LINE)
_BOUNDARIES = (*_STOPS, ",", ":", "&", *JOINTS)
_ELSE = [
    f"{stop}{word}"
    for word in ("else", "otherwise")
    for stop in (f"; {LINE} ", f". {LINE} ", f"{LINE} ", "; ", ". ", ", ", "")
]
_ON_ONE_LINE, _IN_QUOTES = "Add one on the same line", " Put a name in double quotes if it has more than plain words."
_MISPLACED = {
    **dict.fromkeys(("if", "unless"), "A condition comes first, after any ';', as in 'if TEST and TEST: STEP'"),
    **dict.fromkeys(("else", "otherwise"), "It belongs right after a condition's steps: 'if TEST: STEP; else: STEP'"),
    "may": "Start a step with it, after a ';'. For a price, write 'may PRICE to STEP'",
}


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


def _own_pattern(verb: Verb, words: str) -> list[str]:
    texts = re.split(r"\{(\w+)\}(?:\(s\))?", words.rstrip(". "))
    return [
        x
        for n, text in enumerate(texts)
        for x in ([(AMOUNT, SUBJECT)[text == verb.subject]] if n % 2 else words_in(text))
    ]


@functools.lru_cache(1024)
def _patterns(verb: Verb) -> list[tuple[bool, list[str]]]:
    """Each after whether it has the verb's name. What the amount counts may follow it, as in `draw 2 cards`."""
    name, amount, subject = words_in(verb.name), [AMOUNT] * bool(verb.amount), [SUBJECT] * bool(verb.subject)
    own = [_own_pattern(verb, words) for words in (verb.words, verb.each) if words]
    unit = own[0][own[0].index(AMOUNT) + 1 :][:1] if amount and not subject else []
    named = [
        [*name, *amount, *subject],
        [*amount, *name, *subject],
        [*name, *subject, *amount],
        [*name, *amount, *unit],
    ]
    named = named[: 3 + bool(unit)] + [[*name, *subject]] * (not verb.needs_amount)
    return [(True, pattern) for pattern in named] + [(False, pattern) for pattern in own]


def _fits(word: str, wanted: str) -> bool:
    return word in (wanted, wanted.replace("(s)", ""), wanted.replace("(s)", "s")) or {word, wanted} == {"a", "an"}


def _is_number(word: str) -> bool:
    return word.lstrip("-")[:1].isdecimal()


def usage(verb: Verb) -> str:
    return " ".join(filter(None, (verb.name, "N" * bool(verb.amount), verb.subject.upper())))


class _Match(NamedTuple):
    stop: int
    amount: str = ""
    subject: str = ""


class Parser:
    def __init__(self, verbs: Sequence[Verb], text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise PakliError(f"an effect has at most {MAX_LENGTH:,} characters. Make a verb of some of its steps.")
        self.verbs, self.at, self._has_named = verbs, 0, False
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
        elif _fits(word, pattern[0]):
            yield from self._matches(verb, pattern[1:], at + 1)

    def _unreadable(self, is_test: bool) -> PakliError:
        stop = next(n for n in range(self.at, len(self.tokens)) if self._word(n) in _BOUNDARIES)
        what, names = "test" if is_test else "verb", [verb.name for verb in self.verbs if verb.is_test or not is_test]
        if stop == self.at:
            where = f"before '{self._typed(stop, stop)}'" if self._word(stop) not in _STOPS else "at the end of a step"
            return PakliError(f"a {what} is missing {where}. {_MISPLACED.get(self._word(stop), _ON_ONE_LINE)}.")
        typed, words = (
            self._typed(self.at, stop),
            [x.word for x in self.tokens[self.at : stop] if not _is_number(x.word)],
        )
        for verb in sorted(self.verbs, key=lambda verb: -len(verb.name)):
            if words[: len(words_in(verb.name))] == words_in(verb.name):
                form = f"{verb.name} is written as '{usage(verb)}', or in its own words: '{verb.words}'"
                return PakliError(f"'{typed}' cannot be read. {form}.{_IN_QUOTES * verb.takes_name}")
        near = [x for text in ("_".join(words), *words[:1]) for x in difflib.get_close_matches(text, names, 1, 0.65)]
        hint = f" Did you mean '{near[0]}'?" if near else _IN_QUOTES * self._has_named
        listed = f"The {what}s are: {', '.join(names)}." if names else f"The game has no {what}s."
        return PakliError(f"unknown {what} in '{typed}'.{hint} {listed}")

    def _longest(self, is_test: bool) -> tuple[Verb, _Match]:
        """Of two that are as long, one of the wanted sort goes first, then a shorter subject, then a verb's name."""
        found = [
            ((own.stop, verb.is_test == is_test, -len(own.subject), by_name), verb, own)
            for verb in self.verbs
            for by_name, pattern in _patterns(verb)
            for own in self._matches(verb, pattern, self.at)
        ]
        if not found:
            raise self._unreadable(is_test)
        rank, verb, own = max(found, key=lambda entry: entry[0])
        for other in (other for same, other, _ in found if same == rank and other is not verb):
            typed = self._typed(self.at, own.stop)
            raise PakliError(f"'{typed}' could be '{usage(verb)}' or '{usage(other)}'. Write one of those.")
        return verb, own

    def _step(self, is_test: bool) -> VerbCall:
        verb, found = self._longest(is_test)
        if (is_test or self._word(found.stop) == "to") and not verb.is_test:
            where = "follow 'if' or 'per'" if is_test else "be a price, before 'to'"
            raise PakliError(f"{verb.name} gives no answer, so it cannot {where}. Use a test, or let it return one.")
        with within(f"'{self._typed(self.at, found.stop)}'"):
            amount = verb.amount.read(found.amount or verb.amount.default) if verb.amount else 1
            subject = find(found.subject, verb.choices, verb.subject) if verb.choices else found.subject
            check_name(subject, verb.subject)
            if verb.subject and not subject:
                raise PakliError(f"the {verb.subject} is blank. Fill it in.")
        self.at, self._has_named = found.stop, bool(subject) and verb.takes_name
        return VerbCall(verb, amount, subject)

    def _ways(self) -> tuple[list[list[VerbCall]], bool]:
        """And whether a comma or a `then` joins any steps."""
        ways, has_comma = [list[VerbCall]()], False
        while True:
            step = self._step(False)
            if self._take("to"):
                ways[-1].append(replace(step, is_price=True))
                continue
            ways[-1].append(replace(step, per=self._step(True)) if self._take("per", "for each", "for every") else step)
            if self._take(f"{LINE} or {LINE}", f"{LINE} or", f"or {LINE}", ", or", "or"):
                ways.append([])
            elif self._word(self.at + 1) in ("else", "otherwise"):
                return ways, has_comma
            elif self._take(", and then", "and then", ", and", ", then", "then", ","):
                has_comma = True
            elif not self._take("and", "&"):
                return ways, has_comma

    def _condition(self) -> tuple[VerbCall, ...]:
        tests: list[VerbCall] = []
        while True:
            is_negated = self._take(*(("and not", "and if not", "and unless") if tests else ("if not", "unless")))
            if not (is_negated or self._take(*(("and if", "and") if tests else ("if",)))):
                break
            tests.append(replace(self._step(True), is_negated=is_negated))
        if tests and not self._take(", then", ":", ",", "then") and self._word(self.at) != "may":
            raise PakliError(
                f"'if {joined(tests)}' lacks its steps. Write 'if TEST: STEP', or 'if TEST and TEST: STEP'."
            )
        return tuple(tests)

    def _sentence(self) -> Sentence:
        tests = self._condition()
        is_optional, _ = self._take("you may", "may"), self._take("choose one :")
        ways, has_comma = self._ways()
        sentence = Sentence(tuple(map(tuple, ways)), is_optional, tests)
        if has_comma and sentence.asks:
            raise PakliError(
                "a comma or 'then' beside 'or' or 'may' can be read two ways. Write ';' between steps that stand "
                "apart, 'and' between those that go together, or 'or' between all to choose from."
            )
        if len(ways) > MAX_WAYS:
            raise PakliError(f"'or' joins at most {MAX_WAYS} ways. For more, write a verb that asks.")
        if tests and self._take(*_ELSE):
            self._take(":", ",")
            return replace(sentence, otherwise=self._sentence())
        if (word := self._word(self.at)) not in _STOPS:
            mend = _MISPLACED.get(word, "Put a ; between steps")
            raise PakliError(f"'{self._typed(self.at, self.at)}' cannot follow '{sentence}'. {mend}.")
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
