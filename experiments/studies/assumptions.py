"""Plays the other readings of every assumed rule, and ranks the rules by how much they move the results."""

from collections.abc import Iterator
from dataclasses import replace

from experiments.planning.config import AnyLineup, Share
from experiments.planning.plan import Plan
from experiments.planning.variants import label_of
from experiments.running.runner import Runner
from experiments.statistics.comparing import compare
from experiments.statistics.metrics import Metric
from experiments.stored.manifest import Subject
from experiments.stored.tables import UNFINISHED_METRIC, Tables
from experiments.studies.protocol import Outcome
from simulator.files.documents import Shape
from simulator.files.errors import PakliError
from simulator.files.values import show

_RESULTS = (Subject.SEAT, Subject.SIDE, Subject.SEAT_GAP, Subject.TABLE, Subject.ROLE_GAP, Subject.STRATEGY)


class AssumptionsOptions(Shape):
    games: Share = "25%"
    lineup: AnyLineup | None = None


def _is_watched(metric: Metric) -> bool:
    if metric.subject in _RESULTS:
        return True
    return metric.subject != Subject.EVENT and metric.name in (
        "turns",
        "rounds",
        "choices",
        "comebacks",
        UNFINISHED_METRIC,
    )


class Assumptions:
    def __init__(self, plan: Plan, options: AssumptionsOptions) -> None:
        self.plan, self.readings = plan, []
        self.notes: list[str] = []
        self.lineup = plan.study_lineup(options.lineup, options.games)
        overridden: dict[str, bool] = {}
        for rule in plan.game.rules:
            for value in rule.plausible if rule.source == "assumed" and rule.name != "players" else ():
                if plan.baseline.overrides({rule.name: value}):
                    overridden[rule.name] = True
                elif value != plan.baseline.values[rule.name]:
                    try:
                        self.lineup.teams_for(setup := plan.baseline.changed({rule.name: value}))
                        self.readings.append((rule.name, value, setup))
                    except PakliError as error:
                        self.notes.append(f"The reading {label_of({rule.name: value})} is left out: {error}")
        if overridden:
            self.notes.append(f"The readings of {', '.join(overridden)} are left out: the cards as set override them.")
        if not self.readings:
            self.notes.append("The assumptions study has nothing to play: no assumed rule has another reading.")

    def run(self, runner: Runner) -> Iterator[Outcome]:
        plan, lineup, tables, rows = self.plan, self.lineup, Tables(), []
        if not self.readings:
            return
        of_deck, jobs = {plan.game.deck_rule(kind) for kind in plan.baseline.copies}, [plan.job(plan.baseline, lineup)]
        jobs += [replace(plan.job(setup, lineup), is_light=rule in of_deck) for rule, _, setup in self.readings]
        runner.play(jobs, "Assumptions")
        baseline, metrics = runner.cell(jobs[0]), plan.metrics_of(plan.baseline, [lineup])
        watched = list(filter(_is_watched, metrics.values()))
        impacts = dict.fromkeys((rule for rule, *_ in self.readings), 0.0)
        for (rule, value, _), job in zip(self.readings, jobs[1:], strict=True):
            cell = runner.cell(job)
            same = cell.same_games(baseline)
            own = plan.metrics_of(job.setup, [lineup])
            for metric in (metric for metric in watched if metric.name in own):
                if row := compare(metric, baseline, cell, len(watched) * len(self.readings), plan.tolerance):
                    # The least that the metric surely moves, in tolerances, so that noise ranks nothing.
                    impact = max(0, row["adjusted_low"], -row["adjusted_high"]) / (row["tolerance"] or 0.01)
                    impacts[rule] = max(impacts[rule], impact)
                    extra = {"rule": rule, "reading": show(value), "impact": impact, "same_games": same}
                    rows.append({"variant": label_of({rule: value}), "games": cell.games, **row, **extra})
        ranks = {rule: 1 + sum(other > own for other in impacts.values()) for rule, own in impacts.items()}
        for row in sorted(rows, key=lambda row: ranks[row["rule"]]):
            tables.add("assumptions", lineup=lineup.label, rank=ranks[row["rule"]], **row)
        yield Outcome(tables)
