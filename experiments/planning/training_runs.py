"""One training of a learner under one set of rules. It is plain data, so any worker can do a stretch of it."""

import functools
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from experiments.planning.inputs import GameOrigin, load_game
from simulator.contract.settings import SHEET
from simulator.contract.setup import Setup
from simulator.contract.sheets.cards import Sheet
from simulator.engine.seating import Agent, Ban
from simulator.files.disk import digest, packed, program_digest, unpacked
from simulator.files.errors import within
from simulator.files.programs import Program
from simulator.files.values import show
from simulator.sheets.records import Records
from strategies.catalogue import Strategy
from strategies.learned.network import Ensemble, Network
from strategies.learned.training import league
from strategies.learned.training.league import League, Trained
from strategies.learned.training.rollouts import Venue, Watch, compile_for
from strategies.learned.training.trainer import Paused, Trainer
from strategies.plugins import plug_in_key


@functools.lru_cache(20)
def _setup(origin: GameOrigin, rules: str, sheet: Records | None) -> Setup:
    return Setup(load_game(origin), json.loads(rules), sheet and functools.partial(Sheet.of, table=sheet))


def setup_of(origin: GameOrigin, rules: Mapping[str, Any]) -> Setup:
    sheet = rules.get(SHEET)
    return _setup(origin, json.dumps(rules), sheet.table if isinstance(sheet, Sheet) else None)


def programs_of(origin: GameOrigin, strategies: Iterable[Strategy]) -> list[Program]:
    """The users' Python files that a game and some strategies run."""
    players = [player for strategy in strategies for player in (strategy, strategy.rollout) if player]
    found = [origin, *(player.plug_in[0] for player in players if player.plug_in)]
    return [program for program in dict.fromkeys(found) if isinstance(program, Program)]


@functools.lru_cache(8)
def ensemble_of(setup: Setup, networks: tuple[bytes, ...], prefix: str = "") -> Ensemble:
    return Ensemble(setup, [Network.of(unpacked(data), prefix) for data in networks])


@dataclass(frozen=True)
class TrainingRun:
    """`number` tells the independent trainings apart. Under other `rules` than the run's `home` ones, it adapts the
    player of its number from there, and `is_light` if only the copies of cards differ.

    With a `ban` or a `rival`, it goes on from the player of its own rules: to do without something, or as a challenger.
    Otherwise it ends by meeting the run's `written` strategies. From nothing, what comes before that `is_draft`: a run
    of its own, which the cache can lend to configs with other line-ups.
    """

    game: GameOrigin
    rules: Mapping[str, Any]
    home: Mapping[str, Any]
    effort: float
    seed: int
    number: int
    rival: Strategy | None = None
    ban: Ban | None = None
    is_light: bool = False
    written: tuple[Strategy, ...] = ()
    is_draft: bool = False

    @property
    def setup(self) -> Setup:
        return setup_of(self.game, self.rules)

    def _changes(self, rules: Mapping[str, Any]) -> list[tuple[str, str]]:
        defaults = [(rule.name, rule.default) for rule in load_game(self.game).rules]
        return sorted((name, show(value)) for name, value in rules.items() if (name, value) not in defaults)

    @functools.cached_property
    def name(self) -> str:
        """Its name within a run folder. That must stay the same in later releases, which may have more rules."""
        own = (self._changes(self.rules), self.effort, self.seed, self.rival and self.rival.name)
        return f"{digest(*own, *filter(None, [self.ban, self.is_light, self.is_draft and 'draft']))}-{self.number + 1}"

    @property
    def others(self) -> tuple[Strategy, ...]:
        """The strategies that it meets."""
        return (self.rival,) if self.rival else () if self.ban or self.is_light else self.written

    @property
    def is_only_a_test(self) -> bool:
        return bool(self.written) and not (self.rival or self.ban) and self._is_at_home

    @property
    def _is_at_home(self) -> bool:
        return self._changes(self.rules) == self._changes(self.home)

    @functools.cached_property
    def cache_key(self) -> str | None:
        """Names all that the training depends on. None if some of the code cannot be hashed."""
        setup, name = self.setup, replace(self, is_draft=False).name
        code = [setup.game.key, *(plug_in_key(*other.plug_in) for other in self.others if other.plug_in)]
        if any(part.nonce for part in code):
            return None
        ours, earlier = program_digest("simulator", "strategies"), [run.cache_key for run in self.earlier]
        return digest(name, ours, code, setup.cards, setup.contents, self.others, earlier)

    @functools.cached_property
    def earlier(self) -> list["TrainingRun"]:
        """The one that it starts from, if any, and then its rival's if that has one."""
        if self.rival or self.ban:
            efforts = [self.effort, *([self.rival.learned.effort] if self.rival and self.rival.learned else [])]
            return [replace(self, effort=effort, rival=None, ban=None) for effort in efforts]
        if self._is_at_home:
            return [replace(self, written=(), is_draft=True, is_light=False)] if self.written else []
        return [replace(self, rules=self.home, is_light=False)]

    @property
    def usual_share(self) -> float:
        """About how long it takes, as a share of one from nothing."""
        if self.rival or not self.earlier:
            return league.BEST_RESPONSE if self.rival else 1.0
        return 2 * league.LIGHT_TRIAL if self.ban or self.is_light or self.is_only_a_test else league.FURTHER[-1]


class Progress(NamedTuple):
    """With a `share` of 1, `data` is the finished player, and otherwise the checkpoint to go on from."""

    data: bytes
    share: float


@dataclass(frozen=True)
class TrainingTask:
    """The next stretch of a training run. `earlier` has the players of the runs before it."""

    run: TrainingRun
    checkpoint: bytes
    earlier: tuple[bytes, ...]

    @property
    def programs(self) -> list[Program]:
        return programs_of(self.run.game, self.run.others)

    def _others(self) -> list[Agent]:
        setup, networks = self.run.setup, self.earlier[1:]
        return [x.player(setup.game, ensemble_of(setup, networks) if x.learned else None) for x in self.run.others]

    def compile(self) -> None:
        compile_for(self.run.setup)
        self._others()

    def _train(self, own: League) -> Trained:
        if not self.earlier:
            return own.from_nothing()
        run, parent, others = self.run, Trained.of(unpacked(self.earlier[0])), self._others()
        if run.rival or run.ban:
            return own.best_response(parent, others[0]) if run.rival else own.restricted(parent)
        if not run.is_only_a_test:
            parent = own.adapted(parent, run.earlier[0].setup, run.is_light)
        return own.tested(parent, others)

    def do(self, watch: Watch) -> Progress:
        run = self.run
        trainer = Trainer(Venue(run.setup, run.seed, run.ban, watch), run.number, self.checkpoint)
        try:
            with within("while learned was training"):
                return Progress(packed(self._train(League(trainer, run.effort)).arrays(), small=True), 1.0)
        except Paused:
            share = trainer.work / (league.WORK * run.effort * run.usual_share)
            return Progress(trainer.checkpoint(), min(0.9 * share, 1 - 0.1 / max(1.0, share)))
