"""The market study. Its values come from trials within the run's own games, and it then tries fairer prices."""

from collections.abc import Iterator, Sequence

from experiments.planning.plan import FRESH_DEALS, Plan
from experiments.planning.variants import label_of
from experiments.running.runner import Runner
from experiments.statistics.market import market_in
from experiments.stored.tables import BASELINE, Tables
from experiments.studies.markets.pricing import Pricing
from experiments.studies.markets.trials import MarketOptions, watched_lineup
from experiments.studies.protocol import Outcome
from experiments.studies.standard.player_tests import add_player_tests
from simulator.files.errors import Interrupted, PakliError
from simulator.script.probes.markets import market_of


class MarketStudy:
    PARTS = ("values", "prices")
    notes: Sequence[str] = ()

    def __init__(self, plan: Plan, options: MarketOptions) -> None:
        self.plan = plan

    def _proposals(self, runner: Runner, pricing: Pricing) -> Outcome:
        tables, lineup, before = Tables(), pricing.lineup, pricing.market
        if not (prices := pricing.fair_prices()):
            for card in before.flagged:
                tables.add(
                    "prices", BASELINE, lineup.label, before.cell.games, **before.row(card), before=before.prices[card]
                )
            return Outcome(tables)
        job, label = pricing.job(prices, FRESH_DEALS), label_of(pricing.changes(prices))
        runner.play([job], "Checking the new prices")
        add_player_tests(self.plan, runner, tests := Tables(), {label: job.setup})
        if any(row["beaten"] for row in tests["player_tests"]):
            return Outcome(tables, ["No prices are proposed, since the learned bots did not master the new ones."])
        after = market_in(runner.cell(job))
        for card in sorted(after.values.keys() & {*before.flagged, *after.flagged}):
            tables.add("prices", label, lineup.label, after.cell.games, **after.row(card), before=before.prices[card])
        return Outcome(tables)

    def run(self, runner: Runner) -> Iterator[Outcome]:
        plan, lineup = self.plan, watched_lineup(self.plan)
        if not (lineup and market_of(plan.baseline)):
            why = "nobody chooses cards to gain" if lineup else "it needs a compiled line-up other than search"
            yield Outcome(Tables(), [f"The market study has nothing to measure: {why}."] * bool(plan.config.studies))
        elif plan.game.price_trait and "prices" in plan.parts("market", self.PARTS):
            try:
                yield self._proposals(runner, Pricing(plan, runner, lineup))
            except Interrupted:
                raise
            except PakliError as error:  # the designer never asked for these rules, so the run goes on
                yield Outcome(Tables(), [f"No prices are proposed, since the game fails with others: {error}"])
