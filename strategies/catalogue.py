"""From a name in a line-up to a strategy, and from a strategy to a player that the engine can seat.

A strategy holds all that it came from, so it can be hashed and sent to another machine.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, Protocol

import numpy as np
from pydantic import Field

from simulator.contract.game import Game, kept_with_first
from simulator.engine.moves import engine_for
from simulator.engine.seating import Agent, Ban
from simulator.engine.tally import BLOCKS
from simulator.files.documents import Real, Shape, Whole, validate
from simulator.files.errors import PakliError, within
from simulator.files.names import find, fold
from simulator.files.programs import Program
from simulator.files.sources import Source, read_source
from strategies.learned.network import Ensemble
from strategies.learned.policy import learned_player
from strategies.plugins import find_plug_in, plug_in_player
from strategies.search import SEARCH_ARRAYS, search_address
from strategies.written.code import compile_strategy
from strategies.written.files import Preference, StrategyFile, built_in, read_strategy

LADDER = ("random", "casual", "expert", "search")
LEARNED = "learned"
MAX_TRAININGS = BLOCKS // 2
LEAST_EFFORT, SERIOUS_EFFORT = 0.001, 0.1  # below the second, a learner is not taken to be better than a written player
_ABOUT = {
    "random": "Picks uniformly among the legal moves.",
    "search": "Tries each move in many made-up continuations. Slow, and strong.",
    LEARNED: "Teaches itself by playing against itself and its earlier selves, under the very rules that it will play.",
}


class SearchOptions(Shape):
    rollouts: Whole = Field(default=200, ge=2, le=100_000)
    rollout: str = ""
    horizon: Whole = Field(default=1, ge=0, le=1000)


class LearnedOptions(Shape):
    effort: Real = Field(default=1.0, ge=LEAST_EFFORT, le=1000)
    trainings: Whole = Field(default=5, ge=2, le=MAX_TRAININGS)
    mistakes: Real = Field(default=0.0, ge=0, le=1)


class Skill(IntEnum):
    """How strong a strategy is taken to be where nothing was measured. Manifests store these numbers."""

    RANDOM = 1
    CASUAL = 2
    BEGINNER = 3
    WRITTEN = 4
    SEARCH = 5
    LEARNED = 6
    LEARNED_SEARCH = 7


@dataclass(frozen=True)
class Strategy:
    """Random play, unless it has a `file`, a `plug_in` (a program and a name in it), or `search` or `learned` options.

    `written_in` is a user's file, whose entries follow the first `inherited` ones. A learner with a `rival` goes on
    from its self-play to train against a table of that. One that `is_challenger` is the network that tested it.
    """

    name: str
    file: StrategyFile | None = None
    plug_in: tuple[Program, str] | None = None
    search: SearchOptions | None = None
    rollout: "Strategy | None" = None
    ban: Ban | None = None
    written_in: str = ""
    inherited: int = 0
    learned: LearnedOptions | None = None
    rival: "Strategy | None" = None
    is_challenger: bool = False

    @property
    def learner(self) -> "Strategy | None":
        """Itself or its rollout, if that has to be trained before it can play."""
        return self if self.learned else self.rollout.learner if self.rollout else None

    @property
    def skill(self) -> float:
        """A Skill, and a fraction more for fewer mistakes or a greater effort."""
        if self.search:
            return Skill.LEARNED_SEARCH if self.learner and self.learner.skill >= Skill.LEARNED else Skill.SEARCH
        if (options := self.learned or self.file) and options.mistakes:
            return Skill.CASUAL + 1 - options.mistakes
        if self.learned:
            effort = self.learned.effort
            return (Skill.LEARNED if effort >= SERIOUS_EFFORT else Skill.BEGINNER) + effort / (1 + effort)
        return Skill.WRITTEN if self.file or self.plug_in else Skill.RANDOM

    @property
    def compiled(self) -> bool:
        return not self.plug_in or find_plug_in(*self.plug_in).compiled

    @property
    def about(self) -> str:
        if self.plug_in:
            return " ".join((find_plug_in(*self.plug_in).function.__doc__ or "A plug-in.").split())
        return (
            self.file.about if self.file else _ABOUT["search" if self.search else LEARNED if self.learned else "random"]
        )

    def player(self, game: Game, ensemble: Ensemble | None = None) -> Agent:
        """Compiles the strategy if need be. Its `learner` needs the ensemble that was trained for it."""
        if self.learned:
            assert ensemble
            player = learned_player(game, ensemble, self.name, self.learned.mistakes)
        elif self.search and self.rollout:
            inner = self.rollout.player(game, ensemble)
            settings = {**inner.settings, "rollout": inner.address, "play_on": engine_for(game).play_on.address}
            settings |= {"rollouts": self.search.rollouts, "horizon": self.search.horizon}
            address, arrays = search_address(engine_for(game)), {**inner.arrays, **SEARCH_ARRAYS}
            player = replace(inner, name=self.name, address=address, settings=settings, arrays=arrays)
            player = replace(player, needs_history=True)
        elif self.file:
            parameters = (self.file.mistakes, *self.file.parameters.values())
            watched_from = self.inherited if self.written_in else len(self.file.prefer)
            address, words = _compiled_file(game, tuple(self.file.prefer), tuple(self.file.parameters), watched_from)
            player = Agent(self.name, address, parameters, {"reads_words": True}, arrays={"words": lambda game: words})
        else:
            player = _plug_in_player(*self.plug_in, self.name, game) if self.plug_in else Agent(self.name)
        return replace(player, ban=self.ban)


_plug_in_player = kept_with_first(plug_in_player)


@kept_with_first
def _compiled_file(
    game: Game, entries: tuple[Preference, ...], parameters: tuple[str, ...], watched_from: int
) -> tuple[int, np.ndarray]:
    return compile_strategy(
        StrategyFile.model_construct(prefer=list(entries), parameters=dict.fromkeys(parameters, 0.0)),
        game,
        watched_from,
    )


class Reader(Protocol):
    """Fetches users' files by the names that a config gives them."""

    def read(self, name: str) -> Source: ...
    def program(self, name: str) -> Program: ...


