"""When the game is decided: the leader curve, and what follows from it."""

from typing import Any

from experiments.stored.manifest import Subject
from experiments.stored.tables import BASELINE
from reports.answers.verdicts import verdicts_of
from reports.parts import Chart, Finding, Point, Section
from reports.run import MOST_LINEUPS, Run, sample, samples
from reports.words import amount, figure, short

FORMALITY = 0.3  # from this share of a game on, it is a problem
NEXT_TO_NONE = 0.01
EARLY = 0.25
LEVEL = "At half time most games are still level, so the scores cannot tell of comebacks or of an early lead."
METHOD = (
    "Standings are read after whole rounds of the table. Only games with a winner and a loser count, and those who "
    "lead together share the lead. A game is a formality once its leader wins nine times in ten."
)


def _curves(run: Run) -> list[tuple[str, Any]]:
    """The rows of the best variants under the leading line-up, or without any those of the line-ups."""
    if not (best := [verdict.variant for verdict in run.kept(verdicts_of)][: MOST_LINEUPS - 1]):
        return [(row.lineup, row) for row in run.levels("leaders")]
    lineup = run.leading.label
    return [(run.name(x), row) for x in (BASELINE, *best) for row in run.rows("leaders", variant=x, lineup=lineup)]


def section(run: Run) -> Section | None:
    early, settled = run.headline("leaders", stage=EARLY), run.metric(run.first_metric(Subject.SETTLED))
    if not (early and settled) or early[0].high - early[0].low > 0.2:
        return None
    if not run.has_leader():
        return Section("leaders", "When it is decided", paragraphs=[LEVEL])
    edge, curves, is_problem = early[0], _curves(run), settled.low > FORMALITY
    points = [Point.of(round(100 * row.stage), row, "chance", name) for name, row in curves]
    chart = Chart(
        "leaders-1", points, "rate", "How often the leader goes on to win", samples([row for _, row in curves]),
        form="lines", other_axis="% of the game played", reference=edge.fair, key="a fair share",
    )  # fmt: skip
    wins = (
        f"leads after a quarter of the game wins {short(edge, 'rate', 'chance')}; fair is {amount(edge.fair, 'rate')}"
    )
    finding = Finding(
        f"The game is decided early: whoever {wins}" if is_problem else f"Whoever {wins}",
        chart,
        56 if is_problem else 31,
        notes=[f"{short(settled, 'rate')} of a game is a formality." if settled.high > NEXT_TO_NONE else ""],
        evidence=f"Early leader {figure(edge, 'rate', 'chance')}; formality {figure(settled, 'rate')}; {sample(edge)}.",
        about=settled.metric,
        is_problem=is_problem,
    )
    return Section("leaders", "When it is decided", [finding], paragraphs=[METHOD])
