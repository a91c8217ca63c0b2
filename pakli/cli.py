"""The command line. Exit status 0 on success, 2 on bad input, 130 after Ctrl-C and 143 after SIGTERM."""

import atexit
import functools
import gc
import io
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, NoReturn, TextIO, cast

import typer
from typer import Argument, Option

import pakli
from reports.outlet import Outlet
from simulator.files.errors import Stopped, disk_errors
from simulator.files.names import command_line

app = typer.Typer(
    help="Find out what a rule does to a card game, by playing it millions of times. Try: pakli studio",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
Game = Annotated[str, Argument(metavar="GAME", help="deka, kutyavilag, or a game's .py file.")]
RunFolder = Annotated[Path, Argument(metavar="RUN_DIR", help="A folder that a run made.")]
Debug = Annotated[bool, Option("--debug", help="Run a script as Python too, for print() and breakpoint().")]


def _summarise(result: pakli.Result) -> None:
    from reports import summary

    summary.show(result._contents)
    folder = Path(result._as_typed)
    for name in ("tuned.toml", "changes.html", "trained.toml"):
        if (folder / name).exists():
            print(f"Written: {folder / name}")
    print(f"Report: {folder / 'report.html'}" if (folder / "report.html").exists() else f"Tables: {folder / 'tables'}")


def _leave(status: int) -> NoReturn:
    """At once: a thread may still be in a game, or in the compiler."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def _stopping(command: Callable[..., None]) -> Callable[..., None]:
    """A command that Ctrl-C and SIGTERM both stop, and that then says how to go on."""

    @functools.wraps(command)
    def stoppable(**arguments: Any) -> None:
        heard = [signal.SIGINT]

        def hear(number: int, frame: object) -> None:
            heard.append(signal.Signals(number))
            raise KeyboardInterrupt

        signal.signal(signal.SIGINT, hear)
        signal.signal(signal.SIGTERM, hear)
        try:
            command(**arguments)
        except Stopped as stop:
            if stop.result and stop.result.manifest["games_played"]:
                with suppress(pakli.PakliError, KeyboardInterrupt):
                    _summarise(stop.result)
            print(f"Stopped. To go on: {stop.command}", file=sys.stderr)
            _leave(128 + heard[-1])
        except KeyboardInterrupt:
            print("Stopped. To go on, give the same command again.", file=sys.stderr)
            _leave(128 + heard[-1])

    return stoppable


def _playing(function: Callable[..., pakli.Result], purpose: str) -> None:
    """Add one of the commands that play games. They all take the same flags."""

    def command(
        config: Annotated[str, Argument(help="A TOML file, a game's .py file, a run folder, or a bundled name.")],
        variant: Annotated[
            list[str] | None, Option(metavar="RULE=VALUE[,...]", help="Rules to compare with the baseline.")
        ] = None,
        set_: Annotated[list[str] | None, Option("--set", metavar="RULE=VALUE", help="Change a baseline rule.")] = None,
        lineup: Annotated[
            list[str] | None, Option(metavar="A[,B]", help="Who plays. The last fills the other seats.")
        ] = None,
        games: Annotated[
            str | None, Option(metavar="N", help="Games per variant and line-up, such as 50000 or 2M.")
        ] = None,
        precision: Annotated[
            str | None, Option(metavar="P", help="Stop once win rates are this precise, such as 0.002.")
        ] = None,
        seed: Annotated[str | None, Option(metavar="N", help="The same seed gives the same tables.")] = None,
        jobs: Annotated[int | None, Option(metavar="N", help="Cores to use. By default all.")] = None,
        out: Annotated[
            Path | None, Option(metavar="DIR", help="The run folder. By default a new one under runs/.")
        ] = None,
        no_report: Annotated[bool, Option("--no-report", help="Write the tables only.")] = False,
        study: Annotated[
            list[str] | None, Option(metavar="NAME", help="A study to run, in place of the config's.")
        ] = None,
        no_studies: Annotated[bool, Option("--no-studies", help="Skip the config's studies.")] = False,
        mend: Annotated[
            str | None, Option(metavar="METRIC", help="Try a small change to each rule, for this metric's sake.")
        ] = None,
        playtests: Annotated[str | None, Option(metavar="FILE", help="Check against this log of real games.")] = None,
        resume: Annotated[bool, Option("--resume", help="Carry on a run that was stopped.")] = False,
        scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Play on this Dask cluster.")] = None,
        debug: Debug = False,
    ) -> None:
        from experiments.planning.config import merge_changes

        options: dict[str, Any] = {
            "rules": merge_changes(set_ or []),
            "lineups": lineup or (),
            "variants": variant or (),
        }
        options |= {"games": games, "precision": precision, "seed": seed, "playtests": playtests, "mend": mend}
        options |= {"studies": study or ([] if no_studies else None)}
        options |= {"jobs": jobs, "out": out, "report": not no_report, "resume": resume, "scheduler": scheduler}
        _summarise(function(config, **options, debug=debug))

    app.command(function.__name__, help=purpose)(_stopping(command))


_playing(pakli.run, "Play a config and write its report.")
_playing(pakli.compare, "Compare house rules with a game's own, on the same deals.")
_playing(pakli.tune, "Find the smallest rule change that meets a config's goals.")
_playing(pakli.train, "Fit a strategy file's parameters to a field of opponents.")


@app.command()
def report(folder: RunFolder) -> None:
    """Draw a run's report again from what is stored."""
    pakli.report(folder)
    print(f"Report: {folder / 'report.html'}")


@app.command()
@_stopping
def replay(
    folder: RunFolder,
    deal: Annotated[int, Option(metavar="N", help="The deal's number, from 0.")],
    variant: Annotated[list[str] | None, Option(metavar="NAME", help="Give two to see where they part ways.")] = None,
    lineup: Annotated[str | None, Option(metavar="LABEL", help="By default the first.")] = None,
    rotation: Annotated[int, Option(metavar="N", help="How many seats a mixed line-up is moved on.")] = 0,
    why: Annotated[bool, Option("--why", help="Give the reason for each choice.")] = False,
    debug: Debug = False,
) -> None:
    """Tell one deal of a stored run, move by move."""
    print(pakli.replay(folder, deal, variants=variant or (), lineup=lineup, rotation=rotation, debug=debug, why=why))


@app.command()
@_stopping
def play(
    config: Annotated[str, Argument(metavar="GAME_OR_CONFIG", help="A game, a TOML file or a run folder.")],
    lineup: Annotated[
        str, Option(metavar="A[,B]", help="Who sits where, such as expert,me or me,me. By default you are seat 1.")
    ] = "",
    set_: Annotated[list[str] | None, Option("--set", metavar="RULE=VALUE", help="Change a rule or a card.")] = None,
    variant: Annotated[
        str | None, Option(metavar="NAME", help="One of the config's variants, or RULE=VALUE[,...].")
    ] = None,
    seed: Annotated[
        str | None, Option(metavar="N", help="The same seed gives the same deal. By default a new one.")
    ] = None,
    log: Annotated[Path | None, Option(metavar="FILE", help="Add the game to this playtest log (.csv).")] = None,
) -> None:
    """Play a game yourself, against any strategy and under any rules."""
    from experiments.commands import playing
    from experiments.planning.config import merge_changes
    from experiments.planning.request import Request
    from reports.terminal import Keyboard, ProgressBar

    with disk_errors():
        request = Request("play", config, merge_changes(set_ or []), seed=seed)
        playing.play(request, lineup, variant, log, Keyboard(), ProgressBar)


@app.command()
def studio(
    config: Annotated[
        str | None, Argument(metavar="[GAME_OR_CONFIG]", help="A game or a TOML file. Without one, the page asks.")
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Change rules and cards on a page in your browser, and watch the answer."""
    from pakli.studio.server import serve

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    try:
        with disk_errors():
            serve(config, opens_browser=not no_browser)
    except KeyboardInterrupt:
        print("Stopped. Your tries are kept.", file=sys.stderr)
        _leave(128 + signal.SIGINT)


@app.command()
def rules(game: Game) -> None:
    """List a game's rules, and the traits of its cards."""
    from reports.terminal import show_table

    listed = pakli.rules(game)
    show_table("Rules", listed.to_dict("records"))
    if listed.attrs["traits"]:
        show_table("Card traits, set as card.NAME.TRAIT. The rule sheet names a whole deck", listed.attrs["traits"])
    if listed.attrs["verbs"]:
        show_table("Verbs for effects. An amount is set as card.NAME.EFFECT.VERB", listed.attrs["verbs"])


@app.command()
def cards(
    config: Annotated[str, Argument(metavar="GAME_OR_CONFIG", help="A game, a TOML file or a run folder.")],
    set_: Annotated[list[str] | None, Option("--set", metavar="RULE=VALUE", help="Change a rule or a card.")] = None,
    variant: Annotated[str | None, Option(metavar="NAME", help="The deck of one of the config's variants.")] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="A sheet (.csv, .tsv, .xlsx), or cards to print (.html).")
    ] = None,
) -> None:
    """List a deck with its traits, or write it as a sheet or as cards to print."""
    from experiments.planning.config import merge_changes
    from reports.terminal import show_deck

    deck = pakli.cards(config, out, rules=merge_changes(set_ or []), variant=variant)
    for note in deck.attrs["notes"]:
        print(f"Note: {note}", file=sys.stderr)
    if out:
        print(f"Wrote {out}: {deck.attrs['in_box']} cards.")
    else:
        show_deck(deck.to_dict("records"), deck.attrs["in_box"])


@app.command()
def strategies(game: Game) -> None:
    """List a game's strategies, and the words that strategy files can use."""
    from reports.terminal import show_table

    rows = pakli.strategies(game)
    for kind, title in (("strategy", "Strategies"), ("word", "Words"), ("decision", "Decisions")):
        show_table(title, rows[rows.kind == kind].drop(columns="kind").to_dict("records"))


@app.command()
def new(
    game: Annotated[
        str,
        Argument(
            metavar="GAME",
            help="deka, kutyavilag, skyport (a deck-builder), hedgewar (a duel), a .py file, or a new name.",
        ),
    ],
    out: Annotated[Path | None, Option(metavar="FILE", help="By default my-GAME.toml, or my_GAME.py.")] = None,
    script: Annotated[
        bool, Option("--script", help="Write a built-in game as a script, or start an empty game of a new name.")
    ] = False,
    code: Annotated[bool, Option("--code", help="Write a built-in game's tuned code, as one file to edit.")] = False,
) -> None:
    """Write a commented starter config, or a game to edit."""
    from experiments.commands.starters import is_example

    path = pakli.new(game, out, code=code, script=script)
    sheet = path.with_suffix(".csv")
    written = f"{path} and {sheet}. Edit them" if is_example(game) and not code else f"{path}. Edit it"
    print(f"Wrote {written}, then: {command_line('pakli', 'run', path)}")


@app.command()
@_stopping
def check(game: Game) -> None:
    """Test a game's code: cards are conserved, games end and repeat, and every optional part works."""
    print("Checking. This compiles the game, and can take a few minutes.", file=sys.stderr)
    print(pakli.check(game))


def _version(wanted: bool) -> None:
    if wanted:
        print(f"pakli {pakli.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, Option("--version", callback=_version, help="Show the version.")] = False,
) -> None:
    pass


def main() -> None:
    # The libraries load many objects that live to the end. Searching them for garbage slows a small run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    sys.stdout, sys.stderr = cast(TextIO, Outlet(sys.stdout)), cast(TextIO, Outlet(sys.stderr))
    try:
        app(prog_name="pakli")
    except pakli.PakliError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
