"""A stored run, as a report asks about it."""

import functools
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pandas as pd

from experiments.stored.manifest import ABSENCES, RANDOM_SKILL, LineupFacts, Manifest, Subject, Symptom
from experiments.stored.tables import BASELINE, MOST_UNFINISHED, UNFINISHED_METRIC, columns_of
from reports.naming import names_of
from reports.stakes import Stake
from reports.words import count
from simulator.files.names import command_line

MOST_LINEUPS = 6  # in one chart
HALF_TIME = 0.55  # the first stage of the leader curve that is past it
T = TypeVar("T")


@dataclass(frozen=True)
class Run:
    manifest: Manifest
    tables: Mapping[str, pd.DataFrame]
    folder: str
    _kept: dict[Any, Any] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def of(cls, manifest: Manifest, tables: Mapping[str, pd.DataFrame], folder: str) -> "Run":
        run = cls(manifest, tables, folder)
        if manifest.metrics:
            return run
        metrics = {row.metric for row in run.rows("metrics", variant=BASELINE)}
        mixed = {lineup.label for lineup in manifest.lineups if lineup.mixed}
        rivals = {row.strategy for row in run.rows("strategies", variant=BASELINE) if row.lineup in mixed}
        return cls(manifest.with_subjects(metrics, rivals), tables, folder)

    def seen_from(self, variant: str) -> "Run":
        """As if only this variant had been played, as the baseline."""
        tables = {name: own[own.variant == variant].assign(variant=BASELINE) for name, own in self.tables.items()}
        sides = {BASELINE: self.manifest.game.sides[variant]} if self.manifest.game.sides else {}
        facts = {"variants": {BASELINE: {}}, "game": self.manifest.game.model_copy(update={"sides": sides})}
        return Run(self.manifest.model_copy(update=facts), tables, self.folder)

    def subject(self, metric: str) -> Subject | None:
        facts = self.manifest.metrics.get(metric)
        return facts.role if facts else None

    def kind(self, metric: str) -> str:
        """The kind of card that a metric is about, if any."""
        facts = self.manifest.metrics.get(metric)
        return facts.kind if facts else ""

    def role(self, metric: str) -> str:
        return self.manifest.metrics[metric].of_role

    def rows(self, table: str, **equal: Any) -> list[Any]:
        """The rows of a table with these values. A table that the run lacks has none, and an undeclared one raises."""
        if unknown := equal.keys() - columns_of(table).keys():
            raise KeyError(f"'{table}' has no columns {sorted(unknown)}")
        if table not in self.tables:
            return []
        if (index := (table, *equal)) not in self._kept:  # a sweep asks for the rows of each of hundreds of variants
            self._kept[index] = defaultdict(list)
            for row in self.rows(table) if equal else self.tables[table].itertuples(index=False):
                self._kept[index][tuple(getattr(row, column) for column in equal)].append(row)
        return list(self._kept[index].get(tuple(equal.values()), ()))

    def kept(self, work_out: Callable[["Run"], T]) -> T:
        """Something that several parts of the report need."""
        if work_out not in self._kept:
            self._kept[work_out] = work_out(self)
        return self._kept[work_out]

    def compared(self, variant: str, metric: str) -> list[Any]:
        """A variant's comparisons in one metric, the leading line-up's first."""
        rows = self.rows("comparisons", variant=variant, metric=metric)
        return sorted(rows, key=lambda row: self.lineups.index(row.lineup))

    def first_metric(self, subject: Subject) -> str:
        """The name of the baseline's first metric on a subject, if it has one."""
        if subject not in self._kept:
            names = (name for name in self.manifest.metrics if self.subject(name) == subject and self.metric(name))
            self._kept[subject] = next(names, "")
        return str(self._kept[subject])

    @property
    def mend(self) -> str:
        """The metric for whose sake the rules were varied, if any."""
        return str(self.manifest.config.get("mend") or "")

    @property
    def compares(self) -> bool:
        """Whether any variants are the run's question, and not a side dish to its studies."""
        asked = self.mend or self.manifest.command.startswith("pakli compare")
        return bool(asked or not self.manifest.config.get("studies"))

    @functools.cached_property
    def _outdone(self) -> set[str]:
        """The tables against which a challenger clearly did better than against another."""
        gains = self.rows("challenge")
        return {row.lineup for row in gains if row.low > min(other.high for other in gains)}

    @functools.cached_property
    def leading(self) -> LineupFacts:
        """The line-up that findings speak of: the strongest table that was played, unless a mixed one comes first."""
        first, played = self.manifest.lineups[0], {row.lineup for row in self.rows("metrics", variant=BASELINE)}
        tables = [x for x in self.manifest.lineups if x.label in played - self._outdone]
        return first if first.mixed else max(tables, key=lambda lineup: lineup.skill, default=first)

    @functools.cached_property
    def lineups(self) -> list[str]:
        """The leading one first."""
        return list(dict.fromkeys(lineup.label for lineup in (self.leading, *self.manifest.lineups)))

    @property
    def weaker(self) -> list[str]:
        """The tables that are weaker than the leading one, the strongest first. None if a mixed line-up leads."""
        tables, own = sorted(self.manifest.lineups, key=lambda lineup: -lineup.skill), self.leading
        return [x.label for x in tables if x.skill and own.skill and (x.skill < own.skill or x.label in self._outdone)]

    def headline(self, table: str, **equal: Any) -> list[Any]:
        """The rows of the baseline under the leading line-up."""
        return self.rows(table, variant=BASELINE, lineup=self.lineups[0], **equal)

    def metric(self, name: str) -> Any:
        return next(iter(self.headline("metrics", metric=name)), None)

    @property
    def stake(self) -> Stake:
        return Stake(self.manifest.game.best_score, self.manifest.game.standing_unit)

    @property
    def role_word(self) -> str:
        return "deck" if self.manifest.game.decks[1:] else "role"

    @property
    def against_game(self) -> bool:
        """Whether the baseline is a co-operative game or a solitaire."""
        return len(self.manifest.game.sides.get(BASELINE, ())) == 1

    @functools.cached_property
    def other_counts(self) -> list[str]:
        """Against the game itself, the variants that change only the number of players."""
        counts = [name for name, changes in self.manifest.variants.items() if changes.keys() == {"players"}]
        sides = self.manifest.game.sides
        return [
            name for name in counts if self.against_game and len(sides[name]) == 1 and sides[name] != sides[BASELINE]
        ]

    @functools.cached_property
    def holder(self) -> str:
        """What a strategy holds, and fairness is told by."""
        sides = self.manifest.game.sides.get(BASELINE, [])
        return "side" if self.rows("sides", variant=BASELINE) or any(len(seats) > 1 for seats in sides) else "seat"

    @functools.cached_property
    def main(self) -> str:
        """The metric that says most of who wins: the gap between seats or sides, or else the table's result."""
        names = (name for name in self.manifest.metrics if self.subject(name) in (Subject.SEAT_GAP, Subject.TABLE))
        return next((name for name in names if self.metric(name)), "")

    def strategies(self, **equal: Any) -> list[Any]:
        """Each one's result in a line-up."""
        return self.rows("strategy_scores" if self.stake.best else "strategies", **equal)

    @property
    def only_random(self) -> bool:
        return all(lineup.skill == RANDOM_SKILL for lineup in self.manifest.lineups)

    @property
    def no_results(self) -> bool:
        return not (self.stake.best or any(row.win_rate for row in self.headline("seats")))

    def grave(self, variant: str) -> list[Any]:
        """The symptoms that leave little meaning to a variant's figures under the leading line-up."""
        rows = self.rows("symptoms", variant=variant, lineup=self.lineups[0])
        return [row for row in rows if row.symptom not in ABSENCES]

    def replay(self, row: Any) -> str:
        """The command that tells a row's deal."""
        flags = [] if row.variant == BASELINE else ["--variant", row.variant]
        flags += ["--lineup", row.lineup] if row.lineup != self.manifest.lineups[0].label else []
        flags += ["--rotation", row.rotation] if row.rotation else []
        return command_line("pakli", "replay", self.folder, "--deal", row.deal, *flags)

    def _undecided(self, variant: str) -> float:
        metrics = {UNFINISHED_METRIC, "" if self.stake.best else self.first_metric(Subject.DRAWS)}
        rows = self.rows("metrics", variant=variant, lineup=self.leading.label)
        return sum(x.value for x in rows or self.rows("assumptions", variant=variant) if x.metric in metrics)

    @property
    def stalls(self) -> bool:
        """Whether most of the baseline's games are unfinished or drawn."""
        return any(row.symptom in (Symptom.UNFINISHED, Symptom.DRAWN) for row in self.grave(BASELINE))

    def breaks(self, variant: str) -> bool:
        return bool(self.grave(variant)) and not self.grave(BASELINE)

    def flatters(self, row: Any) -> bool:
        """Whether a comparison's variant breaks the game, or has so many more games without a winner that they may be
        why its figure fell."""
        more = self._undecided(row.variant) - self._undecided(BASELINE)
        is_owed = more >= MOST_UNFINISHED and row.value > row.baseline * (1 - 2 * more)
        return self.breaks(row.variant) or (is_owed and self.subject(row.metric) not in (Subject.ENDING, Subject.DRAWS))

    def has_leader(self, variant: str = BASELINE, share: float = 0.25) -> bool:
        """Whether someone is ahead at half time in about this share of games, or more. Not so where scores change only
        at the end. A leader wins or there is a comeback, while among equals each has a fair share."""
        own = {"variant": variant, "lineup": self.leading.label}
        stages, comebacks = (
            self.rows("leaders", **own, stage=HALF_TIME),
            self.rows("metrics", **own, metric="comebacks"),
        )
        return all(x.chance + row.value > x.fair + share * (1 - x.fair) for x in stages for row in comebacks)

    def levels(self, table: str, **equal: Any) -> list[Any]:
        """The baseline's rows for as many line-ups as a chart can show, the leading one's first."""
        lineups = self.lineups[:MOST_LINEUPS]
        return [row for lineup in lineups for row in self.rows(table, variant=BASELINE, lineup=lineup, **equal)]

    @functools.cached_property
    def name(self) -> Callable[[str], str]:
        """Gives a variant, or changes as they are typed, in a designer's words."""
        return names_of(self.manifest)

    def quoted(self, variant: str) -> str:
        return f"“{self.name(variant)}”"

    def card(self, kind: str) -> str:
        """A card's name, with its name in the game's own language."""
        own = self.manifest.game.kinds.get(kind)
        return f"{kind} ({own})" if own and own != kind else kind


def played_by(lineup: str) -> str:
    names = lineup.split(",")
    return f"by {' against '.join(names)} bots" if all(map(str.isalpha, names)) else f"played by {lineup}"


def sample(row: Any) -> str:
    return f"{count(row.games)}, {played_by(row.lineup)}"


def trials(rows: Sequence[Any], of: str) -> str:
    """The sample behind figures that rest on a study's trials, and not on all its games."""
    fewest, most = (pick(row.trials for row in rows) for pick in (min, max))
    return f"{f'{fewest:,} to ' * (fewest < most)}{count(most, 'trial')} for each {of}, {played_by(rows[0].lineup)}"


def samples(rows: Sequence[Any]) -> str:
    """The sample behind each point of a chart."""
    fewest, most = min(row.games for row in rows), max(row.games for row in rows)
    games = count(most) if fewest == most else f"{fewest:,} to {count(most)}"
    return f"{games} for each line-up" if len({x.lineup for x in rows}) > 1 else f"{games}, {played_by(rows[0].lineup)}"
