"""One verdict for each variant: what it gains, what it costs, and whether other players would find the same."""

import functools
from collections.abc import Callable
from typing import Any

from experiments.stored.manifest import Subject
from experiments.stored.tables import BASELINE
from reports.answers.aspects import ENDINGS, FAR, SKILL, Aspect, Change, aspects_of
from reports.answers.mends import MORE_IS_BETTER
from reports.naming import changes_of
from reports.results.symptoms import what_is_wrong
from reports.run import Run
from reports.words import listed, moved, needs

MOST_WORDS = 22  # beyond which a verdict names only its largest gain
HELPS, TRADE_OFF, DIFFERENT, LITTLE, SAME, UNSURE, HURTS, BREAKS = KINDS = (
    *("helps", "trade-off", "just different", "changes little", "changes nothing", "needs more games", "hurts"),
    "breaks the game",
)
NOT_SCALE = 0.25  # of a change in scores must be left once the scores are put on one scale
EVEN = "Nearest to an even game"
_VERBS = {TRADE_OFF: "is a trade-off", DIFFERENT: "is just different", SAME: "changes nothing that matters"}


def _felt(changes: list[Change]) -> list[Change]:
    return [own for own in changes if own.size >= 1]


def _told(changes: list[Change]) -> str:
    return listed(own.text for own in changes)


class Verdict:
    def __init__(self, run: Run, variant: str) -> None:
        self.run, self.variant, self.aspects = run, variant, run.kept(aspects_of)
        self.changes = [own for aspect in self.aspects if (own := aspect.leading(run, variant))]
        movers = sorted((own for own in self.changes if own.size and self._counts(own)), key=lambda own: -own.size)
        self.gains, self.costs, others = ([own for own in movers if own.merit == merit] for merit in (1, -1, 0))
        if any(own.aspect.metric == run.main for own in _felt(self.costs)):  # then the seat settles it
            self.gains = [own for own in self.gains if run.subject(own.aspect.metric) != Subject.SETTLED]
        endings = sorted((x for x in others if x.aspect.title == ENDINGS), key=lambda x: -x.row.difference)
        others = [own for own in others if own not in endings[1:]]  # as one ending gains, the others lose
        self.others = [own for own in others if own.size >= 1 or own.aspect.measure] or self._shift()
        self.is_same = bool(run.rows("pairing", variant=variant, lineup=run.leading.label, same_games=True))
        self.open = [own for own in self.changes if own.is_open and not self.is_same]

    def _counts(self, own: Change) -> bool:
        """Not if it only echoes another change, as a gap in scores does when all scores grow."""
        run, row, subject = self.run, own.row, self.run.subject(own.row.metric)
        if run.grave(BASELINE) and (run.stalls or run.against_game):  # then its other figures are no yardstick
            return subject in (Subject.ENDING, Subject.DRAWS, Subject.TABLE)
        if own.merit > 0 and (run.flatters(row) if row.metric == run.main else run.breaks(self.variant)):
            return False
        if row.metric == SKILL:  # its limit moves with the number of players, and with the game's difficulty
            is_eased = run.against_game and any(x.size for x in self.changes if x.row.metric == run.main)
            if is_eased or "players" in changes_of(run.manifest, self.variant):
                return False
        margins = run.compared(self.variant, "margin") if run.stake.best and own.aspect.better else []
        scale = margins[0].value / margins[0].baseline if margins and margins[0].baseline > 0 else 1
        return bool(row.unit != "number" or (row.value - scale * row.baseline) / row.difference > NOT_SCALE)

    def _shift(self) -> list[Change]:
        """The edge may go from one seat to another, and leave the gap as it was."""
        run = self.run
        if run.stake.best or any(own.size and own.aspect.metric == run.main for own in self.changes):
            return []
        names = (name for name in run.manifest.metrics if run.subject(name) in (Subject.SEAT, Subject.SIDE))
        labels = {name: row.label.removeprefix("the ") for name in names if (row := run.metric(name))}
        aspects = (Aspect("", name, 0, 2, f"a rise in {x}", f"a fall in {x}") for name, x in labels.items())
        found = [own for aspect in aspects if (own := aspect.leading(run, self.variant))]
        return sorted(_felt(found), key=lambda own: -own.size)[:1]

    @property
    def kind(self) -> str:
        gains, costs = _felt(self.gains), _felt(self.costs)
        if self.run.breaks(self.variant):
            return BREAKS
        if gains or costs:
            return TRADE_OFF if gains and costs else HELPS if gains else HURTS
        if _felt(self.others):
            return DIFFERENT
        return UNSURE if self.open else LITTLE if self.gains or self.costs or self.others else SAME

    @property
    def balance(self) -> float:
        return sum(own.merit * own.size for own in self.gains + self.costs)

    @property
    def is_advisable(self) -> bool:
        """Not if its costs come to twice its gains, or if it makes anything but the length far worse."""
        is_dear = any(own.size >= FAR and own.aspect.better for own in self.costs)
        return self.kind in (HELPS, TRADE_OFF) and not is_dear and self.balance > -sum(x.size for x in self.gains)

    @property
    def _grounds(self) -> dict[tuple[str, str], Any]:
        """The comparisons that it is ranked by, under their metrics and directions."""
        rows = [progress_of(self.run, self.variant)[1], *(own.row for own in _felt(self.gains + self.costs))]
        return {(row.metric, row.verdict): row for row in rows if row}

    def ties_with(self, other: "Verdict") -> bool:
        """Whether it has the same noticeable gains and costs, and each of their intervals overlaps the other's."""
        own, theirs = self._grounds, other._grounds
        is_alike = bool(own) and self.kind == other.kind and own.keys() == theirs.keys()
        return is_alike and all(row.low <= theirs[key].high and theirs[key].low <= row.high for key, row in own.items())

    @property
    def difficulty(self) -> tuple[str, Any] | None:
        """Against the game, "easier" or "harder" if it is noticeably so, and the comparison that says so."""
        for own in _felt(self.others) if self.run.against_game and self.kind != BREAKS else ():
            if own.aspect.metric == self.run.main:
                return "easier" if self.run.stake.merit(own.row, "difference") > 0 else "harder", own.row
        return None

    @functools.cached_property
    def elsewhere(self) -> list[tuple[str, Change]]:
        """Where another line-up finds the opposite of a noticeable change, or a cost that the leading one does not."""
        felt = {own.aspect: own for own in _felt(self.gains + self.costs + self.others)}
        skipped = {self.run.leading.label, *(lineup.label for lineup in self.run.manifest.lineups if lineup.mixed)}
        found = []
        for aspect in (aspect for aspect in self.aspects if aspect.metric != SKILL):
            here = felt.get(aspect)
            for level, there in aspect.changes(self.run, self.variant).items():
                is_opposite = here and there.size and there.row.verdict != here.row.verdict
                if level not in skipped and (is_opposite or (not here and there.size >= 1 and there.merit < 0)):
                    found.append((level, there))
        return sorted(found, key=lambda pair: -pair[1].size)

    def price(self, *besides: str) -> str:
        """A sentence on its costs in all but these metrics."""
        costs = [own for own in self.costs if own.aspect.metric not in besides]
        if _felt(costs):
            return f"The cost: {_told(_felt(costs))}."
        for row in (own.row for own in self.open if own.may_cost or self.kind == UNSURE):
            settles = f": that takes about {needs(row)}" if needs(row) and row.metric != SKILL else ""
            return f"Too few games to be sure of {row.label}{settles}."
        return f"The cost is small: {_told(costs[:2])}." if costs else "We found no cost."

    def notes(self) -> list[str]:
        """What its sentence leaves out."""
        kind, side_effects = self.kind, _felt(self.others)
        first = [self.price()] if kind in (HELPS, DIFFERENT, UNSURE) else []
        rest = [f"It also brings {_told(side_effects)}."] if side_effects and kind != DIFFERENT else []
        return ["".join(first), *rest, *(f"In {level} play it brings {own.text}." for level, own in self.elsewhere)]

    def sentence(self, among: int = 1) -> str:
        """If it is among several, it is the best of them."""
        kind, gains, costs = self.kind, _felt(self.gains), _felt(self.costs)
        lead = f"{self.run.quoted(self.variant)} {_VERBS.get(kind, kind)}"
        if among > 1:
            sort = "at low cost" if self.costs and not costs else "changes"
            lead = f"Try {self.run.quoted(self.variant)}, the best of {among} {sort}"
        if kind == BREAKS:
            return f"{lead}: {what_is_wrong(self.run, self.run.grave(self.variant)[0])}"
        if gains:
            but = f", but {_told(costs[:3])}" if costs else ""
            full = f"{lead}: {_told(gains[:2])}{but}"
            return full if len(full.split()) <= MOST_WORDS else f"{lead}: {gains[0].text}{but}"
        if rest := costs or _felt(self.others):
            return f"{lead}: {_told(rest[:3])}"
        return f"{lead}: every game went just as before" if self.is_same else lead


