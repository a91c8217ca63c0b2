"""The final standings of winners and of the others."""

import math
from collections import Counter
from collections.abc import Mapping

from reports.parts import Chart, Finding, Point, Section
from reports.run import Run, sample
from reports.words import amount, listed

MOST_BARS = 50
DIGITS = 3  # to which scores were rounded as they were counted
TAIL = 0.002  # so much of either end is left off a wide chart, where it would squeeze the rest


def _at(counts: Mapping[int, int], share: float) -> int:
    """The least number that this share of those counted do not exceed."""
    left = share * sum(counts.values())
    return next(number for number in sorted(counts) if (left := left - counts[number]) <= 0)


def histogram(series: Mapping[str, Mapping[int, int]]) -> list[Point]:
    """Each series counts whole numbers. Its bars are shares of its own total."""
    seen = sorted({number for counts in series.values() for number in counts})
    if seen[-1] - seen[0] >= MOST_BARS:
        ends = [_at(counts, share) for counts in series.values() for share in (TAIL, 1 - TAIL)]
        seen = [number for number in seen if min(ends) <= number <= max(ends)]
    first, last, points = seen[0], seen[-1], []
    step = max(10 ** max(0, len(str(max(-first, last))) - DIGITS), math.gcd(*(number - first for number in seen)))
    width = step * math.ceil(((last - first) / step + 1) / MOST_BARS)
    for name, counts in series.items():
        bars, total = Counter[int](), sum(counts.values())
        for number in seen:
            bars[(number - first) // width] += counts.get(number, 0)
        shares = {first + bar * width + (width - step) / 2: bars[bar] / total for bar in range(max(bars) + 1)}
        points += [Point(str(middle), share, share, share, name) for middle, share in shares.items()]
    return points


def section(run: Run) -> Section | None:
    if len(rows := run.headline("score_counts")) < 2:
        return None
    names, unit = ("games won", "games not won") if run.against_game else ("winners", "the others"), run.stake.name
    both = {row.score: row.winners for row in rows}, {row.score: row.others for row in rows}
    series = {name: counts for name, counts in zip(names, both, strict=True) if any(counts.values())}
    told = listed(f"{amount(_at(counts, 0.5), 'number', 100)} for {name}" for name, counts in series.items())
    chart = Chart(
        "final-scores", histogram(series), "rate", "How often", sample(rows[0]), form="histogram", other_axis=unit
    )
    return Section("scores", "Scores", [Finding(f"The middle score is {told}, in {unit}", chart)])
