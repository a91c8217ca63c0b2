"""A try as fields and cells, and what an edit of those makes of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from experiments.planning.config import read_value
from pakli.studio.messages import CardRow, Changes, Control, Edited, Form, Question, Setting, Try
from pakli.studio.worker.workspace import Workspace, in_words, plain
from reports.words import capital, count
from simulator.contract.decks import COPIES, LIKE, language_of, value_of
from simulator.contract.effects.syntax import NOTHING
from simulator.contract.rules import Rule
from simulator.contract.settings import CARD, card_key, merged, read_rules
from simulator.contract.setup import Setup
from simulator.files.errors import PakliError
from simulator.files.names import fold
from simulator.files.values import show

WIDE, REACH = 120, 4  # a slider for a wider range goes to so many times the baseline's value


def _words(name: str) -> str:
    return capital(name.replace("_", " "))


def _setting(rule: Rule, now: Any = 0) -> Setting:
    group, _, label = rule.name.rpartition(".")
    own = Setting(rule.name, _words(label), capital(rule.meaning or ""), Control.TEXT, _words(group))
    own = replace(own, is_guess=rule.source == "assumed" and rule.name != "players")
    if rule.parse:
        return own
    if rule.choices:
        says = rule.says if isinstance(rule.says, dict) else {}
        return replace(own, control=Control.MENU, choices={x: says.get(x) or _words(x) for x in rule.choices})
    if rule.low is None or rule.high is None:
        return replace(own, control=Control.SWITCH)
    reach = max(20, REACH * abs(now)) if rule.high - rule.low > WIDE else WIDE + abs(now)
    return replace(own, control=Control.SLIDER, span=(max(rule.low, -reach), min(rule.high, reach)))


def _columns(baseline: Setup) -> list[Setting]:
    """Long texts come last. Where every card lies in a deck, `copies` counts nothing."""
    traits = {name: own for name, own in baseline.game.trait.items() if name != COPIES or baseline.deck}
    columns = [replace(_setting(own), key=name, label=_words(name)) for name, own in traits.items()]
    return sorted(columns, key=lambda own: own.control == Control.TEXT)


def _rows(setup: Setup, columns: Sequence[Setting]) -> tuple[list[CardRow], dict[str, Any]]:
    """The cards, and the value of every rule and cell. Copies that a rule counts are set through that rule."""
    game, rows, values = setup.game, [], dict(setup.values)
    kinds = Counter(card.kind for card in setup.cards)
    for key, card, label in zip(setup.edited.keys, setup.cards, setup.card_labels, strict=True):
        keys = {trait: f"{CARD}{key}.{trait}" for trait in game.trait}
        rule = game.deck_rule(card.kind) if kinds[card.kind] == 1 and not setup.sheet else None
        if rule and values[rule] == card.copies and keys[COPIES] not in setup.given:
            keys[COPIES] = rule
        for trait, own in keys.items():
            value = value_of(card, trait)
            values[own] = "" if language_of(game.trait[trait]) and value == NOTHING else value
        name = setup.edited.name_of(key)
        cells = tuple(keys[own.key] for own in columns)
        rows.append(CardRow(name, (label, card.kind), cells, key in setup.edited.models))
    return rows, plain(values)


def _sizes(setup: Setup) -> str:
    decks = [f"{name}: {count(len(own), 'card')}" for name, own in zip(setup.game.decks, setup.lists, strict=True)]
    rest = f"{count(len(setup.deck), 'card')} {'besides' if decks else 'in all'}"
    return ", ".join(decks + [rest] * bool(setup.deck or not decks))


def form_of(workspace: Workspace, changes: Changes) -> Form:
    tries = (Try(0, dict(changes)),) if changes else ()
    plan, manifest = workspace.plan(workspace.config(Question(tries, "", 0))), workspace.manifest()
    setup, baseline = list(plan.variants.values())[-1], plan.baseline
    columns = _columns(baseline)
    (cards, values), before = _rows(setup, columns), _rows(baseline, columns)[1]
    return Form(
        dict(changes),
        in_words(manifest, changes),
        {key: in_words(manifest, {key: value}) for key, value in changes.items()},
        [_setting(rule, baseline.values[rule.name]) for rule in setup.game.rules],
        columns,
        cards,
        values,
        before,
        _sizes(setup),
        [*plan.notes, *plan.warnings],
    )


def _without(workspace: Workspace, changes: Changes, key: str) -> dict[str, Any]:
    """A new card takes its traits with it."""
    about = {own: (fold(x[0]), x[1]) for own in (*changes, key) if (x := card_key(workspace.home.game, own))}
    gone = about[key][0] if key in about and about[key][1] == LIKE else None
    return {own: x for own, x in changes.items() if own != key and not (own in about and about[own][0] == gone)}


def _meant(workspace: Workspace, key: str, typed: Any) -> Any:
    """A rule may be a list. A cell that is cleared has no copies, or else what an empty one in a sheet has."""
    game = workspace.home.game
    if key in game.rule and show(typed).startswith("["):
        return read_value(key, typed)
    if typed == "" and (about := card_key(game, key)) and about[1] in game.trait:
        return 0 if about[1] in workspace.home.baseline.edited.counts else game.trait[about[1]].default
    return typed


def edited(workspace: Workspace, changes: Changes, edits: Changes) -> Edited:
    """An edit is a value as it was typed, or None to take a change back."""
    game, faults = workspace.home.game, {}
    for key, typed in edits.items():
        if typed is None:
            changes = _without(workspace, changes, key)
            continue
        try:
            changes = merged(game, changes, plain(read_rules(game, {key: _meant(workspace, key, typed)})))
        except PakliError as error:
            faults[key] = capital(str(error).removeprefix(f"{key}: "))
    try:
        return Edited(form_of(workspace, workspace.without_idle(changes, list(edits))), faults)
    except PakliError as error:
        return Edited(None, faults, capital(str(error)))
