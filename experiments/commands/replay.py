"""Plays deals of a stored run again: one told in words, or all of them as one row per game."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field, TypeAdapter, ValidationError

from experiments.planning.courses import Course
from experiments.planning.identity import changed_files, identity
from experiments.planning.inputs import stored_inputs
from experiments.planning.jobs import Job
from experiments.planning.lineups import names_in
from experiments.planning.plan import make_plan
from experiments.running.crews import patiently
from experiments.running.store import Shelf
from experiments.stored.folder import CHECKS, PLAYERS, Damaged, read_identity, read_json, read_manifest
from experiments.stored.tables import BASELINE
from experiments.studies.registry import WHOLE_CONFIG
from simulator.contract.records import Fields
from simulator.drivers.step import Batch
from simulator.engine import narration
from simulator.engine.tally import BLOCKS, Tally, row_type
from simulator.files.documents import validate
from simulator.files.errors import PakliError, within
from simulator.files.names import find

MAX_ROWS = 50_000_000
_Checksums = Annotated[list[int], Field(min_length=1 + BLOCKS, max_length=1 + BLOCKS)]  # after the number of deals
_CHECKS = TypeAdapter(Annotated[dict[str, dict[str, _Checksums]], Field(min_length=1)])


class Replayer:
    def __init__(self, path: Path) -> None:
        self.path, self.manifest = path, read_manifest(path)
        if "seats" not in self.manifest.tables:
            raise PakliError(f"{path} has no games to replay. Replay works on the folder of a run or a comparison.")
        with within(str(path)):
            self.plan = make_plan(validate(WHOLE_CONFIG, self.manifest.config), stored_inputs(path, self.manifest))
        try:
            self.checks = _CHECKS.validate_python(read_json(path, CHECKS))
        except ValidationError:
            raise Damaged(path, f"{CHECKS} cannot be read") from None

    def job(self, variant: str, lineup: str | None) -> tuple[Job, list[int]]:
        """The job as far as it was played, and its checksums."""
        label = find(lineup, self.checks, "line-up") if lineup else next(iter(self.checks))
        name = find(variant, self.checks[label], "variant")
        deals, *checksums = self.checks[label][name]
        job = self.plan.job(self.plan.variants[name], next(x for x in self.plan.lineups if x.label == label))
        return replace(job, deals=range(deals)).with_networks(self._network), checksums

    def _network(self, course: Course) -> bytes:
        if network := Shelf(self.path / PLAYERS)[course.name]:
            return network
        raise Damaged(self.path, f"{PLAYERS}/{course.name}.npz is missing or was changed")

    def verify(self, tally: Tally, checksums: list[int], blocks: Any) -> None:
        if (tally.blocks["checksum"][blocks] % 2**24 == np.array(checksums)[blocks]).all():
            return
        stored = read_identity(self.path)
        for file in changed_files(stored, self.plan.inputs) if stored else ():
            raise PakliError(f"{file} has changed since that run, and its deals no longer play the same. Put it back.")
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

    def story(self, variant: str, lineup: str | None, deal: int, rotation: int, debug: bool = False) -> list[str]:
        job, checksums = self.job(variant, lineup)
        if deal not in job.deals or not 0 <= rotation < job.rotations:
            raise PakliError(
                f"the run played deals 0 to {len(job.deals) - 1} and rotations 0 to {job.rotations - 1}. Choose among"
                " them."
            )
        # A user's code can read what no hash has seen, such as the environment, so its games are always compared.
        if self.plan.inputs.programs or self.manifest.identity != identity(self.plan, "run"):
            self.verify(job.play(job.deals[deal % BLOCKS :: BLOCKS]), checksums, [deal % BLOCKS])
        return tell(replace(job, debug=debug), deal, rotation)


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


def tell(job: Job, deal: int, rotation: int) -> list[str]:
    """One game, a line for each move and for each thing that came of it."""
    setup, seating = job.setup, job.seating()
    batch = Batch(setup, job.seed, [deal * job.rotations + rotation], seating)
    now = Fields(batch.states[0])
    first, *others = (seating.player(rotation, seat).name for seat in range(setup.players))
    lines = [", ".join([f"Seat 1: {first}", *(f"seat {n}: {name}" for n, name in enumerate(others, 2))]) + "."]
    lines += narration.say_position(setup, now)
    while not now.table.over:
        before = Fields(batch.states.copy()[0])
        batch.play_on(1)
        if batch.traces["counts"]["move"][0] < 0:  # a batch strategy is to move
            batch.answer(0)
        move = int(batch.traces["counts"]["move"][0])
        turn = f"{now.table.turns}." if now.table.turns > before.table.turns else ""
        lines.append(f"{turn:>5} Seat {before.table.seat + 1} {narration.say_move(setup, before, move)}.")
        lines += [f"{'':8}{line}" for line in narration.say_changes(setup, before, now, move)]
    return [*lines, narration.say_ending(setup, now)]


def replay(
    path: Path, deal: int, variants: Sequence[str], lineup: str | None, rotation: int, debug: bool = False
) -> str:
    run = Replayer(path)
    names = list(variants) or [BASELINE]
    stories = patiently(lambda: [run.story(name, lineup, deal, rotation, debug) for name in names])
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
