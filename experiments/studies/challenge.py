"""How far to trust the players: a challenger starts from `learned`, trains against each table, and then plays it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from experiments.planning.config import Share
from experiments.planning.plan import Plan
from experiments.running.runner import Runner
from experiments.statistics.cells import Cell
from experiments.statistics.comparing import verdict
from experiments.statistics.intervals import ALPHA, figures
from experiments.stored.tables import BASELINE, Row, Tables
from experiments.studies.cards import move_labels
from experiments.studies.protocol import Outcome
from experiments.studies.standard.player_tests import match_jobs, match_result
from simulator.drivers.habits import Habits
from simulator.engine.tally import named_moves
from simulator.files.documents import Shape
from simulator.files.names import unused
from strategies.catalogue import SERIOUS_EFFORT, Strategy

HOLDS = 0.03  # a table that yields no more than this over the fair share, in spans, has no large weakness
OUTPLAYED = 0.01  # a challenger that ends this far below it was too weak to be a test
HABIT_SHARE = 4  # the study's games are divided by this for counting what the two sides choose
FEWEST_USES = 0.02  # per game, for a mean turn to be worth comparing


class ChallengeOptions(Shape):
    games: Share = "25%"


class Challenge:
    def __init__(self, plan: Plan, options: ChallengeOptions) -> None:
        self.plan, catalogue = plan, plan.catalogue
        self.notes: list[str] = []
        self.matches: dict[str, tuple[Strategy, Strategy, int]] = {}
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
            self.matches[lineup.label] = challenger, table, games if quick else min(games, lineup.games)
        if not self.matches:
            self.notes.append("The challenge study has nothing to play: it needs a line-up of one strategy.")

    def run(self, runner: Runner) -> Iterator[Outcome]:
        plan, tables = self.plan, Tables()
        jobs = {label: match_jobs(plan, plan.baseline, *match) for label, match in self.matches.items()}
        watched = {
            label: [
                replace(job, deals=job.deals[: math.ceil(len(job.deals) / HABIT_SHARE)], probe=Habits()) for job in own
            ]
            for label, own in jobs.items()
            if all(job.compiled for job in own)
        }
        runner.play([job for own in (*jobs.values(), *watched.values()) for job in own], "Challenge")
        for label, own in jobs.items():
            challenger, table, _ = self.matches[label]
            cell, columns, (low, high) = match_result(runner, own, ALPHA / len(jobs))
            able = plan.catalogue.learning.effort >= SERIOUS_EFFORT and high > -OUTPLAYED
            found = "holds" if able and high <= HOLDS else "beaten" if low > 0 else "unclear"
            facts = {"strategy": table.name, "verdict": found, "trained": bool(challenger.rival)}
            tables.add("challenge", BASELINE, label, cell.games, **columns, **facts)
        for label, own in watched.items():
            cells = [runner.cell(job) for job in own]
            for row in self._habits(cells):
                tables.add("habits", BASELINE, label, cells[0].games, **row)
        yield Outcome(tables)

    def _habits(self, cells: list[Cell]) -> Iterator[Row]:
        """The challenger's and the table's uses of a choice per side and game, and the mean turn on which they come."""
        setup, compared = self.plan.baseline, list[Any]()
        teams = [(cell, n, cell.lineup.count(name)) for cell in cells for n, name in enumerate(cell.strategies)]
        choices = [*setup.copies, *move_labels(setup, named_moves(setup.game))]
        for number, choice in enumerate(choices):
            uses, turns = ([cell[field][:, n, number] for cell, n, _ in teams] for field in ("uses", "use_turns"))
            often = [cell.mean(own, scale=1 / sides) for (cell, _, sides), own in zip(teams, uses, strict=True)]
            if any(own[0] for own in uses):
                compared.append((choice, number < len(setup.copies), "uses", *often))
            if min(estimate.value for estimate in often) >= FEWEST_USES:
                when = [cell.mean(turns[n], uses[n]) for n, (cell, *_) in enumerate(teams)]
                compared.append((choice, number < len(setup.copies), "turn", *when))
        for choice, is_card, measure, own, theirs in compared:
            low, high = (own - theirs).interval(ALPHA / len(compared))
            yield {
                **{"choice": choice, "is_card": is_card, "measure": measure},
                **{"theirs": theirs.value, "challengers": own.value},
                **figures(own - theirs, "difference"),
                "verdict": verdict(low, high, max(0.01, 0.05 * theirs.value)),
            }
