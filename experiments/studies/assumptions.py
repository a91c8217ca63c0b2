"""Plays the other readings of every assumed rule, and ranks the rules by how much they move the results."""

from experiments.planning.plan import Plan, label_of
from experiments.running.runner import Runner, cell_of
from experiments.statistics.comparing import compare
from experiments.statistics.rows import Tables
from simulator.files.errors import PakliError
from simulator.files.values import show

WATCHED = ("turns", "rounds", "choices", "comebacks", "ending_unfinished")


class Assumptions:
    def __init__(self, plan: Plan) -> None:
        self.plan, options, self.readings = plan, plan.config.assumptions, []
        self.lineup = plan.study_lineup(options.lineup, options.games)
        for rule in plan.game.rules:
            for value in rule.plausible if rule.source == "assumed" and rule.name != "players" else ():
                if value != plan.baseline.values[rule.name]:
                    try:
                        self.readings.append((rule.name, value, plan.baseline.changed({rule.name: value})))
                    except PakliError as error:
                        plan.notes.append(f"The reading {label_of({rule.name: value})} is left out: {error}")
        if not self.readings:
            plan.notes.append("The assumptions study has nothing to play: no assumed rule has another reading.")

    def run(self, runner: Runner, tables: Tables) -> None:
        plan, lineup = self.plan, self.lineup
        if not self.readings:
            return
        jobs = [plan.job(setup, lineup) for setup in (plan.baseline, *(setup for *_, setup in self.readings))]
        runner.play(jobs, "Assumptions")
        baseline, metrics = cell_of(runner, jobs[0]), plan.metrics_of(plan.baseline.players, [lineup])
        watched = [m for name, m in metrics.items() if name in WATCHED or name.startswith(("seat_", "win_"))]
        impacts = dict.fromkeys((rule for rule, *_ in self.readings), 0.0)
        for (rule, value, _), job in zip(self.readings, jobs[1:], strict=True):
            cell = cell_of(runner, job)
            same = cell.same_games(baseline)
            for metric in watched:
                if row := compare(metric, baseline, cell, len(watched) * len(self.readings), plan.tolerance):
                    # The least that the metric surely moves, in tolerances, so that noise ranks nothing.
                    impact = max(0, row["adjusted_low"], -row["adjusted_high"]) / (row["tolerance"] or 0.01)
                    impacts[rule] = max(impacts[rule], impact)
                    extra = {"rule": rule, "reading": show(value), "impact": impact, "same_games": same}
                    tables.add("assumptions", label_of({rule: value}), lineup.label, cell.games, **row, **extra)
        for row in tables["assumptions"]:
            row["rank"] = 1 + sum(impact > impacts[row["rule"]] for impact in impacts.values())
        tables["assumptions"].sort(key=lambda row: row["rank"])
