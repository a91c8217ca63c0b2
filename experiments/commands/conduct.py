"""Sees a request through: claims a folder, checks the game, plays, and saves the results, even after a stop."""

import contextlib
import functools
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from experiments.commands.checking import Checks
from experiments.commands.describing import new_manifest
from experiments.planning.copies import copies_of
from experiments.planning.identity import check_same_run, identity, with_files
from experiments.planning.plan import Plan
from experiments.planning.request import Request, RunOptions
from experiments.running.checkpoints import CheckpointStore
from experiments.running.cluster import DaskExecutor
from experiments.running.diagnostics import Diagnostics
from experiments.running.runner import ProgressListener, Runner
from experiments.running.training import NetworkStore
from experiments.stored import folder
from experiments.stored.manifest import Identity, Manifest
from experiments.stored.tables import Tables
from experiments.studies.protocol import Outcome
from experiments.studies.registry import COMMANDS, WHOLE_CONFIG, idle_precision, idle_tables, studies_for
from experiments.studies.standard.balance import Balance
from experiments.studies.tuning.pointers import pointed_changes
from experiments.studies.tuning.tuning import with_learners
from simulator.files.errors import Interrupted, PakliError, Stopped, disk_errors, within
from simulator.jit.compiling import on_compile
from simulator.script.trials.lockstep import compilation_of

SECONDS_FOR_TABLES = 0.4  # after a stop

Reporter = Callable[[Path, bool], object]  # writes a folder's report, with its figures or in haste without


def _to_resume(request: Request, wanted: Mapping[str, str]) -> Path:
    """The unfinished run that is most like the one asked for, and the latest of those. Its check says what differs."""
    if isinstance(request.config, str | Path) and folder.is_run(Path(request.config)):
        return Path(request.config)
    likeness = {}
    for file in folder.RUNS.glob(f"*/{folder.IDENTITY}"):
        if (stored := folder.read_identity(file.parent)) and not folder.is_finished(file.parent):
            likeness[file.parent] = len(stored.parts.items() & wanted.items()), file.stat().st_mtime
    if not likeness:
        raise PakliError(
            f"there is no unfinished run under {folder.RUNS}/. Name its folder with --out, or leave out --resume."
        )
    return max(likeness, key=likeness.__getitem__)


def _earlier_manifest(path: Path) -> Manifest | None:
    """None if it is damaged, and can be rebuilt."""
    try:
        return folder.read_manifest(path)
    except folder.Damaged:
        if folder.read_identity(path):
            return None
        raise


def _pointed_changes(plan: Plan, options: RunOptions, listener: ProgressListener) -> list[dict[str, int]]:
    """These come from play, before there is a folder. A resumed run finds the same again, with the cache's players."""
    with Runner(jobs=options.jobs, listener=listener, check=Checks(plan.origin, listener).require) as runner:
        return pointed_changes(plan, runner)


def conduct(request: Request, options: RunOptions, listener: ProgressListener, report: Reporter) -> Path:
    """Returns the run folder, or raises Stopped after Ctrl-C."""
    plan = request.plan(WHOLE_CONFIG, options.resume, options.debug)
    if request.kind == "tune":
        plan = with_learners(plan)
    elif plan.config.mend and not options.debug and (pointed := _pointed_changes(plan, options, listener)):
        plan = plan.with_variants(pointed)
    if request.kind == "compare" and len(plan.variants) < 2:
        raise PakliError(f"{plan.name}: mend: no rule or card stands out to be changed. Add --variant RULE=VALUE.")
    run, path = _ActiveRun(plan, request.kind, listener), Path(options.out) if options.out else None
    if options.resume and path and folder.is_empty(path):  # as after a kill while the files were still being read
        listener.say(f"Nothing was saved in {path}, so the run starts from the beginning.")
        options = replace(options, resume=False)
    if options.resume:
        path = path or _to_resume(request, run.identity)
        earlier = _earlier_manifest(path)
        stored = folder.read_identity(path) or Identity(parts=earlier.identity if earlier else {})
        with within(str(path)):
            check_same_run(stored, run.identity, plan.inputs)
        if folder.is_finished(path):
            listener.say("That run is already complete.")
            return path
    elif path:
        folder.check_empty(path)
    made = folder.missing_folders(path or folder.RUNS)
    if not path:
        path = folder.new_folder(Path(plan.name).stem or plan.game.name)
        made.insert(0, path)
    with folder.locked(path), contextlib.ExitStack() as stack:
        stack.callback(on_compile.reset, on_compile.set(listener.compiling))
        if not options.resume:
            folder.check_empty(path)
        with _advising(path, made, run.identity["command"], options.resume):
            run.carry_out(path, request.command(path), options, report)
    return path


@contextmanager
def _advising(path: Path, made: Sequence[Path], kind: str, resumed: bool) -> Iterator[None]:
    """Say how to go on, where going on can help. A new folder in which nothing was played is given back."""
    command = folder.resume_command(kind, path)
    try:
        with disk_errors():
            yield
    except KeyboardInterrupt:
        if not folder.is_run(path):
            folder.take_back(path, made)
            raise
        raise Stopped(path, command) from None
    except PakliError as error:
        if not resumed and not any(any((path / part).glob("*.npz")) for part in (folder.PROGRESS, folder.PLAYERS)):
            folder.take_back(path, made)
        elif isinstance(error, Interrupted):
            raise Interrupted(f"{error}\nWhat was played is kept. To go on: {command}") from error
        raise


