"""What a tuning's proposal does besides meeting its goals."""

from collections import Counter
from collections.abc import Sequence

from experiments.planning.plan import FRESH_DEALS, Plan
from experiments.planning.variants import label_of
from experiments.running.runner import Runner
from experiments.statistics.comparing import compare, with_agreement
from experiments.statistics.rows import standard_rows
from experiments.statistics.symptoms import grave_symptoms
from experiments.stored.tables import BASELINE, Row, Tables
from experiments.studies.tuning.goals import Goal, cells_for
from experiments.studies.tuning.space import Changes

KEPT = ("metrics", "sides", "cards", "leaders", "market")


def effects_of(plan: Plan, runner: Runner, goals: Sequence[Goal], changes: Changes, share: float) -> Tables:
    """The proposal as a variant that is named by its changes, on the deals that confirmed it."""
    tables, label, comparisons = Tables(), label_of(changes), list[Row]()
    jobs = {name: cells_for(plan, goals, own, share, FRESH_DEALS) for name, own in ((BASELINE, {}), (label, changes))}
    setups = {BASELINE: plan.baseline, label: plan.baseline.changed(changes)}
    compared = {lineup.label: plan.compared_metrics(setups[label], lineup) for lineup in plan.lineups}
    families = Counter(metric.is_extra for metrics in compared.values() for metric in metrics)
    for lineup in plan.lineups:
        cells = {name: runner.cell(own[BASELINE, lineup.label]) for name, own in jobs.items()}
        for name, cell in cells.items():
            for table, row in standard_rows(cell, plan.metrics_of(setups[name], [lineup])):
                if table in KEPT:
                    tables.add(table, name, lineup.label, cell.games, **row)
            for row in grave_symptoms(cell, pinned=lineup.mixed and not lineup.rotate):
                tables.add("symptoms", name, lineup.label, cell.games, **row)
        for metric in compared[lineup.label]:
            if change := compare(metric, cells[BASELINE], cells[label], families[metric.is_extra], plan.tolerance):
                comparisons.append({"variant": label, "lineup": lineup.label, "games": cells[label].games} | change)
    for row in with_agreement(comparisons):
        tables.add("comparisons", **row)
    return tables
