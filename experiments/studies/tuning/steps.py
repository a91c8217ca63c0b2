"""For a space of many settings, such as all cards' prices: what each small step does, and a path of the best ones.

All steps are played on the same deals, so their differences are far surer than their figures.
"""

from collections.abc import Callable, Sequence

import numpy as np

from experiments.studies.tuning.goals import Reading
from experiments.studies.tuning.space import Changes, Space

SCREENS = ((1 / 32, 16), (1 / 4, 16))  # a share of the games, and the steps that are kept after it
LONGEST = 6  # steps of a path. Their effects are taken to add up, which holds only so far

Measure = Callable[[Sequence[Changes], float], list[list[Reading] | None]]


def _strain(readings: Sequence[Reading], values: np.ndarray) -> float:
    """How far these values, with the readings' intervals, would be from the goals. Large misses count most."""
    shifted = (
        (x.goal, x.plain[0] - x.value + value, x.plain[1] - x.value + value)
        for x, value in zip(readings, values, strict=True)
    )
    return sum(goal.beyond(low, high) ** 2 for goal, low, high in shifted)


def _values(readings: Sequence[Reading], like: Sequence[Reading]) -> np.ndarray:
    """A figure that is lacking is NaN."""
    own = {(x.variant, x.lineup, x.goal.metric.name): x.value for x in readings}
    return np.array([own.get((x.variant, x.lineup, x.goal.metric.name), np.nan) for x in like])


def path_from(start: Changes, space: Space, measure: Measure) -> list[Changes]:
    """Rule sets, each one step on from the last, that should come ever nearer to the goals."""
    steps, (now,) = space.steps(start), measure([start], 1 / 2)
    if not now:
        return []
    values, effects = _values(now, now), list[np.ndarray]()
    for share, kept in SCREENS:
        before, *after = (
            _values(own or (), now) for own in measure([start, *(space.changes(start | x) for x in steps)], share)
        )
        ranked = sorted(zip(steps, after, strict=True), key=lambda pair: _strain(now, values + pair[1] - before))[:kept]
        steps, effects = [step for step, _ in ranked], [own - before for _, own in ranked]
    path, left = list[Changes](), list(zip(steps, effects, strict=True))
    while left and len(path) < LONGEST:
        step, effect = min(left, key=lambda pair: _strain(now, values + pair[1]))
        if _strain(now, values + effect) >= _strain(now, values):
            break
        last = path[-1] if path else start
        path.append(space.changes(last | step))
        values, left = values + effect, [pair for pair in left if pair[0].keys() != step.keys()]
        left += [(again, effect) for again in space.onwards(last, step)]
    return path
