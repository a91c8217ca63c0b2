"""The heart of a run: every variant under every line-up, to a count or to a precision, and their tables."""

import json
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from experiments.planning.jobs import Job
from experiments.planning.plan import Lineup, Plan
from experiments.running.runner import Runner
from experiments.statistics.comparing import comparable, compare, pairing, trainings_to_settle, with_agreement
from experiments.statistics.intervals import ALPHA, Estimate
from experiments.statistics.metrics import Cell
from experiments.statistics.rows import standard_rows
from experiments.stored.folder import CHECKS
from experiments.stored.tables import BASELINE, Row, Tables
from experiments.studies.protocol import Outcome
from strategies.catalogue import MAX_TRAININGS

FIRST_STAGE = 1024  # deals


def _win_rates(cell: Cell) -> list[Estimate]:
    return [*map(cell.seat, range(cell.players)), *map(cell.strategy, cell.strategies)]


def _trainings_needed(cell: Cell, precision: float) -> int:
    """0 unless the luck of training alone keeps some win rate from the precision."""
    short = [rate for rate in _win_rates(cell) if rate.training_margin(ALPHA) > precision]
    return max((trainings_to_settle(rate, ALPHA, precision) or 0 for rate in short), default=0)


def widest_margin(cell: Cell) -> float:
    """The furthest that any seat's or strategy's interval reaches from its win rate."""
    return max(abs(bound - rate.value) for rate in _win_rates(cell) for bound in rate.interval())


class Balance:
    """The study that every run has. Unlike the others, it can also give its outcome after a stop.

    `stages[lineup, variant]` lists the jobs that make up a cell: one, or several when playing to a precision.
    """

    notes: Sequence[str] = ()

    def __init__(self, plan: Plan, options: None = None) -> None:
        self.plan = plan
        self.stages: dict[tuple[str, str], list[Job]] = {}
        self._stops: list[str] = []

    def run(self, runner: Runner) -> Outcome:
        plan = self.plan
        whole = {(x.label, name): plan.job(setup, x) for x in plan.lineups for name, setup in plan.variants.items()}
        if plan.config.precision is None:
            self.stages = {key: [job] for key, job in whole.items()}
            runner.play(list(whole.values()))
        else:
            for lineup in plan.lineups:
                jobs = {key: job for key, job in whole.items() if key[0] == lineup.label}
                self._play_to_precision(runner, lineup, jobs, plan.config.precision)
        return self._outcome(runner.cell)

    def so_far(self, runner: Runner, seconds: float) -> Outcome:
        """What was played before a stop, or as much of it as can be tabled in so many seconds."""
        deadline = time.monotonic() + seconds
        return self._outcome(lambda jobs: runner.cell(jobs, finish=False) if time.monotonic() < deadline else None)

    def _play_to_precision(
        self, runner: Runner, lineup: Lineup, jobs: dict[tuple[str, str], Job], precision: float
    ) -> None:
        """All variants go on together, so they stay paired. The stages depend on the tallies alone."""
        done, goal, cap = 0, FIRST_STAGE, max(len(job.deals) for job in jobs.values())
        while done < cap:
            stage = {key: replace(job, deals=job.deals[done:goal]) for key, job in jobs.items()}
            for key, job in stage.items():
                self.stages.setdefault(key, []).append(job)
            runner.play(list(stage.values()), "Playing to the precision")
            widest = max(widest_margin(runner.cell(self.stages[key])) for key in jobs)
            if widest <= precision:
                if goal < cap:
                    games = runner.cell(self.stages[lineup.label, BASELINE]).games
                    self._stops.append(
                        f"{lineup.label} stopped early, after {games:,} of its {lineup.games:,} games: its win rates "
                        f"had reached the precision of {precision:g}."
                    )
                return
            if needed := max(_trainings_needed(runner.cell(self.stages[key]), precision) for key in jobs):
                self._stops.append(
                    f"{lineup.label} stopped short of a precision of {precision:g}: its win rates are known to within "
                    f"{widest:.2g}. More games cannot get there, since its {lineup.trainings} trainings differ too "
                    f"much. That takes about {needed:,} trainings, and up to {MAX_TRAININGS} are allowed. Raise "
                    "trainings or effort under [strategies.learned], or ask for less precision."
                )
                return
            done, goal = goal, int(goal * min(16, max(1.1, 1.02 * (widest / precision) ** 2)))
        self._stops.append(
            f"{lineup.label} reached its cap of {lineup.games:,} games before a precision of {precision:g}: its win "
            f"rates are known to within {widest:.2g}. Raise games to get there."
        )

    def _outcome(self, cell_of: Callable[[list[Job]], Cell | None]) -> Outcome:
        """Made one cell at a time. Its file holds each cell's checksums by block, by which a replay is verified."""
        plan, players, tables = self.plan, self.plan.baseline.players, Tables()
        checks: dict[str, dict[str, list[int]]] = {}
        comparisons: list[Row] = []
        others = Counter(setup.players for name, setup in plan.variants.items() if name != BASELINE)
        family = sum(
            times * len(comparable(plan.metrics_of(count, [lineup]), players, count))
            for lineup in plan.lineups
            for count, times in others.items()
        )
        cards = {name: plan.card_metrics(plan.baseline, x) for name, x in plan.variants.items() if name != BASELINE}
        card_family = len(plan.lineups) * sum(map(len, cards.values()))
        for lineup in plan.lineups:
            baseline = None
            for name, setup in plan.variants.items():
                jobs = self.stages.get((lineup.label, name))
                if not (jobs and (cell := cell_of(jobs)) and cell.games):
                    continue
                place: Row = {"variant": name, "lineup": lineup.label, "games": cell.games}
                metrics = plan.metrics_of(setup.players, [lineup])
                checksums = (cell.tally.blocks["checksum"] % 2**24).tolist()
                checks.setdefault(lineup.label, {})[name] = [cell.deals, *checksums]
                for table, row in standard_rows(setup, cell, metrics | plan.card_metrics(setup)):
                    tables.add(table, **place, **row)
                if name == BASELINE:
                    baseline = cell
                elif baseline:
                    for metric in [*comparable(metrics, players, setup.players), *cards[name].values()]:
                        among = card_family if metric.kind else family
                        if difference := compare(metric, baseline, cell, among, plan.tolerance):
                            comparisons.append(place | difference)
                    for row in pairing(baseline, cell):
                        tables.add("pairing", **place, **row)
        for row in with_agreement(comparisons):
            tables.add("comparisons", **row)
        return Outcome(tables, self._stops, {CHECKS: json.dumps(checks, separators=(",", ":"))} if checks else {})
