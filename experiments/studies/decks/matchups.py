"""A game's roles against each other. Each deal has one match-up, whose roles go through every seat."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from experiments.planning.casts import covers, different
from experiments.planning.config import Share
from experiments.planning.jobs import Job
from experiments.planning.lineups import Lineup
from experiments.planning.plan import Plan
from experiments.planning.variants import label_of
from experiments.running.runner import Runner
from experiments.statistics.cells import Cell
from experiments.statistics.decks import deck_card_rows, metagame_rows
from experiments.statistics.intervals import ALPHA
from experiments.stored.tables import BASELINE, Row, Tables
from experiments.studies.decks.building import DeckBuilder
from experiments.studies.protocol import Outcome
from simulator.contract.seats.casting import ALWAYS
from simulator.files.documents import Shape
from simulator.files.errors import PakliError, within
from simulator.script.probes.decks import Omissions

CARD_GAMES, SEARCH_GAMES, FINAL_SHARE = 4, 2, 5  # the study's games are multiplied by the first two, and divided


class MatchupsOptions(Shape):
    games: Share = "100%"
    strategy: str | None = None


def circles(beats: Mapping[int, Sequence[int]]) -> Iterator[list[int]]:
    """The shortest through each one that is in no earlier circle. Each beats the next, and the last the first."""
    told: set[int] = set()
    for start in beats:
        paths, reached = [[start]], {start}
        for path in paths if start not in told else ():
            if start in beats[path[-1]]:
                told.update(path)
                yield path
                break
            paths += [[*path, other] for other in beats[path[-1]] if other not in reached]
            reached.update(beats[path[-1]])


def deck_cards(runner: Runner, usual: Job) -> list[Row]:
    """The rows of that table, from games like those of the job."""
    job = replace(usual, probe=Omissions(), deals=range(CARD_GAMES * len(usual.deals)))
    runner.play([usual, job], "Each deck without each card")
    return deck_card_rows(runner.cell(job), runner.cell(usual))


class Matchups:
    PARTS = ("meetings", "cards", "search")

    def __init__(self, plan: Plan, options: MatchupsOptions) -> None:
        self.plan, self.names, players = plan, list(plan.game.roles), plan.baseline.players
        if not self.names:
            raise PakliError(
                f"{plan.game.title} has no roles or decks. Declare them (see docs/outcomes.md), or drop this study."
            )
        with within("strategy"):
            strongest = max(
                (s for lineup in plan.lineups for s in lineup.strategies), key=lambda s: (not s.search, s.skill)
            )
            self.strategy = plan.catalogue[options.strategy] if options.strategy else strongest
        deals = math.ceil(plan.config.count(options.games) / players)
        self.job = replace(
            plan.job(plan.baseline, Lineup.of(self.strategy, games=deals)), matchups=True, rotations=players
        )
        self.notes: list[str] = []
        baseline, word = plan.baseline, plan.game.role_word
        self._has_games = baseline.ranks_roles and baseline.casting.mirror != ALWAYS
        self._has_games &= not (baseline.sides.against_game and players >= len(self.names))
        self._is_duel = players == len(baseline.sides) == 2
        self._is_quick = self.strategy.compiled and not self.strategy.search
        if plan.game.decks and not self._is_quick:
            self.notes.append(f"The decks' cards are not studied, as {self.strategy.name} is too slow for that.")
        if baseline.casting.pinned or baseline.casting.mirror == ALWAYS:
            self.notes.append(
                f"The matchups study is left out, as it seats the {word}s itself. Unset seat.N and mirror."
            )
        elif not self._has_games:
            self.notes.append(
                f"The matchups study has nothing to play: every {word} is at the table. Set fewer players."
            )

    def run(self, runner: Runner) -> Iterator[Outcome]:
        parts = {"meetings": self._table, "cards": self._cards, "search": self._search}
        is_possible = {"cards": bool(self.plan.game.decks), "search": bool(self.plan.game.decks) and self._is_duel}
        for part in self.plan.parts("matchups", self.PARTS) if self._has_games else ():
            if is_possible.get(part, True) and (part == "meetings" or self._is_quick):
                yield parts[part](runner)

    def _played(self, runner: Runner) -> Cell:
        runner.play([self.job], "Match-ups")
        return runner.cell(self.job)

    def _metagame(self, cell: Cell) -> list[Row]:
        return list(metagame_rows(cell, self.plan.config.seed)) if self._is_duel else []

    def _cards(self, runner: Runner) -> Outcome:
        tables = Tables()
        for row in deck_cards(runner, self.job):
            tables.add("deck_cards", BASELINE, self.strategy.name, **row)
        return Outcome(tables)

    def _search(self, runner: Runner) -> Outcome:
        """It starts from the field's favourite, and takes the place of the deck that would be missed least."""
        plan, tables, usual = self.plan, Tables(), self._played(runner)
        if not (shares := [row["share"] for row in self._metagame(usual)]):
            return Outcome(tables)
        slot, *_, best = sorted(
            range(len(shares)), key=lambda n: (shares[n], plan.game.score_sign * usual.role(n).value)
        )
        lineup, start = Lineup.of(self.strategy, games=usual.games), Counter(plan.baseline.lists[best])
        builder = DeckBuilder(plan, lineup, slot, {n: share for n, share in enumerate(shares) if n != slot})
        deck = builder.build(
            runner.without_checks().without_diagnostics(), start, SEARCH_GAMES * usual.games, usual.span
        )
        job, label = builder.final_job(deck, math.ceil(usual.games / FINAL_SHARE)), label_of(builder.changes(deck))
        runner.play([job], "Trying the new deck")
        cell = runner.cell(job)
        result, fair = cell.role(slot), cell.fair_role()
        found = {"start": self.names[best], "replaces": self.names[slot], **cell.columns(result), "fair": fair.value}
        verdict = cell.lead(result, fair).verdict(1, "weak", "unclear", "strong")
        tables.add("deck_search", label, self.strategy.name, cell.games, **found, verdict=verdict)
        for card in sorted(deck | start, key=lambda card: (-deck[card], card)):
            counts = {"card": cell.card_labels[card], "copies": deck[card], "before": start[card]}
            tables.add("best_deck", label, self.strategy.name, cell.games, **counts)
        return Outcome(tables)

    def _table(self, runner: Runner) -> Outcome:
        cell, tables = self._played(runner), Tables()
        beats = self._meetings(cell, tables)
        self._strengths(cell, tables, beats)
        for row in self._metagame(cell):
            tables.add("metagame", BASELINE, self.strategy.name, cell.games, **row)
        for number, circle in enumerate(circles(beats), 1):
            for one, other in itertools.pairwise([*circle, circle[0]]):
                columns = {"circle": number, "role": self.names[one], "beats": self.names[other]}
                tables.add("circles", BASELINE, self.strategy.name, int(cell["met"][0, one, other]), **columns)
        if (casts := self.job.casts) is None or covers(len(self.names), cell.players, cell.deals):
            return Outcome(tables)
        note = (
            f"The {len(self.names)} {self.plan.game.role_word}s have too many match-ups for the study to play them "
            f"all, so it sampled {different(casts, cell.players):,} of them evenly. The intervals allow for that."
        )
        return Outcome(tables, [note])

    def _meetings(self, cell: Cell, tables: Tables) -> dict[int, list[int]]:
        """Returns the roles that each surely does better than, in the games that have both."""
        met, numbers = cell["met"][0], range(len(self.names))
        results = {pair: cell.role_meeting(*pair) for pair in itertools.permutations(numbers, 2) if met[pair]}
        beats: dict[int, list[int]] = {number: [] for number in numbers}
        for (one, other), result in results.items():
            lead = cell.lead(result, results[other, one])
            verdict = "" if cell.sides.against_game else lead.verdict(len(results) // 2, "loses", "unclear", "beats")
            if verdict == "beats":
                beats[one].append(other)
            columns = {"role": self.names[one], "other": self.names[other], "verdict": verdict}
            tables.add(
                "matchups", BASELINE, self.strategy.name, int(met[one, other]), **columns, **cell.columns(result)
            )
        return beats

    def _strengths(self, cell: Cell, tables: Tables, beats: Mapping[int, Sequence[int]]) -> None:
        seats, fair = cell["cast"][0].sum(0), cell.fair_role()
        results = {number: cell.role(number) for number in range(len(self.names)) if seats[number]}
        leads = {number: cell.lead(result, fair) for number, result in results.items()}
        for rank, number in enumerate(sorted(leads, key=lambda number: -leads[number].value), 1):
            beaten = beats[number]
            if cell.sides.against_game:
                pairs = max(1, math.comb(len(results), 2))
                over = {n: cell.lead(results[number], other) for n, other in results.items()}
                beaten = [n for n, lead in over.items() if lead.interval(ALPHA / pairs)[0] > 0]
            low, high = leads[number].interval()
            tables.add(
                "roles", BASELINE, self.strategy.name, int(seats[number]), role=self.names[number], rank=rank,
                **cell.columns(results[number]), fair=fair.value, strength=leads[number].value, strength_low=low,
                strength_high=high, verdict=leads[number].verdict(len(leads), "weak", "unclear", "strong"),
                dominant=len(beaten) == len(self.names) - 1,
            )  # fmt: skip
