"""How the figures were made. It comes last."""

from reports.parts import Run, Section
from reports.words import count, figure, listed

MOST_SAVED = 10_000  # times the games. Past that, pairing left no noise to measure it by
SAMPLES = (
    "Every figure is an average over simulated games, and its interval says how far the luck of the deals may have "
    "moved it. The figures describe these simulated players, and people may play differently."
)
VERDICTS = (
    "Negligible, or the same: surely smaller than the tolerance. Higher or lower: surely a real change. Unclear: more "
    "games or trainings are needed. These allow for the number of comparisons, so they are stricter than the intervals "
    "shown."
)
JUDGING = (
    "A change for the better on the scorecard counts as a gain, and one for the worse as a cost. So does a longer "
    "game, while a shorter one is only a side effect. Your own aims may be others: with small children, more luck may "
    "be just what you want."
)


def _pairing(run: Run) -> list[str]:
    lines, rows = [], run.rows("pairing", same_games=False)
    if same := run.rows("pairing", same_games=True):
        named = listed([f"{row.variant} ({row.lineup} play)" for row in same[:3]] + ["others"] * (len(same) > 3))
        lines.append(f"Pairing shows that every game went as in the baseline with {named}.")
    middle = sorted(rows, key=lambda row: row.factor)[len(rows) // 2] if rows else None
    if middle and middle.factor < MOST_SAVED:
        saved = int(float(f"{middle.games_saved:.2g}"))
        first = "the result" if run.against_game else "the first side" if run.holder == "side" else "seat 1"
        whose = f" of {middle.lineup} play" * (len(run.lineups) > 1)
        savings = f"about {count(saved)}" if saved else "no games that could be measured"
        lines.append(
            f"Pairing (playing every variant on the same deals) saved {savings}"
            f"{' in a typical comparison' * (len(rows) > 1)}{whose}: separate deals would need "
            f"{figure(middle, 'number', 'factor')} times the games to compare {first} as precisely."
        )
    return lines


def section(run: Run) -> Section | None:
    compared = [JUDGING, VERDICTS, *_pairing(run)] if run.rows("comparisons") else []
    return Section("method", "Method", paragraphs=[SAMPLES, *compared])
