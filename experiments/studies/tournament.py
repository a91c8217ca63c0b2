"""Each strategy against a field of each other one, through the sides on the same deals, and as a partner."""

import itertools
import math
from collections.abc import Iterator

from pydantic import Field

from experiments.planning.config import Share
from experiments.planning.jobs import Job
from experiments.planning.lineups import Lineup
from experiments.planning.plan import Plan
from experiments.running.runner import Runner
from experiments.statistics.cells import Cell
from experiments.statistics.intervals import ALPHA, Estimate, average, figures
from experiments.stored.tables import BASELINE, Row, Tables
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
        plan, options, sides = self.plan, self.options, len(self.plan.baseline.sides)
        games = plan.config.count(options.games)
        if one not in self.quick or field not in self.quick:
            headline = (field, one) in self.steps or (sides == 2 and (one, field) in self.steps)
            games = plan.config.count(options.search_games)
            if not (headline or len(self.strategies) == 2 or sides == 1):
                games = max(games // OFF_LADDER_SHARE, min(games, FEWEST_DEALS * sides))
        pair = [one] if sides == 1 else sorted((one, field)) if sides == 2 else (one, field)  # a duel serves both
        return plan.job(plan.baseline, Lineup.of(*(self.strategies[name] for name in pair), games=games))

    def run(self, runner: Runner) -> Iterator[Outcome]:
        tables = Tables()
        (self._against_game if self.plan.baseline.sides.against_game else self._against_rivals)(runner, tables)
        if self.plan.baseline.sides.scale > 1:
            self._partners(runner, tables)
        yield Outcome(tables)

    def _against_game(self, runner: Runner, tables: Tables) -> None:
        """Each strategy is a whole table, on the same deals."""
        jobs = {name: self._job(name, name) for name in self.strategies}
        runner.play(list(jobs.values()), "Tournament")
        cells, beats = {name: runner.cell(job) for name, job in jobs.items()}, set[Pair]()
        results = {name: cell.fair() for name, cell in cells.items()}
        order = sorted(results, key=lambda name: -self.plan.game.score_sign * results[name].value)
        for stronger, weaker in itertools.combinations(order, 2):
            gain = cells[stronger].lead(results[stronger], results[weaker])
            games = min(cells[stronger].games, cells[weaker].games)
            clear = gain.interval(ALPHA / math.comb(len(order), 2))[0] > 0
            beats |= {(stronger, weaker)} if clear else set()
            columns = {"weaker": weaker, "stronger": stronger, **figures(gain, "gain")}
            tables.add("steps", BASELINE, stronger, games, **columns, verdict="beats" if clear else "unclear")
        self._rank(tables, cells[order[0]], results, {name: cell.games for name, cell in cells.items()}, beats)

    def _against_rivals(self, runner: Runner, tables: Tables) -> None:
        pairs = [*itertools.permutations(self.strategies, 2), *((name, name) for name in self.quick)]
        jobs = {pair: self._job(*pair) for pair in pairs}
        runner.play(list(jobs.values()), "Tournament")
        results: dict[Pair, Estimate] = {}
        games: dict[Pair, int] = {}
        columns: dict[Pair, Row] = {}
        verdicts = {}
        for pair, job in jobs.items():
            cell, (one, field) = runner.cell(job), pair
            results[pair], games[pair] = cell.strategy(one), cell.games
            columns[pair] = cell.columns(results[pair]) | {"fair": cell.fair().value}
            verdict = cell.edge(results[pair]).verdict(len(pairs), "loses", "unclear", "beats")
            verdicts[pair] = "" if one == field else verdict
            names = {"strategy": one, "field": field, "verdict": verdicts[pair]}
            tables.add("tournament", BASELINE, f"{one},{field}", cell.games, **names, **columns[pair])
        for weaker, stronger in self.steps:
            for one, field, alone in ((stronger, weaker, "stronger"), (weaker, stronger, "weaker")):
                names = {"weaker": weaker, "stronger": stronger, "alone": alone}
                tables.add("ladder", BASELINE, f"{one},{field}", games[one, field], **names, **columns[one, field])

        beats = {(a, b) for (a, b), found in verdicts.items() if found == "beats" and verdicts[b, a] != "beats"}
        for a, b, c in itertools.permutations(self.strategies, 3):
            if a < min(b, c) and {(a, b), (b, c), (c, a)} <= beats:
                fewest = min(games[a, b], games[b, c], games[c, a])
                tables.add("cycles", BASELINE, f"{a},{b},{c}", fewest, first=a, second=b, third=c)
        means = {name: average([results[name, field] for field in self._fields(name)]) for name in self.strategies}
        totals = {name: sum(games[name, field] for field in self._fields(name)) for name in self.strategies}
        self._rank(tables, cell, means, totals, beats)

    def _fields(self, name: str) -> list[str]:
        """The same for all. Those of search have too few games to be among them, and those of learners would bring
        the luck of training into every figure."""
        return self.fixed or self.quick or [other for other in self.strategies if other != name]

    def _rank(
        self, tables: Tables, cell: Cell, means: dict[str, Estimate], games: dict[str, int], beats: set[Pair]
    ) -> None:
        styles = [name for name in self.fixed if name not in LADDER]
        for rank, name in enumerate(sorted(means, key=lambda name: -cell.game.score_sign * means[name].value), 1):
            rivals = [other for other in styles if other != name]
            tables.add(
                "ranking", BASELINE, name, games[name], strategy=name, rank=rank, **cell.columns(means[name]),
                beats=sum(one == name for one, _ in beats),
                dominant=name in styles and bool(rivals) and all((name, rival) in beats for rival in rivals),
                style=name in styles, about=self.strategies[name].about,
            )  # fmt: skip

    def _partners(self, runner: Runner, tables: Tables) -> None:
        """What the best quick strategy loses when another takes one seat of its side, among tables of its own."""
        plan, sides = self.plan, self.plan.baseline.sides
        ranked = [self.strategies[row["strategy"]] for row in tables["ranking"] if row["strategy"] in self.quick]
        if len(ranked) < 2:
            return
        (best, *others), games = ranked, plan.config.count(self.options.games)
        rivals = [] if sides.against_game else [best]
        jobs = [plan.job(plan.baseline, Lineup.of((other, best), *rivals, games=games)) for other in others]
        equals = plan.job(plan.baseline, Lineup.of(best, games=len(jobs[0].deals)))
        runner.play([equals, *jobs], "Weak partners")
        usual = runner.cell(equals).fair()
        lone = sum(len(seats) == 1 for seats in sides.seats)  # on such a side nothing changes
        for other, job in zip(others, jobs, strict=True):
            cell = runner.cell(job)
            cost = cell.lead(usual, cell.strategy(job.lineup[0])).times(len(sides) / (len(sides) - lone))
            verdict = cost.verdict(len(others), "helps", "unclear", "costs")
            columns = {"strategy": best.name, "partner": other.name, **figures(cost, "cost"), "verdict": verdict}
            tables.add("partners", BASELINE, ",".join(dict.fromkeys(job.lineup)), cell.games, **columns)
