"""Plays a question as `pakli run` would, and shows its figures along the way. Verdicts wait for the whole sample."""

import itertools
import json
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from experiments.commands.checking import Checks
from experiments.commands.describing import new_manifest
from experiments.planning.config import LineupConfig
from experiments.planning.lineups import Lineup
from experiments.planning.plan import Plan
from experiments.running.runner import Runner
from experiments.stored.manifest import Manifest
from experiments.stored.tables import Tables, frame_of
from experiments.studies.markets.trials import watched_lineup
from experiments.studies.protocol import Outcome
from experiments.studies.registry import studies_for
from experiments.studies.standard.balance import Balance
from experiments.studies.tuning.pointers import pointed_changes
from pakli.studio.messages import Answer, Changes, Question
from pakli.studio.worker.calls import Call
from pakli.studio.worker.pictures import EARLY, FIRST_LOOK, figures, verdicts
from pakli.studio.worker.workspace import Workspace, plain, variant_names
from reports.answers.verdicts import progress_of, verdicts_of
from reports.run import Run
from simulator.contract.settings import merged
from simulator.files.cache import recall, remember
from simulator.files.disk import digest

QUICK_SECONDS, FEW_SECONDS = 1.5, 0.5  # for the written players, and for the first trainings
FEW_TRAININGS = 2
SEARCH_GAMES, MOST_MENDS = 10_000, 3

Result = tuple[Manifest, Mapping[str, str]]  # and the tables as a run folder would hold them


def _result(plan: Plan, outcomes: Sequence[Outcome], warnings: Sequence[str] = ()) -> Result:
    tables = Tables()
    for outcome in outcomes:
        tables.extend(outcome.tables)
    warnings = [*warnings, *(note for outcome in outcomes for note in outcome.notes)]
    manifest = new_manifest(plan, {"command": "run"}, "", [], warnings, [x for own in outcomes for x in own.metrics])
    return manifest.model_copy(update={"complete": True}), tables.as_csv()


def _run(manifest: Manifest, texts: Mapping[str, str]) -> Run:
    return Run.of(manifest, {name: frame_of(name, text) for name, text in texts.items()}, "")


def _quick_lineup(plan: Plan) -> Lineup:
    untrained = tuple(lineup for lineup in plan.lineups if not lineup.trainings)
    own = watched_lineup(replace(plan, lineups=untrained)) if untrained else None
    return own or plan.lineup(LineupConfig(seats=[plan.catalogue.default]))


def _previews(plan: Plan, runner: Runner, call: Call) -> Iterator[tuple[Lineup, Outcome]]:
    """Until the leading line-up has adapted, players that need not do so come first, and then its first trainings.
    Only the very first look is worth showing with a handful of games."""
    leading = watched_lineup(plan) or plan.lineups[0]
    runs = (run for setup in plan.variants.values() for run in plan.job(setup, leading).all_training_runs)
    stages = [(plan, leading, float("inf"))]
    if not all(map(runner.networks.find, runs)):
        quick, few = _quick_lineup(plan), leading.with_trainings(FEW_TRAININGS)
        first = [(plan, few, FEW_SECONDS)] * (leading.trainings > FEW_TRAININGS)
        stages = [(replace(plan, lineups=(quick,)), quick, QUICK_SECONDS), *first, *stages]
    for number, (own, lineup, seconds) in enumerate(stages):
        began, call.step = None, f"Step {number + 1} of {len(stages) + 1}: "
        for outcome in itertools.islice(Balance(own).previews(runner, lineup), min(1, number), None):
            yield lineup, outcome
            if time.monotonic() > (began := began or time.monotonic()) + seconds:
                break
    call.step = "Last step: "


def _runner(workspace: Workspace, checks: Checks, call: Call) -> Runner:
    workspace.tidy()
    return Runner(workspace.checkpoints, listener=call, networks=workspace.networks, check=checks.require)


def answer(workspace: Workspace, question: Question, call: Call) -> Answer:
    """The cache keeps the last one, so that going back to a try plays nothing."""
    data, tries = workspace.config(question), variant_names(question.tries)
    plan = workspace.plan(data)
    if stored := recall("answers", digest(data, workspace.digest(plan))):
        manifest, texts = json.loads(stored)
        return verdicts(_run(Manifest.model_validate(manifest), texts), tries)
    checks = Checks(plan.origin, call)
    warnings = checks.of(plan.variants.values())
    with _runner(workspace, checks, call) as runner:
        for lineup, outcome in _previews(plan, runner.without_diagnostics(), call):
            is_stand_in = plan.lineups[0].trainings and not lineup.trainings
            early = FIRST_LOOK.format(lineup.label) if is_stand_in else EARLY
            call.show(figures(_run(*_result(replace(plan, lineups=(lineup,)), [outcome])), tries, early))
        outcomes = list[Outcome]()
        studies = (outcome for study in studies_for(plan, "run") for outcome in study.run(runner))
        for outcome in itertools.chain([Balance(plan).run(runner)], studies):
            outcomes.append(outcome)
            manifest, texts = _result(plan, outcomes, [*warnings, *runner.diagnostics.warnings()])
            call.show(last := verdicts(_run(manifest, texts), tries))
    if not plan.game.key.nonce:  # the digest is taken again, since a user's code may have read more files
        remember("answers", digest(data, workspace.digest(plan)), json.dumps([manifest.model_dump(), texts]).encode())
    return last


def mends(workspace: Workspace, question: Question, metric: str, call: Call) -> list[Changes]:
    """The small changes that do most for a metric, on top of the question's try, as `--mend` finds them.

    Players that need no training do the search, on other deals than those that will then judge what it found.
    """
    data, home = workspace.config(replace(question, tries=())), workspace.home
    changes = question.tries[0].changes if question.tries else {}
    quick = _quick_lineup(workspace.plan(data))
    data |= {"rules": merged(home.game, data.get("rules", {}), changes), "mend": metric, "games": SEARCH_GAMES}
    plan = workspace.plan(data | {"seed": home.config.seed ^ 1, "lineups": [quick.label]})
    with _runner(workspace, Checks(plan.origin, call), call) as runner:
        plan = plan.with_variants(pointed_changes(plan, runner))
        run = _run(*_result(plan, [Balance(plan).run(runner)]))
    helpful = [own.variant for own in verdicts_of(run) if progress_of(run, own.variant)[0] > 0]
    return [plain(plan.changes[name]) for name in helpful[:MOST_MENDS]]
