"""Pakli: a rules-balance simulator for card games. The public API is `__all__` here, in `script` and in `kit`."""

from pakli import _shadows  # noqa: F401, I001 - it must run before anything imports our other packages

from pakli._api import batch, cards, check, compare, load, new, replay, report, rules, run, strategies, train, tune
from pakli._result import Result
from simulator import __version__ as __version__
from simulator.files.errors import PakliError

__all__ = [
    "PakliError", "Result", "batch", "cards", "check", "compare", "load", "new", "replay", "report", "rules",
    "run", "strategies", "train", "tune",
]  # fmt: skip
