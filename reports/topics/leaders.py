"""When the game is decided: the leader curve, and what follows from it."""

from typing import Any

from experiments.stored.manifest import Subject
from experiments.stored.tables import BASELINE
from reports.answers.mends import mend_for
from reports.parts import MOST_SERIES, Chart, Finding, Point, Run, Section, Table, sample, samples
from reports.words import capital, fair_share, figure, short

MOST_CHARTS = 4
FORMALITY = 0.3  # from this share of a game on, it is a problem
EARLY = 0.25
READING = (
    "Each dot is the chance that whoever leads at that stage goes on to win. The dashed line is the baseline's fair "
    "share: a curve that stays near it keeps the game open, and one that climbs early leaves little to play for."
)
METHOD = (
    "A stage is a share of each game's own length, and standings are read after whole rounds of the table. Only games "
    "with a winner and a loser count, and those who lead together share the lead."
)


def _chart(run: Run, number: int, title: str, curves: dict[str, list[Any]]) -> Chart:
    points = [Point.of(round(100 * x.stage), x, "chance", name) for name, curve in curves.items() for x in curve]
    rows = [row for curve in curves.values() for row in curve]
    return Chart(
        f"leaders-{number}", title, READING, samples(rows), "lines", points, "rate", "The leader goes on to win",
        "Share of the game played, in %", reference=rows[0].fair,
    )  # fmt: skip


def _curves(run: Run) -> list[dict[str, list[Any]]]:
    """Those of each chart: the variants under the leading line-up, or without any the line-ups."""
    names = [name for name in run.manifest.variants if name != BASELINE]
    if not names:
        return [{x: run.rows("leaders", variant=BASELINE, lineup=x) for x in run.lineups[:MOST_SERIES]}]
    groups = [names[first : first + MOST_SERIES - 1] for first in range(0, len(names), MOST_SERIES - 1)]
    return [
        {name: run.rows("leaders", variant=name, lineup=run.leading.label) for name in (BASELINE, *group)}
        for group in groups[:MOST_CHARTS]
    ]


def section(run: Run) -> Section | None:
    early, settled = run.headline("leaders", stage=EARLY), run.metric(run.first_metric(Subject.SETTLED))
    if not (early and settled) or early[0].high - early[0].low > 0.2:
        return None
    result, edge = Section("leaders", "When it is decided", paragraphs=[METHOD]), early[0]
    wins = f"wins {short(edge, 'rate', 'chance')}; fair is {fair_share(edge.fair)}"
    title = f"Whoever leads after a quarter of the game {wins}"
    evidence = f"Early leader {figure(edge, 'rate', 'chance')}; formality {figure(settled, 'rate')}; {sample(edge)}."
    text, is_problem = f"{title}. {capital(short(settled, 'rate'))} of a game is a formality.", settled.low > FORMALITY
    result.findings.append(
        Finding(
            "The game is decided early. " * is_problem + text,
            evidence,
            "leaders-1",
            56 if is_problem else 31,
            about=settled.metric,
            mend=mend_for(run, settled.metric) if is_problem else "",
        )
    )
    titled = f"In the baseline, whoever leads after a quarter {wins}" if len(run.manifest.variants) > 1 else title
    result.charts += [_chart(run, n, run.by_headline(titled), own) for n, own in enumerate(_curves(run), 1)]
    if len(run.manifest.variants) > 1 + MOST_CHARTS * (MOST_SERIES - 1):
        result.paragraphs.append("leaders.csv has the curves of the other variants.")
    rows = [row for row in run.rows("metrics") if run.subject(row.metric) in (Subject.RUNAWAY, Subject.SETTLED)]
    cells = [(x.variant, x.lineup, capital(x.label), figure(x, x.unit), f"{x.games:,}") for x in rows]
    note = "The early leader's edge is their chance of winning less the fair share."
    result.tables.append(Table("How early", ["Variant", "Players", "Measure", "Value", "Games"], cells, note=note))
    return result
