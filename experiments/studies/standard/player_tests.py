"""Tests each table of learned players, under each variant: by its own challengers, and by the run's other players."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from experiments.planning.jobs import Job
from experiments.planning.lineups import Lineup
from experiments.planning.plan import FRESH_DEALS, Plan
from experiments.running.runner import Runner
from experiments.statistics.cells import Cell
from experiments.statistics.intervals import ALPHA, figures
from experiments.stored.tables import Row, Tables
from simulator.contract.setup import Setup
from simulator.files.names import unused
from strategies.catalogue import Strategy

MUCH = 0.05  # of a span: a gain over the fair share that leaves the table's figures in doubt
SHARE, FEWEST_GAMES, MOST_GAMES = 16, 1000, 8000  # a test plays this many times fewer games than the line-up


def match_jobs(plan: Plan, setup: Setup, challenger: Strategy, table: Strategy, games: int) -> list[Job]:
    """One match on fresh deals. Against the game itself, each of the two plays them as a whole table."""
    lineups = [[challenger], [table]] if setup.sides.against_game else [[challenger, table]]
    return [plan.job(setup, Lineup.of(*lineup, games=games), FRESH_DEALS) for lineup in lineups]


def match_result(runner: Runner, jobs: list[Job], alpha: float) -> tuple[Cell, Row, tuple[float, float]]:
    """The challenger's games, its columns, and the interval of its gain in spans.

    What is asked is whether these very players can be beaten. So the luck of their training is no part of the doubt.
    """
    cells = [runner.cell(job) for job in jobs]
    for own in cells:
        own.trainings = 0
    cell, usual = cells[0], cells[-1]
    result, fair = cell.strategy(cell.strategies[0]), usual.fair()
    gain = cell.lead(result, fair)
    low, high = (end / usual.span for end in gain.interval(alpha))
    return cell, cell.columns(result) | figures(gain, "gain") | {"fair": fair.value}, (low, high)


def _rivals(plan: Plan, table: Strategy) -> Iterator[tuple[str, Strategy]]:
    """By the name that a report gives them. Its own challengers have none."""
    yield "", replace(table, name=unused("challenger", [table.name]), is_challenger=True)
    seated = {own.name: own for lineup in plan.lineups for own in lineup.strategies}
    yield from ((name, x) for name, x in seated.items() if x.compiled and not (x.search or x.learned))


def add_player_tests(plan: Plan, runner: Runner, tables: Tables, variants: Mapping[str, Setup]) -> None:
    matches: dict[tuple[str, str, str], list[Job]] = {}
    for lineup in plan.lineups:
        if not lineup.mixed and (table := lineup.strategies[0]).learned and not table.learned.mistakes:
            games = max(FEWEST_GAMES, min(lineup.games // SHARE, MOST_GAMES))
            for variant, setup in variants.items():
                for name, rival in _rivals(plan, table):
                    matches[variant, lineup.label, name] = match_jobs(plan, setup, rival, table, games)
    runner = runner.without_diagnostics()
    runner.play([job for jobs in matches.values() for job in jobs], "Testing the players")
    for (variant, label, name), jobs in matches.items():
        cell, columns, (low, _) = match_result(runner, jobs, ALPHA / len(matches))
        tables.add("player_tests", variant, label, cell.games, **columns, rival=name, beaten=low > MUCH)
