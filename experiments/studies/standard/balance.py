"""The heart of a run: every variant under every line-up, to a count or to a precision, and their tables."""

import json
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from experiments.planning.jobs import Job
from experiments.planning.lineups import Lineup
from experiments.planning.plan import Plan
from experiments.running.runner import Runner
from experiments.statistics.cells import Cell
from experiments.statistics.comparing import compare, pairing, trainings_to_settle, with_agreement
from experiments.statistics.intervals import ALPHA, Estimate
from experiments.statistics.metrics import Metric
from experiments.statistics.rows import standard_rows
from experiments.statistics.symptoms import ENOUGH_TO_MISS, absent, came_up, grave_symptoms, symptom_row
from experiments.stored.folder import CHECKS
from experiments.stored.manifest import Subject, Symptom
from experiments.stored.tables import BASELINE, Row, Tables
from experiments.studies.markets.trials import with_offers
from experiments.studies.protocol import Outcome
from experiments.studies.standard.absences import still_absent
from experiments.studies.standard.player_tests import add_player_tests
from experiments.studies.standard.skill import SkillStudy
from simulator.contract.setup import Setup
from strategies.catalogue import MAX_TRAININGS

FIRST_STAGE, FIRST_PREVIEW = 1024, 128  # deals
PREVIEW_SECONDS = 0.4, 1.5  # of play before the second preview, and before a later one
MAIN, USUAL, EXTRA, EDITED = range(4)  # families of comparisons


def _family(lineup: Lineup, metric: Metric, edited: Collection[str]) -> int:
    """A few trainings make a strict interval very wide. So who wins, with trained players, is judged among few, and so
    is the worth of a card that the variant has `edited`."""
    if metric.subject == Subject.CARD_WORTH and metric.kind in edited:
        return EDITED
    if lineup.trainings and metric.subject in (Subject.SEAT_GAP, Subject.TABLE):
        return MAIN
    return EXTRA if metric.is_extra else USUAL


def _edited_cards(before: Setup, after: Setup) -> set[str]:
    old = dict(zip(before.card_labels, before.cards, strict=True))
    return {label for label, card in zip(after.card_labels, after.cards, strict=True) if old.get(label) != card}


def _results(cell: Cell) -> list[Estimate]:
    return [*map(cell.side, range(len(cell.sides))), *map(cell.strategy, cell.strategies)]


def _trainings_needed(cell: Cell, precision: float) -> int:
    """0 unless the luck of training alone keeps some result from the precision."""
    short = [result for result in _results(cell) if result.training_margin(ALPHA) > precision * cell.span]
    return max((trainings_to_settle(result, ALPHA, precision * cell.span) or 0 for result in short), default=0)


def widest_margin(cell: Cell) -> float:
    """The furthest that any side's or strategy's interval reaches from its result, as a share of the span."""
    return max(abs(bound - result.value) for result in _results(cell) for bound in result.interval()) / cell.span


