"""People play a game at the keyboard, against any strategy."""

import os
import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from experiments.commands.checking import Checks
from experiments.commands.decks import with_variant
from experiments.commands.matches import Bots, Match
from experiments.planning.config import Config
from experiments.planning.plan import Plan
from experiments.planning.request import Request
from experiments.planning.variants import label_of
from experiments.running.runner import ProgressListener
from experiments.running.training import NetworkStore
from experiments.stored.tables import BASELINE
from experiments.studies.standard import logs
from simulator.contract.decks import Card
from simulator.contract.settings import read_rules
from simulator.contract.setup import Setup
from simulator.engine.narration import say_ending
from simulator.engine.referee import winners_of
from simulator.files.disk import append
from simulator.files.documents import validate
from simulator.files.errors import PakliError, disk_errors, noting, within
from simulator.files.names import fold, match
from simulator.files.sources import read_data
from simulator.jit.compiling import on_compile
from simulator.stories.happenings import Step, seats_in
from simulator.stories.secrecy import say_view
from strategies.catalogue import Strategy

PEOPLE = ("me", "you", "human", "person")  # in a line-up, unless a strategy has the name
HINT, QUIT = ("h", "hint", "?"), ("q", "quit")
STOPPED = "Stopped. The game was not finished."


class Terminal(Protocol):
    """`ask` gives None at the end of the input."""

    def show(self, line: str) -> None: ...
    def ask(self, prompt: str) -> str | None: ...
    def hand_over(self, seat: int) -> bool: ...


def _seats(plan: Plan, setup: Setup, lineup: str) -> list[Strategy | None]:
    """A strategy or a person for each seat. The last strategy fills the rest, and without a person, seat 1 is one."""
    names = [name.strip() for name in lineup.split(",")] if lineup else []
    given = [None if match(x, PEOPLE) and not match(x, plan.catalogue.names) else plan.catalogue[x] for x in names]
    given = given if None in given else [None, *given]
    if len(given) > setup.players:
        raise PakliError(f"with a seat for you, that is {len(given)} players, and the game has {setup.players}.")
    usual = next((strategy for strategy in reversed(given) if strategy), plan.lineups[0].strategies[-1])
    return given + [usual] * (setup.players - len(given))


class _PlaySession:
    def __init__(self, match: Match, screen: Terminal) -> None:
        self.match, self.setup, self.screen = match, match.story.setup, screen
        self.watching = min(match.viewers) if len(match.viewers) == 1 else None

    def _show(self, lines: Any) -> None:
        for line in lines:
            self.screen.show(line)

    def _hint(self, step: Step) -> str:
        move = self.match.hint(step, strategy := self.match.adviser)
        told = self.match.viewers[step.seat].own_move(step, move)
        return f"Hint from {strategy.name}, which sees what you see: {step.legal.index(move) + 1}) {told}."

    def _face(self, card: Card) -> str:
        return " ".join(x if x.endswith((".", "!", "?")) else f"{x}." for x in self.setup.game.words_on(card))

    def _ask(self, step: Step) -> int | None:
        """None if the person stops."""
        viewer, numbered = self.match.viewers[step.seat], {str(n): move for n, move in enumerate(step.legal, 1)}
        if self.watching != step.seat and not self.screen.hand_over(step.seat + 1):
            return None
        self.watching, setup = step.seat, self.setup
        self._show([*viewer.news(), "", *say_view(setup, step.before, step.seat)])
        self._show([f"Your move, seat {step.seat + 1}:"])
        for number, move in numbered.items():
            card = setup.card_behind(step.before, move) if setup.game.effects else None
            self._show(
                [f"{number:>4}) {viewer.own_move(step, move)}", *([f"{'':8}{self._face(card)}"] if card else [])]
            )
        cards = {card.name: card for card in setup.in_deck.values()}
        reads = ", a card's name to read it" * bool(setup.game.effects)
        prompt = f"Type 1 to {len(numbered)}{reads}, h for a hint or q to quit: "
        while (typed := self.screen.ask(prompt)) is not None and fold(typed) not in QUIT:
            if (number := typed.strip().rstrip(").")) in numbered:
                return numbered[number]
            if fold(typed) in HINT:
                self._show([self._hint(step)])
            elif reads and (name := match(typed, cards)):
                self._show([f"{name}. {self._face(cards[name])}"])
            else:
                self._show([f"'{typed.strip()[:40]}' is none of the moves."])
        return None

    def play(self) -> bool:
        """False if it was left unfinished."""
        viewers = self.match.viewers
        while step := self.match.play_to_a_person():
            if (move := self._ask(step) if step.legal[1:] else step.legal[0]) is None:
                return False
            self.match.make(move)
        self._show([*viewers[self.watching if self.watching is not None else min(viewers)].news(), ""])
        self._show([say_ending(self.setup, self.match.story.now)])
        return True


