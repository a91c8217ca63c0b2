"""Plays deals of a stored run again: one told in words, some as a row per decision, or all as a row per game."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field, TypeAdapter, ValidationError

from experiments.commands.telling import move_rows, tell
from experiments.planning.identity import changed_files, identity
from experiments.planning.inputs import stored_inputs
from experiments.planning.jobs import Job
from experiments.planning.lineups import names_in
from experiments.planning.plan import make_plan
from experiments.planning.training_runs import TrainingRun
from experiments.running.checkpoints import BlobStore
from experiments.running.executors import call_interruptibly
from experiments.stored.folder import CHECKS, PLAYERS, Damaged, read_identity, read_json, read_manifest
from experiments.stored.tables import BASELINE
from experiments.studies.registry import WHOLE_CONFIG
from simulator import __version__
from simulator.engine.tally import BLOCKS, Tally, row_type
from simulator.files.documents import Shape, Whole, reading, validate
from simulator.files.errors import PakliError, within
from simulator.files.names import find

MAX_ROWS, MAX_TOLD = 50_000_000, 10_000
_Checksums = Annotated[list[int], Field(min_length=1 + BLOCKS, max_length=1 + BLOCKS)]  # after the number of deals
_CHECKS = TypeAdapter(Annotated[dict[str, dict[str, _Checksums]], Field(min_length=1)])


def _several(deals: Any) -> Any:
    if not isinstance(deals, Iterable) or isinstance(deals, str):
        return [deals]
    if len(listed := list(itertools.islice(deals, MAX_TOLD + 1))) > MAX_TOLD:
        raise PakliError(f"moves are listed for at most {MAX_TOLD:,} deals at a time. Ask for fewer.")
    return listed


class _Deals(Shape):
    deals: Annotated[list[Whole], reading(_several), Field(min_length=1)]


class Replayer:
    def __init__(self, path: Path) -> None:
        self.path, self.manifest = path, read_manifest(path)
        if "seats" not in self.manifest.tables:
            raise PakliError(f"{path} has no games to replay. Replay works on the folder of a run or a comparison.")
        try:
            with within(str(path)):
                self.plan = make_plan(validate(WHOLE_CONFIG, self.manifest.config), stored_inputs(path, self.manifest))
        except PakliError as error:
            if self.manifest.version == __version__ or isinstance(error, Damaged):
                raise
            raise PakliError(f"{error}\nIf its files are as they were, {self._mended}") from error
        try:
            self.checks = _CHECKS.validate_python(read_json(path, CHECKS))
        except ValidationError:
            raise Damaged(path, f"{CHECKS} cannot be read") from None

    @property
    def _mended(self) -> str:
        return (
            f"a fault that was mended after Pakli {self.manifest.version} has changed how this run plays. Its tables "
            "still open. CHANGELOG.md lists the mends. Replay it with that version, or run it again."
        )

    def job(self, variant: str, lineup: str | None) -> tuple[Job, list[int]]:
        """The job as far as it was played, and its checksums."""
        label = find(lineup, self.checks, "line-up") if lineup else next(iter(self.checks))
        name = find(variant, self.checks[label], "variant")
        deals, *checksums = self.checks[label][name]
        job = self.plan.job(self.plan.variants[name], next(x for x in self.plan.lineups if x.label == label))
        return replace(job, deals=range(deals)).with_networks(self._network), checksums

    def _network(self, run: TrainingRun) -> bytes:
        if network := BlobStore(self.path / PLAYERS)[run.name]:
            return network
        raise Damaged(self.path, f"{PLAYERS}/{run.name}.npz is missing or was changed")

    def verify(self, tally: Tally, checksums: list[int], blocks: Any) -> None:
        if (tally.blocks["checksum"][blocks] % 2**24 == np.array(checksums)[blocks]).all():
            return
        stored = read_identity(self.path)
        for file in changed_files(stored, self.plan.inputs) if stored else ():
            raise PakliError(f"{file} has changed since that run, and its deals no longer play the same. Put it back.")
        if self.manifest.version != __version__:
            raise PakliError(f"the deals of {self.path} no longer play the same: {self._mended}")
        raise PakliError(
            f"the program or a file that {self.path} reads has changed since that run (Pakli {self.manifest.version}), "
            "and its deals no longer play the same. Replay with that version, or run it again."
        )

    def games(self, variant: str, lineup: str | None) -> pd.DataFrame:
        job, checksums = self.job(variant, lineup)
        count = len(job.deals) * job.rotations
        if count > MAX_ROWS:
            raise PakliError(f"{count:,} games are too many for one row each; the limit is {MAX_ROWS:,}. Run fewer.")
        rows = np.zeros(count, row_type(job.setup.game))
        self.verify(job.play(job.deals, rows), checksums, slice(None))
        return _frame(job, rows)

    def verified(self, variant: str, lineup: str | None, deals: Sequence[int], rotation: int | None) -> Job:
        """The job, if it played these games and still plays them the same."""
        job, checksums = self.job(variant, lineup)
        if not all(deal in job.deals for deal in deals) or not 0 <= (rotation or 0) < job.rotations:
            raise PakliError(
                f"the run played deals 0 to {len(job.deals) - 1} and rotations 0 to {job.rotations - 1}. Choose among"
                " them."
            )
        # A user's code can read what no hash has seen, such as the environment, so its games are always compared.
        if self.plan.inputs.programs or self.manifest.identity != identity(self.plan, "run"):
            for block in {deal % BLOCKS for deal in deals}:
                self.verify(job.play(job.deals[block::BLOCKS]), checksums, [block])
        return job

    def moves(self, deals: Any, variant: str, lineup: str | None, rotation: int | None, why: bool) -> pd.DataFrame:
        deals = validate(_Deals, {"deals": deals}).deals
        job = self.verified(variant, lineup, deals, rotation)
        games = itertools.product(deals, range(job.rotations) if rotation is None else [rotation])
        return pd.DataFrame([row for deal, turned in games for row in move_rows(job, deal, turned, why)])


def _frame(job: Job, rows: np.ndarray) -> pd.DataFrame:
    """Only the columns that the game has a use for."""
    game, seats, sides = job.setup.game, range(job.setup.players), job.setup.sides
    deal, rotation = np.divmod(np.arange(len(rows)), job.rotations)
    won = np.array([rows["winners"] >> own[0] & 1 for own in sides.seats], bool)
    alone, decided = pd.Series(won.sum(0) == 1), pd.Series(won.any(0) & ~won.all(0))
    teams = [[job.lineup[seated[own[0]][0]] for own in sides.seats] for seated in sides.rotations(names_in(job.teams))]
    margin = pd.Series(rows["margin"], dtype="Int64")
    frame = pd.DataFrame({"deal": deal, "rotation": rotation}).assign(
        winner=pd.Series(rows["winner"] + 1, dtype="Int64").where(rows["winner"] >= 0),
        ending=pd.Categorical.from_codes(rows["ending"], game.ending_names),
        **{name: rows[name] for name in ("turns", "rounds", "choices", "lead_changes")},
        margin=(margin / sides.scale if sides.scale > 1 else margin).where(decided),
        winning_strategy=pd.Series(np.array(teams, object)[rotation, won.argmax(0)]).where(alone),
    )
    if sides.against_game:
        frame = frame.drop(columns=["lead_changes", "margin", "winning_strategy"])
    if sides.names or sides.against_game or (won.sum(0) > 1).any():
        frame = frame.assign(**{f"won_{seat + 1}": won[sides.of_seat[seat]] for seat in seats})
    if game.best_score:
        frame = frame.assign(**{f"score_{seat + 1}": rows["scores"][:, seat] for seat in seats})
    for seat in seats if game.roles else ():
        frame[f"role_{seat + 1}"] = pd.Categorical.from_codes(rows["roles"][:, seat], list(game.roles))
    return frame


def replay(
    path: Path, deal: int, variants: Sequence[str], lineup: str | None, rotation: int, debug: bool, why: bool
) -> str:
    run = Replayer(path)
    names = list(variants) or [BASELINE]
    jobs = (run.verified(name, lineup, [deal], rotation) for name in names)
    stories = call_interruptibly(lambda: [tell(job, deal, rotation, debug, why) for job in jobs])
    title = f"{run.plan.game.title}, deal {deal}, under {' and '.join(names)}"
    if len(stories) == 1:
        return "\n".join([title, *stories[0]])
    shared = len(list(itertools.takewhile(lambda lines: len(set(lines)) == 1, zip(*stories, strict=False))))
    lines = [title, *stories[0][:shared]]
    if all(len(story) == shared for story in stories):
        return "\n".join([*lines, "", "The variants never part ways on this deal."])
    lines += ["", "Here the variants part ways."]
    for name, story in zip(names, stories, strict=True):
        lines += ["", f"Under {name}:", *story[shared:]]
    return "\n".join(lines)
