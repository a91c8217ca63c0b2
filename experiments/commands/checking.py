"""Tests a game's code: the invariant suite, every optional part, and signs that it does not do what was meant."""

import functools
import json
import random
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import Any

from experiments.commands.editing import check_models, played_at_random, random_edits
from experiments.planning.identity import PLAYING_PACKAGES
from experiments.planning.inputs import GameOrigin, load_game
from experiments.planning.variants import label_of
from experiments.running.diagnostics import diagnostic_counts, game_warnings
from experiments.running.executors import call_interruptibly
from experiments.running.runner import ProgressListener
from simulator.contract.game import Game
from simulator.contract.setup import Setup
from simulator.drivers.hooks import probes
from simulator.drivers.invariants import check_invariants, check_repeatable
from simulator.engine.seating import Agent
from simulator.engine.tally import MAX_GAME, MAX_TURNS
from simulator.files.cache import recall, remember
from simulator.files.disk import digest, program_digest
from simulator.files.errors import PakliError
from simulator.files.programs import Program
from simulator.script.trials.leaks import look_for_leaks
from simulator.script.trials.lockstep import telling_how_to_debug
from simulator.script.trials.playouts import compare_with_python
from strategies.catalogue import Strategy
from strategies.written.expressions import TraitWord, vocabulary
from strategies.written.files import Preference, StrategyFile, decisions

QUICK, THOROUGH, EDITED = 3, 40, 20  # rule sets besides the given one. The last have random card edits too
MODELS = 8  # cards that the check tries as models
REPEATED_GAMES = 200
SURVEY_GAMES, SURVEY_TURNS = 20_000, 20_000_000  # whichever comes first
_WITHOUT = {"resample": "search", "progress": "card values by stage of the game", "words": "strategy words of its own"}
_VITAL = ("play", "resample", "words", "secrets", "uncompiled play")  # a fault in these stops a run before it starts
_RANDOM = Agent("random")


def talker(game: Game) -> Agent:
    """A player that works out every word of the vocabulary at every decision."""
    own = {name: word for name, word in vocabulary(game).items() if not isinstance(word, TraitWord)}
    uses = [f"{name} == '{word.values[0]}'" if word.values else name for name, word in own.items()]
    entries = [Preference(decision=decision, score=use) for decision in decisions(game) for use in uses]
    return Strategy("every word", StrategyFile.model_construct(mistakes=0.5, prefer=entries)).player(game)


