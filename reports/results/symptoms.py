"""Signs that the game is broken, which come before all else, each with a deal to replay."""

from typing import Any

from experiments.stored.manifest import Subject, Symptom
from experiments.stored.tables import BASELINE, UNFINISHED_METRIC
from reports.answers.mends import mend_for
from reports.causes import causes
from reports.parts import Finding, Run, Section, sample
from reports.words import capital, count, figure, listed, short

ALARM, MOST_TOLD = 2000, 12
_ABSENT = {Symptom.NO_ENDING: "ending", Symptom.NO_DECISION: "decision"}
_MAY_NEED_SKILL = (Symptom.UNFINISHED, Symptom.DRAWN)
_OF_RESULTS = (Symptom.ONE_SIDED, Symptom.ALWAYS_WON, Symptom.NEVER_WON)
_TEXTS = {
    Symptom.UNFINISHED: "{share} of the games stopped unfinished, with no winner. Check that the rules let a game end.",
    Symptom.ALIKE: (
        "every deal plays out alike, with the same length, scores and result, so {games} say no more than one. Check "
        "that there is some chance in the game, and that moves change the standings."
    ),
    Symptom.DRAWN: "{share} of the games are drawn. Check that the rules let someone win, and someone lose.",
    Symptom.ONE_SIDED: "{holder} {name} wins {share} of the games. Check the rules for an edge that is too large.",
    Symptom.ALWAYS_WON: "these players win {share} of the games. The game is too easy for them.",
    Symptom.NEVER_WON: "these players win {share} of the games. The game is too hard for them.",
}


def _hint(run: Run, row: Any) -> str:
    """For a game that may only lack a declaration, or players who try to win."""
    first, *rest = (seat.win_rate for seat in run.rows("seats", variant=row.variant, lineup=row.lineup))
    text, declared = "", run.manifest.game.sides or run.stake.best
    if row.symptom == Symptom.NEVER_WON and not row.share:
        text = " If it is played only for a score, declare best_score."
    if row.symptom == Symptom.DRAWN and set(rest) in ({0}, {first}) and not declared:
        text = ' If all play together, declare sides="all", and if they play for a score, best_score.'
    if row.symptom in _MAY_NEED_SKILL and run.only_random:
        text += " Only random players played, and better ones may fare otherwise: try --lineup learned."
    return text


def grave_finding(run: Run, row: Any, weight: float = ALARM) -> Finding:
    share = {0: "none", 1: "every one"}.get(row.share) or short(row, "rate", "share")
    holder = "side" if run.rows("sides", variant=row.variant) else "seat"
    text = _TEXTS[row.symptom].format(share=share, games=count(row.games), holder=holder, name=row.name)
    text += _hint(run, row)
    if row.variant != BASELINE:
        text = f"With {row.variant}, {text}"
    elif run.other_counts:
        text = f"With {count(len(run.headline('seats')), 'player')}, {text}"
    text, metric = capital(text), ""
    if row.lineup != run.lineups[0]:
        text = f"In {row.lineup} play, {text[0].lower()}{text[1:]}"
    elif row.variant == BASELINE:
        metric = UNFINISHED_METRIC if row.symptom == Symptom.UNFINISHED else run.main * (row.symptom in _OF_RESULTS)
        text += "" if run.subject(metric) == Subject.TABLE else causes(run, metric)
    evidence = f"{figure(row, 'rate', 'share')}; {sample(row)}. To read one: {run.replay(row)}"
    return Finding(text, evidence, "broken", weight, alarm=True, mend=mend_for(run, metric) if metric else "")


def _absence(run: Run, rows: list[Any]) -> Finding:
    what = listed(f"the {_ABSENT[row.symptom]} '{row.name}'" for row in rows)
    text = (
        f"{capital(what)} never came up, with these players or at random. Check the rule that should lead there, or "
        "if that is as meant, list it in the game's rare=[...]."
    )
    evidence = f"{figure(rows[0], 'rate', 'share')}; {sample(rows[0])}. To read a game: {run.replay(rows[0])}"
    return Finding(text, evidence, "broken", ALARM - 1, alarm=True)


def _is_worth_telling(run: Run, row: Any) -> bool:
    """Of another variant or line-up. It is no fault that a weaker table never beats the game."""
    if row.lineup == run.lineups[0]:
        return bool(row.variant != BASELINE)
    return row.symptom not in (*_ABSENT, Symptom.NEVER_WON)


def section(run: Run) -> Section | None:
    rows, result = run.rows("symptoms"), Section("broken", "Warning signs")
    result.findings += [grave_finding(run, row) for row in run.grave(BASELINE)]
    if absent := [row for row in rows if row.symptom in _ABSENT]:
        result.findings.append(_absence(run, absent))
    result.paragraphs += [f"{finding.text} {finding.evidence}" for finding in result.findings]
    if run.grave(BASELINE):
        result.paragraphs.append("Until that is mended, the figures in the sections below say little about the game.")
    elsewhere = [grave_finding(run, row) for row in rows if _is_worth_telling(run, row)][:MOST_TOLD]
    result.paragraphs += [f"{finding.text} {finding.evidence}" for finding in elsewhere]
    return result if result.paragraphs else None
