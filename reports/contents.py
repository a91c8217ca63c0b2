"""Puts a run's sections in order, and picks the findings that open the report."""

from dataclasses import dataclass, replace
from pathlib import Path

from experiments.stored.folder import Damaged, resume_command
from experiments.stored.tables import BASELINE
from reports.parts import Finding, Run, Section
from reports.results import difficulty, fairness, roles, scores, skill, symptoms
from reports.topics import assumptions, cards, challenge, edits, feel, length, training, tuning, variants
from reports.words import count

MOST_FINDINGS = 7
ASKED_FOR = 170  # alarms and the answers to what a run was for weigh at least this
TOPICS = (
    *(symptoms, tuning, training, difficulty, fairness, roles, challenge, length, scores),
    *(cards, skill, feel, edits, variants, assumptions),
)
BRACKETS = "Brackets give 95% intervals: the range that the true figure very likely lies in."


@dataclass(frozen=True)
class Contents:
    run: Run
    sections: list[Section]
    findings: list[Finding]

    @property
    def title(self) -> str:
        return self.run.manifest.title

    @property
    def subtitle(self) -> str:
        manifest = self.run.manifest
        return f"{manifest.game.title}: {count(manifest.games_played)} in all, seed {manifest.seed}"

    @property
    def warning(self) -> str:
        if self.run.manifest.complete:
            return ""
        command = resume_command(self.run.manifest.kind, self.run.folder)
        return f"This run is partial: it was stopped early. To finish it: {command}"


def contents_of(run: Run) -> Contents:
    try:
        sections = [section for topic in TOPICS if (section := topic.section(run))]
    except LookupError as error:
        raise Damaged(Path(run.folder), f"its manifest does not fit its tables ({error!r})") from error
    findings = sorted((finding for section in sections for finding in section.findings), key=lambda f: -f.weight)
    if run.grave(BASELINE) or (run.headline("seats") and run.no_results):  # then the rest means little
        findings = [finding for finding in findings if finding.weight >= ASKED_FOR]
        sections = [replace(section, cautions=[]) if section.name == "cards" else section for section in sections]
    return Contents(run, sections, findings[:MOST_FINDINGS])
