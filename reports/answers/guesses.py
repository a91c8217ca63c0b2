"""What rests on a guess: a rule that the game assumes, and that the config does not set."""

from typing import Any

from reports.answers.mends import again
from reports.parts import CARDS, Finding, Run
from reports.words import amount, count, listed, moved, plural
from simulator.files.values import flatten

MOST_NAMED = 3
MATERIAL = 0.25  # of a figure. A reading that moves it less does not change what a finding says


def guessed(run: Run) -> list[str]:
    """A sheet settles the deck. How many play is for the table to say, and no guess."""
    game, settled = run.manifest.game, flatten(run.manifest.config.get("rules", {}))
    names = [x.rule for x in game.rules if x.source == "assumed" and x.rule not in (*settled, "players")]
    return [name for name in names if not (name.startswith("deck.") and "sheet" in game.edits)]


def guessed_deck(run: Run) -> list[str]:
    return [name for name in guessed(run) if name.startswith("deck.")]


def _rules(names: list[str]) -> str:
    more = len(names) - MOST_NAMED
    return listed(names if more < 2 else [*names[:MOST_NAMED], f"{more} more"])


def other_reading(run: Run, variant: str) -> str:
    if not (own := [name for name in guessed(run) if name in run.manifest.variants[variant]]):
        return ""
    which = "those rules" if own[1:] else "that rule"
    return f"The rule text is silent on {_rules(own)}, so your table may already play {which} this way."


def _readings(run: Run, metric: str) -> list[tuple[str, Any]]:
    """The guessed rules that matter to a metric, each with the comparison that shows it, the weightiest first.

    A variant counts if it takes another choice. Another number need be no plausible reading.
    """
    rows = [(row.rule, row) for row in run.rows("assumptions", metric=metric)]
    for row in run.rows("comparisons", lineup=run.leading.label, metric=metric):
        changes = run.manifest.variants[row.variant]
        rows += [(rule, row) for rule, value in changes.items() if len(changes) == 1 and not value.isdigit()]
    rows = [(rule, row) for rule, row in rows if moved(row) and abs(row.difference) > MATERIAL * abs(row.baseline)]
    rows = [(rule, row) for rule, row in rows if rule in guessed(run) and not run.stalls(row.variant)]
    return sorted(rows, key=lambda pair: -abs(pair[1].difference))


def resting_on(run: Run, finding: Finding) -> str:
    """A sentence, if the run shows that a finding hangs on a guess."""
    if finding.about == CARDS:
        return " This rests on the guessed deck." * bool(guessed_deck(run))
    if not (readings := _readings(run, finding.about)):
        return ""
    rules, top = list(dict.fromkeys(rule for rule, _ in readings)), readings[0][1]
    whose = "" if top.lineup == run.leading.label else f" in {top.lineup} play"
    there = f"with {top.variant}, {top.label} is {amount(top.value, top.unit, top.high - top.low)}{whose}"
    return f" This rests on the guessed {plural('rule', len(rules))} {_rules(rules)}: {there}."


def caution(run: Run) -> str:
    """All the guesses, in one note."""
    deck, declared = guessed_deck(run), [x for x in run.manifest.game.rules if x.rule.startswith("deck.")]
    if not (names := guessed(run)):
        return ""
    others, parts = [name for name in names if name not in deck], []
    if deck:
        which = "The whole deck" if len(deck) == len(declared) else f"Part of the deck ({_rules(deck)})"
        parts.append(f"{which} is a guess, since the rule text does not list it, and every figure here rests on that.")
    if others and deck:
        parts.append(f"{count(len(others), 'other rule')} {'are guesses' if others[1:] else 'is a guess'} too.")
    elif others:
        parts.append(f"Where the rule text is silent, the figures rest on guesses: {_rules(others)}.")
    if not run.rows("assumptions") and run.manifest.kind == "run":
        parts.append(f"To see which matter: {again(run, 'run', '--study', 'assumptions')}")
    return " ".join(parts)
