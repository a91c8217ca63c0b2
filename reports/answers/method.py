"""What the words mean, how the figures were made, and under which rules. It comes last."""

from collections import defaultdict

from reports.parts import Section, Table
from reports.run import Run
from reports.words import capital, count, figure, some

MOST_SAVED = 10_000  # times the games. Past that, pairing left no noise to measure it by
JUDGING = (
    "A change is marked only if it is sure, allowing for the number of comparisons, and large enough for players to "
    "notice. A longer game counts as worse, and a shorter one as neither. Your own aims may be others: with small "
    "children, more luck may be just what you want. In the tables, negligible means surely too small to matter."
)


def _terms(run: Run) -> list[tuple[str, str]]:
    noun, holder = run.stake.noun, run.holder
    rivals = "over random play" if run.against_game else "by meeting random players in place of equals"
    gap = f"{holder.title()} gap", f"The best {holder}'s {noun} less the worst's. Likewise for {run.role_word}s."
    return [
        ("Likely range", "The 95% interval, given the luck of the deals. Small figures and brackets give it too."),
        *([] if run.stake.best else [("Wins in 100", "A difference of win rates: from 25% to 28% is 3 wins in 100.")]),
        *([] if run.against_game else [gap, ("Comeback", "A win from behind at half time.")]),
        ("Real choice", "A decision with two or more legal moves."),
        ("Skill pays", f"What the best player gains {rivals}, in separate games."),
        ("A card's value", f"What being dealt it does to the {noun}, or in a market taking it. The strongest card is "
         "the furthest from the usual, either way."),
        ("Bots", "Programs, so people may play otherwise. random picks any legal move, casual often slips, expert "
         "follows rules of thumb, search tries its moves out first, and learned has taught itself."),
    ]  # fmt: skip


def _pairing(run: Run) -> list[str]:
    lines, rows = [], sorted(run.rows("pairing", same_games=False), key=lambda row: row.factor)
    if same := [f"{run.quoted(x.variant)} ({x.lineup} play)" for x in run.rows("pairing", same_games=True)]:
        lines.append(f"Every game went just as before with {some(same, 3)}.")
    if rows and (middle := rows[len(rows) // 2]).factor < MOST_SAVED:
        lines.append(
            "Pairing plays every variant on the same deals. In a typical comparison, separate deals would need "
            f"{figure(middle, 'number', 'factor')} times the games to compare the first {run.holder} as precisely."
        )
    return lines


def _figures(run: Run) -> Table:
    """Each metric under each line-up. The cards have their own table."""
    rows = [row for row in run.levels("metrics") if not run.kind(row.metric)]
    cells = defaultdict[tuple[str, str], dict[str, str]](dict)
    for row in rows:
        cells[capital(row.label), row.metric][row.lineup] = figure(row, row.unit)
    lineups = {row.lineup: f"{row.lineup}, {count(row.games)}" for row in rows}
    body = [(*names, *(own.get(lineup, "") for lineup in lineups)) for names, own in cells.items()]
    return Table("Every figure of the game as it is now", ["Measure", "Metric", *lineups.values()], body)


def section(run: Run) -> Section | None:
    manifest, game = run.manifest, run.manifest.game
    paragraphs = [JUDGING, *_pairing(run)] if run.rows("comparisons") else []
    paragraphs += [f"Note: {note}" for note in manifest.notes if note not in manifest.warnings]
    paragraphs.append(
        f"The run played {count(manifest.games_played)} in all, with seed {manifest.seed}. To get the same figures "
        f"again, with Pakli {manifest.version}: {manifest.command}"
    )
    rules = [
        (x.rule, x.value if x.value == x.default else f"{x.value} (default {x.default})", x.source, x.meaning or "")
        for x in game.rules
    ]
    rules += [(key, value, "house", "") for key, value in game.edits.items()]
    note = "Printed: the rule text says so. Assumed: the text leaves it open. House: an option for designers."
    tables = [Table("Words", ["Word", "Meaning"], _terms(run)), _figures(run)]
    tables.append(Table("The rules as they are now", ["Rule", "Value", "Source", "Meaning"], rules, note))
    return Section("method", "Method, words, figures and rules", paragraphs=paragraphs, tables=tables)