def aim_of(run: Run) -> tuple[str, str, Callable[[str, float], float]] | None:
    """A metric that the variants are there to move, words for the best of them, and a variant's way to go."""
    metric, lineup, is_pinned = run.mend or run.main, run.leading.label, run.leading.mixed and not run.leading.rotate
    if run.against_game and metric == "win_rate":
        return metric, "The best mend", lambda _, value: abs(value - 0.5)
    if run.mend or (is_pinned and run.stake.best):
        is_more = metric in MORE_IS_BETTER or (run.subject(metric) == Subject.TABLE and run.stake.best == "highest")
        return metric, "The best mend" if run.mend else EVEN, lambda _, value: -value if is_more else value
    if is_pinned and (first := run.first_metric(Subject.STRATEGY)):
        return first, EVEN, lambda name, value: abs(value - run.strategies(variant=name, lineup=lineup)[0].fair)
    return None


def progress_of(run: Run, variant: str) -> tuple[float, Any]:
    """How much nearer a variant surely comes to the aim, and the comparison that says so."""
    if run.manifest.kind != "tune" and (aim := run.kept(aim_of)):
        for row in run.rows("comparisons", variant=variant, lineup=run.leading.label, metric=aim[0]):
            if moved(row) and not run.flatters(row):
                return aim[2](BASELINE, row.baseline) - aim[2](variant, row.value), row
    return 0, None


def verdicts_of(run: Run) -> list[Verdict]:
    """The best first. Where there is an aim, that is the one that does most for it."""
    names = dict.fromkeys(row.variant for row in run.rows("comparisons", lineup=run.leading.label))
    verdicts = [Verdict(run, name) for name in names if name not in run.other_counts]
    return sorted(
        verdicts, key=lambda x: (-progress_of(run, x.variant)[0], not x.is_advisable, KINDS.index(x.kind), -x.balance)
    )
