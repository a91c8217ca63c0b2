"""The rule sets that a config asks for: its baseline, its named variants and its sweep."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from experiments.planning.config import MAX_VARIANTS, Config
from experiments.stored.tables import BASELINE
from simulator.contract.decks import LIKE
from simulator.contract.game import Game
from simulator.contract.settings import CARD, SHEET, card_key, read_rules, setting
from simulator.contract.setup import Setup
from simulator.files.errors import PakliError, within
from simulator.files.names import fold, match
from simulator.files.values import as_list, flatten, show

OVERRIDDEN = "the sheet, or a card.NAME.TRAIT, overrides the game's rules for its deck. Use card.NAME.TRAIT."


def _quoted(text: str) -> str:
    return f'"{text}"' if re.search(r"[,=[\]{}]", text) and '"' not in text else text


def _change(rule: str, value: Any) -> str:
    name, _, trait = rule.removeprefix(CARD).rpartition(".")
    if rule.startswith(CARD) and name:
        rule = f"{CARD}{_quoted(name)}.{trait}"
    return f"{rule}={_quoted(value) if isinstance(value, str) and rule.startswith((CARD, SHEET)) else show(value)}"


def label_of(changes: Mapping[str, Any]) -> str:
    """As it is typed after --variant."""
    return ",".join(_change(rule, value) for rule, value in changes.items())


def other_counts(game: Game, rules: Mapping[str, Any], fewest: int = 1) -> list[int]:
    """The other numbers of players that a co-operative game allows, unless its rules already name one."""
    counts = []
    with suppress(PakliError):
        if game.sides is not None and "players" in game.rule.keys() - rules.keys() and SHEET not in rules:
            baseline = Setup(game, rules)
            for count in game.rule["players"].values if baseline.sides.against_game else ():
                with suppress(PakliError):
                    if fewest <= count != baseline.players and baseline.changed({"players": count}).sides.against_game:
                        counts.append(count)
    return counts


def _read_sweep(game: Game, config: Config) -> dict[str, list[Any]]:
    sweep: dict[str, list[Any]] = {}
    with within("sweep"):
        for key, values in flatten(config.sweep).items():
            (name, rule), values = setting(game, key), as_list(values)
            with within(name):
                if name in sweep or not isinstance(values, list) or not values:
                    raise PakliError("give one list of values, such as [6, 8, 12].")
                sweep[name] = [game.call(rule.read, value) for value in values]
    count = len(config.variants) + (math.prod(map(len, sweep.values())) if sweep else 0)
    if count > MAX_VARIANTS:
        raise PakliError(
            f"variants and sweep come to {count:,} variants; the limit is {MAX_VARIANTS}. Use fewer values."
        )
    return sweep


def _small_changes(setup: Setup) -> Iterator[dict[str, Any]]:
    """Every other value of each switch and choice, and each number a fifth up and down, or at least by one."""
    for rule in (rule for rule in setup.game.rules if rule.name != "players"):
        now, values = setup.values[rule.name], rule.values
        if rule.low is not None and not rule.parse:
            step = max(1, round(abs(now) / 5))
            values = [value for value in (now - step, now + step) if value in values]
        yield from ({rule.name: value} for value in values if value != now)


def _idle_edits(setup: Setup, changes: Mapping[str, Any]) -> list[str]:
    """A new card may well have no copies yet, but where it has none unless told, that is easily forgotten."""
    deck, notes = setup.edited, []
    for key in changes:
        if (edit := card_key(setup.game, key)) and edit[1] not in (*deck.counts, LIKE):
            cards = deck.named(edit[0])
            if not any(card in setup.in_deck or card in deck.models for card in cards):
                notes.append(f"{key} changes nothing, since the deck has no such card. Give it copies too.")
        elif edit and edit[1] == LIKE and deck.lists and fold(edit[0]) not in setup.in_deck:
            notes.append(f"The new card {edit[0]} is not in play. Give it copies, or a count in a deck.")
    return notes


def _confounds(setup: Setup, variant: str) -> list[str]:
    roles, word = list(setup.game.roles), setup.game.role_word
    pins = " and ".join(f"seat {seat + 1} always has {roles[role]}" for seat, role in setup.casting.pinned.items())
    if not (pins and setup.tells_roles_apart) or setup.sides.against_game:
        return []
    return [f"In {variant}, {pins}. So a lead may come from the seat or from the {word}."]


class Variants:
    """Of a `bundled` config, a variant that the user's own changes make impossible is left out with a note."""

    def __init__(self, baseline: Setup, config: Config, bundled: bool) -> None:
        self.sweep = _read_sweep(baseline.game, config)
        self.setups = {BASELINE: baseline}
        self.changes: dict[str, dict[str, Any]] = {BASELINE: {}}
        self.notes = _idle_edits(baseline, baseline.given)
        self.notes += _confounds(baseline, "the baseline")
        if (script := baseline.game.script) and not script.counts_turns:
            self.notes.append("The script counts no turns, so its games have no length. Call player.begin_turn().")
        for rule in baseline.game.rules:
            if rule.name in baseline.given and baseline.overrides({rule.name: rule.default}):
                self.notes.append(f"The rule {rule.name} changes no card: {OVERRIDDEN}")
        for name, changes in config.variants.items():
            with within(f"variants.{name}"):
                rules = read_rules(baseline.game, changes)
                try:
                    self._add(name, rules)
                except PakliError as error:
                    if not bundled or "=" in name:
                        raise
                    self.notes.append(f"The bundled variant '{name}' is left out: {error}")
        for values in itertools.product(*self.sweep.values()) if self.sweep else ():
            changes = dict(zip(self.sweep, values, strict=True))
            with within(f"sweep: {label_of(changes)}"):
                self._add(label_of(changes), changes)
        for changes in _small_changes(baseline) if config.mend else ():
            with suppress(PakliError):
                is_new = not (self._twin(baseline.changed(changes)) or baseline.overrides(changes))
                if is_new and len(self.setups) <= MAX_VARIANTS:
                    self._add(label_of(changes), changes)

    def _twin(self, setup: Setup) -> str | None:
        return next((name for name, known in self.setups.items() if known.plays_like(setup)), None)

    def _add(self, name: str, changes: dict[str, Any]) -> None:
        if not name.strip() or match(name, self.setups):
            raise PakliError(f"the name '{name}' is blank or already taken. Each variant needs its own.")
        baseline = self.setups[BASELINE]
        setup = baseline.changed(changes)
        if twin := self._twin(setup):
            self.notes.append(f"The variant '{name}' has the same rules as '{twin}', so it plays the same games.")
        elif baseline.overrides(changes):
            self.notes.append(f"The variant '{name}' changes no card: {OVERRIDDEN}")
        self.notes += _idle_edits(setup, changes)
        self.notes += _confounds(setup, f"the variant '{name}'") if setup.casting != baseline.casting else []
        self.changes[name], self.setups[name] = changes, setup
