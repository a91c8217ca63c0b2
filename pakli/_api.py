"""The public functions. Each imports what it needs when called, so that `import pakli` is quick."""

import functools
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pakli._result import Result
from simulator.files.errors import PakliError, Stopped, disk_errors

if TYPE_CHECKING:
    import pandas as pd

    from simulator.drivers.outside import Games

Config = str | Path | Mapping[str, Any]


def _conduct(kind: str, config: Config, **keywords: Any) -> Result:
    from experiments.commands.conduct import conduct
    from experiments.planning.request import read_keywords
    from reports.page import write_report  # now, since a run that is stopped has no time to load it
    from reports.terminal import ProgressBar

    request, options = read_keywords(kind, config, keywords)
    result_in = functools.cache(Result)  # first asked for when the tables are final

    def report(path: Path, with_figures: bool) -> None:
        write_report(result_in(path)._contents, path, with_figures)

    try:
        with disk_errors(), ProgressBar(quiet=not options.progress) as listener:
            return result_in(conduct(request, options, listener, report))
    except Stopped as stop:
        with suppress(PakliError):
            stop.result = result_in(stop.path)
        raise


def run(config: Config, **options: Any) -> Result:
    """Play a config: a TOML file, a bundled name, a game file, a run folder, or a dict with a config's keys.

    `rules` (a dict), `lineups`, `games`, `seed`, `precision` and `studies` go on top of the config. The other
    options are `out`, `jobs`, `resume`, `scheduler`, `report=False`, `progress=False` and, for a script, `debug=True`.
    """
    return _conduct("run", config, **options)


def compare(config: Config, variants: Any = (), **options: Any) -> Result:
    """Compare variants, such as `["target=8", {"deck.cat": 0}]`, with a game or a config. Options as for `run`."""
    return _conduct("compare", config, variants=variants, **options)


def tune(config: Config, **options: Any) -> Result:
    """Find the smallest rule change that meets the config's [tune] goals. Options as for `run`."""
    return _conduct("tune", config, **options)


def train(config: Config, **options: Any) -> Result:
    """Fit the parameters of the strategy in the config's [train] table. Options as for `run`."""
    return _conduct("train", config, **options)


def load(folder: str | Path) -> Result:
    """Open a run folder."""
    return Result(folder)


def report(folder: str | Path) -> Path:
    """Draw a stored run's report again, without playing, and give the page's path."""
    from experiments.stored.folder import locked, read_manifest
    from reports.page import write_report

    path = Path(folder)
    with disk_errors():
        read_manifest(path)  # before a lock is put into what may be no run folder
        with locked(path):
            return write_report(Result(path)._contents, path.absolute())


def replay(
    folder: str | Path,
    deal: int,
    *,
    variants: str | Sequence[str] = (),
    lineup: str | None = None,
    rotation: int = 0,
    debug: bool = False,
    why: bool = False,
) -> str:
    """One deal of a stored run in words, and with `why` each choice's reason. With variants, where they part ways."""
    from experiments.commands import replay

    names = [variants] if isinstance(variants, str) else variants
    return replay.replay(Path(folder), deal, names, lineup, rotation, debug, why)


def rules(game: str | Path) -> "pd.DataFrame":
    """A game's rules: default, range, source and meaning. `attrs` has its cards' "traits", and their "verbs"."""
    import pandas as pd

    from experiments.commands.listings import game_named, rule_rows, trait_rows, verb_rows

    found = game_named(game)[1]
    frame = pd.DataFrame(rule_rows(found), columns=["rule", "default", "range", "source", "meaning"])
    frame.attrs |= {"traits": trait_rows(found), "verbs": verb_rows(found)}
    return frame


def cards(
    config: Config, out: str | Path | None = None, *, rules: Mapping[str, Any] | None = None, variant: str | None = None
) -> "pd.DataFrame":
    """The deck of a game or a config, with each card's traits. `attrs["notes"]` says how its sheet was read.

    `out` is a .csv, .tsv or .xlsx file for it as a sheet, or an .html file for cards to print. Never overwrites.
    """
    import pandas as pd

    from experiments.commands.decks import DeckListing
    from experiments.commands.starters import write_new
    from reports.printing import cards_page, overfull
    from simulator.sheets.writing import SUFFIXES

    if out and (suffix := Path(out).suffix.lower()) not in (*SUFFIXES, ".html"):
        raise PakliError(f"cannot tell what to write to {out}. End its name with {', '.join(SUFFIXES)} or .html.")
    with disk_errors():
        deck = DeckListing.of(config, rules or {}, variant)
        if not deck.setup.cards:
            raise PakliError(f"{deck.setup.game.title} has no cards to list.")
        page = out and suffix == ".html"
        if out:
            write_new(Path(out), cards_page(deck.setup.game.title, deck.faces) if page else deck.sheet(suffix))
    frame = pd.DataFrame(deck.rows, dtype=object)
    frame = frame.assign(**{name: frame[name].infer_objects() for name in frame if frame[name].notna().all()})
    frame.attrs["in_box"] = sum(deck.setup.copies.values())
    frame.attrs["notes"] = deck.notes + (overfull(deck.faces) if page else [])
    return frame


def strategies(game: str | Path) -> "pd.DataFrame":
    """A game's strategies, and the words and decisions that strategy files can use."""
    import pandas as pd

    from experiments.commands.listings import game_named, strategy_rows

    return pd.DataFrame(strategy_rows(game_named(game)[1]))


def new(game: str | Path, out: str | Path | None = None, *, code: bool = False, script: bool = False) -> Path:
    """Write a commented starter config. Never overwrites.

    With `script` it is a built-in game or an example as a script, with any sheet beside it, or for any other name an
    empty game. With `code` it is a built-in game's own source, as one file to edit.
    """
    from experiments.commands.starters import is_example, write_script, write_starter

    if script and code:
        raise PakliError("--script and --code write different files. Choose one.")
    with disk_errors():
        path = Path(out) if out else None
        return (
            write_script(str(game), path)
            if script or (is_example(str(game)) and not code)
            else write_starter(game, path, code)
        )


def check(game: str | Path) -> str:
    """Run the invariant suite on a game. Raises PakliError with its faults, or says what was checked."""
    from experiments.commands.checking import check_game
    from experiments.commands.listings import game_named

    return check_game(game_named(game)[0])


def batch(game: str | Path, games: int, *, rules: Mapping[str, Any] | None = None, seed: int = 1) -> "Games":
    """Deals 0 to `games` - 1, for an outside agent to move through with arrays."""
    from experiments.commands.starters import start_games

    return start_games(game, games, rules or {}, seed)
