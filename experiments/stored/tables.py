"""Every table's columns and their types, and a table as CSV."""

import csv
import io
import math
import operator
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

BASELINE = "baseline"
UNFINISHED_METRIC = "ending_unfinished"
MOST_UNFINISHED = 0.01  # from this share of unfinished games on, a rule set's other figures flatter it
UNDERPRICED, OVERPRICED, FAIR, COMBO = "underpriced", "overpriced", "fair", "combo"  # verdicts
CARRIES, DEAD_WEIGHT, UNPLAYED = "carries", "dead weight", "unplayed"

Row = dict[str, Any]
OPTIONAL = ("trainings_to_settle", "win_rate", "score")  # written only if some row has a value
_FORMULA = ("=", "+", "-", "@", "\t", "\r", "'")


def _figure(name: str) -> dict[str, type]:
    return {name: float, "low": float, "high": float}


def _further(name: str) -> dict[str, type]:
    """A row's second figure."""
    return {name: float, f"{name}_low": float, f"{name}_high": float}


_MARKET: dict[str, type] = {
    "card": str, "price": float, **_further("taken"), **_further("turn"), "trials": int, **_figure("value"),
    "usual": float, **_further("edge"), "tolerance": float, "verdict": str,
}  # fmt: skip
_RESULT: dict[str, type] = {"win_rate": float, **_figure("score")}  # one or the other
_COMPARISON: dict[str, type] = {
    "metric": str, "baseline": float, "value": float, **_figure("difference"), "verdict": str, "adjusted_low": float,
    "adjusted_high": float, "tolerance": float, "games_to_settle": float, "trainings_to_settle": float, "label": str,
    "unit": str,
}  # fmt: skip
_OWN_COLUMNS: dict[str, dict[str, type]] = {
    "seats": {"seat": int, **_figure("win_rate"), "fair": float},
    "strategies": {"strategy": str, **_figure("win_rate"), "fair": float},
    "strategy_scores": {"strategy": str, **_figure("score"), "fair": float},
    "sides": {"side": str, "seats": str, **_RESULT, "fair": float},
    "scores": {"seat": int, **_figure("mean"), **dict.fromkeys(("p5", "p25", "median", "p75", "p95"), int)},
    "score_counts": {"score": int, "winners": int, "others": int},
    "symptoms": {"symptom": str, "name": str, **_figure("share"), "deal": int, "rotation": int},
    "endings": {"ending": str, **_figure("share")},
    "length": {"unit": str, **_figure("mean"), "p5": int, "median": int, "p95": int},
    "length_counts": {"unit": str, "length": int, "times": int},
    "cards": {
        "card": str, "method": str, "stage": str, **_figure("value"), "verdict": str, "causal": bool, "against": str,
    },
    "metrics": {"metric": str, **_figure("value"), "label": str, "unit": str},
    "deals": {"reason": str, "deal": int, "rotation": int, "amount": int},
    "comparisons": {**_COMPARISON, "across_lineups": str},
    "pairing": {**_figure("factor"), "games_saved": int, "same_games": bool},
    "leaders": {"stage": float, **_figure("chance"), "fair": float},
    "skill": {"strategy": str, **_figure("value"), "unit": str},
    "skill_changes": _COMPARISON,
    "playtests": {
        "metric": str, "logged": int, "observed": float, **_figure("expected"), "adjusted_low": float,
        "adjusted_high": float, "verdict": str, "surprise": float, "label": str, "unit": str,
    },
    "pace": {"logged": int, **_figure("seconds_per_turn"), "turns_counted": bool},
    "usage": {"card": str, "measure": str, **_figure("value")},
    "card_flags": {"card": str, **_figure("value"), "flag": str, "basis": str},
    "deck_changes": {"card": str, "change": str, **_COMPARISON},
    "market": _MARKET,
    "prices": {**_MARKET, "before": float},
    "combos": {
        "card": str, "other": str, "how": str, "trials": int, **_figure("value"), "verdict": str, "deal": int,
        "rotation": int,
    },
    "tournament": {"strategy": str, "field": str, **_RESULT, "fair": float, "verdict": str},
    "ladder": {"weaker": str, "stronger": str, "alone": str, **_RESULT, "fair": float},
    "cycles": {"first": str, "second": str, "third": str},
    "ranking": {
        "strategy": str, "rank": int, **_RESULT, "beats": int, "dominant": bool, "style": bool,
        "about": str,
    },
    "steps": {"weaker": str, "stronger": str, **_figure("gain"), "verdict": str},
    "partners": {"strategy": str, "partner": str, **_figure("cost"), "verdict": str},
    "matchups": {"role": str, "other": str, **_RESULT, "verdict": str},
    "roles": {
        "role": str, "rank": int, **_RESULT, "fair": float, **_further("strength"), "verdict": str, "dominant": bool,
    },
    "circles": {"circle": int, "role": str, "beats": str},
    "metagame": {"role": str, **_figure("share"), "verdict": str},
    "deck_cards": {"deck": str, "card": str, "copies": int, **_figure("value"), "verdict": str},
    "deck_search": {"start": str, "replaces": str, **_RESULT, "fair": float, "verdict": str},
    "best_deck": {"card": str, "copies": int, "before": int},
    "assumptions": {**_COMPARISON, "rule": str, "reading": str, "impact": float, "same_games": bool, "rank": int},
    "challenge": {
        "strategy": str, **_figure("gain"), "win_rate": float, "score": float, "fair": float, "verdict": str,
        "trained": bool,
    },
    "player_tests": {
        "rival": str, **_figure("gain"), "win_rate": float, "score": float, "fair": float, "beaten": bool,
    },
    "habits": {
        "choice": str, "is_card": bool, "measure": str, "theirs": float, "challengers": float, **_figure("difference"),
        "verdict": str,
    },
    "tuning": {
        "rules": str, "role": str, "undone": str, "changes": int, "metric": str, **_figure("value"), "goal_min": float,
        "goal_max": float, "adjusted_low": float, "adjusted_high": float, "met": bool, "all_met": bool, "label": str,
        "unit": str,
    },
    "changes": {"action": str, "name": str, "copies": int, "meaning": str, "before": str, "after": str},
    "trials": {"rules": str, "outcome": str},
    "training": {"strategy": str, "field": str, "measure": str, **_figure("value"), "fair": float},
    "parameters": {"parameter": str, "before": float, "after": float},
}  # fmt: skip
COLUMNS = {name: {"variant": str, "lineup": str, "games": int, **own} for name, own in _OWN_COLUMNS.items()}


