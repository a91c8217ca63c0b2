"""The cards, as a table to edit, sort and add to, with what each is worth."""

from collections.abc import Sequence
from typing import Any

from markupsafe import Markup
from nicegui import ui

from pakli.studio.messages import CardRow, Control, Setting
from pakli.studio.model import Studio
from pakli.studio.page.findings import PICTURES
from pakli.studio.page.screen import Screen, box, button, does, named, text
from reports.drawing.markup import Scale
from reports.parts import Point, Scorecard
from simulator.files.values import show

LETTER, LEAST_WIDTH, MOST_WIDTH = 8, 50, 440  # pixels
WORTH = Markup('<div class="picture worth"><span>{}</span><span>{}<small>{}</small><em>{}</em></span></div>')


def _worth(studio: Studio) -> Sequence[Scorecard]:
    """The baseline's, and then the open try's if that has the same measure."""
    own = [card for card in studio.answer.worth if card.columns] if studio.answer else []
    return [card for card in own if card.columns == own[0].columns]


def _worth_cell(tables: Sequence[Scorecard], card: CardRow) -> dict[str, Any]:
    rows = [next((row for label in card.labels for row in own.rows if row.name == label), None) for own in tables]
    points: list[Point | None] = [row.cells[0].point if row else None for row in rows]
    if not (rows and (row := rows[-1]) and (point := points[-1])):
        return {"worth": None, "drawn": ""}
    column = tables[-1].columns[0]
    was = f"was {points[0].text(column.unit, column.signed)}" if points[1:] and points[0] else ""
    figures = PICTURES.figures(point, column.unit, column.signed)
    bar = PICTURES.bar(point, Scale.of(tables[-1].points(0), column.unit, 0))
    drawn = WORTH.format(figures, bar, was, row.tag)
    return {"worth": point.value, "drawn": str(drawn)}


def _rows(studio: Studio) -> list[dict[str, Any]]:
    """A cell's field is named by its place, so that no user's text gets into the table's code."""
    form, tables, rows = studio.form, _worth(studio), []
    for card in form.cards if form else ():
        assert form
        row = {"name": card.name, "keys": card.keys, **_worth_cell(tables, card)}
        for place, key in enumerate(card.keys):
            value, before = studio.typed.get(key, form.values[key]), form.before.get(key)
            row[f"c{place}"] = show(value) if isinstance(value, list) else value
            row[f"fault{place}"] = studio.fault(key)
            was = "New" if before is None else f"Was {show(before) or 'empty'}"
            row[f"was{place}"] = "" if value == before else was
        rows.append(row)
    return rows


def _column(place: int, setting: Setting, rows: Sequence[dict[str, Any]]) -> dict[str, Any]:
    letters = max([len(setting.label) + 2, *(len(str(row[f"c{place}"])) for row in rows)])
    editors: dict[Control, dict[str, Any]] = {
        Control.SWITCH: {"cellDataType": "boolean"},
        Control.MENU: {"cellEditor": "agSelectCellEditor", "cellEditorParams": {"values": list(setting.choices)}},
    }
    return {
        "field": f"c{place}",
        "headerName": setting.label,
        "headerTooltip": setting.meaning,
        "editable": True,
        "width": min(MOST_WIDTH, max(LEAST_WIDTH, 24 + LETTER * letters)),
        "tooltipField": f"was{place}",
        "cellClassRules": {"changed": f"data.was{place}", "faulty": f"data.fault{place}"},
        ":cellStyle": f"cell => ({{'--fault': JSON.stringify(cell.data.fault{place})}})",
        **editors.get(setting.control, {}),
    }