class Balance:
    """The study that every run has. Unlike the others, it can also give its outcome after a stop.

    `stages[lineup, variant]` lists the jobs that make up a cell: one, or several when playing to a precision.
    """

    notes: Sequence[str] = ()

    def __init__(self, plan: Plan, options: None = None) -> None:
        self.plan = plan
        self.stages: dict[tuple[str, str], list[Job]] = {}
        self._stops: list[str] = []
        self._seen: set[tuple[Symptom, str]] = set()

    def _job(self, setup: Setup, lineup: Lineup) -> Job:
        job = self.plan.job(setup, lineup)
        return with_offers(self.plan, job, lineup) if "market" in self.plan.studies else job

    def run(self, runner: Runner) -> Outcome:
        plan = self.plan
        whole = {(x.label, name): self._job(setup, x) for x in plan.lineups for name, setup in plan.variants.items()}
        if plan.config.precision is None:
            self.stages = {key: [job] for key, job in whole.items()}
            runner.play(list(whole.values()))
        else:
            for lineup in plan.lineups:
                jobs = {key: job for key, job in whole.items() if key[0] == lineup.label}
                self._play_to_precision(runner, lineup, jobs, plan.config.precision)
        outcome = self._outcome(runner.cell)
        add_player_tests(plan, runner, outcome.tables, plan.variants)
        self._add_absences(runner, outcome)
        if len(plan.variants) > 1:
            played = {row["lineup"]: row["games"] for row in outcome.tables["seats"]}
            self._stops += SkillStudy(plan, runner, played).add_to(outcome.tables)
        return outcome

    def previews(self, runner: Runner, lineup: Lineup) -> Iterator[Outcome]:
        """A line-up's figures after ever more of its deals, which `run` need not play again. They compare nothing: a
        verdict at each look would be a false one more often than its interval says."""
        jobs = {name: self._job(setup, lineup) for name, setup in self.plan.variants.items()}
        runner.train([run for job in jobs.values() for run in job.all_training_runs])
        done, goal = 0, FIRST_PREVIEW
        while done < max(len(job.deals) for job in jobs.values()):
            began = time.monotonic()
            runner.play(list(jobs.values()), deals=goal)
            pace = (goal - done) / (time.monotonic() - began)
            tables, metrics = Tables(), dict[str, Metric]()
            for name, job in jobs.items():
                metrics |= self._add_figures(tables, name, lineup, runner.cell(job, finish=False))
            yield Outcome(tables, metrics=list(metrics.values()))
            done, goal = goal, goal + max(goal // 4, min(15 * goal, int(pace * PREVIEW_SECONDS[done > 0])))

    def _add_figures(self, tables: Tables, variant: str, lineup: Lineup, cell: Cell) -> dict[str, Metric]:
        """Returns the metrics of its cards."""
        setup = self.plan.variants[variant]
        of_cards = self.plan.card_metrics(setup)
        for table, row in standard_rows(cell, self.plan.metrics_of(setup, [lineup]) | of_cards):
            tables.add(table, variant, lineup.label, cell.games, **row)
        return of_cards

    def _add_absences(self, runner: Runner, outcome: Outcome) -> None:
        """What no line-up or variant ever came to. A grave symptom says enough."""
        lineup = max(self.plan.lineups, key=lambda lineup: lineup.games)
        if not (missing := absent(self.plan.baseline, self._seen)):
            return
        cell = runner.cell(self.stages[lineup.label, BASELINE])
        broken = {row["lineup"] for row in outcome.tables["symptoms"] if row["variant"] == BASELINE}
        if cell.games >= ENOUGH_TO_MISS and len(broken) < len(self.plan.lineups):
            for symptom, name in sorted(still_absent(self.plan, runner, missing), reverse=True):
                row = symptom_row(cell, symptom, cell.rate(0 * cell["games"]), name)
                outcome.tables.add("symptoms", BASELINE, lineup.label, cell.games, **row)

    def so_far(self, runner: Runner, seconds: float) -> Outcome:
        """What was played before a stop, or as much of it as can be tabled in so many seconds."""
        deadline = time.monotonic() + seconds
        return self._outcome(lambda jobs: runner.cell(jobs, finish=False) if time.monotonic() < deadline else None)

    def _play_to_precision(
        self, runner: Runner, lineup: Lineup, jobs: dict[tuple[str, str], Job], precision: float
    ) -> None:
        """All variants go on together, so they stay paired. The stages depend on the tallies alone."""
        what = "mean scores (as shares of two standard deviations)" if self.plan.game.best_score else "win rates"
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
                        f"{lineup.label} stopped early, after {games:,} of its {lineup.games:,} games: its {what} "
                        f"had reached the precision of {precision:g}."
                    )
                return
            if needed := max(_trainings_needed(runner.cell(self.stages[key]), precision) for key in jobs):
                self._stops.append(
                    f"{lineup.label} stopped short of a precision of {precision:g}: its {what} are known to within "
                    f"{widest:.2g}. More games cannot get there, since its {lineup.trainings} trainings differ too "
                    f"much. That takes about {needed:,} trainings, and up to {MAX_TRAININGS} are allowed. Raise "
                    "trainings or effort under [strategies.learned], or ask for less precision."
                )
                return
            done, goal = goal, int(goal * min(16, max(1.1, 1.02 * (widest / precision) ** 2)))
        self._stops.append(
            f"{lineup.label} reached its cap of {lineup.games:,} games before a precision of {precision:g}: its "
            f"{what} are known to within {widest:.2g}. Raise games to get there."
        )

    def _compared(self, lineup: Lineup, variant: str) -> list[Metric]:
        return self.plan.compared_metrics(self.plan.variants[variant], lineup)

    def _outcome(self, cell_of: Callable[[list[Job]], Cell | None]) -> Outcome:
        """Made one cell at a time. Its file holds each cell's checksums by block, by which a replay is verified."""
        plan, tables = self.plan, Tables()
        checks: dict[str, dict[str, list[int]]] = {}
        comparisons, of_cards = list[Row](), dict[str, Metric]()
        others = [name for name in plan.variants if name != BASELINE]
        edited = {name: _edited_cards(plan.baseline, plan.variants[name]) for name in others}
        families = Counter(
            _family(lineup, x, edited[name])
            for lineup in plan.lineups
            for name in others
            for x in self._compared(lineup, name)
        )
        if families[MAIN]:  # it and the usual family share one chance of a false verdict
            families[MAIN] *= 2
            families[USUAL] *= 2
        for lineup in plan.lineups:
            baseline = None
            for name in plan.variants:
                jobs = self.stages.get((lineup.label, name))
                if not (jobs and (cell := cell_of(jobs)) and cell.games):
                    continue
                place: Row = {"variant": name, "lineup": lineup.label, "games": cell.games}
                checksums = (cell.tally.blocks["checksum"] % 2**24).tolist()
                checks.setdefault(lineup.label, {})[name] = [cell.deals, *checksums]
                of_cards |= self._add_figures(tables, name, lineup, cell)
                for row in grave_symptoms(cell, pinned=lineup.mixed and not lineup.rotate):
                    tables.add("symptoms", **place, **row)
                self._seen |= came_up(cell)
                if name == BASELINE:
                    baseline = cell
                elif baseline:
                    for metric in self._compared(lineup, name):
                        size = families[_family(lineup, metric, edited[name])]
                        if difference := compare(metric, baseline, cell, size, plan.tolerance):
                            comparisons.append(place | difference)
                    for row in pairing(baseline, cell):
                        tables.add("pairing", **place, **row)
        for row in with_agreement(comparisons):
            tables.add("comparisons", **row)
        files = {CHECKS: json.dumps(checks, separators=(",", ":"))} if checks else {}
        return Outcome(tables, self._stops, files, list(of_cards.values()))
