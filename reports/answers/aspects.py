"""The sides of a game by which a variant is judged, and how a change in each is put."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from experiments.stored.manifest import Subject
from experiments.stored.tables import UNFINISHED_METRIC
from reports.parts import Run
from reports.words import before_and_after, change, count, moved, movement

SKILL, RANDOM, ENDINGS = "skill", "random", "Endings"
FAR_FROM_FAIR = 10  # tolerances


@dataclass(frozen=True)
class Aspect:
    """`better` is the sign of a change for the better, or 0. `noticeable` is a change that players would feel, in
    tolerances. One with a `measure` is a column of the scorecard. A `turned` one is told as what is left of 100%."""

    title: str
    metric: str
    better: int
    noticeable: float
    say: Callable[[Any], str] = movement
    measure: str = ""
    turned: bool = False

    def changes(self, run: Run, variant: str) -> dict[str, "Change"]:
        """By line-up, the leading one first. The reward for skill has a line-up of its own."""
        extra = run.rows("skill_changes", variant=variant, metric=self.metric)
        rows = [row for row in extra if (row.lineup == RANDOM) != (self.metric == SKILL)]
        rows = rows if self.metric == SKILL else run.compared(variant, self.metric) + rows
        return {row.lineup: Change(self, _turned(row) if self.turned else row) for row in rows}

    def leading(self, run: Run, variant: str) -> "Change | None":
        own = self.changes(run, variant)
        return next(iter(own.values()), None) if self.metric == SKILL else own.get(run.leading.label)


def _turned(row: Any) -> Any:
    verdict = {"higher": "lower", "lower": "higher"}.get(row.verdict, row.verdict)
    turned = row._replace(baseline=1 - row.baseline, value=1 - row.value, difference=-row.difference, verdict=verdict)
    return turned._replace(low=-row.high, high=-row.low, label="the share of turns with a real choice")


@dataclass(frozen=True)
class Change:
    aspect: Aspect
    row: Any

    @property
    def size(self) -> float:
        """From 1 up it is noticeable. 0 unless it is sure."""
        return moved(self.row) * float(abs(self.row.difference) / (self.row.tolerance or 0.01) / self.aspect.noticeable)

    @property
    def is_open(self) -> bool:
        """Whether the games were too few to rule out a change of twice the noticeable size."""
        reach = max(self.row.high, -self.row.low) / (self.row.tolerance or 0.01) / self.aspect.noticeable
        return bool(self.row.verdict == "unclear" and reach > 2)

    @property
    def merit(self) -> int:
        """1 for a gain and -1 for a cost. A longer game is a cost, but a shorter one need be no gain."""
        sign = moved(self.row) * (1 if self.row.difference > 0 else -1)
        return -max(0, sign) if self.aspect.metric == "turns" else sign * self.aspect.better

    @property
    def text(self) -> str:
        return self.aspect.say(self.row)

    def evidence(self, games: int) -> str:
        """It names its sample, unless that has so many games."""
        own = f" in {count(self.row.games)}" * (self.row.games != games)
        return f"{self.row.label.removeprefix('the ')} {change(self.row)}{own}"


def _saying(up: str, down: str, figures: str) -> Callable[[Any], str]:
    def say(row: Any) -> str:
        before, after = before_and_after(row, bare=True)[0], before_and_after(row)[1]
        return f"{up if row.difference > 0 else down} ({figures.format(label=row.label, before=before, after=after)})"

    return say


def _length(row: Any) -> str:
    ratio = row.value / row.baseline if row.baseline else 2
    if ratio >= 2.5:
        how = f"{float(f'{ratio:.2g}'):g} times as long"
    elif ratio >= 1.85:
        how = f"{'nearly ' * (ratio < 1.95)}{'more than ' * (ratio > 2.05)}twice as long"
    else:
        how = f"{max(0.01, abs(ratio - 1)):.0%} {'longer' if ratio > 1 else 'shorter'}"
    return "the game becomes {} (from {} to {} turns)".format(how, *before_and_after(row))


_GOES, _PLAIN = "{label} goes from {before} to {after}", "from {before} to {after}"


def _result(run: Run) -> Aspect:
    if run.against_game:
        up, down = ("harder", "easier") if run.stake.best == "lowest" else ("easier", "harder")
        say = _saying(f"the game is {up}", f"the game is {down}", _GOES)
        return Aspect("Difficulty", run.main, 0, 1, say, f"the table's {run.stake.noun}")

    def fairness(row: Any) -> str:
        still = ", though still far from fair" * bool(row.value > FAR_FROM_FAIR * row.tolerance)
        return _saying(f"the {run.holder}s are less fair", f"the {run.holder}s are fairer{still}", _GOES)(row)

    return Aspect("Fairness", run.main, -1, 1, fairness, f"{run.holder} gap")


def _ending(name: str, meaning: str | None) -> Aspect:
    how = f"with '{name}'" if meaning in (None, name) else f"because {meaning}"
    return Aspect(ENDINGS, f"ending_{name}", 0, 15, _saying(f"more games end {how}", f"fewer games end {how}", _PLAIN))


def aspects_of(run: Run) -> list[Aspect]:
    choices = _saying("more turns offer a real choice", "fewer turns offer a real choice", _PLAIN)
    skill = _saying("skill counts for more", "luck counts for more", _GOES)
    comebacks = _saying("comebacks are commoner", "comebacks are rarer", "from {before} to {after} of wins")
    sway = f"the most that one card does to the {'score' if run.stake.best else 'chance of winning'} goes {_PLAIN}"
    cards = _saying("the cards are less balanced", "the cards are better balanced", sway)
    found = [
        _result(run),
        Aspect("Length", "turns", 0, 5, _length, "turns"),
        Aspect("Real choices", "forced_turns", 1, 3, choices, "turns that offer one", turned=True),
        Aspect("Skill against luck", SKILL, 1, 2, skill, "reward for skill"),
        Aspect("Comebacks", "" if run.against_game else "comebacks", 1, 3, comebacks, "share of wins"),
        Aspect("Card balance", run.first_metric(Subject.CARD_SWING), -1, 3, cards, "largest card value"),
        Aspect("Roles", run.first_metric(Subject.ROLE_GAP), -1, 1),
        Aspect("Suspense", run.first_metric(Subject.SETTLED), -1, 10),
        Aspect("Who wins", run.first_metric(Subject.STRATEGY) or run.first_metric(Subject.STRATEGY_EDGE), 0, 1),
        Aspect("Finishing", UNFINISHED_METRIC, -1, 1),
        *(_ending(name, meaning) for name, meaning in run.manifest.game.endings.items()),
    ]
    return [aspect for aspect in found if aspect.metric]
