"""What each variant does to the cards: first to those that it changes, and then to the others."""

from typing import Any

from experiments.stored.manifest import Subject
from experiments.stored.tables import BASELINE
from reports.causes import with_skill
from reports.parts import CARDS, Chart, Finding, Point, Run, Section, gain_chart, sample
from reports.topics.cards import METHODS
from reports.topics.variants import AGREEMENT, MOST_DOTS, MOST_TOLD, sweep_chart, verdict_table
from reports.words import before_and_after, capital, change, count, moved, movement

MOST_KINDS, MOST_CHARTS = 2, 4  # told of in one finding; drawn
VALUE = (
    "A card's value is how much an opening hand with it improves the {}, against an average card of the same "
    "deck. So when one card gets weaker, the others rise a little."
)


class _Variant:
    """Under the leading line-up. `values` and `plays` are its comparisons, and `worth` its own values, by kind."""

    def __init__(self, run: Run, name: str) -> None:
        self.run, self.name = run, name
        self.worth, self.before = (self._of("metrics", Subject.CARD_VALUE, variant) for variant in (name, BASELINE))
        self.values, self.plays = (self._of("comparisons", x, name) for x in (Subject.CARD_VALUE, Subject.CARD_PLAYS))
        self.changed = sorted(run.manifest.changed_kinds[name], key=self._size, reverse=True)

    def _of(self, table: str, subject: Subject, variant: str) -> dict[str, Any]:
        rows = self.run.rows(table, variant=variant, lineup=self.run.leading.label)
        return {self.run.kind(row.metric): row for row in rows if self.run.subject(row.metric) == subject}

    def _size(self, kind: str) -> float:
        """How far its value moves. A new card's starts from nothing."""
        if kind in self.values:
            return float(abs(self.values[kind].difference))
        return float(abs((self.worth | self.before)[kind].value)) if kind in self.worth | self.before else 0.0

    def _fate(self, kind: str) -> tuple[str, str]:
        """What became of a kind, as sentences that start in lower case, and the evidence."""
        if not (row := self.values.get(kind)):
            if own := self.worth.get(kind):
                text = f"the new card {kind} is worth {self.run.stake.gain(own, signed=True)}."
                return text, f"{own.label}: {self.run.stake.gain_figure(own)}"
            kept = kind in self._of("metrics", Subject.CARD_PLAYS, self.name)
            return f"the card {kind} is {'in no opening hand' if kept else 'taken out'}.", ""
        if moved(row):
            everywhere = self.run.rows("comparisons", variant=self.name, metric=row.metric)
            skill = with_skill(self.run, "the effect", everywhere, row.unit, "difference")
            text = f"{movement(row)}.{skill or AGREEMENT.get(row.across_lineups, '')}"
        else:
            stays = "hardly changes" if row.verdict == "negligible" else "does not clearly change"
            text = f"{row.label} {stays}: it is {before_and_after(row)[1]}."
        evidence = f"change in {row.label}: {change(row)}"
        if (plays := self.plays.get(kind)) and moved(plays):
            text += " It is played {1} times a game, where it was {0}.".format(*before_and_after(plays))
            evidence += f", and in its plays: {change(plays)}"
        return text, evidence

    def finding(self, link: str, weight: float) -> Finding:
        told = self.changed[:MOST_KINDS]
        texts, evidence = map(list, zip(*map(self._fate, told), strict=True))
        if more := len(self.changed) - len(told):
            texts.append(f"It also adds, changes or takes out {count(more, 'more kind')}.")
        others = [row for kind, row in self.values.items() if kind not in told]
        if top := max(filter(moved, others), key=lambda row: abs(row.difference), default=None):
            texts.append(f"Of the other cards, {self.run.kind(top.metric)} moves most: {movement(top)}.")
            evidence.append(f"change in {top.label}: {change(top)}")
        elif others and not more:
            texts.append("No other card's value clearly changes.")
        text = " ".join([f"With {self.name}, {texts[0]}", *map(capital, texts[1:])])
        evidence.append(sample(next(iter(self.worth.values()))))
        return Finding(text, capital("; ".join(filter(None, evidence))) + ".", link, weight, about=CARDS)

    def chart(self, name: str) -> Chart:
        kinds = [kind for kind in dict.fromkeys([*self.changed, *self.worth]) if kind in self.worth | self.before]
        mark = {kind: ", changed" if kind in self.before else ", new" for kind in self.changed}
        points = [
            Point.of(self.run.card(kind) + mark.get(kind, ""), rows[kind], series=series)
            for series, rows in (("with the change", self.worth), ("without it", self.before))
            for kind in kinds[:MOST_DOTS]
            if kind in rows
        ]
        title = f"With {self.name}, {self._fate(self.changed[0])[0].partition('. ')[0].rstrip('.')}"
        reading, games = METHODS["dealt"][1], sample(next(iter(self.worth.values())))
        return gain_chart(self.run.stake, name, title, reading, games, points)


def section(run: Run) -> Section | None:
    rows = [row for row in run.rows("comparisons") if run.kind(row.metric)]
    if not rows:
        return None
    result, asked = Section("edits", "Cards in the variants", paragraphs=[VALUE.format(run.stake.noun)]), run.compares
    variants = [_Variant(run, name) for name, kinds in run.manifest.changed_kinds.items() if kinds]
    for number, variant in enumerate([variant for variant in variants if variant.worth][:MOST_TOLD], 1):
        if number <= MOST_CHARTS:
            result.charts.append(variant.chart(f"cards-variant-{number}"))
        link = result.charts[-1].name if number <= MOST_CHARTS else result.name
        result.findings.append(finding := variant.finding(link, 220 if asked else 40))
        result.paragraphs.append(f"{finding.text} {finding.evidence}")
    del result.findings[3 if asked else 1 :]
    swept = dict.fromkeys(own.values[kind].metric for own in variants for kind in own.changed if kind in own.values)
    if run.manifest.sweep:
        result.charts += filter(None, (sweep_chart(run, metric) for metric in list(swept)[:MOST_KINDS]))
    rows.sort(key=lambda row: run.kind(row.metric) not in run.manifest.changed_kinds.get(row.variant, ()))
    result.tables.append(verdict_table("Every card's value and plays", rows))
    return result
