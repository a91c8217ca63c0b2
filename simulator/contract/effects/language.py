"""One game's verbs, and all that is done with a cell's text: reading it, telling it, and setting its amounts."""

import functools
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from simulator.contract.effects.parser import Parser
from simulator.contract.effects.syntax import (
    Sentence,
    Sentences,
    Verb,
    VerbCall,
    joined,
    mapped,
    quoted,
    steps_of,
    text_of,
)
from simulator.contract.rules import Rule
from simulator.files.errors import PakliError
from simulator.files.names import find, fold, match, nearest
from simulator.files.values import show


def free_text(value: Any) -> str:
    """The `parse` of a trait that is only printed. It keeps its lines."""
    return "\n".join(" ".join(line.split()) for line in show(value).splitlines() if line.strip())


def _lowered(words: str) -> str:
    return words if words[1:2].isupper() else words[:1].lower() + words[1:]


def say_step(step: VerbCall, is_counted: bool = False) -> str:
    verb = step.verb
    words = ((is_counted and verb.each) or verb.words).rstrip(". ").replace("(s)", "" if step.amount == 1 else "s")
    if fold(step.subject).startswith(tuple("aeiou")):
        words = re.sub(rf"\b([Aa]) (?=\{{{verb.subject}\}})", r"\1n ", words)
    words = re.sub(r"\{(\w+)\}", lambda own: step.subject if own[1] == verb.subject else str(step.amount), words)
    return f"{words} for each {_lowered(say_step(step.per, True))}" if step.per else words


def say_way(way: Sequence[VerbCall]) -> str:
    return joined(way, lambda step: _lowered(say_step(step)))


def say_sentence(sentence: Sentence, start: str = "") -> str:
    joint = ", or " if any(way[1:] or way[0].per for way in sentence.ways) else " or "
    text = "you may " * sentence.is_optional + joint.join(map(say_way, sentence.ways))
    tests = [f"{'unless' if test.is_negated else 'if'} {_lowered(say_step(test))}" for test in sentence.tests]
    text = ", ".join(filter(None, (start, " and ".join(tests), text)))
    rest = f" {say_sentence(sentence.otherwise, 'otherwise')}" if sentence.otherwise else ""
    return f"{text[0].upper()}{text[1:]}.{rest}"


def _proper(subject: str, names: Collection[str], what: str) -> str:
    """It may be in the plural."""
    forms = (subject, re.sub("(?i)s$", "", subject), re.sub("(?i)es$", "", subject))
    if found := next(filter(None, (match(form, names) for form in forms)), None):
        return found
    near = nearest(subject, names)
    hint = (
        f"Did you mean {quoted(near)}{', in those quotes' * (near != quoted(near))}?"
        if near
        else "Name one of the game's."
    )
    raise PakliError(f"unknown {what} '{subject}'. {hint}")


class Language:
    """It is the `parse` of each trait that is an effect, whose value is then the effect's proper text."""

    def __init__(self, verbs: Sequence[Verb]) -> None:
        self.verbs = {verb.name: verb for verb in verbs}
        self.parse = functools.cache(self._parse)

    def _parse(self, text: str) -> Sentences:
        return Parser(list(self.verbs.values()), text).effect()

    def __call__(self, value: Any) -> str:
        """A config may also give the steps as a list."""
        lines = value if isinstance(value, list | tuple) else [value]
        return text_of(self.parse("\n".join(map(show, lines))))

    def steps(self, text: str) -> Iterator[VerbCall]:
        return steps_of(self.parse(text))

    def totals(self, text: str) -> Counter[str]:
        """Each verb's amounts, whatever their conditions."""
        found = Counter[str]()
        for step in self.steps(text):
            found[step.verb.name] += step.amount
        return found

    def words(self, text: str) -> list[str]:
        return list(map(say_sentence, self.parse(text)))

    def with_names(self, text: str, known: Mapping[str, Collection[str]]) -> str:
        """With each card's name or kind as it is spelt among those that are `known`."""

        def spelt(step: VerbCall) -> VerbCall:
            what = step.verb.subject
            if not what or step.verb.choices:
                return step
            return replace(step, subject=_proper(step.subject, known[what], "card" if what == "name" else what))

        return text_of(mapped(self.parse(text), spelt))

    def _use(self, key: str) -> tuple[Verb, int]:
        """`damage` is the first use of that verb in a cell, and `damage_2` the second."""
        numbered = re.fullmatch(r"(.+)[_ -]([1-9][0-9]?)", key) if not match(key, self.verbs) else None
        verb = self.verbs[find(numbered[1] if numbered else key, self.verbs, "verb")]
        if not verb.amount:
            raise PakliError(f"{verb.name} takes no amount. Set the whole effect instead.")
        return verb, int(numbered[2]) if numbered else 1

    def setting(self, key: str) -> Rule:
        """It has the key's proper spelling as its name."""
        verb, nth = self._use(key)
        assert verb.amount
        return replace(verb.amount, name=verb.name if nth == 1 else f"{verb.name}_{nth}")

    def _step(self, text: str, key: str) -> VerbCall | None:
        verb, nth = self._use(key)
        return next(iter([step for step in self.steps(text) if step.verb is verb][nth - 1 :]), None)

    def amount(self, text: str, key: str) -> int:
        return step.amount if (step := self._step(text, key)) else 0

    def changed(self, text: str, key: str, amount: int) -> str:
        """A plain verb that the effect lacks is added at its end."""
        (verb, nth), effect = self._use(key), self.parse(text)
        if step := self._step(text, key):
            return text_of(mapped(effect, lambda own: replace(own, amount=amount) if own is step else own))
        if verb.is_test or verb.subject or nth > 1:
            raise PakliError(f"'{text}' has no {key}. Set the whole effect instead.")
        return self(text_of((*effect, Sentence(((VerbCall(verb, amount),),))))) if amount else text
