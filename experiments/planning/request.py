"""What a user asked for: a config and the changes on top of it, turned into a checked plan."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from experiments.planning.config import Config, LineupConfig, parse_changes
from experiments.planning.inputs import BUNDLED, Inputs, load_game, open_config
from experiments.planning.lineups import WITH
from experiments.planning.plan import Plan, make_plan
from experiments.planning.variants import label_of, other_counts
from simulator.contract.game import Game
from simulator.contract.settings import SHEET, merged, read_rules
from simulator.files.documents import validate
from simulator.files.errors import PakliError, within
from simulator.files.names import command_line, fold, match
from simulator.files.values import as_list, flatten, show
from strategies.catalogue import LEARNED, LEAST_EFFORT, untrained_default

MAX_JOBS, DEBUG_GAMES = 1024, 100
FULL_TRAINING_GAMES = 50_000  # a quicker look at a bundled report gets a training that is as much shorter


@dataclass(frozen=True)
class RunOptions:
    """How a request is carried out. None of these changes the result of any game."""

    out: str | Path | None = None
    jobs: int | None = None
    report: bool = True
    resume: bool = False
    scheduler: str | None = None
    progress: bool = True
    debug: bool = False

    def __post_init__(self) -> None:
        if self.debug and self.scheduler:
            raise PakliError("--debug plays on this machine. Leave out --scheduler.")
        if self.jobs is not None and self.jobs not in range(1, MAX_JOBS + 1):
            raise PakliError(
                f"jobs: {self.jobs!r} is out of range. Use 1 to {MAX_JOBS}, or leave it out to use every core."
            )


def _trains(config: Config) -> bool:
    seats = [fold(seat) for lineup in config.lineups for seat in lineup.seats]
    return LEARNED in seats or "challenge" in config.studies


def default_lineups(command: str, game: Game) -> list[str]:
    """Where none is named. A command that gets none here has the game's untrained default."""
    if game.script and not game.script.has_choices:
        return []
    beside = [LEARNED, untrained_default(game)]
    return {"run": beside, "compare": beside, "tune": [LEARNED]}.get(command, [])


def _typed(changes: Mapping[str, Any]) -> str:
    return label_of(flatten(changes))


