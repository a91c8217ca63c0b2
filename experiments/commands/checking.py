"""Runs the invariant suite on a game in a process of its own, with bounds checks on, where a crash harms nothing."""

import contextlib
import linecache
import os
import pickle
import random
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from experiments.planning.inputs import GameOrigin, load_game
from simulator.contract.game import Game
from simulator.contract.setup import Setup
from simulator.drivers import invariants
from simulator.engine.seating import Player
from simulator.engine.tally import MAX_TURNS
from simulator.files.disk import cache_folder, digest, program_digest, write_atomically
from simulator.files.errors import PakliError
from simulator.files.sources import Source
from simulator.files.values import show
from simulator.jit import tracing
from strategies.catalogue import Strategy
from strategies.written.expressions import vocabulary
from strategies.written.files import Preference, StrategyFile, decisions

QUICK, THOROUGH = 3, 40  # rule sets besides the given one
STUCK_SECONDS = 15
_REFUSED = 3


def check_game(origin: GameOrigin, rules: Mapping[str, Any], rule_sets: int = THOROUGH) -> str:
    """What was checked, in words. Raises PakliError if anything fails."""
    environment = {**os.environ, "NUMBA_BOUNDSCHECK": "1", "PYTHONIOENCODING": "utf-8"}
    environment["PYTHONPATH"] = os.pathsep.join(str(Path(entry).resolve()) for entry in sys.path)
    command, task = [sys.executable, "-P", "-m", __name__], pickle.dumps((origin, dict(rules), rule_sets))
    done = subprocess.run(command, input=task, capture_output=True, env=environment, check=False)
    said = done.stdout.decode(errors="replace").rpartition("\0")[2].strip()
    if done.returncode == 0:
        return said
    last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    raise PakliError(said if done.returncode == _REFUSED else f"the check crashed (status {done.returncode}). {last}")


def check_if_new(origin: GameOrigin, rules: Mapping[str, Any], watcher: Any) -> None:
    """A user's game gets a quick check whenever it has changed."""
    if isinstance(origin, Source):
        passed = cache_folder() / "checked" / digest(origin, load_game(origin).key, program_digest("simulator"))
        if not passed.exists():
            watcher.say(f"Checking {origin.name}, which is new or edited.")
            check_game(origin, rules, QUICK)
            with contextlib.suppress(OSError):
                write_atomically(passed, b"")


def talker(game: Game) -> Player:
    """A player that works out every word of the vocabulary at every decision."""
    uses = [f"{name} == '{word.values[0]}'" if word.values else name for name, word in vocabulary(game).items()]
    entries = [Preference(decision=decision, score=use) for decision in decisions(game) for use in uses]
    return Strategy("every word", StrategyFile.model_construct(mistakes=0.5, prefer=entries)).player(game)


def _sampled_setups(game: Game, count: int) -> list[Setup]:
    generator, setups = random.Random(1), []
    for _ in range(50 * count):
        rules = {rule.name: rule.sample(generator) for rule in game.rules if generator.random() < 0.4}
        with contextlib.suppress(PakliError):
            setups.append(Setup(game, rules))
        if len(setups) == count:
            break
    return setups


class _Checker:
    """The child process. A watchdog ends it if compiled code never returns."""

    def __init__(self, origin: GameOrigin) -> None:
        self.file = origin.name if isinstance(origin, Source) else ""
        self.setup: Setup | None = None
        self.deadline = float("inf")
        tracing.trace_lines(self.file)
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while time.monotonic() < self.deadline:
            time.sleep(0.2)
        self.finish(self.located("the code does not come back. Look for a loop that never ends."), _REFUSED)

    def finish(self, text: str, status: int) -> None:
        print(f"\0{text}", flush=True)
        os._exit(status)

    def located(self, problem: str, running: bool = True) -> str:
        line, place = tracing.line.value, self.file and f"{self.file}: "
        if running and line:
            place = f"{self.file}, line {line}: "
            problem = problem.replace("\n", f"\n  {linecache.getline(self.file, line).strip()}\n", 1)
        given = self.setup.given if self.setup else {}
        rules = f"\nRules: {', '.join(f'{key}={show(value)}' for key, value in given.items())}" if given else ""
        return f"{'' if problem.startswith(self.file) else place}{problem}{rules}"

    def run(self, game: Game, rules: Mapping[str, Any], rule_sets: int) -> str:
        setups, thorough = [Setup(game, rules), *_sampled_setups(game, rule_sets)], rule_sets > QUICK
        invariants.prepare(setups[0], thorough)
        wordy, total = talker(game) if game.words or game.options else None, 0
        for seed, self.setup in enumerate(setups):
            self.deadline = time.monotonic() + STUCK_SECONDS
            states = invariants.check_invariants(self.setup, 64 if seed == 0 else 8, seed)
            if seed == 0 and (states["table"]["turns"] >= MAX_TURNS).all():
                raise PakliError(f"no game ended within {MAX_TURNS:,} turns. Does anything call finish()?")
            if thorough:
                invariants.check_drivers_agree(self.setup, states, seed)
            if wordy:
                total += len(invariants.check_invariants(self.setup, 8, seed, [wordy] * self.setup.players))
            total += len(states)
        missing = {
            "resample": "search",
            "progress": "card values by stage of the game",
            "words": "strategy words of its own",
        }
        off = "".join(f"\nWithout {part}, it has no {use}." for part, use in missing.items() if not getattr(game, part))
        return f"{game.title} passed: {total} games under {len(setups)} rule sets, watched with bounds checks on.{off}"


if __name__ == "__main__":
    game_origin, given_rules, sets = pickle.load(sys.stdin.buffer)
    checker = _Checker(game_origin)
    try:
        checker.finish(checker.run(load_game(game_origin), given_rules, sets), 0)
    except PakliError as failure:
        checker.finish(checker.located(str(failure), isinstance(failure.__cause__, IndexError)), _REFUSED)
