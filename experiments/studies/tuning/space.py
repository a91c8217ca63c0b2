"""What a tuning run may change, and how far a set of changes is from the baseline."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from pydantic import Field

from simulator.contract.rules import Rule
from simulator.contract.settings import CARD, SHEET, SHEET_RULE, card_key, setting
from simulator.contract.setup import Setup
from simulator.files.documents import Shape, Whole, validate
from simulator.files.errors import PakliError, within
from simulator.files.names import fold

Changes = dict[str, Any]


class Span(Shape):
    min: Whole
    max: Whole
    step: Whole = 1


class Reach(Shape):
    by: Whole = Field(ge=1, le=1000)


def _entries(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, Mapping) and value and not {"min", "max", "step", "by"} & set(map(fold, value)):
            yield from _entries(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _are_numbers(values: Iterable[Any]) -> bool:
    return all(type(value) is int for value in values)


def _values(rule: Rule, given: Any, now: Any) -> list[Any]:
    if isinstance(given, Mapping) and "by" in map(fold, given):
        reach = validate(Reach, given).by
        if rule.low is None or type(now) is not int:
            raise PakliError("by is for something that now has one number. List the values to try.")
        given = [value for value in range(now - reach, now + reach + 1) if rule.low <= value <= (rule.high or 0)]
    elif isinstance(given, Mapping):
        span = validate(Span, given)
        if rule.low is None:
            raise PakliError(f"this rule is no number. List the values to try, from: {rule.range}.")
        if span.min > span.max or span.step < 1:
            raise PakliError("the range is empty. Make min no more than max, and step 1 or more.")
        given = range(rule.read(span.min), rule.read(span.max) + 1, span.step)
    if not isinstance(given, list | tuple | range) or not 0 < len(given) <= 10_000:
        raise PakliError("give one list of 1 to 10,000 values, or a range such as { min = 5, max = 12 }.")
    read = list({repr(value): value for value in map(rule.read, given)}.values())
    return sorted(read) if rule.low is not None else read


def _spelt_out(baseline: Setup, name: str) -> list[str]:
    """A pattern stands for each card that is in play, or in a deck list for any. For an amount, it must have some."""
    deck, (pattern, trait) = baseline.edited, card_key(baseline.game, name) or ("", "")
    if not deck.is_pattern(pattern):
        return []
    keys = [key for key in deck.named(pattern) if key in baseline.in_deck or trait in deck.counts]
    if not (keys := [key for key in keys if trait in deck.traits or deck.value(key, trait)]):
        raise PakliError("no card in play has that. Name the cards one by one.")
    return [f"{CARD}{key}.{trait}" for key in keys]


class Space:
    """`baseline` has each searched value as it stands. For a kind whose cards differ in it, that is None.

    `decks` are the baseline under each sheet that is searched, after the baseline itself.
    """

    def __init__(self, baseline: Setup, search: Mapping[str, Any]) -> None:
        self.baseline, self.values, self.decks = dict[str, Any](), dict[str, list[Any]](), [baseline]
        of_patterns: dict[str, list[Any]] = {}
        for key, given in _entries(search):
            name, rule = setting(baseline.game, key)
            with within(name):
                for own in (many := _spelt_out(baseline, name)):  # each may also stay as it is
                    now = baseline.current(own)
                    of_patterns[own] = _values(rule, [now, *_values(rule, given, now)], now)
                if many:
                    continue
                if name in self.values:
                    raise PakliError("it is searched twice. Give one list of values, or one range.")
                self.baseline[name] = baseline.current(name)
                self.values[name] = _values(rule, given, self.baseline[name])
                if rule is SHEET_RULE:
                    self.decks += [baseline.changed({name: sheet}) for sheet in self.values[name]]
                elif name not in baseline.values and self.baseline[name] is None and None not in self.values[name]:
                    self.values[name].insert(0, None)  # or else they could not stay as they are
        for name in [name for name in of_patterns if name not in self.values]:
            self.baseline[name], self.values[name] = baseline.current(name), of_patterns[name]
        self.overridden = [
            name for name, own in self.values.items() if any(baseline.overrides({name: x}) for x in (own[0], own[-1]))
        ]
        cards = [name for name, value in self.baseline.items() if card_key(baseline.game, name) and value is not None]
        self._moved_by = {
            name: {other for other in self.values if other != name and self._moves(baseline, other, name)}
            for name in cards
        }
        if not self.values:
            raise PakliError("it is empty. Name a rule that may change, with its values.")

    def _moves(self, baseline: Setup, other: str, name: str) -> bool:
        """Whether a card's trait has to be set even to stay as it is, once another key changes."""
        values, cards = self.values[other], [card_key(baseline.game, key) for key in (other, name)]
        if all(cards) and not set.intersection(*(set(baseline.edited.named(x[0])) for x in cards if x)):
            return False
        for value in values if other == SHEET else (values[0], values[-1]):
            with suppress(PakliError):
                moved = baseline.changed({other: value})
                if moved.changed({name: self.baseline[name]}).in_deck != moved.in_deck:
                    return True
        return False

    @property
    def size(self) -> int:
        return math.prod(map(len, self.values.values()))

    def changes(self, rules: Mapping[str, Any]) -> Changes:
        """What differs from the baseline, and what would unless it were set, in the order of the search table."""
        rules = self.baseline | dict(rules)
        changed = {name for name, value in rules.items() if value != self.baseline[name]}
        return {
            name: value for name, value in rules.items() if name in changed or changed & self._moved_by.get(name, set())
        }

    def nearest(self, rules: Mapping[str, Any]) -> Changes:
        """The rule set of the space that is most like these, which may have other values or settings."""
        found = {}
        for name, values in self.values.items():
            want = rules.get(name, self.baseline[name])
            off = [abs(x - want) if _are_numbers([x, want]) else x != want for x in values]
            found[name] = values[off.index(min(off))]
        return self.changes(found)

    def cost(self, changes: Changes) -> float:
        """The number of changes, and under 1 more for their size: a number's move as a share of its span."""
        size = 0.0
        for name, value in changes.items():
            known = [self.baseline[name], *self.values[name]]
            size += abs(value - known[0]) / (max(known) - min(known) or 1) if _are_numbers(known) else 1
        return len(changes) + size / (len(self.values) + 1)

    def everything(self) -> list[Changes]:
        combinations = itertools.product(*self.values.values())
        return sorted(
            (self.changes(dict(zip(self.values, values, strict=True))) for values in combinations), key=self.cost
        )

    def suggest(self, trial: Any) -> Changes:
        """Ask an Optuna trial first whether to change each rule, so that few changes are as likely as many."""
        rules = {}
        for name, values in self.values.items():
            if self.baseline[name] not in values or trial.suggest_categorical(f"change {name}", [False, True]):
                ordered, last = _are_numbers(values), len(values) - 1
                place = (
                    trial.suggest_int(name, 0, last) if ordered else trial.suggest_categorical(name, range(last + 1))
                )
                rules[name] = values[place]
        return self.changes(rules)

    def neighbours(self, changes: Changes) -> list[Changes]:
        """Each rule set that differs from this one in a single rule."""
        return [self.changes(changes | {name: value}) for name, values in self.values.items() for value in values]

    def steps(self, changes: Changes) -> list[Changes]:
        """Each single change from there: a number to the next one up or down, and anything else to any other value."""
        found = []
        for name, values in self.values.items():
            now = changes.get(name, self.baseline[name])
            if _are_numbers([now, *values]):
                values = [x for x in values if x < now][-1:] + [x for x in values if x > now][:1]
            found += [{name: value} for value in values if value != now]
        return found

    def onwards(self, changes: Changes, step: Changes) -> list[Changes]:
        """After a step from there that moves a number, the next one in that direction, if there is one."""
        ((name, value),) = step.items()
        if not _are_numbers([now := changes.get(name, self.baseline[name]), *self.values[name]]):
            return []
        return [x for x in self.steps(changes | step) if name in x and (x[name] > value) == (value > now)]

    def simpler(self, changes: Changes) -> list[Changes]:
        """Each change undone, halved, or moved one step back."""
        found = []
        for name, value in changes.items():
            home, options = self.baseline[name], self.values[name]
            nearer = [v for v in options if v == home]
            if _are_numbers([home, *options]):
                between = sorted(
                    (v for v in options if abs(v - home) < abs(value - home)), key=lambda v: abs(v - value)
                )
                nearer += between[len(between) // 2 :][:1] + between[:1]
            found += [self.changes(changes | {name: v}) for v in nearer]
        return sorted(found, key=self.cost)
