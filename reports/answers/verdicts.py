"""One verdict for each variant: what it gains, what it costs, and whether that holds at every level of skill."""

from collections.abc import Iterator
from dataclasses import replace

from experiments.stored.manifest import Subject
from experiments.stored.tables import BASELINE
from reports.answers.aspects import ENDINGS, SKILL, Aspect, Change, aspects_of
from reports.answers.guesses import other_reading
from reports.answers.mends import improvement
from reports.parts import Finding, Run, Section, Table, sample
from reports.results.symptoms import grave_finding
from reports.words import capital, change, count, listed, moved, movement, needs, plural

MOST_TOLD, MOST_MENDS, MOST_CHANGES = 12, 3, 3
ASKED, ASIDE = 230, 30  # the weight of the best verdict, where the variants are the question and where they are not


class Verdict:
    def __init__(self, run: Run, variant: str, aspects: list[Aspect]) -> None:
        self.run, self.variant, self.aspects = run, variant, aspects
        self.changes = [own for aspect in aspects if (own := aspect.leading(run, variant))]
        movers = sorted((own for own in self.changes if own.size), key=lambda own: -own.size)
        self.gains, self.costs, others = ([own for own in movers if own.merit == merit] for merit in (1, -1, 0))
        if any(own.aspect.metric == run.main and own.size >= 1 for own in self.costs):  # then the seat settles it
            self.gains = [own for own in self.gains if run.subject(own.aspect.metric) != Subject.SETTLED]
        endings = sorted((x for x in others if x.aspect.title == ENDINGS), key=lambda x: -x.row.difference)
        others = [own for own in others if own not in endings[1:]]  # as one ending gains, the others lose
        self.others = [own for own in others if own.size >= 1 or own.aspect.measure] or self._shift()
        self.is_same = bool(run.rows("pairing", variant=variant, lineup=run.leading.label, same_games=True))
        self.open = [own for own in self.changes if own.is_open and not self.is_same]
        self.is_broken = bool(run.grave(variant)) and not run.grave(BASELINE)

    def _shift(self) -> list[Change]:
        """The edge may go from one seat to another, and leave the gap as it was."""
        if any(own.size and own.aspect.metric == self.run.main for own in self.changes):
            return []
        names = (x for x in self.run.manifest.metrics if self.run.subject(x) in (Subject.SEAT, Subject.SIDE))
        found = filter(None, (Aspect("Seats", name, 0, 2).leading(self.run, self.variant) for name in names))
        return sorted((own for own in found if own.size >= 1), key=lambda own: -own.size)[:1]

    @property
    def kind(self) -> tuple[int, str]:
        """Its place among the sorts of verdict, and the words for it."""
        gains, costs, others = (any(own.size >= 1 for own in x) for x in (self.gains, self.costs, self.others))
        if self.is_broken:
            return 6, "breaks the game"
        if gains or costs:
            return (1, "is a trade-off") if gains and costs else (0, "helps") if gains else (3, "hurts")
        if others:
            return 2, "changes the game, for neither better nor worse"
        if self.open:
            return 5, "needs more games"
        return (4, "changes little") if self.gains or self.costs or self.others else (5, "changes nothing that matters")

    @property
    def balance(self) -> float:
        return sum(own.merit * own.size for own in self.changes)

    def _exceptions(self, level: str) -> Iterator[tuple[int, str]]:
        """How another line-up's games differ, each with a rank: the lowest is the gravest."""
        felt = {own.aspect: own for own in (*self.gains, *self.costs, *self.others) if own.size >= 1}
        for aspect in (aspect for aspect in dict.fromkeys([*felt, *self.aspects]) if aspect.metric != SKILL):
            here, there = felt.get(aspect), aspect.changes(self.run, self.variant).get(level)
            if not there or (here and there.row.verdict == here.row.verdict):
                continue
            if here and there.size:
                yield 0, f"in {level} play it flips: {there.text}"
            elif here:
                stays = "hardly changes" if there.row.verdict == "negligible" else "does not clearly change"
                yield 2, f"in {level} play {there.row.label} {stays}"
            elif there.size >= 1 and (there.merit < 0 or not felt):
                yield 1, f"in {level} play {there.text}"

    def _with_skill(self, most: int) -> str:
        run = self.run
        levels = next(aspect for aspect in self.aspects if aspect.metric == "turns").changes(run, self.variant)
        mixed = {lineup.label for lineup in run.manifest.lineups if lineup.mixed}
        others = [level for level in levels if level != run.leading.label and level not in mixed]
        if not others:
            return f"It was tried only in {run.leading.label} play, so other players may fare otherwise."
        if exceptions := sorted(x for level in others for x in self._exceptions(level))[:most]:
            return f"Not all of it holds at every level of skill: {'; '.join(text for _, text in exceptions)}."
        return f"All this holds at every level of skill that was tried: {listed([run.leading.label, *others])}."

    def _doubt(self) -> str:
        mend = f": about {needed} would settle {self.open[0].row.label}" if (needed := needs(self.open[0].row)) else ""
        titles = dict.fromkeys(own.aspect.title.lower() for own in self.open)
        return f"The games were too few to be sure of {listed(titles)}{mend}."

    def _no_change(self) -> str:
        if self.is_same:
            return "Every game went just as it did without it."
        return "Nothing on the scorecard moves enough for players to notice."

    def _in_words(self) -> str:
        """What the variant changes."""
        changes, told = self.run.manifest.variants[self.variant], list[str]()
        for key, value in list(changes.items())[:MOST_CHANGES]:
            facts = self.run.manifest.changed.get(key)
            before = f", not {facts.before}" if facts and facts.before else ""
            told.append(f"{key} is {value}{before}" + (f" ({facts.meaning})" if facts and facts.meaning else ""))
        if len(changes) > len(told):
            told.append(f"and {len(changes) - len(told)} more")
        return f"{'; '.join(told)}." if told else ""

    def _worded(self, weight: float, most: int) -> Finding:
        """With up to so many of each sort of change. The largest is always told, and any other if it is noticeable."""
        run, lead, parts, told = self.run, f"{self.variant} {self.kind[1]}.", [], list[Change]()
        groups = [("gain", self.gains), ("cost", self.costs)]
        for name, group in [*(reversed(groups) if self.kind[1] == "hurts" else groups), ("side effect", self.others)]:
            if own := group[:1] + [change for change in group[1:] if change.size >= 1]:
                rest = [change.aspect.title.lower() for change in own[most:]]
                also = f". Lesser {plural(name, len(rest))} in {listed(rest)}" if rest else ""
                label = capital(f"{'small ' * (own[0].size < 1)}{plural(name, len(own))}")
                parts.append(f"{label}: {', and '.join(x.text for x in own[:most])}{also}.")
                told += own[:most]
        is_sure = not self.open or any(own.size >= 1 for own in told)
        last = [] if self.costs else [self._doubt() if self.open else "No cost showed." if told else self._no_change()]
        last += [self._with_skill(most) if is_sure else "", other_reading(run, self.variant)]
        parts.append(" ".join(filter(None, last)))
        usual = next(own.row for own in self.changes if own.aspect.metric != SKILL)
        evidence = "; ".join(own.evidence(usual.games) for own in told or self.changes[:2])
        text, evidence = " ".join([lead, *parts]), f"Differences: {evidence}; {sample(usual)}."
        return Finding(text, evidence, "scorecard", weight, lead=lead, parts=parts, gloss=self._in_words())

    def finding(self, weight: float) -> Finding:
        if self.is_broken:
            lead = f"{self.variant} {self.kind[1]}."
            grave = grave_finding(self.run, self.run.grave(self.variant)[0], weight)
            return replace(grave, text=f"{lead} {grave.text}", lead=lead)
        return replace(self._worded(weight, 2), brief=self._worded(weight, 1))


