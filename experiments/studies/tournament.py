"""Each strategy against a field of each other one, with the seats rotated on the same deals."""

import itertools

from pydantic import Field

from experiments.planning.config import Share
from experiments.planning.jobs import Job
from experiments.planning.plan import Lineup, Plan
from experiments.running.runner import Runner
from experiments.statistics.intervals import ALPHA, Estimate, average, figures
from experiments.stored.tables import BASELINE, Tables
from experiments.studies.protocol import Outcome
from simulator.files.documents import Names, Shape
from simulator.files.errors import PakliError
from strategies.catalogue import LADDER, LEARNED

OFF_LADDER_SHARE = 16  # search plays this many times fewer games against all but the strategy below it
FEWEST_DEALS = 10

Pair = tuple[str, str]


class TournamentOptions(Shape):
    games: Share = "5%"
    search_games: Share = "0.2%"
    strategies: Names | None = Field(default=None, min_length=2, max_length=30)


class Tournament:
    def __init__(self, plan: Plan, options: TournamentOptions) -> None:
        self.plan, self.options, catalogue = plan, options, plan.catalogue
        self.notes: list[str] = []
        everyone = [*catalogue.ready, *(strategy.name for lineup in plan.lineups for strategy in lineup.strategies)]
        self.strategies = {catalogue[name].name: catalogue[name] for name in options.strategies or everyone}
        if len(self.strategies) < 2:
            raise PakliError("a tournament needs two different strategies. Name them under [tournament] strategies.")
        if not plan.game.resample and not options.strategies:
            self.notes.append(f"The tournament goes without search: {plan.game.title} has no resample verb.")
        self.steps = list(itertools.pairwise(name for name in LADDER if name in self.strategies))
        self.quick = [name for name, strategy in self.strategies.items() if not strategy.search]
        self.fixed = [name for name in self.quick if not self.strategies[name].learned]
        if LEARNED in catalogue.standard and LEARNED in self.strategies:
            self.steps += [(name, LEARNED) for name in LADDER if name in self.fixed][-1:]

    def _job(self, one: str, field: str) -> Job:
        plan, options = self.plan, self.options
        games = plan.config.count(options.games)
        if one not in self.quick or field not in self.quick:
            duel = plan.baseline.players == 2
            headline = (field, one) in self.steps or (duel and (one, field) in self.steps) or len(self.strategies) == 2
            games = plan.config.count(options.search_games)
            games = (
                games if headline else max(games // OFF_LADDER_SHARE, min(games, FEWEST_DEALS * plan.baseline.players))
            )
        pair = sorted((one, field)) if plan.baseline.players == 2 else (one, field)  # a duel serves both sides
        return plan.job(plan.baseline, Lineup.of(*(self.strategies[name] for name in pair), games=games))

    def run(self, runner: Runner) -> Outcome:
        tables = Tables()
        pairs = [*itertools.permutations(self.strategies, 2), *((name, name) for name in self.quick)]
        jobs = {pair: self._job(*pair) for pair in pairs}
        runner.play(list(jobs.values()), "Tournament")
        rates: dict[Pair, Estimate] = {}
        games: dict[Pair, int] = {}
        fairs: dict[Pair, Estimate] = {}
        for pair, job in jobs.items():
            cell = runner.cell(job)
            rates[pair], games[pair], fairs[pair] = cell.strategy(pair[0]), cell.games, cell.fair()

        verdicts = {}
        for (one, field), rate in rates.items():
            low, high = (rate - fairs[one, field]).interval(ALPHA / len(pairs))
            verdicts[one, field] = "" if one == field else "beats" if low > 0 else "loses" if high < 0 else "unclear"
            columns = {"strategy": one, "field": field, **figures(rate, "win_rate"), "fair": fairs[one, field].value}
            tables.add(
                "tournament", BASELINE, f"{one},{field}", games[one, field], **columns, verdict=verdicts[one, field]
            )
        for weaker, stronger in self.steps:
            for one, field, side in ((stronger, weaker, "stronger"), (weaker, stronger, "weaker")):
                columns = {
                    "weaker": weaker,
                    "stronger": stronger,
                    "alone": side,
                    **figures(rates[one, field], "win_rate"),
                }
                tables.add(
                    "ladder", BASELINE, f"{one},{field}", games[one, field], **columns, fair=fairs[one, field].value
                )

        beats = {(a, b) for (a, b), found in verdicts.items() if found == "beats" and verdicts[b, a] != "beats"}
        for a, b, c in itertools.permutations(self.strategies, 3):
            if a < min(b, c) and {(a, b), (b, c), (c, a)} <= beats:
                fewest = min(games[a, b], games[b, c], games[c, a])
                tables.add("cycles", BASELINE, f"{a},{b},{c}", fewest, first=a, second=b, third=c)
        self._rank(tables, rates, games, beats)
        return Outcome(tables)

    def _rank(self, tables: Tables, rates: dict[Pair, Estimate], games: dict[Pair, int], beats: set[Pair]) -> None:
        """By the mean win rate over the same fields for all. Those of search have too few games to be among them,
        and those of learners would bring the luck of training into every figure."""
        styles = [name for name in self.fixed if name not in LADDER]
        fields = {
            name: self.fixed or self.quick or [other for other in self.strategies if other != name]
            for name in self.strategies
        }
        means = {name: average([rates[name, field] for field in fields[name]]) for name in self.strategies}
        for rank, name in enumerate(sorted(means, key=lambda name: -means[name].value), 1):
            rivals = [other for other in styles if other != name]
            tables.add(
                "ranking", BASELINE, name, sum(games[name, field] for field in fields[name]), strategy=name, rank=rank,
                **figures(means[name], "win_rate"), beats=sum(one == name for one, _ in beats),
                dominant=name in styles and bool(rivals) and all((name, rival) in beats for rival in rivals),
                style=name in styles, about=self.strategies[name].about,
            )  # fmt: skip