def untrained_default(game: Game) -> str:
    """The strongest quick strategy that a game has without training."""
    return "expert" if "expert" in built_in(game) else "random"


class Catalogue:
    """The strategies that one config can name. `tables` are its [strategies.*], and `kinds` all its cards'."""

    def __init__(
        self,
        game: Game,
        reader: Reader,
        tables: Mapping[str, Mapping[str, Any]] | None = None,
        kinds: Collection[str] = (),
    ) -> None:
        self.game, self._reader, self._kinds = game, reader, kinds
        standard = {"random", LEARNED, *built_in(game), *(["search"] if game.resample else [])}
        ladder = (*LADDER, LEARNED)
        self.standard = [name for name in ladder if name in standard] + sorted(standard - set(ladder))
        self.default = untrained_default(game)
        self._tables = {fold(name) if fold(name) in standard else name: table for name, table in (tables or {}).items()}
        self._found: dict[str, Strategy] = {}
        self._finding: list[str] = []
        self.names = list(dict.fromkeys([*self.standard, *self._tables]))
        for name in self._tables:
            if not name.strip() or "," in name:
                raise PakliError(f"strategies: '{name}' is blank or has a comma. Choose another name.")
            self[name]

    @property
    def ready(self) -> list[str]:
        """The names of all but `learned`, which costs a training and so plays only where it is asked for."""
        return [name for name in self.names if name != LEARNED]

    @property
    def learning(self) -> LearnedOptions:
        return self[LEARNED].learned or LearnedOptions()

    @property
    def named(self) -> list[Strategy]:
        """Those that were asked for and are the user's own, or changed by the config."""
        return [strategy for name, strategy in self._found.items() if name in self._tables or _is_file(name)]

    def __getitem__(self, typed: str) -> Strategy:
        name = typed.strip()
        if name not in self._tables and not _is_file(name):
            self._refuse_missing_search(name, self.names)
            name = find(name, self.names, "strategy")
        if name in self._finding:
            raise PakliError(f"'{name}' is defined by way of itself. Name another strategy.")
        if name not in self._found:
            self._finding.append(name)
            try:
                self._found[name] = self._from_table(name) if name in self._tables else self._plain(name, {})
            finally:
                self._finding.pop()
        return self._found[name]

    def _refuse_missing_search(self, name: str, known: Collection[str]) -> None:
        if fold(name) == "search" and "search" not in known:
            raise PakliError(
                f"search is off: {self.game.title} has no resample verb. docs/kernels.md shows how to add one."
            )

    def _from_table(self, name: str) -> Strategy:
        with within(f"strategies.{name}"):
            options = {fold(key): value for key, value in self._tables[name].items()}
            base = str(options.pop("based_on", name))
            if base == name and name not in self.standard and not _is_file(name):
                self._refuse_missing_search(name, self.standard)
                raise PakliError('say what it starts from, such as based_on = "expert" or a file\'s name.')
            strategy = self._plain(name, options) if base == name else self._adjusted(self[base], options)
            return replace(strategy, name=name)

    def _plain(self, name: str, options: Mapping[str, Any]) -> Strategy:
        file, _, function = name.rpartition(":")
        if name == "random":
            strategy = Strategy(name)
        elif name == "search":
            # A script's round may be one bid or trick. To look no further would spend the best cards first.
            strategy = Strategy(name, search=SearchOptions(horizon=0) if self.game.script else SearchOptions())
        elif name == LEARNED:
            strategy = Strategy(name, learned=LearnedOptions())
        elif file.lower().endswith(".py"):
            strategy = Strategy(name, plug_in=(self._reader.program(file), function))
            find_plug_in(self._reader.program(file), function)
        elif name.lower().endswith(".py"):
            raise PakliError(f"say which function of {name} plays: {name}:NAME.")
        elif path := built_in(self.game).get(name):
            strategy = Strategy(name, read_strategy(read_source(path, path.name), self.game)[0])
        else:
            written, inherited = read_strategy(self._reader.read(name), self.game, self._kinds)
            strategy = Strategy(name, written, written_in=name, inherited=inherited)
        return self._adjusted(strategy, options)

    def _adjusted(self, strategy: Strategy, options: Mapping[str, Any]) -> Strategy:
        if strategy.search:
            search = validate(SearchOptions, strategy.search.model_dump() | dict(options))
            with within("rollout"):
                rollout = self[search.rollout or self.default]
                if rollout.search or not rollout.compiled:
                    raise PakliError("rollouts need random, learned, a strategy file or a compiled plug-in.")
            return replace(strategy, search=search, rollout=rollout)
        if strategy.learned:
            return replace(strategy, learned=validate(LearnedOptions, strategy.learned.model_dump() | dict(options)))
        if strategy.file:
            return replace(strategy, file=strategy.file.with_parameters(options))
        if options:
            raise PakliError(f"'{strategy.name}' has no parameters. Remove {', '.join(options)}.")
        return strategy


def _is_file(name: str) -> bool:
    return name.lower().endswith((".toml", ".py")) or ".py:" in name.lower()
