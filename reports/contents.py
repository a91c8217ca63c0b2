"""Puts a run's findings in order: the answer with its picture and its caveats, the others, and the details."""

from dataclasses import dataclass, replace
from pathlib import Path

from experiments.stored.folder import Damaged, resume_command
from experiments.stored.tables import BASELINE
from reports.answers import advice, guesses, method
from reports.answers.causes import with_cause
from reports.answers.scorecard import scorecard_of
from reports.markets import combos, prices
from reports.parts import ASKED_FOR, MARKS, WORTH_TELLING, Finding, Scorecard, Section
from reports.results import difficulty, fairness, metagame, roles, scores, skill, symptoms
from reports.run import Run, samples
from reports.topics import cards, challenge, edits, feel, leaders, length, playtests, training, tuning, variants

MOST_FINDINGS, BEST_ROWS = 6, 5  # besides those that were asked for; with that of the game as it is
TOPICS = (
    *(symptoms, training, advice, playtests, difficulty, fairness, roles, length, leaders, scores, feel),
    *(prices, combos, metagame, cards, skill, challenge, edits, variants, guesses, method),
)
TUNING_TOPICS = (tuning, guesses, method)
NOTHING = Finding("Too little was played for any finding")
ONLY_RANDOM = "Only random bots played, so effects may even have the wrong sign. Add --lineup learned."


@dataclass(frozen=True)
class Contents:
    """`opening` and `scorecard` are the answer's pictures. If it has neither, `opening` is the game's health."""

    run: Run
    answer: Finding
    opening: list[Finding]
    scorecard: Scorecard | None
    cautions: list[str]
    health: list[Finding]
    findings: list[Finding]
    cards: Scorecard | None
    sections: list[Section]

    @property
    def title(self) -> str:
        return self.run.manifest.title

    @property
    def byline(self) -> str:
        """The title, and the sample behind the answer's pictures."""
        run, game = self.run, self.run.manifest.game.title
        rows = run.rows("metrics", lineup=run.leading.label) or run.rows("tuning") or run.rows("training")
        if BASELINE in challenge.beaten(run):
            rows = run.rows("player_tests", variant=BASELINE, lineup=run.leading.label)
        facts = ", ".join(filter(None, ["" if game in self.title else game, samples(rows) if rows else ""]))
        return f"{self.title} ({facts})" if facts else self.title

    @property
    def rows_shown(self) -> int:
        """How many of the scorecard's rows stand with the answer."""
        return BEST_ROWS if self.scorecard and len(self.scorecard.rows) > BEST_ROWS + 1 else BEST_ROWS + 1

    @property
    def legend(self) -> list[tuple[str, str]]:
        """The marks that the scorecard uses, and their meanings."""
        cells = [cell for row in (self.scorecard.rows if self.scorecard else ()) for cell in row.cells]
        used = [(mark, mark) for mark in MARKS if any(cell.mark == mark for cell in cells)]
        return used + ([("†", "depends on skill")] if any(cell.flips for cell in cells) else [])


def _cautions(run: Run, findings: list[Finding]) -> list[str]:
    """What to bear in mind with the first of the findings."""
    manifest, lines = run.manifest, []
    if not manifest.complete:
        command = resume_command(manifest.kind, run.folder)
        lines.append(f"This run is partial: it was stopped early. To finish it: {command}")
    lines += [f"{finding.text}." for finding in findings[1:] if finding.alarm] + manifest.warnings
    if findings and run.only_random and not any(row.lineup not in run.lineups for row in run.rows("usage")):
        lines.append(ONLY_RANDOM)
    return lines + (guesses.caution(run, findings[0]) if findings else [])


def _in_doubt(run: Run) -> Contents:
    """For a run whose leading players were beaten. What they did is no finding about the game."""
    sections = [section for topic in (challenge, skill, method) if (section := topic.section(run))]
    answer = sections[0].findings[0]
    picture = Finding("What each rival gains against them", answer.chart)
    return Contents(run, answer, [picture], None, _cautions(run, []), [], [], None, sections)


def _contents(run: Run) -> Contents:
    topics = TUNING_TOPICS if run.manifest.kind == "tune" else TOPICS
    if topics is TOPICS:  # a tuning tests the players of its proposal, and says so itself
        if BASELINE in challenge.beaten(run):
            return _in_doubt(run)
        run = challenge.without_beaten_variants(run)
    sections = [section for topic in topics if (section := topic.section(run))]
    sections = [replace(own, findings=[with_cause(run, x) for x in own.findings]) for own in sections]
    is_broken = run.grave(BASELINE) or (run.headline("seats") and run.no_results)  # then the rest means little
    ranked = sorted((finding for section in sections for finding in section.findings), key=lambda x: -x.weight)
    ranked = [finding for finding in ranked if finding.weight >= (ASKED_FOR if is_broken else WORTH_TELLING)]
    answer, scorecard = next(iter(ranked), NOTHING), scorecard_of(run)
    opening = [picture for section in sections if answer in section.findings for picture in section.opening]
    health = [x.health for x in sections if x.health and not (x.opening and answer in x.findings)]
    if not (opening or scorecard):
        opening, health = health, []
    if scorecard:
        note = "".join(answer.notes[:1])
        told = answer.text + (note if "try “" in note.lower() else "")
        scorecard = replace(scorecard, rows=[replace(x, is_named=f"“{x.name}”" in told) for x in scorecard.rows])
    drawn = [picture.chart for picture in opening + health]
    others = [x for x in ranked if (x.chart not in drawn if x.chart else x is not answer)]
    most = MOST_FINDINGS + sum(finding.weight >= ASKED_FOR for finding in others)
    table = None if run.manifest.kind == "tune" else cards.table(run)
    return Contents(run, answer, opening, scorecard, _cautions(run, ranked), health, others[:most], table, sections)


def contents_of(run: Run) -> Contents:
    try:
        return _contents(run)
    except LookupError as error:
        raise Damaged(Path(run.folder), f"its manifest does not fit its tables ({error!r})") from error
