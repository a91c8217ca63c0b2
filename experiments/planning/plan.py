"""A config, checked against its game: the variants to play and who plays them. Nothing here compiles."""

import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any

from experiments.planning.config import Config, LineupConfig
from experiments.planning.inputs import BUNDLED, GameOrigin, Inputs, load_game
from experiments.planning.jobs import Job
from experiments.planning.variants import Variants
from experiments.statistics.metrics import Metric, card_metrics, metrics_for
from experiments.stored.manifest import Subject
from experiments.stored.tables import BASELINE
from simulator.contract.game import Game
from simulator.contract.setup import Setup
from simulator.contract.sheets import Sheet
from simulator.files.errors import PakliError, within
from simulator.files.names import check_name, find
from strategies.catalogue import Catalogue, Strategy

FRESH_DEALS = 2**40  # no search ever sees a deal from here on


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

    @property
    def skill(self) -> float:
        """0 for a mixed one."""
        return 0 if self.mixed else float(self.strategies[0].skill)

    @property
    def trainings(self) -> int:
        """0 if nobody in it is trained."""
        return min((x.learned.trainings for s in self.strategies if (x := s.learner) and x.learned), default=0)

    def seats(self, players: int) -> tuple[Strategy, ...]:
        if len(self.strategies) > players:
            raise PakliError(f"the line-up {self.label} has more strategies than the {players} players. Shorten it.")
        return self.strategies + self.strategies[-1:] * (players - len(self.strategies))


@dataclass(frozen=True)
class Plan:
    """`changes` and `variants` both start with the baseline. `notes` say what was left out or is odd."""

    config: Config
    inputs: Inputs
    name: str
    origin: GameOrigin
    variants: Mapping[str, Setup]
    changes: Mapping[str, Mapping[str, Any]]
    sweep: Mapping[str, Sequence[Any]]
    catalogue: Catalogue
    notes: tuple[str, ...]
    lineups: tuple[Lineup, ...] = ()
    tolerance: Mapping[str, float] = field(default_factory=dict)

    @property
    def baseline(self) -> Setup:
        return self.variants[BASELINE]

    @property
    def game(self) -> Game:
        return self.baseline.game

    @property
    def sheets(self) -> list[Sheet]:
        """Those that have been read so far."""
        return [*filter(None, [self.game.sheet]), *self.inputs.sheets.values()]

    @property
    def warnings(self) -> list[str]:
        """What had to be assumed in reading the files."""
        return [*self.inputs.notes, *(note for sheet in self.sheets for note in sheet.table.warnings)]

    def lineup(self, given: LineupConfig) -> Lineup:
        strategies = (self.catalogue[name] for name in given.seats)
        return Lineup.of(*strategies, games=given.games or self.config.games, rotate=given.rotate)

    def study_lineup(self, given: LineupConfig | None, games: int | str) -> Lineup:
        lineup = self.lineup(given) if given else self.lineups[0]
        lineup.seats(self.baseline.players)
        return replace(lineup, games=given.games if given and given.games else self.config.count(games))

    def job(self, setup: Setup, lineup: Lineup, first_deal: int = 0) -> Job:
        deals = math.ceil(lineup.games / (setup.players if lineup.rotate else 1))
        seats, numbers = lineup.seats(setup.players), range(first_deal, first_deal + deals)
        return Job(self.origin, setup.given, seats, lineup.rotate, self.config.seed, numbers)

    def metrics_of(self, players: int, lineups: Sequence[Lineup]) -> dict[str, Metric]:
        return metrics_for(self.game, players, _rivals(lineups), self.config.seconds_per_turn, self._reserved)

    def card_metrics(self, *setups: Setup) -> dict[str, Metric]:
        """Those of the kinds that all these decks hold."""
        kinds = [kind for kind in setups[0].copies if all(setup.copies.get(kind) for setup in setups)]
        return card_metrics(self.game, kinds)

    @functools.cached_property
    def metrics(self) -> dict[str, Metric]:
        """Every metric that some variant and line-up of the config has."""
        return self.metrics_of(self._most_players, self.lineups) | card_metrics(
            self.game, _kinds(self.variants.values())
        )

    @property
    def _most_players(self) -> int:
        return max(setup.players for setup in self.variants.values())

    @functools.cached_property
    def _reserved(self) -> set[str]:
        """So that one name means one thing in all of a run's tables."""
        every = metrics_for(self.game, self._most_players, _rivals(self.lineups), self.config.seconds_per_turn)
        return {name for name, metric in every.items() if metric.subject != Subject.EVENT}


def _kinds(setups: Iterable[Setup]) -> list[str]:
    return list(dict.fromkeys(kind for setup in setups for kind in setup.copies))


def _rivals(lineups: Sequence[Lineup]) -> list[str]:
    return list(dict.fromkeys(strategy.name for lineup in lineups if lineup.mixed for strategy in lineup.strategies))


def make_plan(config: Config, inputs: Inputs, name: str = "") -> Plan:
    with within("game"):
        origin = inputs.game(config.game)
        game = load_game(origin)
    with within("rules"):
        baseline = Setup(game, config.rules, functools.partial(inputs.sheet, game))
    if not inputs.stored:  # a run folder must open whatever its names are
        _check_names(config, baseline)
    variants = Variants(baseline, config, bundled=name in BUNDLED)
    catalogue = Catalogue(game, inputs, config.strategies, _kinds(variants.setups.values()))
    setups, changes = MappingProxyType(variants.setups), MappingProxyType(variants.changes)
    plan = Plan(
        config,
        inputs,
        name,
        origin,
        setups,
        changes,
        MappingProxyType(variants.sweep),
        catalogue,
        tuple(variants.notes),
    )
    with within("lineups"):
        plan = replace(plan, lineups=_lineups(plan))
    if (effort := catalogue.learning.effort) < 1:
        note = f"learned trains at an effort of {effort:g}, where 1 is usual, so it may play below its best."
        plan = replace(plan, notes=(*plan.notes, note))
    with within("tolerance"):
        tolerance = {find(key, plan.metrics, "metric"): value for key, value in config.tolerance.items()}
    return replace(plan, tolerance=MappingProxyType(tolerance))


def _check_names(config: Config, baseline: Setup) -> None:
    with within(config.game):
        baseline.check_names()
    check_name(" ".join(config.title.split()), "title")
    for name in config.variants:
        check_name(name, "variant")
    for name in [*config.strategies, *(seat for lineup in config.lineups for seat in lineup.seats)]:
        check_name(name, "strategy")


def _lineups(plan: Plan) -> tuple[Lineup, ...]:
    lineups = [plan.lineup(given) for given in plan.config.lineups or [LineupConfig(seats=[plan.catalogue.default])]]
    rotated = {lineup.label for lineup in lineups if lineup.rotate}
    lineups = [replace(x, label=f"{x.label} (pinned)") if x.label in rotated and not x.rotate else x for x in lineups]
    for number, lineup in enumerate(lineups):
        if lineup.label in [other.label for other in lineups[:number]]:
            raise PakliError(f"{lineup.label} is listed twice. Keep one.")
        for name, setup in plan.variants.items():
            with within("" if name == BASELINE else f"in the variant {name}"):
                lineup.seats(setup.players)
    return tuple(lineups)