def _table(screen: Screen, columns: Sequence[Setting]) -> ui.aggrid:
    studio, rows = screen.studio, _rows(screen.studio)

    def edit(cell: dict[str, Any]) -> Any:
        key = cell["data"]["keys"][int(cell["colId"].removeprefix("c"))]
        return does(studio.edit, {key: "" if cell.get("newValue") is None else cell["newValue"]})()

    def show_rows(_: object) -> None:
        """In place, which keeps the order, the focus and a cell that is being typed in."""
        rows = _rows(studio)
        with grid.props.suspend_updates():
            grid.options["rowData"] = rows
        grid.run_grid_method("setGridOption", "rowData", rows)

    width = min(MOST_WIDTH, 32 + LETTER * max([6, *(len(row["name"]) for row in rows)]))
    worth = {"field": "worth", "headerName": "Worth", "width": 240, "sortingOrder": ["desc", "asc", None]}
    worth |= {":cellRenderer": "cell => cell.data.drawn", ":equals": "() => false"}
    grid = ui.aggrid(
        {
            "columnDefs": [
                {"field": "name", "headerName": "Card", "pinned": "left", "width": width},
                worth,
                *(_column(place, setting, rows) for place, setting in enumerate(columns)),
            ],
            "defaultColDef": {"cellDataType": False, "suppressMovable": True},
            "rowData": rows,
            ":getRowId": "row => row.data.name",
            ":onRowDataUpdated": "event => event.api.refreshCells()",
            "rowHeight": 44,
            "readOnlyEdit": True,
            "singleClickEdit": True,
            "stopEditingWhenCellsLoseFocus": True,
            "suppressColumnVirtualisation": True,
            "animateRows": False,
            "tooltipShowDelay": 400,
        },
        auto_size_columns=False,
    )
    grid.on("cellEditRequest", lambda event: edit(event.args), ["data", "colId", "newValue"])
    grid.on("gridReady", show_rows, [])
    return screen.follow(grid, lambda: (studio.form, studio.typed, studio.conflict, _worth(studio)), show_rows)


def _about_worth(studio: Studio) -> str:
    if not (tables := _worth(studio)):
        return "Each card's worth appears once the games of one try are in."
    column, is_stale = tables[-1].columns[0], len(tables) <= len(studio.shown.tries)
    whose = " in the game as it is" if is_stale else ""
    return f"Worth{whose}, as {column.measure}, with its likely range. {tables[-1].note}"


def _adding(screen: Screen, grid: ui.aggrid) -> None:
    studio = screen.studio

    async def add() -> None:
        await studio.add_card(name.value or "", model.value)
        dialog.close()
        grid.run_grid_method("ensureIndexVisible", len(_rows(studio)) - 1)

    def ask() -> None:
        names = [card.name for card in studio.form.cards if not card.is_new] if studio.form else []
        model.set_options(names, value=names[0])
        name.set_value("")
        dialog.open()

    with ui.dialog() as dialog, ui.card().classes("form"):
        text("Add a card", tag="h2")
        name = ui.input("Its name").props("outlined autofocus").on("keydown.enter", does(add))
        model = ui.select([], label="It starts as a copy of").props("outlined options-dense")
        with box("actions"):
            button("Cancel", dialog.close)
            button("Add", add).classes("primary")
    button("Add a card", ask, icon="add")


def draw_cards(screen: Screen) -> None:
    studio = screen.studio

    def draw(columns: Sequence[Setting]) -> None:
        def find(words: str | None) -> None:
            grid.run_grid_method("setGridOption", "quickFilterText", words or "")

        tools = box("actions")
        text("Click a cell to change it, or a heading to sort by it.", "small")
        with screen.marked(box("contents"), "old", lambda: studio.is_old):  # any change to the table itself resets it
            grid = _table(screen, columns)
        with tools:
            search = ui.input(placeholder="Find a card", on_change=lambda event: find(event.value))
            named(search, "Find a card").props("dense outlined clearable").classes("search")
            _adding(screen, grid)
        screen.text(lambda: f"{studio.form and studio.form.sizes}. {_about_worth(studio)}", "small")

    screen.redrawn(lambda: studio.form.columns if studio.form and studio.form.cards else None, draw, "sheet")
    screen.text(lambda: "This game has no cards." if studio.form and not studio.form.cards else "", "small")
