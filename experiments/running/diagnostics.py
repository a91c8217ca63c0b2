"""Diagnostics across all the jobs of a run: how much was played, and signs of a mistake in a user's file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from experiments.planning.jobs import Job
from simulator.contract.setup import Setup
from simulator.engine.tally import Tally
from strategies.written.files import Preference

_COUNTS = ("games", "decided", "trailing_winners", "finished_twice")
UNDECLARED = "undeclared_partners"
FEWEST_WINNERS = 30  # before it means anything that most of them trail


def game_warnings(counts: Mapping[str, int]) -> Iterator[str]:
    """Signs that a game's code does not do what its author meant, from the sums of a tally's fields."""
    if counts["finished_twice"]:
        yield (
            f"The game was finished twice in {counts['finished_twice']:,} of {counts['games']:,} games. Only the last "
            "call of finish() counts, so the win rates may be wrong. For several winners, call finish_shared() once."
        )
    if counts[UNDECLARED]:
        yield (
            "Some seats always win together, but the game does not declare them as one side. Give it sides=, or mixed "
            "line-ups seat partners as rivals, and fairness is told by seat."
        )
    if counts["decided"] >= FEWEST_WINNERS and counts["trailing_winners"] > counts["decided"] / 2:
        yield (
            f"Winners usually trail: in {counts['trailing_winners']:,} of {counts['decided']:,} games that were won, "
            "a loser had a better standing at the end. standing() must be higher for the seat that is ahead (or lower, "
            "if best_score is lowest), or the margin, comebacks and lead changes are wrong."
        )


def _has_undeclared_partners(tally: Tally, setup: Setup) -> bool:
    """By chance alone, two sides would never have just as many wins in every block. By rotation they may."""
    if tally.games > tally.deals:
        return False
    wins = tally.blocks["wins"][:, [seats[0] for seats in setup.sides.seats]].T
    informative = [own.tobytes() for own in wins if len(set(own)) > 1 and own.sum() >= 10 * FEWEST_WINNERS]
    return len(set(informative)) < len(informative) and tally.blocks["shared"].sum() >= 10 * FEWEST_WINNERS


def diagnostic_counts(tally: Tally, setup: Setup) -> dict[str, int]:
    counts = {name: int(tally.blocks[name].sum()) for name in _COUNTS}
    return counts | {UNDECLARED: _has_undeclared_partners(tally, setup)}


@dataclass
class _FileUsage:
    """Of one strategy file: the games in which it sat, by job, and its own entries that have yet to apply."""

    games: dict[str, int]
    unapplied: dict[int, Preference]


class Diagnostics:
    def __init__(self) -> None:
        self._counts: dict[str, dict[str, int]] = {}
        self._files: dict[str, _FileUsage] = {}

    def record(self, job: Job, tally: Tally) -> None:
        """All that has been played of a job so far."""
        self._counts[job.key] = diagnostic_counts(tally, job.setup)
        for number, strategy in enumerate(job.strategies):
            if strategy.written_in and strategy.file:
                own = dict(enumerate(strategy.file.prefer[strategy.inherited :]))
                usage = self._files.setdefault(strategy.written_in, _FileUsage({}, own))
                usage.games[job.key] = tally.games
                applied = tally.applied[number, strategy.inherited :]
                usage.unapplied = {index: entry for index, entry in usage.unapplied.items() if not applied[index]}

    def _total(self, name: str) -> int:
        return sum(counts[name] for counts in self._counts.values())

    @property
    def games(self) -> int:
        return self._total("games")

    def warnings(self) -> Iterator[str]:
        yield from game_warnings({name: self._total(name) for name in (*_COUNTS, UNDECLARED)})
        for file, usage in self._files.items():
            for index, entry in usage.unapplied.items():
                yield (
                    f'{file}: entry {index + 1} (when = "{entry.when}") never applied in {sum(usage.games.values()):,} '
                    "games, so it changed no move. Check its when and its decision."
                )
