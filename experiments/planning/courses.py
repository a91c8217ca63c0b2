"""A course is one training of a learner under one set of rules. It is plain data, so any worker can teach a lesson."""

import functools
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from experiments.planning.inputs import GameOrigin, load_game
from simulator.contract.settings import SHEET
from simulator.contract.setup import Setup
from simulator.contract.sheets.cards import Sheet
from simulator.engine.seating import Seating
from simulator.files.disk import digest, program_digest, unpacked
from simulator.files.errors import within
from simulator.files.programs import Program
from simulator.files.values import show
from simulator.sheets.records import Records
from strategies.catalogue import Strategy
from strategies.learned.classroom import Classroom, Opposition
from strategies.learned.network import Network, Team
from strategies.learned.school import Learnt, School
from strategies.plugins import plug_in_key


@functools.lru_cache(16)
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
def team_of(setup: Setup, networks: tuple[bytes, ...]) -> Team:
    return Team(setup, [Network.of(unpacked(data)) for data in networks])


@dataclass(frozen=True)
class Course:
    """`number` tells the independent trainings apart. With a `rival` it is a challenger's."""

    game: GameOrigin
    rules: Mapping[str, Any]
    effort: float
    seed: int
    number: int
    rival: Strategy | None = None

    @property
    def setup(self) -> Setup:
        return setup_of(self.game, self.rules)

    @functools.cached_property
    def name(self) -> str:
        """Its name within a run folder. That must stay the same in later releases, which may have more rules."""
        defaults = [(rule.name, rule.default) for rule in self.setup.game.rules]
        rules = sorted((name, show(value)) for name, value in self.rules.items() if (name, value) not in defaults)
        return f"{digest(rules, self.effort, self.seed, self.rival and self.rival.name)}-{self.number + 1}"

    @property
    def cache_key(self) -> str | None:
        """Names all that the training depends on. None if some of the code cannot be hashed."""
        setup, plug_in = self.setup, self.rival and self.rival.plug_in
        code = [setup.game.key, *([plug_in_key(*plug_in)] if plug_in else [])]
        if any(part.nonce for part in code):
            return None
        ours = program_digest("simulator", "strategies")
        return digest(self.name, ours, code, setup.cards, setup.contents, self.rival)

    @property
    def earlier(self) -> list["Course"]:
        """Those that a challenger needs: the one that it starts from, and then its rival's if that has one."""
        if not self.rival:
            return []
        efforts = [self.effort, *([self.rival.learned.effort] if self.rival.learned else [])]
        return [replace(self, effort=effort, rival=None) for effort in efforts]


@dataclass(frozen=True)
class Lesson:
    """The next stretch of a course. `earlier` has the networks of the courses before it."""

    course: Course
    progress: bytes
    earlier: tuple[bytes, ...]

    @property
    def programs(self) -> list[Program]:
        return programs_of(self.course.game, filter(None, [self.course.rival]))

    def school(self, watch: Callable[[Seating], None] = lambda seating: None) -> School:
        """Compiles all that it needs."""
        course, setup, opposition = self.course, self.course.setup, None
        if course.rival:
            team = team_of(setup, self.earlier[1:]) if course.rival.learned else None
            opposition = Opposition(Network.of(unpacked(self.earlier[0])), course.rival.player(setup.game, team))
        return School(Classroom(setup, course.seed, course.number, opposition, watch), course.effort)

    def do(self, watch: Callable[[Seating], None]) -> Learnt:
        with within("while learned was training"):
            return self.school(watch).lesson(self.progress)
