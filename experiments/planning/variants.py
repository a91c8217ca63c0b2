"""The rule sets that a config asks for: its baseline, its named variants and its sweep."""

import itertools
import math
from collections.abc import Mapping
from typing import Any

from experiments.planning.config import MAX_VARIANTS, Config
from experiments.stored.tables import BASELINE
from simulator.contract.game import Game
from simulator.contract.setup import Setup, read_rules
from simulator.files.errors import PakliError, within
from simulator.files.names import find, match
from simulator.files.values import as_list, flatten, show


def label_of(changes: Mapping[str, Any]) -> str:
    return ",".join(f"{rule}={show(value)}" for rule, value in changes.items())


def _read_sweep(game: Game, config: Config) -> dict[str, list[Any]]:
    sweep: dict[str, list[Any]] = {}
    with within("sweep"):
        for key, values in flatten(config.sweep).items():
            name, values = find(key, game.rule, "rule"), as_list(values)
            with within(name):
                if name in sweep or not isinstance(values, list) or not values:
                    raise PakliError("give one list of values, such as [6, 8, 12].")
                sweep[name] = [game.call(game.rule[name].read, value) for value in values]
    count = len(config.variants) + (math.prod(map(len, sweep.values())) if sweep else 0)
    if count > MAX_VARIANTS:
        raise PakliError(
            f"variants and sweep come to {count:,} variants; the limit is {MAX_VARIANTS}. Use fewer values."
        )
    return sweep


class Variants:
    """Of a `bundled` config, a variant that the user's own changes make impossible is left out with a note."""

    def __init__(self, baseline: Setup, config: Config, bundled: bool) -> None:
        self.sweep = _read_sweep(baseline.game, config)
        self.setups = {BASELINE: baseline}
        self.changes: dict[str, dict[str, Any]] = {BASELINE: {}}
        self.notes: list[str] = []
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

    def _add(self, name: str, changes: dict[str, Any]) -> None:
        if not name.strip() or match(name, self.setups):
            raise PakliError(f"the name '{name}' is blank or already taken. Each variant needs its own.")
        setup = self.setups[BASELINE].changed(changes)
        if twin := next((other for other, known in self.setups.items() if known.values == setup.values), None):
            self.notes.append(f"The variant '{name}' has the same rules as '{twin}', so it plays the same games.")
        self.changes[name], self.setups[name] = changes, setup
