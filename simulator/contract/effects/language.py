"""One game's verbs, and all that is done with a cell's text: reading it, telling it, and setting its amounts."""

import functools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from simulator.contract.effects.parser import Parser
from simulator.contract.effects.syntax import Sentence, Sentences, Step, Verb, steps_of, text_of, with_amount
from simulator.contract.rules import Rule
from simulator.files.errors import PakliError
from simulator.files.names import find, match
from simulator.files.values import show


def free_text(value: Any) -> str:
    """The `parse` of a trait that is only printed. It keeps its lines."""
    return "\n".join(" ".join(line.split()) for line in show(value).splitlines() if line.strip())


def _lowered(words: str) -> str:
    return words if words[1:2].isupper() else words[:1].lower() + words[1:]


def say_step(step: Step) -> str:
    verb = step.verb
    words = verb.words.rstrip(". ").replace("(s)", "" if step.amount == 1 else "s")
    words = re.sub(r"\{(\w+)\}", lambda own: step.subject if own[1] == verb.subject else str(step.amount), words)
    return f"{words} for each {_lowered(say_step(step.per))}" if step.per else words


def say_way(way: Sequence[Step]) -> str:
    return " and ".join(_lowered(say_step(step)) for step in way)


def say_sentence(sentence: Sentence) -> str:
    joint = ", or " if any(way[1:] or way[0].per for way in sentence.ways) else " or "
    text = "you may " * sentence.is_optional + joint.join(map(say_way, sentence.ways))
    if sentence.test:
        text = f"{'unless' if sentence.is_negated else 'if'} {_lowered(say_step(sentence.test))}, {text}"
    return f"{text[0].upper()}{text[1:]}."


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

    def steps(self, text: str) -> Iterator[Step]:
        return steps_of(self.parse(text))

    def totals(self, text: str) -> Counter[str]:
        """Each verb's amounts, whatever their conditions."""
        found = Counter[str]()
        for step in self.steps(text):
            found[step.verb.name] += step.amount
        return found

    def words(self, text: str) -> list[str]:
        return list(map(say_sentence, self.parse(text)))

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

    def _step(self, text: str, key: str) -> Step | None:
        verb, nth = self._use(key)
        return next(iter([step for step in self.steps(text) if step.verb is verb][nth - 1 :]), None)

    def amount(self, text: str, key: str) -> int:
        return step.amount if (step := self._step(text, key)) else 0

    def changed(self, text: str, key: str, amount: int) -> str:
        """A plain verb that the effect lacks is added at its end."""
        (verb, nth), effect = self._use(key), self.parse(text)
        if step := self._step(text, key):
            return text_of(with_amount(effect, step, amount))
        if verb.is_test or verb.subject or nth > 1:
            raise PakliError(f"'{text}' has no {key}. Set the whole effect instead.")
        return self(text_of((*effect, Sentence(((Step(verb, amount),),))))) if amount else text