def _with_sheet_found(changes: Mapping[str, Any], game: Game, inputs: Inputs) -> dict[str, Any]:
    sheets = [key for key, value in changes.items() if fold(str(key)) == SHEET and isinstance(value, str | Path)]
    found = {key: inputs.from_working_folder(show(changes[key])) for key in sheets if not match(key, game.rule)}
    return {**changes, **found}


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
    playtests: str | Path | None = None
    mend: str | None = None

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

    def plan(
        self, shape: type[Config], resume: bool = False, debug: bool = False, reader: Inputs | None = None
    ) -> Plan:
        """`shape` is that of a whole config, with the studies' tables. A `reader` keeps its files from plan to plan."""
        data, inputs, name = open_config(self.config, self.kind in ("compare", "cards", "play"), resume)
        inputs = reader or inputs
        with within(name):
            config = validate(shape, data)
        given: dict[str, Any] = {"games": self.games, "seed": self.seed, "precision": self.precision}
        given |= {"studies": self.studies}
        given |= {"playtests": self.playtests and inputs.from_working_folder(show(self.playtests)), "mend": self.mend}
        changes = {key: value for key, value in given.items() if value is not None}
        changes |= {"lineups": self.lineups} if self.lineups else {}
        on_top = validate(
            shape, {"game": config.game, "rules": self.rules, "variants": self.named_variants(), **changes}
        )
        for entry in (entry for lineup in on_top.lineups for entry in lineup.seats):
            for strategy in {entry, *(name.strip() for name in entry.split(WITH))}:
                inputs.prefer_working_folder(strategy)
        for taken in on_top.variants.keys() & config.variants.keys():
            raise PakliError(f"{name} already has a variant named '{taken}'. Keep one.")
        with within(name):
            with within("game"):
                game = load_game(inputs.game(config.game))
            with within("rules"):
                rules = read_rules(game, config.rules)
        with within("--set"):
            rules = merged(game, rules, read_rules(game, _with_sheet_found(self.rules, game, inputs)))
        variants = {name: _with_sheet_found(own, game, inputs) for name, own in on_top.variants.items()}
        update = {key: getattr(on_top, key) for key in changes}
        update |= {"rules": rules, "variants": config.variants | variants}
        if "games" in changes:  # the flag is for every line-up
            update["lineups"] = [x.model_copy(update={"games": None}) for x in update.get("lineups", config.lineups)]
        if self.kind == "run" and data.keys() == {"game"} and not variants:
            partners = max((len(WITH.join(lineup.seats).split(WITH)) for lineup in on_top.lineups), default=1)
            if counts := other_counts(game, rules, partners):
                update["sweep"] = {"players": counts}
        if not (update.get("lineups") or config.lineups or inputs.stored or debug):  # a run folder keeps its players
            update["lineups"] = [LineupConfig(seats=[name]) for name in default_lineups(self.kind, game)]
        if debug and "studies" not in update:
            update["studies"] = config.studies
        quick = name in BUNDLED and "games" in changes and on_top.games < FULL_TRAINING_GAMES
        if quick and _trains(config) and _trains(config.model_copy(update=update)):
            update["strategies"] = {LEARNED: {"effort": max(LEAST_EFFORT, on_top.games / FULL_TRAINING_GAMES)}}
        with within(name):
            plan = make_plan(config.model_copy(update=update), inputs, name)
            if self.kind == "compare" and len(plan.variants) < 2 and not plan.config.mend:
                raise PakliError("there is nothing to compare. Add --variant RULE=VALUE.")
        return plan

    def command(self, folder: Path) -> str:
        """The command that does the same again. Where flags cannot say it, the run folder is the config."""
        lineups = [",".join(x) if isinstance(x, list | tuple) else x for x in as_list(self.lineups)]
        sayable = all(isinstance(x, str) for x in lineups) and not isinstance(self.variants, Mapping)
        if isinstance(self.config, Mapping) or not sayable:
            return command_line("pakli", self.kind, f"./{folder}" if match(folder, BUNDLED) else folder)
        flags = [("--set", _typed({key: value})) for key, value in self.rules.items()]
        flags += [("--variant", name) for name in self.named_variants()] + [("--lineup", x) for x in lineups]
        given: dict[str, Any] = {"--games": self.games, "--seed": self.seed, "--precision": self.precision}
        given |= {"--playtests": self.playtests and show(self.playtests), "--mend": self.mend}
        flags += [(flag, str(value)) for flag, value in given.items() if value is not None]
        flags += [("--study", name) for name in as_list(self.studies or ())]
        words = [word for flag in flags for word in flag]
        if self.studies is not None and not self.studies:
            words.append("--no-studies")
        return command_line("pakli", self.kind, self.config, *words)


def read_keywords(kind: str, config: Any, keywords: Mapping[str, Any]) -> tuple[Request, RunOptions]:
    """Sort the keywords of a command into what is asked and how it is to be done."""
    changes = [field.name for field in fields(Request) if field.name not in ("kind", "config")]
    options = [field.name for field in fields(RunOptions)]
    for key in keywords.keys() - {*changes, *options}:
        raise PakliError(f"unknown option '{key}'. Choose from: {', '.join([*changes, *options])}.")
    asked, how = ({key: keywords[key] for key in names if key in keywords} for names in (changes, options))
    if how.get("debug"):  # Python is slow, and its prints and prompts need the terminal to themselves
        asked["games"], how["jobs"], how["progress"] = asked.get("games") or DEBUG_GAMES, 1, False
    return Request(kind, config, **asked), RunOptions(**how)
