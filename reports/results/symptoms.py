"""Signs that the game is broken, which come before all else, each with a deal to replay."""

from typing import Any

from experiments.stored.manifest import ABSENCES, Symptom
from experiments.stored.tables import BASELINE, UNFINISHED_METRIC
from reports.answers.mends import reading
from reports.parts import Finding, Section
from reports.run import Run, sample
from reports.words import capital, count, figure, listed, plural, short, some

ALARM, MOST_TOLD = 2000, 12
_ABSENT = {  # what it is, what it never did, and its weight
    Symptom.NO_CARD: ("card", "came into play", 165),
    Symptom.NO_ENDING: ("ending", "came up", 41),
    Symptom.NO_DECISION: ("decision", "came up", 40),
}
_OF_RESULTS = (Symptom.ONE_SIDED, Symptom.ALWAYS_WON, Symptom.NEVER_WON)
_TEXTS = {
    Symptom.UNFINISHED: ("{share} of the games stopped unfinished", "Check that the rules let a game end."),
    Symptom.ALIKE: (
        "every deal plays out alike, so {games} say no more than one",
        "Check that there is some chance in the game, and that moves change the standings.",
    ),
    Symptom.DRAWN: ("{share} of the games are drawn", "Check that the rules let someone win, and someone lose."),
    Symptom.ONE_SIDED: ("{holder} {name} wins {share} of the games", "Check the rules for an edge that is too large."),
    Symptom.ALWAYS_WON: ("these players win {share} of the games", "The game is too easy for them."),
    Symptom.NEVER_WON: ("these players win {share} of the games", "The game is too hard for them."),
}


def _hint(run: Run, row: Any) -> str:
    """For a game that may only lack a declaration."""
    first, *rest = (seat.win_rate for seat in run.rows("seats", variant=row.variant, lineup=row.lineup))
    if row.symptom == Symptom.NEVER_WON and not row.share:
        return " If it is played only for a score, declare best_score."
    if row.symptom == Symptom.DRAWN and set(rest) in ({0}, {first}) and not (run.manifest.game.sides or run.stake.best):
        return ' If all play together, declare sides="all", and if they play for a score, best_score.'
    return ""


def what_is_wrong(run: Run, row: Any) -> str:
    share = {0: "none", 1: "every one"}.get(row.share) or short(row, "rate", "share")
    holder = "side" if run.rows("sides", variant=row.variant) else "seat"
    return _TEXTS[row.symptom][0].format(share=share, games=count(row.games), holder=holder, name=row.name)


def _grave(run: Run, row: Any) -> Finding:
    text, is_main = what_is_wrong(run, row), (row.variant, row.lineup) == (BASELINE, run.leading.label)
    if row.variant != BASELINE:
        text = f"{run.quoted(row.variant)}: {text}"
    elif run.other_counts:
        text = f"with {count(len(run.headline('seats')), 'player')}, {text}"
    if row.lineup != run.leading.label:
        text = f"in {row.lineup} play, {text}"
    metric = UNFINISHED_METRIC if row.symptom == Symptom.UNFINISHED else run.main if row.symptom in _OF_RESULTS else ""
    return Finding(
        capital(text),
        weight=ALARM if is_main else 0,
        notes=[_TEXTS[row.symptom][1] + _hint(run, row)],
        evidence=f"{figure(row, 'rate', 'share')}; {sample(row)}.",
        about=metric,
        is_problem=is_main and bool(metric),
        alarm=True,
        step=reading(run, row, "To read one"),
    )


def _absence(run: Run, rows: list[Any]) -> Finding:
    (noun, did, weight), names = _ABSENT[rows[0].symptom], sorted(f"“{row.name}”" for row in rows)
    return Finding(
        f"The {plural(noun, len(rows))} {some(names, 3)} never {did}",
        weight=weight,
        notes=["Check the rule that should lead there. If that is as meant, list it in the game's rare=[...]."],
        evidence=f"With these players or at random: {listed(names)} {figure(rows[0], 'rate', 'share')}; "
        f"{sample(rows[0])}.",
        alarm=True,
        step=reading(run, rows[0], "To read a game"),
    )


def section(run: Run) -> Section | None:
    """It is no fault that a weaker table never beats the game."""
    rows = [row for row in run.rows("symptoms") if row.symptom not in ABSENCES]
    rows = [row for row in rows if row.lineup == run.leading.label or row.symptom != Symptom.NEVER_WON]
    findings = sorted((_grave(run, row) for row in rows), key=lambda finding: -finding.weight)[:MOST_TOLD]
    findings += [_absence(run, own) for symptom in ABSENCES if (own := run.rows("symptoms", symptom=symptom))]
    return Section("broken", "Warning signs", findings) if findings else None
