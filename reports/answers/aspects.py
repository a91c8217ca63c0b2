"""The sides of a game by which a variant is judged, and how a change in each is put."""

from dataclasses import dataclass
from typing import Any

from experiments.stored.manifest import Subject
from experiments.stored.tables import BASELINE, UNFINISHED_METRIC
from reports.run import Run
from reports.words import before_and_after, moved

SKILL, RANDOM, ENDINGS = "skill", "random", "Endings"
FAR = 10  # times what is noticeable
MANY_DRAWS = 0.05


@dataclass(frozen=True)
class Aspect:
    """`better` is the sign of a change for the better, or 0. `noticeable` is a change that players would feel, in
    tolerances. One with a `measure` is a column of the scorecard. A `turned` one is told as what is left of 100%."""

    title: str
    metric: str
    better: int
    noticeable: float
    up: str
    down: str
    measure: str = ""
    turned: bool = False

    def _applies(self, run: Run, variant: str) -> bool:
        return self.metric not in ("comebacks", run.first_metric(Subject.SETTLED)) or run.has_leader(variant)

    def figure(self, run: Run, variant: str) -> Any:
        """Its row under the leading line-up, if it was measured."""
        if self.metric == SKILL:
            return next(iter(run.rows("skill", variant=variant)), None)
        rows = run.rows("metrics", variant=variant, lineup=run.leading.label, metric=self.metric)
        if not (rows and self._applies(run, variant)):
            return None
        return turned(rows[0]) if self.turned else rows[0]

    def changes(self, run: Run, variant: str) -> dict[str, "Change"]:
        """By line-up, the leading one first. The reward for skill has a line-up of its own."""
        if not (self._applies(run, variant) and self._applies(run, BASELINE)):
            return {}
        extra = run.rows("skill_changes", variant=variant, metric=self.metric)
        rows = [row for row in extra if (row.lineup == RANDOM) != (self.metric == SKILL)]
        rows = rows if self.metric == SKILL else run.compared(variant, self.metric) + rows
        return {row.lineup: Change(self, _turned_change(row) if self.turned else row) for row in rows}

    def leading(self, run: Run, variant: str) -> "Change | None":
        own = self.changes(run, variant)
        return next(iter(own.values()), None) if self.metric == SKILL else own.get(run.leading.label)


def turned(row: Any) -> Any:
    return row._replace(value=1 - row.value, low=1 - row.high, high=1 - row.low)


def _turned_change(row: Any) -> Any:
    verdict = {"higher": "lower", "lower": "higher"}.get(row.verdict, row.verdict)
    own = row._replace(baseline=1 - row.baseline, value=1 - row.value, difference=-row.difference, verdict=verdict)
    return own._replace(low=-row.high, high=-row.low, label="the share of turns with a real choice")


@dataclass(frozen=True)
class Change:
    aspect: Aspect
    row: Any

    def _sized(self, difference: float) -> float:
        return float(abs(difference) / (self.row.tolerance or 0.01) / self.aspect.noticeable)

    @property
    def size(self) -> float:
        """From 1 up it is noticeable. 0 unless it is sure."""
        return self._sized(self.row.difference) if moved(self.row) else 0

    @property
    def is_open(self) -> bool:
        """Whether the games were too few to rule out a change of twice the noticeable size."""
        return bool(self.row.verdict == "unclear" and self._sized(max(self.row.high, -self.row.low)) > 2)

    @property
    def may_cost(self) -> bool:
        """Whether it is open, and may well be a noticeable change for the worse."""
        worst = -self.row.low if self.aspect.better > 0 else self.row.high
        return self.is_open and worst > 0 and self._sized(worst) > 1

    @property
    def merit(self) -> int:
        """1 for a gain and -1 for a cost. A longer game is a cost, but a shorter one need be no gain."""
        sign = moved(self.row) * (1 if self.row.difference > 0 else -1)
        return -max(0, sign) if self.aspect.metric == "turns" else sign * self.aspect.better

    @property
    def text(self) -> str:
        """What it brings, such as "fairer seats"."""
        row, words = self.row, self.aspect.up if self.row.difference > 0 else self.aspect.down
        if self.aspect.metric == "turns":
            ratio = row.value / row.baseline if row.baseline else 2
            if ratio < 1.85:
                return f"{max(0.01, abs(ratio - 1)):.0%} {words}"
            return f"games {'about twice' if ratio < 2.25 else f'{ratio:.{int(ratio < 10)}f} times'} as long"
        if not self.aspect.better:
            return "{} (from {} to {})".format(words, *before_and_after(row))
        if self.merit > 0 and self.aspect.title.endswith(" gap") and self._sized(row.value) > FAR:
            return f"{words} (though still far from fair)"
        return f"far {words}" if self.size >= FAR else words if self.size >= 1 else f"slightly {words}"