def verdicts_of(run: Run) -> list[Verdict]:
    """The best first. Where a mend was asked for, that is the one that does most for it."""
    aspects, compared = aspects_of(run), {row.variant for row in run.rows("comparisons", lineup=run.leading.label)}
    names = [name for name in run.manifest.variants if name in compared and name not in run.other_counts]
    verdicts = sorted((Verdict(run, name, aspects) for name in names), key=lambda x: (x.kind[0], -x.balance))
    return sorted(verdicts, key=lambda x: -improvement(run, x.variant)) if run.mend else verdicts


def _best_mend(run: Run, verdicts: list[Verdict]) -> Finding:
    tried, best = count(len(verdicts), "change"), verdicts[0].variant
    own = [row for row in run.compared(best, run.mend) if row.lineup == run.leading.label and moved(row)]
    if not (own and improvement(run, best) > 0):
        label = row.label if (row := run.metric(run.mend)) else run.mend
        text = f"Of {tried}, none clearly mends {label}. Try larger ones, or let pakli tune look for several together."
        return Finding(text, f"{sample(verdicts[0].changes[0].row)}, for each.", "scorecard", ASKED + 10)
    text = f"Of {tried}, {best} does most: {movement(own[0])}."
    return Finding(text, f"Change: {change(own[0])}; {sample(own[0])}.", "scorecard", ASKED + 10)


def section(run: Run) -> Section | None:
    """It has nothing to show but its findings, unless they are too many for the report's opening."""
    if not (verdicts := run.kept(verdicts_of)):
        return None
    most = MOST_TOLD if run.compares else 1
    if run.mend:
        most = min(MOST_MENDS, sum(improvement(run, verdict.variant) > 0 for verdict in verdicts))
    findings = [x.finding((ASKED if run.compares else ASIDE) - n / 100) for n, x in enumerate(verdicts)]
    result = Section("verdicts", "Verdicts", findings[:most])
    result.findings += [_best_mend(run, verdicts)] if run.mend else []
    if len(findings) > most:
        rows = [(finding.text, finding.evidence) for finding in findings]
        result.tables.append(Table(f"All {len(rows)} verdicts", ["Verdict", "Evidence"], rows, len(rows) > MOST_TOLD))
    return result
