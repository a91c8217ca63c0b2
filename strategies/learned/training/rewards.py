"""What a finished game is worth to each seat of a learner: about 0 at worst and 1 at best, and the same to partners."""

import math
from typing import Any, NamedTuple

from simulator.contract.cards import UNFINISHED
from simulator.contract.records import Rules, State, record
from simulator.contract.setup import Setup
from simulator.engine.moves import Engine
from simulator.engine.referee import winning_seats
from simulator.jit.compiling import kernel

LONG_GAME = 250  # in work. In one much shorter, the win alone says enough of each move
LEAD_SPAN = 5  # typical leads from the worst reward for standing to the best

SEEN = record(dict.fromkeys(("leads", "squared_leads", "winners_leads", "wins"), float))


class Typical(NamedTuple):
    """Of the games last played: their work and turns, and how far a side ends from the mean standing or the `centre`.

    `lead` is 0 if winners do not tend to end ahead. Then the standings are no guide.
    """

    work: float = 0.0
    turns: float = 0.0
    lead: float = 0.0
    centre: float = 0.0

    def after(self, setup: Setup, is_race: bool, games: int, work: int, turns: int, *seen: float) -> "Typical":
        (leads, squared_leads, winners_leads, wins), by_score = seen, is_race or setup.game.best_score
        if not (by_score or setup.sides.against_game):
            return Typical(work / games, turns / games, math.sqrt(squared_leads / games) if winners_leads > 0 else 0.0)
        mean = leads / games
        spread = math.sqrt(max(0.0, squared_leads / games - mean * mean))
        misleads = not by_score and 0 < wins < games and winners_leads < wins * mean
        return Typical(
            work / games, turns / games, 0.0 if misleads else max(spread, self.lead, 0.1), self.centre + mean
        )

    def scales(self, setup: Setup, shaping: float) -> tuple[float, float, float]:
        """The share of the reward that comes from the standing, the reward for each point of it, and the centre.

        `shaping` is that share in a long game, and against the game itself, where a beginner may never win.
        """
        length = 1.0 if setup.sides.against_game else min(1.0, self.work / LONG_GAME)
        if not self.lead:
            return 0.0, 0.0, self.centre
        return shaping * length * length, 1 / (LEAD_SPAN * self.lead), self.centre

    def span(self, setup: Setup) -> float:
        """The payoff that counts as much as a whole win: two standard deviations, as in an even game."""
        return 2 * self.lead if setup.game.best_score else 1.0


def rewarder(engine: Engine) -> Any:
    referee, facts = engine.referee, engine.facts
    ahead, sides, side_of, captain = referee.ahead, referee.sides, referee.side_of, referee.captain

    @kernel
    def reward(rewards: Any, state: State, rules: Rules, is_race: bool, scales: Any, seen: Any) -> None:
        """A draw is worth a fair share, and a score is never capped, so that a gamble is taken at its worth.

        An unfinished game is worth nothing, so that stalling never pays.
        """
        (shaping, per_point, mean), by_score = scales, is_race or facts(rules).by_score != 0
        count, winners, stalled = sides(rules), winning_seats(state), state.table.ending == UNFINISHED
        for side in range(0 if by_score or count == 1 else count):
            mean += ahead(state, rules, side) / count
        for side in range(count):
            lead, won = ahead(state, rules, side) - mean, (winners >> captain(rules, side)) & 1
            placed = 0.5 + lead * per_point
            if by_score:
                worth = min(placed, 0.0) if stalled else placed
            else:
                result = 1.0 * won if winners or stalled or count == 1 else 1 / count
                worth = (1 - shaping) * result + shaping * max(0.0, min(1.0, placed))
            for seat in range(rules.players):
                if side_of(rules, seat) == side:
                    rewards[seat] = worth
            seen.leads += lead / count
            seen.squared_leads += lead * lead / count
            seen.winners_leads += lead * won
            seen.wins += won

    return reward