class _Checker:
    """`faults` keeps the first fault in each part of the game. The other parts are still tried.

    A variant gets fewer games, and may well be one that never ends.
    """

    def __init__(self, first: Setup, thorough: bool, is_variant: bool = False) -> None:
        self.game, self.thorough, self.games, self.exchanges = first.game, thorough, 0, 0
        self.faults: dict[str, str] = {}
        self.warnings: list[str] = []
        self.notes: list[str] = []
        self.slips: list[str] = []
        self._is_variant, sampled = is_variant, THOROUGH if thorough else 0 if self.game.script or is_variant else QUICK
        self.setups = [first, *self._sampled(sampled)]
        for seed, setup in enumerate(self.setups):
            self._watch_and_talk(setup, seed)
        if thorough:
            self._try("play", self._survey, self.setups[0])
        if thorough and "play" not in self.faults and self.setups[0].size:
            self._edit_cards()
        if self.slips:
            self.warnings.append(
                f"It cannot be played under {len(self.slips)} of the random sets of rules and cards. If those make no "
                f"sense, narrow a range or refuse them in check(). The first: {self.slips[0]}"
            )

    def _watch_and_talk(self, setup: Setup, seed: int) -> None:
        sound = "play" not in self.faults
        self._try("play", self._watch, setup, seed)
        if "play" in self.faults:
            if sound and seed and self.game.script:  # a run under such rules would stop too, and mislead nobody
                self.slips.append(self.faults.pop("play"))
            return
        if self.game.script:  # its words are Pakli's own
            games = (20 if seed == 0 else 2) if self.thorough else 2 if self._is_variant else 4
            self._try("uncompiled play", compare_with_python, setup, games, seed)
            self._try("secrets", self._keep_secrets, setup, 3 * games, seed)
        elif self.game.words or self.game.options:
            self._try("words", self._talk, setup, seed)

    def _keep_secrets(self, setup: Setup, games: int, seed: int) -> None:
        self.exchanges += look_for_leaks(setup, games, seed)

    def _edit_cards(self) -> None:
        """A game with bare traits has not said what values they can take, so what goes wrong here is no fault."""
        kept, self.faults = self.faults, dict.fromkeys(self.faults, "")
        edited = self._sampled(EDITED, with_edits=True)
        for seed, setup in enumerate(edited, len(self.setups)):
            self._watch_and_talk(setup, seed)
            self._try("say_card", functools.partial(list, map(self.game.words_on, setup.cards)))
        models = {card.kind: key for key, card in self.setups[0].in_deck.items()}
        if "play" not in self.faults:
            self._try("new cards", check_models, self.setups[0], list(models.values())[:MODELS])
        found = {part: fault for part, fault in self.faults.items() if fault}
        self.setups += edited
        typed = self.game.has_typed_traits or self.game.script
        self.faults = kept | found if typed else kept
        if found and not typed:
            self.notes.append(f"Its cards cannot be changed freely: {next(iter(found.values()))}")

    def _try(self, part: str, function: Callable[..., object], *arguments: Any) -> None:
        if part not in self.faults:
            try:
                function(*arguments)
            except PakliError as error:
                self.faults[part] = str(error)

    def _sampled(self, count: int, with_edits: bool = False) -> list[Setup]:
        generator, setups, tried = random.Random(1), list[Setup](), [dict[str, Any]()]
        for _ in range(50 * count):
            rules = {rule.name: rule.sample(generator) for rule in self.game.rules if generator.random() < 0.4}
            try:
                rules |= random_edits(Setup(self.game, rules), generator) if with_edits else {}
                if rules not in tried:
                    tried.append(rules)
                    setups.append(Setup(self.game, rules))
            except PakliError as error:
                if error.__cause__ and self.thorough:  # a crash, and no refusal
                    self.faults.setdefault("setting up", f"{error}\nRules: {label_of(rules)}")
            if len(setups) == count:
                break
        return setups

    def _watch(self, setup: Setup, seed: int) -> None:
        parts = probes(self.game, with_wording=self.thorough or not self.game.script)  # a script's is Pakli's own
        watchers = [functools.partial(self._try, part, probe) for part, probe in parts.items()]
        with telling_how_to_debug(setup, seed):
            states = check_invariants(setup, 64 if seed == 0 and not self._is_variant else 8, seed, probes=watchers)
        self.games += len(states)
        if self._is_variant:
            return
        endless = int((states["table"]["turns"] >= MAX_TURNS).sum())
        if seed == 0 and endless == len(states):
            raise PakliError(f"no game ended within {MAX_TURNS:,} turns. Does anything call finish()?")
        if seed == 0 or self.thorough:
            games = REPEATED_GAMES if seed == 0 and not endless else len(states)
            self._try("chance", check_repeatable, setup, games, seed, _RANDOM, self.thorough)
        if endless and setup.given and self.thorough and not self.warnings and not setup.changes_cards:
            self.warnings.append(
                f"Some games never end under {label_of(setup.given)}: {endless} of {len(states)} were stopped after "
                f"{MAX_TURNS:,} turns."
            )

    def _talk(self, setup: Setup, seed: int) -> None:
        wordy = talker(self.game)
        self.games += len(check_invariants(setup, 8, seed, [wordy]))
        if seed == 0 and not self._is_variant:
            self._try("chance", check_repeatable, setup, 16, seed, wordy, False)

    def _survey(self, setup: Setup) -> None:
        """Many more games than can be watched move by move, for what is rare."""
        with telling_how_to_debug(setup, 1):
            tally = played_at_random(setup, SURVEY_GAMES, SURVEY_TURNS)
        self.games += tally.games
        self.warnings += game_warnings(diagnostic_counts(tally, setup))
        if unfinished := int(tally.blocks["endings"][:, -1].sum()):
            turns = int(tally.examples[:, 0].nonzero()[0][-1])
            deal = MAX_GAME - int(tally.examples[turns, 0])
            self.warnings.append(
                f"Some games never end: under random play, {unfinished:,} of {tally.games:,} were stopped unfinished, "
                f"with no winner. The longest was deal {deal}, of {turns:,} turns."
            )