def columns_of(table: str) -> dict[str, type]:
    if table not in COLUMNS:
        raise KeyError(f"no table '{table}' is declared")
    return COLUMNS[table]


class Tables:
    """Rows by table. A row has exactly its table's columns; a float column may hold None."""

    def __init__(self) -> None:
        self._rows: dict[str, list[Row]] = {name: [] for name in COLUMNS}

    def add(self, table: str, variant: str, lineup: str, games: int, **columns: Any) -> None:
        row = {"variant": variant, "lineup": lineup, "games": games, **columns}
        if odd := row.keys() ^ columns_of(table).keys():
            raise KeyError(f"a row of '{table}' lacks or adds the columns {sorted(odd)}")
        self._rows[table].append(row)

    def __getitem__(self, table: str) -> list[Row]:
        return self._rows[table]

    def extend(self, other: "Tables") -> None:
        for name, rows in other._rows.items():
            self._rows[name] += rows

    def as_csv(self) -> dict[str, str]:
        """The tables that have rows."""
        return {name: _csv(COLUMNS[name], rows) for name, rows in self._rows.items() if rows}


def _cell(value: Any, kind: type) -> str:
    if kind is str:  # a leading apostrophe keeps a spreadsheet from running the text as a formula
        return f"'{value}" if value.startswith(_FORMULA) else str(value)
    if kind is float:  # a large score needs more digits, or its interval would be lost
        return (
            ""
            if value is None or math.isnan(value)
            else f"{value:.{10 if abs(value) < 1e7 or value % 1 == 0 else 16}g}"
        )
    return str(operator.index(value) if kind is int else bool(value))


def _csv(columns: Mapping[str, type], rows: Sequence[Row]) -> str:
    blank = [name for name in OPTIONAL if all(row.get(name) is None for row in rows)]
    columns = {name: kind for name, kind in columns.items() if name not in blank}
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(row[name], kind) for name, kind in columns.items()] for row in rows)
    return text.getvalue()


def frame_of(table: str, text: str) -> "pd.DataFrame":
    import pandas as pd

    columns = columns_of(table)
    texts = {name: lambda cell: cell.removeprefix("'") for name, kind in columns.items() if kind is str}
    others = {name: kind for name, kind in columns.items() if kind is not str}
    blanks = {name: [""] for name in others}
    return pd.read_csv(io.StringIO(text), converters=texts, dtype=others, keep_default_na=False, na_values=blanks)