def _result(run: Run, extra: str) -> Aspect:
    holder, stake = run.holder, run.stake
    if not run.against_game:
        words = f"less fair {holder}s", f"fairer {holder}s", f"{extra}, best over worst"
        return Aspect(f"{holder.title()} gap", run.main, -1, 1, *words)
    up, down = ("harder games", "easier games") if stake.best == "lowest" else ("easier games", "harder games")
    title, measure = ("Score", stake.name) if stake.best else ("Won", "share of games")
    return Aspect(title, run.main, 0, 1, up, down, measure)


def _strategy(run: Run) -> Aspect:
    metric = run.first_metric(Subject.STRATEGY) or run.first_metric(Subject.STRATEGY_EDGE)
    label, noun = run.metric(metric).label if metric else "", run.stake.noun
    who = label.rpartition("'s ")[0]
    return Aspect(who, metric, 0, 1, f"a higher {noun} for {who}", f"a lower {noun} for {who}", noun)


def _ending(name: str, meaning: str | None) -> Aspect:
    how = f"with '{name}'" if meaning in (None, name) else f"because {meaning}"
    return Aspect(ENDINGS, f"ending_{name}", 0, 15, f"more games that end {how}", f"fewer games that end {how}")


def aspects_of(run: Run) -> list[Aspect]:
    first, extra = run.first_metric, run.stake.gain_axis[0].lower() + run.stake.gain_axis[1:]
    draws = "" if run.stake.best else first(Subject.DRAWS)
    often_drawn = any(row.value > MANY_DRAWS for row in run.rows("metrics", lineup=run.leading.label, metric=draws))
    comebacks = "" if run.against_game else "comebacks"
    role, role_gap = run.role_word, first(Subject.ROLE_GAP)
    found = [
        _strategy(run),
        _result(run, extra),
        Aspect(f"{role.title()} gap", role_gap, -1, 1, f"less balanced {role}s", f"better balanced {role}s", extra),
        Aspect("Draws", draws, -1, 3, "more draws", "fewer draws", "share of games" if often_drawn else ""),
        Aspect("Length", "turns", 0, 5, "longer games", "shorter games", "turns"),
        Aspect("Real choices", "forced_turns", 1, 3, "more real choices", "fewer real choices", "share of turns", True),
        Aspect("Skill pays", SKILL, 1, 2, "more reward for skill", "more luck", "" if run.against_game else extra),
        Aspect("Comebacks", comebacks, 1, 3, "more comebacks", "fewer comebacks", "share of wins"),
        Aspect(
            "Strongest card", first(Subject.CARD_SWING), -1, 3, "less balanced cards", "better balanced cards", extra
        ),
        Aspect("Suspense", first(Subject.SETTLED), -1, 10, "less suspense", "more suspense"),
        Aspect("Finishing", UNFINISHED_METRIC, -1, 1, "more unfinished games", "fewer unfinished games"),
        *(_ending(name, meaning) for name, meaning in run.manifest.game.endings.items()),
    ]
    return [aspect for aspect in found if aspect.metric]
