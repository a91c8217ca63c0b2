"""What a user asked for: a config and the changes on top of it, turned into a checked plan."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from experiments.planning.config import Config, parse_changes
from experiments.planning.inputs import load_game, open_config
from simulator.files.documents import validate
from simulator.files.errors import PakliError, within
from simulator.files.values import as_list, flatten, show

if TYPE_CHECKING:
    from experiments.planning.plan import Plan


def _typed(changes: Mapping[str, Any]) -> str:
    return ",".join(f"{key}={show(value)}" for key, value in flatten(changes).items())


@dataclass(frozen=True)
class Request:
    """`kind` is the command. Each of `variants` is typed text or a mapping, or they are all in a mapping by name."""

    kind: str
    config: str | Path | Mapping[str, Any]
    rules: Mapping[str, Any] = field(default_factory=dict)
    lineups: Any = ()
    games: int | str | None = None
    seed: int | str | None = None
    precision: float | str | None = None
    variants: Any = ()
    studies: Sequence[str] | None = None

    def named_variants(self) -> dict[str, Mapping[str, Any]]:
        if isinstance(self.variants, Mapping):
            return dict(self.variants)
        named: dict[str, Mapping[str, Any]] = {}
        for variant in as_list(self.variants):
            changes = parse_changes(variant) if isinstance(variant, str) else variant
            if _typed(changes) in named:
                raise PakliError(f"the variant {_typed(changes)} is given twice. Keep one.")
            named[_typed(changes)] = changes
        return named

    def plan(self) -> "Plan":
        data, inputs, name = open_config(self.config, bare_game=self.kind == "compare")
        with within(name):
            config = validate(Config, data)
        given = {"games": self.games, "seed": self.seed, "precision": self.precision, "studies": self.studies}
        changes = {key: value for key, value in given.items() if value is not None}
        changes |= {"lineups": self.lineups} if self.lineups else {}
        on_top = validate(
            Config, {"game": config.game, "rules": self.rules, "variants": self.named_variants(), **changes}
        )
        for strategy in (strategy for lineup in on_top.lineups for strategy in lineup.seats):
            inputs.prefer_working_folder(strategy)
        for taken in on_top.variants.keys() & config.variants.keys():
            raise PakliError(f"{name} already has a variant named '{taken}'. Keep one.")

        from experiments.planning.plan import Plan  # loads numba, so only now that the cheap checks have passed
        from simulator.contract.setup import read_rules

        with within(name):
            with within("game"):
                game = load_game(inputs.game(config.game))
            with within("rules"):
                rules = read_rules(game, config.rules)
        with within("--set"):
            rules |= read_rules(game, self.rules)
        update = {key: getattr(on_top, key) for key in changes}
        update |= {"rules": rules, "variants": config.variants | on_top.variants}
        if "games" in changes:  # the flag is for every line-up
            update["lineups"] = [x.model_copy(update={"games": None}) for x in update.get("lineups", config.lineups)]
        with within(name):
            plan = Plan(config.model_copy(update=update), inputs, name)
            if self.kind == "compare" and len(plan.variants) < 2:
                raise PakliError("there is nothing to compare. Add --variant RULE=VALUE.")
        return plan

    def command(self, folder: Path) -> str:
        """The command that does the same again. Where flags cannot say it, the run folder is the config."""
        lineups = [",".join(x) if isinstance(x, list | tuple) else x for x in as_list(self.lineups)]
        sayable = (
            all(isinstance(x, str) for x in lineups) and not self.studies and not isinstance(self.variants, Mapping)
        )
        if isinstance(self.config, Mapping) or not sayable:
            return shlex.join(["pakli", self.kind, folder.as_posix()])
        flags = [("--set", _typed({key: value})) for key, value in self.rules.items()]
        flags += [("--variant", name) for name in self.named_variants()] + [("--lineup", x) for x in lineups]
        given = {"--games": self.games, "--seed": self.seed, "--precision": self.precision}
        flags += [(flag, str(value)) for flag, value in given.items() if value is not None]
        words = ["pakli", self.kind, str(self.config), *(word for flag in flags for word in flag)]
        return shlex.join(words + ["--no-studies"] * (self.studies is not None))
