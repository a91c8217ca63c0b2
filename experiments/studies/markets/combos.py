"""Pairs of cards that are worth more together than apart. All pairs are screened, and the likeliest put to trials."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pydantic import Field

from experiments.planning.config import Share
from experiments.planning.lineups import Lineup
from experiments.planning.plan import FRESH_DEALS, Plan
from experiments.running.runner import Runner
from experiments.statistics.cells import Cell
from experiments.statistics.combos import combo_row, likeliest_pairs
from experiments.statistics.intervals import ratio
from experiments.stored.tables import BASELINE, Tables
from experiments.studies.markets.trials import watched_lineup
from experiments.studies.protocol import Outcome
from simulator.drivers.pairs import FINE, PairScreen, PairTrials
from simulator.engine.tally import MAX_GAME
from simulator.files.documents import Shape, Whole
from simulator.script.probes.markets import market_of

PILOT_GAMES = 10_000  # that tell how each role fares, and how widely scores spread
TRIAL_SHARE = 4  # the study's games are divided by this for the deals on which each pair is tried


class CombosOptions(Shape):
    games: Share = "100%"
    pairs: Whole = Field(default=6, ge=1, le=200)


class Combos:
    PARTS = ("taken", "dealt")
    notes: Sequence[str] = ()

    def __init__(self, plan: Plan, options: CombosOptions) -> None:
        self.plan, self.games, self.most = plan, plan.config.count(options.games), options.pairs

    def _among(self, runner: Runner, lineup: Lineup, pilot: Cell, market: int, sources: int) -> Outcome:
        plan, setup, tables = self.plan, self.plan.baseline, Tables()
        usual = ratio(FINE * pilot["role_paid"][0], pilot["cast"][0].sum(0).clip(1)) if plan.game.roles else [0]
        job = plan.job(setup, replace(lineup, games=self.games))
        runner.play([job := replace(job, probe=PairScreen(market, tuple(map(round, usual))))], "Screening pairs")
        screened = runner.cell(job)
        if not (pairs := likeliest_pairs(screened.tally.probed, self.most)):
            return Outcome(tables)
        job = plan.job(setup, replace(lineup, games=-(-self.games // TRIAL_SHARE)), FRESH_DEALS)
        runner.play([job := replace(job, probe=PairTrials(market, tuple(pairs)))], "Trying pairs")
        cell, names = runner.cell(job), setup.card_labels if market else list(setup.copies)
        for number, (one, other) in enumerate(pairs):
            if row := combo_row(cell, number, sources * len(pairs), pilot):
                game = MAX_GAME - int(screened.tally.examples[one, other])
                is_told = game < lineup.games and plan.config.precision is None  # only the run's own deals replay
                deal, rotation = divmod(game, job.rotations) if is_told else (-1, 0)
                about = {"card": names[one], "other": names[other], "how": self.PARTS[not market]}
                tables.add("combos", BASELINE, lineup.label, cell.games, **about, **row, deal=deal, rotation=rotation)
        return Outcome(tables)

    def run(self, runner: Runner) -> Iterator[Outcome]:
        plan, lineup = self.plan, watched_lineup(self.plan)
        market, is_asked = market_of(plan.baseline), bool(plan.config.studies)
        if not (lineup and (market or is_asked)):
            yield Outcome(Tables(), ["The combos study needs a compiled line-up other than search."] * is_asked)
            return
        pilot = runner.cell(plan.job(plan.baseline, replace(lineup, games=min(PILOT_GAMES, self.games))))
        there = {"taken": market, "dealt": (pilot["dealt"][0].sum(0) > 0).sum() > 2}
        parts, found = [part for part in plan.parts("combos", self.PARTS) if there[part]], False
        for part in parts:
            yield (outcome := self._among(runner, lineup, pilot, market * (part == "taken"), len(parts)))
            found |= bool(outcome.tables["combos"])
        if is_asked and not found:
            yield Outcome(Tables(), ["The combos study measured no pair: too few seats came to hold any two cards."])
