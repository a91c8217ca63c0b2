"""Finding what a run reads: its config, its game and its strategy files."""

import importlib
import os
import pkgutil
import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import simulator.games
from experiments.stored.folder import INPUTS, is_run, read_manifest
from experiments.stored.manifest import Manifest
from simulator.contract.game import Game
from simulator.contract.rules import settle
from simulator.contract.sheets.cards import Sheet
from simulator.files.documents import parse_toml
from simulator.files.errors import PakliError
from simulator.files.names import find, match
from simulator.files.programs import Program
from simulator.files.sources import Source, read_data, read_source
from simulator.script.game import game_of
from simulator.script.outline import has_script

GAMES = sorted(module.name for module in pkgutil.iter_modules(simulator.games.__path__))
BUNDLED = {path.stem: path for path in sorted((Path(__file__).parents[1] / "bundled").glob("*.toml"))}

GameOrigin = str | Program  # the name of a built-in game, or a user's file
_loading = threading.RLock()  # a worker's threads all ask for the same script at once, and it is to be compiled once


@dataclass
class Inputs:
    """Reads the files named in a config, each once. `paths` overrides where a name is found.

    `stored` says that the config is a run folder's. With a `fence`, no file outside that folder is read.
    """

    base: Path = Path()
    paths: dict[str, Path] = field(default_factory=dict)
    stored: bool = False
    fence: Path | None = None
    sources: dict[str, Source] = field(default_factory=dict)
    programs: dict[str, Program] = field(default_factory=dict)
    sheets: dict[str, Sheet] = field(default_factory=dict)
    sheet_files: dict[str, bytes] = field(default_factory=dict)

    def path(self, name: str) -> Path:
        return self.paths.get(name) or self.base / os.path.expanduser(name.replace("\\", "/"))

    def _permitted(self, name: str) -> Path:
        if self.fence and not self.path(name).resolve().is_relative_to(self.fence.resolve()):
            raise PakliError(f"{name} is outside {self.fence}, so it is not opened. Move it there.")
        return self.path(name)

    @property
    def files(self) -> list[Path]:
        """All that have been read so far."""
        own = [self.path(name).absolute() for name in (*self.sources, *self.sheet_files)]
        return own + [path for program in self.programs.values() for path in dict(program.files)]

    def program(self, name: str) -> Program:
        if name not in self.programs:
            self.programs[name] = self._load(name, self._permitted(name))
        return self.programs[name]

    def _load(self, name: str, path: Path) -> Program:
        """A copy in a run folder runs among the other copies, as that folder's manifest says."""
        for base in (parent for parent in path.parents if parent.name == INPUTS and is_run(parent.parent)):
            manifest = read_manifest(base.parent)
            for original in (key for key, copy in manifest.inputs.items() if _inside(base, copy) == path):
                if not (facts := manifest.programs.get(original)):  # Pakli 1.0 copied no data: it is read where it was
                    return Program(name, path, known_as=original)
                workdir = None if facts.workdir is None else _inside(base, facts.workdir).resolve()
                return Program(name, path, [_inside(base, root) for root in facts.roots], workdir)
        return Program(name, path)

    @property
    def notes(self) -> list[str]:
        """What had to be assumed in reading the files."""
        texts = [source.note for source in self.sources.values() if source.note]
        return texts + [note for program in self.programs.values() for note in program.notes]

    def read(self, name: str) -> Source:
        if name not in self.sources:
            self.sources[name] = read_source(self._permitted(name), name)
        return self.sources[name]

    def data(self, name: str) -> bytes:
        if name not in self.sheet_files:
            self.sheet_files[name] = read_data(self._permitted(name), name)
        return self.sheet_files[name]

    def sheet(self, game: Game, name: str) -> Sheet:
        if name not in self.sheets:
            self.sheets[name] = game.read_sheet(self.data(name), name)
        return self.sheets[name]

    def from_working_folder(self, name: str) -> str:
        """What the config would call a sheet that is named on the command line, if it lies where the user stands."""
        here, base = Path(name).absolute(), self.base.resolve()
        if not os.path.isfile(here) or base == Path.cwd().resolve() or Path(name).is_absolute():
            return name
        return Path(os.path.relpath(here, base) if here.anchor == base.anchor else here).as_posix()

    def prefer_working_folder(self, name: str) -> None:
        """A file named on the command line is looked for where the user stands, and then beside the config."""
        file = name.rpartition(":")[0] if ".py:" in name.lower() else name
        if file.lower().endswith((".py", ".toml")) and Path(file).is_file():
            self.paths[file] = Path(file)

    def game(self, name: str) -> GameOrigin:
        return self.program(name) if name.lower().endswith(".py") else find(name, GAMES, "game")


def _inside(folder: Path, relative: str) -> Path:
    return folder.joinpath(*(part for part in re.split(r"[/\\:]", relative) if part != ".."))


def stored_inputs(folder: Path, manifest: Manifest) -> Inputs:
    base = folder / INPUTS
    return Inputs(base, {name: _inside(base, file) for name, file in manifest.inputs.items()}, stored=True)


def open_config(
    config: str | Path | Mapping[str, Any], bare_game: bool = False, resume: bool = False
) -> tuple[dict[str, Any], Inputs, str]:
    """A config's data, the reader for its files, and its name for messages.

    `config` is a mapping, a TOML file, a game file, a run folder or a bundled name. With `bare_game`, a built-in
    game's name means that game under its default rules, not its bundled balance report. With `resume`, a run folder
    goes before a bundled config of the same name.
    """
    if isinstance(config, Mapping):
        return dict(config), Inputs(), ""
    name, path = str(config), Path(config)
    if not path.is_file() and match(name, BUNDLED) and not (resume and is_run(path)):
        name = find(name, BUNDLED, "config")
        if bare_game and name in GAMES:
            return {"game": name}, Inputs(), ""
        inputs = Inputs(paths={f"{name}.toml": BUNDLED[name]})
        return parse_toml(inputs.read(f"{name}.toml")), inputs, name
    if path.suffix.lower() == ".py":
        return {"game": name}, Inputs(), ""
    if is_run(path):
        manifest = read_manifest(path)
        return manifest.config, stored_inputs(path, manifest), name
    if not path.exists() and not path.suffix and len(path.parts) == 1:
        find(name, [*BUNDLED, *(file.name for file in Path().glob("*.toml"))], "config")
    inputs = Inputs(path.parent)
    inputs.sources[path.name] = source = read_source(path, name)
    return parse_toml(source), inputs, name


def load_game(origin: GameOrigin) -> Game:
    if isinstance(origin, str):
        game: Game = importlib.import_module(f"simulator.games.{origin}").GAME
        settle(game, checked=False)
        return game
    own = getattr(origin.module, "GAME", None)
    if isinstance(own, Game):
        return own
    if not has_script(origin.module):
        raise PakliError(
            f"{origin.name} defines no game. Give it a class made from pakli.script's Script, or end it with "
            "GAME = Game(...), from pakli.kit."
        )
    with _loading:
        return game_of(origin)
