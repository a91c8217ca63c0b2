"""A game to play by clicking on cards, and a deal to step through."""

from collections import Counter
from collections.abc import Sequence

from nicegui import ui

from pakli.studio.messages import Question, Scene, Turn, Upcard
from pakli.studio.model import Studio
from pakli.studio.page.screen import box, button, does, icon_button, named, text, waiting
from reports.parts import Deal

MOST_LINES = 200  # of what has happened so far


def _sheet(title: str) -> tuple[ui.element, ui.element]:
    """A dialog that fills the window: the room in its heading, and its body."""
    with ui.dialog(value=True).props("maximized") as dialog, box("room"):
        with box("top", "header"):
            text(title, "title", "h2")
            tools = box("actions")
            icon_button("Close", "close", dialog.close)
        body = box("felt")
    dialog.on("hide", dialog.delete)
    return tools, body


def _lines(title: str, lines: Sequence[str], classes: str = "") -> None:
    with box(f"lines {classes}", "section"):
        text(title, tag="h3")
        for line in lines:
            text(line, "small verbatim" if line.startswith(" ") else "verbatim")


class _Seat:
    """A person's place at the table."""

    def __init__(self, studio: Studio) -> None:
        own = studio.tries.current
        self._studio, self._question, self._name = studio, studio.question([own.number]), ui.context.client.id
        self._seat, self._earlier, self._is_waiting = 0, list[str](), False
        self._turn: Turn | None = None
        self._tools, self._body = _sheet(f"Playing: {own.name or own.words or 'the game as it is'}")

    async def deal(self, seat: int) -> None:
        self._earlier = []
        with self._body.clear():
            hear = waiting("Dealing")
        turn = await self._studio.call("deal", self._name, self._question, seat, on_update=hear)
        self._seat = turn.seats.index("you")
        with self._tools.clear():
            seats = {n: f"Seat {n + 1}" for n in range(len(turn.seats))}
            menu = ui.select(seats, label="You", value=self._seat).props("dense outlined")
            menu.on_value_change(lambda event: does(self.deal, event.value)())
            button("New deal", self.deal, self._seat, icon="refresh")
        self._draw(turn)

    async def _move(self, place: int) -> None:
        if not self._is_waiting:  # a second click would pick from moves that the person has not seen
            self._is_waiting = True
            try:
                before, after = self._turn, await self._studio.call("move", self._name, place)
                self._draw(after, before.moves[place][1] if before and before.hand == after.hand else None)
            finally:
                self._is_waiting = False

    async def _hint(self, turn: Turn, label: ui.label) -> None:
        place, adviser = await self._studio.call("hint", self._name)
        if not label.is_deleted:
            label.set_text(f"The {adviser} bot's choice: {turn.moves[place][0]}")

    def _card(self, face: Upcard, copies: int, moves: dict[int, str]) -> ui.element:
        """One that can be played in several ways asks which."""
        with named(box("upcard", "button"), ", or ".join(moves.values()) or face.name) as card:
            card.style["--colour"], card.props["disabled"] = face.colour or "var(--bar)", not moves
            text(face.name, tag="strong")
            text("\n".join(face.lines), "small verbatim", "span")
            text(f"{copies} of these" if copies > 1 else "", "badge", "span")
            if len(moves) > 1:
                with ui.menu():
                    for place, words in moves.items():
                        ui.menu_item(words, does(self._move, place))
            elif moves:
                text("".join(moves.values()), "small does", "span")
                card.on("click", does(self._move, *moves), [])
        return card

    def _choices(self, turn: Turn, picked: Upcard | None) -> None:
        """The card that was `picked` waits for a further choice."""
        held = Counter(turn.hand)
        others = Counter({face: 1 for _, face in turn.moves if face and face not in held})
        with box("actions"):
            text("Your move", tag="h2")
            for place, (words, face) in enumerate(turn.moves):
                if not face:
                    button(words, self._move, place).classes("primary move")
            button("Hint", lambda: self._hint(turn, hint), icon="lightbulb")
            hint = text("", "hint").props("role=status")
        for title, faces in (("Your hand", held), ("Other cards to choose", others)):
            text(title if faces else "", tag="h3")
            with box("upcards"):
                for face, copies in faces.items():
                    moves = {place: words for place, (words, own) in enumerate(turn.moves) if own == face}
                    self._card(face, copies, moves).classes("picked" if face == picked and not moves else "")

    def _draw(self, turn: Turn, picked: Upcard | None = None) -> None:
        if self._body.is_deleted:
            return
        self._turn = turn
        with self._body.clear():
            text(", ".join(f"Seat {n}: {who}" for n, who in enumerate(turn.seats, 1)), "small")
            with box("halves"):
                _lines("The table", turn.position)
                _lines("What just happened", turn.news or ["Nothing new."])
            with box("choices").props("tabindex=-1") as choices:
                if turn.ending:
                    text(turn.ending, "ending", "h1")
                    button("Play again", self.deal, self._seat).classes("primary")
                else:
                    self._choices(turn, picked)
            with box("small", "details").classes("" if self._earlier else "hidden"):
                text("Earlier in the game", tag="summary")
                text("\n".join(self._earlier), "verbatim")
            ui.run_javascript(f"getHtmlElement({choices.id})?.focus({{preventScroll: true}})")
        self._earlier = [*self._earlier, *turn.news][-MOST_LINES:]


async def play(studio: Studio) -> None:
    await _Seat(studio).deal(0)


async def read_deal(studio: Studio, question: Question, deal: Deal) -> None:
    with (body := _sheet(f"Deal {deal.number}, with every card shown")[1]):
        hear = waiting("Dealing")
    scenes: list[Scene] = await studio.call("scenes", question, deal, on_update=hear)

    def show(place: int) -> None:
        where.set_text(f"Step {place + 1} of {len(scenes)}")
        with scene.clear():
            _lines("The table", scenes[place].position)
            _lines("What just happened", scenes[place].lines)

    with body.clear():
        with box("actions"):
            button("Back", lambda: slider.set_value(slider.value - 1), icon="chevron_left")
            button("Next", lambda: slider.set_value(slider.value + 1), icon="chevron_right").classes("primary")
            where = text("")
        slider: ui.slider = named(ui.slider(min=0, max=len(scenes) - 1, value=0), "Step")
        slider.on_value_change(lambda event: show(int(event.value or 0)))
        scene = box("halves")
    show(0)