def _name_of_check(origin: Program, setup: Setup) -> str:
    code = origin.name, origin.contents_digest, setup.game.key, program_digest(*PLAYING_PACKAGES)
    return digest(code, setup.values, setup.contents)


def check_game(origin: GameOrigin) -> str:
    """What was checked, in words, with any warnings. Raises PakliError with every fault that was found."""
    game = load_game(origin)
    if not game.checked:
        game = replace(game)  # a new declaration of a built-in game, which gets the index checks like any other
    (setup := Setup(game)).check_names()
    checker = call_interruptibly(lambda: _Checker(setup, thorough=True))
    lines = [f"Warning: {warning}" for warning in checker.warnings]
    notes = [*checker.notes, *(origin.notes if isinstance(origin, Program) else ())]
    notes += [note for sheet in game.sheets for note in (*sheet.table.warnings, *sheet.table.notes)]
    lines += [f"Note: {note}" for note in notes]
    if checker.faults:
        faults = [f"Fault in {part}: {fault}" for part, fault in checker.faults.items()]
        raise PakliError("\n\n".join([f"{game.title} failed the check.", *faults, *lines]))
    if isinstance(origin, Program) and not game.key.nonce:  # its first run need not check it again
        remember("checked", _name_of_check(origin, setup), b"[]")
    verdict = "passed, with warnings" if checker.warnings else "passed"
    lines.insert(0, f"{game.title} {verdict}: {checker.games:,} games under {len(checker.setups)} rule sets.")
    if game.script:
        secrets = f"no secret showed in {checker.exchanges:,} positions with something hidden changed"
        secrets = secrets if checker.exchanges else "nothing hidden could be changed to test its secrets"
        lines.insert(1, f"It plays the same compiled and uncompiled, and {secrets}.")
    missing = [part for part in _WITHOUT if not getattr(game, part) and not (game.script and part == "words")]
    return "\n".join(lines + [f"Without {part}, it has no {_WITHOUT[part]}." for part in missing])


class Checks:
    """A user's game gets a quick check under each set of rules that it is to play, unless it has passed just that one.

    Faults that a run can live with come as `warnings`.
    """

    def __init__(self, origin: GameOrigin, listener: ProgressListener) -> None:
        self.origin, self.listener, self.warnings = origin, listener, dict[str, None]()
        self._passed: set[str] = set()
        self._has_said = False

    def require(self, setup: Setup) -> None:
        """The first rules are the run's own, and any others are variants."""
        if isinstance(self.origin, str) or (name := _name_of_check(self.origin, setup)) in self._passed:
            return
        is_variant = bool(self._passed)
        kept_as = digest(name, "as a variant") if is_variant else name
        stored = recall("checked", name) or recall("checked", kept_as)
        warnings = json.loads(stored) if stored else self._warnings(self.origin, setup, is_variant)
        if not (stored or setup.game.key.nonce):
            remember("checked", kept_as, json.dumps(warnings).encode())
        self._passed.add(name)
        self.warnings |= dict.fromkeys(warnings)

    def _warnings(self, program: Program, setup: Setup, is_variant: bool) -> list[str]:
        if not self._has_said:
            self.listener.say(f"Checking {program.name}, which is new or edited, or has new rules.")
            self._has_said = True
        faults = call_interruptibly(lambda: _Checker(setup, thorough=False, is_variant=is_variant)).faults
        for part in _VITAL:
            if part in faults:
                raise PakliError(faults[part])
        return [f"The check found a fault in {part}: {fault.splitlines()[0]}" for part, fault in faults.items()]

    def of(self, setups: Collection[Setup]) -> list[str]:
        """Also of their new cards. Returns the warnings."""
        for setup in setups:
            self.require(setup)
        _check_new_cards(setups)
        return list(self.warnings)


def _check_new_cards(setups: Iterable[Setup]) -> None:
    """A user's game must treat each new card as it treats its model, or the card's figures would mean nothing."""
    tried: set[str] = set()
    for setup in setups:
        if setup.game.checked and (models := sorted(set(setup.edited.models.values()) - tried)):
            call_interruptibly(functools.partial(check_models, setup, models))
            tried.update(models)
