"""Checks the simulation against a log of real games. docs/playing.md gives the method."""

import math
from collections.abc import Iterator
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
    TURNS,
    WINNER,
    WINNING_ROLES,
    Evenings,
    evenings_in,
    read_log,
)
from simulator.contract.game import Game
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


def _role_measures(evenings: Evenings, cell: Cell) -> Iterator[Measure]:
    """Where the log says who met, a role's chance is that of its games against the same rivals. Where it names only
    winners, the roles are taken to come up as they do in the simulation."""
    game, results = evenings.setup.game, evenings.all_of(WINNING_ROLES)
    met = [(won, cast) for won, cast in results if cast and len(set(cast)) == len(cast)]
    bare = [won for won, cast in results if not cast]
    for role, name in enumerate(game.roles if not game.best_score else ()):
        metric, own = f"{game.role_word}_{name}", [(won, cast) for won, cast in met if role in cast]
        pairs = [(role, other) for _, cast in own for other in cast if cell["met"][0, role, other] and other != role]
        if pairs:
            games = [cell["met"][0][pair] for pair in pairs]
            chance = np.mean([cell["met_paid"][0][pair] for pair in pairs] / np.array(games))
            counts = np.array([1 - chance, chance]) * min(games)
            yield Measure(metric, f"{name}'s win rate", RATE, [int(role in won) for won, _ in own], counts)
        if any(bare):
            wins = min(cell["role_paid"][0, role], cell.games)
            logged, counts = [int(role in won) for won in bare], np.array([cell.games - wins, wins])
            yield Measure(f"wins_of_{name}", f"the share of games that {name} wins", RATE, logged, counts)


def _measures(evenings: Evenings, cell: Cell) -> Iterator[Measure]:
    game, sides, blocks = evenings.setup.game, evenings.setup.sides, cell.tally.blocks

    def share(name: str, label: str, logged: list[bool], hits: np.ndarray) -> Measure:
        return Measure(name, label, RATE, list(map(int, logged)), np.array([cell.games - hits.sum(), hits.sum()]))

    for side, seats in enumerate(sides.seats):
        holder, name = ("side", sides.names[side]) if sides.names else ("seat", str(side + 1))
        own = (
            ("win_rate", "the win rate") if sides.against_game else (f"{holder}_{name}", f"{holder} {name}'s win rate")
        )
        yield share(*own, [side in winners for winners in evenings.all_of(WINNER)], blocks["wins"][:, seats[0]])
    yield from _role_measures(evenings, cell)
    for unit in (TURNS, ROUNDS) if game.has_rounds else (TURNS,):
        yield Measure(unit, f"the length in {unit}", NUMBER, evenings.all_of(unit), cell.tally.histograms(unit).sum(1))
    for number, ending in enumerate(game.ending_names):
        logged = [own == ending for own in evenings.all_of(ENDING)]
        yield share(f"ending_{ending}", f"the share of '{ending}' endings", logged, blocks["endings"][:, number])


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
    if any(won and not cast for own in played.values() for won, cast in own.all_of(WINNING_ROLES)):
        taken = "so its winners are not used" if game.best_score else "so they are taken to be drawn at random"
        yield f"it does not say which {word}s met, {taken}. List them by seat in a column '{word}s'."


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

    def run(self, runner: Runner) -> Outcome:
        tables = Tables()
        for lineup in self.plan.lineups:
            cells = self._cells(runner, lineup)
            found = [(name, x) for name, own in self.played.items() for x in _measures(own, cells[name]) if x.logged]
            for name, measure in found:
                tables.add("playtests", name, lineup.label, cells[name].games, **measure.row(cells[name], len(found)))
            if pace := _pace(self.played, cells):
                tables.add("pace", next(iter(cells)), lineup.label, min(x.games for x in cells.values()), **pace)
        return Outcome(tables, self._doubts)
