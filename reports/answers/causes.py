"""What a run knows about the cause of a finding: a variant that mends it, a guess, and the players' skill."""

from dataclasses import replace

from reports.answers.guesses import resting_on
from reports.answers.mends import mend_for, undoing
from reports.answers.verdicts import verdicts_of
from reports.parts import CARDS, Finding
from reports.run import Run
from reports.words import before_and_after, change


def with_cause(run: Run, finding: Finding) -> Finding:
    notes = [*finding.notes, *resting_on(run, finding)]
    if not finding.is_problem or finding.about == CARDS:
        return replace(finding, notes=notes)
    if row := undoing(run, finding.about):
        before, after = before_and_after(row)
        known = [own for own in run.kept(verdicts_of) if own.variant == row.variant]
        name, price = run.quoted(row.variant), [own.price(row.metric) for own in known]
        whose = "" if row.lineup == run.leading.label else f" in {row.lineup} play"
        lead = f"Try {name}: it" if any(own.is_advisable for own in known) else name
        mend = f"{lead} cuts {row.label} from {before} to {after}{whose}."
        notes = [" ".join([mend, *price]), *notes, f"That change is {change(row)}, in {row.games:,} games."]
    return replace(finding, notes=notes, step=finding.step or mend_for(run, finding.about))
