"""What each variant does to the cards: first to those that it changes, and then to the others."""

from typing import Any

from experiments.stored.manifest import Subject
from experiments.stored.tables import BASELINE, OVERPRICED, UNDERPRICED
from reports.answers.advice import ASKED
from reports.markets.prices import measured, told, verdict_of
from reports.parts import BEFORE, CARDS, Chart, Finding, Point, Section, gain_chart
from reports.results.skill import with_skill
from reports.run import Run, sample, trials
from reports.topics.variants import change_table, sweep_chart
from reports.words import before_and_after, capital, moved, movement

MOST_KINDS, MOST_TOLD, MOST_DRAWN = 8, 3, 12  # in a chart; findings that are not folded away, and all
VALUE = "A card's value is against an average card of the same deck. So when one gets weaker, the others rise a little."


def _by_kind(run: Run, table: str, subject: Subject, variant: str) -> dict[str, Any]:
    rows = run.rows(table, variant=variant, lineup=run.leading.label)
    return {run.kind(row.metric): row for row in rows if run.subject(row.metric) == subject}


def _subject(run: Run, variant: str) -> Subject:
    """Cards are shown by their worth in the market, unless the variant changes only some that are not in it."""
    changed, dealt = run.manifest.changed_kinds.get(variant, ()), _by_kind(run, "metrics", Subject.CARD_VALUE, variant)
    in_market = _by_kind(run, "metrics", Subject.CARD_WORTH, variant)
    is_dealt = changed and all(kind in dealt and kind not in in_market for kind in changed)
    return Subject.CARD_WORTH if in_market and not is_dealt else Subject.CARD_VALUE


def _in_market(run: Run, variant: str, card: str) -> str:
    old, new = (next(x for x in measured(run, name) if x.card == card) for name in (BASELINE, variant))
    now = verdict_of(run, new)
    if old.verdict in (new.verdict, "unclear"):
        return f"{card} is {'still ' * (old.verdict == new.verdict != 'unclear')}{now}"
    return f"{card} goes from {told(run, old.verdict)} to {now}"


def _fate(run: Run, variant: str, kind: str, worth: dict[str, Any]) -> tuple[str, list[str]]:
    """What became of a kind, and any further sentences on it."""
    if not (row := _by_kind(run, "comparisons", _subject(run, variant), variant).get(kind)):
        if kind in worth:
            return f"the new card {kind} {run.stake.does(worth[kind])}", []
        is_kept = kind in _by_kind(run, "metrics", Subject.CARD_PLAYS, variant)
        absent = "hardly ever on offer" if _subject(run, variant) == Subject.CARD_WORTH else "in no opening hand"
        return f"the card {kind} is {absent if is_kept else 'taken out'}", []
    notes = (
        with_skill(run, "the effect", run.compared(variant, row.metric), row.unit, "difference") if moved(row) else []
    )
    if (plays := _by_kind(run, "comparisons", Subject.CARD_PLAYS, variant).get(kind)) and moved(plays):
        old, new = before_and_after(plays)
        notes.append(f"It is {run.manifest.game.played} {new} times a game, where it was {old}.")
    stays = "hardly changes" if row.verdict == "negligible" else "does not clearly change"
    if run.subject(row.metric) == Subject.CARD_WORTH:
        return _in_market(run, variant, kind), [
            "{} goes from {} to {}.".format(capital(row.label), *before_and_after(row)),
            *notes,
        ]
    return movement(row) if moved(row) else f"{row.label} {stays}", notes


def _changed(run: Run, variant: str) -> list[str]:
    """A market's cards need not be kinds of their own."""
    kinds, subject = run.manifest.changed_kinds.get(variant, []), _subject(run, variant)
    known = _by_kind(run, "metrics", subject, variant) | _by_kind(run, "metrics", subject, BASELINE)
    return [kind for kind in kinds if kind in known or subject != Subject.CARD_WORTH]


def worth_chart(run: Run, variant: str, name: str = "") -> tuple[Chart, str] | None:
    """The cards that matter most to a variant, as they were and as they are, and the first of them."""
    subject, changed = _subject(run, variant), _changed(run, variant)
    after, before = (_by_kind(run, "metrics", subject, own) for own in (variant, BASELINE))
    if not after:
        return None
    rows = measured(run) + measured(run, variant) if subject == Subject.CARD_WORTH else []
    flagged = {row.card for row in rows if row.verdict in (UNDERPRICED, OVERPRICED)}

    def interest(kind: str) -> tuple[bool, bool, float]:
        new, old = (own[kind].value if kind in own else 0 for own in (after, before))
        return kind in changed, kind in flagged, abs(new - old)

    kinds = sorted(dict.fromkeys([*changed, *after]), key=interest, reverse=True)[:MOST_KINDS]
    sides = ((BEFORE, before), ("changed", after))
    points = [Point.of(run.card(x), own[x], series=series) for x in kinds for series, own in sides if x in own]
    games = sample(next(iter(after.values())))
    games = trials(measured(run, variant), "card") if subject == Subject.CARD_WORTH else games
    of = "from being dealt it" if subject == Subject.CARD_VALUE else "over the usual at its price"
    return gain_chart(run.stake, name, points, games, of), kinds[0]


def _finding(run: Run, variant: str, number: int) -> Finding | None:
    if not (drawn := worth_chart(run, variant, f"cards-variant-{number}")):
        return None
    (chart, kind), subject = drawn, _subject(run, variant)
    text, notes = _fate(run, variant, kind, _by_kind(run, "metrics", subject, variant))
    weight = 220 if run.compares else 40
    if subject == Subject.CARD_WORTH and _changed(run, variant) and run.compares and len(run.manifest.variants) == 2:
        weight = weight if run.mend or run.grave(variant) else ASKED + 1  # the question was about that card
    text = f"{run.quoted(variant)}: {text}"
    return Finding(text, chart, weight if number <= MOST_TOLD else 0, notes=notes, about=CARDS)


def section(run: Run) -> Section | None:
    rows, changed = [row for row in run.rows("comparisons") if run.kind(row.metric)], run.manifest.changed_kinds
    if not rows:
        return None
    names = [name for name in run.manifest.variants if name != BASELINE and (changed.get(name) or measured(run, name))]
    findings = [x for number, name in enumerate(names[:MOST_DRAWN], 1) if (x := _finding(run, name, number))]
    own = [row for row in rows if run.kind(row.metric) in changed.get(row.variant, ())]
    for metric in list(dict.fromkeys(x.metric for x in own if run.subject(x.metric) != Subject.CARD_PLAYS))[:2]:
        findings += sweep_chart(run, metric)
    rows.sort(key=lambda row: run.kind(row.metric) not in changed.get(row.variant, ()))
    table = change_table(run, "Every card's value and plays", rows)
    return Section("edits", "Cards in the variants", findings, paragraphs=[VALUE], tables=[table])
