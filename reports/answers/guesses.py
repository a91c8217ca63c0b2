"""What rests on a guess: a rule that the game assumes, and that the config does not set. And which guesses matter."""

from typing import Any

from reports.answers.mends import again
from reports.naming import described
from reports.parts import CARDS, Finding, Section, Table
from reports.run import Run, sample
from reports.topics.variants import change_chart, change_table
from reports.words import change, count, listed, moved, movement
from simulator.files.values import flatten

MATERIAL = 0.25  # of a figure. A reading that moves it less does not change what a finding says


def guessed(run: Run) -> list[str]:
    """A sheet settles the deck. How many play is for the table to say, and no guess."""
    game, settled = run.manifest.game, flatten(run.manifest.config.get("rules", {}))
    names = [x.rule for x in game.rules if x.source == "assumed" and x.rule not in (*settled, "players")]
    return [name for name in names if not (name.startswith("deck.") and "sheet" in game.edits)]


def _is_deck_guessed(run: Run) -> bool:
    return any(name.startswith("deck.") for name in guessed(run))


def _weighty(run: Run, metric: str) -> list[str]:
    """The guessed rules that matter to a metric, the weightiest first.

    A variant counts if it takes another choice. Another number need be no plausible reading.
    """
    rows = [(row.rule, row) for row in run.rows("assumptions", metric=metric)]
    for row in run.rows("comparisons", lineup=run.leading.label, metric=metric):
        changes = run.manifest.variants.get(row.variant, {})
        rows += [(rule, row) for rule, value in changes.items() if len(changes) == 1 and not value.isdigit()]
    rows = [(rule, row) for rule, row in rows if moved(row) and abs(row.difference) > MATERIAL * abs(row.baseline)]
    rows = [(rule, row) for rule, row in rows if rule in guessed(run) and not run.flatters(row)]
    return list(dict.fromkeys(rule for rule, _ in sorted(rows, key=lambda pair: -abs(pair[1].difference))))


def resting_on(run: Run, finding: Finding) -> list[str]:
    """A sentence, if the run shows that a finding hangs on a guess."""
    if finding.about == CARDS:
        return ["This rests on the guessed deck."] if _is_deck_guessed(run) else []
    if not (rules := _weighty(run, finding.about)):
        return []
    values = {rule.rule: rule.value for rule in run.manifest.game.rules}
    return [f"This rests on a guess: {described(run.manifest, {x: values[x] for x in rules}, 2)}."]


def caution(run: Run, answer: Finding) -> list[str]:
    """All the guesses, in one line."""
    if _is_deck_guessed(run):
        return ["The rules list no deck, so ours is a guess."]
    line = f"This rests on {count(len(guessed(run)), 'guessed rule')}."
    return resting_on(run, answer) or ([line] if guessed(run) else [])


def _effect(run: Run, rows: list[Any], top: Any) -> str:
    if moved(top):
        return f"{run.quoted(top.variant)}: {movement(top)}; {change(top)}"
    if all(row.same_games for row in rows):
        return "Never came into play: every game went the same way"
    return "Negligible" if all(row.verdict == "negligible" for row in rows) else "Too small to tell"


def _add_study(run: Run, result: Section, rows: list[Any]) -> None:
    by_rule = {rule: run.rows("assumptions", rule=rule) for rule in dict.fromkeys(row.rule for row in rows)}
    tops = {rule: max(own, key=lambda row: (moved(row), row.impact)) for rule, own in by_rule.items()}
    weighty = [top for top in tops.values() if top.impact > 1]
    for number, metric in enumerate(dict.fromkeys([*(top.metric for top in weighty[:1]), run.main, "turns"])):
        if own := run.rows("assumptions", metric=metric):
            finding = change_chart(run, f"assumed-{metric}", own)
            if weighty and not number:
                text = f"The rule book should settle {listed(f'“{row.rule}”' for row in weighty[:3])} first"
                finding = Finding(text.replace("_", " "), finding.chart, 47, notes=[f"{finding.text}."])
            result.findings.append(finding)
    ranked = [(str(x.rank) if x.impact else "", rule, _effect(run, by_rule[rule], x)) for rule, x in tops.items()]
    columns = ["Rank", "Rule", "Largest effect"]
    result.tables.append(Table("Assumed rules, the weightiest first", columns, ranked, f"{sample(rows[0])}."))
    result.tables.append(change_table(run, "Every reading", rows))


def section(run: Run) -> Section | None:
    result, names, rows = Section("guesses", "Guesses"), guessed(run), run.rows("assumptions")
    if names:
        result.paragraphs.append(
            f"The rule text does not settle {listed(names)}, so your table may play otherwise. The guesses are among "
            "the rules below."
        )
    if rows:
        _add_study(run, result, rows)
    elif names and run.manifest.kind == "run":
        result.paragraphs.append(f"To see which matter: {again(run, 'run', '--study', 'assumptions')}")
    return result if names or rows else None
