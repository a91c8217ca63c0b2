"""The tries so far, to open and to set side by side."""

from nicegui import ui

from pakli.studio.messages import Try
from pakli.studio.page.screen import Screen, box, button, does, named, text
from pakli.studio.tries import AS_IT_IS

LATEST = 30  # tries that are listed at first, besides those with a name


def title_of(own: Try) -> str:
    return f"Try {own.number}" if own.number else "The game as it is"


def _row(screen: Screen, number: int) -> None:
    studio = screen.studio

    def tick(is_on: bool) -> None:
        studio.compare([own for own in studio.compared if own != number] + [number] * is_on)

    def draw(own: Try) -> None:
        text(": ".join(filter(None, [title_of(own), own.name])), tag="strong")
        text(own.words or "The baseline, which every try is set against", "small", "span")

    def tag() -> str:
        return own.tag if (own := studio.tries[number]).basis == studio.basis else ""

    with screen.marked(box("try"), "open", lambda: not studio.compared and studio.tries.stored.current == number):
        check = named(ui.checkbox(), f"Set try {number} side by side").classes("" if number else "invisible")
        check.on("update:model-value", lambda event: does(tick, event.args)(), [None])
        screen.follow(check, lambda: number in studio.compared, check.set_value)
        with button("", studio.open, number).classes("plain").props("align=left"):
            screen.redrawn(lambda: studio.tries[number], draw, "words")
        screen.text(tag, "badge", "span")


def draw_tries(screen: Screen) -> None:
    studio, most = screen.studio, LATEST

    def listed() -> list[int]:
        tries, shown = studio.tries.stored.tries[::-1], (studio.tries.stored.current, *studio.compared)
        return [own.number for place, own in enumerate(tries) if place < most or own.name or own.number in shown]

    def show(numbers: list[int]) -> None:
        """Rows that stay are left alone, which keeps the focus."""
        for number in rows.keys() - numbers:
            rows.pop(number).delete()
        for place, number in enumerate(numbers):
            if number not in rows:
                with part, box() as rows[number]:
                    _row(screen, number)
                rows[number].move(part, place)

    def more() -> None:
        nonlocal most
        most += LATEST
        screen.refresh()

    text("Each change makes a try. Click one to go back to it, or tick several to set them side by side.", "small")
    _row(screen, AS_IT_IS.number)
    part, rows = box(), dict[int, ui.element]()
    screen.follow(part, listed, show)
    screen.marked(button("Show older tries", more), "hidden", lambda: len(rows) == len(studio.tries.stored.tries))
