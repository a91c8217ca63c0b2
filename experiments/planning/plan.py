"""A config, checked against its game: the variants to play and who plays them. Nothing here compiles."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from experiments.planning.config import MAX_VARIANTS, Config, LineupConfig
from experiments.planning.inputs import BUNDLED, Inputs, load_game
from experiments.planning.jobs import Job
from experiments.statistics.metrics import Metric, metrics_for
from simulator.contract.setup import Setup, read_rules
from simulator.files.errors import PakliError, within
from simulator.files.names import find, fold
from simulator.files.values import as_list, flatten, show
from strategies.catalogue import Catalogue, Strategy

BASELINE = "baseline"
FRESH_DEALS = 2**40  # no search ever sees a deal from here on


def label_of(changes: Mapping[str, Any]) -> str:
    return ",".join(f"{rule}={show(value)}" for rule, value in changes.items())


@dataclass(frozen=True)
class Lineup:
    """The last strategy fills the remaining seats."""

    label: str
    strategies: tuple[Strategy, ...]
    rotate: bool
    games: int

    @classmethod
    def of(cls, *strategies: Strategy, games: int, rotate: bool = True) -> "Lineup":
        return cls(
            ",".join(s.name for s in strategies), strategies, rotate and len({s.name for s in strategies}) > 1, games
        )

    @property
    def mixed(self) -> bool:
        return len({strategy.name for strategy in self.strategies}) > 1

    def seats(self, players: int) -> tuple[Strategy, ...]:
        if len(self.strategies) > players:
            raise PakliError(f"the line-up {self.label} has more strategies than the {players} players. Shorten it.")
        return self.strategies + self.strategies[-1:] * (players - len(self.strategies))


class Plan:
    def __init__(self, config: Config, inputs: Inputs, name: str = "") -> None:
        self.config, self.inputs, self.name = config, inputs, name
        self.notes: list[str] = []
        with within("game"):
            self.origin = inputs.game(config.game)
            self.game = load_game(self.origin)
        with within("rules"):
            self.baseline = Setup(self.game, config.rules)
        self.changes: dict[str, dict[str, Any]] = {BASELINE: {}}
        self.variants: dict[str, Setup] = {BASELINE: self.baseline}
        self.sweep = self._sweep()
        self._add_variants()
        self.catalogue = Catalogue(self.game, inputs.read, config.strategies)
        with within("lineups"):
            self.lineups = self._lineups()
        with within("tolerance"):
            self.tolerance = {find(key, self.metrics, "metric"): value for key, value in config.tolerance.items()}

    def _sweep(self) -> dict[str, list[Any]]:
        sweep: dict[str, list[Any]] = {}
        with within("sweep"):
            for key, values in flatten(self.config.sweep).items():
                name, values = find(key, self.game.rule, "rule"), as_list(values)
                with within(name):
                    if name in sweep or not isinstance(values, list) or not values:
                        raise PakliError("give one list of values, such as [6, 8, 12].")
                    sweep[name] = [self.game.rule[name].read(value) for value in values]
        count = len(self.config.variants) + bool(sweep) * math.prod(map(len, sweep.values()))
        if count > MAX_VARIANTS:
            raise PakliError(
                f"variants and sweep come to {count:,} variants; the limit is {MAX_VARIANTS}. Use fewer values."
            )
        return sweep

    def _add_variants(self) -> None:
        for name, changes in self.config.variants.items():
            with within(f"variants.{name}"):
                rules = read_rules(self.game, changes)
                try:
                    self._add_variant(name, rules)
                except PakliError as error:
                    if self.name not in BUNDLED or "=" in name:
                        raise
                    self.notes.append(f"The bundled variant '{name}' is left out: {error}")
        for values in itertools.product(*self.sweep.values()) if self.sweep else ():
            changes = dict(zip(self.sweep, values, strict=True))
            with within(f"sweep: {label_of(changes)}"):
                self._add_variant(label_of(changes), changes)

    def _add_variant(self, name: str, changes: dict[str, Any]) -> None:
        if not name.strip() or fold(name) in map(fold, self.variants):
            raise PakliError(f"the name '{name}' is blank or already taken. Each variant needs its own.")
        setup = self.baseline.changed(changes)
        if twin := next((other for other, known in self.variants.items() if known.values == setup.values), None):
            self.notes.append(f"The variant '{name}' has the same rules as '{twin}', so it plays the same games.")
        self.changes[name], self.variants[name] = changes, setup

    def lineup(self, given: LineupConfig) -> Lineup:
        strategies = (self.catalogue[name] for name in given.seats)
        return Lineup.of(*strategies, games=given.games or self.config.games, rotate=given.rotate)

    def _lineups(self) -> list[Lineup]:
        lineups = [
            self.lineup(given) for given in self.config.lineups or [LineupConfig(seats=[self.catalogue.default])]
        ]
        rotated = {lineup.label for lineup in lineups if lineup.rotate}
        lineups = [
            replace(x, label=f"{x.label} (pinned)") if x.label in rotated and not x.rotate else x for x in lineups
        ]
        for number, lineup in enumerate(lineups):
            if lineup.label in [other.label for other in lineups[:number]]:
                raise PakliError(f"{lineup.label} is listed twice. Keep one.")
            for name, setup in self.variants.items():
                with within("" if name == BASELINE else f"in the variant {name}"):
                    lineup.seats(setup.players)
        return lineups

    def study_lineup(self, given: LineupConfig | None, games: int | str) -> Lineup:
        lineup = self.lineup(given) if given else self.lineups[0]
        lineup.seats(self.baseline.players)
        return replace(lineup, games=given.games if given and given.games else self.config.count(games))

    def job(self, setup: Setup, lineup: Lineup, first_deal: int = 0) -> Job:
        deals = math.ceil(lineup.games / (setup.players if lineup.rotate else 1))
        seats, numbers = lineup.seats(setup.players), range(first_deal, first_deal + deals)
        return Job(self.origin, setup.given, seats, lineup.rotate, self.config.seed, numbers)

    def metrics_of(self, players: int, lineups: Sequence[Lineup]) -> dict[str, Metric]:
        names = dict.fromkeys(s.name for lineup in lineups if lineup.mixed for s in lineup.strategies)
        return metrics_for(self.game, players, list(names), self.config.seconds_per_turn)

    @property
    def metrics(self) -> dict[str, Metric]:
        """Every metric that some variant and line-up of the config has."""
        return self.metrics_of(max(setup.players for setup in self.variants.values()), self.lineups)
