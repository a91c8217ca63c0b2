"""What each kind of card is worth, how it is used, and what the game would be without it or with twice as many."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from experiments.planning.config import AnyLineup, Share
from experiments.planning.jobs import Job
from experiments.planning.lineups import Lineup
from experiments.planning.plan import Plan
from experiments.planning.variants import label_of
from experiments.running.runner import Runner
from experiments.statistics.card_values import dealt_rows, value_rows
from experiments.statistics.cells import Cell
from experiments.statistics.comparing import compare
from experiments.statistics.intervals import figures, ratio
from experiments.statistics.metrics import main_metric, result_metric
from experiments.stored.manifest import Subject
from experiments.stored.tables import BASELINE, MOST_UNFINISHED, Row, Tables
from experiments.studies.protocol import Outcome
from simulator.contract.decks import COPIES
from simulator.contract.settings import CARD
from simulator.contract.setup import Setup
from simulator.drivers.swaps import Swaps
from simulator.engine.seating import Ban, KindBan, MoveBan
from simulator.engine.tally import STAGES
from simulator.files.documents import Shape
from simulator.files.errors import PakliError
from simulator.files.names import unused
from simulator.script.probes.markets import market_of

# The study's games are divided by these for its dearer parts.
SWAP_SHARE, BAN_SHARE, DECK_SHARE = 8, 5, 10
SWAPS_PER_GAME = 2
DOMINANT_VALUE, DOMINANT_LEAD = 0.03, 1.5
DEAD_PLAYED, DEAD_WASTED, ALWAYS_PLAYED = 0.05, 0.5, 0.9


class CardsOptions(Shape):
    games: Share = "100%"
    lineup: AnyLineup | None = None


def move_labels(setup: Setup, moves: Sequence[tuple[int, str]]) -> list[str]:
    """A move that shares its name with a kind or another of these moves is told apart by its decision."""
    game, names = setup.game, Counter([*setup.copies, *(move for _, move in moves)])
    return [move if names[move] == 1 else f"{move} ({game.decisions[number].name})" for number, move in moves]


def _bans(setup: Setup, kinds: Sequence[str]) -> dict[str, Ban]:
    """By label."""
    bans: dict[str, Ban] = {kind: KindBan(kind) for kind in kinds}
    moves = [(number, move) for number, decision in enumerate(setup.game.decisions) for move in decision.bans]
    for label, move in zip(move_labels(setup, moves), moves, strict=True):
        bans[unused(label, bans)] = MoveBan(*move)
    return bans


def _scaled(setup: Setup, kind: str, factor: int) -> dict[str, int]:
    """The changes that multiply a kind's copies: by the game's rule for them, unless its cards are set as data.
    The decks that players bring stay as they are."""
    if setup.changes_cards or setup.game.sheet:
        cards = {key: card for key, card in setup.in_deck.items() if card.kind == kind and card.copies}
        return {f"{CARD}{key}.{COPIES}": factor * card.copies for key, card in cards.items()}
    return {rule: factor * setup.values[rule]} if (rule := setup.game.deck_rule(kind)) else {}


def _looks_dead(usage: Row) -> bool:
    if usage["measure"] == "played_per_draw":
        return bool(usage["high"] < DEAD_PLAYED)
    return bool(usage["measure"] == "no_effect" and usage["low"] > DEAD_WASTED)


def _dominant(values: list[Row], span: float) -> Iterator[Row]:
    for row in values:
        rivals = max((other["high"] for other in values if other is not row), default=math.inf)
        if row["verdict"] == "helps" and row["low"] >= max(DOMINANT_VALUE * span, DOMINANT_LEAD * rivals):
            yield row


def _add_flag(tables: Tables, lineup: Lineup, cell: Cell, row: Row, flag: str, basis: str) -> None:
    columns = {key: row[key] for key in ("card", "value", "low", "high")}
    tables.add("card_flags", BASELINE, lineup.label, cell.games, **columns, flag=flag, basis=basis)


class Cards:
    PARTS = ("usage", "swapped", "banned", "decks")

    def __init__(self, plan: Plan, options: CardsOptions) -> None:
        self.plan = plan
        self.notes: list[str] = []
        self.lineup = plan.study_lineup(options.lineup, options.games)
        self.kinds = [kind for kind, copies in plan.baseline.copies.items() if copies]
        self.bans = _bans(plan.baseline, self.kinds)
        if not self.kinds:
            self.notes.append(f"{plan.game.title} has no cards, so the cards study has none to measure.")
        self.decks: list[tuple[str, str, str, Setup]] = []
        for kind in self.kinds:
            for change, factor in (("removed", 0), ("doubled", 2)):
                if not (changes := _scaled(plan.baseline, kind, factor)):
                    continue
                try:
                    label = label_of(changes) if len(changes) == 1 else f"{kind} {change}"
                    self.decks.append((label, kind, change, plan.baseline.changed(changes)))
                except PakliError as error:
                    self.notes.append(f"The deck with {kind} {change} is left out, as the rules forbid it ({error})")
        self.can_swap = all(strategy.compiled for strategy in self.lineup.strategies)
        if not self.can_swap:
            self.notes.append("The 'swapped' card values are left out: they need compiled strategies, not NumPy ones.")

    def _share(self, lineup: Lineup, divisor: int) -> Lineup:
        return replace(lineup, games=math.ceil(self.lineup.games / divisor))

    def run(self, runner: Runner) -> Iterator[Outcome]:
        parts = {"usage": self._in_use, "swapped": self._swapped, "banned": self._banned, "decks": self._deck_changes}
        is_possible = {"banned": bool(self.bans), "swapped": self.can_swap and bool(self.kinds)}
        for part in self.plan.parts("cards", self.PARTS):
            if is_possible.get(part, bool(self.kinds)):
                parts[part](runner, tables := Tables())
                yield Outcome(tables)

    def _watched(self, runner: Runner) -> Cell:
        runner.play([job := replace(self.plan.job(self.plan.baseline, self.lineup), usage=True)], "Cards in use")
        return runner.cell(job)

    def _in_use(self, runner: Runner, tables: Tables) -> None:
        plan, cell = self.plan, self._watched(runner)
        if self.lineup.label not in [lineup.label for lineup in plan.lineups]:
            self._add(tables, self.lineup, cell, dealt_rows(cell, "dealt"))
        if plan.game.has_rounds:
            self._add(tables, self.lineup, cell, dealt_rows(cell, "dealt_round"))
        self._played(tables, cell)
        strong = self._strongest(runner)
        idle = {(row["card"], row["measure"]) for row in self._usage(strong[1] if strong else cell) if _looks_dead(row)}
        if unplayed := {(kind, measure) for kind, measure in idle if measure == "played_per_draw"}:
            chosen = self._ever_a_choice(runner)
            idle -= {(kind, measure) for kind, measure in unplayed if kind not in chosen}
        self._use_and_flags(tables, self.lineup, cell, idle)
        if strong and strong[0].trainings:
            self._use_and_flags(tables, *strong, idle)

    def _ever_a_choice(self, runner: Runner) -> set[str]:
        """The kinds that a player can choose to play. The others do their work by themselves, if they have any.

        Where purchases are counted among the plays, there is no telling.
        """
        plan = self.plan
        if market_of(plan.baseline) & plan.game.facts.plays_card:
            return set()
        lineup = Lineup.of(plan.catalogue["random"], games=self._share(self.lineup, DECK_SHARE).games)
        cell = runner.cell(plan.job(plan.baseline, lineup))
        return {kind for kind in self.kinds if cell.plays(kind).value}

    def _strongest(self, runner: Runner) -> tuple[Lineup, Cell] | None:
        """The run's strongest table and how it uses the cards, if that is stronger than the study's."""
        lineup = max(self.plan.lineups, key=lambda lineup: lineup.skill)
        if lineup.skill <= max(strategy.skill for strategy in self.lineup.strategies):
            return None
        lineup = replace(lineup, games=min(lineup.games, self.lineup.games))
        job = replace(self.plan.job(self.plan.baseline, lineup), usage=True)
        runner.play([job], f"Cards in use by {lineup.label}")
        return lineup, runner.cell(job)

    def _add(self, tables: Tables, lineup: Lineup, cell: Cell, rows: list[Row]) -> None:
        for row in rows:
            tables.add("cards", BASELINE, lineup.label, cell.games, **row)

    def _numbered(self) -> list[tuple[int, str]]:
        return [(number, kind) for number, kind in enumerate(self.plan.baseline.copies) if kind in self.kinds]

    def _swapped(self, runner: Runner, tables: Tables) -> None:
        usual, job = self._watched(runner), self.plan.job(self.plan.baseline, self._share(self.lineup, SWAP_SHARE))
        job = replace(job, probe=Swaps(SWAPS_PER_GAME / max(float(usual["turns"][0]) / usual.games, SWAPS_PER_GAME)))
        runner.play([job], "Swapping cards")
        cell = runner.cell(job)
        parts = {"all": slice(None)} | {
            stage: slice(n, n + 1) for n, stage in enumerate(STAGES) if self.plan.game.progress
        }
        for stage, part in parts.items():
            gain, swaps = cell["swap_gain"][:, part].sum(1), cell["swaps"][:, part].sum(1)
            values = {k: usual.gain(ratio(gain[:, n], swaps[:, n]), swaps[0, n], cell) for n, k in self._numbered()}
            self._add(tables, self.lineup, cell, rows := value_rows(cell, "swapped", values, stage))
            for row in _dominant(rows, usual.span) if stage == "all" else ():
                _add_flag(tables, self.lineup, cell, row, "dominant", "swapped")

    def _banned(self, runner: Runner, tables: Tables) -> None:
        plan, free = self.plan, self.lineup.strategies[0]
        bans = list(self.bans)
        games = self._share(self.lineup, BAN_SHARE).games
        bound = {ban: replace(free, name=f"{free.name} without {ban}", ban=self.bans[ban]) for ban in bans}
        rivals = [] if plan.baseline.sides.against_game else [free]
        jobs = {ban: plan.job(plan.baseline, Lineup.of(bound[ban], *rivals, games=games)) for ban in bans}
        equals = Lineup.of(free, games=len(jobs[bans[0]].deals))  # the same deals; rotating equals would repeat them
        unrestricted = plan.job(plan.baseline, equals)
        runner.play([unrestricted, *jobs.values()], "Banning cards")
        usual = runner.cell(unrestricted)
        cells = {ban: runner.cell(job) for ban, job in jobs.items()}
        values = {
            ban: cell.lead(usual.strategy(free.name), cell.strategy(bound[ban].name)) for ban, cell in cells.items()
        }
        self._add(tables, equals, cells[bans[0]], value_rows(usual, "banned", values))

    def _played(self, tables: Tables, cell: Cell) -> None:
        played, usual = cell["played"], ratio(cell.paid.sum(1), cell["games"] * cell.players)
        lift = ratio(cell["played_paid"], played) - usual[:, None]
        values = {kind: cell.gain(lift[:, n], played[0, n]) for n, kind in self._numbered()}
        self._add(tables, self.lineup, cell, value_rows(cell, "played", values))

    def _usage(self, cell: Cell) -> Iterator[Row]:
        for n, kind in self._numbered():
            drawn, played, held, wasted = (cell[field][:, n] for field in ("drawn", "played", "held", "wasted"))
            estimates = {
                **{"drawn": cell.mean(drawn), "played": cell.mean(played), "held": cell.mean(held)},
                **{"played_per_draw": cell.mean(played, drawn), "no_effect": cell.rate(wasted, played)},
            }
            for measure, estimate in estimates.items():
                if not math.isnan(estimate.value):
                    yield {"card": kind, "measure": measure, **figures(estimate)}

    def _use_and_flags(self, tables: Tables, lineup: Lineup, cell: Cell, idle: set[tuple[str, str]]) -> None:
        """Only a card that is `idle` by some measure at the strongest table can be dead."""
        dealt, usage = dealt_rows(cell, "dealt"), list(self._usage(cell))
        flags = [(row, "dominant", "dealt") for row in _dominant(dealt, cell.span)]
        flags += [(row, "worse than average", "dealt") for row in dealt if row["verdict"] == "hurts"]
        always = {row["card"] for row in usage if row["measure"] == "played_per_draw" and row["high"] > ALWAYS_PLAYED}
        for row in usage:
            tables.add("usage", BASELINE, lineup.label, cell.games, **row)
            if _looks_dead(row) and (row["card"], row["measure"]) in idle:
                flags.append((row, "often wasted" if row["card"] in always else "dead", row["measure"]))
        for flag in flags:
            _add_flag(tables, lineup, cell, *flag)

    def _deck_job(self, setup: Setup, lineup: Lineup) -> Job:
        return replace(self.plan.job(setup, lineup), is_light=setup is not self.plan.baseline)

    def _deck_changes(self, runner: Runner, tables: Tables) -> None:
        plan, skilled = self.plan, self.plan.catalogue[self.plan.catalogue.default]
        if skilled.name == "random" or self.lineup.strategies[0].learned:
            skilled = self.lineup.strategies[0]
        metrics, usual = plan.metrics_of(plan.baseline, []), self._share(self.lineup, DECK_SHARE)
        watched = [(usual, main_metric(metrics.values())), (usual, metrics["turns"])]
        if skilled.name != "random" and not plan.baseline.sides.against_game:
            skill = result_metric(
                plan.game, ("skill",) * 2, Subject.STRATEGY, skilled.name, lambda c: c.strategy(skilled.name)
            )
            skill = replace(skill, label=f"{skill.label} against random")
            watched.append((Lineup.of(skilled, plan.catalogue["random"], games=usual.games), skill))
        setups = [plan.baseline, *(setup for *_, setup in self.decks)] if self.decks else []
        runner.play([self._deck_job(setup, lineup) for setup in setups for lineup, _ in watched], "Changing the deck")
        for variant, kind, change, setup in self.decks:
            for lineup, metric in watched:
                before, after = (runner.cell(self._deck_job(s, lineup)) for s in (plan.baseline, setup))
                if after["endings"][0, -1] >= MOST_UNFINISHED * after.games and metric.name != "turns":
                    continue  # games that nobody wins would pass for fair ones
                tolerance = plan.tolerance if metric in metrics.values() else {}  # an event may be called skill too
                if row := compare(metric, before, after, len(self.decks) * len(watched), tolerance):
                    tables.add("deck_changes", variant, lineup.label, after.games, card=kind, change=change, **row)
