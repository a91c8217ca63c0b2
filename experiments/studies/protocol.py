"""What a study is. It changes nothing that it is given: all that it finds, it yields."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from experiments.planning.plan import Plan
from experiments.running.runner import Runner
from experiments.statistics.metrics import Metric
from experiments.stored.tables import Tables


@dataclass(frozen=True)
class Outcome:
    """`notes` are what the reader must be told, and `files` the texts to put in the run folder, by name.

    `metrics` are any in its tables that the plan may not know.
    """

    tables: Tables
    notes: Sequence[str] = ()
    files: Mapping[str, str] = field(default_factory=dict)
    metrics: Sequence[Metric] = ()


class Study(Protocol):
    """Making one checks its options, and plays nothing."""

    def __init__(self, plan: Plan, options: Any) -> None: ...

    @property
    def notes(self) -> Sequence[str]:
        """What it will have to leave out, to be said before play."""

    def run(self, runner: Runner) -> Iterator[Outcome]:
        """One for each part as it is finished, so that a stopped run has those. A class lists any that can be chosen
        singly as `PARTS`."""
