"""People play a game at the keyboard, against any strategy."""

import os
import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from experiments.commands.checking import Checks
from experiments.commands.decks import with_variant
from experiments.planning.config import Config
from experiments.planning.jobs import Job
from experiments.planning.lineups import Lineup
from experiments.planning.plan import Plan
from experiments.planning.request import Request
from experiments.planning.variants import label_of
from experiments.running.executors import call_interruptibly
from experiments.running.runner import ProgressListener, Runner
from experiments.running.training import NetworkStore
from experiments.stored.tables import BASELINE
from experiments.studies.standard import logs
from simulator.contract.decks import Card
from simulator.contract.settings import read_rules
from simulator.contract.setup import Setup
from simulator.engine.narration import say_ending
from simulator.engine.referee import winners_of
from simulator.engine.seating import Agent, Seating
from simulator.files.disk import append
from simulator.files.documents import validate
from simulator.files.errors import PakliError, disk_errors, noting, within
from simulator.files.names import fold, match
from simulator.files.sources import read_data
from simulator.jit.compiling import on_compile
from simulator.stories.happenings import Step, seats_in
from simulator.stories.secrecy import say_view
from simulator.stories.story import PERSON, Story
from simulator.stories.viewers import Viewer
from strategies.catalogue import LEARNED, Skill, Strategy

PEOPLE = ("me", "you", "human", "person")  # in a line-up, unless a strategy has the name
HINT, QUIT = ("h", "hint", "?"), ("q", "quit")
STOPPED = "Stopped. The game was not finished."


class Screen(Protocol):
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


class _Players:
    """Makes strategies ready to play, and trains them first if need be."""

    def __init__(self, plan: Plan, setup: Setup, listener: Callable[[], Any]) -> None:
        self.plan, self.setup, self.listener, self.networks = plan, setup, listener, NetworkStore()

    def _job(self, strategy: Strategy) -> Job:
        return self.plan.job(self.setup, Lineup.of(strategy, games=1))

    def ready(self, strategy: Strategy) -> Agent:
        job = self._job(strategy)
        with self.listener() as listener, Runner(listener=listener, networks=self.networks) as runner:
            runner.train(job.all_training_runs)
        return call_interruptibly(job.with_networks(self.networks.__getitem__).players)[strategy.name]

    def strongest(self, seated: Sequence[Strategy]) -> Strategy:
        """One that has to be trained first is passed over, if any other is better than chance."""

        def is_ready(strategy: Strategy) -> bool:
            return all(self.networks.find(run) for run in self._job(strategy).all_training_runs)

        everyone = [*seated, *(self.plan.catalogue[name] for name in self.plan.catalogue.names)]
        ready = [strategy for strategy in everyone if strategy.skill > Skill.RANDOM and is_ready(strategy)]
        return max(ready, key=lambda strategy: strategy.skill, default=self.plan.catalogue[LEARNED])


class _PlaySession:
    def __init__(self, story: Story, seats: Sequence[Strategy | None], players: _Players, screen: Screen) -> None:
        self.story, self.seats, self.players, self.screen = story, seats, players, screen
        self.viewers = {seat: Viewer(story, seat) for seat, strategy in enumerate(seats) if not strategy}
        self.watching = min(self.viewers) if len(self.viewers) == 1 else None

    def _show(self, lines: Any) -> None:
        for line in lines:
            self.screen.show(line)

    def _hint(self, step: Step) -> str:
        strategy = self.players.strongest([strategy for strategy in self.seats if strategy])
        (move,) = self.story.asked(step, self.players.ready(strategy), 1)
        told = self.viewers[step.seat].own_move(step, move)
        return f"Hint from {strategy.name}, which sees what you see: {step.legal.index(move) + 1}) {told}."

    def _face(self, card: Card) -> str:
        return " ".join(x if x.endswith((".", "!", "?")) else f"{x}." for x in self.story.setup.game.words_on(card))

    def _ask(self, step: Step) -> int | None:
        """None if the person stops."""
        viewer, numbered = self.viewers[step.seat], {str(n): move for n, move in enumerate(step.legal, 1)}
        if self.watching != step.seat and not self.screen.hand_over(step.seat + 1):
            return None
        self.watching, setup = step.seat, self.story.setup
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
        story = self.story
        while not story.now.table.over:
            ahead = story.ahead()
            if ahead.seat not in self.viewers or len(ahead.legal) == 1:
                step = story.step()
            elif (move := self._ask(ahead)) is None:
                return False
            else:
                step = story.step(move)
            for viewer in self.viewers.values():
                viewer.untold.append(step)
        self._show([*self.viewers[self.watching if self.watching is not None else min(self.viewers)].news(), ""])
        self._show([say_ending(story.setup, story.now)])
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
    request: Request, lineup: str, variant: str | None, log: Path | None, screen: Screen, listener: Callable[[], Any]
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
        players = _Players(plan, setup, listener)
        ready = [players.ready(strategy) if strategy else PERSON for strategy in seats]
        seating = Seating(setup, [tuple(ready[seat] for seat in side) for side in setup.sides.seats])
        story = stack.enter_context(call_interruptibly(lambda: Story(setup, seed, 0, 0, seating)))
        who = ", ".join(f"seat {seat}: {x.name if x else 'you'}" for seat, x in enumerate(seats, 1))
        screen.show(f"{setup.game.title}{f' with {rules}' * (rules != BASELINE)}, seed {seed}; {who}.")
        began = time.monotonic()
        if not _PlaySession(story, seats, players, screen).play():
            screen.show(STOPPED)
        elif log:
            minutes = None if any(seats) else max(1, round((time.monotonic() - began) / 60))
            _add_to_log(log, setup, _log_row(setup, story.now, rules, minutes), needed)
            screen.show(f"The game was added to {log}.")
