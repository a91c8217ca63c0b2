"""Finding what a run reads: its config, its game and its strategy files."""

import functools
import importlib
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import simulator.games
from experiments.stored.folder import MANIFEST, read_manifest
from simulator.files.documents import parse_toml
from simulator.files.errors import PakliError
from simulator.files.names import find, fold
from simulator.files.sources import Source, import_source, read_source

if TYPE_CHECKING:
    from simulator.contract.game import Game

GAMES = sorted(module.name for module in pkgutil.iter_modules(simulator.games.__path__))
BUNDLED = {path.stem: path for path in sorted((Path(__file__).parents[1] / "bundled").glob("*.toml"))}

GameOrigin = str | Source  # the name of a built-in game, or a user's file


@dataclass
class Inputs:
    """Reads files named in a config, each once, and keeps their text. `paths` overrides where a name is found."""

    base: Path = Path()
    paths: dict[str, Path] = field(default_factory=dict)
    sources: dict[str, Source] = field(default_factory=dict)

    def read(self, name: str) -> Source:
        if name not in self.sources:
            path = self.paths.get(name) or self.base / Path(name.replace("\\", "/")).expanduser()
            self.sources[name] = read_source(path, name)
        return self.sources[name]

    def prefer_working_folder(self, name: str) -> None:
        """A file named on the command line is looked for where the user stands, and then beside the config."""
        file = name.rpartition(":")[0] if ".py:" in name.lower() else name
        if file.lower().endswith((".py", ".toml")) and Path(file).is_file():
            self.paths[file] = Path(file)

    def game(self, name: str) -> GameOrigin:
        return self.read(name) if name.lower().endswith(".py") else find(name, GAMES, "game")


def stored_inputs(folder: Path, manifest: Mapping[str, Any]) -> Inputs:
    return Inputs(
        folder / "inputs", {name: folder / "inputs" / Path(file).name for name, file in manifest["inputs"].items()}
    )


def open_config(config: str | Path | Mapping[str, Any], bare_game: bool = False) -> tuple[dict[str, Any], Inputs, str]:
    """A config's data, the reader for its files, and its name for messages.

    `config` is a mapping, a TOML file, a game file, a run folder or a bundled name. With `bare_game`, a built-in
    game's name means that game under its default rules, not its bundled balance report.
    """
    if isinstance(config, Mapping):
        return dict(config), Inputs(), ""
    name, path = str(config), Path(config)
    if not path.is_file() and fold(name) in map(fold, BUNDLED):
        name = find(name, BUNDLED, "config")
        if bare_game and name in GAMES:
            return {"game": name}, Inputs(), ""
        inputs = Inputs(paths={f"{name}.toml": BUNDLED[name]})
        return parse_toml(inputs.read(f"{name}.toml")), inputs, name
    if path.suffix.lower() == ".py":
        return {"game": name}, Inputs(), ""
    if path.is_dir() and (path / MANIFEST).exists():
        manifest = read_manifest(path)
        return manifest["config"], stored_inputs(path, manifest), name
    if not path.exists() and not path.suffix and len(path.parts) == 1:
        find(name, [*BUNDLED, *(file.name for file in Path().glob("*.toml"))], "config")
    inputs = Inputs(path.parent)
    inputs.sources[path.name] = source = read_source(path, name)
    return parse_toml(source), inputs, name


@functools.cache
def load_game(origin: GameOrigin) -> "Game":
    from simulator.contract.game import Game

    module = (
        import_source(origin) if isinstance(origin, Source) else importlib.import_module(f"simulator.games.{origin}")
    )
    game = getattr(module, "GAME", None)
    if not isinstance(game, Game):
        raise PakliError(f"{module.__file__} defines no game. End it with GAME = Game(...), from pakli.kit.")
    return game
