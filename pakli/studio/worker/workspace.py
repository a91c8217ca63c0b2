"""A game's files as they were read, and each question about them as a config."""

import json
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from experiments.commands.describing import new_manifest
from experiments.planning.config import Config
from experiments.planning.identity import identity
from experiments.planning.inputs import open_config
from experiments.planning.plan import Plan
from experiments.planning.request import Request, default_lineups
from experiments.planning.variants import label_of
from experiments.running.checkpoints import CheckpointStore
from experiments.running.training import NetworkStore
from experiments.stored.manifest import Manifest
from experiments.stored.tables import BASELINE
from experiments.studies.registry import WHOLE_CONFIG
from pakli.studio.messages import Changes, Openable, Project, Question, Try
from reports.naming import described
from reports.words import capital, count, listed
from simulator.files.disk import digest
from simulator.files.errors import PakliError, within
from simulator.files.names import unused
from simulator.files.values import show
from strategies.catalogue import LADDER, LEARNED

KEPT_KEYS = ("title", "game", "seed", "seconds_per_turn", "rules", "tolerance", "strategies", "market", "combos")
GAME_COUNTS = (10_000, 100_000, 1_000_000)
MOST_SCRATCH = 200_000_000  # bytes


def plain(changes: Changes) -> dict[str, Any]:
    return {key: "none" if x is None else json.loads(json.dumps(x, default=show)) for key, x in changes.items()}


def variant_names(tries: Sequence[Try]) -> dict[str, Try]:
    """One without a name goes by its changes, which a report puts into the game's words."""
    named: dict[str, Try] = {}
    for own in tries:
        named[unused(own.name or " ".join(label_of(own.changes).split()), [BASELINE, *named])] = own
    return named


class Workspace:
    """Every plan shares the `inputs`, so the game is loaded once. Games and trainings are kept in `scratch`, so that
    the baseline is played once, and work that was cancelled goes on where it stopped."""

    def __init__(self, target: Openable, scratch: Path) -> None:
        data, self.inputs, self.name = open_config(target.name, bare_game=True)
        self.target, self.inputs.base = target, self.inputs.base.absolute()
        self.inputs.fence = None if target.is_given else Path.cwd()
        self.home = self.plan({key: value for key, value in data.items() if key != "mend"}, "cards")
        self.inputs.fence = Path.cwd()
        self._scratch = Path(tempfile.mkdtemp(dir=scratch))
        self.checkpoints = CheckpointStore(self._scratch / "progress")
        self.networks = NetworkStore(self._scratch / "players")

    def plan(self, data: Mapping[str, Any], kind: str = "run") -> Plan:
        with within(self.name):
            return Request(kind, data).plan(WHOLE_CONFIG, reader=self.inputs)

    def tidy(self) -> None:
        """The oldest files go, whichever workspace they were for. Any that is needed is made again."""
        with suppress(OSError):
            files, total = [(path.stat(), path) for path in self._scratch.parent.rglob("*.npz")], 0
            for facts, path in sorted(files, key=lambda pair: -pair[0].st_mtime):
                if (total := total + facts.st_size) > MOST_SCRATCH:
                    path.unlink()

    def digest(self, plan: Plan) -> str:
        """Names all that the plan's figures depend on."""
        return digest(identity(plan, "run"), [own.contents_digest for own in self.inputs.programs.values()])

    @property
    def _usual_lineups(self) -> list[Any]:
        saved = self.home.config.saved().get("lineups", [])
        own = [x if x.keys() != {"seats"} else x["seats"] if x["seats"][1:] else x["seats"][0] for x in saved]
        return own or default_lineups("compare", self.home.game) or [self.home.catalogue.default]

    @property
    def _usual_games(self) -> int:
        """With a precision, the config's count is only a cap."""
        return int(Config.model_fields["games"].default if self.home.config.precision else self.home.config.games)

    @property
    def _players(self) -> dict[str, str]:
        usual = [x.label for x in self.plan(self.config(Question((), "", 0))).lineups]
        others = [name for name in self.home.catalogue.names if name in (*LADDER[:-1], LEARNED) and [name] != usual]
        return {"": listed(usual), **{name: f"{name} only" for name in others}}

    def config(self, question: Question) -> dict[str, Any]:
        """The very config that is played, and exported."""
        saved = self.home.config.saved()
        data = {key: saved[key] for key in KEPT_KEYS if saved.get(key) not in (None, {})}
        data |= {"rules": plain(data["rules"])} if "rules" in data else {}
        data |= {"games": question.games or self._usual_games}
        data |= {"lineups": [question.players] if question.players else self._usual_lineups}
        variants = {name: own.changes for name, own in variant_names(question.tries).items()}
        return data | ({"variants": variants} if variants else {})

    def manifest(self) -> Manifest:
        return new_manifest(self.home, {"command": "run"}, "", [], [])

    def project(self) -> Project:
        manifest, home = self.manifest(), self.home
        variants = [
            Try(0, plain(changes), in_words(manifest, changes), "" if name == label_of(changes) else name)
            for name, changes in home.changes.items()
            if changes
        ]
        games = {0 if n == self._usual_games else n: count(n) for n in sorted({*GAME_COUNTS, self._usual_games})}
        title = home.config.title or home.game.title
        return Project(title, self.inputs.files, self.digest(home), variants, self._players, games)

    def without_idle(self, changes: Changes, keys: Sequence[str]) -> dict[str, Any]:
        """Less those of the keys that make no difference."""
        baseline, kept = self.home.baseline, dict(changes)
        setup = baseline.changed(changes)
        for key in (key for key in keys if key in changes):
            with suppress(PakliError):
                rest = {own: value for own, value in kept.items() if own != key}
                if (other := baseline.changed(rest)).values == setup.values and other.cards == setup.cards:
                    kept = rest
        return kept


def in_words(manifest: Manifest, changes: Changes) -> str:
    return capital(described(manifest, {key: show(value) for key, value in changes.items()}))
