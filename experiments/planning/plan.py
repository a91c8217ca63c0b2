"""A config, checked against its game: the variants to play and who plays them. Making one compiles nothing."""

import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any

from experiments.planning.config import Config, LineupConfig
from experiments.planning.inputs import BUNDLED, GameOrigin, Inputs, load_game
from experiments.planning.jobs import Job
from experiments.planning.lineups import Lineup, names_in, read_team
from experiments.planning.variants import Variants, label_of
from experiments.statistics.comparing import comparable
from experiments.statistics.metrics import Metric, card_metrics, market_metrics, metrics_for
from experiments.stored.manifest import Subject
from experiments.stored.tables import BASELINE
from simulator.contract.game import Game
from simulator.contract.setup import Setup
from simulator.contract.sheets.cards import Sheet
from simulator.files.errors import PakliError, within
from simulator.files.names import check_name, find
from simulator.script.probes.markets import market_of
from strategies.catalogue import Catalogue, Skill, Strategy

FRESH_DEALS = 2**40  # no search ever sees a deal from here on
MENDABLE = (
    *(Subject.SEAT_GAP, Subject.ROLE_GAP, Subject.TABLE, Subject.LENGTH, Subject.ENDING, Subject.FEEL),
    *(Subject.RUNAWAY, Subject.SETTLED, Subject.DRAWS, Subject.CARD_SWING),
)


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
    def seconds_per_turn(self) -> float:
        return self.config.seconds_per_turn or self.game.seconds_per_turn

    @property
    def sheets(self) -> list[Sheet]:
        """Those that have been read so far."""
        return [*self.game.sheets, *self.inputs.sheets.values()]

    @property
    def warnings(self) -> list[str]:
        """What had to be assumed in reading the files."""
        return [*self.inputs.notes, *(note for sheet in self.sheets for note in sheet.table.warnings)]

    @functools.cached_property
    def written(self) -> tuple[Strategy, ...]:
        """The line-ups' strategy files and compiled plug-ins, which learners must hold their own against."""
        seated = {own.name: own for lineup in self.lineups for own in lineup.strategies}
        return tuple(own for own in seated.values() if own.skill == Skill.WRITTEN and own.compiled)

    @property
    def studies(self) -> list[str]:
        """A config that names none gets those of a market, which have nothing to do in a game without one."""
        if "studies" in self.config.model_fields_set:
            return list(dict.fromkeys(name.partition(".")[0] for name in self.config.studies))
        is_question = self.config.variants or self.config.mend or self.sweep.keys() - {"players"}
        return [] if not self.game.script else ["market"] if is_question else ["market", "combos"]

    def parts(self, study: str, every: Sequence[str]) -> list[str]:
        """Those that are asked for. A comparison that names no study is spared all but the first."""
        if "studies" not in self.config.model_fields_set:
            return list(every if "combos" in self.studies else every[:1])
        return [part for part in every if {study, f"{study}.{part}"} & set(self.config.studies)]

    def options(self, study: str) -> Any:
        return getattr(self.config, study)

    def with_variants(self, changes: Iterable[Mapping[str, Any]]) -> "Plan":
        """These come first, named as they are typed."""
        variants = {label_of(own): dict(own) for own in changes} | self.config.variants
        return make_plan(self.config.model_copy(update={"variants": variants}), self.inputs, self.name)

    def lineup(self, given: LineupConfig) -> Lineup:
        teams = (read_team(name, self.catalogue) for name in given.seats)
        return Lineup.of(*teams, games=given.games or self.config.games, rotate=given.rotate)

    def study_lineup(self, given: LineupConfig | None, games: int | str) -> Lineup:
        lineup = self.lineup(given) if given else self.lineups[0]
        lineup.teams_for(self.baseline)
        return replace(lineup, games=given.games if given and given.games else self.config.count(games))

    def job(self, setup: Setup, lineup: Lineup, first_deal: int = 0) -> Job:
        teams = lineup.teams_for(setup)
        rotations = len(setup.sides.rotations(names_in(teams))) if lineup.rotate else 1
        deals = range(first_deal, first_deal + math.ceil(lineup.games / rotations))
        return Job(
            self.origin, setup.given, teams, rotations, self.config.seed, deals, self.baseline.given, self.written
        )

    def metrics_of(self, setup: Setup, lineups: Sequence[Lineup]) -> dict[str, Metric]:
        return metrics_for(setup, _rivals(lineups), self.seconds_per_turn, self._reserved)

    def compared_metrics(self, setup: Setup, lineup: Lineup) -> list[Metric]:
        """Those by which a rule set can be set against the baseline."""
        before, after = (self.metrics_of(own, [lineup]) for own in (self.baseline, setup))
        if setup.casting != self.baseline.casting:  # the roles meet other rivals, or sit elsewhere
            after = {name: x for name, x in after.items() if x.subject not in (Subject.ROLE, Subject.ROLE_GAP)}
        across_counts = len(self.baseline.sides) != len(setup.sides)
        return [*comparable(before, after, across_counts), *self.card_metrics(self.baseline, setup).values()]

    def card_metrics(self, *setups: Setup) -> dict[str, Metric]:
        """Those of the kinds that all these decks hold, and of their markets' cards."""
        kinds = [kind for kind in setups[0].copies if all(setup.copies.get(kind) for setup in setups)]
        own = card_metrics(self.game, kinds)
        if "market" in self.studies and market_of(self.baseline):
            own |= market_metrics(self.game, sorted(set.intersection(*(set(x.card_labels) for x in setups))))
        return own

    @functools.cached_property
    def metrics(self) -> dict[str, Metric]:
        """Every metric that some variant and line-up of the config has."""
        own = {name: x for setup in self._tables for name, x in self.metrics_of(setup, self.lineups).items()}
        return own | card_metrics(self.game, _kinds(self.variants.values()))

    @property
    def _tables(self) -> list[Setup]:
        """A variant for each way to seat the sides, the largest table first."""
        return sorted({setup.sides: setup for setup in self.variants.values()}.values(), key=lambda x: -x.players)

    @functools.cached_property
    def _reserved(self) -> set[str]:
        """So that one name means one thing in all of a run's tables."""
        every = (metrics_for(setup, _rivals(self.lineups), self.seconds_per_turn) for setup in self._tables)
        return {name for own in every for name, metric in own.items() if metric.subject != Subject.EVENT}


def _kinds(setups: Iterable[Setup]) -> list[str]:
    return list(dict.fromkeys(kind for setup in setups for kind in setup.copies))


def _rivals(lineups: Sequence[Lineup]) -> list[str]:
    return list(dict.fromkeys(name for lineup in lineups for name in lineup.rivals))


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
    if config.mend:
        with within("mend"):
            mend = find(config.mend, [name for name, x in plan.metrics.items() if x.subject in MENDABLE], "metric")
        plan = replace(plan, config=config.model_copy(update={"mend": mend}))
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
                lineup.teams_for(setup)
    return tuple(lineups)
