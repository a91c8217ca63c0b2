"""The commands that would test a mend. Each takes the run folder as its config, so it keeps the run's own rules."""

from typing import Any

from experiments.stored.manifest import RANDOM_SKILL, Subject
from reports.naming import changes_of, described
from reports.parts import NO_STEP, Deal, NextStep
from reports.run import Run
from simulator.files.names import command_line

ENOUGH_GAMES = 100_000
MORE_IS_BETTER = ("comebacks", "choices", "lead_changes")


def _folder(run: Run) -> str:
    """So that it is taken for neither a flag nor a bundled name."""
    return run.folder if "/" in run.folder and not run.folder.startswith("-") else f"./{run.folder}"


def again(run: Run, command: str, *flags: str) -> str:
    config = run.manifest.config
    fewer = ["--games", "100k"] if config["games"] > ENOUGH_GAMES and not config.get("precision") else []
    studies = ["--no-studies"] if config.get("studies") and "--study" not in flags else []
    studies = ["--study", "market.values"] if studies and run.rows("market") else studies
    return command_line("pakli", command, _folder(run), *flags, *fewer, *studies)


def trying(run: Run, variant: str, purpose: str = "To test a mend") -> NextStep:
    """Changes as they are typed are compared, and one of the run's own variants is played by hand."""
    text = f"{purpose}: {again(run, 'compare', '--variant', variant)}"
    if variant in run.manifest.variants:
        text = f"To try it by hand: {command_line('pakli', 'play', _folder(run), '--variant', variant)}"
    changes = changes_of(run.manifest, variant)
    parts = {key: described(run.manifest, {key: value}) for key, value in changes.items()}
    return NextStep(text, changes=changes, name=run.name(variant), parts=parts)


def reading(run: Run, row: Any, purpose: str) -> NextStep:
    return NextStep(f"{purpose}: {run.replay(row)}", deal=Deal(row.variant, row.lineup, row.deal, row.rotation))


def without_card(run: Run, kind: str) -> NextStep:
    """Nothing where players bring decks, since something would have to take its place there."""
    if run.manifest.game.decks:
        return NO_STEP
    rules = {rule.rule: rule for rule in run.manifest.game.rules}
    by_rule = (own := rules.get(f"deck.{kind}")) and own.range.startswith("0 ") and not run.manifest.game.edits
    quoted = kind if kind.replace(" ", "_").isidentifier() else f'"{kind}"'
    return trying(run, f"deck.{kind}=0" if by_rule else f"card.{quoted}.copies=0")


def undoing(run: Run, metric: str) -> Any:
    """The variant, or else the other reading of a rule, that most lowers a metric, if one at least halves it."""
    if metric in MORE_IS_BETTER or run.subject(metric) == Subject.TABLE:
        return None
    for rows in (
        run.rows("comparisons", metric=metric, lineup=run.leading.label),
        run.rows("assumptions", metric=metric),
    ):
        halved = [row for row in rows if row.verdict == "lower" and row.value < row.baseline / 2]
        if sound := [row for row in halved if not run.flatters(row)]:
            return min(sound, key=lambda row: row.value)
    return None


def mend_for(run: Run, metric: str) -> NextStep:
    """A known mend, or else a search for one. Written players do that if they can, as training is slow."""
    if row := undoing(run, metric):
        return trying(run, row.variant)
    if run.mend == metric or not (run.manifest.game.price or {x.rule for x in run.manifest.game.rules} - {"players"}):
        return NO_STEP
    quick = [x for x in run.manifest.lineups if x.skill > RANDOM_SKILL and not x.trainings]
    lineup = ["--lineup", max(quick, key=lambda x: x.skill).label] if quick and run.manifest.lineups[1:] else []
    purpose = (
        "To see which rules make it easier or harder" if run.subject(metric) == Subject.TABLE else "To look for a mend"
    )
    return NextStep(f"{purpose}: {again(run, 'compare', '--mend', metric, *lineup)}", metric=metric)
