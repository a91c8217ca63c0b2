"""Pages to print: cards to cut out, and the changes that a tuning asks for at a real table."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from reports.parts import Run, Table

PER_PAGE = 9
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=jinja2.StrictUndefined,
    trim_blocks=True, lstrip_blocks=True,
)  # fmt: skip


def cards_page(
    title: str, faces: Iterable[Mapping[str, Any]], opening: Sequence[str] = (), tables: Sequence[Table] = ()
) -> bytes:
    """Any paragraphs and tables come first, on a page of their own."""
    cards = [
        {**face, "colour": colour if (colour := str(face.get("colour"))).isascii() and colour.isalpha() else ""}
        for face in faces
        for _ in range(face["copies"])
    ]
    pages = [cards[first : first + PER_PAGE] for first in range(0, len(cards), PER_PAGE)]
    html = TEMPLATES.get_template("printing.html").render(title=title, opening=opening, tables=tables, pages=pages)
    return html.encode(errors="replace")


def change_tables(run: Run) -> list[Table]:
    def cards(action: str, *texts: str) -> list[list[str]]:
        rows = run.rows("changes", action=action)
        return [[str(row.copies), row.name, *(getattr(row, text).replace("\n", " ") for text in texts)] for row in rows]

    rules = [[row.name, row.meaning, row.before, row.after] for row in run.rows("changes", action="rule")]
    tables = [
        Table("Change these rules", ["Rule", "What it says", "From", "To"], rules, False),
        Table("Take out these cards", ["Copies", "Card", "It says"], cards("remove", "before"), False),
        Table(
            "Mark these cards", ["Copies", "Card", "It said", "It now says"], cards("mark", "before", "after"), False
        ),
        Table("Add these cards", ["Copies", "Card", "It says"], cards("add", "after"), False),
    ]
    return [table for table in tables if table.rows]


def changes_page(run: Run, title: str) -> bytes:
    met = all(row.all_met for row in run.rows("tuning", role="proposal"))
    opening = [
        "With these changes, the simulated players met every goal."
        if met
        else "No rules that were tried met every goal. These changes came closest: the report shows what they give up.",
        "Everything else stays as in the rules that the tuning started from.",
    ]
    rows = [row for row in run.rows("changes") if row.action in ("add", "mark")]
    faces = [{**row._asdict(), "lines": row.after.splitlines()} for row in rows]
    opening += ["The new and marked cards follow, to cut out."] * bool(faces)
    return cards_page(title, faces, opening, change_tables(run))
