"""Checks the simulation against a log of real games. docs/playing.md gives the method."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from experiments.planning.lineups import Lineup
from experiments.planning.plan import Plan
from experiments.running.runner import Runner
from experiments.statistics.cells import Cell
from experiments.statistics.intervals import ALPHA, t_factor
from experiments.statistics.metrics import NUMBER, RATE
from experiments.stored.tables import Row, Tables
from experiments.studies.protocol import Outcome
from experiments.studies.standard.logs import (
    ENDING,
    MINUTES,
    ROUNDS,
    SEATED,
    TURNS,
    WINNER,
    WINNING_ROLES,
    Evenings,
    evenings_in,
    read_log,
)
from simulator.contract.game import Game
from simulator.contract.seats.casting import ALWAYS, NEVER, SOMETIMES
from simulator.files.errors import PakliError, noting, within
from simulator.sheets.records import about_rows

LOGS = 20_000  # that are drawn from the simulated games
MOST_GAMES = 200_000  # for a set of rules that only the log has
FEWEST_FOR_PACE = 2


@dataclass(frozen=True)
class Measure:
    """The mean of something that each logged game has. `counts[n]` simulated games had the value n."""

    name: str
    label: str
    unit: str
    logged: list[int]
    counts: np.ndarray

    def row(self, cell: Cell, family: int) -> Row:
        """Each made-up log first draws the chances themselves, since the simulated games give those only roughly."""
        values = np.flatnonzero(self.counts) if self.unit == NUMBER else np.arange(2)
        weights = self.counts[values] * cell.deals / cell.games + (self.unit == RATE) / 2
        luck, size, batches = np.random.default_rng(0), len(self.logged), 20
        drawn = (luck.multinomial(size, luck.dirichlet(weights, LOGS // batches)) @ values for _ in range(batches))
        sums, observed = np.sort(np.concatenate(list(drawn))), sum(self.logged)

        def ends(alpha: float) -> tuple[float, float]:
            beyond = int(LOGS * alpha / 2)
            return sums[beyond] / size, sums[-1 - beyond] / size

        (low, high), (least, most) = ends(ALPHA), ends(ALPHA / family)
        verdict = "higher" if observed / size > most else "lower" if observed / size < least else "agrees"
        expected = self.counts @ np.arange(len(self.counts)) / self.counts.sum()
        row = {"metric": self.name, "logged": size, "observed": observed / size, "expected": expected}
        row |= {"low": low, "high": high, "adjusted_low": least, "adjusted_high": most, "verdict": verdict}
        surprise = (observed - sums.mean()) / max(sums.std(), 0.5)
        return row | {"surprise": surprise, "label": self.label, "unit": self.unit}


def _share(name: str, label: str, logged: Iterable[bool], hits: int, among: int) -> Measure:
    return Measure(name, label, RATE, list(map(int, logged)), np.array([max(0, among - hits), hits]))


def _wins(evenings: Evenings, cell: Cell, cast: tuple[int, ...]) -> Iterator[Measure]:
    """Where some winners are known only by seat and others only by role, games without one fit neither, and go."""
    game, sides = evenings.setup.game, evenings.setup.sides
    by_seat, by_role = (evenings.all_of(column) for column in (WINNER, WINNING_ROLES))
    among = cell.games
    if not cast and any(by_role) and any(by_seat):
        by_seat, by_role, among = [*filter(None, by_seat)], [*filter(None, by_role)], cell["won"][0]
    for side, seats in enumerate(sides.seats if cast or any(by_seat) or not any(by_role) else ()):
        holder, name = ("side", sides.names[side]) if sides.names else ("seat", str(side + 1))
        own = (
            ("win_rate", "the win rate") if sides.against_game else (f"{holder}_{name}", f"{holder} {name}'s win rate")
        )
        yield _share(*own, (side in winners for winners in by_seat), cell["wins"][0, seats[0]], among)
    for role, name in enumerate(game.roles):
        logged = [role in winners for winners in by_role]
        if cast.count(role) == 1:
            wins = cell["wins"][0, cast.index(role)]
            yield _share(f"{game.role_word}_{name}", f"{name}'s win rate", logged, wins, among)
        elif not cast and any(by_role) and not game.best_score:
            wins = cell["role_paid"][0, role]
            yield _share(f"wins_of_{name}", f"the share of games that {name} wins", logged, wins, among)


def _measures(evenings: Evenings, cell: Cell, cast: tuple[int, ...]) -> Iterator[Measure]:
    game = evenings.setup.game
    yield from _wins(evenings, cell, cast)
    for unit in (TURNS, ROUNDS) if game.has_rounds else (TURNS,):
        yield Measure(unit, f"the length in {unit}", NUMBER, evenings.all_of(unit), cell.tally.histograms(unit).sum(1))
    for number, ending in enumerate(game.ending_names):
        logged, hits = (own == ending for own in evenings.all_of(ENDING)), cell["endings"][0, number]
        yield _share(f"ending_{ending}", f"the share of '{ending}' endings", logged, hits, cell.games)


def _pooled(parts: Iterable[Measure]) -> Iterator[Measure]:
    """One of each name. The simulated games of each match-up count by its share of the log."""
    by_name: dict[str, list[Measure]] = {}
    for part in (part for part in parts if part.logged and part.counts.any()):
        by_name.setdefault(part.name, []).append(part)
    for own in by_name.values():
        logged, counts = [value for part in own for value in part.logged], np.zeros(max(len(x.counts) for x in own))
        weights = [len(part.logged) / len(logged) / part.counts.sum() for part in own]  # of one simulated game
        for weight, part in zip(weights, own, strict=True):
            counts[: len(part.counts)] += weight * part.counts
        games = 1 / sum(weight**2 * part.counts.sum() for weight, part in zip(weights, own, strict=True))
        yield replace(own[0], logged=logged, counts=counts * games) if own[1:] else own[0]


def _pace(played: dict[str, Evenings], cells: dict[str, Cell]) -> Row | None:
    """All the time over all the turns. Where turns were not counted, those of the simulated games stand in."""
    timed = [(game, cells[name]) for name, own in played.items() for game in own.games if MINUTES in game]
    counted = [(game, cell) for game, cell in timed if TURNS in game]
    used = counted if len(counted) >= FEWEST_FOR_PACE else timed
    if len(used) < FEWEST_FOR_PACE:
        return None
    seconds = np.array([60 * game[MINUTES] for game, _ in used])
    turns = np.array([game.get(TURNS) or cell["turns"][0] / cell.games for game, cell in used])
    pace = seconds.sum() / turns.sum()
    spread = max((seconds - pace * turns).std(ddof=1), 60 / math.sqrt(12))  # no less than that of rounding to minutes
    margin = t_factor(len(used), ALPHA) * spread / math.sqrt(len(used)) / turns.mean()
    figures = {"seconds_per_turn": pace, "low": max(0, pace - margin), "high": pace + margin}
    return {"logged": len(used), **figures, "turns_counted": used is counted}


def _doubts_of_roles(played: dict[str, Evenings], game: Game) -> Iterator[str]:
    word, why = game.role_word, f"a {game.role_word} for each seat, so that cell is not used."
    yield from about_rows([row for own in played.values() for row in own.unread], f"lacks {why}", f"lack {why}")
    if bare := sum(bool(x.get(WINNING_ROLES)) and SEATED not in x for own in played.values() for x in own.games):
        taken = "so those winners are not used" if game.best_score else "so they are taken to be drawn at random"
        yield (
            f"for {bare:,} of its games it does not say which {word}s met, {taken}. "
            f"List them by seat in a column '{word}s'."
        )


class Playtests:
    def __init__(self, plan: Plan, options: None = None) -> None:
        name = str(plan.config.playtests)
        with within(plan.name), within("playtests"):
            log = read_log(plan.inputs.data(name), name, plan.game)
            with noting(log.decoding), within(name):
                self.plan, self.played = plan, evenings_in(log, plan)
                if not any(game for own in self.played.values() for game in own.games):
                    raise PakliError("it lists no games. Add a row for each, with its winner, length or ending.")
                for own in self.played.values():
                    for lineup in plan.lineups:
                        lineup.teams_for(own.setup)
        self.notes, self._doubts = list(log.notes), list(log.warnings)
        self._doubts += [f"{name}: {doubt}" for doubt in _doubts_of_roles(self.played, plan.game)]
        if ROUNDS in log.columns and not plan.game.has_rounds:
            self._doubts.append(f"{name}: its rounds are not used, since {plan.game.title} counts only turns.")

    def _cells(self, runner: Runner, lineup: Lineup) -> dict[str, Cell]:
        """Those of the run's own variants are played already, unless it went by a precision."""
        fewer = replace(lineup, games=min(lineup.games, MOST_GAMES))
        ready = self.plan.variants if self.plan.config.precision is None else ()
        jobs = {name: self.plan.job(x.setup, lineup if name in ready else fewer) for name, x in self.played.items()}
        runner.play(list(jobs.values()), "The rules of the playtests")
        return {name: runner.cell(job) for name, job in jobs.items()}

    def _of_casts(self, runner: Runner, lineup: Lineup, evenings: Evenings, usual: Cell) -> Iterator[Measure]:
        """Each logged match-up is played as it was seated, by the usual players if they have met it."""
        home, groups, jobs = evenings.setup, evenings.by_cast(), {}
        lineup = replace(lineup, games=math.ceil(min(lineup.games, MOST_GAMES) / len(groups)))
        for number, cast in enumerate(filter(None, groups)):
            mirror = ALWAYS if len(set(cast)) < min(len(cast), len(home.game.roles)) else NEVER
            is_known = not home.casting.pinned and home.casting.mirror in (SOMETIMES, mirror)
            job = self.plan.job(groups[cast].setup, lineup, number * lineup.games)
            jobs[cast] = replace(job, taught_under=home.given) if is_known else job
        runner.play(list(jobs.values()), "The match-ups of the playtests")
        for cast, own in groups.items():
            yield from _measures(own, runner.cell(jobs[cast]) if cast else usual, cast)

    def run(self, runner: Runner) -> Iterator[Outcome]:
        tables = Tables()
        for lineup in self.plan.lineups:
            cells = self._cells(runner, lineup)
            parts = {name: self._of_casts(runner, lineup, own, cells[name]) for name, own in self.played.items()}
            found = [(name, measure) for name, own in parts.items() for measure in _pooled(own)]
            for name, measure in found:
                tables.add("playtests", name, lineup.label, cells[name].games, **measure.row(cells[name], len(found)))
            if pace := _pace(self.played, cells):
                tables.add("pace", next(iter(cells)), lineup.label, min(x.games for x in cells.values()), **pace)
        yield Outcome(tables, self._doubts)
