"""The heart of a run: every variant under every line-up, to a count or to a precision, and their tables."""

from dataclasses import replace

from experiments.planning.jobs import Job
from experiments.planning.plan import BASELINE, Lineup, Plan
from experiments.running.runner import Runner, cell_of
from experiments.statistics.comparing import comparable, compare, mark_agreement, pairing
from experiments.statistics.metrics import Cell
from experiments.statistics.rows import Tables, standard_rows

FIRST_STAGE = 1024  # deals


def widest_margin(cell: Cell) -> float:
    """The furthest that any seat's or strategy's interval reaches from its win rate."""
    rates = [*map(cell.seat, range(cell.players)), *map(cell.strategy, cell.strategies)]
    return max(abs(bound - rate.value) for rate in rates for bound in rate.interval())


class Balance:
    """`stages[lineup, variant]` lists the jobs that make up a cell: one, or several when playing to a precision."""

    def __init__(self, plan: Plan, runner: Runner) -> None:
        self.plan, self.runner = plan, runner
        self.stages: dict[tuple[str, str], list[Job]] = {}

    def play(self) -> None:
        plan = self.plan
        whole = {(x.label, name): plan.job(setup, x) for x in plan.lineups for name, setup in plan.variants.items()}
        if plan.config.precision is None:
            self.stages = {key: [job] for key, job in whole.items()}
            self.runner.play(list(whole.values()))
            return
        for lineup in plan.lineups:
            jobs = {key: job for key, job in whole.items() if key[0] == lineup.label}
            if not self._play_to_precision(jobs, plan.config.precision):
                plan.notes.append(
                    f"{lineup.label} reached its cap of {lineup.games:,} games before a precision of "
                    f"{plan.config.precision:g}. Raise games to get there."
                )

    def _play_to_precision(self, jobs: dict[tuple[str, str], Job], precision: float) -> bool:
        """All variants go on together, so they stay paired. The stages depend on the tallies alone."""
        done, goal, cap = 0, FIRST_STAGE, max(len(job.deals) for job in jobs.values())
        while done < cap:
            stage = {key: replace(job, deals=job.deals[done:goal]) for key, job in jobs.items()}
            for key, job in stage.items():
                self.stages.setdefault(key, []).append(job)
            self.runner.play(list(stage.values()), "Playing to the precision")
            widest = max(widest_margin(cell_of(self.runner, self.stages[key])) for key in jobs)
            if widest <= precision:
                return True
            done, goal = goal, int(goal * min(16, max(1.1, 1.02 * (widest / precision) ** 2)))
        return False

    def cell(self, lineup: Lineup, variant: str) -> Cell | None:
        """None if a stop came before any of its games."""
        jobs = self.stages.get((lineup.label, variant))
        cell = cell_of(self.runner, jobs) if jobs else None
        return cell if cell and cell.games else None

    def add_tables(self, tables: Tables) -> dict[str, dict[str, list[int]]]:
        """Add the rows, one cell at a time. Returns each cell's checksums by block, by which a replay is verified."""
        plan, players = self.plan, self.plan.baseline.players
        checks: dict[str, dict[str, list[int]]] = {}
        others = [setup.players for name, setup in plan.variants.items() if name != BASELINE]
        family = sum(len(comparable(plan.metrics_of(n, [x]), players, n)) for x in plan.lineups for n in others)
        for lineup in plan.lineups:
            baseline = self.cell(lineup, BASELINE)
            for name, setup in plan.variants.items():
                if not (cell := self.cell(lineup, name)):
                    continue
                place, metrics = (name, lineup.label, cell.games), plan.metrics_of(setup.players, [lineup])
                checks.setdefault(lineup.label, {})[name] = [
                    cell.deals,
                    *(cell.tally.blocks["checksum"] % 2**24).tolist(),
                ]
                for table, row in standard_rows(setup, cell, metrics):
                    tables.add(table, *place, **row)
                if name == BASELINE or not baseline:
                    continue
                for metric in comparable(metrics, players, setup.players):
                    if difference := compare(metric, baseline, cell, family, plan.tolerance):
                        tables.add("comparisons", *place, **difference)
                for row in pairing(baseline, cell):
                    tables.add("pairing", *place, **row)
        mark_agreement(tables["comparisons"])
        return checks
