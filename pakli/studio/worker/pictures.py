"""Picks what the page shows from the parts of a report."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from experiments.stored.tables import BASELINE
from pakli.studio.messages import Answer, Try
from reports.answers.scorecard import figures_of
from reports.answers.verdicts import verdicts_of
from reports.contents import ONLY_RANDOM, contents_of
from reports.markets import prices
from reports.parts import ASKED_FOR, BEFORE, Chart, Deal, Finding, Scorecard
from reports.results import difficulty, fairness, roles
from reports.run import Run, samples
from reports.topics import cards, challenge, edits, feel, length

TOPICS = (difficulty, fairness, roles, length, feel)
RANDOM = "Only random bots played, so effects may even have the wrong sign. Choose other players above."
WORTH = "What the cards are worth"
EARLY = "Early figures, which may still move. The verdict comes when all the games are in."
FIRST_LOOK = (
    "Only a first look: every row is played by {} bots, whose figures can be far from those of the bots that practise. "
    "Those come next, and then the verdict."
)


def _players(run: Run) -> str:
    own, rows = run.leading, run.rows("metrics", lineup=run.leading.label)
    practised = f"that practised these very rules ({own.trainings} separate trainings)"
    how = practised if own.trainings else "that do not adapt"
    return f"{samples(rows)} {how}" if own.label.isalpha() else f"{samples(rows)}, players {how}"


def _joined(charts: Mapping[str, Chart]) -> Chart:
    """One chart with a series for each. A line or a caption that is not true of all is left out, or given for each."""
    first, *others = charts.values()
    points = [replace(point, series=name) for name, chart in charts.items() for point in chart.points]
    axes = "; ".join(f"{name}: {chart.axis}" for name, chart in charts.items())
    joined = replace(first, points=points, axis=first.axis if all(x.axis == first.axis for x in others) else axes)
    is_shared = all(abs((x.reference or 0) - (first.reference or 0)) < 0.005 for x in others)
    return joined if is_shared else replace(joined, reference=None, key="")


def _charts(run: Run, sides: Mapping[str, Run], tries: Mapping[str, Try]) -> Iterator[Finding]:
    for topic in TOPICS:
        found = {name: own.health for name, side in sides.items() if (own := topic.section(side)) and own.health}
        charts = {name: own.chart for name, own in found.items() if own.chart}
        if BEFORE in charts:
            yield Finding(found[BEFORE].text, _joined(charts))
    for variant, own in tries.items():
        if drawn := edits.worth_chart(run, variant):
            yield Finding(f"{WORTH} in try {own.number}" if len(tries) > 1 else WORTH, drawn[0])
    for section in (topic.section(run) for topic in (prices, cards) if not tries):
        if section and section.health:
            yield Finding(WORTH, section.health.chart)


def _worth(run: Run, is_judged: bool) -> Scorecard:
    if not (table := cards.table(run)):
        return Scorecard([], [])
    rows = [replace(row, cells=row.cells[:1], tag=row.tag if is_judged else "") for row in table.rows]
    return Scorecard(table.columns[:1], rows, table.note.partition(". ")[0].removesuffix(".") + ".")


def _numbered(card: Scorecard, run: Run, tries: Mapping[str, Try]) -> Scorecard:
    """As the charts call them."""
    titles = {run.name(variant): f"Try {own.number}: " for variant, own in tries.items()}
    return replace(card, rows=[replace(row, name=titles.get(row.name, "") + row.name) for row in card.rows])


def figures(run: Run, tries: Mapping[str, Try], early: str) -> Answer:
    """`tries` are by their variants' names."""
    tries = {name: own for name, own in tries.items() if run.rows("metrics", variant=name)}
    sides = {BEFORE: run.seen_from(BASELINE)} | {f"try {x.number}": run.seen_from(name) for name, x in tries.items()}
    worth = [_worth(side, is_judged=not early) for side in sides.values()] if len(tries) < 2 else []
    return Answer(_players(run), _numbered(figures_of(run), run, tries), list(_charts(run, sides, tries)), worth, early)


def verdicts(run: Run, tries: Mapping[str, Try]) -> Answer:
    """Players that a test has beaten give no figures."""
    contents = contents_of(run)
    if challenge.beaten(run).keys() & {BASELINE}:
        return Answer(_players(run), charts=contents.opening, cautions=contents.cautions, headline=contents.answer)
    run, shown = contents.run, figures(contents.run, tries, "")
    remarks = [own for own in contents.findings if tries and own.weight >= ASKED_FOR and own != contents.answer]
    pictures = [own for own in contents.opening if own.chart and own.chart.form == "scatter" and not tries]
    if (card := shown.scorecard) and contents.scorecard:  # a try that gets no verdict keeps its figures
        judged = _numbered(contents.scorecard, run, tries)
        rest = [row for row in card.rows if row.name not in [own.name for own in judged.rows]]
        card = replace(judged, rows=[*judged.rows, *rest])
    return replace(
        shown,
        scorecard=card,
        charts=[*pictures, *shown.charts],
        cautions=[RANDOM if own == ONLY_RANDOM else own for own in contents.cautions],
        headline=contents.answer,
        legend=contents.legend,
        remarks=remarks,
        findings=[own for own in contents.findings if own not in (*remarks, contents.answer)],
        deals=[
            (f"{what} ({why})", Deal(row.variant, row.lineup, row.deal, row.rotation))
            for what, why, row in feel.notable_deals(run, next(iter(tries), BASELINE))
            if len(tries) < 2
        ],
        tags={tries[own.variant].number: own.kind for own in run.kept(verdicts_of)},
    )
