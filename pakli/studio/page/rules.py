"""The rules, as sliders, switches and menus."""

from collections.abc import Sequence
from typing import Any

from nicegui import ui

from pakli.studio.messages import Control, Setting
from pakli.studio.page.screen import Screen, box, button, does, named, text
from simulator.files.names import fold
from simulator.files.values import show

MANY = 12  # rules, past which they can be searched
GUESS = "The rule book is silent on this, so its usual value is a guess."


def _control(screen: Screen, rule: Setting) -> None:
    """Only a person's own events make an edit, and not a value that another tab has set."""
    studio = screen.studio

    def value() -> Any:
        return studio.typed.get(rule.key, studio.form and studio.form.values.get(rule.key))

    def edits(element: Any, event: str) -> Any:
        return named(element, rule.label).on(event, lambda own: does(studio.edit, {rule.key: own.args})(), [None])

    if rule.control == Control.SWITCH:
        switch = edits(ui.switch(), "update:model-value")
        screen.follow(switch, value, switch.set_value)
    elif rule.control == Control.MENU:
        menu = named(ui.select(dict(rule.choices)), rule.label).props("dense outlined options-dense")
        menu.on("update:model-value", lambda: does(studio.edit, {rule.key: menu.value})(), [])
        screen.follow(menu, value, menu.set_value)
    else:
        if rule.control == Control.SLIDER:
            slider = edits(ui.slider(min=rule.span[0], max=rule.span[1]).props("label"), "change")
            screen.follow(slider, value, lambda now: slider.set_value(now if isinstance(now, int) else slider.value))
        field = edits(ui.input().props("dense outlined"), "change").classes("number" * (rule.control == Control.SLIDER))
        screen.follow(field, value, lambda now: field.set_value(show(now)))


def _rule(screen: Screen, rule: Setting) -> ui.element:
    studio = screen.studio

    def before() -> str:
        form = studio.form
        return show(form.before[rule.key]) if form and form.values.get(rule.key) != form.before.get(rule.key) else ""

    def draw_reset(was: str) -> None:
        assert studio.form
        words = rule.choices.get(was) or {"true": "on", "false": "off"}.get(was, was)
        reset = button(f"was {words}", studio.edit, {rule.key: studio.form.before[rule.key]}, icon="undo")
        named(reset, f"Put {rule.label} back to {words}").classes("plain small")

    with screen.marked(box(f"rule {rule.control.name.lower()}"), "changed", before) as row:
        with box("name"):
            text(rule.label, tag="strong")
            if rule.is_guess:
                text("guess", "badge guess", "span").props["title"] = GUESS
            screen.redrawn(before, draw_reset, "reset")
        text(rule.meaning, "small meaning")
        with box("control"):
            _control(screen, rule)
        screen.text(lambda: studio.fault(rule.key), "fault").props("role=alert")
    return row


def draw_rules(screen: Screen) -> None:
    def draw(rules: Sequence[Setting]) -> None:
        def find(words: str | None) -> None:
            for rule, row in rows.items():
                row.set_visibility(fold(words or "") in fold(rule))

        rows: dict[str, ui.element] = {}
        guesses = sum(rule.is_guess for rule in rules)
        with box("actions" if len(rules) > MANY else "hidden"):
            search = ui.input(placeholder="Find a rule", on_change=lambda event: find(event.value))
            named(search, "Find a rule").props("dense outlined clearable").classes("search")
            button("Guesses", search.set_value, "guess").set_visibility(bool(guesses))
        text("A guess is a rule that the rule book leaves open. Do you play it that way?" * bool(guesses), "small")
        for group in sorted(dict.fromkeys(rule.group for rule in rules), key=bool):
            with box("group"):
                text(group, tag="h3")
                for rule in (own for own in rules if own.group == group):
                    rows[f"{group} {rule.label} {rule.meaning} {'guess' * rule.is_guess}"] = _rule(screen, rule)

    screen.redrawn(lambda: form.rules if (form := screen.studio.form) else None, draw)
