"""Which of a run's games have the market's trials."""

import math
from dataclasses import replace

from experiments.planning.config import Share
from experiments.planning.jobs import Job
from experiments.planning.lineups import Lineup
from experiments.planning.plan import Plan
from simulator.contract.setup import Setup
from simulator.drivers.offers import Offers
from simulator.files.documents import Shape
from simulator.script.probes.markets import market_of

USUAL_CARDS = 32  # a larger market gets as many more games


class MarketOptions(Shape):
    games: Share = "10%"


def watched_lineup(plan: Plan) -> Lineup | None:
    """The one that findings speak of, or else the strongest that is quick enough."""
    quick = [x for x in plan.lineups if all(own.compiled and not own.search for own in x.strategies)]
    if plan.lineups[0].mixed and plan.lineups[0] in quick:
        return plan.lineups[0]
    return max(quick, key=lambda lineup: lineup.skill, default=None)


def games_with_trials(plan: Plan, setup: Setup, most: float = math.inf) -> int:
    options: MarketOptions = plan.options("market")
    return round(min(most, plan.config.count(options.games)) * max(1, len(setup.in_deck) / USUAL_CARDS))


def with_offers(plan: Plan, job: Job, lineup: Lineup) -> Job:
    """The same games, with the market's trials if that line-up is the one to have them."""
    watched = watched_lineup(plan)
    if not (watched and watched.label == lineup.label and (market := market_of(plan.baseline))):
        return job
    return replace(job, probe=Offers(market, min(1.0, games_with_trials(plan, job.setup) / watched.games)))
