"""A run's manifest, from its plan."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain

import simulator
from experiments.commands.listings import rule_rows
from experiments.planning.copies import copies_of
from experiments.planning.plan import Plan
from experiments.statistics.metrics import Metric
from experiments.stored.manifest import (
    ANY_VALUE,
    FORMAT,
    ChangeFacts,
    GameFacts,
    LineupFacts,
    Manifest,
    MetricFacts,
    RuleFacts,
)
from simulator.contract.rules import Rule
from simulator.contract.settings import setting
from simulator.contract.setup import Setup
from simulator.files.errors import PakliError
from simulator.files.values import show


def _changed_kinds(before: Setup, after: Setup) -> list[str]:
    old, new = before.in_deck, after.in_deck
    return list(dict.fromkeys(card.kind for key, card in (old | new).items() if old.get(key) != new.get(key)))


def _words(rule: Rule) -> dict[str, str]:
    return {ANY_VALUE: rule.says} if rule.says and isinstance(rule.says, str) else dict(rule.says or {})


def _change_facts(baseline: Setup, key: str) -> ChangeFacts:
    before = None
    with suppress(PakliError):  # as for a new card
        before = baseline.current(key)
    return ChangeFacts(
        before="" if before is None else show(before), meaning=setting(baseline.game, key)[1].meaning or ""
    )


def new_manifest(
    plan: Plan,
    identity: Mapping[str, str],
    command: str,
    notes: Sequence[str],
    warnings: Sequence[str],
    more: Sequence[Metric] = (),
) -> Manifest:
    """As it stands before any play, with `more` metrics than the plan's."""
    game, config, copies = plan.game, plan.config, copies_of(plan.inputs)
    rules = [
        RuleFacts(**row, value=show(plan.baseline.values[rule.name]), says=_words(rule))
        for rule, row in zip(game.rules, rule_rows(game), strict=True)
    ]
    has_sides = game.sides is not None or any(setup.players == 1 for setup in plan.variants.values())
    return Manifest(
        format=FORMAT,
        version=simulator.__version__,
        kind=identity["command"],
        complete=False,
        title=config.title or game.title,
        command=command,
        seed=config.seed,
        games_played=0,
        seconds_per_turn=plan.seconds_per_turn,
        config=config.saved() | {"variants": {k: v for k, v in config.variants.items() if k in plan.variants}},
        inputs=copies.names,
        programs=copies.programs,
        identity=dict(identity),
        game=GameFacts(
            title=game.title,
            kinds=dict(game.kinds),
            copies=plan.baseline.copies,
            endings=dict(game.endings),
            events=dict(game.events),
            standing_unit=game.standing_unit,
            has_rounds=game.has_rounds,
            rules=rules,
            edits={key: show(value) for key, value in plan.baseline.given.items() if key not in game.rule},
            best_score=game.best_score,
            roles=dict(game.roles),
            decks=list(game.decks),
            effects=list(game.effects),
            played=game.played,
            price=game.price_trait,
            sides={
                name: [[seat + 1 for seat in seats] for seats in setup.sides.seats]
                for name, setup in plan.variants.items()
                if has_sides
            },
        ),
        variants={name: {rule: show(v) for rule, v in changes.items()} for name, changes in plan.changes.items()},
        changed_kinds={
            name: _changed_kinds(plan.baseline, plan.variants[name])
            for name, changes in plan.changes.items()
            if changes.keys() - game.rule.keys()
        },
        changed={key: _change_facts(plan.baseline, key) for key in dict.fromkeys(chain(*plan.changes.values()))},
        sweep={rule: list(map(show, values)) for rule, values in plan.sweep.items()},
        lineups=[
            LineupFacts(label=x.label, mixed=x.mixed, rotate=x.rotate, skill=x.skill, trainings=x.trainings)
            for x in plan.lineups
        ],
        metrics={
            x.name: MetricFacts(role=x.subject, event=x.event, kind=x.kind, of_role=x.role)
            for x in (*plan.metrics.values(), *more)
        },
        notes=[*notes, *warnings],
        warnings=list(warnings),
        tables={},
    )
