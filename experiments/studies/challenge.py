"""How far to trust the players: a challenger starts from `learned`, trains against each table, and then plays it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from experiments.planning.config import Share
from experiments.planning.plan import FRESH_DEALS, Lineup, Plan
from experiments.running.runner import Runner
from experiments.statistics.comparing import verdict
from experiments.statistics.intervals import ALPHA, figures
from experiments.statistics.metrics import Cell
from experiments.stored.tables import BASELINE, Row, Tables
from experiments.studies.cards import move_labels
from experiments.studies.protocol import Outcome
from simulator.engine.tally import named_moves
from simulator.files.documents import Shape
from simulator.files.names import unused
from strategies.catalogue import SERIOUS_EFFORT, Strategy

HOLDS = 0.03  # a table that yields no more than this over the fair share has no large weakness
OUTPLAYED = 0.01  # a challenger that ends this far below it was too weak to be a test
HABIT_SHARE = 4  # the study's games are divided by this for counting what the two sides choose
FEWEST_USES = 0.02  # per game, for a mean turn to be worth comparing


class ChallengeOptions(Shape):
    games: Share = "25%"


class Challenge:
    def __init__(self, plan: Plan, options: ChallengeOptions) -> None:
        self.plan, catalogue = plan, plan.catalogue
        self.notes: list[str] = []
        self.matches: dict[str, Lineup] = {}
        learner = catalogue.learning.model_copy(update={"mistakes": 0.0})
        for lineup in (lineup for lineup in plan.lineups if not lineup.mixed):
            table = lineup.strategies[0]
            quick = table.compiled and not table.search
            if not quick:
                self.notes.append(
                    f"The challenger to {table.name} is plain learned: that table is too slow to train against."
                )
            challenger = Strategy(unused("challenger", [table.name]), learned=learner, rival=table if quick else None)
            games = plan.config.count(options.games)
            self.matches[lineup.label] = Lineup.of(
                challenger, table, games=games if quick else min(games, lineup.games)
            )
        if not self.matches:
            self.notes.append("The challenge study has nothing to play: it needs a line-up of one strategy.")

    def run(self, runner: Runner) -> Outcome:
        plan, tables = self.plan, Tables()
        jobs = {label: plan.job(plan.baseline, match, FRESH_DEALS) for label, match in self.matches.items()}
        watched = {
            label: replace(job, deals=job.deals[: math.ceil(len(job.deals) / HABIT_SHARE)], habits=True)
            for label, job in jobs.items()
            if job.compiled
        }
        runner.play([*jobs.values(), *watched.values()], "Challenge")
        for label, job in jobs.items():
            cell, (challenger, table) = runner.cell(job), self.matches[label].strategies
            rate = cell.strategy(challenger.name)
            gain = cell.edge(rate)
            low, high = gain.interval(ALPHA / len(jobs))
            able = plan.catalogue.learning.effort >= SERIOUS_EFFORT and high > -OUTPLAYED
            found = "holds" if able and high <= HOLDS else "beaten" if low > 0 else "unclear"
            columns = figures(gain, "gain") | {"win_rate": rate.value, "fair": cell.fair().value}
            facts = {"strategy": table.name, "verdict": found, "trained": bool(challenger.rival)}
            tables.add("challenge", BASELINE, label, cell.games, **columns, **facts)
        for label, job in watched.items():
            cell = runner.cell(job)
            for row in self._habits(cell):
                tables.add("habits", BASELINE, label, cell.games, **row)
        return Outcome(tables)

    def _habits(self, cell: Cell) -> Iterator[Row]:
        """Each side's uses of a choice per seat and game, and the mean turn on which they come."""
        setup, compared = self.plan.baseline, list[Any]()
        seats = (1, cell.players - 1)
        choices = [*setup.copies, *move_labels(setup, named_moves(setup.game))]
        for number, choice in enumerate(choices):
            uses, turns = (cell[field][:, :, number] for field in ("uses", "use_turns"))
            often = [cell.mean(uses[:, side], scale=1 / seats[side]) for side in range(2)]
            if uses[0].any():
                compared.append((choice, number < len(setup.copies), "uses", *often))
            if min(estimate.value for estimate in often) >= FEWEST_USES:
                when = [cell.mean(turns[:, side], uses[:, side]) for side in range(2)]
                compared.append((choice, number < len(setup.copies), "turn", *when))
        for choice, is_card, measure, own, theirs in compared:
            low, high = (own - theirs).interval(ALPHA / len(compared))
            yield {
                **{"choice": choice, "is_card": is_card, "measure": measure},
                **{"theirs": theirs.value, "challengers": own.value},
                **figures(own - theirs, "difference"),
                "verdict": verdict(low, high, max(0.01, 0.05 * theirs.value)),
            }
