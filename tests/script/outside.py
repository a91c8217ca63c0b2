"""Figures of the examples that other programs can play too."""

import math

from tests.support import EXAMPLES

TOWNSHIP_PLAYERS = [str(EXAMPLES / f"{name}.toml") for name in ("employer", "saver")]


def goofspiel(cell):
    return {
        "real choices": cell.mean(cell["choices"]),
        "seat 1 wins": cell.seat_wins(0),
        "anyone wins": cell.rate(cell["won"]),
        "seat 1's points": cell.score(0),
        "the gap in points": cell.mean(cell["margin"]),
    }


def euchre(cell):
    return {
        "real choices": cell.mean(cell["choices"]),
        "cards played": cell.mean(cell["turns"]),
        "seats 1 and 3 win": cell.seat_wins(0),
        "their score": cell.score(0),
        "the gap in points": cell.mean(cell["margin"], scale=1 / cell.sides.scale),
        **{name: cell.rate(cell["endings"][:, cell.game.ending_names.index(name)]) for name in ("euchred", "march")},
    }


def township(cell):
    return {
        "the employer wins": cell.strategy_wins(cell.lineup[0]),
        "the saver wins": cell.strategy_wins(cell.lineup[1]),
        "turns": cell.mean(cell["turns"]),
        "seat 1's points": cell.score(0),
    }


def apart(ours, mean, error):
    """In standard errors."""
    return abs(ours.value - mean) / max(math.hypot(error, ours.errors.item()), 1e-9)
