"""One browser tab's view of a studio. A part of it is drawn again only when what it shows has changed."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from nicegui import ui

from pakli.studio.messages import Status
from pakli.studio.model import Studio
from reports.words import capital
from simulator.files.errors import PakliError

T = TypeVar("T")
E = TypeVar("E", bound=ui.element)


def box(classes: str = "", tag: str = "div") -> ui.element:
    return ui.element(tag).classes(classes)


def text(words: str, classes: str = "", tag: str = "p") -> ui.label:
    label = ui.label(words).classes(classes)
    label.tag = tag
    return label


def named(element: E, name: str) -> E:
    """For screen readers. A user's text must not go through `props(...)`, which parses it."""
    element.props["aria-label"] = name
    return element


def does(action: Callable[..., Any], *arguments: Any) -> Callable[[], Awaitable[None]]:
    """A handler that tells the user what went wrong."""

    async def handle() -> None:
        page = ui.context.client.content  # the element that was clicked may be gone by the end
        try:
            with page:
                if inspect.iscoroutine(result := action(*arguments)):
                    await result
        except PakliError as error:
            with page:
                ui.notify(capital(str(error)), type="negative", close_button="Close", timeout=15_000, multi_line=True)

    return handle


def button(words: str, action: Callable[..., Any], *arguments: Any, icon: str | None = None) -> ui.button:
    return ui.button(words, on_click=does(action, *arguments), icon=icon, color=None).props("flat no-caps")


def icon_button(name: str, icon: str, action: Callable[..., Any], *arguments: Any) -> ui.button:
    made = named(button("", action, *arguments, icon=icon), name).classes("plain")
    made.props["title"] = name
    return made


def waiting(words: str) -> Callable[[Status], object]:
    """A spinner, and what passes the work's progress on to it."""
    with box("actions waiting"):
        ui.spinner(size="sm")
        label = text(words)
    return lambda status: label.is_deleted or label.set_text(status.text)


@dataclass
class _Follower:
    element: ui.element
    read: Callable[[], Any]
    show: Callable[[Any], Any]
    value: Any = field(default_factory=object)

    def refresh(self) -> None:
        if not self.element.is_deleted and (value := self.read()) != self.value:
            self.value = value
            self.show(value)


class Screen:
    def __init__(self, studio: Studio) -> None:
        self.studio, self._followers = studio, list[_Follower]()
        studio.listeners.add(self.refresh)
        ui.context.client.on_delete(lambda: studio.listeners.discard(self.refresh))

    def refresh(self) -> None:
        for follower in list(self._followers):
            follower.refresh()
        self._followers = [own for own in self._followers if not own.element.is_deleted]

    def follow(self, element: E, read: Callable[[], T], show: Callable[[T], Any]) -> E:
        """For as long as the element is on the page."""
        self._followers.append(follower := _Follower(element, read, show))
        follower.refresh()
        return element

    def redrawn(self, read: Callable[[], T | None], draw: Callable[[T], Any], classes: str = "") -> ui.element:
        """It is empty while there is nothing to read."""

        def show(value: T | None) -> None:
            with part.clear():
                if value:
                    draw(value)

        return self.follow(part := box(classes), read, show)

    def text(self, read: Callable[[], str], classes: str = "", tag: str = "p") -> ui.label:
        return self.follow(label := text("", classes, tag), read, label.set_text)

    def marked(self, element: E, name: str, read: Callable[[], Any]) -> E:
        """It has that class while what is read is true."""

        def show(is_on: bool) -> E:
            return element.classes(add=name) if is_on else element.classes(remove=name)

        return self.follow(element, lambda: bool(read()), show)

    def enabled(self, element: ui.button, read: Callable[[], Any]) -> ui.button:
        return self.follow(element, lambda: bool(read()), element.set_enabled)
