"""Puts a run's sections in order, and picks the findings that open the report."""

from dataclasses import dataclass, replace
from pathlib import Path

from experiments.stored.folder import Damaged, resume_command
from experiments.stored.tables import BASELINE
from reports.answers import guesses, method, verdicts
from reports.answers.scorecard import Scorecard, scorecard_of
from reports.parts import Finding, Run, Section
from reports.results import difficulty, fairness, roles, scores, skill, symptoms
from reports.topics import (
    assumptions,
    cards,
    challenge,
    edits,
    feel,
    leaders,
    length,
    playtests,
    training,
    tuning,
    variants,
)  # fmt: skip
from reports.words import count

MOST_FINDINGS, FEWEST_OTHERS = 7, 4
ASKED_FOR = 170  # alarms and the answers to what a run was for weigh at least this
TOPICS = (
    *(symptoms, tuning, training, verdicts, playtests, difficulty, fairness, roles, challenge, length, leaders),
    *(scores, cards, skill, feel, edits, variants, assumptions, method),
)


@dataclass(frozen=True)
class Contents:
    run: Run
    sections: list[Section]
    findings: list[Finding]
    scorecard: Scorecard | None

    @property
    def answers(self) -> list[Finding]:
        """The findings that answer what was asked, and any alarms."""
        return [finding for finding in self.findings if finding.weight >= ASKED_FOR]

    @property
    def is_comparison(self) -> bool:
        return bool(self.scorecard and self.run.compares)

    @property
    def guesses(self) -> str:
        return guesses.caution(self.run) if self.findings else ""

    @property
    def guesses_in_brief(self) -> str:
        return "The deck is a guess." if guesses.guessed_deck(self.run) else "Some rules are guesses."

    @property
    def cautions(self) -> list[str]:
        """What to bear in mind with every finding."""
        own = [caution for section in self.sections for caution in section.cautions]
        return [*filter(None, [self.guesses]), *own]

    @property
    def title(self) -> str:
        return self.run.manifest.title

    @property
    def subtitle(self) -> str:
        manifest = self.run.manifest
        game = f"{manifest.game.title}, " * (manifest.game.title not in self.title)
        return f"{game}{count(manifest.games_played)} in all, seed {manifest.seed}"

    @property
    def warning(self) -> str:
        if self.run.manifest.complete:
            return ""
        command = resume_command(self.run.manifest.kind, self.run.folder)
        return f"This run is partial: it was stopped early. To finish it: {command}"


def contents_of(run: Run) -> Contents:
    try:
        sections = [section for topic in TOPICS if (section := topic.section(run))]
        scorecard = scorecard_of(run)
    except LookupError as error:
        raise Damaged(Path(run.folder), f"its manifest does not fit its tables ({error!r})") from error
    findings = sorted((finding for section in sections for finding in section.findings), key=lambda f: -f.weight)
    if run.grave(BASELINE) or (run.headline("seats") and run.no_results):  # then the rest means little
        findings = [finding for finding in findings if finding.weight >= ASKED_FOR]
        sections = [replace(section, cautions=[]) if section.name == "cards" else section for section in sections]
    most = max(MOST_FINDINGS, sum(finding.weight >= ASKED_FOR for finding in findings) + FEWEST_OTHERS)
    findings = [replace(own, text=own.text + guesses.resting_on(run, own)) for own in findings[:most]]
    return Contents(run, [own for own in sections if own.paragraphs or own.charts or own.tables], findings, scorecard)