def _log_row(setup: Setup, state: Any, variant: str, minutes: int | None) -> dict[str, Any]:
    winners, table = seats_in(int(winners_of(state.array)), setup.players), state.table
    winner = "+".join(map(str, winners)) or logs.NOBODY
    roles = list(setup.game.roles)
    cast = ", ".join(roles[role] for role in table.roles[: setup.players]) if roles else ""
    return {
        f"{setup.game.role_word}s": cast,
        logs.WINNER: (logs.WON if winners else logs.LOST) if setup.sides.against_game else winner,
        logs.TURNS: table.turns or "",
        logs.ROUNDS: table.rounds or "",
        logs.MINUTES: minutes or "",
        logs.ENDING: setup.game.ending_names[table.ending],
        logs.PLAYERS: setup.players,
        logs.VARIANT: variant,
    }


def _entry(log: Path, setup: Setup, row: Mapping[str, Any], needed: Sequence[str]) -> bytes:
    if not log.parent.is_dir():
        raise PakliError(f"--log: there is no folder {log.parent}. Make it, or name another.")
    data = read_data(log, str(log)) if log.exists() else b""
    return logs.log_entry(data, str(log), setup.game, row, needed)


def _check_log(log: Path, setup: Setup, variant: str, needed: Sequence[str]) -> None:
    """A log that cannot take the game, however it ends, is refused before it is played."""
    figures = dict.fromkeys(logs.HEADINGS, "1+2+3+4+5+6+7+8")
    _entry(log, setup, figures | {logs.ENDING: " ".join(setup.game.ending_names), logs.VARIANT: variant}, needed)
    if not os.access(log if log.exists() else log.parent, os.W_OK):
        raise PakliError(f"--log: {log} may not be written to. Change its rights, or name another file.")


def _add_to_log(log: Path, setup: Setup, row: Mapping[str, Any], needed: Sequence[str]) -> None:
    figures = ", ".join(f"{column} {value}" for column, value in row.items() if value != "")
    with noting(f"The game was not logged. To add it by hand: {figures}."), disk_errors():
        append(log, _entry(log, setup, row, needed))


def play(
    request: Request, lineup: str, variant: str | None, log: Path | None, screen: Terminal, listener: Callable[[], Any]
) -> None:
    """`listener` makes a `ProgressListener` for a `with` block. The request's seed decides the deal alone."""
    plan, name = with_variant(replace(request, seed=None), variant)
    setup = plan.variants[name]
    given = secrets.randbelow(10**6) if request.seed is None else request.seed
    seed = validate(Config, {"game": plan.config.game, "seed": given}).seed
    for typed in lineup.split(","):
        plan.inputs.prefer_working_folder(typed.strip())
    with within("--lineup"):
        seats = _seats(plan, setup, lineup)
    changes = {**read_rules(plan.game, request.rules), **plan.changes[name]}
    rules = label_of(changes) if request.rules else name
    needed = [logs.VARIANT] * (rules != BASELINE)
    if log:
        _check_log(log, setup, rules, needed)
    with ExitStack() as stack:
        progress: ProgressListener = listener()
        stack.callback(on_compile.reset, on_compile.set(progress.compiling))
        for warning in [*plan.warnings, *Checks(plan.origin, progress).of([setup])]:
            progress.say(f"Note: {warning}")
        own = stack.enter_context(closing(Match(Bots(plan, setup, NetworkStore(), listener), seats, seed)))
        who = ", ".join(f"seat {seat}: {x.name if x else 'you'}" for seat, x in enumerate(seats, 1))
        screen.show(f"{setup.game.title}{f' with {rules}' * (rules != BASELINE)}, seed {seed}; {who}.")
        began = time.monotonic()
        if not _PlaySession(own, screen).play():
            screen.show(STOPPED)
        elif log:
            minutes = None if any(seats) else max(1, round((time.monotonic() - began) / 60))
            _add_to_log(log, setup, _log_row(setup, own.story.now, rules, minutes), needed)
            screen.show(f"The game was added to {log}.")
