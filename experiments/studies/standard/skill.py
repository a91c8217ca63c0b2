"""For a comparison: what skill is worth under each variant, and what each does to a table that has none."""

from collections.abc import Iterator, Mapping

from experiments.planning.jobs import Job
from experiments.planning.lineups import Lineup
from experiments.planning.plan import Plan
from experiments.running.runner import Runner
from experiments.statistics.cells import Cell
from experiments.statistics.comparing import comparable, compare, difference
from experiments.statistics.intervals import Estimate, figures
from experiments.statistics.metrics import gain_metric
from experiments.stored.manifest import RANDOM_SKILL, Subject
from experiments.stored.tables import BASELINE, Row, Tables
from simulator.files.errors import Interrupted, PakliError
from strategies.catalogue import Strategy

SHARE, MOST_GAMES = 4, 250_000  # it plays this many times fewer games than the line-up did, up to a limit


class SkillStudy:
    """`played` has the number of games of each line-up."""

    def __init__(self, plan: Plan, runner: Runner, played: Mapping[str, int]) -> None:
        self.plan, self.runner, self.random = plan, runner, plan.catalogue["random"]
        everyone = [(strategy, lineup) for lineup in plan.lineups for strategy in lineup.strategies]
        self.best, lineup = max(everyone, key=lambda pair: pair[0].skill)
        self.games = max(1, min(played[lineup.label] // SHARE, MOST_GAMES))

    def _jobs(self, *strategies: Strategy) -> dict[str, Job]:
        """Against the game itself, the first fills the table."""
        return {
            name: self.plan.job(setup, Lineup.of(*strategies[: len(setup.sides)], games=self.games))
            for name, setup in self.plan.variants.items()
        }

    def _reward(self, skilled: Job, blind: Job) -> tuple[Cell, Estimate]:
        cell = self.runner.cell(skilled)
        if cell.sides.against_game:
            return cell, cell.lead(cell.fair(), self.runner.cell(blind).fair())
        return cell, cell.edge(cell.strategy(self.best.name))

    def _rewards(self, blind: Mapping[str, Job]) -> Iterator[tuple[str, str, Cell, Row]]:
        jobs = self._jobs(self.best, self.random)
        self.runner.play([*jobs.values(), *(x for x in blind.values() if x.setup.sides.against_game)], "Skill and luck")
        usual, before = self._reward(jobs[BASELINE], blind[BASELINE])
        metric = gain_metric(self.plan.game, "skill", Subject.STRATEGY_EDGE, "the reward for skill", lambda cell: None)
        for name, job in jobs.items():
            cell, reward = self._reward(job, blind[name])
            yield "skill", name, cell, {"strategy": self.best.name, **figures(reward), "unit": metric.unit}
            if name != BASELINE and (row := difference(metric, (before, reward), (usual, cell), len(jobs) - 1, {})):
                yield "skill_changes", name, cell, row

    def _at_random(self, blind: Mapping[str, Job]) -> Iterator[tuple[str, str, Cell, Row]]:
        plan = self.plan
        self.runner.play(list(blind.values()), "The variants under random play")
        usual, before = self.runner.cell(blind[BASELINE]), plan.metrics_of(plan.baseline, [])
        for name, job in list(blind.items())[1:]:
            cell = self.runner.cell(job)
            metrics = comparable(before, plan.metrics_of(job.setup, []), len(usual.sides) != len(cell.sides))
            for metric in metrics:
                if row := compare(metric, usual, cell, len(metrics) * (len(blind) - 1), plan.tolerance):
                    yield "skill_changes", name, cell, row

    def add_to(self, tables: Tables) -> list[str]:
        """Returns notes. A fault that only random players meet must not cost the run its results."""
        if self.best.skill == RANDOM_SKILL:
            return []
        blind, levels = self._jobs(self.random), {lineup.skill for lineup in self.plan.lineups} - {0}
        try:
            rows = [*self._rewards(blind), *(self._at_random(blind) if levels == {self.best.skill} else ())]
        except Interrupted:
            raise
        except PakliError as error:
            return [f"Skill was not measured, since random play fails: {str(error).splitlines()[0]}"]
        for table, name, cell, row in rows:
            tables.add(table, name, ",".join(cell.strategies), cell.games, **row)
        return []