class _ActiveRun:
    def __init__(self, plan: Plan, command: str, listener: ProgressListener) -> None:
        self.plan, self.listener = plan, listener
        self.balance = None if command in COMMANDS else Balance(plan)
        self.studies = studies_for(plan, command)
        self.identity = identity(plan, command if command in COMMANDS else "run")
        self.notes = [*plan.notes, *idle_tables(plan.config, command), *(n for s in self.studies for n in s.notes)]
        self.notes += [note for sheet in plan.sheets for note in sheet.table.notes]
        self.warnings = [*plan.warnings, *idle_precision(plan.config, command)]
        self.checks, self._files_saved = Checks(plan.origin, listener), -1

    def prepare(self, debug: bool) -> None:
        """A script that is being debugged is not checked: its faults are to be met in Python."""
        for note in [*self.notes, *self.warnings]:
            self.listener.say(f"Note: {note}")
        if debug:
            compilation_of(self.plan.baseline)
            print("Each game is played in Python too.", file=sys.stderr)
            return
        for warning in self.checks.of(self.plan.variants.values()):
            self.listener.say(f"Warning: {warning}")
            self.warnings.append(warning)

    def _save_inputs(self, path: Path) -> None:
        """Again whenever a user's code has read another file."""
        inputs = self.plan.inputs
        if (files := sum(len(program.files) for program in inputs.programs.values())) != self._files_saved:
            copies = copies_of(inputs)
            copies.write(path / folder.INPUTS)
            folder.write_model(path / folder.IDENTITY, with_files(self.identity, inputs))
            with suppress(folder.Damaged):  # at the start there is none yet
                folder.update_manifest(path, inputs=copies.names, programs=copies.programs)
            self._files_saved = files

    def _manifest(self, command: str, outcomes: Sequence[Outcome] = ()) -> Manifest:
        metrics = [metric for outcome in outcomes for metric in outcome.metrics]
        return new_manifest(self.plan, self.identity, command, self.notes, self.warnings, metrics)

    def carry_out(self, typed: Path, command: str, options: RunOptions, report: Reporter) -> None:
        """The folder is made fit to resume before anything is checked or compiled, since that takes long."""
        path = typed.absolute()  # a user's code may be run in a folder of its own meanwhile
        earlier = _earlier_manifest(path) if options.resume else None
        command = earlier.command if earlier else command
        if not folder.read_identity(path):  # nothing then says which files its games were played with
            folder.clear_progress(path)
            if not (earlier and earlier.complete):
                shutil.rmtree(path / folder.PLAYERS, ignore_errors=True)
        self._save_inputs(path)
        if not earlier:
            folder.write_model(path / folder.MANIFEST, self._manifest(command))
        if not (earlier and earlier.complete):
            with contextlib.chdir(Path.cwd()):  # a check that is left behind may be in the game's own folder
                self.prepare(options.debug)
            self._save_inputs(path)
            checkpoints, outcomes = CheckpointStore(path / folder.PROGRESS), list[Outcome]()
            networks = NetworkStore(path / folder.PLAYERS)
            save = functools.partial(self._save_inputs, path)
            cluster = DaskExecutor(options.scheduler, self.listener.say) if options.scheduler else None
            runner = Runner(
                checkpoints, options.jobs, self.listener, cluster, save, networks, options.debug, self.checks.require
            )
            try:
                with (
                    cluster or contextlib.nullcontext(),
                    contextlib.chdir(Path.cwd()),  # a player that is left behind may be in its own folder
                    runner,
                ):
                    outcomes += [self.balance.run(runner)] if self.balance else []
                    for outcome in (outcome for study in self.studies for outcome in study.run(runner)):
                        outcomes.append(outcome)
            except KeyboardInterrupt:
                if self.balance and not outcomes:
                    outcomes.append(self.balance.so_far(runner, SECONDS_FOR_TABLES))
                played_before = earlier.games_played if earlier else 0
                if runner.diagnostics.games > played_before:  # or else the earlier ones say more
                    self._publish(path, command, outcomes, runner.diagnostics, complete=False)
                    if options.report:
                        report(typed, False)
                raise
            self._publish(path, command, outcomes, runner.diagnostics, complete=True)
        if options.report:
            report(typed, True)
        folder.clear_progress(path)

    def _publish(
        self, path: Path, command: str, outcomes: Sequence[Outcome], diagnostics: Diagnostics, complete: bool
    ) -> None:
        tables, files = Tables(), dict[str, str]()
        for outcome in outcomes:
            tables.extend(outcome.tables)
            files |= outcome.files
            self.warnings += outcome.notes
        self.warnings += diagnostics.warnings()
        self._save_inputs(path)
        played = {"complete": complete, "games_played": diagnostics.games}
        manifest = self._manifest(command, outcomes).model_copy(update=played)
        folder.publish(path, manifest, tables, files)
