"""Sees a request through: checks it, claims a folder, plays, and saves the tables, even after a stop."""

import json
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

from experiments.commands.checking import check_if_new
from experiments.commands.describing import check_same_run, identity, new_manifest
from experiments.planning.plan import Plan
from experiments.planning.request import Request
from experiments.running.cluster import cluster
from experiments.running.runner import Runner
from experiments.running.store import Store
from experiments.statistics.rows import Tables
from experiments.stored import folder
from experiments.stored.folder import CHECKS
from experiments.studies.assumptions import Assumptions
from experiments.studies.balance import Balance
from experiments.studies.cards import Cards
from experiments.studies.tournament import Tournament
from experiments.studies.training import Training
from experiments.studies.tuning.search import Tuning
from simulator.files.disk import write_atomically
from simulator.files.errors import PakliError, within
from simulator.jit.compiling import on_compile

STUDIES: dict[str, Callable[[Plan], Any]] = {"cards": Cards, "tournament": Tournament, "assumptions": Assumptions}
SEARCHES: dict[str, Callable[[Plan], Any]] = {"tune": Tuning, "train": Training}
MAX_JOBS = 1024


def _studies(plan: Plan, kind: str) -> list[Any]:
    """Making a study checks its options, and plays nothing."""
    studies = []
    for name in [kind] if kind in SEARCHES else dict.fromkeys(plan.config.studies):
        with within(plan.name), within(name):
            studies.append((STUDIES | SEARCHES)[name](plan))
    for name in STUDIES:
        if (
            kind not in SEARCHES
            and name in plan.config.model_fields_set
            and plan.config.studies
            and name not in plan.config.studies
        ):
            plan.notes.append(f"The [{name}] options have no effect, since '{name}' is not among the studies.")
    for name in SEARCHES:
        if kind not in SEARCHES and getattr(plan.config, name):
            plan.notes.append(f"The [{name}] table has no effect here. It is for: pakli {name}")
    return studies


def _to_resume(request: Request, wanted: dict[str, str]) -> Path:
    if isinstance(request.config, str | Path) and (Path(request.config) / folder.MANIFEST).is_file():
        return Path(request.config)
    for path in sorted(folder.RUNS.glob(f"*/{folder.MANIFEST}"), key=lambda path: -path.stat().st_mtime):
        try:
            manifest = folder.read_manifest(path.parent)
        except PakliError:
            continue
        if not manifest["complete"] and manifest["identity"] == wanted:
            return path.parent
    raise PakliError(
        f"no unfinished run under {folder.RUNS}/ has these rules, strategies and code. Name one with --out."
    )


def conduct(
    request: Request, plan: Plan, out: Path | None, jobs: int | None, resume: bool, scheduler: str | None, watcher: Any
) -> Path:
    """Returns the run folder. After Ctrl-C its manifest says that it is not complete."""
    if jobs is not None and jobs not in range(1, MAX_JOBS + 1):
        raise PakliError(f"jobs: {jobs!r} is out of range. Use 1 to {MAX_JOBS}, or leave it out to use every core.")
    studies, kind = _studies(plan, request.kind), request.kind if request.kind in SEARCHES else "run"
    if resume:
        out = out or _to_resume(request, identity(plan, kind))
        stored = folder.read_manifest(out)
        with within(str(out)):
            check_same_run(stored["identity"], identity(plan, kind))
    elif out:
        folder.check_empty(out)
    for note in plan.notes:
        watcher.say(f"Note: {note}")
    check_if_new(plan.origin, plan.baseline.given, watcher)
    on_compile.set(watcher.compiling)

    with cluster(scheduler) as remote:
        path = out or folder.new_folder(Path(plan.name).stem or plan.game.name)
        with folder.locked(path):
            if resume and folder.read_manifest(path)["complete"]:
                watcher.say("That run is already complete.")
                return path
            if not resume:
                folder.check_empty(path)
            manifest = new_manifest(plan, kind, stored["command"] if resume else request.command(path))
            folder.write_manifest(path, manifest)
            folder.write_inputs(path, plan.inputs.sources)
            try:
                _play_and_save(plan, studies, Runner(Store(path / "progress"), jobs, watcher, remote), path, manifest)
            except (OSError, PakliError) as error:
                problem = f"cannot write to {path}: {error.strerror}." if isinstance(error, OSError) else str(error)
                if any((path / "progress").glob("*.npz")):
                    problem += f"\nWhat was played is kept. To go on: pakli {kind} {shlex.quote(str(path))} --resume"
                elif not resume:
                    folder.take_back(path)
                raise PakliError(problem) from error
    return path


def _play_and_save(plan: Plan, studies: list[Any], runner: Runner, path: Path, manifest: dict[str, Any]) -> None:
    balance, found, complete = Balance(plan, runner), [], True
    try:
        if manifest["kind"] == "run":
            balance.play()
        for study in studies:
            rows = Tables()
            extras = study.run(runner, rows)
            found.append(rows)
            for name, text in (extras or {}).items():
                write_atomically(path / name, text.encode())
    except KeyboardInterrupt:
        complete = False
    tables = Tables()
    if checks := balance.add_tables(tables):
        write_atomically(path / CHECKS, json.dumps(checks, separators=(",", ":")).encode())
    for rows in found:
        for name in rows:
            tables[name] += rows[name]
    entries = folder.write_tables(path, tables)
    folder.write_manifest(
        path, manifest | {"complete": complete, "games_played": sum(runner.games.values()), "tables": entries}
    )
    if complete:
        runner.store.clear()
