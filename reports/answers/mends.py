"""The commands that would test a mend. Each takes the run folder as its config, so it keeps the run's own rules."""

from typing import Any

from experiments.stored.manifest import RANDOM_SKILL, Subject
from reports.parts import Run
from reports.words import moved
from simulator.files.names import command_line

ENOUGH_GAMES = 100_000
_MORE_IS_BETTER = ("comebacks", "choices", "lead_changes")


def _folder(run: Run) -> str:
    """So that it is taken for neither a flag nor a bundled name."""
    return run.folder if "/" in run.folder and not run.folder.startswith("-") else f"./{run.folder}"


def again(run: Run, command: str, *flags: str) -> str:
    config = run.manifest.config
    fewer = ["--games", "100k"] if config["games"] > ENOUGH_GAMES and not config.get("precision") else []
    studies = ["--no-studies"] if config.get("studies") and "--study" not in flags else []
    return command_line("pakli", command, _folder(run), *flags, *fewer, *studies)


def by_hand(run: Run, variant: str) -> str:
    return f"To try it by hand: {command_line('pakli', 'play', _folder(run), '--variant', variant)}"


def with_variant(run: Run, changes: str) -> str:
    if changes in run.manifest.variants:
        return by_hand(run, changes)
    return f"To test a mend: {again(run, 'compare', '--variant', changes)}"


def without_card(run: Run, kind: str) -> str:
    rules = {rule.rule: rule for rule in run.manifest.game.rules}
    by_rule = (own := rules.get(f"deck.{kind}")) and own.range.startswith("0 ") and not run.manifest.game.edits
    quoted = kind if kind.replace(" ", "_").isidentifier() else f'"{kind}"'
    return with_variant(run, f"deck.{kind}=0" if by_rule else f"card.{quoted}.copies=0")


def undoing(run: Run, table: str, metric: str, **equal: Any) -> Any:
    """The comparison that most lowers a metric, if one at least halves it."""
    rows = [row for row in run.rows(table, metric=metric, **equal) if row.verdict == "lower"]
    rows = [row for row in rows if row.value < row.baseline / 2 and not run.stalls(row.variant)]
    return min(rows, key=lambda row: row.value, default=None)


def mend_for(run: Run, metric: str) -> str:
    """A known mend, or else a search for one. Written players do that if they can, as training is slow."""
    if metric not in _MORE_IS_BETTER and run.subject(metric) != Subject.TABLE:
        if row := undoing(run, "comparisons", metric, lineup=run.leading.label):
            return by_hand(run, row.variant)
        if row := undoing(run, "assumptions", metric):
            return with_variant(run, row.variant)
    if run.mend == metric or all(rule.rule == "players" for rule in run.manifest.game.rules):
        return ""
    quick = [x for x in run.manifest.lineups if x.skill > RANDOM_SKILL and not x.trainings]
    lineup = ["--lineup", max(quick, key=lambda x: x.skill).label] if quick and run.manifest.lineups[1:] else []
    return f"To look for a mend: {again(run, 'compare', '--mend', metric, *lineup)}"


def improvement(run: Run, variant: str) -> float:
    """How much a variant surely does for the metric to be mended. A co-operative game is best won half the time."""
    rows = [row for row in run.compared(variant, run.mend) if row.lineup == run.leading.label and moved(row)]
    if not rows or (run.stalls(variant) and run.subject(run.mend) != Subject.ENDING):
        return 0
    if run.subject(run.mend) == Subject.TABLE and not run.stake.best:
        return float(abs(rows[0].baseline - 0.5) - abs(rows[0].value - 0.5))
    is_score = run.subject(run.mend) == Subject.TABLE and run.stake.best == "highest"
    return float(rows[0].difference if run.mend in _MORE_IS_BETTER or is_score else -rows[0].difference)
