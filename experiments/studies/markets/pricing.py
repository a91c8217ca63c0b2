"""Looks for the price at which each flagged card would be worth what is usual."""

from collections.abc import Mapping
from dataclasses import replace

from experiments.planning.jobs import Job
from experiments.planning.lineups import Lineup
from experiments.planning.plan import Plan
from experiments.running.runner import Runner
from experiments.statistics.market import market_in
from experiments.studies.markets.trials import games_with_trials, with_offers
from simulator.contract.settings import CARD
from simulator.drivers.offers import Offers
from simulator.script.probes.markets import market_of

DEARER = 1.25  # times the highest price: the most that is proposed
MOST_GAMES = 10_000  # with trials, for a market of the usual size
TO_A_PRECISION = 100_000  # games in place of a cap, which the run may never reach


def _best(edges: Mapping[int, float]) -> int:
    return min(edges, key=lambda price: abs(edges[price]))


class Pricing:
    """Prices are by card number. `market` is the baseline's."""

    def __init__(self, plan: Plan, runner: Runner, lineup: Lineup) -> None:
        self.plan, self.runner, self.lineup = plan, runner.without_checks(), lineup
        own = replace(lineup, games=min(lineup.games, TO_A_PRECISION)) if plan.config.precision else lineup
        self.market = market_in(runner.cell(with_offers(plan, plan.job(plan.baseline, own), own)))

    def changes(self, prices: Mapping[int, int]) -> dict[str, int]:
        keys, trait = self.plan.baseline.edited.keys, self.plan.game.price_trait
        return {f"{CARD}{keys[card]}.{trait}": price for card, price in prices.items()}

    def job(self, prices: Mapping[int, int], first_deal: int, only: tuple[int, ...] = ()) -> Job:
        setup = self.plan.baseline.changed(self.changes(prices))
        lineup = replace(self.lineup, games=games_with_trials(self.plan, setup, MOST_GAMES))
        return replace(self.plan.job(setup, lineup, first_deal), probe=Offers(market_of(self.plan.baseline), 1.0, only))

    def _range(self) -> range:
        trait, prices = (
            self.plan.game.trait[self.plan.game.price_trait],
            [self.market.prices[n] for n in self.market.values],
        )
        most = max(max(prices) + 1, int(DEARER * max(prices)))
        return range(max(trait.low or 0, min(0, *prices)), min(trait.high or 0, most) + 1)

    def fair_prices(self) -> dict[int, int]:
        """Those that differ from the present ones. All are bisected in the same games, by the baseline's players."""
        market, now = self.market, self.market.prices
        if not (edges := {card: {now[card]: market.edges[card].value} for card in market.flagged}):
            return {}
        left, tried = dict.fromkeys(edges, self._range()), {card: now[card] for card in edges}
        while True:
            for card, price in tried.items():  # a price without a figure is one that hardly anyone can pay
                is_cheap = edges[card].get(price, -1) > 0
                left[card] = range(price + 1, left[card].stop) if is_cheap else range(left[card].start, price)
            best = {card: _best(own) for card, own in edges.items()}
            if not (tried := {card: prices[len(prices) // 2] for card, prices in left.items() if prices}):
                return {card: price for card, price in best.items() if price != now[card]}
            job = replace(self.job(best | tried, 0, tuple(tried)), taught_under=self.plan.baseline.given)
            self.runner.play([job], "Trying prices")
            for card, value in market_in(self.runner.cell(job)).values.items():
                edges[card][tried[card]] = value.value - market.usual(tried[card]).value
